//! A board that is being filled, one glyph to a cell, so that nothing can overlap.

use super::dice::Dice;
use super::legend::Legend;
use crate::workbench::grid::{Cell, Grid, Tiling};
use crate::{Sketch, Symbol};

/// A shaped piece, lifted off the board.
#[derive(Clone)]
pub struct Shape {
    symbol: Symbol,
    /// Rows and columns from the corner of its bounding box.
    offsets: Vec<Cell>,
}

impl Shape {
    /// A block of hexagons leans to the left.
    pub fn block(symbol: Symbol, rows: usize, cols: usize, tiling: Tiling) -> Self {
        let leans = matches!(tiling, Tiling::Hexagons { .. });
        let offset = |(row, col)| (row, if leans { 2 * col + row } else { col });
        Self { symbol, offsets: Grid::squares(rows, cols).cells().map(offset).collect() }
    }

    pub fn of(symbol: Symbol, grid: Grid, cells: &[usize]) -> Self {
        let places = cells.iter().map(|&at| grid.cell(at));
        let top = places.clone().map(|(row, _)| row).min().unwrap_or(0);
        let left = places.clone().map(|(_, col)| col).min().unwrap_or(0);
        let offsets = places.map(|(row, col)| (row - top, col - left)).collect();
        Self { symbol, offsets }
    }
}

pub struct Canvas {
    pub grid: Grid,
    pub cells: Vec<Option<Symbol>>,
}

impl Canvas {
    pub fn vacancies(&self) -> usize {
        self.cells.iter().filter(|cell| cell.is_none()).count()
    }

    /// Puts each shape somewhere, the largest first. Fails if one finds no room.
    pub fn drop_shapes(&mut self, mut shapes: Vec<Shape>, dice: &mut Dice) -> Option<()> {
        dice.shuffle(&mut shapes);
        shapes.sort_by_key(|shape| std::cmp::Reverse(shape.offsets.len()));
        for shape in &shapes {
            let corners: Vec<_> =
                (0..self.cells.len()).filter(|&at| self.fits(shape, at)).collect();
            let corner = *dice.pick(&corners)?;
            for at in self.cover(shape, corner).flatten() {
                self.cells[at] = Some(shape.symbol);
            }
        }
        Some(())
    }

    /// A shape must not touch its own glyph, or the two would be read as one piece.
    fn fits(&self, shape: &Shape, corner: usize) -> bool {
        self.cover(shape, corner).all(|at| {
            at.is_some_and(|at| {
                self.cells[at].is_none()
                    && self.grid.neighbors(at).all(|to| self.cells[to] != Some(shape.symbol))
            })
        })
    }

    /// The index of each cell of a shape, where it is on the board.
    fn cover<'a>(
        &self,
        shape: &'a Shape,
        corner: usize,
    ) -> impl Iterator<Item = Option<usize>> + use<'a> {
        let (grid, corner) = (self.grid, self.grid.cell(corner));
        let step = move |&(row, col): &Cell| grid.step(corner, (row as isize, col as isize));
        shape.offsets.iter().map(move |offset| step(offset).map(|cell| grid.index(cell)))
    }

    /// Fills the vacant cells with these glyphs, in a random order. Fails unless they are as many.
    pub fn finish(self, mut symbols: Vec<Symbol>, dice: &mut Dice) -> Option<Vec<Symbol>> {
        dice.shuffle(&mut symbols);
        let cells = self.cells.into_iter().map(|cell| cell.or_else(|| symbols.pop())).collect();
        if symbols.is_empty() { cells } else { None }
    }
}

/// Adds thin walls at random where there are none, but never through a shaped piece.
pub fn add_walls(sketch: &mut Sketch, count: usize, legend: &Legend, dice: &mut Dice) {
    if count == 0 {
        return;
    }
    let (grid, cells) = (legend.grid(sketch), &sketch.cells);
    let mut gaps: Vec<_> = (0..cells.len())
        .flat_map(|at| grid.neighbors(at).filter(move |&to| to > at).map(move |to| [at, to]))
        .filter(|&[at, to]| cells[at] != cells[to] || !legend.is_shaped(cells[at]))
        .map(|pair| pair.map(|at| grid.cell(at)))
        .filter(|wall| !sketch.walls.contains(wall))
        .collect();
    dice.shuffle(&mut gaps);
    sketch.walls.extend(gaps.into_iter().take(count));
}
