//! How a replayed path ends.

use super::{Obstacle, Reading, broken_limit};
use crate::workbench::Refusal;
use crate::workbench::render::ink::{BAD, GOOD, Ink, NOTE, STRONG};
use crate::workbench::render::words::{cost_and_moves, count, did_you_mean, level_name};
use crate::{Level, Status, join_path, printable};

/// The most labels that a hint lists.
const MAX_LISTED: usize = 12;
/// The most characters of the user's path that a message repeats.
const MAX_QUOTED: usize = 60;

pub struct Summary<'a> {
    pub level: &'a Level,
    pub reading: &'a Reading,
    pub labels: Vec<String>,
}

impl<'a> Summary<'a> {
    pub fn of(level: &'a Level, reading: &'a Reading) -> Self {
        Self { level, reading, labels: reading.end.path() }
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

    /// What to try instead, if the path stops at a word that is no move.
    pub fn advice(&self) -> Option<Refusal> {
        let Some(Obstacle::Unknown { word, offered }) = &self.reading.obstacle else { return None };
        let mut listed: Vec<_> =
            offered.iter().take(MAX_LISTED).map(|label| format!("`{label}`")).collect();
        listed.extend((offered.len() > MAX_LISTED).then(|| "and more".into()));
        let help = did_you_mean(&quoted(word), offered.iter().map(String::as_str)).unwrap_or(
            match listed[..] {
                [] => "no move is on offer here".into(),
                _ => format!("on offer here: {}", listed.join(", ")),
            },
        );
        Some(Refusal::with_help(format!("`{}` is not a move here", quoted(word)), help))
    }

    pub fn wins(&self) -> bool {
        let Reading { end, obstacle, .. } = self.reading;
        obstacle.is_none() && end.status() == Status::Won && broken_limit(end).is_none()
    }

    /// The `status` for JSON, and the same in words.
    pub fn finding(&self) -> (&'static str, String) {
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
    match text.char_indices().nth(MAX_QUOTED) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
