//! Checks binary operators.

use super::build::{alone, nth, op, retyped};
use super::checker::Checker;
use super::problem::{Forbidden, ProblemKind, Sort};
use super::value::{Operand, binary, covered, list_of, node, unary};
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{Binary, Expr, ExprKind, Type, Unary};
use crate::syntax::ast::{self, Operator};

type Rest<'a> = &'a [(Operator, ast::Expr<'a>)];

impl<'a> Checker<'a> {
    pub fn chain(&mut self, first: &'a ast::Expr<'a>, rest: Rest<'a>, span: Span) -> Checked<Expr> {
        match rest[0].0 {
            Operator::And => self.logic(Binary::And, first, rest, span),
            Operator::Or => self.logic(Binary::Or, first, rest, span),
            _ => self.deeper(rest.len() - 1, span, |checker| checker.leftwards(first, rest)),
        }
    }

    fn logic(
        &mut self,
        operator: Binary,
        first: &'a ast::Expr<'a>,
        rest: Rest<'a>,
        span: Span,
    ) -> Checked<Expr> {
        let operands = std::iter::once(first).chain(rest.iter().map(|(_, operand)| operand));
        let levels = rest.len().ilog2() as usize;
        let operands =
            self.deeper(levels, span, |checker| checker.each(operands, Self::condition))?;
        let spans: Vec<_> =
            [first.span].into_iter().chain(rest.iter().map(|(_, operand)| operand.span)).collect();
        Ok(balanced(operator, operands, &spans))
    }

    /// A chain that is joined from the left.
    fn leftwards(&mut self, first: &'a ast::Expr<'a>, rest: Rest<'a>) -> Checked<Expr> {
        let (mut left, rest) = match rest {
            [(Operator::At, cell), rest @ ..] => {
                (self.pieces_at(first, cell).map(Operand::from), rest)
            }
            _ => (self.operand(first), rest),
        };
        for (operator, right) in rest {
            let span = first.span.to(right.span);
            let joined = if *operator == Operator::On {
                self.on(left, right, span)
            } else {
                match (left, self.operand(right)) {
                    (Ok(left), Ok(right)) => self.operate(*operator, [left, right], span),
                    _ => Err(Reported),
                }
            };
            left = joined.map(Operand::from);
        }
        Ok(left?.expr)
    }

    fn pieces_at(&mut self, kind: &'a ast::Expr<'a>, cell: &'a ast::Expr<'a>) -> Checked<Expr> {
        let span = kind.span.to(cell.span);
        let kinds = match kind.kind {
            ast::ExprKind::Name(name) if !self.names_a_value(name) => {
                self.piece_kinds(name).map(|kinds| (kinds, None))
            }
            _ => self.operand(kind).and_then(|among| match among.has_pieces() && among.is_list() {
                true => Ok((among.ty().kinds().to_vec(), Some(among.expr))),
                false => self.fail(kind.span, ProblemKind::AtNeedsKind),
            }),
        };
        let cell = match self.operand(cell)? {
            list if list.is_list() => self.fail(list.span, ProblemKind::AtList),
            cell => self.coerce(cell, &Type::Cell),
        };
        let (kinds, among) = kinds?;
        self.allow(Forbidden::Board, span)?;
        let ty = list_of(Type::Piece(kinds.clone()));
        let all = node(ExprKind::PiecesAt(kinds, Box::new(cell?)), ty, span);
        let Some(among) = among else { return Ok(all) };
        Ok(self.with([among], |checker, [among]| {
            checker
                .joined_where(all, |_, piece| (op(piece, Binary::In, among), alone(piece.clone())))
        }))
    }

    pub fn on(
        &mut self,
        left: Checked<Operand>,
        right: &'a ast::Expr<'a>,
        span: Span,
    ) -> Checked<Expr> {
        let left = left.and_then(|left| self.as_place(left));
        let is_outside = matches!(right.kind, ast::ExprKind::Name(name) if name.text == "outside");
        if is_outside && !self.is_declared("outside") {
            self.allow(Forbidden::Board, span)?;
            return Ok(unary(Unary::Outside, covered(left?.into()), Type::Bool, span));
        }
        let right = self.place(right);
        Ok(binary(Binary::On, left?, right?, Type::Bool, span))
    }

    pub fn place(&mut self, expr: &'a ast::Expr<'a>) -> Checked<Expr> {
        let operand = self.operand(expr)?;
        self.as_place(operand)
    }

    /// Applies an operator that needs nothing but the values of its sides.
    pub fn operate(
        &mut self,
        operator: Operator,
        sides: [Operand; 2],
        span: Span,
    ) -> Checked<Expr> {
        let (operator, ty) = match operator {
            Operator::Eq => return self.equality(Binary::Eq, sides, span),
            Operator::Ne => return self.equality(Binary::Ne, sides, span),
            Operator::In => return self.membership(sides, span),
            Operator::Add if sides.iter().all(is_listable) => return self.join(sides, span),
            Operator::Sub if sides.iter().all(Operand::is_list) => {
                let ty = list_of(self.common_member(&sides)?);
                let [list, others] = sides.map(|side| self.coerce(side, &ty));
                return Ok(self.without(retyped(list?, ty), others?));
            }
            Operator::BitAnd | Operator::BitOr | Operator::BitXor
                if sides.iter().any(|side| *side.ty() == Type::Bool) =>
            {
                return self.wrong_sides(operator, &sides, span);
            }
            Operator::Add | Operator::Sub | Operator::Mul => {
                return self.arithmetic(operator, sides, span);
            }
            Operator::Div => (Binary::Div, Type::Number),
            Operator::Mod => (Binary::Mod, Type::Number),
            Operator::BitAnd => (Binary::BitAnd, Type::Number),
            Operator::BitOr => (Binary::BitOr, Type::Number),
            Operator::BitXor => (Binary::BitXor, Type::Number),
            Operator::Shl => (Binary::Shl, Type::Number),
            Operator::Shr => (Binary::Shr, Type::Number),
            Operator::Lt => (Binary::Lt, Type::Bool),
            Operator::Le => (Binary::Le, Type::Bool),
            Operator::Gt => (Binary::Gt, Type::Bool),
            Operator::Ge => (Binary::Ge, Type::Bool),
            Operator::Range => (Binary::Range, list_of(Type::Number)),
            Operator::At => return self.fail(sides[0].span, ProblemKind::AtNeedsKind),
            Operator::And | Operator::Or | Operator::On => {
                unreachable!("these operators check their own sides")
            }
        };
        match sides[0].ty() {
            Type::Char if operator == Binary::Range => {
                self.alike(operator, sides, &Type::Char, list_of(Type::Char), span)
            }
            Type::Char if ty == Type::Bool => self.alike(operator, sides, &Type::Char, ty, span),
            _ => self.alike(operator, sides, &Type::Number, ty, span),
        }
    }

    /// Applies an operator whose sides have one type.
    fn alike(
        &mut self,
        operator: Binary,
        sides: [Operand; 2],
        side_type: &Type,
        ty: Type,
        span: Span,
    ) -> Checked<Expr> {
        let [left, right] = sides;
        let left = self.coerce(left, side_type)?;
        Ok(binary(operator, left, self.coerce(right, side_type)?, ty, span))
    }

    fn equality(&mut self, operator: Binary, sides: [Operand; 2], span: Span) -> Checked<Expr> {
        // A kind is hardly ever meant as a list in its order.
        let is_refused = |side: &&Operand| {
            side.is_list()
                && (!sides.iter().all(Operand::is_list)
                    || matches!(side.expr.kind, ExprKind::Tiles(_) | ExprKind::Pieces(_)))
        };
        if let Some(list) = sides.iter().find(is_refused) {
            return self.fail(list.span, ProblemKind::ListCompared(self.sort_of(list)));
        }
        let member = self.common_member(&sides)?;
        let ty = if sides[0].is_list() { list_of(member) } else { member };
        self.alike(operator, sides, &ty, Type::Bool, span)
    }

    fn join(&mut self, sides: [Operand; 2], span: Span) -> Checked<Expr> {
        let ty = list_of(self.common_member(&sides)?);
        self.grow_by_copy(ty.kinds().len(), span)?;
        self.alike(Binary::Join, sides, &ty, ty.clone(), span)
    }

    fn membership(&mut self, sides: [Operand; 2], span: Span) -> Checked<Expr> {
        let [member, list] = self.member_and_list(sides, span)?;
        Ok(binary(Binary::In, member, list, Type::Bool, span))
    }

    /// A value, and a list in which it may be sought.
    pub fn member_and_list(
        &mut self,
        [member, list]: [Operand; 2],
        span: Span,
    ) -> Checked<[Expr; 2]> {
        if member.is_list() && (list.is_empty_list() || list.ty().member().is_list()) {
            let member = Operand { span: member.span, ..alone(member.expr).into() };
            let sides = [list, member];
            let ty = list_of(self.common_member(&sides)?);
            let [list, member] = sides.map(|side| self.coerce(side, &ty));
            return Ok([nth(member?, 0), list?]);
        }
        if member.is_list() || (list.has_pieces() && member.ty().member() == &Type::Cell) {
            return self.wrong_sides(Operator::In, &[member, list], span);
        }
        if !is_listable(&list) {
            return self.mismatch(&list, Sort::AnyList);
        }
        let sides = [list, member];
        let ty = self.common_member(&sides)?;
        let [list, member] = sides;
        Ok([self.coerce(member, &ty)?, self.coerce(list, &list_of(ty))?])
    }

    fn arithmetic(&mut self, operator: Operator, sides: [Operand; 2], span: Span) -> Checked<Expr> {
        use Operator::{Add, Mul, Sub};
        use Type::{Cell, Char, Number, Vector};
        let [left, right] = sides
            .each_ref()
            .map(|side| if side.is_piece() || side.is_footprint { &Cell } else { side.ty() });
        let ty = match (operator, left, right) {
            (_, Number, Number) | (Sub, Char, Char) => Number,
            (Add | Sub, Char, Number) => Char,
            (Add | Sub, Vector, Vector) | (Sub, Cell, Cell) => Vector,
            (Mul, Number, Vector) | (Mul, Vector, Number) => Vector,
            (Add | Sub, Cell, Vector) | (Add, Vector, Cell) => Cell,
            _ => return self.wrong_sides(operator, &sides, span),
        };
        let operator = match operator {
            Add => Binary::Add,
            Sub => Binary::Sub,
            _ => Binary::Mul,
        };
        let [left, right] = sides.map(|side| self.one(side).expr);
        let result = binary(operator, left, right, ty, span);
        Ok(if result.ty == Cell { self.wrapped(result) } else { result })
    }

    fn wrong_sides<T>(
        &mut self,
        operator: Operator,
        sides: &[Operand; 2],
        span: Span,
    ) -> Checked<T> {
        let sides = sides.each_ref().map(|side| (side.span, self.sort_of(side)));
        self.fail(span, ProblemKind::WrongSides { operator, sides })
    }
}

fn is_listable(operand: &Operand) -> bool {
    matches!(operand.ty(), Type::List(_) | Type::Piece(_))
}

/// Joins conditions into a tree of the least depth. `and` and `or` mean the same however they are
/// bracketed, early stops included.
fn balanced(operator: Binary, mut operands: Vec<Expr>, spans: &[Span]) -> Expr {
    if operands.len() == 1 {
        return operands.remove(0);
    }
    let middle = operands.len().div_ceil(2);
    let right = balanced(operator, operands.split_off(middle), &spans[middle..]);
    let left = balanced(operator, operands, &spans[..middle]);
    binary(operator, left, right, Type::Bool, spans[0].to(spans[spans.len() - 1]))
}
