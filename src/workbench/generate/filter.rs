//! Which levels are wanted.

use crate::workbench::Refusal;
use crate::workbench::sample::Answer;
use crate::{Count, Explored, Level, Reason, Solver};

pub struct Filter {
    /// With none, a level must take a move.
    pub min_cost: Option<u64>,
    pub max_cost: Option<u64>,
    /// Whether a level must have just one shortest solution.
    pub unique: bool,
    pub unsolvable: bool,
}

impl Filter {
    pub fn check(&self) -> Result<(), Refusal> {
        match self.min_cost.zip(self.max_cost) {
            Some((least, most)) if least > most => {
                Err(Refusal::new(format!("no level costs at least {least} and at most {most}")))
            }
            _ => Ok(()),
        }
    }

    pub fn is_too_costly(&self, cost: u64) -> bool {
        self.max_cost.is_some_and(|most| cost > most)
    }

    /// Whether a level is wanted, or `None` if the search that would tell is interrupted.
    pub fn accepts(&self, level: &Level, answer: Answer, solver: &mut Solver) -> Option<bool> {
        let Answer::Solved { cost, moves } = answer else { return Some(self.unsolvable) };
        let is_enough =
            self.min_cost.map_or(moves > 0 || self.max_cost == Some(0), |least| cost >= least);
        let fits = !self.unsolvable && is_enough && !self.is_too_costly(cost);
        if !(fits && self.unique) {
            return Some(fits);
        }
        match solver.count_shortest(level) {
            Ok(Explored::Done(count)) => Some(count == Count::Exactly("1".into())),
            Ok(Explored::Undecided { reason: Reason::Interrupted, .. }) => None,
            _ => Some(false),
        }
    }
}
