//! One version of the spec. The page counts its text in UTF-16 units, and the library in bytes.

use std::cell::OnceCell;
use std::io;
use std::ops::Range;
use std::path::Path;

use puzzle_run::editor::{Document, Edit};
use puzzle_run::workbench::replay::positions;
use puzzle_run::{Diagnostic, Error, Level, Options, Position, Puzzle, Severity, Solver};
use serde_json::{Value, json};

use crate::{Failure, host};

pub const NAME: &str = "spec";

pub struct Spec {
    pub text: String,
    pub document: Document,
    /// What every search starts from.
    pub options: Options,
    /// The one for its own levels, which keeps their compiled rules.
    pub solver: Option<Solver>,
    /// For each byte and for the end, the units before it.
    units: OnceCell<Vec<usize>>,
}

impl Spec {
    pub fn new(text: String, memory: u64) -> Self {
        let mut options = Options::default();
        options.limits.memory = Some(memory);
        let document = Document::new(NAME, &text, no_files);
        Self { text, document, options, solver: None, units: OnceCell::new() }
    }

    pub fn puzzle(&self) -> Result<&Puzzle, Failure> {
        self.document.puzzle().ok_or_else(|| {
            let error = self.document.problems().find(|it| it.severity() == Severity::Error);
            error.expect("a spec without a puzzle has an error").clone().into()
        })
    }

    pub fn level(&self, index: usize) -> Result<&Level, Failure> {
        self.puzzle()?.levels().get(index).ok_or(Failure("this spec has no level yet".into()))
    }

    /// All that is done with it must end within the time of its call.
    pub fn start(&self, puzzle: &Puzzle, level: &Level) -> Result<Position, Error> {
        Position::start_within(puzzle, level, self.options.limits, |_| host::flow())
    }

    /// Where some choices lead in one of its levels.
    pub fn position(&self, level: usize, choices: &[usize]) -> Result<Position, Failure> {
        let start = self.start(self.puzzle()?, self.level(level)?)?;
        let reached = positions(&start, choices).nth(choices.len());
        start.check_limits()?;
        reached.ok_or(Failure("these moves can no longer be played".into()))
    }

    pub fn unit(&self, byte: usize) -> usize {
        self.units()[byte.min(self.text.len())]
    }

    pub fn byte(&self, unit: usize) -> usize {
        self.units().partition_point(|&before| before < unit).min(self.text.len())
    }

    pub fn range(&self, range: &Range<usize>) -> Value {
        json!({ "from": self.unit(range.start), "to": self.unit(range.end) })
    }

    pub fn edit(&self, edit: &Edit) -> Value {
        let mut change = self.range(&edit.range);
        change["insert"] = edit.text.as_str().into();
        change
    }

    pub fn edits(&self, edits: &[Edit]) -> Value {
        edits.iter().map(|edit| self.edit(edit)).collect()
    }

    /// One that lies in a used spec is put at the start.
    pub fn problem(&self, problem: &Diagnostic) -> Value {
        let (range, message) = match problem.places().zip(self.document.locate(problem)).next() {
            Some((place, Some(here))) if place.label.is_empty() => (here, problem.message().into()),
            Some((place, Some(here))) => (here, format!("{}: {}", problem.message(), place.label)),
            _ => (0..0, problem.to_string()),
        };
        let mut found = self.range(&range);
        found["severity"] =
            if problem.severity() == Severity::Error { "error" } else { "warning" }.into();
        (found["message"], found["help"]) = (message.into(), problem.help().into());
        found["fixes"] = json!([]);
        found
    }

    fn units(&self) -> &[usize] {
        self.units.get_or_init(|| {
            let (mut units, mut count) = (Vec::with_capacity(self.text.len() + 1), 0);
            for character in self.text.chars() {
                units.extend(std::iter::repeat_n(count, character.len_utf8()));
                count += character.len_utf16();
            }
            units.push(count);
            units
        })
    }
}

fn no_files(_: &Path) -> io::Result<Vec<u8>> {
    Err(io::Error::other("in the studio, only built-in puzzles can be used"))
}
