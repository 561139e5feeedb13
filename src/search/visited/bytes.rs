//! One byte for each possible state. It is quicker than a bitmap, for as long as it is small.

use crate::search::Reason;
use crate::search::pages::Pages;

const LEN: usize = 1 << Bytes::BITS;

/// A byte holds the number of the last search that saw its state, so most searches clear nothing.
/// None holds a greater number than this search's.
pub struct Bytes {
    seen: Pages<u8>,
    search: u8,
    /// No state since it was last cleared is greater than this.
    touched: u64,
}

impl Bytes {
    /// It holds the states of up to this many bits.
    pub const BITS: u32 = 22;

    pub fn new() -> Result<Self, Reason> {
        Ok(Self { seen: Pages::new(LEN)?, search: 1, touched: 0 })
    }

    /// Moves the new states to the front, and counts them. If one has too many bits it gives none,
    /// and the table must be cleared.
    #[inline(always)]
    pub fn keep_short(&mut self, states: &mut [u64]) -> Option<usize> {
        let (seen, search, mut fresh, mut bits) = (&mut self.seen[..LEN], self.search, 0, 0);
        for index in 0..states.len() {
            let state = states[index];
            (states[fresh], bits) = (state, bits | state);
            fresh +=
                usize::from(std::mem::replace(&mut seen[state as usize % LEN], search) < search);
        }
        self.touched |= bits % LEN as u64;
        (bits < LEN as u64).then_some(fresh)
    }

    /// The same, for states that are known to be short.
    #[inline]
    pub fn keep_new(&mut self, states: &mut [u64]) -> usize {
        self.keep_short(states).expect("the table is replaced before a longer state comes")
    }

    pub fn states(&self) -> impl Iterator<Item = u64> {
        (0..)
            .zip(&self.seen[..=self.touched as usize])
            .filter(|(_, byte)| **byte == self.search)
            .map(|(state, _)| state)
    }

    pub fn clear(&mut self) {
        self.search = self.search.checked_add(1).unwrap_or_else(|| {
            self.seen[..=std::mem::take(&mut self.touched) as usize].fill(0);
            1
        });
    }
}
