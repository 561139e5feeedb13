//! Visits every part of a statement or an expression.

use super::{Expr, ExprKind, Move, Order, Reaction, Rules, Selection, Stmt, StmtKind};

/// A statement or an expression.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Stmt(&'a Stmt),
    Expr(&'a Expr),
}

impl<'a> Node<'a> {
    /// Visits this node and then everything inside it.
    pub fn walk(self, visit: &mut impl FnMut(Node<'a>)) {
        visit(self);
        for child in self.children() {
            child.walk(visit);
        }
    }

    /// Every statement in or among some nodes.
    pub fn stmts_within(roots: impl IntoIterator<Item = Self>) -> Vec<&'a Stmt> {
        let mut stmts = Vec::new();
        for root in roots {
            root.walk(&mut |node| {
                if let Self::Stmt(stmt) = node {
                    stmts.push(stmt);
                }
            });
        }
        stmts
    }

    pub fn reads_local(self, local: super::Local) -> bool {
        let is_it =
            |read: &super::Read| matches!(*read, super::Read::Local(other) if other == local);
        Self::reads_within([self]).iter().any(is_it)
    }

    /// How many nodes there are, this one included.
    pub fn size(self) -> usize {
        let mut size = 0;
        self.walk(&mut |_| size += 1);
        size
    }

    /// The nodes directly inside this one, in the order in which they run.
    pub fn children(self) -> Vec<Node<'a>> {
        let (exprs, blocks) = match self {
            Self::Expr(expr) => (operands(expr), Vec::new()),
            Self::Stmt(stmt) => parts(stmt),
        };
        let stmts = blocks.into_iter().flatten().map(Node::Stmt);
        exprs.into_iter().map(Node::Expr).chain(stmts).collect()
    }
}

impl Rules {
    /// Everything that runs in a turn, labels aside.
    pub fn turn_nodes(&self) -> impl Iterator<Item = Node<'_>> {
        let reactions = self.reactions.iter().flat_map(Reaction::nodes);
        let conditions = self.wins.iter().chain(&self.losses).map(Node::Expr);
        let moves = self.moves.iter().flat_map(Move::nodes);
        moves.chain(reactions).chain(self.each_turn.iter().map(Node::Stmt)).chain(conditions)
    }
}

impl Move {
    /// Its selections, its cost and its body.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        let header = self.selections.iter().flat_map(Selection::exprs).chain(&self.cost);
        header.map(Node::Expr).chain(self.body.iter().map(Node::Stmt))
    }
}

impl Reaction {
    /// Its list and its body.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        std::iter::once(Node::Expr(&self.place)).chain(self.body.iter().map(Node::Stmt))
    }
}

impl Expr {
    /// Its value, if it is written out.
    pub fn constant(&self) -> Option<super::Scalar> {
        if let ExprKind::Const(value) = self.kind { Some(value) } else { None }
    }

    /// Sets the flag of each param that this reads.
    pub fn mark_params(&self, read: &mut [bool]) {
        Node::Expr(self).walk(&mut |node| {
            if let Node::Expr(Expr {
                kind: ExprKind::Param(param) | ExprKind::Data(param), ..
            }) = node
            {
                read[param.0] = true;
            }
        });
    }
}

impl super::Text {
    /// The expressions in it.
    pub fn exprs(&self) -> Vec<&Expr> {
        match self {
            Self::Literal(_) | Self::Path => Vec::new(),
            Self::Value(expr) | Self::Letter(expr) | Self::Capital(expr) => vec![expr],
            Self::If(test, then, otherwise) => {
                [vec![test], then.exprs(), otherwise.exprs()].concat()
            }
            Self::Let(_, value, body) => [vec![value], body.exprs()].concat(),
            Self::Join(parts) => parts.iter().flat_map(Self::exprs).collect(),
            Self::Joined(joined) => joined.list.iter().collect(),
        }
    }

    /// Whether it, or any text in it, passes a test.
    pub fn holds(&self, test: fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::If(_, then, otherwise) => then.holds(test) || otherwise.holds(test),
                Self::Let(_, _, body) => body.holds(test),
                Self::Join(parts) => parts.iter().any(|part| part.holds(test)),
                _ => false,
            }
    }
}

impl Selection {
    /// The list, and the filter if there is one.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        std::iter::once(&self.list).chain(&self.filter)
    }
}

fn operands(expr: &Expr) -> Vec<&Expr> {
    use ExprKind::*;
    match &expr.kind {
        Const(_) | Local(_) | Temporary(_) | Param(_) | Data(_) | Trap(_) | Layers | Rows
        | Cols | Single(_) | Cells | Tiles(_) | Pieces(_) => Vec::new(),
        Var(_, items) | List(items) => items.iter().collect(),
        Field(a, _) | PiecesAt(_, a) | Unary(_, a) | Was(a) => vec![a],
        Binary(_, a, b) | Let(_, a, b) => vec![a, b],
        If(a, b, c) => vec![a, b, c],
        Spread(spread) => {
            spread.selection.exprs().chain([&spread.next]).chain(&spread.key).collect()
        }
        Fold(_, selection, term) => selection.exprs().chain(term.as_deref()).collect(),
    }
}

fn parts(stmt: &Stmt) -> (Vec<&Expr>, Vec<&[Stmt]>) {
    use StmtKind::*;
    let exprs = match &stmt.kind {
        Stop | Lose => Vec::new(),
        Step { piece, by, .. } | StepAll { pieces: piece, by, .. } => vec![piece, by],
        Slide { pieces: list, by } | Cycle { cells: list, by } => vec![list, by],
        Put { piece, at } => vec![piece, at],
        Add { value, fields, at, .. } => {
            [value].into_iter().chain(fields).chain([at]).flatten().collect()
        }
        Rotate(a)
        | Declare(_, a)
        | Assign(_, a)
        | Remove(a)
        | Let(_, a)
        | Require(a)
        | Charge(a) => vec![a],
        SetTile { cell, value, .. } => [cell].into_iter().chain(value).collect(),
        SetVar { indexes, value, .. } => indexes.iter().chain([value]).collect(),
        SetField { piece, value, .. } | SetValue { piece, value } => vec![piece, value],
        Try(first, second) => return (Vec::new(), vec![first, second]),
        If(test, then, otherwise) => return (vec![test], vec![then, otherwise]),
        For { selection, order, body } => {
            let key = order.iter().map(|(Order::By(key) | Order::Toward(key))| key);
            return (selection.exprs().chain(key).collect(), vec![body]);
        }
        Repeat(test, body) | While(test, body) => return (vec![test], vec![body]),
        Settle(body) => return (Vec::new(), vec![body]),
    };
    (exprs, Vec::new())
}
