//! Builds statements.

use super::ast::{Block, Expr, ExprKind, Made, Operator, Order, Push, Stmt, StmtKind};
use super::decl::var;
use super::expr::{arguments, expr, selection};
use super::parts::{Pair, Parts, Rule, header_of, span_of};
use super::recover::Builder;

impl<'s> Builder<'s> {
    pub fn stmt(&mut self, pair: Pair<'s>) -> Stmt<'s> {
        let (rule, span) = (pair.as_rule(), header_of(&pair));
        let mut parts = Parts::of(pair);
        let kind = match rule {
            Rule::assign => assign(parts),
            Rule::step => StmtKind::Step {
                piece: parts.name(),
                by: parts.expr(),
                push: parts.optional(Rule::pushing).map(push),
            },
            Rule::slide => StmtKind::Slide { pieces: parts.name(), by: parts.expr() },
            Rule::stop => StmtKind::Stop,
            Rule::put => StmtKind::Put { piece: expr(parts.required(Rule::sum)), at: parts.expr() },
            Rule::add => {
                StmtKind::Add { made: made(parts.required(Rule::made)), at: parts.last().map(expr) }
            }
            Rule::temporary => StmtKind::Temporary(Box::new(var(parts))),
            Rule::turn => {
                StmtKind::Turn { pieces: parts.name(), by: sense(&mut parts), about: parts.expr() }
            }
            Rule::cycle => StmtKind::Cycle { members: parts.expr(), by: parts.last().map(expr) },
            Rule::remove => StmtKind::Remove(parts.expr()),
            Rule::set => StmtKind::Set {
                cell: parts.expr(),
                tile: parts.name(),
                value: parts.optional(Rule::tile_value).map(|value| Parts::of(value).expr()),
            },
            Rule::bind => StmtKind::Let(parts.name(), parts.expr()),
            Rule::require => StmtKind::Require(parts.expr()),
            Rule::charge => StmtKind::Charge(parts.expr()),
            Rule::lose => StmtKind::Lose,
            Rule::attempt => {
                let mut actions = parts.every(Rule::action).map(|action| self.action(action));
                StmtKind::Try(
                    actions.next().unwrap_or_default(),
                    actions.next().unwrap_or_default(),
                )
            }
            Rule::branch => self.branch(parts),
            Rule::for_each => {
                parts.required(Rule::kw_for);
                let loops = parts
                    .run(Rule::looping)
                    .map(Parts::of)
                    .map(|mut parts| (selection(parts.any_part()), order(&mut parts)));
                StmtKind::For(loops.collect(), self.body(&mut parts))
            }
            Rule::repeat => StmtKind::Repeat(parts.expr(), self.body(&mut parts)),
            Rule::repeat_while => StmtKind::While(parts.expr(), self.body(&mut parts)),
            Rule::settle => StmtKind::Settle(self.body(&mut parts)),
            Rule::call => StmtKind::Call(parts.name(), arguments(parts.any_part())),
            other => unreachable!("the grammar has no {other:?} in place of a statement"),
        };
        Stmt { kind, span }
    }

    pub fn body(&mut self, parts: &mut Parts<'s>) -> Block<'s> {
        self.block(parts.required(Rule::block))
    }

    /// A side of a `try`.
    fn action(&mut self, pair: Pair<'s>) -> Block<'s> {
        match Parts::of(pair).any_part() {
            block if block.as_rule() == Rule::block => self.block(block),
            stmt => self.nested(|builder| vec![builder.stmt(stmt)]),
        }
    }

    fn branch(&mut self, parts: Parts<'s>) -> StmtKind<'s> {
        let (mut arms, mut otherwise) = (Vec::new(), Vec::new());
        for part in parts {
            match part.as_rule() {
                Rule::arm => {
                    let mut arm = Parts::of(part);
                    arms.push((arm.expr(), self.body(&mut arm)));
                }
                Rule::block => otherwise = self.block(part),
                _ => {}
            }
        }
        StmtKind::If(arms, otherwise)
    }
}

fn assign(mut parts: Parts<'_>) -> StmtKind<'_> {
    let target = expr(parts.any_part());
    let operator =
        parts.optional(Rule::compound).and_then(|sign| Operator::spelt(&sign.as_str()[..1]));
    StmtKind::Assign(target, operator, parts.expr())
}

/// How many least turns clockwise a `turn` makes.
fn sense<'s>(parts: &mut Parts<'s>) -> Expr<'s> {
    let word = parts.any_part();
    let turns = match word.as_rule() {
        Rule::kw_cw => 1,
        Rule::kw_ccw => -1,
        _ => return parts.expr(),
    };
    Expr { kind: ExprKind::Number(turns), span: span_of(&word) }
}

fn push(pair: Pair<'_>) -> Push<'_> {
    let mut parts = Parts::of(pair);
    parts.required(Rule::kw_pushing);
    Push { chain: parts.has(Rule::kw_all), kind: parts.name() }
}

fn order<'s>(parts: &mut Parts<'s>) -> Option<Order<'s>> {
    if parts.has(Rule::kw_by) {
        Some(Order::By(parts.expr()))
    } else {
        parts.has(Rule::kw_toward).then(|| Order::Toward(parts.expr()))
    }
}

pub fn made(pair: Pair<'_>) -> Made<'_> {
    let mut parts = Parts::of(pair);
    let kind = parts.name();
    let givens = parts.flat_map(Parts::of).map(Parts::of);
    Made { kind, givens: givens.map(|mut given| (given.name(), given.expr())).collect() }
}
