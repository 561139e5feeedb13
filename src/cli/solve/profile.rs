//! `--profile`.

use puzzle_run::workbench::render::ink::{FAINT, STRONG};
use puzzle_run::workbench::render::words::{count, level_name};
use puzzle_run::{Level, Profile, printable};

use crate::cli::console;

const MAX_LINES: usize = 10;
const MAX_COLUMNS: usize = 70;

pub fn print(level: &Level, profile: &Profile) {
    let (ink, total) =
        (console::message_ink(), profile.lines.iter().map(|it| it.work).sum::<u64>());
    let mut text = format!(
        "\n{}: {} of work for each of {}\n",
        ink.paint(STRONG, format!("Profile of {}", level_name(level))),
        count(total / profile.positions.max(1), "unit"),
        count(profile.positions, "position"),
    );
    let lines = &profile.lines[..profile.lines.len().min(MAX_LINES)];
    let width = lines.iter().map(|line| line.place.chars().count()).max().unwrap_or(0);
    for line in lines {
        let mut shown: String = line.text.chars().take(MAX_COLUMNS).collect();
        shown.extend((shown.len() < line.text.len()).then_some('…'));
        let place = ink.paint(FAINT, format!("{:width$}", printable(&line.place)));
        let share = 100.0 * line.work as f64 / total as f64;
        text += &format!("  {share:5.1}%  {place}  {}\n", printable(&shown));
    }
    if !profile.bits.is_empty() {
        let total: usize = profile.bits.iter().map(|part| part.1).sum();
        text += &format!("{}: {}\n", ink.paint(STRONG, "A state"), count(total as u64, "bit"));
    }
    for (name, bits) in &profile.bits {
        text += &format!("  {bits:6}  {}\n", printable(name));
    }
    if !profile.notes.is_empty() {
        text += &format!("{}\n", ink.paint(STRONG, "What slows it down"));
    }
    for note in &profile.notes {
        text += &format!("  {}\n", printable(note));
    }
    console::message(&text);
}
