//! Lets a helper leave out the successors that it has handed over before.
//!
//! Its batches are taken in in the order in which it expands them, so those are visited by then.
//! Where each state is reached many times, that spares the one thread that stores them most of its work.

use std::sync::atomic::Ordering::Relaxed;

use super::visited::Bitmap;
use super::{Successors, Watch};

/// With fewer successors for each parent, too few are repeats.
const LEAST_BRANCHING: usize = 8;
/// A larger bitmap would crowd the search's own out of the cache.
const MAX_BYTES: u64 = 1 << 24;

#[derive(Default)]
pub struct Repeats(Option<Bitmap>);

impl Repeats {
    /// Comes before a stretch of parents, whose successors are dense among the numbers of `bits` bits.
    pub fn expect(&mut self, bits: u32, branching: usize, watch: &Watch) {
        let crew = watch.crew;
        let pays = crew.may_drop_repeats && (branching >= LEAST_BRANCHING || crew.is_eager);
        if pays && self.0.as_ref().is_none_or(|it| it.bits() < bits) {
            let budget = watch.limits.memory.unwrap_or(u64::MAX) / 16 / crew.threads as u64;
            self.0 = Bitmap::new(bits, budget.min(MAX_BYTES)).ok();
            crew.drops_repeats.fetch_or(self.0.is_some(), Relaxed);
        }
    }

    pub fn bytes(&self) -> u64 {
        self.0.as_ref().map_or(0, Bitmap::bytes)
    }

    pub fn leave_out(&mut self, out: &mut Successors) {
        let Some(handed_over) = self.0.as_mut().filter(|_| !out.won) else { return };
        let states = out.states_mut();
        if states.iter().fold(0, |all, state| all | state) >> handed_over.bits() == 0 {
            let fresh = handed_over.keep_new(states);
            (out.len, out.hidden_work) = (fresh, out.hidden_work + out.len - fresh);
        }
    }
}
