//! A level being played by hand.

mod game;
mod offer;
mod pick;

pub use game::{Game, Tone};
pub use pick::{Key, Picker};
