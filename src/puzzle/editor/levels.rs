//! Edits of one `level`, which leave the rest of its declaration as its author wrote it.

use std::ops::Range;

use super::{Document, Edit};
use crate::diagnostic::Span;
use crate::level::Sketch;

const INDENT: &str = "    ";

impl Document {
    /// The edits, in order, that give a level the size and the pictures of a sketch.
    pub fn redraw(&self, level: usize, sketch: &Sketch) -> Vec<Edit> {
        let Some(puzzle) = self.puzzle() else { return Vec::new() };
        let declared = &puzzle.rules().levels[level];
        let layers = sketch.layers.max(1);
        let sides = [("layers", layers), ("rows", sketch.rows / layers), ("cols", sketch.cols)];
        let sides = sides.into_iter().filter_map(|(name, side)| {
            Some(Edit { range: self.in_header(level, &[name, "="])?, text: side.to_string() })
        });
        let mut edits: Vec<_> = sides.collect();
        edits.sort_by_key(|edit| edit.range.start);

        let (thin_walls, end) = (puzzle.has_thin_walls(), declared.span.end);
        let rewrite = |span: Span, picture: String| {
            let margin = span.of(&self.saved.text).rsplit('\n').next().unwrap_or_default();
            self.saved.edit(span, &indented(&picture, margin))
        };
        edits.extend(match (declared.picture, sketch.picture(thin_walls)) {
            (Some(span), picture) => rewrite(span, picture),
            (None, picture) if picture.is_empty() => None,
            (None, picture) => {
                let text = format!(" \"\"\"{}\"\"\"", indented(&picture, INDENT));
                self.saved.edit(Span { start: end, end }, &text)
            }
        });
        let is_resized = sketch.goal.len() != puzzle.sketch(&puzzle.levels()[level]).goal.len();
        let goal = declared.goal.filter(|_| is_resized);
        edits.extend(goal.and_then(|span| rewrite(span, sketch.goal_picture(thin_walls))));
        edits
    }

    /// The edit that has a level expect another answer, if it expects a cost or `unsolvable`.
    pub fn expect(&self, level: usize, answer: &str) -> Option<Edit> {
        self.puzzle()?.levels().get(level)?.expect()?;
        Some(Edit { range: self.in_header(level, &["expect"])?, text: answer.into() })
    }

    /// The token that comes after some others, the last time that they stand in a level's header.
    fn in_header(&self, level: usize, before: &[&str]) -> Option<Range<usize>> {
        let header = self.saved.range(self.puzzle()?.rules().levels[level].span)?;
        let [first, end] = [header.start, header.end]
            .map(|offset| self.tokens().partition_point(|token| token.span.start < offset));
        let follows = |&at: &usize| {
            (at - before.len()..at).map(|token| self.spelling(token)).eq(before.iter().copied())
        };
        (first + before.len()..end).rfind(follows).map(|at| self.range(at))
    }
}

/// All that stands between a picture's quotes.
fn indented(picture: &str, margin: &str) -> String {
    let lines = picture.lines().map(|line| format!("\n{}", format!("{margin}{line}").trim_end()));
    format!("{}\n{margin}", lines.collect::<String>())
}
