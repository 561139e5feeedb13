//! The board's shape: its cells and their reading order, its directions, and what a step does.
//!
//! A cell and a vector are both a [`Scalar`] of a row and a column. The interpreter and the layout
//! ask a [`Geometry`] all else. Machine code works on the padded [`Grid`], and has the same
//! arithmetic in `native/lower/geometry.rs`.

#[cfg_attr(not(feature = "native"), allow(dead_code))]
mod grid;

pub use grid::Grid;

use crate::ir::Scalar;

/// The board of one level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Geometry {
    pub rows: usize,
    pub cols: usize,
}

impl Scalar {
    /// Up, down, left and right. A cell's thin walls have a bit for each, in this order.
    pub const ORTHOGONAL: [Self; 4] = [Self(-1, 0), Self(1, 0), Self(0, -1), Self(0, 1)];

    /// A vector's place in [`Self::ORTHOGONAL`].
    pub fn direction(self) -> Option<usize> {
        Self::ORTHOGONAL.iter().position(|&direction| direction == self)
    }
}

impl Geometry {
    /// How many cells there are.
    pub fn len(&self) -> usize {
        self.rows * self.cols
    }

    /// A cell's place in reading order, if it is on the board.
    pub fn index(&self, Scalar(row, col): Scalar) -> Option<usize> {
        ((row as u64) < self.rows as u64 && (col as u64) < self.cols as u64)
            .then(|| row as usize * self.cols + col as usize)
    }

    pub fn contains(&self, cell: Scalar) -> bool {
        self.index(cell).is_some()
    }

    /// The cell at a place in reading order.
    pub fn cell(&self, index: usize) -> Scalar {
        Scalar((index / self.cols) as i64, (index % self.cols) as i64)
    }

    pub fn cells(&self) -> impl Iterator<Item = Scalar> {
        (0..self.len()).map(|index| self.cell(index))
    }

    /// The cell that a vector leads to, if it is on the board.
    pub fn step(&self, from: Scalar, by: Scalar) -> Option<Scalar> {
        from.checked_add(by).filter(|&to| self.contains(to))
    }

    /// The steps to a cell's neighbours, as those come in reading order.
    pub fn steps_to_neighbors(&self) -> &'static [Scalar] {
        &[Scalar(-1, 0), Scalar(0, -1), Scalar(0, 1), Scalar(1, 0)]
    }

    /// The name of a vector that is a direction.
    pub fn name_of(&self, vector: Scalar) -> Option<&'static str> {
        vector.direction().map(|direction| ["up", "down", "left", "right"][direction])
    }

    /// The fewest steps between neighbours from one cell to another, or none on overflow.
    pub fn distance(&self, a: Scalar, b: Scalar) -> Option<i64> {
        a.0.abs_diff(b.0).checked_add(a.1.abs_diff(b.1))?.try_into().ok()
    }

    /// A vector after the least turn that the board allows, or none on overflow.
    pub fn turned(&self, Scalar(row, col): Scalar, clockwise: bool) -> Option<Scalar> {
        Some(if clockwise {
            Scalar(col, row.checked_neg()?)
        } else {
            Scalar(col.checked_neg()?, row)
        })
    }

    /// How far along a vector a cell lies: their dot product.
    pub fn along(&self, cell: Scalar, by: Scalar) -> i128 {
        (i128::from(cell.0) * i128::from(by.0))
            .saturating_add(i128::from(cell.1) * i128::from(by.1))
    }
}
