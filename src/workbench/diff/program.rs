//! Finds a small input on which a program does not print what the spec's `output` does.

use super::common::Common;
use crate::workbench::StatusLine;
use crate::workbench::render::words::grouped;
use crate::workbench::sample::{Answer, Hunt, Legend, level_of, shrink};
use crate::{Level, Puzzle, Sketch, Solver};

/// How many cases make one input, where the format says that it may have several. That shows what
/// a program carries over from one to the next.
const CASES_PER_INPUT: usize = 8;
/// How many random cases show what all have in common.
const EXAMPLES: usize = 200;

/// What a program made of an input.
pub struct Reply {
    pub output: String,
    pub messages: String,
    pub ending: Ending,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Normal,
    /// With this exit code, or with none by a signal.
    Failure(Option<i32>),
    TooSlow,
    TooMuchOutput,
}

pub struct Mismatch {
    pub input: String,
    /// What the spec prints.
    pub expected: String,
    pub reply: Reply,
}

pub struct Trial<'a> {
    pub puzzle: &'a Puzzle,
    /// It writes the spec's `output`.
    pub solver: Solver,
    pub hunt: Hunt,
    /// Runs the program on an input. With no reply, the trial ends.
    pub program: &'a mut dyn FnMut(&str) -> Option<Reply>,
    /// The cases on which the two agree.
    pub compared: u64,
}

enum Outcome {
    Agreement,
    Mismatch(Mismatch),
    /// The cases cannot be written, or the spec has no answer to them.
    Void,
}

impl Trial<'_> {
    /// Tries the `models` and then random cases, and shrinks the first input that the program fails.
    pub fn smallest_mismatch(&mut self, models: &[Level], status: StatusLine) -> Option<Mismatch> {
        let models: Vec<_> = models.iter().map(|level| self.puzzle.sketch(level)).collect();
        models.iter().for_each(|model| _ = self.hunt.exclude(model));
        let mut found = self.first_mismatch(models.clone(), status)?;
        while found.is_none() && self.hunt.goes_on() {
            let batch = self.hunt.batch().into_iter().map(|it| it.draft.sketch);
            found = self.first_mismatch(batch.collect(), status)?;
        }
        let (cases, mismatch) = found?;
        let examples = [&models[..], &self.hunt.examples(EXAMPLES), &cases].concat();
        Some(self.shrunk(cases, mismatch, &examples, status))
    }

    /// The cases of the first input that the program fails, if there is one. The outer `None` ends
    /// the trial.
    fn first_mismatch(
        &mut self,
        sketches: Vec<Sketch>,
        status: StatusLine,
    ) -> Option<Option<(Vec<Sketch>, Mismatch)>> {
        let input = self.puzzle.rules().input.as_ref();
        let takes_several = input
            .is_some_and(|input| input.counted || input.until_zeros || input.sentinel.is_some());
        for cases in self.decided(sketches).chunks(if takes_several { CASES_PER_INPUT } else { 1 })
        {
            status(&|| format!("{} agree", grouped(self.compared)));
            match self.compare(cases)? {
                Outcome::Agreement => self.compared += cases.len() as u64,
                Outcome::Mismatch(mismatch) => return Some(Some((cases.to_vec(), mismatch))),
                Outcome::Void => {}
            }
        }
        Some(None)
    }

    fn decided(&mut self, sketches: Vec<Sketch>) -> Vec<Sketch> {
        let (mut readable, mut levels) = (Vec::new(), Vec::new());
        for sketch in sketches {
            match level_of(self.puzzle, &sketch, true) {
                Ok(level) => {
                    readable.push(sketch);
                    levels.push(level);
                }
                Err(why) => self.hunt.reject(why),
            }
        }
        let answers = self.hunt.solve(&mut self.solver, levels);
        readable
            .into_iter()
            .zip(answers)
            .filter_map(|(sketch, answer)| answer.map(|_| sketch))
            .collect()
    }

    /// Takes away cases, and then parts of each, while the program ends as it did.
    fn shrunk(
        &mut self,
        mut cases: Vec<Sketch>,
        mut mismatch: Mismatch,
        examples: &[Sketch],
        status: StatusLine,
    ) -> Mismatch {
        let legend = Legend::of(self.puzzle);
        let common = Common::of(examples, &legend);
        let mut still_fails = |cases: &[Sketch]| {
            status(&|| format!("shrinking · {} bytes", mismatch.input.len()));
            Some(match self.compare(cases)? {
                Outcome::Mismatch(smaller) if smaller.reply.ending == mismatch.reply.ending => {
                    mismatch = smaller;
                    true
                }
                _ => false,
            })
        };
        for at in (0..cases.len()).rev() {
            let fewer = [&cases[..at], &cases[at + 1..]].concat();
            if !fewer.is_empty() && still_fails(&fewer) == Some(true) {
                cases = fewer;
            }
        }
        for at in 0..cases.len() {
            let mut trial = cases.clone();
            cases[at] = shrink(cases[at].clone(), &legend, |smaller| {
                trial[at] = smaller.clone();
                if common.holds_for(smaller) { still_fails(&trial) } else { Some(false) }
            });
        }
        mismatch
    }

    fn compare(&mut self, cases: &[Sketch]) -> Option<Outcome> {
        if self.hunt.is_cut_short() {
            return None;
        }
        let Ok(input) = self.puzzle.write_cases(cases) else { return Some(Outcome::Void) };
        let Some(expected) = self.output(&input) else { return Some(Outcome::Void) };
        let reply = (self.program)(&input)?;
        Some(match reply.ending == Ending::Normal && lines(&reply.output).eq(lines(&expected)) {
            true => Outcome::Agreement,
            false => Outcome::Mismatch(Mismatch { input, expected, reply }),
        })
    }

    /// What `--judge` prints for an input, if it decides every case.
    fn output(&mut self, input: &str) -> Option<String> {
        let mut output = String::new();
        for (index, level) in self.puzzle.read_cases("<generated>", input.as_bytes()).enumerate() {
            let level = level.ok()?;
            let report = self.solver.solve(&level).ok()?;
            Answer::of(&report.verdict)?;
            output.extend((index > 0).then(|| self.puzzle.judge_separator()));
            let written = self.puzzle.judge_report(&level, &report, &mut output);
            written.map_err(|fault| self.hunt.reject(fault.diagnostic().clone())).ok()?;
            output.push('\n');
        }
        Some(output)
    }
}

/// As judges do, this passes over blanks at the end of a line and of the text.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_end().lines().map(str::trim_end)
}
