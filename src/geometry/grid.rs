//! The padded grid that machine code works on.

use super::Geometry;
use crate::ir::Scalar;

/// Numbers the cells in reading order, with rows a power of two apart and a margin all round, so
/// that a step of one cell needs no test for the edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Grid {
    pub shift: u32,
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

    pub fn of(&Geometry { rows, cols }: &Geometry) -> Self {
        // All small boards get one grid, and so can share their code.
        let stride = (cols + 1).next_power_of_two().max(16);
        Self {
            shift: stride.ilog2(),
            len: (stride * (Self::TOP + rows + 1) + 1).next_power_of_two().max(256),
        }
    }

    /// The words in a bitboard, which has a bit for each index.
    pub fn words(self) -> usize {
        self.len / 64
    }

    pub fn index(self, row: usize, col: usize) -> usize {
        (row + Self::TOP) << self.shift | col
    }

    /// The index of a cell on the board, or [`Self::GONE`].
    pub fn place(self, at: Option<Scalar>) -> usize {
        at.map_or(Self::GONE as usize, |cell| self.index(cell.0 as usize, cell.1 as usize))
    }

    pub fn cell(self, index: usize) -> Scalar {
        Scalar((index >> self.shift) as i64 - Self::TOP as i64, (index % (1 << self.shift)) as i64)
    }

    /// How far apart the indexes of two cells of the board are, if `by` leads from one to the other.
    pub fn offset(self, by: Scalar) -> i64 {
        (by.0 << self.shift) + by.1
    }
}
