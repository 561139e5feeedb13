//! Reading a path, and playing it again. A *choice* is a move's place in [`Position::moves`].

mod deed;
mod path;
mod summary;
pub mod trace;

use crate::{Move, Played, Position};
pub use deed::Deed;
pub use path::{Obstacle, Reading, follow_typed};
pub use summary::Summary;

/// One move of a path.
pub struct Turn {
    pub before: Position,
    pub played: Move,
    pub after: Position,
}

/// Plays choices that are known to be legal. It ends early at a limit of `start`, which
/// [`Position::check_limits`] then reports.
pub fn turns(start: &Position, choices: &[usize]) -> impl Iterator<Item = Turn> {
    choices.iter().scan(start.clone(), |position, &choice| {
        let played = position.nth_move(choice).ok()??;
        let Ok(Played::Legal(after)) = position.play(&played) else { return None };
        Some(Turn { before: std::mem::replace(position, after.clone()), played, after })
    })
}

/// The start, and the position after each of the [`turns`].
pub fn positions(start: &Position, choices: &[usize]) -> impl Iterator<Item = Position> {
    std::iter::once(start.clone()).chain(turns(start, choices).map(|turn| turn.after))
}

/// The `limit` that a position has cost more than, if it has.
pub fn broken_limit(position: &Position) -> Option<i64> {
    position.limit().filter(|&limit| i128::from(position.cost()) > i128::from(limit))
}
