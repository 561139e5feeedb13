//! What a search says of a position in play, as plain data, since it may come from far away.

use crate::workbench::render::answer::why_stopped;
use crate::{Error, Report, Verdict};

pub enum Advice {
    /// The rest of a best solution, with the choice that it begins with.
    Best {
        cost: u64,
        moves: u64,
        first: Option<usize>,
    },
    Hopeless,
    /// What the search did in place of ending.
    Unknown(String),
    Fault(String),
}

/// The search must have had `Options::choices`.
impl From<Result<Report, Error>> for Advice {
    fn from(result: Result<Report, Error>) -> Self {
        match result {
            Ok(Report { verdict: Verdict::Solved(best), choices, .. }) => {
                Self::Best { cost: best.cost, moves: best.moves, first: choices.first().copied() }
            }
            Ok(Report { verdict: Verdict::Unsolvable, .. }) => Self::Hopeless,
            Ok(Report { verdict: Verdict::Undecided { reason, .. }, .. }) => {
                Self::Unknown(why_stopped(reason).into())
            }
            Err(fault) => Self::Fault(fault.to_string()),
        }
    }
}
