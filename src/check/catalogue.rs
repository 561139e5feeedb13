//! The built-in names, and the sorts of declared ones, for an editor.

use super::builtin::{BUILT_INS, Kind};
pub use super::problem::Thing;

pub struct Entry {
    pub name: &'static str,
    pub is_function: bool,
    pub is_property: bool,
    pub signatures: Vec<String>,
    pub help: &'static str,
}

pub fn entries() -> impl Iterator<Item = Entry> {
    BUILT_INS.iter().map(|built_in| Entry {
        name: built_in.name,
        is_function: built_in.is_function(),
        is_property: matches!(built_in.kind, Kind::Property(..)),
        signatures: built_in.signatures(),
        help: built_in.help,
    })
}

/// What the index means by its words for a name that is declared outside blocks, moves aside.
pub fn thing_called(words: &str) -> Option<Thing> {
    use Thing::*;
    let things =
        [Tile, Piece, Pieces, Group, TileGroup, Enum, Member, Param, Var, Field, Def, Rule];
    things.into_iter().find(|thing| thing.to_string() == words)
}
