//! Checks that a level has exactly one of each `piece`.

use foldhash::HashSet;
use smallvec::SmallVec;

use super::Board;
use super::legend::Legend;
use super::mistake::Mistake;
use crate::diagnostic::Span;
use crate::ir::{DrawnPiece, Glyph, KindId, Rules};

const LAST_BIT: usize = 63;

/// The bit of the `piece` kind that a glyph draws, or 0. There is none if it draws several pieces.
pub fn drawn_by(rules: &Rules, glyph: &Glyph) -> Option<u64> {
    match &glyph.pieces[..] {
        [] => Some(0),
        &[DrawnPiece { kind: KindId(kind), .. }] => {
            Some(if rules.kinds[kind].single && kind < LAST_BIT { 1 << kind } else { 0 })
        }
        _ => None,
    }
}

/// The bits of the kinds that every picture must draw. No glyph has the last, which stands for any
/// `piece` kind that comes too late to have a bit of its own.
pub fn needed(rules: &Rules) -> u64 {
    let kinds = rules.kinds.iter().enumerate();
    let needed =
        kinds.filter(|&(index, kind)| kind.single && (kind.at.is_none() || index >= LAST_BIT));
    needed.fold(0, |bits, (index, _)| bits | 1 << index.min(LAST_BIT))
}

/// Whether all cells are glyphs, and each `piece` has just one of them, or none if it has an `at`.
/// A board that fails this quick test may still be right.
#[inline]
pub fn are_plainly_right(legend: &Legend, board: &Board) -> bool {
    let drawn = board.cells_from_glyph(legend.first_with_pieces).try_fold(0, |all, (_, glyph)| {
        let more = (*legend.singles.get(usize::from(glyph))?)?;
        (all & more == 0).then_some(all | more)
    });
    drawn.is_some_and(|drawn| legend.needed_singles & !drawn == 0)
}

/// `place` finds the text of the cell at a row and a column.
pub fn check(
    legend: &Legend,
    board: &Board,
    header: Span,
    place: impl Fn(usize, usize) -> Span,
) -> Result<(), Mistake> {
    if legend.is_for_goal || are_plainly_right(legend, board) {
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
