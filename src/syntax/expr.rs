//! Builds expressions and literals.

use super::ast::{Argument, Expr, ExprKind, Operator, Over, Positions, Selection, TextPart};
use super::parts::{Pair, Parts, Rule, name_of, span_of};
use super::with_stack;

impl<'s> Parts<'s> {
    pub fn expr(&mut self) -> Expr<'s> {
        expr(self.required(Rule::expr))
    }

    /// The expression of an optional part that is a keyword and an expression.
    pub fn clause(&mut self, rule: Rule) -> Option<Expr<'s>> {
        self.optional(rule).map(last_expr)
    }
}

pub fn expr(pair: Pair<'_>) -> Expr<'_> {
    with_stack(|| expr_here(pair))
}

fn expr_here(pair: Pair<'_>) -> Expr<'_> {
    let span = span_of(&pair);
    let mut parts = Parts::of(pair.clone());
    let kind = match pair.as_rule() {
        Rule::expr
        | Rule::conjunction
        | Rule::comparison
        | Rule::range
        | Rule::bits
        | Rule::sum
        | Rule::product => {
            return chain(parts);
        }
        Rule::postfix | Rule::target => return postfix(parts),
        Rule::number => ExprKind::Number(number(&pair)),
        Rule::character => ExprKind::Char(character(pair)),
        Rule::matches => ExprKind::MatchesGoal,
        Rule::kw_true => ExprKind::Bool(true),
        Rule::kw_false => ExprKind::Bool(false),
        Rule::name => ExprKind::Name(name_of(pair)),
        Rule::text => ExprKind::Text(parts.map(text_part).collect()),
        Rule::negation => ExprKind::Not(Box::new(last_expr(pair))),
        Rule::negative => ExprKind::Negative(Box::new(last_expr(pair))),
        Rule::was => ExprKind::Was(Box::new(parts.expr())),
        Rule::list => ExprKind::List(arguments(pair)),
        Rule::parens => match (parts.expr(), parts.next()) {
            (row, Some(col)) => ExprKind::Vector(Box::new([row, expr(col)])),
            (inner, None) => inner.kind,
        },
        Rule::choice => {
            let arms = parts.every(Rule::choice_arm).map(Parts::of);
            let arms = arms.map(|mut arm| (arm.expr(), arm.expr())).collect();
            ExprKind::If(arms, Box::new(last_expr(pair)))
        }
        Rule::quantified => {
            let quantifier = if parts.has(Rule::kw_all) { ExprKind::All } else { ExprKind::Any };
            quantifier(
                parts.every(Rule::selection).map(selection).collect(),
                Box::new(last_expr(pair)),
            )
        }
        Rule::all_on => {
            ExprKind::AllOn(Box::new([(); 2].map(|()| expr(parts.required(Rule::range)))))
        }
        other => unreachable!("the grammar has no {other:?} in place of an expression"),
    };
    Expr { kind, span }
}

pub fn last_expr(pair: Pair<'_>) -> Expr<'_> {
    expr(pair.into_inner().next_back().expect("this part ends in an expression"))
}

fn chain(mut parts: Parts<'_>) -> Expr<'_> {
    let first = expr(parts.any_part());
    if let Some(is_gone) = parts.optional(Rule::is_gone) {
        let span = first.span.to(span_of(&is_gone));
        return Expr { kind: ExprKind::IsGone(Box::new(first)), span };
    }
    let mut rest = Vec::new();
    while let Some(operator) = parts.next() {
        let operator = Operator::spelt(operator.as_str()).expect("every operator has a spelling");
        rest.push((operator, expr(parts.any_part())));
    }
    by_precedence(first, rest)
}

/// Joins operands by the loosest of their operators. Only those on bits differ, and they bind as in C.
fn by_precedence<'s>(first: Expr<'s>, rest: Vec<(Operator, Expr<'s>)>) -> Expr<'s> {
    let rank = |operator| match operator {
        Operator::BitOr => 0,
        Operator::BitXor => 1,
        Operator::BitAnd => 2,
        _ => 3,
    };
    let Some(loosest) = rest.iter().map(|&(operator, _)| rank(operator)).min() else {
        return first;
    };
    let mut rest = rest.into_iter().peekable();
    let mut joined = Vec::new();
    let mut next = Some((Operator::Add, first));
    while let Some((operator, operand)) = next {
        let tighter = std::iter::from_fn(|| rest.next_if(|&(other, _)| rank(other) > loosest));
        joined.push((operator, by_precedence(operand, tighter.collect())));
        next = rest.next();
    }
    let (end, (_, first)) = (joined[joined.len() - 1].1.span, joined.remove(0));
    Expr { span: first.span.to(end), kind: ExprKind::Chain(Box::new(first), joined) }
}

fn postfix(mut parts: Parts<'_>) -> Expr<'_> {
    let operand = parts.any_part();
    let operand = match parts.optional(Rule::arguments) {
        Some(list) => Expr {
            span: span_of(&operand).to(span_of(&list)),
            kind: ExprKind::Call(name_of(operand), arguments(list)),
        },
        None => expr(operand),
    };
    parts.fold(operand, |base, suffix| Expr {
        span: base.span.to(span_of(&suffix)),
        kind: match suffix.as_rule() {
            Rule::property => ExprKind::Property(Box::new(base), Parts::of(suffix).name()),
            _ => ExprKind::Index(Box::new(base), Box::new(Parts::of(suffix).expr())),
        },
    })
}

pub fn arguments(pair: Pair<'_>) -> Vec<Argument<'_>> {
    let arguments = Parts::of(pair).map(Parts::of).map(|mut parts| Argument {
        value: asked(&mut parts),
        seeds: parts.clause(Rule::seeds),
        over: std::iter::from_fn(|| parts.has(Rule::kw_for).then(|| selection(parts.any_part())))
            .collect(),
        filter: parts.clause(Rule::filter),
        key: parts.clause(Rule::key),
        next: parts.clause(Rule::onward),
    });
    arguments.collect()
}

/// An expression, with the `over` that may follow it.
fn asked<'s>(parts: &mut Parts<'s>) -> Expr<'s> {
    let term = parts.expr();
    let Some(over) = parts.optional(Rule::over) else { return term };
    let (span, mut parts) = (term.span.to(span_of(&over)), Parts::of(over));
    parts.required(Rule::kw_over);
    let positions = match parts.any_part().as_rule() {
        Rule::kw_best => Positions::Best,
        Rule::kw_path => Positions::Path,
        _ => Positions::Reachable(parts.clause(Rule::within)),
    };
    let filter = parts.clause(Rule::filter);
    Expr { kind: ExprKind::Over(Box::new(Over { term, positions, filter })), span }
}

fn hole(mut parts: Parts<'_>) -> Expr<'_> {
    let value = asked(&mut parts);
    let (joined, per_line) = (parts.optional(Rule::joined), parts.optional(Rule::per_line));
    let Some(last) = per_line.as_ref().or(joined.as_ref()) else { return value };
    let span = value.span.to(span_of(last));
    let separators = joined.map_or(vec![" ".into()], |joined| {
        Parts::of(joined).every(Rule::string).map(string).collect()
    });
    let per_line =
        per_line.map(|part| number(&Parts::of(part).required(Rule::number)).unsigned_abs());
    Expr { kind: ExprKind::Joined(Box::new(value), separators, per_line), span }
}

pub fn selection(pair: Pair<'_>) -> Selection<'_> {
    let mut parts = Parts::of(pair);
    Selection {
        name: parts.name(),
        list: expr(parts.required(Rule::range)),
        filter: parts.clause(Rule::filter),
    }
}

fn text_part(pair: Pair<'_>) -> TextPart<'_> {
    match pair.as_rule() {
        Rule::hole => TextPart::Hole(hole(Parts::of(pair))),
        _ => TextPart::Literal(unescaped(&pair).to_owned()),
    }
}

pub fn number(pair: &Pair) -> i64 {
    pair.as_str().parse().expect("a number that is too large is a mistake")
}

/// What a string or a character stands for.
pub fn string(pair: Pair) -> String {
    Parts::of(pair).map(|part| unescaped(&part)).collect()
}

pub fn character(pair: Pair) -> char {
    string(pair).chars().next().expect("the quotes hold one character")
}

fn unescaped<'s>(pair: &Pair<'s>) -> &'s str {
    match (pair.as_rule(), pair.as_str()) {
        (Rule::escape, r"\n") => "\n",
        (Rule::escape, r"\t") => "\t",
        (Rule::escape, escape) => &escape[1..],
        (_, letters) => letters,
    }
}
