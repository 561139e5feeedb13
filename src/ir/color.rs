//! Colours, and the names that a spec has for them.

use std::fmt;

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rgb(pub u8, pub u8, pub u8);

pub const BLACK: Rgb = Rgb(0x1c, 0x1c, 0x1e);
pub const WHITE: Rgb = Rgb(0xff, 0xff, 0xff);
pub const CREAM: Rgb = Rgb(0xee, 0xec, 0xe6);
pub const SLATE: Rgb = Rgb(0x44, 0x49, 0x52);

/// In the order in which they are handed out, so that neighbours differ most.
pub const HUES: [(&str, Rgb); 12] = [
    ("blue", Rgb(0x2f, 0x6f, 0xde)),
    ("orange", Rgb(0xf0, 0x8a, 0x1d)),
    ("green", Rgb(0x2e, 0xa0, 0x4f)),
    ("purple", Rgb(0x8e, 0x55, 0xd0)),
    ("yellow", Rgb(0xf2, 0xcf, 0x1d)),
    ("cyan", Rgb(0x2c, 0xc4, 0xe0)),
    ("red", Rgb(0xdc, 0x32, 0x32)),
    ("brown", Rgb(0x96, 0x61, 0x38)),
    ("pink", Rgb(0xf5, 0x8f, 0xbd)),
    ("teal", Rgb(0x12, 0x85, 0x80)),
    ("lime", Rgb(0xa2, 0xd1, 0x3a)),
    ("magenta", Rgb(0xc8, 0x2d, 0xa8)),
];

/// These are never handed out.
const OTHERS: [(&str, Rgb); 13] = [
    ("white", WHITE),
    ("black", BLACK),
    ("grey", Rgb(0x8a, 0x8f, 0x98)),
    ("gray", Rgb(0x8a, 0x8f, 0x98)),
    ("silver", Rgb(0xb8, 0xbd, 0xc4)),
    ("slate", SLATE),
    ("cream", CREAM),
    ("tan", Rgb(0xe6, 0xce, 0x9c)),
    ("sky", Rgb(0xd2, 0xea, 0xf8)),
    ("navy", Rgb(0x1d, 0x35, 0x6e)),
    ("violet", HUES[3].1),
    ("gold", HUES[4].1),
    ("aqua", HUES[5].1),
];

impl Rgb {
    pub(crate) fn names() -> impl Iterator<Item = &'static str> + Clone {
        HUES.iter().chain(&OTHERS).map(|&(name, _)| name)
    }

    pub(crate) fn named(word: &str) -> Option<Self> {
        HUES.iter().chain(&OTHERS).find(|(name, _)| *name == word).map(|&(_, color)| color)
    }

    /// Reads three or six hexadecimal digits, as CSS does.
    pub fn from_hex(digits: &str) -> Option<Self> {
        let digits = digits.chars().map(|digit| digit.to_digit(16).map(|digit| digit as u8));
        match digits.collect::<Option<Vec<_>>>()?[..] {
            [r, g, b] => Some(Self(17 * r, 17 * g, 17 * b)),
            [r, r2, g, g2, b, b2] => Some(Self(16 * r + r2, 16 * g + g2, 16 * b + b2)),
            _ => None,
        }
    }

    /// One of an endless series: the hues, then the same lighter, then darker, and so round.
    pub fn nth(number: i64) -> Self {
        let place = number.rem_euclid(3 * HUES.len() as i64) as usize;
        let hue = HUES[place % HUES.len()].1;
        [hue, hue.light(), hue.dark()][place / HUES.len()]
    }

    pub(crate) fn light(self) -> Self {
        self.mix(WHITE, 0.55)
    }

    pub(crate) fn dark(self) -> Self {
        self.mix(BLACK, 0.4)
    }

    /// This colour, moved by `share`, from 0 to 1, of the way to `other`.
    pub fn mix(self, other: Self, share: f32) -> Self {
        let mix =
            |a: u8, b: u8| (f32::from(a) * (1.0 - share) + f32::from(b) * share).round() as u8;
        Self(mix(self.0, other.0), mix(self.1, other.1), mix(self.2, other.2))
    }
}

/// As in CSS: `#dc3232`.
impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0, self.1, self.2)
    }
}
