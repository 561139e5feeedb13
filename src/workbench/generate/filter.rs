//! Which levels are wanted.

use crate::puzzle::parts::Marked;
use crate::workbench::Refusal;
use crate::workbench::render::words::did_you_mean;
use crate::workbench::sample::Answer;
use crate::{Puzzle, Solver};

#[derive(Default)]
pub struct Filter {
    /// With none, a level must take a move.
    pub min_cost: Option<u64>,
    pub max_cost: Option<u64>,
    /// Whether a level must have just one shortest solution.
    pub unique: bool,
    pub unsolvable: bool,
    pub rivals: Vec<Rival>,
}

/// Other rules, under which a level must fare differently.
pub struct Rival {
    pub(super) puzzle: Puzzle,
    pub(super) solver: Solver,
    /// Whether a level must have no solution there, and not just another least cost.
    must_fail: bool,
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

    pub(super) fn is_too_costly(&self, cost: u64) -> bool {
        self.max_cost.is_some_and(|most| cost > most)
    }

    pub(super) fn allows(&self, answer: Answer) -> bool {
        let Answer::Solved { cost, moves } = answer else { return self.unsolvable };
        let is_enough =
            self.min_cost.map_or(moves > 0 || self.max_cost == Some(0), |least| cost >= least);
        !self.unsolvable && is_enough && !self.is_too_costly(cost)
    }
}

/// The names that [`Rival::needing`] takes.
pub fn parts_of(puzzle: &Puzzle) -> Vec<String> {
    Marked::of(puzzle).parts().into_iter().map(|part| part.name).collect()
}

impl Rival {
    /// Asks for another answer under another spec.
    pub fn differing(other: Puzzle, solver: impl FnOnce(&Puzzle) -> Solver) -> Self {
        Self { solver: solver(&other), puzzle: other, must_fail: false }
    }

    /// Asks that a level cannot be won unless the move, rule or reaction with this name takes effect.
    pub fn needing(
        puzzle: &Puzzle,
        name: &str,
        solver: impl FnOnce(&Puzzle) -> Solver,
    ) -> Result<Self, Refusal> {
        let marked = Marked::of(puzzle);
        let parts = marked.parts();
        let Some(part) = parts.iter().find(|part| part.name == name) else {
            let names: Vec<_> = parts.iter().map(|part| part.name.as_str()).collect();
            let help = did_you_mean(name, names.iter().copied()).unwrap_or(format!(
                "there are `{}`; for any other difference, use `--differs-from`",
                names.join("`, `")
            ));
            let message = format!(
                "no move, and no rule that changes something in a turn, is called `{name}`"
            );
            return Err(Refusal::with_help(message, help));
        };
        Ok(Self { must_fail: true, ..Self::differing(marked.without(part), solver) })
    }

    pub(super) fn is_met(&self, ours: Answer, theirs: Answer) -> bool {
        if self.must_fail { theirs.cost().is_none() } else { theirs.cost() != ours.cost() }
    }
}
