//! Checks the statements that change the state.

use super::checker::Checker;
use super::declare::Meaning;
use super::inline::Lets;
use super::problem::{ProblemKind, Role};
use super::value::Operand;
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{Expr, ExprKind, Push, StmtKind, Type};
use crate::syntax::ast::{self, Name, Operator};

impl<'a> Checker<'a> {
    pub fn step(
        &mut self,
        piece: Name<'a>,
        by: &'a ast::Expr<'a>,
        push: Option<&'a ast::Push<'a>>,
    ) -> Checked<StmtKind> {
        let piece = self.mover(piece, by, Self::as_piece);
        let push = self.maybe(push, |checker, push| {
            Ok(Push { kinds: checker.piece_kinds(push.kind)?, chain: push.chain })
        });
        let (piece, by) = piece?;
        Ok(StmtKind::Step { piece, by, push: push? })
    }

    pub fn slide(&mut self, pieces: Name<'a>, by: &'a ast::Expr<'a>) -> Checked<StmtKind> {
        let (pieces, by) = self.mover(pieces, by, Self::as_pieces)?;
        Ok(StmtKind::Slide { pieces, by })
    }

    /// What moves in a `step` or `slide`, and its vector.
    fn mover(
        &mut self,
        name: Name<'a>,
        by: &'a ast::Expr<'a>,
        coerce: impl FnOnce(&mut Self, Operand) -> Checked<Expr>,
    ) -> Checked<(Expr, Expr)> {
        let mover = self.named(name).and_then(|value| self.as_operand(value.written_at(name.span)));
        let mover = mover.and_then(|mover| {
            self.grow_by_copy(mover.ty().kinds().len(), name.span)?;
            coerce(self, mover)
        });
        let by = self.typed(by, &Type::Vector);
        Ok((mover?, by?))
    }

    pub fn put(&mut self, piece: &'a ast::Expr<'a>, at: &'a ast::Expr<'a>) -> Checked<StmtKind> {
        let piece = self.operand(piece).and_then(|piece| self.as_piece(piece));
        let at = self.typed(at, &Type::Cell);
        Ok(StmtKind::Put { piece: piece?, at: at? })
    }

    pub fn add(&mut self, made: &'a ast::Made<'a>, at: &'a ast::Expr<'a>) -> Checked<StmtKind> {
        let at = self.typed(at, &Type::Cell);
        let kind = match self.declared(made.kind, Role::Addable)? {
            Meaning::Piece(kind) if !self.rules.kinds[kind.0].single => kind,
            _ => return self.wrong_role(made.kind, Role::Addable),
        };
        let fields = self.given_fields(kind, made.givens.iter(), made.kind.span)?;
        Ok(StmtKind::Add { kind, fields, at: at? })
    }

    pub fn remove(&mut self, pieces: &'a ast::Expr<'a>) -> Checked<StmtKind> {
        let pieces = self.operand(pieces)?;
        self.as_pieces(pieces).map(StmtKind::Remove)
    }

    pub fn set(
        &mut self,
        cell: &'a ast::Expr<'a>,
        tile: Name<'a>,
        value: Option<&'a ast::Expr<'a>>,
    ) -> Checked<StmtKind> {
        let (cell, value) = (self.typed(cell, &Type::Cell), self.maybe(value, Self::number));
        let Meaning::Tile(id) = self.declared(tile, Role::Tile)? else {
            return self.wrong_role(tile, Role::Tile);
        };
        Ok(StmtKind::SetTile { cell: cell?, tile: id, value: value? })
    }

    /// `lets` gets the indexes or the piece of a `+=` or `-=`, which are worked out only once.
    pub fn assign(
        &mut self,
        target: &'a ast::Expr<'a>,
        operator: Option<Operator>,
        value: &'a ast::Expr<'a>,
        span: Span,
        lets: &mut Lets,
    ) -> Checked<StmtKind> {
        let mut place = self.target(target);
        if operator.is_some() {
            place = place.map(|place| self.pinned(place, lets));
        }
        let value = self.operand(value);
        let (place, mut value) = (place?, value?);
        if let Some(operator) = operator {
            let old = Operand::from(place.clone());
            value =
                Operand { span: value.span, ..self.operate(operator, [old, value], span)?.into() };
        }
        let value = self.coerce(value, &place.ty)?;
        match place.kind {
            ExprKind::Var(var, indexes) => Ok(StmtKind::SetVar { var, indexes, value }),
            ExprKind::Field(piece, field) => Ok(StmtKind::SetField { piece: *piece, field, value }),
            _ => Err(Reported),
        }
    }

    /// A var, a table entry or a field, as an expression that reads it.
    fn target(&mut self, target: &'a ast::Expr<'a>) -> Checked<Expr> {
        if let Some(entry) = self.var_entry(target) {
            return entry;
        }
        if let ast::ExprKind::Name(name) = target.kind {
            self.declared(name, Role::Target)?;
            return self.wrong_role(name, Role::Target);
        }
        let place = self.operand(target)?.expr;
        match (&target.kind, &place.kind) {
            (ast::ExprKind::Property(..), ExprKind::Field(..)) => Ok(place),
            (ast::ExprKind::Property(_, name), _) => {
                self.fail(target.span, ProblemKind::NotAssignable { property: Some(name.text) })
            }
            _ => self.fail(target.span, ProblemKind::NotAssignable { property: None }),
        }
    }

    fn pinned(&mut self, place: Expr, lets: &mut Lets) -> Expr {
        let mut pin = |part: Expr| self.keep(part.into(), lets).expr;
        let kind = match place.kind {
            ExprKind::Var(var, indexes) => {
                ExprKind::Var(var, indexes.into_iter().map(pin).collect())
            }
            ExprKind::Field(piece, field) => ExprKind::Field(Box::new(pin(*piece)), field),
            other => other,
        };
        Expr { kind, ..place }
    }
}
