//! The shape of a board, as sampling, picking and drawing see it: its cells and the steps between.

use crate::geometry::LAYER;
use crate::ir::Lattice;
use crate::{Position, Sketch};

/// A row and a column.
pub type Cell = (usize, usize);
/// The step to a neighbour, in rows down and columns to the right.
pub type Direction = (isize, isize);

pub const UP: Direction = (-1, 0);
pub const LEFT: Direction = (0, -1);
pub const RIGHT: Direction = (0, 1);
pub const DOWN: Direction = (1, 0);
/// Seeded levels depend on this order.
const DIRECTIONS: [Direction; 4] = [UP, LEFT, RIGHT, DOWN];

const HEXAGONAL: [Direction; 6] = [(-1, -1), (-1, 1), (0, -2), (0, 2), (1, -1), (1, 1)];

/// A picture's rows and columns. A cell's *index* is its place in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Grid {
    pub rows: usize,
    pub cols: usize,
    pub tiling: Tiling,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tiling {
    #[default]
    Squares,
    /// Every other place is a cell, beginning with the second if `is_odd`.
    Hexagons { is_odd: bool },
    /// The rows are this many layers, one after another. Neighbours lie in the same one.
    Layers(usize),
}

impl Grid {
    pub fn squares(rows: usize, cols: usize) -> Self {
        Self { rows, cols, tiling: Tiling::Squares }
    }

    /// This size on a puzzle's lattice, unless it has layers and the puzzle has none.
    pub(crate) fn on(self, lattice: Lattice) -> Option<Self> {
        let tiling = match (lattice, self.tiling) {
            (Lattice::Layers, Tiling::Layers(_)) => self.tiling,
            (_, Tiling::Layers(_)) => return None,
            (Lattice::Layers, _) => Tiling::Layers(1),
            (Lattice::Hex, _) => Tiling::Hexagons { is_odd: false },
            (Lattice::Square | Lattice::Wraps { .. }, _) => Tiling::Squares,
        };
        Some(Self { tiling, ..self })
    }

    /// A sketch of this size, with no picture yet.
    pub fn blank(self) -> Sketch {
        let layers = if let Tiling::Layers(layers) = self.tiling { layers } else { 0 };
        Sketch { rows: self.rows, cols: self.cols, layers, ..Sketch::default() }
    }

    /// The rows of one layer.
    pub fn height(self) -> usize {
        if let Tiling::Layers(layers) = self.tiling { self.rows / layers } else { self.rows }
    }

    /// Whether an index is a cell, and not a gap between hexagons.
    pub fn is_cell(self, index: usize) -> bool {
        let Tiling::Hexagons { is_odd } = self.tiling else { return true };
        let (row, col) = self.cell(index);
        (row + col) % 2 == usize::from(is_odd)
    }
    pub fn area(self) -> usize {
        self.rows * self.cols
    }

    pub fn cell(self, index: usize) -> Cell {
        (index / self.cols, index % self.cols)
    }

    pub fn index(self, (row, col): Cell) -> usize {
        row * self.cols + col
    }

    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (0..self.area()).map(move |index| self.cell(index))
    }

    /// The place that lies some rows and columns from another, if it is in the same layer.
    pub fn step(self, (row, col): Cell, (down, right): (isize, isize)) -> Option<Cell> {
        let to = (row.checked_add_signed(down)?, col.checked_add_signed(right)?);
        let is_inside = to.0 < self.rows && to.1 < self.cols;
        let layer = |row| matches!(self.tiling, Tiling::Layers(_)).then(|| row / self.height());
        (is_inside && layer(to.0) == layer(row)).then_some(to)
    }

    /// The next cell in a direction, or beside that where it is a gap.
    pub fn toward(self, from: Cell, (down, right): Direction) -> Option<Cell> {
        let beside = if right == 0 { [1, -1] } else { [2 * right; 2] };
        let places = [right].into_iter().chain(beside).map(|right| self.step(from, (down, right)));
        places.flatten().find(|&to| self.is_cell(self.index(to)))
    }

    pub fn directions(self) -> &'static [Direction] {
        if matches!(self.tiling, Tiling::Hexagons { .. }) { &HEXAGONAL } else { &DIRECTIONS }
    }

    pub fn neighbors(self, index: usize) -> impl Iterator<Item = usize> {
        self.steps(index, self.directions())
    }

    /// The cells that share a side or a corner with this one.
    pub fn touching(self, index: usize) -> impl Iterator<Item = usize> {
        self.neighbors(index).chain(self.steps(index, &[(-1, -1), (-1, 1), (1, -1), (1, 1)]))
    }

    pub fn is_on_edge(self, index: usize) -> bool {
        self.is_cell(index) && self.neighbors(index).count() < self.directions().len()
    }

    /// The number of pairs of neighbours among squares.
    pub fn gaps(self) -> usize {
        2 * self.area() - self.rows - self.cols
    }

    fn steps(self, index: usize, steps: &[Direction]) -> impl Iterator<Item = usize> {
        let from = self.cell(index);
        steps.iter().filter_map(move |&step| Some(self.index(self.step(from, step)?)))
    }
}

/// Layers stand side by side here, as they are drawn.
impl From<&Position> for Grid {
    fn from(position: &Position) -> Self {
        let hexagons = || Tiling::Hexagons { is_odd: !position.is_cell(0, 0) };
        let tiling = position.has_hexagons().then(hexagons).unwrap_or_default();
        Self { rows: position.rows(), cols: position.cols(), tiling }
    }
}

/// The direction in the picture along which a vector points, if there is one.
pub fn direction_of(position: &Position, rows: i64, cols: i64) -> Option<Direction> {
    let step = (rows.signum() as isize, cols.signum() as isize);
    let is_slanted = position.has_hexagons() && rows != 0 && rows.abs_diff(0) == cols.abs_diff(0);
    let is_flat = rows.abs_diff(0) < LAYER as u64 / 2;
    (is_flat && (is_slanted || DIRECTIONS.contains(&step))).then_some(step)
}

/// Whether a thin wall is drawn on one side of a cell, which may lie just past the last row or
/// column. The board's edge blocks like a wall, so it is drawn as one.
pub fn is_walled(position: &Position, (row, col): Cell, side: Direction) -> bool {
    let grid = Grid::from(position);
    let is_on_board = |step| grid.step((row, col), step).is_some();
    match (is_on_board((0, 0)), is_on_board(side)) {
        (true, true) => position.wall(row, col, (side.0 as i64, side.1 as i64)),
        (here, beyond) => here || beyond,
    }
}
