//! Turns the IR into scalar code for one plan: grid operations become table look-ups and bit
//! operations, and whatever the plan fixes is worked out on the way.
//!
//! [`Lower`] walks the IR once, as the interpreter would, and builds code where that would compute.
//! Begin at [`entry`]. It calls on [`stmt`], [`expr`] and [`lists`], which rest on [`state`],
//! [`geometry`] and [`control`]. [`sweep`] is a second, bit-parallel translation of simple turns.
//!
//! The code only signals a fault. It may do so where there is none, at the edge of a limit, but it
//! never misses one.

mod control;
mod entry;
mod expr;
mod geometry;
mod info;
mod lists;
mod scope;
mod state;
mod stmt;
mod sweep;
mod value;
mod workspace;

pub use entry::is_judged;
pub use info::ProgramInfo;
pub use sweep::SweepInfo;
pub use workspace::{ConstantSlot, Widening};

use super::{Mode, Windows};
use crate::analysis::Analysis;
use crate::ir::Rules;
use crate::layout::compact::{Layout, Plan};
use crate::native::scalar::{Builder, Function, Range, Reg, Val};
use crate::optimisations::FastPath;
use crate::search::{Reason, Watch};
use control::{Budget, Exits, FUEL_PER_STEP, FuelMeter, LoopKind};
use geometry::ConstantStep;
use lists::{
    Form, List, MAX_IN_NETWORK, MAX_IN_PLACE, Members, Packer, Records, RecordsBuilder, Visit,
    constants_in, sorting_network,
};
use scope::Scope;
use state::{ClockFrames, Forwarding, Occupant, Registers, StateReg};
use stmt::{OutlinedReaction, size_of};
use value::{Guarded, Item, PieceRef, Value};
use workspace::{Region, Scratch, WorkspaceLayout};

/// Function 0 expands states. Function 1 makes the clock's next frame, or looks for wins among the
/// states that a move table gives. The last, if the mode asks for it and the spec allows, expands a layer.
pub fn lower(
    layout: &Layout,
    mode: Mode,
    widening: &Widening,
    watch: &Watch,
) -> Result<(Vec<Function>, ProgramInfo), Reason> {
    let budget = Budget::new(watch);
    let mut info = ProgramInfo::new(widening.clone());
    let context = Context { layout, budget: &budget };
    loop {
        let mut functions = vec![entry::expand(context, mode, &mut info)];
        if layout.analysis.clock.is_some() {
            functions.push(entry::tick(context, &mut info));
        }
        info.has_judge = Windows::check_spec(layout).is_ok();
        functions.extend(info.has_judge.then(|| entry::judge(context, mode, &mut info)));
        let entries = functions.len();
        while let Some(&reaction) = info.reactions.get(functions.len() - entries) {
            functions.push(stmt::reaction_function(context, reaction, &mut info));
        }
        functions.extend(mode.sweeps.then(|| sweep::function(context, &mut info)).flatten());
        budget.verdict()?;
        // Whether a selection can fault, and so must keep its order, shows only once it is lowered.
        match info.for_another_try() {
            Some(retry) => info = retry,
            None => {
                info.fast_paths = info.fast_paths.union(layout.fast_paths());
                return Ok((functions, info));
            }
        }
    }
}

/// What every function of a program is built for.
#[derive(Clone, Copy)]
struct Context<'a> {
    layout: &'a Layout<'a>,
    budget: &'a Budget<'a>,
}

/// Builds one function. Each of its parts, from `registers` on, keeps its data to its own file.
struct Lower<'a> {
    rules: &'a Rules,
    analysis: &'a Analysis,
    layout: &'a Layout<'a>,
    plan: &'a Plan,
    budget: &'a Budget<'a>,
    info: &'a mut ProgramInfo,
    code: Builder,
    /// The addresses of the workspace, of the state being expanded, and for the next successor.
    workspace: Val,
    parent: Val,
    out: Reg,
    /// The address of the last list that was kept, if the program keeps any.
    kept: Option<Reg>,
    /// Whether writes to the state belong to a move, which will be taken back.
    is_undoable: bool,
    /// How many copies unrolling is making of the current code.
    copies: usize,
    /// Whether this function expands parents, and whether it leaves the pieces of its states packed.
    expands: bool,
    is_packed: bool,

    registers: Registers,
    frames: ClockFrames,
    scope: Scope,
    meter: FuelMeter,
    exits: Exits,
    forwarding: Forwarding,
}

impl<'a> Lower<'a> {
    fn new(
        Context { layout, budget }: Context<'a>,
        info: &'a mut ProgramInfo,
        mut code: Builder,
        workspace: Val,
        ticking: bool,
    ) -> Self {
        let out = code.reg(0, Range::ANY);
        let meter = FuelMeter::new(&mut code, layout.analysis.clock.is_some());
        let (zero, exits) = (code.constant(0), Exits::new(&mut code));
        let mut lower = Self {
            rules: layout.game.rules,
            analysis: layout.analysis,
            layout,
            plan: &layout.plan,
            budget,
            info,
            code,
            workspace,
            parent: zero,
            out,
            kept: None,
            is_undoable: true,
            copies: 1,
            expands: false,
            is_packed: false,
            registers: Registers::default(),
            frames: ClockFrames::new(zero, layout.plan.row.words, ticking),
            scope: Scope::default(),
            meter,
            exits,
            forwarding: Forwarding::default(),
        };
        lower.declare_registers();
        if lower.info.keeps_lists {
            let end = lower.arena_end();
            lower.kept = Some(lower.code.reg(end, Range::ANY));
        }
        // A label carries only the registers that were made before it.
        lower.exits = Exits::new(&mut lower.code);
        lower
    }

    fn allows(&self, path: FastPath) -> bool {
        path.is_allowed(self.analysis.optimisations)
    }

    /// Whether to take a fast path, which must be switched on as well as apply here.
    fn takes(&mut self, path: FastPath, applies: bool) -> bool {
        let is_taken = applies && self.allows(path);
        self.info.fast_paths.note(path, is_taken && self.code.is_reachable());
        is_taken
    }
}
