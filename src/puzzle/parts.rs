//! The moves, rules and reactions of a puzzle, and the puzzle in which one of them must not act.
//!
//! A level *needs* a part if it cannot be won without that part taking effect: a move by being
//! played, and a rule or a reaction by changing something in a way that no failure undoes. So the
//! question goes to the usual solver, with rules in which any such change sets a var that loses.

use std::collections::BTreeSet;

use super::Puzzle;
use crate::check;
use crate::diagnostic::Span;
use crate::ir::{
    Binary, Block, Expr, ExprKind, Flow, Fold, Local, Node, Rules, Selection, SelectionId, Stmt,
    StmtKind, Type, Unary, Var, VarId,
};
use crate::syntax::with_stack;

#[derive(Clone, Debug)]
pub struct Part {
    /// For a reaction, its text from `when` to its block.
    pub name: String,
    pub kind: PartKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PartKind {
    Move(usize),
    Rule,
    Reaction(usize),
}

/// A puzzle that plays the same, with a [mark](Stmt::mark) around each call and each reaction's body.
pub struct Marked(pub Puzzle);

impl Marked {
    pub fn of(puzzle: &Puzzle) -> Self {
        Self(puzzle.with_rules(|rules| {
            *rules = check::load(puzzle.source(), true).rules;
            for reaction in &mut rules.reactions {
                reaction.body = vec![Stmt::mark(std::mem::take(&mut reaction.body), reaction.span)];
            }
        }))
    }

    /// The moves, and the rules and reactions that can change something in a turn.
    pub fn parts(&self) -> Vec<Part> {
        let rules = self.0.rules();
        let moves = rules.moves.iter().enumerate();
        let moves = moves.map(|(at, it)| Part { name: it.name.clone(), kind: PartKind::Move(at) });
        let acts = |mark: &Stmt| Node::stmts_within([Node::Stmt(mark)]).into_iter().any(may_change);
        let reactions: BTreeSet<_> = rules.reactions.iter().map(|reaction| reaction.span).collect();
        let calls = Node::stmts_within(rules.turn_nodes()).into_iter();
        let calls = calls.filter(|it| it.is_mark() && !reactions.contains(&it.span) && acts(it));
        let called: BTreeSet<_> = calls.map(|call| self.callee(call.span)).collect();
        let called =
            called.into_iter().map(|name| Part { name: name.into(), kind: PartKind::Rule });
        let reactions = rules.reactions.iter().enumerate().filter(|(_, it)| acts(&it.body[0]));
        let reactions = reactions.map(|(at, reaction)| {
            let words: Vec<_> =
                reaction.span.of(&self.0.source().text).split_whitespace().collect();
            Part { name: words.join(" "), kind: PartKind::Reaction(at) }
        });
        moves.chain(called).chain(reactions).collect()
    }

    /// The puzzle whose solutions are those in which the part never takes effect.
    pub fn without(&self, part: &Part) -> Puzzle {
        self.0.with_rules(|rules| match part.kind {
            PartKind::Move(at) => drop(rules.moves.remove(at)),
            PartKind::Rule => forbid(rules, &|mark| self.callee(mark) == part.name),
            PartKind::Reaction(at) => {
                let reaction = rules.reactions[at].span;
                forbid(rules, &|mark| mark == reaction);
            }
        })
    }

    /// The name of the rule that a mark calls. For a reaction's, it is no name.
    fn callee(&self, mark: Span) -> &str {
        mark.of(&self.0.source().text).split('(').next().unwrap_or_default().trim()
    }
}

fn may_change(stmt: &Stmt) -> bool {
    let runs_others = matches!(stmt.flow(), Flow::Branch(..) | Flow::Try(_) | Flow::Loop(..));
    !runs_others
        && !stmt.actions().is_empty()
        && !matches!(stmt.kind, StmtKind::Lose | StmtKind::Declare(..) | StmtKind::Assign(..))
}

/// Makes a move lose if anything changes within one of these marks.
fn forbid(rules: &mut Rules, is_forbidden: &dyn Fn(Span) -> bool) {
    let mut unused = 0;
    for root in rules.turn_nodes() {
        root.walk(&mut |node| unused = unused.max(node.binder().map_or(0, |local| local.0 + 1)));
    }
    // Moves and reactions have locals that no node binds.
    let arguments = rules.moves.iter().flat_map(|it| &it.selections).map(|it| it.local.0 + 1);
    let unused = arguments.fold(unused.max(crate::ir::Reaction::HEADING.0 + 1), usize::max);
    let first_values = rules.tiles.iter().map(|it| (it.values.len() > 1).then(|| it.values[0]));
    let alarm = Alarm {
        var: VarId(rules.vars.len()),
        unused,
        first_values: first_values.collect(),
        is_forbidden,
    };

    let moves = rules.moves.iter_mut().map(|it| &mut it.body);
    let reactions = rules.reactions.iter_mut().map(|it| &mut it.body);
    for block in moves.chain(reactions).chain([&mut rules.each_turn]) {
        alarm.wire(block, false);
    }
    // What `start` sets off is no part of a solution.
    rules.start.push(alarm.set(false));
    rules.losses.push(expr(ExprKind::Var(alarm.var, Vec::new()), Type::Bool));
    let truths = ExprKind::List(vec![truth(false), truth(true)]);
    rules.vars.push(Var {
        shown: crate::ir::Shown::Hidden,
        name: "(the part has taken effect)".into(),
        span: Span::default(),
        indexes: Vec::new(),
        list: expr(truths, Type::List(Box::new(Type::Bool))),
        first: truth(false),
    });
}

struct Alarm<'a> {
    var: VarId,
    /// The first local that nothing uses.
    unused: usize,
    /// For each kind of tile that has several values, the first.
    first_values: Vec<Option<i64>>,
    is_forbidden: &'a dyn Fn(Span) -> bool,
}

impl Alarm<'_> {
    fn set(&self, to: bool) -> Stmt {
        stmt(StmtKind::SetVar { var: self.var, indexes: Vec::new(), value: truth(to) })
    }

    fn ring_if(&self, test: Expr) -> Stmt {
        stmt(StmtKind::If(test, vec![self.set(true)], Block::new()))
    }

    fn wire(&self, block: &mut Block, is_inside: bool) {
        for mut old in std::mem::take(block) {
            let is_inside = is_inside || (old.is_mark() && (self.is_forbidden)(old.span));
            with_stack(|| blocks_of(&mut old).into_iter().for_each(|it| self.wire(it, is_inside)));
            match &old.kind {
                _ if !is_inside || !may_change(&old) => block.push(old),
                StmtKind::Slide { pieces, by } => self.slide(pieces, by, old.span, block),
                other => block.extend([self.ring_if(self.would_change(other)), old]),
            }
        }
    }

    /// Whether a statement changes anything if it succeeds. If it fails, the alarm is undone too.
    fn would_change(&self, stmt: &StmtKind) -> Expr {
        let differs =
            |old: ExprKind, new: &Expr| test(Binary::Ne, expr(old, new.ty.clone()), new.clone());
        let not = |test| unary(Unary::Not, test, Type::Bool);
        match stmt {
            StmtKind::SetVar { var, indexes, value } => {
                differs(ExprKind::Var(*var, indexes.clone()), value)
            }
            StmtKind::SetField { piece, field, value } => {
                differs(ExprKind::Field(Box::new(piece.clone()), *field), value)
            }
            StmtKind::SetTile { cell, tile, value } => {
                let tiles = expr(ExprKind::Tiles(vec![*tile]), Type::List(Box::new(Type::Cell)));
                let is_other = not(test(Binary::On, cell.clone(), tiles));
                let Some(first) = self.first_values[tile.0] else { return is_other };
                let old = ExprKind::Unary(Unary::TileValue, Box::new(cell.clone()));
                test(Binary::Or, is_other, differs(old, value.as_ref().unwrap_or(&number(first))))
            }
            StmtKind::Put { piece, at } => {
                let old = ExprKind::Unary(Unary::Cell, Box::new(piece.clone()));
                test(Binary::Or, unary(Unary::IsGone, piece.clone(), Type::Bool), differs(old, at))
            }
            StmtKind::SetValue { piece, value } => {
                differs(ExprKind::Unary(Unary::PieceValue, Box::new(piece.clone())), value)
            }
            StmtKind::Remove(pieces) => not(unary(Unary::IsEmpty, pieces.clone(), Type::Bool)),
            StmtKind::Charge(amount) => test(Binary::Ne, amount.clone(), number(0)),
            _ => truth(true),
        }
    }

    /// A slide has changed something if its pieces' number, or the sum of their rows or columns, has.
    fn slide(&self, pieces: &Expr, by: &Expr, span: Span, block: &mut Block) {
        let local =
            |at: usize, ty: &Type| expr(ExprKind::Local(Local(self.unused + at)), ty.clone());
        let (list, member) = (local(0, &pieces.ty), || local(4, pieces.ty.member()));
        let place = |axis| unary(axis, unary(Unary::Cell, member(), Type::Cell), Type::Number);
        let sums = [number(1), place(Unary::Row), place(Unary::Col)].map(|term| {
            let is_there =
                unary(Unary::Not, unary(Unary::IsGone, member(), Type::Bool), Type::Bool);
            let (id, local) = (SelectionId(usize::MAX), Local(self.unused + 4));
            let over = Selection { id, local, list: list.clone(), filter: Some(is_there) };
            expr(ExprKind::Fold(Fold::Sum, Box::new(over), Some(Box::new(term))), Type::Number)
        });
        let kept = [pieces].into_iter().chain(&sums).enumerate();
        block.extend(kept.map(|(at, it)| stmt(StmtKind::Let(Local(self.unused + at), it.clone()))));
        block.push(Stmt { kind: StmtKind::Slide { pieces: list, by: by.clone() }, span });
        let changes = sums
            .into_iter()
            .zip(1..)
            .map(|(sum, at)| test(Binary::Ne, sum, local(at, &Type::Number)));
        block.extend(changes.map(|change| self.ring_if(change)));
    }
}

fn blocks_of(stmt: &mut Stmt) -> Vec<&mut Block> {
    let has_blocks = matches!(stmt.flow(), Flow::Branch(..) | Flow::Try(_) | Flow::Loop(..));
    match &mut stmt.kind {
        StmtKind::Try(first, second) | StmtKind::If(_, first, second) => vec![first, second],
        StmtKind::For { body, .. }
        | StmtKind::Repeat(_, body)
        | StmtKind::While(_, body)
        | StmtKind::Settle(body) => vec![body],
        _ => {
            debug_assert!(!has_blocks, "every statement with a block is listed here");
            Vec::new()
        }
    }
}

fn stmt(kind: StmtKind) -> Stmt {
    Stmt { kind, span: Span::default() }
}

fn expr(kind: ExprKind, ty: Type) -> Expr {
    Expr { kind, ty, span: Span::default() }
}

fn truth(value: bool) -> Expr {
    expr(ExprKind::Const(value.into()), Type::Bool)
}

fn number(value: i64) -> Expr {
    expr(ExprKind::Const(value.into()), Type::Number)
}

fn unary(operator: Unary, operand: Expr, ty: Type) -> Expr {
    expr(ExprKind::Unary(operator, Box::new(operand)), ty)
}

fn test(operator: Binary, left: Expr, right: Expr) -> Expr {
    expr(ExprKind::Binary(operator, Box::new(left), Box::new(right)), Type::Bool)
}
