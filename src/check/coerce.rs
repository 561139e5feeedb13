//! Makes an operand fit the type that its place needs.

use super::Checked;
use super::checker::Checker;
use super::declare::sorted;
use super::problem::{ProblemKind, Sort};
use super::value::{Operand, Value, list_of, listed, node, unary};
use crate::ir::{Expr, ExprKind, Fold, Local, Selection, Text, Type, Unary};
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
        let fits =
            |found: &Type| found == wanted.member() || is_piece(found) && is_piece(wanted.member());
        match wanted {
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
            node(self.fold_whole(Fold::First, operand.expr), Type::Cell, span).into()
        } else {
            operand
        }
    }

    /// A fold with no term over all of a list.
    pub fn fold_whole(&mut self, fold: Fold, list: Expr) -> ExprKind {
        let selection = Selection {
            id: self.next_selection(),
            local: Local(self.frame.next_slot),
            list,
            filter: None,
        };
        ExprKind::Fold(fold, Box::new(selection), None)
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
            Value::Operand(operand) if operand.is_list() => {
                self.fail(operand.span, ProblemKind::ListInText)
            }
            Value::Operand(operand) if operand.is_footprint => {
                Ok(Text::Value(self.one(operand).expr))
            }
            Value::Operand(operand) => Ok(Text::Value(operand.expr)),
        }
    }

    pub fn as_operand(&mut self, value: Value) -> Checked<Operand> {
        match value {
            Value::Operand(operand) => Ok(operand),
            Value::Text(_, span) => self.fail(span, ProblemKind::TextAsValue),
        }
    }

    /// The one type that fits the operands or, where they are lists, their members. Pieces give
    /// way to cells.
    pub fn common_member(&mut self, operands: &[Operand]) -> Checked<Type> {
        let mut typed = operands.iter().filter(|operand| !operand.is_empty_list());
        let Some(first) = typed.next() else { return Ok(Type::Number) };
        let mut common = first.ty().member().clone();
        for operand in typed {
            common = match (common, operand.ty().member()) {
                (Type::Piece(mut kinds), Type::Piece(more)) => {
                    kinds.extend(more);
                    Type::Piece(kinds)
                }
                (Type::Piece(_), Type::Cell) | (Type::Cell, Type::Piece(_)) => Type::Cell,
                (common, other) if common == *other => common,
                _ => {
                    let found = self.sort_of(operand);
                    let first = (first.span, self.sort_of(first));
                    return self.fail(operand.span, ProblemKind::Differ { found, first });
                }
            };
        }
        Ok(match common {
            Type::Piece(kinds) => Type::Piece(sorted(kinds)),
            other => other,
        })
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
            Type::Enum(id) => Sort::Enum(self.enum_names[id.0]),
            Type::Vector => Sort::Vector,
            Type::Cell => Sort::Cell,
            Type::Piece(_) => Sort::Piece,
            Type::List(member) => Sort::List(Box::new(self.sort(member))),
        }
    }
}

fn is_piece(ty: &Type) -> bool {
    matches!(ty, Type::Piece(_))
}
