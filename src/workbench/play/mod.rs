//! A level being played by hand.

mod advice;
mod game;
mod offer;
mod pick;
mod point;

pub use advice::Advice;
pub use game::{Game, Notice, Tone};
pub use pick::{Key, Picker};
pub use point::Gesture;
