//! A hash set of states of any width. It holds their places in the queue, not the states.

use super::afford;
use crate::search::Reason;
use crate::search::pages::{Pages, prefetch};
use crate::search::queue::Queue;

/// A slot holds a place in the queue, from 1, in these bits, and part of the hash in the others.
const PLACE: u64 = (1 << 40) - 1;
const FEWEST_SLOTS: usize = 1 << 9;
/// In eighths: how full a table gets before it grows, and if there is no memory for that.
const LOAD: usize = 5;
const CRAMMED_LOAD: usize = 7;
/// How many states are looked up together, so that their cache misses overlap.
const GROUP: usize = 32;

pub struct Wide {
    slots: Pages<u64>,
    /// How full it may get, in eighths.
    load: usize,
}

impl Wide {
    /// A table of the states in `queue`, with room for `count` in all.
    pub fn of(queue: &Queue, count: usize, budget: u64) -> Result<Self, Reason> {
        let size = |load: usize| (count * 8).div_ceil(load).next_power_of_two().max(FEWEST_SLOTS);
        let load = if afford::<u64>(size(LOAD), budget).is_ok() { LOAD } else { CRAMMED_LOAD };
        let mut table = Self { slots: Pages::new(afford::<u64>(size(load), budget)?)?, load };
        let (words, mut place) = (queue.words(), 0);
        for group in queue.runs().flat_map(|run| run.chunks(GROUP * words)) {
            for &hash in &table.hashes(group, words)[..group.len() / words] {
                let index = probe(&table.slots, hash, |_| false);
                place += 1;
                table.slots[index] = hash << 40 | place;
            }
        }
        Ok(table)
    }

    pub fn has_room(&self, count: usize) -> bool {
        count * 8 <= self.slots.len() * self.load
    }

    pub fn bytes(&self) -> u64 {
        self.slots.bytes()
    }

    /// Adds the new ones of `states` to the table and to the queue.
    pub fn insert(&mut self, states: &[u64], queue: &mut Queue) -> Result<(), Reason> {
        let words = queue.words();
        for group in states.chunks(GROUP * words) {
            let hashes = self.hashes(group, words);
            let slots = &mut *self.slots;
            for &hash in &hashes[..group.len() / words] {
                prefetch_match(slots, hash, queue);
            }
            for (state, hash) in group.chunks_exact(words).zip(hashes) {
                find_or_add(slots, state, hash, queue)?;
            }
        }
        Ok(())
    }

    /// Adds `state` if it is new, and gives its place in the queue.
    #[inline]
    pub fn insert_one(&mut self, state: &[u64], queue: &mut Queue) -> Result<usize, Reason> {
        find_or_add(&mut self.slots, state, hash_of(state), queue)
    }

    pub fn contains(&self, state: &[u64], queue: &Queue) -> bool {
        self.slots[probe(&self.slots, hash_of(state), |place| queue.get(place) == state)] != 0
    }

    #[inline]
    pub fn prefetch(&self, state: &[u64]) {
        prefetch(&self.slots, home(&self.slots, hash_of(state)));
    }

    #[inline]
    pub fn prefetch_match(&self, state: &[u64], queue: &Queue) {
        prefetch_match(&self.slots, hash_of(state), queue);
    }

    /// Hashes a group of states, and starts to load their slots.
    fn hashes(&self, group: &[u64], words: usize) -> [u64; GROUP] {
        let slots = &*self.slots;
        let mut hashes = [0; GROUP];
        for (hash, state) in hashes.iter_mut().zip(group.chunks_exact(words)) {
            *hash = hash_of(state);
            prefetch(slots, home(slots, *hash));
        }
        hashes
    }
}

#[inline(always)]
fn hash_of(state: &[u64]) -> u64 {
    state.iter().fold(0x243F_6A88_85A3_08D3, |hash, word| {
        let product = u128::from(hash ^ word) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    })
}

/// Starts to load the stored state that has a hash.
#[inline(always)]
fn prefetch_match(slots: &[u64], hash: u64, queue: &Queue) {
    if let Some(place) = (slots[probe(slots, hash, |_| true)] & PLACE).checked_sub(1) {
        prefetch(queue.get(place as usize), 0);
    }
}

#[inline(always)]
fn find_or_add(
    slots: &mut [u64],
    state: &[u64],
    hash: u64,
    queue: &mut Queue,
) -> Result<usize, Reason> {
    let index = probe(slots, hash, |place| queue.get(place).iter().zip(state).all(|(a, b)| a == b));
    if slots[index] == 0 {
        queue.extend(state)?;
        slots[index] = hash << 40 | queue.len() as u64;
    }
    Ok((slots[index] & PLACE) as usize - 1)
}

fn home(slots: &[u64], hash: u64) -> usize {
    (hash >> (64 - slots.len().trailing_zeros())) as usize
}

/// The first slot that is empty, or whose hash fits and whose place in the queue is accepted.
#[inline(always)]
fn probe(slots: &[u64], hash: u64, accepts: impl Fn(usize) -> bool) -> usize {
    let mut index = home(slots, hash);
    loop {
        let slot = slots[index];
        if slot == 0 || (slot & !PLACE == hash << 40 && accepts((slot & PLACE) as usize - 1)) {
            return index;
        }
        index = (index + 1) & (slots.len() - 1);
    }
}
