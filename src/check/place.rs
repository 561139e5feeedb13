//! Checks what can be assigned: how it is read, and how it is written.

use std::rc::Rc;

use super::build::*;
use super::checker::Checker;
use super::coerce::union;
use super::inline::Lets;
use super::problem::{Misuse, ProblemKind, Role};
use super::stored::StoredList;
use super::value::{Operand, Value, list_of, node};
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{Expr, ExprKind, StmtKind, Type, Unary};
use crate::syntax::ast::{self, Operator};

#[derive(Clone)]
pub enum Place {
    /// A var, a table entry, a field, a piece's value or a temporary, as what reads it.
    Plain(Expr),
    /// With what reads its length.
    Stored(Rc<StoredList>, Expr),
    /// The member at an index of a list.
    Member(Box<Place>, Expr),
}

impl Place {
    /// A var or a field, which holds the length of a list if it stores one.
    pub fn of(kind: ExprKind, ty: Type, list: Option<Rc<StoredList>>, span: Span) -> Self {
        match list {
            Some(list) => Self::Stored(list, node(kind, Type::Number, span)),
            None => Self::Plain(node(kind, ty, span)),
        }
    }

    fn ty(&self) -> Type {
        match self {
            Self::Plain(read) => read.ty.clone(),
            Self::Stored(list, _) => list.ty(),
            Self::Member(list, _) => list.ty().member().clone(),
        }
    }
}

impl<'a> Checker<'a> {
    pub fn read(&mut self, place: Place) -> Expr {
        match place {
            Place::Plain(read) => read,
            Place::Member(list, index) => nth(self.read(*list), index),
            Place::Stored(list, length) => self.scoped(|checker| {
                let mut lets = Lets::new();
                let length = checker.pinned_operands(length, &mut lets);
                within(lets, checker.unpacked(&list, &length))
            }),
        }
    }

    pub fn assign(
        &mut self,
        target: &'a ast::Expr<'a>,
        operator: Option<Operator>,
        value: &'a ast::Expr<'a>,
        span: Span,
        lets: &mut Lets,
    ) -> Checked<Vec<StmtKind>> {
        let mut place = self.target(target);
        if operator.is_some() || !matches!(place, Ok(Place::Plain(_))) {
            place = place.map(|place| self.pinned(place, lets));
        }
        let value = self.operand(value);
        let (place, mut value) = (place?, value?);
        if let Some(operator) = operator {
            let old = Operand::from(self.read(place.clone()));
            value =
                Operand { span: value.span, ..self.operate(operator, [old, value], span)?.into() };
        }
        let value = self.assignable(value, &place.ty())?;
        self.write(place, value, lets)
    }

    /// Unlike a coercion, it lets in no piece of a further kind.
    fn assignable(&mut self, value: Operand, ty: &Type) -> Checked<Expr> {
        if !ty.kinds().is_empty()
            && value.ty().kinds().iter().any(|kind| !ty.kinds().contains(kind))
        {
            return self.fail(value.span, ProblemKind::Misuse(Misuse::OtherKind));
        }
        self.coerce(value, ty)
    }

    fn write(&mut self, place: Place, value: Expr, lets: &mut Lets) -> Checked<Vec<StmtKind>> {
        match place {
            Place::Plain(read) => Ok(vec![match read.kind {
                ExprKind::Var(var, indexes) => StmtKind::SetVar { var, indexes, value },
                ExprKind::Field(piece, field) => StmtKind::SetField { piece: *piece, field, value },
                ExprKind::Unary(Unary::PieceValue, piece) => {
                    StmtKind::SetValue { piece: *piece, value }
                }
                ExprKind::Temporary(local) => StmtKind::Assign(local, value),
                _ => return Err(Reported),
            }]),
            Place::Stored(list, length) => {
                let value = self.named_in(value, lets);
                let parts = [length.clone()]
                    .into_iter()
                    .chain((0..list.words).map(|nth| list.word(&length, nth)));
                let parts = parts.zip(self.packed(&list, &value));
                Ok(self
                    .each(parts, |checker, (part, value)| {
                        checker.write(Place::Plain(part), value, lets)
                    })?
                    .concat())
            }
            Place::Member(place, index) => {
                let (value, old) = (self.named_in(value, lets), self.read((*place).clone()));
                let old = self.named_in(old, lets);
                // Reading the member faults if there is none.
                self.named_in(nth(&old, &index), lets);
                let indexes = self.indexes(&old);
                let new = self
                    .mapped(indexes, |_, each| choose(ne(each, &index), nth(&old, each), &value));
                self.write(*place, new, lets)
            }
        }
    }

    fn target(&mut self, target: &'a ast::Expr<'a>) -> Checked<Place> {
        if let Some(entry) = self.var_entry(target) {
            return entry;
        }
        let property = match &target.kind {
            ast::ExprKind::Name(name) => {
                if let Some(
                    Err(Reported)
                    | Ok(Value::Operand(Operand {
                        expr: Expr { kind: ExprKind::Temporary(_), .. },
                        ..
                    })),
                ) = self.frame.scope.get(name.text)
                {
                    return Ok(Place::Plain(self.operand(target)?.expr));
                }
                self.declared(*name, Role::Target)?;
                return self.wrong_role(*name, Role::Target);
            }
            ast::ExprKind::Index(list, index) => {
                let (list, index) = (self.target(list)?, self.operand(index)?);
                if !list.ty().is_list() {
                    return self.fail(target.span, ProblemKind::NotAssignable { property: None });
                }
                let index = match index.ty() {
                    Type::Cell | Type::Piece(_) => {
                        let (span, cell, old) =
                            (index.span, self.one(index).expr, self.read(list.clone()));
                        self.rank(&old, cell, span)
                    }
                    _ => self.coerce(index, &Type::Number)?,
                };
                return Ok(Place::Member(Box::new(list), index));
            }
            ast::ExprKind::Property(base, name) => {
                let base = self.operand(base)?;
                if self.has_field(&base, *name) {
                    return self.field(base, *name, target.span);
                }
                match self.built_in_property(base, *name, target.span)? {
                    Value::Operand(Operand {
                        expr: read @ Expr { kind: ExprKind::Unary(Unary::PieceValue, _), .. },
                        ..
                    }) => {
                        return Ok(Place::Plain(read));
                    }
                    _ => Some(name.text),
                }
            }
            _ => self.operand(target).map(|_| None)?,
        };
        self.fail(target.span, ProblemKind::NotAssignable { property })
    }

    /// The same place, whose indexes or piece are worked out only once.
    fn pinned(&mut self, place: Place, lets: &mut Lets) -> Place {
        match place {
            Place::Plain(read) => Place::Plain(self.pinned_operands(read, lets)),
            Place::Stored(list, length) => Place::Stored(list, self.pinned_operands(length, lets)),
            Place::Member(list, index) => {
                Place::Member(Box::new(self.pinned(*list, lets)), self.named_in(index, lets))
            }
        }
    }

    fn pinned_operands(&mut self, read: Expr, lets: &mut Lets) -> Expr {
        let mut pin = |part: Expr| self.named_in(part, lets);
        let kind = match read.kind {
            ExprKind::Var(var, indexes) => {
                ExprKind::Var(var, indexes.into_iter().map(pin).collect())
            }
            ExprKind::Field(piece, field) => ExprKind::Field(Box::new(pin(*piece)), field),
            ExprKind::Unary(operator, piece) => ExprKind::Unary(operator, Box::new(pin(*piece))),
            other => other,
        };
        Expr { kind, ..read }
    }

    /// A `var` in a block.
    pub fn temporary(&mut self, var: &'a ast::Var<'a>) -> Checked<StmtKind> {
        let first = self.operand(&var.first).and_then(|first| {
            let Some(domain) = &var.domain else { return Ok(self.as_member(first)) };
            if domain.depth == 0 || domain.most.is_some() {
                return self.fail(domain.span, ProblemKind::Misuse(Misuse::BoundedTemporary));
            }
            let ty = (1..domain.depth.min(super::MAX_DEPTH))
                .fold(self.list(&domain.list)?.ty, |ty, _| list_of(ty));
            let ty = union(&ty, first.ty()).unwrap_or(ty);
            Ok(retyped(self.coerce(first, &ty)?, ty))
        });
        let slot = first.map(|first| (self.slot(first.ty.clone(), var.name.span), first));
        let name = slot.as_ref().map(|((local, _), first)| {
            node(ExprKind::Temporary(*local), first.ty.clone(), var.name.span).into()
        });
        self.bind(var.name, name.or(Err(Reported)));
        slot.map(|((local, _), first)| StmtKind::Declare(local, first))
    }
}
