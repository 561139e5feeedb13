//! Checks blocks, and the statements that steer a turn.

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
                let _ = checker.deeper(1, stmt.span, |checker| checker.stmt(stmt, &mut block));
            }
            block
        })
    }

    fn stmt(&mut self, stmt: &'a ast::Stmt<'a>, block: &mut Block) -> Checked<()> {
        let span = stmt.span;
        let kind = match &stmt.kind {
            Written::Assign(target, operator, value) => {
                let mut lets = Lets::new();
                let kind = self
                    .scoped(|checker| checker.assign(target, *operator, value, span, &mut lets))?;
                push_lets(block, lets, span);
                kind
            }
            Written::Step { piece, by, push } => self.step(*piece, by, push.as_ref())?,
            Written::Slide { pieces, by } => self.slide(*pieces, by)?,
            Written::Stop => match self.frame.scope.context {
                Context::Reaction | Context::Unknown => StmtKind::Stop,
                _ => return self.fail(span, ProblemKind::StrayStop),
            },
            Written::Put { piece, at } => self.put(piece, at)?,
            Written::Add { made, at } => self.add(made, at)?,
            Written::Remove(pieces) => self.remove(pieces)?,
            Written::Set { cell, tile, value } => self.set(cell, *tile, value.as_ref())?,
            Written::Let(name, value) => {
                let mut lets = Lets::new();
                let value = self.operand(value).map(|value| self.keep(value, &mut lets));
                self.bind(*name, value.map(|value| Value::Operand(value).written_at(name.span)));
                push_lets(block, lets, span);
                return Ok(());
            }
            Written::Require(test) => StmtKind::Require(self.condition(test)?),
            Written::Charge(amount) => {
                self.note_cost(span);
                StmtKind::Charge(self.number(amount)?)
            }
            Written::Lose => StmtKind::Lose,
            Written::Try(first, second) => StmtKind::Try(self.block(first), self.block(second)),
            Written::If(arms, otherwise) => {
                let chain = self
                    .deeper(arms.len() - 1, span, |checker| checker.branch(arms, otherwise, span));
                block.extend(chain?);
                return Ok(());
            }
            Written::For(over, order, body) => {
                self.scoped(|checker| checker.for_each(over, order.as_ref(), body))?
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
        over: &'a ast::Selection<'a>,
        order: Option<&'a ast::Order<'a>>,
        body: &'a [ast::Stmt<'a>],
    ) -> Checked<StmtKind> {
        let toward = match order {
            Some(ast::Order::Toward(vector)) => Some(self.typed(vector, &Type::Vector)),
            _ => None,
        };
        let selection = self.select(over);
        let order = match order {
            Some(ast::Order::By(key)) => Some(self.number(key).map(Order::By)),
            _ => toward.map(|vector| vector.map(Order::Toward)),
        };
        let body = self.block(body);
        let (selection, order) = (selection?, order.transpose()?);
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
