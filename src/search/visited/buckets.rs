//! A hash set of one-word states in buckets of one cache line, each searched without a branch.
//!
//! The hash is a permutation of the states. Its high bits choose the bucket, so storing the others
//! is as exact as storing the state, and often takes half the room.

use bytemuck::Pod;
use foldhash::HashSet;

use super::{afford, keep_new_prefetched};
use crate::search::Reason;
use crate::search::pages::{Pages, prefetch};

/// What is stored for one state: the low bits of its hash, under a top bit that is always set.
pub trait Entry: Pod + Eq {
    const BITS: u32;
    fn truncate(value: u64) -> Self;
    fn widen(self) -> u64;
}

macro_rules! entries {
    ($($type:ty),*) => {$(
        impl Entry for $type {
            const BITS: u32 = <$type>::BITS;
            fn truncate(value: u64) -> Self {
                value as Self
            }
            fn widen(self) -> u64 {
                self.into()
            }
        }
    )*};
}
entries!(u32, u64);

const FEWEST_BUCKETS: usize = 1 << 15;

/// A bucket has `N` entries, of which the last counts the others.
pub struct Buckets<E, const N: usize> {
    entries: Pages<E>,
    bucket_bits: u32,
    /// The few states whose bucket was full.
    spilled: HashSet<u64>,
}

impl<E: Entry, const N: usize> Buckets<E, N> {
    /// The states that a bucket holds on average when the table grows, in tenths. Two or three in
    /// a hundred are spilled by then.
    const LOAD: usize = 7 * N - 12;

    pub fn new(count: usize, budget: u64) -> Result<Self, Reason> {
        let bucket_bits = Self::bucket_bits(count);
        let entries = Pages::new(afford::<E>(N << bucket_bits, budget)?)?;
        Ok(Self { entries, bucket_bits, spilled: HashSet::default() })
    }

    /// Whether a table for `count` states tells apart all states of `bits` bits.
    pub fn can_hold(count: usize, bits: u32) -> bool {
        bits <= Self::state_bits(Self::bucket_bits(count))
    }

    pub fn has_room(&self, count: usize, bits: u32) -> bool {
        10 * count <= Self::LOAD << self.bucket_bits && bits <= Self::state_bits(self.bucket_bits)
    }

    pub fn bytes(&self) -> u64 {
        self.entries.bytes() + 10 * self.spilled.capacity() as u64
    }

    fn bucket_bits(count: usize) -> u32 {
        (10 * count).div_ceil(Self::LOAD).next_power_of_two().max(FEWEST_BUCKETS).ilog2()
    }

    fn state_bits(bucket_bits: u32) -> u32 {
        (bucket_bits + E::BITS - 1).min(64)
    }

    pub fn keep_new(&mut self, states: &mut [u64]) -> usize {
        let bits = Self::state_bits(self.bucket_bits);
        let (all, shift) = (u64::MAX >> (64 - bits), bits - self.bucket_bits);
        let locate = |buckets: &[[E; N]], state: u64| {
            // Multiplying by an odd number and folding the high bits down can both be undone.
            let mixed = state.wrapping_mul(0x9E37_79B9_7F4A_7C15) & all;
            let hash = (mixed ^ mixed >> 25).wrapping_mul(0xD6E8_FEB8_6659_FD93) & all;
            prefetch(buckets, (hash >> shift) as usize);
            hash
        };
        let spilled = &mut self.spilled;
        let (buckets, _) = self.entries.as_chunks_mut::<N>();
        keep_new_prefetched(buckets, states, locate, |buckets, state, hash| {
            let bucket = &mut buckets[(hash >> shift) as usize];
            let entry = E::truncate(hash | 1 << (E::BITS - 1));
            let is_new = bucket.iter().fold(true, |is_new, &stored| is_new & (stored != entry));
            let count = bucket[N - 1].widen();
            if count >= N as u64 - 1 {
                return is_new && spilled.insert(state);
            }
            // An entry that was there already is written again, and is overwritten later.
            bucket[count as usize] = entry;
            bucket[N - 1] = E::truncate(count + u64::from(is_new));
            is_new
        })
    }
}
