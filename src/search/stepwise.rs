//! A search by rising cost that can be paused, looked at, and taken up again with a sieve.

use super::{Buffers, Faulted, Outcome, Sieve, Space, Successors, Task, breadth_first, least_cost};

/// How a search ended. The path to a fault is empty if the search was to keep none.
pub type Ending<F> = Result<Outcome, Faulted<F>>;

pub enum Stepwise<'a, S> {
    Layers(breadth_first::Search<'a, S>),
    Costs(Box<least_cost::Search<'a, S>>),
}

impl<'a, S: Space> Stepwise<'a, S> {
    /// The start is no win.
    pub fn new(task: Task<'a>, space: &S, buffers: &'a mut Buffers) -> Self {
        let start = space.start();
        buffers.successors.configure(start.len(), space.has_costs(), task.watch.limits.memory);
        if space.has_costs() {
            Self::Costs(Box::new(least_cost::Search::new(task, space, start, buffers)))
        } else {
            Self::Layers(breadth_first::Search::new(task, space, start, buffers))
        }
    }

    /// Goes on to the end, or to a point at which it has visited at least `until` states. Which
    /// point that is depends on neither the threads nor the width of the states.
    pub fn advance(
        &mut self,
        space: &mut S,
        sieve: Option<&Sieve>,
        until: u64,
    ) -> Option<Ending<S::Fault>> {
        match self {
            Self::Layers(search) => search.advance(space, sieve, until),
            Self::Costs(search) => search.advance(space, sieve, until),
        }
    }

    pub fn finish(mut self, space: &mut S) -> Ending<S::Fault> {
        self.advance(space, None, u64::MAX).expect("no search visits that many states")
    }

    pub fn states(&self) -> u64 {
        match self {
            Self::Layers(search) => search.states(),
            Self::Costs(search) => search.states(),
        }
    }

    pub fn bytes(&self) -> u64 {
        match self {
            Self::Layers(search) => search.bytes(),
            Self::Costs(search) => search.bytes(),
        }
    }

    /// No win costs less, but by way of a state that a sieve has dropped.
    pub fn at_least(&self) -> u64 {
        match self {
            Self::Layers(search) => search.at_least(),
            Self::Costs(search) => search.at_least(),
        }
    }

    /// Up to `most` of the states at the edge of the search, evenly spread.
    pub fn sample(&self, most: usize) -> Vec<Vec<u64>> {
        match self {
            Self::Layers(search) => search.sample(most),
            Self::Costs(search) => search.sample(most),
        }
    }
}

/// Up to `most` of the places below `len`, evenly spread.
pub(super) fn spread(len: usize, most: usize) -> impl Iterator<Item = usize> {
    let count = len.min(most) as u64;
    (0..count).map(move |nth| (nth * len as u64 / count) as usize)
}

impl Successors {
    /// An empty buffer for a space, outside any search.
    pub(crate) fn for_space(space: &impl Space, task: &Task) -> Self {
        let mut successors = Self::default();
        successors.configure(space.start().len(), space.has_costs(), task.watch.limits.memory);
        successors
    }
}
