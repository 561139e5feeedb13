//! What a search finds.

use std::fmt;

/// The answer for one level or space. `P` is the type of a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict<P> {
    /// No solution costs less than this one.
    Solved(Solution<P>),
    /// Every state was tried, and none wins.
    Unsolvable,
    /// The search ended early.
    #[non_exhaustive]
    Undecided {
        /// What ended it.
        reason: Reason,
        /// It is proved that no solution costs less than this.
        at_least: u64,
    },
}

/// A way to win.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution<P> {
    /// The sum of its moves' costs.
    pub cost: u64,
    /// The number of its moves.
    pub moves: u64,
    /// The moves' labels for a puzzle, or the states for a [`Space`](super::Space).
    pub path: P,
}

/// Why a search ended undecided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// [`Limits::states`](super::Limits::states).
    States,
    /// [`Limits::moves`](super::Limits::moves).
    Moves,
    /// [`Limits::time`](super::Limits::time).
    Time,
    /// [`Limits::memory`](super::Limits::memory), or the system had no more.
    Memory,
    /// The caller asked it to stop.
    Interrupted,
    /// Every path that is left costs more than 63 bits can hold.
    Cost,
    /// [`Options::any`](crate::Options::any) asked for some solution only, and one was found.
    Found,
    /// A search on disk has used all that it may, or could not write.
    Disk,
    /// What a search on disk read back is not what it wrote.
    Damaged,
    /// The hosts of a search no longer take the same steps.
    Hosts,
}

/// The result of [`search`](super::search).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The answer. A path lists its states from the start to the win.
    pub verdict: Verdict<Vec<Vec<u64>>>,
    /// How many states were visited.
    pub states: u64,
    /// The memory that they took.
    pub bytes: u64,
}

/// A fault that a [`Space`](super::Space) reported before the search had its answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Faulted<F> {
    /// What the space reported.
    pub fault: F,
    /// The states from the start to the one that was being expanded.
    pub path: Vec<Vec<u64>>,
}

impl<F: fmt::Display> fmt::Display for Faulted<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fault.fmt(f)
    }
}

impl<F: std::error::Error> std::error::Error for Faulted<F> {}
