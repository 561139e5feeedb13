//! `check`: errors and warnings, without solving.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use puzzle_run::workbench::render::stylist::trouble_with_looks;
use puzzle_run::workbench::render::words::{count, level_and_origin};
use puzzle_run::{Diagnostic, Level, Limits, Puzzle, Severity, printable};

use super::args::{LevelArgs, LimitArgs, ParamArgs};
use super::exit::{Exit, Failure, print_diagnostics};
use super::load::{self, Format};
use super::{console, interrupt, json};

/// After this many bad levels, the rest are not read.
const MAX_BAD_LEVELS: usize = 20;

#[derive(Args)]
#[command(after_help = "Examples:\n  puzzle-run check *.puzzle\n  \
                        puzzle-run check sokoban --levels pack.xsb")]
#[command(mut_arg("max_states", |arg| arg.hide(true)), mut_arg("max_moves", |arg| arg.hide(true)))]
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
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(Default)]
struct Findings {
    problems: Vec<Problem>,
    levels: u64,
    /// The levels that reached a limit before they were set up.
    unchecked: u64,
}

struct Problem {
    diagnostic: Diagnostic,
    /// For a place in the spec, the first level in which it goes wrong.
    level: Option<Level>,
}

pub fn run(args: &CheckArgs) -> Result<Exit, Failure> {
    let specs = args.specs.iter().take_while(|_| !interrupt::requested());
    let exits = specs.map(|path| check(path, args).unwrap_or_else(Failure::report));
    Ok(exits.max().unwrap_or(Exit::Success))
}

fn check(path: &Path, args: &CheckArgs) -> Result<Exit, Failure> {
    let mut findings = Findings::default();
    match load::spec(path) {
        Ok(puzzle) => {
            let puzzle = load::with_params(puzzle, &args.params)?;
            findings.extend(puzzle.warnings().iter().cloned());
            match puzzle.lack_of_levels() {
                Some(warning) if args.levels.file.is_none() && !args.judge => {
                    findings.extend((!puzzle.has_input()).then_some(warning))
                }
                _ => findings.set_up_levels(&puzzle, args)?,
            }
        }
        Err(failure) => findings.add(failure)?,
    }
    if interrupt::requested() {
        return Ok(Exit::Interrupted);
    }
    findings.problems.iter().for_each(|problem| problem.print(args.json));
    if !args.json {
        console::print(&format!(
            "{}: {}\n",
            printable(&path.to_string_lossy()),
            findings.summary()
        ));
    }
    Ok(match (findings.count(Severity::Error), findings.unchecked) {
        (1.., _) => Exit::Error,
        (_, 1..) => Exit::Undecided,
        _ => Exit::Success,
    })
}

impl Findings {
    /// Some mistakes show only when a level's vars are worked out and `start` runs.
    fn set_up_levels(&mut self, puzzle: &Puzzle, args: &CheckArgs) -> Result<(), Failure> {
        let most_problems = self.problems.len() + MAX_BAD_LEVELS;
        let limits = args.limits.limits();
        for level in load::levels(puzzle, &args.levels, Format::new(args.judge))? {
            self.levels += 1;
            match level {
                Ok(level) => self.set_up(puzzle, level, limits),
                Err(failure) => self.add(failure)?,
            }
            if self.problems.len() >= most_problems || interrupt::requested() {
                break;
            }
        }
        Ok(())
    }

    fn set_up(&mut self, puzzle: &Puzzle, level: Level, limits: Limits) {
        let diagnostic = match interrupt::start(puzzle, &level, limits) {
            Ok(start) => {
                let Some(warning) = trouble_with_looks(puzzle, &start) else { return };
                warning
            }
            Err(error) if error.stopped().is_some() => {
                self.unchecked += 1;
                Failure::fault(puzzle, &level, &error).report();
                return;
            }
            Err(error) => error.diagnostic().clone(),
        };
        let is_same = |known: &Problem| known.diagnostic.to_string() == diagnostic.to_string();
        if !self.problems.iter().any(is_same) {
            self.problems.push(Problem { diagnostic, level: Some(level) });
        }
    }

    /// Keeps what has a place in a file, and passes anything else on.
    fn add(&mut self, failure: Failure) -> Result<(), Failure> {
        let Failure::Diagnostics(found) = failure else { return Err(failure) };
        self.extend(found);
        Ok(())
    }

    fn extend(&mut self, found: impl IntoIterator<Item = Diagnostic>) {
        self.problems
            .extend(found.into_iter().map(|diagnostic| Problem { diagnostic, level: None }));
    }

    fn count(&self, severity: Severity) -> u64 {
        self.problems.iter().filter(|each| each.diagnostic.severity() == severity).count() as u64
    }

    fn summary(&self) -> String {
        let verdict = match self.count(Severity::Error) {
            0 if self.unchecked > 0 => {
                format!("{} of {} not checked", self.unchecked, count(self.levels, "level"))
            }
            0 => format!("ok, {}", count(self.levels, "level")),
            errors => count(errors, "error"),
        };
        match self.count(Severity::Warning) {
            0 => verdict,
            warnings => format!("{verdict}, {}", count(warnings, "warning")),
        }
    }
}

impl Problem {
    fn print(&self, as_json: bool) {
        if as_json {
            return console::print(&json::problem(&self.diagnostic, self.level.as_ref()));
        }
        print_diagnostics([&self.diagnostic]);
        if let Some(level) = &self.level {
            console::message(&format!("This is in {}.\n\n", level_and_origin(level)));
        }
    }
}
