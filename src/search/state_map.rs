//! Numbers states, so that a plain vector can hold a value for each.

use super::queue::Queue;
use super::visited::Wide;
use super::{Reason, Watch};

/// Gives states the numbers 0, 1, 2 and so on, in the order in which they first come. Like the
/// visited set, it compares whole states.
pub struct StateMap {
    states: Queue,
    table: Wide,
}

impl StateMap {
    /// An empty map, for states of `words` words.
    pub fn new(words: usize) -> Result<Self, Reason> {
        let mut states = Queue::default();
        states.reset(words);
        Ok(Self { table: Wide::of(&states, 0, u64::MAX)?, states })
    }

    /// The number of `state`. If it is new, that is how many there were before.
    #[inline]
    pub fn insert(&mut self, state: &[u64], watch: &Watch) -> Result<usize, Reason> {
        let count = self.states.len() + 1;
        if !self.table.has_room(count) {
            let _larger = watch.claim(2 * self.table.bytes())?;
            self.table = Wide::of(&self.states, count, u64::MAX)?;
        }
        self.table.insert_one(state, &mut self.states)
    }

    pub fn contains(&self, state: &[u64]) -> bool {
        self.table.contains(state, &self.states)
    }

    /// Starts to load what inserting `state` will need, so that several cache misses overlap.
    #[inline]
    pub fn prefetch(&self, state: &[u64]) {
        self.table.prefetch(state);
    }

    /// The second step of that, once the first has had time to load.
    #[inline]
    pub fn prefetch_match(&self, state: &[u64]) {
        self.table.prefetch_match(state, &self.states);
    }

    pub fn state(&self, number: usize) -> &[u64] {
        self.states.get(number)
    }

    pub fn bytes(&self) -> u64 {
        self.states.bytes() + self.table.bytes()
    }
}
