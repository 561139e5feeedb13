//! Checks the statements that move pieces or tiles. Those that move several at once become
//! simpler ones, after `lets` has named their operands.

use super::Checked;
use super::build::*;
use super::checker::Checker;
use super::declare::{Meaning, sorted};
use super::inline::Lets;
use super::problem::Sort;
use super::value::{Operand, constant, covered, list_of, unary};
use crate::ir::{Expr, Fold, Push, StmtKind, Type, Unary};
use crate::syntax::ast::{self, Name};

impl<'a> Checker<'a> {
    pub fn step(
        &mut self,
        name: Name<'a>,
        by: &'a ast::Expr<'a>,
        push: Option<&'a ast::Push<'a>>,
        lets: &mut Lets,
    ) -> Checked<StmtKind> {
        let (movers, by) = (self.movers(name), self.typed(by, &Type::Vector));
        if let Some(push) = push.filter(|push| self.names_a_value(push.kind)) {
            let bodies = self.bodies(push.kind);
            let [movers, by, bodies] =
                [self.as_pieces(movers?)?, by?, bodies?].map(|value| self.named_in(value, lets));
            return Ok(StmtKind::StepAll {
                pieces: self.with_pushed(movers, &by, &bodies, push.chain),
                by,
                push: None,
            });
        }
        let push = self.maybe(push, |checker, push| {
            Ok(Push { kinds: checker.piece_kinds(push.kind)?, chain: push.chain })
        });
        let (movers, by, push) = (movers?, by?, push?);
        Ok(match movers.is_piece() {
            true => StmtKind::Step { piece: movers.expr, by, push },
            false => StmtKind::StepAll { pieces: movers.expr, by, push },
        })
    }

    pub fn slide(&mut self, name: Name<'a>, by: &'a ast::Expr<'a>) -> Checked<StmtKind> {
        let (movers, by) = (self.movers(name), self.typed(by, &Type::Vector));
        Ok(StmtKind::Slide { pieces: self.as_pieces(movers?)?, by: by? })
    }

    /// Whether a name that may be a kind's is that of a local or a def.
    pub fn names_a_value(&mut self, name: Name) -> bool {
        self.frame.scope.get(name.text).is_some()
            || matches!(self.global(name.text), Some(Meaning::Def(_)))
    }

    /// A piece or a list of them.
    fn movers(&mut self, name: Name<'a>) -> Checked<Operand> {
        let movers = self.by_name(name)?;
        if movers.has_pieces() { Ok(movers) } else { self.mismatch(&movers, Sort::Pieces) }
    }

    fn by_name(&mut self, name: Name<'a>) -> Checked<Operand> {
        let value = self.named(name)?;
        let operand = self.as_operand(value.written_at(name.span))?;
        self.grow_by_copy(operand.ty().kinds().len(), name.span)?;
        Ok(operand)
    }

    /// Lists of pieces, each of which is pushed as a whole.
    fn bodies(&mut self, name: Name<'a>) -> Checked<Expr> {
        let bodies = self.by_name(name)?;
        if matches!(bodies.ty().member().member(), Type::Piece(_)) && !bodies.has_pieces() {
            return Ok(bodies.expr);
        }
        let pieces = self.as_pieces(bodies)?;
        Ok(self.mapped(pieces, |_, piece| alone(piece.clone())))
    }

    /// Some pieces, and the bodies that they meet as they step.
    fn with_pushed(&mut self, movers: Expr, by: &Expr, bodies: &Expr, chain: bool) -> Expr {
        let ty = list_of(Type::Piece(sorted([movers.ty.kinds(), bodies.ty.kinds()].concat())));
        let met = |checker: &mut Self, piece: &Expr| {
            let met =
                checker.folded(Fold::Collect, covered(piece.clone().into()), |checker, cell| {
                    let ahead = checker.wrapped(add(cell, by));
                    checker.with([ahead], |checker, [ahead]| {
                        checker
                            .joined_where(bodies.clone(), |_, body| (on(ahead, body), body.clone()))
                    })
                });
            retyped(met, ty.clone())
        };
        let movers = retyped(movers, ty.clone());
        if chain {
            self.reached(movers, met)
        } else {
            join(&movers, self.folded(Fold::Collect, movers.clone(), met))
        }
    }

    pub fn put(
        &mut self,
        pieces: &'a ast::Expr<'a>,
        at: &'a ast::Expr<'a>,
        lets: &mut Lets,
    ) -> Checked<Vec<StmtKind>> {
        let (pieces, at) = (self.operand(pieces), self.operand(at));
        let (pieces, at) = (pieces?, at?);
        if !(pieces.is_list() && at.is_list()) {
            let (piece, at) = (self.as_piece(pieces), self.coerce(at, &Type::Cell));
            return Ok(vec![StmtKind::Put { piece: piece?, at: at? }]);
        }
        let (pieces, span) = (self.as_pieces(pieces)?, at.span);
        let cells = if at.has_pieces() {
            self.first_cells(at.expr)
        } else {
            self.coerce(at, &list_of(Type::Cell))?
        };
        let [pieces, cells] = [pieces, cells].map(|list| self.named_in(list, lets));
        let fits = eq(self.length(&pieces), self.length(&cells));
        let words = [
            "there are not as many cells as pieces",
            "give one cell for each piece, as in `[p + d for p in box]`",
        ];
        let mut stmts = vec![StmtKind::Require(provided(
            fits,
            constant(true.into(), Type::Bool, span),
            words,
            span,
        ))];
        stmts.extend(self.put_all(&pieces, &cells, |_| None));
        Ok(stmts)
    }

    fn first_cells(&mut self, pieces: Expr) -> Expr {
        self.mapped(pieces, |checker, piece| checker.one(piece.clone().into()).expr)
    }

    /// Lifts all the pieces, and puts each down again after what `prepare` does to it.
    fn put_all(
        &mut self,
        pieces: &Expr,
        cells: &Expr,
        prepare: impl FnOnce(Expr) -> Option<StmtKind>,
    ) -> Vec<StmtKind> {
        let indexes = self.indexes(pieces);
        let put = self.looped(indexes, |_, index| {
            let put = StmtKind::Put { piece: nth(pieces, index), at: nth(cells, index) };
            prepare(nth(pieces, index)).into_iter().chain([put]).collect()
        });
        vec![StmtKind::Remove(pieces.clone()), put]
    }

    pub fn turn(
        &mut self,
        name: Name<'a>,
        by: &'a ast::Expr<'a>,
        about: &'a ast::Expr<'a>,
        lets: &mut Lets,
    ) -> Checked<Vec<StmtKind>> {
        let (movers, by, hub) =
            (self.movers(name), self.number(by), self.typed(about, &Type::Cell));
        let pieces = self.as_pieces(movers?)?;
        let pieces = self.without_repeats(pieces)?;
        let [pieces, turns, hub] = [pieces, rem(by?, self.rules.lattice.sides()), hub?]
            .map(|value| self.named_in(value, lets));
        let is_shaped = pieces.ty.kinds().iter().any(|kind| self.rules.kinds[kind.0].shaped);
        let cells = self.mapped(pieces.clone(), |checker, piece| {
            let cells = unary(Unary::Cells, piece.clone(), list_of(Type::Cell), name.span);
            let cells = checker.mapped(cells, |checker, cell| {
                let arm = checker.between(&hub, cell);
                let arm = checker.accumulated(arm, range(1, &turns), |checker, arm, _| {
                    checker.turned(arm.clone(), true, name.span)
                });
                checker.wrapped(add(&hub, arm))
            });
            let cells = checker.folded(Fold::Order, cells, |_, cell| cell.clone());
            checker.whole(Fold::First, cells)
        });
        let cells = self.named_in(cells, lets);
        let rotate = |piece| {
            is_shaped.then(|| {
                StmtKind::Repeat(turns, block_of(vec![StmtKind::Rotate(piece)], name.span))
            })
        };
        Ok(self.put_all(&pieces, &cells, rotate))
    }

    pub fn cycle(
        &mut self,
        members: &'a ast::Expr<'a>,
        by: Option<&'a ast::Expr<'a>>,
        lets: &mut Lets,
    ) -> Checked<Vec<StmtKind>> {
        let (list, by) = (self.list(members), self.maybe(by, Self::number));
        let (list, span) = (list?, members.span);
        let by = by?.unwrap_or(1.at(span));
        match list.ty.member() {
            Type::Cell => return Ok(vec![StmtKind::Cycle { cells: list, by }]),
            Type::Piece(_) => {}
            _ => return self.mismatch(&list.into(), Sort::Places),
        }
        let [list, by] = [list, by].map(|value| self.named_in(value, lets));
        let (indexes, count) = (self.indexes(&list), self.length(&list));
        let onward =
            self.mapped(indexes, |_, index| nth(&list, rem(add(index, rem(&by, &count)), &count)));
        let cells = self.first_cells(onward);
        let cells = self.named_in(cells, lets);
        Ok(self.put_all(&list, &cells, |_| None))
    }
}
