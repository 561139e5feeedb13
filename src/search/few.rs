//! Breadth-first search of a space with few states, all of one word, in a single array.
//!
//! Where a layer has a handful of states, the batches of the usual search take longer than the moves.

use super::visited::Bytes;
use super::{Outcome, Reason, Solution, Task, Verdict};

/// The room for the states, and for the successors of their last layer.
const ROOM: usize = 1 << 12;
/// After a search with more states than this, the next is not expected to have few.
const MOST_EXPECTED: u64 = 1 << 8;

const LAYERS_PER_CHECK: u64 = 16;

/// The memory of such searches, which one leaves for the next.
#[derive(Default)]
pub struct Few {
    seen: Option<Bytes>,
    states: Vec<u64>,
    are_expected: bool,
}

impl Few {
    /// Under a lower limit, the table would be a part of the memory that is worth counting.
    pub const LEAST_MEMORY: u64 = 64 << Bytes::BITS;

    pub fn are_expected(&self) -> bool {
        self.are_expected
    }

    /// Hears how many states a search of any kind has visited.
    pub fn note(&mut self, states: u64) {
        self.are_expected = states <= MOST_EXPECTED;
    }

    /// Finds what the usual search does without a path, or gives none if that must begin instead.
    /// `expand` writes the successors of a layer up to its first win, and gives their number and
    /// whether there is a win.
    #[inline(always)]
    pub fn search(
        &mut self,
        task: &Task,
        start: impl FnOnce() -> u64,
        mut expand: impl FnMut(&[u64], &mut [u64]) -> Option<Result<(usize, bool), Reason>>,
    ) -> Option<Outcome> {
        let has_memory = task.watch.limits.memory.is_none_or(|most| most >= Self::LEAST_MEMORY);
        (self.are_expected && has_memory && !task.wants_path && task.partitions.is_none())
            .then_some(())?;
        if self.seen.is_none() {
            (self.seen, self.states) = (Bytes::new().ok(), vec![0; ROOM]);
        }
        let (seen, states) = (self.seen.as_mut()?, &mut self.states[..ROOM]);
        seen.clear();
        states[0] = start();
        let (mut layer, mut cost, mut found, mut wins) = (0..0, 0, 1, false);
        let verdict = loop {
            layer = layer.end..layer.end + seen.keep_short(&mut states[layer.end..][..found])?;
            (layer.end as u64 <= task.max_states()).then_some(())?;
            if wins {
                break Verdict::Solved(Solution { cost, moves: cost, path: Vec::new() });
            }
            cost += 1;
            if layer.is_empty() || !task.allows_cost(cost) {
                break Verdict::Unsolvable;
            }
            task.allows_moves(cost).then_some(())?;
            let (known, room) = states.split_at_mut(layer.end);
            if cost % LAYERS_PER_CHECK == 0
                && let Err(reason) = task.watch.check()
            {
                break Verdict::Undecided { reason, at_least: cost };
            }
            match expand(&known[layer.start..], room)? {
                Ok(expanded) => (found, wins) = expanded,
                Err(reason) => break Verdict::Undecided { reason, at_least: cost },
            }
        };
        Some(Outcome { verdict, states: layer.end as u64, bytes: 8 * layer.end as u64 })
    }
}
