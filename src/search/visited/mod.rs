//! The set of states seen so far. Every table here tells states apart exactly, never by a
//! fingerprint, so that "unsolvable" is a proof.
//!
//! The table is chosen from the states that actually come, and is built anew from the queue when
//! they outgrow it. The old one is freed first, so growing needs no memory for two.

mod bitmap;
mod buckets;
mod masks;
mod wide;

use super::queue::Queue;
use super::{Reason, Watch};
use bitmap::Bitmap;
use buckets::Buckets;
use masks::Masks;
use wide::Wide;

/// States of up to this many bits always get a bitmap.
const ALWAYS_DENSE_BITS: u32 = 23;
/// Wider ones get it once it takes no more than this many bits for each state.
const DENSE_BITS_PER_STATE: u64 = 128;
/// Masks are given up if, with this many of them, they hold fewer than `LEAST_PER_MASK` on average.
const MASKS_ON_TRIAL: usize = 1 << 15;
const LEAST_PER_MASK: usize = 4;
/// How many states ahead of the one being inserted a table starts to load.
const LOOKAHEAD: usize = 24;

#[derive(Default)]
enum Table {
    #[default]
    None,
    Bitmap(Bitmap),
    Masks(Masks),
    Short(Buckets<u32, 16>),
    Long(Buckets<u64, 8>),
    Wide(Wide),
}

/// The states seen so far, as a set and in order.
#[derive(Default)]
pub struct Visited {
    queue: Queue,
    table: Table,
    /// Every one-word state so far, ORed together.
    used_bits: u64,
    /// An empty bitmap from an earlier search.
    spare: Option<Bitmap>,
}

impl Visited {
    /// Forgets every state, and expects those to come to have `words` words.
    pub fn reset(&mut self, words: usize) {
        self.clear();
        self.queue.reset(words);
    }

    pub fn clear(&mut self) {
        self.drop_table();
        self.queue.reset(0);
        self.used_bits = 0;
    }

    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    pub fn len(&self) -> usize {
        self.queue.len()
    }

    pub fn bytes(&self) -> u64 {
        self.queue.bytes()
            + match &self.table {
                Table::None => 0,
                Table::Bitmap(table) => table.bytes_for(self.used_bits),
                Table::Masks(table) => table.bytes(),
                Table::Short(table) => table.bytes(),
                Table::Long(table) => table.bytes(),
                Table::Wide(table) => table.bytes(),
            }
    }

    /// Adds to the queue, in order, those of `states` that are new. It leaves `states` scrambled.
    /// `others` is the memory that the search holds elsewhere.
    pub fn insert(&mut self, states: &mut [u64], watch: &Watch, others: u64) -> Result<(), Reason> {
        let words = self.queue.words();
        let count = if words == 1 { states.len() } else { states.len() / words };
        if words == 1 {
            self.used_bits |= states.iter().fold(0, |all, state| all | state);
        }
        if !self.has_room(count) {
            let allowed = watch.memory_for_me(self.bytes() + others);
            self.rebuild(count, allowed.saturating_sub(self.queue.bytes() + others))?;
        }
        let fresh = match &mut self.table {
            Table::Wide(table) => return table.insert(states, &mut self.queue),
            table => table.keep_new(states),
        };
        self.queue.extend(&states[..fresh])
    }

    fn bits(&self) -> u32 {
        u64::BITS - self.used_bits.leading_zeros()
    }

    fn has_room(&self, more: usize) -> bool {
        match &self.table {
            Table::None => false,
            Table::Bitmap(table) => self.bits() <= table.bits(),
            Table::Masks(table) => table.has_room(more),
            Table::Short(table) => table.has_room(self.len() + more, self.bits()),
            Table::Long(table) => table.has_room(self.len() + more, self.bits()),
            Table::Wide(table) => table.has_room(self.len() + more),
        }
    }

    /// Replaces the table by one of at most `budget` bytes that has room for `more` states.
    fn rebuild(&mut self, more: usize, budget: u64) -> Result<(), Reason> {
        let (count, bits) = (self.len() + more, self.bits());
        if self.queue.words() > 1 {
            self.drop_table();
            self.table = Table::Wide(Wide::of(&self.queue, count, budget)?);
            return Ok(());
        }
        let dense =
            bits <= ALWAYS_DENSE_BITS || bits <= (count as u64 * DENSE_BITS_PER_STATE).ilog2();
        let sparse = match &mut self.table {
            Table::Masks(masks) if !dense => {
                if masks.len() < MASKS_ON_TRIAL || masks.len() * LEAST_PER_MASK <= self.queue.len()
                {
                    return masks.grow(more, budget);
                }
                true
            }
            table => matches!(table, Table::Short(_) | Table::Long(_)),
        };
        self.drop_table();
        self.table = if dense {
            let spare = self.spare.take().filter(|spare| bits <= spare.bits());
            Table::Bitmap(
                spare.map_or_else(|| Bitmap::new(bits.max(ALWAYS_DENSE_BITS), budget), Ok)?,
            )
        } else if !sparse && count <= MASKS_ON_TRIAL * LEAST_PER_MASK {
            Table::Masks(Masks::new(count, budget)?)
        } else if Buckets::<u32, 16>::can_hold(count, bits) {
            Table::Short(Buckets::new(count, budget)?)
        } else {
            Table::Long(Buckets::new(count, budget)?)
        };
        let mut copy = [0; 2048];
        for states in self.queue.runs().flat_map(|run| run.chunks(2048)) {
            let copy = &mut copy[..states.len()];
            copy.copy_from_slice(states);
            self.table.keep_new(copy);
        }
        Ok(())
    }

    fn drop_table(&mut self) {
        if let Table::Bitmap(mut bitmap) = std::mem::take(&mut self.table)
            && bitmap.bits() == ALWAYS_DENSE_BITS
        {
            self.queue.runs().for_each(|states| bitmap.erase(states));
            self.spare = Some(bitmap);
        }
    }
}

impl Table {
    /// Adds one-word states, moves the new ones to the front, and counts them.
    fn keep_new(&mut self, states: &mut [u64]) -> usize {
        match self {
            Self::Bitmap(table) => table.keep_new(states),
            Self::Masks(table) => table.keep_new(states),
            Self::Short(table) => table.keep_new(states),
            Self::Long(table) => table.keep_new(states),
            Self::None | Self::Wide(_) => unreachable!("one-word states have a table of their own"),
        }
    }
}

/// The loop that the hashed tables share. `locate` finds where a state belongs and starts to load
/// that place; `insert` later tells whether the state was new there.
#[inline(always)]
fn keep_new_prefetched<T: ?Sized>(
    table: &mut T,
    states: &mut [u64],
    locate: impl Fn(&T, u64) -> u64,
    mut insert: impl FnMut(&mut T, u64, u64) -> bool,
) -> usize {
    let mut places = [0; LOOKAHEAD.next_power_of_two()];
    for (place, &state) in places.iter_mut().zip(&*states).take(LOOKAHEAD) {
        *place = locate(table, state);
    }
    let mut fresh = 0;
    for index in 0..states.len() {
        if let Some(&ahead) = states.get(index + LOOKAHEAD) {
            places[(index + LOOKAHEAD) % places.len()] = locate(table, ahead);
        }
        let state = states[index];
        states[fresh] = state;
        fresh += usize::from(insert(table, state, places[index % places.len()]));
    }
    fresh
}

/// Fails unless `count` items fit in `budget` bytes.
fn afford<T>(count: usize, budget: u64) -> Result<usize, Reason> {
    if (count as u64).saturating_mul(size_of::<T>() as u64) <= budget {
        Ok(count)
    } else {
        Err(Reason::Memory)
    }
}
