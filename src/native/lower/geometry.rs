//! The board's shape: all of lowering's arithmetic on rows, columns, indexes and steps.
//!
//! A cell has a row, a column and an index in a padded grid whose rows are a power of two long. So
//! a step adds to the index, and one to an adjacent cell needs no check: at worst it ends in the
//! padding. Other files take an index only as a key to tables and bitboards, in reading order.

use super::{Guarded, Item, Lower, Members};
use crate::geometry::{Grid, LAYER};
use crate::ir::{Lattice, Scalar, TileId};
use crate::layout::compact::{Constant, Table};
use crate::native::scalar::{Bin, Range, Val};
use crate::optimisations::FastPath;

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

    /// The greatest layer, row within a layer, and column.
    fn extremes(&mut self) -> [i64; 3] {
        let [rows, cols] = self.size();
        let layers = if self.plan.grid.layer_shift > 0 {
            self.constant(Constant::Layers)
        } else {
            self.code.constant(1)
        };
        [layers, rows, cols].map(|count| (self.code.range(count).high - 1).max(0))
    }

    /// The greatest row and column of the board.
    fn last_cell(&mut self) -> Scalar {
        let [layer, row, col] = self.extremes();
        Scalar(layer * LAYER + row, col)
    }

    pub fn cell_count(&mut self) -> Val {
        if matches!(self.rules.lattice, Lattice::Hex | Lattice::Layers) {
            return self.constant(Constant::Cells);
        }
        let [rows, cols] = self.size();
        self.code.mul(rows, cols)
    }

    /// The most steps that a piece can take in a straight line.
    pub fn longest_line(&mut self) -> i64 {
        let [layer, row, col] = self.extremes();
        if self.rules.lattice.wraps() { (row + 1) * (col + 1) } else { layer.max(row).max(col) }
    }

    /// The indexes of the cells of the board.
    pub fn board_range(&mut self) -> Range {
        let (grid, last) = (self.plan.grid, self.last_cell());
        Range::new(grid.index(0, 0) as i64, grid.place(Some(last)).min(grid.len - 1) as i64)
    }

    /// The cell with an index that is known to be on the board.
    pub fn cell_at(&mut self, index: Val) -> Item {
        let (board, Scalar(last_row, last_col), shift) =
            (self.board_range(), self.last_cell(), i64::from(self.plan.grid.shift));
        let index = self.code.assume(index, board);
        let (line, col) = (self.code.shr(index, shift), self.code.and(index, (1 << shift) - 1));
        let mut row = self.code.sub(line, Grid::TOP as i64);
        if self.plan.grid.layer_shift > 0 {
            let layer = self.code.shr(row, i64::from(self.plan.grid.layer_shift));
            let left_out = self.code.mul(layer, self.plan.grid.lines_left_out());
            row = self.code.add(row, left_out);
        }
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
        let row =
            if self.rules.lattice == Lattice::Layers { self.code.and(a, LAYER - 1) } else { a };
        let (in_rows, in_cols) = (self.code.below(row, rows), self.code.below(b, cols));
        let is_cell = match self.rules.lattice {
            Lattice::Square | Lattice::Wraps { .. } => self.code.constant(1),
            Lattice::Layers => {
                let (layer, layers) =
                    (self.code.shr(a, i64::from(LAYER.ilog2())), self.constant(Constant::Layers));
                self.code.below(layer, layers)
            }
            Lattice::Hex => {
                let (both, is_odd) = (self.code.xor(a, b), self.constant(Constant::IsOdd));
                let parity = self.code.and(both, 1);
                self.code.eq(parity, is_odd)
            }
        };
        let in_rows = self.code.and(in_rows, is_cell);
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
        let reach = 2 * self.plan.shapes.largest as i64;
        let reach = Range::new(-reach, reach);
        let [a, b] =
            [false, true].map(|cols| self.look_up(Table::ShapeVectors { cols }, entry, reach));
        self.pair(a, b)
    }

    /// How far apart the indexes of two cells are, if a vector leads from one to the other.
    fn offset(&mut self, by: Item) -> Val {
        let mut lines = by.a;
        if self.plan.grid.layer_shift > 0 {
            // The bias keeps the row positive as it is divided.
            const BIAS: i64 = 1 << 20;
            let biased = self.code.add(by.a, BIAS * LAYER + LAYER / 2);
            let layers = self.code.shr(biased, i64::from(LAYER.ilog2()));
            let layers = self.code.sub(layers, BIAS);
            let left_out = self.code.mul(layers, self.plan.grid.lines_left_out());
            lines = self.code.sub(lines, left_out);
        }
        let rows = self.code.shl(lines, i64::from(self.plan.grid.shift));
        self.code.add(rows, by.b)
    }

    /// A cell plus a vector. A sum that overflows is off the board.
    pub fn shifted(&mut self, cell: Item, by: Item) -> Item {
        if self.rules.lattice.wraps() {
            let (cell, by) = (self.wrapped(cell), self.wrapped(by));
            let [a, b] = [(cell.a, by.a), (cell.b, by.b)].map(|(from, by)| self.code.add(from, by));
            let sum = self.pair(a, b);
            let Item { a, b, .. } = self.wrapped(sum);
            return self.cell(a, b);
        }
        let (a, b) = (self.code.add(cell.a, by.a), self.code.add(cell.b, by.b));
        let reach = self.code.range(by.a).magnitude().max(self.code.range(by.b).magnitude());
        if !cell.on_board || reach > 1 {
            return self.cell(a, b);
        }
        let offset = self.offset(by);
        Item { a, b, index: self.code.add(cell.index, offset), on_board: reach == 0 }
    }

    /// A cell or a vector less all whole rounds of the board.
    fn wrapped(&mut self, value: Item) -> Item {
        let (Lattice::Wraps { rows, cols }, false) = (self.rules.lattice, value.on_board) else {
            return value;
        };
        let [height, width] = self.size();
        let [a, b] =
            [(rows, value.a, height), (cols, value.b, width)].map(|(wraps, part, side)| {
                if !wraps {
                    return part;
                }
                let side = self.code.max(side, 1);
                let (parts, least) = (self.code.range(part), self.code.range(side).low);
                if !parts.is_within(Range::new(-least, 2 * least - 1)) {
                    return self.remainder(part, side);
                }
                let (is_before, is_past) = (self.code.lt(part, 0), self.code.le(side, part));
                let rounds = self.code.sub(is_before, is_past);
                let more = self.code.mul(rounds, side);
                let part = self.code.add(part, more);
                self.code.assume(part, Range::new(0, self.code.range(side).high - 1))
            });
        self.pair(a, b)
    }

    /// The place after a step that is known to fit.
    pub fn moved(&mut self, place: Val, by: Item) -> Val {
        if self.rules.lattice.wraps() {
            let from = self.cell_at(place);
            let to = self.shifted(from, by);
            return self.cell_at(to.index).index;
        }
        let (offset, board) = (self.offset(by), self.board_range());
        let moved = self.code.add(place, offset);
        self.code.assume(moved, board)
    }

    /// The place before a step that has been made.
    pub fn moved_back(&mut self, place: Val, by: Item) -> Val {
        if self.rules.lattice.wraps() {
            let by = self.wrapped(by);
            let back = self.opposite(by);
            return self.moved(place, back);
        }
        let offset = self.offset(by);
        self.code.sub(place, offset)
    }

    /// The vector of a step that is known to fit.
    pub fn fitting(&mut self, by: Item) -> Item {
        if self.rules.lattice.wraps() {
            return by;
        }
        let Scalar(rows, cols) = self.last_cell();
        let (a, b) = (
            self.code.assume(by.a, Range::new(-rows, rows)),
            self.code.assume(by.b, Range::new(-cols, cols)),
        );
        self.pair(a, b)
    }

    /// A vector that leaves the board wherever `by` does, and is too short to overflow.
    pub fn clamped(&mut self, by: Item) -> Item {
        let most = match self.rules.lattice {
            Lattice::Wraps { .. } => return by,
            Lattice::Layers => MAX_SLIDE_VECTOR << 8,
            Lattice::Square | Lattice::Hex => MAX_SLIDE_VECTOR,
        };
        let [a, b] = [by.a, by.b].map(|part| {
            let at_most = self.code.min(part, most);
            self.code.max(at_most, -most)
        });
        self.pair(a, b)
    }

    /// Whether a vector leads from each cell to itself.
    pub fn is_zero(&mut self, by: Item) -> Val {
        let by = self.wrapped(by);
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
        let steps = self.rules.lattice.steps_to_neighbors();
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
        self.takes(FastPath::RaysByRows, self.layout.has_short_rows());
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
