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

    /// Calls `judge` with the place of each of some states, reached at `cost`, and whether it passes.
    /// No move costs less than `cheapest`.
    #[inline]
    pub(super) fn sift(
        &self,
        states: &[u64],
        words: usize,
        (cost, cheapest): (u64, u32),
        mut judge: impl FnMut(usize, bool),
    ) {
        let most = self.ceiling.checked_sub(cost).map(|most| most.min(u64::from(NEVER) - 1) as u32);
        let (mut bounds, mut least) = (Vec::new(), NEVER);
        self.bound.fill(states, words, most.unwrap_or(0), &mut bounds);
        for (place, &bound) in bounds.iter().enumerate() {
            let passes = Some(bound.max(cheapest)) <= most;
            least = least.min(if passes { NEVER } else { bound.max(cheapest) });
            judge(place, passes);
        }
        if least != NEVER {
            self.note_dropped(cost + u64::from(least));
        }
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
        if !self.is_quick {
            let (mut kept, mut places) = (Vec::new(), Vec::new());
            self.sift(parents, words, (depth, 1), |place, passes| {
                if passes {
                    kept.extend_from_slice(&parents[place * words..][..words]);
                    places.push(place);
                }
            });
            out.clear();
            let (done, halt) = if kept.is_empty() { (0, None) } else { out.fill(space, &kept) };
            return (places.get(done).copied().unwrap_or(parents.len() / words), halt);
        }
        let result = out.fill(space, parents);
        let (found, mut kept) = (out.states_mut().to_vec(), 0);
        self.sift(&found, words, (depth + 1, 1), |place, passes| {
            match words {
                1 => out.states[kept] = found[place],
                _ => out.states[kept * words..][..words]
                    .copy_from_slice(&found[place * words..][..words]),
            }
            kept += usize::from(passes);
        });
        if out.won {
            out.states.copy_within(found.len()..found.len() + words, kept * words);
        }
        (out.len, out.hidden_work) = (kept, out.hidden_work + found.len() - kept * words);
        result
    }
}
