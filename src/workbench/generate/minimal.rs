//! `--minimal`: takes away what makes no difference to a level's solution.

use super::Generator;
use crate::workbench::replay::{self, Deed};
use crate::workbench::sample::{Answer, Candidate, Draft, Legend, level_of, shrink};
use crate::{Level, Position, Sketch, Status};

impl Generator<'_> {
    /// A level of the same size from which nothing more can go while the same moves are a shortest
    /// solution and the filter is passed. There is none if it is not new, or the hunt is cut short.
    pub(super) fn minimal(
        &mut self,
        Candidate { draft, level }: &Candidate,
    ) -> Option<(Sketch, Level, Answer)> {
        let report = self.pathfinder.as_mut()?.solve(level).ok()?;
        let mut answer = Answer::of(&report.verdict)?;
        let start = Position::start(self.puzzle, level).ok()?;
        let turns = replay::turns(&start, &report.choices);
        let solution: Vec<_> = turns.map(|turn| Deed::of(&turn.before, &turn.played)).collect();

        let mut level = level.clone();
        let sketch = shrink(draft.sketch.clone(), &Legend::of(self.puzzle), |barer| {
            let same =
                keeps_frame(draft, barer).then(|| self.with_solution(barer, answer, &solution));
            let is_same = same.flatten().map(|same| (level, answer) = same).is_some();
            (!self.hunt.is_cut_short()).then_some(is_same)
        });
        let is_new = sketch == draft.sketch || self.hunt.exclude(&sketch);
        (is_new && !self.hunt.is_cut_short()).then_some((sketch, level, answer))
    }

    fn with_solution(
        &mut self,
        sketch: &Sketch,
        answer: Answer,
        solution: &[Deed],
    ) -> Option<(Level, Answer)> {
        let level = level_of(self.puzzle, sketch, self.hunt.judge).ok()?;
        let start = Position::start(self.puzzle, &level).ok()?;
        if let Some(cost) = answer.cost() {
            let end = solution
                .iter()
                .try_fold(start, |position, deed| Some(deed.repeat(&position).ok()??.1))?;
            (end.status() == Status::Won && end.cost() == cost).then_some(())?;
        }
        let found = Answer::of(&self.solver.solve(&level).ok()?.verdict)?;
        (found.cost() == answer.cost() && self.passes(&level, found)).then_some((level, found))
    }
}

/// Whether a sketch still has the draft's size, params and fixed cells.
fn keeps_frame(Draft { sketch: old, fixed }: &Draft, new: &Sketch) -> bool {
    (old.rows, old.cols, &old.params) == (new.rows, new.cols, &new.params)
        && old
            .cells
            .iter()
            .zip(&new.cells)
            .zip(fixed)
            .all(|((old, new), fixed)| old == new || !fixed)
}
