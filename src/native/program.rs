//! The machine code for one plan, and the passes that make it.

use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use super::emit;
use super::lower::{self, ConstantSlot, ProgramInfo, Widening};
use super::runtime::{Entry, EntryFunction};
use super::scalar::{self, Function, Range};
use super::verify::{self, Pass, Snapshot};
use crate::layout::compact::{Constant, Layout, Plan, Table};
use crate::optimisations::{Checks, FastPath, FastPaths};
use crate::search::{Reason, Watch};

/// Cranelift cannot be interrupted. So a program of more instructions than this is finished on a
/// thread of its own, which a search that must stop need not wait for.
const MAX_INSTRUCTIONS_IN_PLACE: usize = 10_000;
const STACK_BYTES: usize = 16 << 20;
const POLL_EVERY: Duration = Duration::from_millis(1);

/// What a program does with the moves that it finds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mode {
    /// It lists every move with its cost. Otherwise it ends at the first win.
    pub has_costs: bool,
    pub ignore_wins: bool,
    /// It may leave out a move that changes nothing.
    pub skips_idle_moves: bool,
    /// It can also expand a whole layer at once, if the spec allows.
    pub sweeps: bool,
}

/// Why there is no machine code.
#[derive(Clone)]
pub enum Refusal {
    /// The spec is huge, or the system cannot run code that is made on the spot.
    Impossible(String),
    /// Compiling met a limit of the search.
    Stopped(Reason),
}

pub struct Program {
    plan: Plan,
    pub(super) mode: Mode,
    pub(super) info: ProgramInfo,
    /// Those of `info`, as lists, which a batch goes through faster.
    pub(super) constants: Vec<(Constant, ConstantSlot)>,
    pub(super) tables: Vec<(Table, usize)>,
    finished: OnceLock<Result<Finished, String>>,
}

/// What comes of the passes after lowering.
pub(super) struct Finished {
    code: emit::Code,
    /// Empty unless [`Checks::passes`] is set.
    pub snapshots: Vec<Snapshot>,
    pub fast_paths: FastPaths,
}

impl Program {
    /// Lowers the rules, and sets the other passes going. [`Self::wait`] for them.
    pub(super) fn compile(
        layout: &Layout,
        mode: Mode,
        widening: &Widening,
        checks: Checks,
        watch: &Watch,
    ) -> Result<Arc<Self>, Refusal> {
        let (functions, info) =
            lower::lower(layout, mode, widening, watch).map_err(Refusal::Stopped)?;
        let constants = info.workspace.constants().clone().into_iter().collect();
        let tables = info.workspace.tables().clone().into_iter().collect();
        let (plan, finished) = (Plan::clone(&layout.plan), OnceLock::new());
        let program = Arc::new(Self { plan, mode, info, constants, tables, finished });

        let size: usize = functions.iter().map(|function| function.nodes.len()).sum();
        let (shared, tidies) = (program.clone(), layout.analysis.optimisations.tidy_code);
        let finish = move || {
            // A panic is a refusal too, or those who wait for the code would wait for ever.
            let finished = std::panic::catch_unwind(|| finish(functions, tidies, checks));
            shared
                .finished
                .get_or_init(|| finished.unwrap_or(Err("the compiler has a bug".into())));
        };
        if size <= MAX_INSTRUCTIONS_IN_PLACE || cfg!(target_family = "wasm") {
            finish();
        } else if let Err(error) = thread::Builder::new().stack_size(STACK_BYTES).spawn(finish) {
            return Err(Refusal::Impossible(error.to_string()));
        }
        Ok(program)
    }

    /// Returns once the program can be run.
    pub fn wait(&self, watch: &Watch) -> Result<(), Refusal> {
        loop {
            match self.finished.get() {
                Some(Ok(_)) => return Ok(()),
                Some(Err(reason)) => return Err(Refusal::Impossible(reason.clone())),
                None => watch.check().map_err(Refusal::Stopped)?,
            }
            thread::sleep(POLL_EVERY);
        }
    }

    pub(super) fn finished(&self) -> &Finished {
        let finished = self.finished.get().and_then(|finished| finished.as_ref().ok());
        finished.expect("a program is waited for before it is run")
    }

    /// Whether the code is right for a level.
    pub fn fits(&self, layout: &Layout, mode: Mode) -> bool {
        self.plan == *layout.plan && self.fits_given_plan(layout, mode)
    }

    /// The same, for a level that is known to have this program's plan.
    pub fn fits_given_plan(&self, layout: &Layout, mode: Mode) -> bool {
        self.mode == mode
            && self
                .constants
                .iter()
                .all(|(constant, slot)| slot.range.contains(layout.constant(constant)))
            && (self.info.workspace.granted().iter())
                .all(|(table, entries)| layout.entries(table) == *entries)
    }

    pub fn sweeps(&self) -> bool {
        self.info.sweep.is_some()
    }

    /// The memory that one thread needs to run it.
    pub fn bytes(&self) -> u64 {
        8 * self.info.workspace.words() as u64
    }

    pub(super) fn is_widened(&self) -> bool {
        self.info.workspace.widening().has_begun
    }

    /// What the next program for this plan must allow, now that this one does not fit a level.
    pub(super) fn widened_for(&self, layout: &Layout) -> Widening {
        let mut widening = self.info.workspace.widening().clone();
        (widening.has_begun, widening.all) = (true, !widening.ranges.is_empty());
        for (constant, &ConstantSlot { range, .. }) in self.info.workspace.constants() {
            if widening.all || !range.contains(layout.constant(constant)) {
                widening.ranges.insert(
                    constant.clone(),
                    range.union(Range::exactly(layout.constant(constant))),
                );
            }
        }
        widening
    }
}

impl Finished {
    pub fn entry(&self, entry: Entry) -> EntryFunction {
        self.code.entries[entry.position()]
    }
}

fn finish(mut functions: Vec<Function>, tidies: bool, checks: Checks) -> Result<Finished, String> {
    let (mut snapshots, mut fast_paths) = (Vec::new(), FastPaths::default());
    let mut record = |pass, functions: &[Function]| {
        snapshots.extend(checks.passes.then(|| Snapshot { pass, functions: functions.to_vec() }))
    };
    record(Pass::Lower, &functions);
    fast_paths.note(FastPath::DeadStores, scalar::prune(&mut functions, tidies));
    record(Pass::Prune, &functions);
    if tidies {
        for function in &mut functions {
            fast_paths.note(FastPath::Speculation, scalar::speculate(function));
            if checks.sabotage {
                verify::unguard_stores(function);
            }
        }
        record(Pass::Speculate, &functions);
    }
    Ok(Finished { code: emit::emit(&functions)?, snapshots, fast_paths })
}
