//! The colours that tiles and pieces have until a `look` gives them others.
//!
//! They depend only on the spec, so they are the same in every level. A kind whose name holds the
//! name of a colour, or of a plain thing such as water, has that colour. The other kinds take those
//! that are left, and so do the values of a kind that has several.

use foldhash::HashMap;

use super::appearance::{Ground, Label};
pub use crate::ir::color::Rgb;
use crate::ir::color::{BLACK, CREAM, HUES, SLATE, WHITE};
use crate::ir::{Symbol, TileId, TileKind};
use crate::{Piece, Puzzle, printable};

/// The ground that a spec declares first, unless it is solid.
pub const FLOOR: Rgb = CREAM;
/// The first solid tile, and thin walls.
pub const WALL: Rgb = SLATE;

const THINGS: [(&[&str], Rgb); 7] = [
    (&["water", "sea", "lake", "river", "pool", "pond"], Rgb(0x3f, 0x9b, 0xe8)),
    (&["ice"], Rgb(0xa5, 0xe3, 0xf5)),
    (&["snow"], WHITE),
    (&["fire", "lava", "flame"], Rgb(0xf0, 0x55, 0x1d)),
    (&["grass", "hedge", "tree", "bush"], Rgb(0x58, 0xa8, 0x48)),
    (&["sand"], Rgb(0xec, 0xd4, 0x96)),
    (&["dirt", "mud", "wood", "log"], Rgb(0x9c, 0x6b, 0x3f)),
];

/// Glyphs that are all among the initials of these stand for them.
const INITIALS: [&str; 7] = ["red", "green", "blue", "yellow", "orange", "white", "purple"];

pub struct Palette {
    /// By kind and value.
    pieces: HashMap<(usize, i64), Rgb>,
    /// By kind, and the place of the value.
    grounds: Vec<Vec<Ground>>,
}

impl Palette {
    pub fn new(puzzle: &Puzzle) -> Self {
        let rules = puzzle.rules();
        let (mut tile_glyphs, mut piece_glyphs) = (HashMap::default(), HashMap::default());
        for glyph in rules.glyphs.iter().rev() {
            if glyph.pieces.is_empty() {
                tile_glyphs.insert((glyph.tile.0, glyph.tile_value), glyph.symbol);
            }
            let drawn =
                glyph.pieces.iter().map(|piece| ((piece.kind.0, piece.value), glyph.symbol));
            piece_glyphs.extend(drawn);
        }
        let glyphs_of = |glyphs: &HashMap<_, Symbol>, kind: usize, values: &[i64]| -> Vec<_> {
            values.iter().map(|&value| glyphs.get(&(kind, value)).map(Symbol::to_string)).collect()
        };

        let kinds = || puzzle.piece_kinds().chain(puzzle.tile_kinds());
        let mut taken: Vec<_> = kinds().flat_map(named).collect();
        let mut free = hues_other_than(&taken).into_iter().cycle();
        let own: Vec<_> = kinds()
            .map(|kind| named(kind).or(thing(kind)).or_else(|| free.next()).unwrap_or(WALL))
            .collect();
        let plain = rules.kinds.iter().zip(&own).filter(|(kind, _)| kind.values.len() == 1);
        taken.extend(plain.map(|(_, color)| color));
        let spare = hues_other_than(&taken);

        let mut pieces = HashMap::default();
        for (index, kind) in rules.kinds.iter().enumerate() {
            let glyphs = glyphs_of(&piece_glyphs, index, &kind.values);
            let colors = by_value(&kind.name, own[index], &glyphs, &spare);
            pieces.extend(kind.values.iter().map(|&value| (index, value)).zip(colors));
        }
        let first_solid = rules.tiles.iter().position(|kind| kind.solid);
        let values_matter = puzzle.prepared().tile_values_are_state;
        let grounds = rules.tiles.iter().enumerate().map(|(index, kind)| {
            let (own, glyphs) =
                (own[rules.kinds.len() + index], glyphs_of(&tile_glyphs, index, &kind.values));
            let is_blank = |glyph: &Option<String>| glyph.as_deref().is_some_and(is_filler);
            let are_spellings = !values_matter && glyphs.iter().all(is_blank);
            let colors = by_value(&kind.name, own, &glyphs, &spare);
            let each = glyphs.iter().zip(colors).enumerate().map(|(place, (glyph, color))| {
                let is_plain = place == 0 && (kind.solid || is_blank(glyph) || glyphs.len() == 1);
                let of_value = (!is_plain && !are_spellings).then_some(color);
                let is_first = if kind.solid { Some(index) == first_solid } else { index == 0 };
                ground(kind, is_first, own, of_value, glyph.as_deref())
            });
            each.collect()
        });
        Self { pieces, grounds: grounds.collect() }
    }

    pub fn piece(&self, piece: &Piece) -> Rgb {
        self.pieces.get(&(piece.kind_index, piece.value)).copied().unwrap_or(WALL)
    }

    pub(super) fn ground(&self, tile: TileId, place: usize) -> &Ground {
        &self.grounds[tile.0][place]
    }
}

/// Open ground is pale and solid ground dark, so that pieces stand out from both. The first kind
/// of each is plain.
fn ground(
    kind: &TileKind,
    is_first: bool,
    own: Rgb,
    of_value: Option<Rgb>,
    glyph: Option<&str>,
) -> Ground {
    let is_named = named(&kind.name).or(thing(&kind.name)).is_some();
    let color = match (of_value.or(is_named.then_some(own)), kind.solid) {
        (Some(color), true) if is_named => color,
        (Some(color), true) => color.mix(WALL, 0.5),
        (Some(color), false) => color.mix(FLOOR, 0.35),
        (None, true) if is_first => WALL,
        (None, true) => own.mix(WALL, 0.7),
        (None, false) if is_first => FLOOR,
        (None, false) => own.mix(FLOOR, 0.6),
    };
    let is_plain = of_value.is_none() && is_first;
    let is_tinted = !kind.solid && !is_plain && (!is_named || of_value.is_some());
    let label = glyph.filter(|_| !is_plain).map(|glyph| Label::Glyph(printable(glyph).into()));
    // A solid space is what lies around a board that is no rectangle.
    let color = Some(color).filter(|_| !(kind.solid && glyph == Some(" ")));
    Ground {
        color,
        is_solid: kind.solid,
        is_tinted,
        marks: Vec::new(),
        label: label.unwrap_or_default(),
    }
}

/// A colour for each value of a kind, given the glyph of each.
fn by_value(kind: &str, own: Rgb, glyphs: &[Option<String>], spare: &[Rgb]) -> Vec<Rgb> {
    if glyphs.len() == 1 {
        return vec![own];
    }
    let initial = |glyph: &Option<String>| {
        let glyph = glyph.as_deref()?.to_lowercase();
        Rgb::named(INITIALS.into_iter().find(|name| name[..1] == glyph)?)
    };
    let meant: Option<Vec<_>> = glyphs.iter().map(initial).collect();
    let are_distinct =
        |colors: &Vec<Rgb>| (1..colors.len()).all(|n| !colors[..n].contains(&colors[n]));
    let is_named = named(kind).is_some();
    let nth = |place: usize| match spare[place % spare.len()] {
        _ if is_named => own.mix(own.text(), 0.7 * place as f32 / glyphs.len() as f32),
        hue => [hue, hue.light(), hue.dark()][place / spare.len() % 3],
    };
    meant.filter(are_distinct).unwrap_or_else(|| (0..glyphs.len()).map(nth).collect())
}

/// The members of a value that is written as a list of numbers, each with its colour.
pub fn members(value: &str) -> Option<Vec<(&str, Rgb)>> {
    let members = value.strip_prefix('[')?.strip_suffix(']')?.split_terminator(',');
    members.map(|member| Some((member, Rgb::nth(member.parse().ok()?)))).collect()
}

/// Whether a glyph is a picture of something round, which is better drawn than spelt.
pub fn is_ring(glyph: &str) -> bool {
    ["o", "O"].contains(&glyph)
}

/// Whether a glyph is one of those that pictures use for "nothing here".
pub fn is_filler(glyph: &str) -> bool {
    [" ", ".", "-", "_"].contains(&glyph)
}

/// The colour that a word of a name such as `red`, `blue_key` or `GreenDoor2` stands for.
fn named(kind: &str) -> Option<Rgb> {
    by_word(kind, Rgb::named)
}

fn thing(kind: &str) -> Option<Rgb> {
    by_word(kind, |word| THINGS.iter().find(|(names, _)| names.contains(&word)).map(|it| it.1))
}

fn by_word(kind: &str, color: impl Fn(&str) -> Option<Rgb>) -> Option<Rgb> {
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(kind.chars()).zip(kind.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.push(letter.to_ascii_lowercase());
    }
    let mut words = spaced.split(|c: char| !c.is_alphabetic());
    words.find_map(|word| color(word).or_else(|| color(word.strip_suffix('s')?)))
}

/// Never empty: if all are taken, they are used again.
fn hues_other_than(taken: &[Rgb]) -> Vec<Rgb> {
    let all = HUES.iter().map(|&(_, color)| color);
    let free: Vec<_> = all.clone().filter(|color| !taken.contains(color)).collect();
    if free.is_empty() { all.collect() } else { free }
}

impl Rgb {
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
        let [ball, blue, other] = [0, 1, 2].map(|kind| pieces[&(kind, 0)]);
        assert_eq!(Some(blue), named("blue"));
        assert!(ball != blue && ball != other && other != blue);
    }
}
