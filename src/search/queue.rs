//! Every state that was found, in the order in which it was found.

use std::ops::Range;

use super::Reason;
use super::pages::{HUGE_PAGE, Pages};

/// States lie in blocks, so that growing never copies them.
#[derive(Default)]
pub struct Queue {
    words: usize,
    /// A block holds two to this power states.
    block_bits: u32,
    /// The first block grows by itself and is kept for the next search, as most searches are small.
    first: Vec<u64>,
    rest: Vec<Pages<u64>>,
    len: usize,
}

impl Queue {
    /// Empties the queue, for states of `words` words.
    pub fn reset(&mut self, words: usize) {
        self.words = words;
        self.block_bits = (HUGE_PAGE / 8).div_ceil(words.max(1)).next_power_of_two().ilog2();
        self.first.clear();
        self.rest.clear();
        self.len = 0;
    }

    pub fn words(&self) -> usize {
        self.words
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> u64 {
        8 * (self.len * self.words) as u64
    }

    pub fn get(&self, index: usize) -> &[u64] {
        self.run(index..index + 1)
    }

    /// As many of these states as lie end to end with the first of them.
    pub fn run(&self, range: Range<usize>) -> &[u64] {
        let (block, offset) = self.locate(range.start);
        let count = range.len().min((1 << self.block_bits) - offset);
        let block: &[u64] = if block == 0 { &self.first } else { &self.rest[block - 1] };
        &block[offset * self.words..][..count * self.words]
    }

    /// All the states, in runs.
    pub fn runs(&self) -> impl Iterator<Item = &[u64]> {
        (0..self.len).step_by(1 << self.block_bits).map(|start| self.run(start..self.len))
    }

    pub fn extend(&mut self, mut states: &[u64]) -> Result<(), Reason> {
        let block_words = self.words << self.block_bits;
        while !states.is_empty() {
            let (block, offset) = self.locate(self.len);
            let offset = offset * self.words;
            let (now, later) = states.split_at(states.len().min(block_words - offset));
            if block == 0 {
                self.first.extend_from_slice(now);
            } else {
                if block > self.rest.len() {
                    self.rest.push(Pages::new(block_words)?);
                }
                self.rest[block - 1][offset..][..now.len()].copy_from_slice(now);
            }
            self.len += if self.words == 1 { now.len() } else { now.len() / self.words };
            states = later;
        }
        Ok(())
    }

    fn locate(&self, index: usize) -> (usize, usize) {
        (index >> self.block_bits, index & ((1 << self.block_bits) - 1))
    }
}
