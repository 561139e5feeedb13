//! Makes long runs of blank lines and comments cheap to pass over.
//!
//! Where nested forms end together, each of them looks past such a run for an `else`, an `and` or
//! an `or`. pest does not memoise, and takes a line at a time, but finds the end of one comment
//! with `memchr`.

use std::borrow::Cow;

/// A run is left alone up to this many lines, and this many bytes.
const MAX_LINES: usize = 16;
const MAX_BYTES: usize = 2048;

/// The text with each long run turned into one comment of the same length, so that spans hold.
/// That is harmless in a picture too, whose rows are read from the text as it was.
pub fn fold_blank_lines(text: &str) -> Cow<'_, str> {
    let is_space = |c| matches!(c, '\t' | '\r') || pest::unicode::SPACE_SEPARATOR(c);
    let (mut folded, mut start, mut end, mut count) = (Cow::Borrowed(text), 0, 0, 0);
    for line in text.split_inclusive('\n').chain([""]) {
        let rest = line.trim_start_matches(is_space);
        if rest == "\n" || (rest.starts_with("//") && rest.ends_with('\n')) {
            (end, count) = (end + line.len(), count + 1);
            continue;
        }
        if count > MAX_LINES || end - start > MAX_BYTES {
            let comment = "/".repeat(end - start - 1);
            folded.to_mut().replace_range(start..end - 1, &comment);
        }
        (start, end, count) = (end + line.len(), end + line.len(), 0);
    }
    folded
}
