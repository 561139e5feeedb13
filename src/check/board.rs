//! Checks the board's shape, and says its arithmetic in that of a flat, square board.

use super::Checked;
use super::build::*;
use super::checker::Checker;
use super::function::Call;
use super::problem::{Misuse, ProblemKind};
use super::scope::{Context, Frame, Time};
use super::value::{Operand, Value, constant, constants, node, unary};
use crate::diagnostic::Span;
use crate::geometry::LAYER;
use crate::ir::{Binary, Expr, ExprKind, Lattice, Scalar, Symbol, Type, Unary};
use crate::syntax::ast::DeclKind;

pub fn lattice_of(decl: &DeclKind) -> Option<Lattice> {
    match *decl {
        DeclKind::ThinWalls => Some(Lattice::Square),
        DeclKind::Hex => Some(Lattice::Hex),
        DeclKind::Layers => Some(Lattice::Layers),
        DeclKind::Sides(ref sides) if sides.len() == 3 => Some(Lattice::Layers),
        DeclKind::Wraps { rows, cols } => Some(Lattice::Wraps { rows, cols }),
        _ => None,
    }
}

fn row(of: &Expr) -> Expr {
    unary(Unary::Row, of.clone(), Type::Number, of.span)
}

fn col(of: &Expr) -> Expr {
    unary(Unary::Col, of.clone(), Type::Number, of.span)
}

fn abs(number: Expr) -> Expr {
    let span = number.span;
    unary(Unary::Abs, number, Type::Number, span)
}

fn layer(of: &Expr) -> Expr {
    div(add(row(of), LAYER / 2), LAYER)
}

fn row_in_layer(of: &Expr) -> Expr {
    sub(rem(add(row(of), LAYER / 2), LAYER), LAYER / 2)
}

fn pair(row: Expr, col: Expr) -> Expr {
    op(row, Binary::Pair, col)
}

impl<'a> Checker<'a> {
    /// Refuses what does not go with the board's shape. The glyphs are known by now.
    pub fn board(&mut self) {
        let mut shapes =
            self.decls.iter().filter_map(|decl| Some((lattice_of(&decl.kind)?, decl.span)));
        let Some((lattice, first)) = shapes.next() else { return };
        let refuse = |checker: &mut Self, span, misuse| {
            _ = checker.report(span, ProblemKind::Misuse(misuse))
        };
        if let Some((_, second)) = shapes.find(|(other, _)| *other != lattice) {
            refuse(self, second, Misuse::TwoBoards { first });
        }
        let is_on_one_line = !self.rules.one_line_sizes.is_empty();
        match (lattice, self.glyph_span(' '), self.glyph_span('|')) {
            (Lattice::Hex | Lattice::Layers, ..) if is_on_one_line => {
                refuse(self, first, Misuse::NotOnOneLine)
            }
            (Lattice::Hex, None, _) if self.is_whole => refuse(self, first, Misuse::NoSpace),
            (Lattice::Layers, _, Some(bar)) => {
                refuse(self, bar, Misuse::ReservedGlyph("it stands between layers"))
            }
            _ => {}
        }
        if let Some(kind) = self.rules.kinds.iter().find(|kind| kind.shaped && lattice.wraps()) {
            refuse(self, kind.span, Misuse::ShapedOnWrapping);
        }
    }

    pub fn glyph_span(&self, character: char) -> Option<Span> {
        let own = self.rules.glyphs.iter().enumerate().map(|(index, glyph)| (glyph.symbol, index));
        let mut all = own.chain(self.rules.aliases.iter().copied());
        all.find(|(symbol, _)| *symbol == Symbol::Char(character))
            .map(|(_, index)| self.rules.glyphs[index].span)
    }

    pub fn sides(&mut self) {
        for decl in self.decls {
            let DeclKind::Sides(sides) = &decl.kind else { continue };
            let frame = Frame::new(Time::Size, Context::Elsewhere);
            let Ok(mut sides) = self.apart(frame, |checker| checker.each(sides, Self::number))
            else {
                continue;
            };
            if sides.len() == 2 {
                sides.insert(0, 1.at(sides[0].span));
            }
            self.rules.sides = sides.try_into().ok();
        }
    }

    fn wrong_board<T>(&mut self, span: Span) -> Checked<T> {
        self.fail(span, ProblemKind::Misuse(Misuse::WrongBoard(self.rules.lattice)))
    }

    fn step_named(&mut self, name: &str, span: Span) -> Checked<Scalar> {
        let found = self.rules.lattice.directions().iter().find(|(known, _)| *known == name);
        found.map_or_else(|| self.wrong_board(span), |&(_, step)| Ok(step))
    }

    pub fn direction(&mut self, name: &str, span: Span) -> Checked<Value> {
        Ok(constant(self.step_named(name, span)?, Type::Vector, span).into())
    }

    /// The directions with these names, or with none, all that the board has.
    pub fn directions(&mut self, names: &[&str], span: Span) -> Checked<Value> {
        let mut steps = self.each(names, |checker, name| checker.step_named(name, span))?;
        if names.is_empty() {
            steps.extend(self.rules.lattice.directions().iter().map(|(_, step)| step));
        }
        Ok(constants(steps, Type::Vector, span).into())
    }

    pub fn diagonal(&mut self, span: Span) -> Checked<Value> {
        self.step_named("up", span)?;
        Ok(constants(
            [Scalar(-1, -1), Scalar(-1, 1), Scalar(1, -1), Scalar(1, 1)],
            Type::Vector,
            span,
        )
        .into())
    }

    pub fn layer_count(&mut self, span: Span) -> Checked<Value> {
        self.step_named("below", span)?;
        Ok(node(ExprKind::Layers, Type::Number, span).into())
    }

    pub fn layer(&mut self, of: Operand, span: Span) -> Checked<Value> {
        self.step_named("below", span)?;
        Ok(layer(&Expr { span, ..self.one(of).expr }).into())
    }

    pub fn row(&mut self, of: Operand, span: Span) -> Checked<Value> {
        let of = self.one(of).expr;
        Ok(match self.rules.lattice {
            Lattice::Layers => row_in_layer(&Expr { span, ..of }),
            _ => unary(Unary::Row, of, Type::Number, span),
        }
        .into())
    }

    pub fn cell(&mut self, call: Call<'a>) -> Checked<Expr> {
        if self.rules.lattice != Lattice::Layers {
            return self.of_two(call, Binary::Pair, [Type::Number, Type::Number], Type::Cell);
        }
        let parts =
            self.each(call.arguments, |checker, part| checker.argument(part, &Type::Number))?;
        let Ok([layer, row, col]) = <[Expr; 3]>::try_from(parts) else {
            return self.fail(call.span, ProblemKind::Misuse(Misuse::CellWithoutLayer));
        };
        Ok(Expr { span: call.span, ..retyped(pair(add(mul(layer, LAYER), row), col), Type::Cell) })
    }

    /// A vector after the least turn. On layers it turns about the upright.
    pub fn turned(&mut self, vector: Expr, clockwise: bool, span: Span) -> Expr {
        let sense = if clockwise { 1 } else { -1 };
        match self.rules.lattice {
            Lattice::Hex => self.with([vector], |_, [v]| {
                pair(
                    div(add(row(v), mul(col(v), sense)), 2),
                    div(sub(col(v), mul(row(v), 3 * sense)), 2),
                )
            }),
            Lattice::Layers => self.with([vector], |_, [v]| {
                pair(add(mul(layer(v), LAYER), mul(col(v), sense)), mul(row_in_layer(v), -sense))
            }),
            _ => unary(if clockwise { Unary::Cw } else { Unary::Ccw }, vector, Type::Vector, span),
        }
    }

    /// On a board that wraps, `part` gives each such part of a cell or a vector from it and its side.
    fn round_the_board(&mut self, value: Expr, part: fn(Expr, &Expr) -> Expr) -> Expr {
        let Lattice::Wraps { rows, cols } = self.rules.lattice else { return value };
        self.with([value], |_, [value]| {
            let [row, col] =
                [(rows, row(value), ExprKind::Rows), (cols, col(value), ExprKind::Cols)].map(
                    |(wraps, own, side)| {
                        if wraps { part(own, &node(side, Type::Number, value.span)) } else { own }
                    },
                );
            retyped(pair(row, col), value.ty.clone())
        })
    }

    /// The cell that a sum of a cell and a vector stands for.
    pub fn wrapped(&mut self, cell: Expr) -> Expr {
        self.round_the_board(cell, |part, side| rem(part, side))
    }

    /// The shortest vector from one cell to another.
    pub fn between(&mut self, from: impl Term, to: impl Term) -> Expr {
        self.round_the_board(sub(to, from), |part, side| {
            sub(rem(add(part, div(side, 2)), side), div(side, 2))
        })
    }

    pub fn distance(&mut self, call: Call<'a>) -> Checked<Expr> {
        let flat = self.of_two(call, Binary::Distance, [Type::Cell, Type::Cell], Type::Number)?;
        let (lattice, ExprKind::Binary(_, from, to)) = (self.rules.lattice, flat.kind.clone())
        else {
            return Ok(flat);
        };
        if lattice == Lattice::Square {
            return Ok(flat);
        }
        let apart = self.between(*to, *from);
        Ok(self.with([apart], |_, [v]| match lattice {
            Lattice::Hex => op(abs(row(v)), Binary::Max, div(add(abs(row(v)), abs(col(v))), 2)),
            Lattice::Layers => add(abs(layer(v)), add(abs(row_in_layer(v)), abs(col(v)))),
            _ => add(abs(row(v)), abs(col(v))),
        }))
    }
}
