//! Checks the arguments of built-in functions.

use super::builtin::BuiltIn;
use super::checker::Checker;
use super::problem::ProblemKind;
use super::value::{binary, node, unary};
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{Binary, Expr, ExprKind, Fold, Type, Unary};
use crate::syntax::ast::{self, Argument, Name, Operator};

impl<'a> Checker<'a> {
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
        self.fail(call.span, ProblemKind::Misused(call.built_in))
    }

    pub fn of_one(
        &mut self,
        call: Call<'a>,
        operator: Unary,
        takes: Type,
        gives: Type,
    ) -> Checked<Expr> {
        let [argument] = call.arguments else { return self.misused(call) };
        Ok(unary(operator, self.argument(argument, &takes)?, gives, call.span))
    }

    pub fn of_two(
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

    /// `min` or `max`, of two or more numbers or of the terms of a selection.
    pub fn extreme(&mut self, call: Call<'a>, operator: Binary, fold: Fold) -> Checked<Expr> {
        if call.arguments.len() < 2 {
            return self.of_terms(call, fold);
        }
        let numbers = self.deeper(call.arguments.len() - 2, call.span, |checker| {
            checker.each(call.arguments, |checker, number| checker.argument(number, &Type::Number))
        })?;
        let join = |left, right| binary(operator, left, right, Type::Number, call.span);
        numbers.into_iter().reduce(join).ok_or(Reported)
    }

    /// `sum(TERM for SELECTION)` and the like.
    pub fn of_terms(&mut self, call: Call<'a>, fold: Fold) -> Checked<Expr> {
        match call.arguments {
            [Argument { value, over: Some(over), .. }] => self.fold(fold, over, value, call.span),
            _ => self.misused(call),
        }
    }

    /// `count(LIST)` or `count(SELECTION)`, and the like.
    pub fn of_members(&mut self, call: Call<'a>, fold: Fold) -> Checked<Expr> {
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

/// A call of a built-in function.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub built_in: &'static BuiltIn,
    pub arguments: &'a [Argument<'a>],
    pub span: Span,
}

/// The two sides of `NAME in LIST`.
fn as_selection<'a>(expr: &'a ast::Expr<'a>) -> Option<(Name<'a>, &'a ast::Expr<'a>)> {
    let ast::ExprKind::Chain(first, rest) = &expr.kind else { return None };
    match (&first.kind, rest.as_slice()) {
        (ast::ExprKind::Name(name), [(Operator::In, list)]) => Some((*name, list)),
        _ => None,
    }
}
