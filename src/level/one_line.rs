//! Boards that come one to a line, where the spec says `board on one line`.

use super::legend::Legend;
use super::lines::Slice;
use super::mistake::Mistake;
use super::picture::{cells, check_size};
use super::{Board, singles};
use crate::diagnostic::Span;

/// The most numbers that may stand around a board of numbers, such as its index and its answer.
const MAX_COLUMNS: usize = 4;

/// One line of a level file.
pub struct OneLine<'a> {
    pub legend: &'a Legend<'a>,
    pub text: &'a str,
    pub line: Span,
    /// The number of the level that it would be.
    pub number: usize,
}

impl OneLine<'_> {
    pub fn read(&self) -> Result<Board, Mistake> {
        let Self { legend, text, line, .. } = *self;
        let Some((cells, (rows, cols))) = self.find_board() else {
            return Err(Mistake::LineLength { line, found: self.cells().count() });
        };
        check_size(rows, cols, line)?;
        let glyph = |&cell: &Span| legend.cell(cell.of(text)).ok_or(Mistake::UnknownGlyph { cell });
        let glyphs = cells.iter().map(glyph).collect::<Result<_, _>>()?;
        let board = Board::flat(rows, cols, glyphs);
        singles::check(legend, &board, line, |row, col| cells[row * cols + col])?;
        Ok(board)
    }

    /// The cells of the board, less any columns around it, and its size.
    pub fn find_board(&self) -> Option<(Vec<Span>, (usize, usize))> {
        let sizes = &self.legend.rules.one_line_sizes;
        let area = |&(rows, cols): &(usize, usize)| rows.saturating_mul(cols);
        let most = sizes.iter().map(area).max()?.saturating_add(MAX_COLUMNS + 1);
        let sized = |cells: Vec<Span>| {
            let size = sizes.iter().find(|size| area(size) == cells.len())?;
            Some((cells, *size))
        };
        let all: Vec<_> = self.cells().take(most).collect();
        let characters = |word| cells(self.legend, self.text, word, false).take(most).collect();
        // One word may be the board, if no other could be part of it.
        let mut boards = self.words().filter_map(|word| Some((word, sized(characters(word))?)));
        if let (Some((word, board)), None) = (boards.next(), boards.next())
            && self.words().all(|other| other == word || self.is_column(other))
        {
            return Some(board);
        }
        sized(all.clone()).or_else(|| {
            sizes.iter().find_map(|size| Some((self.among_numbers(&all, area(size))?, *size)))
        })
    }

    /// All that the line holds, were it a row.
    pub fn cells(&self) -> impl Iterator<Item = Span> {
        let Self { legend, text, line, .. } = *self;
        let is_margin = |c: char| (c.is_whitespace() || "[](){}".contains(c)) && !legend.has(c);
        let rest = line.of(text).trim_start_matches(is_margin);
        let inner = rest.trim_end_matches(is_margin);
        let split = legend.has_numbers && inner.contains(|c| legend.is_gap(c));
        cells(legend, text, line.part(line.of(text).len() - rest.len(), inner.len()), split)
    }

    fn words(&self) -> impl Iterator<Item = Span> {
        let line = self.line.of(self.text);
        let parts = |c: char| (c.is_whitespace() || ",;\"".contains(c)) && !self.legend.has(c);
        let words = line.split(parts).filter(|word| !word.is_empty());
        words.map(|word| self.line.part(word.as_ptr().addr() - line.as_ptr().addr(), word.len()))
    }

    fn is_column(&self, word: Span) -> bool {
        let word = word.of(self.text);
        word.parse::<u64>().is_ok() || !word.chars().all(|c| self.legend.has(c))
    }

    /// The `area` cells that are left when numbers that cannot be cells are taken off both ends:
    /// those that are no glyph, or that the board has already. If that can be done in two ways,
    /// only the level's own number at the start settles it.
    fn among_numbers(&self, all: &[Span], area: usize) -> Option<Vec<Span>> {
        let spare = all.len().checked_sub(area).filter(|&spare| spare <= MAX_COLUMNS)?;
        self.legend.has_numbers.then_some(())?;
        let glyph = |cell: &Span| self.legend.cell(cell.of(self.text));
        let number =
            |cell: &Span| cell.of(self.text).trim_end_matches(['.', ':', ')']).parse().ok();
        let fits = |&start: &usize| {
            let board = &all[start..start + area];
            let is_spare = |cell: &Span| {
                number(cell).is_some()
                    && (glyph(cell).is_none() || board.iter().any(|it| glyph(it) == glyph(cell)))
            };
            board.iter().all(|cell| glyph(cell).is_some())
                && all[..start].iter().chain(&all[start + area..]).all(is_spare)
        };
        let start = match (0..=spare).filter(fits).collect::<Vec<_>>()[..] {
            [only] => only,
            [0, 1] if number(&all[0]) == Some(self.number) => 1,
            _ => return None,
        };
        Some(all[start..start + area].to_vec())
    }
}
