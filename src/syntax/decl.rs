//! Builds declarations.

use super::ast::{
    Decl, DeclKind, Expect, Field, InputItem, Level, Move, Name, PieceDecl, Reaction, Routine,
    Symbol, SymbolKind, SymbolRange, Tile, Var,
};
use super::expr::{expr, number, selection, string};
use super::parts::{Pair, Parts, Rule, header_of, name_of, span_of};
use super::recover::Builder;
use super::stmt::made;
use crate::diagnostic::Span;

impl<'s> Builder<'s> {
    pub fn decl(&mut self, pair: Pair<'s>) -> Decl<'s> {
        let (rule, span) = (pair.as_rule(), header_of(&pair));
        let mut parts = Parts::of(pair);
        let keyword = parts.any_part().as_rule();
        let kind = match rule {
            Rule::title => DeclKind::Title(string(parts.any_part())),
            Rule::board => match parts.optional(Rule::one_line).map(Parts::of) {
                Some(sizes) => DeclKind::OneLine(sizes.every(Rule::size).map(size).collect()),
                None => DeclKind::ThinWalls,
            },
            Rule::tile => DeclKind::Tile(Tile {
                name: parts.name(),
                symbols: symbols(&mut parts),
                solid: parts.has(Rule::kw_solid),
            }),
            Rule::piece => DeclKind::Piece(piece(parts, keyword == Rule::kw_piece)),
            Rule::group => DeclKind::Group(parts.name(), parts.names()),
            Rule::glyph => {
                let drawn = symbol(parts.any_part());
                match children(&mut parts, Rule::alias).next() {
                    Some(original) => DeclKind::Alias(drawn, symbol(original)),
                    None => DeclKind::Glyph(drawn, parts.map(made).collect()),
                }
            }
            Rule::enumeration => DeclKind::Enum(parts.name(), Parts::of(parts.any_part()).names()),
            Rule::param => DeclKind::Param(parts.name(), parts.expr()),
            Rule::var => DeclKind::Var(Var {
                name: parts.name(),
                indexes: parts.run(Rule::index).map(|index| Parts::of(index).expr()).collect(),
                list: parts.clause(Rule::domain),
                first: parts.expr(),
            }),
            Rule::def => DeclKind::Def(routine(parts, Parts::expr)),
            Rule::routine => DeclKind::Rule(routine(parts, |parts| self.body(parts))),
            Rule::play => DeclKind::Move(Move {
                name: parts.name(),
                selections: children(&mut parts, Rule::choices).map(selection).collect(),
                label: parts.clause(Rule::label),
                cost: parts.clause(Rule::cost),
                body: self.body(&mut parts),
            }),
            Rule::reaction => DeclKind::Reaction(self.reaction(parts)),
            Rule::start => DeclKind::Start(self.body(&mut parts)),
            Rule::each_turn => DeclKind::EachTurn(self.body(&mut parts)),
            Rule::win => DeclKind::Win(parts.expr()),
            Rule::lose_when => DeclKind::Lose(parts.expr()),
            Rule::limit => {
                DeclKind::Limit { most: parts.expr(), moves: parts.next().as_ref().map(span_of) }
            }
            Rule::input => input(parts),
            Rule::output => DeclKind::Output {
                solved: expr(parts.required(Rule::text)),
                unsolved: expr(parts.required(Rule::text)),
                between: children(&mut parts, Rule::between).skip(1).map(string).collect(),
            },
            Rule::level => DeclKind::Level(level(parts)),
            other => unreachable!("the grammar has no {other:?} in place of a declaration"),
        };
        Decl { kind, span }
    }

    fn reaction(&mut self, mut parts: Parts<'s>) -> Reaction<'s> {
        let first = parts.name();
        let (piece, kind) =
            if parts.has(Rule::kw_in) { (Some(first), parts.name()) } else { (None, first) };
        let enters = parts.has(Rule::kw_enters);
        Reaction { piece, kind, enters, place: parts.expr(), body: self.body(&mut parts) }
    }
}

/// The children of an optional part.
fn children<'s>(parts: &mut Parts<'s>, rule: Rule) -> impl Iterator<Item = Pair<'s>> + use<'s> {
    parts.optional(rule).into_iter().flat_map(Parts::of)
}

fn routine<'s, Body>(
    mut parts: Parts<'s>,
    body: impl FnOnce(&mut Parts<'s>) -> Body,
) -> Routine<'s, Body> {
    Routine {
        name: parts.name(),
        parameters: children(&mut parts, Rule::parameters).map(name_of).collect(),
        body: body(&mut parts),
    }
}

fn piece(mut parts: Parts<'_>, single: bool) -> PieceDecl<'_> {
    let (name, symbols) = (parts.name(), symbols(&mut parts));
    let shaped_first = parts.has(Rule::kw_shaped);
    PieceDecl {
        name,
        single,
        symbols,
        ghost: parts.has(Rule::kw_ghost),
        shaped: shaped_first || parts.has(Rule::kw_shaped),
        at: parts.clause(Rule::placed),
        up_to: parts.clause(Rule::up_to),
        fields: children(&mut parts, Rule::fields).map(field).collect(),
    }
}

fn field(pair: Pair<'_>) -> Field<'_> {
    let mut parts = Parts::of(pair);
    Field { name: parts.name(), list: parts.clause(Rule::domain), first: parts.next().map(expr) }
}

fn size(pair: Pair) -> (Span, [i64; 2]) {
    let span = span_of(&pair);
    let mut parts = Parts::of(pair);
    (span, [(); 2].map(|()| number(&parts.required(Rule::number))))
}

fn symbols(parts: &mut Parts) -> Vec<SymbolRange> {
    let ranges = parts.run(Rule::symbol_range).map(Parts::of).map(|mut ends| {
        let first = symbol(ends.any_part());
        (first, ends.next().map_or(first, symbol))
    });
    ranges.collect()
}

fn symbol(pair: Pair) -> Symbol {
    let span = span_of(&pair);
    let kind = match pair.as_rule() {
        Rule::number => SymbolKind::Number(number(&pair)),
        _ => SymbolKind::Char(string(pair).chars().next().expect("a glyph has one character")),
    };
    Symbol { kind, span }
}

fn input(parts: Parts<'_>) -> DeclKind<'_> {
    let (mut items, mut until_zeros) = (Vec::new(), None);
    for part in parts {
        let span = span_of(&part);
        match part.as_rule() {
            Rule::until_zeros => until_zeros = Some(span),
            Rule::sized_grid => {
                let mut sizes = Parts::of(part);
                items.push(InputItem::SizedGrid(span, Box::new([sizes.expr(), sizes.expr()])));
            }
            _ => items.push(InputItem::Word(name_of(part))),
        }
    }
    DeclKind::Input { items, until_zeros }
}

fn level(mut parts: Parts<'_>) -> Level<'_> {
    Level {
        name: parts.optional(Rule::string).map(string),
        settings: children(&mut parts, Rule::settings).map(setting).collect(),
        expect: children(&mut parts, Rule::expect).last().map(|answer| match answer.as_rule() {
            Rule::number => Expect::Cost(number(&answer).unsigned_abs()),
            _ => Expect::Unsolvable,
        }),
        picture: parts.optional(Rule::picture).map(|picture| {
            let rows = Parts::of(picture).required(Rule::rows).as_span();
            Span { start: rows.start(), end: rows.end() }
        }),
    }
}

fn setting(pair: Pair<'_>) -> (Name<'_>, i64) {
    let mut parts = Parts::of(pair);
    (parts.name(), number(&parts.any_part()))
}
