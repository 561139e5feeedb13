//! Dijkstra's search with a bucket for each cost, for spaces whose moves differ in cost.

use super::pages::prefetch;
use super::waiting::Waiting;
use super::{
    Buffers, Faulted, Halt, Outcome, Reason, Solution, Space, Successors, Task, Verdict, Visited,
    Watch,
};

/// Sums of costs stop here.
pub const TOO_COSTLY: u64 = 1 << 63;
const WORDS_PER_REPORT: usize = 4096;
/// How many entries of a bucket are looked up together.
const BATCH: usize = 256;

/// How a stored state was first reached at its least cost.
#[derive(Clone, Copy)]
struct Link {
    parent: usize,
    moves: u64,
}

struct Win {
    cost: u64,
    parent: usize,
    state: Vec<u64>,
}

/// Why the search ended before it ran out of states.
enum End<F> {
    /// Nothing that is left can be cheaper than the best win.
    Won,
    Stopped {
        reason: Reason,
        at_least: u64,
    },
    /// In the state that was taken out last.
    Faulted(F),
}

struct Search<'a> {
    task: &'a Task<'a>,
    max_moves: Option<u64>,
    visited: &'a mut Visited,
    successors: &'a mut Successors,
    waiting: Waiting,
    /// One for each state that was taken out. The rest of its batch may be stored already.
    links: Vec<Link>,
    best: Option<Win>,
    space_bytes: u64,
    unreported: usize,
}

/// Expands each state of a space that has no wins, once, by rising cost. So the space may note what
/// it is asked, and leave out moves that it knows to be useless. It keeps the limit on moves itself.
pub fn exhaust<S: Space>(
    space: &mut S,
    watch: &Watch,
    buffers: &mut Buffers,
) -> Result<Outcome, Faulted<S::Fault>> {
    let (task, start) = (Task { max_cost: None, wants_path: false, watch }, space.start());
    buffers.successors.configure(start.len(), true, watch.limits.memory);
    let outcome = search(&task, None, space, start, buffers);
    buffers.visited.clear();
    outcome
}

pub fn search<S: Space>(
    task: &Task,
    max_moves: Option<u64>,
    space: &mut S,
    start: Vec<u64>,
    buffers: &mut Buffers,
) -> Result<Outcome, Faulted<S::Fault>> {
    let Buffers { visited, successors, .. } = buffers;
    visited.reset(start.len());
    let (waiting, links) = (Waiting::new(), Vec::new());
    let mut search = Search {
        task,
        max_moves,
        visited,
        successors,
        waiting,
        links,
        best: None,
        space_bytes: 0,
        unreported: 0,
    };
    search.waiting.push(0, 0, &start);
    let verdict = match (search.run(space, start.len()), search.best.take()) {
        (Err(End::Faulted(fault)), _) => {
            return Err(Faulted { fault, path: search.path_to(search.links.len() - 1) });
        }
        (Err(End::Stopped { reason, at_least }), _) => Verdict::Undecided { reason, at_least },
        (_, None) => Verdict::Unsolvable,
        (_, Some(Win { cost: TOO_COSTLY, .. })) => {
            Verdict::Undecided { reason: Reason::Cost, at_least: TOO_COSTLY }
        }
        (_, Some(Win { cost, parent, .. }))
            if task.wants_path
                && let Err(reason) = task.afford_path(search.links[parent].moves, start.len()) =>
        {
            Verdict::Undecided { reason, at_least: cost }
        }
        (_, Some(Win { cost, parent, state })) => {
            let path = if task.wants_path {
                search.path_to(parent).into_iter().chain([state]).collect()
            } else {
                Vec::new()
            };
            Verdict::Solved(Solution { cost, moves: search.links[parent].moves + 1, path })
        }
    };
    let states = (search.links.len() as u64).min(task.max_states());
    Ok(Outcome { verdict, states, bytes: search.visited.bytes() + search.bytes_beside_states() })
}

impl Search<'_> {
    fn run<S: Space>(&mut self, space: &mut S, words: usize) -> Result<(), End<S::Fault>> {
        let (mut states, batch_size) = (Vec::new(), BATCH.div_ceil(words));
        while let Some((cost, entries)) = self.waiting.take() {
            if self.has_win_within(cost) {
                return Err(End::Won);
            }
            for batch in entries.chunks(batch_size * (1 + words)) {
                states.clear();
                for entry in batch.chunks_exact(1 + words) {
                    prefetch(&self.links, entry[0] as usize);
                    states.extend(entry[1..].iter().copied());
                }
                let (stop, others) =
                    (|reason| End::Stopped { reason, at_least: cost }, self.bytes_beside_states());
                self.visited.insert(&mut states, self.task.watch, others).map_err(stop)?;
                // The new states were stored in order, each for the first entry that has it.
                for entry in batch.chunks_exact(1 + words) {
                    let index = self.links.len();
                    if index < self.visited.len()
                        && self.visited.queue().get(index).iter().eq(&entry[1..])
                    {
                        self.expand(space, cost, entry[0] as usize, &entry[1..])?;
                    }
                }
            }
        }
        Ok(())
    }

    fn expand<S: Space>(
        &mut self,
        space: &mut S,
        cost: u64,
        parent: usize,
        state: &[u64],
    ) -> Result<(), End<S::Fault>> {
        let stop = |reason| End::Stopped { reason, at_least: cost };
        let (index, moves) =
            (self.links.len(), self.links.get(parent).map_or(0, |link| link.moves + 1));
        self.links.push(Link { parent, moves });
        match () {
            () if cost == TOO_COSTLY => return Err(stop(Reason::Cost)),
            () if index as u64 >= self.task.max_states() => return Err(stop(Reason::States)),
            () if self.max_moves.is_some_and(|most| moves >= most) => {
                return Err(stop(Reason::Moves));
            }
            () => {}
        }

        let (_, halt) = self.successors.fill(space, state);
        if self.successors.len >= WORDS_PER_REPORT {
            self.space_bytes = space.bytes();
            self.afford_successors(cost).map_err(stop)?;
        }
        for next in self.successors.iter() {
            let total = (cost + next.cost).min(TOO_COSTLY);
            if !self.task.allows_cost(total) || self.has_win_within(total) {
                continue;
            }
            if next.wins {
                self.best = Some(Win { cost: total, parent: index, state: next.state.to_vec() });
            } else {
                self.waiting.push(total, index, next.state);
            }
        }
        match halt {
            _ if self.has_win_within(cost) => return Err(End::Won),
            Some(Halt::Stop(reason)) => return Err(stop(reason)),
            Some(Halt::Fault(fault)) => return Err(End::Faulted(fault)),
            None => {}
        }
        self.unreported += (self.successors.len + 1) * state.len() + self.successors.hidden_work;
        if self.unreported >= WORDS_PER_REPORT {
            (self.unreported, self.space_bytes) = (0, space.bytes());
            self.report(cost).map_err(stop)?;
        }
        Ok(())
    }

    /// Fails unless there is room for the successors to wait, with a bucket for each of their costs.
    #[cold]
    fn afford_successors(&self, cost: u64) -> Result<(), Reason> {
        self.report(cost)?;
        let mut costs = self.successors.tags[..self.successors.len].to_vec();
        costs.sort_unstable();
        costs.dedup();
        let words = self.successors.len * (1 + self.successors.words);
        self.task.watch.claim(Waiting::bytes_for(words, costs.len())).map(drop)
    }

    fn report(&self, cost: u64) -> Result<(), Reason> {
        let bytes = self.visited.bytes() + self.bytes_beside_states() + self.successors.bytes();
        self.task.watch.report(cost, self.links.len() as u64, bytes)
    }

    fn has_win_within(&self, cost: u64) -> bool {
        self.best.as_ref().is_some_and(|win| win.cost <= cost)
    }

    fn bytes_beside_states(&self) -> u64 {
        self.waiting.bytes() + size_of_val(self.links.as_slice()) as u64 + self.space_bytes
    }

    fn path_to(&self, index: usize) -> Vec<Vec<u64>> {
        let backwards = std::iter::successors(Some(index), |&index| {
            (index > 0).then(|| self.links[index].parent)
        });
        let mut path: Vec<_> =
            backwards.map(|index| self.visited.queue().get(index).to_vec()).collect();
        path.reverse();
        path
    }
}
