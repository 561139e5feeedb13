//! The padded grid that machine code works on.

use super::{Geometry, LAYER};
use crate::ir::{Lattice, Scalar};

/// Numbers the cells in reading order, with rows a power of two apart and a margin all round, so
/// that a step of one cell needs no test for the edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Grid {
    pub shift: u32,
    /// Layers are `1 << layer_shift` lines apart. It is 0 on a board that has none.
    pub layer_shift: u32,
    /// A power of two.
    pub len: usize,
}

impl Grid {
    /// The place of a removed piece. No cell has this index.
    pub const GONE: i64 = 0;
    /// The index of every cell beyond the margin.
    pub const FAR: i64 = 1;
    /// The rows before the first: one of margin, and one for the two indexes above.
    pub const TOP: usize = 2;

    #[inline(always)]
    pub fn of(&Geometry { rows, cols, layers, lattice, .. }: &Geometry) -> Self {
        let layer_shift =
            if lattice == Lattice::Layers { (rows + 1).next_power_of_two().ilog2() } else { 0 };
        let rows = ((layers.max(1) as usize - 1) << layer_shift) + rows;
        // All small boards get one grid, and so can share their code.
        let stride = (cols + 1).next_power_of_two().max(16);
        Self {
            shift: stride.ilog2(),
            layer_shift,
            len: (stride * (Self::TOP + rows + 1) + 1).next_power_of_two().max(256),
        }
    }

    /// The words in a bitboard, which has a bit for each index.
    pub fn words(self) -> usize {
        self.len / 64
    }

    /// No cell has this index or a later one.
    pub fn end(self, geometry: &Geometry) -> usize {
        self.index(((geometry.layers.max(1) as usize - 1) << self.layer_shift) + geometry.rows, 0)
    }

    pub fn index(self, row: usize, col: usize) -> usize {
        (row + Self::TOP) << self.shift | col
    }

    /// The index of a cell on the board, or [`Self::GONE`].
    pub fn place(self, at: Option<Scalar>) -> usize {
        at.map_or(Self::GONE as usize, |cell| self.index(0, 0) + self.offset(cell) as usize)
    }

    pub fn cell(self, index: usize) -> Scalar {
        let line = (index >> self.shift) as i64 - Self::TOP as i64;
        let layer = if self.layer_shift == 0 { 0 } else { line >> self.layer_shift };
        Scalar(line + layer * self.lines_left_out(), (index % (1 << self.shift)) as i64)
    }

    /// How many more rows than lines lie between two layers.
    pub fn lines_left_out(self) -> i64 {
        LAYER - (1 << self.layer_shift)
    }

    /// How far apart the indexes of two cells of the board are, if `by` leads from one to the other.
    pub fn offset(self, by: Scalar) -> i64 {
        let layers = if self.layer_shift == 0 { 0 } else { (by.0 + LAYER / 2).div_euclid(LAYER) };
        ((by.0 - layers * self.lines_left_out()) << self.shift) + by.1
    }
}
