//! Branches, loops, failures and faults, and the meter that keeps a turn from running for ever.

use super::{Held, Item, Lower};
use crate::interpret::{MAX_LOOKS, MAX_STEPS};
use crate::native::runtime::Status;
use crate::native::scalar::{Access, Array, Label, Op, Range, Reg, Sharing, Val};
use crate::optimisations::FastPath;

/// What a step or a pass of a loop statement takes from the fuel. A look at a member takes 1.
pub const STEP: u64 = MAX_LOOKS / MAX_STEPS;
/// The fuel of one turn. The margin covers the work that is too small to be counted.
pub const FULL_TANK: i64 = (MAX_LOOKS - MAX_LOOKS / 100) as i64;

/// Loops that cannot make more passes than this, with those around them, are not counted as they
/// run: outside any counted loop, and inside one.
const UNCOUNTED_PASSES: [u64; 2] = [4096, 64];
/// The most nodes of the IR that unrolling may make of one, all loops around it included.
const MOST_UNROLLED: usize = 800;
/// Past this many instructions, nothing more is unrolled.
const LARGE_FUNCTION: usize = 30_000;

#[derive(Clone, Copy)]
pub struct Meter {
    pub fuel: Reg,
    pub tank: i64,
    /// How often the current code may run in one pass of the innermost counted loop.
    pub passes: u64,
    /// What one pass of that loop may take, as far as it has been built.
    pub tab: u64,
    pub in_counted_loop: bool,
    pub loops_deep: usize,
}

/// What the passes of a loop do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passes {
    Read,
    Write,
    /// Each plays moves, and takes them back.
    Play,
}

/// The state that a failure goes back to.
pub struct Checkpoint {
    values: Vec<Val>,
    mark: Val,
}

/// Registers for an item that different paths work out.
#[derive(Clone, Copy)]
pub struct Outcome {
    regs: [Reg; 3],
    on_board: bool,
}

impl Lower<'_> {
    pub(super) fn when(&mut self, condition: Val, build: impl FnOnce(&mut Self)) {
        let end = self.code.label();
        self.code.jump_unless(condition, end);
        if self.code.is_reachable() {
            build(self);
        }
        self.code.bind(end);
    }

    /// Builds the two sides of a branch: `build` is told which.
    pub(super) fn either(&mut self, condition: Val, mut build: impl FnMut(&mut Self, bool)) {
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
    pub(super) fn and_then(&mut self, condition: Val, build: impl FnOnce(&mut Self) -> Val) -> Val {
        let result = self.code.reg(0, Range::TRUTH);
        self.when(condition, |lower| {
            let truth = build(lower);
            lower.code.set(result, truth);
        });
        self.code.release(result)
    }

    /// A truth that is worked out only if `condition` does not hold, and is true otherwise.
    pub(super) fn or_else(&mut self, condition: Val, build: impl FnOnce(&mut Self) -> Val) -> Val {
        let (result, otherwise) = (self.code.reg(1, Range::TRUTH), self.code.not(condition));
        self.when(otherwise, |lower| {
            let truth = build(lower);
            lower.code.set(result, truth);
        });
        self.code.release(result)
    }

    pub(super) fn outcome(&mut self) -> Outcome {
        Outcome { regs: [(); 3].map(|()| self.code.reg(0, Range::ANY)), on_board: true }
    }

    pub(super) fn set_outcome(&mut self, outcome: &mut Outcome, item: Item) {
        outcome
            .regs
            .into_iter()
            .zip([item.a, item.b, item.index])
            .for_each(|(reg, value)| self.code.set(reg, value));
        outcome.on_board &= item.on_board;
    }

    pub(super) fn release_outcome(&mut self, outcome: Outcome) -> Item {
        let [a, b, index] = outcome.regs.map(|reg| self.code.get(reg));
        self.code.release(outcome.regs[0]);
        Item { a, b, index, on_board: outcome.on_board }
    }

    /// Repeats `body`, at most `bound` times, until it jumps to the label that it is given.
    pub(super) fn looped(
        &mut self,
        bound: u64,
        passes: Passes,
        body: impl FnOnce(&mut Self, Label),
    ) {
        let outer = self.meter;
        let repeats = outer.passes.saturating_mul(bound.max(1));
        let is_counted = passes != Passes::Play
            && repeats > UNCOUNTED_PASSES[usize::from(outer.in_counted_loop)];
        if is_counted {
            self.meter = Meter { passes: 1, tab: 0, in_counted_loop: true, ..outer };
        } else if passes != Passes::Play {
            self.meter.passes = repeats;
        }
        self.meter.loops_deep += 1;
        let exit = self.code.label();
        let head = self.code.begin_loop(if passes == Passes::Write { &[] } else { &self.state });
        self.spend(1);
        self.scoped(|lower| body(lower, exit));
        let mut tab = self.meter.tab;
        if is_counted {
            let pass = self.code.constant(tab.min(MAX_LOOKS) as i64);
            self.burn(pass);
            // The last pass may leave before it has paid.
            tab = outer.tab.saturating_add(tab.saturating_mul(outer.passes));
        }
        self.code.repeat(head);
        self.code.bind(exit);
        self.meter = Meter { tab, ..outer };
    }

    /// Runs `body` for each number from 0 up to, but not including, `count`.
    pub(super) fn count_up(
        &mut self,
        count: Val,
        passes: Passes,
        body: impl FnOnce(&mut Self, Val),
    ) {
        let most = self.code.range(count).high;
        if most <= 0 {
            return;
        }
        let counter = self.code.reg(0, Range::new(0, most));
        self.looped(most as u64, passes, |lower, exit| {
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

    /// Builds `copies` copies of some code of `size` nodes, if that is worth it.
    pub(super) fn unrolled(
        &mut self,
        copies: usize,
        size: usize,
        build: impl FnOnce(&mut Self),
    ) -> bool {
        let is_worth_it = self.copies.saturating_mul(copies).saturating_mul(size.max(1))
            <= MOST_UNROLLED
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

    pub(super) fn is_large(&self) -> bool {
        self.code.size() >= LARGE_FUNCTION
    }

    /// Frees the lists that `build` puts in the arena.
    pub(super) fn scoped<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let top = self.code.get(self.reg(Held::Top));
        let result = build(self);
        self.code.set(self.reg(Held::Top), top);
        result
    }

    pub(super) fn spend(&mut self, fuel: u64) {
        self.meter.tab = self.meter.tab.saturating_add(self.meter.passes.saturating_mul(fuel));
    }

    /// Spends a number of steps that is known only when the code runs.
    pub(super) fn spend_steps(&mut self, steps: Val) {
        let most = self.code.range(steps).magnitude();
        if most.saturating_mul(self.meter.passes)
            <= UNCOUNTED_PASSES[usize::from(self.meter.in_counted_loop)]
        {
            return self.spend(most * STEP);
        }
        let fuel = self.code.mul(steps, STEP as i64);
        self.burn(fuel);
    }

    pub(super) fn burn(&mut self, fuel: Val) {
        self.burners += 1;
        let left = self.code.sub(self.code.get(self.meter.fuel), fuel);
        let is_empty = self.code.lt(left, 0);
        self.leave_if(is_empty, Status::Fault);
        self.code.set(self.meter.fuel, left);
    }

    pub(super) fn leave_if(&mut self, condition: Val, status: Status) {
        let result = self.code.add(self.code.get(self.out), status as i64);
        self.code.return_if(condition, result);
    }

    pub(super) fn fault_if(&mut self, condition: Val) {
        self.fault_checks += usize::from(self.code.known(condition) != Some(0));
        self.leave_if(condition, Status::Fault);
    }

    pub(super) fn fault_unless(&mut self, condition: Val) {
        let fails = self.code.not(condition);
        self.fault_if(fails);
    }

    pub(super) fn fault(&mut self) {
        let always = self.code.constant(1);
        self.fault_if(always);
    }

    pub(super) fn fail_if(&mut self, condition: Val) {
        self.code.jump_if(condition, self.failed);
    }

    /// Reads a part of the state that is in memory, unless it was read since the last write.
    pub(super) fn load_state_part(&mut self, access: Access, range: Range) -> Val {
        if !self.is_undoable || access.array.sharing == Sharing::Table {
            return self.code.load(access.base, access.array, access.index, range);
        }
        self.code.load_as_of(self.code.get(self.reg(Held::Version)), access, range)
    }

    /// Writes a part of the state that is in memory.
    pub(super) fn store_state(&mut self, base: Val, array: Array, index: Val, value: Val) {
        if !self.is_undoable {
            return self.code.store(base, array, index, value);
        }
        self.code.push(Op::UndoableStore(Access { array, base, index }, value), Range::ANY);
        self.note_write();
    }

    pub(super) fn note_write(&mut self) {
        let version = self.code.size() as i64;
        self.code.set(self.reg(Held::Version), version);
    }

    pub(super) fn checkpoint(&mut self) -> Checkpoint {
        Checkpoint { values: self.state_values(), mark: self.code.push(Op::Mark, Range::ANY) }
    }

    /// With `all`, the checkpoint is the start of a move.
    pub(super) fn roll_back(&mut self, checkpoint: &Checkpoint, all: bool) {
        if self.code.get(self.reg(Held::Version)) != checkpoint.values[self.held[&Held::Version]] {
            self.code.push(Op::Undo { mark: checkpoint.mark, all }, Range::ANY);
        }
        self.state
            .iter()
            .zip(&checkpoint.values)
            .for_each(|(&reg, &value)| self.code.set(reg, value));
    }

    /// Builds `first`, and `second` for when it has failed and was undone.
    pub(super) fn attempt(
        &mut self,
        first: impl FnOnce(&mut Self),
        second: impl FnOnce(&mut Self),
    ) {
        let (checkpoint, end, failed) = (self.checkpoint(), self.code.label(), self.code.label());
        let outer = std::mem::replace(&mut self.failed, failed);
        first(self);
        self.failed = outer;
        self.code.jump(end);
        self.code.bind(failed);
        if self.code.is_reachable() {
            self.roll_back(&checkpoint, false);
            second(self);
        }
        self.code.bind(end);
    }
}
