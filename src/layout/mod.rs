//! How a level's positions are packed into words.

mod bits;
#[cfg_attr(not(feature = "native"), allow(dead_code, unused_imports))]
pub mod compact;
mod plain;

pub use plain::Plain;
