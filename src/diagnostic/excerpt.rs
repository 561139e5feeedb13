//! The lines that a diagnostic shows.
//!
//! miette never crops a line, counts columns in bytes, prints control characters and drops a label
//! at the end of a file. So it never sees the file: it is given these cleaned copies of the lines,
//! along with their true places.

use std::ops::Range;
use std::sync::Arc;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::source::File;
use super::text::push_printable;
use super::{Label, Source, printable};

/// How many characters of a line are shown.
const WIDTH: usize = 120;
/// How many of those come before the label, in a line that has to be cropped.
const LEAD: usize = 40;

#[derive(Debug, Default)]
pub(super) struct Excerpt {
    text: String,
    lines: Vec<Line>,
    marks: Vec<Mark>,
}

/// A line of a file, or as much of it as is shown.
#[derive(Debug)]
struct Line {
    source: Arc<Source>,
    number: usize,
    /// The bytes of the file that it shows.
    window: Range<usize>,
    /// Where it lies in the excerpt.
    shown: Range<usize>,
}

impl Line {
    fn file(&self) -> &File {
        self.source.file_at(self.window.start)
    }
}

/// A label within the excerpt.
#[derive(Debug)]
struct Mark {
    label: LabeledSpan,
    column: usize,
}

impl Excerpt {
    pub fn of(labels: &[Label]) -> Self {
        let mut excerpt = Self::default();
        let Some(first) = labels.first() else { return excerpt };
        let first_line = first.place().line;
        let mut placed: Vec<_> = labels.iter().map(|label| (label, label.place())).collect();
        // The mistake itself comes first, together with the lines next to it.
        placed.sort_by_key(|(label, place)| {
            let elsewhere = !std::ptr::eq(label.file(), first.file());
            (elsewhere, place.line.abs_diff(first_line) > 1, label.span.start)
        });
        for (label, place) in placed {
            let span = excerpt.show(label, place.line);
            let text = Some(label.text.clone()).filter(|text| !text.is_empty());
            let label = if std::ptr::eq(label, first) {
                LabeledSpan::new_primary_with_span(text, span)
            } else {
                LabeledSpan::new_with_span(text, span)
            };
            excerpt.marks.push(Mark { label, column: place.column });
        }
        excerpt
    }

    pub fn labels(&self) -> impl Iterator<Item = LabeledSpan> {
        self.marks.iter().map(|mark| mark.label.clone())
    }

    /// Makes sure that the label's first line is shown, and finds the label in it.
    fn show(&mut self, label: &Label, number: usize) -> Range<usize> {
        let text = &label.source.text;
        let start = text.floor_char_boundary(label.span.start);
        let is_shown = self.lines.last().is_some_and(|line| {
            Arc::ptr_eq(&line.source, &label.source)
                && (line.window.start..=line.window.end).contains(&start)
        });
        if !is_shown {
            self.add_line(&label.source, number, start);
        }
        let line = self.lines.last().expect("a line was just added");
        let end = text.floor_char_boundary(label.span.end).clamp(start, line.window.end);
        let offset = |at| line.shown.start + cleaned(text, line.window.start..at).len();
        let (start, end) = (offset(start), offset(end));
        // An empty label takes the next character; each line ends in a space for this purpose.
        start..end.max(self.text.ceil_char_boundary(start + 1))
    }

    fn add_line(&mut self, source: &Arc<Source>, number: usize, around: usize) {
        let text = &source.text;
        let line_start = text[..around].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[around..].find('\n').map_or(text.len(), |length| around + length);
        let before = || text[line_start..around].char_indices().rev();
        let start = match (before().nth(WIDTH - LEAD / 2), before().nth(LEAD)) {
            (Some(_), Some((offset, _))) => line_start + offset,
            _ => line_start,
        };
        let length = text[start..line_end].char_indices().nth(WIDTH);
        let end = length.map_or(line_end, |(length, _)| start + length);

        let shown_start = self.text.len();
        self.text += &cleaned(text, start..end);
        self.text += if end < line_end { "…\n" } else { " \n" };
        let shown = shown_start..self.text.len();
        self.lines.push(Line { source: source.clone(), number, window: start..end, shown });
    }
}

/// A part of one line as it is shown.
fn cleaned(text: &str, part: Range<usize>) -> String {
    let is_cropped = part.start > 0 && !text[..part.start].ends_with('\n');
    let mut shown = String::from(if is_cropped { "…" } else { "" });
    for character in text[part].chars() {
        match character {
            '\t' => shown += "    ",
            other => push_printable(&mut shown, other),
        }
    }
    shown
}

impl SourceCode for Excerpt {
    /// Gives the whole lines that a span touches. miette asks for a span over two labels to learn
    /// whether they can share a frame, and is refused unless their lines follow one another.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (start, end) = (span.offset(), span.offset() + span.len());
        let from = self.lines.partition_point(|line| line.shown.end <= start);
        let to = self.lines.partition_point(|line| line.shown.start < end);
        let lines = self.lines.get(from..to).unwrap_or_default();
        let follows =
            |a: &Line, b: &Line| std::ptr::eq(a.file(), b.file()) && a.number + 1 == b.number;
        let (Some(first), Some(last), true) =
            (lines.first(), lines.last(), lines.is_sorted_by(follows))
        else {
            return Err(MietteError::OutOfBounds);
        };
        let mark = self.marks.iter().find(|mark| mark.label.offset() == start);
        let shown = first.shown.start..last.shown.end;
        Ok(Box::new(MietteSpanContents::new_named(
            printable(&first.file().name).into_owned(),
            self.text[shown.clone()].as_bytes(),
            shown.into(),
            first.number.saturating_sub(1),
            mark.map_or(0, |mark| mark.column - 1),
            lines.len(),
        )))
    }
}
