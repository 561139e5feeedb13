//! Which levels are wanted.

use clap::Args;
use puzzle_run::{Count, Explored, Level, Reason, Solver};

use crate::cli::args::whole_number;
use crate::cli::exit::Failure;
use crate::cli::sample::Answer;

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub struct Filter {
    /// Only levels that cost at least this [default: any that takes a move]
    #[arg(long, value_name = "N", value_parser = whole_number)]
    min_cost: Option<u64>,
    /// Only levels that cost at most this
    #[arg(long, value_name = "N", value_parser = whole_number)]
    max_cost: Option<u64>,
    /// Only levels with just one shortest solution
    #[arg(long)]
    unique: bool,
    /// Only levels that are proved to have no solution
    #[arg(long, conflicts_with_all = ["min_cost", "max_cost", "unique"])]
    unsolvable: bool,
}

impl Filter {
    pub fn check(&self) -> Result<(), Failure> {
        match self.min_cost.zip(self.max_cost) {
            Some((least, most)) if least > most => {
                Err(Failure::new(format!("no level costs at least {least} and at most {most}")))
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
