//! Statements. Each changes the state in place and, if it fails, jumps to where that is undone.
//! A new statement gets an arm in [`Lower::reachable_stmt`].

mod call;
mod collision;
mod loops;
mod placement;
mod react;
mod slide;
mod step;

pub use call::{OutlinedReaction, reaction_function};

use super::{List, LoopKind, Lower, Members, StateReg, Value};
use crate::interpret::with_stack;
use crate::ir::{Node, Stmt, StmtKind, Type};
use crate::layout::compact::{Column, DomainId, Table};
use crate::native::scalar::{Bin, Range, Val};

pub fn size_of(block: &[Stmt]) -> usize {
    block.iter().map(|stmt| Node::Stmt(stmt).size()).sum()
}

impl Lower<'_> {
    pub fn block(&mut self, block: &[Stmt]) {
        let run = |lower: &mut Self| {
            lower.scoped(|lower| {
                lower.with_temporaries(|lower| block.iter().for_each(|stmt| lower.stmt(stmt)))
            })
        };
        let assigns_list =
            |stmt: &&Stmt| matches!(&stmt.kind, StmtKind::Assign(_, value) if value.ty.is_list());
        let lets_list_out = self.kept.is_some()
            && Node::stmts_within(block.iter().map(Node::Stmt)).iter().any(assigns_list);
        if lets_list_out { run(self) } else { self.freeing_kept(run) }
    }

    pub fn stmt(&mut self, stmt: &Stmt) {
        // What follows a `let` counts on its name, even in code that is to be thrown away.
        let is_let = matches!(stmt.kind, StmtKind::Let(..) | StmtKind::Declare(..));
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
            StmtKind::StepAll { pieces, by, push } => self.scoped(|lower| {
                let (pieces, by) = (lower.list(pieces), lower.item(by));
                lower.step_all(&pieces, by, push.as_ref().into());
            }),
            StmtKind::Rotate(piece) => {
                let piece = self.piece(piece);
                for &kind in
                    piece.kinds.iter().filter(|&&kind| self.layout.changes(kind, Column::Shape))
                {
                    self.when_of(&piece, &[kind], |lower, piece| {
                        let (shape, shapes) = (
                            lower.read(piece, Column::Shape),
                            lower.column_range(kind, Column::Shape),
                        );
                        let turned = lower.look_up(Table::TurnedShapes, shape, shapes);
                        lower.write(piece, Column::Shape, turned);
                    });
                }
            }
            StmtKind::SetValue { piece, value } => {
                let (piece, value) = (self.piece(piece), self.item(value));
                for &kind in &piece.kinds {
                    self.when_of(&piece, &[kind], |lower, piece| {
                        let value = lower.piece_value(kind, value);
                        lower.write(piece, Column::Value, value);
                    });
                }
            }
            StmtKind::Declare(local, first) => {
                let first = self.item(first);
                let regs = self.variable(first);
                self.scope.temporaries.extend(regs);
                self.scope.bind(*local, Value::Variable(regs));
            }
            StmtKind::Assign(local, value) => {
                let value = self.item(value);
                let Value::Variable(regs) = self.scope.local(*local) else {
                    unreachable!("only a temporary is assigned")
                };
                self.set_variable(regs, value);
            }
            StmtKind::Slide { pieces, by } => self.scoped(|lower| {
                let (pieces, by) = (lower.list(pieces), lower.item(by));
                lower.slide(&pieces, by);
            }),
            StmtKind::Stop => {
                let (piece, stopped) = (self.scope.reactor(), self.code.constant(1));
                self.write(&piece, Column::Stopped, stopped);
            }
            StmtKind::Put { piece, at } => {
                let (piece, at) = (self.piece(piece), self.item(at));
                self.put(&piece, at);
            }
            StmtKind::Add { kind, value, fields, at } => {
                self.add(*kind, value.as_ref(), fields, at.as_ref())
            }
            StmtKind::Remove(pieces) => self.scoped(|lower| lower.remove(pieces)),
            StmtKind::SetTile { cell, tile, value } => {
                let (cell, value) =
                    (self.item(cell), value.as_ref().map(|value| self.number(value)));
                self.set_tile(cell, *tile, value);
            }
            StmtKind::Cycle { cells, by } => self.scoped(|lower| {
                let (cells, by) = (lower.list(cells), lower.number(by));
                lower.cycle(&cells, by);
            }),
            StmtKind::SetVar { var, indexes, value } => {
                let (entry, value) = (self.entry(*var, indexes), self.item(value));
                let place = self.place_in(DomainId::Var(*var), value);
                self.write_field(self.plan.vars[var.0].entries, entry, place);
            }
            StmtKind::SetField { piece, field, value } => {
                let (piece, value) = (self.piece(piece), self.item(value));
                for &kind in &piece.kinds {
                    self.when_of(&piece, &[kind], |lower, piece| {
                        let place = lower.place_in(lower.field_domain(kind, *field), value);
                        lower.write(piece, Column::Field(*field), place);
                    });
                }
            }
            StmtKind::Let(local, value) => {
                let value = match self.value(value) {
                    Value::Many(list) => Value::Many(self.frozen(&list)),
                    one => one,
                };
                self.scope.bind(*local, value);
            }
            StmtKind::Require(test) => {
                let holds = self.truth(test);
                self.code.jump_unless(holds, self.exits.failed());
            }
            StmtKind::Charge(amount) => {
                let amount = self.number(amount);
                self.charge(amount);
            }
            StmtKind::Lose => self.code.jump(self.exits.lost()),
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
                self.each(&passes, LoopKind::Write, size_of(body), &mut |lower, _| {
                    lower.pass(body)
                });
            }
            StmtKind::While(test, body) => self.looped(u64::MAX, LoopKind::Write, |lower, exit| {
                let holds = lower.truth(test);
                lower.code.jump_unless(holds, exit);
                lower.pass(body);
            }),
            StmtKind::Settle(body) => self.scoped(|lower| lower.settle(body)),
        }
    }

    pub fn charge(&mut self, amount: Val) {
        let is_negative = self.code.lt(amount, 0);
        self.fault_if(is_negative);
        let (amount, charged) = (
            self.code.assume(amount, Range::new(0, i64::MAX)),
            self.registers.reg(StateReg::Charged),
        );
        let total = self.checked(Bin::Add, self.code.get(charged), amount);
        self.code.set(charged, total);
    }
}
