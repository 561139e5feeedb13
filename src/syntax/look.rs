//! The tree of a `look`, and how it is built.

use super::ast::{Expr, Name, Selection};
use super::expr::{character, expr, selection, string};
use super::parts::{Pair, Parts, Rule, name_of, span_of};
use crate::diagnostic::Span;

#[derive(Debug)]
pub struct Look<'s> {
    pub subject: Subject<'s>,
    pub features: Vec<(Span, Feature<'s>)>,
}

#[derive(Debug)]
pub enum Subject<'s> {
    Move(Name<'s>),
    Named(Selection<'s>),
    Plain { things: Expr<'s>, filter: Option<Expr<'s>> },
}

#[derive(Debug)]
pub enum Feature<'s> {
    /// A colour, a shape or `hidden`. These are not names of the spec.
    Word(Name<'s>),
    Light(Name<'s>),
    Dark(Name<'s>),
    /// What follows a `#`.
    Hex(&'s str),
    Text(Expr<'s>),
    By(Expr<'s>),
    Size(Expr<'s>),
    Toward(Expr<'s>),
    Key(char),
    Sprite(Vec<(Span, String)>),
}

pub(super) fn look(mut parts: Parts<'_>) -> Look<'_> {
    let first = parts.any_part();
    let subject = match first.as_rule() {
        Rule::kw_move => Subject::Move(parts.name()),
        Rule::selection => Subject::Named(selection(first)),
        _ => Subject::Plain { things: expr(first), filter: parts.clause(Rule::filter) },
    };
    let features = Parts::of(parts.required(Rule::features));
    Look { subject, features: features.map(|pair| (span_of(&pair), feature(pair))).collect() }
}

fn feature(pair: Pair<'_>) -> Feature<'_> {
    let mut parts = Parts::of(pair.clone());
    match pair.as_rule() {
        Rule::name => Feature::Word(name_of(pair)),
        Rule::hex_color => Feature::Hex(&pair.as_str()[1..]),
        Rule::text => Feature::Text(expr(pair)),
        Rule::shaded if parts.has(Rule::kw_light) => Feature::Light(parts.name()),
        Rule::shaded => Feature::Dark(parts.name()),
        Rule::picked => Feature::By(parts.expr()),
        Rule::scaled => Feature::Size(parts.expr()),
        Rule::heading => Feature::Toward(parts.expr()),
        Rule::keyed => Feature::Key(character(parts.required(Rule::character))),
        _ => Feature::Sprite(
            parts.every(Rule::string).map(|row| (span_of(&row), string(row))).collect(),
        ),
    }
}
