//! How a command ends.

use puzzle_run::workbench::render::answer::why_stopped;
use puzzle_run::workbench::render::ink::{BAD, NOTE};
use puzzle_run::workbench::render::words::level_name;
use puzzle_run::workbench::{Refusal, render};
use puzzle_run::{Diagnostic, Reason, SpecError, printable};

use super::{console, interrupt};

/// An exit code. Where several apply, the greatest of them in this order is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success,
    Undecided,
    /// An `expect` failed, a path does not win, or two specs differ.
    Mismatch,
    Error,
    Interrupted,
}

impl Exit {
    /// Ends the program at once.
    pub fn now(self) -> ! {
        interrupt::raise_again();
        std::process::exit(self.code().into())
    }

    fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Mismatch => 1,
            Self::Error => 2,
            Self::Undecided => 3,
            Self::Interrupted => 130,
        }
    }
}

/// Why a command could not go on.
pub enum Failure {
    Plain(Refusal),
    /// Bad arguments, or a request for help or the version.
    Arguments(clap::Error),
    Diagnostics(Vec<Diagnostic>),
    /// A fault, and the report of it as it is to be printed.
    Fault(String),
    /// A limit or Ctrl-C cut the work on a level short.
    Stopped {
        level: String,
        reason: Reason,
    },
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Refusal::new(message).into()
    }

    pub fn with_help(message: impl Into<String>, help: impl Into<String>) -> Self {
        Refusal::with_help(message, help).into()
    }

    /// A fault in a level, with the moves that lead to it and the board that they reach, or
    /// else what stopped the work on it.
    pub fn fault(
        puzzle: &puzzle_run::Puzzle,
        level: &puzzle_run::Level,
        error: &puzzle_run::Error,
    ) -> Self {
        match error.stopped() {
            Some(reason) => Self::Stopped { level: level_name(level), reason },
            None => {
                Self::Fault(render::fault::report(puzzle, level, error, console::message_ink()))
            }
        }
    }

    /// Says what went wrong.
    pub fn report(self) -> Exit {
        let ink = console::message_ink();
        match self {
            Self::Plain(Refusal { message, help }) => {
                let mut text = format!("{} {}\n", ink.paint(BAD, "error:"), printable(&message));
                if let Some(help) = help {
                    text += &format!("  {} {}\n", ink.paint(NOTE, "help:"), printable(&help));
                }
                console::message(&text);
            }
            Self::Arguments(error) => {
                // Like other output, help stops quietly at a closed pipe.
                let _ = error.print();
                if !error.use_stderr() {
                    return Exit::Success;
                }
            }
            Self::Diagnostics(diagnostics) => print_diagnostics(&diagnostics),
            Self::Fault(report) => console::message(&report),
            Self::Stopped { level, reason } => {
                console::message(&format!("{level}: not finished ({})\n", why_stopped(reason)));
                return if reason == Reason::Interrupted {
                    Exit::Interrupted
                } else {
                    Exit::Undecided
                };
            }
        }
        Exit::Error
    }
}

pub fn print_diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    for diagnostic in diagnostics {
        let color = console::message_ink().has_color();
        console::message(&format!("{}\n\n", diagnostic.render(color).trim_end()));
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Plain(refusal)
    }
}

impl From<clap::Error> for Failure {
    fn from(error: clap::Error) -> Self {
        Self::Arguments(error)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Diagnostics(vec![diagnostic])
    }
}

impl From<SpecError> for Failure {
    fn from(error: SpecError) -> Self {
        Self::Diagnostics(error.diagnostics().to_vec())
    }
}
