//! Which places of a sketch are cells, and which of those are neighbours, on any sort of board.

use crate::ir::Lattice;
use crate::workbench::grid::Grid;
use crate::{Sketch, Symbol};

/// What stands between hexagons.
pub const GAP: Symbol = Symbol::Char(' ');

const HEXAGON_STEPS: [(isize, isize); 6] = [(-1, -1), (-1, 1), (0, -2), (0, 2), (1, -1), (1, 1)];

/// Places are indexes in reading order. Each layer is a board by itself.
#[derive(Clone, Copy)]
pub struct Mesh {
    pub grid: Grid,
    /// The size of one layer.
    layer: Grid,
    /// On hexagons: the sum of each cell's row and column, modulo 2.
    parity: Option<usize>,
}

impl Mesh {
    /// One layer, with a cell in its first place.
    pub fn blank(grid: Grid, lattice: Lattice) -> Self {
        Self { grid, layer: grid, parity: (lattice == Lattice::Hex).then_some(0) }
    }

    pub fn of(sketch: &Sketch, lattice: Lattice) -> Self {
        let blank = Self::blank(sketch.into(), lattice);
        let first = sketch.cells.iter().position(|&symbol| symbol != GAP);
        let (row, col) = first.map(|at| blank.grid.cell(at)).unwrap_or_default();
        let layer = Grid { rows: sketch.rows.div_ceil(sketch.layers.max(1)), cols: sketch.cols };
        Self { layer, parity: blank.parity.map(|_| (row + col) % 2), ..blank }
    }

    pub fn is_cell(self, at: usize) -> bool {
        let (row, col) = self.grid.cell(at);
        self.parity.is_none_or(|parity| (row + col) % 2 == parity)
    }

    pub fn neighbors(self, at: usize) -> impl Iterator<Item = usize> {
        self.around(at, self.layer.neighbors(at % self.layer.area()))
    }

    /// The cells that share a side or a corner with this one.
    pub fn touching(self, at: usize) -> impl Iterator<Item = usize> {
        self.around(at, self.layer.touching(at % self.layer.area()))
    }

    pub fn is_on_edge(self, at: usize) -> bool {
        self.neighbors(at).count() < if self.parity.is_some() { HEXAGON_STEPS.len() } else { 4 }
    }

    /// `squares` are the places in its layer, if cells are squares.
    fn around(
        self,
        at: usize,
        squares: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = usize> {
        let steps = HEXAGON_STEPS.into_iter().filter(move |_| self.parity.is_some());
        let hexagons = steps.filter_map(move |step| {
            Some(self.grid.index(self.grid.step(self.grid.cell(at), step)?))
        });
        let first = at - at % self.layer.area();
        squares.filter(move |_| self.parity.is_none()).map(move |near| first + near).chain(hexagons)
    }
}
