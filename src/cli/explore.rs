//! `puzzle-run explore`: describes the whole state space of each level.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use puzzle_run::workbench::render::answer::why_stopped;
use puzzle_run::workbench::render::words::{count, level_name};
use puzzle_run::workbench::render::{dot, exploration};
use puzzle_run::{Error, Explored, Level, Reason, Solver};

use super::args::{EngineArgs, LevelArgs, LimitArgs, SpecArgs, whole_number};
use super::exit::{Exit, Failure};
use super::files::Kind;
use super::load::{self, Format};
use super::partitions::PartitionArgs;
use super::progress::Meter;
use super::{console, files, interrupt, json};

#[derive(Args)]
pub struct ExploreArgs {
    #[command(flatten)]
    spec: SpecArgs,
    #[command(flatten)]
    levels: LevelArgs,
    /// Read cases in the spec's `input` format from standard input or --levels
    #[arg(long)]
    judge: bool,
    /// Let play go on past a win
    #[arg(long)]
    ignore_win: bool,
    /// Write each level's state graph to this file, for Graphviz
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "hosts")]
    dot: Option<PathBuf>,
    /// The most positions in a graph; those nearest to the start are kept
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = whole_number, requires = "dot")]
    dot_limit: u64,
    /// Print one JSON object for each level
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    partitions: PartitionArgs,
}

pub fn run(args: &ExploreArgs) -> Result<Exit, Failure> {
    if let Some(path) = &args.dot {
        files::check_replaceable(path, Kind::Dot)?;
    }
    let puzzle = load::puzzle(&args.spec)?;
    let mut options = args.engine.options(&args.limits);
    let mut levels = load::levels(&puzzle, &args.levels, Format::new(args.judge))?;
    let command = format!("explore {}", args.ignore_win);
    let partitioning = args.partitions.open(&command, &puzzle, &mut levels, &mut options)?;
    let mut solver = crate::cli::solver(&puzzle, options);
    Meter::start().follow(&mut solver);
    partitioning.serve(&mut solver);
    let (mut exit, mut graphs) = (Exit::Success, String::new());
    for (index, level) in levels.enumerate() {
        let level = level?;
        let fault = |error| Failure::fault(&puzzle, &level, &error);
        let (text, stop) = describe(args, &mut solver, &level).map_err(fault)?;
        console::print(if index > 0 && !args.json { "\n" } else { "" });
        console::print(&text);
        match stop {
            Some(Reason::Interrupted) => return Ok(Exit::Interrupted),
            Some(_) => exit = Exit::Undecided,
            None => {}
        }
        if args.dot.is_some() && !interrupt::requested() {
            let start = |limits| interrupt::start(&puzzle, &level, limits);
            let graph = dot::Graph::of(
                &puzzle,
                &level,
                args.ignore_win,
                args.dot_limit,
                options.limits,
                start,
            )
            .map_err(fault)?;
            let (name, drawn) = (level_name(&level), count(graph.positions() as u64, "position"));
            if let Some(reason) = graph.stopped {
                console::message(&format!(
                    "The graph of {name} stops at {drawn} ({}).\n",
                    why_stopped(reason)
                ));
                exit = Exit::Undecided;
            } else if !graph.is_whole() {
                console::message(&format!(
                    "The graph of {name} stops at {drawn}; --dot-limit allows more.\n"
                ));
            }
            graphs += &graph.to_string();
        }
        if interrupt::requested() {
            return Ok(Exit::Interrupted);
        }
    }
    if let Some(path) = &args.dot {
        files::write_whole(path, Kind::Dot, graphs.as_bytes())?;
    }
    Ok(exit)
}

/// Also gives why it is undecided, if it is. A level whose graph no one process holds is only counted.
fn describe(
    args: &ExploreArgs,
    solver: &mut Solver,
    level: &Level,
) -> Result<(String, Option<Reason>), Error> {
    let ink = console::result_ink();
    if args.partitions.hosts.is_none() {
        let explored = solver.explore(level, args.ignore_win)?;
        if stop(&explored) != Some(Reason::Memory) || args.partitions.spill.is_none() {
            let text = if args.json {
                json::exploration(level, &explored)
            } else {
                exploration::text(level, &explored, ink)
            };
            return Ok((text, stop(&explored)));
        }
    }
    let counted = solver.census(level, args.ignore_win)?;
    let text = if args.json {
        json::census(level, &counted)
    } else {
        exploration::census(level, &counted, ink)
    };
    Ok((text, stop(&counted)))
}

fn stop<T>(explored: &Explored<T>) -> Option<Reason> {
    if let Explored::Undecided { reason, .. } = explored { Some(*reason) } else { None }
}
