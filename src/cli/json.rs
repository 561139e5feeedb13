//! Results as JSON, one object a line. Programs rely on these fields, so they may only be added to.

#![expect(non_camel_case_types, reason = "`object!` names each field's type after the field")]

use std::collections::BTreeMap;

use puzzle_run::workbench::render::answer::expect_held;
use puzzle_run::workbench::replay::Summary;
use puzzle_run::workbench::sample::Answer;
use puzzle_run::{
    Census, Diagnostic, Difficulty, Expect, Exploration, Explored, Level, Place, Reason, Report,
    Severity, Verdict,
};
use serde::Serialize;
use serde_json::{Value, json};

/// Past this cost, `by_cost` would be too long for a list.
const MAX_LISTED_COST: u64 = 10_000_000;

/// Writes an object whose fields keep their order, which those of `json!` do not.
macro_rules! object {
    ($($name:ident: $value:expr),+ $(,)?) => {{
        #[derive(Serialize)]
        struct Object<$($name),+> { $($name: $name),+ }
        Object { $($name: $value),+ }
    }};
}

/// The fields of one object, and then those of another. `None` has none.
#[derive(Serialize)]
struct Joined<A, B> {
    #[serde(flatten)]
    first: A,
    #[serde(flatten)]
    second: B,
}

fn join(first: impl Serialize, second: impl Serialize) -> impl Serialize {
    Joined { first, second }
}

pub fn line(object: impl Serialize) -> String {
    let text = serde_json::to_string(&object).expect("every key is a string");
    // JSON allows DEL and the C1 controls as they are, but a terminal would obey them.
    // It also allows the line and paragraph separators, at which some readers split lines.
    let mut line = String::with_capacity(text.len() + 1);
    for c in text.chars() {
        match c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') {
            true => line += &format!("\\u{:04x}", u32::from(c)),
            false => line.push(c),
        }
    }
    line + "\n"
}

/// A level's name, or its number as a string.
fn name(level: &Level) -> impl Serialize {
    object! { level: level.name().map_or_else(|| level.number().to_string(), str::to_owned) }
}

pub fn report(level: &Level, report: &Report) -> String {
    let expect = level.expect().map(|expect| match expect {
        Expect::Cost(cost) => json!(cost),
        Expect::Unsolvable => json!("unsolvable"),
    });
    let expect = expect.or(level.expected_output().map(Value::from));
    let expect =
        expect.map(|expect| object! { expect: expect, expect_held: expect_held(level, report) });
    let expect = join(report.output.as_ref().map(|output| object! { output: output }), expect);
    let (name, rest) = (name(level), join(object! { states: report.stats.states }, expect));
    match &report.verdict {
        Verdict::Solved(it) => {
            let found =
                object! { status: "solved", cost: it.cost, moves: it.moves, path: &it.path };
            line(join(name, join(found, rest)))
        }
        Verdict::Unsolvable => line(join(name, join(object! { status: "unsolvable" }, rest))),
        Verdict::Undecided { at_least, .. } if let Some(it) = &report.found => {
            let found = object! { status: "found", cost: it.cost, moves: it.moves, path: &it.path, at_least: at_least };
            line(join(name, join(found, rest)))
        }
        Verdict::Undecided { reason, at_least, .. } => {
            line(join(join(name, undecided(*reason)), join(object! { at_least: at_least }, rest)))
        }
    }
}

fn undecided(reason: Reason) -> impl Serialize {
    let reason = match reason {
        Reason::States => "max-states",
        Reason::Moves => "max-moves",
        Reason::Time => "max-time",
        Reason::Memory => "max-memory",
        Reason::Cost => "overflow",
        Reason::Disk => "max-disk",
        Reason::Damaged => "damaged",
        Reason::Hosts => "hosts",
        _ => "interrupted",
    };
    object! { status: "undecided", reason: reason }
}

pub fn problem(diagnostic: &Diagnostic, level: Option<&Level>) -> String {
    let severity = if diagnostic.severity() == Severity::Warning { "warning" } else { "error" };
    let what =
        object! { severity: severity, message: diagnostic.message(), help: diagnostic.help() };
    let mut places = diagnostic.places().map(|it: Place| {
        object! {
            file: it.file, line: it.line, column: it.column,
            end_line: it.end_line, end_column: it.end_column, label: it.label,
        }
    });
    let first = places.next();
    let related = object! { related: Vec::from_iter(places.map(|place| json!(place))) };
    line(join(join(level.map(name), what), join(first, related)))
}

pub fn census(level: &Level, counted: &Explored<Census>) -> String {
    match counted {
        Explored::Done(found) => {
            let found = object! {
                status: if found.cost.is_some() { "solved" } else { "unsolvable" },
                states: found.by_cost.values().sum::<u64>(),
                by_cost: by_cost(&found.by_cost),
                cost: found.cost,
            };
            line(join(name(level), found))
        }
        Explored::Undecided { reason, states, .. } => {
            line(join(name(level), join(undecided(*reason), object! { states: states })))
        }
    }
}

pub fn exploration(level: &Level, explored: &Explored<Exploration>) -> String {
    match explored {
        Explored::Done(found) => {
            let found = object! {
                status: if found.cost.is_some() { "solved" } else { "unsolvable" },
                states: found.states,
                by_cost: by_cost(&found.by_cost),
                cost: found.cost,
                shortest_solutions: found.shortest_solutions.to_string(),
                dead_ends: found.dead_ends,
                needed_moves: &found.needed_moves,
                needed_rules: &found.needed_rules,
                needed_reactions: &found.needed_reactions,
                difficulty: found.difficulty.map(Difficulty::bits),
            };
            line(join(name(level), found))
        }
        Explored::Undecided { reason, states, .. } => {
            line(join(name(level), join(undecided(*reason), object! { states: states })))
        }
    }
}

/// A list with an entry for each cost from 0 or, where costs are huge, an object keyed by them.
fn by_cost(histogram: &BTreeMap<u64, u64>) -> Value {
    match histogram.last_key_value().map_or(0, |(last, _)| last + 1) {
        length @ ..=MAX_LISTED_COST => {
            (0..length).map(|cost| *histogram.get(&cost).unwrap_or(&0)).collect()
        }
        _ => json!(histogram),
    }
}

pub fn replayed(summary: &Summary) -> String {
    let (status, message) = summary.finding();
    let ending = object! {
        status: status, wins: summary.wins(), cost: summary.reading.end.cost(),
        moves: summary.labels.len(), path: &summary.labels, message: message,
    };
    line(join(name(summary.level), ending))
}

pub fn generated(name: &str, answer: Answer, text: &str) -> String {
    line(object! { level: name, status: answer.status(), cost: answer.cost(), text: text })
}

pub fn difference(text: &str, answers: [Answer; 2]) -> String {
    line(object! { status: "different", text: text, costs: answers.map(Answer::cost) })
}

pub fn agreement(compared: u64) -> String {
    line(object! { status: "same", compared: compared })
}

pub fn built_in(
    name: &str,
    title: Option<&str>,
    shows: &str,
    group: &str,
    source: Option<&str>,
) -> String {
    line(object! { name: name, title: title, shows: shows, group: group, source: source })
}
