//! Reads and writes the columns of pieces.

use super::needs::Scratch;
use super::{Held, Item, Lower, Piece};
use crate::ir::{KindId, Kinds};
use crate::layout::compact::{Column, Constant, Grid, Packing, Pool, Table};
use crate::native::scalar::{Access, Array, Range, Val};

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
    pub(super) fn grouped<K: PartialEq>(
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
                    self.load_state_part(
                        Access { base, array, index },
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
}
