//! Breadth-first search, for spaces in which every move costs 1.
//!
//! It keeps no parent links. It only notes which batch of parents found which states, and finds a
//! state's parent by expanding that batch again.

use std::ops::{ControlFlow, Range};

use super::parts::Parts;
use super::pipeline::{BATCH_WORDS, Expanded, Expander, Intake, Pipeline};
use super::repeats::Density;
use super::stepwise::{Ending, spread};
use super::{
    Buffers, Faulted, Halt, Outcome, Reason, Sieve, Solution, Space, Successors, Task, Verdict,
    Visited,
};

/// Reading the clock after each batch would slow down searches of a few dozen states.
const BATCHES_PER_REPORT: usize = 16;
/// A search can pause after a stretch of parents. One has at least this many, and otherwise a
/// share of the states that are still to come before the pause.
const SHORTEST_STRETCH: u64 = 1 << 12;
const STRETCHES_TO_PAUSE: u64 = 4;

/// Where a batch's parents begin in the queue, and where the states that they found begin.
#[derive(Clone, Copy)]
pub struct Batch {
    parents: usize,
    found: usize,
}

/// Why the search ended within a layer.
enum End<F> {
    Won { parent: usize, state: Vec<u64> },
    Halted { parent: usize, halt: Halt<F> },
}

struct Frontier<'a> {
    task: Task<'a>,
    visited: &'a mut Visited,
    batches: &'a mut Vec<Batch>,
    accepted: usize,
    depth: u64,
    space_bytes: u64,
    parts: Option<Box<Parts>>,
    parts_begun: usize,
    /// It waits to be stored.
    start: Option<Vec<u64>>,
    /// The states of the layer in hand that are yet to be expanded.
    layer: Range<usize>,
    /// The first layer with so many states is divided into [`Parts`].
    divides_at: usize,
}

pub struct Search<'a> {
    frontier: Frontier<'a>,
    pipeline: Pipeline<'a>,
}

impl<'a> Search<'a> {
    pub fn new(task: Task<'a>, start: Vec<u64>, buffers: &'a mut Buffers) -> Self {
        let Buffers { visited, successors, batches, .. } = buffers;
        visited.reset(start.len());
        batches.clear();
        let frontier = Frontier {
            task,
            visited,
            batches,
            accepted: 0,
            depth: 0,
            space_bytes: 0,
            parts: None,
            parts_begun: 0,
            start: Some(start),
            layer: 0..1,
            divides_at: usize::MAX,
        };
        Self { frontier, pipeline: Pipeline::new(successors, task.watch) }
    }

    pub fn divide_at(&mut self, states: usize) {
        self.frontier.divides_at = states;
    }

    pub fn states(&self) -> u64 {
        self.frontier.states()
    }

    pub fn largest_part(&self) -> Option<u64> {
        let Frontier { parts, visited, .. } = &self.frontier;
        parts.as_ref().map(|parts| parts.largest.max(visited.len() as u64))
    }

    pub fn bytes(&self) -> u64 {
        self.frontier.bytes()
    }

    pub fn at_least(&self) -> u64 {
        self.frontier.parts.as_ref().map_or(self.frontier.depth, |parts| parts.depth) + 1
    }

    pub fn visited(&mut self) -> &mut Visited {
        self.frontier.visited
    }

    pub fn sample(&self, most: usize) -> Vec<Vec<u64>> {
        let (queue, first) = (self.frontier.visited.queue(), self.frontier.layer.start);
        spread(queue.len() - first, most).map(|nth| queue.get(first + nth).to_vec()).collect()
    }

    pub fn advance<S: Space>(
        &mut self,
        space: &mut S,
        sieve: Option<&Sieve>,
        until: u64,
    ) -> Option<Ending<S::Fault>> {
        let end = match self.pipeline.run(space, sieve, |it| self.frontier.run(it, until)) {
            Ok(ControlFlow::Continue(())) => return None,
            result => result.err(),
        };
        let (frontier, task, cost) = (&self.frontier, self.frontier.task, self.frontier.depth + 1);
        let at_least = self.at_least();
        let undecided = |reason| Verdict::Undecided { reason, at_least };
        let verdict = match end {
            None => Verdict::Unsolvable,
            Some(End::Won { .. }) if !task.wants_path => {
                Verdict::Solved(Solution { cost, moves: cost, path: Vec::new() })
            }
            Some(End::Won { parent, state }) => {
                match frontier.path_to(parent, space, self.pipeline.successors()) {
                    Ok(mut path) => {
                        path.push(state);
                        Verdict::Solved(Solution { cost, moves: cost, path })
                    }
                    Err(reason) => undecided(reason),
                }
            }
            Some(End::Halted { halt: Halt::Stop(reason), .. }) => undecided(reason),
            Some(End::Halted { halt: Halt::Fault(fault), .. }) if !task.wants_path => {
                return Some(Err(Faulted { fault, path: Vec::new() }));
            }
            Some(End::Halted { parent, halt: Halt::Fault(fault) }) => {
                match frontier.path_to(parent, space, self.pipeline.successors()) {
                    Ok(path) => return Some(Err(Faulted { fault, path })),
                    Err(reason) => undecided(reason),
                }
            }
        };
        Some(Ok(Outcome {
            verdict,
            states: (frontier.visited.len() as u64).min(task.max_states()),
            bytes: frontier.bytes(),
        }))
    }
}

impl Frontier<'_> {
    /// Expands layer after layer. It breaks when no state is left.
    fn run<S: Space>(
        &mut self,
        expander: &mut Expander<S>,
        until: u64,
    ) -> Result<ControlFlow<()>, End<S::Fault>> {
        let task = self.task;
        let stop = |reason| End::Halted { parent: 0, halt: Halt::Stop(reason) };
        if let Some(mut start) = self.start.take() {
            self.visited.insert(&mut start, task.watch, 0).map_err(stop)?;
        }
        loop {
            if (self.layer.is_empty() || !task.allows_cost(self.depth + 1))
                && !self.begin_part().map_err(stop)?
            {
                return Ok(ControlFlow::Break(()));
            }
            if !task.allows_moves(self.depth + 1) {
                return Err(stop(Reason::Moves));
            }
            let Some(to_come) = until.checked_sub(self.states() + 1) else {
                return Ok(ControlFlow::Continue(()));
            };
            let len = (to_come / STRETCHES_TO_PAUSE)
                .max(SHORTEST_STRETCH)
                .min(self.layer.len() as u64) as usize;
            expander.expand(self, self.layer.start..self.layer.start + len)?;
            self.layer.start += len;
            if self.layer.is_empty() {
                self.begin_layer().map_err(stop)?;
            }
        }
    }

    fn begin_layer(&mut self) -> Result<(), Reason> {
        let Self { task, visited, depth, parts, .. } = self;
        let stem = parts.as_ref().map_or(0, |parts| parts.layer.end);
        (self.layer, *depth) = (self.layer.end.max(stem)..visited.len(), *depth + 1);
        if self.layer.len() >= self.divides_at && task.allows_cost(*depth + 1) {
            *parts = Parts::new(visited, self.layer.clone(), *depth).map(Box::new);
            self.divides_at = usize::MAX;
            self.begin_part()?;
        }
        Ok(())
    }

    /// Tells whether there was another.
    fn begin_part(&mut self) -> Result<bool, Reason> {
        let Self { task, visited, batches, depth, parts, .. } = self;
        let Some(parts) = parts else { return Ok(false) };
        let Some(layer) = parts.next(visited, task.watch)? else { return Ok(false) };
        self.parts_begun += 1;
        batches.retain(|batch| batch.found < parts.layer.end);
        (self.layer, *depth) = (layer, parts.depth);
        Ok(true)
    }
}

impl Drop for Frontier<'_> {
    fn drop(&mut self) {
        self.visited.clear();
    }
}

impl<F> Intake<F> for Frontier<'_> {
    type End = End<F>;

    fn parents(&self, places: Range<usize>) -> &[u64] {
        self.visited.queue().run(places)
    }

    fn depth(&self) -> u64 {
        self.depth
    }

    fn density(&self) -> Option<Density> {
        self.visited.dense_bits().map(|bits| Density { bits, lapses: self.parts_begun })
    }

    #[inline(always)]
    fn accept(&mut self, batch: Expanded<F>) -> Result<(), End<F>> {
        let Expanded { first, done, successors, halt, space_bytes } = batch;
        self.space_bytes = space_bytes;
        let parent = first + done;
        let stop = |reason| End::Halted { parent, halt: Halt::Stop(reason) };
        self.accepted += 1;
        if self.task.wants_path {
            self.batches.push(Batch { parents: first, found: self.visited.len() });
        } else {
            self.visited.forget_before(first);
        }
        let others = self.bytes_beside_states();
        self.visited.insert(successors.states_mut(), self.task.watch, others).map_err(stop)?;
        if self.visited.len() as u64 > self.task.max_states() {
            return Err(stop(Reason::States));
        }
        if let Some(win) = successors.get(successors.len) {
            return Err(End::Won { parent, state: win.state.to_vec() });
        }
        if let Some(halt) = halt {
            return Err(End::Halted { parent, halt });
        }
        if self.accepted.is_multiple_of(BATCHES_PER_REPORT)
            || successors.states_mut().len() > 4 * BATCH_WORDS
        {
            self.task
                .watch
                .report(self.depth, self.visited.len() as u64, self.bytes())
                .map_err(stop)?;
        }
        Ok(())
    }
}

impl Frontier<'_> {
    fn states(&self) -> u64 {
        self.visited.len() as u64 + self.parts.as_ref().map_or(0, |parts| parts.earlier)
    }

    fn bytes_beside_states(&self) -> u64 {
        let stem = self.parts.as_deref().map_or(0, Parts::bytes);
        self.space_bytes + size_of_val(self.batches.as_slice()) as u64 + stem
    }

    fn bytes(&self) -> u64 {
        self.visited.bytes() + self.bytes_beside_states()
    }

    /// The states from the start to the one at `index`.
    fn path_to<S: Space>(
        &self,
        mut index: usize,
        space: &mut S,
        successors: &mut Successors,
    ) -> Result<Vec<Vec<u64>>, Reason> {
        let queue = self.visited.queue();
        self.task.afford_path(self.depth, queue.words())?;
        let mut path = vec![queue.get(index).to_vec()];
        while index > 0 {
            let child = queue.get(index);
            index = self.batches[self.batches.partition_point(|batch| batch.found <= index) - 1]
                .parents;
            loop {
                if let (_, Some(Halt::Stop(reason))) = successors.fill(space, queue.get(index)) {
                    return Err(reason);
                }
                if successors.iter().any(|next| !next.wins && next.state == child) {
                    break;
                }
                index += 1;
            }
            path.push(queue.get(index).to_vec());
        }
        path.reverse();
        Ok(path)
    }
}
