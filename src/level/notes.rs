//! Reads the text between the pictures of a level file, and finds where the next one starts.

use std::io::Read;

use super::MAX_LEVEL_TEXT;
use super::expects::Expects;
use super::legend::Legend;
use super::lines::Lines;
use super::mistake::Mistake;
use super::sok;
use super::text::{self, Line, classify, could_be_row};
use super::titles::{Gap, Name};
use crate::diagnostic::Span;

/// How many lines of bare text are held back, in case they turn out to be the top of a picture.
const MAX_HELD: usize = 4096;

pub struct Notes<'a, R> {
    legend: &'a Legend<'a>,
    lines: &'a mut Lines<R>,
    /// The first text that might have been a level.
    doubt: &'a mut Option<Mistake>,
    gap: Gap,
    expects: Expects,
    follows_picture: bool,
    held: Vec<Span>,
}

/// The start of a picture.
pub struct Opening {
    pub name: Name,
    /// Its lines so far, the last of which was the last to be read.
    pub rows: Vec<Span>,
    /// Whether the first of them could as well be a title.
    pub is_ambiguous: bool,
}

impl<'a, R: Read> Notes<'a, R> {
    pub fn new(
        legend: &'a Legend,
        lines: &'a mut Lines<R>,
        doubt: &'a mut Option<Mistake>,
    ) -> Self {
        let (gap, expects) = Default::default();
        Self { legend, lines, doubt, gap, expects, follows_picture: false, held: Vec::new() }
    }

    /// Reads from `line` on, and completes the name of the picture above.
    pub fn read(
        mut self,
        mut line: Option<Span>,
        above: Option<&mut Name>,
    ) -> Result<Option<Opening>, Mistake> {
        self.follows_picture = above.is_some();
        while let Some(current) = line {
            let words = current.of(self.lines.text());
            match classify(self.legend, words) {
                Line::Row if !sok::is_ornament(self.legend, words) => {
                    let (rows, is_ambiguous) = self.top_of_picture(current);
                    let name = self.close(above, true);
                    return Ok(Some(Opening { name, rows, is_ambiguous }));
                }
                Line::Row | Line::Text(_) => {
                    if self.held.len() == MAX_HELD {
                        self.take_held_for_text();
                    }
                    self.held.push(current);
                }
                _ => {
                    self.take_held_for_text();
                    self.read_marked_line(current)?;
                }
            }
            line = self.lines.next_line()?;
        }
        self.take_held_for_text();
        self.close(above, false);
        Ok(None)
    }

    fn close(self, mut above: Option<&mut Name>, picture_follows: bool) -> Name {
        let mut name = self.gap.close(above.as_deref_mut(), picture_follows);
        name.expects = self.expects.close(above.map(|name| &mut name.expects), picture_follows);
        name
    }

    /// `row` and the held lines that belong with it, and whether the first might be a title.
    fn top_of_picture(&mut self, row: Span) -> (Vec<Span>, bool) {
        let (legend, text) = (self.legend, self.lines.text());
        let is_row = |line: &mut Span| {
            classify(legend, line.of(text)) == Line::Row
                || sok::continues(legend, line.of(text), row.of(text), false)
        };
        let mut rows = vec![row];
        rows.extend(std::iter::from_fn(|| self.held.pop_if(is_row)));
        let top = rows[rows.len() - 1].of(text);
        let ambiguous = self.held.pop_if(|line| could_be_row(legend, line.of(text), top, false));
        rows.extend(ambiguous);
        rows.reverse();
        self.take_held_for_text();
        (rows, ambiguous.is_some())
    }

    fn take_held_for_text(&mut self) {
        let (legend, text) = (self.legend, self.lines.text());
        let is_picture =
            |lines: &&[Span; 3]| text::might_be_picture(legend, lines.map(|line| line.of(text)));
        if let Some(&[line, ..]) = self.held.array_windows().find(is_picture) {
            self.doubt.get_or_insert(Mistake::SkippedText { line });
        }
        for line in self.held.drain(..) {
            let words = line.of(text).trim();
            let is_doubtful =
                text::might_hold_level(legend, words) || sok::might_be_row(legend, words);
            if is_doubtful && !sok::is_ornament(legend, words) {
                self.doubt.get_or_insert(Mistake::SkippedText { line });
            }
            if self.follows_picture && sok::is_moves(legend, words, self.gap.opens_paragraph()) {
                self.gap.solution();
            } else {
                self.gap.bare_title(words, false);
                self.expects.bare_title();
            }
            self.gap.line_ends();
        }
    }

    /// Reads a line that is blank, a comment or a key.
    fn read_marked_line(&mut self, line: Span) -> Result<(), Mistake> {
        let (legend, words) = (self.legend, line.of(self.lines.text()));
        let kind = classify(legend, words);
        if matches!(kind, Line::Title(_) | Line::OtherKey { .. })
            && text::might_hold_level(legend, words)
        {
            self.doubt.get_or_insert(Mistake::SkippedText { line });
        }
        match kind {
            Line::Blank => {
                self.gap.blank_line();
                self.expects.blank_line();
                return Ok(());
            }
            Line::OtherKey { .. } if Expects::is_one(words) => {
                self.expects.add(words, self.lines.origin());
                return Ok(());
            }
            Line::Comment(comment) => match classify(legend, comment) {
                Line::Title(title) => self.gap.keyed_title(title),
                Line::OtherKey { .. } | Line::CommentKey { .. } => {}
                _ => {
                    self.gap.bare_title(comment, true);
                    self.expects.bare_title();
                }
            },
            Line::Title(title) => self.gap.keyed_title(title),
            Line::OtherKey { may_be_title } => {
                self.gap.other_key(words.trim(), may_be_title, self.follows_picture);
            }
            Line::CommentKey { alone: true } => self.skip_comment(line)?,
            Line::CommentKey { alone: false } => self.gap.comment_begins(),
            Line::CommentEnd => self.gap.comment_ends(),
            Line::Row | Line::Text(_) => unreachable!("these are held, or start a picture"),
        }
        self.gap.line_ends();
        Ok(())
    }

    /// A comment that is not closed before the next one opens ends with its paragraph.
    fn skip_comment(&mut self, opening: Span) -> Result<(), Mistake> {
        let (legend, mut row) = (self.legend, None);
        let end = self.lines.look_ahead(|lines| {
            let is_near = |line: &Span| line.start - opening.start < MAX_LEVEL_TEXT / 4;
            while let Some(line) = lines.next_line()?.filter(is_near) {
                let words = line.of(lines.text());
                match classify(legend, words) {
                    Line::CommentEnd => return Ok(Some(line)),
                    Line::CommentKey { .. } => break,
                    Line::Row if text::shows_needed_piece(legend, words) || !legend.needs_piece => {
                        row.get_or_insert(line);
                    }
                    _ => {}
                }
            }
            Ok(None)
        })?;
        let Some(end) = end else {
            self.gap.comment_begins();
            self.gap.mute();
            return Ok(());
        };
        if let Some(row) = row {
            self.doubt.get_or_insert(Mistake::CommentedPicture { opening, row });
        }
        while self.lines.next_line()?.is_some_and(|line| line != end) {}
        Ok(())
    }
}
