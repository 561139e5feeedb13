//! `puzzle-run replay`: plays a path, says how it ends, and may animate it.

mod outcome;
pub mod path;

use std::io;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use puzzle_run::{Level, Position, Puzzle, Verdict, join_path};

use super::animation::{self, Svg};
use super::args::{EngineArgs, LevelArgs, LimitArgs, SpecArgs};
use super::exit::{Exit, Failure};
use super::files::Kind;
use super::load::{self, Format};
use super::progress::Meter;
use super::render::words::level_name;
use super::render::{answer, board, json, storyboard};
use super::{console, files, interrupt};
use outcome::Outcome;
pub use outcome::broken_limit;
use path::Reading;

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
    let level = args.level(&puzzle)?;
    let fault = |error| Failure::fault(&puzzle, &level, &error);
    let options = args.engine.options(&args.limits);
    let text = match &args.path {
        Some(text) => text.clone(),
        None => {
            let mut solver = crate::cli::solver(&puzzle, options);
            Meter::start().follow(&mut solver);
            let report = solver.solve(&level).map_err(fault)?;
            let Verdict::Solved(solution) = &report.verdict else {
                let is_unsolvable = report.verdict == Verdict::Unsolvable;
                console::print(&match args.json {
                    true => json::report(&level, &report).line(),
                    false => answer::text(&puzzle, &level, &report.verdict, console::result_ink())
                        .map_err(fault)?,
                });
                console::message("There is no solution to replay.\n");
                return Ok(if is_unsolvable { Exit::Mismatch } else { Exit::Undecided });
            };
            join_path(&solution.path)
        }
    };
    let start = interrupt::start(&puzzle, &level, options.limits).map_err(fault)?;
    let reading = path::follow_typed(&start, &text, fault)?;
    // Reading a path, or playing it again, passes over a move that was stopped.
    let check_limits = || reading.end.check_limits().map_err(fault);
    check_limits()?;

    let outcome = Outcome::of(&level, &reading);
    console::print(&if args.json {
        outcome.json().line()
    } else {
        outcome.text(console::result_ink())
    });
    if args.show {
        board::afford_drawing(&level, &start, options.limits)?;
        let positions: Vec<_> = [start.clone()]
            .into_iter()
            .chain(reading.turns(&start).map(|turn| turn.after))
            .collect();
        let labels = reading.end.path();
        let bands =
            storyboard::draw(&puzzle, &positions, &labels, console::result_ink(), console::width());
        for band in bands {
            check_limits()?;
            console::print(&band);
        }
    }
    outcome.explain();
    if reading.obstacle.is_none() && (args.svg.is_some() || args.gif.is_some()) {
        args.animate(&puzzle, &level, &start, &reading)?;
    }
    Ok(outcome.exit())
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
        reading: &Reading,
    ) -> Result<(), Failure> {
        let scene = animation::stage(puzzle, level, start, reading)?;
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
