//! Formats a spec by changing nothing but the blanks and semicolons between its tokens.

use std::sync::Arc;

use super::layout::gaps;
use super::{Edit, Saved, SpecError, apply};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::level;
use crate::syntax::tokens::{self, Kind, Token};

/// How many syntax errors are listed.
const MAX_MISTAKES: usize = 25;

/// The edits that give a file the one layout, in order. It must be free of syntax errors.
pub fn format(name: &str, bytes: &[u8]) -> Result<Vec<Edit>, SpecError> {
    let refusal = |problem| SpecError { diagnostics: vec![problem] };
    let saved = Saved::read(name, bytes).map_err(refusal)?;
    let old = sound_tokens(name, &saved.text)?;
    let starts = [0].into_iter().chain(old.iter().map(|token| token.span.end));
    let ends = old.iter().map(|token| token.span.start).chain([saved.text.len()]);
    let spans: Vec<_> = starts.zip(ends).map(|(start, end)| Span { start, end }).collect();
    let gaps = spans.iter().zip(gaps(&saved.text, &old));
    let edits: Vec<_> =
        gaps.filter_map(|(&span, gap)| saved.edit(span, &gap.to_string())).collect();

    let reads_the_same = || {
        let text = level::decode(name, &apply(bytes, &edits)).ok()?;
        Some(shape(&text, &sound_tokens(name, &text).ok()?).eq(shape(&saved.text, &old)))
    };
    if edits.is_empty() || reads_the_same() == Some(true) {
        return Ok(edits);
    }
    let problem =
        Diagnostic::error(format!("`{name}` would not read the same once it was formatted"));
    Err(refusal(problem.with_help("it is left as it is")))
}

/// All but the semicolons.
fn sound_tokens(name: &str, text: &str) -> Result<Vec<Token>, SpecError> {
    let tokens = tokens::of_sound_file(text).map_err(|mistakes| {
        let source = Arc::new(Source::new(name, text.to_owned(), 1));
        SpecError {
            diagnostics: mistakes
                .iter()
                .take(MAX_MISTAKES)
                .map(|it| it.diagnostic(&source))
                .collect(),
        }
    })?;
    Ok(tokens.into_iter().filter(|token| token.span.of(text) != ";").collect())
}

/// Two texts with the same shape have the same tree, and the same comments.
fn shape<'a>(text: &'a str, tokens: &'a [Token]) -> impl Iterator<Item = impl PartialEq + use<'a>> {
    tokens.iter().map(|it| {
        (it.span.of(text), (it.kind != Kind::Comment).then_some((it.parent, it.depth, it.opens)))
    })
}
