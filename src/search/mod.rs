//! Exhaustive search of any state space. It knows nothing of boards or of the language.
//!
//! Implement [`Space`], and call [`search`]:
//!
//! ```
//! use puzzle_run::search::{Halt, Settings, Space, Successors, Verdict, search};
//!
//! /// Reach 10 from 1, by doubling or by adding one.
//! struct Doubling;
//!
//! impl Space for Doubling {
//!     type Fault = std::convert::Infallible;
//!
//!     fn start(&self) -> Vec<u64> {
//!         vec![1]
//!     }
//!
//!     fn expand(&mut self, state: &[u64], out: &mut Successors) -> Result<(), Halt<Self::Fault>> {
//!         for next in [state[0] * 2, state[0] + 1] {
//!             if next == 10 { out.push_win(&[next], 1) } else { out.push(&[next], 1) }
//!         }
//!         Ok(())
//!     }
//! }
//!
//! let outcome = search(&mut Doubling, &Settings::default()).unwrap();
//! let Verdict::Solved(solution) = outcome.verdict else { panic!() };
//! assert_eq!(solution.path, [[1], [2], [4], [5], [10]]);
//! ```

mod breadth_first;
mod clock;
mod depth_first;
#[cfg(feature = "native")]
mod few;
mod greedy;
mod helpers;
mod least_cost;
mod pages;
mod partitioned;
mod parts;
mod pipeline;
mod queue;
mod repeats;
mod sieve;
mod space;
mod state_map;
mod stepwise;
#[cfg(test)]
mod tests;
mod verdict;
mod visited;
mod waiting;
mod watch;

use std::time::Duration;

pub(crate) use clock::Instant;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use clock::set_clock;
#[cfg(feature = "native")]
pub(crate) use few::Few;
pub(crate) use greedy::Greedy;
pub(crate) use pages::{Pages, prefetch};
pub(crate) use partitioned::Search as Partitioned;
#[doc(hidden)]
pub use partitioned::{Hosts, Partitions, Scratch};
pub(crate) use pipeline::{Expanded, Expander, Intake, Pipeline};
pub(crate) use sieve::{Bound, NEVER, Sieve};
pub use space::{Halt, Space, Successors};
pub(crate) use state_map::StateMap;
pub(crate) use stepwise::{Ending, Stepwise};
pub use verdict::{Faulted, Outcome, Reason, Solution, Verdict};
pub(crate) use visited::Visited;
pub(crate) use waiting::Waiting;
pub use watch::Progress;
pub(crate) use watch::{Claim, Crew, Observer, Share, Watch};

/// The order in which states are tried. All find the least cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// By rising cost, each state once.
    Bfs,
    /// Every sequence of moves that visits no state twice.
    Backtrack,
    /// Every sequence of moves.
    Dfs,
    /// As `Bfs`, with the same path. Past a million states, a [`Solver`](crate::Solver) derives lower
    /// bounds from the puzzle's rules, and leaves out the states that they rule out.
    #[default]
    Auto,
}

impl Algorithm {
    pub(crate) fn is_depth_first(self) -> bool {
        matches!(self, Self::Backtrack | Self::Dfs)
    }
}

/// When to give a search up as undecided. By default, never.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The most states to visit.
    pub states: Option<u64>,
    /// The longest sequence of moves to try.
    pub moves: Option<u64>,
    /// The longest time to spend.
    pub time: Option<Duration>,
    /// The most bytes to use: for states and, in a puzzle, for its board and the work of a turn.
    pub memory: Option<u64>,
}

/// How to run [`search`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The order in which states are tried.
    pub algorithm: Algorithm,
    /// When to give up.
    pub limits: Limits,
    /// A solution that costs more than this is none.
    pub max_cost: Option<u64>,
    /// The most threads to use, for a space that can [fork](Space::fork). 0 means 1.
    pub threads: usize,
}

/// Finds a path of least cost from the start of `space` to a win, or proves that there is none.
///
/// The path lists its states from the start to the win. Among paths of one cost, it is the first
/// that is found, and that does not depend on the number of threads.
pub fn search<S: Space>(space: &mut S, settings: &Settings) -> Result<Outcome, Faulted<S::Fault>> {
    let crew = Crew::new(settings.threads);
    let _seat = crew.sit();
    let watch = Watch::new(settings.limits, &crew, None);
    let task =
        Task { max_cost: settings.max_cost, wants_path: true, watch: &watch, partitions: None };
    task.run(settings.algorithm, space, &mut Buffers::default())
}

/// What one search is asked for.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub max_cost: Option<u64>,
    /// Without it, a solution's path may be empty, and states that were expanded may be forgotten.
    pub wants_path: bool,
    pub watch: &'a Watch<'a>,
    /// Where a search by rising cost goes if it is shared, or outgrows memory.
    pub partitions: Option<&'a Partitions>,
}

/// Memory that one search leaves for the next, so that a small one allocates nothing.
#[derive(Default)]
pub(crate) struct Buffers {
    visited: Visited,
    successors: Successors,
    batches: Vec<breadth_first::Batch>,
    pub best_costs: BestCosts,
    #[cfg(feature = "native")]
    pub few: Few,
}

/// When a search with costs may begin to note the best cost of each state that waits.
pub(crate) struct BestCosts {
    pub fewest_states: usize,
    pub were_used: bool,
}

impl Default for BestCosts {
    fn default() -> Self {
        Self { fewest_states: 1 << 16, were_used: false }
    }
}

impl Task<'_> {
    pub fn run<S: Space>(
        &self,
        algorithm: Algorithm,
        space: &mut S,
        buffers: &mut Buffers,
    ) -> Result<Outcome, Faulted<S::Fault>> {
        if space.starts_won() {
            let solution = Solution { cost: 0, moves: 0, path: vec![space.start()] };
            return Ok(Outcome { verdict: Verdict::Solved(solution), states: 1, bytes: 0 });
        }
        if algorithm.is_depth_first() {
            let (start, model) = (space.start(), Successors::for_space(space, self));
            return depth_first::search(
                self,
                space,
                start,
                algorithm == Algorithm::Backtrack,
                &model,
            );
        }
        self.tracing_faults(|task| Stepwise::new(task, space, buffers).finish(space))
    }

    /// Runs a search, and again with paths if it has met a fault and forgotten the way there.
    pub fn tracing_faults<T, F>(
        &self,
        mut search: impl FnMut(Task) -> Result<T, Faulted<F>>,
    ) -> Result<T, Faulted<F>> {
        match search(*self) {
            Err(faulted) if faulted.path.is_empty() => search(Task { wants_path: true, ..*self }),
            result => result,
        }
    }

    pub fn allows_cost(&self, cost: u64) -> bool {
        self.max_cost.is_none_or(|most| cost <= most)
    }

    pub fn allows_moves(&self, moves: u64) -> bool {
        self.watch.limits.moves.is_none_or(|most| moves <= most)
    }

    /// Fails unless there is room to list the states of a path, each in a vector of its own.
    fn afford_path(&self, moves: u64, words: usize) -> Result<(), Reason> {
        self.watch.claim(moves * (2 * size_of::<Vec<u64>>() + 8 * words) as u64).map(drop)
    }

    /// The start always counts, so this is at least 1.
    pub fn max_states(&self) -> u64 {
        self.watch.limits.states.map_or(u64::MAX, |most| most.max(1))
    }
}
