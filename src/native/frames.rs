//! The frames of a clock, as far as they have been simulated.

use hashbrown::HashTable;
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
    hashes: Vec<u64>,
    /// A bit for the top byte of each hash. A frame whose bit is clear is new.
    top_bytes: [u64; 4],
    /// The first frames. It is brought up to date only for a frame whose bit is set.
    by_hash: HashTable<usize>,
}

impl Frames {
    pub fn begin(&mut self, layout: &Layout) {
        let plan = &layout.plan.row;
        (self.len, self.cycle, self.faulty) = (0, None, None);
        self.top_bytes = [0; 4];
        self.hashes.clear();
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
    #[inline(always)]
    pub fn accept(&mut self, plan: &RowPlan) {
        let hash = self.hash(plan, self.len);
        self.len += 1;
        self.hashes.push(hash);
        let (word, bit) = (&mut self.top_bytes[(hash >> 62) as usize], 1 << (hash >> 56 & 63));
        if std::mem::replace(word, *word | bit) & bit != 0 {
            self.seek_cycle(plan);
        }
    }

    /// Only the last frame can be the same as an earlier one.
    #[inline(never)]
    fn seek_cycle(&mut self, plan: &RowPlan) {
        let Self { rows, classes, hashes, by_hash, .. } = self;
        let (last, hash) = (hashes.len() - 1, |&frame: &usize| hashes[frame]);
        (by_hash.len()..last)
            .for_each(|frame| _ = by_hash.insert_unique(hash(&frame), frame, hash));
        let row = |frame| &rows[frame * plan.words..][..plan.words];
        let is_same = |&earlier: &usize| {
            hashes[earlier] == hashes[last]
                && are_one_state(plan, classes, [row(earlier), row(last)])
        };
        self.cycle = by_hash.find(hashes[last], is_same).map(|&earlier| (last, earlier));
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
    #[inline(always)]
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
