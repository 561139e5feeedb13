//! One bit for each possible state.

use super::LOOKAHEAD;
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
        let (words, mut fresh) = (&mut *self.words, 0);
        states.iter().take(LOOKAHEAD).for_each(|state| prefetch(words, (state / 64) as usize));
        for index in 0..states.len() {
            prefetch(words, (states[(index + LOOKAHEAD).min(states.len() - 1)] / 64) as usize);
            let (state, word) = (states[index], &mut words[(states[index] / 64) as usize]);
            states[fresh] = state;
            fresh += (!*word >> (state % 64) & 1) as usize;
            *word |= 1 << (state % 64);
        }
        fresh
    }
}
