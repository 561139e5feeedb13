//! The board's shape: all of lowering's arithmetic on rows, columns, indexes and steps.
//!
//! A cell has a row, a column and an index in a padded grid whose rows are a power of two long. So
//! a step adds to the index, and one to an adjacent cell needs no check: at worst it ends in the
//! padding. Other files take an index only as a key to tables and bitboards, in reading order.

use super::{Guarded, Item, Lower, Members};
use crate::geometry::Grid;
use crate::ir::{Scalar, TileId};
use crate::layout::compact::{Constant, Table};
use crate::native::scalar::{Bin, Range, Val};

/// No piece can move by a vector that is longer than this in either part.
const MAX_SLIDE_VECTOR: i64 = 1 << 24;
/// No step is longer than this in either part.
const MAX_CONSTANT_STEP: u64 = 1 << 16;

/// One of [`Scalar::ORTHOGONAL`], by its position there.
#[derive(Clone, Copy)]
pub struct Direction(usize);

impl Direction {
    /// Whether a step leads to a greater index, which is later in reading order.
    pub fn raises_index(self) -> bool {
        Scalar::ORTHOGONAL[self.0] > Scalar(0, 0)
    }
}

/// The cells ahead of one, whose indexes are `1 << shift` apart.
#[derive(Clone, Copy)]
pub struct Ray {
    /// How many steps the ground allows.
    pub steps: Val,
    from: Val,
    next: Val,
    shift: i64,
    raises_index: bool,
}

/// A vector that is known while code is built, and what it adds to an index.
#[derive(Clone, Copy)]
pub struct ConstantStep {
    pub vector: Scalar,
    pub offset: i64,
}

impl ConstantStep {
    /// Such a step ends on the board or in its padding.
    pub fn is_to_adjacent_cell(self) -> bool {
        self.vector.0.abs().max(self.vector.1.abs()) == 1
    }
}

impl Lower<'_> {
    fn size(&mut self) -> [Val; 2] {
        [self.constant(Constant::Rows), self.constant(Constant::Cols)]
    }

    /// The greatest row and column of the board.
    fn last_cell(&mut self) -> Scalar {
        let [rows, cols] = self.size();
        Scalar((self.code.range(rows).high - 1).max(0), (self.code.range(cols).high - 1).max(0))
    }

    pub fn cell_count(&mut self) -> Val {
        let [rows, cols] = self.size();
        self.code.mul(rows, cols)
    }

    /// The most steps that a piece can take in a straight line.
    pub fn longest_line(&mut self) -> i64 {
        let Scalar(row, col) = self.last_cell();
        row.max(col)
    }

    /// The indexes of the cells of the board.
    pub fn board_range(&mut self) -> Range {
        let Scalar(row, col) = self.last_cell();
        Range::new(
            self.plan.grid.index(0, 0) as i64,
            self.plan.grid.index(row as usize, col as usize) as i64,
        )
    }

    /// The cell with an index that is known to be on the board.
    pub fn cell_at(&mut self, index: Val) -> Item {
        let (board, Scalar(last_row, last_col), shift) =
            (self.board_range(), self.last_cell(), i64::from(self.plan.grid.shift));
        let index = self.code.assume(index, board);
        let (line, col) = (self.code.shr(index, shift), self.code.and(index, (1 << shift) - 1));
        let row = self.code.sub(line, Grid::TOP as i64);
        let (a, b) = (
            self.code.assume(row, Range::new(0, last_row)),
            self.code.assume(col, Range::new(0, last_col)),
        );
        Item { a, b, index, on_board: true }
    }

    /// As [`Self::cell_at`], for an index in a bitboard that is read round its end.
    pub fn cell_at_modulo_grid(&mut self, index: Val) -> Item {
        let index = self.code.and(index, self.plan.grid.len as i64 - 1);
        self.cell_at(index)
    }

    /// The cell in any row and column.
    pub fn cell(&mut self, a: Val, b: Val) -> Item {
        let [rows, cols] = self.size();
        let (in_rows, in_cols) = (self.code.below(a, rows), self.code.below(b, cols));
        let inside = self.code.and(in_rows, in_cols);
        let vector = self.pair(a, b);
        let offset = self.offset(vector);
        let index = self.code.add(offset, self.plan.grid.index(0, 0) as i64);
        let index = self.code.select(inside, index, Grid::FAR);
        let index = self.code.assume(index, Range::new(Grid::FAR, self.plan.grid.len as i64 - 1));
        Item { a, b, index, on_board: self.code.known(inside) == Some(1) }
    }

    /// The cell of a shape at `place` that has some entry in the tables of shapes.
    pub fn shape_cell(&mut self, place: Val, entry: Val, is_first: bool) -> Item {
        let range = if is_first { Range::exactly(0) } else { Range::ANY };
        let offset = self.look_up(Table::ShapeOffsets, entry, range);
        let index = self.code.add(place, offset);
        self.cell_at(index)
    }

    /// The vector to that cell from the shape's first.
    pub fn shape_vector(&mut self, entry: Val) -> Item {
        let reach = self.plan.shapes.largest as i64;
        let reach = Range::new(-reach, reach);
        let [a, b] =
            [false, true].map(|cols| self.look_up(Table::ShapeVectors { cols }, entry, reach));
        self.pair(a, b)
    }

    /// How far apart the indexes of two cells are, if a vector leads from one to the other.
    fn offset(&mut self, by: Item) -> Val {
        let rows = self.code.shl(by.a, i64::from(self.plan.grid.shift));
        self.code.add(rows, by.b)
    }

    /// A cell plus a vector. A sum that overflows is off the board.
    pub fn shifted(&mut self, cell: Item, by: Item) -> Item {
        let (a, b) = (self.code.add(cell.a, by.a), self.code.add(cell.b, by.b));
        let reach = self.code.range(by.a).magnitude().max(self.code.range(by.b).magnitude());
        if !cell.on_board || reach > 1 {
            return self.cell(a, b);
        }
        let offset = self.offset(by);
        Item { a, b, index: self.code.add(cell.index, offset), on_board: reach == 0 }
    }

    /// The place after a step that is known to fit.
    pub fn moved(&mut self, place: Val, by: Item) -> Val {
        let (offset, board) = (self.offset(by), self.board_range());
        let moved = self.code.add(place, offset);
        self.code.assume(moved, board)
    }

    /// The place before a step that has been made.
    pub fn moved_back(&mut self, place: Val, by: Item) -> Val {
        let offset = self.offset(by);
        self.code.sub(place, offset)
    }

    /// The vector of a step that is known to fit.
    pub fn fitting(&mut self, by: Item) -> Item {
        let Scalar(rows, cols) = self.last_cell();
        let (a, b) = (
            self.code.assume(by.a, Range::new(-rows, rows)),
            self.code.assume(by.b, Range::new(-cols, cols)),
        );
        self.pair(a, b)
    }

    /// A vector that leaves the board wherever `by` does, and is too short to overflow.
    pub fn clamped(&mut self, by: Item) -> Item {
        let [a, b] = [by.a, by.b].map(|part| {
            let at_most = self.code.min(part, MAX_SLIDE_VECTOR);
            self.code.max(at_most, -MAX_SLIDE_VECTOR)
        });
        self.pair(a, b)
    }

    pub fn is_zero(&mut self, by: Item) -> Val {
        let (no_rows, no_cols) = (self.code.eq(by.a, 0), self.code.eq(by.b, 0));
        self.code.and(no_rows, no_cols)
    }

    /// It does not check for overflow, and nor does [`Self::scaled`].
    pub fn opposite(&mut self, by: Item) -> Item {
        let [a, b] = [by.a, by.b].map(|part| self.code.sub(0, part));
        self.pair(a, b)
    }

    pub fn scaled(&mut self, by: Item, factor: Val) -> Item {
        let [a, b] = [by.a, by.b].map(|part| self.code.binary(Bin::Mul, part, factor));
        self.pair(a, b)
    }

    pub fn turned_clockwise(&mut self, by: Item) -> Item {
        let cols = self.negate(by.a);
        self.pair(by.b, cols)
    }

    pub fn turned_counterclockwise(&mut self, by: Item) -> Item {
        let rows = self.negate(by.b);
        self.pair(rows, by.a)
    }

    pub fn distance_between(&mut self, one: Item, other: Item) -> Val {
        let [rows, cols] = [(one.a, other.a), (one.b, other.b)].map(|(from, to)| {
            let gap = self.checked(Bin::Sub, from, to);
            self.abs(gap)
        });
        self.checked(Bin::Add, rows, cols)
    }

    pub fn neighbors(&mut self, cell: Item) -> Vec<Guarded> {
        let steps = self.layout.game.stage.geometry.steps_to_neighbors();
        steps.iter().map(|&by| self.neighbor(cell, by)).collect()
    }

    fn neighbor(&mut self, cell: Item, by: Scalar) -> Guarded {
        let by = self.vector(by);
        let next = self.shifted(cell, by);
        let (is_inside, from_inside, has_wall) =
            (self.is_inside(next), self.is_inside(cell), self.has_wall(cell, by));
        let is_parted = self.code.and(from_inside, has_wall);
        // Whoever uses it has checked that it is there.
        Item { on_board: true, ..next }.guarded(self.code.and_not(is_inside, is_parted))
    }

    pub fn leaps(&mut self, a: Val, b: Val) -> Members {
        let (a, b) = (self.abs(a), self.abs(b));
        let (long, short) = (self.code.max(a, b), self.code.min(a, b));
        let (back, aside) = (self.code.sub(0, long), self.code.sub(0, short));
        let (always, moves, turns, differ) = (
            self.code.constant(1),
            self.code.ne(long, 0),
            self.code.ne(short, 0),
            self.code.ne(long, short),
        );
        let both = self.code.and(turns, differ);
        let vectors = [
            (back, aside, always),
            (back, short, turns),
            (aside, back, differ),
            (aside, long, differ),
            (short, back, both),
            (short, long, both),
            (long, aside, moves),
            (long, short, turns),
        ];
        let mut items: Vec<_> =
            vectors.map(|(a, b, is_new)| self.pair(a, b).guarded(is_new)).into();
        items.retain(|leap| self.code.known(leap.is_there) != Some(0));
        Members::Items(items)
    }

    /// Whether a thin wall stops a step from a cell.
    pub fn has_wall(&mut self, cell: Item, by: Item) -> Val {
        if !self.plan.has_walls {
            return self.code.constant(0);
        }
        let walls = self.look_up(Table::Walls, cell.index, Range::of_bits(4));
        let sides = (0..).zip(Scalar::ORTHOGONAL).map(|(side, direction)| {
            let direction = self.vector(direction);
            let is_this = self.are_equal(by, direction, false);
            self.code.shl(is_this, side)
        });
        let sides: Vec<_> = sides.collect();
        let side = self.code.any(sides);
        let wall = self.code.and(walls, side);
        self.code.ne(wall, 0)
    }

    /// Minus the dot product of a cell and a vector.
    pub fn cell_rank_along(&mut self, cell: Item, by: Item) -> Val {
        let (rows, cols) =
            (self.checked(Bin::Mul, cell.a, by.a), self.checked(Bin::Mul, cell.b, by.b));
        let product = self.checked(Bin::Add, rows, cols);
        self.negate(product)
    }

    pub fn rank_range(&mut self, by: Item) -> Range {
        let Scalar(rows, cols) = self.last_cell();
        let [rows, cols] = [(rows, by.a), (cols, by.b)]
            .map(|(last, part)| Range::of(Bin::Mul, Range::new(0, last), self.code.range(part)));
        Range::of(Bin::Sub, Range::exactly(0), Range::of(Bin::Add, rows, cols))
    }

    pub fn known_direction(&self, by: Item) -> Option<Direction> {
        Scalar(self.code.known(by.a)?, self.code.known(by.b)?).direction().map(Direction)
    }

    pub fn known_step(&self, by: Item) -> Option<ConstantStep> {
        let [rows, cols] = [by.a, by.b].map(|part| {
            self.code.known(part).filter(|part| part.unsigned_abs() <= MAX_CONSTANT_STEP)
        });
        let vector = Scalar(rows?, cols?);
        Some(ConstantStep { vector, offset: self.plan.grid.offset(vector) })
    }

    /// The way from a place until the ground blocks it or it has entered one of some tiles.
    pub fn cast_ray(&mut self, from: Val, direction: Direction, stops: &[TileId]) -> Ray {
        let (Scalar(rows, cols), last) = (Scalar::ORTHOGONAL[direction.0], self.last_cell());
        let shift = if rows == 0 { 0 } else { i64::from(self.plan.grid.shift) };
        let longest = Range::new(0, if rows == 0 { last.1 } else { last.0 });
        let entry = self.code.add(from, (direction.0 * self.plan.grid.len) as i64);
        let steps = self.look_up(Table::Rays(stops.to_vec()), entry, longest);
        let next = self.code.add(from, (rows + cols) << shift);
        Ray { steps, from, next, shift, raises_index: direction.raises_index() }
    }

    /// Shortens some steps along a ray so that they end before a piece at `place`.
    ///
    /// Turning a gap right by the row's bits makes it huge unless it is a whole number of steps.
    /// A piece at the ray's start or behind it has a negative gap, which is huge too. A removed
    /// piece lies beyond the edge.
    pub fn clip_ray(&mut self, ray: Ray, steps: Val, place: Val) -> Val {
        let (high, low) = if ray.raises_index { (place, ray.next) } else { (ray.next, place) };
        let gap = self.code.sub(high, low);
        let gap = self.code.rotate(gap, ray.shift);
        self.code.min_unsigned(gap, steps)
    }

    pub fn along_ray(&mut self, Ray { from, shift, raises_index, .. }: Ray, steps: Val) -> Val {
        let offset = self.code.shl(steps, shift);
        let to =
            if raises_index { self.code.add(from, offset) } else { self.code.sub(from, offset) };
        self.cell_at(to).index
    }
}
