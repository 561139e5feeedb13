//! The fuel meter, which signals a fault before a turn passes the interpreter's limits.
//!
//! Most work is only added to a *static cost* while code is built, as if each loop ran to its bound.
//! A loop that may run long is *counted*: each pass takes its body's static cost from the fuel at
//! run time. That never takes too little, and short loops cost no instruction.

use super::LoopKind;
use crate::interpret::{MAX_LOOKS, MAX_STEPS};
use crate::native::lower::Lower;
use crate::native::runtime::{Header, Status};
use crate::native::scalar::{Builder, Callee, Op, Range, Reg, Val};

/// What a step or a pass of a loop statement takes from the fuel. Reading a member of a list takes 1.
pub const FUEL_PER_STEP: u64 = MAX_LOOKS / MAX_STEPS;
/// The fuel of one turn. The margin covers the work that is too small to be counted.
const FUEL_PER_TURN: i64 = (MAX_LOOKS - MAX_LOOKS / 100) as i64;
/// Loops that cannot make more passes than this, with those around them, are not counted as they
/// run: outside any counted loop, and inside one.
const UNCOUNTED_PASSES: [u64; 2] = [4096, 64];
/// How much fuel may be spent before the search is asked whether to stop.
const FUEL_PER_POLL: i64 = 1 << 22;

pub struct FuelMeter {
    fuel: Reg,
    capacity: i64,
    /// How many places that take fuel at run time were built so far.
    checks: usize,
    nest: LoopNest,
}

impl FuelMeter {
    /// The clock's part of a turn and the player's run apart, so with a clock each gets half.
    pub fn new(code: &mut Builder, has_clock: bool) -> Self {
        let capacity = if has_clock { FUEL_PER_TURN / 2 } else { FUEL_PER_TURN };
        let nest = LoopNest { depth: 0, in_counted_loop: false, trip_count: 1, static_cost: 0 };
        Self { fuel: code.reg(capacity, Range::new(0, capacity)), capacity, checks: 0, nest }
    }

    pub fn register(&self) -> Reg {
        self.fuel
    }

    pub fn checks(&self) -> usize {
        self.checks
    }

    pub fn note_check(&mut self) {
        self.checks += 1;
    }

    pub fn loop_depth(&self) -> usize {
        self.nest.depth
    }

    pub fn static_cost(&self) -> u64 {
        self.nest.static_cost
    }

    /// All that decides which of the loops that are built here are counted.
    pub fn counting(&self) -> (bool, u64) {
        (self.nest.in_counted_loop, self.nest.trip_count)
    }

    /// Accounts for some work without building any code.
    pub fn add_cost(&mut self, fuel: u64) {
        let LoopNest { trip_count, static_cost, .. } = self.nest;
        self.nest.static_cost = static_cost.saturating_add(trip_count.saturating_mul(fuel));
    }

    /// Whether so many passes here are too many to be accounted for by their bound.
    fn must_count(&self, passes: u64) -> bool {
        self.nest.trip_count.saturating_mul(passes)
            > UNCOUNTED_PASSES[usize::from(self.nest.in_counted_loop)]
    }

    pub fn enter_loop(&mut self, bound: u64, loop_kind: LoopKind) -> OpenLoop {
        let outer = self.nest;
        let is_counted = loop_kind != LoopKind::Play && self.must_count(bound.max(1));
        if is_counted {
            self.nest = LoopNest { trip_count: 1, static_cost: 0, in_counted_loop: true, ..outer };
        } else if loop_kind != LoopKind::Play {
            self.nest.trip_count = outer.trip_count.saturating_mul(bound.max(1));
        }
        self.nest.depth += 1;
        OpenLoop { outer, is_counted }
    }

    /// What each pass of a loop must take at run time, if it is counted.
    pub fn cost_to_consume(&self, open: &OpenLoop) -> Option<i64> {
        open.is_counted.then(|| self.nest.static_cost.min(MAX_LOOKS) as i64)
    }

    pub fn leave_loop(&mut self, OpenLoop { outer, is_counted }: OpenLoop) {
        let inner = std::mem::replace(&mut self.nest, outer);
        if is_counted {
            // The last pass may leave before it has paid.
            self.add_cost(inner.static_cost);
        } else {
            self.nest.static_cost = inner.static_cost;
        }
    }
}

/// The loops around the current code.
#[derive(Clone, Copy)]
struct LoopNest {
    depth: usize,
    in_counted_loop: bool,
    /// How often the current code may run in one pass of the innermost counted loop.
    trip_count: u64,
    /// What one pass of that loop may take, as far as it has been built.
    static_cost: u64,
}

/// A loop that is being built.
pub struct OpenLoop {
    outer: LoopNest,
    is_counted: bool,
}

impl Lower<'_> {
    pub fn refuel(&mut self) {
        self.code.set(self.meter.fuel, self.meter.capacity);
    }

    /// Builds code that the interpreter has no counterpart of, and so adds no static cost.
    pub fn unmetered(&mut self, build: impl FnOnce(&mut Self)) {
        let nest = self.meter.nest;
        build(self);
        self.meter.nest = nest;
    }

    /// Spends a number of steps that is known only when the code runs.
    pub fn add_cost_of_steps(&mut self, steps: Val) {
        let most = self.code.range(steps).magnitude();
        if !self.meter.must_count(most) {
            return self.meter.add_cost(most * FUEL_PER_STEP);
        }
        let fuel = self.code.mul(steps, FUEL_PER_STEP as i64);
        self.consume_fuel(fuel);
    }

    /// Takes fuel when the code runs, and faults if there is not enough.
    pub fn consume_fuel(&mut self, fuel: Val) {
        self.meter.note_check();
        let left = self.code.sub(self.code.get(self.meter.fuel), fuel);
        let is_empty = self.code.lt(left, 0);
        self.leave_if(is_empty, Status::Fault);
        self.code.set(self.meter.fuel, left);
    }

    /// Adds up the fuel that counted loops have used, asks now and then whether to stop, and refuels.
    pub fn poll_after_work(&mut self, earlier_checks: usize) {
        let used = self.code.sub(self.meter.capacity, self.code.get(self.meter.fuel));
        if self.meter.checks > earlier_checks && self.code.known(used) != Some(0) {
            let earlier = self.header(Header::FuelUsed);
            let total = self.code.add(earlier, used);
            self.set_header(Header::FuelUsed, total);
            let is_due = self.code.lt(FUEL_PER_POLL, total);
            self.when(is_due, |lower| {
                let stops =
                    lower.code.push(Op::Call(Callee::Poll, vec![lower.workspace]), Range::TRUTH);
                lower.leave_if(stops, Status::Fault);
            });
        }
        self.refuel();
    }

    /// Counts a choice as some work, so that a move with very many can be stopped.
    pub fn poll_after_choice(&mut self) {
        self.code.set(self.meter.fuel, self.meter.capacity - 16);
        self.meter.note_check();
        self.poll_after_work(0);
    }
}
