//! `puzzle-run SPEC`: solves every level.

mod answers;
mod profile;
mod stats;
mod tally;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use puzzle_run::workbench::render::ink::CAUTION;
use puzzle_run::{Algorithm, Level, Options, Puzzle, printable};

use super::args::{EngineArgs, LevelArgs, LimitArgs, SpecArgs};
use super::exit::{Exit, Failure};
use super::load::{self, Format};
use super::partitions::PartitionArgs;
use super::progress::Meter;
use super::{console, files, interrupt, watch};
use answers::{Answers, Style};

#[derive(Args)]
pub struct SolveArgs {
    #[command(flatten)]
    spec: SpecArgs,
    /// Taken only to say how such a file is given.
    #[arg(hide = true)]
    stray_file: Option<PathBuf>,
    #[command(flatten)]
    levels: LevelArgs,
    /// Read cases in the spec's `input` format from standard input or --levels, and print only
    /// its `output` lines
    #[arg(long)]
    judge: bool,
    /// Print one JSON object for each level
    #[arg(long)]
    json: bool,
    /// Draw the board after each move
    #[arg(long, conflicts_with = "json")]
    show: bool,
    /// Report states, speed, memory, times and the back end, on standard error
    #[arg(long)]
    stats: bool,
    /// For the level with the most states, rank the spec's lines by their work, and say what takes
    /// the bits of a state and why a fast path does not apply, on standard error
    #[arg(long)]
    profile: bool,
    /// Solve again each time the spec or the level file is saved
    #[arg(long, conflicts_with = "hosts")]
    watch: bool,
    /// `bfs` visits each position once; `auto` finds the same, but on a large level derives bounds
    /// from the rules and skips what they rule out; `dfs` tries every sequence of moves, and
    /// `backtrack` those that repeat no position, up to the spec's `limit` or --max-moves
    #[arg(long, value_enum, default_value_t = Search::Auto)]
    search: Search,
    /// Look for some solution quickly, and do not prove it the shortest
    #[arg(long, conflicts_with_all = ["search", "spill", "hosts"])]
    any: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    partitions: PartitionArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Search {
    Auto,
    Bfs,
    Backtrack,
    Dfs,
}

pub fn run(args: &SolveArgs) -> Result<Exit, Failure> {
    let file = args.levels.file.as_deref();
    if let Some(stray) = &args.stray_file {
        // The first word may be a misspelt command, which is then the thing to report.
        load::spec(&args.spec.spec)?;
        return Err(Failure::with_help(
            format!("only one spec is solved at a time, so `{}` is left over", stray.display()),
            "give a level file as `--levels FILE`, and a judge's input as `--judge --levels FILE`",
        ));
    }
    if matches!(args.search, Search::Backtrack | Search::Dfs)
        && (args.partitions.spill.is_some() || args.partitions.hosts.is_some())
    {
        return Err(Failure::with_help(
            "a depth-first search can use neither `--spill` nor `--hosts`",
            "leave `--search` out",
        ));
    }
    if args.watch {
        let paths: Vec<_> = [args.spec.spec.as_path()].into_iter().chain(args.input()).collect();
        return watch::run(&paths, || solve(args));
    }
    let exit = solve(args)?;
    if file.is_none() && !args.judge && files::is_input_waiting() {
        console::message(&format!(
            "{} standard input was not read, and these are the levels of {}\n  \
             help: add `--judge` for a judge's input, or `--levels -` for a level file\n",
            console::message_ink().paint(CAUTION, "warning:"),
            printable(&args.spec.spec.to_string_lossy()),
        ));
    }
    Ok(exit)
}

fn solve(args: &SolveArgs) -> Result<Exit, Failure> {
    let puzzle = load::puzzle(&args.spec)?;
    let mut levels = load::levels(&puzzle, &args.levels, Format::new(args.judge))?;
    let mut options = args.options(&puzzle);
    let partitioning = args.partitions.open("solve", &puzzle, &mut levels, &mut options)?;
    let (meter, mut solver) = (Meter::start(), crate::cli::solver(&puzzle, options));
    meter.follow(&mut solver);
    partitioning.serve(&mut solver);
    let mut answers = Answers::new(&puzzle, args, options.limits, meter);

    // The solver reads ahead, so a bad level is reported only after the answers before it.
    let (mut unreadable, mut fault) = (None, None);
    let levels = (levels.map_while(|level| level.map_err(|error| unreadable = Some(error)).ok()))
        .take_while(|_| !interrupt::requested());
    let mut largest = None::<(u64, Level)>;
    solver.solve_all(levels, |level, result| {
        if let (true, Ok(report)) = (args.profile, &result)
            && largest.as_ref().is_none_or(|(most, _)| report.stats.states > *most)
        {
            largest = Some((report.stats.states, level.clone()));
        }
        let report = result.as_ref().map_err(|error| Failure::fault(&puzzle, level, error));
        match report.and_then(|report| answers.print(level, report)) {
            Ok(flow) => flow,
            Err(failure) => {
                fault = Some(failure);
                ControlFlow::Break(())
            }
        }
    });
    let failure = fault.or(unreadable);
    let exit = answers.finish(failure.is_none());
    if args.stats {
        partitioning.print_usage();
    }
    if let Some((_, level)) = largest.filter(|_| failure.is_none()) {
        let found =
            solver.profile(&level).map_err(|error| Failure::fault(&puzzle, &level, &error))?;
        profile::print(&level, &found);
    }
    failure.map_or(Ok(exit), Err)
}

impl SolveArgs {
    /// Where the levels come from, unless they are the spec's own.
    fn input(&self) -> Option<&Path> {
        self.levels.file.as_deref().or(self.judge.then_some(Path::new(files::STANDARD_INPUT)))
    }

    fn style(&self) -> Style {
        match self {
            Self { json: true, .. } => Style::Json,
            Self { show: true, .. } => Style::Boards,
            Self { judge: true, .. } => Style::Judge,
            _ => Style::Text,
        }
    }

    fn options(&self, puzzle: &Puzzle) -> Options {
        let mut options = self.engine.options(&self.limits);
        options.paths = self.style() != Style::Judge || puzzle.judge_needs_path();
        options.choices = self.style() == Style::Boards;
        options.output = self.style() == Style::Judge || puzzle.shows_output();
        options.exact_counts = self.stats;
        options.any = self.any;
        let input = self.input().filter(|_| self.levels.chosen.is_empty());
        options.input_bytes = input.map_or(0, files::known_bytes);
        options.algorithm = match self.search {
            Search::Auto => Algorithm::Auto,
            Search::Bfs => Algorithm::Bfs,
            Search::Backtrack => Algorithm::Backtrack,
            Search::Dfs => Algorithm::Dfs,
        };
        options
    }
}
