//! Dijkstra's search with a bucket for each cost, for spaces whose moves differ in cost.

use std::collections::{BTreeMap, VecDeque};

use super::{Buffers, Faulted, Halt, Outcome, Reason, Solution, Space, Task, Verdict, Visited};

/// Sums of costs stop here.
pub const TOO_COSTLY: u64 = 1 << 63;
const WORDS_PER_REPORT: usize = 4096;
/// What a bucket takes beside its entries.
const BUCKET_BYTES: usize = 128;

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

/// States that were found but not yet taken out, by cost. An entry is its parent and then its
/// words. A state may wait in several buckets: all but the first to be taken out are dropped.
#[derive(Default)]
struct Waiting {
    buckets: BTreeMap<u64, VecDeque<u64>>,
    words: usize,
}

impl Waiting {
    fn push(&mut self, cost: u64, parent: usize, state: &[u64]) {
        let bucket = self.buckets.entry(cost).or_default();
        bucket.push_back(parent as u64);
        bucket.extend(state);
        self.words += 1 + state.len();
    }

    /// Takes out the cheapest entry, and gives its cost and its parent.
    fn pop(&mut self, state: &mut [u64]) -> Option<(u64, usize)> {
        let mut bucket = self.buckets.first_entry()?;
        let (cost, parent) = (*bucket.key(), bucket.get_mut().pop_front()?);
        for word in state.iter_mut() {
            *word = bucket.get_mut().pop_front()?;
        }
        if bucket.get().is_empty() {
            bucket.remove();
        }
        self.words -= 1 + state.len();
        Some((cost, parent as usize))
    }

    /// A bucket may have room for twice its entries.
    fn bytes(&self) -> u64 {
        (16 * self.words + BUCKET_BYTES * self.buckets.len()) as u64
    }
}

pub fn search<S: Space>(
    task: &Task,
    space: &mut S,
    mut state: Vec<u64>,
    buffers: &mut Buffers,
) -> Result<Outcome, Faulted<S::Fault>> {
    let Buffers { visited, successors, .. } = buffers;
    visited.reset(state.len());
    let mut links: Vec<Link> = Vec::new();
    let mut waiting = Waiting::default();
    waiting.push(0, 0, &state);
    let mut best: Option<Win> = None;
    let (mut others, mut unreported) = (0, 0);

    let stopped = loop {
        let Some((cost, parent)) = waiting.pop(&mut state) else { break None };
        if best.as_ref().is_some_and(|win| win.cost <= cost) {
            break None;
        }
        let index = visited.len();
        if let Err(reason) = visited.insert(&mut state, task.watch, others) {
            break Some((reason, cost));
        }
        if visited.len() == index {
            continue;
        }
        let moves = links.get(parent).map_or(0, |link| link.moves + 1);
        links.push(Link { parent, moves });
        match () {
            () if cost == TOO_COSTLY => break Some((Reason::Cost, cost)),
            () if index as u64 >= task.max_states() => break Some((Reason::States, cost)),
            () if !task.allows_moves(moves + 1) => break Some((Reason::Moves, cost)),
            () => {}
        }

        let (_, halt) = successors.fill(space, visited.queue().get(index));
        for next in successors.iter() {
            let total = (cost + next.cost).min(TOO_COSTLY);
            if !task.allows_cost(total) || best.as_ref().is_some_and(|win| win.cost <= total) {
                continue;
            }
            if next.wins {
                best = Some(Win { cost: total, parent: index, state: next.state.to_vec() });
            } else {
                waiting.push(total, index, next.state);
            }
        }
        match halt {
            _ if best.as_ref().is_some_and(|win| win.cost == cost) => break None,
            Some(Halt::Stop(reason)) => break Some((reason, cost)),
            Some(Halt::Fault(fault)) => {
                return Err(Faulted { fault, path: path_to(index, &links, visited) });
            }
            None => {}
        }
        others = waiting.bytes() + size_of_val(links.as_slice()) as u64 + space.bytes();
        unreported += (successors.len + 1) * state.len();
        if unreported >= WORDS_PER_REPORT {
            unreported = 0;
            if let Err(reason) =
                task.watch.report(cost, visited.len() as u64, visited.bytes() + others)
            {
                break Some((reason, cost));
            }
        }
    };

    let verdict = match (stopped, best) {
        (Some((reason, at_least)), _) => Verdict::Undecided { reason, at_least },
        (None, None) => Verdict::Unsolvable,
        (None, Some(Win { cost: TOO_COSTLY, .. })) => {
            Verdict::Undecided { reason: Reason::Cost, at_least: TOO_COSTLY }
        }
        (None, Some(Win { cost, parent, state })) => {
            let mut path = path_to(parent, &links, visited);
            path.push(state);
            Verdict::Solved(Solution { cost, moves: links[parent].moves + 1, path })
        }
    };
    let states = (visited.len() as u64).min(task.max_states());
    Ok(Outcome { verdict, states, bytes: visited.bytes() + others })
}

fn path_to(index: usize, links: &[Link], visited: &Visited) -> Vec<Vec<u64>> {
    let backwards =
        std::iter::successors(Some(index), |&index| (index > 0).then(|| links[index].parent));
    let mut path: Vec<_> = backwards.map(|index| visited.queue().get(index).to_vec()).collect();
    path.reverse();
    path
}
