//! What a solver is asked for, and what it reports.

use std::time::Duration;

use crate::optimisations::{Checks, FastPath, FastPaths, Optimisations};
use crate::search::{Algorithm, BestCosts, Crew, Limits, Solution, Verdict};

/// What runs a puzzle's rules. The result does not depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// The interpreter, until compiling pays.
    #[default]
    Auto,
    /// The interpreter.
    Interpreter,
    /// Machine code. It needs the cargo feature `native` and a processor that Cranelift knows.
    Native,
}

/// How a [`Solver`](super::Solver) works. Start from the default, and set what you need.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The order in which positions are tried. A depth-first one needs the puzzle's `limit`, or
    /// [`Limits::moves`].
    pub algorithm: Algorithm,
    /// Whether any solution will do, in which case [`Self::algorithm`] is not used. One that is found
    /// is in [`Report::found`].
    pub any: bool,
    /// What runs the rules.
    pub backend: Backend,
    /// The most threads to use: 1 by default. The result does not depend on it.
    pub threads: usize,
    /// When to give a level up. The memory limit holds for all threads together.
    pub limits: Limits,
    /// Whether solutions come with their labels, as they do by default. A batch is faster without.
    pub paths: bool,
    /// Whether [`Stats::states`] is the same on every back end, as it is by default. Without this,
    /// [`Self::paths`] and a limit on states, some puzzles are searched much faster, and the count
    /// for a solved level may then leave out the positions that cost as much as its solution. Without
    /// it, [`Stats::search_time`] may also leave out a few microseconds.
    pub exact_counts: bool,
    /// Whether a decided level comes with [`Report::output`], if the spec has an `output`.
    pub output: bool,
    /// Whether paths come with [`Report::choices`]. For the workbench, and as unstable.
    #[doc(hidden)]
    pub choices: bool,
    /// The bytes of the levels that are to come, as far as that is known. For the command line.
    #[doc(hidden)]
    pub input_bytes: u64,
    /// For this crate's own tests.
    #[doc(hidden)]
    pub optimisations: Optimisations,
    /// For this crate's own tests.
    #[doc(hidden)]
    pub checks: Checks,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::default(),
            any: false,
            backend: Backend::default(),
            threads: 1,
            limits: Limits::default(),
            paths: true,
            exact_counts: true,
            output: false,
            choices: false,
            input_bytes: 0,
            optimisations: Optimisations::ALL,
            checks: Checks::default(),
        }
    }
}

impl Options {
    pub(crate) fn crew(&self) -> Crew {
        let mut crew = Crew::new(self.threads);
        crew.is_eager = self.checks.eager_threads;
        crew.may_drop_repeats = FastPath::Repeats.is_allowed(self.optimisations);
        crew
    }

    pub(super) fn best_costs(&self) -> BestCosts {
        let fewest_states = match FastPath::BestCosts.is_allowed(self.optimisations) {
            false => usize::MAX,
            true if self.checks.every_state || self.checks.forced_guidance > 0 => 0,
            true => return BestCosts::default(),
        };
        BestCosts { fewest_states, were_used: false }
    }

    /// Whether nothing that is asked for depends on the order of the positions within a layer.
    #[cfg(feature = "native")]
    pub(super) fn allows_sweeps(&self) -> bool {
        !self.algorithm.is_depth_first()
            && !self.any
            && !self.paths
            && !self.exact_counts
            && self.limits.states.is_none()
    }
}

/// What solving one level found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The answer. A path is its moves' labels.
    pub verdict: Verdict<Vec<String>>,
    /// With [`Options::any`], a solution that is not proved to be the cheapest. The verdict is then
    /// undecided, with [`Reason::Found`](crate::Reason::Found).
    pub found: Option<Solution<Vec<String>>>,
    /// Which bounds were derived from the rules, or why none were, in words that may change. It is
    /// none if the search ended before it looked for any.
    pub guidance: Option<String>,
    /// What it took.
    pub stats: Stats,
    /// What the spec's `output` prints, with no line end, under [`Options::output`].
    pub output: Option<String>,
    /// For each move of the path, its place among the moves on offer, since several may share a
    /// label. It is empty without [`Options::choices`].
    #[doc(hidden)]
    pub choices: Vec<usize>,
}

/// What solving one level took.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// How many positions were visited. If the search began again, it is the most of any one time.
    pub states: u64,
    /// The memory that they took.
    pub bytes: u64,
    /// The time spent on compiling: none where an earlier level's code served.
    pub compile_time: Duration,
    /// The time spent on everything else.
    pub search_time: Duration,
    /// What gave the answer: never [`Backend::Auto`].
    pub backend: Backend,
    /// For this crate's own tests.
    #[doc(hidden)]
    pub fast_paths: FastPaths,
}
