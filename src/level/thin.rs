//! Pictures with thin walls, in which R by C cells are drawn 2R+1 by 2C+1.

use super::lines::{Slice, common_indent};
use super::mistake::{Mistake, WallPart};
use super::picture::{Picture, check_size, commonest};
use super::{Board, singles};
use crate::diagnostic::Span;

// The bits of `Board::walls`.
const UP: u8 = 1;
const DOWN: u8 = 2;
const LEFT: u8 = 4;
const RIGHT: u8 = 8;

pub fn read(picture: &Picture) -> Result<Board, Mistake> {
    let Picture { legend, text, lines, header, .. } = *picture;
    let margin = common_indent(text, lines);
    let marks = |y: usize| marks(text, lines[y].after(margin));
    let (rows, cols) = measure(picture, margin)?;
    let glyphs = Vec::with_capacity(rows * cols);
    let mut board = Board { walls: vec![0; rows * cols], ..Board::flat(rows, cols, glyphs) };
    for y in 0..lines.len() {
        for (x, (at, mark)) in marks(y).take(2 * cols + 1).enumerate() {
            let (row, col) = (y / 2, x / 2);
            let expected = |part| Err(Mistake::ThinWall { at, part });
            match (y % 2, x % 2, mark) {
                (1, 1, _) if !legend.has(mark) && at.is_blank() => return expected(WallPart::Cell),
                (1, 1, _) => {
                    let glyph = legend.character(mark);
                    board.glyphs.push(glyph.ok_or(Mistake::UnknownGlyph { cell: at })?);
                }
                (0, 0, '+') | (0, 1, ' ') | (1, 0, ' ') => {}
                (0, 1, '-') => {
                    add_wall(&mut board, row.wrapping_sub(1), col, DOWN);
                    add_wall(&mut board, row, col, UP);
                }
                (1, 0, '|') => {
                    add_wall(&mut board, row, col.wrapping_sub(1), RIGHT);
                    add_wall(&mut board, row, col, LEFT);
                }
                (0, 0, _) => return expected(WallPart::Corner),
                (0, _, _) => return expected(WallPart::Across),
                _ => return expected(WallPart::Upright),
            }
        }
        if let Some((at, _)) = marks(y).nth(2 * cols + 1).filter(|(at, _)| !at.is_blank()) {
            return Err(Mistake::ThinWall { at, part: WallPart::Nothing });
        }
    }
    if lines.len() % 2 == 0 || rows == 0 {
        return Err(Mistake::ThinWallsUnclosed { last: lines[lines.len() - 1] });
    }
    picture.check_height(rows)?;
    let place = |row: usize, col| marks(2 * row + 1).nth(2 * col + 1).map_or(header, |(at, _)| at);
    singles::check(legend, &board, header, place)?;
    Ok(board)
}

/// The size in cells, going by the lines of corners.
fn measure(picture: &Picture, margin: usize) -> Result<(usize, usize), Mistake> {
    let Picture { text, lines, header, .. } = *picture;
    let corners = lines.iter().step_by(2);
    let widths: Vec<_> = corners.map(|l| l.after(margin).of(text).chars().count() / 2).collect();
    let (rows, cols) = (lines.len() / 2, commonest(&widths).max(1));
    check_size(rows.max(1), cols, header)?;
    match picture.cols {
        Some(wanted) if wanted != cols => {
            Err(Mistake::RowLength { row: lines[0], found: cols, wanted, model: None, header })
        }
        _ => Ok((rows, cols)),
    }
}

/// The characters of a line with their places, and then spaces without end, which take no room.
fn marks(text: &str, line: Span) -> impl Iterator<Item = (Span, char)> {
    let drawn = line.of(text).char_indices().map(move |(at, c)| (line.part(at, c.len_utf8()), c));
    drawn.chain(std::iter::repeat((Span { start: line.end, end: line.end }, ' ')))
}

/// The cell may lie off the board, beyond a wall of the frame.
fn add_wall(board: &mut Board, row: usize, col: usize, side: u8) {
    if row < board.rows && col < board.cols {
        board.walls[row * board.cols + col] |= side;
    }
}
