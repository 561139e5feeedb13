//! How a level's positions are packed into words.

mod bits;
#[cfg(feature = "native")]
pub mod compact;
mod plain;

pub use plain::Plain;
