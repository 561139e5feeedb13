//! Between byte offsets and the protocol's positions, whose columns count UTF-16 units.

use std::ops::Range;

use lsp_types::Position;

pub struct Lines {
    pub text: String,
    /// Each line, without its end. There is at least one.
    lines: Vec<Range<usize>>,
}

impl Lines {
    pub fn new(text: String) -> Self {
        let (mut lines, mut start) = (Vec::new(), 0);
        while let Some(length) = text[start..].find(['\n', '\r']) {
            lines.push(start..start + length);
            start += length + if text[start + length..].starts_with("\r\n") { 2 } else { 1 };
        }
        lines.push(start..text.len());
        Self { text, lines }
    }

    /// A position past the end of a line, or of the text, is that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(line) = self.lines.get(position.line as usize) else { return self.text.len() };
        let mut units = 0;
        let past = self.text[line.clone()].char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > position.character as usize
        });
        past.map_or(line.end, |(at, _)| line.start + at)
    }

    pub fn position(&self, offset: usize) -> Position {
        let index = self.index(offset);
        let line = &self.lines[index];
        Position { line: index as u32, character: self.units(line.start..offset.min(line.end)) }
    }

    pub fn range(&self, range: Range<usize>) -> lsp_types::Range {
        lsp_types::Range { start: self.position(range.start), end: self.position(range.end) }
    }

    /// The parts of a range on each of its lines, with that line's number and start.
    pub fn split(&self, range: Range<usize>) -> impl Iterator<Item = (u32, usize, Range<usize>)> {
        let parts = (self.index(range.start)..=self.index(range.end)).map(move |index| {
            let line = &self.lines[index];
            (index as u32, line.start, line.start.max(range.start)..line.end.min(range.end))
        });
        parts.filter(|(.., part)| !part.is_empty())
    }

    pub fn units(&self, range: Range<usize>) -> u32 {
        self.text.get(range).map_or(0, |text| text.encode_utf16().count() as u32)
    }

    fn index(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.start <= offset) - 1
    }
}
