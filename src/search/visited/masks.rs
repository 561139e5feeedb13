//! A hash table from all but the low six bits of a state to a mask over those six. It is small and
//! stays in the cache when one piece, kept in the low bits, makes most of the moves.

use super::{LOOKAHEAD, afford, keep_new_prefetched};
use crate::search::Reason;
use crate::search::pages::{Pages, prefetch};

/// The high bits and their mask. An empty slot has no bit in its mask.
type Slot = [u64; 2];

const FEWEST_SLOTS: usize = 1 << 10;

const STATES_PER_SPARE_SLOT: usize = 8;

pub struct Masks {
    slots: Pages<Slot>,
    len: usize,
}

impl Masks {
    pub fn new(count: usize, budget: u64) -> Result<Self, Reason> {
        let slots = (2 * count).next_power_of_two().max(FEWEST_SLOTS);
        Ok(Self { slots: Pages::new(afford::<Slot>(slots, budget)?)?, len: 0 })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        self.slots.fill([0; 2]);
        self.len = 0;
    }

    pub fn bytes(&self) -> u64 {
        self.slots.bytes()
    }

    /// A collision costs a wrong guess at a branch, so a table that is small beside the `states`
    /// that it holds is kept emptier.
    pub fn has_room(&self, more: usize, states: usize) -> bool {
        let is_small = self.slots.len() * STATES_PER_SPARE_SLOT <= states;
        2 * (self.len + more) <= self.slots.len() && !(is_small && 8 * self.len > self.slots.len())
    }

    pub fn states(&self) -> impl Iterator<Item = u64> {
        self.slots.iter().flat_map(|&[high, mask]| super::states_in(high, mask))
    }

    pub fn grow(&mut self, more: usize, budget: u64) -> Result<(), Reason> {
        let mut larger = Self::new((self.len + more).max(self.slots.len()), budget)?;
        let slots = &mut *larger.slots;
        for &slot in self.slots.iter().filter(|[_, mask]| *mask != 0) {
            let home = home(slots, slot[0]);
            *find(slots, slot[0], home) = slot;
        }
        self.slots = larger.slots;
        Ok(())
    }

    pub fn keep_new(&mut self, states: &mut [u64]) -> usize {
        let mut len = self.len;
        let locate = |slots: &[Slot], state: u64| {
            let home = home(slots, state / 64);
            prefetch(slots, home);
            home as u64
        };
        let fresh = keep_new_prefetched(
            &mut *self.slots,
            states,
            LOOKAHEAD,
            locate,
            |slots, state, home| {
                let slot = find(slots, state / 64, home as usize);
                let mask = slot[1];
                len += usize::from(mask == 0);
                *slot = [state / 64, mask | 1 << (state % 64)];
                mask >> (state % 64) & 1 == 0
            },
        );
        self.len = len;
        fresh
    }
}

#[inline(always)]
fn home(slots: &[Slot], high: u64) -> usize {
    let mixed = high.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    (mixed >> (64 - slots.len().trailing_zeros())) as usize
}

/// The slot that holds `high`, or else the empty one in which it belongs.
#[inline(always)]
fn find(slots: &mut [Slot], high: u64, mut index: usize) -> &mut Slot {
    // One test, not two, since whether a slot is empty or a match is hard to predict.
    while (slots[index][0] ^ high).min(slots[index][1]) != 0 {
        index = (index + 1) & (slots.len() - 1);
    }
    &mut slots[index]
}
