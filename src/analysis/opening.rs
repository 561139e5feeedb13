//! What the set-up of a level can depend on.

use crate::ir::{Binary, Expr, ExprKind, Fold, KindId, Lattice, Rules, Unary};

/// Whether set-up reads nothing of a board but which pieces it has, and leaves each piece alone in the
/// cell where it is drawn. It takes for granted that the lists of vars and fields, and the first values
/// of fields, are the same in every level.
pub fn only_draws(rules: &Rules) -> bool {
    let defaults = rules.params.iter().map(|param| &param.default);
    let mut numbers = defaults.chain(rules.vars.iter().map(|var| &var.first)).chain(&rules.limit);
    matches!(rules.lattice, Lattice::Square | Lattice::Wraps { .. })
        && !rules.thin_walls
        && rules.goal.is_none()
        && rules.start.is_empty()
        && rules.glyphs.iter().all(|glyph| glyph.pieces.len() <= 1)
        && rules.kinds.iter().all(|kind| !kind.shaped && kind.at.is_none() && kind.up_to.is_none())
        && !numbers.any(|number| number.reads_level(false))
}

/// Whether no board of a spec that [only draws](only_draws) is won or lost as it is drawn.
pub fn opens_in_play(rules: &Rules) -> bool {
    rules.wins.iter().chain(&rules.losses).all(|condition| fails_as_drawn(rules, condition))
}

/// Such a condition cannot fault either, and takes the same work on all boards with the same pieces.
fn fails_as_drawn(rules: &Rules, condition: &Expr) -> bool {
    let fails = |part| fails_as_drawn(rules, part);
    if let ExprKind::Unary(Unary::IsGone, piece) = &condition.kind {
        kinds_named(piece).is_some()
    } else if let ExprKind::Binary(op @ (Binary::And | Binary::Or), left, right) = &condition.kind {
        fails(left) && (*op == Binary::And || fails(right))
    } else if let ExprKind::Binary(Binary::On, left, right) = &condition.kind {
        are_apart(rules, left, right) || are_apart(rules, right, left)
    } else if let ExprKind::Fold(Fold::Any, all, Some(term)) = &condition.kind {
        matches!(all.list.kind, ExprKind::Pieces(_)) && all.filter.is_none() && fails(term)
    } else {
        false
    }
}

/// Whether no glyph puts some pieces on a place.
fn are_apart(rules: &Rules, pieces: &Expr, place: &Expr) -> bool {
    let Some(kinds) = kinds_named(pieces) else { return false };
    let mut glyphs = (rules.glyphs.iter())
        .filter(|glyph| glyph.pieces.iter().any(|piece| kinds.contains(&piece.kind)));
    if let ExprKind::Tiles(tiles) = &place.kind {
        return glyphs.all(|glyph| !tiles.contains(&glyph.tile));
    }
    kinds_named(place).is_some_and(|others| others.iter().all(|other| !kinds.contains(other)))
}

/// The kinds of the pieces that an expression just names, or whose cells it gives.
fn kinds_named(expr: &Expr) -> Option<&[KindId]> {
    if let ExprKind::Was(inner) | ExprKind::Unary(Unary::Covered | Unary::AsList, inner) =
        &expr.kind
    {
        return kinds_named(inner);
    }
    let is_name =
        matches!(expr.kind, ExprKind::Single(_) | ExprKind::Pieces(_) | ExprKind::Local(_));
    Some(expr.ty.kinds()).filter(|kinds| is_name && !kinds.is_empty())
}
