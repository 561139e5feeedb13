//! Where the order in which pieces act cannot matter.

use super::Analysis;
use crate::ir::{
    Action, Expr, ExprKind, Flow, KindId, Local, Node, Reaction, Rules, Selection, Stmt, TileId,
    Tiles, Trigger, Unary, can_fail,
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
                    Node::Stmt(stmt) => {
                        let is_own = |piece: &Expr| {
                            names(piece, &own) && piece.ty.kinds().iter().all(is_member)
                        };
                        let acts_alone = stmt
                            .actions()
                            .into_iter()
                            .all(|action| subject(action).is_some_and(is_own));
                        acts_alone
                            && match stmt.flow() {
                                Flow::Bind(local, value) if !value.ty.kinds().is_empty() => {
                                    own.push(local);
                                    names(value, &own[..own.len() - 1])
                                }
                                Flow::Loop(selection, _) => selection.is_none(),
                                Flow::Straight
                                | Flow::Fallible
                                | Flow::Require(_)
                                | Flow::Bind(..)
                                | Flow::Branch(..)
                                | Flow::Try(_) => true,
                            }
                    }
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
                match stmt.flow() {
                    Flow::Straight => {}
                    // What these read may depend on which piece went first.
                    Flow::Bind(..) | Flow::Branch(..) | Flow::Try(_) | Flow::Require(_) => {
                        calm.private = false
                    }
                    Flow::Fallible | Flow::Loop(..) => return None,
                }
                for action in stmt.actions() {
                    match action {
                        Action::Remove(pieces) if is_reactor(pieces, reaction) => {}
                        Action::Stop => {}
                        Action::SetTemporary
                        | Action::SetVar(_)
                        | Action::SetField(..)
                        | Action::Charge
                        | Action::Lose => calm.private = false,
                        Action::Step { .. }
                        | Action::Place(_)
                        | Action::Add(_)
                        | Action::Remove(_)
                        | Action::Alter(..)
                        | Action::SetTile { .. }
                        | Action::MoveTiles
                        | Action::Compare => return None,
                    }
                }
            }
        }
        calm.tiles.sort_unstable();
        calm.tiles.dedup();
        let ends = |kind: KindId, tile: TileId| {
            rules.reactions_of(&[kind]).any(|(_, reaction)| {
                let ends_slide = (reaction.body.iter().flat_map(Stmt::actions))
                    .any(|action| matches!(action, Action::Remove(_) | Action::Stop));
                ends_slide && matches!(&reaction.place.kind, ExprKind::Tiles(tiles) if tiles.contains(&tile))
            })
        };
        calm.always_end = kinds.iter().all(|&kind| calm.tiles.iter().all(|&tile| ends(kind, tile)));
        Some(calm)
    }
}

/// Whether an expression is one of these locals, alone or as a list.
fn names(expr: &Expr, locals: &[Local]) -> bool {
    matches!(without_list(expr).kind, ExprKind::Local(local) if locals.contains(&local))
}

/// Whether a list is sure to be just the piece that set a reaction off.
fn is_reactor(pieces: &Expr, reaction: &Reaction) -> bool {
    names(pieces, &[Reaction::PIECE])
        || matches!(without_list(pieces).kind, ExprKind::Single(kind) if reaction.kinds == [kind])
}

fn without_list(expr: &Expr) -> &Expr {
    if let ExprKind::Unary(Unary::AsList, piece) = &expr.kind { piece } else { expr }
}

/// The pieces that an action changes, if it changes nothing else.
fn subject(action: Action<'_>) -> Option<&Expr> {
    match action {
        Action::Step { pieces, pushed: [], .. }
        | Action::Place(pieces)
        | Action::Remove(pieces)
        | Action::SetField(pieces, _) => Some(pieces),
        Action::Step { .. }
        | Action::Add(_)
        | Action::SetTile { .. }
        | Action::MoveTiles
        | Action::SetVar(_)
        | Action::Alter(..)
        | Action::SetTemporary
        | Action::Stop
        | Action::Charge
        | Action::Lose
        | Action::Compare => None,
    }
}
