//! Reads a path by playing it.
//!
//! Text alone does not say where one label ends: labels may begin alike, hold spaces, or be shared
//! by several moves. So every reading is followed, and the best one is taken.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::workbench::{Refusal, RunLengthError, expand_run_lengths};
use crate::{Diagnostic, Error, Move, Played, Position, Status, printable};

/// The most positions that may be reached by different readings of the same text.
const MAX_READINGS: usize = 100_000;
/// The most bytes that the run lengths of a path may stand for.
const MAX_EXPANDED: usize = 1_000_000;

/// A path, as far as it could be played.
pub struct Reading {
    /// For each move, its place in [`Position::moves`].
    pub choices: Vec<usize>,
    pub end: Position,
    /// What kept the rest of the text from being played.
    pub obstacle: Option<Obstacle>,
}

pub enum Obstacle {
    /// The move is on offer but fails, or a `where` or a list keeps it from being offered.
    Illegal { label: String, why: Diagnostic },
    /// The text goes on with a word that starts with no label.
    Unknown { word: String, offered: Vec<String> },
    /// The game ended before the text did.
    GameOver { rest: String },
    /// There are more than `MAX_READINGS`.
    Ambiguous,
}

/// Follows a path as a person gives it. Where labels alone do not account for it, it may be in run
/// lengths, as stored solutions are: `3r2(ul)`.
pub fn follow_typed<E: From<Refusal>>(
    start: &Position,
    text: &str,
    fault: impl Fn(Error) -> E,
) -> Result<Reading, E> {
    let plain = follow(start, text).map_err(&fault)?;
    let is_stuck_at_mark = |word: &str| word.starts_with(|c: char| c.is_ascii_digit() || c == '(');
    if !matches!(&plain.obstacle, Some(Obstacle::Unknown { word, .. }) if is_stuck_at_mark(word)) {
        return Ok(plain);
    }
    // A stored solution is wrapped anywhere, even after a count.
    let joined: String = text.split_whitespace().collect();
    let expanded = match expand_run_lengths(&joined, MAX_EXPANDED) {
        Ok(expanded) => follow(start, &expanded).map_err(&fault)?,
        Err(RunLengthError::TooLong(_)) => {
            return Err(Refusal::new(format!(
                "the run lengths of this path are past the limit of {MAX_EXPANDED} bytes"
            ))
            .into());
        }
        Err(_) => return Ok(plain),
    };
    let progress = |reading: &Reading| {
        (reading.choices.len(), !matches!(reading.obstacle, Some(Obstacle::Unknown { .. })))
    };
    Ok(if progress(&expanded) > progress(&plain) { expanded } else { plain })
}

/// Follows `text` from `start`. Of the readings that get furthest, a win is preferred, and then
/// the cheapest.
fn follow(start: &Position, text: &str) -> Result<Reading, Error> {
    let mut reader = Reader { text, steps: Vec::new(), pending: BTreeMap::new() };
    let mut best = Head { position: start.clone(), last_step: None };
    let mut furthest = 0;
    reader.pending.insert(0, vec![best.clone()]);
    while let Some((offset, mut heads)) = reader.pending.pop_first() {
        let mut cheapest = HashMap::default();
        while let Some(head) = heads.pop() {
            let cost = head.position.cost();
            let known = cheapest.entry(identity(&head.position)).or_insert(None);
            if known.is_some_and(|known| known <= cost) {
                continue;
            }
            *known = Some(cost);
            if cheapest.len() > MAX_READINGS {
                return Ok(reader.reading(head, Some(Obstacle::Ambiguous)));
            }
            reader.extend(&head, offset);
            // Only an empty label leads back to this offset.
            heads.extend(reader.pending.remove(&offset).unwrap_or_default());
            let reach = text.len() - text[offset..].trim_start().len();
            if (reach, merit(&head.position)) > (furthest, merit(&best.position)) {
                (furthest, best) = (reach, head);
            }
        }
    }
    let rest = &text[furthest..];
    let obstacle = (!rest.is_empty()).then(|| obstacle(&best.position, rest)).transpose()?;
    Ok(reader.reading(best, obstacle))
}

/// Where one reading has got to.
#[derive(Clone)]
struct Head {
    position: Position,
    last_step: Option<usize>,
}

struct Reader<'a> {
    text: &'a str,
    /// The moves of all readings, each with the index of the one before it.
    steps: Vec<(Option<usize>, usize)>,
    /// The readings still to be extended, by how much text they have used.
    pending: BTreeMap<usize, Vec<Head>>,
}

impl Reader<'_> {
    /// A fault only ends this reading. If no other gets further, [`obstacle`] meets it again.
    fn extend(&mut self, head: &Head, offset: usize) {
        if head.position.status() != Status::Playing {
            return;
        }
        let Ok(moves) = head.position.moves() else { return };
        for (choice, end) in matches(&moves, self.text, offset) {
            if let Ok(Played::Legal(position)) = head.position.play(&moves[choice]) {
                let next = Head { position, last_step: Some(self.steps.len()) };
                self.steps.push((head.last_step, choice));
                self.pending.entry(end).or_default().push(next);
            }
        }
    }

    fn reading(&self, head: Head, obstacle: Option<Obstacle>) -> Reading {
        let steps = std::iter::successors(head.last_step, |&step| self.steps[step].0);
        let mut choices: Vec<_> = steps.map(|step| self.steps[step].1).collect();
        choices.reverse();
        Reading { choices, end: head.position, obstacle }
    }
}

/// The moves whose labels come next in the text, each with the offset at which its label ends.
fn matches(moves: &[Move], text: &str, offset: usize) -> Vec<(usize, usize)> {
    let rest = &text[offset..];
    let end_of = |label: &str| {
        let after = rest.trim_start().strip_prefix(label).or_else(|| rest.strip_prefix(label))?;
        Some(text.len() - after.len())
    };
    let ends = moves.iter().map(|it| end_of(it.label()).or_else(|| end_of(&printable(it.label()))));
    let mut found: Vec<_> = ends.enumerate().filter_map(|(at, end)| Some((at, end?))).collect();
    // In a path with spaces, a word that is a label is not also read as several shorter ones.
    let ends_word = |end: usize| text[end..].chars().next().is_none_or(char::is_whitespace);
    if found.iter().any(|&(_, end)| ends_word(end)) && text.trim().contains(char::is_whitespace) {
        found.retain(|&(at, end)| ends_word(end) || moves[at].label().trim().is_empty());
    }
    // Heads are taken from the back, so this lets the first of two equal moves win.
    found.reverse();
    found
}

/// Equal positions may still label their moves differently, when alike pieces have changed places.
fn identity(position: &Position) -> impl Eq + std::hash::Hash + use<> {
    let pieces = position.pieces().into_iter().map(|piece| (piece.glyph, piece.cells));
    (position.clone(), position.status(), pieces.collect::<Vec<_>>())
}

fn merit(position: &Position) -> impl Ord + use<> {
    let status = position.status();
    (status == Status::Won, status == Status::Playing, Reverse(position.cost()))
}

/// Why no label at the start of `rest` can be played.
fn obstacle(position: &Position, rest: &str) -> Result<Obstacle, Error> {
    if position.status() != Status::Playing {
        return Ok(Obstacle::GameOver { rest: rest.trim_end().to_owned() });
    }
    let moves = position.moves()?;
    let mut refusals = Vec::new();
    for (choice, end) in matches(&moves, rest, 0) {
        if let Played::Refused(why) = position.play(&moves[choice])? {
            refusals
                .push((end, Obstacle::Illegal { label: moves[choice].label().to_owned(), why }));
        }
    }
    if let Some((_, longest)) = refusals.into_iter().max_by_key(|(end, _)| *end) {
        return Ok(longest);
    }
    let word = rest.split_whitespace().next().unwrap_or(rest);
    Ok(kept_out(position, rest).unwrap_or_else(|| {
        let offered = moves.iter().map(|offer| offer.label().to_owned()).collect();
        Obstacle::Unknown { word: word.to_owned(), offered }
    }))
}

/// The longest label at the start of `rest` that belongs to a move which is not on offer.
fn kept_out(position: &Position, rest: &str) -> Option<Obstacle> {
    const LONGEST_LABEL: usize = 80;
    let ends = rest.char_indices().map(|(at, character)| at + character.len_utf8());
    let ends: Vec<_> = ends.take(LONGEST_LABEL).collect();
    ends.into_iter().rev().find_map(|end| {
        let label = &rest[..end];
        let why = position.why_not_offered(label)?;
        Some(Obstacle::Illegal { label: label.to_owned(), why })
    })
}
