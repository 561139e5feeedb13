//! Which tiles can change, and into what.

use crate::ir::{
    Action, Binary, Expr, ExprKind, Flow, Local, Node, Reaction, Rules, Selection, Stmt, TileId,
    Tiles,
};

/// A cell can change only if it starts with a tile among the sources.
pub struct TileChanges {
    pub sources: Vec<bool>,
    pub targets: Vec<bool>,
    /// Whether a solid tile can come or go.
    pub solids_change: bool,
}

/// Cells that are known to have had one of some tiles at some time. That is enough: a cell's first
/// change finds it with the tile that it started with.
type Known<'a> = Vec<(Cell<'a>, &'a Tiles)>;

#[derive(Clone, Copy)]
enum Cell<'a> {
    Named(Local),
    /// It is the same cell only until a statement changes something.
    Computed(&'a Expr),
}

impl TileChanges {
    /// Unless `narrow`, any `set` is taken to reach every cell.
    pub fn of(rules: &Rules, narrow: bool) -> Self {
        let none = vec![false; rules.tiles.len()];
        let mut changes = Self { sources: none.clone(), targets: none, solids_change: false };
        for chosen in &rules.moves {
            let mut known = Known::new();
            chosen.selections.iter().for_each(|selection| select(selection, &mut known));
            changes.block(&chosen.body, known);
        }
        for reaction in &rules.reactions {
            let here = tiles_of(&reaction.place).map(|tiles| (Cell::Named(Reaction::HERE), tiles));
            changes.block(&reaction.body, here.into_iter().collect());
        }
        changes.block(&rules.each_turn, Known::new());
        if !narrow && changes.any() {
            changes.sources.fill(true);
        }
        changes.solids_change = rules
            .tiles
            .iter()
            .enumerate()
            .any(|(tile, kind)| kind.solid && changes.touch(&[TileId(tile)]));
        changes
    }

    pub fn any(&self) -> bool {
        self.sources.contains(&true)
    }

    /// Whether a cell can gain or lose one of these tiles.
    pub fn touch(&self, tiles: &[TileId]) -> bool {
        tiles.iter().any(|tile| self.sources[tile.0] || self.targets[tile.0])
    }

    fn block<'a>(&mut self, block: &'a [Stmt], mut known: Known<'a>) {
        for stmt in block {
            let actions = stmt.actions();
            for action in &actions {
                if let Action::MoveTiles = action {
                    self.sources.fill(true);
                }
                if let Action::SetTile { cell, tile } = action {
                    self.targets[tile.0] = true;
                    match known.iter().rfind(|(other, _)| other.is(cell)) {
                        Some((_, tiles)) => {
                            tiles.iter().for_each(|tile| self.sources[tile.0] = true)
                        }
                        None => self.sources.fill(true),
                    }
                }
            }
            let mut may_change = !actions.iter().all(|action| matches!(action, Action::Charge));
            match stmt.flow() {
                Flow::Straight | Flow::Fallible => {}
                Flow::Require(test) => assume(test, &mut known),
                Flow::Bind(local, value) => {
                    let same = known
                        .iter()
                        .rfind(|(other, _)| other.is(value))
                        .map(|&(_, tiles)| (Cell::Named(local), tiles));
                    forget(local, &mut known);
                    known.extend(same);
                }
                Flow::Branch(test, [then, otherwise]) => {
                    let mut inner = known.clone();
                    assume(test, &mut inner);
                    self.block(then, inner);
                    self.block(otherwise, known.clone());
                    may_change = true;
                }
                Flow::Try(blocks) => {
                    blocks.into_iter().for_each(|block| self.block(block, known.clone()));
                    may_change = true;
                }
                Flow::Loop(selection, body) => {
                    let mut inner = known.clone();
                    selection.into_iter().for_each(|selection| select(selection, &mut inner));
                    self.block(body, only_named(inner));
                    may_change = true;
                }
            }
            if may_change {
                known = only_named(known);
            }
        }
    }
}

impl Cell<'_> {
    fn is(self, expr: &Expr) -> bool {
        match self {
            Self::Named(local) => matches!(expr.kind, ExprKind::Local(other) if other == local),
            Self::Computed(other) => are_alike(other, expr),
        }
    }
}

/// Whether two expressions are the same sum of pieces, names and constants.
fn are_alike(a: &Expr, b: &Expr) -> bool {
    use ExprKind::*;
    match (&a.kind, &b.kind) {
        (Const(a), Const(b)) => a == b,
        (Local(a), Local(b)) => a == b,
        (Single(a), Single(b)) => a == b,
        (Unary(op, a), Unary(other, b)) => op == other && are_alike(a, b),
        (Binary(op, a, c), Binary(other, b, d)) => {
            op == other && are_alike(a, b) && are_alike(c, d)
        }
        _ => false,
    }
}

fn tiles_of(list: &Expr) -> Option<&Tiles> {
    if let ExprKind::Tiles(tiles) = &list.kind { Some(tiles) } else { None }
}

fn only_named(mut known: Known) -> Known {
    known.retain(|(cell, _)| matches!(cell, Cell::Named(_)));
    known
}

fn forget(local: Local, known: &mut Known) {
    known.retain(|(cell, _)| match cell {
        Cell::Named(other) => *other != local,
        Cell::Computed(expr) => !Node::Expr(expr).reads_local(local),
    });
}

fn select<'a>(selection: &'a Selection, known: &mut Known<'a>) {
    forget(selection.local, known);
    known.extend(tiles_of(&selection.list).map(|tiles| (Cell::Named(selection.local), tiles)));
    if let Some(filter) = &selection.filter {
        assume(filter, known);
    }
}

#[expect(clippy::wildcard_enum_match_arm, reason = "nothing is learnt from an unknown test")]
fn assume<'a>(test: &'a Expr, known: &mut Known<'a>) {
    match &test.kind {
        ExprKind::Binary(Binary::And, left, right) => {
            [left, right].into_iter().for_each(|side| assume(side, known))
        }
        ExprKind::Binary(Binary::On | Binary::In, cell, list) => {
            let cell = if let ExprKind::Local(local) = cell.kind {
                Cell::Named(local)
            } else {
                Cell::Computed(cell)
            };
            known.extend(tiles_of(list).map(|tiles| (cell, tiles)));
        }
        _ => {}
    }
}
