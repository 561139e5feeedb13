//! How a replayed path ends, for people and as JSON.

use puzzle_run::{Level, Position, Status, join_path, printable};

use super::path::{Obstacle, Reading};
use crate::cli::exit::{Exit, Failure, print_diagnostics};
use crate::cli::render::ink::{BAD, GOOD, Ink, NOTE, STRONG};
use crate::cli::render::json::Object;
use crate::cli::render::words::{cost_and_moves, count, level_name};
use crate::cli::suggest::did_you_mean;

/// The most labels that a hint lists.
const MOST_LISTED: usize = 12;
/// The most characters of the user's path that a message repeats.
const MOST_QUOTED: usize = 60;

pub struct Outcome<'a> {
    level: &'a Level,
    reading: &'a Reading,
    labels: Vec<String>,
}

/// The `limit` that a position has cost more than, if it has.
pub fn broken_limit(position: &Position) -> Option<i64> {
    position.limit().filter(|&limit| i128::from(position.cost()) > i128::from(limit))
}

impl<'a> Outcome<'a> {
    pub fn of(level: &'a Level, reading: &'a Reading) -> Self {
        Self { level, reading, labels: reading.end.path() }
    }

    pub fn exit(&self) -> Exit {
        match self.reading.obstacle {
            Some(Obstacle::Ambiguous) => Exit::Error,
            _ if self.wins() => Exit::Success,
            _ => Exit::Mismatch,
        }
    }

    pub fn text(&self, ink: Ink) -> String {
        let mark = if self.wins() { ink.paint(GOOD, "✓") } else { ink.paint(BAD, "✗") };
        let name = ink.paint(STRONG, level_name(self.level));
        let mut text = format!("{mark} {name}: {}\n", printable(&self.finding().1));
        if !self.labels.is_empty() {
            text += &format!("  {}\n", ink.paint(NOTE, printable(&join_path(&self.labels))));
        }
        text
    }

    pub fn json(&self) -> Object {
        let (status, message) = self.finding();
        Object::about(self.level)
            .with("status", status)
            .with("wins", self.wins())
            .with("cost", self.reading.end.cost())
            .with("moves", self.labels.len())
            .with("path", self.labels.as_slice())
            .with("message", message)
    }

    /// Says on standard error why a move could not be played.
    pub fn explain(&self) {
        match &self.reading.obstacle {
            Some(Obstacle::Illegal { why, .. }) => print_diagnostics([why]),
            Some(Obstacle::Unknown { word, offered }) => {
                let mut listed: Vec<_> =
                    offered.iter().take(MOST_LISTED).map(|label| format!("`{label}`")).collect();
                listed.extend((offered.len() > MOST_LISTED).then(|| "and more".into()));
                let help = did_you_mean(&quoted(word), offered.iter().map(String::as_str))
                    .unwrap_or(match listed[..] {
                        [] => "no move is on offer here".into(),
                        _ => format!("on offer here: {}", listed.join(", ")),
                    });
                Failure::with_help(format!("`{}` is not a move here", quoted(word)), help).report();
            }
            _ => {}
        }
    }

    fn wins(&self) -> bool {
        let Reading { end, obstacle, .. } = self.reading;
        obstacle.is_none() && end.status() == Status::Won && broken_limit(end).is_none()
    }

    /// The `status` for JSON, and the same in words.
    fn finding(&self) -> (&'static str, String) {
        let Reading { end, obstacle, .. } = self.reading;
        let played = self.labels.len() as u64;
        let (length, moves, next) =
            (cost_and_moves(end.cost(), played), count(played, "move"), played + 1);
        match (obstacle, end.status(), broken_limit(end)) {
            (Some(Obstacle::Illegal { label, .. }), ..) => {
                ("illegal", format!("move {next}, `{label}`, is not legal"))
            }
            (Some(Obstacle::Unknown { word, .. }), ..) => {
                ("illegal", format!("move {next}, at `{}`, is not on offer", quoted(word)))
            }
            (Some(Obstacle::Ambiguous), ..) => (
                "ambiguous",
                format!("there are too many ways to read the path as far as move {next}"),
            ),
            (Some(Obstacle::GameOver { rest }), Status::Won, _) => (
                "illegal",
                format!(
                    "the game is won after {moves}, but the path goes on with `{}`",
                    quoted(rest)
                ),
            ),
            (_, Status::Lost, _) => ("lost", format!("loses after {moves}")),
            (_, Status::Playing, _) => {
                ("unfinished", format!("does not win: {length}, and play goes on"))
            }
            (_, Status::Won, Some(limit)) => {
                ("over-limit", format!("does not win: {length} is over the limit of {limit}"))
            }
            (_, Status::Won, None) if end.cost() == played => {
                ("solved", format!("wins in {moves}"))
            }
            (_, Status::Won, None) => ("solved", format!("wins at {length}")),
        }
    }
}

fn quoted(text: &str) -> String {
    match text.char_indices().nth(MOST_QUOTED) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
