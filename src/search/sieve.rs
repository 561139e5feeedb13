//! Drops the states that cannot win within a ceiling on the cost.
//!
//! Every state of a cheapest path within the ceiling passes, and so does every parent that reaches
//! one at its least cost. So those states are found in the order of a blind search, by the same
//! parents, and the answer is the very same.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{Halt, Space, Successors};

/// The bound of a state that cannot win.
pub const NEVER: u32 = u32::MAX;

/// Lower bounds on what it costs to win.
pub trait Bound: Sync {
    /// Makes `bounds` those of states that lie end to end. One that is above `most` may be weaker
    /// than it could be.
    fn fill(&self, states: &[u64], words: usize, most: u32, bounds: &mut Vec<u32>);

    /// Whether it takes less than storing a state does. If not, it is not asked about repeats.
    fn is_quick(&self) -> bool;
}

pub struct Sieve<'a> {
    bound: &'a dyn Bound,
    is_quick: bool,
    ceiling: u64,
    least_dropped: AtomicU64,
}

impl<'a> Sieve<'a> {
    pub fn new(bound: &'a dyn Bound, ceiling: u64) -> Self {
        Self { bound, is_quick: bound.is_quick(), ceiling, least_dropped: AtomicU64::new(u64::MAX) }
    }

    /// The least that a win by way of a dropped state can cost, unless all were dead ends.
    pub fn least_dropped(&self) -> Option<u64> {
        Some(self.least_dropped.load(Relaxed)).filter(|&cost| cost != u64::MAX)
    }

    pub(super) fn ceiling(&self) -> u64 {
        self.ceiling
    }

    pub(super) fn note_dropped(&self, cost: u64) {
        self.least_dropped.fetch_min(cost, Relaxed);
    }

    /// Whether a win at this cost is within the ceiling.
    pub(super) fn passes_win(&self, cost: u64) -> bool {
        if cost > self.ceiling {
            self.note_dropped(cost);
        }
        cost <= self.ceiling
    }

    /// The places of those that pass, among some states that are reached at `cost`. No move costs
    /// less than `cheapest`.
    pub(super) fn sift(&self, states: &[u64], words: usize, cost: u64, cheapest: u32) -> Vec<u32> {
        let limit = self
            .ceiling
            .checked_sub(cost)
            .map_or(0, |most| most.min(u64::from(NEVER) - 1) as u32 + 1);
        let (mut bounds, mut least, mut kept) = (Vec::new(), NEVER, 0);
        self.bound.fill(states, words, limit.saturating_sub(1), &mut bounds);
        for place in 0..bounds.len() {
            let bound = bounds[place].max(cheapest);
            least = least.min(if bound < limit { NEVER } else { bound });
            bounds[kept] = place as u32;
            kept += usize::from(bound < limit);
        }
        if least != NEVER {
            self.note_dropped(cost + u64::from(least));
        }
        bounds.truncate(kept);
        bounds
    }

    /// As [`Successors::fill`], for parents that are `depth` moves from the start, each of cost 1.
    pub(super) fn fill<S: Space>(
        &self,
        space: &mut S,
        parents: &[u64],
        depth: u64,
        out: &mut Successors,
    ) -> (usize, Option<Halt<S::Fault>>) {
        let words = out.words;
        // A slow sieve may have left states at the ceiling to this one. None of them may win.
        if !self.is_quick || depth >= self.ceiling {
            let (places, mut kept) = (self.sift(parents, words, depth, 1), parents.to_vec());
            let len = gather(&mut kept, words, &places);
            out.clear();
            let (done, halt) = if len == 0 { (0, None) } else { out.fill(space, &kept[..len]) };
            return (places.get(done).map_or(parents.len() / words, |&it| it as usize), halt);
        }
        let result = out.fill(space, parents);
        let (found, places) = (out.len * words, self.sift(out.states_mut(), words, depth + 1, 1));
        let kept = gather(&mut out.states, words, &places);
        if out.won {
            out.states.copy_within(found..found + words, kept);
        }
        (out.len, out.hidden_work) = (places.len(), out.hidden_work + found - kept);
        result
    }
}

/// Moves the states at some rising places to the front, and counts their words.
pub(super) fn gather(states: &mut [u64], words: usize, places: &[u32]) -> usize {
    for (nth, &place) in places.iter().enumerate() {
        let first = place as usize * words;
        match words {
            1 => states[nth] = states[first],
            _ => states.copy_within(first..first + words, nth * words),
        }
    }
    places.len() * words
}
