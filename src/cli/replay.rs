//! `puzzle-run replay`: plays a path, says how it ends, and may animate it.

use std::io;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use puzzle_run::workbench::animation::{self, Svg};
use puzzle_run::workbench::render::words::level_name;
use puzzle_run::workbench::replay::trace::Tracer;
use puzzle_run::workbench::replay::{self, Obstacle, Reading, Summary};
use puzzle_run::{Error, Level, Position, Puzzle, Verdict};

use super::args::{EngineArgs, LevelArgs, LimitArgs, SpecArgs};
use super::exit::{Exit, Failure, print_diagnostics};
use super::files::Kind;
use super::load::{self, Format};
use super::progress::Meter;
use super::{console, files, interrupt, json, show};

#[derive(Args)]
pub struct ReplayArgs {
    #[command(flatten)]
    spec: SpecArgs,
    /// The moves' labels, with or without spaces between [default: the best solution]
    #[arg(allow_negative_numbers = true)]
    path: Option<String>,
    #[command(flatten)]
    levels: LevelArgs,
    /// Write an animated SVG
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    svg: Option<PathBuf>,
    /// Write an animated GIF
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    gif: Option<PathBuf>,
    /// Draw the board after each move
    #[arg(long, conflicts_with = "json")]
    show: bool,
    /// Show the statements and reactions that each move runs, and what they change
    #[arg(long, conflicts_with = "json")]
    trace: bool,
    /// Print the result as a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(args: &ReplayArgs) -> Result<Exit, Failure> {
    for (path, kind) in [(&args.svg, Kind::Svg), (&args.gif, Kind::Gif)] {
        path.as_ref().map_or(Ok(()), |path| files::check_replaceable(path, kind))?;
    }
    let puzzle = load::puzzle(&args.spec)?;
    let tracer = args.trace.then(|| Tracer::new(&puzzle, console::result_ink()));
    let puzzle = tracer.as_ref().map_or(puzzle, |tracer| tracer.puzzle.clone());
    let level = args.level(&puzzle)?;
    let fault = |error: Error| {
        if let (Some(tracer), Some(position), Some(label)) =
            (&tracer, error.position(), error.during())
        {
            console::print(&tracer.of_attempt(position, label).unwrap_or_default());
        }
        Failure::fault(&puzzle, &level, &error)
    };
    let mut options = args.engine.options(&args.limits);
    options.choices = true;
    let mut choices = Vec::new();
    if args.path.is_none() {
        let mut solver = crate::cli::solver(&puzzle, options);
        Meter::start().follow(&mut solver);
        let report = solver.solve(&level).map_err(fault)?;
        if !matches!(report.verdict, Verdict::Solved(_)) {
            console::print(&match args.json {
                true => json::report(&level, &report),
                false => {
                    show::answer(&puzzle, &level, &report, console::result_ink()).map_err(fault)?
                }
            });
            console::message("There is no solution to replay.\n");
            let is_unsolvable = report.verdict == Verdict::Unsolvable;
            return Ok(if is_unsolvable { Exit::Mismatch } else { Exit::Undecided });
        }
        choices = report.choices;
    }
    let start = interrupt::start(&puzzle, &level, options.limits).map_err(fault)?;
    let reading = match &args.path {
        Some(text) => replay::follow_typed(&start, text, fault)?,
        None => {
            let end = replay::positions(&start, &choices).last().expect("there is the start");
            Reading { choices, end, obstacle: None }
        }
    };
    // Reading a path, or playing it again, passes over a move that was stopped.
    reading.end.check_limits().map_err(fault)?;

    let summary = Summary::of(&level, &reading);
    console::print(&match args.json {
        true => json::replayed(&summary),
        false => summary.text(console::result_ink()),
    });
    if args.show {
        show::boards(&puzzle, &start, &reading.choices, options.limits).map_err(fault)?;
    }
    if let Some(tracer) = &tracer {
        print_trace(tracer, &start, &reading).map_err(fault)?;
    }
    match &reading.obstacle {
        Some(Obstacle::Ambiguous) => return Ok(Exit::Error),
        Some(Obstacle::Illegal { why, .. }) => print_diagnostics([why]),
        Some(_) => _ = summary.advice().map(|advice| Failure::from(advice).report()),
        None if args.svg.is_none() && args.gif.is_none() => {}
        None => args.animate(&puzzle, &level, &start, &reading.choices)?,
    }
    Ok(if summary.wins() { Exit::Success } else { Exit::Mismatch })
}

fn print_trace(tracer: &Tracer, start: &Position, reading: &Reading) -> Result<(), Error> {
    for (turn, number) in replay::turns(start, &reading.choices).zip(1..) {
        console::print(&tracer.of_move(&turn.before, &turn.played, number)?);
    }
    if let Some(Obstacle::Illegal { label, .. }) = &reading.obstacle {
        console::print(&tracer.of_attempt(&reading.end, label)?);
    }
    start.check_limits()
}

impl ReplayArgs {
    /// The level that is chosen, or else the first.
    fn level(&self, puzzle: &Puzzle) -> Result<Level, Failure> {
        let mut levels = load::levels(puzzle, &self.levels, Format::LevelFile)?;
        let level =
            levels.next().unwrap_or_else(|| Err(Failure::new("there is no level to replay")))?;
        match (levels.next(), &self.levels.chosen[..]) {
            (None, _) | (Some(Err(_)), [_]) => {}
            (Some(_), []) => console::message(&format!(
                "This is {}; --level chooses another.\n",
                level_name(&level)
            )),
            (Some(_), _) => {
                return Err(Failure::with_help(
                    "a path is played on one level",
                    "choose just one, by its number",
                ));
            }
        }
        Ok(level)
    }

    fn animate(
        &self,
        puzzle: &Puzzle,
        level: &Level,
        start: &Position,
        choices: &[usize],
    ) -> Result<(), Failure> {
        let scene = animation::stage(puzzle, level, start, choices)?;
        super::exit::print_diagnostics(&scene.warning);
        let check_limits =
            || start.check_limits().map_err(|error| Failure::fault(puzzle, level, &error));
        check_limits()?;
        if let Some(path) = &self.svg {
            files::write_whole(path, Kind::Svg, Svg(&scene).to_string().as_bytes())?;
        }
        if let Some(path) = &self.gif {
            let (meter, mut bytes) = (Meter::start(), Vec::new());
            let written = animation::write_gif(&scene, &mut bytes, |done, frames| {
                meter.show(|| format!("frame {done} of {frames}"));
                start.check_limits().map_err(|_| io::Error::other("stopped"))
            });
            check_limits()?;
            written.map_err(|error| files::cannot("write", path, &error))?;
            files::write_whole(path, Kind::Gif, &bytes)?;
        }
        Ok(())
    }
}
