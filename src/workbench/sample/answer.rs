//! What is known of a level that was decided.

use std::fmt;

use crate::Verdict;
use crate::workbench::render::words::cost_and_moves;

#[derive(Clone, Copy)]
pub enum Answer {
    Solved { cost: u64, moves: u64 },
    Unsolvable,
}

impl Answer {
    pub fn of<P>(verdict: &Verdict<P>) -> Option<Self> {
        match verdict {
            Verdict::Solved(solution) => {
                Some(Self::Solved { cost: solution.cost, moves: solution.moves })
            }
            Verdict::Unsolvable => Some(Self::Unsolvable),
            Verdict::Undecided { .. } => None,
        }
    }

    pub fn cost(self) -> Option<u64> {
        match self {
            Self::Solved { cost, .. } => Some(cost),
            Self::Unsolvable => None,
        }
    }

    /// What follows `expect`.
    pub fn as_expected(self) -> String {
        self.cost().map_or("unsolvable".into(), |cost| cost.to_string())
    }

    /// The `status` of its JSON.
    pub fn status(self) -> &'static str {
        if self.cost().is_some() { "solved" } else { "unsolvable" }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Solved { cost, moves } => f.write_str(&cost_and_moves(cost, moves)),
            Self::Unsolvable => f.write_str("no solution"),
        }
    }
}
