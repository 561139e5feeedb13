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

/// What a search knows of the states that it has visited.
#[derive(Clone, Copy)]
pub struct Density {
    /// They are dense among the numbers of so many bits.
    pub bits: u32,
    /// How many times it has forgotten some.
    pub lapses: usize,
}

#[derive(Default)]
pub struct Repeats {
    handed_over: Option<Bitmap>,
    /// Those of the search when the bitmap was begun.
    lapses: usize,
}

impl Repeats {
    pub fn bytes(&self) -> u64 {
        self.handed_over.as_ref().map_or(0, Bitmap::bytes)
    }

    /// Thins out the successors of so many parents.
    pub fn leave_out(
        &mut self,
        out: &mut Successors,
        parents: usize,
        density: Option<Density>,
        watch: &Watch,
    ) {
        let (Some(Density { bits, lapses }), crew) = (density, watch.crew) else { return };
        self.handed_over.take_if(|it| it.bits() < bits || self.lapses != lapses);
        let pays = crew.may_drop_repeats && (out.len >= LEAST_BRANCHING * parents || crew.is_eager);
        if pays && self.handed_over.is_none() {
            let budget = watch.limits.memory.unwrap_or(u64::MAX) / 16 / crew.threads as u64;
            *self = Self { handed_over: Bitmap::new(bits, budget.min(MAX_BYTES)).ok(), lapses };
            crew.drops_repeats.fetch_or(self.handed_over.is_some(), Relaxed);
        }
        let Some(handed_over) = self.handed_over.as_mut().filter(|_| !out.won) else { return };
        let states = out.states_mut();
        if states.iter().fold(0, |all, state| all | state) >> handed_over.bits() == 0 {
            let fresh = handed_over.keep_new(states);
            (out.len, out.hidden_work) = (fresh, out.hidden_work + out.len - fresh);
        }
    }
}
