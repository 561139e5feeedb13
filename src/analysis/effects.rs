//! What a piece of code may read and write.

use std::collections::BTreeSet;

use super::Analysis;
use crate::ir::{Action, Expr, KindId, Node, Read, Rules, VarId};

/// A part of the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// The places and fields of all pieces of a kind.
    Kind(KindId),
    Var(VarId),
    /// The tiles that can change.
    Tiles,
    /// All temporaries. They are no part of a state, but may change within a turn.
    Temporaries,
}

#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub reads: BTreeSet<Part>,
    pub writes: BTreeSet<Part>,
    /// The kinds whose steps may set off reactions.
    stepped: BTreeSet<KindId>,
    pub reads_past: bool,
    /// Whether it does what no clock can: it charges, loses, adds, settles, alters a piece's value
    /// or shape, or uses a temporary.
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
                Node::Stmt(stmt) => {
                    stmt.actions().into_iter().for_each(|action| collector.action(action))
                }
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

struct Collector<'a> {
    rules: &'a Rules,
    analysis: &'a Analysis,
    effects: Effects,
}

impl Collector<'_> {
    fn expr(&mut self, expr: &Expr) {
        let changes = &self.analysis.tiles;
        self.effects.reads.extend(parts(expr.ty.kinds()));
        match expr.read() {
            Read::Var(var) => _ = self.effects.reads.insert(Part::Var(var)),
            Read::Tiles(tiles) => {
                self.effects.reads.extend(changes.touch(tiles).then_some(Part::Tiles))
            }
            Read::TileValue => self.effects.reads.extend(changes.any().then_some(Part::Tiles)),
            Read::Obstacles(None) => self.obstacles(true),
            Read::Obstacles(Some(kinds)) => self.obstacles_to(kinds),
            Read::Temporary => {
                self.effects.reads.insert(Part::Temporaries);
                self.effects.needs_turn = true;
            }
            Read::Past => self.effects.reads_past = true,
            Read::Nothing | Read::Local(_) | Read::Level | Read::PieceValue(_) => {}
        }
    }

    fn action(&mut self, action: Action) {
        match action {
            Action::Step { pieces, pushed, .. } => {
                self.steps(pieces.ty.kinds());
                self.steps(pushed);
            }
            Action::Place(pieces) => self.places(pieces.ty.kinds()),
            Action::Add(kind) => {
                self.places(&[kind]);
                self.effects.needs_turn = true;
            }
            Action::Remove(pieces) | Action::SetField(pieces, _) => {
                self.effects.writes.extend(parts(pieces.ty.kinds()))
            }
            Action::Alter(piece, _) => {
                self.effects.writes.extend(parts(piece.ty.kinds()));
                self.effects.needs_turn = true;
            }
            Action::SetTemporary => {
                self.effects.writes.insert(Part::Temporaries);
                self.effects.needs_turn = true;
            }
            Action::MoveTiles => {
                self.effects.reads.insert(Part::Tiles);
                self.effects.writes.insert(Part::Tiles);
            }
            Action::SetTile { .. } => _ = self.effects.writes.insert(Part::Tiles),
            Action::SetVar(var) => _ = self.effects.writes.insert(Part::Var(var)),
            Action::Charge | Action::Lose | Action::Compare => self.effects.needs_turn = true,
            Action::Stop => {}
        }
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
