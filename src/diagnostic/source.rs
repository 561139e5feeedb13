//! Text, and places in it.
//!
//! The files of one spec lie end to end in one text, as in rustc's source map. So a span is just two
//! offsets, and yet names its file.

/// Stands between two files. No file that is parsed holds a zero byte, so the grammar can find the
/// start of the last file in a text.
const FILE_SEPARATOR: &str = "\n\0\n";

/// A range of bytes in the text of a [`Source`], within one of its files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// From the start of this span to the end of a later one.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    /// The part of `text` that it covers.
    pub fn of(self, text: &str) -> &str {
        &text[self.start..self.end]
    }
}

/// Decoded text with `\n` line ends: the files of a spec, or some whole lines of a level file.
#[derive(Debug)]
pub struct Source {
    pub text: String,
    /// In the order of the text. There is at least one.
    pub files: Vec<File>,
    /// Each `use`, with the index of the file that it names.
    pub uses: Vec<(Span, usize)>,
}

#[derive(Debug)]
pub struct File {
    pub name: String,
    pub span: Span,
    /// The number in the file, from 1, of the first line that `span` covers.
    pub first_line: usize,
}

impl Source {
    pub fn new(name: &str, text: String, first_line: usize) -> Self {
        let span = Span { start: 0, end: text.len() };
        Self {
            text,
            uses: Vec::new(),
            files: vec![File { name: name.to_owned(), span, first_line }],
        }
    }

    /// Adds a whole file. The spans of the earlier ones still hold.
    pub fn add(&mut self, name: &str, text: &str) {
        self.text.extend([FILE_SEPARATOR, text]);
        let span = Span { start: self.text.len() - text.len(), end: self.text.len() };
        self.files.push(File { name: name.to_owned(), span, first_line: 1 });
    }

    /// The index of the file in which a byte lies.
    pub fn file_index(&self, offset: usize) -> usize {
        self.files.partition_point(|file| file.span.start <= offset) - 1
    }

    pub fn file_at(&self, offset: usize) -> &File {
        &self.files[self.file_index(offset)]
    }

    /// The line of a byte, as `FILE:LINE`.
    pub fn line_name(&self, offset: usize) -> String {
        format!("{}:{}", self.file_at(offset).name, self.locate(offset).0)
    }

    /// The line and column of a byte in its file, both from 1. Columns count characters.
    pub(super) fn locate(&self, offset: usize) -> (usize, usize) {
        let file = self.file_at(offset);
        let before = &self.text[file.span.start..self.text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let newlines = memchr::memchr_iter(b'\n', before.as_bytes()).count();
        (file.first_line + newlines, 1 + before[line_start..].chars().count())
    }
}
