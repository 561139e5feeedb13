//! Finds the positions along a solution.

use std::collections::HashSet;

use puzzle_run::{Played, Position, Solution, Status};

use crate::cli::interrupt;

/// The start, and the position after each move.
///
/// Several moves may share a label, so this searches for a reading of the labels that wins at the
/// solution's cost. If Ctrl-C cuts that short, only the start is given.
pub fn positions(start: Position, solution: &Solution<Vec<String>>) -> Vec<Position> {
    let mut line = Vec::new();
    let mut waiting = vec![(0, start.clone())];
    let mut tried = HashSet::new();
    while let Some((depth, position)) = waiting.pop().filter(|_| !interrupt::requested()) {
        line.truncate(depth);
        line.push(position.clone());
        match (solution.path.get(depth), position.status()) {
            (None, Status::Won) if position.cost() == solution.cost => return line,
            (Some(label), Status::Playing)
                if tried.insert((depth, position.cost(), position.clone())) =>
            {
                waiting.extend(after(&position, label).into_iter().rev().map(|p| (depth + 1, p)));
            }
            _ => {}
        }
    }
    vec![start]
}

/// A reading that meets a fault is not the one that the search took.
fn after(position: &Position, label: &str) -> Vec<Position> {
    let moves = position.moves().unwrap_or_default();
    let played = moves.iter().filter(|each| each.label() == label).map(|each| position.play(each));
    let legal = played.filter_map(|played| match played {
        Ok(Played::Legal(next)) => Some(next),
        _ => None,
    });
    legal.collect()
}
