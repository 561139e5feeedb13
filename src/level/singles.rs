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
    let rules = legend.rules;
    let mut firsts = SmallVec::<[Option<usize>; 8]>::from_elem(None, rules.kinds.len());
    let mut shapes = SmallVec::<[(KindId, HashSet<usize>); 1]>::new();
    for (cell, glyph) in board.cells_from_glyph(legend.first_with_pieces) {
        for kind in rules.glyphs[usize::from(glyph)].pieces.iter().map(|piece| piece.kind) {
            let declared = &rules.kinds[kind.0];
            match firsts[kind.0] {
                _ if !declared.single => {}
                None => {
                    firsts[kind.0] = Some(cell);
                    if declared.shaped {
                        shapes.push((kind, shape(board, cell)));
                    }
                }
                Some(_) if shapes.iter().any(|(k, shape)| *k == kind && shape.contains(&cell)) => {}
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

/// The cells with the glyph of `first` that touch it, directly or through one another.
fn shape(board: &Board, first: usize) -> HashSet<usize> {
    let mut shape = HashSet::from_iter([first]);
    let mut waiting = vec![first];
    while let Some(cell) = waiting.pop() {
        let col = cell % board.cols;
        let beside = [
            cell.checked_sub(board.cols),
            Some(cell + board.cols),
            (col > 0).then(|| cell - 1),
            (col + 1 < board.cols).then_some(cell + 1),
        ];
        for next in beside.into_iter().flatten() {
            if board.glyphs.get(next) == Some(&board.glyphs[first]) && shape.insert(next) {
                waiting.push(next);
            }
        }
    }
    shape
}
