//! What one position looks like, as data. The terminal, SVG and GIF are all drawn from it.
//!
//! Rows and columns are those of the level's picture, as in [`Position::tile`].

use std::cmp::Reverse;
use std::sync::Arc;

use super::palette::Rgb;
use crate::Position;
use crate::ir::Lattice;
pub use crate::ir::look::{Pixel, Shape};
use crate::workbench::grid::{Cell, Direction};

/// From back to front.
pub struct Appearance {
    pub cols: usize,
    /// One for each row and column, in reading order.
    pub grounds: Vec<Ground>,
    /// Sorted, without repeats.
    pub strokes: Vec<Stroke>,
    /// By their [`Body::depth`].
    pub bodies: Vec<Body>,
}

impl Appearance {
    pub fn index(&self, (row, col): Cell) -> usize {
        row * self.cols + col
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Ground {
    /// None for a hidden cell, and between cells.
    pub color: Option<Rgb>,
    pub is_solid: bool,
    /// Whether its colour was made up to tell it from plain floor.
    pub is_tinted: bool,
    pub marks: Vec<Mark>,
    pub label: Label,
}

/// A shape on a cell, or that of a piece.
#[derive(Clone, PartialEq)]
pub struct Mark {
    pub shape: Shape,
    pub color: Rgb,
    /// In hundredths of a cell.
    pub size: u8,
    /// The rows and columns towards which its top is turned.
    pub toward: Option<(i64, i64)>,
    /// Where the blobs that it runs together with are, from its first cell.
    pub joins: Vec<Direction>,
}

/// What is written on something. Its text is `printable`.
#[derive(Clone, Default, PartialEq)]
pub enum Label {
    /// Nothing is needed to tell what it is. A terminal shows the glyph all the same.
    #[default]
    Unneeded,
    Glyph(Arc<str>),
    /// By a look. It may be empty.
    Given(Arc<str>),
}

/// A piece.
#[derive(Clone)]
pub struct Body {
    pub id: usize,
    /// In reading order.
    pub cells: Vec<Cell>,
    pub is_ghost: bool,
    /// Whether it is drawn pale, like something that can be passed through.
    pub is_veiled: bool,
    pub mark: Mark,
    pub label: Label,
    /// What a terminal shows unless a text is given. It is `printable`.
    pub glyph: Arc<str>,
}

/// Ghosts lie under other pieces, and large pieces under small ones.
pub type Depth = (bool, Reverse<u8>, usize);

impl Body {
    pub fn depth(&self) -> Depth {
        (!self.is_ghost, Reverse(self.mark.size), self.id)
    }

    /// Where each cell is, from the first.
    pub fn offsets(&self) -> impl Iterator<Item = Direction> {
        self.cells.iter().map(|&cell| between(self.cells[0], cell))
    }

    /// Whether the two differ at most in their places.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.depth(), self.is_veiled, &self.mark, &self.label)
            == (other.depth(), other.is_veiled, &other.mark, &other.label)
            && self.offsets().eq(other.offsets())
    }
}

/// A straight part of a line, from the middle of a cell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stroke {
    /// Its width, in hundredths of a cell. Wide ones lie under narrow ones.
    pub size: Reverse<u8>,
    pub from: Cell,
    pub by: Direction,
    /// Whether it goes only half the way, to the edge of the board.
    pub leaves: bool,
    pub color: Rgb,
}

pub fn between(from: Cell, to: Cell) -> Direction {
    (to.0 as isize - from.0 as isize, to.1 as isize - from.1 as isize)
}

/// Whether the way from one cell to another is broken in the picture, and if so the direction in
/// which it leaves: over an edge that wraps or, as `(0, 0)`, into another layer.
pub fn leap(position: &Position, from: Cell, to: Cell) -> Option<Direction> {
    let (geometry, (down, right)) = (position.game().stage.geometry, between(from, to));
    match geometry.lattice {
        Lattice::Layers => {
            (from.1 / (geometry.cols + 1) != to.1 / (geometry.cols + 1)).then_some((0, 0))
        }
        Lattice::Wraps { rows, cols } => {
            let shorter = |way: isize, wraps: bool, side: usize| {
                if wraps && 2 * way.unsigned_abs() > side { -way.signum() } else { way.signum() }
            };
            let way = (shorter(down, rows, geometry.rows), shorter(right, cols, geometry.cols));
            (way != (down.signum(), right.signum())).then_some(way)
        }
        Lattice::Square | Lattice::Hex => None,
    }
}
