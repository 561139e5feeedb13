//! The grid of a case, which comes as its rows or as one word.

use std::io::Read;

use super::{Case, Cases};
use crate::diagnostic::Span;
use crate::ir::Expr;
use crate::level::legend::NO_GLYPH;
use crate::level::lines::{Slice, common_indent, indent};
use crate::level::mistake::{Item, Mistake};
use crate::level::picture::{self, MAX_LINES, Picture, cells};
use crate::level::{Board, singles};

impl<R: Read> Cases<'_, R> {
    /// `words_after` is the number of items that follow the grid in a case.
    pub(super) fn read_grid(
        &mut self,
        case: &Case,
        size: Option<&(Expr, Expr)>,
        words_after: usize,
    ) -> Result<Board, Mistake> {
        let header = case.header;
        let (rows, cols) = match size {
            Some((rows, cols)) => (Some(self.side(rows, case)?), Some(self.side(cols, case)?)),
            None => case.size()?,
        };
        picture::check_size(rows.unwrap_or(1), cols.unwrap_or(1), header)?;
        if let Some(board) = rows.zip(cols).and_then(|(rows, cols)| self.read_block(rows, cols)) {
            let (last, stride) = (self.lines.last(), board.cols + 1);
            let place = |row, col| last.moved_down((board.rows - 1 - row) * stride).part(col, 1);
            singles::check(&self.legend, &board, header, place)?;
            return Ok(board);
        }
        let header_indent = indent(self.lines.text(), self.lines.last());
        self.rows.clear();
        self.find_first_row(header, cols)?;
        let word = rows.zip(cols).filter(|&(rows, cols)| self.is_word(rows, cols, words_after));
        if word.is_some() {
            self.rows[0] = self.read_word(Item::Grid)?;
        } else {
            self.read_rows(rows, header)?;
            self.drop_indent(header_indent, cols);
        }
        let (legend, text, lines) = (&self.legend, self.lines.text(), &self.rows[..]);
        let picture = Picture { legend, text, lines, rows, cols, header };
        match word {
            Some((rows, cols)) => picture.read_word(rows, cols),
            None => picture.read().map_err(|mistake| self.blame_missing_row(mistake, &picture)),
        }
    }

    /// The fast way, for rows that come right under their header and hold nothing but glyphs of one
    /// byte. It reads nothing unless it reads them all.
    fn read_block(&mut self, rows: usize, cols: usize) -> Option<Board> {
        let legend = &self.legend;
        let is_plain = !legend.has_numbers && !legend.rules.thin_walls && !legend.has_blanks;
        (is_plain && self.rest.is_blank() && rows > 1).then_some(())?;
        let block = self.lines.peek_block(rows, cols)?;
        let (bytes, mut glyphs) =
            (&self.lines.text().as_bytes()[block.start..], Vec::with_capacity(rows * cols));
        for row in 0..rows {
            glyphs.extend(bytes[row * (cols + 1)..][..cols].iter().map(|&byte| legend.byte(byte)));
        }
        (!glyphs.contains(&NO_GLYPH)).then_some(())?;
        self.lines.skip_block(rows, cols);
        self.rest = self.lines.last().after(cols);
        Some(Board::flat(rows, cols, glyphs))
    }

    fn side(&self, side: &Expr, case: &Case) -> Result<usize, Mistake> {
        let said = |length: Option<i64>| match length {
            None | Some(0) => Ok(0),
            Some(length) => picture::side(length, case.header),
        };
        let length = self.grid_size.side(side, &case.params, said(case.rows)?, said(case.cols)?);
        let header = case.header;
        picture::side(length.map_err(|fault| Mistake::GridSize { fault, header })?, header)
    }

    /// Puts the grid's first line in `rows`. It may be the rest of the header's line.
    fn find_first_row(&mut self, header: Span, cols: Option<usize>) -> Result<(), Mistake> {
        if !self.rest.is_blank() {
            let line = self.lines.last();
            let is_whole_line = line.after(indent(self.lines.text(), line)) == self.rest;
            self.rows.push(if is_whole_line { line } else { self.rest });
            return Ok(());
        }
        while let Some(line) = self.lines.next_line()? {
            let text = self.lines.text();
            let spaces = || text[line.start..].bytes().take_while(|&byte| byte == b' ').count();
            if !line.is_blank() || (self.legend.space().is_some() && cols == Some(spaces())) {
                self.rest = line.after(indent(text, line));
                self.rows.push(line);
                return Ok(());
            }
        }
        Err(Mistake::EndsEarly { last: header, item: Item::Grid })
    }

    /// Whether the next word is the whole grid.
    fn is_word(&self, rows: usize, cols: usize, words_after: usize) -> bool {
        let (legend, text) = (&self.legend, self.lines.text());
        if self.rest.end - self.rest.start < rows * cols || legend.rules.thin_walls {
            return false;
        }
        let is_row = match legend.has_numbers {
            true => cols == 1 || cells(legend, text, self.rest, true).count() == cols,
            false => rows == 1 && words_after == 0,
        };
        let word = self.peek_word();
        !is_row
            && self.rest.of(text).split_ascii_whitespace().count() <= 1 + words_after
            && !word.of(text).contains(|c| c == ',' && legend.is_gap(c))
            && cells(legend, text, word, false).count() == rows * cols
    }

    /// Reads the lines after the first: enough for `rows`, or else up to a blank one.
    fn read_rows(&mut self, rows: Option<usize>, header: Span) -> Result<(), Mistake> {
        let wanted =
            rows.map(|rows| if self.legend.rules.thin_walls { 2 * rows + 1 } else { rows });
        while Some(self.rows.len()) != wanted {
            match self.lines.next_line()? {
                None => break,
                Some(line) if line.is_blank() && wanted.is_none() => break,
                Some(line) if line.is_blank() && self.legend.space().is_none() => {}
                Some(_) if self.rows.len() == MAX_LINES => {
                    return Err(Mistake::TooManyRows { header });
                }
                Some(line) => self.rows.push(line),
            }
        }
        let end = self.lines.last().end;
        self.rest = Span { start: end, end };
        Ok(())
    }

    /// Where space is a glyph, rows that are indented with their header would be too long.
    fn drop_indent(&mut self, header_indent: usize, cols: Option<usize>) {
        if header_indent > 0 && cols.is_some() {
            let margin = header_indent.min(common_indent(self.lines.text(), &self.rows));
            self.rows.iter_mut().for_each(|row| *row = row.after(margin));
        }
    }

    /// A grid that lacks a row takes in the next case's header, and fails on that.
    fn blame_missing_row(&self, mistake: Mistake, picture: &Picture) -> Mistake {
        let (Mistake::UnknownGlyph { cell: at } | Mistake::RowLength { row: at, .. }) = mistake
        else {
            return mistake;
        };
        let found = picture.lines.partition_point(|line| line.end < at.start);
        let mut words = picture.lines[found].of(picture.text).split_ascii_whitespace();
        let is_header = !self.legend.has_numbers
            && !('0'..='9').any(|digit| self.legend.has(digit))
            && words.all(|word| word.parse::<i64>().is_ok());
        match picture.rows {
            Some(wanted) if is_header && found > 0 => {
                let (last, header) = (picture.lines[found - 1], picture.header);
                Mistake::RowCount { last, found, wanted, header }
            }
            _ => mistake,
        }
    }
}
