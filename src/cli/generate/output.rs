//! Prints generated levels.

use puzzle_run::workbench::generate::Found;
use puzzle_run::{Puzzle, Sketch};

use super::{GenerateArgs, Measure};
use crate::cli::exit::Failure;
use crate::cli::{console, json};

pub struct Output<'a> {
    puzzle: &'a Puzzle,
    args: &'a GenerateArgs,
    count: u64,
    /// The levels that wait to be sorted.
    unsorted: Vec<Found>,
    /// A judge's input may open with the number of cases, so they wait for the end.
    cases: Vec<Sketch>,
    has_declarations: bool,
}

impl<'a> Output<'a> {
    pub fn new(puzzle: &'a Puzzle, args: &'a GenerateArgs) -> Self {
        Self {
            puzzle,
            args,
            count: 0,
            unsorted: Vec::new(),
            cases: Vec::new(),
            has_declarations: false,
        }
    }

    pub fn add(&mut self, found: Found) -> Result<(), Failure> {
        if self.args.sort.is_none() {
            return self.print(found);
        }
        self.unsorted.push(found);
        Ok(())
    }

    fn print(&mut self, found: Found) -> Result<(), Failure> {
        self.count += 1;
        let mut name = format!("Seed {} no. {}", self.args.shape.seed, self.count);
        name.extend((!self.puzzle.has_only_output()).then(|| format!(", {}", found.answer)));
        name.extend(found.difficulty.map(|difficulty| format!(", {difficulty}")));
        let entry = found.write(self.puzzle, &name);
        let Found { sketch, answer, .. } = found;
        if self.args.json {
            let text = match self.args.judge {
                true => self.puzzle.write_cases(&[sketch])?,
                false => entry,
            };
            console::print(&json::generated(&name, answer, &text));
        } else if self.args.judge {
            self.cases.push(sketch);
        } else {
            self.has_declarations |=
                !sketch.params.is_empty() || !sketch.data.is_empty() || sketch.cells.is_empty();
            let gap = if self.count > 1 && !sketch.cells.is_empty() { "\n" } else { "" };
            console::print(&format!("{gap}{entry}"));
        }
        Ok(())
    }

    /// Prints what has waited, and gives the number of levels in all.
    pub fn finish(mut self) -> Result<u64, Failure> {
        let mut waiting = std::mem::take(&mut self.unsorted);
        waiting.sort_by_key(|found| found.answer.cost());
        if self.args.sort == Some(Measure::Difficulty) {
            waiting.sort_by_key(|found| found.difficulty);
        }
        waiting.into_iter().try_for_each(|found| self.print(found))?;
        if !self.cases.is_empty() {
            console::print(&self.puzzle.write_cases(&self.cases)?);
        }
        if self.has_declarations {
            console::message(
                "A level file holds only pictures, so these levels are to be added to the spec.\n",
            );
        }
        Ok(self.count)
    }
}
