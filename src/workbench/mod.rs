//! What the commands do, for any front end. **This is not yet stable:** any release may change it.
//!
//! It must run as WebAssembly, so it touches no file, terminal, signal, thread or clock. Callers
//! pass closures or [`Limits`](crate::Limits) to end long work.

pub mod animation;
pub mod atlas;
pub mod catalogue;
pub mod diff;
pub mod draw;
pub mod generate;
pub mod grid;
pub mod play;
pub mod render;
pub mod replay;
pub mod review;
pub mod sample;

use crate::Puzzle;
pub use crate::level::{RunLengthError, expand_run_lengths};
use render::words::did_you_mean;

/// Told often how long work is going. It asks for the text only if it will show it.
pub type StatusLine<'a> = &'a dyn Fn(&dyn Fn() -> String);

/// Why a request cannot be met, where that has no place in a file. Its text is not yet `printable`.
#[derive(Debug)]
pub struct Refusal {
    pub message: String,
    pub help: Option<String>,
}

impl Refusal {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None }
    }

    pub fn with_help(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: Some(help.into()) }
    }
}

impl From<&crate::Diagnostic> for Refusal {
    fn from(problem: &crate::Diagnostic) -> Self {
        Self { message: problem.message().into(), help: problem.help().map(Into::into) }
    }
}

/// Refuses, with advice, a name that is no param's.
pub fn require_param(
    puzzle: &Puzzle,
    name: &str,
    value: impl std::fmt::Display,
) -> Result<(), Refusal> {
    let known: Vec<_> = puzzle.params().collect();
    if known.contains(&name) {
        return Ok(());
    }
    let help = did_you_mean(name, puzzle.params()).unwrap_or(match known[..] {
        [] => format!("it has none; declare one with `param {name} = {value}`"),
        _ => format!("it has `{}`", known.join("`, `")),
    });
    Err(Refusal::with_help(format!("this puzzle has no param called `{name}`"), help))
}
