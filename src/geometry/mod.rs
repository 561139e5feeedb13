//! The board's shape: its cells and their reading order, its directions, and what a step does.
//!
//! A cell and a vector are both a [`Scalar`] of a row and a column. On a board with layers, the
//! row also counts [`LAYER`] for each layer. The interpreter and the layout ask a [`Geometry`] all
//! else. Machine code works on the padded [`Grid`], and has the same arithmetic in
//! `native/lower/geometry.rs`.

#[cfg_attr(not(feature = "native"), allow(dead_code))]
mod grid;

pub use grid::Grid;

use crate::ir::{Lattice, Scalar};

/// How many rows one layer lies after the last. That is twice as many as a board may have, so a
/// step that leaves a layer by its edge does not come to another.
pub const LAYER: i64 = 2 * MAX_SIDE as i64;

/// The most cells that a board may have.
pub const MAX_AREA: usize = 1 << 24;

/// The most rows, and the most columns, that a board may have.
pub const MAX_SIDE: usize = 1 << 20;

pub const MAX_LAYERS: usize = 1 << 10;

/// The board of one level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Geometry {
    /// Of one layer.
    pub rows: usize,
    pub cols: usize,
    /// 1 for a flat board.
    pub layers: u32,
    pub lattice: Lattice,
    /// Whether the first hexagon is in column 1.
    pub is_odd: bool,
}

impl Scalar {
    /// Up, down, left and right. A cell's thin walls have a bit for each, in this order.
    pub const ORTHOGONAL: [Self; 4] = [Self(-1, 0), Self(1, 0), Self(0, -1), Self(0, 1)];

    /// A vector's place in [`Self::ORTHOGONAL`].
    pub fn direction(self) -> Option<usize> {
        Self::ORTHOGONAL.iter().position(|&direction| direction == self)
    }
}

impl Lattice {
    /// The steps to a cell's neighbours with their names, in the order of `directions`.
    pub fn directions(self) -> &'static [(&'static str, Scalar)] {
        const SQUARE: [(&str, Scalar); 6] = [
            ("up", Scalar(-1, 0)),
            ("down", Scalar(1, 0)),
            ("left", Scalar(0, -1)),
            ("right", Scalar(0, 1)),
            ("above", Scalar(-LAYER, 0)),
            ("below", Scalar(LAYER, 0)),
        ];
        match self {
            Self::Square | Self::Wraps { .. } => &SQUARE[..4],
            Self::Layers => &SQUARE,
            Self::Hex => &[
                ("up_left", Scalar(-1, -1)),
                ("up_right", Scalar(-1, 1)),
                ("left", Scalar(0, -2)),
                ("right", Scalar(0, 2)),
                ("down_left", Scalar(1, -1)),
                ("down_right", Scalar(1, 1)),
            ],
        }
    }

    /// The same steps in reading order.
    pub fn steps_to_neighbors(self) -> &'static [Scalar] {
        const SQUARE: [Scalar; 6] = [
            Scalar(-LAYER, 0),
            Scalar(-1, 0),
            Scalar(0, -1),
            Scalar(0, 1),
            Scalar(1, 0),
            Scalar(LAYER, 0),
        ];
        match self {
            Self::Square | Self::Wraps { .. } => &SQUARE[1..5],
            Self::Layers => &SQUARE,
            Self::Hex => &[
                Scalar(-1, -1),
                Scalar(-1, 1),
                Scalar(0, -2),
                Scalar(0, 2),
                Scalar(1, -1),
                Scalar(1, 1),
            ],
        }
    }

    /// The name of a vector that is a direction.
    pub fn name_of(self, vector: Scalar) -> Option<&'static str> {
        self.directions().iter().find(|(_, step)| *step == vector).map(|&(name, _)| name)
    }

    /// How many least turns make a whole one.
    pub fn sides(self) -> i64 {
        if self == Self::Hex { 6 } else { 4 }
    }

    pub fn wraps(self) -> bool {
        matches!(self, Self::Wraps { .. })
    }

    /// The layer of a cell or a vector, if the board has layers, and its row within that.
    pub fn split(self, row: i64) -> (Option<i64>, i64) {
        if self != Self::Layers {
            return (None, row);
        }
        let layer = row.saturating_add(LAYER / 2).div_euclid(LAYER);
        (Some(layer), row - layer * LAYER)
    }
}

impl Geometry {
    /// A board whose size is within the limits.
    pub fn sized(lattice: Lattice, sides: [i64; 3]) -> Option<Self> {
        let within =
            |side: i64, most| usize::try_from(side).ok().filter(|side| (1..=most).contains(side));
        let (layers, rows, cols) = (
            within(sides[0], MAX_LAYERS)?,
            within(sides[1], MAX_SIDE)?,
            within(sides[2], MAX_SIDE)?,
        );
        let area = layers.saturating_mul(rows).saturating_mul(cols);
        (area <= MAX_AREA).then_some(Self {
            rows,
            cols,
            layers: layers as u32,
            lattice,
            is_odd: false,
        })
    }

    /// How many cells there are.
    pub fn len(&self) -> usize {
        let places = self.layers as usize * self.rows * self.cols;
        if self.lattice == Lattice::Hex { (places + usize::from(!self.is_odd)) / 2 } else { places }
    }

    /// A cell's place in reading order, if it is on the board.
    #[inline]
    pub fn index(&self, Scalar(row, col): Scalar) -> Option<usize> {
        let (layer, row) = match self.lattice {
            Lattice::Layers => (row.div_euclid(LAYER), row.rem_euclid(LAYER)),
            _ => (0, row),
        };
        let is_inside = (layer as u64) < self.layers.into()
            && (row as u64) < self.rows as u64
            && (col as u64) < self.cols as u64;
        let (layer, row, col) =
            is_inside.then_some((layer as usize, row as usize, col as usize))?;
        if self.lattice != Lattice::Hex {
            return Some((layer * self.rows + row) * self.cols + col);
        }
        ((row + col) % 2 == usize::from(self.is_odd))
            .then(|| row / 2 * self.cols + row % 2 * self.first_hexagons() + col / 2)
    }

    /// How many hexagons the first row has. With those of the second, they are one for each column.
    fn first_hexagons(&self) -> usize {
        (self.cols + usize::from(!self.is_odd)) / 2
    }

    pub fn contains(&self, cell: Scalar) -> bool {
        self.index(cell).is_some()
    }

    /// The cell at a place in reading order.
    #[inline]
    pub fn cell(&self, index: usize) -> Scalar {
        let (line, rest) = (index / self.cols, index % self.cols);
        match self.lattice {
            Lattice::Square | Lattice::Wraps { .. } => Scalar(line as i64, rest as i64),
            Lattice::Layers => {
                Scalar((line / self.rows) as i64 * LAYER + (line % self.rows) as i64, rest as i64)
            }
            Lattice::Hex => {
                let is_second = rest >= self.first_hexagons();
                let nth = if is_second { rest - self.first_hexagons() } else { rest };
                Scalar(
                    2 * line as i64 + i64::from(is_second),
                    2 * nth as i64 + i64::from(is_second != self.is_odd),
                )
            }
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = Scalar> {
        (0..self.len()).map(|index| self.cell(index))
    }

    /// A cell or a vector less all whole rounds of the board.
    pub fn wrapped(&self, value: Scalar) -> Scalar {
        let Lattice::Wraps { rows, cols } = self.lattice else { return value };
        let part =
            |part: i64, wraps, side: usize| if wraps { part.rem_euclid(side as i64) } else { part };
        Scalar(part(value.0, rows, self.rows), part(value.1, cols, self.cols))
    }

    /// The cell that a vector leads to, if it is on the board.
    #[inline]
    pub fn step(&self, from: Scalar, by: Scalar) -> Option<Scalar> {
        let to = self.wrapped(self.wrapped(from).checked_add(self.wrapped(by))?);
        self.contains(to).then_some(to)
    }

    /// Whether a vector leads from each cell to itself.
    pub fn is_idle(&self, by: Scalar) -> bool {
        self.wrapped(by) == Scalar::default()
    }

    /// How far along a vector a cell lies: their dot product.
    pub fn along(&self, cell: Scalar, by: Scalar) -> i128 {
        (i128::from(cell.0) * i128::from(by.0))
            .saturating_add(i128::from(cell.1) * i128::from(by.1))
    }

    /// A vector within one layer, after the least turn clockwise.
    pub fn turned(&self, Scalar(row, col): Scalar) -> Scalar {
        match self.lattice {
            Lattice::Hex => Scalar((row + col) / 2, (col - 3 * row) / 2),
            _ => Scalar(col, -row),
        }
    }

    /// The rows and columns of its picture, in which layers stand side by side, a column apart.
    pub fn picture_size(&self) -> (usize, usize) {
        (self.rows, (self.layers as usize * (self.cols + 1)).saturating_sub(1))
    }

    /// Where a cell of the board is in that picture.
    pub fn pictured(&self, Scalar(row, col): Scalar) -> (usize, usize) {
        ((row % LAYER) as usize, (row / LAYER) as usize * (self.cols + 1) + col as usize)
    }

    /// What is at a place in that picture. It may be no cell of the board.
    pub fn in_picture(&self, row: usize, col: usize) -> Scalar {
        Scalar((col / (self.cols + 1)) as i64 * LAYER + row as i64, (col % (self.cols + 1)) as i64)
    }
}
