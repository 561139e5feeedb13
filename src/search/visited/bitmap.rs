//! One bit for each possible state.

use super::keep_new_prefetched;
use crate::search::Reason;
use crate::search::pages::{Pages, prefetch};

pub struct Bitmap {
    words: Pages<u64>,
    bits: u32,
}

impl Bitmap {
    /// A set for the states below two to the power `bits`.
    pub fn new(bits: u32, budget: u64) -> Result<Self, Reason> {
        Ok(Self { words: Pages::new(super::afford::<u64>(1 << (bits - 6), budget)?)?, bits })
    }

    pub fn bits(&self) -> u32 {
        self.bits
    }

    pub fn bytes(&self) -> u64 {
        self.words.bytes()
    }

    pub fn states(&self) -> impl Iterator<Item = u64> {
        (0..).zip(self.words.iter()).flat_map(|(high, &mask)| super::states_in(high, mask))
    }

    pub fn keep_new(&mut self, states: &mut [u64]) -> usize {
        let locate = |words: &[u64], state: u64| {
            prefetch(words, (state / 64) as usize);
            state / 64
        };
        keep_new_prefetched(&mut *self.words, states, locate, |words, state, index| {
            let word = words[index as usize];
            words[index as usize] = word | 1 << (state % 64);
            word >> (state % 64) & 1 == 0
        })
    }
}
