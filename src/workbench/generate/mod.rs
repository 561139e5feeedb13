//! Finds new levels that pass a filter.

mod climb;
mod filter;
mod minimal;
mod ramp;

use super::StatusLine;
use super::render::words::grouped;
use super::sample::{Answer, Candidate, Hunt};
use crate::{Count, Difficulty, Explored, Level, Puzzle, Sketch, Solver};
pub use filter::{Filter, Rival, parts_of};
pub use ramp::Ramp;

/// How many moves from its cost a level might as well be, if it fails with one rival.
const RIVAL_SHORTFALL: u64 = 3;

pub struct Generator<'a> {
    pub puzzle: &'a Puzzle,
    pub hunt: Hunt,
    pub solver: Solver,
    pub filter: Filter,
    /// If levels are to be minimal: a solver that gives `Report::choices`.
    pub pathfinder: Option<Solver>,
    /// Whether levels come with their difficulty.
    pub measures: bool,
    pub status: StatusLine<'a>,
}

pub struct Found {
    pub sketch: Sketch,
    pub answer: Answer,
    pub difficulty: Option<Difficulty>,
}

impl Found {
    /// As [`Puzzle::write_level`], with the answer that is to be expected.
    pub fn write(&self, puzzle: &Puzzle, name: &str) -> String {
        let (text, expected) = (puzzle.write_level(&self.sketch, name), self.answer.as_expected());
        let (title, rest) = text.split_once('\n').unwrap_or((&text, ""));
        match title.strip_suffix(" \"\"\"") {
            _ if puzzle.has_only_output() => text.clone(),
            _ if !title.starts_with("level ") => format!("{title}\nExpect: {expected}\n{rest}"),
            Some(header) => format!("{header} expect {expected} \"\"\"\n{rest}"),
            None => format!("{title} expect {expected}\n{rest}"),
        }
    }
}

impl Generator<'_> {
    /// Hands random levels to `each` as they pass the filter, at most `count` of them.
    pub fn random<E>(
        &mut self,
        count: u64,
        mut each: impl FnMut(Found) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut found = 0;
        while found < count && self.hunt.goes_on() {
            self.show_progress(found, count);
            for (candidate, answer) in self.random_batch() {
                if found < count
                    && let Some(level) = self.accept(&candidate, answer)
                {
                    each(level)?;
                    found += 1;
                }
            }
        }
        Ok(())
    }

    fn show_progress(&self, found: u64, count: u64) {
        (self.status)(&|| {
            format!("{found} of {count} found · {} tried", grouped(self.hunt.tries()))
        });
    }

    fn random_batch(&mut self) -> Vec<(Candidate, Answer)> {
        let batch = self.hunt.batch();
        let levels = batch.iter().map(|it| it.level.clone()).collect();
        let answers = self.hunt.solve(&mut self.solver, levels);
        batch.into_iter().zip(answers).filter_map(|(it, answer)| Some((it, answer?))).collect()
    }

    /// The level as it is to be printed, if it passes the filter.
    fn accept(&mut self, candidate: &Candidate, answer: Answer) -> Option<Found> {
        self.passes(&candidate.level, answer).then_some(())?;
        let (sketch, level, answer) = match self.pathfinder {
            Some(_) => self.minimal(candidate)?,
            None => (candidate.draft.sketch.clone(), candidate.level.clone(), answer),
        };
        let difficulty = match self.measures.then(|| self.solver.difficulty(&level)) {
            Some(Ok(Explored::Done(difficulty))) => difficulty,
            Some(_) => return None,
            None => None,
        };
        self.hunt.note_find();
        Some(Found { sketch, answer, difficulty })
    }

    fn passes(&mut self, level: &Level, answer: Answer) -> bool {
        self.filter.allows(answer) && self.shortfall(level, answer, 0).is_some()
    }

    /// How far a level is from passing the filter, its cost aside. There is no answer if that is more
    /// than `most`, or cannot be told.
    fn shortfall(&mut self, level: &Level, answer: Answer, most: u64) -> Option<u64> {
        let mut room = most;
        for rival in &mut self.filter.rivals {
            let theirs = rival.puzzle.level(&self.puzzle.sketch(level));
            let theirs = theirs.map_err(|why| self.hunt.reject(why)).ok()?;
            let theirs = self.hunt.solve(&mut rival.solver, vec![theirs]).pop()??;
            if !rival.is_met(answer, theirs) {
                room = room.checked_sub(RIVAL_SHORTFALL)?;
            }
        }
        if self.filter.unique {
            let Ok(Explored::Done(Count::Exactly(digits))) = self.solver.count_shortest(level)
            else {
                return None;
            };
            room = room.checked_sub(digits.parse().unwrap_or(u64::MAX).checked_ilog2()?.into())?;
        }
        Some(most - room)
    }
}
