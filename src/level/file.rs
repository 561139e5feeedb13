//! Level files: bare pictures, with the text that published collections put around them.

use std::io::Read;
use std::sync::Arc;

use super::decoded::{Decoded, is_encoded};
use super::expects::{Stated, expected};
use super::judge::{Cases, GridSize};
use super::legend::Legend;
use super::lines::{Lines, Slice, indent};
use super::mistake::Mistake;
use super::notes::{Notes, Opening};
use super::one_line::OneLine;
use super::picture::{MAX_LINES, Picture};
use super::slc::{Collection, opens_collection};
use super::text::{Line, classify, could_be_row, shows_needed_piece};
use super::titles::Name;
use super::{Board, Level, sok};
use crate::diagnostic::{Diagnostic, Span};

/// How many lines are looked at to tell a list of boards from a picture.
const LIST_SAMPLE: usize = 8;

/// Reads the levels of a file one at a time. A mistake in a picture costs only that level.
pub struct LevelFile<'a, R> {
    legend: Legend<'a>,
    lines: Lines<R>,
    grid_size: &'a dyn GridSize,
    count: usize,
    next: Next,
    /// Whether a line may be a whole board.
    pub reads_lists: bool,
    /// What might have been misread, in the level that was read last or the text around it.
    pub warning: Option<Diagnostic>,
    /// The same, while that level is being read.
    doubt: Option<Mistake>,
    /// The `Expect:` lines of the level that is being read.
    expects: Vec<Stated>,
}

enum Next {
    Start,
    Picture(Opening),
    /// The line that was read last is the next of a list of boards.
    Listed,
    Collection(Collection),
    /// Reading on to find the previous level's title met this.
    Mistake(Mistake),
    End,
}

impl<'a, R: Read> LevelFile<'a, R> {
    /// `grid_size` serves only to recognise a judge's input that was given by mistake.
    pub fn new(legend: Legend<'a>, name: &str, input: R, grid_size: &'a dyn GridSize) -> Self {
        let (lines, next) = (Lines::new(name, input), Next::Start);
        Self {
            legend,
            lines,
            grid_size,
            count: 0,
            next,
            reads_lists: true,
            warning: None,
            doubt: None,
            expects: Vec::new(),
        }
    }

    /// Gives no level at the end of the file, or on finding it to be a collection.
    fn read_level(&mut self) -> Result<Option<Level>, Mistake> {
        match std::mem::replace(&mut self.next, Next::End) {
            Next::Start => self.read_first_level(),
            Next::Picture(mut opening) => {
                let moved = self.lines.release_before(opening.rows[0], opening.rows.len());
                opening.rows.iter_mut().for_each(|row| *row = row.moved_down(moved));
                self.read_opened(opening).map(Some)
            }
            Next::Listed => {
                self.lines.release();
                self.read_listed(Name::default()).map(Some)
            }
            Next::Mistake(mistake) => Err(mistake),
            next @ (Next::Collection(_) | Next::End) => {
                self.next = next;
                Ok(None)
            }
        }
    }

    fn read_first_level(&mut self) -> Result<Option<Level>, Mistake> {
        let first_line = self.lines.next_line()?;
        if self.legend.rules.tiles.is_empty() {
            return Err(Mistake::FileWithoutTiles { at: first_line.unwrap_or_default() });
        }
        if self.is_collection()? {
            while self.lines.next_line()?.is_some() {}
            self.next = Next::Collection(Collection::parse(self.lines.source())?);
            return Ok(None);
        }
        let notes = Notes::new(&self.legend, &mut self.lines, &mut self.doubt);
        let opening = notes.read(first_line, None)?;
        let first_row = opening.as_ref().and_then(|opening| opening.rows.last().copied());
        let level = match opening {
            Some(opening) => self.read_opened(opening),
            None => Err(Mistake::NoLevels { at: first_line.unwrap_or_default() }),
        };
        let text = self.lines.handed_out();
        let preamble = text[..first_row.map_or(0, |row| row.start)].trim();
        if (level.is_err() || !preamble.is_empty()) && self.is_judge_input(preamble) {
            let start = text.len() - text.trim_start().len();
            let length = text[start..].lines().next().map_or(0, str::len);
            (self.next, self.doubt) = (Next::End, None);
            return Err(Mistake::JudgeInput { header: Span { start, end: start + length } });
        }
        level.map(Some)
    }

    fn is_collection(&mut self) -> Result<bool, Mistake> {
        self.lines.look_ahead(|lines| {
            while lines.last().is_blank() && lines.next_line()?.is_some() {}
            Ok(opens_collection(lines.last().of(lines.text())))
        })
    }

    /// Whether the file opens with a whole case in the spec's `input` format, or the text before
    /// its first picture is just the numbers of one. A single number may well be a title.
    fn is_judge_input(&self, preamble: &str) -> bool {
        let Legend { rules, spec, .. } = self.legend;
        let Some(input) = &rules.input else { return false };
        let numbers = usize::from(input.counted) + input.header().len();
        let words = || preamble.split_whitespace();
        if numbers > 1 && words().count() == numbers && words().all(|w| w.parse::<i64>().is_ok()) {
            return true;
        }
        let (legend, text) = (Legend::new(rules, spec), self.lines.handed_out().as_bytes());
        let first_case = || Cases::new(legend, input, "", text, self.grid_size).next();
        (input.counted || input.is_json || input.items.len() > 1)
            && matches!(first_case(), Some(Ok(_)))
    }

    /// Reads the rest of a level, and the text after it.
    fn read_opened(&mut self, opening: Opening) -> Result<Level, Mistake> {
        let Opening { name, mut rows, is_ambiguous } = opening;
        if rows.len() == 1 && self.opens_list()? {
            return self.read_listed(name);
        }
        let (file, line) = self.lines.origin();
        let origin = (file, line + 1 - rows.len());
        let mut after = self.read_rows(&mut rows)?;
        let goal = self.read_goal(&mut after)?;
        let board = match is_ambiguous {
            true => Err(Mistake::RowOrTitle { line: rows[0] }),
            false => self.board(&mut rows),
        };
        if let Ok(Board { rows: 1, cols: found, .. }) = board {
            // It may be a board that has lost or gained a cell, or is of a size that the spec lacks.
            let mut sizes = self.legend.rules.one_line_sizes.iter();
            if sizes.any(|&(rows, cols)| found * 4 / 3 > rows.saturating_mul(cols)) {
                self.doubt = Some(Mistake::LongRow { line: rows[0], found });
            }
        }
        let goal = goal.zip(board.as_ref().ok()).map(|((header, rows), board)| {
            Picture::read_goal(&self.legend, self.lines.text(), &rows, header, Some(board))
        });
        let mut level = self.finish(name, origin, board, after)?;
        level.0.goal = goal.transpose()?;
        Ok(level)
    }

    /// Adds the rows that follow one at least, and gives the line after them.
    fn read_rows(&mut self, rows: &mut Vec<Span>) -> Result<Option<Span>, Mistake> {
        loop {
            match self.lines.next_line()? {
                Some(_) if rows.len() > MAX_LINES => {
                    return Err(Mistake::TooManyRows { header: rows[0] });
                }
                Some(line)
                    if !self.opens_goal(line)
                        && is_row(&self.legend, &self.lines, line, rows[rows.len() - 1]) =>
                {
                    rows.push(line)
                }
                after => return Ok(after),
            }
        }
    }

    fn opens_goal(&self, line: Span) -> bool {
        self.legend.rules.goal.is_some()
            && line.of(self.lines.text()).trim().trim_end_matches(':').eq_ignore_ascii_case("goal")
    }

    /// Reads a `Goal:` line and its rows, if they are next from the line `after` on, and moves that past them.
    fn read_goal(
        &mut self,
        after: &mut Option<Span>,
    ) -> Result<Option<(Span, Vec<Span>)>, Mistake> {
        let next_text = |lines: &mut Lines<R>, mut line: Option<Span>| {
            while line.is_some_and(|line| line.is_blank()) {
                line = lines.next_line()?;
            }
            Ok(line)
        };
        if self.legend.rules.goal.is_none() {
            return Ok(None);
        }
        let Some(header) = self
            .lines
            .look_ahead(|lines| next_text(lines, *after))?
            .filter(|&line| self.opens_goal(line))
        else {
            return Ok(None);
        };
        next_text(&mut self.lines, *after)?;
        let below = self.lines.next_line()?;
        let mut rows =
            vec![next_text(&mut self.lines, below)?.ok_or(Mistake::EmptyGoal { header })?];
        *after = self.read_rows(&mut rows)?;
        Ok(Some((header, rows)))
    }

    fn board(&self, rows: &mut [Span]) -> Result<Board, Mistake> {
        let (legend, text) = (&self.legend, self.lines.text());
        // Tabs that indent every row alike are no cells.
        let margin = &rows[0].of(text)[..indent(text, rows[0])];
        let margin = &margin[..margin.rfind('\t').map_or(0, |tab| tab + 1)];
        if !legend.has('\t') && rows.iter().all(|row| row.of(text).starts_with(margin)) {
            rows.iter_mut().for_each(|row| *row = row.after(margin.len()));
        }
        let (lines, header) = (&*rows, rows[0]);
        if !lines.iter().any(|line| is_encoded(legend, line.of(text))) {
            return Picture { legend, text, lines, rows: None, cols: None, header }.read();
        }
        let mut decoded = Decoded::default();
        lines.iter().try_for_each(|&line| decoded.push(legend, line.of(text), line))?;
        decoded.read(legend, text, header, None)
    }

    /// Whether the line that was read last, and the rows under it, are each a board. They are one
    /// picture if they show its piece only once between them, and have no other columns.
    fn opens_list(&mut self) -> Result<bool, Mistake> {
        let (legend, first) = (&self.legend, self.lines.last());
        let has_bar = |line: &str| line.contains('|') && legend.allows_run_lengths;
        let is_barred = has_bar(first.of(self.lines.text()));
        if !self.reads_lists || (legend.rules.one_line_sizes.is_empty() && !is_barred) {
            return Ok(false);
        }
        let mut sample = vec![first];
        self.lines.look_ahead(|lines| {
            while sample.len() < LIST_SAMPLE
                && let Some(line) = lines.next_line()?
                && classify(legend, line.of(lines.text())) == Line::Row
            {
                sample.push(line);
            }
            Ok(())
        })?;
        let text = self.lines.text();
        let pieces = sample.iter().filter(|line| shows_needed_piece(legend, line.of(text))).count();
        if is_barred {
            return Ok(pieces > 1 && sample.iter().all(|line| has_bar(line.of(text))));
        }
        let is_list = sample.len() == 1 || pieces > 1 || !legend.needs_piece;
        Ok(sample.iter().map(|&line| self.one_line(line)).any(|line| {
            let has_columns = |area| line.cells().nth(area).is_some();
            line.find_board().is_some_and(|(cells, _)| is_list || has_columns(cells.len()))
        }))
    }

    /// Reads the board in the line that was read last, and any text after it.
    fn read_listed(&mut self, name: Name) -> Result<Level, Mistake> {
        let (line, origin) = (self.lines.last(), self.lines.origin());
        let is_barred = is_encoded(&self.legend, line.of(self.lines.text()));
        let board = match is_barred || self.legend.rules.one_line_sizes.is_empty() {
            true => self.board(&mut [line]),
            false => self.one_line(line).read(),
        };
        match self.lines.next_line()? {
            Some(next) if is_row(&self.legend, &self.lines, next, line) => {
                self.next = Next::Listed;
                self.level(name, origin, board)
            }
            after => self.finish(name, origin, board, after),
        }
    }

    fn one_line(&self, line: Span) -> OneLine<'_> {
        OneLine { legend: &self.legend, text: self.lines.text(), line, number: self.count + 1 }
    }

    /// Reads the text from `after` on, which may hold the level's name.
    fn finish(
        &mut self,
        mut name: Name,
        origin: (Arc<str>, usize),
        board: Result<Board, Mistake>,
        after: Option<Span>,
    ) -> Result<Level, Mistake> {
        let notes = Notes::new(&self.legend, &mut self.lines, &mut self.doubt);
        self.next = match notes.read(after, Some(&mut name)) {
            Ok(Some(opening)) => Next::Picture(opening),
            Ok(None) => Next::End,
            Err(mistake) => Next::Mistake(mistake),
        };
        self.level(name, origin, board)
    }

    fn level(
        &mut self,
        name: Name,
        origin: (Arc<str>, usize),
        board: Result<Board, Mistake>,
    ) -> Result<Level, Mistake> {
        self.count += 1;
        self.expects = name.expects;
        let (name, number) = (name.text, self.count);
        Ok(Level::bare(number, origin, board?).named(name))
    }
}

/// Whether a line is a row, given the row above it.
fn is_row<R: Read>(legend: &Legend, lines: &Lines<R>, line: Span, above: Span) -> bool {
    let above = above.of(lines.text());
    match classify(legend, line.of(lines.text())) {
        Line::Row => true,
        Line::Text(words) => {
            could_be_row(legend, words, above, true) || sok::continues(legend, words, above, true)
        }
        _ => false,
    }
}

impl<R: Read> Iterator for LevelFile<'_, R> {
    type Item = Result<Level, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        let level = self.read_level();
        let report = |mistake: Mistake| mistake.report(&self.legend, &self.lines.source());
        self.warning = self.doubt.take().map(report);
        match &mut self.next {
            Next::Collection(collection) => collection.next(&self.legend),
            _ => Some(level.map_err(report).transpose()?.and_then(|mut level| {
                level.0.expect = expected(&self.expects)?;
                Ok(level)
            })),
        }
    }
}
