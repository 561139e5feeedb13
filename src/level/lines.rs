//! A window of decoded lines that moves through a stream.

use std::io::Read;
use std::sync::Arc;

use super::MAX_LEVEL_TEXT;
use super::decode::Decoder;
use super::mistake::{Mistake, Unreadable};
use crate::diagnostic::{Source, Span};

/// Hands out lines as spans of [`Self::text`], which hold until the next [`Self::release`].
pub struct Lines<R> {
    name: Arc<str>,
    decoder: Decoder<R>,
    text: String,
    /// The number of the first line of `text`.
    first_number: usize,
    /// The line that was handed out last, and its number.
    last: Span,
    number: usize,
    next: usize,
}

impl<R: Read> Lines<R> {
    pub fn new(name: &str, input: R) -> Self {
        Self {
            name: name.into(),
            decoder: Decoder::new(input),
            text: String::new(),
            first_number: 1,
            last: Span::default(),
            number: 0,
            next: 0,
        }
    }

    /// The next line, without its line end and trailing spaces.
    #[inline]
    pub fn next_line(&mut self) -> Result<Option<Span>, Mistake> {
        if self.next == self.text.len() && !self.refill()? {
            return Ok(None);
        }
        let rest = &self.text.as_bytes()[self.next..];
        let length = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        self.last = trim_end(&self.text, Span { start: self.next, end: self.next + length });
        self.next += rest.len().min(length + 1);
        self.number += 1;
        Ok(Some(self.last))
    }

    /// The whole lines that have arrived and have not been handed out.
    #[inline]
    pub fn ahead(&self) -> &[u8] {
        &self.text.as_bytes()[self.next..]
    }

    /// Whether at least the start of another line that is not blank has been read from the stream.
    #[inline]
    pub fn more_has_arrived(&self) -> bool {
        self.ahead().iter().chain(self.decoder.pending()).any(|byte| !byte.is_ascii_whitespace())
    }

    /// Runs `read`, and then hands out the same lines again. It must not release any.
    pub fn look_ahead<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let place = (self.last, self.number, self.next);
        let result = read(self);
        (self.last, self.number, self.next) = place;
        result
    }

    /// Hands out the next `count` lines, which have arrived. Each is `width` long, and ends in no space.
    pub fn skip_block(&mut self, count: usize, width: usize) {
        self.next += count * (width + 1);
        self.number += count;
        self.last = Span { start: self.next - 1 - width, end: self.next - 1 };
    }

    #[cold]
    fn refill(&mut self) -> Result<bool, Mistake> {
        let unreadable = |problem| Mistake::Unreadable { problem, line: self.number + 1 };
        if self.text.len() > MAX_LEVEL_TEXT {
            return Err(unreadable(Unreadable::TooLong));
        }
        let more = self.decoder.read_lines(&mut self.text).map_err(unreadable)?;
        Ok(more && self.next < self.text.len())
    }

    /// Lets go of the lines before the last one, and returns how far the text has moved down.
    pub fn release(&mut self) -> usize {
        self.release_before(self.last, 1)
    }

    /// The same, but keeps the last `count` lines, of which `first` is the first.
    pub fn release_before(&mut self, first: Span, count: usize) -> usize {
        let done = first.start;
        if done < 4096 || done < self.text.len() / 2 {
            return 0;
        }
        self.text.drain(..done);
        self.first_number = self.number + 1 - count;
        self.last = self.last.moved_down(done);
        self.next -= done;
        done
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The part of the text that does not depend on how much of the stream has arrived.
    pub fn handed_out(&self) -> &str {
        &self.text[..self.next]
    }

    /// The line that was handed out last.
    pub fn last(&self) -> Span {
        self.last
    }

    /// The file's name, and the number of the line that was handed out last.
    pub fn origin(&self) -> (Arc<str>, usize) {
        (self.name.clone(), self.number)
    }

    /// The lines that have been handed out and not released, for a message to point into.
    pub fn source(&self) -> Arc<Source> {
        Arc::new(Source::new(&self.name, self.handed_out().to_owned(), self.first_number))
    }
}

/// What the readers do with spans.
pub trait Slice {
    fn is_blank(&self) -> bool;
    /// The `length` bytes that lie `offset` bytes in.
    fn part(self, offset: usize, length: usize) -> Self;
    /// All but the first `length` bytes.
    fn after(self, length: usize) -> Self;
    fn moved_down(self, distance: usize) -> Self;
}

impl Slice for Span {
    #[inline]
    fn is_blank(&self) -> bool {
        self.start == self.end
    }

    fn part(self, offset: usize, length: usize) -> Self {
        Span { start: self.start + offset, end: self.start + offset + length }
    }

    fn after(self, length: usize) -> Self {
        Span { start: self.end.min(self.start + length), end: self.end }
    }

    fn moved_down(self, distance: usize) -> Self {
        Span { start: self.start - distance, end: self.end - distance }
    }
}

#[inline]
pub fn trim_end(text: &str, line: Span) -> Span {
    line.part(0, text.as_bytes()[line.start..line.end].trim_ascii_end().len())
}

/// The number of spaces and tabs that a line starts with.
#[inline]
pub fn indent(text: &str, line: Span) -> usize {
    let bytes = &text.as_bytes()[line.start..line.end];
    bytes.len() - bytes.trim_ascii_start().len()
}

/// The indent that all lines share, blank ones aside.
pub fn common_indent(text: &str, lines: &[Span]) -> usize {
    let drawn = lines.iter().filter(|line| !line.is_blank());
    drawn.map(|&line| indent(text, line)).min().unwrap_or(0)
}
