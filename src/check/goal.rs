//! Checks `matches goal`.

use super::Checked;
use super::build::*;
use super::checker::Checker;
use super::problem::{Forbidden, Misuse, ProblemKind};
use super::scope::Time;
use super::value::{constant, constants, list_of, node, unary};
use crate::diagnostic::Span;
use crate::ir::{
    DrawnPiece, Expr, ExprKind, Fold, Glyph, Goal, KindId, ParamId, Scalar, TileId, Type, Unary,
};
use crate::syntax::ast::DeclKind;

impl Checker<'_> {
    /// Each cell of the goal but those with `?` must have its glyph's tile and pieces.
    pub fn matches_goal(&mut self, span: Span) -> Checked<Expr> {
        self.allow(Forbidden::Board, span)?;
        if self.frame.time == Time::Never {
            return Ok(constant(true.into(), Type::Bool, span));
        }
        if let Some(glyph) = self.glyph_span('?') {
            return self.fail(
                glyph,
                ProblemKind::Misuse(Misuse::ReservedGlyph("in a goal it stands for anything")),
            );
        }
        let (kinds, tiles) = (self.rules.kinds.len(), self.rules.tiles.len());
        self.grow(self.rules.glyphs.len() * (2 + 2 * kinds) + 20 * (kinds + tiles), span)?;
        let goal = self.goal(span);
        let cells = node(ExprKind::Cells, list_of(Type::Cell), span);
        let indexes = self.indexes(&goal);
        let drawn =
            self.joined_where(indexes, |_, index| (le(0, nth(&goal, index)), alone(index.clone())));
        let drawn = self.once(drawn);
        Ok(self.folded(Fold::All, drawn, |checker, index| {
            checker.with([nth(cells, index), nth(&goal, index)], |checker, [cell, glyph]| {
                let mut tests = checker.ground_tests(cell, glyph);
                let drawn = |kind: &KindId| checker.rules.kinds[kind.0].first_glyph.is_some();
                for kind in (0..kinds).map(KindId).filter(drawn).collect::<Vec<_>>() {
                    tests.push(checker.piece_test(kind, cell, glyph, &goal));
                }
                all_of(tests, span)
            })
        }))
    }

    fn goal(&mut self, span: Span) -> Expr {
        if self.rules.goal.is_none() {
            let picture = self.decls.iter().find_map(|decl| {
                if let DeclKind::Goal(picture) = decl.kind { Some(picture) } else { None }
            });
            self.rules.goal = Some(Goal { param: ParamId(self.rules.params.len()), picture });
            self.once(written(Vec::new(), Type::Number, span));
        }
        self.param_value(self.rules.goal.map_or(ParamId(0), |goal| goal.param), span)
    }

    /// A number for each glyph, looked up by an index.
    fn by_glyph(&mut self, index: &Expr, number: impl Fn(&Glyph) -> i64) -> Expr {
        let numbers = self.rules.glyphs.iter().map(|glyph| Scalar::from(number(glyph)));
        nth(constants(numbers, Type::Number, index.span), index)
    }

    fn ground_tests(&mut self, cell: &Expr, glyph: &Expr) -> Vec<Expr> {
        // A piece that is drawn with no tile of its own may stand on any.
        let wanted = self.by_glyph(glyph, |glyph| {
            if glyph.tile.0 == 0 && !glyph.pieces.is_empty() { -1 } else { glyph.tile.0 as i64 }
        });
        self.reads_tile_values = true;
        let count = self.rules.tiles.len();
        let test = |tile: usize| {
            let mut has =
                on(cell, node(ExprKind::Tiles(vec![TileId(tile)]), list_of(Type::Cell), cell.span));
            if self.rules.tiles[tile].values.len() > 1 {
                let value = unary(Unary::TileValue, cell.clone(), Type::Number, cell.span);
                has = and(has, eq(value, self.by_glyph(glyph, |glyph| glyph.tile_value)));
            }
            or(ne(&wanted, tile as i64), has)
        };
        (0..count).map(test).collect()
    }

    /// A kind that the goal does not show at all may be anywhere.
    fn piece_test(&mut self, kind: KindId, cell: &Expr, glyph: &Expr, goal: &Expr) -> Expr {
        let span = cell.span;
        let drawn = |glyph: &Glyph| glyph.pieces.iter().find(|piece| piece.kind == kind).cloned();
        let draws = |checker: &mut Self, glyph: &Expr| {
            eq(checker.by_glyph(glyph, |glyph| drawn(glyph).is_some().into()), 1)
        };
        let is_shown = self.folded(Fold::Any, goal.clone(), |checker, glyph| {
            and(le(0, glyph), draws(checker, glyph))
        });
        let is_shown = self.once(choose(is_shown, 1, 0));
        let here = node(
            ExprKind::PiecesAt(vec![kind], Box::new(cell.clone())),
            list_of(Type::Piece(vec![kind])),
            span,
        );
        let has_it = self.folded(Fold::Any, here.clone(), |checker, piece| {
            let mut tests = Vec::new();
            if checker.rules.kinds[kind.0].values.len() > 1 {
                let value = unary(Unary::PieceValue, piece.clone(), Type::Number, span);
                tests.push(eq(
                    value,
                    checker.by_glyph(glyph, |glyph| drawn(glyph).map_or(0, |piece| piece.value)),
                ));
            }
            let glyphs: Vec<_> = (0..)
                .zip(&checker.rules.glyphs)
                .filter_map(|(index, glyph)| Some((index, drawn(glyph)?)))
                .collect();
            for (index, DrawnPiece { fields, .. }) in glyphs {
                let ids: Vec<_> =
                    checker.rules.kinds[kind.0].fields.iter().map(|field| field.id).collect();
                for (id, given) in
                    ids.into_iter().zip(fields).filter_map(|(id, given)| Some((id, given?)))
                {
                    let field =
                        node(ExprKind::Field(Box::new(piece.clone()), id), given.ty.clone(), span);
                    tests.push(or(ne(glyph, index), eq(field, checker.once(given))));
                }
            }
            all_of(tests, span)
        });
        let is_right =
            choose(draws(self, glyph), has_it, unary(Unary::IsEmpty, here, Type::Bool, span));
        or(eq(is_shown, 0), is_right)
    }
}

fn all_of(mut tests: Vec<Expr>, span: Span) -> Expr {
    if tests.len() < 2 {
        return tests.pop().unwrap_or_else(|| constant(true.into(), Type::Bool, span));
    }
    let later = tests.split_off(tests.len() / 2);
    and(all_of(tests, span), all_of(later, span))
}
