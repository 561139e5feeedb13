//! Checks expressions.

use super::build::fold_of;
use super::checker::Checker;
use super::function::Clause;
use super::problem::{Forbidden, ProblemKind, Sort, Warning};
use super::value::{Operand, Value, binary, constant, covered, list_of, node, unary};
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{Binary, Expr, ExprKind, Fold, Scalar, Selection, Text, Type, Unary};
use crate::syntax::ast::{self, ExprKind as Written, Name, TextPart};

impl<'a> Checker<'a> {
    pub fn operand(&mut self, expr: &'a ast::Expr<'a>) -> Checked<Operand> {
        let value = self.value(expr)?;
        self.as_operand(value)
    }

    pub fn text(&mut self, expr: &'a ast::Expr<'a>) -> Checked<Text> {
        let value = self.value(expr)?;
        self.as_text(value)
    }

    pub fn value(&mut self, expr: &'a ast::Expr<'a>) -> Checked<Value> {
        let value = self
            .deeper(1, expr.span, |checker| checker.afresh(|checker| checker.value_here(expr)))?;
        let copied = match &value {
            Value::Operand(operand) => operand.ty().kinds().len(),
            Value::Text(Text::Literal(text), _) => text.len(),
            Value::Text(..) => 0,
        };
        self.grow_by_copy(copied, expr.span)?;
        self.note_value(expr.span, &value);
        Ok(value.written_at(expr.span))
    }

    fn value_here(&mut self, expr: &'a ast::Expr<'a>) -> Checked<Value> {
        let span = expr.span;
        let checked = match &expr.kind {
            Written::Number(number) => constant(Scalar(*number, 0), Type::Number, span),
            Written::Bool(truth) => constant(Scalar(i64::from(*truth), 0), Type::Bool, span),
            Written::Char(letter) => constant(Scalar(*letter as i64, 0), Type::Char, span),
            Written::MatchesGoal => self.matches_goal(span)?,
            Written::Text(parts) => return Ok(Value::Text(self.string(parts, span)?, span)),
            Written::Name(name) => return self.named(*name),
            Written::Call(name, arguments) => return self.call(*name, arguments, span),
            Written::Vector(parts) => {
                let (row, col) = (self.number(&parts[0]), self.number(&parts[1]));
                binary(Binary::Pair, row?, col?, Type::Vector, span)
            }
            Written::List(members) => self.bracketed(members, span)?,
            Written::Property(base, name) => return self.property(base, *name, span),
            Written::Index(base, index) => match self.var_entry(expr) {
                Some(entry) => self.read(entry?),
                None => self.index(base, index, span)?,
            },
            Written::Not(operand) => unary(Unary::Not, self.condition(operand)?, Type::Bool, span),
            Written::Negative(operand) => self.negative(operand, span)?,
            Written::IsGone(operand) => self.is_gone(operand, span)?,
            Written::Chain(first, rest) => self.chain(first, rest, span)?,
            Written::If(arms, otherwise) => {
                return self
                    .deeper(arms.len() - 1, span, |checker| checker.choice(arms, otherwise, span));
            }
            Written::All(over, term) => self.quantified(Fold::All, over, term, span)?,
            Written::Any(over, term) => self.quantified(Fold::Any, over, term, span)?,
            Written::AllOn(sides) => self.scoped(|checker| checker.all_on(sides, span))?,
            Written::Over(over) => self.over(over, span)?,
            Written::Joined(list, separators, per_line) => {
                return Ok(Value::Text(self.joined(list, separators, *per_line)?, span));
            }
            Written::Was(operand) => return self.was(operand, span).map(Value::Operand),
        };
        Ok(checked.into())
    }

    fn string(&mut self, parts: &'a [TextPart<'a>], span: Span) -> Checked<Text> {
        let parts = self.each(parts, |checker, part| match part {
            TextPart::Literal(text) => {
                checker.grow_by_copy(text.len() + 16, span).map(|()| Text::Literal(text.clone()))
            }
            TextPart::Hole(expr) => checker.text(expr),
        })?;
        let literals = parts.iter().map(|part| match part {
            Text::Literal(text) => Some(text.as_str()),
            _ => None,
        });
        Ok(literals.collect::<Option<String>>().map_or(Text::Join(parts), Text::Literal))
    }

    fn negative(&mut self, operand: &'a ast::Expr<'a>, span: Span) -> Checked<Expr> {
        let operand = self.operand(operand)?;
        match operand.ty().clone() {
            ty @ (Type::Number | Type::Vector) => Ok(unary(Unary::Neg, operand.expr, ty, span)),
            _ => self.mismatch(&operand, Sort::Signed),
        }
    }

    fn is_gone(&mut self, operand: &'a ast::Expr<'a>, span: Span) -> Checked<Expr> {
        let operand = self.operand(operand)?;
        let test = match operand.ty() {
            Type::Piece(_) => Unary::IsGone,
            Type::List(_) => Unary::IsEmpty,
            _ => return self.mismatch(&operand, Sort::PieceOrList),
        };
        Ok(unary(test, operand.expr, Type::Bool, span))
    }

    fn choice(
        &mut self,
        arms: &'a [(ast::Expr<'a>, ast::Expr<'a>)],
        otherwise: &'a ast::Expr<'a>,
        span: Span,
    ) -> Checked<Value> {
        let tests = self.each(arms, |checker, (test, _)| checker.condition(test));
        let values =
            self.each(arms.iter().map(|(_, value)| value).chain([otherwise]), Self::value)?;
        if values.iter().any(|value| matches!(value, Value::Text(..))) {
            let texts = self.each(values, Self::as_text)?;
            let text = nested(tests?, texts, Text::If);
            return Ok(Value::Text(text, span));
        }
        let operands = self.each(values, Self::as_operand)?;
        let is_footprint = operands.iter().all(|operand| operand.is_footprint);
        let ty = match self.common_member(&operands)? {
            member if is_footprint || operands.iter().any(Operand::is_list) => list_of(member),
            member => member,
        };
        self.grow_by_copy(ty.kinds().len() * arms.len(), span)?;
        let exprs = self.each(operands, |checker, operand| checker.coerce(operand, &ty))?;
        let expr = nested(tests?, exprs, |test, then, otherwise| {
            node(ExprKind::If(Box::new(test), then, otherwise), ty.clone(), span)
        });
        Ok(Value::Operand(Operand { expr, span, is_footprint }))
    }

    /// Checks `X in LIST where FILTER`, and leaves X in scope.
    pub fn selection(
        &mut self,
        name: Name<'a>,
        list: &'a ast::Expr<'a>,
        filter: Option<&'a ast::Expr<'a>>,
    ) -> Checked<Selection> {
        let list = self.list(list);
        self.selection_of(name, list, filter)
    }

    pub fn selection_of(
        &mut self,
        name: Name<'a>,
        list: Checked<Expr>,
        filter: Option<&'a ast::Expr<'a>>,
    ) -> Checked<Selection> {
        let slot = list.map(|list| (self.slot(list.ty.member().clone(), name.span), list));
        let member = slot.as_ref().map(|((_, member), _)| member.clone().into());
        self.bind(name, member.or(Err(Reported)));
        let filter = self.maybe(filter, Self::condition);
        let ((local, _), list) = slot?;
        Ok(Selection { id: self.next_selection(), local, list, filter: filter? })
    }

    pub fn select(&mut self, over: &'a ast::Selection<'a>) -> Checked<Selection> {
        self.selection(over.name, &over.list, over.filter.as_ref())
    }

    fn quantified(
        &mut self,
        fold: Fold,
        over: &'a [ast::Selection<'a>],
        term: &'a ast::Expr<'a>,
        span: Span,
    ) -> Checked<Expr> {
        let clauses: Vec<_> = over.iter().map(Clause::from).collect();
        self.nested_fold(fold, &clauses, span, &mut |checker| checker.condition(term))
    }

    /// A fold over each selection in turn, each within the last.
    pub fn nested_fold(
        &mut self,
        fold: Fold,
        clauses: &[Clause<'a>],
        span: Span,
        term: &mut dyn FnMut(&mut Self) -> Checked<Expr>,
    ) -> Checked<Expr> {
        let [Clause { name, list, filter }, rest @ ..] = clauses else { return term(self) };
        let (over, term) = self.scoped(|checker| {
            let over = checker.selection(*name, list, *filter);
            (
                over,
                if rest.is_empty() {
                    term(checker)
                } else {
                    checker.deeper(1, span, |checker| checker.nested_fold(fold, rest, span, term))
                },
            )
        });
        Ok(fold_of(fold, over?, term?, span))
    }

    fn all_on(&mut self, [kind, place]: &'a [ast::Expr<'a>; 2], span: Span) -> Checked<Expr> {
        let list = self.operand(kind).and_then(|operand| self.as_place(operand));
        let list = list.and_then(|list| self.as_list(Operand { span: kind.span, ..list.into() }));
        let slot = list.map(|list| (self.slot(list.ty.member().clone(), kind.span), list));
        let member = slot.as_ref().map(|((_, member), _)| member.clone().into());
        let term = self.on(member.or(Err(Reported)), place, span);
        let ((local, _), list) = slot?;
        let over = Box::new(Selection { id: self.next_selection(), local, list, filter: None });
        Ok(node(ExprKind::Fold(Fold::All, over, Some(Box::new(term?))), Type::Bool, span))
    }

    fn was(&mut self, operand: &'a ast::Expr<'a>, span: Span) -> Checked<Operand> {
        self.allow(Forbidden::Was, span)?;
        if let Some(outer) = self.frame.was {
            return self.fail(span, ProblemKind::NestedWas { outer });
        }
        self.frame.was = Some(span);
        let operand = self.operand(operand);
        self.frame.was = None;
        let operand = operand?;
        if !operand.has_pieces() && !operand.ty().kinds().is_empty() {
            return self.mismatch(&operand, Sort::Pieces);
        }
        let is_footprint = operand.is_footprint || operand.has_pieces();
        if !operand.has_pieces()
            && matches!(operand.expr.kind, ExprKind::Local(_) | ExprKind::Temporary(_))
        {
            self.warnings.push((span, Warning::WasOfName));
        }
        let before = covered(operand);
        let ty = before.ty.clone();
        Ok(Operand { expr: node(ExprKind::Was(Box::new(before)), ty, span), span, is_footprint })
    }
}

/// Builds an `else if` chain from its tests and its values, of which there is one more.
fn nested<T>(
    tests: Vec<Expr>,
    mut values: Vec<T>,
    choose: impl Fn(Expr, Box<T>, Box<T>) -> T,
) -> T {
    let last = values.pop().expect("an `if` has an `else`");
    let arms = tests.into_iter().zip(values).rev();
    arms.fold(last, |otherwise, (test, then)| choose(test, Box::new(then), Box::new(otherwise)))
}
