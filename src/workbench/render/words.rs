//! Numbers and names, as people read them.

use std::time::Duration;

use crate::diagnostic::nearest;
use crate::{Level, printable};

/// Its name, or `Level 3`.
pub fn level_name(level: &Level) -> String {
    level.name().map_or_else(|| format!("Level {}", level.number()), |name| printable(name).into())
}

/// A level as a message speaks of it: `"Hall" (maze.puzzle, line 12)`.
pub fn level_and_origin(level: &Level) -> String {
    let (file, line) = level.origin();
    let name = match level.name() {
        Some(name) => format!("\"{name}\""),
        None => format!("level {}", level.number()),
    };
    printable(&format!("{name} ({file}, line {line})")).into_owned()
}

/// A question about the known name that `typed` is a slip for, or else a part of.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let (known, part) = (Vec::from_iter(known), typed.to_lowercase());
    let is_whole = |name: &&str| part.chars().count() >= 3 && name.to_lowercase().contains(&part);
    let whole = || known.iter().copied().filter(is_whole).min_by_key(|name| name.len());
    nearest(typed, known.iter().copied())
        .or_else(whole)
        .map(|name| format!("did you mean `{name}`?"))
}

/// `1 move`, `1,200 moves`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `3 moves`, or `cost 13 in 5 moves` where those differ.
pub fn cost_and_moves(cost: u64, moves: u64) -> String {
    let length = count(moves, "move");
    if cost == moves { length } else { format!("cost {cost} in {length}") }
}

/// `1,234,567`.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// How many a second: `950`, `12.3k`, `4.5M`.
pub fn rate(number: u64, time: Duration) -> String {
    scaled(number as f64 / time.as_secs_f64().max(1e-6), 1000.0, &["", "k", "M", "G"])
}

pub fn bytes(number: u64) -> String {
    scaled(number as f64, 1024.0, &[" B", " KiB", " MiB", " GiB", " TiB"])
}

pub fn time(time: Duration) -> String {
    scaled(time.as_micros() as f64, 1000.0, &[" µs", " ms", " s"])
}

fn scaled(amount: f64, step: f64, units: &[&str]) -> String {
    let power = (1..units.len()).take_while(|&power| amount >= step.powi(power as i32)).count();
    format!("{:.*}{}", power.min(1), amount / step.powi(power as i32), units[power])
}
