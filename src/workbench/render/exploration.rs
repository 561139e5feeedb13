//! What an exploration found, for people.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::answer::{SPILL, why_stopped};
use super::ink::{FAINT, Ink, NOTE, STRONG};
use super::words::{count, grouped, level_name};
use crate::{Census, Count, Exploration, Explored, Level, Reason, printable};

/// The most bars in a histogram. With more costs than this, a bar stands for several.
const MAX_BARS: u64 = 40;
const BAR_WIDTH: u64 = 40;

pub fn text(level: &Level, explored: &Explored<Exploration>, ink: Ink) -> String {
    let found = match explored {
        Explored::Done(found) => found,
        Explored::Undecided { reason, states, .. } => {
            return undecided(level, *reason, *states, ink);
        }
    };
    table(level, &facts(found), &found.by_cost, ink)
}

/// Each with its name, which is empty where it goes on from the one before.
pub fn facts(found: &Exploration) -> Vec<(&'static str, String)> {
    let share = 100.0 * found.dead_ends as f64 / found.states.max(1) as f64;
    let mut facts = vec![
        ("positions", grouped(found.states)),
        ("dead ends", format!("{} ({share:.1}%)", grouped(found.dead_ends))),
        ("least cost", found.cost.map_or("no solution".into(), grouped)),
    ];
    if found.cost.is_some() {
        let solutions = match &found.shortest_solutions {
            Count::Exactly(digits) => digits.parse().map_or(digits.clone(), grouped),
            Count::Endless => "endless: moves that cost nothing go round in a circle".into(),
        };
        facts.push(("shortest solutions", solutions));
        facts.extend(found.difficulty.map(|it| ("difficulty", format!("{it} of luck"))));
        let moves = match &found.needed_moves[..] {
            [] => "no one kind of move".into(),
            names => names.join(", "),
        };
        let rules = found.needed_rules.iter().map(|name| format!("rule {name}"));
        let others = rules.chain(found.needed_reactions.iter().cloned()).map(|part| ("", part));
        let needs = [("every solution needs", moves)].into_iter().chain(others);
        facts.extend(needs.map(|(fact, part)| (fact, printable(&part).into_owned())));
    }
    facts
}

pub fn census(level: &Level, counted: &Explored<Census>, ink: Ink) -> String {
    match counted {
        Explored::Undecided { reason, states } => undecided(level, *reason, *states, ink),
        Explored::Done(Census { by_cost, cost }) => {
            let facts = [
                ("positions", grouped(by_cost.values().sum())),
                ("least cost", cost.map_or("no solution".into(), grouped)),
                ("not worked out", "all that needs the whole graph in memory".into()),
            ];
            table(level, &facts, by_cost, ink)
        }
    }
}

fn undecided(level: &Level, reason: Reason, states: u64, ink: Ink) -> String {
    let (name, why) = (ink.paint(STRONG, level_name(level)), why_stopped(reason));
    let hint = if reason == Reason::Memory { format!("; {SPILL}") } else { String::new() };
    format!("{name}: undecided ({why}{hint}) after {}\n", count(states, "position"))
}

fn table(
    level: &Level,
    facts: &[(&str, String)],
    by_cost: &BTreeMap<u64, u64>,
    ink: Ink,
) -> String {
    let name = ink.paint(STRONG, level_name(level));
    let facts: String =
        facts.iter().map(|(fact, value)| format!("  {fact:<22}{value}\n")).collect();
    format!("{name}\n{facts}{}", histogram(by_cost, ink))
}

/// The positions at each cost, or in each of some equal ranges of costs.
pub fn bars(by_cost: &BTreeMap<u64, u64>) -> Vec<(RangeInclusive<u64>, u64)> {
    let Some((&last, _)) = by_cost.last_key_value() else { return Vec::new() };
    let step = last / MAX_BARS + 1;
    let ranges = (0..=last / step).map(|bar| bar * step..=last.min(bar * step + step - 1));
    ranges
        .map(|costs| (costs.clone(), by_cost.range(costs).map(|(_, states)| states).sum()))
        .collect()
}

fn histogram(by_cost: &BTreeMap<u64, u64>, ink: Ink) -> String {
    if by_cost.is_empty() {
        return String::new();
    }
    let named = |(costs, states): (RangeInclusive<u64>, u64)| match costs.into_inner() {
        (from, to) if from == to => (from.to_string(), states),
        (from, to) => (format!("{from}..{to}"), states),
    };
    let bars: Vec<_> = bars(by_cost).into_iter().map(named).collect();
    let tallest = bars.iter().map(|(_, states)| *states).max().unwrap_or(1);
    let width = bars.iter().map(|(costs, _)| costs.len()).fold("cost".len(), usize::max);
    let mut text = format!("\n  {}\n", ink.paint(FAINT, format!("{:>width$}   positions", "cost")));
    for (costs, states) in bars {
        let bar = ink.paint(NOTE, "█".repeat((states * BAR_WIDTH).div_ceil(tallest) as usize));
        text.extend([format!("  {costs:>width$} {:>11}  {bar}", grouped(states)).trim_end(), "\n"]);
    }
    text
}
