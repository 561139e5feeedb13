//! `put`, `add` and `remove`.

use crate::geometry::Grid;
use crate::ir::{Expr, KindId};
use crate::layout::compact::{Column, Constant, DomainId, Table};
use crate::native::lower::{Item, List, LoopKind, Lower, PieceRef, StateReg};
use crate::native::runtime::Status;
use crate::native::scalar::{Range, Val};

impl Lower<'_> {
    pub fn put(&mut self, piece: &PieceRef, at: Item) {
        let from = self.read(piece, Column::Place);
        let is_blocked = self.is_blocked_at(piece, at);
        self.fail_if(is_blocked);
        let was_gone = self.code.eq(from, Grid::GONE);
        for &kind in piece.kinds.iter().filter(|kind| self.analysis.kinds[kind.0].added) {
            self.when(was_gone, |lower| {
                lower.when_of(piece, &[kind], |lower, _| lower.expect_room(kind))
            });
        }
        let to = self.cell_at(at.index).index;
        self.relocate(piece, from, to);
    }

    /// Whether a piece cannot have its first cell at `at`.
    fn is_blocked_at(&mut self, piece: &PieceRef, at: Item) -> Val {
        if !self.are_shaped(&piece.kinds) {
            return self.is_closed_to(piece, at, true);
        }
        let (shape, size) =
            (self.read(piece, Column::Shape), self.extent(piece, Table::ShapeSizes));
        let first = self.first_offset(shape);
        let is_inside = self.is_inside(at);
        let is_outside = self.code.not(is_inside);
        let blocked = self.code.reg(is_outside, Range::TRUTH);
        self.count_up(size, LoopKind::Read, |lower, nth| {
            let entry = lower.code.add(first, nth);
            let offset = lower.shape_vector(entry);
            let cell = lower.shifted(at, offset);
            let is_closed = lower.is_closed_to(piece, cell, true);
            lower.code.or_into(blocked, is_closed);
        });
        self.code.release(blocked)
    }

    fn expect_room(&mut self, kind: KindId) {
        let (count, most) =
            (self.count(&List::pieces(&[kind], false)), self.constant(Constant::Most(kind)));
        let is_full = self.code.le(most, count);
        self.fault_if(is_full);
    }

    /// A value that a piece is to have. It is a fault if no glyph gives its kind that.
    pub fn piece_value(&mut self, kind: KindId, value: Item) -> Val {
        let values = &self.rules.kinds[kind.0].values;
        self.place_among(&values.iter().map(|&value| value.into()).collect::<Vec<_>>(), value);
        self.code.assume(value.a, Range::spanning(values.iter().copied()))
    }

    pub fn add(
        &mut self,
        kind: KindId,
        value: Option<&Expr>,
        given: &[Option<Expr>],
        at: Option<&Expr>,
    ) {
        let value = match value.map(|value| self.item(value)) {
            Some(value) => self.piece_value(kind, value),
            None => self.code.constant(self.rules.kinds[kind.0].values[0]),
        };
        let (declared, pool) = (&self.rules.kinds[kind.0], self.pool(kind));
        let mut columns = vec![(Column::Shape, self.code.constant(0)), (Column::Value, value)];
        for (position, (field, given)) in declared.fields.iter().zip(given).enumerate() {
            let place = match given.as_ref().map(|value| self.item(value)) {
                Some(value) => self.place_in(DomainId::Field(kind, position), value),
                None => {
                    let faults = self.constant(Constant::DefaultFaults(kind, position));
                    self.fault_if(faults);
                    self.constant(Constant::Default(kind, position))
                }
            };
            columns.push((Column::Field(field.id), place));
        }
        let (at, used) = (at.map(|at| self.item(at)), self.read_register(StateReg::Used(kind)));
        let slot = self.code.add(used, pool.first as i64);
        if let Some(at) = at {
            let is_closed = self.is_closed_to(&PieceRef { slot, kinds: vec![kind] }, at, false);
            self.fail_if(is_closed);
        }
        self.expect_room(kind);
        let has_no_slot = self.code.le(pool.capacity as i64, used);
        self.leave_if(has_no_slot, Status::Fault);

        let (piece, more) = (self.piece_in(slot, &[kind]), self.code.add(used, 1));
        let more = self.code.assume(more, Range::new(1, pool.capacity as i64));
        self.code.set(self.registers.reg(StateReg::Used(kind)), more);
        columns.into_iter().for_each(|(column, value)| self.write(&piece, column, value));
        let [nowhere, nominal] =
            [Grid::GONE, self.plan.grid.index(0, 0) as i64].map(|place| self.code.constant(place));
        let to = at.map_or(nominal, |at| self.cell_at(at.index).index);
        self.land(&piece, nowhere, to);
    }

    pub fn remove(&mut self, pieces: &Expr) {
        let (list, nowhere) = (self.list(pieces), self.code.constant(Grid::GONE));
        self.each_piece(&list, LoopKind::Write, 4, |lower, piece| {
            let from = lower.read(piece, Column::Place);
            lower.relocate(piece, from, nowhere);
        });
    }
}
