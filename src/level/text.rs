//! Tells the rows of a level file from the text around them.

use super::decoded::is_encoded;
use super::lattice::BAR;
use super::legend::Legend;
use super::sok;
use crate::ir::Lattice;

/// Keys that are taken for keys even where each of their letters is a glyph.
const KNOWN_KEYS: [&str; 10] = [
    "expect",
    "title",
    "name",
    "level",
    "author",
    "date",
    "comment",
    "solution",
    "collection",
    "id",
];

/// A key with one of these words is a fact about a level, and never the start of its title.
const FACTS: [&str; 24] = [
    "author",
    "best",
    "collection",
    "copyright",
    "created",
    "date",
    "description",
    "difficulty",
    "email",
    "expect",
    "game",
    "id",
    "license",
    "moves",
    "note",
    "notes",
    "pushes",
    "set",
    "solution",
    "solver",
    "source",
    "time",
    "url",
    "version",
];

/// What one line of a level file is.
#[derive(Debug, PartialEq, Eq)]
pub enum Line<'a> {
    Blank,
    Row,
    /// The text of a comment, without its mark.
    Comment(&'a str),
    /// The value of a key that names a level, such as `Title:`.
    Title(&'a str),
    /// `Comment:`, with or without text after it.
    CommentKey {
        alone: bool,
    },
    CommentEnd,
    OtherKey {
        /// Whether it may as well be a title with a colon in it.
        may_be_title: bool,
    },
    /// Bare text: a title, unless it [`could_be_row`] of the picture that it touches.
    Text(&'a str),
}

pub fn classify<'a>(legend: &Legend, line: &'a str) -> Line<'a> {
    let line = line.trim();
    if line.is_empty() {
        return Line::Blank;
    }
    for (mark, character) in [(";", ';'), ("//", '/'), ("::", ':')] {
        if line.starts_with(mark) && !legend.has(character) {
            return Line::Comment(line.trim_start_matches(character).trim());
        }
    }
    let (marks, glyphs) = marks(legend, line)
        .fold((0, 0), |(all, glyphs), c| (all + 1, glyphs + usize::from(is_drawn(legend, c))));
    if glyphs == marks || line.contains('\0') {
        return Line::Row;
    }
    let mostly_glyphs = 2 * glyphs > marks;
    match key_and_value(legend, line, mostly_glyphs) {
        Some((key, value)) => match key.to_lowercase().as_str() {
            "title" | "name" | "level" => Line::Title(value),
            "comment" | "comments" => Line::CommentKey { alone: value.is_empty() },
            "comment-end" | "comment_end" | "comment end" => Line::CommentEnd,
            key => {
                let is_fact = key.split([' ', '-', '_']).any(|word| FACTS.contains(&word));
                let is_address = value.starts_with("//");
                Line::OtherKey { may_be_title: !is_fact && !is_address && !value.is_empty() }
            }
        },
        None if mostly_glyphs || sok::is_row(legend, line) => Line::Row,
        None => Line::Text(line),
    }
}

/// Whether bare text, which touches `row`, is more likely a row full of typos than a title.
pub fn could_be_row(legend: &Legend, text: &str, row: &str, is_below: bool) -> bool {
    let text = text.trim();
    let is_solid = |end: Option<char>| end.is_some_and(|c| legend.is_solid(c));
    let walled = is_solid(text.chars().next_back())
        && (is_solid(text.chars().next())
            || !text.contains(char::is_alphabetic)
            || (is_encoded(legend, row) && !text.contains(' ')));
    let is_foreign = |c: char| c.is_alphanumeric() && !legend.marks_a_row(c);
    let has_word =
        text.chars().zip(text.chars().skip(1)).any(|(a, b)| is_foreign(a) && is_foreign(b));
    let width = marks(legend, text).count();
    // Where rows may be ragged, the same width alone is a coincidence.
    let is_half_drawn = 2 * marks(legend, text).filter(|&c| is_drawn(legend, c)).count() >= width;
    let as_wide =
        width == marks(legend, row).count() && (legend.space().is_none() || is_half_drawn);
    walled || (as_wide && (!has_word || (is_below && !text.contains(' '))))
}

/// Whether a line shows a piece that every level has.
pub fn shows_needed_piece(legend: &Legend, line: &str) -> bool {
    let shows = |cell| legend.shows_needed_piece(cell);
    match legend.has_numbers && line.trim().contains(|c| legend.is_gap(c)) {
        true => line.split(|c| legend.is_gap(c) || "[](){}".contains(c)).any(shows),
        false => line.matches(|_| true).any(shows),
    }
}

/// Whether a title or a note holds what might be a level on one line.
pub fn might_hold_level(legend: &Legend, line: &str) -> bool {
    let is_level = |word: &str| {
        let sizes = &legend.rules.one_line_sizes;
        let is_drawn = word.len() > 2 && word.chars().all(|c| legend.has(c));
        let is_sized = sizes.iter().any(|&(rows, cols)| rows.checked_mul(cols) == Some(word.len()));
        (is_drawn && (is_sized || word == line.trim()))
            || (word.contains('|') && sok::is_row(legend, word))
    };
    line.split_whitespace().any(|word| is_level(word) && shows_needed_piece(legend, word))
}

/// Whether three lines of text might be a picture that is mostly drawn in some other glyphs.
pub fn might_be_picture(legend: &Legend, lines: [&str; 3]) -> bool {
    let is_prose = |line: &&str| {
        line.split_whitespace()
            .filter(|word| word.len() > 2 && word.contains(char::is_lowercase))
            .count()
            > 1
    };
    let is_telling = |c: char| !c.is_whitespace() && legend.marks_a_row(c);
    lines.iter().all(|line| line.chars().count() == lines[0].chars().count())
        && !lines.iter().any(is_prose)
        && lines.iter().any(|line| line.contains(is_telling))
        && !lines.iter().all(|line| sok::is_moves(legend, line.trim(), false))
}

fn key_and_value<'a>(
    legend: &Legend,
    line: &'a str,
    mostly_glyphs: bool,
) -> Option<(&'a str, &'a str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim_end();
    let is_name = key.chars().take_while(|c| c.is_alphabetic()).count() >= 2
        && key.chars().all(|c| c.is_alphabetic() || " -_".contains(c));
    let is_known = KNOWN_KEYS.iter().any(|known| key.eq_ignore_ascii_case(known));
    let foreign = marks(legend, key).filter(|&c| !legend.marks_a_row(c)).count();
    let is_key = is_known || !mostly_glyphs || foreign >= 2;
    (is_name && is_key).then_some((key, value.trim()))
}

/// The characters that say something about what a line is.
fn marks(legend: &Legend, line: &str) -> impl Iterator<Item = char> {
    line.chars().filter(|&c| !c.is_whitespace() && !legend.is_gap(c))
}

fn is_drawn(legend: &Legend, character: char) -> bool {
    legend.marks_a_row(character)
        || (legend.has_numbers && character.is_ascii_digit())
        || (legend.rules.thin_walls && "+-|".contains(character))
        || (legend.rules.lattice == Lattice::Layers && character == BAR)
        || (legend.rules.goal.is_some() && character == '?')
}
