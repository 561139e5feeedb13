//! Where the order in which pieces act cannot matter.

use super::{Analysis, can_fail};
use crate::ir::{
    Expr, ExprKind, KindId, Local, Node, Reaction, Rules, Selection, Stmt, StmtKind, TileId, Tiles,
    Trigger, Unary,
};

/// What a slide needs to know of its members' reactions, if none of them can fail or make way for
/// a piece that has come to rest. One pass from the front then ends the slide.
pub struct CalmReactions {
    /// The tiles on which any of them runs.
    pub tiles: Tiles,
    /// Whether they change only the piece that set them off.
    pub private: bool,
    /// Whether a piece that enters one of the tiles is sure to be removed or stopped.
    pub always_end: bool,
}

impl Analysis {
    /// Whether each pass of a loop over pieces concerns its own piece alone.
    pub fn passes_are_independent(
        &self,
        rules: &Rules,
        selection: &Selection,
        body: &[Stmt],
    ) -> bool {
        let kinds = selection.list.ty.kinds();
        let is_member = |kind: &KindId| kinds.contains(kind);
        let is_unseen = |kind: &KindId| {
            rules.kinds[kind.0].ghost && rules.reactions_of(&[*kind]).next().is_none()
        };
        let mut own = vec![selection.local];
        let mut independent = kinds.iter().all(is_unseen) && !can_fail(body);
        for root in body {
            Node::Stmt(root).walk(&mut |node| {
                independent &= match node {
                    Node::Expr(expr) => !expr.ty.kinds().iter().any(is_member) || names(expr, &own),
                    Node::Stmt(stmt) => match &stmt.kind {
                        StmtKind::Let(local, value) if !value.ty.kinds().is_empty() => {
                            own.push(*local);
                            names(value, &own[..own.len() - 1])
                        }
                        StmtKind::Step { piece, push: None, .. }
                        | StmtKind::Slide { pieces: piece, .. }
                        | StmtKind::SetField { piece, .. }
                        | StmtKind::Put { piece, .. }
                        | StmtKind::Remove(piece) => {
                            names(piece, &own) && piece.ty.kinds().iter().all(is_member)
                        }
                        other => only_steers(other),
                    },
                }
            });
        }
        independent
    }

    pub fn calm_reactions(&self, rules: &Rules, kinds: &[KindId]) -> Option<CalmReactions> {
        let mut calm = CalmReactions { tiles: Tiles::new(), private: true, always_end: false };
        for (_, reaction) in rules.reactions_of(kinds) {
            let ExprKind::Tiles(tiles) = &reaction.place.kind else { return None };
            if reaction.trigger == Trigger::Leaves || can_fail(&reaction.body) {
                return None;
            }
            calm.tiles.extend(tiles);
            for stmt in Node::stmts_within(reaction.nodes()) {
                match stmt {
                    StmtKind::Remove(pieces) if names(pieces, &[Reaction::PIECE]) => {}
                    StmtKind::Remove(Expr {
                        kind: ExprKind::Unary(Unary::AsList, piece), ..
                    }) if matches!(piece.kind, ExprKind::Single(kind) if reaction.kinds == [kind]) =>
                        {}
                    StmtKind::Stop => {}
                    StmtKind::SetVar { .. }
                    | StmtKind::SetField { .. }
                    | StmtKind::Charge(_)
                    | StmtKind::Lose => calm.private = false,
                    // What these read may depend on which piece went first.
                    StmtKind::Let(..)
                    | StmtKind::If(..)
                    | StmtKind::Try(..)
                    | StmtKind::Require(_) => calm.private = false,
                    _ => return None,
                }
            }
        }
        calm.tiles.sort_unstable();
        calm.tiles.dedup();
        let ends = |kind: KindId, tile: TileId| {
            rules.reactions_of(&[kind]).any(|(_, reaction)| {
                let ends_slide = reaction.body.iter().any(|stmt| matches!(stmt.kind, StmtKind::Remove(_) | StmtKind::Stop));
                ends_slide && matches!(&reaction.place.kind, ExprKind::Tiles(tiles) if tiles.contains(&tile))
            })
        };
        calm.always_end = kinds.iter().all(|&kind| calm.tiles.iter().all(|&tile| ends(kind, tile)));
        Some(calm)
    }
}

/// Whether an expression is one of these locals, alone or as a list.
fn names(expr: &Expr, locals: &[Local]) -> bool {
    match &expr.kind {
        ExprKind::Local(local) => locals.contains(local),
        ExprKind::Unary(Unary::AsList, piece) => names(piece, locals),
        _ => false,
    }
}

/// Whether a statement changes nothing by itself.
fn only_steers(stmt: &StmtKind) -> bool {
    matches!(
        stmt,
        StmtKind::Let(..)
            | StmtKind::Require(_)
            | StmtKind::If(..)
            | StmtKind::Try(..)
            | StmtKind::Repeat(..)
            | StmtKind::While(..)
    )
}
