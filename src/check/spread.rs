//! Checks `reach`, `distances` and `regions`.

use super::Checked;
use super::build::{alone, retyped, spread_of};
use super::checker::Checker;
use super::coerce::union;
use super::function::{Call, clauses_of};
use super::problem::{Forbidden, Misuse, ProblemKind};
use super::value::{Operand, covered, list_of, node, unary};
use crate::ir::{Expr, ExprKind, Fold, Spread, SpreadKind, Type, Unary};
use crate::syntax::ast::{self, Argument, Name};

impl<'a> Checker<'a> {
    pub fn reach(&mut self, call: Call<'a>, kind: SpreadKind) -> Checked<Expr> {
        let [argument @ Argument { value, seeds: Some(seeds), key: None, .. }] = call.arguments
        else {
            return self.misused(call);
        };
        let (ast::ExprKind::Name(name), []) = (&value.kind, &argument.over[..]) else {
            return self.misused(call);
        };
        let seeds = match self.operand(seeds)? {
            seeds if seeds.is_piece() || kind == SpreadKind::Distances => self.as_cells(seeds)?,
            seeds if seeds.ty().is_list() => seeds.expr,
            seed => alone(seed.expr),
        };
        self.spread(kind, *name, seeds, argument, call)
    }

    pub fn regions(&mut self, call: Call<'a>) -> Checked<Expr> {
        if let ([argument], Some([clause])) =
            (call.arguments, clauses_of(call.arguments).as_deref())
        {
            let list = self.list(clause.list)?;
            return self.spread(SpreadKind::Regions, clause.name, list, argument, call);
        }
        self.of_list(call, |checker, list| {
            let span = list.span;
            let (selection, next) = checker.through(list, Self::touching);
            Ok(spread_of(
                Spread { kind: SpreadKind::Regions, selection, next: next?, key: None },
                span,
            ))
        })
    }

    fn spread(
        &mut self,
        kind: SpreadKind,
        name: Name<'a>,
        list: Expr,
        argument: &'a Argument<'a>,
        call: Call<'a>,
    ) -> Checked<Expr> {
        let (selection, next, key) = self.scoped(|checker| {
            let selection = checker.selection_of(name, Ok(list), argument.filter.as_ref())?;
            let member = node(
                ExprKind::Local(selection.local),
                selection.list.ty.member().clone(),
                call.span,
            );
            let next = match &argument.next {
                Some(next) => {
                    checker.operand(next).and_then(|next| checker.onward(next, &member.ty))
                }
                None => checker.touching(&member),
            };
            let key = checker.maybe(argument.key.as_ref(), Self::key);
            Ok((selection, next?, key?))
        })?;
        // It may lead to pieces of further kinds, which the name must then stand for too.
        match union(&selection.list.ty, &next.ty) {
            Some(wider) if wider != selection.list.ty => self.deeper(1, call.span, |checker| {
                checker.spread(kind, name, retyped(selection.list, wider), argument, call)
            }),
            _ => Ok(spread_of(Spread { kind, selection, next, key }, call.span)),
        }
    }

    /// The list of values that one leads to.
    fn onward(&mut self, next: Operand, member: &Type) -> Checked<Expr> {
        match union(member, next.ty()) {
            _ if *member == Type::Cell => self.as_cells(next),
            Some(_) if !next.is_piece() && !next.is_empty_list() => Ok(alone(next.expr)),
            _ if next.has_pieces() && matches!(member, Type::Piece(_)) => self.as_pieces(next),
            _ => {
                let ty = list_of(member.clone());
                let wider = union(&ty, next.ty()).unwrap_or(ty);
                self.coerce(next, &wider)
            }
        }
    }

    /// The neighbours of a cell, or the pieces of its own kinds that touch a piece.
    fn touching(&mut self, member: &Expr) -> Checked<Expr> {
        let span = member.span;
        let neighbors =
            |cell: &Expr| unary(Unary::Neighbors, cell.clone(), list_of(Type::Cell), span);
        match &member.ty {
            Type::Cell => self.allow(Forbidden::Board, span).map(|()| neighbors(member)),
            Type::Piece(kinds) => {
                Ok(self.folded(Fold::Collect, covered(member.clone().into()), |checker, cell| {
                    checker.folded(Fold::Collect, neighbors(cell), |_, near| {
                        node(
                            ExprKind::PiecesAt(kinds.clone(), Box::new(near.clone())),
                            list_of(member.ty.clone()),
                            span,
                        )
                    })
                }))
            }
            _ => self.fail(span, ProblemKind::Misuse(Misuse::NoNeighbors)),
        }
    }
}
