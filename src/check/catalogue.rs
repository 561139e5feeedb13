//! The built-in names, for an editor to offer.

use super::builtin::{BUILT_INS, Kind};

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
