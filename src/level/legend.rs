//! A spec's glyphs, arranged for reading pictures.

use std::sync::Arc;

use foldhash::HashMap;

use super::run_lengths::MARKS;
use super::{Board, singles};
use crate::diagnostic::Source;
use crate::ir::{DrawnPiece, Glyph, Lattice, Rules, Symbol};

/// In [`Legend::byte`], a byte that is not a whole glyph.
pub const NO_GLYPH: u16 = u16::MAX;

/// Finds the index in `Rules::glyphs` of what a picture shows.
#[derive(Clone)]
pub struct Legend<'a> {
    /// Whether it reads a goal, which may show any number of each piece.
    pub(super) is_for_goal: bool,
    pub(super) rules: &'a Rules,
    pub(super) spec: &'a Arc<Source>,
    bytes: [u16; 256],
    symbols: HashMap<Symbol, u16>,
    pub(super) first_with_pieces: u16,
    /// [`singles::drawn_by`] each glyph, and [`singles::needed`].
    pub(super) singles: Vec<Option<u64>>,
    pub(super) needed_singles: u64,
    pub(super) has_numbers: bool,
    /// Whether a glyph is one of the characters that are trimmed from the end of a line.
    pub(super) has_blanks: bool,
    /// Whether pictures are drawn as the .sok format draws them: space is a glyph, and so is a wall.
    pub(super) is_walled: bool,
    /// Whether every picture must show some piece.
    pub(super) needs_piece: bool,
    /// Whether the marks of run-length encoding have no other meaning.
    pub(super) allows_run_lengths: bool,
}

impl<'a> Legend<'a> {
    pub fn new(rules: &'a Rules, spec: &'a Arc<Source>) -> Self {
        let mut symbols: HashMap<_, _> = rules.glyphs.iter().map(|g| g.symbol).zip(0..).collect();
        symbols.extend(rules.aliases.iter().map(|&(alias, glyph)| (alias, glyph as u16)));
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
        let is_wall = |glyph: &Glyph| rules.tiles.get(glyph.tile.0).is_some_and(|tile| tile.solid);
        let is_free = |mark: u8| bytes[usize::from(mark)] == NO_GLYPH;
        Self {
            is_for_goal: false,
            singles: rules.glyphs.iter().map(|glyph| singles::drawn_by(rules, glyph)).collect(),
            needed_singles: singles::needed(rules),
            is_walled: !is_free(b' ') && rules.glyphs.iter().any(is_wall),
            needs_piece: rules.kinds.iter().any(|kind| kind.single && kind.at.is_none()),
            allows_run_lengths: !has_numbers
                && !rules.thin_walls
                && rules.lattice != Lattice::Layers
                && MARKS.bytes().all(is_free),
            rules,
            spec,
            bytes,
            symbols,
            first_with_pieces,
            has_numbers,
            has_blanks,
        }
    }

    /// The legend for a goal picture, in which `?` is [`Board::ANY`].
    pub(super) fn for_goal(&self) -> Self {
        let mut legend = Self { is_for_goal: true, ..self.clone() };
        legend.bytes[usize::from(b'?')] = Board::ANY;
        legend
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

    pub(super) fn glyph(&self, character: char) -> Option<&Glyph> {
        self.character(character).map(|glyph| &self.rules.glyphs[usize::from(glyph)])
    }

    pub(super) fn is_solid(&self, character: char) -> bool {
        self.glyph(character).is_some_and(|glyph| self.rules.tiles[glyph.tile.0].solid)
    }

    /// Whether a character is a glyph, and a sign of a row. Between walls, a letter that is only an
    /// alias is no such sign: `B` and `Bob` are titles.
    pub(super) fn marks_a_row(&self, character: char) -> bool {
        self.glyph(character).is_some_and(|glyph| {
            !self.is_walled || !character.is_alphabetic() || glyph.symbol == Symbol::Char(character)
        })
    }

    /// Whether a cell shows one of the pieces that every picture must show.
    pub(super) fn shows_needed_piece(&self, cell: &str) -> bool {
        let is_needed = |piece: &DrawnPiece| {
            let kind = &self.rules.kinds[piece.kind.0];
            kind.single && kind.at.is_none()
        };
        let pieces = |glyph: u16| &self.rules.glyphs[usize::from(glyph)].pieces;
        self.cell(cell).is_some_and(|glyph| pieces(glyph).iter().any(is_needed))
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
