//! What solving and `replay` both show: a level's answer, and the boards along a path.

use puzzle_run::workbench::render::ink::Ink;
use puzzle_run::workbench::render::{answer, board, storyboard};
use puzzle_run::workbench::replay;
use puzzle_run::{Error, Level, Limits, Position, Puzzle, Report};

use super::{console, interrupt};

pub fn answer(puzzle: &Puzzle, level: &Level, report: &Report, ink: Ink) -> Result<String, Error> {
    // The search has already set this level up within the limits.
    answer::text(puzzle, level, report, ink, || interrupt::start(puzzle, level, Limits::default()))
}

/// `--show`.
pub fn boards(
    puzzle: &Puzzle,
    start: &Position,
    choices: &[usize],
    limits: Limits,
) -> Result<(), Error> {
    board::afford_drawing(start, limits)?;
    let positions: Vec<_> = replay::positions(start, choices).collect();
    let labels = positions[positions.len() - 1].path();
    for band in
        storyboard::draw(puzzle, &positions, &labels, console::result_ink(), console::width())
    {
        start.check_limits()?;
        console::print(&band);
    }
    Ok(())
}
