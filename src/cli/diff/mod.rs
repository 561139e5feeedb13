//! `puzzle-run diff`: finds a small level on which two specs disagree.

mod shrink;

use std::path::PathBuf;

use clap::{Args, ValueHint};
use puzzle_run::{Puzzle, Sketch, Solver, printable};

use super::args::{EngineArgs, LevelArgs, LimitArgs, SpecArgs, whole_number};
use super::exit::{Exit, Failure, print_diagnostics};
use super::progress::Meter;
use super::render::json::Object;
use super::render::words::{count, grouped};
use super::sample::{Answer, Hunt, Legend, SampleArgs, level_of};
use super::{console, load};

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

/// A level with each spec's answer.
type Difference = (Sketch, [Answer; 2]);

pub fn run(args: &DiffArgs) -> Result<Exit, Failure> {
    let puzzles = args.puzzles()?;
    let first = &puzzles[0];
    let models = args.shape.models(first, &args.levels)?;
    let mut sampler = args.shape.sampler(first, &models, &args.spec.params)?;
    if args.shape.is_open() {
        sampler.add_small_boards();
    }
    let mut hunt = Hunt::new(first, args.judge, sampler, args.tries, USUAL_TRIES);
    let solvers =
        puzzles.each_ref().map(|puzzle| hunt.solver(puzzle, args.engine.options(&args.limits)));
    let mut duel = Duel { puzzles: &puzzles, judge: args.judge, solvers, hunt, compared: 0 };

    let meter = Meter::start();
    let mut found = duel.first_difference(models.iter().map(|level| first.sketch(level)).collect());
    while found.is_none() && duel.hunt.goes_on() {
        meter.show(|| format!("{} agree", grouped(duel.compared)));
        let batch = duel.hunt.batch();
        found = duel.first_difference(batch.into_iter().map(|it| it.draft.sketch).collect());
    }
    let Some((sketch, mut answers)) = found else { return args.print_agreement(&duel) };
    let sketch = shrink::shrink(sketch, &Legend::of(first), |sketch| {
        meter.show(|| format!("shrinking · {} by {}", sketch.rows, sketch.cols));
        let found =
            (!duel.hunt.is_cut_short()).then(|| duel.first_difference(vec![sketch.clone()]));
        Some(found?.map(|difference| answers = difference.1).is_some())
    });
    args.print_difference(first, (sketch, answers))?;
    Ok(Exit::Mismatch)
}

struct Duel<'a> {
    puzzles: &'a [Puzzle; 2],
    judge: bool,
    solvers: [Solver; 2],
    hunt: Hunt,
    /// The levels that both specs have decided.
    compared: u64,
}

impl Duel<'_> {
    fn first_difference(&mut self, sketches: Vec<Sketch>) -> Option<Difference> {
        let mut readable = Vec::new();
        let mut levels = [Vec::new(), Vec::new()];
        for sketch in sketches {
            match self.puzzles.each_ref().map(|puzzle| level_of(puzzle, &sketch, self.judge)) {
                [Ok(first), Ok(second)] => {
                    readable.push(sketch);
                    levels[0].push(first);
                    levels[1].push(second);
                }
                [Err(why), _] | [_, Err(why)] => self.hunt.reject(why),
            }
        }
        let [firsts, seconds] = [0, 1].map(|side| {
            self.hunt.solve(&mut self.solvers[side], std::mem::take(&mut levels[side]))
        });
        let answers = firsts.into_iter().zip(seconds);
        (readable.into_iter().zip(answers))
            .filter_map(|(sketch, (first, second))| Some((sketch, [first?, second?])))
            .inspect(|_| self.compared += 1)
            .find(|(_, [first, second])| first.cost() != second.cost())
    }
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
            let object = Object::new().with("status", "different").with("text", text);
            console::print(&object.with("costs", answers.map(Answer::cost).as_slice()).line());
            return Ok(());
        }
        console::print(&text);
        console::message("\n");
        for (path, answer) in [&self.spec.spec, &self.other].into_iter().zip(answers) {
            console::message(&format!("{}: {answer}\n", printable(&path.to_string_lossy())));
        }
        Ok(())
    }

    fn print_agreement(&self, duel: &Duel) -> Result<Exit, Failure> {
        duel.hunt.check_soundness()?;
        let summary = duel.hunt.summary();
        if duel.compared == 0 {
            Failure::new(format!("no level was decided by both specs: {summary}")).report();
            return Ok(Exit::Undecided);
        }
        if self.json {
            console::print(
                &Object::new().with("status", "same").with("compared", duel.compared).line(),
            );
        } else {
            console::print(&format!("No difference on {}.\n", count(duel.compared, "level")));
        }
        console::message(&format!("{}\n", printable(&summary)));
        Ok(Exit::Success)
    }
}
