//! A board as it was drawn.

use crate::geometry::Geometry;

/// The glyphs of a level. A `piece` kind is drawn once, or not at all if it has an `at`.
/// A puzzle with no tiles has a board of 0 by 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Board {
    pub rows: usize,
    pub cols: usize,
    /// For each cell in reading order, an index into `Rules::glyphs`, or [`Self::BLANK`].
    pub glyphs: Vec<u16>,
    /// For each cell, bit `d` is set if a thin wall stands on its side `Scalar::ORTHOGONAL[d]`.
    /// The cells on both sides of a wall have it. Empty where no thin walls are drawn.
    pub walls: Vec<u8>,
}

impl Board {
    /// A cell of a blank board: the first tile, with its first value.
    pub const BLANK: u16 = u16::MAX;

    pub fn geometry(&self) -> Geometry {
        Geometry { rows: self.rows, cols: self.cols }
    }

    /// The cells of a board that is not blank whose glyph is `least` or a later one, each with that
    /// glyph. Few are, so they are sought 64 cells at a time.
    pub fn cells_from_glyph(&self, least: u16) -> impl Iterator<Item = (usize, u16)> {
        let (mut runs, mut end, mut found) = (self.glyphs.chunks(64), 0, 0u64);
        std::iter::from_fn(move || {
            while found == 0 {
                (end, found) = (end + 64, bits_where(runs.next()?, |glyph| glyph >= least));
            }
            let cell = end - 64 + found.trailing_zeros() as usize;
            found &= found - 1;
            Some((cell, self.glyphs[cell]))
        })
    }
}

/// A bit for each of up to 64 items, the first lowest.
#[inline(never)]
pub fn bits_where<T: Copy>(items: &[T], test: impl Fn(T) -> bool) -> u64 {
    let mut flags = [0; 64];
    flags.iter_mut().zip(items).for_each(|(flag, &item)| *flag = test(item).into());
    // The product gathers the low bits of eight bytes in its top byte.
    let byte =
        |&flags: &[u8; 8]| u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rfold(0, |word, flags| word << 8 | byte(flags))
}
