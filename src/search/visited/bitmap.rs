//! One bit for each possible state.

use crate::search::Reason;
use crate::search::pages::Pages;

pub struct Bitmap {
    words: Pages<u64>,
    bits: u32,
}

impl Bitmap {
    /// A set for the states below two to the power `bits`.
    pub fn new(bits: u32, budget: u64) -> Result<Self, Reason> {
        let count = 1 << (bits - 6);
        if bits > super::ALWAYS_DENSE_BITS {
            super::afford::<u64>(count, budget)?;
        }
        Ok(Self { words: Pages::new(count)?, bits })
    }

    pub fn bits(&self) -> u32 {
        self.bits
    }

    /// The size of the part that states up to `highest` can touch.
    pub fn bytes_for(&self, highest: u64) -> u64 {
        self.words.bytes().min(highest / 8 + 1)
    }

    pub fn keep_new(&mut self, states: &mut [u64]) -> usize {
        let words = &mut *self.words;
        let mut fresh = 0;
        for index in 0..states.len() {
            let state = states[index];
            let word = &mut words[(state / 64) as usize];
            states[fresh] = state;
            fresh += (!*word >> (state % 64) & 1) as usize;
            *word |= 1 << (state % 64);
        }
        fresh
    }

    /// Clears these states and their neighbours: quicker than clearing it all, after a small search.
    pub fn erase(&mut self, states: &[u64]) {
        let words = &mut *self.words;
        for state in states {
            words[(state / 64) as usize] = 0;
        }
    }
}
