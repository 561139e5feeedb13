//! A judge's output lines, and paths as text.

use std::fmt::Write;

use super::Error;
use crate::interpret::{self, OutputFacts};
use crate::ir::Text;
use crate::level::Level;
use crate::puzzle::Puzzle;
use crate::search::{Solution, Verdict};

/// A path as one text: its labels with spaces between, or with none if each is one character.
pub fn join_path(labels: &[String]) -> String {
    labels.join(if labels.iter().all(|label| label.chars().count() == 1) { "" } else { " " })
}

impl Puzzle {
    /// Adds to `out` the spec's `output` line for a case, with no line end. An undecided case is `?`.
    pub fn judge_line(
        &self,
        level: &Level,
        verdict: &Verdict<Vec<String>>,
        out: &mut String,
    ) -> Result<(), Error> {
        let case = level.number;
        let (text, facts) = match (verdict, &self.rules().output) {
            (Verdict::Unsolvable, Some(output)) => {
                (&output.unsolved, OutputFacts { case, ..OutputFacts::default() })
            }
            (Verdict::Solved(Solution { cost, moves, path }), Some(output)) => (
                &output.solved,
                OutputFacts { case, moves: *moves, cost: *cost, path: join_path(path) },
            ),
            _ => {
                match verdict {
                    Verdict::Solved(solution) => {
                        write!(out, "{}", solution.cost).expect("a string has room")
                    }
                    Verdict::Unsolvable => out.push_str("-1"),
                    Verdict::Undecided { .. } => out.push('?'),
                }
                return Ok(());
            }
        };
        let written =
            interpret::output_line(self.rules(), self.prepared(), level, text, &facts, out);
        written.map_err(|abort| Error::in_set_up(self, abort))
    }

    /// What the spec prints between two cases, beside the line end.
    pub fn judge_separator(&self) -> &str {
        self.rules().output.as_ref().map_or("", |output| &output.between)
    }

    /// Whether [`judge_line`](Self::judge_line) needs a solution's labels.
    pub fn judge_needs_path(&self) -> bool {
        self.rules().output.as_ref().is_some_and(|output| holds_path(&output.solved))
    }
}

fn holds_path(text: &Text) -> bool {
    match text {
        Text::Path => true,
        Text::If(_, then, otherwise) => holds_path(then) || holds_path(otherwise),
        Text::Let(_, _, body) => holds_path(body),
        Text::Join(parts) => parts.iter().any(holds_path),
        Text::Literal(_) | Text::Value(_) | Text::Letter(_) | Text::Capital(_) => false,
    }
}
