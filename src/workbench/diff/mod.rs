//! Finds a small level on which two specs disagree, or a spec and a program.

mod common;
mod program;

use super::StatusLine;
use super::render::words::grouped;
use super::sample::{Answer, Hunt, Legend, level_of, shrink};
use crate::{Level, Puzzle, Sketch, Solver};
pub use program::{Ending, Mismatch, Reply, Trial};

/// A level with each spec's answer.
pub type Difference = (Sketch, [Answer; 2]);

pub struct Comparison<'a> {
    pub puzzles: &'a [Puzzle; 2],
    pub solvers: [Solver; 2],
    /// It gives levels of the first puzzle.
    pub hunt: Hunt,
    /// The levels that both specs have decided.
    pub compared: u64,
}

impl Comparison<'_> {
    /// Tries the `models` and then random levels, and shrinks the first on which the specs differ.
    pub fn smallest_difference(
        &mut self,
        models: &[Level],
        status: StatusLine,
    ) -> Option<Difference> {
        let first = &self.puzzles[0];
        let mut found = self.first_difference(models.iter().map(|it| first.sketch(it)).collect());
        while found.is_none() && self.hunt.goes_on() {
            status(&|| format!("{} agree", grouped(self.compared)));
            let batch = self.hunt.batch();
            found = self.first_difference(batch.into_iter().map(|it| it.draft.sketch).collect());
        }
        let (sketch, mut answers) = found?;
        let sketch = shrink(sketch, &Legend::of(first), |sketch| {
            status(&|| format!("shrinking · {} by {}", sketch.rows, sketch.cols));
            let found =
                (!self.hunt.is_cut_short()).then(|| self.first_difference(vec![sketch.clone()]));
            Some(found?.map(|difference| answers = difference.1).is_some())
        });
        Some((sketch, answers))
    }

    fn first_difference(&mut self, sketches: Vec<Sketch>) -> Option<Difference> {
        let mut readable = Vec::new();
        let mut levels = [Vec::new(), Vec::new()];
        for sketch in sketches {
            match self.puzzles.each_ref().map(|puzzle| level_of(puzzle, &sketch, self.hunt.judge)) {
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
