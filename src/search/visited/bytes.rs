//! One byte for each possible state. It is quicker than a bitmap, for as long as it is small.

use crate::search::Reason;
use crate::search::pages::Pages;

/// A byte holds the number of the last search that saw its state, so most searches clear nothing.
pub struct Bytes {
    seen: Pages<u8>,
    search: u8,
    /// Every state since it was last cleared, ORed together.
    touched: u64,
}

impl Bytes {
    /// It holds the states of up to this many bits.
    pub const BITS: u32 = 22;

    pub fn new() -> Result<Self, Reason> {
        Ok(Self { seen: Pages::new(1 << Self::BITS)?, search: 1, touched: 0 })
    }

    /// Stops before the first state that is too wide. Gives how many it took, and how many were new.
    pub fn keep_new(&mut self, states: &mut [u64], used_bits: &mut u64) -> (usize, usize) {
        let (seen, search) = (&mut self.seen[..1 << Self::BITS], self.search);
        let (mut taken, mut fresh, mut all) = (0, 0, *used_bits);
        while let Some(&state) = states.get(taken)
            && let Some(byte) = usize::try_from(state).ok().and_then(|state| seen.get_mut(state))
        {
            states[fresh] = state;
            fresh += usize::from(std::mem::replace(byte, search) != search);
            (taken, all) = (taken + 1, all | state);
        }
        (*used_bits, self.touched) = (all, self.touched | (all % (1 << Self::BITS)));
        (taken, fresh)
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
