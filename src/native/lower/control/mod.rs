//! Structured control flow. A side of a branch that ranges rule out is not built, and every loop
//! is built by [`Lower::looped`], which meters it, so that no turn can run for ever.

mod budget;
mod exits;
mod fuel;

pub use budget::Budget;
pub use exits::Exits;
pub use fuel::{FUEL_PER_STEP, FuelMeter};

use super::{Lower, StateReg};
use crate::native::scalar::{Label, Range, Val};

/// What the passes of a loop do to the state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoopKind {
    Read,
    Write,
    /// Each plays moves, and takes them back.
    Play,
}

impl Lower<'_> {
    pub fn when(&mut self, condition: Val, build: impl FnOnce(&mut Self)) {
        let end = self.code.label();
        self.code.jump_unless(condition, end);
        if self.code.is_reachable() {
            build(self);
        }
        self.code.bind(end);
    }

    /// Builds the two sides of a branch: `build` is told which.
    pub fn either(&mut self, condition: Val, mut build: impl FnMut(&mut Self, bool)) {
        let end = self.code.label();
        self.when(condition, |lower| {
            build(lower, true);
            lower.code.jump(end);
        });
        if self.code.is_reachable() {
            build(self, false);
        }
        self.code.bind(end);
    }

    /// A truth that is worked out only if `condition` holds, and is false otherwise.
    pub fn and_then(&mut self, condition: Val, build: impl FnOnce(&mut Self) -> Val) -> Val {
        let result = self.code.reg(0, Range::TRUTH);
        self.when(condition, |lower| {
            let truth = build(lower);
            lower.code.set(result, truth);
        });
        self.code.release(result)
    }

    /// A truth that is worked out only if `condition` does not hold, and is true otherwise.
    pub fn or_else(&mut self, condition: Val, build: impl FnOnce(&mut Self) -> Val) -> Val {
        let (result, otherwise) = (self.code.reg(1, Range::TRUTH), self.code.not(condition));
        self.when(otherwise, |lower| {
            let truth = build(lower);
            lower.code.set(result, truth);
        });
        self.code.release(result)
    }

    /// Repeats `body`, at most `bound` times, until it jumps to the label that it is given.
    pub fn looped(&mut self, bound: u64, loop_kind: LoopKind, body: impl FnOnce(&mut Self, Label)) {
        let entry = self.meter.enter_loop(bound, loop_kind);
        let exit = self.code.label();
        let head = self.code.begin_loop(if loop_kind == LoopKind::Write {
            &[]
        } else {
            self.registers.all()
        });
        self.meter.add_cost(1);
        self.scoped(|lower| body(lower, exit));
        if let Some(cost) = self.meter.cost_to_consume(&entry) {
            let cost = self.code.constant(cost);
            self.consume_fuel(cost);
        }
        self.code.repeat(head);
        self.code.bind(exit);
        self.meter.leave_loop(entry);
    }

    /// Runs `body` for each number from 0 up to, but not including, `count`.
    pub fn count_up(&mut self, count: Val, loop_kind: LoopKind, body: impl FnOnce(&mut Self, Val)) {
        let most = self.code.range(count).high;
        if most <= 0 {
            return;
        }
        let counter = self.code.reg(0, Range::new(0, most));
        self.looped(most as u64, loop_kind, |lower, exit| {
            let number = lower.code.get(counter);
            let is_done = lower.code.le(count, number);
            lower.code.jump_if(is_done, exit);
            let number = lower.code.assume(number, Range::new(0, most - 1));
            body(lower, number);
            let next = lower.code.add(number, 1);
            lower.code.set(counter, next);
        });
        self.code.release(counter);
    }

    /// Frees the lists that `build` puts in the arena.
    pub fn scoped<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let top = self.code.get(self.registers.reg(StateReg::ArenaTop));
        let result = build(self);
        self.code.set(self.registers.reg(StateReg::ArenaTop), top);
        result
    }
}
