//! A board as it was drawn.

use foldhash::HashSet;
use wide::u16x16;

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
    /// glyph. Few are, so they are sought 128 cells at a time.
    #[inline(always)]
    pub fn cells_from_glyph(&self, least: u16) -> impl Iterator<Item = (usize, u16)> {
        let (mut end, mut found) = (0, 0u128);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                while found == 0 {
                    let rest = self.glyphs.get(end..).filter(|rest| !rest.is_empty())?;
                    (end, found) = (end + 128, bits_from(rest, least));
                }
                let cell = end - 128 + found.trailing_zeros() as usize;
                found &= found - 1;
                Some((cell, self.glyphs[cell]))
            },
        )
    }
}

/// A bit for each of the first 128 glyphs that is `least` or a later one, the first lowest.
#[inline(never)]
fn bits_from(glyphs: &[u16], least: u16) -> u128 {
    let glyphs = &glyphs[..glyphs.len().min(128)];
    let Some(&last) = glyphs.last_chunk() else {
        return glyphs.iter().rfold(0, |bits, &glyph| bits << 1 | u128::from(glyph >= least));
    };
    let late = |run| u16x16::from_array(run).simd_ge(u16x16::splat(least)).to_bitmask();
    let (runs, rest) = glyphs.as_chunks();
    let of_rest = u128::from(late(last) >> (16 - rest.len()));
    runs.iter().rfold(of_rest, |bits, &run| bits << 16 | u128::from(late(run)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cells_with_late_glyphs_are_found_on_a_board_of_any_size() {
        for (len, least) in (0..300).flat_map(|len| [(len, 0), (len, 5)]) {
            let board =
                Board::flat(1, len, (0..len).map(|cell| (cell * cell % 7) as u16).collect());
            let late = board.glyphs.iter().copied().enumerate().filter(|cell| cell.1 >= least);
            assert!(board.cells_from_glyph(least).eq(late), "{len} cells");
        }
    }
}
