//! The grid of a case, which comes as its rows or as one word.

use std::io::Read;

use super::{Case, Cases, leading_number};
use crate::diagnostic::Span;
use crate::ir::{Expr, InputItem, Lattice};
use crate::level::legend::{Legend, NO_GLYPH};
use crate::level::lines::{Slice, common_indent, indent};
use crate::level::mistake::{Item, Mistake};
use crate::level::picture::{self, MAX_LINES, Picture, cells};
use crate::level::{Board, Level, singles};

/// The most header lines that are remembered.
const MAX_HEADERS: usize = 1 << 10;

impl<R: Read> Cases<'_, R> {
    /// `rows` are those of one layer. `words_after` is the number of items that follow the grid in a case.
    pub(super) fn read_grid(
        &mut self,
        case: &Case,
        (rows, cols): (Option<usize>, Option<usize>),
        words_after: usize,
    ) -> Result<Board, Mistake> {
        let (header, layers) = (case.header, case.layers()?);
        let board = self.read_stack(
            header,
            layers,
            (rows.map(|rows| rows * layers.max(1)), cols),
            words_after,
        )?;
        match layers {
            0 => Ok(board),
            _ if board.rows.is_multiple_of(layers) => Ok(Board { layers, ..board }),
            _ => Err(Mistake::UnevenLayers { row: self.lines.last() }),
        }
    }

    pub(super) fn read_goal(&mut self, case: &Case, words_after: usize) -> Result<Board, Mistake> {
        let size = match &case.board {
            Some(board) => (Some(board.rows / board.layers.max(1)), Some(board.cols)),
            None => case.size()?,
        };
        let for_goal = self.legend.for_goal();
        let legend = std::mem::replace(&mut self.legend, for_goal);
        let goal = self.read_grid(case, size, words_after);
        self.legend = legend;
        goal
    }

    /// Reads the rows of all the layers, one under another. With 0 layers, it is any picture.
    fn read_stack(
        &mut self,
        header: Span,
        layers: usize,
        (rows, cols): (Option<usize>, Option<usize>),
        words_after: usize,
    ) -> Result<Board, Mistake> {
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
        if let Some((rows, cols)) =
            rows.zip(cols).filter(|&(rows, cols)| self.is_one_line(rows, cols))
        {
            self.rest = self.rest.after(self.rest.end - self.rest.start);
            let (legend, text, lines) = (&self.legend, self.lines.text(), &self.rows[..]);
            return Ok(Board {
                rows,
                cols,
                ..Picture { legend, text, lines, rows: None, cols: None, header }.read()?
            });
        }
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
            None => {
                let board = if layers > 0 { picture.read_stack(layers) } else { picture.read() };
                board.map_err(|mistake| self.blame_missing_row(mistake, &picture))
            }
        }
    }

    /// The fast way, for rows that come right under their header and hold nothing but glyphs of one
    /// byte. It reads nothing unless it reads them all.
    fn read_block(&mut self, rows: usize, cols: usize) -> Option<Board> {
        let legend = &self.legend;
        let is_plain = !legend.has_numbers && !legend.rules.thin_walls && !legend.has_blanks;
        (is_plain && self.rest.is_blank() && rows > 1).then_some(())?;
        let board = block(legend, self.lines.ahead(), rows, cols)?;
        (!board.glyphs.contains(&NO_GLYPH)).then_some(())?;
        self.last_block = Some(self.lines.last());
        self.pass_block(&board);
        Some(board)
    }

    fn pass_block(&mut self, board: &Board) {
        self.lines.skip_block(board.rows, board.cols);
        self.rest = self.lines.last().after(board.cols);
    }

    /// Notes the header of a case that has just been read, if that line and a block were all of it.
    pub(super) fn note_header(&mut self, header: Span, level: &Level) {
        let is_all = self.last_block.take() == Some(header)
            && header.end + 1 + level.rows() * (level.cols() + 1) == self.lines.last().end + 1
            && matches!(self.input.items.last(), Some(InputItem::Grid(_)))
            && level.0.board.layers == 0
            && level.is_just_a_board();
        if is_all
            && self.sizes.len() < MAX_HEADERS
            && let Some((line, _)) = short_line(&self.lines.text().as_bytes()[header.start..])
        {
            self.sizes.insert(line, (level.rows(), level.cols()));
        }
    }

    /// Reads a case that has the very header of an earlier one, which then needs no second look. It
    /// reads nothing unless the case is plainly right, and a number follows it.
    #[inline]
    pub(super) fn read_like_earlier(&mut self) -> Option<Level> {
        (!self.may_have_extra_row && self.promised != Some(self.count)).then_some(())?;
        let (line, length) = short_line(self.lines.ahead())?;
        let (&(rows, cols), text) = (self.sizes.get(&line)?, &self.lines.ahead()[length + 1..]);
        let board = block(&self.legend, text, rows, cols)?;
        leading_number(&text[rows * (cols + 1)..])?;
        singles::are_plainly_right(&self.legend, &board).then_some(())?;
        self.lines.skip_block(1, length);
        let origin = self.lines.origin();
        self.pass_block(&board);
        self.count += 1;
        Some(Level::bare(self.count, origin, board))
    }

    pub(super) fn side(&self, side: &Expr, case: &Case) -> Result<usize, Mistake> {
        picture::side(self.work_out(side, case)?, case.header)
    }

    /// Whether the rest of the line is all the numbers of a grid of several rows.
    fn is_one_line(&self, rows: usize, cols: usize) -> bool {
        let Legend { has_numbers, rules, .. } = self.legend;
        has_numbers
            && rows > 1
            && cols > 1
            && rules.lattice == Lattice::Square
            && !rules.thin_walls
            && cells(&self.legend, self.lines.text(), self.rest, true).count() == rows * cols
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

/// The first line of a text, with its end, as one number, and its length, if that is under eight bytes.
#[inline(always)]
fn short_line(text: &[u8]) -> Option<(u64, usize)> {
    let bytes = text.first_chunk::<8>()?;
    let length = bytes.iter().position(|&byte| byte == b'\n')?;
    Some((u64::from_le_bytes(*bytes) << (56 - 8 * length), length))
}

/// The board in some lines of one length at the start of a text. It may hold [`NO_GLYPH`].
#[inline(always)]
fn block(legend: &Legend, mut text: &[u8], rows: usize, cols: usize) -> Option<Board> {
    (text.len() > rows * cols).then_some(())?;
    let mut glyphs = Vec::with_capacity(rows * cols);
    for _ in 0..rows {
        let (row, [b'\n', rest @ ..]) = text.split_at_checked(cols)? else { return None };
        glyphs.extend(row.iter().map(|&byte| legend.byte(byte)));
        text = rest;
    }
    Some(Board::flat(rows, cols, glyphs))
}
