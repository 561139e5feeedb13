//! Checks blocks, and the statements that steer a turn.

use super::build::block_of;
use super::checker::Checker;
use super::inline::Lets;
use super::problem::{ProblemKind, Sort};
use super::scope::Context;
use super::value::Value;
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{Block, Order, Stmt, StmtKind, Type};
use crate::syntax::ast::{self, StmtKind as Written};

impl<'a> Checker<'a> {
    /// A statement with a mistake is left out.
    pub fn block(&mut self, stmts: &'a [ast::Stmt<'a>]) -> Block {
        self.scoped(|checker| {
            let mut block = Block::new();
            for stmt in stmts {
                let _ = checker.deeper(1, stmt.span, |checker| {
                    checker.afresh(|checker| checker.stmt(stmt, &mut block))
                });
            }
            block
        })
    }

    fn stmt(&mut self, stmt: &'a ast::Stmt<'a>, block: &mut Block) -> Checked<()> {
        let span = stmt.span;
        let kind = match &stmt.kind {
            Written::Assign(..)
            | Written::Step { .. }
            | Written::Put { .. }
            | Written::Set { .. }
            | Written::Turn { .. }
            | Written::Cycle { .. } => {
                let mut lets = Lets::new();
                let stmts = self.scoped(|checker| checker.compound(stmt, &mut lets))?;
                push_lets(block, lets, span);
                block.extend(block_of(stmts, span));
                return Ok(());
            }
            Written::Temporary(var) => self.temporary(var)?,
            Written::Slide { pieces, by } => self.slide(*pieces, by)?,
            Written::Stop => match self.frame.scope.context {
                Context::Reaction | Context::Unknown => StmtKind::Stop,
                _ => return self.fail(span, ProblemKind::StrayStop),
            },
            Written::Add { made, at } => self.add(made, at.as_ref())?,
            Written::Remove(pieces) => self.remove(pieces)?,

            Written::Let(name, value) => {
                let mut lets = Lets::new();
                let value = self.operand(value).map(|value| self.keep(value, &mut lets));
                self.bind(*name, value.map(|value| Value::Operand(value).written_at(name.span)));
                push_lets(block, lets, span);
                return Ok(());
            }
            Written::Require(test) => StmtKind::Require(self.condition(test)?),
            Written::Charge(amount) => self.charge(amount, span)?,
            Written::Lose => StmtKind::Lose,
            Written::Try(first, second) => StmtKind::Try(self.block(first), self.block(second)),
            Written::If(arms, otherwise) => {
                let chain = self
                    .deeper(arms.len() - 1, span, |checker| checker.branch(arms, otherwise, span));
                block.extend(chain?);
                return Ok(());
            }
            Written::For(loops, body) => {
                self.scoped(|checker| checker.for_each(loops, body, span))?
            }
            Written::Repeat(count, body) => {
                let (count, body) = (self.number(count), self.block(body));
                StmtKind::Repeat(count?, body)
            }
            Written::While(test, body) => {
                let (test, body) = (self.condition(test), self.block(body));
                StmtKind::While(test?, body)
            }
            Written::Settle(body) => StmtKind::Settle(self.block(body)),
            Written::Call(name, arguments) => {
                let (lets, body) = self.inline_rule(*name, arguments, span)?;
                push_lets(block, lets, span);
                block.extend(self.called(body, span));
                return Ok(());
            }
            Written::Broken(broken) => {
                self.broken(broken);
                return Err(Reported);
            }
        };
        block.push(Stmt { kind, span });
        Ok(())
    }

    /// The statements that may become several, after `lets` that name their operands.
    fn compound(&mut self, stmt: &'a ast::Stmt<'a>, lets: &mut Lets) -> Checked<Vec<StmtKind>> {
        match &stmt.kind {
            Written::Assign(target, operator, value) => {
                match self.add_to_objective(target, *operator, value) {
                    Some(added) => Ok(vec![added?]),
                    None => self.assign(target, *operator, value, stmt.span, lets),
                }
            }
            Written::Step { piece, by, push } => {
                Ok(vec![self.step(*piece, by, push.as_ref(), lets)?])
            }
            Written::Put { piece, at } => self.put(piece, at, lets),
            Written::Set { cell, tile, value } => {
                Ok(vec![self.set(cell, *tile, value.as_ref(), lets)?])
            }
            Written::Turn { pieces, by, about } => self.turn(*pieces, by, about, lets),
            Written::Cycle { members, by } => self.cycle(members, by.as_ref(), lets),
            other => unreachable!("{other:?} is one statement"),
        }
    }

    pub fn broken(&mut self, broken: &'a ast::Broken<'a>) {
        for block in &broken.blocks {
            self.block(block);
        }
    }

    fn branch(
        &mut self,
        arms: &'a [(ast::Expr<'a>, ast::Block<'a>)],
        otherwise: &'a [ast::Stmt<'a>],
        span: Span,
    ) -> Checked<Block> {
        let arms = self.each(arms, |checker, (written, body)| {
            let (test, body) = (checker.condition(written), checker.block(body));
            Ok((test?, body, written.span))
        });
        let otherwise = self.block(otherwise);
        let arms = arms?.into_iter().enumerate().rev();
        Ok(arms.fold(otherwise, |otherwise, (place, (test, body, test_span))| {
            let span = if place == 0 { span } else { test_span };
            vec![Stmt { kind: StmtKind::If(test, body, otherwise), span }]
        }))
    }

    fn for_each(
        &mut self,
        loops: &'a [(ast::Selection<'a>, Option<ast::Order<'a>>)],
        body: &'a [ast::Stmt<'a>],
        span: Span,
    ) -> Checked<StmtKind> {
        let (over, order) = &loops[0];
        let toward = match order {
            Some(ast::Order::Toward(vector)) => Some(self.typed(vector, &Type::Vector)),
            _ => None,
        };
        let selection = self.select(over);
        let order = match order {
            Some(ast::Order::By(key)) => Some(self.number(key).map(Order::By)),
            _ => toward.map(|vector| vector.map(Order::Toward)),
        };
        let body = match &loops[1..] {
            [] => Ok(self.block(body)),
            inner => self
                .deeper(1, span, |checker| checker.for_each(inner, body, span))
                .map(|inner| block_of(vec![inner], span)),
        };
        let (selection, order, body) = (selection?, order.transpose()?, body?);
        let has_places = matches!(selection.list.ty.member(), Type::Cell | Type::Piece(_));
        if matches!(order, Some(Order::Toward(_))) && !has_places {
            let found = self.sort(&selection.list.ty);
            return self
                .fail(over.list.span, ProblemKind::Mismatch { wanted: Sort::Places, found });
        }
        Ok(StmtKind::For { selection, order, body })
    }
}

fn push_lets(block: &mut Block, lets: Lets, span: Span) {
    block.extend(
        lets.into_iter().map(|(local, value)| Stmt { kind: StmtKind::Let(local, value), span }),
    );
}
