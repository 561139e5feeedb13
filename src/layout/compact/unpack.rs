//! Spells a packed state out as a world.

use std::sync::Arc;

use super::{Column, Fields, Layout, Packing};
use crate::geometry::Grid;
use crate::interpret::{PieceState, World};
use crate::ir::KindId;
use crate::layout::bits;

impl Layout<'_> {
    /// The tidy world of a state, given the clock's row for its frame, or no words if there is no
    /// clock. It gives none for words that no world packs to, as far as single fields show that.
    pub fn unpack(&self, state: &[u64], row: &[u64]) -> Option<World> {
        let prepared = self.game.prepared;
        let mut world = self.start.clone();
        self.unpack_values(state, row, &mut world)?;
        world.pieces.truncate(prepared.singles.len());
        for kind in (0..self.plan.pools.len()).map(KindId) {
            let pieces = match &self.plan.pools[kind.0].packing {
                Packing::Few { records, .. } => self.unpack_few(kind, *records, state),
                Packing::Patterned => self.unpack_patterns(kind, state),
                Packing::Sorted(columns) => self.unpack_sorted(kind, columns, state),
                Packing::Clock => self.unpack_row(kind, row),
            }?;
            if self.game.rules.kinds[kind.0].single {
                world.pieces[prepared.single(kind)] = pieces.into_iter().next()?;
            } else {
                world.pieces.extend(pieces);
            }
        }
        world.tidy(prepared);
        Some(world)
    }

    /// The number of a state's frame, which is 0 if there is no clock.
    pub fn frame(&self, state: &[u64]) -> usize {
        self.plan.frame.map_or(0, |frame| frame.read(state, 0) as usize)
    }

    fn unpack_values(&self, state: &[u64], row: &[u64], world: &mut World) -> Option<()> {
        let read =
            |fields: Fields, index| fields.read(if fields.in_clock { row } else { state }, index);
        for (var, setup) in self.plan.vars.iter().zip(&self.game.stage.vars) {
            for index in 0..setup.entries {
                let entry = read(var.entries, index);
                (u128::from(entry) < setup.domain.len()).then_some(())?;
                world.vars[setup.first_entry + index] = entry;
            }
        }
        if let Some(plan) = &self.plan.tiles {
            let tiles = Arc::make_mut(&mut world.tiles);
            for (index, &cell) in self.changing.iter().enumerate() {
                tiles[cell] = *plan.palette.get(read(plan.cells, index) as usize)?;
            }
        }
        Some(())
    }

    /// The pieces of the first position, slot by slot. They hold all that a state leaves out.
    fn first_pieces(&self, kind: KindId) -> impl Iterator<Item = PieceState> {
        self.pools.members[kind.0].pieces.iter().map(|&piece| self.start.pieces[piece].clone())
    }

    fn unpack_few(&self, kind: KindId, records: Fields, state: &[u64]) -> Option<Vec<PieceState>> {
        let unpack = |(slot, mut piece): (usize, PieceState)| {
            let mut record = records.read(state, slot);
            for &(column, width) in self.plan.pools[kind.0].record.iter().rev() {
                self.decode(&mut piece, column, bits::read(&[record], 0, width))?;
                record >>= width;
            }
            Some(piece)
        };
        self.first_pieces(kind).enumerate().map(unpack).collect()
    }

    fn unpack_sorted(
        &self,
        kind: KindId,
        columns: &[Fields],
        state: &[u64],
    ) -> Option<Vec<PieceState>> {
        let declared = &self.game.rules.kinds[kind.0];
        let model = self.first_pieces(kind).next().unwrap_or_else(|| PieceState {
            kind,
            at: None,
            shape: 0,
            value: declared.values[0],
            fields: smallvec::smallvec![0; declared.fields.len()],
            glyph: None,
            id: PieceState::NEW,
        });
        let unpack = |slot: usize| {
            let mut piece = model.clone();
            for (&(column, _), fields) in self.plan.pools[kind.0].record.iter().zip(columns) {
                self.decode(&mut piece, column, fields.read(state, slot))?;
            }
            Some(piece)
        };
        let is_used = |&slot: &usize| declared.single || columns[0].read(state, slot) != 0;
        (0..columns[0].count).take_while(is_used).map(unpack).collect()
    }

    fn unpack_patterns(&self, kind: KindId, state: &[u64]) -> Option<Vec<PieceState>> {
        let mut pieces = Vec::new();
        for class in self.pools.classes.iter().filter(|class| class.kind == kind) {
            let (region, read) = (&class.region, |index| class.bits.read(state, index) as usize);
            let ranks: Vec<_> = if region.pieces.len() > 1 {
                (0..region.places.len()).filter(|&rank| read(rank) == 1).map(Some).collect()
            } else {
                vec![read(0).checked_sub(self.analysis.kinds[kind.0].removed.into())]
            };
            for rank in ranks {
                let place = rank.map_or(Some(&0), |rank| region.places.get(rank))?;
                let mut piece = self.start.pieces[region.pieces[0]].clone();
                self.set(&mut piece, Column::Place, (*place).into())?;
                pieces.push(piece);
            }
        }
        Some(pieces)
    }

    fn unpack_row(&self, kind: KindId, row: &[u64]) -> Option<Vec<PieceState>> {
        let count = self.pools.members[kind.0].pieces.len();
        (0..count).map(|nth| self.piece_in_row(kind, nth, row)).collect()
    }

    /// The piece in one of a clock pool's slots.
    pub fn piece_in_row(&self, kind: KindId, nth: usize, row: &[u64]) -> Option<PieceState> {
        let (plan, slot) = (&self.plan.row, self.plan.pools[kind.0].first + nth);
        let places: &[u32] = bytemuck::cast_slice(&row[plan.places..]);
        let mut piece = self.start.pieces[self.pools.members[kind.0].pieces[nth]].clone();
        self.set(&mut piece, Column::Place, places[slot].into())?;
        for &field in &self.analysis.kinds[kind.0].changed_fields {
            self.set(&mut piece, Column::Field(field), row[plan.field(field) + slot])?;
        }
        Some(piece)
    }

    /// Sets a column from what a state holds of it.
    pub(super) fn decode(&self, piece: &mut PieceState, column: Column, code: u64) -> Option<()> {
        let kind = piece.kind.0;
        let value = match column {
            Column::Place if self.plan.pools[kind].numbered => {
                (*self.pools.members[kind].places.get(code as usize)?).into()
            }
            Column::Value => code.wrapping_add_signed(self.game.rules.kinds[kind].value_range().0),
            Column::Place | Column::Field(_) | Column::Shape | Column::Stopped => code,
        };
        self.set(piece, column, value)
    }

    pub(super) fn set(&self, piece: &mut PieceState, column: Column, value: u64) -> Option<()> {
        let (stage, kind) = (self.game.stage, piece.kind.0);
        match column {
            Column::Place if value == Grid::GONE as u64 => piece.at = None,
            Column::Place => {
                let cell = self.plan.grid.cell(value as usize);
                let is_there =
                    stage.geometry.contains(cell) || self.game.rules.kinds[kind].placeless;
                piece.at = Some(is_there.then_some(cell)?);
            }
            Column::Field(id) => {
                let index = self.game.rules.kinds[kind].field_index(id);
                (u128::from(value) < stage.kinds[kind].fields[index].len()).then_some(())?;
                piece.fields[index] = value;
            }
            Column::Shape => {
                piece.shape = Some(value as usize).filter(|&shape| shape < stage.shape_count())?
            }
            Column::Value => piece.value = value as i64,
            Column::Stopped => {}
        }
        Some(())
    }
}

impl Fields {
    fn read(self, words: &[u64], index: usize) -> u64 {
        bits::read(words, self.offset_of(index), self.width)
    }
}
