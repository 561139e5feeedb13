//! `puzzle-run generate`: prints new levels that pass the filters.

mod output;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum, ValueHint};
use puzzle_run::workbench::generate::{Filter, Generator, Ramp, Rival};
use puzzle_run::workbench::render::words::count;
use puzzle_run::workbench::sample::{Hunt, Span};
use puzzle_run::{Options, Puzzle, Solver};

use super::args::{EngineArgs, LevelArgs, LimitArgs, SpecArgs, whole_number};
use super::exit::{Exit, Failure};
use super::progress::Meter;
use super::sample::{SampleArgs, check_soundness, other_spec};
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
    /// Make the levels rise evenly in cost over this range, climbing where chance is not enough
    #[arg(long, value_name = "A..B", conflicts_with_all = ["hardest", "unsolvable", "min_cost", "max_cost"])]
    ramp: Option<Span>,
    /// Take away whatever makes no difference to a level's solution
    #[arg(long, conflicts_with = "unsolvable")]
    minimal: bool,
    /// Print the levels in rising order of this
    #[arg(long, value_enum, value_name = "MEASURE", conflicts_with = "unsolvable")]
    sort: Option<Measure>,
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
    #[arg(long, conflicts_with_all = ["min_cost", "max_cost", "unique", "needs"])]
    unsolvable: bool,
    /// Only levels whose least cost is another under this spec; may be repeated
    #[arg(long, value_name = "OTHER", value_hint = ValueHint::FilePath)]
    differs_from: Vec<PathBuf>,
    /// Only levels that cannot be won unless this move or rule takes effect; may be repeated
    #[arg(long, value_name = "NAME")]
    needs: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Measure {
    /// The least cost
    Cost,
    /// The luck that it takes to play a shortest solution blind, as `explore` gives it
    Difficulty,
}

pub fn run(args: &GenerateArgs) -> Result<Exit, Failure> {
    let ramp = args.ramp.map(|costs| Ramp::new(costs, args.count)).transpose()?;
    let puzzle = load::puzzle(&args.spec)?;
    let models = args.shape.models(&puzzle, &args.levels)?;
    let sampler = args.shape.sampler(&puzzle, &models, &args.spec.params)?;
    let mut options = args.engine.options(&args.limits);
    (options.paths, options.output) = (false, puzzle.has_only_output());
    if args.hardest && args.tries.is_none() {
        options.limits.time.get_or_insert(USUAL_CLIMB);
    }
    // A climb is ended by the clock, or by `--tries`.
    let tries = args.tries.or(args.hardest.then_some(u64::MAX));
    let flow = interrupt::flow_for(options.limits.time);
    let mut hunt = Hunt::new(&puzzle, args.judge, sampler, tries, USUAL_TRIES, flow);
    models.iter().for_each(|level| _ = hunt.exclude(&puzzle.sketch(level)));
    let solver = |puzzle: &Puzzle, options: Options| reporting_bugs(hunt.solver(puzzle, options));
    let mut with_paths = options;
    (with_paths.paths, with_paths.choices) = (true, true);
    let meter = Meter::start();
    let mut generator = Generator {
        puzzle: &puzzle,
        solver: solver(&puzzle, options),
        filter: args.filter(&puzzle, |puzzle| solver(puzzle, options))?,
        pathfinder: args.minimal.then(|| solver(&puzzle, with_paths)),
        measures: args.sort == Some(Measure::Difficulty),
        status: &|text| meter.show(text),
        hunt,
    };

    let mut output = Output::new(&puzzle, args);
    match ramp {
        Some(ramp) => generator.ramp(ramp, |_| {}).into_iter().try_for_each(|it| output.add(it))?,
        None if args.hardest => {
            generator.hardest(args.count, |_| {}).into_iter().try_for_each(|it| output.add(it))?
        }
        None => generator.random(args.count, |found| output.add(found))?,
    }
    let (found, hunt) = (output.finish()?, generator.hunt);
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

impl GenerateArgs {
    fn filter(
        &self,
        puzzle: &Puzzle,
        solver: impl Fn(&Puzzle) -> Solver,
    ) -> Result<Filter, Failure> {
        let FilterArgs { mut min_cost, max_cost, unique, unsolvable, ref differs_from, ref needs } =
            self.filter;
        min_cost = min_cost.or(self.ramp.map(|_| 0));
        // With nothing to win, any level will do, unless a solution is asked for.
        let asks_solution = min_cost.or(max_cost).is_some() || unique || self.minimal;
        let unsolvable = unsolvable || puzzle.has_only_output() && !asks_solution;
        let mut filter = Filter { min_cost, max_cost, unique, unsolvable, rivals: Vec::new() };
        filter.check()?;
        for path in differs_from {
            filter.rivals.push(Rival::differing(other_spec(path, &self.spec.params)?, &solver));
        }
        for name in needs {
            filter.rivals.push(Rival::needing(puzzle, name, &solver)?);
        }
        Ok(filter)
    }
}
