//! Results as JSON, one object a line.

use std::fmt::Write;

use puzzle_run::{Diagnostic, Expect, Level, Place, Reason, Report, Severity, Verdict};
use serde_json::Value;

use super::answer::expect_held;

/// An object whose fields stay in the order in which they are added.
#[derive(Default)]
pub struct Object {
    fields: String,
}

impl Object {
    pub fn new() -> Self {
        Self::default()
    }

    /// An object that opens with a level's name, or its number as a string.
    pub fn about(level: &Level) -> Self {
        let name = level.name().map_or_else(|| level.number().to_string(), str::to_owned);
        Self::new().with("level", name)
    }

    pub fn with(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        let comma = if self.fields.is_empty() { "" } else { "," };
        write!(self.fields, "{comma}\"{name}\":{}", value.into()).expect("a string takes any text");
        self
    }

    pub fn line(self) -> String {
        // JSON allows DEL and the C1 controls as they are, but a terminal would obey them.
        // It also allows the line and paragraph separators, at which some readers split lines.
        let escape = |c: char| format!("\\u{:04x}", u32::from(c));
        let controls =
            self.fields.chars().filter(|c| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'));
        let controls: std::collections::BTreeSet<char> = controls.collect();
        let fields = controls.into_iter().fold(self.fields, |text, c| text.replace(c, &escape(c)));
        format!("{{{fields}}}\n")
    }
}

pub fn report(level: &Level, report: &Report) -> Object {
    let object = Object::about(level);
    let object = match &report.verdict {
        Verdict::Solved(solution) => object
            .with("status", "solved")
            .with("cost", solution.cost)
            .with("moves", solution.moves)
            .with("path", solution.path.as_slice()),
        Verdict::Unsolvable => object.with("status", "unsolvable"),
        Verdict::Undecided { reason, at_least, .. } => object
            .with("status", "undecided")
            .with("reason", reason_name(*reason))
            .with("at_least", *at_least),
    };
    let object = object.with("states", report.stats.states);
    let expected: Value = match level.expect() {
        Some(Expect::Cost(cost)) => cost.into(),
        Some(Expect::Unsolvable) => "unsolvable".into(),
        None => return object,
    };
    object.with("expect", expected).with("expect_held", expect_held(level, &report.verdict))
}

pub fn reason_name(reason: Reason) -> &'static str {
    match reason {
        Reason::States => "max-states",
        Reason::Moves => "max-moves",
        Reason::Time => "max-time",
        Reason::Memory => "max-memory",
        Reason::Cost => "overflow",
        _ => "interrupted",
    }
}

pub fn problem(diagnostic: &Diagnostic, level: Option<&Level>) -> Object {
    let severity = if diagnostic.severity() == Severity::Warning { "warning" } else { "error" };
    let object = level
        .map_or_else(Object::new, Object::about)
        .with("severity", severity)
        .with("message", diagnostic.message())
        .with("help", diagnostic.help());
    let mut places = diagnostic.places();
    let first = places.next().into_iter().flat_map(place_fields);
    let object = first.fold(object, |object, (name, value)| object.with(name, value));
    object.with(
        "related",
        places.map(|place| Value::from_iter(place_fields(place))).collect::<Value>(),
    )
}

fn place_fields(place: Place) -> [(&'static str, Value); 6] {
    [
        ("file", place.file.into()),
        ("line", place.line.into()),
        ("column", place.column.into()),
        ("end_line", place.end_line.into()),
        ("end_column", place.end_column.into()),
        ("label", place.label.into()),
    ]
}
