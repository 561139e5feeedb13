//! What the .sok format adds to the lines of a level file: rows in run lengths or in letters,
//! notes that happen to be made of glyphs, and stored solutions.
//!
//! The format tells a row by the walls at its ends, so little of this applies to other puzzles.

use super::decoded::is_encoded;
use super::legend::Legend;
use super::run_lengths::MARKS;

/// Whether a line with too few plain glyphs to be taken for a row is one all the same.
pub fn is_row(legend: &Legend, line: &str) -> bool {
    let is_wall = |c| legend.is_solid(c);
    has_several_rows(legend, line)
        || (is_spelt_in_glyphs(legend, line)
            && line.contains(is_wall)
            && (is_long_without_counts(line) || last_cell(line).is_some_and(is_wall)))
}

/// Whether a line is rows with `|` between them, rather than a title such as `#1 | 2001`. A typo
/// must not turn a whole level into a title, so it may have a few.
fn has_several_rows(legend: &Legend, line: &str) -> bool {
    if !line.contains('|') || line.contains(" | ") || !legend.allows_run_lengths {
        return false;
    }
    let foreign = line.matches(|c| !legend.has(c) && !MARKS.contains(c)).count();
    let glyphs = line.matches(|c| legend.marks_a_row(c) && c != ' ').count();
    let is_whole = !legend.is_walled
        && foreign == 0
        && glyphs > 1
        && last_cell(line).is_some_and(|c| legend.has(c));
    let is_drawn = || {
        line.matches(|c| legend.is_solid(c)).count() > 2
            || line.matches(|_| true).any(|cell| legend.shows_needed_piece(cell))
    };
    is_whole || (glyphs > 2 * foreign + 2 && is_drawn())
}

/// Whether text that touches `row` is a row too, though it ends in no wall: one that is closed by
/// a piece on a tile, as `4#2*` is, or below the first, an empty one.
pub fn continues(legend: &Legend, text: &str, row: &str, is_below: bool) -> bool {
    let is_edge = |c| {
        legend.is_solid(c)
            || legend.glyph(c).is_some_and(|glyph| glyph.tile.0 != 0 && !glyph.pieces.is_empty())
    };
    let is_ground =
        |c| legend.glyph(c).is_some_and(|glyph| glyph.tile.0 == 0 && glyph.pieces.is_empty());
    let mut cells = text.chars().filter(|&c| legend.has(c) && !is_ground(c));
    let is_closed = match cells.next() {
        Some(first) => is_edge(first) && last_cell(text).is_some_and(is_edge),
        None => is_below && last_cell(text).is_some_and(is_ground),
    };
    is_closed
        && is_spelt_in_glyphs(legend, text)
        && (is_long_without_counts(text) || (has_digits(text) && is_encoded(legend, row)))
}

/// Whether a title such as `5*` would be a row, were the picture beside it in run lengths.
pub fn might_be_row(legend: &Legend, text: &str) -> bool {
    !text.ends_with(char::is_alphabetic) && continues(legend, text, text, false)
}

/// Whether a line that is mostly glyphs is part of the notes if no row touches it, as `...`,
/// `--- end ---` and `* * *` are. It has no wall, and could not be a level.
pub fn is_ornament(legend: &Legend, line: &str) -> bool {
    if !legend.is_walled
        || !legend.needs_piece
        || line.contains(|c| legend.is_solid(c) || c == '|' || c == '\0')
    {
        return false;
    }
    let is_drawn = line.chars().all(|c| legend.has(c));
    let glyphs = || line.chars().filter(|&c| c != ' ' && (is_drawn || legend.marks_a_row(c)));
    let has_piece = |c| legend.glyph(c).is_some_and(|glyph| !glyph.pieces.is_empty());
    !glyphs().any(has_piece) || (glyphs().count() > 2 && glyphs().min() == glyphs().max())
}

/// Whether text is a stored solution. One that opens its paragraph might be a title such as `D` or
/// `Dull`.
pub fn is_moves(legend: &Legend, text: &str, opens_paragraph: bool) -> bool {
    let is_move = |c| "udlrUDLR".contains(c);
    let is_word = text.matches(is_move).count() == 1
        || (text.len() <= 5
            && text.starts_with(char::is_uppercase)
            && text.chars().skip(1).all(char::is_lowercase));
    let is_label = text.len() <= 5 && text.ends_with(|c: char| c.is_ascii_digit());
    legend.is_walled
        && text.contains(is_move)
        && text.chars().all(|c| is_move(c) || c.is_ascii_digit() || "()[]{}*".contains(c))
        && !(opens_paragraph && (is_word || is_label))
}

fn is_spelt_in_glyphs(legend: &Legend, line: &str) -> bool {
    let is_mark = |c| legend.allows_run_lengths && MARKS.contains(c);
    legend.is_walled
        && line.trim().chars().all(|c| legend.has(c) || is_mark(c))
        && !line.trim_start().starts_with('|')
        && !line.contains(" |")
}

/// Shorter ones, such as `#B`, are titles.
fn is_long_without_counts(line: &str) -> bool {
    !has_digits(line) && line.matches(|c: char| !c.is_whitespace()).count() > 2
}

fn has_digits(line: &str) -> bool {
    line.contains(|c: char| c.is_ascii_digit())
}

fn last_cell(line: &str) -> Option<char> {
    line.trim_end_matches([')', '|']).chars().next_back()
}
