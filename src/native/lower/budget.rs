//! Keeps compiling within the limits of the search that it is for.

use std::cell::Cell;

use super::Lower;
use crate::search::{Reason, Watch};

/// About the most memory that compiling takes, in all its passes, for each instruction of a function.
const BYTES_PER_INSTRUCTION: u64 = 400;
/// Compiling may always take this much memory, which is less than the program's own code does.
const FREE_BYTES: u64 = 8 << 20;

pub struct Budget<'a> {
    watch: &'a Watch<'a>,
    verdict: Cell<Result<(), Reason>>,
}

impl<'a> Budget<'a> {
    pub fn new(watch: &'a Watch<'a>) -> Self {
        Self { watch, verdict: Cell::new(Ok(())) }
    }

    /// Whether all that was built is whole.
    pub fn verdict(&self) -> Result<(), Reason> {
        self.verdict.get()
    }

    fn check(&self, instructions: usize) -> Result<(), Reason> {
        self.verdict()?;
        let bytes = BYTES_PER_INSTRUCTION * instructions as u64;
        if self.watch.limits.memory.is_some_and(|most| bytes > most.max(FREE_BYTES)) {
            return Err(Reason::Memory);
        }
        self.watch.check()
    }
}

impl Lower<'_> {
    /// Once a limit is reached, this ends every path that it is called on, so little more is built.
    pub(super) fn is_within_budget(&mut self) -> bool {
        let verdict = self.budget.check(self.code.size());
        self.budget.verdict.set(verdict);
        verdict.inspect_err(|_| self.fault()).is_ok()
    }
}
