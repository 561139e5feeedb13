//! A spec's glyphs, arranged for reading pictures.

use std::sync::Arc;

use foldhash::HashMap;

use crate::diagnostic::Source;
use crate::ir::{Rules, Symbol};

/// In [`Legend::byte`], a byte that is not a whole glyph.
pub const NO_GLYPH: u16 = u16::MAX;

/// Finds the index in `Rules::glyphs` of what a picture shows.
pub struct Legend<'a> {
    pub(super) rules: &'a Rules,
    pub(super) spec: &'a Arc<Source>,
    bytes: [u16; 256],
    symbols: HashMap<Symbol, u16>,
    pub(super) first_with_pieces: u16,
    pub(super) has_numbers: bool,
    /// Whether a glyph is one of the characters that are trimmed from the end of a line.
    pub(super) has_blanks: bool,
}

impl<'a> Legend<'a> {
    pub fn new(rules: &'a Rules, spec: &'a Arc<Source>) -> Self {
        let symbols: HashMap<_, _> = rules.glyphs.iter().map(|g| g.symbol).zip(0..).collect();
        let mut bytes = [NO_GLYPH; 256];
        for (&symbol, &index) in &symbols {
            match symbol {
                Symbol::Char(c) if c.is_ascii() => bytes[c as usize] = index,
                Symbol::Number(n @ 0..=9) => bytes[usize::from(b'0') + n as usize] = index,
                _ => {}
            }
        }
        let first_with_pieces = rules.first_glyph_with_pieces();
        let has_numbers = symbols.keys().any(|symbol| matches!(symbol, Symbol::Number(_)));
        let has_blanks = symbols
            .keys()
            .any(|symbol| matches!(symbol, Symbol::Char(c) if c.is_ascii_whitespace()));
        Self { rules, spec, bytes, symbols, first_with_pieces, has_numbers, has_blanks }
    }

    #[inline]
    pub(super) fn byte(&self, byte: u8) -> u16 {
        self.bytes[usize::from(byte)]
    }

    pub(super) fn character(&self, character: char) -> Option<u16> {
        if character.is_ascii() {
            Some(self.byte(character as u8)).filter(|&glyph| glyph != NO_GLYPH)
        } else {
            self.symbols.get(&Symbol::Char(character)).copied()
        }
    }

    /// The glyph of one cell of a row: a character, or a number of any length.
    pub(super) fn cell(&self, cell: &str) -> Option<u16> {
        let mut characters = cell.chars();
        match (characters.next()?, characters.next()) {
            (only, None) => self.character(only),
            _ => self.symbols.get(&Symbol::Number(cell.parse().ok()?)).copied(),
        }
    }

    pub(super) fn has(&self, character: char) -> bool {
        self.character(character).is_some()
    }

    pub(super) fn is_solid(&self, character: char) -> bool {
        let tile = |glyph: u16| self.rules.glyphs[usize::from(glyph)].tile;
        self.character(character).is_some_and(|glyph| self.rules.tiles[tile(glyph).0].solid)
    }

    /// The glyph that fills short rows, if space is one.
    #[inline]
    pub(super) fn space(&self) -> Option<u16> {
        self.character(' ')
    }

    /// Whether a character only stands between cells.
    pub(super) fn is_gap(&self, character: char) -> bool {
        let gap = match character {
            ',' => self.has_numbers,
            // The mark that editors add to an emoji, and the zero-width space of web pages.
            '\u{fe0f}' | '\u{200b}' => true,
            _ => character.is_whitespace() && self.space().is_none(),
        };
        gap && !self.has(character)
    }
}
