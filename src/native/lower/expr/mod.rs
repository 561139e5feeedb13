//! Expressions that give one value. Operands are built in the interpreter's order, and each check
//! that it makes is built too, unless ranges show that it cannot fail.

mod arithmetic;
mod folds;
mod overlap;
mod remembered;

use super::{Item, Lower, Occupant, PieceRef, Value};
use crate::interpret::with_stack;
use crate::ir::{Binary, Expr, ExprKind, Fold, Type, Unary};
use crate::layout::compact::{Column, Constant, DomainId, Table, VarPlan};
use crate::native::scalar::{Bin, Range, Val};

impl Lower<'_> {
    pub fn value(&mut self, expr: &Expr) -> Value {
        if let Type::List(_) = expr.ty {
            Value::Many(self.list(expr))
        } else {
            Value::One(self.item(expr))
        }
    }

    /// A number, a truth or an enum value.
    pub fn number(&mut self, expr: &Expr) -> Val {
        self.item(expr).a
    }

    pub fn truth(&mut self, expr: &Expr) -> Val {
        let value = self.number(expr);
        self.code.assume(value, Range::TRUTH)
    }

    pub fn piece(&mut self, expr: &Expr) -> PieceRef {
        let slot = self.number(expr);
        self.piece_in(slot, expr.ty.kinds())
    }

    pub fn item(&mut self, expr: &Expr) -> Item {
        with_stack(|| {
            self.scoped(|lower| match expr.ty.is_list() {
                true => {
                    let list = lower.list(expr);
                    lower.as_item(&list)
                }
                false => lower.freeing_kept(|lower| lower.compound_item(expr)),
            })
        })
    }

    /// It gives a list only for the forms that take one out of another, or out of a param.
    pub fn compound_item(&mut self, expr: &Expr) -> Item {
        let number = match &expr.kind {
            ExprKind::Const(value) => {
                let item = self.vector(*value);
                return if expr.ty == Type::Cell { self.cell(item.a, item.b) } else { item };
            }
            ExprKind::Local(local) | ExprKind::Temporary(local) => {
                return self.named_item(self.scope.local(*local), &expr.ty);
            }
            ExprKind::Data(param) => return self.data(*param, &expr.ty),
            ExprKind::Layers => self.constant(Constant::Layers),
            ExprKind::Trap(_) => {
                self.fault();
                self.code.constant(0)
            }
            ExprKind::Fold(Fold::Accumulate(so_far), selection, Some(term)) => {
                return self.accumulated(*so_far, selection, term);
            }
            ExprKind::Param(param) => self.constant(Constant::Param(*param)),
            ExprKind::Rows => self.constant(Constant::Rows),
            ExprKind::Cols => self.constant(Constant::Cols),
            ExprKind::Single(kind) => self.code.constant(self.pool(*kind).first as i64),
            ExprKind::Var(var, indexes) => {
                let entry = self.entry(*var, indexes);
                let place = match self.plan.vars[var.0] {
                    VarPlan { data: Some(_), entries, .. } => {
                        self.look_up(Table::Entries(*var), entry, Range::of_bits(entries.width))
                    }
                    VarPlan { entries, .. } => self.read_field(entries, entry),
                };
                return self.value_at(DomainId::Var(*var), place, &expr.ty);
            }
            ExprKind::Field(piece, field) => {
                let piece = self.piece(piece);
                self.expect_known(&piece);
                return self.by_kind(&piece, |lower, piece| {
                    let place = lower.read(piece, Column::Field(*field));
                    lower.value_at(lower.field_domain(piece.kinds[0], *field), place, &expr.ty)
                });
            }
            ExprKind::Unary(op, operand) => return self.unary(*op, operand),
            ExprKind::Binary(op, left, right) => return self.binary(*op, left, right, &expr.ty),
            ExprKind::Fold(fold, selection, term) => {
                let fold = |lower: &mut Self| lower.fold(*fold, selection, term.as_deref());
                return self.remembered(expr, selection, fold);
            }
            ExprKind::If(test, then, otherwise) => {
                let (test, mut item_regs) = (self.truth(test), self.item_regs());
                self.either(test, |lower, holds| {
                    let item = lower.item(if holds { then } else { otherwise });
                    lower.set_item_regs(&mut item_regs, item);
                });
                return self.release_item_regs(item_regs);
            }
            ExprKind::Let(local, value, body) => {
                let value = self.value(value);
                self.scope.bind(*local, value);
                return self.item(body);
            }
            ExprKind::Was(operand) => return self.at_time(true, |lower| lower.item(operand)),
            other => unreachable!("{other:?} is a list"),
        };
        self.single(number)
    }

    fn unary(&mut self, op: Unary, operand: &Expr) -> Item {
        let number = match op {
            Unary::IsEmpty => self.is_empty(operand),
            Unary::Outside => {
                let cells = self.members(operand);
                self.any_member(&cells, 1, &mut |lower, cell| {
                    let is_inside = lower.is_inside(cell);
                    lower.code.not(is_inside)
                })
            }
            Unary::Not => {
                let truth = self.truth(operand);
                self.code.not(truth)
            }
            _ if matches!(operand.ty, Type::Piece(_)) => return self.of_piece(op, operand),
            _ => {
                let item = self.item(operand);
                let (a, b) = match op {
                    Unary::Neg => (self.negate(item.a), self.negate(item.b)),
                    Unary::Cw => return self.turned_clockwise(item),
                    Unary::Ccw => return self.turned_counterclockwise(item),
                    _ => (self.measure(op, item), self.code.constant(0)),
                };
                return self.pair(a, b);
            }
        };
        self.single(number)
    }

    fn measure(&mut self, op: Unary, item: Item) -> Val {
        match op {
            Unary::Abs => self.abs(item.a),
            Unary::Sign => self.sign(item.a),
            Unary::Ones => self.code.count_ones(item.a),
            Unary::Row => item.a,
            Unary::Col => item.b,
            Unary::TileValue => self.tile_value(item),
            Unary::Free => {
                let (is_solid, Occupant { is_taken, .. }) =
                    (self.is_solid(item), self.find_at(&self.rules.solid_kinds(), item, None));
                let is_blocked = self.code.or(is_solid, is_taken);
                self.code.not(is_blocked)
            }
            _ => unreachable!("{op:?} gives no number"),
        }
    }

    fn of_piece(&mut self, op: Unary, operand: &Expr) -> Item {
        let piece = self.piece(operand);
        let number = match op {
            Unary::Cell => {
                let place = self.placed(&piece);
                return self.cell_at(place);
            }
            Unary::Height => self.extent(&piece, Table::ShapeHeights),
            Unary::Width => self.extent(&piece, Table::ShapeWidths),
            Unary::PieceValue => self.read_oldest(&piece, Column::Value),
            Unary::IsGone => {
                let is_newer = self.is_newer(&piece);
                self.or_else(is_newer, |lower| {
                    let is_present = lower.is_present(&piece);
                    lower.code.not(is_present)
                })
            }
            _ => unreachable!("{op:?} takes no piece, or gives a list"),
        };
        self.single(number)
    }

    fn binary(&mut self, op: Binary, left: &Expr, right: &Expr, ty: &Type) -> Item {
        let number = match op {
            Binary::And | Binary::Or => {
                let first = self.truth(left);
                if op == Binary::And {
                    self.and_then(first, |lower| lower.truth(right))
                } else {
                    self.or_else(first, |lower| lower.truth(right))
                }
            }
            Binary::On => self.share_a_cell(left, right),
            Binary::In => {
                let (item, list) = (self.item(left), self.list(right));
                self.contains(&list, item, left.ty.kinds())
            }
            Binary::Find => {
                let (list, item) = (self.list(left), self.item(right));
                self.find(&list, item)
            }
            Binary::Eq | Binary::Ne if left.ty.is_list() => {
                let (one, other) = (self.item(left), self.item(right));
                let are_same = self.are_same(one, other, &left.ty);
                self.code.xor(are_same, i64::from(op == Binary::Ne))
            }
            Binary::Index => {
                let list = self.list(left);
                let (list, index) = (self.indexable(&list), self.number(right));
                let len = self.max_len(&list);
                let is_there = self.code.below(index, len);
                self.fault_unless(is_there);
                let index =
                    self.code.assume(index, Range::new(0, (self.code.range(len).high - 1).max(0)));
                return self.member(&list, index);
            }
            Binary::Blocked | Binary::Room => {
                let (piece, by) = (self.piece(left), self.item(right));
                self.expect_known(&piece);
                if op == Binary::Room { self.room(&piece, by) } else { self.is_blocked(&piece, by) }
            }
            _ => {
                let (a, b) = (self.item(left), self.item(right));
                let is_swapped = op == Binary::Mul && right.ty == Type::Vector
                    || op == Binary::Add && right.ty == Type::Cell;
                let (a, b) = if is_swapped { (b, a) } else { (a, b) };
                match op {
                    Binary::Add | Binary::Sub | Binary::Mul | Binary::Pair => {
                        return self.combine(op, a, b, ty);
                    }
                    _ => self.calculate(op, a, b, left.ty == Type::Cell),
                }
            }
        };
        self.single(number)
    }

    /// In a product, the second factor is a number. In a sum that is a cell, the first term is one.
    fn combine(&mut self, op: Binary, left: Item, right: Item, ty: &Type) -> Item {
        let (a, b) = match op {
            Binary::Add => {
                (self.checked(Bin::Add, left.a, right.a), self.checked(Bin::Add, left.b, right.b))
            }
            Binary::Sub => {
                (self.checked(Bin::Sub, left.a, right.a), self.checked(Bin::Sub, left.b, right.b))
            }
            Binary::Mul => {
                (self.checked(Bin::Mul, left.a, right.a), self.checked(Bin::Mul, left.b, right.a))
            }
            _ => (left.a, right.a),
        };
        match (ty, op) {
            // The checker has said how a sum wraps.
            (Type::Cell, _) if self.rules.lattice.wraps() => self.cell(a, b),
            (Type::Cell, Binary::Add) => self.shifted(left, right),
            (Type::Cell, Binary::Sub) => {
                let back = self.opposite(right);
                self.shifted(left, back)
            }
            (Type::Cell, _) => self.cell(a, b),
            _ => self.pair(a, b),
        }
    }

    fn calculate(&mut self, op: Binary, left: Item, right: Item, are_cells: bool) -> Val {
        let (a, b) = (left.a, right.a);
        match op {
            Binary::Div => self.quotient(a, b),
            Binary::Mod => self.remainder(a, b),
            Binary::BitAnd => self.code.and(a, b),
            Binary::BitOr => self.code.or(a, b),
            Binary::BitXor => self.code.xor(a, b),
            Binary::Shl | Binary::Shr => self.shift(a, b, op == Binary::Shl),
            Binary::Min => self.code.min(a, b),
            Binary::Max => self.code.max(a, b),
            Binary::Eq => self.are_equal(left, right, are_cells),
            Binary::Ne => {
                let are_equal = self.are_equal(left, right, are_cells);
                self.code.not(are_equal)
            }
            Binary::Lt => self.code.lt(a, b),
            Binary::Le => self.code.le(a, b),
            Binary::Gt => self.code.lt(b, a),
            Binary::Ge => self.code.le(b, a),
            Binary::Distance => self.distance_between(left, right),
            _ => unreachable!("{op:?} gives no number"),
        }
    }
}
