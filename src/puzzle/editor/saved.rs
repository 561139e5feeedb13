//! Changes to a user's file that leave every other byte as it was saved.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Span};
use crate::level;

/// Some bytes of a file as it was saved, and what is to replace them, with that file's line ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The bytes that go.
    pub range: Range<usize>,
    /// What comes.
    pub text: String,
}

/// The file after some edits, which are in order and do not overlap. It keeps its encoding.
pub fn apply(saved: &[u8], edits: &[Edit]) -> Vec<u8> {
    let (mut edited, mut done) = (Vec::new(), 0);
    for Edit { range, text } in edits {
        edited.extend_from_slice(&saved[done..range.start]);
        match saved {
            [0xff, 0xfe, ..] | [1..=0xff, 0, ..] => {
                edited.extend(text.encode_utf16().flat_map(u16::to_le_bytes))
            }
            [0xfe, 0xff, ..] | [0, ..] => {
                edited.extend(text.encode_utf16().flat_map(u16::to_be_bytes))
            }
            _ => edited.extend_from_slice(text.as_bytes()),
        }
        done = range.end;
    }
    edited.extend_from_slice(&saved[done..]);
    edited
}

/// A file's text as it is read, and the way back to its bytes.
#[derive(Default)]
pub struct Saved {
    pub text: String,
    offsets: Vec<usize>,
    /// The commonest.
    line_end: &'static str,
}

impl Saved {
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let (text, offsets) = (level::decode(name, bytes)?, level::saved_offsets(bytes));
        let ends = || text.match_indices('\n').map(|(at, _)| &bytes[offsets[at]..offsets[at + 1]]);
        let count = |kind: &str| {
            let is_kind = |end: &&[u8]| {
                ['\r', '\n'].iter().all(|&c| end.contains(&(c as u8)) == kind.contains(c))
            };
            ends().filter(is_kind).count()
        };
        let line_end =
            ["\r", "\r\n", "\n"].into_iter().max_by_key(|kind| count(kind)).unwrap_or("\n");
        Ok(Self { text, offsets, line_end })
    }

    /// The bytes of a span, if it lies in this file.
    pub fn range(&self, span: Span) -> Option<Range<usize>> {
        Some(*self.offsets.get(span.start)?..*self.offsets.get(span.end)?)
    }

    /// Replaces a span, less what the old and the new text begin and end with. There is no edit if
    /// they are the same.
    pub fn edit(&self, mut span: Span, new: &str) -> Option<Edit> {
        let same = |(old, new): &(char, char)| old == new;
        let head =
            span.of(&self.text).chars().zip(new.chars()).take_while(same).map(|it| it.0.len_utf8());
        let head: usize = head.sum();
        span.start += head;
        let tail = span.of(&self.text).chars().rev().zip(new[head..].chars().rev());
        let tail: usize = tail.take_while(same).map(|it| it.0.len_utf8()).sum();
        span.end -= tail;
        let text = new[head..new.len() - tail].replace('\n', self.line_end);
        let range = self.range(span)?;
        (!range.is_empty() || !text.is_empty()).then_some(Edit { range, text })
    }
}
