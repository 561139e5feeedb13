//! A judge's output lines, from a verdict alone.

use super::Error;
use crate::diagnostic::Diagnostic;
use crate::interpret::{self, OutputFacts};
use crate::ir::{Line, Output, Text};
use crate::level::Level;
use crate::puzzle::Puzzle;
use crate::search::{Solution, Verdict};

impl Puzzle {
    /// Adds to `out` the spec's `output` line for a case, with no line end. An undecided case is `?`.
    ///
    /// It fails if the line asks for more than a verdict holds, with `over`, `final` or an objective.
    /// A solver with [`Options::output`](crate::Options::output) writes any line.
    pub fn judge_line(
        &self,
        level: &Level,
        verdict: &Verdict<Vec<String>>,
        out: &mut String,
    ) -> Result<(), Error> {
        let output = self.rules().output.as_ref();
        let Some((line, facts)) = output.and_then(|output| output.line(level.0.number, verdict))
        else {
            match verdict {
                Verdict::Solved(solution) => *out += itoa::Buffer::new().format(solution.cost),
                Verdict::Unsolvable => out.push_str("-1"),
                Verdict::Undecided { .. } => out.push('?'),
            }
            return Ok(());
        };
        if line.asks() {
            let lacking = Diagnostic::error("this `output` line needs more than a verdict");
            return Err(lacking
                .with_help("solve with `Options::output`, and print `Report::output`")
                .into());
        }
        let written =
            interpret::output_line(self.rules(), self.prepared(), level, &line.text, &facts, out);
        written.map_err(|abort| Error::in_set_up(self, abort))
    }

    /// What the spec prints between two cases, beside the line end.
    pub fn judge_separator(&self) -> &str {
        self.rules().output.as_ref().map_or("", |output| &output.between)
    }

    /// Whether the spec's `output` needs a solution's labels.
    pub fn judge_needs_path(&self) -> bool {
        let is_path = |text: &Text| match text {
            Text::Joined(joined) => joined.list.is_none(),
            other => matches!(other, Text::Path),
        };
        self.rules().output.as_ref().is_some_and(|output| output.solved.text.holds(is_path))
    }
}

impl Output {
    /// The line for a case, if it is decided, and what the verdict tells that line.
    pub fn line<'a>(
        &self,
        case: usize,
        verdict: &'a Verdict<Vec<String>>,
    ) -> Option<(&Line, OutputFacts<'a>)> {
        match verdict {
            &Verdict::Solved(Solution { cost, moves, ref path }) => {
                Some((&self.solved, OutputFacts { case, moves, cost, path }))
            }
            Verdict::Unsolvable => {
                Some((&self.unsolved, OutputFacts { case, ..OutputFacts::default() }))
            }
            Verdict::Undecided { .. } => None,
        }
    }
}
