//! An online judge's input, in the format that the spec's `input` gives.

use std::io::Read;

use super::legend::Legend;
use super::lines::{Lines, Slice, common_indent, indent};
use super::mistake::{Item, Mistake};
use super::picture::{self, MAX_LINES, Picture, cells};
use super::text::{Line, classify};
use super::{Board, Level};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Expr, Input, InputItem, ParamId};

/// Works out one side of `grid(R, C)` from a case's params, `rows` and `cols`.
pub trait GridSize: Sync {
    fn side(
        &self,
        side: &Expr,
        params: &[(ParamId, i64)],
        rows: usize,
        cols: usize,
    ) -> Result<i64, Diagnostic>;
}

/// Reads cases one at a time. A mistake ends them, since what follows it has no sure meaning.
pub struct Cases<'a, R> {
    legend: Legend<'a>,
    input: &'a Input,
    grid_size: &'a dyn GridSize,
    lines: Lines<R>,
    /// What is left of the last line, from its next word on.
    rest: Span,
    /// The lines of the grid that is being read.
    rows: Vec<Span>,
    /// The number of cases, if the input opens with it.
    promised: Option<usize>,
    count: usize,
    ended: bool,
}

/// What a case has said so far.
struct Case {
    /// From its first word to the end of that line.
    header: Span,
    rows: Option<i64>,
    cols: Option<i64>,
    params: Vec<(ParamId, i64)>,
    /// Whether all its numbers are 0, once it has any.
    zeros: Option<bool>,
}

impl<'a, R: Read> Cases<'a, R> {
    pub fn new(
        legend: Legend<'a>,
        input: &'a Input,
        name: &str,
        reader: R,
        grid_size: &'a dyn GridSize,
    ) -> Self {
        let (lines, rest, rows) = (Lines::new(name, reader), Span::default(), Vec::new());
        Self { legend, input, grid_size, lines, rest, rows, promised: None, count: 0, ended: false }
    }

    fn read_case(&mut self) -> Result<Option<Level>, Mistake> {
        if !self.find_case()? {
            return Ok(None);
        }
        let origin = self.lines.origin();
        let header = self.rest;
        let mut case = Case { header, rows: None, cols: None, params: Vec::new(), zeros: None };
        let mut board = None;
        let items = &self.input.items;
        for (index, item) in items.iter().enumerate() {
            match item {
                InputItem::Grid(_) if self.is_terminator(&case) => return Ok(None),
                InputItem::Grid(size) => {
                    let words_after = items.len() - index - 1;
                    board = Some(self.read_grid(&case, size.as_deref(), words_after)?);
                }
                InputItem::Skip => drop(self.read_word(Item::Word)?),
                InputItem::Rows => case.rows = Some(self.read_part(Item::Rows, &mut case)?),
                InputItem::Cols => case.cols = Some(self.read_part(Item::Cols, &mut case)?),
                InputItem::Size => {
                    case.rows = Some(self.read_part(Item::Size, &mut case)?);
                    case.cols = case.rows;
                }
                &InputItem::Param(param) => {
                    let value = self.read_part(Item::Param(param), &mut case)?;
                    case.params.push((param, value));
                }
            }
        }
        let board = match board {
            Some(board) => self.confirm_size(board, &case)?,
            None if self.is_terminator(&case) => return Ok(None),
            None => self.undrawn_board(&case)?,
        };
        self.count += 1;
        let (number, params) = (self.count, case.params);
        Ok(Some(Level { name: None, number, origin, params, expect: None, board }))
    }

    /// Moves to the first word of the next case, if there is to be one.
    fn find_case(&mut self) -> Result<bool, Mistake> {
        self.rest = self.rest.moved_down(self.lines.release());
        if self.count == 0 && !self.find_word()? {
            return Err(Mistake::NoCases);
        }
        if self.count == 0 && self.input.counted {
            let at = self.rest;
            let promised = usize::try_from(self.read_number(Item::Count)?);
            self.promised = Some(promised.map_err(|_| Mistake::NegativeCount { at })?);
        }
        let (found, count) = (self.find_word()?, self.count);
        match self.promised {
            Some(promised) if found && count == promised => {
                Err(Mistake::ExtraCase { at: self.rest, promised })
            }
            Some(promised) if !found && count < promised => {
                Err(Mistake::MissingCase { last: self.lines.last(), found: count, promised })
            }
            _ => Ok(found),
        }
    }

    fn is_terminator(&self, case: &Case) -> bool {
        self.input.until_zeros && case.zeros == Some(true)
    }

    fn find_word(&mut self) -> Result<bool, Mistake> {
        while self.rest.is_blank() {
            let Some(line) = self.lines.next_line()? else { return Ok(false) };
            self.rest = line.after(indent(self.lines.text(), line));
        }
        Ok(true)
    }

    fn peek_word(&self) -> Span {
        let bytes = &self.lines.text().as_bytes()[self.rest.start..self.rest.end];
        self.rest.part(0, bytes.iter().take_while(|byte| !byte.is_ascii_whitespace()).count())
    }

    fn read_word(&mut self, item: Item) -> Result<Span, Mistake> {
        if !self.find_word()? {
            return Err(Mistake::EndsEarly { last: self.lines.last(), item });
        }
        let word = self.peek_word();
        self.rest.start = word.end;
        self.rest = self.rest.after(indent(self.lines.text(), self.rest));
        Ok(word)
    }

    fn read_part(&mut self, item: Item, case: &mut Case) -> Result<i64, Mistake> {
        let number = self.read_number(item)?;
        case.zeros = Some(number == 0 && case.zeros != Some(false));
        Ok(number)
    }

    fn read_number(&mut self, item: Item) -> Result<i64, Mistake> {
        let word = self.read_word(item)?;
        let text = self.lines.text();
        word.of(text).parse().map_err(|_| {
            let line = self.lines.last();
            let opens_line = word.start == line.start + indent(text, line);
            let is_first = text[..word.start].trim().is_empty() && self.count == 0;
            match classify(&self.legend, line.of(text)) {
                _ if !opens_line || self.rules_out_pictures(word) => {}
                _ if is_first => return Mistake::LevelFile { word, item },
                Line::Row if self.count > 0 => return Mistake::ExtraRow { row: line, item },
                _ => {}
            }
            Mistake::NotANumber { word, item }
        })
    }

    fn rules_out_pictures(&self, word: Span) -> bool {
        self.legend.rules.tiles.is_empty()
            || word.of(self.lines.text()).starts_with(|c: char| c.is_ascii_digit())
    }

    /// The board of a case that has no grid.
    fn undrawn_board(&self, case: &Case) -> Result<Board, Mistake> {
        match case.size()? {
            _ if self.legend.rules.tiles.is_empty() => Ok(Board::default()),
            (Some(rows), Some(cols)) => picture::blank(&self.legend, rows, cols, case.header),
            _ => Err(Mistake::InputWithoutBoard),
        }
    }

    /// Holds a plain `grid` to sizes that came after it.
    fn confirm_size(&self, board: Board, case: &Case) -> Result<Board, Mistake> {
        let differs = |said: Option<i64>, drawn: usize| said.is_some_and(|n| n != drawn as i64);
        if (differs(case.rows, board.rows) || differs(case.cols, board.cols))
            && self.input.items.iter().any(|item| matches!(item, InputItem::Grid(None)))
        {
            let (rows, cols) = (board.rows, board.cols);
            return Err(Mistake::SizeAfterGrid { at: self.lines.last(), rows, cols });
        }
        Ok(board)
    }

    fn read_grid(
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

impl Case {
    fn size(&self) -> Result<(Option<usize>, Option<usize>), Mistake> {
        let side = |length: Option<i64>| length.map(|n| picture::side(n, self.header)).transpose();
        Ok((side(self.rows)?, side(self.cols)?))
    }
}

impl<R: Read> Iterator for Cases<'_, R> {
    type Item = Result<Level, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let case = self.read_case();
        self.ended = !matches!(case, Ok(Some(_)));
        case.map_err(|mistake| mistake.report(&self.legend, &self.lines.source())).transpose()
    }
}
