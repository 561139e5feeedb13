//! Where a name is declared and used, and renaming it.

use std::collections::BTreeSet;
use std::ops::Range;

use super::document::notes;
use super::{Document, Edit, Inspection, Location};
use crate::syntax::tokens::{Kind, RESERVED, tokens};

/// Where a name is declared.
pub struct Definition<'a> {
    /// The name and the text of the file, if it is one that the spec uses.
    pub file: Option<(&'a str, &'a str)>,
    /// The name's place in its file.
    pub range: Range<usize>,
}

impl Document {
    /// Where the name under the cursor is declared, unless that is in a built-in puzzle. A field of a
    /// group has several places.
    pub fn definitions(&self, offset: usize) -> Vec<Definition<'_>> {
        let places = self.token_at(offset).into_iter().flat_map(|token| self.declarations(token));
        let places = places.map(|at| Definition {
            file: (at.file > 0)
                .then(|| (&*self.found.source.files[at.file].name, self.text_around(at))),
            range: at.start..at.end,
        });
        places.filter(|it| it.file.is_none_or(|(name, _)| name.ends_with(".puzzle"))).collect()
    }

    /// Where this file uses the name under the cursor, in order.
    pub fn references(&self, offset: usize, with_declarations: bool) -> Vec<Range<usize>> {
        let is_wanted = |&at: &Location| with_declarations || !self.is_declaration(at);
        let own = self.occurrences(offset).into_iter().filter(|at| at.file == 0);
        own.filter(is_wanted).map(|at| at.start..at.end).collect()
    }

    /// The edits that rename what is under the cursor, or why that would change the spec's meaning.
    pub fn rename(&self, offset: usize, new: &str) -> Result<Vec<Edit>, String> {
        let places = self.occurrences(offset);
        let Some(first) = places.first() else {
            return Err("only a name that the spec declares can be renamed".into());
        };
        if places.iter().any(|at| at.file != 0) {
            return Err("another file has this name too".into());
        }
        let old = &self.text[first.start..first.end];
        let is_word = matches!(tokens(new)[..], [it] if it.span.of(new) == new && matches!(it.kind, Kind::Name | Kind::Keyword));
        if !is_word || RESERVED.contains(&new) {
            return Err(format!("`{new}` cannot be a name"));
        }
        if let Some(doubt) =
            (0..self.tokens().len()).find(|&at| self.spelling(at) == old && self.is_unresolved(at))
        {
            let line = 1 + self.text[..self.range(doubt).start].matches('\n').count();
            return Err(format!(
                "it is not known what `{old}` means on line {line}, which is broken or never used"
            ));
        }
        let edits: Vec<_> =
            places.iter().map(|at| Edit { range: at.start..at.end, text: new.into() }).collect();
        let renamed = self.edited(&edits);
        if renamed.errors().count() > self.errors().count() || renamed.links() != self.links() {
            return Err(format!("calling it `{new}` would change what some name means"));
        }
        Ok(edits)
    }

    pub(super) fn declarations(&self, token: usize) -> impl Iterator<Item = Location> {
        let at = self.location(token);
        let itself = Some(at).filter(|&at| self.is_declaration(at));
        itself.into_iter().chain(notes(&self.found.references, at).copied())
    }

    fn is_declaration(&self, at: Location) -> bool {
        notes(&self.found.declarations, at).next().is_some()
    }

    fn is_unresolved(&self, token: usize) -> bool {
        self.tokens()[token].kind == Kind::Name
            && self.declarations(token).next().is_none()
            && notes(&self.found.built_ins, self.location(token)).next().is_none()
    }

    /// Every place that must be spelt as the one under the cursor is. One use of a field may tie
    /// several kinds' declarations together.
    fn occurrences(&self, offset: usize) -> BTreeSet<Location> {
        let seeds = self.token_at(offset).into_iter().flat_map(|token| self.declarations(token));
        let mut places: BTreeSet<_> = seeds.collect();
        loop {
            let known = places.len();
            for &(used, declared) in &self.found.references {
                if places.contains(&used) || places.contains(&declared) {
                    places.extend([used, declared]);
                }
            }
            if places.len() == known {
                return places;
            }
        }
    }

    /// Which token refers to which, which are built in, and which declare. Renaming must change none
    /// of that.
    fn links(&self) -> impl PartialEq + use<> {
        let Inspection { references, built_ins, declarations, .. } = &self.found;
        let uses = references.iter().map(|&(from, to)| [from, to].map(|it| self.token_of(it)));
        let noted = [built_ins, declarations]
            .map(|list| Vec::from_iter(list.iter().map(|&(at, _)| self.token_of(at))));
        (uses.collect::<Vec<_>>(), noted)
    }
}
