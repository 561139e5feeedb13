//! The cells that pieces cover: their shapes, and the tables that find a piece by a cell.

use super::pieces::KindGroup;
use super::registers::StateReg;
use crate::geometry::Grid;
use crate::ir::{KindId, Kinds, Lattice};
use crate::layout::compact::{Column, Packing, Shapes, SlotFact, Table};
use crate::native::lower::{Item, LoopKind, Lower, PieceRef, Region, Scratch};
use crate::native::scalar::{Range, Val};
use crate::optimisations::FastPath;

/// Fewer pieces than this are quicker to compare with one by one.
const MIN_MASKED: usize = 3;

pub struct Occupant {
    pub is_taken: Val,
    /// Its slot, if the cell is taken and no ghost was asked for.
    pub slot: Val,
}

impl Lower<'_> {
    pub fn are_shaped(&self, kinds: &[KindId]) -> bool {
        kinds.iter().any(|&kind| self.pool(kind).shaped)
    }

    /// A piece's height or width.
    pub fn extent(&mut self, piece: &PieceRef, table: Table) -> Val {
        let shape = self.read_oldest(piece, Column::Shape);
        let cells = if self.are_shaped(&piece.kinds) { self.plan.shapes.largest } else { 1 };
        // Hexagons in a row lie two columns apart.
        let most = if self.rules.lattice == Lattice::Hex { 2 * cells - 1 } else { cells };
        self.look_up(table, shape, Range::new(1, most as i64))
    }

    /// Where a shape's cells begin in the tables of offsets.
    pub fn first_offset(&mut self, shape: Val) -> Val {
        if self.plan.shapes.are_padded() {
            return self.code.mul(shape, Shapes::MAX_PADDED as i64);
        }
        self.look_up(Table::ShapeStarts, shape, Range::below(self.plan.shapes.cells))
    }

    /// Visits the cells that a piece covers if its first is at `place`. Unless `once`, one cell may
    /// be visited again.
    pub fn each_cell(
        &mut self,
        piece: &PieceRef,
        place: Val,
        once: bool,
        loop_kind: LoopKind,
        mut visit: impl FnMut(&mut Self, Item),
    ) {
        if !self.are_shaped(&piece.kinds) {
            let cell = self.cell_at(place);
            return visit(self, cell);
        }
        let (shapes, shape, size) = (
            self.plan.shapes,
            self.read(piece, Column::Shape),
            self.extent(piece, Table::ShapeSizes),
        );
        let mut visit_offset = |lower: &mut Self, first: Val, nth: Val| {
            let entry = lower.code.add(first, nth);
            let cell = lower.shape_cell(place, entry, lower.code.known(nth) == Some(0));
            visit(lower, cell);
        };
        let first = self.first_offset(shape);
        if !shapes.are_padded() {
            return self.count_up(size, loop_kind, |lower, nth| visit_offset(lower, first, nth));
        }
        for nth in 0..shapes.largest as i64 {
            let nth = self.code.constant(nth);
            let is_wanted = if once { self.code.lt(nth, size) } else { self.code.constant(1) };
            self.when(is_wanted, |lower| visit_offset(lower, first, nth));
        }
    }

    /// Whether any cell that a piece covers from `place` passes a test.
    pub fn any_cell(
        &mut self,
        piece: &PieceRef,
        place: Val,
        mut test: impl FnMut(&mut Self, Item) -> Val,
    ) -> Val {
        let any = self.code.reg(0, Range::TRUTH);
        self.each_cell(piece, place, false, LoopKind::Read, |lower, cell| {
            let passes = test(lower, cell);
            lower.code.or_into(any, passes);
        });
        self.code.release(any)
    }

    pub fn covers(&mut self, piece: &PieceRef, cell: Item) -> Val {
        let place = self.read(piece, Column::Place);
        if !self.are_shaped(&piece.kinds) {
            return self.code.eq(place, cell.index);
        }
        let is_present = self.code.ne(place, Grid::GONE);
        self.and_then(is_present, |lower| {
            lower.any_cell(piece, place, |lower, own| lower.code.eq(own.index, cell.index))
        })
    }

    /// The table over the grid that finds a kind's pieces, unless they are to be compared one by one.
    fn cover(&mut self, kind: KindId) -> Option<Region> {
        let (pool, owner) = (self.pool(kind), self.layout.cover_owner(kind));
        match pool.packing {
            _ if !pool.has_cover() => None,
            Packing::Clock => {
                Some(self.in_frame(self.plan.row.cover(owner), 4, self.plan.grid.len))
            }
            _ => (!self.scope.in_past()).then(|| self.scratch_region(Scratch::Cover(owner))),
        }
    }

    /// Whether a piece of some kinds, other than `except`, covers a cell.
    pub fn find_at(&mut self, kinds: &[KindId], cell: Item, except: Option<&PieceRef>) -> Occupant {
        let (found, slot) = (self.code.reg(0, Range::TRUTH), self.code.reg(0, Range::ANY));
        let note = |lower: &mut Self, kinds: &[KindId], mut is_here: Val, which: Val| {
            if let Some(except) =
                except.filter(|except| except.kinds.iter().any(|kind| kinds.contains(kind)))
            {
                let is_other = lower.code.ne(which, except.slot);
                is_here = lower.code.and(is_here, is_other);
            }
            let is_first = lower.code.known(lower.code.get(found)) == Some(0);
            let which = if is_first {
                which
            } else {
                lower.code.select(is_here, which, lower.code.get(slot))
            };
            let any = lower.code.or(lower.code.get(found), is_here);
            lower.code.set(slot, which);
            lower.code.set(found, any);
        };
        // A count of ghosts cannot leave one out.
        let is_excepted = |lower: &Self, kind: KindId| {
            lower.rules.kinds[kind.0].ghost
                && except.is_some_and(|except| except.kinds.contains(&kind))
        };
        for KindGroup { key: cover, kinds } in self
            .grouped(kinds, |lower, kind| lower.cover(kind).filter(|_| !is_excepted(lower, kind)))
        {
            let Some(Region { base, array }) = cover else {
                for kind in kinds {
                    let earlier = self.code.get(found);
                    self.each_slot(&[kind], LoopKind::Read, 1, &mut |lower, piece| {
                        let is_here = lower.covers(piece, cell);
                        note(lower, &piece.kinds, is_here, piece.slot);
                    });
                    if except.is_none_or(|except| !except.kinds.contains(&kind))
                        && let Some(is_here) = self.is_among_unmoved(kind, cell)
                    {
                        let any = self.code.or(earlier, is_here);
                        self.code.set(found, any);
                    }
                }
                continue;
            };
            let entry = self.code.load(base, array, cell.index, Range::of_bits(32));
            let (mut is_here, which) = (self.code.ne(entry, 0), self.code.sub(entry, 1));
            let solid = self.rules.solid_kinds();
            let sharing: Kinds =
                solid.into_iter().filter(|&kind| self.cover(kind) == cover).collect();
            if sharing.len() > kinds.len() {
                let is_of = self.is_of(&PieceRef { slot: which, kinds: sharing }, &kinds);
                is_here = self.code.and(is_here, is_of);
            }
            note(self, &kinds, is_here, which);
        }
        let slot = self.code.get(slot);
        Occupant { is_taken: self.code.release(found), slot }
    }

    /// Whether one of several pieces in registers is on a cell, by a single test of a mask that all
    /// moves share. It gives none unless they stand as in the parent, on up to 64 places.
    fn is_among_unmoved(&mut self, kind: KindId, cell: Item) -> Option<Val> {
        let pool = self.pool(kind);
        let (Packing::Few { records, .. }, [(Column::Place, ..=6)]) =
            (&pool.packing, &pool.record[..])
        else {
            return None;
        };
        let suits = pool.numbered && pool.capacity >= MIN_MASKED && self.is_as_in_parent(kind);
        self.takes(FastPath::UnmovedMask, suits).then_some(())?;
        let bits = (0..pool.capacity).map(|nth| {
            let number = self.at_time(true, |lower| lower.read_run(*records, nth, 1));
            self.code.shl(1, number)
        });
        let bits: Vec<_> = bits.collect();
        let (taken, bit) =
            (self.code.any(bits), self.look_up(Table::NumberBits(kind), cell.index, Range::ANY));
        let shared = self.code.and(taken, bit);
        Some(self.code.ne(shared, 0))
    }

    /// See [`Table::Footprints`].
    pub fn footprint(&mut self, piece: &PieceRef, place: Val, if_open: bool) -> Val {
        let shape = self.read(piece, Column::Shape);
        let first = self.code.mul(shape, self.plan.grid.len as i64);
        let entry = self.code.add(first, place);
        self.look_up(Table::Footprints { if_open }, entry, Range::ANY)
    }

    /// Enters a piece at `place` in its cover or, unless `arrives`, takes it out.
    pub fn update_cover(&mut self, piece: &PieceRef, place: Val, arrives: bool) {
        if self.plan.has_footprints && self.is_undoable {
            let (footprint, blocks) =
                (self.footprint(piece, place, false), self.blocks_others(piece));
            let (reg, change) =
                (self.registers.reg(StateReg::Occupied), self.code.select(blocks, footprint, 0));
            let occupied = self.code.xor(self.code.get(reg), change);
            self.code.set(reg, occupied);
        }
        for KindGroup { key: cover, kinds } in self.grouped(&piece.kinds, Self::cover) {
            let Some(Region { base, array }) = cover else { continue };
            let is_present = self.code.ne(place, Grid::GONE);
            let update = |lower: &mut Self, piece: &PieceRef, cell: Item| {
                let entry = match (lower.rules.kinds[kinds[0].0].ghost, arrives) {
                    (true, _) => {
                        let count = lower.code.load(base, array, cell.index, Range::of_bits(32));
                        lower.code.add(count, if arrives { 1 } else { -1 })
                    }
                    (false, true) => lower.code.add(piece.slot, 1),
                    (false, false) => lower.code.constant(0),
                };
                lower.store_state(base, array, cell.index, entry);
            };
            let loop_kind = if self.is_undoable { LoopKind::Write } else { LoopKind::Read };
            self.when(is_present, |lower| {
                lower.when_of(piece, &kinds, |lower, piece| {
                    lower.each_cell(piece, place, false, loop_kind, |lower, cell| {
                        update(lower, piece, cell)
                    })
                });
            });
        }
    }

    /// Moves a piece. Either place may be [`Grid::GONE`].
    pub fn relocate(&mut self, piece: &PieceRef, from: Val, to: Val) {
        self.update_cover(piece, from, false);
        self.land(piece, from, to);
    }

    /// The second half of a move, for a piece that is already out of its cover.
    pub fn land(&mut self, piece: &PieceRef, from: Val, to: Val) {
        self.write(piece, Column::Place, to);
        self.update_cover(piece, to, true);
        let mut patterned = piece.kinds.clone();
        patterned.retain(|&kind| self.pool(kind).packing == Packing::Patterned);
        self.when_of(piece, &patterned, |lower, piece| {
            let entries = lower.look_up(
                Table::Slots(SlotFact::Entries),
                piece.slot,
                Range::below(lower.plan.classes * lower.plan.grid.len),
            );
            for word in 0..lower.plan.words {
                for place in [from, to] {
                    let (entry, reg) =
                        (lower.code.add(entries, place), lower.registers.reg(StateReg::Word(word)));
                    let pattern = lower.look_up(Table::Patterns { word }, entry, Range::ANY);
                    let toggled = lower.code.xor(lower.code.get(reg), pattern);
                    lower.code.set(reg, toggled);
                }
            }
        });
    }
}
