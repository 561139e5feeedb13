//! `puzzle-run test`: solves every level, and compares the solutions with those that were accepted.

mod changes;

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use puzzle_run::workbench::render::answer::expect_held;
use puzzle_run::workbench::render::board::afford_drawing;
use puzzle_run::workbench::render::ink::{BAD, GOOD};
use puzzle_run::workbench::render::words::count;
use puzzle_run::workbench::review::{self, Finding, Snapshot};
use puzzle_run::workbench::sample::Answer;
use puzzle_run::{Error, Level, Options, Puzzle, Report, printable};

use super::args::{EngineArgs, LevelArgs, LimitArgs};
use super::exit::{Exit, Failure, print_diagnostics};
use super::files::{self, Kind};
use super::load::{self, Format};
use super::progress::Meter;
use super::{console, interrupt, show};
use changes::Reviewer;

#[derive(Args)]
#[command(
    after_help = "The snapshot of NAME.puzzle is NAME.snap. A level file NAME.levels beside it is tested too."
)]
pub struct TestArgs {
    /// Specs, or folders to search for .puzzle files
    #[arg(value_name = "PATH", required = true, value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Test the levels of this file in place of the spec's
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    levels: Option<PathBuf>,
    /// Ask about each difference
    #[arg(long, conflicts_with = "update")]
    review: bool,
    /// Accept every difference, and write in each `expect` that is missing
    #[arg(long)]
    update: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

struct Tester<'a> {
    args: &'a TestArgs,
    options: Options,
    reviewer: Reviewer,
    /// The differences that have not been accepted.
    pending: u64,
}

pub fn run(args: &TestArgs) -> Result<Exit, Failure> {
    let mut options = args.engine.options(&args.limits);
    (options.choices, options.output) = (true, true);
    let reviewer = match args {
        TestArgs { review: true, .. } => Reviewer::asking(),
        TestArgs { update: true, .. } => Reviewer::Accepting,
        _ => Reviewer::Refusing,
    };
    let mut tester = Tester { args, options, reviewer, pending: 0 };
    let specs = files::specs(&args.paths)?;
    let specs = specs.iter().take_while(|_| !interrupt::requested());
    let exit = specs.map(|spec| tester.spec(spec).unwrap_or_else(Failure::report)).max();
    if tester.pending > 0 {
        let pending = count(tester.pending, "difference");
        console::message(&format!(
            "\n{pending}: `--review` asks about each, and `--update` accepts them all.\n"
        ));
    }
    Ok(exit.unwrap_or(Exit::Success))
}

impl Tester<'_> {
    fn spec(&mut self, path: &Path) -> Result<Exit, Failure> {
        if let Some(odd) =
            [path].into_iter().chain(self.args.levels.as_deref()).find(|it| !it.is_file())
        {
            return Err(Failure::with_help(
                format!("`test` needs a file, and `{}` is not one", odd.display()),
                "`puzzle-run new NAME --from BUILTIN` makes a file of a built-in puzzle",
            ));
        }
        let puzzle = load::spec(path)?;
        print_diagnostics(puzzle.warnings());
        let files = match &self.args.levels {
            Some(file) => vec![Some(file.clone())],
            None => {
                let beside = Some(path.with_extension("levels")).filter(|it| it.is_file());
                [None].into_iter().chain(beside.map(Some)).collect()
            }
        };
        let exits = files
            .into_iter()
            .map(|file| self.levels(&puzzle, path, file).unwrap_or_else(Failure::report));
        Ok(exits.fold(Exit::Success, Exit::max))
    }

    /// Tests the levels of a level file, or else those of the spec.
    fn levels(
        &mut self,
        puzzle: &Puzzle,
        spec: &Path,
        file: Option<PathBuf>,
    ) -> Result<Exit, Failure> {
        let (source, snapshot) =
            (file.as_deref().unwrap_or(spec), snapshot_path(spec, file.as_deref()));
        let (name, bytes) = files::read_whole(source)?;
        let levels = match file {
            Some(_) => {
                let all = LevelArgs { file: file.clone(), chosen: Vec::new() };
                load::levels(puzzle, &all, Format::LevelFile)?.collect::<Result<_, _>>()?
            }
            None => puzzle.levels().to_vec(),
        };
        let shown = printable(&name);
        let (answers, new, mut exit) = self.solve(puzzle, &shown, &levels);
        if interrupt::requested() {
            return Ok(Exit::Interrupted);
        }
        exit = exit.max(self.compare(&shown, &new, &snapshot)?);
        if self.args.update {
            let completed = match file {
                Some(_) => review::expect_in_level_file(puzzle, (&name, &bytes), &levels, &answers),
                None => Ok(review::expect_in_spec(puzzle, &bytes, &answers)?),
            };
            match completed {
                Ok(completed) if completed == bytes => {}
                Ok(completed) => {
                    files::rewrite(source, &bytes, &completed)?;
                    console::print(&format!("Wrote the missing `expect`s in {shown}\n"));
                }
                // Some formats have no place for them, and the snapshot holds the answers too.
                Err(refusal) => console::message(&format!(
                    "{}, so it gets none.\n",
                    printable(&refusal.message)
                )),
            }
        }
        let ink = console::result_ink();
        let (mark, verdict) = match exit {
            Exit::Success => (ink.paint(GOOD, "✓"), ""),
            Exit::Undecided => (ink.paint(BAD, "?"), ", not all decided"),
            _ => (ink.paint(BAD, "✗"), ", not all as they should be"),
        };
        console::print(&format!(
            "{mark} {shown}: {}{verdict}\n",
            count(levels.len() as u64, "level")
        ));
        Ok(exit)
    }

    /// Reports each level that faults, is undecided or fails its `expect`.
    fn solve(
        &self,
        puzzle: &Puzzle,
        file: &str,
        levels: &[Level],
    ) -> (Vec<Option<Finding>>, Snapshot, Exit) {
        let (mut answers, mut snapshot, mut exit) =
            (Vec::new(), Snapshot::default(), Exit::Success);
        let (mut solver, limits) = (crate::cli::solver(puzzle, self.options), self.options.limits);
        Meter::start().follow(&mut solver);
        solver.solve_all(levels.iter().cloned(), |level, result| {
            let mut record = |report: Report| -> Result<_, Error> {
                let (answer, held) = (Answer::of(&report.verdict), expect_held(level, &report));
                if answer.is_none() || held == Some(false) {
                    exit = exit.max(if held == Some(false) {
                        Exit::Mismatch
                    } else {
                        Exit::Undecided
                    });
                    let text = show::answer(puzzle, level, &report, console::result_ink())?;
                    console::print(&text.replacen(' ', &format!(" {file}: "), 1));
                }
                let Some(answer) = answer else { return Ok(None) };
                let start = interrupt::start(puzzle, level, limits)?;
                afford_drawing(&start, limits)?;
                let entry = review::entry(puzzle, &start, answer, &report)?;
                Ok(Some(((answer, report.output), entry)))
            };
            let (answer, entry) = match result.and_then(&mut record) {
                Ok(recorded) => recorded.unzip(),
                Err(error) => {
                    exit = exit.max(Failure::fault(puzzle, level, &error).report());
                    (None, None)
                }
            };
            answers.push(answer);
            snapshot.add(level, entry);
            interrupt::flow()
        });
        (answers, snapshot, exit)
    }

    /// Saves the snapshot if any change to it is accepted.
    fn compare(&mut self, file: &str, new: &Snapshot, path: &Path) -> Result<Exit, Failure> {
        let (name, bytes) = match path.exists() {
            true => files::read_whole(path)?,
            false => (path.display().to_string(), Vec::new()),
        };
        if !matches!(self.reviewer, Reviewer::Refusing) {
            files::check_replaceable(path, Kind::Snapshot)?;
        }
        let (mut accepted, mut refused) = (0, 0);
        let reviewed = new.review(&Snapshot::read(&name, &bytes)?, |change| {
            let accepts = self.reviewer.accepts(file, &change);
            *if accepts { &mut accepted } else { &mut refused } += 1;
            accepts
        });
        if accepted > 0 {
            files::write_whole(path, Kind::Snapshot, &reviewed.write_over(&name, &bytes)?)?;
            console::print(&format!(
                "Wrote {} to {}\n",
                count(accepted, "change"),
                printable(&name)
            ));
        }
        self.pending += refused;
        Ok(if refused > 0 { Exit::Mismatch } else { Exit::Success })
    }
}

/// Beside `tide.puzzle`: `tide.snap`, `tide.levels.snap` for `tide.levels`, and `tide.pack.txt.snap`
/// for `pack.txt`.
fn snapshot_path(spec: &Path, levels: Option<&Path>) -> PathBuf {
    let mut ending = match levels {
        Some(file) if file.file_stem() == spec.file_stem() && file.extension().is_some() => {
            file.extension()
        }
        Some(file) => file.file_name(),
        None => return spec.with_extension("snap"),
    }
    .unwrap_or_default()
    .to_owned();
    ending.push(".snap");
    spec.with_extension(ending)
}
