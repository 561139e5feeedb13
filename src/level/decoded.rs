//! Pictures whose rows are not in the file as they are drawn, but in run lengths or in XML.

use super::legend::Legend;
use super::lines::Slice;
use super::mistake::Mistake;
use super::picture::{MAX_LINES, Picture};
use super::run_lengths::{MARKS, RunLengthError, expand_run_lengths};
use super::{Board, MAX_AREA, MAX_SIDE};
use crate::diagnostic::Span;

/// Rows as they are drawn, each with its place in the file.
#[derive(Default)]
pub struct Decoded {
    text: String,
    rows: Vec<Span>,
    origins: Vec<Span>,
}

/// Whether a line is in run lengths. Without walls, a stray digit could pass for a count and leave
/// the row as long as it was, so there it takes a `|` as well.
pub fn is_encoded(legend: &Legend, line: &str) -> bool {
    legend.allows_run_lengths
        && line.contains(|c| if legend.is_walled { MARKS.contains(c) } else { c == '|' })
}

impl Decoded {
    /// Adds the row, or the rows, of a line that comes from `origin`.
    pub fn push(&mut self, legend: &Legend, line: &str, origin: Span) -> Result<(), Mistake> {
        if !is_encoded(legend, line) {
            return self.push_row(line, origin);
        }
        let room = (MAX_AREA + MAX_SIDE).saturating_sub(self.text.len());
        let rows = expand_run_lengths(line, room).map_err(|error| {
            let (RunLengthError::Count(at)
            | RunLengthError::Bracket(at)
            | RunLengthError::TooLong(at)) = error;
            let is_verbatim = origin.end - origin.start == line.len();
            let length = line.ceil_char_boundary(at + 1) - at;
            let at = if is_verbatim { origin.part(at, length) } else { origin };
            Mistake::RunLength { at, error }
        })?;
        rows.split_terminator('|').try_for_each(|row| self.push_row(row, origin))
    }

    fn push_row(&mut self, row: &str, origin: Span) -> Result<(), Mistake> {
        if self.rows.len() == MAX_LINES {
            return Err(Mistake::TooManyRows { header: self.origins[0] });
        }
        let start = self.text.len();
        self.text.extend([row.trim_ascii_end(), "\n"]);
        self.rows.push(Span { start, end: self.text.len() - 1 });
        self.origins.push(origin);
        Ok(())
    }

    /// The board, which has a row at least. A mistake points into `file`, as `header` does.
    pub fn read(
        &self,
        legend: &Legend,
        file: &str,
        header: Span,
        rows: Option<usize>,
    ) -> Result<Board, Mistake> {
        let (text, lines) = (&self.text, &self.rows);
        let nowhere = Span { start: text.len(), end: text.len() };
        let board = Picture { legend, text, lines, rows, cols: None, header: nowhere }.read();
        board.map_err(|mistake| {
            mistake
                .with_spans(|span| if span == nowhere { header } else { self.locate(span, file) })
        })
    }

    /// Where part of a row is in the file, or failing that, its line.
    fn locate(&self, part: Span, file: &str) -> Span {
        let index = self.rows.partition_point(|row| row.end < part.start);
        let (row, origin) = (self.rows[index], self.origins[index]);
        let (written, wanted) = (origin.of(file), part.of(&self.text));
        if written.starts_with(row.of(&self.text)) && !written.contains('|') {
            return origin.part(part.start - row.start, wanted.len());
        }
        // Unless a count repeats it, the nth such text of the rows is the nth of their line.
        let first = self.rows[self.origins.partition_point(|other| other.start < origin.start)];
        let earlier = self.text[first.start..part.start].matches(wanted).count();
        let found = written.match_indices(wanted).take(earlier + 1).last();
        found.map_or(origin, |(at, _)| origin.part(at, wanted.len()))
    }
}
