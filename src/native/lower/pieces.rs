//! Reads and writes the columns of pieces, and finds pieces by their cells.

use super::control::Passes;
use super::needs::Scratch;
use super::{Held, Item, Lower, Piece};
use crate::ir::{KindId, Kinds};
use crate::layout::compact::{Column, Constant, Grid, Packing, Pool, Shapes, SlotFact, Table};
use crate::native::scalar::{Array, Range, Val};

/// Where a column of a kind's pieces is kept.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Registers(KindId),
    Memory(Val, Array),
    Constant(i64),
}

/// The last write to a column, and the state's registers after it. While they stay so, reading it
/// back needs no selection among them.
pub struct Write {
    piece: Piece,
    column: Column,
    value: Val,
    state: Vec<Val>,
}

impl<'a> Lower<'a> {
    pub(super) fn pool(&self, kind: KindId) -> &'a Pool {
        &self.plan.pools[kind.0]
    }

    /// The slots that pieces of some kinds may have.
    pub(super) fn slot_range(&self, kinds: &[KindId]) -> Range {
        let pools = kinds.iter().map(|&kind| self.pool(kind)).filter(|pool| pool.capacity > 0);
        Range::spanning(pools.flat_map(|pool| [pool.first as i64, pool.slots().end as i64 - 1]))
    }

    /// The piece in a slot that is known to be one of these kinds'.
    pub(super) fn piece_in(&mut self, slot: Val, kinds: &[KindId]) -> Piece {
        let range = self.code.range(slot);
        let is_possible = |&kind: &KindId| {
            self.pool(kind).capacity > 0 && self.slot_range(&[kind]).intersection(range).is_some()
        };
        let kinds: Kinds = kinds.iter().copied().filter(is_possible).collect();
        Piece { slot: self.code.assume(slot, self.slot_range(&kinds)), kinds }
    }

    pub(super) fn is_of(&mut self, piece: &Piece, kinds: &[KindId]) -> Val {
        if piece.kinds.iter().all(|kind| kinds.contains(kind)) {
            return self.code.constant(1);
        }
        let ranges: Vec<_> = piece
            .kinds
            .iter()
            .filter(|kind| kinds.contains(kind) && self.pool(**kind).capacity > 0)
            .map(|&kind| self.slot_range(&[kind]))
            .collect();
        let tests: Vec<_> = ranges
            .into_iter()
            .map(|range| self.code.between(piece.slot, range.low, range.high))
            .collect();
        self.code.any(tests)
    }

    /// Builds code for the case that a piece is of one of some kinds.
    pub(super) fn when_of(
        &mut self,
        piece: &Piece,
        kinds: &[KindId],
        build: impl FnOnce(&mut Self, &Piece),
    ) {
        let kinds: Kinds =
            piece.kinds.iter().copied().filter(|kind| kinds.contains(kind)).collect();
        if !kinds.is_empty() {
            let is_of = self.is_of(piece, &kinds);
            self.when(is_of, |lower| {
                let piece = lower.piece_in(piece.slot, &kinds);
                build(lower, &piece);
            });
        }
    }

    /// A value that depends on a piece's kind.
    pub(super) fn by_kind(
        &mut self,
        piece: &Piece,
        mut build: impl FnMut(&mut Self, &Piece) -> Item,
    ) -> Item {
        let (mut outcome, end) = (self.outcome(), self.code.label());
        for (index, &kind) in piece.kinds.iter().enumerate() {
            let remaining = Piece { slot: piece.slot, kinds: piece.kinds[index..].to_vec() };
            self.when_of(&remaining, &[kind], |lower, piece| {
                let item = build(lower, piece);
                lower.set_outcome(&mut outcome, item);
                lower.code.jump(end);
            });
        }
        self.code.bind(end);
        self.release_outcome(outcome)
    }

    pub(super) fn blocks_others(&mut self, piece: &Piece) -> Val {
        self.is_of(piece, &self.rules.solid_kinds())
    }

    fn source(&mut self, kind: KindId, column: Column) -> Source {
        let (pool, changes) = (self.pool(kind), self.layout.changes(kind, column));
        let is_sorted = matches!(pool.packing, Packing::Sorted(_))
            && pool.record.iter().any(|&(packed, _)| packed == column);
        let (base, array) = match (&pool.packing, column) {
            _ if column != Column::Place && self.column_range(kind, column).value().is_some() => {
                return Source::Constant(self.column_range(kind, column).low);
            }
            (Packing::Few { .. }, _) if changes => return Source::Registers(kind),
            (Packing::Clock, Column::Place) => {
                self.in_frame(self.plan.row.places, 4, self.plan.row.slots)
            }
            (Packing::Clock, Column::Field(field)) if changes => {
                self.in_frame(self.plan.row.field(field), 8, self.plan.row.slots)
            }
            _ if changes || is_sorted => (
                self.workspace,
                self.scratch(Scratch::Column { column, past: self.in_past && changes }),
            ),
            _ => (self.workspace, self.table(Table::Fixed(column))),
        };
        Source::Memory(base, array)
    }

    pub(super) fn column_range(&mut self, kind: KindId, column: Column) -> Range {
        let (declared, facts) = (&self.rules.kinds[kind.0], &self.analysis.kinds[kind.0]);
        match column {
            Column::Place if facts.removed => self.board_range().union(Range::exactly(Grid::GONE)),
            Column::Place => self.board_range(),
            Column::Field(field) => {
                Range::of_bits(self.pool(kind).field_widths[declared.field_index(field)])
            }
            Column::Shape => {
                Range::below(if self.pool(kind).shaped { self.plan.shapes.count } else { 1 })
            }
            Column::Value if self.layout.game.prepared.value_is_state[kind.0] => {
                Range::spanning(declared.values.iter().copied())
            }
            Column::Value => Range::exactly(0),
            Column::Stopped => Range::new(0, facts.stopped.into()),
        }
    }

    /// A piece's kinds, grouped by what `key` gives for them.
    fn grouped<K: PartialEq>(
        &mut self,
        kinds: &[KindId],
        mut key: impl FnMut(&mut Self, KindId) -> K,
    ) -> Vec<(K, Kinds)> {
        let mut groups: Vec<(K, Kinds)> = Vec::new();
        for &kind in kinds {
            let key = key(self, kind);
            match groups.iter_mut().find(|(other, _)| *other == key) {
                Some((_, kinds)) => kinds.push(kind),
                None => groups.push((key, vec![kind])),
            }
        }
        groups
    }

    pub(super) fn read(&mut self, piece: &Piece, column: Column) -> Val {
        if let Some(write) = self.last_write.as_ref().filter(|_| !self.in_past)
            && (write.piece.slot, write.column, &write.piece.kinds)
                == (piece.slot, column, &piece.kinds)
            && write.state == self.state_values()
        {
            return write.value;
        }
        let mut result = None;
        for (source, kinds) in self.grouped(&piece.kinds, |lower, kind| lower.source(kind, column))
        {
            let value = match source {
                Source::Constant(value) => self.code.constant(value),
                Source::Registers(kind) => {
                    let values: Vec<_> = self
                        .pool(kind)
                        .slots()
                        .map(|slot| self.holding(Held::Column(column, slot)))
                        .collect();
                    let index = self.code.sub(piece.slot, self.pool(kind).first as i64);
                    self.code.pick(index, &values)
                }
                Source::Memory(base, array) => {
                    let range = kinds
                        .iter()
                        .map(|&kind| self.column_range(kind, column))
                        .reduce(Range::union);
                    let index = self.code.min(piece.slot, array.len as i64 - 1);
                    // What is loaded for a piece of another kind is not used.
                    let is_sure = kinds.len() == piece.kinds.len();
                    self.code.load(
                        base,
                        array,
                        index,
                        range.filter(|_| is_sure).unwrap_or(Range::ANY),
                    )
                }
            };
            let is_of = self.is_of(piece, &kinds);
            result = Some(result.map_or(value, |other| self.code.select(is_of, value, other)));
        }
        let range =
            piece.kinds.iter().map(|&kind| self.column_range(kind, column)).reduce(Range::union);
        match result.zip(range) {
            Some((value, range)) => self.code.assume(value, range),
            None => self.code.constant(0),
        }
    }

    pub(super) fn write(&mut self, piece: &Piece, column: Column, value: Val) {
        let earlier = self.state_values();
        for (source, kinds) in self.grouped(&piece.kinds, |lower, kind| lower.source(kind, column))
        {
            match source {
                Source::Constant(_) => {}
                Source::Memory(base, array) => self.when_of(piece, &kinds, |lower, piece| {
                    lower.store_state(base, array, piece.slot, value)
                }),
                Source::Registers(kind) => {
                    for slot in self.pool(kind).slots() {
                        let (is_this, reg) = (
                            self.code.eq(piece.slot, slot as i64),
                            self.reg(Held::Column(column, slot)),
                        );
                        let value = self.code.select(is_this, value, self.code.get(reg));
                        self.code.set(reg, value);
                    }
                }
            }
        }
        let in_registers =
            piece.kinds.iter().all(|&kind| self.source(kind, column) == Source::Registers(kind));
        let state = self.state_values();
        self.last_write = (in_registers && state != earlier).then(|| Write {
            piece: piece.clone(),
            column,
            value,
            state,
        });
    }

    /// Gives a piece that is being unpacked a column, now and for `was`.
    pub(super) fn initialise(&mut self, piece: &Piece, column: Column, value: Val) {
        for in_past in [false, true] {
            if let Source::Memory(base, array) =
                self.at_time(in_past, |lower| lower.source(piece.kinds[0], column))
            {
                self.code.store(base, array, piece.slot, value);
            }
        }
    }

    /// Under `was`, whether a piece did not exist yet.
    pub(super) fn is_newer(&mut self, piece: &Piece) -> Val {
        let added = piece
            .kinds
            .iter()
            .copied()
            .filter(|kind| self.in_past && self.analysis.kinds[kind.0].added);
        let tests = added.collect::<Kinds>().into_iter().map(|kind| {
            let first_new =
                self.code.add(self.holding(Held::Used(kind)), self.pool(kind).first as i64);
            self.code.between(piece.slot, first_new, self.pool(kind).slots().end as i64 - 1)
        });
        let tests: Vec<_> = tests.collect();
        self.code.any(tests)
    }

    pub(super) fn expect_known(&mut self, piece: &Piece) {
        let is_newer = self.is_newer(piece);
        self.fault_if(is_newer);
    }

    pub(super) fn is_present(&mut self, piece: &Piece) -> Val {
        let place = self.read(piece, Column::Place);
        self.code.ne(place, Grid::GONE)
    }

    /// How many slots of a pool are in use.
    pub(super) fn used_slots(&mut self, kind: KindId) -> Val {
        match self.pool(kind).packing {
            Packing::Sorted(_) => self.holding(Held::Used(kind)),
            _ if self.pool(kind).has_cover() => self.constant(Constant::Count(kind)),
            _ => self.code.constant(self.pool(kind).capacity as i64),
        }
    }

    pub(super) fn are_shaped(&self, kinds: &[KindId]) -> bool {
        kinds.iter().any(|&kind| self.pool(kind).shaped)
    }

    /// A piece's height or width.
    pub(super) fn extent(&mut self, piece: &Piece, table: Table) -> Val {
        let shape = self.at_time(false, |lower| lower.read(piece, Column::Shape));
        let most = if self.are_shaped(&piece.kinds) { self.plan.shapes.largest } else { 1 };
        self.look_up(table, shape, Range::new(1, most as i64))
    }

    /// Where a shape's cells begin in the tables of offsets.
    pub(super) fn first_offset(&mut self, shape: Val) -> Val {
        if self.plan.shapes.are_padded() {
            return self.code.mul(shape, Shapes::MOST_PADDED as i64);
        }
        self.look_up(Table::ShapeStarts, shape, Range::below(self.plan.shapes.cells))
    }

    /// Visits the cells that a piece covers if its first is at `place`. Unless `once`, one cell may
    /// be visited again.
    pub(super) fn each_cell(
        &mut self,
        piece: &Piece,
        place: Val,
        (once, passes): (bool, Passes),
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
            let range =
                if lower.code.known(nth) == Some(0) { Range::exactly(0) } else { Range::ANY };
            let offset = lower.look_up(Table::ShapeOffsets, entry, range);
            let index = lower.code.add(place, offset);
            let cell = lower.cell_at(index);
            visit(lower, cell);
        };
        let first = self.first_offset(shape);
        if !shapes.are_padded() {
            return self.count_up(size, passes, |lower, nth| visit_offset(lower, first, nth));
        }
        for nth in 0..shapes.largest as i64 {
            let nth = self.code.constant(nth);
            let is_wanted = if once { self.code.lt(nth, size) } else { self.code.constant(1) };
            self.when(is_wanted, |lower| visit_offset(lower, first, nth));
        }
    }

    /// Whether any cell that a piece covers from `place` passes a test.
    pub(super) fn any_cell(
        &mut self,
        piece: &Piece,
        place: Val,
        mut test: impl FnMut(&mut Self, Item) -> Val,
    ) -> Val {
        let any = self.code.reg(0, Range::TRUTH);
        self.each_cell(piece, place, (false, Passes::Read), |lower, cell| {
            let passes = test(lower, cell);
            let so_far = lower.code.or(lower.code.get(any), passes);
            lower.code.set(any, so_far);
        });
        self.code.release(any)
    }

    pub(super) fn covers(&mut self, piece: &Piece, cell: Item) -> Val {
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
    fn cover(&mut self, kind: KindId) -> Option<(Val, Array)> {
        let (pool, owner) = (self.pool(kind), self.layout.cover_owner(kind));
        match pool.packing {
            _ if !pool.has_cover() => None,
            Packing::Clock => {
                Some(self.in_frame(self.plan.row.cover(owner), 4, self.plan.grid.len))
            }
            _ => (!self.in_past).then(|| (self.workspace, self.scratch(Scratch::Cover(owner)))),
        }
    }

    /// Whether a piece of some kinds, other than `except`, covers a cell. If none of them is a
    /// ghost, the second value is then its slot.
    pub(super) fn find_at(
        &mut self,
        kinds: &[KindId],
        cell: Item,
        except: Option<&Piece>,
    ) -> (Val, Val) {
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
        for (cover, kinds) in self
            .grouped(kinds, |lower, kind| lower.cover(kind).filter(|_| !is_excepted(lower, kind)))
        {
            let Some((base, array)) = cover else {
                self.each_slot(&kinds, (Passes::Read, 1), &mut |lower, piece| {
                    let is_here = lower.covers(piece, cell);
                    note(lower, &piece.kinds, is_here, piece.slot);
                });
                continue;
            };
            let entry = self.code.load(base, array, cell.index, Range::of_bits(32));
            let (mut is_here, which) = (self.code.ne(entry, 0), self.code.sub(entry, 1));
            let solid = self.rules.solid_kinds();
            let sharing: Kinds =
                solid.into_iter().filter(|&kind| self.cover(kind) == cover).collect();
            if sharing.len() > kinds.len() {
                let is_of = self.is_of(&Piece { slot: which, kinds: sharing }, &kinds);
                is_here = self.code.and(is_here, is_of);
            }
            note(self, &kinds, is_here, which);
        }
        let slot = self.code.get(slot);
        (self.code.release(found), slot)
    }

    /// See [`Table::Footprints`].
    pub(super) fn footprint(&mut self, piece: &Piece, place: Val, if_open: bool) -> Val {
        let shape = self.read(piece, Column::Shape);
        let first = self.code.mul(shape, self.plan.grid.len as i64);
        let entry = self.code.add(first, place);
        self.look_up(Table::Footprints { if_open }, entry, Range::ANY)
    }

    /// Enters a piece at `place` in its cover or, unless `arrives`, takes it out.
    pub(super) fn update_cover(&mut self, piece: &Piece, place: Val, arrives: bool) {
        if self.plan.has_footprints && self.is_undoable {
            let (footprint, blocks) =
                (self.footprint(piece, place, false), self.blocks_others(piece));
            let (reg, change) = (self.reg(Held::Occupied), self.code.select(blocks, footprint, 0));
            let occupied = self.code.xor(self.code.get(reg), change);
            self.code.set(reg, occupied);
        }
        for (cover, kinds) in self.grouped(&piece.kinds, Self::cover) {
            let Some((base, array)) = cover else { continue };
            let is_present = self.code.ne(place, Grid::GONE);
            let update = |lower: &mut Self, piece: &Piece, cell: Item| {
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
            let passes = if self.is_undoable { Passes::Write } else { Passes::Read };
            self.when(is_present, |lower| {
                lower.when_of(piece, &kinds, |lower, piece| {
                    lower.each_cell(piece, place, (false, passes), |lower, cell| {
                        update(lower, piece, cell)
                    })
                });
            });
        }
    }

    /// Moves a piece. Either place may be [`Grid::GONE`].
    pub(super) fn relocate(&mut self, piece: &Piece, from: Val, to: Val) {
        self.update_cover(piece, from, false);
        self.land(piece, from, to);
    }

    /// The second half of a move, for a piece that is already out of its cover.
    pub(super) fn land(&mut self, piece: &Piece, from: Val, to: Val) {
        self.write(piece, Column::Place, to);
        self.update_cover(piece, to, true);
        let patterned: Kinds = piece
            .kinds
            .iter()
            .copied()
            .filter(|&kind| self.pool(kind).packing == Packing::Patterned)
            .collect();
        self.when_of(piece, &patterned, |lower, piece| {
            let entries = lower.look_up(
                Table::Slots(SlotFact::Entries),
                piece.slot,
                Range::below(lower.plan.classes * lower.plan.grid.len),
            );
            for word in 0..lower.plan.words {
                for place in [from, to] {
                    let (entry, reg) =
                        (lower.code.add(entries, place), lower.reg(Held::Word(word)));
                    let pattern = lower.look_up(Table::Patterns { word }, entry, Range::ANY);
                    let toggled = lower.code.xor(lower.code.get(reg), pattern);
                    lower.code.set(reg, toggled);
                }
            }
        });
    }
}
