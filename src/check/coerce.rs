//! Makes an operand fit the type that its place needs.

use super::Checked;
use super::build::{choose, within};
use super::checker::Checker;
use super::declare::sorted;
use super::problem::{ProblemKind, Sort};
use super::value::{Operand, Value, constants, list_of, listed, node, unary};
use crate::diagnostic::Span;
use crate::ir::{Expr, ExprKind, Fold, Scalar, Text, Type, Unary};
use crate::syntax::ast;

impl<'a> Checker<'a> {
    pub fn typed(&mut self, expr: &'a ast::Expr<'a>, ty: &Type) -> Checked<Expr> {
        let operand = self.operand(expr)?;
        self.coerce(operand, ty)
    }

    pub fn number(&mut self, expr: &'a ast::Expr<'a>) -> Checked<Expr> {
        self.typed(expr, &Type::Number)
    }

    pub fn condition(&mut self, expr: &'a ast::Expr<'a>) -> Checked<Expr> {
        self.typed(expr, &Type::Bool)
    }

    pub fn list(&mut self, expr: &'a ast::Expr<'a>) -> Checked<Expr> {
        let operand = self.operand(expr)?;
        self.as_list(operand)
    }

    pub fn coerce(&mut self, operand: Operand, wanted: &Type) -> Checked<Expr> {
        let fits = |found: &Type| union(found, wanted.member()).is_some();
        match wanted {
            Type::List(member)
                if member.is_list()
                    && let ExprKind::List(lists) = operand.expr.kind =>
            {
                let lists =
                    self.each(lists, |checker, list| checker.coerce(list.into(), member))?;
                Ok(node(ExprKind::List(lists), wanted.clone(), operand.span))
            }
            Type::List(_) if operand.is_empty_list() => {
                Ok(Expr { ty: wanted.clone(), ..operand.expr })
            }
            Type::List(member) if matches!(operand.ty(), Type::List(_) | Type::Piece(_)) => {
                if fits(operand.ty().member()) {
                    Ok(listed(operand.expr))
                } else if **member == Type::Cell && operand.has_pieces() {
                    self.cells_of_pieces(operand)
                } else {
                    self.mismatch(&operand, self.sort(wanted))
                }
            }
            Type::Cell if operand.is_piece() || operand.is_footprint => Ok(self.one(operand).expr),
            _ if !matches!(wanted, Type::List(_)) && fits(operand.ty()) => Ok(operand.expr),
            _ => self.mismatch(&operand, self.sort(wanted)),
        }
    }

    /// The cell that a piece or a footprint stands for; anything else as it is.
    pub fn one(&mut self, operand: Operand) -> Operand {
        let span = operand.span;
        if operand.is_piece() {
            unary(Unary::Cell, operand.expr, Type::Cell, span).into()
        } else if operand.is_footprint {
            Expr { span, ..self.whole(Fold::First, operand.expr) }.into()
        } else {
            operand
        }
    }

    /// The cell of each piece, for a list whose members are written out.
    fn cells_of_pieces(&mut self, operand: Operand) -> Checked<Expr> {
        let pieces = match operand.expr.kind {
            ExprKind::List(pieces) => pieces,
            _ if operand.is_piece() => vec![operand.expr],
            _ => return self.mismatch(&operand, Sort::List(Box::new(Sort::Cell))),
        };
        let cells = pieces.into_iter().map(|piece| self.one(piece.into()).expr).collect();
        Ok(node(ExprKind::List(cells), list_of(Type::Cell), operand.span))
    }

    pub fn as_list(&mut self, operand: Operand) -> Checked<Expr> {
        match operand.ty() {
            Type::List(_) | Type::Piece(_) => Ok(listed(operand.expr)),
            _ => self.mismatch(&operand, Sort::AnyList),
        }
    }

    pub fn as_piece(&mut self, operand: Operand) -> Checked<Expr> {
        if operand.is_piece() { Ok(operand.expr) } else { self.mismatch(&operand, Sort::Piece) }
    }

    pub fn as_pieces(&mut self, operand: Operand) -> Checked<Expr> {
        if operand.has_pieces() {
            Ok(listed(operand.expr))
        } else {
            self.mismatch(&operand, Sort::Pieces)
        }
    }

    /// A side of `on`.
    pub fn as_place(&mut self, operand: Operand) -> Checked<Expr> {
        match operand.ty().member() {
            Type::Cell | Type::Piece(_) => Ok(operand.expr),
            _ if operand.is_empty_list() => self.coerce(operand, &list_of(Type::Cell)),
            _ => self.mismatch(&operand, Sort::Place),
        }
    }

    pub fn as_text(&mut self, value: Value) -> Checked<Text> {
        match value {
            Value::Text(text, _) => Ok(text),

            Value::Operand(operand) if operand.is_footprint => {
                Ok(Text::Value(self.one(operand).expr))
            }
            Value::Operand(operand) => Ok(Text::Value(operand.expr)),
        }
    }

    pub fn as_operand(&mut self, value: Value) -> Checked<Operand> {
        match value {
            Value::Operand(operand) => Ok(operand),
            Value::Text(text, span) => Ok(Operand { span, ..self.characters(text, span)?.into() }),
        }
    }

    fn characters(&mut self, text: Text, span: Span) -> Checked<Expr> {
        Ok(match text {
            Text::Literal(text) => {
                self.grow(text.len(), span)?;
                constants(text.chars().map(|letter| Scalar(letter as i64, 0)), Type::Char, span)
            }
            Text::Value(text) if text.ty == list_of(Type::Char) => text,
            Text::If(test, then, otherwise) => {
                choose(test, self.characters(*then, span)?, self.characters(*otherwise, span)?)
            }
            Text::Let(local, value, body) => {
                within(vec![(local, value)], self.characters(*body, span)?)
            }
            _ => return self.fail(span, ProblemKind::TextAsValue),
        })
    }

    /// The one type that fits the operands or, where they are lists, their members. Pieces give
    /// way to cells.
    pub fn common_member(&mut self, operands: &[Operand]) -> Checked<Type> {
        let typed: Vec<_> = operands.iter().filter(|operand| !operand.is_empty_list()).collect();
        self.common_type(typed, |operand| operand.ty().member())
    }

    /// The same, for some part of each operand's type. `[]` gives way to any list.
    pub fn common_type<'o>(
        &mut self,
        operands: impl IntoIterator<Item = &'o Operand>,
        part: fn(&Operand) -> &Type,
    ) -> Checked<Type> {
        let (mut open, typed): (Vec<_>, Vec<_>) =
            operands.into_iter().partition(|operand| holds_nothing(&operand.expr));
        let Some(first) = typed.first().or(open.first()).copied() else { return Ok(Type::Number) };
        open.retain(|operand| {
            typed.is_empty() || !part(first).is_list() || !part(operand).is_list()
        });
        let mut common = part(first).clone();
        for operand in typed.into_iter().chain(open) {
            common = match (union(&common, part(operand)), &common, part(operand)) {
                (Some(both), ..) => both,
                (_, Type::Piece(_), Type::Cell) | (_, Type::Cell, Type::Piece(_)) => Type::Cell,
                _ => {
                    let found = self.sort_of(operand);
                    let first = (first.span, self.sort_of(first));
                    return self.fail(operand.span, ProblemKind::Differ { found, first });
                }
            };
        }
        Ok(common)
    }

    pub fn mismatch<T>(&mut self, operand: &Operand, wanted: Sort<'a>) -> Checked<T> {
        self.fail(operand.span, ProblemKind::Mismatch { wanted, found: self.sort_of(operand) })
    }

    pub fn sort_of(&self, operand: &Operand) -> Sort<'a> {
        match operand.expr.kind {
            ExprKind::Tiles(_) => Sort::Tiles,
            _ if operand.is_footprint => Sort::Footprint,
            _ => self.sort(operand.ty()),
        }
    }

    pub fn sort(&self, ty: &Type) -> Sort<'a> {
        match ty {
            Type::Number => Sort::Number,
            Type::Bool => Sort::Bool,
            Type::Char => Sort::Char,
            Type::Enum(id) => Sort::Enum(self.enum_names[id.0]),
            Type::Vector => Sort::Vector,
            Type::Cell => Sort::Cell,
            Type::Piece(_) => Sort::Piece,
            Type::List(member) => Sort::List(Box::new(self.sort(member))),
        }
    }
}

/// The type that holds two which differ at most in the kinds of their pieces.
pub fn union(one: &Type, other: &Type) -> Option<Type> {
    match (one, other) {
        (Type::Piece(kinds), Type::Piece(more)) => {
            Some(Type::Piece(sorted([&kinds[..], more].concat())))
        }
        (Type::List(one), Type::List(other)) => union(one, other).map(list_of),
        _ => (one == other).then(|| one.clone()),
    }
}

/// Whether it is `[]`, or a list of such lists, and so says little about its type.
fn holds_nothing(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::List(members) if members.iter().all(holds_nothing))
}
