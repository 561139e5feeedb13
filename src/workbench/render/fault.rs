//! A fault, with the way to it.

use super::board::Painter;
use super::ink::{Ink, NOTE};
use super::words::{count, level_and_origin};
use crate::{Error, Level, Puzzle, join_path, printable};

/// A board that is larger than this would push the message off the screen.
const MAX_ROWS: usize = 60;
const MAX_COLS: usize = 100;
const MAX_VALUES: usize = 20;
/// Of a longer path, the middle is left out.
const MAX_MOVES: usize = 1000;

pub fn report(puzzle: &Puzzle, level: &Level, error: &Error, ink: Ink) -> String {
    let mut text = format!("{}\n\n", error.diagnostic().render(ink.has_color()).trim_end());
    let name = level_and_origin(level);
    let Some(position) = error.position() else { return format!("{text}This is in {name}.\n") };
    let path = position.path();
    if path.is_empty() {
        text += &format!("This happens at the start of {name}:\n");
    } else {
        let shown = match path.len().checked_sub(MAX_MOVES) {
            None | Some(0) => join_path(&path),
            Some(hidden) => {
                let (head, tail) = (&path[..MAX_MOVES / 2], &path[MAX_MOVES / 2 + hidden..]);
                format!("{} … {}", join_path(head), join_path(tail))
            }
        };
        let (moves, shown) = (count(path.len() as u64, "move"), ink.paint(NOTE, printable(&shown)));
        text += &format!("This happens in {name}, after {moves}:\n  {shown}\n");
    }
    let mut lines = Vec::new();
    if position.rows() <= MAX_ROWS && position.cols() <= MAX_COLS {
        lines = Painter::new(puzzle, ink).draw(position).lines;
    }
    let values = position.iter_values().take(MAX_VALUES);
    lines.extend(values.map(|(name, value)| printable(&format!("{name} = {value}")).into_owned()));
    if !lines.is_empty() {
        text.push('\n');
    }
    text.extend(lines.iter().map(|line| format!("  {}\n", line.trim_end())));
    text
}
