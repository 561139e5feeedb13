//! The built-in names and functions.

use super::checker::Checker;
use super::problem::{Forbidden, ProblemKind};
use super::scope::{Context, Time};
use super::value::{Value, binary, constant, constants, list_of, node, unary};
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{Binary, Expr, ExprKind, Field, Fold, Output, Reaction, Scalar, Text, Type, Unary};
use crate::syntax::ast::{self, Argument, Name, Operator};

/// The built-in names that may stand anywhere.
pub const NAMES: &[&str] = &[
    "up",
    "down",
    "left",
    "right",
    "orthogonal",
    "horizontal",
    "vertical",
    "diagonal",
    "rows",
    "cols",
    "cells",
    "outside",
];

pub const FUNCTIONS: &[&str] = &[
    "abs",
    "sign",
    "min",
    "max",
    "sum",
    "count",
    "first",
    "last",
    "cell",
    "leaps",
    "neighbors",
    "free",
    "blocked",
    "room",
    "distance",
];

const DIAGONAL: [Scalar; 4] = [Scalar(-1, -1), Scalar(-1, 1), Scalar(1, -1), Scalar(1, 1)];

impl<'a> Checker<'a> {
    /// The value of a built-in name, if this is one.
    pub fn built_in(&mut self, name: Name<'a>) -> Option<Checked<Value>> {
        let span = name.span;
        let [up, down, left, right] = Scalar::ORTHOGONAL;
        let vector = |value| constant(value, Type::Vector, span);
        let vectors = |values: &[Scalar]| constants(values.iter().copied(), Type::Vector, span);
        let local = |local, ty| node(ExprKind::Local(local), ty, span);
        let expr = match (name.text, self.frame.scope.context) {
            ("up", _) => vector(up),
            ("down", _) => vector(down),
            ("left", _) => vector(left),
            ("right", _) => vector(right),
            ("orthogonal", _) => vectors(&Scalar::ORTHOGONAL),
            ("horizontal", _) => vectors(&[left, right]),
            ("vertical", _) => vectors(&[up, down]),
            ("diagonal", _) => vectors(&DIAGONAL),
            ("rows", _) => node(ExprKind::Rows, Type::Number, span),
            ("cols", _) => node(ExprKind::Cols, Type::Number, span),
            ("cells", _) => {
                let cells = node(ExprKind::Cells, list_of(Type::Cell), span);
                return Some(self.allow(Forbidden::Board, span).map(|()| cells.into()));
            }
            ("outside", _) => return Some(self.fail(span, ProblemKind::BareOutside)),
            ("here", Context::Reaction) => local(Reaction::HERE, Type::Cell),
            ("heading", Context::Reaction) => local(Reaction::HEADING, Type::Vector),
            ("here" | "heading", Context::Unknown) => return Some(Err(Reported)),
            ("value", Context::FieldStart) => local(Field::VALUE, Type::Number),
            ("case", Context::SolvedLine | Context::UnsolvedLine) => {
                local(Output::CASE, Type::Number)
            }
            ("moves", Context::SolvedLine) => local(Output::MOVES, Type::Number),
            ("cost", Context::SolvedLine) => local(Output::COST, Type::Number),
            ("path", Context::SolvedLine) => return Some(Ok(Value::Text(Text::Path, span))),
            _ => return None,
        };
        Some(Ok(expr.into()))
    }

    /// The result of a built-in function, if this is one.
    pub fn function(
        &mut self,
        name: Name<'a>,
        arguments: &'a [Argument<'a>],
        span: Span,
    ) -> Option<Checked<Expr>> {
        use Type::{Bool, Cell, Number, Vector};
        let call = Call { name, arguments, span };
        let piece = Type::Piece(Vec::new());
        let result = match name.text {
            "abs" => self.of_one(call, Unary::Abs, Number, Number),
            "sign" => self.of_one(call, Unary::Sign, Number, Number),
            "free" => self.of_one(call, Unary::Free, Cell, Bool),
            "neighbors" => self.of_one(call, Unary::Neighbors, Cell, list_of(Cell)),
            "cell" => self.of_two(call, Binary::Pair, [Number, Number], Cell),
            "leaps" => self.of_two(call, Binary::Leaps, [Number, Number], list_of(Vector)),
            "distance" => self.of_two(call, Binary::Distance, [Cell, Cell], Number),
            "blocked" => self.of_two(call, Binary::Blocked, [piece, Vector], Bool),
            "room" => self.of_two(call, Binary::Room, [piece, Vector], Number),
            "min" if arguments.len() > 1 => self.extreme(call, Binary::Min),
            "max" if arguments.len() > 1 => self.extreme(call, Binary::Max),
            "min" => self.of_terms(call, Fold::Min),
            "max" => self.of_terms(call, Fold::Max),
            "sum" => self.of_terms(call, Fold::Sum),
            "count" => self.of_members(call, Fold::Count),
            "first" => self.of_members(call, Fold::First),
            "last" => self.of_members(call, Fold::Last),
            _ => return None,
        };
        let reads_board = matches!(name.text, "free" | "neighbors");
        if reads_board && result.is_ok() && matches!(self.frame.time, Time::Judge(_)) {
            return Some(self.allow(Forbidden::Board, span).and(result));
        }
        Some(result)
    }

    /// An argument that is a plain expression.
    pub fn plain(&mut self, argument: &'a Argument<'a>) -> Checked<&'a ast::Expr<'a>> {
        match (&argument.over, &argument.filter) {
            (Some(over), _) => self.fail(over.name.span.to(over.list.span), ProblemKind::StrayFor),
            (_, Some(filter)) => self.fail(filter.span, ProblemKind::StrayWhere),
            (None, None) => Ok(&argument.value),
        }
    }

    fn argument(&mut self, argument: &'a Argument<'a>, ty: &Type) -> Checked<Expr> {
        let argument = self.plain(argument)?;
        self.typed(argument, ty)
    }

    fn misused(&mut self, call: Call<'a>) -> Checked<Expr> {
        self.fail(call.span, ProblemKind::Misused(call.name.text))
    }

    fn of_one(
        &mut self,
        call: Call<'a>,
        operator: Unary,
        takes: Type,
        gives: Type,
    ) -> Checked<Expr> {
        let [argument] = call.arguments else { return self.misused(call) };
        Ok(unary(operator, self.argument(argument, &takes)?, gives, call.span))
    }

    fn of_two(
        &mut self,
        call: Call<'a>,
        operator: Binary,
        takes: [Type; 2],
        gives: Type,
    ) -> Checked<Expr> {
        let [left, right] = call.arguments else { return self.misused(call) };
        let (left, right) = (self.argument(left, &takes[0]), self.argument(right, &takes[1]));
        Ok(binary(operator, left?, right?, gives, call.span))
    }

    /// `min` or `max` of two or more numbers.
    fn extreme(&mut self, call: Call<'a>, operator: Binary) -> Checked<Expr> {
        let numbers = self.deeper(call.arguments.len() - 2, call.span, |checker| {
            checker.each(call.arguments, |checker, number| checker.argument(number, &Type::Number))
        })?;
        let join = |left, right| binary(operator, left, right, Type::Number, call.span);
        numbers.into_iter().reduce(join).ok_or(Reported)
    }

    /// `sum(TERM for SELECTION)` and the like.
    fn of_terms(&mut self, call: Call<'a>, fold: Fold) -> Checked<Expr> {
        match call.arguments {
            [Argument { value, over: Some(over), .. }] => self.fold(fold, over, value, call.span),
            _ => self.misused(call),
        }
    }

    /// `count(LIST)` or `count(SELECTION)`, and the like.
    fn of_members(&mut self, call: Call<'a>, fold: Fold) -> Checked<Expr> {
        let [Argument { value, over: None, filter }] = call.arguments else {
            return self.misused(call);
        };
        let kind = match (as_selection(value), filter) {
            (Some((name, list)), _) => {
                let over = self.scoped(|checker| checker.selection(name, list, filter.as_ref()))?;
                ExprKind::Fold(fold, Box::new(over), None)
            }
            (None, Some(_)) => return self.misused(call),
            (None, None) => match self.operand(value)? {
                test if *test.ty() == Type::Bool => return self.misused(call),
                operand => {
                    let list = self.as_list(operand)?;
                    self.fold_whole(fold, list)
                }
            },
        };
        let ty = match &kind {
            ExprKind::Fold(Fold::First | Fold::Last, over, _) => over.list.ty.member().clone(),
            _ => Type::Number,
        };
        Ok(node(kind, ty, call.span))
    }
}

#[derive(Clone, Copy)]
struct Call<'a> {
    name: Name<'a>,
    arguments: &'a [Argument<'a>],
    span: Span,
}

/// The two sides of `NAME in LIST`.
fn as_selection<'a>(expr: &'a ast::Expr<'a>) -> Option<(Name<'a>, &'a ast::Expr<'a>)> {
    let ast::ExprKind::Chain(first, rest) = &expr.kind else { return None };
    match (&first.kind, rest.as_slice()) {
        (ast::ExprKind::Name(name), [(Operator::In, list)]) => Some((*name, list)),
        _ => None,
    }
}
