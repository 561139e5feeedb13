//! The one decoder of specs, level files and judge input.
//!
//! It reads UTF-8, UTF-16 and Windows-1252, and gives UTF-8 with `\n` line ends, in which no-break
//! spaces are spaces, and byte order marks and Ctrl-Z are gone.
//!
//! `encoding_rs_io` does the transcoding. It does not know UTF-16 that lacks a byte order mark, and
//! a stream cannot wait for a detector to see its last line, so those two cases are told here.

use std::io::{Chain, Cursor, ErrorKind, Read};
use std::iter::repeat_n;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::MAX_LEVEL_TEXT;
use super::mistake::Unreadable;
use crate::diagnostic::Diagnostic;

const CHUNK: usize = 1 << 16;
const CTRL_Z: char = '\x1a';
const BYTE_ORDER_MARK: char = '\u{feff}';
const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

/// Decodes a whole file.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String, Diagnostic> {
    let mut decoder = Decoder::new(bytes);
    let mut text = String::with_capacity(bytes.len());
    loop {
        match decoder.read_lines(&mut text) {
            Ok(true) => {}
            Ok(false) => return Ok(text),
            Err(problem) => return Err(problem.report(name, 1 + text.matches('\n').count())),
        }
    }
}

/// For each byte of what [`decode`] makes of a file, and for its end, the offset in the file.
pub fn saved_offsets(saved: &[u8]) -> Vec<usize> {
    let (mut bytes, mut offsets) = (Vec::new(), Vec::new());
    // Only a file that `decode` refuses can fail here.
    let _ = transcode(saved).map(|mut input| input.read_to_end(&mut bytes));
    each_line(&bytes, |line| {
        let mut at = line.start;
        for character in line.text.chars() {
            offsets.extend(repeat_n(at, plain_space(character).len_utf8()));
            at += if line.is_utf8 { character.len_utf8() } else { 1 };
        }
        offsets.push(at);
    });
    // Counting back from the end of the file passes over its byte order mark.
    let is_utf16 = matches!(saved, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, ..] | [_, 0, ..]);
    let (mut at, mut counted) = (saved.len(), bytes.len());
    for offset in offsets.iter_mut().rev() {
        let passed = &bytes[*offset..counted];
        let units = || String::from_utf8_lossy(passed).encode_utf16().count();
        at = at.saturating_sub(if is_utf16 { 2 * units() } else { passed.len() });
        counted = std::mem::replace(offset, at);
    }
    offsets
}

/// Decodes a stream, some whole lines at a time.
pub struct Decoder<R> {
    /// Until the first read.
    unopened: Option<R>,
    input: Option<Transcoder<R>>,
    chunk: Vec<u8>,
    /// What has been read but not handed out. UTF-16 has already been turned into UTF-8.
    pending: Vec<u8>,
    ended: bool,
}

type Transcoder<R> = DecodeReaderBytes<Chain<Cursor<Vec<u8>>, R>, Vec<u8>>;

impl<R: Read> Decoder<R> {
    pub fn new(input: R) -> Self {
        // Chunks start small because most inputs are, and grow while the input keeps them full.
        let chunk = vec![0; 1024];
        Self { unopened: Some(input), input: None, chunk, pending: Vec::new(), ended: false }
    }

    /// Appends one or more lines to `text`, or returns false at the end of the input. Only the
    /// input's last line may lack its `\n`.
    pub fn read_lines(&mut self, text: &mut String) -> Result<bool, Unreadable> {
        while !self.ended {
            let searched = self.pending.len().saturating_sub(1);
            self.read_chunk()?;
            let whole = match end_of_last_line(&self.pending[searched..]) {
                _ if self.ended => self.pending.len(),
                Some(end) => searched + end,
                None if self.pending.len() > MAX_LEVEL_TEXT => return Err(Unreadable::TooLong),
                None => continue,
            };
            tidy(&self.pending[..whole], text);
            self.pending.drain(..whole);
            return Ok(whole > 0);
        }
        Ok(false)
    }

    /// The start of a line whose end has not been read yet.
    pub fn pending(&self) -> &[u8] {
        &self.pending
    }

    fn read_chunk(&mut self) -> Result<(), Unreadable> {
        if let Some(input) = self.unopened.take() {
            self.input = Some(transcode(input)?);
        }
        let count = match self.input.as_mut().map_or(Ok(0), |input| input.read(&mut self.chunk)) {
            Ok(count) => count,
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(()),
            Err(error) => return Err(Unreadable::Io(error)),
        };
        self.ended = count == 0;
        self.pending.extend_from_slice(&self.chunk[..count]);
        if count == self.chunk.len() && count < CHUNK {
            self.chunk.resize(2 * count, 0);
        }
        Ok(())
    }
}

/// Turns UTF-16 into UTF-8, and passes anything else through, less its byte order mark.
fn transcode<R: Read>(mut input: R) -> Result<Transcoder<R>, Unreadable> {
    let mut opening = Vec::new();
    input.by_ref().take(4).read_to_end(&mut opening).map_err(Unreadable::Io)?;
    let unmarked = match opening[..] {
        [0xff, 0xfe, 0, 0] => return Err(Unreadable::NotText),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => None,
        [1..=0xff, 0, 1..=0xff, 0] => Some(UTF_16LE),
        [0, 1..=0xff, 0, 1..=0xff] => Some(UTF_16BE),
        _ if opening.contains(&0) => return Err(Unreadable::NotText),
        _ => None,
    };
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(unmarked).utf8_passthru(true).strip_bom(true);
    Ok(builder.build(Cursor::new(opening).chain(input)))
}

/// A run of `\r` at the very end does not count, because a `\n` may be about to follow it.
fn end_of_last_line(bytes: &[u8]) -> Option<usize> {
    let settled = bytes.iter().rposition(|&byte| byte != b'\r')?;
    memchr::memrchr2(b'\n', b'\r', &bytes[..=settled]).map(|at| at + 1)
}

fn tidy(bytes: &[u8], text: &mut String) {
    if bytes.is_ascii() && memchr::memchr2(b'\r', CTRL_Z as u8, bytes).is_none() {
        return text.push_str(str::from_utf8(bytes).expect("ASCII is valid UTF-8"));
    }
    each_line(bytes, |line| {
        if line.text.is_ascii() {
            text.push_str(line.text);
        } else {
            text.extend(line.text.chars().map(plain_space));
        }
        text.extend(line.end);
    });
}

fn plain_space(character: char) -> char {
    if NO_BREAK_SPACES.contains(&character) { ' ' } else { character }
}

/// A line without the marks around it.
struct DecodedLine<'a> {
    text: &'a str,
    /// Where the text starts in the bytes.
    start: usize,
    is_utf8: bool,
    end: Option<char>,
}

fn each_line(bytes: &[u8], mut visit: impl FnMut(DecodedLine)) {
    let mut visit = |start: usize, end: usize| {
        let mut line = &bytes[start..end];
        // Files that were joined end to end have these marks in the middle too.
        while let [0xef, 0xbb, 0xbf, rest @ ..] | [0x1a, rest @ ..] = line {
            line = rest;
        }
        let (text, is_utf8) = match str::from_utf8(line) {
            Ok(text) => (text.into(), true),
            Err(_) => (WINDOWS_1252.decode_without_bom_handling(line).0, false),
        };
        let text = text.trim_end_matches([CTRL_Z, BYTE_ORDER_MARK]);
        visit(DecodedLine {
            text,
            start: end - line.len(),
            is_utf8,
            end: bytes.get(end).map(|_| '\n'),
        });
    };
    let mut start = 0;
    while let Some(length) = memchr::memchr2(b'\n', b'\r', &bytes[start..]) {
        let end = start + length;
        visit(start, end);
        start = end + bytes[end..].iter().take_while(|&&byte| byte == b'\r').count();
        // Converting a CRLF file a second time gives `\r\r\n`, which is still one line end.
        if bytes.get(start) == Some(&b'\n') {
            start += 1;
        } else {
            (end + 1..start).for_each(|blank| visit(blank, blank));
        }
    }
    visit(start, bytes.len());
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Hands over one byte at a time, as a slow pipe might.
    struct Trickle<'a>(&'a [u8]);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }

    #[test]
    fn the_text_does_not_depend_on_how_the_bytes_arrive() {
        let clean = "a é\n\nb c\n";
        let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(bytes).collect()
        };
        for bytes in [
            clean.into(),
            "\u{feff}a é\r\n\r\nb\u{a0}c\r\n\x1a".into(),
            "a é\r\rb c\r".into(),
            "a é\r\r\n\r\r\nb c\r\r\n".into(),
            b"a \xe9\n\nb\xa0c\n".into(),
            b"\xef\xbb\xbfa \xe9\n\n\x1a\xef\xbb\xbfb\xa0c\n".into(),
            wide("\u{feff}a é\r\n\r\nb c\r\n", u16::to_le_bytes),
            wide(clean, u16::to_be_bytes),
        ] {
            assert_eq!(decode("file", &bytes).unwrap(), clean);
            let (mut decoder, mut text) = (Decoder::new(Trickle(&bytes)), String::new());
            while decoder.read_lines(&mut text).unwrap() {}
            assert_eq!(text, clean);
        }
    }
}
