//! Problems as data: what is wrong, where, and how to mend it.

use std::fmt;
use std::sync::Arc;

/// A range of bytes in the text of a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

/// Decoded text with `\n` line ends: a whole file, or some whole lines of one.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    /// The number in the file, from 1, of the first line of `text`.
    pub first_line: usize,
}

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

/// A mistake in a spec or a level, with its place.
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
            message: message.into(),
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
        self.0.labels.push(Label { source: source.clone(), span, text: text.into() });
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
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

    /// The whole report, with the lines that it points at, ready for a terminal.
    pub fn render(&self, _color: bool) -> String {
        format!("{self}\n")
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Label { source, span, .. }) = self.0.labels.first() {
            let before = &source.text[..span.start];
            let line = source.first_line + before.matches('\n').count();
            let column = 1 + before.chars().rev().take_while(|&c| c != '\n').count();
            write!(f, "{}:{line}:{column}: ", source.name)?;
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Diagnostic {}
