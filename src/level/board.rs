//! A board as it was drawn.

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

    /// The cells of a board that is not blank whose glyph is wanted, each with that glyph. Few are,
    /// so the search for the next is a loop of its own, which stays tight.
    pub fn cells_where(
        &self,
        is_wanted: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = (usize, u16)> {
        #[inline(never)]
        fn find(glyphs: &[u16], is_wanted: &impl Fn(usize) -> bool) -> Option<usize> {
            glyphs.iter().position(|&glyph| is_wanted(glyph.into()))
        }
        let mut next = 0;
        std::iter::from_fn(move || {
            next += find(&self.glyphs[next..], &is_wanted)? + 1;
            Some((next - 1, self.glyphs[next - 1]))
        })
    }
}
