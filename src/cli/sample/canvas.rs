//! A board that is being filled, one glyph to a cell, so that nothing can overlap.

use puzzle_run::{Sketch, Symbol};

use super::dice::Dice;
use super::legend::{Legend, neighbors};

/// A shaped piece, lifted off the board.
#[derive(Clone)]
pub struct Shape {
    symbol: Symbol,
    /// Rows and columns from the corner of its bounding box.
    offsets: Vec<(usize, usize)>,
}

impl Shape {
    pub fn block(symbol: Symbol, rows: usize, cols: usize) -> Self {
        Self { symbol, offsets: (0..rows * cols).map(|at| (at / cols, at % cols)).collect() }
    }

    pub fn of(sketch: &Sketch, cells: &[usize]) -> Self {
        let places = cells.iter().map(|at| (at / sketch.cols, at % sketch.cols));
        let top = places.clone().map(|(row, _)| row).min().unwrap_or(0);
        let left = places.clone().map(|(_, col)| col).min().unwrap_or(0);
        let offsets = places.map(|(row, col)| (row - top, col - left)).collect();
        Self { symbol: sketch.cells[cells[0]], offsets }
    }
}

pub struct Canvas {
    pub rows: usize,
    pub cols: usize,
    pub cells: Vec<Option<Symbol>>,
}

impl Canvas {
    /// The cells of a sketch that are to be kept.
    pub fn keeping(sketch: &Sketch, keep: impl Fn(usize) -> bool) -> Self {
        let cells = sketch.cells.iter().enumerate().map(|(at, &symbol)| keep(at).then_some(symbol));
        Self { rows: sketch.rows, cols: sketch.cols, cells: cells.collect() }
    }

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
            for (row, col) in &shape.offsets {
                self.cells[corner + row * self.cols + col] = Some(shape.symbol);
            }
        }
        Some(())
    }

    /// A shape must not touch its own glyph, or the two would be read as one piece.
    fn fits(&self, shape: &Shape, corner: usize) -> bool {
        shape.offsets.iter().all(|(row, col)| {
            let (row, col) = (corner / self.cols + row, corner % self.cols + col);
            let at = row * self.cols + col;
            row < self.rows
                && col < self.cols
                && self.cells[at].is_none()
                && neighbors(at, self.rows, self.cols)
                    .all(|to| self.cells[to] != Some(shape.symbol))
        })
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
    let (rows, cols, cells) = (sketch.rows, sketch.cols, &sketch.cells);
    let mut gaps: Vec<_> = (0..cells.len())
        .flat_map(|at| neighbors(at, rows, cols).filter(move |&to| to > at).map(move |to| [at, to]))
        .filter(|&[at, to]| cells[at] != cells[to] || !legend.is_shaped(cells[at]))
        .map(|pair| pair.map(|at| (at / cols, at % cols)))
        .filter(|wall| !sketch.walls.contains(wall))
        .collect();
    dice.shuffle(&mut gaps);
    sketch.walls.extend(gaps.into_iter().take(count));
}
