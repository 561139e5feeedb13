//! Turns the IR into scalar code for one plan: grid operations become table look-ups and bit
//! operations, and whatever the plan fixes is worked out on the way.
//!
//! The code only signals a fault. It may do so where there is none, at the edge of a limit, but it
//! never misses one.

mod arithmetic;
mod budget;
mod cells;
mod choices;
mod control;
mod covers;
mod entry;
mod expr;
mod fields;
mod folds;
mod gather;
mod list_expr;
mod lists;
mod needs;
mod order;
mod pack;
mod pieces;
mod react;
mod records;
mod sieve;
mod slide;
mod step;
mod stmt;
mod sweep;

pub use needs::{Needs, Widening};

use super::Mode;
use super::scalar::{Builder, Function, Label, Reg, Val};
use crate::analysis::Analysis;
use crate::ir::{KindId, Kinds, Local, Rules};
use crate::layout::compact::{Column, Layout, Plan};
use crate::optimisations::FastPath;
use crate::search::{Reason, Watch};
use budget::Budget;
use lists::List;

/// Function 0 expands states. Function 1, if there is a clock, makes its next frame. The last,
/// if the mode asks for it and the spec allows, expands a layer.
pub fn lower(
    layout: &Layout,
    mode: Mode,
    widening: &Widening,
    watch: &Watch,
) -> Result<(Vec<Function>, Needs), Reason> {
    let budget = Budget::new(watch);
    let mut needs = Needs::new(widening.clone());
    loop {
        let mut functions = vec![entry::expand((layout, &budget), mode, &mut needs)];
        if layout.analysis.clock.is_some() {
            functions.push(entry::tick((layout, &budget), &mut needs));
        }
        let entries = functions.len();
        while let Some(&(reaction, ticking)) = needs.reactions.get(functions.len() - entries) {
            functions.push(react::function((layout, &budget), reaction, ticking, &mut needs));
        }
        functions
            .extend(mode.sweeps.then(|| sweep::function((layout, &budget), &mut needs)).flatten());
        budget.verdict()?;
        // Whether a selection can fault, and so must keep its order, shows only once it is lowered.
        match needs.for_another_try() {
            Some(wiser) => needs = wiser,
            None => {
                needs.fast_paths = needs.fast_paths.union(layout.fast_paths());
                return Ok((functions, needs));
            }
        }
    }
}

/// A value other than a list. A number, a truth, an enum value and a piece's slot use only `a`.
#[derive(Clone, Copy)]
struct Item {
    a: Val,
    b: Val,
    /// A cell's index in the grid: if it is off the board, some index that is off the board too.
    index: Val,
    /// Whether it is a cell that is sure to be on the board.
    on_board: bool,
}

#[derive(Clone)]
enum Value {
    One(Item),
    Many(List),
}

/// A piece: its slot, and the kinds that it may be of.
#[derive(Clone)]
struct Piece {
    slot: Val,
    kinds: Kinds,
}

/// What a register of the state holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Held {
    /// A word of the packed state.
    Word(usize),
    /// A column of the piece in a slot.
    Column(Column, usize),
    /// How many slots of a sorted pool have been used.
    Used(KindId),
    /// The footprints of all the pieces that block.
    Occupied,
    Charged,
    /// The address above the lists in the arena.
    Top,
    /// Never run: it only shows, while code is built, whether memory was written between two points.
    Version,
}

/// Builds one function.
struct Lower<'a> {
    rules: &'a Rules,
    analysis: &'a Analysis,
    layout: &'a Layout<'a>,
    plan: &'a Plan,
    budget: &'a Budget<'a>,
    needs: &'a mut Needs,
    code: Builder,
    workspace: Val,

    /// The registers that a failure rolls back, and what each holds.
    state: Vec<Reg>,
    held: foldhash::HashMap<Held, usize>,
    /// Their values before the move.
    before: Vec<Val>,
    /// The addresses of the state being expanded, and of the clock's frame before the move and now.
    parent: Val,
    frame_before: Val,
    frame_now: Val,
    /// Whether this code makes the clock's next frame.
    ticking: bool,
    /// Whether writes to the state belong to a move, which will be taken back.
    is_undoable: bool,
    /// The address for the next successor.
    out: Reg,

    locals: Vec<Option<Value>>,
    in_past: bool,
    /// The piece whose reaction is being built.
    reactor: Option<Piece>,
    /// How many reactions are being inlined, or a large number in a reaction's own function.
    reactions_deep: usize,
    /// Where a failure and a `lose` go.
    failed: Label,
    lost: Label,
    meter: control::Meter,
    /// How many copies unrolling is making of the current code.
    copies: usize,
    /// How many checks for a fault were built so far.
    fault_checks: usize,
    /// How many places that burn fuel were built so far.
    burners: usize,
    last_write: Option<pieces::Write>,
    free_step: Option<step::FreeStep>,
}

impl Lower<'_> {
    fn allows(&self, path: FastPath) -> bool {
        path.is_allowed(self.analysis.optimisations)
    }

    /// Whether to take a fast path, which must be switched on as well as apply here.
    fn takes(&mut self, path: FastPath, applies: bool) -> bool {
        let is_taken = applies && self.allows(path);
        self.needs.fast_paths.note(path, is_taken && self.code.is_reachable());
        is_taken
    }

    fn bind(&mut self, local: Local, value: Value) {
        if self.locals.len() <= local.0 {
            self.locals.resize(local.0 + 1, None);
        }
        self.locals[local.0] = Some(value);
    }

    fn local(&self, local: Local) -> Value {
        self.locals[local.0].clone().expect("a local is bound before it is read")
    }

    fn reg(&self, held: Held) -> Reg {
        self.state[self.held[&held]]
    }

    fn state_values(&self) -> Vec<Val> {
        self.state.iter().map(|&reg| self.code.get(reg)).collect()
    }

    /// What a register of the state holds, now or under `was`.
    fn holding(&self, held: Held) -> Val {
        if self.in_past { self.before[self.held[&held]] } else { self.code.get(self.reg(held)) }
    }

    fn at_time<T>(&mut self, in_past: bool, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_past, in_past);
        let result = build(self);
        self.in_past = outer;
        result
    }

    fn in_new_frame(&mut self, build: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.locals);
        build(self);
        self.locals = outer;
    }

    fn single(&mut self, a: Val) -> Item {
        let zero = self.code.constant(0);
        self.pair(a, zero)
    }

    fn pair(&mut self, a: Val, b: Val) -> Item {
        Item { a, b, index: self.code.constant(0), on_board: false }
    }
}
