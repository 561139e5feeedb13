//! The frames of a clock, as far as they have been simulated.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use smallvec::SmallVec;

use crate::geometry::Grid;
use crate::layout::compact::{Layout, RowPlan};

/// Row `n + 1` is what the clock's statements make of row `n`, with every piece in its slot still.
#[derive(Clone, Default)]
pub struct Frames {
    /// The rows, and at least one word more. Words past them may hold anything.
    pub rows: Vec<u64>,
    pub len: usize,
    /// The frame whose row is the same state as an earlier one's, and that one.
    pub cycle: Option<(usize, usize)>,
    /// The frame from which the clock's statements fault.
    pub faulty: Option<usize>,
    /// As [`Layout::write_first_row`] gives them.
    pub classes: Vec<u64>,
    /// Each frame, after its hash.
    by_hash: HashTable<(u64, usize)>,
}

impl Frames {
    pub fn begin(&mut self, layout: &Layout) {
        let plan = &layout.plan.row;
        (self.len, self.cycle, self.faulty) = (0, None, None);
        self.by_hash.clear();
        self.make_room(plan);
        self.rows[..plan.words].fill(0);
        layout.write_first_row(&mut self.rows[..plan.words], &mut self.classes);
        self.accept(plan);
    }

    /// Whether the rows before and after a frame's turn are known.
    pub fn reaches(&self, frame: usize) -> bool {
        frame + 1 < self.len
    }

    /// The frame that follows one whose turn is known.
    pub fn after(&self, frame: usize) -> usize {
        self.cycle.filter(|&(end, _)| end == frame + 1).map_or(frame + 1, |(_, start)| start)
    }

    /// Copies the last row to the place of the next, and gives the index of its first word.
    #[inline(always)]
    pub fn draft(&mut self, plan: &RowPlan) -> usize {
        self.make_room(plan);
        let last = (self.len - 1) * plan.words;
        self.rows.copy_within(last..last + plan.words, last + plan.words);
        last
    }

    /// Counts the draft as a row.
    pub fn accept(&mut self, plan: &RowPlan) {
        let frame = self.len;
        self.len += 1;
        let (hash, Self { rows, classes, by_hash, .. }) = (self.hash(plan, frame), &mut *self);
        let row = |frame| &rows[frame * plan.words..][..plan.words];
        let is_same = |&(other, earlier): &_| {
            other == hash && are_one_state(plan, classes, [row(earlier), row(frame)])
        };
        match by_hash.entry(hash, is_same, |&(hash, _)| hash) {
            Entry::Occupied(earlier) => self.cycle = Some((frame, earlier.get().1)),
            Entry::Vacant(place) => _ = place.insert((hash, frame)),
        }
    }

    pub fn bytes(&self, plan: &RowPlan) -> u64 {
        (self.len * (8 * plan.words + 40)) as u64
    }

    fn make_room(&mut self, plan: &RowPlan) {
        let words = (self.len + 1) * plan.words + 1;
        if self.rows.len() < words {
            self.rows.resize(words, 0);
        }
    }

    /// With the places in it.
    #[inline(always)]
    pub fn row(&self, plan: &RowPlan, frame: usize) -> (&[u64], &[u32]) {
        let row = &self.rows[frame * plan.words..][..plan.words];
        (row, places(plan, row))
    }

    /// The row that was last drafted, with [`Self::classes`].
    pub fn drafted(&mut self, plan: &RowPlan) -> (&mut [u64], &[u64]) {
        (&mut self.rows[self.len * plan.words..][..plan.words], &self.classes)
    }

    /// A sum over the pieces, so that interchangeable ones may be in any slots.
    fn hash(&self, plan: &RowPlan, frame: usize) -> u64 {
        let mix = |hash: u64, word: u64| {
            let product = u128::from(hash ^ word) * 0x9E37_79B9_7F4A_7C15;
            product as u64 ^ (product >> 64) as u64
        };
        let (row, places) = self.row(plan, frame);
        let values = row[..plan.value_words].iter().fold(1, |hash, &word| mix(hash, word));
        (0..).zip(places.iter().zip(&self.classes)).fold(values, |sum, (slot, (&place, &class))| {
            let mut piece = class << 32 | u64::from(place);
            plan.fields.iter().for_each(|&(_, at)| piece = mix(piece, 0) ^ row[at + slot]);
            sum.wrapping_add(if counts(place, class) { mix(piece, 0) } else { 0 })
        })
    }
}

#[inline(always)]
fn places<'r>(plan: &RowPlan, row: &'r [u64]) -> &'r [u32] {
    &bytemuck::cast_slice(&row[plan.places..])[..plan.slots]
}

#[cold]
fn are_one_state(plan: &RowPlan, classes: &[u64], [one, other]: [&[u64]; 2]) -> bool {
    let pieces = |row| {
        let places = places(plan, row);
        let record = |slot: usize| {
            let fields = plan.fields.iter().map(|&(_, at)| row[at + slot]);
            [classes[slot], places[slot].into()].into_iter().chain(fields).collect()
        };
        let slots = (0..plan.slots).filter(|&slot| counts(places[slot], classes[slot]));
        let mut pieces: Vec<SmallVec<[u64; 3]>> = slots.map(record).collect();
        pieces.sort_unstable();
        pieces
    };
    one == other
        || one[..plan.value_words] == other[..plan.value_words] && pieces(one) == pieces(other)
}

fn counts(place: u32, class: u64) -> bool {
    i64::from(place) != Grid::GONE || class % 2 == 1
}
