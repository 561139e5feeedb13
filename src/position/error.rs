//! A fault, with the position in which it is met.

use std::fmt;

use super::Position;
use crate::diagnostic::Diagnostic;
use crate::interpret::Abort;
use crate::puzzle::Puzzle;

/// A fault: a mistake in a spec that shows only when a level is set up or played.
#[derive(Clone, Debug)]
pub struct Error(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    diagnostic: Diagnostic,
    position: Option<Position>,
    during: Option<String>,
}

impl Error {
    pub(crate) fn in_set_up(puzzle: &Puzzle, abort: Abort) -> Self {
        abort.presume_fault().diagnostic(puzzle.source()).into()
    }

    pub(crate) fn in_play(position: &Position, abort: Abort, during: Option<String>) -> Self {
        let diagnostic = abort.presume_fault().diagnostic(position.puzzle.source());
        Self(Box::new(Parts { diagnostic, position: Some(position.clone()), during }))
    }

    /// What is wrong, and its place in the spec.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0.diagnostic
    }

    /// The last position before the fault, unless the level could not be set up.
    pub fn position(&self) -> Option<&Position> {
        self.0.position.as_ref()
    }

    /// The label of the move that was being played from that position, if one was.
    pub fn during(&self) -> Option<&str> {
        self.0.during.as_deref()
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Box::new(Parts { diagnostic, position: None, during: None }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.diagnostic.fmt(f)
    }
}

impl std::error::Error for Error {}
