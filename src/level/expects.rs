//! The `Expect:` lines of a level file, and which picture each belongs to.
//!
//! One goes to the picture that its paragraph touches. Where that does not settle it, it goes to the
//! picture above, unless that has its own or a title for the next one has come between.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Source, Span};
use crate::ir::Expect;

/// The lines in the text between two pictures.
#[derive(Default)]
pub struct Expects {
    /// Each with the number of its paragraph, and whether it follows a title without a key.
    lines: Vec<(Stated, usize, bool)>,
    paragraph: usize,
    has_title: bool,
}

/// One line, kept apart from its file, which is read on.
pub struct Stated(Arc<Source>);

impl Expects {
    /// `Expected:` opens one too, unless it holds no answer and so is a note.
    pub fn is_one(line: &str) -> bool {
        let (key, value) = key_and_value(line);
        key.eq_ignore_ascii_case("expect")
            || key.eq_ignore_ascii_case("expected") && answer(value).is_some()
    }

    pub fn add(&mut self, line: &str, (file, number): (Arc<str>, usize)) {
        // Two pictures can use no more, and the rest of a flood tells nothing new.
        if self.lines.len() < 4 {
            let stated = Stated(Arc::new(Source::new(&file, line.to_owned(), number)));
            self.lines.push((stated, self.paragraph, self.has_title));
        }
    }

    pub fn blank_line(&mut self) {
        self.paragraph += 1;
    }

    pub fn bare_title(&mut self) {
        self.has_title = true;
    }

    /// Gives the picture above its lines, if there is one, and returns those of the one below.
    pub fn close(self, mut above: Option<&mut Vec<Stated>>, picture_follows: bool) -> Vec<Stated> {
        let mut below = Vec::new();
        for (stated, paragraph, follows_title) in self.lines {
            let goes_up =
                |above: &&mut Vec<Stated>| match (paragraph == 0, paragraph == self.paragraph) {
                    _ if !picture_follows => true,
                    (true, false) => true,
                    (false, true) => false,
                    _ => above.is_empty() && !follows_title,
                };
            above.as_deref_mut().filter(goes_up).unwrap_or(&mut below).push(stated);
        }
        below
    }
}

/// What the lines of one level say.
pub fn expected(lines: &[Stated]) -> Result<Option<Expect>, Diagnostic> {
    let point = |diagnostic: Diagnostic, Stated(line): &Stated, remark: &str| {
        diagnostic.with_label(line, Span { start: 0, end: line.text.len() }, remark)
    };
    let line = match lines {
        [] => return Ok(None),
        [line] => line,
        [first, second, ..] => {
            let twice = point(
                Diagnostic::error("this level has two `Expect:` lines"),
                second,
                "the second",
            );
            let help = format!(
                "the other is on line {}; put each right above its picture",
                first.0.files[0].first_line
            );
            return Err(twice.with_help(help));
        }
    };
    answer(key_and_value(&line.0.text).1).map(Some).ok_or_else(|| {
        point(Diagnostic::error("this is no answer that a level can have"), line, "")
            .with_help("write the least cost, as in `Expect: 12`, or `Expect: unsolvable`")
    })
}

fn key_and_value(line: &str) -> (&str, &str) {
    line.split_once(':').map(|(key, value)| (key.trim(), value.trim())).unwrap_or_default()
}

fn answer(value: &str) -> Option<Expect> {
    let unsolvable = value.eq_ignore_ascii_case("unsolvable").then_some(Expect::Unsolvable);
    value.parse().ok().map(Expect::Cost).or(unsolvable)
}
