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

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foldhash::HashMap;

pub use space::{Compiled, Workspace};

use crate::analysis::Analysis;
use crate::ir::{Node, Rules};
use crate::layout::compact::{Constant, Layout, Plan};
use crate::optimisations::Optimisations;
use lower::{Needs, Widening};
use scalar::Range;

/// About what compiling takes: a fixed part, and a part for each node of the IR.
const COMPILE_TIME: (Duration, Duration) = (Duration::from_micros(800), Duration::from_micros(15));
/// When there are programs for more plans than this, all are freed.
const MOST_PLANS: usize = 512;

/// What a program does with the moves that it finds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mode {
    /// It lists every move with its cost. Otherwise it ends at the first win.
    pub has_costs: bool,
    pub ignore_wins: bool,
}

pub struct Program {
    plan: Plan,
    mode: Mode,
    code: emit::Code,
    needs: Needs,
    /// The constants that the code reads from its workspace, each with its offset.
    varying: Vec<(Constant, usize)>,
}

/// Compiles one spec, for any number of levels and threads.
pub struct Compiler {
    pub analysis: Analysis,
    expected_time: Duration,
    classes: Mutex<HashMap<(Plan, Mode), Class>>,
}

/// The levels that have one plan.
#[derive(Default)]
struct Class {
    program: Option<Arc<Program>>,
    /// The time spent on interpreting them since they were last compiled for.
    interpreted: Duration,
}

impl Program {
    /// Whether the code is right for a level.
    pub fn fits(&self, layout: &Layout, mode: Mode) -> bool {
        self.mode == mode
            && self.plan == layout.plan
            && self
                .needs
                .constants
                .iter()
                .all(|(constant, (_, range))| range.contains(layout.constant(constant)))
    }

    fn compile(layout: &Layout, mode: Mode, widening: &Widening) -> Result<Self, String> {
        let (mut functions, needs) = lower::lower(layout, mode, widening);
        let tidies = layout.analysis.optimisations.tidy_code;
        scalar::prune(&mut functions, tidies);
        if tidies {
            functions.iter_mut().for_each(scalar::speculate);
        }
        let varying = needs.constants.iter().filter(|(_, (_, range))| range.value().is_none());
        let varying = varying.map(|(constant, &(offset, _))| (constant.clone(), offset)).collect();
        Ok(Self { plan: layout.plan.clone(), mode, code: emit::emit(&functions)?, needs, varying })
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
        let nodes: usize = rules.turn_nodes().map(Node::size).sum();
        let expected_time =
            COMPILE_TIME.0 + COMPILE_TIME.1 * u32::try_from(nodes).unwrap_or(u32::MAX);
        Self {
            analysis: Analysis::of(rules, optimisations),
            expected_time,
            classes: Mutex::default(),
        }
    }

    /// A program that fits a level, or else how much longer it pays to interpret such levels.
    pub fn find(&self, layout: &Layout, mode: Mode) -> Result<Arc<Program>, Duration> {
        let classes = self.classes();
        let class = classes.get(&(layout.plan.clone(), mode));
        let program = class
            .and_then(|class| class.program.clone())
            .filter(|program| program.fits(layout, mode));
        program.ok_or(
            self.expected_time
                .saturating_sub(class.map_or(Duration::ZERO, |class| class.interpreted)),
        )
    }

    pub fn note_interpreted(&self, layout: &Layout, mode: Mode, time: Duration) {
        self.with_class(layout, mode, |class| class.interpreted += time);
    }

    /// Fails, with the reason, only if the system cannot run machine code that is made on the spot.
    pub fn compile(&self, layout: &Layout, mode: Mode) -> Result<Arc<Program>, String> {
        let widening = self.with_class(layout, mode, |class| {
            class.program.as_ref().map(|program| program.widened_for(layout))
        });
        let program = Arc::new(crate::interpret::with_stack(|| {
            Program::compile(layout, mode, &widening.unwrap_or_default())
        })?);
        self.with_class(layout, mode, |class| {
            *class = Class { program: Some(program.clone()), interpreted: Duration::ZERO }
        });
        Ok(program)
    }

    fn with_class<T>(&self, layout: &Layout, mode: Mode, work: impl FnOnce(&mut Class) -> T) -> T {
        let mut classes = self.classes();
        if classes.len() > MOST_PLANS {
            classes.clear();
        }
        work(classes.entry((layout.plan.clone(), mode)).or_default())
    }

    fn classes(&self) -> MutexGuard<'_, HashMap<(Plan, Mode), Class>> {
        self.classes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
