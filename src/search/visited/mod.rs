//! The set of states seen so far. Every table here tells states apart exactly, never by a
//! fingerprint, so that "unsolvable" is a proof.
//!
//! The table is chosen from the states that actually come, and is replaced when they outgrow it.

mod bitmap;
mod buckets;
mod bytes;
mod masks;
mod wide;

use super::pages::afford;
use super::queue::Queue;
use super::{Reason, Watch};
pub use bitmap::Bitmap;
use buckets::Buckets;
pub use bytes::Bytes;
use masks::Masks;
pub use wide::Wide;

/// States get a bitmap once it takes no more than this many bits for each.
const DENSE_BITS_PER_STATE: u64 = 128;
const FEWEST_BITMAP_BITS: u32 = 16;
/// Masks are given up if, with this many of them, they hold fewer than `LEAST_PER_MASK` on average.
const MASKS_ON_TRIAL: usize = 1 << 15;
const LEAST_PER_MASK: usize = 8;
/// Under a limit below this, no memory is kept that is not in use.
const TIGHT_MEMORY: u64 = 1 << 30;
/// A search that has outgrown the table of bytes with more states than this does not keep it.
const MOST_BESIDE_SPARE: usize = 1 << 16;
/// How many states ahead of the one being inserted a table starts to load: one that mostly stays in the
/// cache, and one that does not.
const LOOKAHEAD: usize = 48;
const FAR_LOOKAHEAD: usize = 112;

#[derive(Default)]
enum Table {
    #[default]
    None,
    Bytes(Bytes),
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
    /// An empty table from an earlier search.
    spare: Option<Bytes>,
}

impl Visited {
    /// Forgets every state, and expects those to come to have `words` words.
    pub fn reset(&mut self, words: usize) {
        match &mut self.table {
            Table::Bytes(table) if words == 1 => table.clear(),
            _ => self.drop_table(),
        }
        self.queue.reset(words);
        self.used_bits = 0;
    }

    pub fn clear(&mut self) {
        self.reset(self.queue.words().max(1));
    }

    /// As [`Self::clear`], for when about as many states of the same sort are to come.
    pub fn empty(&mut self) {
        match &mut self.table {
            Table::Masks(table) => table.clear(),
            Table::Short(table) => table.clear(),
            Table::Long(table) => table.clear(),
            _ => return self.clear(),
        }
        self.queue.reset(1);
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
                // The states that it is about to be replaced for do not lie in it.
                Table::Bytes(_) => self.used_bits % (1 << Bytes::BITS) + 1,
                Table::Bitmap(table) => table.bytes(),
                Table::Masks(table) => table.bytes(),
                Table::Short(table) => table.bytes(),
                Table::Long(table) => table.bytes(),
                Table::Wide(table) => table.bytes(),
            }
    }

    /// Lets the queue reuse the memory of the states before `index`, unless the table needs them.
    pub fn forget_before(&mut self, index: usize) {
        if self.queue.words() == 1 {
            self.queue.forget_before(index);
        }
    }

    /// Adds to the queue, in order, those of `states` that are new. It leaves `states` scrambled.
    /// `others` is the memory that the search holds elsewhere.
    #[inline(always)]
    pub fn insert(&mut self, states: &mut [u64], watch: &Watch, others: u64) -> Result<(), Reason> {
        if self.queue.words() == 1 {
            self.used_bits |= states.iter().fold(0, |all, state| all | state);
        }
        match &mut self.table {
            // A small search comes this way alone.
            Table::Bytes(table) if self.used_bits >> Bytes::BITS == 0 => {
                let fresh = table.keep_new(states);
                self.queue.extend(&states[..fresh])
            }
            _ => self.insert_with_room(states, watch, others),
        }
    }

    #[inline(never)]
    fn insert_with_room(
        &mut self,
        states: &mut [u64],
        watch: &Watch,
        others: u64,
    ) -> Result<(), Reason> {
        // A sieve may drop even the start, and no table can be chosen from no states.
        if states.is_empty() {
            return Ok(());
        }
        let words = self.queue.words();
        let count = if words == 1 { states.len() } else { states.len() / words };
        if !self.has_room(count) {
            let allowed = watch.memory_for_me(self.bytes() + others);
            if allowed < TIGHT_MEMORY {
                self.queue.shrink();
            }
            // The queue may have to take them all.
            let taken = self.bytes() + others + size_of_val(states) as u64;
            self.grow(count, allowed.saturating_sub(taken))?;
        }
        let fresh = match &mut self.table {
            Table::Wide(table) => return table.insert(states, &mut self.queue),
            table => table.keep_new(states),
        };
        self.queue.extend(&states[..fresh])
    }

    /// The bits of the states, if they are dense enough for a table with a place for each.
    pub fn dense_bits(&self) -> Option<u32> {
        matches!(self.table, Table::Bytes(_) | Table::Bitmap(_))
            .then(|| self.bits().max(FEWEST_BITMAP_BITS))
    }

    fn bits(&self) -> u32 {
        u64::BITS - self.used_bits.leading_zeros()
    }

    fn has_room(&self, more: usize) -> bool {
        match &self.table {
            Table::None => false,
            Table::Bytes(_) => self.bits() <= Bytes::BITS,
            Table::Bitmap(table) => self.bits() <= table.bits(),
            Table::Masks(table) => table.has_room(more, self.len()),
            Table::Short(table) => {
                table.has_room(self.len() + more, self.bits()) || table.can_spill(more, self.bits())
            }
            Table::Long(table) => {
                table.has_room(self.len() + more, self.bits()) || table.can_spill(more, self.bits())
            }
            Table::Wide(table) => table.has_room(self.len() + more),
        }
    }

    /// Makes room for `more` states, with at most `budget` bytes beside those that are in use.
    fn grow(&mut self, more: usize, budget: u64) -> Result<(), Reason> {
        let (len, bits) = (self.len(), self.bits());
        let count = len + more;
        if self.queue.words() > 1 {
            let freed = self.bytes() - self.queue.bytes();
            self.table = Table::None;
            self.table = Table::Wide(Wide::of(&self.queue, count, budget.saturating_add(freed))?);
            return Ok(());
        }
        let is_dense =
            bits <= (count as u64 * DENSE_BITS_PER_STATE).ilog2().max(FEWEST_BITMAP_BITS);
        let is_short = Buckets::<u32, 16>::can_hold(count, bits);
        let mut table = match &mut self.table {
            _ if bits <= Bytes::BITS && budget >> Bytes::BITS > 0 => {
                Table::Bytes(self.spare.take().map_or_else(Bytes::new, Ok)?)
            }
            _ if is_dense => Table::Bitmap(Bitmap::new(bits.max(FEWEST_BITMAP_BITS), budget)?),
            Table::Masks(masks)
                if masks.len() < MASKS_ON_TRIAL || masks.len() * LEAST_PER_MASK <= len =>
            {
                return masks.grow(more, budget);
            }
            Table::Short(table) if bits <= table.bits() => {
                return table.make_room(len, more, budget);
            }
            Table::Long(table) if !is_short => return table.make_room(len, more, budget),
            Table::None | Table::Bytes(_) | Table::Bitmap(_)
                if count <= MASKS_ON_TRIAL * LEAST_PER_MASK
                    && let Ok(masks) = Masks::new(count, budget) =>
            {
                Table::Masks(masks)
            }
            _ if is_short => Table::Short(Buckets::new(count, budget)?),
            _ => Table::Long(Buckets::new(count, budget)?),
        };
        if len > 0 {
            self.table.copy_to(&mut table);
        }
        self.drop_table();
        self.table = table;
        self.spare.take_if(|_| len > MOST_BESIDE_SPARE);
        Ok(())
    }

    fn drop_table(&mut self) {
        if let Table::Bytes(mut table) = std::mem::take(&mut self.table) {
            table.clear();
            self.spare = Some(table);
        }
    }
}

impl Table {
    /// Adds one-word states for which there is room. It moves the new ones to the front, and counts them.
    fn keep_new(&mut self, states: &mut [u64]) -> usize {
        match self {
            Self::Bytes(table) => table.keep_new(states),
            Self::Bitmap(table) => table.keep_new(states),
            Self::Masks(table) => table.keep_new(states),
            Self::Short(table) => table.keep_new(states),
            Self::Long(table) => table.keep_new(states),
            Self::None | Self::Wide(_) => unreachable!("one-word states have a table of their own"),
        }
    }

    fn copy_to(&self, other: &mut Self) {
        let mut batch = Vec::with_capacity(2048);
        let mut add = |state: u64| {
            batch.push(state);
            if batch.len() == batch.capacity() {
                other.keep_new(&mut batch);
                batch.clear();
            }
        };
        match self {
            Self::Bytes(table) => table.states().for_each(&mut add),
            Self::Bitmap(table) => table.states().for_each(&mut add),
            Self::Masks(table) => table.states().for_each(&mut add),
            Self::Short(table) => table.states().for_each(&mut add),
            Self::Long(table) => table.states().for_each(&mut add),
            Self::None | Self::Wide(_) => unreachable!("one-word states have a table of their own"),
        }
        other.keep_new(&mut batch);
    }
}

/// The states whose high bits are `high`, and whose low six bits are the places of the ones in `mask`.
fn states_in(high: u64, mask: u64) -> impl Iterator<Item = u64> {
    let masks = std::iter::successors(Some(mask), |mask| Some(mask & mask.wrapping_sub(1)));
    masks
        .take_while(|&mask| mask != 0)
        .map(move |mask| high * 64 + u64::from(mask.trailing_zeros()))
}

/// The loop that the hashed tables share. `locate` finds where a state belongs and starts to load
/// that place; `insert` later tells whether the state was new there.
#[inline(always)]
fn keep_new_prefetched<T: ?Sized>(
    table: &mut T,
    states: &mut [u64],
    lookahead: usize,
    locate: impl Fn(&T, u64) -> u64,
    mut insert: impl FnMut(&mut T, u64, u64) -> bool,
) -> usize {
    let mut places = [0; FAR_LOOKAHEAD.next_power_of_two()];
    // There a prefetch is a read, and reads overlap only if no insertion stands between them.
    if cfg!(target_family = "wasm") {
        let mut fresh = 0;
        for first in (0..states.len()).step_by(places.len()) {
            for (place, &state) in places.iter_mut().zip(&states[first..]) {
                *place = locate(table, state);
            }
            for (index, &place) in (first..states.len()).zip(&places) {
                let state = states[index];
                states[fresh] = state;
                fresh += usize::from(insert(table, state, place));
            }
        }
        return fresh;
    }
    for (place, &state) in places.iter_mut().zip(&*states).take(lookahead) {
        *place = locate(table, state);
    }
    let mut fresh = 0;
    for index in 0..states.len() {
        if let Some(&ahead) = states.get(index + lookahead) {
            places[(index + lookahead) % places.len()] = locate(table, ahead);
        }
        let state = states[index];
        states[fresh] = state;
        fresh += usize::from(insert(table, state, places[index % places.len()]));
    }
    fresh
}
