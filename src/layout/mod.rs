//! How a level's positions are packed into words.

mod bits;
#[cfg_attr(not(feature = "native"), allow(dead_code, unused_imports))]
pub mod compact;
mod plain;

pub use plain::Plain;

/// One thing that a state holds.
pub enum Fact {
    Piece(crate::interpret::PieceState),
    /// An index into `World::vars`, and what is there.
    Entry {
        var: crate::ir::VarId,
        entry: usize,
        place: u64,
    },
    /// An index into `World::tiles`, and what is there.
    Tile {
        cell: usize,
        ground: crate::interpret::Ground,
    },
}
