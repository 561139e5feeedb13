//! A fault, with the position in which it is met.

use std::fmt;

use super::Position;
use crate::diagnostic::Diagnostic;
use crate::interpret::Abort;
use crate::puzzle::Puzzle;
use crate::search::Reason;

/// A fault: a mistake in a spec that shows only when a level is set up or played. Within the
/// limits of [`Position::start_within`], it may instead be that the work was [stopped](Self::stopped).
#[derive(Clone, Debug)]
pub struct Error(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    diagnostic: Diagnostic,
    position: Option<Position>,
    during: Option<String>,
    stopped: Option<Reason>,
}

impl Error {
    pub(crate) fn in_set_up(puzzle: &Puzzle, abort: Abort) -> Self {
        match abort {
            Abort::Stop(reason) => Self::stop(reason),
            fault => fault.presume_fault().diagnostic(puzzle.source()).into(),
        }
    }

    pub(crate) fn in_play(position: &Position, abort: Abort, during: Option<String>) -> Self {
        position.note(&abort);
        let mut error = Self::in_set_up(&position.puzzle, abort);
        (error.0.position, error.0.during) = (Some(position.clone()), during);
        error
    }

    pub(crate) fn stop(reason: Reason) -> Self {
        let mut error = Self::from(Diagnostic::error("the work was stopped before its end"));
        error.0.stopped = Some(reason);
        error
    }

    /// What cut the work short, if this is no fault of the spec.
    pub fn stopped(&self) -> Option<Reason> {
        self.0.stopped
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
        Self(Box::new(Parts { diagnostic, position: None, during: None, stopped: None }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.diagnostic.fmt(f)
    }
}

impl std::error::Error for Error {}
