//! The colours of tiles and pieces, on a terminal and in pictures.
//!
//! They depend only on the spec, so they are the same in every level. A kind whose name holds the
//! name of a colour has that colour, and the other kinds take those that are left.

use std::fmt;

use crate::{Piece, Puzzle, Tile};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rgb(pub u8, pub u8, pub u8);

/// The ground that a spec declares first, unless it is solid.
pub const FLOOR: Rgb = Rgb(0xee, 0xec, 0xe6);
/// The first solid tile, and thin walls.
pub const WALL: Rgb = Rgb(0x44, 0x49, 0x52);
const BLACK: Rgb = Rgb(0x1c, 0x1c, 0x1e);
const WHITE: Rgb = Rgb(0xff, 0xff, 0xff);

/// In the order in which they are handed out, so that neighbours differ most.
const HUES: [(&[&str], Rgb); 12] = [
    (&["blue"], Rgb(0x2f, 0x6f, 0xde)),
    (&["orange"], Rgb(0xf0, 0x8a, 0x1d)),
    (&["green"], Rgb(0x2e, 0xa0, 0x4f)),
    (&["purple", "violet"], Rgb(0x8e, 0x55, 0xd0)),
    (&["yellow", "gold"], Rgb(0xf2, 0xcf, 0x1d)),
    (&["cyan", "aqua"], Rgb(0x2c, 0xc4, 0xe0)),
    (&["red"], Rgb(0xdc, 0x32, 0x32)),
    (&["brown"], Rgb(0x96, 0x61, 0x38)),
    (&["pink"], Rgb(0xf5, 0x8f, 0xbd)),
    (&["teal"], Rgb(0x12, 0x85, 0x80)),
    (&["lime"], Rgb(0xa2, 0xd1, 0x3a)),
    (&["magenta"], Rgb(0xc8, 0x2d, 0xa8)),
];

/// Given only to kinds that are named after them.
const NEUTRALS: [(&[&str], Rgb); 4] = [
    (&["black"], BLACK),
    (&["white"], WHITE),
    (&["grey", "gray"], Rgb(0x8a, 0x8f, 0x98)),
    (&["silver"], Rgb(0xb8, 0xbd, 0xc4)),
];

pub struct Palette {
    pieces: Vec<Assigned>,
    tiles: Vec<Assigned>,
    /// The hues that no piece kind has, for telling apart shapes of one kind.
    spare: Vec<Rgb>,
}

#[derive(Clone, Copy)]
struct Assigned {
    color: Rgb,
    by_name: bool,
}

impl Palette {
    pub fn new(puzzle: &Puzzle) -> Self {
        let taken: Vec<_> =
            puzzle.piece_kinds().chain(puzzle.tile_kinds()).flat_map(named).collect();
        let free = hues_other_than(&taken);
        let mut free = free.iter().copied().cycle();
        let mut assign = |kind| match named(kind) {
            Some(color) => Assigned { color, by_name: true },
            None => Assigned { color: free.next().unwrap_or(WALL), by_name: false },
        };
        let pieces: Vec<_> = puzzle.piece_kinds().map(&mut assign).collect();
        let tiles = puzzle.tile_kinds().map(&mut assign).collect();
        Self { pieces, tiles, spare: hues_other_than(&taken) }
    }

    /// Shapes of one kind, such as cars, differ by their glyphs, so that those that touch stand out.
    pub fn piece(&self, piece: &Piece) -> Rgb {
        let Assigned { color, by_name } = self.pieces[piece.kind_index];
        match &piece.glyph {
            Some(glyph) if piece.cells.len() > 1 && !by_name => {
                self.spare[glyph.chars().map(|c| c as usize).sum::<usize>() % self.spare.len()]
            }
            _ => color,
        }
    }

    /// Open ground is pale and solid ground dark, so that pieces stand out from both.
    pub fn tile(&self, tile: &Tile) -> Rgb {
        let Assigned { color, by_name } = self.tiles[tile.kind_index];
        match (by_name, tile.solid) {
            (true, true) => color,
            (true, false) => color.mix(FLOOR, 0.35),
            (false, true) if tile.kind_index <= 1 => WALL,
            (false, true) => color.mix(WALL, 0.7),
            (false, false) if tile.kind_index == 0 => FLOOR,
            (false, false) => color.mix(FLOOR, 0.6),
        }
    }
}

/// The colour that a word of a name such as `red`, `blue_key` or `GreenDoor2` stands for.
fn named(kind: &str) -> Option<Rgb> {
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(kind.chars()).zip(kind.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.push(letter.to_ascii_lowercase());
    }
    spaced.split(|c: char| !c.is_alphabetic()).find_map(|word| {
        let word = word.strip_suffix('s').unwrap_or(word);
        let mut colors = HUES.iter().chain(&NEUTRALS);
        colors.find(|(names, _)| names.contains(&word)).map(|&(_, color)| color)
    })
}

/// Never empty: if all are taken, they are used again.
fn hues_other_than(taken: &[Rgb]) -> Vec<Rgb> {
    let all = HUES.iter().map(|&(_, color)| color);
    let free: Vec<_> = all.clone().filter(|color| !taken.contains(color)).collect();
    if free.is_empty() { all.collect() } else { free }
}

impl Rgb {
    /// This colour, moved by `share`, from 0 to 1, of the way to `other`.
    pub fn mix(self, other: Self, share: f32) -> Self {
        let mix =
            |a: u8, b: u8| (f32::from(a) * (1.0 - share) + f32::from(b) * share).round() as u8;
        Self(mix(self.0, other.0), mix(self.1, other.1), mix(self.2, other.2))
    }

    /// Black or white, whichever reads better on this colour.
    pub fn text(self) -> Self {
        let brightness =
            299 * u32::from(self.0) + 587 * u32::from(self.1) + 114 * u32::from(self.2);
        if brightness > 140_000 { BLACK } else { WHITE }
    }

    /// The nearest of the 256 colours that nearly every terminal has.
    pub fn ansi(self) -> u8 {
        const STEPS: [u8; 6] = [0, 95, 135, 175, 215, 255];
        let step =
            |part: u8| (0..6).min_by_key(|&i| STEPS[usize::from(i)].abs_diff(part)).unwrap_or(0);
        let parts = [self.0, self.1, self.2];
        let (low, high) = (self.0.min(self.1).min(self.2), self.0.max(self.1).max(self.2));
        if high - low < 16 && high < 250 {
            return 232 + (low.midpoint(high).saturating_sub(3) / 10).min(23);
        }
        16 + parts.into_iter().fold(0, |index, part| 6 * index + step(part))
    }
}

/// As in CSS: `#dc3232`.
impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0, self.1, self.2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_word_names_a_colour() {
        for kind in ["red", "reds", "red_car", "bigRed", "RED2"] {
            assert_eq!(named(kind), Some(Rgb(0xdc, 0x32, 0x32)), "{kind}");
        }
        assert_eq!(named("hundred"), None);
    }

    #[test]
    fn no_other_kind_takes_a_named_colour() {
        let spec = "tile floor '.'\npieces ball 'o'\npieces blue 'B'\npieces box 'x'";
        let pieces = Palette::new(&Puzzle::parse("spec", spec).unwrap()).pieces;
        let [ball, blue, other] = [0, 1, 2].map(|kind| pieces[kind].color);
        assert_eq!(Some(blue), named("blue"));
        assert!(ball != blue && ball != other && other != blue);
    }
}
