//! Builds declarations.

use super::ast::{
    Chosen, Decl, DeclKind, Domain, Expect, Expr, Extent, Field, InputItem, Level, Move, Name,
    Objective, PieceDecl, Reaction, Routine, Selection, Symbol, SymbolKind, SymbolRange, Tile, Var,
};
use super::expr::{character, expr, number, selection, string};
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
            Rule::usage => match parts.any_part() {
                path if path.as_rule() == Rule::string => {
                    DeclKind::Use { spec: string(path), is_file: true }
                }
                name => DeclKind::Use { spec: name.as_str().to_owned(), is_file: false },
            },
            Rule::board => board(parts.any_part()),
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
            Rule::look => DeclKind::Look(Box::new(super::look::look(parts))),
            Rule::param => DeclKind::Param(parts.name(), parts.expr()),
            Rule::var => DeclKind::Var(var(parts)),
            Rule::def => DeclKind::Def(routine(parts, Parts::expr)),
            Rule::routine => DeclKind::Rule(routine(parts, |parts| self.body(parts))),
            Rule::play => DeclKind::Move(Move {
                name: parts.name(),
                selections: children(&mut parts, Rule::choices).map(chosen).collect(),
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
            Rule::minimize => DeclKind::Minimize(parts.map(objective).collect()),
            Rule::output => DeclKind::Output {
                solved: expr(parts.required(Rule::text)),
                unsolved: parts.has(Rule::kw_else).then(|| expr(parts.required(Rule::text))),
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
        up_to: parts.clause(Rule::up_to),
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
    Field { name: parts.name(), domain: domain(&mut parts), first: parts.next().map(expr) }
}

pub fn var(mut parts: Parts<'_>) -> Var<'_> {
    Var {
        name: parts.name(),
        indexes: parts.run(Rule::index).map(|index| Parts::of(index).expr()).collect(),
        domain: domain(&mut parts),
        first: parts.expr(),
    }
}

fn domain<'s>(parts: &mut Parts<'s>) -> Option<Domain<'s>> {
    let pair = parts.optional(Rule::domain)?;
    let (span, mut parts) = (span_of(&pair), Parts::of(pair));
    parts.required(Rule::kw_in);
    let depth = parts.run(Rule::list_of).count();
    Some(Domain { span, depth, list: expr(parts.any_part()), most: parts.clause(Rule::up_to) })
}

fn chosen(pair: Pair<'_>) -> Chosen<'_> {
    if pair.as_rule() == Rule::selection {
        return Chosen { selection: selection(pair), each: None };
    }
    let mut parts = Parts::of(pair);
    let (name, key, list) = (parts.name(), parts.name(), expr(parts.required(Rule::range)));
    let filter = parts.clause(Rule::filter);
    let keys = selection(parts.required(Rule::selection));
    Chosen { selection: Selection { name, list, filter }, each: Some((key, keys)) }
}

fn board(pair: Pair<'_>) -> DeclKind<'_> {
    let (rule, parts) = (pair.as_rule(), Parts::of(pair.clone()));
    match rule {
        Rule::one_line => DeclKind::OneLine(parts.every(Rule::size).map(size).collect()),
        Rule::goal => DeclKind::Goal(goal(pair)),
        Rule::sides => DeclKind::Sides(parts.every(Rule::expr).map(expr).collect()),
        Rule::kw_hex => DeclKind::Hex,
        Rule::kw_layers => DeclKind::Layers,
        Rule::wraps => {
            let only = parts.last().map(|last| last.as_rule());
            DeclKind::Wraps {
                rows: only != Some(Rule::kw_horizontal),
                cols: only != Some(Rule::kw_vertical),
            }
        }
        _ => DeclKind::ThinWalls,
    }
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
        _ => SymbolKind::Char(character(pair)),
    };
    Symbol { kind, span }
}

fn objective(pair: Pair<'_>) -> Objective<'_> {
    let mut parts = Parts::of(pair);
    Objective { is_worst: parts.has(Rule::kw_worst), name: parts.name() }
}

fn input(parts: Parts<'_>) -> DeclKind<'_> {
    let (mut items, mut until) = (Vec::new(), None);
    for part in parts {
        let span = span_of(&part);
        match part.as_rule() {
            Rule::until => {
                until = Some((span, Parts::of(part).every(Rule::string).map(string).next()))
            }
            Rule::sized_grid => {
                let mut sizes = Parts::of(part);
                items.push(InputItem::SizedGrid(span, Box::new([sizes.expr(), sizes.expr()])));
            }
            _ => items.push(input_item(part)),
        }
    }
    DeclKind::Input { items, until }
}

fn input_item(pair: Pair<'_>) -> InputItem<'_> {
    let mut parts = Parts::of(pair);
    let item = match parts.any_part() {
        text if text.as_rule() == Rule::string => InputItem::Literal(span_of(&text), string(text)),
        name if name.as_rule() == Rule::name => InputItem::Word(name_of(name)),
        record => InputItem::Record(Parts::of(record).map(input_item).collect()),
    };
    parts.collect::<Vec<_>>().into_iter().rfold(item, |item, brackets| {
        let span = span_of(&brackets);
        let extent = match Parts::of(brackets).last() {
            None => Extent::Open,
            Some(text) if text.as_rule() == Rule::string => Extent::Until(string(text)),
            Some(count) => Extent::Count(expr(count)),
        };
        InputItem::Repeat(Box::new(item), span, extent)
    })
}

fn level(mut parts: Parts<'_>) -> Level<'_> {
    Level {
        name: parts.optional(Rule::string).map(string),
        settings: children(&mut parts, Rule::settings).map(setting).collect(),
        expect: children(&mut parts, Rule::expect).last().map(|answer| match answer.as_rule() {
            Rule::number => Expect::Cost(number(&answer).unsigned_abs()),
            Rule::string => Expect::Output(string(answer)),
            _ => Expect::Unsolvable,
        }),
        picture: parts.optional(Rule::picture).map(picture),
        goal: parts.optional(Rule::goal).map(goal),
    }
}

fn picture(pair: Pair) -> Span {
    let rows = Parts::of(pair).required(Rule::rows).as_span();
    Span { start: rows.start(), end: rows.end() }
}

fn goal(pair: Pair) -> Span {
    picture(Parts::of(pair).required(Rule::picture))
}

fn setting(pair: Pair<'_>) -> (Name<'_>, Expr<'_>) {
    let mut parts = Parts::of(pair);
    (parts.name(), expr(parts.any_part()))
}
