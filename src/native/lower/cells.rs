//! Cells and their ground.

use super::{Item, Lower};
use crate::interpret::Ground;
use crate::ir::{Scalar, TileId};
use crate::layout::compact::{Constant, Grid, Table, TilesPlan};
use crate::native::scalar::{Range, Val};
use crate::optimisations::FastPath;

/// Tiles that take more words than this are counted cell by cell.
const MOST_WORDS_COUNTED: usize = 16;

impl<'a> Lower<'a> {
    pub(super) fn size(&mut self) -> (Val, Val) {
        (self.constant(Constant::Rows), self.constant(Constant::Cols))
    }

    /// The greatest row and column of the board.
    pub(super) fn last_cell(&mut self) -> (i64, i64) {
        let (rows, cols) = self.size();
        ((self.code.range(rows).high - 1).max(0), (self.code.range(cols).high - 1).max(0))
    }

    /// The indexes of the cells of the board.
    pub(super) fn board_range(&mut self) -> Range {
        let (row, col) = self.last_cell();
        Range::new(
            self.plan.grid.index(0, 0) as i64,
            self.plan.grid.index(row as usize, col as usize) as i64,
        )
    }

    /// The cell with an index that is known to be on the board.
    pub(super) fn cell_at(&mut self, index: Val) -> Item {
        let (board, (last_row, last_col), shift) =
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

    /// The cell in any row and column.
    pub(super) fn cell(&mut self, a: Val, b: Val) -> Item {
        let (rows, cols) = self.size();
        let (in_rows, in_cols) = (self.code.below(a, rows), self.code.below(b, cols));
        let inside = self.code.and(in_rows, in_cols);
        let vector = self.pair(a, b);
        let offset = self.offset(vector);
        let index = self.code.add(offset, self.plan.grid.index(0, 0) as i64);
        let index = self.code.select(inside, index, Grid::FAR);
        let index = self.code.assume(index, Range::new(Grid::FAR, self.plan.grid.len as i64 - 1));
        Item { a, b, index, on_board: self.code.known(inside) == Some(1) }
    }

    /// How far apart the indexes of two cells are, if a vector leads from one to the other.
    pub(super) fn offset(&mut self, by: Item) -> Val {
        let rows = self.code.shl(by.a, i64::from(self.plan.grid.shift));
        self.code.add(rows, by.b)
    }

    /// A cell plus a vector. A sum that overflows is off the board.
    pub(super) fn shifted(&mut self, cell: Item, by: Item) -> Item {
        let (a, b) = (self.code.add(cell.a, by.a), self.code.add(cell.b, by.b));
        let reach = self.code.range(by.a).magnitude().max(self.code.range(by.b).magnitude());
        if !cell.on_board || reach > 1 {
            return self.cell(a, b);
        }
        let offset = self.offset(by);
        Item { a, b, index: self.code.add(cell.index, offset), on_board: reach == 0 }
    }

    pub(super) fn vector(&mut self, Scalar(rows, cols): Scalar) -> Item {
        let (a, b) = (self.code.constant(rows), self.code.constant(cols));
        self.pair(a, b)
    }

    pub(super) fn is_zero(&mut self, by: Item) -> Val {
        let (no_rows, no_cols) = (self.code.eq(by.a, 0), self.code.eq(by.b, 0));
        self.code.and(no_rows, no_cols)
    }

    /// Whether two items of one type are equal.
    pub(super) fn are_equal(&mut self, one: Item, other: Item, are_cells: bool) -> Val {
        if are_cells && (one.on_board || other.on_board) {
            return self.code.eq(one.index, other.index);
        }
        let (first, second) = (self.code.eq(one.a, other.a), self.code.eq(one.b, other.b));
        self.code.and(first, second)
    }

    fn ground(&mut self, cell: Item) -> Val {
        let highest =
            if self.plan.tiles.is_some() { self.plan.changing() } else { self.plan.outside };
        self.look_up(Table::Ground, cell.index, Range::new(0, highest.into()))
    }

    pub(super) fn is_inside(&mut self, cell: Item) -> Val {
        if cell.on_board {
            return self.code.constant(1);
        }
        let ground = self.ground(cell);
        self.code.ne(ground, i64::from(self.plan.outside))
    }

    pub(super) fn has_tile(&mut self, cell: Item, tiles: &[TileId]) -> Val {
        self.has_ground(cell, tiles, false)
    }

    /// Whether a cell is off the board or has a solid tile.
    pub(super) fn is_solid(&mut self, cell: Item) -> Val {
        let solid: Vec<_> = (0..self.rules.tiles.len())
            .filter(|&tile| self.rules.tiles[tile].solid)
            .map(TileId)
            .collect();
        self.has_ground(cell, &solid, !cell.on_board)
    }

    fn has_ground(&mut self, cell: Item, tiles: &[TileId], or_outside: bool) -> Val {
        let is_member = |tile: u32| i64::from(tiles.binary_search(&TileId(tile as usize)).is_ok());
        let ground = self.ground(cell);
        let steady = self.choose(
            (0..self.plan.outside).map(is_member).chain([or_outside.into(), 0]).collect(),
            ground,
        );
        let Some(plan) = self.changing_tiles(tiles) else { return steady };
        let (changes, look) = self.changing_look(cell, plan);
        let now = self.choose(plan.palette.iter().map(|look| is_member(look.tile)).collect(), look);
        self.code.select(changes, now, steady)
    }

    pub(super) fn changing_tiles(&self, tiles: &[TileId]) -> Option<&'a TilesPlan> {
        self.plan
            .tiles
            .as_ref()
            .filter(|plan| plan.cells.count > 0 && self.analysis.tiles.touch(tiles))
    }

    /// Whether a cell's tile is in the state and, if so, its place in the palette.
    fn changing_look(&mut self, cell: Item, plan: &TilesPlan) -> (Val, Val) {
        let ground = self.ground(cell);
        let field = self.look_up(Table::TileFields, cell.index, Range::below(plan.cells.count));
        (self.code.eq(ground, i64::from(self.plan.changing())), self.read_field(plan.cells, field))
    }

    pub(super) fn tile_value(&mut self, cell: Item) -> Val {
        let inside = self.is_inside(cell);
        self.fault_unless(inside);
        let tiles = &self.rules.tiles;
        let steady = self.look_up(
            Table::TileValues,
            cell.index,
            Range::spanning(tiles.iter().flat_map(|tile| tile.values.iter().copied())),
        );
        let Some(plan) = self.plan.tiles.as_ref().filter(|plan| plan.cells.count > 0) else {
            return steady;
        };
        let (changes, look) = self.changing_look(cell, plan);
        let now = self.choose(
            plan.palette
                .iter()
                .map(|look| tiles[look.tile().0].values[look.value as usize])
                .collect(),
            look,
        );
        self.code.select(changes, now, steady)
    }

    pub(super) fn set_tile(&mut self, cell: Item, tile: TileId, value: Option<Val>) {
        let inside = self.is_inside(cell);
        self.fault_unless(inside);
        let values: Vec<_> =
            self.rules.tiles[tile.0].values.iter().map(|&value| Scalar::from(value)).collect();
        let place = match value.map(|value| self.single(value)) {
            Some(value) => self.place_among(&values, value),
            None => self.code.constant(0),
        };
        let plan = self.plan.tiles.as_ref().expect("a spec that sets tiles has a plan for them");
        let first = plan.palette.partition_point(|look: &Ground| look.tile() < tile) as i64;
        let look = if self.layout.game.prepared.tile_values_are_state {
            self.code.add(place, first)
        } else {
            self.code.constant(first)
        };
        if plan.cells.count > 0 {
            let field = self.look_up(Table::TileFields, cell.index, Range::below(plan.cells.count));
            self.write_field(plan.cells, field, look);
        }
    }

    /// How many cells have one of some tiles, where whole words can be counted at once.
    pub(super) fn count_tiles(&mut self, tiles: &[TileId]) -> Option<Val> {
        let Some(plan) = self.changing_tiles(tiles) else {
            return Some(self.constant(Constant::Candidates(tiles.to_vec())));
        };
        let looks: Vec<_> = (0..)
            .zip(&plan.palette)
            .filter(|(_, look)| tiles.contains(&look.tile()))
            .map(|(place, _)| place)
            .collect();
        let width = plan.cells.width.max(1) as usize;
        let per_word = 64 / width;
        let is_short = plan.cells.count.div_ceil(per_word) * looks.len() <= MOST_WORDS_COUNTED;
        if !self.takes(FastPath::CountedTiles, is_short) {
            return None;
        }
        let mut count = self.constant(Constant::OtherCells(tiles.to_vec()));
        for first in (0..plan.cells.count).step_by(per_word) {
            let fields = per_word.min(plan.cells.count - first);
            let word = self.read_run(plan.cells, first, fields);
            let lowest_bits = (0..fields).fold(0u64, |bits, field| bits | 1 << (field * width));
            for &look in &looks {
                let differences = self.code.xor(word, lowest_bits.wrapping_mul(look) as i64);
                let shifted: Vec<_> =
                    (0..width as i64).map(|bit| self.code.shr(differences, bit)).collect();
                let folded = self.code.any(shifted);
                let others = self.code.and(folded, lowest_bits as i64);
                let others = self.code.count_ones(others);
                let matches = self.code.sub(fields as i64, others);
                count = self.code.add(count, matches);
            }
        }
        Some(count)
    }

    /// Whether a thin wall stops a step from a cell.
    pub(super) fn has_wall(&mut self, cell: Item, by: Item) -> Val {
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
}
