//! Lower bounds on the cost of winning, derived from the rules alone.
//!
//! These are pattern databases (Culberson and Schaeffer, 1998), added up where their costs are
//! disjoint (Korf and Felner, 2002), for rules that are programs. `docs/guidance.md` says why they
//! are sound.
//!
//! | module | job |
//! | --- | --- |
//! | [`forms`] | refuses rules with a form that is not known to be projected safely |
//! | [`model`] | splits what changes in a level into *items* |
//! | [`pattern`] | names the items that are kept, and numbers their arrangements |
//! | [`project`] | plays moves on what is kept, going both ways wherever the rest is read |
//! | [`memo`] | remembers those moves as decision trees |
//! | [`table`] | finds the least cost of a possible win from each arrangement |
//! | [`bounds`] | combines tables, and looks positions up |
//! | [`reader`], [`lookup`] | do the same for packed states |
//! | [`planner`] | chooses the patterns, within a budget of work |
//! | [`library`] | keeps tables from level to level |
//!
//! The last two make guesses, and so does a table that is filled outwards from its wins. No bound's
//! truth depends on them.

mod bounds;
mod forms;
mod library;
mod lookup;
mod memo;
mod model;
mod pattern;
mod planner;
mod project;
mod reader;
mod table;
mod wording;

pub use bounds::Guide;
pub use library::Library;
pub use lookup::Lookup;
pub use model::{Arrangement, Model};
pub use planner::Planner;
pub use reader::Reader;

use std::cell::Cell;

use crate::search::{Claim, Reason};

/// Why a table was not made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Failure {
    /// The rules do something to what is kept that depends too much on what is not.
    Unprojectable,
    /// It takes too much memory.
    TooLarge,
    /// It takes more work than was allowed.
    OverBudget,
    Stopped(Reason),
}

/// Counts the work on one table. A unit is about a nanosecond, but no clock decides anything.
struct Meter<'a> {
    spent: u64,
    budget: u64,
    next_check: u64,
    most_bytes: u64,
    claim: Claim<'a>,
    /// Is told what was spent, however the work ends.
    bill: &'a Cell<u64>,
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.bill.set(self.spent);
    }
}

impl<'a> Meter<'a> {
    const WORK_PER_CHECK: u64 = 1 << 20;

    fn new(budget: u64, most_bytes: u64, claim: Claim<'a>, bill: &'a Cell<u64>) -> Self {
        Self { spent: 0, budget, next_check: 0, most_bytes, claim, bill }
    }

    #[inline]
    fn spend(&mut self, work: u64) -> Result<(), Failure> {
        self.spent += work;
        if self.spent < self.next_check { Ok(()) } else { self.check() }
    }

    #[cold]
    fn check(&mut self) -> Result<(), Failure> {
        if self.spent > self.budget {
            return Err(Failure::OverBudget);
        }
        self.next_check = (self.spent + Self::WORK_PER_CHECK).min(self.budget + 1);
        self.claim.watch().check().map_err(Failure::Stopped)
    }

    /// Notes the memory that the work now needs.
    fn hold(&mut self, bytes: usize) -> Result<(), Failure> {
        let fits = bytes as u64 <= self.most_bytes && self.claim.resize(bytes as u64).is_ok();
        if fits { Ok(()) } else { Err(Failure::TooLarge) }
    }
}
