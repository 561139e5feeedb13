//! Makes text from a user's file safe and short enough to print.

use std::borrow::Cow;

/// How many characters of a user's text a message repeats.
const QUOTE_LENGTH: usize = 60;
/// How many characters a message, a label or a line of help may have.
const SENTENCE_LENGTH: usize = 400;

/// The text with each control character, line ends included, spelt out as an escape.
///
/// ```
/// assert_eq!(puzzle_run::printable("a\tb\x1b"), r"a\tb\u{1b}");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(controls_display) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    text.chars().for_each(|character| push_printable(&mut shown, character));
    Cow::Owned(shown)
}

pub(super) fn push_printable(shown: &mut String, character: char) {
    if controls_display(character) {
        shown.extend(character.escape_default());
    } else {
        shown.push(character);
    }
}

/// Besides the control codes, these are the characters that break or reorder a line.
fn controls_display(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A user's text in backticks, cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", shortened(text, QUOTE_LENGTH))
}

pub(super) fn sentence(text: &str) -> String {
    printable(&shortened(text, SENTENCE_LENGTH)).into_owned()
}

fn shortened(text: &str, length: usize) -> Cow<'_, str> {
    match text.char_indices().nth(length) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}
