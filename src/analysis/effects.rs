//! What a piece of code may read and write.

use std::collections::BTreeSet;

use super::Analysis;
use crate::ir::{Binary, Expr, ExprKind, KindId, Node, Rules, Stmt, StmtKind, Unary, VarId};

/// A part of the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// The places and fields of all pieces of a kind.
    Kind(KindId),
    Var(VarId),
    /// The tiles that can change.
    Tiles,
}

#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub reads: BTreeSet<Part>,
    pub writes: BTreeSet<Part>,
    /// The kinds whose steps may set off reactions.
    stepped: BTreeSet<KindId>,
    pub reads_past: bool,
    /// Whether it holds a `charge`, a `lose`, an `add` or a `settle`, none of which a clock can do.
    pub needs_turn: bool,
}

impl Analysis {
    /// What some code does, with every reaction that it may set off.
    pub fn effects<'a>(&self, rules: &Rules, nodes: impl IntoIterator<Item = Node<'a>>) -> Effects {
        let mut effects = self.own_effects(rules, nodes);
        let mut pending: Vec<_> = rules.reactions.iter().zip(&self.reactions).collect();
        loop {
            let before = pending.len();
            pending.retain(|(reaction, own)| {
                let runs = reaction.kinds.iter().any(|kind| effects.stepped.contains(kind));
                if runs {
                    effects.include(own);
                }
                !runs
            });
            if pending.len() == before {
                return effects;
            }
        }
    }

    pub(super) fn own_effects<'a>(
        &self,
        rules: &Rules,
        nodes: impl IntoIterator<Item = Node<'a>>,
    ) -> Effects {
        let mut collector = Collector { rules, analysis: self, effects: Effects::default() };
        for root in nodes {
            root.walk(&mut |node| match node {
                Node::Expr(expr) => collector.expr(expr),
                Node::Stmt(stmt) => collector.stmt(stmt),
            });
        }
        collector.effects
    }
}

impl Effects {
    fn include(&mut self, other: &Self) {
        self.reads.extend(&other.reads);
        self.writes.extend(&other.writes);
        self.stepped.extend(&other.stepped);
        self.reads_past |= other.reads_past;
        self.needs_turn |= other.needs_turn;
    }
}

/// Whether a failure can come out of a block.
pub fn can_fail(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match &stmt.kind {
        StmtKind::Step { .. }
        | StmtKind::Put { .. }
        | StmtKind::Add { .. }
        | StmtKind::Require(_) => true,
        StmtKind::If(_, then, otherwise) => can_fail(then) || can_fail(otherwise),
        StmtKind::Try(_, body)
        | StmtKind::For { body, .. }
        | StmtKind::Repeat(_, body)
        | StmtKind::While(_, body)
        | StmtKind::Settle(body) => can_fail(body),
        _ => false,
    })
}

struct Collector<'a> {
    rules: &'a Rules,
    analysis: &'a Analysis,
    effects: Effects,
}

impl Collector<'_> {
    fn expr(&mut self, expr: &Expr) {
        let changes = &self.analysis.tiles;
        self.effects.reads.extend(parts(expr.ty.kinds()));
        match &expr.kind {
            ExprKind::Var(var, _) => _ = self.effects.reads.insert(Part::Var(*var)),
            ExprKind::Tiles(tiles) if changes.touch(tiles) => {
                _ = self.effects.reads.insert(Part::Tiles)
            }
            ExprKind::Unary(Unary::TileValue, _) if changes.any() => {
                _ = self.effects.reads.insert(Part::Tiles)
            }
            ExprKind::Unary(Unary::Free, _) => self.obstacles(true),
            ExprKind::Binary(Binary::Blocked | Binary::Room, piece, _) => {
                self.obstacles_to(piece.ty.kinds())
            }
            ExprKind::Was(_) => self.effects.reads_past = true,
            _ => {}
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Step { piece, push, .. } => {
                self.steps(piece.ty.kinds());
                self.steps(push.as_ref().map_or(&[], |push| &push.kinds));
            }
            StmtKind::Slide { pieces, .. } => self.steps(pieces.ty.kinds()),
            StmtKind::Put { piece, .. } => self.places(piece.ty.kinds()),
            StmtKind::Add { kind, .. } => self.places(&[*kind]),
            StmtKind::Remove(pieces) | StmtKind::SetField { piece: pieces, .. } => {
                self.effects.writes.extend(parts(pieces.ty.kinds()))
            }
            StmtKind::SetTile { .. } => _ = self.effects.writes.insert(Part::Tiles),
            StmtKind::SetVar { var, .. } => _ = self.effects.writes.insert(Part::Var(*var)),
            _ => {}
        }
        self.effects.needs_turn |= matches!(
            stmt.kind,
            StmtKind::Charge(_) | StmtKind::Lose | StmtKind::Add { .. } | StmtKind::Settle(_)
        );
    }

    fn steps(&mut self, kinds: &[KindId]) {
        self.effects.stepped.extend(kinds);
        self.places(kinds);
    }

    fn places(&mut self, kinds: &[KindId]) {
        self.effects.reads.extend(parts(kinds));
        self.effects.writes.extend(parts(kinds));
        self.obstacles_to(kinds);
    }

    fn obstacles_to(&mut self, kinds: &[KindId]) {
        if !kinds.is_empty() {
            self.obstacles(kinds.iter().any(|kind| !self.rules.kinds[kind.0].ghost));
        }
    }

    fn obstacles(&mut self, pieces_too: bool) {
        if self.analysis.tiles.solids_change {
            self.effects.reads.insert(Part::Tiles);
        }
        if pieces_too {
            self.effects.reads.extend(parts(&self.rules.solid_kinds()));
        }
    }
}

fn parts(kinds: &[KindId]) -> impl Iterator<Item = Part> {
    kinds.iter().copied().map(Part::Kind)
}
