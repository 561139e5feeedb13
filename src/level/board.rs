//! A board as it was drawn.

use foldhash::HashSet;

use crate::geometry::{Geometry, LAYER};
use crate::ir::{Lattice, Scalar};

/// The glyphs of a level. A `piece` kind is drawn once, or not at all if it has an `at`.
/// A puzzle with no tiles has a board of 0 by 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Board {
    /// Those of all its layers, one after another.
    pub rows: usize,
    pub cols: usize,
    /// 0 for a flat board.
    pub layers: usize,
    /// Whether the first hexagon is in column 1.
    pub is_odd: bool,
    /// For each row and column, an index into `Rules::glyphs`, or [`Self::BLANK`]. Between
    /// hexagons it is that of the space.
    pub glyphs: Vec<u16>,
    /// For each cell, bit `d` is set if a thin wall stands on its side `Scalar::ORTHOGONAL[d]`.
    /// The cells on both sides of a wall have it. Empty where no thin walls are drawn.
    pub walls: Vec<u8>,
}

impl Board {
    /// A cell of a blank board: the first tile, with its first value.
    pub const BLANK: u16 = u16::MAX;

    /// In a goal: a cell where anything will do.
    pub const ANY: u16 = u16::MAX - 1;

    pub fn flat(rows: usize, cols: usize, glyphs: Vec<u16>) -> Self {
        Self { rows, cols, glyphs, ..Self::default() }
    }

    pub fn geometry(&self, lattice: Lattice) -> Geometry {
        let (layers, is_odd) = (self.layers.max(1), self.is_odd);
        let rows = if layers > 1 { self.rows / layers } else { self.rows };
        Geometry { rows, cols: self.cols, layers: layers as u32, lattice, is_odd }
    }

    /// Whether it draws just the cells of a board. A picture does not show trailing spaces.
    pub fn fits(&self, board: &Geometry) -> bool {
        self.geometry(board.lattice) == *board
    }

    /// The cell of an entry of `glyphs`.
    pub fn cell(&self, geometry: &Geometry, index: usize) -> Scalar {
        let lattice =
            if geometry.lattice == Lattice::Hex { Lattice::Square } else { geometry.lattice };
        Geometry { lattice, ..*geometry }.cell(index)
    }

    /// What is drawn in a cell of the board.
    pub fn glyph(&self, geometry: &Geometry, Scalar(row, col): Scalar) -> u16 {
        let line = (row / LAYER) as usize * geometry.rows + (row % LAYER) as usize;
        self.glyphs[line * self.cols + col as usize]
    }

    /// The cells with the glyph of `first` that touch it within its layer, directly or through one
    /// another, unless an earlier shape has taken them.
    pub fn take_shape(
        &self,
        geometry: &Geometry,
        first: Scalar,
        taken: &mut HashSet<Scalar>,
    ) -> Option<Vec<Scalar>> {
        let (mut cells, mut next) = (vec![taken.insert(first).then_some(first)?], 0);
        while let Some(&cell) = cells.get(next) {
            let steps =
                geometry.lattice.steps_to_neighbors().iter().filter(|by| by.0.abs() < LAYER);
            let near = steps.filter_map(|&by| geometry.step(cell, by));
            cells.extend(near.filter(|&to| {
                self.glyph(geometry, to) == self.glyph(geometry, first) && taken.insert(to)
            }));
            next += 1;
        }
        Some(cells)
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
    let mut fill = |items: &[T]| {
        flags.iter_mut().zip(items).for_each(|(flag, &item)| *flag = test(item).into())
    };
    // A length that is known makes it a loop with no ends.
    match items.first_chunk::<64>() {
        Some(all) => fill(all),
        None => fill(items),
    }
    // The product gathers the low bits of eight bytes in its top byte.
    let byte =
        |&flags: &[u8; 8]| u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rfold(0, |word, flags| word << 8 | byte(flags))
}
