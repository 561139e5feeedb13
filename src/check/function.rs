//! Checks the arguments of built-in functions.

use super::build::alone;
use super::builtin::BuiltIn;
use super::checker::Checker;
use super::problem::{Misuse, ProblemKind};
use super::value::{binary, list_of, node, unary};
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{Binary, Expr, ExprKind, Fold, Type, Unary};
use crate::syntax::ast::{self, Argument, Name, Operator};

impl<'a> Checker<'a> {
    /// An argument that is a plain expression.
    pub fn plain(&mut self, argument: &'a Argument<'a>) -> Checked<&'a ast::Expr<'a>> {
        match (argument.over.first(), &argument.filter, argument.walk_part()) {
            (Some(over), ..) => self.fail(over.name.span.to(over.list.span), ProblemKind::StrayFor),
            (_, Some(filter), _) => self.fail(filter.span, ProblemKind::StrayWhere),
            (.., Some(part)) => self.fail(part.span, ProblemKind::Misuse(Misuse::StrayClause)),
            (None, None, None) => Ok(&argument.value),
        }
    }

    pub fn argument(&mut self, argument: &'a Argument<'a>, ty: &Type) -> Checked<Expr> {
        let argument = self.plain(argument)?;
        self.typed(argument, ty)
    }

    pub fn misused(&mut self, call: Call<'a>) -> Checked<Expr> {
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
        if call.arguments.len() < 2 || !call.arguments[0].over.is_empty() {
            return self.of_terms(call, fold);
        }
        let numbers = self.deeper(call.arguments.len() - 2, call.span, |checker| {
            checker.each(call.arguments, |checker, number| checker.argument(number, &Type::Number))
        })?;
        let join = |left, right| binary(operator, left, right, Type::Number, call.span);
        numbers.into_iter().reduce(join).ok_or(Reported)
    }

    /// The term and the selections of `TERM for SELECTION, …`, if that is what the parts are.
    pub fn comprehension(
        &mut self,
        parts: &'a [Argument<'a>],
    ) -> Checked<Option<(&'a ast::Expr<'a>, Vec<Clause<'a>>)>> {
        let Some((first, rest)) = parts.split_first().filter(|(first, _)| !first.over.is_empty())
        else {
            return Ok(None);
        };
        if let Some(part) = parts.iter().find_map(Argument::walk_part) {
            return self.fail(part.span, ProblemKind::Misuse(Misuse::StrayClause));
        }
        let Some(later) = clauses_of(rest) else {
            return self.fail(
                rest[0].value.span.to(rest[rest.len() - 1].value.span),
                ProblemKind::Misuse(Misuse::NotASelection),
            );
        };
        Ok(Some((&first.value, first.over.iter().map(Clause::from).chain(later).collect())))
    }

    /// `sum(TERM for SELECTION)` or `sum(LIST)`, and the like.
    pub fn of_terms(&mut self, call: Call<'a>, fold: Fold) -> Checked<Expr> {
        let numbers = match (self.comprehension(call.arguments)?, call.arguments) {
            (Some((term, clauses)), _) if clauses.len() == 1 || fold == Fold::Sum => {
                return self
                    .nested_fold(fold, &clauses, call.span, &mut |checker| checker.number(term));
            }
            (Some((term, clauses)), _) => {
                self.nested_fold(Fold::Collect, &clauses, call.span, &mut |checker| {
                    checker.number(term).map(alone)
                })?
            }
            (None, [list @ Argument { filter: None, .. }]) => {
                match self.plain(list).and_then(|list| self.operand(list))? {
                    list if *list.ty() == list_of(Type::Number) => list.expr,
                    _ => return self.misused(call),
                }
            }
            (None, _) => return self.misused(call),
        };
        Ok(Expr { span: call.span, ..self.folded(fold, numbers, |_, number| number.clone()) })
    }

    /// `count(LIST)` or `count(SELECTION)`, and the like. Only `count` takes several selections.
    pub fn of_members(&mut self, call: Call<'a>, fold: Fold) -> Checked<Expr> {
        let is_plain = call.arguments.iter().all(|argument| argument.walk_part().is_none());
        match (clauses_of(call.arguments).as_deref(), call.arguments) {
            (Some([outer @ .., last]), _)
                if is_plain && (outer.is_empty() || fold == Fold::Count) =>
            {
                self.nested_fold(Fold::Sum, outer, call.span, &mut |checker| {
                    let over = checker
                        .scoped(|checker| checker.selection(last.name, last.list, last.filter))?;
                    let ty =
                        if fold == Fold::Count { &Type::Number } else { over.list.ty.member() }
                            .clone();
                    Ok(node(ExprKind::Fold(fold, Box::new(over), None), ty, call.span))
                })
            }
            (None, [Argument { value, over, filter: None, .. }]) if is_plain && over.is_empty() => {
                match self.operand(value)? {
                    test if *test.ty() == Type::Bool => self.misused(call),
                    operand => {
                        let list = self.as_list(operand)?;
                        Ok(Expr { span: call.span, ..self.whole(fold, list) })
                    }
                }
            }
            _ => self.misused(call),
        }
    }
}

/// `NAME in LIST where FILTER`.
#[derive(Clone, Copy)]
pub struct Clause<'a> {
    pub name: Name<'a>,
    pub list: &'a ast::Expr<'a>,
    pub filter: Option<&'a ast::Expr<'a>>,
}

impl<'a> From<&'a ast::Selection<'a>> for Clause<'a> {
    fn from(selection: &'a ast::Selection<'a>) -> Self {
        Self { name: selection.name, list: &selection.list, filter: selection.filter.as_ref() }
    }
}

impl<'a> Argument<'a> {
    /// A part that only a walk or a sort has.
    fn walk_part(&self) -> Option<&ast::Expr<'a>> {
        self.seeds.as_ref().or(self.key.as_ref()).or(self.next.as_ref())
    }
}

/// Arguments as selections, if each is one.
pub fn clauses_of<'a>(arguments: &'a [Argument<'a>]) -> Option<Vec<Clause<'a>>> {
    let clause = |argument: &'a Argument<'a>| {
        let (name, list) = as_selection(&argument.value)
            .filter(|_| argument.over.is_empty() && argument.seeds.is_none())?;
        Some(Clause { name, list, filter: argument.filter.as_ref() })
    };
    arguments.iter().map(clause).collect()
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
