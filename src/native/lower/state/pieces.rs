//! Reads and writes the columns of pieces, wherever the plan keeps them.

use super::forwarding::ColumnWrite;
use super::registers::StateReg;
use crate::geometry::Grid;
use crate::ir::{KindId, Kinds};
use crate::layout::compact::{Column, Constant, Packing, Table};
use crate::native::lower::sweep::drifter;
use crate::native::lower::{Item, Lower, PieceRef, Region, Scratch};
use crate::native::scalar::{Access, Range, Val};

pub struct KindGroup<K> {
    pub key: K,
    pub kinds: Kinds,
}

/// Where a column of a kind's pieces is kept.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Registers(KindId),
    Memory(Region),
    Table,
    Constant(i64),
}

impl Lower<'_> {
    /// The slots that pieces of some kinds may have.
    pub fn slot_range(&self, kinds: &[KindId]) -> Range {
        let pools = kinds.iter().map(|&kind| self.pool(kind)).filter(|pool| pool.capacity > 0);
        Range::spanning(pools.flat_map(|pool| [pool.first as i64, pool.slots().end as i64 - 1]))
    }

    /// The piece in a slot that is known to be one of these kinds'.
    pub fn piece_in(&mut self, slot: Val, kinds: &[KindId]) -> PieceRef {
        let range = self.code.range(slot);
        let is_possible = |&kind: &KindId| {
            self.pool(kind).capacity > 0 && self.slot_range(&[kind]).intersection(range).is_some()
        };
        let kinds: Kinds = kinds.iter().copied().filter(is_possible).collect();
        PieceRef { slot: self.code.assume(slot, self.slot_range(&kinds)), kinds }
    }

    pub fn is_of(&mut self, piece: &PieceRef, kinds: &[KindId]) -> Val {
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
    pub fn when_of(
        &mut self,
        piece: &PieceRef,
        kinds: &[KindId],
        build: impl FnOnce(&mut Self, &PieceRef),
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
    pub fn by_kind(
        &mut self,
        piece: &PieceRef,
        mut build: impl FnMut(&mut Self, &PieceRef) -> Item,
    ) -> Item {
        let (mut item_regs, end) = (self.item_regs(), self.code.label());
        for (index, &kind) in piece.kinds.iter().enumerate() {
            let remaining = PieceRef { slot: piece.slot, kinds: piece.kinds[index..].to_vec() };
            self.when_of(&remaining, &[kind], |lower, piece| {
                let item = build(lower, piece);
                lower.set_item_regs(&mut item_regs, item);
                lower.code.jump(end);
            });
        }
        self.code.bind(end);
        self.release_item_regs(item_regs)
    }

    pub fn blocks_others(&mut self, piece: &PieceRef) -> Val {
        self.is_of(piece, &self.rules.solid_kinds())
    }

    fn source(&mut self, kind: KindId, column: Column) -> Source {
        let (pool, changes) = (self.pool(kind), self.layout.changes(kind, column));
        let is_sorted = matches!(pool.packing, Packing::Sorted(_))
            && pool.record.iter().any(|&(packed, _)| packed == column);
        let region = match (&pool.packing, column) {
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
            _ if changes || is_sorted => self
                .scratch_region(Scratch::Column { column, past: self.scope.in_past() && changes }),
            _ => return Source::Table,
        };
        Source::Memory(region)
    }

    pub fn column_range(&mut self, kind: KindId, column: Column) -> Range {
        let (declared, facts) = (&self.rules.kinds[kind.0], &self.analysis.kinds[kind.0]);
        match column {
            Column::Place if facts.removed || self.may_retire(kind) => {
                self.board_range().union(Range::exactly(Grid::GONE))
            }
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

    /// Whether this code may meet pieces that were taken off the board while their drift is learned.
    fn may_retire(&self, kind: KindId) -> bool {
        self.frames.is_ticking() && drifter(self.layout) == Some(kind)
    }

    /// A piece's kinds, grouped by what `key` gives for them.
    pub fn grouped<K: PartialEq>(
        &mut self,
        kinds: &[KindId],
        mut key: impl FnMut(&mut Self, KindId) -> K,
    ) -> Vec<KindGroup<K>> {
        let mut groups: Vec<KindGroup<K>> = Vec::new();
        for &kind in kinds {
            let key = key(self, kind);
            match groups.iter_mut().find(|group| group.key == key) {
                Some(group) => group.kinds.push(kind),
                None => groups.push(KindGroup { key, kinds: vec![kind] }),
            }
        }
        groups
    }

    pub fn read(&mut self, piece: &PieceRef, column: Column) -> Val {
        if let Some(value) = self.forwarded_read(piece, column) {
            return value;
        }
        let mut result = None;
        for KindGroup { key: source, kinds } in
            self.grouped(&piece.kinds, |lower, kind| lower.source(kind, column))
        {
            // What is loaded for a piece of another kind is not used.
            let ranges = kinds.iter().map(|&kind| self.column_range(kind, column));
            let range = ranges.reduce(Range::union).filter(|_| kinds.len() == piece.kinds.len());
            let range = range.unwrap_or(Range::ANY);
            let value = match source {
                Source::Table => self.look_up(Table::Fixed(column), piece.slot, range),
                Source::Constant(value) => self.code.constant(value),
                Source::Registers(kind) => {
                    let values: Vec<_> = self
                        .pool(kind)
                        .slots()
                        .map(|slot| self.read_register(StateReg::Column(column, slot)))
                        .collect();
                    let index = self.code.sub(piece.slot, self.pool(kind).first as i64);
                    self.code.pick(index, &values)
                }
                Source::Memory(Region { base, array }) => {
                    let index = self.code.min(piece.slot, array.len as i64 - 1);
                    self.load_state_part(Access { base, array, index }, range)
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

    /// A column at the time of the current code or, for a piece that did not exist then, now.
    pub fn read_oldest(&mut self, piece: &PieceRef, column: Column) -> Val {
        if !piece.kinds.iter().any(|&kind| self.layout.changes(kind, column)) {
            return self.read(piece, column);
        }
        let (is_newer, value, in_past) =
            (self.is_newer(piece), self.code.reg(0, Range::ANY), self.scope.in_past());
        self.either(is_newer, |lower, is_newer| {
            let read = lower.at_time(in_past && !is_newer, |lower| lower.read(piece, column));
            lower.code.set(value, read);
        });
        self.code.release(value)
    }

    pub fn write(&mut self, piece: &PieceRef, column: Column, value: Val) {
        let earlier = self.registers.values(&self.code);
        for KindGroup { key: source, kinds } in
            self.grouped(&piece.kinds, |lower, kind| lower.source(kind, column))
        {
            match source {
                Source::Constant(_) | Source::Table => {}
                Source::Memory(Region { base, array }) => {
                    self.when_of(piece, &kinds, |lower, piece| {
                        lower.store_state(base, array, piece.slot, value)
                    })
                }
                Source::Registers(kind) => {
                    for slot in self.pool(kind).slots() {
                        let (is_this, reg) = (
                            self.code.eq(piece.slot, slot as i64),
                            self.registers.reg(StateReg::Column(column, slot)),
                        );
                        let value = self.code.select(is_this, value, self.code.get(reg));
                        self.code.set(reg, value);
                    }
                }
            }
        }
        let in_registers =
            piece.kinds.iter().all(|&kind| self.source(kind, column) == Source::Registers(kind));
        let registers = self.registers.values(&self.code);
        let is_forwarded = in_registers && registers != earlier;
        let write = ColumnWrite { piece: piece.clone(), column, value, registers };
        self.forwarding.note_write(is_forwarded.then_some(write));
    }

    /// Gives a piece that is being unpacked a column, now and for `was`.
    pub fn initialise(&mut self, piece: &PieceRef, column: Column, value: Val) {
        for in_past in [false, true] {
            if let Source::Memory(Region { base, array }) =
                self.at_time(in_past, |lower| lower.source(piece.kinds[0], column))
            {
                self.code.store(base, array, piece.slot, value);
            }
        }
    }

    /// Under `was`, whether a piece did not exist yet.
    pub fn is_newer(&mut self, piece: &PieceRef) -> Val {
        let mut added = piece.kinds.clone();
        added.retain(|kind| self.scope.in_past() && self.analysis.kinds[kind.0].added);
        let tests = added.into_iter().map(|kind| {
            let first_new = self
                .code
                .add(self.read_register(StateReg::Used(kind)), self.pool(kind).first as i64);
            self.code.between(piece.slot, first_new, self.pool(kind).slots().end as i64 - 1)
        });
        let tests: Vec<_> = tests.collect();
        self.code.any(tests)
    }

    pub fn expect_known(&mut self, piece: &PieceRef) {
        let is_newer = self.is_newer(piece);
        self.fault_if(is_newer);
    }

    pub fn is_present(&mut self, piece: &PieceRef) -> Val {
        let place = self.read(piece, Column::Place);
        self.code.ne(place, Grid::GONE)
    }

    /// How many slots of a pool are in use.
    pub fn used_slots(&mut self, kind: KindId) -> Val {
        match self.pool(kind).packing {
            Packing::Sorted(_) => self.read_register(StateReg::Used(kind)),
            _ if self.pool(kind).has_cover() => self.constant(Constant::Count(kind)),
            _ => self.code.constant(self.pool(kind).capacity as i64),
        }
    }

    /// The place of a piece that must be on the board.
    pub fn placed(&mut self, piece: &PieceRef) -> Val {
        self.expect_known(piece);
        let place = self.read(piece, Column::Place);
        let is_gone = self.code.eq(place, Grid::GONE);
        self.fault_if(is_gone);
        place
    }
}
