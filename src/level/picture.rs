//! Turns the lines of one picture into a board, wherever they come from.

use std::sync::Arc;

use super::legend::{Legend, NO_GLYPH};
use super::lines::Slice;
use super::mistake::Mistake;
use super::{Board, MAX_AREA, MAX_SIDE, lattice, singles, thin};
use crate::diagnostic::Span;
use crate::ir::Lattice;

/// The most lines that a picture can have: those of the tallest board with thin walls.
pub const MAX_LINES: usize = 2 * MAX_SIDE + 1;

/// The lines of a picture, and what is known about it from elsewhere.
pub struct Picture<'a> {
    pub legend: &'a Legend<'a>,
    pub text: &'a str,
    /// At least one. None has trailing spaces.
    pub lines: &'a [Span],
    pub rows: Option<usize>,
    pub cols: Option<usize>,
    /// What a message about the whole level points at.
    pub header: Span,
}

impl Picture<'_> {
    pub fn read(&self) -> Result<Board, Mistake> {
        match self.legend.rules.lattice {
            _ if self.legend.rules.thin_walls => thin::read(self),
            Lattice::Layers => lattice::read_layers(self),
            _ => self.read_stack(0),
        }
    }

    /// Reads lines that hold some layers one after another, or with 0, a flat board.
    pub fn read_stack(&self, layers: usize) -> Result<Board, Mistake> {
        let split = self.is_split();
        let mut board = match self.read_plain(split) {
            Some(board) => board,
            None => self.read_any(split)?,
        };
        self.check_height(board.rows)?;
        board.layers = layers;
        let place = |row, col| self.place(row, col, split);
        if self.legend.rules.lattice == Lattice::Hex {
            board.is_odd = lattice::hexagons_are_odd(self.legend, &board, place)?;
        }
        singles::check(self.legend, &board, self.header, place)?;
        Ok(board)
    }

    /// Reads the goal for a board, which must be of the same size, or for any.
    pub fn read_goal(
        legend: &Legend,
        text: &str,
        lines: &[Span],
        header: Span,
        board: Option<&Board>,
    ) -> Result<Arc<Board>, Mistake> {
        let size = board
            .filter(|board| !board.glyphs.is_empty())
            .map(|board| board.geometry(legend.rules.lattice));
        let (rows, cols) = (size.map(|size| size.rows), size.map(|size| size.cols));
        if lines.iter().all(|line| line.is_blank()) {
            return Err(Mistake::EmptyGoal { header });
        }
        Picture { legend: &legend.for_goal(), text, lines, rows, cols, header }.read().map(Arc::new)
    }

    /// Reads the only line as all the rows of a board, one after another.
    pub fn read_word(&self, rows: usize, cols: usize) -> Result<Board, Mistake> {
        let mut glyphs = Vec::with_capacity(rows * cols);
        self.read_row(self.lines[0], false, &mut glyphs)?;
        let board = Board::flat(rows, cols, glyphs);
        let place = |row, col| self.place(0, row * cols + col, false);
        singles::check(self.legend, &board, self.header, place)?;
        Ok(board)
    }

    /// Whether cells are separated by spaces or commas, and so may be numbers of several digits.
    fn is_split(&self) -> bool {
        let legend = self.legend;
        let has_gap = |line: &Span| {
            line.of(self.text).trim_matches(|c| legend.is_gap(c)).contains(|c| legend.is_gap(c))
        };
        legend.has_numbers && (self.cols == Some(1) || self.lines.iter().any(has_gap))
    }

    /// The fast way, for a rectangle in which each byte is a glyph.
    fn read_plain(&self, split: bool) -> Option<Board> {
        let width = |line: &Span| line.end - line.start;
        let (rows, cols) = (self.lines.len(), self.cols.unwrap_or(width(&self.lines[0])));
        if split || !fits(rows, cols) || self.lines.iter().any(|line| width(line) != cols) {
            return None;
        }
        let mut glyphs = Vec::with_capacity(rows * cols);
        for line in self.lines {
            let bytes = &self.text.as_bytes()[line.start..line.end];
            glyphs.extend(bytes.iter().map(|&byte| self.legend.byte(byte)));
        }
        (!glyphs.contains(&NO_GLYPH)).then_some(Board::flat(rows, cols, glyphs))
    }

    fn read_any(&self, split: bool) -> Result<Board, Mistake> {
        let rows = self.lines.len();
        let (mut drawn, mut widths) = (Vec::new(), Vec::with_capacity(rows));
        for &line in self.lines {
            let before = drawn.len();
            self.read_row(line, split, &mut drawn)?;
            widths.push(drawn.len() - before);
        }
        let space = self.legend.space();
        let cols = self.cols.unwrap_or_else(|| match space {
            Some(_) => widths.iter().copied().max().unwrap_or(0),
            None => commonest(&widths),
        });
        let is_wrong = |&width: &usize| width > cols || (width < cols && space.is_none());
        if let Some(row) = widths.iter().position(is_wrong) {
            let model = widths.iter().position(|&width| width == cols);
            return Err(Mistake::RowLength {
                row: self.lines[row],
                found: widths[row],
                wanted: cols,
                model: model.filter(|_| self.cols.is_none()).map(|row| self.lines[row]),
                header: self.header,
            });
        }
        check_size(rows, cols, self.header)?;
        let mut glyphs = Vec::with_capacity(rows * cols);
        let mut drawn = drawn.into_iter();
        for width in widths {
            glyphs.extend(drawn.by_ref().take(width));
            glyphs.extend(space.into_iter().cycle().take(cols - width));
        }
        Ok(Board::flat(rows, cols, glyphs))
    }

    fn read_row(&self, line: Span, split: bool, glyphs: &mut Vec<u16>) -> Result<(), Mistake> {
        for cell in cells(self.legend, self.text, line, split) {
            let glyph = self.legend.cell(cell.of(self.text));
            glyphs.push(glyph.ok_or(Mistake::UnknownGlyph { cell })?);
        }
        Ok(())
    }

    pub fn check_height(&self, found: usize) -> Result<(), Mistake> {
        match self.rows {
            Some(wanted) if wanted != found => {
                let last = self.lines[self.lines.len() - 1];
                Err(Mistake::RowCount { last, found, wanted, header: self.header })
            }
            _ => Ok(()),
        }
    }

    /// Where a cell is drawn. One that only fills a short row is at that row's end.
    fn place(&self, row: usize, col: usize, split: bool) -> Span {
        let line = self.lines[row];
        let end = Span { start: line.end, end: line.end };
        cells(self.legend, self.text, line, split).nth(col).unwrap_or(end)
    }
}

/// The cells of a row: its words if it is `split`, or else its characters.
pub fn cells(legend: &Legend, text: &str, line: Span, split: bool) -> impl Iterator<Item = Span> {
    let mut characters = line.of(text).char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = characters.find(|&(_, c)| !legend.is_gap(c))?;
        let mut length = first.len_utf8();
        while let Some((_, c)) = characters.next_if(|&(_, c)| split && !legend.is_gap(c)) {
            length += c.len_utf8();
        }
        Some(line.part(start, length))
    })
}

/// A board of the first tile.
pub fn blank(legend: &Legend, rows: usize, cols: usize, header: Span) -> Result<Board, Mistake> {
    check_size(rows, cols, header)?;
    singles::check_undrawn(legend, header, |_| false)?;
    Ok(Board::flat(rows, cols, vec![Board::BLANK; rows * cols]))
}

/// A number of rows or columns, as a level or a case states it.
pub fn side(length: i64, header: Span) -> Result<usize, Mistake> {
    let side = usize::try_from(length).ok().filter(|side| (1..=MAX_SIDE).contains(side));
    side.ok_or(Mistake::Side { header, length })
}

pub fn check_size(rows: usize, cols: usize, header: Span) -> Result<(), Mistake> {
    if fits(rows, cols) { Ok(()) } else { Err(Mistake::Size { header, rows, cols }) }
}

fn fits(rows: usize, cols: usize) -> bool {
    let sides = 1..=MAX_SIDE;
    sides.contains(&rows) && sides.contains(&cols) && rows.saturating_mul(cols) <= MAX_AREA
}

/// The width that most rows have, or the earliest of several such.
pub fn commonest(widths: &[usize]) -> usize {
    if widths.iter().all(|&width| width == widths[0]) {
        return widths[0];
    }
    let mut counts = foldhash::HashMap::<usize, usize>::default();
    for &width in widths {
        *counts.entry(width).or_default() += 1;
    }
    widths.iter().rev().copied().max_by_key(|width| counts[width]).unwrap_or(0)
}
