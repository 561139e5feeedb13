//! Counts the answers, for the last line and the exit code.

use std::fmt;

use puzzle_run::workbench::render::answer::{expect_held, is_only_output};
use puzzle_run::workbench::render::words::count;
use puzzle_run::{Level, Puzzle, Report, Verdict};

use crate::cli::exit::Exit;

#[derive(Default)]
pub struct Tally {
    solved: u64,
    found: u64,
    unsolvable: u64,
    undecided: u64,
    held: u64,
    failed: u64,
}

impl Tally {
    pub fn add(&mut self, level: &Level, report: &Report, puzzle: &Puzzle) {
        match report.verdict {
            _ if report.found.is_some() => self.found += 1,
            Verdict::Unsolvable if is_only_output(puzzle, report) => self.solved += 1,
            Verdict::Solved(_) => self.solved += 1,
            Verdict::Unsolvable => self.unsolvable += 1,
            Verdict::Undecided { .. } => self.undecided += 1,
        }
        match expect_held(level, report) {
            Some(true) => self.held += 1,
            Some(false) => self.failed += 1,
            None => {}
        }
    }

    pub fn total(&self) -> u64 {
        self.solved + self.found + self.unsolvable + self.undecided
    }

    pub fn exit(&self) -> Exit {
        match self {
            Self { failed: 1.., .. } => Exit::Mismatch,
            Self { undecided: 1.., .. } => Exit::Undecided,
            _ => Exit::Success,
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [
            (self.solved, "solved"),
            (self.found, "found"),
            (self.unsolvable, "unsolvable"),
            (self.undecided, "undecided"),
        ];
        let kinds: Vec<_> =
            kinds.iter().filter(|(n, _)| *n > 0).map(|(n, kind)| format!("{n} {kind}")).collect();
        write!(f, "{}: {}", count(self.total(), "level"), kinds.join(", "))?;
        match self {
            Self { failed: 1.., .. } => write!(f, "; {} not as expected", self.failed),
            _ if self.held == self.total() => f.write_str("; all as expected"),
            Self { held: 1.., .. } => write!(f, "; {} as expected", self.held),
            _ => Ok(()),
        }
    }
}
