//! Dijkstra's search with a bucket for each cost, for spaces whose moves differ in cost.

use std::ops::{ControlFlow, Range};

use super::pages::prefetch;
use super::pipeline::{Expanded, Expander, Intake, Pipeline};
use super::sieve::gather;
use super::stepwise::{Ending, spread};
use super::waiting::Waiting;
use super::{
    BestCosts, Buffers, Faulted, Halt, Outcome, Reason, Sieve, Solution, Space, Successors, Task,
    Verdict, Visited,
};

/// Sums of costs stop here.
pub const TOO_COSTLY: u64 = 1 << 63;
const WORDS_PER_REPORT: usize = 4096;
/// How many entries of a bucket are looked up together.
const BATCH: usize = 256;
/// Most states have no more successors than this.
const FEW: usize = 8;
/// What a successor takes in `owners` and `places`.
const SORTING_BYTES: u64 = 16;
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
    frontier: Frontier<'a>,
    pipeline: Pipeline<'a>,
}

struct Frontier<'a> {
    task: Task<'a>,
    visited: &'a mut Visited,
    waiting: Waiting,
    best_costs: &'a mut BestCosts,
    /// For each successor of a batch, the number that it waits with; and the places of those that do.
    owners: Vec<u64>,
    places: Vec<usize>,
    /// How many states were taken out. The rest of the last one's bucket is stored already.
    taken: usize,
    /// One for each of those, if paths are kept. Then a state waits with its parent's index, and
    /// otherwise with the number of moves to it.
    links: Vec<Link>,
    best: Option<Win>,
    space_bytes: u64,
    unreported: usize,
}

/// The new states of one bucket, which lie in the queue from `first` on.
struct Bucket<'f, 'a> {
    frontier: &'f mut Frontier<'a>,
    sieve: Option<&'f Sieve<'f>>,
    cost: u64,
    first: usize,
    /// The number that came with each.
    tags: &'f [u64],
}

impl Drop for Frontier<'_> {
    fn drop(&mut self) {
        self.visited.clear();
    }
}

impl<'a> Search<'a> {
    pub fn new(task: Task<'a>, start: Vec<u64>, buffers: &'a mut Buffers) -> Self {
        let Buffers { visited, successors, best_costs, .. } = buffers;
        visited.reset(start.len());
        let mut waiting = Waiting::new();
        waiting.push(0, 0, &start);
        let (taken, links, best, space_bytes, unreported) = Default::default();
        Self {
            frontier: Frontier {
                task,
                visited,
                waiting,
                best_costs,
                owners: Vec::new(),
                places: Vec::new(),
                taken,
                links,
                best,
                space_bytes,
                unreported,
            },
            pipeline: Pipeline::new(successors, task.watch),
        }
    }

    pub fn states(&self) -> u64 {
        self.frontier.taken as u64
    }

    pub fn bytes(&self) -> u64 {
        self.frontier.bytes()
    }

    pub fn at_least(&self) -> u64 {
        self.frontier.waiting.least()
    }

    pub fn visited(&mut self) -> &mut Visited {
        self.frontier.visited
    }

    pub fn sample(&self, most: usize) -> Vec<Vec<u64>> {
        let (queue, taken) = (self.frontier.visited.queue(), self.frontier.taken);
        let recent = taken.min(RECENT);
        spread(recent, most).map(|nth| queue.get(taken - recent + nth).to_vec()).collect()
    }

    pub fn advance<S: Space>(
        &mut self,
        space: &mut S,
        sieve: Option<&Sieve>,
        until: u64,
    ) -> Option<Ending<S::Fault>> {
        let end = match self.pipeline.run(space, None, |it| self.frontier.run(it, sieve, until)) {
            Ok(ControlFlow::Continue(())) => return None,
            result => result.err(),
        };
        let (task, frontier) = (self.frontier.task, &mut self.frontier);
        let verdict = match (end, frontier.best.take()) {
            (Some(End::Faulted(fault)), _) => {
                let path =
                    if task.wants_path { frontier.path_to(frontier.taken - 1) } else { Vec::new() };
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
                    frontier.path_to(parent).into_iter().chain([state]).collect()
                } else {
                    Vec::new()
                };
                Verdict::Solved(Solution { cost, moves, path })
            }
        };
        let states = self.states().min(task.max_states());
        Some(Ok(Outcome { verdict, states, bytes: self.bytes() }))
    }
}

impl Frontier<'_> {
    /// Expands bucket after bucket. It breaks when no state is left.
    fn run<S: Space>(
        &mut self,
        expander: &mut Expander<S>,
        sieve: Option<&Sieve>,
        until: u64,
    ) -> Result<ControlFlow<()>, End<S::Fault>> {
        let mut states = Vec::new();
        while (self.taken as u64) < until {
            if self.taken >= self.best_costs.fewest_states {
                let memory = self.task.watch.limits.memory;
                self.best_costs.were_used |= self.waiting.note_taken(self.taken, memory);
            }
            let Some((cost, mut entries)) = self.waiting.take() else {
                return Ok(ControlFlow::Break(()));
            };
            if self.has_win_within(cost) {
                return Err(End::Won);
            }
            let first = self.taken;
            let stored = match self.visited.queue().words() {
                1 => self.store(&mut entries, &mut states, sieve, 1),
                words => self.store(&mut entries, &mut states, sieve, words),
            };
            stored.map_err(|reason| End::Stopped { reason, at_least: cost })?;
            let mut bucket = Bucket { frontier: self, sieve, cost, first, tags: &entries };
            expander.expand(&mut bucket, first..first + entries.len())?;
            self.waiting.give_back(entries);
        }
        Ok(ControlFlow::Continue(()))
    }
}

impl<F> Intake<F> for Bucket<'_, '_> {
    type End = End<F>;

    fn parents(&self, places: Range<usize>) -> &[u64] {
        self.frontier.visited.queue().run(places)
    }

    fn accept(&mut self, batch: Expanded<F>) -> Result<(), End<F>> {
        let Expanded { first, done, successors, halt, space_bytes } = batch;
        let cost = self.cost;
        let stop = |reason| End::Stopped { reason, at_least: cost };
        self.frontier.space_bytes = space_bytes;
        if successors.len >= WORDS_PER_REPORT {
            self.frontier.afford(successors).map_err(stop)?;
        }
        let parents = first..first + done + usize::from(halt.is_some());
        match successors.words {
            1 => self.take_out(parents, successors, 1)?,
            words => self.take_out(parents, successors, words)?,
        }
        match halt {
            Some(Halt::Stop(reason)) => Err(stop(reason)),
            Some(Halt::Fault(fault)) => Err(End::Faulted(fault)),
            None => {
                let words = (successors.len + done) * successors.words + successors.hidden_work;
                self.frontier.report_after(words).map_err(stop)
            }
        }
    }
}

impl Bucket<'_, '_> {
    /// Counts some states as taken out, and has their successors wait.
    #[inline(always)]
    fn take_out<F>(
        &mut self,
        parents: Range<usize>,
        successors: &Successors,
        words: usize,
    ) -> Result<(), End<F>> {
        let Frontier { task, waiting, owners, places, taken, links, best, .. } =
            &mut *self.frontier;
        let (task, cost, max_states) = (*task, self.cost, task.max_states());
        let (states, costs) =
            (&successors.states[..successors.len * words], &successors.tags[..successors.len]);
        let total = |next: usize| (cost + (costs[next] & !Successors::WINS)).min(TOO_COSTLY);
        let state = |next: usize| &states[next * words..][..words];
        let has_wins = costs.iter().fold(0, |all, cost| all | cost) >= Successors::WINS;
        owners.resize(owners.len().max(costs.len() + FEW), 0);
        let stop = |reason| Err(End::Stopped { reason, at_least: cost });
        let too_much = task.max_cost.map_or(u64::MAX, |most| most.saturating_add(1));
        let mut too_much = best.as_ref().map_or(too_much, |win| win.cost);
        for (nth, index) in parents.enumerate() {
            let (tag, mut moves) = (self.tags[index - self.first], self.tags[index - self.first]);
            *taken = index + 1;
            if task.wants_path {
                moves = links.get(tag as usize).map_or(0, |link| link.moves + 1);
                links.push(Link { parent: tag as usize, moves });
            }
            match () {
                () if cost == TOO_COSTLY => return stop(Reason::Cost),
                () if index as u64 >= max_states => return stop(Reason::States),
                () if !task.allows_moves(moves + 1) => return stop(Reason::Moves),
                () => {}
            }
            let (tag, own) =
                (if task.wants_path { index as u64 } else { moves + 1 }, successors.of_parent(nth));
            // How many there are is hard to predict. Later parents write over what is too much.
            owners[own.start..][..FEW].fill(tag);
            if own.len() > FEW {
                owners[own.clone()].fill(tag);
            }
            if has_wins {
                for next in own.filter(|&next| costs[next] >= Successors::WINS) {
                    let cost = total(next);
                    if cost < too_much && self.sieve.is_none_or(|sieve| sieve.passes_win(cost)) {
                        let state = state(next).to_vec();
                        *best = Some(Win { cost, moves: moves + 1, parent: index, state });
                        too_much = cost;
                    }
                }
            }
            if too_much == cost {
                return Err(End::Won);
            }
        }
        waiting.keep_cheapest(states, costs, places);
        for &next in places.iter().filter(|&&next| costs[next] < Successors::WINS) {
            if total(next) < too_much {
                waiting.push(total(next), owners[next] as usize, state(next));
            }
        }
        Ok(())
    }
}

impl Frontier<'_> {
    /// Stores the new states among a bucket's entries, of which it leaves only their numbers.
    #[inline(always)]
    fn store(
        &mut self,
        entries: &mut Vec<u64>,
        states: &mut Vec<u64>,
        sieve: Option<&Sieve>,
        words: usize,
    ) -> Result<(), Reason> {
        let (cost, mut kept) = (self.waiting.least(), 0);
        if !self.task.wants_path {
            self.visited.forget_before(self.taken.saturating_sub(RECENT));
        }
        let batch_words = BATCH.div_ceil(words) * (1 + words);
        for start in (0..entries.len()).step_by(batch_words) {
            let batch = start..entries.len().min(start + batch_words);
            states.clear();
            let all = entries[batch.clone()].chunks_exact(1 + words);
            match words {
                1 => states.extend(all.map(|entry| entry[1])),
                _ => all.for_each(|entry| states.extend_from_slice(&entry[1..])),
            }
            if let Some(sieve) = sieve {
                let places = sieve.sift(states, words, cost, 0);
                let kept = gather(states, words, &places);
                states.truncate(kept);
                self.task.watch.check()?;
            }
            let (mut next, others) = (self.visited.len(), self.bytes_beside_states());
            self.visited.insert(states, self.task.watch, others)?;
            // The new states were stored in order, each for the first entry that has it.
            let (queue, mut new) = (self.visited.queue(), &[][..]);
            let are_all_new = (queue.len() - next) * (1 + words) == batch.len();
            for place in batch.step_by(1 + words) {
                if !are_all_new {
                    if new.is_empty() && next < queue.len() {
                        new = queue.run(next..queue.len());
                        next += new.len() / words;
                    }
                    if new.is_empty()
                        || (0..words).any(|word| new[word] != entries[place + 1 + word])
                    {
                        continue;
                    }
                    new = &new[words..];
                }
                prefetch(&self.links, entries[place] as usize);
                (entries[kept], kept) = (entries[place], kept + 1);
            }
            self.report_after(states.len())?;
        }
        entries.truncate(kept);
        Ok(())
    }

    /// Fails unless there is room for the successors to wait, with a bucket for each of their costs.
    #[cold]
    fn afford(&mut self, successors: &Successors) -> Result<(), Reason> {
        self.report_after(WORDS_PER_REPORT)?;
        let costs = &successors.tags[..successors.len];
        let words = successors.len * (1 + successors.words);
        let sorting = SORTING_BYTES * successors.len.saturating_sub(self.owners.len()) as u64;
        self.task.watch.claim(Waiting::bytes_for(words, costs) + sorting).map(drop)
    }

    fn report_after(&mut self, words: usize) -> Result<(), Reason> {
        self.unreported += words;
        if self.unreported < WORDS_PER_REPORT {
            return Ok(());
        }
        self.unreported = 0;
        self.task.watch.report(self.waiting.least(), self.taken as u64, self.bytes())
    }

    fn bytes(&self) -> u64 {
        self.visited.bytes() + self.bytes_beside_states()
    }

    fn has_win_within(&self, cost: u64) -> bool {
        self.best.as_ref().is_some_and(|win| win.cost <= cost)
    }

    fn bytes_beside_states(&self) -> u64 {
        let (links, sorting) =
            (size_of_val(&self.links[..]), SORTING_BYTES * self.owners.len() as u64);
        self.waiting.bytes() + links as u64 + sorting + self.space_bytes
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
