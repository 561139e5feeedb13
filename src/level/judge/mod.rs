//! An online judge's input, in the format that the spec's `input` gives.

mod grid;

use std::io::Read;

use super::legend::Legend;
use super::lines::{Lines, Slice, indent};
use super::mistake::{Item, Mistake};
use super::picture;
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
    /// Whether what follows the last case is not known to be a number.
    may_have_extra_row: bool,
    ended: bool,
    /// A warning about text after the promised cases, once they have been read.
    pub leftover: Option<Diagnostic>,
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
        Self {
            legend,
            input,
            grid_size,
            lines,
            rest,
            rows,
            promised: None,
            count: 0,
            may_have_extra_row: false,
            ended: false,
            leftover: None,
        }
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
        // Whoever feeds cases one by one waits for this answer, so it cannot wait for more input.
        self.may_have_extra_row =
            !self.rest.is_blank() || leading_number(self.lines.ahead()).is_none();
        if self.may_have_extra_row && self.lines.more_has_arrived() && self.find_word()? {
            self.refuse_extra_row()?;
        }
        let (number, params) = (self.count, case.params);
        Ok(Some(Level { params, ..Level::bare(number, origin, board) }))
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
        if found && self.may_have_extra_row {
            self.refuse_extra_row()?;
        }
        match self.promised {
            Some(promised) if found && count == promised => {
                if self.is_extra_row(self.peek_word()) {
                    return Err(Mistake::ExtraRow { row: self.rest });
                }
                let warning = Mistake::ExtraCase { at: self.rest, promised };
                self.leftover = Some(warning.report(&self.legend, &self.lines.source()));
                Ok(false)
            }
            Some(promised) if !found && count < promised => {
                Err(Mistake::MissingCase { last: self.lines.last(), found: count, promised })
            }
            _ => Ok(found),
        }
    }

    /// Refuses a row that comes where a case has ended with its grid.
    fn refuse_extra_row(&self) -> Result<(), Mistake> {
        let (text, rest) = (self.lines.text(), self.rest);
        if !matches!(self.input.items.last(), Some(InputItem::Grid(_))) {
            return Ok(());
        }
        let word = self.peek_word();
        let may_open_case = match self.input.items[0] {
            InputItem::Skip | InputItem::Grid(_) => self.promised != Some(self.count),
            _ => word.of(text).parse::<i64>().is_ok(),
        };
        // Numbers after the last case get a warning, since they may be further cases.
        let is_digits = self.legend.has_numbers && self.promised != Some(self.count);
        let is_row = || self.is_extra_row(word) || (is_digits && self.opens_row(word));
        if !may_open_case && is_row() { Err(Mistake::ExtraRow { row: rest }) } else { Ok(()) }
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
        if self.find_word()?
            && let Some((number, length)) =
                leading_number(&self.lines.text().as_bytes()[self.rest.start..])
        {
            self.rest = self.rest.after(length);
            self.rest = self.rest.after(indent(self.lines.text(), self.rest));
            return Ok(number);
        }
        let word = self.read_word(item)?;
        let text = self.lines.text();
        word.of(text).parse().map_err(|_| {
            let is_first = self.count == 0 && text[..word.start].trim().is_empty();
            if is_first && self.may_be_drawn(word) {
                Mistake::LevelFile { word, item }
            } else if self.is_extra_row(word) {
                Mistake::ExtraRow { row: self.lines.last() }
            } else {
                Mistake::NotANumber { word, item }
            }
        })
    }

    /// Whether a word that comes where a case should begin opens one more row of the last.
    fn is_extra_row(&self, word: Span) -> bool {
        self.count > 0 && self.may_be_drawn(word) && self.opens_row(word)
    }

    fn opens_row(&self, word: Span) -> bool {
        let (text, line) = (self.lines.text(), self.lines.last());
        word.start == line.start + indent(text, line)
            && classify(&self.legend, line.of(text)) == Line::Row
    }

    fn may_be_drawn(&self, word: Span) -> bool {
        !self.legend.rules.tiles.is_empty()
            && !word.of(self.lines.text()).starts_with(|c: char| c.is_ascii_digit())
    }

    /// The board of a case that has no grid.
    fn undrawn_board(&self, case: &Case) -> Result<Board, Mistake> {
        match case.size()? {
            _ if self.legend.rules.tiles.is_empty() => Ok(Board::default()),
            (Some(rows), Some(cols)) => picture::blank(&self.legend, rows, cols, case.header),
            (None, None) if self.legend.rules.sides.is_some() => Ok(Board::default()),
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
}

/// The fast way to read a word of a few digits that a space or a line end follows. Gives its
/// value and its length.
#[inline]
fn leading_number(bytes: &[u8]) -> Option<(i64, usize)> {
    let (mut number, mut length) = (0, 0);
    while length < 18 && length < bytes.len() && bytes[length].is_ascii_digit() {
        (number, length) = (10 * number + i64::from(bytes[length] - b'0'), length + 1);
    }
    (length > 0 && matches!(bytes.get(length), Some(b' ' | b'\n'))).then_some((number, length))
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
