//! The generated parser, and a way to take its matches apart.

use std::iter::Peekable;

use super::ast::Name;
use crate::diagnostic::Span;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/puzzle.pest"]
pub struct Grammar;

pub type Pair<'s> = pest::iterators::Pair<'s, Rule>;

/// The span of a match, less the blanks that pest skips before an optional part that is absent.
pub fn span_of(pair: &Pair) -> Span {
    let start = pair.as_span().start();
    Span { start, end: start + pair.as_str().trim_end().len() }
}

/// The span of a match up to its first block or picture.
pub fn header_of(pair: &Pair) -> Span {
    let mut header = Span { end: pair.as_span().start(), ..span_of(pair) };
    for part in pair.clone().into_inner() {
        match part.as_rule() {
            Rule::block | Rule::picture | Rule::action => return header,
            Rule::arm => return header_of(&part),
            Rule::comment => {}
            _ => header.end = span_of(&part).end,
        }
    }
    span_of(pair)
}

pub fn name_of<'s>(pair: Pair<'s>) -> Name<'s> {
    Name { text: pair.as_str(), span: span_of(&pair) }
}

/// The children of a match that holds no mistake, taken in order. Comments are left out.
pub struct Parts<'s>(Peekable<pest::iterators::Pairs<'s, Rule>>);

impl<'s> Parts<'s> {
    pub fn of(pair: Pair<'s>) -> Self {
        Self(pair.into_inner().peekable())
    }

    /// The next child, if it is a match of this rule.
    pub fn optional(&mut self, rule: Rule) -> Option<Pair<'s>> {
        self.skip_comments();
        self.0.next_if(|part| part.as_rule() == rule)
    }

    /// Whether the next child is this keyword, which is then passed.
    pub fn has(&mut self, rule: Rule) -> bool {
        self.optional(rule).is_some()
    }

    /// The next match of this rule. The keywords before it are passed.
    pub fn required(&mut self, rule: Rule) -> Pair<'s> {
        self.find(|part| part.as_rule() == rule).expect("a match without mistakes has every part")
    }

    /// The next child, whatever it is.
    pub fn any_part(&mut self) -> Pair<'s> {
        self.next().expect("a match without mistakes has every part")
    }

    /// Every remaining match of this rule.
    pub fn every(self, rule: Rule) -> impl Iterator<Item = Pair<'s>> {
        self.filter(move |part| part.as_rule() == rule)
    }

    /// The matches of this rule that come next.
    pub fn run(&mut self, rule: Rule) -> impl Iterator<Item = Pair<'s>> {
        std::iter::from_fn(move || self.optional(rule))
    }

    pub fn name(&mut self) -> Name<'s> {
        name_of(self.required(Rule::name))
    }

    pub fn names(self) -> Vec<Name<'s>> {
        self.every(Rule::name).map(name_of).collect()
    }

    fn skip_comments(&mut self) {
        while self.0.next_if(|part| part.as_rule() == Rule::comment).is_some() {}
    }
}

impl<'s> Iterator for Parts<'s> {
    type Item = Pair<'s>;

    fn next(&mut self) -> Option<Pair<'s>> {
        self.skip_comments();
        self.0.next()
    }
}
