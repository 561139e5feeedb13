//! An online judge's input, in the format that the spec's `input` gives.

mod grid;
pub mod json;
mod lists;

use std::io::Read;
use std::sync::Arc;

use super::legend::Legend;
use super::lines::{Lines, Slice, indent};
use super::mistake::{Item, Mistake};
use super::picture;
use super::text::{Line, classify};
use super::{Board, Level};
use crate::diagnostic::{Diagnostic, Span};
use crate::geometry::MAX_LAYERS;
use crate::ir::{Datum, Expr, Input, InputItem, ParamId, Type};
use crate::optimisations::{FastPath, FastPaths, Optimisations};
pub use lists::MAX_MEMBERS;
use lists::{Stops, stop_before};

/// Works out a side of `grid(R, C)`, or the length of a list.
pub trait GridSize: Sync {
    fn work_out(&self, size: &Expr, known: &Known) -> Result<i64, Diagnostic>;
}

/// What a size may depend on.
pub struct Known<'a> {
    pub params: &'a [(ParamId, i64)],
    pub data: &'a [(ParamId, Datum)],
    /// The layers, the rows and the columns.
    pub sides: [usize; 3],
}

/// Reads cases as they come. A mistake ends them, since what follows it has no sure meaning.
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
    /// Whether what is being read must end with its line.
    is_in_line: bool,
    ended: bool,
    /// The line above the rows that were last read as a block.
    last_block: Option<Span>,
    /// For short lines that say only how large the grid under them is, its rows and columns.
    sizes: foldhash::HashMap<u64, (usize, usize)>,
    /// The switches that tests may set, and the fast paths that it has taken.
    pub optimisations: Optimisations,
    pub fast_paths: FastPaths,
    /// A warning about text after the promised cases, once they have been read.
    pub leftover: Option<Diagnostic>,
}

/// What a case has said so far.
#[derive(Default)]
struct Case {
    /// From its first word to the end of that line.
    header: Span,
    rows: Option<i64>,
    cols: Option<i64>,
    layers: Option<i64>,
    params: Vec<(ParamId, i64)>,
    data: Vec<(ParamId, Datum)>,
    board: Option<Board>,
    goal: Option<Arc<Board>>,
    /// Of all its lists.
    members: usize,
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
            is_in_line: false,
            ended: false,
            last_block: None,
            sizes: Default::default(),
            optimisations: Optimisations::ALL,
            fast_paths: FastPaths::default(),
            leftover: None,
        }
    }

    #[inline(never)]
    fn read_case(&mut self) -> Result<Option<Level>, Mistake> {
        if !self.find_case()? {
            return Ok(None);
        }
        let origin = self.lines.origin();
        let mut case = Case { header: self.rest, ..Case::default() };
        let last_of_header = self.input.until_zeros.then(|| self.input.header().len() - 1);
        for (index, item) in self.input.items.iter().enumerate() {
            match self.input.is_json {
                true => self.read_json_item(item, &mut case)?,
                false => self.read_outer_item(index, &mut case)?,
            }
            if last_of_header == Some(index) && case.zeros == Some(true) {
                return Ok(None);
            }
        }
        if self.rest == case.header {
            return Err(Mistake::Unexpected {
                at: self.peek_word(),
                wanted: "the end of the input".into(),
            });
        }
        let board = match case.board.take() {
            Some(board) => self.confirm_size(board, &case)?,
            None => self.undrawn_board(&case)?,
        };
        self.count += 1;
        let Case { header, params, data, goal, .. } = case;
        let mut level = Level::bare(self.count, origin, board);
        (level.0.params, level.0.data, level.0.goal) = (params, data, goal);
        self.note_header(header, &level);
        // Whoever feeds cases one by one waits for this answer, so it cannot wait for more input.
        self.may_have_extra_row =
            !self.rest.is_blank() || leading_number(self.lines.ahead()).is_none();
        if self.may_have_extra_row && self.lines.more_has_arrived() && self.find_word()? {
            self.refuse_extra_row()?;
        }
        Ok(Some(level))
    }

    fn read_outer_item(&mut self, index: usize, case: &mut Case) -> Result<(), Mistake> {
        let items = &self.input.items;
        let (item, stop) = (&items[index], items.get(index + 1).and_then(stop_before));
        let (stops, words_after) = (stop.as_slice(), items.len() - index - 1);
        match item {
            InputItem::Grid(size) => {
                let size = match size.as_deref() {
                    Some((rows, cols)) => {
                        (Some(self.side(rows, case)?), Some(self.side(cols, case)?))
                    }
                    None => case.size()?,
                };
                case.board = Some(self.read_grid(case, size, words_after)?);
            }
            InputItem::Goal => case.goal = Some(self.read_goal(case, words_after)?.into()),
            number if number.is_number() => {
                let value = self.read_number(Item::of(number), stops)?;
                case.zeros = Some(value == 0 && case.zeros != Some(false));
                match number {
                    InputItem::Rows => case.rows = Some(value),
                    InputItem::Cols => case.cols = Some(value),
                    InputItem::Layers => case.layers = Some(value),
                    InputItem::Param(param, _) => case.params.push((*param, value)),
                    _ => (case.rows, case.cols) = (Some(value), Some(value)),
                }
            }
            _ => {
                let mut values = Vec::new();
                self.read_item(item, stops, case, &mut values)?;
                case.data.extend(item.params().iter().copied().zip(values));
            }
        }
        Ok(())
    }

    fn work_out(&self, size: &Expr, case: &Case) -> Result<i64, Mistake> {
        if let Some(number) = size.constant() {
            return Ok(number.0);
        }
        let said = |length: Option<i64>| match length {
            None | Some(0) => Ok(0),
            Some(length) => picture::side(length, case.header),
        };
        let sides = [case.layers()?.max(1), said(case.rows)?, said(case.cols)?];
        let size =
            self.grid_size.work_out(size, &Known { params: &case.params, data: &case.data, sides });
        size.map_err(|fault| Mistake::GridSize { fault, header: case.header })
    }

    /// Moves to the first word of the next case, if there is to be one.
    fn find_case(&mut self) -> Result<bool, Mistake> {
        if self.count == 0 && !self.find_word()? {
            return Err(Mistake::NoCases);
        }
        if self.count == 0 && self.input.counted {
            let at = self.rest;
            let promised = usize::try_from(self.read_number(Item::Count, &[])?);
            self.promised = Some(promised.map_err(|_| Mistake::NegativeCount { at })?);
        }
        let (found, count) = (self.find_word()?, self.count);
        if found && self.is_at_sentinel() {
            return Ok(false);
        }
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
        let ends_in_rows =
            matches!(self.input.items.last(), Some(InputItem::Grid(_) | InputItem::Goal));
        if !ends_in_rows || self.input.is_json || self.is_at_sentinel() {
            return Ok(());
        }
        let word = self.peek_word();
        let may_open_case = match self.input.items[0].is_number() {
            true => {
                self.number_length(self.input.items.get(1).and_then(stop_before).as_slice())
                    .is_some()
                    || word.of(text).parse::<i64>().is_ok()
            }
            false => self.promised != Some(self.count),
        };
        // Numbers after the last case get a warning, since they may be further cases.
        let is_digits = self.legend.has_numbers && self.promised != Some(self.count);
        let is_row = || self.is_extra_row(word) || (is_digits && self.opens_row(word));
        if !may_open_case && is_row() { Err(Mistake::ExtraRow { row: rest }) } else { Ok(()) }
    }

    fn is_at_sentinel(&self) -> bool {
        self.input.sentinel.as_ref().is_some_and(|words| self.sentinel(words).is_some())
    }

    fn find_word(&mut self) -> Result<bool, Mistake> {
        while self.rest.is_blank() {
            if self.is_in_line {
                return Ok(false);
            }
            let Some(line) = self.lines.next_line()? else { return Ok(false) };
            self.rest = line.after(indent(self.lines.text(), line));
        }
        Ok(true)
    }

    fn peek_word(&self) -> Span {
        let bytes = &self.lines.text().as_bytes()[self.rest.start..self.rest.end];
        self.rest.part(0, bytes.iter().take_while(|byte| !byte.is_ascii_whitespace()).count())
    }

    /// Moves to the next word, which an item needs.
    fn expect_word(&mut self, item: Item) -> Result<(), Mistake> {
        match self.find_word()? {
            true => Ok(()),
            false if self.is_in_line => {
                Err(Mistake::Unexpected { at: self.rest, wanted: item.name(self.legend.rules) })
            }
            false => Err(Mistake::EndsEarly { last: self.lines.last(), item }),
        }
    }

    /// Passes over some bytes of the line, and the spaces after them.
    #[inline]
    fn advance(&mut self, length: usize) {
        self.rest = self.rest.after(length);
        self.rest = self.rest.after(indent(self.lines.text(), self.rest));
    }

    fn take(&mut self, length: usize) -> Span {
        let taken = self.rest.part(0, length);
        self.advance(length);
        taken
    }

    fn read_word(&mut self, item: Item) -> Result<Span, Mistake> {
        self.expect_word(item)?;
        Ok(self.take(self.peek_word().end - self.rest.start))
    }

    /// The length of the number that comes next, if one of the stops follows it.
    fn number_length(&self, stops: &Stops) -> Option<usize> {
        let rest = self.rest.of(self.lines.text());
        let digits = rest.strip_prefix(['-', '+']).unwrap_or(rest);
        let after = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        (after.len() < digits.len() && stops.iter().any(|stop| after.starts_with(stop)))
            .then(|| rest.len() - after.len())
    }

    fn read_number(&mut self, item: Item, stops: &Stops) -> Result<i64, Mistake> {
        if self.find_word()?
            && let Some((number, length)) =
                leading_number(&self.lines.text().as_bytes()[self.rest.start..])
        {
            self.advance(length);
            return Ok(number);
        }
        let word = match self.number_length(stops) {
            Some(length) => self.take(length),
            None => self.read_word(item)?,
        };
        word.of(self.lines.text()).parse().map_err(|_| self.not_a_number(word, item))
    }

    #[cold]
    fn not_a_number(&mut self, word: Span, item: Item) -> Mistake {
        let is_first = self.count == 0 && self.lines.text()[..word.start].trim().is_empty();
        if is_first && self.may_be_drawn(word) && self.opens_level_file(word) {
            Mistake::LevelFile { word, item }
        } else if self.is_extra_row(word) {
            Mistake::ExtraRow { row: self.lines.last() }
        } else {
            Mistake::NotANumber { word, item }
        }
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

    /// Whether the first word of the input is a comment, or it or the next line is a row.
    fn opens_level_file(&mut self, word: Span) -> bool {
        let (first, legend) = (word.of(self.lines.text()), &self.legend);
        if first.starts_with(['[', '{', '"', ';', '/']) {
            return first.starts_with([';', '/']);
        }
        let is_row =
            |lines: &Lines<R>| classify(legend, lines.last().of(lines.text())) == Line::Row;
        is_row(&self.lines)
            || self.lines.look_ahead(|lines| {
                while lines.next_line().is_ok_and(|line| line.is_some_and(|line| line.is_blank())) {
                }
                is_row(lines)
            })
    }

    /// Whether nothing of the last line has been read.
    fn opens_line(&self) -> bool {
        let line = self.lines.last();
        self.rest.start == line.start + indent(self.lines.text(), line)
    }

    fn may_be_drawn(&self, word: Span) -> bool {
        !self.legend.rules.tiles.is_empty()
            && !word.of(self.lines.text()).starts_with(|c: char| c.is_ascii_digit())
    }

    /// The board of a case that has no grid.
    fn undrawn_board(&self, case: &Case) -> Result<Board, Mistake> {
        match case.size()? {
            _ if self.legend.rules.tiles.is_empty() => Ok(Board::default()),
            (Some(rows), Some(cols)) => {
                let layers = case.layers()?;
                Ok(Board {
                    layers,
                    ..picture::blank(&self.legend, rows * layers.max(1), cols, case.header)?
                })
            }
            (None, None) if self.legend.rules.sides.is_some() => Ok(Board::default()),
            _ => Err(Mistake::InputWithoutBoard),
        }
    }

    /// Holds a plain `grid` to sizes that came after it.
    fn confirm_size(&self, board: Board, case: &Case) -> Result<Board, Mistake> {
        let differs = |said: Option<i64>, drawn: usize| said.is_some_and(|n| n != drawn as i64);
        if (differs(case.rows, board.rows / board.layers.max(1)) || differs(case.cols, board.cols))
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
    fn give(&mut self, param: ParamId, ty: &Type, value: Datum) {
        match (ty, value) {
            (Type::Number, Datum::One(number)) => self.params.push((param, number.0)),
            (_, value) => self.data.push((param, value)),
        }
    }

    fn count_members(&mut self, more: usize) -> Result<(), Mistake> {
        self.members += more;
        if self.members > MAX_MEMBERS {
            Err(Mistake::TooManyMembers { header: self.header })
        } else {
            Ok(())
        }
    }

    /// It is 0 unless the case has given it.
    fn layers(&self) -> Result<usize, Mistake> {
        let Some(layers) = self.layers else { return Ok(0) };
        let layers =
            usize::try_from(layers).ok().filter(|layers| (1..=MAX_LAYERS).contains(layers));
        layers.ok_or(Mistake::LayerCount { header: self.header })
    }

    /// The rows of one layer, and the columns.
    fn size(&self) -> Result<(Option<usize>, Option<usize>), Mistake> {
        let side = |length: Option<i64>| length.map(|n| picture::side(n, self.header)).transpose();
        Ok((side(self.rows)?, side(self.cols)?))
    }
}

impl<R: Read> Iterator for Cases<'_, R> {
    type Item = Result<Level, Diagnostic>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        (!self.ended).then_some(())?;
        self.rest = self.rest.moved_down(self.lines.release());
        if FastPath::RepeatedHeader.is_allowed(self.optimisations)
            && let Some(level) = self.read_like_earlier()
        {
            self.fast_paths.note(FastPath::RepeatedHeader, true);
            return Some(Ok(level));
        }
        let case = self.read_case();
        self.ended = !matches!(case, Ok(Some(_)));
        case.map_err(|mistake| mistake.report(&self.legend, &self.lines.source())).transpose()
    }
}
