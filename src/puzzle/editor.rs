//! What an editor needs to know of a spec, sound or broken.
//!
//! **Not yet stable:** anything here may change or go in any release.

mod complete;
mod document;
mod format;
mod hover;
mod layout;
mod levels;
mod names;
mod saved;

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::{Puzzle, SpecError, decode, with_used_files};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::syntax::tokens::comments_in;
use crate::{check, level};
pub use complete::Completion;
pub use document::{Class, Document, ReadUsed};
pub use format::format;
pub use hover::Hover;
pub use names::Definition;
pub(crate) use saved::Saved;
pub use saved::{Edit, apply};

/// Some bytes of a file as it was saved, with its own encoding and line ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    /// 0 for the spec's own file, and from 1 for the others.
    pub file: usize,
    /// The offset of the first byte.
    pub start: usize,
    /// The offset just past the last byte.
    pub end: usize,
}

/// All that checking a spec has learnt. Apart from `diagnostics`, each list is in file order.
///
/// A line with a syntax error adds only its comment and its blocks. A place in a def or rule has a
/// type, and a field there a declaration, for each way in which that def or rule is used.
#[derive(Debug)]
#[non_exhaustive]
pub struct Inspection {
    /// The puzzle, unless there is an error.
    pub puzzle: Option<Puzzle>,
    /// Errors and warnings, each with the locations of its [`Diagnostic::places`].
    pub diagnostics: Vec<(Diagnostic, Vec<Location>)>,
    /// Each declared name, with what it is, such as "a tile kind".
    pub declarations: Vec<(Location, String)>,
    /// Each use of a declared name, with its declaration.
    pub references: Vec<(Location, Location)>,
    /// Each use of a built-in name, with its signatures and help.
    pub built_ins: Vec<(Location, String)>,
    /// Expressions, and the names of locals, vars and fields, each with its type, such as "a cell".
    pub types: Vec<(Location, String)>,
    /// Each comment, from its `//` to its last visible character.
    pub comments: Vec<Location>,
    source: Arc<Source>,
}

/// Checks a file together with any others that belong to its spec. Each is a name and the bytes as
/// saved. This fails only if one of them is not text.
pub fn inspect(file: (&str, &[u8]), others: &[(&str, &[u8])]) -> Result<Inspection, SpecError> {
    let mut source = Source::new(file.0, decode(file.0, file.1)?, 1);
    for (name, saved) in others {
        source.add(name, &decode(name, saved)?);
    }
    let files = [&file].into_iter().chain(others);
    Ok(inspection(source, &files.map(|(_, saved)| level::saved_offsets(saved)).collect::<Vec<_>>()))
}

/// The text of a file, as every reader of specs and levels takes it.
pub fn text_of(name: &str, bytes: &[u8]) -> Result<String, Diagnostic> {
    level::decode(name, bytes)
}

/// Checks a file together with those that it uses. Locations in those are in their text as it is read.
fn inspect_used(
    (name, bytes): (&str, &[u8]),
    read: fn(&Path) -> io::Result<Vec<u8>>,
) -> Inspection {
    let source =
        decode(name, bytes).and_then(|text| with_used_files(Source::new(name, text, 1), read));
    let refusal = match source {
        Ok(source) => return inspection(source, &[level::saved_offsets(bytes)]),
        Err(refusal) => refusal.diagnostics.into_iter().map(|problem| (problem, Vec::new())),
    };
    let empty = inspection(Source::new(name, String::new(), 1), &[]);
    Inspection { puzzle: None, diagnostics: refusal.collect(), ..empty }
}

/// `offsets` has, for the first files, the place as saved of each byte as read.
fn inspection(source: Source, offsets: &[Vec<usize>]) -> Inspection {
    let source = Arc::new(source);
    let locate = |span: Span| {
        let file = source.file_index(span.start);
        let whole = source.files[file].span;
        let saved = |offset: usize| {
            let within = offset.min(whole.end) - whole.start;
            offsets.get(file).map_or(within, |offsets| offsets[within])
        };
        Location { file, start: saved(span.start), end: saved(span.end) }
    };
    let located =
        |notes: BTreeSet<_>| notes.into_iter().map(|(span, note)| (locate(span), note)).collect();

    let mut loaded = check::load(&source, true);
    let index = *loaded.index.take().unwrap_or_default();
    let puzzle = Puzzle::of(loaded, source.clone());
    let diagnostics = puzzle.as_ref().map_or_else(SpecError::diagnostics, Puzzle::warnings).iter();
    let comments = index.comments.iter().flat_map(|&run| comments_in(run, &source.text));
    Inspection {
        diagnostics: diagnostics
            .map(|each| (each.clone(), each.spans().map(locate).collect()))
            .collect(),
        puzzle: puzzle.ok(),
        declarations: located(index.declarations),
        references: index.references.iter().map(|&(from, to)| (locate(from), locate(to))).collect(),
        built_ins: located(index.built_ins),
        types: located(index.types),
        comments: comments.map(locate).collect(),
        source: source.clone(),
    }
}
