//! `puzzle-run generate`: prints new levels that pass the filters.

mod climb;
mod filter;
mod output;

use std::time::Duration;

use clap::Args;
use puzzle_run::Solver;

use super::args::{EngineArgs, LevelArgs, LimitArgs, SpecArgs, whole_number};
use super::exit::{Exit, Failure};
use super::progress::Meter;
use super::render::words::{count, grouped};
use super::sample::{Hunt, SampleArgs};
use super::{interrupt, load};
use filter::Filter;
use output::Output;

const USUAL_TRIES: u64 = 200_000;
const USUAL_CLIMB: Duration = Duration::from_secs(10);

#[derive(Args)]
#[command(mut_arg("max_time", |arg| arg.help("End the whole run after this long")))]
pub struct GenerateArgs {
    #[command(flatten)]
    spec: SpecArgs,
    #[command(flatten)]
    levels: LevelArgs,
    /// How many levels to print
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = whole_number)]
    count: u64,
    /// Print the levels in the spec's `input` format
    #[arg(long)]
    judge: bool,
    /// Print one JSON object for each level
    #[arg(long)]
    json: bool,
    /// Climb towards the costliest levels until --max-time [default: 10 seconds]
    #[arg(long, conflicts_with = "unsolvable")]
    hardest: bool,
    /// Give up after this many levels in a row that are of no use [default: 200000, or fewer if
    /// they are large]
    #[arg(long, value_name = "N", value_parser = whole_number)]
    tries: Option<u64>,
    #[command(flatten)]
    shape: SampleArgs,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(args: &GenerateArgs) -> Result<Exit, Failure> {
    args.filter.check()?;
    let puzzle = load::puzzle(&args.spec)?;
    let models = args.shape.models(&puzzle, &args.levels)?;
    let sampler = args.shape.sampler(&puzzle, &models, &args.spec.params)?;
    let mut options = args.engine.options(&args.limits);
    if args.hardest && args.tries.is_none() {
        options.limits.time.get_or_insert(USUAL_CLIMB);
    }
    // A climb is ended by the clock, or by `--tries`.
    let tries = args.tries.or(args.hardest.then_some(u64::MAX));
    let mut hunt = Hunt::new(&puzzle, args.judge, sampler, tries, USUAL_TRIES);
    models.iter().for_each(|level| hunt.exclude(level));
    let mut solver = hunt.solver(&puzzle, options);

    let mut output = Output::new(&puzzle, args);
    if args.hardest {
        for (sketch, answer) in climb::hardest(&mut hunt, &mut solver, &args.filter, args.count) {
            output.add(sketch, answer)?;
        }
    } else {
        collect(&mut hunt, &mut solver, args, &mut output)?;
    }
    let found = output.finish()?;
    if found == args.count || interrupt::requested() {
        return Ok(Exit::Success);
    }
    hunt.check_soundness()?;
    let advice = if hunt.is_cut_short() { "--max-time" } else { "--tries" };
    Failure::with_help(
        format!("found {found} of {}: {}", count(args.count, "level"), hunt.summary()),
        format!("loosen the filters, change the shape, or raise {advice}"),
    )
    .report();
    Ok(Exit::Undecided)
}

/// Prints random levels as they pass the filter.
fn collect(
    hunt: &mut Hunt,
    solver: &mut Solver,
    args: &GenerateArgs,
    output: &mut Output,
) -> Result<(), Failure> {
    let meter = Meter::start();
    while output.count() < args.count && hunt.goes_on() {
        meter.show(|| {
            format!("{} of {} found · {} tried", output.count(), args.count, grouped(hunt.tries()))
        });
        let batch = hunt.batch();
        let answers = hunt.solve(solver, batch.iter().map(|it| it.level.clone()).collect());
        for (candidate, answer) in batch.into_iter().zip(answers) {
            let Some(answer) = answer.filter(|_| output.count() < args.count) else { continue };
            match args.filter.accepts(&candidate.level, answer, solver) {
                Some(true) => output.add(candidate.draft.sketch, answer)?,
                Some(false) => continue,
                None => return Ok(()),
            }
            hunt.note_find();
        }
    }
    Ok(())
}
