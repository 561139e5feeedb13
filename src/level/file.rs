//! Level files: bare pictures, with the text that published collections put around them.

use std::io::Read;

use super::judge::{Cases, GridSize};
use super::legend::Legend;
use super::lines::{Lines, Slice};
use super::mistake::Mistake;
use super::picture::{MAX_LINES, Picture};
use super::text::{Line, classify, could_be_row};
use super::titles::{Gap, Name};
use super::{Board, Level};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::InputItem;

/// Reads the levels of a file one at a time. A mistake in a picture costs only that level.
pub struct LevelFile<'a, R> {
    legend: Legend<'a>,
    lines: Lines<R>,
    grid_size: &'a dyn GridSize,
    /// The lines of the picture that is being read.
    rows: Vec<Span>,
    count: usize,
    next: Next,
}

enum Next {
    Opening,
    /// The first line of a picture has been read, after text that gives it this name.
    Picture(Name),
    /// Reading on to find the previous level's title met this.
    Mistake(Mistake),
    End,
}

impl<'a, R: Read> LevelFile<'a, R> {
    /// `grid_size` serves only to recognise a judge's input that was given by mistake.
    pub fn new(legend: Legend<'a>, name: &str, input: R, grid_size: &'a dyn GridSize) -> Self {
        let lines = Lines::new(name, input);
        Self { legend, lines, grid_size, rows: Vec::new(), count: 0, next: Next::Opening }
    }

    fn read_level(&mut self) -> Result<Option<Level>, Mistake> {
        match std::mem::replace(&mut self.next, Next::End) {
            Next::Opening => self.read_first_level().map(Some),
            Next::Picture(name) => {
                let moved = self.lines.release();
                self.rows[0] = self.rows[0].moved_down(moved);
                self.read_picture(name).map(Some)
            }
            Next::Mistake(mistake) => Err(mistake),
            Next::End => Ok(None),
        }
    }

    fn read_first_level(&mut self) -> Result<Level, Mistake> {
        if self.legend.rules.tiles.is_empty() {
            return Err(Mistake::FileWithoutTiles {
                at: self.lines.next_line()?.unwrap_or_default(),
            });
        }
        let first_line = self.lines.next_line()?;
        let name = self.read_gap(first_line, None)?;
        let first_row = self.rows.first().copied();
        let level = match name {
            Some(name) => self.read_picture(name),
            None => Err(Mistake::NoLevels { at: first_line.unwrap_or_default() }),
        };
        let text = self.lines.handed_out();
        let preamble = text[..first_row.map_or(0, |row| row.start)].trim();
        if (level.is_err() || !preamble.is_empty()) && self.is_judge_input(preamble) {
            let start = text.len() - text.trim_start().len();
            let length = text[start..].lines().next().map_or(0, str::len);
            self.next = Next::End;
            return Err(Mistake::JudgeInput { header: Span { start, end: start + length } });
        }
        level
    }

    /// Whether the file opens with a whole case in the spec's `input` format, or the text before
    /// its first picture is just the numbers of one. A single number may well be a title.
    fn is_judge_input(&self, preamble: &str) -> bool {
        let Legend { rules, spec, .. } = self.legend;
        let Some(input) = &rules.input else { return false };
        let header = input.items.iter().take_while(|item| !matches!(item, InputItem::Grid(_)));
        let numbers = usize::from(input.counted) + header.count();
        let words = || preamble.split_whitespace();
        if numbers > 1 && words().count() == numbers && words().all(|w| w.parse::<i64>().is_ok()) {
            return true;
        }
        let (legend, text) = (Legend::new(rules, spec), self.lines.handed_out().as_bytes());
        let first_case = || Cases::new(legend, input, "", text, self.grid_size).next();
        (input.counted || input.items.len() > 1) && matches!(first_case(), Some(Ok(_)))
    }

    /// Reads the rest of the picture whose first line is in `rows`, and the text after it.
    fn read_picture(&mut self, mut name: Name) -> Result<Level, Mistake> {
        let origin = self.lines.origin();
        let after = loop {
            let Some(line) = self.lines.next_line()? else { break None };
            let text = self.lines.text();
            let above = self.rows[self.rows.len() - 1].of(text);
            match classify(&self.legend, line.of(text)) {
                Line::Row => {}
                Line::Text(words) if could_be_row(&self.legend, words, above, true) => {}
                _ => break Some(line),
            }
            if self.rows.len() == MAX_LINES {
                return Err(Mistake::TooManyRows { header: self.rows[0] });
            }
            self.rows.push(line);
        };
        let board = self.board();
        self.next = match self.read_gap(after, Some(&mut name)) {
            Ok(Some(name)) => Next::Picture(name),
            Ok(None) => Next::End,
            Err(mistake) => Next::Mistake(mistake),
        };
        self.count += 1;
        let (name, number) = (name.text, self.count);
        Ok(Level { name, number, origin, params: Vec::new(), expect: None, board: board? })
    }

    fn board(&self) -> Result<Board, Mistake> {
        let (legend, text, lines) = (&self.legend, self.lines.text(), &self.rows[..]);
        Picture { legend, text, lines, rows: None, cols: None, header: lines[0] }.read()
    }

    /// Reads text from `line` on. If a picture follows, starts `rows` afresh and gives its name.
    fn read_gap(
        &mut self,
        mut line: Option<Span>,
        above: Option<&mut Name>,
    ) -> Result<Option<Name>, Mistake> {
        let mut gap = Gap::default();
        let mut bare_text: Option<Span> = None;
        while let Some(current) = line {
            let text = self.lines.text();
            let just_above = bare_text.take();
            match classify(&self.legend, current.of(text)) {
                Line::Blank => gap.blank_line(),
                Line::Comment(comment) => match classify(&self.legend, comment) {
                    Line::Title(title) => gap.keyed_title(title),
                    Line::OtherKey | Line::CommentKey { .. } => {}
                    _ => gap.bare_title(comment),
                },
                Line::Text(title) => {
                    gap.bare_title(title);
                    bare_text = Some(current);
                }
                Line::Title(title) => gap.keyed_title(title),
                Line::CommentKey { alone: true } => self.skip_comment(current)?,
                Line::CommentKey { alone: false } => gap.comment_begins(),
                Line::CommentEnd => gap.comment_ends(),
                Line::OtherKey => {}
                Line::Row => {
                    let is_row = |line: &Span| {
                        could_be_row(&self.legend, line.of(text), current.of(text), false)
                    };
                    if let Some(line) = just_above.filter(is_row) {
                        return Err(Mistake::RowOrTitle { line });
                    }
                    self.rows.clear();
                    self.rows.push(current);
                    return Ok(Some(gap.close(above, true)));
                }
            }
            line = self.lines.next_line()?;
        }
        gap.close(above, false);
        Ok(None)
    }

    fn skip_comment(&mut self, opening: Span) -> Result<(), Mistake> {
        while let Some(line) = self.lines.next_line()? {
            match classify(&self.legend, line.of(self.lines.text())) {
                Line::CommentEnd => return Ok(()),
                Line::CommentKey { alone: true } => break,
                _ => {}
            }
        }
        Err(Mistake::UnclosedComment { opening })
    }
}

impl<R: Read> Iterator for LevelFile<'_, R> {
    type Item = Result<Level, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        let level = self.read_level().transpose()?;
        Some(level.map_err(|mistake| mistake.report(&self.legend, &self.lines.source())))
    }
}
