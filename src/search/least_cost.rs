//! Dijkstra's search with a bucket for each cost, for spaces whose moves differ in cost.

use std::ops::ControlFlow;

use super::pages::prefetch;
use super::stepwise::{Ending, spread};
use super::waiting::Waiting;
use super::{
    Buffers, Faulted, Halt, Outcome, Reason, Sieve, Solution, Space, Successors, Task, Verdict,
    Visited, Watch,
};

/// Sums of costs stop here.
pub const TOO_COSTLY: u64 = 1 << 63;
const WORDS_PER_REPORT: usize = 4096;
/// How many entries of a bucket are looked up together.
const BATCH: usize = 256;
/// A sample is drawn from this many of the states that were taken out last.
const RECENT: usize = 1 << 16;

/// How a stored state was first reached at its least cost.
#[derive(Clone, Copy)]
struct Link {
    parent: usize,
    moves: u64,
}

struct Win {
    cost: u64,
    moves: u64,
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

pub struct Search<'a> {
    task: Task<'a>,
    max_moves: Option<u64>,
    visited: &'a mut Visited,
    successors: &'a mut Successors,
    waiting: Waiting,
    /// How many states were taken out. The rest of the last one's batch may be stored already.
    taken: usize,
    /// One for each of those, if paths are kept. Then a state waits with its parent's index, and
    /// otherwise with the number of moves to it.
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
    let (task, start) = (Task { max_cost: None, wants_path: true, watch }, space.start());
    buffers.successors.configure(start.len(), true, watch.limits.memory);
    Search::new(task, None, start, buffers)
        .advance(space, None, u64::MAX)
        .expect("no search visits that many states")
}

impl Drop for Search<'_> {
    fn drop(&mut self) {
        self.visited.clear();
    }
}

impl<'a> Search<'a> {
    pub fn new(
        task: Task<'a>,
        max_moves: Option<u64>,
        start: Vec<u64>,
        buffers: &'a mut Buffers,
    ) -> Self {
        let Buffers { visited, successors, .. } = buffers;
        visited.reset(start.len());
        let mut waiting = Waiting::new();
        waiting.push(0, 0, &start);
        Self {
            task,
            max_moves,
            visited,
            successors,
            waiting,
            taken: 0,
            links: Vec::new(),
            best: None,
            space_bytes: 0,
            unreported: 0,
        }
    }

    pub fn states(&self) -> u64 {
        self.taken as u64
    }

    pub fn bytes(&self) -> u64 {
        self.visited.bytes() + self.bytes_beside_states()
    }

    pub fn at_least(&self) -> u64 {
        self.waiting.least()
    }

    pub fn sample(&self, most: usize) -> Vec<Vec<u64>> {
        let (queue, recent) = (self.visited.queue(), self.taken.min(RECENT));
        spread(recent, most).map(|nth| queue.get(self.taken - recent + nth).to_vec()).collect()
    }

    pub fn advance<S: Space>(
        &mut self,
        space: &mut S,
        sieve: Option<&Sieve>,
        until: u64,
    ) -> Option<Ending<S::Fault>> {
        let end = match self.run(space, sieve, until) {
            Ok(ControlFlow::Continue(())) => return None,
            result => result.err(),
        };
        let task = self.task;
        let verdict = match (end, self.best.take()) {
            (Some(End::Faulted(fault)), _) => {
                let path = if task.wants_path { self.path_to(self.taken - 1) } else { Vec::new() };
                return Some(Err(Faulted { fault, path }));
            }
            (Some(End::Stopped { reason, at_least }), _) => Verdict::Undecided { reason, at_least },
            (_, None) => Verdict::Unsolvable,
            (_, Some(Win { cost: TOO_COSTLY, .. })) => {
                Verdict::Undecided { reason: Reason::Cost, at_least: TOO_COSTLY }
            }
            (_, Some(Win { cost, moves, state, .. }))
                if task.wants_path
                    && let Err(reason) = task.afford_path(moves, state.len()) =>
            {
                Verdict::Undecided { reason, at_least: cost }
            }
            (_, Some(Win { cost, moves, parent, state })) => {
                let path = if task.wants_path {
                    self.path_to(parent).into_iter().chain([state]).collect()
                } else {
                    Vec::new()
                };
                Verdict::Solved(Solution { cost, moves, path })
            }
        };
        let states = self.states().min(task.max_states());
        Some(Ok(Outcome { verdict, states, bytes: self.bytes() }))
    }

    /// Expands bucket after bucket. It breaks when no state is left.
    fn run<S: Space>(
        &mut self,
        space: &mut S,
        sieve: Option<&Sieve>,
        until: u64,
    ) -> Result<ControlFlow<()>, End<S::Fault>> {
        let words = self.successors.words;
        let (mut states, mut entries) = (Vec::new(), Vec::new());
        while self.states() < until {
            self.waiting.note_taken(self.taken, self.task.watch.limits.memory);
            let Some((cost, bucket)) = self.waiting.take() else {
                return Ok(ControlFlow::Break(()));
            };
            if self.has_win_within(cost) {
                return Err(End::Won);
            }
            for batch in bucket.chunks(BATCH.div_ceil(words) * (1 + words)) {
                let stop = |reason| End::Stopped { reason, at_least: cost };
                entries.clear();
                entries.extend(
                    batch.chunks_exact(1 + words).map(|entry| entry[0] as usize).enumerate(),
                );
                let state = |place: usize| &batch[place * (1 + words) + 1..][..words];
                let gather = |entries: &[(usize, usize)], states: &mut Vec<u64>| {
                    states.clear();
                    entries
                        .iter()
                        .for_each(|&(place, _)| states.extend(state(place).iter().copied()));
                };
                gather(&entries, &mut states);
                if let Some(sieve) = sieve {
                    let mut verdicts = Vec::new();
                    sieve.sift(&states, words, (cost, 0), |_, passes| verdicts.push(passes));
                    entries.retain(|&(place, _)| verdicts[place]);
                    gather(&entries, &mut states);
                    self.task.watch.check().map_err(stop)?;
                }
                if self.task.wants_path {
                    entries.iter().for_each(|&(_, parent)| prefetch(&self.links, parent));
                } else {
                    self.visited.forget_before(self.taken.saturating_sub(RECENT));
                }
                let others = self.bytes_beside_states();
                self.visited.insert(&mut states, self.task.watch, others).map_err(stop)?;
                // The new states were stored in order, each for the first entry that has it.
                for &(place, parent) in &entries {
                    let index = self.taken;
                    if index < self.visited.len()
                        && self.visited.queue().get(index).iter().eq(state(place))
                    {
                        self.expand(space, sieve, cost, parent, state(place))?;
                    }
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn expand<S: Space>(
        &mut self,
        space: &mut S,
        sieve: Option<&Sieve>,
        cost: u64,
        parent: usize,
        state: &[u64],
    ) -> Result<(), End<S::Fault>> {
        let stop = |reason| End::Stopped { reason, at_least: cost };
        let (index, mut moves) = (self.taken, parent as u64);
        self.taken += 1;
        if self.task.wants_path {
            moves = self.links.get(parent).map_or(0, |link| link.moves + 1);
            self.links.push(Link { parent, moves });
        }
        let tag = if self.task.wants_path { index } else { moves as usize + 1 };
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
                if sieve.is_none_or(|sieve| sieve.passes_win(total)) {
                    self.best = Some(Win {
                        cost: total,
                        moves: moves + 1,
                        parent: index,
                        state: next.state.to_vec(),
                    });
                }
            } else {
                self.waiting.push(total, tag, next.state);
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
        self.task.watch.report(cost, self.states(), bytes)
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
