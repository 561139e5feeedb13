//! Keeps a spec's programs, for any number of levels and threads.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foldhash::HashMap;

use super::{Mode, Program, Refusal};
use crate::analysis::Analysis;
use crate::interpret::with_stack;
use crate::ir::{Move, Node, Rules};
use crate::layout::compact::{Layout, Plan};
use crate::optimisations::{Checks, Optimisations};
use crate::search::{Instant, Watch};

/// About what compiling takes: a fixed part, and a part for each node of the IR.
const FIXED_TIME: Duration = Duration::from_micros(1500);
const TIME_PER_NODE: Duration = Duration::from_micros(20);
/// A move with a choice is mostly unrolled, into about so many more copies and at most so many nodes.
const MORE_COPIES: usize = 3;
const MOST_COPIED_NODES: usize = 800;
/// The most nodes that are compiled, with what follows a move counted once for each move.
const MAX_NODES: usize = 2_000_000;
/// Levels get code of their own for as long as each runs this many times as long as compiling does.
const RUN_PER_COMPILING: u32 = 24;
/// When there are programs for more plans than this, all are freed.
const MAX_PLANS: usize = 512;

pub struct Compiler {
    pub analysis: Analysis,
    pub(super) checks: Checks,
    nodes: usize,
    copied_nodes: usize,
    families: Mutex<HashMap<(Plan, Mode), Family>>,
    last_compiled: Mutex<Instant>,
    is_distrusted: AtomicBool,
}

/// The levels that have one plan.
#[derive(Default)]
struct Family {
    program: Option<Arc<Program>>,
    /// The time spent on interpreting them since they were last compiled for.
    interpreted: Duration,
}

impl Compiler {
    pub fn new(rules: &Rules, optimisations: Optimisations, checks: Checks) -> Self {
        let conditions = rules.wins.iter().chain(&rules.losses).map(Node::Expr);
        let after_move: usize =
            rules.each_turn.iter().map(Node::Stmt).chain(conditions).map(Node::size).sum();
        let nodes = rules.turn_nodes().map(Node::size).sum::<usize>()
            + after_move * rules.moves.len().saturating_sub(1);
        let with_choice = rules.moves.iter().filter(|chosen| !chosen.selections.is_empty());
        let unrolled: usize = with_choice.flat_map(Move::nodes).map(Node::size).sum();
        Self {
            analysis: Analysis::of(rules, optimisations),
            checks,
            nodes,
            copied_nodes: (MORE_COPIES * unrolled).min(MOST_COPIED_NODES),
            families: Mutex::default(),
            last_compiled: Mutex::new(Instant::now()),
            is_distrusted: AtomicBool::new(false),
        }
    }

    /// Whether any of its code has disagreed with the interpreter. All its programs come from one
    /// spec by one translation, so none is to be used then.
    pub fn is_distrusted(&self) -> bool {
        self.is_distrusted.load(Relaxed)
    }

    pub(super) fn distrust(&self) {
        self.is_distrusted.store(true, Relaxed);
    }

    pub fn expected_time(&self) -> Duration {
        FIXED_TIME + TIME_PER_NODE * (self.nodes.min(MAX_NODES) + self.copied_nodes) as u32
    }

    /// A program that fits a level, or else how much longer it pays to interpret such levels.
    pub fn find(&self, layout: &Layout, mode: Mode) -> Result<Arc<Program>, Duration> {
        let families = lock(&self.families);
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

    /// The program must be [waited for](Program::wait), like one that is found.
    pub fn compile(
        &self,
        layout: &Layout,
        mode: Mode,
        watch: &Watch,
    ) -> Result<Arc<Program>, Refusal> {
        if self.nodes > MAX_NODES {
            return Err(Refusal::Impossible(format!(
                "with `each turn`, `win` and `lose` counted for every move, the rules have more than {MAX_NODES} parts"
            )));
        }
        let last = std::mem::replace(&mut *lock(&self.last_compiled), Instant::now());
        let is_rare = last.elapsed() > RUN_PER_COMPILING * self.expected_time();
        let widening = self.with_family(layout, mode, |family| {
            let misfit = family.program.as_ref().filter(|program| program.is_widened() || !is_rare);
            misfit.map(|program| program.widened_for(layout)).unwrap_or_default()
        });
        let program = with_stack(|| Program::compile(layout, mode, &widening, self.checks, watch))?;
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
        let mut families = lock(&self.families);
        if families.len() > MAX_PLANS {
            families.clear();
        }
        work(families.entry((Plan::clone(&layout.plan), mode)).or_default())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
