//! The shape of a board, as sampling, picking and drawing see it: its cells and the steps between.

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

/// A cell's *index* is its place in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Grid {
    pub rows: usize,
    pub cols: usize,
}

impl Grid {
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

    /// The cell that lies some rows and columns from another, if it is on the board.
    pub fn step(self, (row, col): Cell, (down, right): (isize, isize)) -> Option<Cell> {
        let to = (row.checked_add_signed(down)?, col.checked_add_signed(right)?);
        (to.0 < self.rows && to.1 < self.cols).then_some(to)
    }

    pub fn neighbors(self, index: usize) -> impl Iterator<Item = usize> {
        self.steps(index, DIRECTIONS)
    }

    /// The cells that share a side or a corner with this one.
    pub fn touching(self, index: usize) -> impl Iterator<Item = usize> {
        self.neighbors(index).chain(self.steps(index, [(-1, -1), (-1, 1), (1, -1), (1, 1)]))
    }

    pub fn is_on_edge(self, index: usize) -> bool {
        self.neighbors(index).count() < DIRECTIONS.len()
    }

    /// The number of cells that are not on the edge.
    pub fn inner_area(self) -> usize {
        self.rows.saturating_sub(2) * self.cols.saturating_sub(2)
    }

    /// The number of pairs of neighbours.
    pub fn gaps(self) -> usize {
        2 * self.area() - self.rows - self.cols
    }

    fn steps(self, index: usize, steps: [Direction; 4]) -> impl Iterator<Item = usize> {
        let from = self.cell(index);
        steps.into_iter().filter_map(move |step| Some(self.index(self.step(from, step)?)))
    }
}

impl From<&Sketch> for Grid {
    fn from(sketch: &Sketch) -> Self {
        Self { rows: sketch.rows, cols: sketch.cols }
    }
}

impl From<&Position> for Grid {
    fn from(position: &Position) -> Self {
        Self { rows: position.rows(), cols: position.cols() }
    }
}

/// The direction along which a vector points, if there is one.
pub fn direction_of(rows: i64, cols: i64) -> Option<Direction> {
    Some((rows.signum() as isize, cols.signum() as isize)).filter(|step| DIRECTIONS.contains(step))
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
