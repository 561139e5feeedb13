//! Statements, but for steps and slides.

use super::control::{Passes, STEP};
use super::lists::{List, Members};
use super::records::Packer;
use super::{Held, Item, Lower, Piece, Value};
use crate::analysis::Part;
use crate::interpret::with_stack;
use crate::ir::{Expr, KindId, Node, Order, Selection, Stmt, StmtKind, Type};
use crate::layout::compact::{Column, Constant, DomainId, Fields, Grid, Table};
use crate::native::runtime::Status;
use crate::native::scalar::{Bin, Range, Val};
use crate::optimisations::FastPath;

pub fn size_of(block: &[Stmt]) -> usize {
    block.iter().map(|stmt| Node::Stmt(stmt).size()).sum()
}

impl Lower<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) {
        self.scoped(|lower| block.iter().for_each(|stmt| lower.stmt(stmt)));
    }

    pub(super) fn stmt(&mut self, stmt: &Stmt) {
        // What follows a `let` counts on its name, even in code that is to be thrown away.
        let is_let = matches!(stmt.kind, StmtKind::Let(..));
        if self.code.is_reachable() && (is_let || self.is_within_budget()) {
            with_stack(|| self.reachable_stmt(stmt));
        }
    }

    fn reachable_stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Step { piece, by, push } => {
                let (piece, by) = (self.piece(piece), self.item(by));
                self.step(&piece, by, push.as_ref().into());
            }
            StmtKind::Slide { pieces, by } => self.scoped(|lower| {
                let (pieces, by) = (lower.list(pieces), lower.item(by));
                lower.slide(&pieces, by);
            }),
            StmtKind::Stop => {
                let (piece, stopped) =
                    (self.reactor.clone().expect("`stop` is in a reaction"), self.code.constant(1));
                self.write(&piece, Column::Stopped, stopped);
            }
            StmtKind::Put { piece, at } => {
                let (piece, at) = (self.piece(piece), self.item(at));
                self.put(&piece, at);
            }
            StmtKind::Add { kind, fields, at } => self.add(*kind, fields, at),
            StmtKind::Remove(pieces) => self.scoped(|lower| lower.remove(pieces)),
            StmtKind::SetTile { cell, tile, value } => {
                let (cell, value) =
                    (self.item(cell), value.as_ref().map(|value| self.number(value)));
                self.set_tile(cell, *tile, value);
            }
            StmtKind::SetVar { var, indexes, value } => {
                let (entry, value) = (self.entry(*var, indexes), self.item(value));
                let place = self.place_in(DomainId::Var(*var), value);
                self.write_field(self.plan.vars[var.0].entries, entry, place);
            }
            StmtKind::SetField { piece, field, value } => {
                let (piece, value) = (self.piece(piece), self.item(value));
                for &kind in &piece.kinds {
                    self.when_of(&piece, &[kind], |lower, piece| {
                        let place = lower.place_in(
                            DomainId::Field(kind, lower.rules.kinds[kind.0].field_index(*field)),
                            value,
                        );
                        lower.write(piece, Column::Field(*field), place);
                    });
                }
            }
            StmtKind::Let(local, value) => {
                let value = match self.value(value) {
                    Value::Many(list) => Value::Many(self.frozen(&list)),
                    one => one,
                };
                self.bind(*local, value);
            }
            StmtKind::Require(test) => {
                let holds = self.truth(test);
                self.code.jump_unless(holds, self.failed);
            }
            StmtKind::Charge(amount) => {
                let amount = self.number(amount);
                self.charge(amount);
            }
            StmtKind::Lose => self.code.jump(self.lost),
            StmtKind::Try(first, second) => {
                self.attempt(|lower| lower.block(first), |lower| lower.block(second))
            }
            StmtKind::If(test, then, otherwise) => {
                let test = self.truth(test);
                self.either(test, |lower, holds| lower.block(if holds { then } else { otherwise }));
            }
            StmtKind::For { selection, order, body } => {
                self.scoped(|lower| lower.for_loop(selection, order.as_ref(), body))
            }
            StmtKind::Repeat(times, body) => {
                let passes = List {
                    ty: Type::Number,
                    members: Members::Range(self.code.constant(1), self.number(times)),
                };
                self.each(&passes, (Passes::Write, size_of(body)), &mut |lower, _| {
                    lower.pass(body)
                });
            }
            StmtKind::While(test, body) => self.looped(u64::MAX, Passes::Write, |lower, exit| {
                let holds = lower.truth(test);
                lower.code.jump_unless(holds, exit);
                lower.pass(body);
            }),
            StmtKind::Settle(body) => self.scoped(|lower| lower.settle(body)),
        }
    }

    pub(super) fn charge(&mut self, amount: Val) {
        let is_negative = self.code.lt(amount, 0);
        self.fault_if(is_negative);
        let (amount, charged) =
            (self.code.assume(amount, Range::new(0, i64::MAX)), self.reg(Held::Charged));
        let total = self.checked(Bin::Add, self.code.get(charged), amount);
        self.code.set(charged, total);
    }

    fn pass(&mut self, body: &[Stmt]) {
        self.spend(STEP);
        self.block(body);
    }

    fn put(&mut self, piece: &Piece, at: Item) {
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
    fn is_blocked_at(&mut self, piece: &Piece, at: Item) -> Val {
        if !self.are_shaped(&piece.kinds) {
            return self.is_closed_to(piece, at, true);
        }
        let (shapes, shape, size) = (
            self.plan.shapes,
            self.read(piece, Column::Shape),
            self.extent(piece, Table::ShapeSizes),
        );
        let first = self.first_offset(shape);
        let blocked = self.code.reg(0, Range::TRUTH);
        self.count_up(size, Passes::Read, |lower, nth| {
            let entry = lower.code.add(first, nth);
            let reach = Range::new(-(shapes.largest as i64), shapes.largest as i64);
            let [a, b] =
                [false, true].map(|cols| lower.look_up(Table::ShapeVectors { cols }, entry, reach));
            let offset = lower.pair(a, b);
            let cell = lower.shifted(at, offset);
            let is_closed = lower.is_closed_to(piece, cell, true);
            let so_far = lower.code.or(lower.code.get(blocked), is_closed);
            lower.code.set(blocked, so_far);
        });
        self.code.release(blocked)
    }

    fn expect_room(&mut self, kind: KindId) {
        let (count, most) =
            (self.count(&List::pieces(&[kind], false)), self.constant(Constant::Most(kind)));
        let is_full = self.code.le(most, count);
        self.fault_if(is_full);
    }

    fn add(&mut self, kind: KindId, given: &[Option<Expr>], at: &Expr) {
        let (declared, pool) = (&self.rules.kinds[kind.0], self.pool(kind));
        let mut columns = vec![
            (Column::Shape, self.code.constant(0)),
            (Column::Value, self.code.constant(declared.values[0])),
        ];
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
        let (at, used) = (self.item(at), self.holding(Held::Used(kind)));
        let slot = self.code.add(used, pool.first as i64);
        let is_closed = self.is_closed_to(&Piece { slot, kinds: vec![kind] }, at, false);
        self.fail_if(is_closed);
        self.expect_room(kind);
        let has_no_slot = self.code.le(pool.capacity as i64, used);
        self.leave_if(has_no_slot, Status::Fault);

        let (piece, more) = (self.piece_in(slot, &[kind]), self.code.add(used, 1));
        let more = self.code.assume(more, Range::new(1, pool.capacity as i64));
        self.code.set(self.reg(Held::Used(kind)), more);
        columns.into_iter().for_each(|(column, value)| self.write(&piece, column, value));
        let (nowhere, to) = (self.code.constant(Grid::GONE), self.cell_at(at.index).index);
        self.land(&piece, nowhere, to);
    }

    fn remove(&mut self, pieces: &Expr) {
        let (list, nowhere) = (self.list(pieces), self.code.constant(Grid::GONE));
        self.each_in_any_order(&list, (Passes::Write, 4), &mut |lower, member| {
            let piece = lower.piece_in(member.a, list.ty.kinds());
            let from = lower.read(&piece, Column::Place);
            lower.relocate(&piece, from, nowhere);
        });
    }

    fn for_loop(&mut self, selection: &Selection, order: Option<&Order>, body: &[Stmt]) {
        let (list, size) = (self.list(&selection.list), size_of(body) + 1);
        let is_unordered =
            order.is_none() && self.analysis.passes_are_independent(self.rules, selection, body);
        let mut run = |lower: &mut Self, member: Item| {
            let mut is_there = lower.code.constant(1);
            if let Type::Piece(kinds) = &list.ty {
                let piece = lower.piece_in(member.a, kinds);
                is_there = lower.is_present(&piece);
            }
            lower.bind(selection.local, Value::One(member));
            lower.when(is_there, |lower| lower.pass(body));
        };

        // Members need not be listed first if no pass can change which they are.
        let writes = self.analysis.effects(self.rules, body.iter().map(Node::Stmt)).writes;
        let is_steady = match (&list.members, &selection.filter) {
            (Members::Tiles { .. }, _) if writes.contains(&Part::Tiles) => false,
            (Members::Pieces { .. }, filter) => {
                self.takes(FastPath::UnorderedLoop, is_unordered && filter.is_none())
            }
            (_, Some(filter)) => {
                let reads = self.analysis.effects(self.rules, [Node::Expr(filter)]).reads;
                let applies =
                    order.is_none() && self.is_lenient(selection) && reads.is_disjoint(&writes);
                self.takes(FastPath::FilterInLoop, applies)
            }
            (_, None) => true,
        };
        if order.is_none() && is_steady {
            return self.each_in_any_order(&list, (Passes::Write, size), &mut |lower, member| {
                let skip = lower.code.label();
                lower.presuming_no_fault(selection, |lower| lower.admit(selection, member, skip));
                run(lower, member);
                lower.code.bind(skip);
            });
        }
        let members = self.loop_members(&list, selection, order);
        self.each(&members, (Passes::Write, size), &mut run);
    }

    fn loop_members(&mut self, list: &List, selection: &Selection, order: Option<&Order>) -> List {
        let toward = if let Some(Order::Toward(by)) = order { Some(self.item(by)) } else { None };
        let key = if let Some(Order::By(key)) = order { Some(key) } else { None };
        let size = 4 + selection
            .filter
            .iter()
            .chain(key)
            .map(|expr| Node::Expr(expr).size())
            .sum::<usize>();
        let ranges = order.map(|_| {
            toward.filter(|_| list.ty != Type::Cell).map_or(Range::ANY, |by| self.lag_range(by))
        });
        self.gathered(list, ranges.as_slice(), size, &mut |lower, member, skip| {
            lower.admit(selection, member, skip);
            Vec::from_iter(match (key, toward, &list.ty) {
                (Some(key), ..) => Some(lower.number(key)),
                (_, Some(by), Type::Piece(kinds)) => {
                    let piece = lower.piece_in(member.a, kinds);
                    Some(lower.lag(&piece, by))
                }
                (_, by, _) => by.map(|by| lower.lag_of_cell(member, by)),
            })
        })
    }

    /// Packs the state before and after each pass, since that is what merges interchangeable pieces.
    fn settle(&mut self, body: &[Stmt]) {
        let (words, whole) = (self.code.constant(self.plan.words as i64), Fields::default());
        self.pack(|_| true);
        self.looped(u64::MAX, Passes::Write, |lower, exit| {
            let found = lower.begin_records(Packer::new(&[Range::ANY]), words);
            lower.count_up(words, Passes::Read, |lower, word| {
                let value = lower.read_word(whole, word);
                lower.append(&found, &[value]);
            });
            let found = lower.end_records(found);
            lower.pass(body);
            lower.pack(|_| true);
            let changed = lower.code.label();
            lower.count_up(words, Passes::Read, |lower, word| {
                let (old, new) = (lower.record(&found, word)[0], lower.read_word(whole, word));
                let differs = lower.code.ne(old, new);
                lower.code.jump_if(differs, changed);
            });
            lower.code.jump(exit);
            lower.code.bind(changed);
        });
    }
}
