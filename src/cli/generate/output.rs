//! Prints generated levels.

use puzzle_run::workbench::sample::Answer;
use puzzle_run::{Puzzle, Sketch};

use super::GenerateArgs;
use crate::cli::exit::Failure;
use crate::cli::{console, json};

pub struct Output<'a> {
    puzzle: &'a Puzzle,
    args: &'a GenerateArgs,
    count: u64,
    /// A judge's input may open with the number of cases, so they wait for the end.
    cases: Vec<Sketch>,
    has_declarations: bool,
}

impl<'a> Output<'a> {
    pub fn new(puzzle: &'a Puzzle, args: &'a GenerateArgs) -> Self {
        Self { puzzle, args, count: 0, cases: Vec::new(), has_declarations: false }
    }

    pub fn add(&mut self, sketch: Sketch, answer: Answer) -> Result<(), Failure> {
        self.count += 1;
        let name = format!("Seed {} no. {}, {answer}", self.args.shape.seed, self.count);
        if self.args.json {
            let text = match self.args.judge {
                true => self.puzzle.write_cases(&[sketch])?,
                false => self.puzzle.write_level(&sketch, &name),
            };
            console::print(&json::generated(&name, answer, &text));
        } else if self.args.judge {
            self.cases.push(sketch);
        } else {
            self.has_declarations |= !sketch.params.is_empty() || sketch.cells.is_empty();
            let gap = if self.count > 1 && !sketch.cells.is_empty() { "\n" } else { "" };
            console::print(&format!("{gap}{}", self.puzzle.write_level(&sketch, &name)));
        }
        Ok(())
    }

    /// Prints what has waited, and gives the number of levels in all.
    pub fn finish(self) -> Result<u64, Failure> {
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
