//! `check`: errors and warnings, without solving.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use puzzle_run::{Diagnostic, Position, Puzzle, Severity, printable};

use super::args::{LevelArgs, ParamArgs};
use super::exit::{Exit, Failure, print_diagnostics};
use super::load::{self, Format};
use super::render::json;
use super::render::words::count;
use super::{console, interrupt};

/// After this many bad levels, the rest are not read.
const MOST_BAD_LEVELS: usize = 20;

#[derive(Args)]
#[command(after_help = "Examples:\n  puzzle-run check *.puzzle\n  \
                        puzzle-run check sokoban --levels pack.xsb")]
pub struct CheckArgs {
    /// .puzzle files, or the names of built-in puzzles
    #[arg(value_name = "SPEC", required = true, value_hint = ValueHint::FilePath)]
    specs: Vec<PathBuf>,
    #[command(flatten)]
    params: ParamArgs,
    #[command(flatten)]
    levels: LevelArgs,
    /// Check cases in the spec's `input` format, from standard input or --levels
    #[arg(long)]
    judge: bool,
    /// Print one JSON object for each problem, with its place
    #[arg(long)]
    json: bool,
}

#[derive(Default)]
struct Findings {
    problems: Vec<Diagnostic>,
    levels: u64,
}

pub fn run(args: &CheckArgs) -> Result<Exit, Failure> {
    let exits = args.specs.iter().map(|path| check(path, args).unwrap_or_else(Failure::report));
    Ok(exits.max().unwrap_or(Exit::Success))
}

fn check(path: &Path, args: &CheckArgs) -> Result<Exit, Failure> {
    let mut findings = Findings::default();
    match load::spec(path) {
        Ok(puzzle) => {
            let puzzle = load::with_params(puzzle, &args.params)?;
            let has_own_levels = args.levels.file.is_none() && !args.judge;
            findings.problems.extend_from_slice(puzzle.warnings());
            if !(has_own_levels && puzzle.levels().is_empty()) {
                findings.set_up_levels(&puzzle, args)?;
            }
        }
        Err(failure) => findings.add(failure)?,
    }
    if interrupt::requested() {
        return Ok(Exit::Interrupted);
    }
    if args.json {
        findings.problems.iter().for_each(|problem| console::print(&json::problem(problem).line()));
    } else {
        print_diagnostics(&findings.problems);
        console::print(&format!(
            "{}: {}\n",
            printable(&path.to_string_lossy()),
            findings.summary()
        ));
    }
    Ok(if findings.count(Severity::Error) > 0 { Exit::Error } else { Exit::Success })
}

impl Findings {
    /// Some mistakes show only when a level's vars are worked out and `start` runs.
    fn set_up_levels(&mut self, puzzle: &Puzzle, args: &CheckArgs) -> Result<(), Failure> {
        let most_problems = self.problems.len() + MOST_BAD_LEVELS;
        for level in load::levels(puzzle, &args.levels, Format::new(args.judge))? {
            self.levels += 1;
            match level.map(|level| Position::start(puzzle, &level)) {
                Ok(Ok(_)) => {}
                Ok(Err(error)) => self.add(error.diagnostic().clone().into())?,
                Err(failure) => self.add(failure)?,
            }
            if self.problems.len() >= most_problems || interrupt::requested() {
                break;
            }
        }
        Ok(())
    }

    /// Keeps what has a place in a file, once, and passes anything else on.
    fn add(&mut self, failure: Failure) -> Result<(), Failure> {
        let Failure::Diagnostics(found) = failure else { return Err(failure) };
        let known: Vec<_> = self.problems.iter().map(ToString::to_string).collect();
        self.problems.extend(found.into_iter().filter(|new| !known.contains(&new.to_string())));
        Ok(())
    }

    fn count(&self, severity: Severity) -> u64 {
        self.problems.iter().filter(|problem| problem.severity() == severity).count() as u64
    }

    fn summary(&self) -> String {
        let verdict = match self.count(Severity::Error) {
            0 => format!("ok, {}", count(self.levels, "level")),
            errors => count(errors, "error"),
        };
        match self.count(Severity::Warning) {
            0 => verdict,
            warnings => format!("{verdict}, {}", count(warnings, "warning")),
        }
    }
}
