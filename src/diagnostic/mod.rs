//! Problems as data: what is wrong, where, and how to mend it.

mod excerpt;
mod render;
mod source;
mod suggest;
mod text;

use std::fmt;
use std::sync::Arc;

pub use source::{Source, Span};
pub(crate) use suggest::nearest;
pub use text::printable;
pub(crate) use text::quoted;

/// Whether a [`Diagnostic`] stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The spec or level cannot be used.
    Error,
    /// It is legal, but probably not what was meant.
    Warning,
}

#[derive(Clone, Debug)]
struct Label {
    source: Arc<Source>,
    span: Span,
    text: String,
}

impl Label {
    fn file(&self) -> &source::File {
        self.source.file_at(self.span.start)
    }

    fn place(&self) -> Place<'_> {
        let (line, column) = self.source.locate(self.span.start);
        let (end_line, end_column) = self.source.locate(self.span.end);
        Place { file: &self.file().name, line, column, end_line, end_column, label: &self.text }
    }
}

/// A stretch of a file that a [`Diagnostic`] points at. Lines and columns count from 1, and a
/// column is one character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place<'a> {
    /// The name under which the file was read.
    pub file: &'a str,
    /// The line of its first character.
    pub line: usize,
    /// The column of its first character.
    pub column: usize,
    /// The line on which it ends.
    pub end_line: usize,
    /// The column just past its last character.
    pub end_column: usize,
    /// What the diagnostic says of it; may be empty.
    pub label: &'a str,
}

/// A mistake in a spec or a level, with its place.
///
/// Its message, labels and help hold no control characters, except that help may have several lines.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    severity: Severity,
    message: String,
    /// The first is the place of the mistake. They may lie in different files.
    labels: Vec<Label>,
    help: Option<String>,
}

impl Diagnostic {
    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self(Box::new(Parts {
            severity: Severity::Error,
            message: text::sentence(&message.into()),
            labels: Vec::new(),
            help: None,
        }))
    }

    pub(crate) fn warning(message: impl Into<String>) -> Self {
        let mut diagnostic = Self::error(message);
        diagnostic.0.severity = Severity::Warning;
        diagnostic
    }

    pub(crate) fn with_label(
        mut self,
        source: &Arc<Source>,
        span: Span,
        text: impl Into<String>,
    ) -> Self {
        let text = text::sentence(&text.into());
        self.0.labels.push(Label { source: source.clone(), span, text });
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        let lines: Vec<_> = help.into().lines().map(text::sentence).collect();
        self.0.help = Some(lines.join("\n"));
        self
    }

    /// Whether this is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// How to mend it, where that is known.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The place of the mistake, and then any other places that matter. A problem with a file as
    /// a whole may have none.
    pub fn places(&self) -> impl Iterator<Item = Place<'_>> {
        self.0.labels.iter().map(Label::place)
    }

    pub(crate) fn spans(&self) -> impl Iterator<Item = Span> {
        self.0.labels.iter().map(|label| label.span)
    }

    /// The whole report, with the lines that it points at, ready for a terminal.
    pub fn render(&self, color: bool) -> String {
        render::render(self, color)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Place { file, line, column, .. }) = self.places().next() {
            write!(f, "{}:{line}:{column}: ", printable(file))?;
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Diagnostic {}
