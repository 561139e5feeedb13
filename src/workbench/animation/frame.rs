//! Where the cells of a board lie in the picture.

use super::scene::{Point, RoundedBox};
use crate::Position;
use crate::workbench::grid::{Cell, Direction, Grid};

/// Cells are as large as they can be, up to this, in a board that is no larger than `BOARD`.
const CELL: f32 = 56.0;
const BOARD: f32 = 720.0;
/// From the middle of a hexagon to a corner, where it is 1 from side to side.
pub const HEX_RADIUS: f32 = 0.577_35;

#[derive(Clone, Copy)]
pub struct Frame {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
    /// From the middle of a cell to that of its neighbour.
    pub side: f32,
    pub is_hex: bool,
}

impl Frame {
    /// In the top left corner.
    pub fn of(position: &Position) -> Self {
        Self::new(position.rows(), position.cols(), position.has_hexagons())
    }

    pub fn new(rows: usize, cols: usize, is_hex: bool) -> Self {
        let (rows, cols) = (rows as f32, cols as f32);
        let (across, down) = match is_hex {
            true => ((cols + 1.0) / 2.0, (1.5 * rows + 0.5) * HEX_RADIUS),
            false => (cols, rows),
        };
        let side = (BOARD / across.max(down).max(1.0)).floor().clamp(1.0, CELL);
        let (width, height) = ((across * side).ceil(), (down * side).ceil());
        Self { left: 0.0, top: 0.0, width, height, side, is_hex }
    }

    /// The way that some rows and columns lead.
    pub fn shift(self, (down, right): Direction) -> Point {
        let (across, along) = if self.is_hex { (0.5, 1.5 * HEX_RADIUS) } else { (1.0, 1.0) };
        (right as f32 * across * self.side, down as f32 * along * self.side)
    }

    pub fn middle(self, (row, col): Cell) -> Point {
        let (x, y) = self.shift((row as isize, col as isize));
        let half_height = if self.is_hex { HEX_RADIUS } else { 0.5 };
        (self.left + x + 0.5 * self.side, self.top + y + half_height * self.side)
    }

    /// The cell whose middle is nearest to a point.
    pub fn cell_at(self, grid: Grid, (x, y): Point) -> Option<Cell> {
        let distance = |cell| (self.middle(cell).0 - x).hypot(self.middle(cell).1 - y);
        let cells = grid.cells().filter(|&cell| grid.is_cell(grid.index(cell)));
        cells.min_by(|&one, &other| distance(one).total_cmp(&distance(other)))
    }

    /// The step to a neighbour that is most like a way across the picture.
    pub fn direction_of(self, grid: Grid, (x, y): Point) -> Direction {
        let likeness = |step| self.shift(step).0 * x + self.shift(step).1 * y;
        let steps = grid.directions().iter().copied();
        steps.max_by(|&one, &other| likeness(one).total_cmp(&likeness(other))).unwrap_or_default()
    }

    /// The box from one cell to another, both included.
    pub(super) fn span(self, first: Cell, last: Cell) -> RoundedBox {
        RoundedBox::between(self.middle(first), self.middle(last)).inset(-self.side / 2.0, 0.0)
    }
}
