//! The built-in puzzles, with what their comments say of them.

use crate::Puzzle;

/// The comment that puts a spec in a group and names its source, and the group.
pub const GROUPS: [(Option<&str>, &str); 3] =
    [(None, "puzzle"), (Some("Game:"), "game"), (Some("Judge:"), "contest")];

pub struct Entry {
    pub name: &'static str,
    pub spec: &'static str,
    pub shows: &'static str,
    /// An index into [`GROUPS`].
    pub group: usize,
    pub source: Option<&'static str>,
}

impl Entry {
    pub fn all() -> Vec<Self> {
        Puzzle::built_ins().map(Self::of).collect()
    }

    fn of((name, spec): (&'static str, &'static str)) -> Self {
        let comments = || spec.lines().filter_map(|line| line.strip_prefix("//")).map(str::trim);
        let marked =
            |mark: &str| comments().find_map(|comment| Some(comment.strip_prefix(mark)?.trim()));
        let found = GROUPS
            .iter()
            .enumerate()
            .find_map(|(group, (mark, _))| Some((group, marked((*mark)?)?)));
        let (group, source) = found.unwrap_or_default();
        let shows = marked("Shows:").or_else(|| comments().next()).unwrap_or_default();
        Self { name, spec, shows, group, source: Some(source).filter(|source| !source.is_empty()) }
    }
}
