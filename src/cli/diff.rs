//! `puzzle-run diff`: finds a small level on which two specs disagree.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use puzzle_run::workbench::diff::{Comparison, Difference};
use puzzle_run::workbench::render::words::count;
use puzzle_run::workbench::sample::Hunt;
use puzzle_run::{Puzzle, printable};

use super::args::{EngineArgs, LevelArgs, LimitArgs, SpecArgs, whole_number};
use super::exit::{Exit, Failure, print_diagnostics};
use super::progress::Meter;
use super::sample::{SampleArgs, check_soundness};
use super::{console, interrupt, json, load, reporting_bugs};

const USUAL_TRIES: u64 = 20_000;

#[derive(Args)]
#[command(mut_arg("max_time", |arg| arg.help("End the whole run after this long")))]
pub struct DiffArgs {
    #[command(flatten)]
    spec: SpecArgs,
    /// The spec to compare it with
    #[arg(value_hint = ValueHint::FilePath)]
    other: PathBuf,
    #[command(flatten)]
    levels: LevelArgs,
    /// How many random levels to try [default: 20000, or fewer if they are large]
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
    let puzzles = args.puzzles()?;
    let first = &puzzles[0];
    let models = args.shape.models(first, &args.levels)?;
    let mut sampler = args.shape.sampler(first, &models, &args.spec.params)?;
    if args.shape.is_open() {
        sampler.add_small_boards();
    }
    let options = args.engine.options(&args.limits);
    let flow = interrupt::flow_for(options.limits.time);
    let hunt = Hunt::new(first, args.judge, sampler, args.tries, USUAL_TRIES, flow);
    let solvers = puzzles.each_ref().map(|puzzle| reporting_bugs(hunt.solver(puzzle, options)));
    let mut comparison = Comparison { puzzles: &puzzles, solvers, hunt, compared: 0 };
    let meter = Meter::start();
    let Some(difference) = comparison.smallest_difference(&models, &|text| meter.show(text)) else {
        return args.print_agreement(&comparison);
    };
    args.print_difference(first, difference)?;
    Ok(Exit::Mismatch)
}

impl DiffArgs {
    fn puzzles(&self) -> Result<[Puzzle; 2], Failure> {
        let first = load::puzzle(&self.spec)?;
        let second = load::spec(&self.other)?;
        print_diagnostics(second.warnings());
        let settings = self.spec.params.settings.iter();
        let second = settings.fold(second, |puzzle, (name, value)| {
            puzzle.with_param(name, *value).unwrap_or(puzzle)
        });
        Ok([first, second])
    }

    fn print_difference(
        &self,
        puzzle: &Puzzle,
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
        for (path, answer) in [&self.spec.spec, &self.other].into_iter().zip(answers) {
            console::message(&format!("{}: {answer}\n", printable(&path.to_string_lossy())));
        }
        Ok(())
    }

    fn print_agreement(&self, comparison: &Comparison) -> Result<Exit, Failure> {
        check_soundness(&comparison.hunt)?;
        let summary = comparison.hunt.summary();
        if comparison.compared == 0 {
            Failure::new(format!("no level was decided by both specs: {summary}")).report();
            return Ok(Exit::Undecided);
        }
        if self.json {
            console::print(&json::agreement(comparison.compared));
        } else {
            console::print(&format!("No difference on {}.\n", count(comparison.compared, "level")));
        }
        console::message(&format!("{}\n", printable(&summary)));
        Ok(Exit::Success)
    }
}
