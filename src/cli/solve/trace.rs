//! Finds the positions along a solution.

use std::collections::HashSet;

use puzzle_run::{Error, Played, Position, Solution, Status};

/// The start, and the position after each move.
///
/// Several moves may share a label, so this searches for a reading of the labels that wins at the
/// solution's cost. It fails only at a limit of `start`.
pub fn positions(
    start: Position,
    solution: &Solution<Vec<String>>,
) -> Result<Vec<Position>, Error> {
    let mut line = Vec::new();
    let mut waiting = vec![(0, start.clone())];
    let mut tried = HashSet::new();
    while let Some((depth, position)) = waiting.pop() {
        line.truncate(depth);
        line.push(position.clone());
        match (solution.path.get(depth), position.status()) {
            (None, Status::Won) if position.cost() == solution.cost => return Ok(line),
            (Some(label), Status::Playing)
                if tried.insert((depth, position.cost(), position.clone())) =>
            {
                waiting.extend(after(&position, label)?.into_iter().rev().map(|p| (depth + 1, p)));
            }
            _ => {}
        }
    }
    Ok(vec![start])
}

/// A reading that meets a fault is not the one that the search took.
fn after(position: &Position, label: &str) -> Result<Vec<Position>, Error> {
    let mut legal = Vec::new();
    let moves = unless_faulty(position.moves())?.unwrap_or_default();
    for each in moves.iter().filter(|each| each.label() == label) {
        if let Some(Played::Legal(next)) = unless_faulty(position.play(each))? {
            legal.push(next);
        }
    }
    Ok(legal)
}

fn unless_faulty<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error.stopped().is_none() => Ok(None),
        other => other.map(Some),
    }
}
