//! Packs a world as machine code would have packed it.

use smallvec::SmallVec;

use super::pools::Class;
use super::{Column, Fields, Layout, Packing};
use crate::geometry::Grid;
use crate::interpret::{Ground, PieceState, World};
use crate::ir::KindId;
use crate::layout::bits;

impl Layout<'_> {
    pub fn start_state(&self) -> SmallVec<[u64; 4]> {
        self.pack(self.start)
    }

    /// Where a `piece` is in the first position.
    pub fn start_place(&self, kind: KindId) -> usize {
        self.plan.grid.place(self.start.pieces[self.game.prepared.single(kind)].at)
    }

    /// Whether a state packs a tidy world, the clock's parts aside.
    pub fn holds(&self, state: &[u64], world: &World) -> bool {
        let mut packed = self.pack(world);
        if let Some(frame) = self.plan.frame {
            bits::write(&mut packed, frame.offset, bits::read(state, frame.offset, frame.width));
        }
        *packed == *state
    }

    /// The highest frame number in states that lie end to end.
    #[inline]
    pub fn last_frame(&self, states: &[u64]) -> Option<usize> {
        let frame = self.plan.frame?;
        if self.plan.words == 1 {
            // The frame number has the highest bits.
            return states.iter().max().map(|state| (state >> frame.offset) as usize);
        }
        states
            .chunks_exact(self.plan.words)
            .map(|state| bits::read(state, frame.offset, frame.width) as usize)
            .max()
    }

    pub fn pack(&self, world: &World) -> SmallVec<[u64; 4]> {
        let mut words = SmallVec::from_buf([0; 4]);
        words.resize(self.plan.words, 0);
        self.pack_into(world, &mut words);
        words
    }

    /// The state begins as zeros.
    pub fn pack_into(&self, world: &World, state: &mut [u64]) {
        self.pack_values(world, false, state);
        for (index, pool) in self.plan.pools.iter().enumerate() {
            let pieces = world.pieces.iter().filter(|piece| piece.kind.0 == index);
            match &pool.packing {
                Packing::Few { records, .. } if self.game.rules.kinds[index].single => {
                    let piece = &world.pieces[self.game.prepared.single(KindId(index))];
                    bits::write(state, records.offset, self.record(piece))
                }
                Packing::Few { records, classes } => {
                    self.pack_few(KindId(index), pieces, *records, classes, state)
                }
                Packing::Patterned => pieces.for_each(|piece| self.pack_pattern(piece, state)),
                Packing::Sorted(columns) => {
                    for (slot, piece) in pieces.enumerate() {
                        for (&(column, _), fields) in pool.record.iter().zip(columns) {
                            bits::write(state, fields.offset_of(slot), self.code(piece, column));
                        }
                    }
                }
                Packing::Clock => {}
            }
        }
    }

    /// Packs the vars and tiles of the clock, or else those of the state.
    #[inline(always)]
    pub(super) fn pack_values(&self, world: &World, of_clock: bool, words: &mut [u64]) {
        for (var, setup) in self
            .plan
            .vars
            .iter()
            .zip(&self.game.stage.vars)
            .filter(|(var, _)| var.entries.in_clock == of_clock)
        {
            for (index, &entry) in
                world.vars[setup.first_entry..][..setup.entries].iter().enumerate()
            {
                bits::write(words, var.entries.offset_of(index), entry);
            }
        }
        if let Some(tiles) =
            self.plan.tiles.as_ref().filter(|tiles| tiles.cells.in_clock == of_clock)
        {
            for (index, &cell) in self.changing.iter().enumerate() {
                let Ground { tile, value } = world.tiles[cell];
                let first = tiles.palette.partition_point(|look| look.tile < tile) as u64;
                let value = if self.game.prepared.tile_values_are_state { value } else { 0 };
                bits::write(words, tiles.cells.offset_of(index), first + u64::from(value));
            }
        }
    }

    #[inline(always)]
    fn record(&self, piece: &PieceState) -> u64 {
        let columns = self.plan.pools[piece.kind.0].record.iter();
        columns.fold(0, |record, &(column, width)| record << width | self.code(piece, column))
    }

    #[inline(never)]
    fn pack_few<'w>(
        &self,
        kind: KindId,
        pieces: impl Iterator<Item = &'w PieceState> + Clone,
        fields: Fields,
        classes: &[usize],
        state: &mut [u64],
    ) {
        let record = |piece| self.record(piece);
        if classes.is_empty() {
            return pieces.for_each(|piece| bits::write(state, fields.offset, record(piece)));
        }
        let mut end = 0;
        for size in classes {
            let traits = self.traits(&self.start.pieces[self.pools.members[kind.0].pieces[end]]);
            let mut records: SmallVec<[u64; 8]> =
                pieces.clone().filter(|piece| self.traits(piece) == traits).map(record).collect();
            records.sort_unstable();
            // Removed pieces are zeros, and so come first.
            end += size;
            for (slot, &record) in (end - records.len()..).zip(&records) {
                bits::write(state, fields.offset_of(slot), record);
            }
        }
    }

    fn pack_pattern(&self, piece: &PieceState, state: &mut [u64]) {
        let place = self.plan.grid.place(piece.at) as u32;
        let is_alike = |class: &&Class| {
            class.kind == piece.kind
                && self.traits(&self.start.pieces[class.region.pieces[0]]) == self.traits(piece)
        };
        for class in self.pools.classes.iter().filter(is_alike) {
            if let Ok(rank) = class.region.places.binary_search(&place) {
                self.write_pattern(class, rank, state);
            }
        }
    }

    /// Sets the bits that say that a piece of a class is at the place with this rank in its region.
    pub(super) fn write_pattern(&self, class: &Class, rank: usize, words: &mut [u64]) {
        if class.region.pieces.len() > 1 {
            bits::write(words, class.bits.offset_of(rank), 1);
        } else {
            bits::write(
                words,
                class.bits.offset,
                (rank + usize::from(self.analysis.kinds[class.kind.0].removed)) as u64,
            );
        }
    }

    /// A column of a piece, as code sees it.
    #[inline(always)]
    pub(super) fn column(&self, piece: &PieceState, column: Column) -> i64 {
        match column {
            Column::Place => self.plan.grid.place(piece.at) as i64,
            Column::Field(id) => {
                let index = self.game.rules.kinds[piece.kind.0]
                    .fields
                    .iter()
                    .position(|field| field.id == id);
                index.map_or(0, |index| piece.fields[index] as i64)
            }
            Column::Shape => piece.shape as i64,
            Column::Value if self.game.prepared.value_is_state[piece.kind.0] => piece.value,
            Column::Value | Column::Stopped => 0,
        }
    }

    /// A column of a piece, as a state holds it.
    #[inline(always)]
    fn code(&self, piece: &PieceState, column: Column) -> u64 {
        let value = self.column(piece, column);
        match column {
            Column::Place if self.plan.pools[piece.kind.0].numbered && value != Grid::GONE => {
                let rank = self.pools.members[piece.kind.0].places.binary_search(&(value as u32));
                rank.expect("a piece stays within the places that it can reach") as u64
            }
            Column::Value => value.abs_diff(self.game.rules.kinds[piece.kind.0].value_range().0),
            _ => value as u64,
        }
    }
}
