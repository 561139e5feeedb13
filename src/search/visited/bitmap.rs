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
        // The first pass only reads, so the lines of old states need not be written back.
        let (words, mut unseen, mut fresh) = (&mut *self.words, 0, 0);
        for index in 0..states.len() {
            if let Some(ahead) = states.get(index + LOOKAHEAD) {
                prefetch(words, (ahead / 64) as usize);
            }
            let state = states[index];
            states[unseen] = state;
            unseen += usize::from(words[(state / 64) as usize] >> (state % 64) & 1 == 0);
        }
        for index in 0..unseen {
            let (state, word) = (states[index], &mut words[(states[index] / 64) as usize]);
            states[fresh] = state;
            fresh += usize::from(*word >> (state % 64) & 1 == 0);
            *word |= 1 << (state % 64);
        }
        fresh
    }
}
