//! Checks that a level has exactly one of each `piece`.

use foldhash::HashSet;
use smallvec::SmallVec;

use super::Board;
use super::legend::Legend;
use super::mistake::Mistake;
use crate::diagnostic::Span;
use crate::ir::KindId;

/// `place` finds the text of the cell at a row and a column.
pub fn check(
    legend: &Legend,
    board: &Board,
    header: Span,
    place: impl Fn(usize, usize) -> Span,
) -> Result<(), Mistake> {
    if legend.is_for_goal {
        return Ok(());
    }
    let rules = legend.rules;
    let mut firsts = SmallVec::<[Option<usize>; 8]>::from_elem(None, rules.kinds.len());
    let (geometry, mut shapes) =
        (board.geometry(rules.lattice), Vec::<(KindId, HashSet<_>)>::new());
    for (cell, glyph) in board.cells_from_glyph(legend.first_with_pieces) {
        for kind in rules.glyphs[usize::from(glyph)].pieces.iter().map(|piece| piece.kind) {
            let declared = &rules.kinds[kind.0];
            match firsts[kind.0] {
                _ if !declared.single => {}
                None => {
                    firsts[kind.0] = Some(cell);
                    if declared.shaped {
                        let mut shape = HashSet::default();
                        board.take_shape(&geometry, board.cell(&geometry, cell), &mut shape);
                        shapes.push((kind, shape));
                    }
                }
                Some(_)
                    if shapes.iter().any(|(k, shape)| {
                        *k == kind && shape.contains(&board.cell(&geometry, cell))
                    }) => {}
                Some(first) => {
                    let place = |cell| place(cell / board.cols, cell % board.cols);
                    let (first, second) = (place(first), place(cell));
                    return Err(Mistake::SecondPiece { kind, first, second });
                }
            }
        }
    }
    check_undrawn(legend, header, |kind| firsts[kind].is_some())
}

/// A `piece` that is not drawn needs an `at`.
pub fn check_undrawn(
    legend: &Legend,
    header: Span,
    is_drawn: impl Fn(usize) -> bool,
) -> Result<(), Mistake> {
    let mut kinds = legend.rules.kinds.iter().enumerate();
    match kinds.find(|&(index, kind)| kind.single && kind.at.is_none() && !is_drawn(index)) {
        Some((index, _)) => Err(Mistake::MissingPiece { kind: KindId(index), header }),
        None => Ok(()),
    }
}
