//! Every state that was found, in the order in which it was found.

use std::collections::VecDeque;
use std::ops::Range;

use super::Reason;
use super::pages::{HUGE_PAGE, Pages};

/// The blocks that are left for the next search, which then need not wait for the system to zero them.
const KEPT_BLOCKS: usize = 32;
/// The tables multiply a count of states by small numbers, which must not overflow a 32-bit `usize`.
const MAX_STATES: usize = usize::MAX / 32;

/// States lie in blocks, so that growing never copies them.
#[derive(Default)]
pub struct Queue {
    words: usize,
    /// A block holds two to this power states.
    block_bits: u32,
    /// The first block grows by itself and is kept for the next search, as most searches are small.
    first: Vec<u64>,
    /// The other blocks, but for those that were forgotten, and after them some that are spare.
    rest: VecDeque<Pages<u64>>,
    forgotten: usize,
    len: usize,
}

impl Queue {
    /// Empties the queue, for states of `words` words.
    pub fn reset(&mut self, words: usize) {
        self.rest.truncate(KEPT_BLOCKS);
        self.words = words;
        self.block_bits = (HUGE_PAGE / 8).ilog2().saturating_sub(words.ilog2());
        self.first.clear();
        self.rest.retain(|block| block.len() == words << self.block_bits);
        (self.len, self.forgotten) = (0, 0);
    }

    pub fn words(&self) -> usize {
        self.words
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> u64 {
        8 * ((self.len - (self.forgotten << self.block_bits)) * self.words) as u64
    }

    /// Gives back the blocks that were kept from an earlier search, and are not in use.
    pub fn shrink(&mut self) {
        self.rest.truncate((self.len >> self.block_bits) - self.forgotten);
    }

    /// The states before `index` will not be read again.
    #[inline(always)]
    pub fn forget_before(&mut self, index: usize) {
        while self.forgotten + 2 <= index >> self.block_bits {
            self.rest.rotate_left(1);
            self.forgotten += 1;
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u64] {
        self.run(index..index + 1)
    }

    /// As many of these states as lie end to end with the first of them.
    #[inline(always)]
    pub fn run(&self, range: Range<usize>) -> &[u64] {
        let (block, offset) = self.locate(range.start);
        let count = range.len().min((1 << self.block_bits) - offset);
        let block: &[u64] =
            if block == 0 { &self.first } else { &self.rest[block - 1 - self.forgotten] };
        &block[offset * self.words..][..count * self.words]
    }

    /// All the states, in runs, if none was forgotten.
    pub fn runs(&self) -> impl Iterator<Item = &[u64]> {
        (0..self.len).step_by(1 << self.block_bits).map(|start| self.run(start..self.len))
    }

    #[inline(always)]
    pub fn extend(&mut self, states: &[u64]) -> Result<(), Reason> {
        if self.words == 1 && self.len + states.len() <= 1 << self.block_bits {
            self.first.extend_from_slice(states);
            self.len += states.len();
            return Ok(());
        }
        self.extend_blocks(states)
    }

    fn extend_blocks(&mut self, mut states: &[u64]) -> Result<(), Reason> {
        let block_words = self.words << self.block_bits;
        while !states.is_empty() {
            if self.len > MAX_STATES {
                return Err(Reason::Memory);
            }
            let (block, offset) = self.locate(self.len);
            let offset = offset * self.words;
            let (now, later) = states.split_at(states.len().min(block_words - offset));
            if block == 0 {
                self.first.extend_from_slice(now);
            } else {
                if block > self.forgotten + self.rest.len() {
                    self.rest.push_back(Pages::new(block_words)?);
                }
                self.rest[block - 1 - self.forgotten][offset..][..now.len()].copy_from_slice(now);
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
