//! The transition function as machine code.
//!
//! [`lower`] turns the IR into [`scalar`] code for one plan, [`emit`] hands that to Cranelift, and
//! [`Compiled`] runs the result. A [`Compiler`] keeps programs for the levels that are to come.

mod emit;
mod frames;
mod lower;
mod runtime;
mod scalar;
mod space;
mod sweep;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foldhash::HashMap;

pub use space::{Compiled, Workspace};

use crate::analysis::Analysis;
use crate::ir::{Node, Rules};
use crate::layout::compact::{Constant, Layout, Plan, Table};
use crate::optimisations::Optimisations;
use lower::{Needs, Widening};
use scalar::Range;

/// About what compiling takes: a fixed part, and a part for each node of the IR.
const COMPILE_TIME: (Duration, Duration) = (Duration::from_micros(1500), Duration::from_micros(20));
/// The most nodes that are compiled, with what follows a move counted once for each move.
const MAX_NODES: usize = 2_000_000;
/// When there are programs for more plans than this, all are freed.
const MOST_PLANS: usize = 512;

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

pub struct Program {
    plan: Plan,
    mode: Mode,
    code: emit::Code,
    needs: Needs,
    /// Those of `needs`, as lists, which a batch goes through faster.
    constants: Vec<(Constant, usize, Range)>,
    tables: Vec<(Table, usize)>,
}

/// Compiles one spec, for any number of levels and threads.
pub struct Compiler {
    pub analysis: Analysis,
    nodes: usize,
    families: Mutex<HashMap<(Plan, Mode), Family>>,
}

/// The levels that have one plan.
#[derive(Default)]
struct Family {
    program: Option<Arc<Program>>,
    /// The time spent on interpreting them since they were last compiled for.
    interpreted: Duration,
}

impl Program {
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
                .all(|(constant, _, range)| range.contains(layout.constant(constant)))
    }

    fn compile(layout: &Layout, mode: Mode, widening: &Widening) -> Result<Self, String> {
        let (mut functions, needs) = lower::lower(layout, mode, widening);
        let tidies = layout.analysis.optimisations.tidy_code;
        scalar::prune(&mut functions, tidies);
        if tidies {
            functions.iter_mut().for_each(scalar::speculate);
        }
        let constants = needs
            .constants
            .iter()
            .map(|(constant, &(offset, range))| (constant.clone(), offset, range))
            .collect();
        let tables = needs.tables.iter().map(|(table, &offset)| (table.clone(), offset)).collect();
        Ok(Self {
            plan: Plan::clone(&layout.plan),
            mode,
            code: emit::emit(&functions)?,
            needs,
            constants,
            tables,
        })
    }

    /// The memory that one thread needs to run it.
    pub fn bytes(&self) -> u64 {
        8 * self.needs.words as u64
    }

    /// What the next program for this plan must allow, now that this one does not fit a level.
    fn widened_for(&self, layout: &Layout) -> Widening {
        let mut widening = self.needs.widening.clone();
        widening.all = !widening.ranges.is_empty();
        for (constant, &(_, range)) in &self.needs.constants {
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

impl Compiler {
    pub fn new(rules: &Rules, optimisations: Optimisations) -> Self {
        let conditions = rules.wins.iter().chain(&rules.losses).map(Node::Expr);
        let after_move: usize =
            rules.each_turn.iter().map(Node::Stmt).chain(conditions).map(Node::size).sum();
        let nodes = rules.turn_nodes().map(Node::size).sum::<usize>()
            + after_move * rules.moves.len().saturating_sub(1);
        Self { analysis: Analysis::of(rules, optimisations), nodes, families: Mutex::default() }
    }

    pub fn expected_time(&self) -> Duration {
        COMPILE_TIME.0 + COMPILE_TIME.1 * self.nodes.min(MAX_NODES) as u32
    }

    /// A program that fits a level, or else how much longer it pays to interpret such levels.
    pub fn find(&self, layout: &Layout, mode: Mode) -> Result<Arc<Program>, Duration> {
        let families = self.families();
        let family = families.get(&(Plan::clone(&layout.plan), mode));
        let program = family
            .and_then(|family| family.program.clone())
            .filter(|program| program.fits(layout, mode));
        program.ok_or(
            self.expected_time()
                .saturating_sub(family.map_or(Duration::ZERO, |family| family.interpreted)),
        )
    }

    pub fn note_interpreted(&self, layout: &Layout, mode: Mode, time: Duration) {
        self.with_family(layout, mode, |family| family.interpreted += time);
    }

    /// Fails, with the reason, if the spec is huge or the system cannot run code made on the spot.
    pub fn compile(&self, layout: &Layout, mode: Mode) -> Result<Arc<Program>, String> {
        if self.nodes > MAX_NODES {
            return Err(format!(
                "with `each turn`, `win` and `lose` counted for every move, the rules have more than {MAX_NODES} parts"
            ));
        }
        let widening = self.with_family(layout, mode, |family| {
            family.program.as_ref().map(|program| program.widened_for(layout))
        });
        let program = Arc::new(crate::interpret::with_stack(|| {
            Program::compile(layout, mode, &widening.unwrap_or_default())
        })?);
        self.with_family(layout, mode, |family| {
            *family = Family { program: Some(program.clone()), interpreted: Duration::ZERO }
        });
        Ok(program)
    }

    fn with_family<T>(
        &self,
        layout: &Layout,
        mode: Mode,
        work: impl FnOnce(&mut Family) -> T,
    ) -> T {
        let mut families = self.families();
        if families.len() > MOST_PLANS {
            families.clear();
        }
        work(families.entry((Plan::clone(&layout.plan), mode)).or_default())
    }

    fn families(&self) -> MutexGuard<'_, HashMap<(Plan, Mode), Family>> {
        self.families.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
