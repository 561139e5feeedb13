//! `puzzle-run diff`: finds a small level on which two specs disagree, or a spec and a program.

mod against;
mod command;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueHint};
use puzzle_run::workbench::diff::{Comparison, Difference};
use puzzle_run::workbench::render::words::count;
use puzzle_run::workbench::sample::Hunt;
use puzzle_run::{Puzzle, printable};

use super::args::{EngineArgs, LevelArgs, LimitArgs, SpecArgs, seconds, whole_number};
use super::exit::{Exit, Failure};
use super::progress::Meter;
use super::sample::{SampleArgs, check_soundness, other_spec};
use super::{console, interrupt, json, load, reporting_bugs};

const USUAL_TRIES: u64 = 20_000;

#[derive(Args)]
#[command(mut_arg("max_time", |arg| arg.help("End the whole run after this long")))]
pub struct DiffArgs {
    #[command(flatten)]
    spec: SpecArgs,
    /// The spec to compare it with
    #[arg(value_hint = ValueHint::FilePath, required_unless_present = "against")]
    other: Option<PathBuf>,
    /// Compare it with a shell command that reads the spec's `input` and should print its `output`
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString, conflicts_with = "other")]
    against: Option<String>,
    /// How long that command may take on one input
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds, conflicts_with = "other")]
    timeout: Duration,
    #[command(flatten)]
    levels: LevelArgs,
    /// How many random levels to try [default: 20000, 1000 with --against, or fewer if they are
    /// large]
    #[arg(long, visible_alias = "count", value_name = "N", value_parser = whole_number)]
    tries: Option<u64>,
    /// Print the level in the first spec's `input` format
    #[arg(long)]
    judge: bool,
    /// Print the result as a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    shape: SampleArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(args: &DiffArgs) -> Result<Exit, Failure> {
    match (&args.other, &args.against) {
        (Some(other), _) => compare_specs(args, other),
        (None, line) => against::run(args, line.as_deref().expect("one of the two is required")),
    }
}

fn compare_specs(args: &DiffArgs, other: &Path) -> Result<Exit, Failure> {
    let puzzles = args.puzzles(other)?;
    let first = &puzzles[0];
    if puzzles.iter().all(Puzzle::has_only_output) {
        return Err(Failure::with_help(
            "neither spec has a `win`, so there are no costs to compare",
            "compare their outputs with `--against 'puzzle-run OTHER --judge'`",
        ));
    }
    let models = args.shape.models(first, &args.levels)?;
    let mut sampler = args.shape.sampler(first, &models, &args.spec.params)?;
    if args.shape.is_open() {
        sampler.add_small_boards();
    }
    let mut options = args.engine.options(&args.limits);
    options.paths = false;
    let flow = interrupt::flow_for(options.limits.time);
    let hunt = Hunt::new(first, args.judge, sampler, args.tries, USUAL_TRIES, flow);
    let solvers = puzzles.each_ref().map(|puzzle| reporting_bugs(hunt.solver(puzzle, options)));
    let mut comparison = Comparison { puzzles: &puzzles, solvers, hunt, compared: 0 };
    let meter = Meter::start();
    let Some(difference) = comparison.smallest_difference(&models, &|text| meter.show(text)) else {
        return args.print_agreement(&comparison.hunt, comparison.compared);
    };
    args.print_difference(first, other, difference)?;
    Ok(Exit::Mismatch)
}

impl DiffArgs {
    fn puzzles(&self, other: &Path) -> Result<[Puzzle; 2], Failure> {
        let first = load::puzzle(&self.spec)?;
        Ok([first, other_spec(other, &self.spec.params)?])
    }

    fn print_difference(
        &self,
        puzzle: &Puzzle,
        other: &Path,
        (sketch, answers): Difference,
    ) -> Result<(), Failure> {
        let text = match self.judge {
            true => puzzle.write_cases(&[sketch])?,
            false => puzzle.write_level(
                &sketch,
                &format!("The specs disagree, {} against {}", answers[0], answers[1]),
            ),
        };
        if self.json {
            console::print(&json::difference(&text, answers));
            return Ok(());
        }
        console::print(&text);
        console::message("\n");
        for (path, answer) in [&*self.spec.spec, other].into_iter().zip(answers) {
            console::message(&format!("{}: {answer}\n", printable(&path.to_string_lossy())));
        }
        Ok(())
    }

    fn print_agreement(&self, hunt: &Hunt, compared: u64) -> Result<Exit, Failure> {
        check_soundness(hunt)?;
        let summary = hunt.summary();
        if compared == 0 {
            let both = if self.other.is_some() { "both specs" } else { "the spec and the command" };
            Failure::new(format!("no level was decided by {both}: {summary}")).report();
            return Ok(Exit::Undecided);
        }
        if self.json {
            console::print(&json::agreement(compared));
        } else {
            console::print(&format!("No difference on {}.\n", count(compared, "level")));
        }
        console::message(&format!("{}\n", printable(&summary)));
        Ok(Exit::Success)
    }
}
