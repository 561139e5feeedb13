//! A hash set of one-word states in buckets of one cache line, each searched without a branch.
//!
//! The hash is a permutation of the states. Its high bits choose the bucket, so storing the others
//! is as exact as storing the state, and often takes half the room.

use bytemuck::Pod;
use foldhash::HashSet;

use super::{FAR_LOOKAHEAD, afford, keep_new_prefetched};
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

/// These fill a huge page.
const FEWEST_BUCKETS: usize = 1 << 15;
const BYTES_PER_SPILLED: usize = 10;

/// Two odd multipliers, and their inverses modulo any power of two.
const MIXERS: [u64; 2] = [0x9E37_79B9_7F4A_7C15, 0xD6E8_FEB8_6659_FD93];
const UNMIXERS: [u64; 2] = [0xF1DE_83E1_9937_733D, 0xCFEE_444D_8B59_A89B];

/// A bucket has `N` entries, of which the last counts the others.
pub struct Buckets<E, const N: usize> {
    entries: Pages<E>,
    bucket_bits: u32,
    /// The bits of a state, and of its hash.
    bits: u32,
    /// The few states whose bucket was full.
    spilled: HashSet<u64>,
    is_crammed: bool,
}

impl<E: Entry, const N: usize> Buckets<E, N> {
    /// The states that a bucket holds on average when the table grows, in tenths. Two or three in
    /// a hundred are spilled by then.
    const LOAD: usize = 7 * N - 12;

    pub fn new(count: usize, budget: u64) -> Result<Self, Reason> {
        let bucket_bits = Self::bucket_bits(count);
        let entries = Pages::new(afford::<E>(N << bucket_bits, budget)?)?;
        Ok(Self {
            entries,
            bucket_bits,
            bits: Self::state_bits(bucket_bits),
            spilled: HashSet::default(),
            is_crammed: false,
        })
    }

    /// Whether a table for `count` states tells apart all states of `bits` bits.
    pub fn can_hold(count: usize, bits: u32) -> bool {
        bits <= Self::state_bits(Self::bucket_bits(count))
    }

    pub fn has_room(&self, count: usize, bits: u32) -> bool {
        10 * count <= Self::LOAD << self.bucket_bits && bits <= self.bits
    }

    /// Whether `more` states fit however full the buckets are.
    pub fn can_spill(&self, more: usize, bits: u32) -> bool {
        self.is_crammed && self.spilled.len() + more <= self.spilled.capacity() && bits <= self.bits
    }

    /// Makes room for `more` states beside the `len` that it has. A table that cannot afford to
    /// double gets fuller and slower, and spills more.
    pub fn make_room(&mut self, len: usize, more: usize, budget: u64) -> Result<(), Reason> {
        if self.grow(len + more, budget.saturating_sub(8 * self.spilled.len() as u64)).is_ok() {
            return Ok(());
        }
        let wanted = self.spilled.len() + more;
        if wanted > self.spilled.capacity() {
            afford::<u8>(2 * BYTES_PER_SPILLED * wanted, budget)?;
            self.spilled.try_reserve(more).map_err(|_| Reason::Memory)?;
        }
        self.is_crammed = true;
        Ok(())
    }

    pub fn clear(&mut self) {
        self.entries.fill(E::zeroed());
        self.spilled.clear();
    }

    pub fn bytes(&self) -> u64 {
        self.entries.bytes() + (BYTES_PER_SPILLED * self.spilled.capacity()) as u64
    }

    fn bucket_bits(count: usize) -> u32 {
        (10 * count).div_ceil(Self::LOAD).next_power_of_two().max(FEWEST_BUCKETS).ilog2()
    }

    fn state_bits(bucket_bits: u32) -> u32 {
        (bucket_bits + E::BITS - 1).min(64)
    }

    pub fn bits(&self) -> u32 {
        self.bits
    }

    pub fn states(&self) -> impl Iterator<Item = u64> {
        let (shift, buckets) = (self.bits - self.bucket_bits, self.entries.as_chunks::<N>().0);
        let hashes = (0..).zip(buckets).flat_map(move |(index, bucket)| {
            Self::used(bucket).iter().map(move |it| index << shift | (it.widen() % (1 << shift)))
        });
        hashes.map(|hash| unhashed(hash, self.bits)).chain(self.spilled.iter().copied())
    }

    fn used(bucket: &[E; N]) -> &[E] {
        &bucket[..bucket[N - 1].widen() as usize]
    }

    /// Each bucket splits into neighbours that come no earlier, so the table grows where it is, from
    /// its end down.
    fn grow(&mut self, count: usize, budget: u64) -> Result<(), Reason> {
        let (old_bits, bucket_bits) = (self.bucket_bits, Self::bucket_bits(count));
        self.entries.grow(N << bucket_bits, budget)?;
        let (more, shift) = (bucket_bits - old_bits, self.bits - bucket_bits);
        let (buckets, _) = self.entries.as_chunks_mut::<N>();
        for index in (0..1 << old_bits).rev() {
            let old = std::mem::replace(&mut buckets[index], [E::zeroed(); N]);
            for &entry in Self::used(&old) {
                let part = (entry.widen() >> shift) as usize % (1 << more);
                let bucket = &mut buckets[index << more | part];
                let count = bucket[N - 1].widen();
                (bucket[count as usize], bucket[N - 1]) = (entry, E::truncate(count + 1));
            }
        }
        (self.bucket_bits, self.is_crammed) = (bucket_bits, false);
        let mut spilled = Vec::from_iter(std::mem::take(&mut self.spilled));
        self.keep_new(&mut spilled);
        Ok(())
    }

    fn entry(hash: u64) -> E {
        E::truncate(hash | 1 << (E::BITS - 1))
    }

    pub fn keep_new(&mut self, states: &mut [u64]) -> usize {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") {
            // SAFETY: The processor has both.
            return unsafe { self.keep_new_with_avx2(states) };
        }
        self.keep_new_anywhere(states)
    }

    /// A bucket is then compared in two instructions.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi2")]
    fn keep_new_with_avx2(&mut self, states: &mut [u64]) -> usize {
        self.keep_new_anywhere(states)
    }

    #[inline(always)]
    fn keep_new_anywhere(&mut self, states: &mut [u64]) -> usize {
        let (bits, shift) = (self.bits, self.bits - self.bucket_bits);
        let locate = |buckets: &[[E; N]], state: u64| {
            let hash = hashed(state, bits);
            prefetch(buckets, (hash >> shift) as usize);
            hash
        };
        let (spilled, mut unused) = (&mut self.spilled, [E::zeroed(); N]);
        let (buckets, _) = self.entries.as_chunks_mut::<N>();
        keep_new_prefetched(
            buckets,
            states,
            FAR_LOOKAHEAD,
            locate,
            #[inline(always)]
            |buckets, state, hash| {
                let (bucket, entry) = (&mut buckets[(hash >> shift) as usize], Self::entry(hash));
                let is_new = lacks(bucket, entry);
                let count = bucket[N - 1].widen();
                let after = count + u64::from(is_new);
                if after == N as u64 {
                    return spilled.insert(state);
                }
                // Writing to the bucket of a state that is not new would make the cache write it back.
                let bucket = std::hint::select_unpredictable(is_new, bucket, &mut unused);
                bucket[count as usize % N] = entry;
                bucket[N - 1] = E::truncate(after);
                is_new
            },
        )
    }
}

#[inline(always)]
fn lacks<E: Entry, const N: usize>(bucket: &[E; N], entry: E) -> bool {
    // Left to itself, the compiler makes poor code of this for WebAssembly.
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    if let Ok(quarters) =
        bytemuck::try_pod_read_unaligned::<[[u64; 2]; 4]>(bytemuck::cast_slice(bucket))
    {
        use std::arch::wasm32::*;
        let matches = |[low, high]: [u64; 2]| match E::BITS {
            32 => u32x4_eq(u64x2(low, high), u32x4_splat(entry.widen() as u32)),
            _ => u64x2_eq(u64x2(low, high), u64x2_splat(entry.widen())),
        };
        let [a, b, c, d] = quarters;
        let (first, second) = (v128_or(matches(a), matches(b)), v128_or(matches(c), matches(d)));
        return !v128_any_true(v128_or(first, second));
    }
    bucket.iter().fold(true, |is_new, &stored| is_new & (stored != entry))
}

#[inline(always)]
fn hashed(state: u64, bits: u32) -> u64 {
    let all = u64::MAX >> (64 - bits);
    let mixed = state.wrapping_mul(MIXERS[0]) & all;
    (mixed ^ mixed >> 25).wrapping_mul(MIXERS[1]) & all
}

fn unhashed(hash: u64, bits: u32) -> u64 {
    let all = u64::MAX >> (64 - bits);
    let folded = hash.wrapping_mul(UNMIXERS[1]) & all;
    (folded ^ folded >> 25 ^ folded >> 50).wrapping_mul(UNMIXERS[0]) & all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_lists_its_states_after_it_has_grown() {
        fn check<E: Entry, const N: usize>(step: u64) {
            let states: Vec<_> = (0..400_000).map(|number| number * step).collect();
            let mut table = Buckets::<E, N>::new(0, u64::MAX).unwrap();
            assert_eq!(table.keep_new(&mut states.clone()), states.len());
            table.grow(states.len() * 2, u64::MAX).unwrap();
            assert_eq!(table.keep_new_anywhere(&mut states.clone()), 0);
            let mut listed: Vec<_> = table.states().collect();
            listed.sort_unstable();
            assert!(listed == states);
        }
        check::<u32, 16>(123_456_789);
        check::<u64, 8>(45_678_901_234_567);
    }
}
