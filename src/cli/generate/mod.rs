//! `puzzle-run generate`: prints new levels that pass the filters.

mod output;

use std::time::Duration;

use clap::Args;
use puzzle_run::workbench::StatusLine;
use puzzle_run::workbench::generate::{self, Filter};
use puzzle_run::workbench::render::words::count;
use puzzle_run::workbench::sample::Hunt;

use super::args::{EngineArgs, LevelArgs, LimitArgs, SpecArgs, whole_number};
use super::exit::{Exit, Failure};
use super::progress::Meter;
use super::sample::{SampleArgs, check_soundness};
use super::{interrupt, load, reporting_bugs};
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
    filter: FilterArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
struct FilterArgs {
    /// Only levels that cost at least this [default: any that takes a move]
    #[arg(long, value_name = "N", value_parser = whole_number)]
    min_cost: Option<u64>,
    /// Only levels that cost at most this
    #[arg(long, value_name = "N", value_parser = whole_number)]
    max_cost: Option<u64>,
    /// Only levels with just one shortest solution
    #[arg(long)]
    unique: bool,
    /// Only levels that are proved to have no solution
    #[arg(long, conflicts_with_all = ["min_cost", "max_cost", "unique"])]
    unsolvable: bool,
}

pub fn run(args: &GenerateArgs) -> Result<Exit, Failure> {
    let FilterArgs { min_cost, max_cost, unique, unsolvable } = args.filter;
    let filter = Filter { min_cost, max_cost, unique, unsolvable };
    filter.check()?;
    let puzzle = load::puzzle(&args.spec)?;
    let models = args.shape.models(&puzzle, &args.levels)?;
    let sampler = args.shape.sampler(&puzzle, &models, &args.spec.params)?;
    let mut options = args.engine.options(&args.limits);
    options.paths = false;
    if args.hardest && args.tries.is_none() {
        options.limits.time.get_or_insert(USUAL_CLIMB);
    }
    // A climb is ended by the clock, or by `--tries`.
    let tries = args.tries.or(args.hardest.then_some(u64::MAX));
    let flow = interrupt::flow_for(options.limits.time);
    let mut hunt = Hunt::new(&puzzle, args.judge, sampler, tries, USUAL_TRIES, flow);
    models.iter().for_each(|level| hunt.exclude(level));
    let mut solver = reporting_bugs(hunt.solver(&puzzle, options));

    let mut output = Output::new(&puzzle, args);
    let meter = Meter::start();
    let status: StatusLine = &|text| meter.show(text);
    let mut add = |sketch, answer| output.add(sketch, answer);
    if args.hardest {
        for (sketch, answer) in
            generate::hardest(&mut hunt, &mut solver, &filter, args.count, status)
        {
            add(sketch, answer)?;
        }
    } else {
        generate::random(&mut hunt, &mut solver, &filter, args.count, status, add)?;
    }
    let found = output.finish()?;
    if found == args.count || interrupt::requested() {
        return Ok(Exit::Success);
    }
    check_soundness(&hunt)?;
    let advice = if hunt.is_cut_short() { "--max-time" } else { "--tries" };
    Failure::with_help(
        format!("found {found} of {}: {}", count(args.count, "level"), hunt.summary()),
        format!("loosen the filters, change the shape, or raise {advice}"),
    )
    .report();
    Ok(Exit::Undecided)
}
