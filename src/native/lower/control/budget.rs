//! Bounds the code's size: by the limits of the search that it is for, and by what unrolling may add.

use std::cell::Cell;

use crate::native::lower::Lower;
use crate::optimisations::FastPath;
use crate::search::{Reason, Watch};

/// About the most memory that compiling takes, in all its passes, for each instruction of a function.
const BYTES_PER_INSTRUCTION: u64 = 400;
/// Compiling may always take this much memory, which is less than the program's own code does.
const FREE_BYTES: u64 = 8 << 20;
/// The most nodes of the IR that unrolling may make of one, all loops around it included.
const MAX_UNROLLED: usize = 800;
/// Past this many instructions, nothing more is unrolled.
const LARGE_FUNCTION: usize = 30_000;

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
    pub fn is_within_budget(&mut self) -> bool {
        let verdict = self.budget.check(self.code.size());
        self.budget.verdict.set(verdict);
        verdict.inspect_err(|_| self.fault()).is_ok()
    }

    /// Builds `copies` copies of some code of `size` nodes, if that is worth it.
    pub fn unrolled(&mut self, copies: usize, size: usize, build: impl FnOnce(&mut Self)) -> bool {
        let is_worth_it = self.copies.saturating_mul(copies).saturating_mul(size.max(1))
            <= MAX_UNROLLED
            && !self.is_large();
        if copies > 1 && !self.takes(FastPath::UnrolledList, is_worth_it) {
            return false;
        }
        let outer = self.copies;
        self.copies *= copies.max(1);
        build(self);
        self.copies = outer;
        true
    }

    pub fn is_large(&self) -> bool {
        self.code.size() >= LARGE_FUNCTION
    }
}
