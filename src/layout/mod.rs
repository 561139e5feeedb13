//! How a level's positions are packed into words.

mod bits;
mod plain;

pub use plain::Plain;
