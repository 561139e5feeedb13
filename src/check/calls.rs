//! Keeps the calls of rules visible in the IR, for whoever looks into a spec and not only solves it.

use super::checker::Checker;
use crate::diagnostic::Span;
use crate::ir::{Block, Expr, ExprKind, Stmt, StmtKind, Type};

impl Checker<'_> {
    /// The inlined body of a call, [marked](Stmt::mark) if an index is being made.
    pub fn called(&self, body: Block, span: Span) -> Block {
        if self.index.is_some() { vec![Stmt::mark(body, span)] } else { body }
    }
}

impl Stmt {
    /// A statement that only runs a block: an `if true` that is written nowhere.
    pub fn mark(body: Block, span: Span) -> Self {
        let always =
            Expr { kind: ExprKind::Const(true.into()), ty: Type::Bool, span: Span::default() };
        Self { kind: StmtKind::If(always, body, Block::new()), span }
    }

    pub fn is_mark(&self) -> bool {
        matches!(&self.kind, StmtKind::If(test, ..) if test.span == Span::default() && test.constant().is_some())
    }
}
