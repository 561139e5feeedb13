//! A frame of the clock, unpacked, as a row of memory.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::{Column, Layout, Packing};
use crate::interpret::PieceState;
use crate::ir::{FieldId, KindId};

/// Where things lie in a row, in words. It begins with the clock's vars and tiles.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RowPlan {
    pub value_words: usize,
    /// The clock's slots are the first this many.
    pub slots: usize,
    /// A 32-bit place for each slot.
    pub places: usize,
    /// For each field that changes, a word for each slot.
    pub fields: Vec<(FieldId, usize)>,
    /// 32 bits for each index of the grid: for a ghost kind, how many of its pieces are there; for
    /// no kind, the slot, from 1, of the piece that blocks there.
    pub covers: Vec<(Option<KindId>, usize)>,
    pub words: usize,
}

impl RowPlan {
    pub(super) fn new(layout: &Layout, value_words: usize) -> Self {
        let slots: usize =
            layout.clock_kinds().map(|kind| layout.plan.pools[kind.0].capacity).sum();
        // A field that is read may straddle into one word more.
        let mut row = Self { value_words, slots, places: value_words + 1, ..Self::default() };
        row.words = row.places + slots.div_ceil(2);
        for kind in layout.clock_kinds() {
            for &field in &layout.analysis.kinds[kind.0].changed_fields {
                if row.fields.iter().all(|&(other, _)| other != field) {
                    row.fields.push((field, row.words));
                    row.words += slots;
                }
            }
            let owner = layout.cover_owner(kind);
            if layout.plan.pools[kind.0].has_cover()
                && row.covers.iter().all(|&(other, _)| other != owner)
            {
                row.covers.push((owner, row.words));
                row.words += layout.plan.grid.len / 2;
            }
        }
        row
    }

    pub fn cover(&self, owner: Option<KindId>) -> usize {
        self.covers
            .iter()
            .find(|&&(other, _)| other == owner)
            .expect("every pool with a cover has one planned")
            .1
    }

    pub fn field(&self, field: FieldId) -> usize {
        self.fields
            .iter()
            .find(|&&(other, _)| other == field)
            .expect("every field that changes has a column")
            .1
    }
}

/// Numbers the classes of interchangeable pieces, from 1.
#[derive(Default)]
struct Classes<'a> {
    /// Its class is 1. Most clocks have no other.
    first: Option<&'a PieceState>,
    by_traits: BTreeMap<(KindId, SmallVec<[i64; 4]>), u64>,
    /// The last piece of each glyph, or of one that shares its place here, with its class.
    latest: [Option<(&'a PieceState, u64)>; 8],
}

impl<'a> Classes<'a> {
    #[inline(always)]
    fn of(&mut self, piece: &'a PieceState, layout: &Layout) -> u64 {
        let (latest, first) =
            (&mut self.latest[piece.glyph.unwrap_or(0) % 8], *self.first.get_or_insert(piece));
        let (other, class) = latest.unwrap_or((first, 1));
        if other.is_like(piece) {
            return class;
        }
        let [_, class] = [first, piece].map(|piece| {
            let next = self.by_traits.len() as u64 + 1;
            *self.by_traits.entry((piece.kind, layout.traits(piece))).or_insert(next)
        });
        latest.insert((piece, class)).1
    }
}

impl Layout<'_> {
    /// Pieces that block each other share one cover, and each ghost kind has its own.
    pub fn cover_owner(&self, kind: KindId) -> Option<KindId> {
        self.game.rules.kinds[kind.0].ghost.then_some(kind)
    }

    fn clock_kinds(&self) -> impl Iterator<Item = KindId> {
        (0..self.plan.pools.len())
            .map(KindId)
            .filter(|kind| self.plan.pools[kind.0].packing == Packing::Clock)
    }

    /// Writes frame 0 into a row of zeros, and gives `classes` a number for each slot that is the
    /// same for pieces that are interchangeable.
    pub fn write_first_row(&self, row: &mut [u64], classes: &mut Vec<u64>) {
        let plan = &self.plan.row;
        self.pack_values(self.start, true, row);
        classes.clear();
        classes.resize(plan.slots, 0);
        let mut known = Classes::default();
        for kind in self.clock_kinds() {
            let pool = &self.plan.pools[kind.0];
            for (slot, &piece) in pool.slots().zip(&self.pools.members[kind.0].pieces) {
                let piece = &self.start.pieces[piece];
                let class = known.of(piece, self);
                // The lowest bit says that the piece counts even when it is removed.
                classes[slot] = class << 1 | u64::from(self.game.rules.kinds[kind.0].single);
                plan.fields.iter().for_each(|&(field, at)| {
                    row[at + slot] = self.column(piece, Column::Field(field)) as u64
                });

                let (halves, place): (&mut [u32], _) =
                    (bytemuck::cast_slice_mut(row), self.plan.grid.place(piece.at));
                halves[2 * plan.places + slot] = place as u32;
                if pool.has_cover() && piece.at.is_some() {
                    let (owner, cover) =
                        (self.cover_owner(kind), 2 * plan.cover(self.cover_owner(kind)));
                    let cells = if pool.shaped { usize::MAX } else { 1 };
                    for offset in self.shape_offsets(piece.shape).take(cells) {
                        let cell = &mut halves[cover + place.wrapping_add_signed(offset as isize)];
                        *cell = if owner.is_some() { *cell + 1 } else { slot as u32 + 1 };
                    }
                }
            }
        }
    }
}
