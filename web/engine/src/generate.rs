//! `generate`, whose levels are sent to the page as they are found.

use std::convert::Infallible;
use std::str::FromStr;

use puzzle_run::workbench::generate::{Filter, Found, Generator, Ramp, Rival};
use puzzle_run::workbench::render::words::count;
use puzzle_run::workbench::sample::{Hunt, Recipe};
use puzzle_run::{Options, Puzzle, Sketch};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::solve::warning;
use crate::spec::Spec;
use crate::{Failure, Reply, host, picture};

const USUAL_TRIES: u64 = 200_000;
const MAX_COUNT: u64 = 100;

/// The options of the command. Text is as that takes it, and is empty for one that is not given.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Order {
    seed: u64,
    count: u64,
    seconds: f64,
    like: Option<usize>,
    keep: String,
    size: String,
    border: String,
    place: String,
    walls: String,
    vary: String,
    min_cost: Option<u64>,
    max_cost: Option<u64>,
    unique: bool,
    unsolvable: bool,
    needs: Vec<String>,
    /// The text of another spec.
    differs_from: Option<String>,
    ramp: String,
    hardest: bool,
    minimal: bool,
    by_difficulty: bool,
}

/// Tells the page of the levels so far, each time that they have changed.
struct Display<'a> {
    spec: &'a Spec,
    puzzle: &'a Puzzle,
    seed: u64,
    shown: Vec<Sketch>,
}

pub fn generate(spec: &Spec, order: &Order) -> Reply {
    host::allow(Some(order.seconds));
    if order.count > MAX_COUNT {
        return Err(Failure(format!("the studio makes at most {MAX_COUNT} levels at a time")));
    }
    let (puzzle, mut options) = (spec.puzzle()?, spec.options);
    let ramp = one("ramp", &order.ramp)?.map(|costs| Ramp::new(costs, order.count)).transpose()?;
    let hunt = order.hunt(spec)?;
    options.paths = false;
    let solver = |puzzle: &Puzzle, options: Options| warning(hunt.solver(puzzle, options));
    let (min_cost, max_cost) = (order.min_cost.or(ramp.as_ref().map(|_| 0)), order.max_cost);
    let (unique, unsolvable, rivals) = (order.unique, order.unsolvable, Vec::new());
    let mut filter = Filter { min_cost, max_cost, unique, unsolvable, rivals };
    filter.check()?;
    if let Some(text) = &order.differs_from {
        let other = Puzzle::parse("the other spec", text).map_err(|it| Failure(it.to_string()))?;
        filter.rivals.push(Rival::differing(other, |puzzle| solver(puzzle, options)));
    }
    for name in &order.needs {
        filter.rivals.push(Rival::needing(puzzle, name, |puzzle| solver(puzzle, options))?);
    }
    let mut with_paths = options;
    (with_paths.paths, with_paths.choices) = (true, true);
    let mut generator = Generator {
        puzzle,
        solver: solver(puzzle, options),
        filter,
        pathfinder: order.minimal.then(|| solver(puzzle, with_paths)),
        measures: order.by_difficulty,
        status: &|text| {
            if host::is_report_due() {
                host::tell(json!({ "status": text() }));
            }
        },
        hunt,
    };

    let mut display = Display { spec, puzzle, seed: order.seed, shown: Vec::new() };
    let mut found = Vec::new();
    match ramp {
        Some(ramp) => found = generator.ramp(ramp, |so_far| display.show(so_far)),
        None if order.hardest => found = generator.hardest(order.count, |it| display.show(it)),
        None => {
            let Ok(()) = generator.random::<Infallible>(order.count, |level| {
                found.push(level);
                display.show(found.iter().collect());
                Ok(())
            });
        }
    }
    host::allow(None);
    display.shown.clear();
    display.show(found.iter().collect());
    if let Some((tried, last)) = generator.hunt.only_unsound() {
        let tried = count(tried, "level");
        return Err(Failure(format!("none of {tried} could be played: {}", last.message())));
    }
    Ok(format!("found {} of {}: {}", found.len(), order.count, generator.hunt.summary()).into())
}

impl Order {
    fn hunt(&self, spec: &Spec) -> Result<Hunt, Failure> {
        let (puzzle, size) = (spec.puzzle()?, one("size", &self.size)?);
        let models = match self.like {
            _ if size.is_some() => &[],
            Some(level) => std::slice::from_ref(spec.level(level)?),
            None => puzzle.levels(),
        };
        let recipe = Recipe {
            seed: self.seed,
            keep: &self.keep.split_whitespace().map(String::from).collect::<Vec<_>>(),
            size,
            border: Some(self.border.as_str()).filter(|glyph| !glyph.is_empty()),
            place: &several("place", &self.place)?,
            walls: one("walls", &self.walls)?,
            vary: &several("vary", &self.vary)?,
            params: &[],
        };
        // A climb is ended by the clock.
        let (sampler, tries) = (recipe.sampler(puzzle, models)?, self.hardest.then_some(u64::MAX));
        let mut hunt = Hunt::new(puzzle, false, sampler, tries, USUAL_TRIES, host::flow);
        puzzle.levels().iter().for_each(|level| _ = hunt.exclude(&puzzle.sketch(level)));
        Ok(hunt)
    }
}

impl Display<'_> {
    fn show(&mut self, mut levels: Vec<&Found>) {
        levels.sort_by_key(|found| found.difficulty);
        if levels.iter().map(|found| &found.sketch).eq(&self.shown) {
            return;
        }
        self.shown = levels.iter().map(|found| found.sketch.clone()).collect();
        let Self { spec, puzzle, seed, .. } = *self;
        let entry = |(Found { sketch, answer, difficulty }, number): (&Found, u64)| {
            let (name, expect) = (format!("Seed {seed} no. {number}"), answer.as_expected());
            let level = puzzle.level(sketch).ok();
            json!({
                "svg": level.and_then(|level| picture::of_level(spec, puzzle, &level).ok()),
                "answer": answer.to_string(),
                "difficulty": difficulty.map(|it| it.to_string()),
                "params": sketch.params,
                "text": puzzle.declare_level(sketch, &name, Some(&expect)),
            })
        };
        host::tell(json!({ "levels": levels.into_iter().zip(1..).map(entry).collect::<Value>() }));
    }
}

fn one<T: FromStr<Err = String>>(field: &str, text: &str) -> Result<Option<T>, Failure> {
    let parsed = Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose();
    parsed.map_err(|why| Failure(format!("`{field}` cannot be `{text}`: {why}")))
}

fn several<T: FromStr<Err = String>>(field: &str, text: &str) -> Result<Vec<T>, Failure> {
    text.split_whitespace().filter_map(|word| one(field, word).transpose()).collect()
}
