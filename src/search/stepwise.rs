//! A search by rising cost that can be paused, looked at, and taken up again with a sieve.

use super::{
    Buffers, Faulted, Outcome, Partitioned, Reason, Sieve, Space, Successors, Task, Verdict,
    Visited, breadth_first, least_cost,
};

/// How a search ended. The path to a fault is empty if the search was to keep none.
pub type Ending<F> = Result<Outcome, Faulted<F>>;

pub struct Stepwise<'a> {
    task: Task<'a>,
    search: Search<'a>,
}

enum Search<'a> {
    Layers(breadth_first::Search<'a>),
    Costs(Box<least_cost::Search<'a>>),
    Partitioned(Box<Partitioned<'a>>),
}

macro_rules! any {
    ($value:expr, $search:ident => $work:expr) => {
        match $value {
            Search::Layers($search) => $work,
            Search::Costs($search) => $work,
            Search::Partitioned($search) => $work,
        }
    };
}

impl<'a> Stepwise<'a> {
    /// The start is no win.
    pub fn new(task: Task<'a>, space: &impl Space, buffers: &'a mut Buffers) -> Self {
        let start = space.start();
        buffers.successors.configure(start.len(), space.has_costs(), task.watch.limits.memory);
        let search = match task.partitions.filter(|partitions| partitions.comes_first()) {
            Some(partitions) => {
                Search::Partitioned(Partitioned::new(task, partitions, space, 0).into())
            }
            None if space.has_costs() => {
                Search::Costs(least_cost::Search::new(task, start, buffers).into())
            }
            None => Search::Layers(breadth_first::Search::new(task, start, buffers)),
        };
        Self { task, search }
    }

    /// Has the first layer with so many states searched [in parts](super::parts), if the search has
    /// layers. It must have no partitions, and each of its sieves the one ceiling, below which nothing wins.
    pub fn divide_at(&mut self, states: usize) {
        if let Search::Layers(search) = &mut self.search {
            search.divide_at(states);
        }
    }

    /// The states of the largest part so far, if the search has been divided.
    pub fn largest_part(&self) -> Option<u64> {
        if let Search::Layers(search) = &self.search { search.largest_part() } else { None }
    }

    /// Goes on to the end, or to a point at which it has visited at least `until` states. Which
    /// point that is depends on neither the threads nor the width of the states.
    pub fn advance<S: Space>(
        &mut self,
        space: &mut S,
        sieve: Option<&Sieve>,
        until: u64,
    ) -> Option<Ending<S::Fault>> {
        let ending = any!(&mut self.search, search => search.advance(space, sieve, until));
        let Some(Ok(Outcome {
            verdict: Verdict::Undecided { reason: Reason::Memory, at_least },
            ..
        })) = ending
        else {
            return ending;
        };
        let (partitions, visited) = match (self.task.partitions, &mut self.search) {
            (Some(partitions), Search::Layers(search)) => (partitions, search.visited()),
            (Some(partitions), Search::Costs(search)) => (partitions, search.visited()),
            _ => return ending,
        };
        // What fits in memory is a small part of such a search, so it just begins again.
        *visited = Visited::default();
        self.search =
            Search::Partitioned(Partitioned::new(self.task, partitions, space, at_least).into());
        self.task.watch.release_states();
        self.advance(space, sieve, until)
    }

    pub fn finish<S: Space>(mut self, space: &mut S) -> Ending<S::Fault> {
        self.advance(space, None, u64::MAX).expect("no search visits that many states")
    }

    pub fn states(&self) -> u64 {
        any!(&self.search, search => search.states())
    }

    pub fn bytes(&self) -> u64 {
        any!(&self.search, search => search.bytes())
    }

    /// No win costs less, but by way of a state that a sieve has dropped.
    pub fn at_least(&self) -> u64 {
        any!(&self.search, search => search.at_least())
    }

    /// Up to `most` of the states at the edge of the search, evenly spread.
    pub fn sample(&self, most: usize) -> Vec<Vec<u64>> {
        any!(&self.search, search => search.sample(most))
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
