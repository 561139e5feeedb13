//! The states that a least-cost search has found but not yet taken out, by cost.

use std::collections::BTreeMap;
use std::mem::take;

use super::{Pages, prefetch};

/// The costs, from the least on, whose buckets are found by an index.
const NEAR: u64 = u64::BITS as u64;
/// What a far bucket takes beside its entries.
const BUCKET_BYTES: u64 = 128;
/// The most words in a bucket whose memory is used again.
const MAX_SPARE_WORDS: usize = 1 << 14;

/// One-word states get an array of best costs once that has no more bytes than this for each state
/// that was taken out.
const ARRAY_BYTES_PER_STATE: usize = 256;

/// An entry is a number that comes with a state, and then the state's words. A state may wait in several buckets.
pub struct Waiting {
    /// The cost that was taken out last. No entry costs less.
    least: u64,
    /// By cost modulo their number, with a bit for each that has entries.
    near: [Vec<u64>; NEAR as usize],
    filled: u64,
    far: BTreeMap<u64, Vec<u64>>,
    /// An empty bucket that has room.
    spare: Vec<u64>,
    /// The words in all buckets, and in the one that was taken out last.
    words: usize,
    taken_words: usize,
    /// By state: 0, or one more than the least cost at which it waits in a near bucket, modulo
    /// twice their number. Once a state is taken out, any number but 0 will do.
    best: Option<Pages<u8>>,
    /// Every one-word state so far, ORed together.
    used_bits: u64,
}

impl Waiting {
    pub fn new() -> Self {
        let near = [const { Vec::new() }; NEAR as usize];
        Self {
            least: 0,
            near,
            filled: 0,
            far: BTreeMap::new(),
            spare: Vec::new(),
            words: 0,
            taken_words: 0,
            best: None,
            used_bits: 0,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, cost: u64, parent: usize, state: &[u64]) {
        let bucket = if cost - self.least < NEAR {
            self.filled |= 1 << (cost % NEAR);
            let bucket = &mut self.near[(cost % NEAR) as usize];
            if bucket.capacity() == 0 {
                *bucket = take(&mut self.spare);
            }
            bucket
        } else {
            self.far.entry(cost).or_default()
        };
        if let &[word] = state {
            bucket.extend([parent as u64, word]);
        } else {
            bucket.push(parent as u64);
            bucket.extend_from_slice(state);
        }
        self.words += 1 + state.len();
    }

    /// Makes `places` those of the states that are worth pushing, each at so much more than the least
    /// cost, and expects them. It leaves out only some that wait at no greater cost, or were taken out.
    #[inline(always)]
    pub fn keep_cheapest(&mut self, states: &[u64], steps: &[u64], places: &mut Vec<usize>) {
        places.clear();
        places.extend(0..steps.len());
        if states.len() > steps.len() {
            return;
        }
        self.used_bits |= states.iter().fold(0, |all, state| all | state);
        let Some(best) = self.best.as_deref_mut().filter(|best| self.used_bits < best.len() as u64)
        else {
            return;
        };
        states.iter().for_each(|&state| prefetch(best, state as usize));
        let (first, mut kept) = (self.least as u8 % (2 * NEAR as u8), 0);
        for (place, (&state, &step)) in states.iter().zip(steps).enumerate() {
            let best = &mut best[state as usize];
            let waits_for = u64::from(best.wrapping_sub(first + 1)) % (2 * NEAR);
            let is_cheapest = (*best == 0) | (step < waits_for) & (waits_for < NEAR);
            let noted = first.wrapping_add(step as u8) % (2 * NEAR as u8) + 1;
            *best = std::hint::select_unpredictable(is_cheapest & (step < NEAR), noted, *best);
            places[kept] = place;
            kept += usize::from(is_cheapest);
        }
        places.truncate(kept);
    }

    /// Starts or widens the array of best costs, if so many states pay for it. Tells whether there is one.
    pub fn note_taken(&mut self, states: usize, memory: Option<u64>) -> bool {
        let len = self.used_bits.saturating_add(1).checked_next_power_of_two().unwrap_or(u64::MAX);
        let most =
            (states as u64 * ARRAY_BYTES_PER_STATE as u64).min(memory.unwrap_or(u64::MAX) / 16);
        if len > self.best.as_ref().map_or(1, Pages::bytes) && len <= most {
            self.best = usize::try_from(len).ok().and_then(|len| Pages::new(len).ok());
        }
        self.best.is_some()
    }

    /// Takes out the cheapest entries, in the order in which they came, and gives their cost.
    pub fn take(&mut self) -> Option<(u64, Vec<u64>)> {
        self.least = match self.filled.rotate_right((self.least % NEAR) as u32) {
            0 => *self.far.first_key_value()?.0,
            filled => self.least + u64::from(filled.trailing_zeros()),
        };
        while let Some(bucket) =
            self.far.first_entry().filter(|bucket| bucket.key() - self.least < NEAR)
        {
            let place = bucket.key() % NEAR;
            self.filled |= 1 << place;
            self.near[place as usize] = bucket.remove();
        }
        self.filled &= !(1 << (self.least % NEAR));
        let entries = take(&mut self.near[(self.least % NEAR) as usize]);
        self.words -= std::mem::replace(&mut self.taken_words, entries.len());
        Some((self.least, entries))
    }

    /// Takes back the memory of a bucket.
    pub fn give_back(&mut self, mut entries: Vec<u64>) {
        entries.clear();
        self.spare = if entries.capacity() <= MAX_SPARE_WORDS { entries } else { Vec::new() };
    }

    /// No entry costs less.
    pub fn least(&self) -> u64 {
        self.least
    }

    pub fn bytes(&self) -> u64 {
        bytes(self.words, self.far.len()) + self.best.as_ref().map_or(0, Pages::bytes)
    }

    /// The most that entries of so many words in all can take, if they cost so much more than the least.
    pub fn bytes_for(words: usize, costs: &[u64]) -> u64 {
        let mut far: Vec<_> = costs.iter().filter(|&&cost| cost >= NEAR).collect();
        far.sort_unstable();
        far.dedup();
        bytes(words, far.len())
    }
}

/// A bucket may have room for twice its entries.
fn bytes(words: usize, far_buckets: usize) -> u64 {
    16 * words as u64 + BUCKET_BYTES * far_buckets as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_come_out_by_cost_and_then_in_order() {
        let (mut waiting, mut pushed, mut taken) = (Waiting::new(), vec![(0, 0)], Vec::new());
        waiting.push(0, 0, &[0]);
        while let Some((cost, entries)) = waiting.take() {
            taken.extend(entries.chunks(2).map(|entry| (cost, entry[1])));
            for more in [64, 0, 63, 1 << 40, 65, 1, 200].into_iter().skip(taken.len() % 7) {
                if pushed.len() < 2000 {
                    waiting.push(cost + more, 0, &[pushed.len() as u64]);
                    pushed.push((cost + more, pushed.len() as u64));
                }
            }
        }
        pushed.sort_unstable();
        assert!(taken.len() == 2000 && taken == pushed);
    }
}
