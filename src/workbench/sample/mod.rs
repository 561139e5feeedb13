//! Random levels for any puzzle, which `generate` and `diff` try one after another.
//!
//! The levels and their order depend on nothing but the spec, the recipe and the seed.

mod amount;
mod answer;
mod canvas;
mod dice;
mod draft;
mod hunt;
mod legend;
mod lists;
mod plan;
mod recipe;
mod shrink;

use super::grid::Grid;
use crate::{Level, Puzzle, Sketch, Symbol};
pub use amount::{Amount, Named, Span};
pub use answer::Answer;
use dice::Dice;
pub use draft::Draft;
pub use hunt::{Candidate, Hunt, level_of};
pub use legend::{GAP, Legend};
use plan::Plan;
pub use recipe::Recipe;
pub use shrink::shrink;

/// Where boards come from.
enum Source {
    Like(Draft),
    Plan(Plan),
    /// Small boards with anything on them.
    Any,
    /// A blank board of this size, or of the size that the spec computes, or none.
    Blank(Option<Grid>),
}

pub struct Sampler {
    legend: Legend,
    thin_walls: bool,
    /// At least one. Each level comes from one of them, picked at random.
    sources: Vec<Source>,
    varied: Vec<(String, Span)>,
    /// In a puzzle with lists or text, each level takes all its params from one of these.
    models: Vec<Sketch>,
    /// The lists whose numbers are rolled, and not shuffled.
    varied_lists: Vec<(String, Span)>,
    dice: Dice,
}

impl Sampler {
    /// Makes small boards with anything on them as often as all its other boards together.
    pub fn add_small_boards(&mut self) {
        if !self.legend.glyphs.is_empty() {
            let others = self.sources.len();
            self.sources.resize_with(2 * others, || Source::Any);
        }
    }

    /// The next level, unless what was rolled does not fit on its board.
    fn sample(&mut self) -> Option<Draft> {
        let Self { legend, dice, .. } = self;
        let mut draft = match dice.pick(&self.sources)? {
            Source::Like(model) => model.shuffled(legend, dice),
            Source::Plan(plan) => plan.sample(legend, dice)?,
            Source::Any => Plan::any(legend, self.thin_walls, dice).sample(legend, dice)?,
            Source::Blank(size) => {
                Draft { sketch: size.map(Grid::blank).unwrap_or_default(), fixed: Vec::new() }
            }
        };
        if let Some(model) = dice.pick(&self.models) {
            let span = |name| {
                self.varied_lists.iter().find(|(list, _)| list == name).map(|&(_, span)| span)
            };
            let data = model
                .data
                .iter()
                .map(|(name, json)| (name.clone(), lists::shuffled(json, span(name), dice)));
            (draft.sketch.params, draft.sketch.data) = (model.params.clone(), data.collect());
        }
        draft
            .sketch
            .params
            .extend(self.varied.iter().map(|(name, span)| (name.clone(), span.roll(dice))));
        Some(draft)
    }

    /// A level that differs from this one in a few places.
    fn nudge(&mut self, draft: &Draft) -> Draft {
        let Self { legend, dice, varied, .. } = self;
        (0..=dice.below(3)).fold(draft.clone(), |mut draft, _| {
            let boards = usize::from(!draft.sketch.cells.is_empty());
            match varied.get(dice.below((varied.len() + 3 * boards).max(1))) {
                Some((name, span)) => draft.sketch.params.extend([(name.clone(), span.roll(dice))]),
                None => draft = draft.nudged(legend, dice),
            }
            for json in draft.sketch.data.values_mut() {
                *json = lists::shuffled(json, None, dice);
            }
            draft
        })
    }
}

impl Source {
    fn like(puzzle: &Puzzle, level: &Level, kept: &[Symbol], legend: &Legend) -> Self {
        let mut sketch = puzzle.sketch(level);
        // A level file has no place for params, so a level is judged as it will be read: without.
        sketch.params.clear();
        sketch.data.clear();
        Self::Like(Draft::like(sketch, kept, legend))
    }
}
