//! Says in a spec's own words what was derived from it, or why nothing was.

use super::bounds::{Guide, Sum};
use super::forms::Refusal;
use super::model::{Model, Subject};
use super::pattern::Pattern;
use super::planner::Planner;
use crate::diagnostic::Source;

/// Of a form that cannot be projected, at most this many characters are quoted.
const MAX_QUOTED: usize = 40;

impl Refusal {
    pub fn describe(self, source: &Source) -> String {
        match self {
            Self::Form(span) => {
                let text = span.of(&source.text).lines().next().unwrap_or_default();
                let quoted: String = text.chars().take(MAX_QUOTED).collect();
                let more = if quoted.len() < span.end - span.start { "…" } else { "" };
                format!("no bound can be derived through `{quoted}{more}`")
            }
            Self::Board => "no bound can be derived on a board of this kind".into(),
            Self::TooLarge => "the level has too many cells, entries or pieces".into(),
        }
    }
}

impl Planner<'_> {
    /// Why no guide is in use.
    pub fn describe_lack(&self) -> &'static str {
        match (self.everything().is_empty(), self.met_unprojectable) {
            (false, _) => "the bounds that were tried saved too little",
            (true, true) => "what the rules do to each part depends too much on the rest",
            (true, false) => "no part of the state is small enough to be solved alone",
        }
    }
}

impl Guide {
    pub fn describe(&self, model: &Model) -> String {
        let mut sums: Vec<(String, usize)> = Vec::new();
        for words in self.sums.iter().map(|sum| describe_sum(model, sum)) {
            match sums.iter_mut().find(|(other, _)| *other == words) {
                Some((_, count)) => *count += 1,
                None => sums.push((words, 1)),
            }
        }
        let counted = |(words, count): (String, usize)| {
            if count > 1 { format!("{words}, in {count} ways") } else { words }
        };
        Vec::from_iter(sums.into_iter().map(counted)).join("; ")
    }
}

fn describe_sum(model: &Model, sum: &Sum) -> String {
    let largest = sum.iter().rev().max_by_key(|table| table.pattern.tokens());
    let kept = largest.map(|table| describe_pattern(model, &table.pattern)).unwrap_or_default();
    if sum.len() > 1 { format!("{kept}, added up over {} tables", sum.len()) } else { kept }
}

fn describe_pattern(model: &Model, pattern: &Pattern) -> String {
    let rules = model.game.rules;
    // What each group is one of, with the words for one of those and for several, and how many are kept.
    let mut things: Vec<([String; 2], usize)> = Vec::new();
    for group in &pattern.groups {
        let of = |array: usize| {
            rules.vars.get(array).map_or("the board".into(), |var| format!("`{}`", var.name))
        };
        let counted = |one: &str, many: &str, whole: String| {
            [format!("1 {one}of {whole}"), format!("{many}of {whole}")]
        };
        let (words, count) = match &model.items[group.item].subject {
            Subject::Pieces(traits) => {
                let (kind, is_any) =
                    (&rules.kinds[traits.kind.0], group.tokens < model.items[group.item].tokens);
                let name = format!("`{}`", kind.name);
                let words = if kind.single { [name.clone(), name] } else { counted("", "", name) };
                (
                    if is_any { [format!("any {}", words[0]), words[1].clone()] } else { words },
                    group.tokens,
                )
            }
            Subject::Site { array, .. } if *array == model.board() => {
                (counted("cell ", "cells ", of(*array)), 1)
            }
            Subject::Site { array, .. } if rules.vars[*array].indexes.is_empty() => {
                ([of(*array), of(*array)], 1)
            }
            Subject::Site { array, .. } => (counted("entry ", "entries ", of(*array)), 1),
            Subject::Value { array, .. } => (counted("value ", "values ", of(*array)), 1),
        };
        match things.iter_mut().find(|(other, _)| *other == words) {
            Some((_, total)) => *total += count,
            None => things.push((words, count)),
        }
    }
    let say = |([one, many], count): ([String; 2], usize)| match count {
        1 => one,
        _ => format!("{}{count} {many}", if one.starts_with("any ") { "any " } else { "" }),
    };
    Vec::from_iter(things.into_iter().map(say)).join(" and ")
}
