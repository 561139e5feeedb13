//! What a puzzle's glyphs mean for laying out a board.

use foldhash::HashMap;

use crate::ir::Lattice;
use crate::workbench::grid::{Grid, Tiling};
use crate::{Glyph, Puzzle, Role, Sketch, Symbol};

/// Fills the gaps between hexagons.
pub const GAP: Symbol = Symbol::Char(' ');

pub struct Legend {
    pub(crate) lattice: Lattice,
    /// In the order of the spec.
    pub glyphs: Vec<Glyph>,
    places: HashMap<Symbol, usize>,
    /// For each glyph, the tile other than the first, and the pieces, that it draws.
    things: Vec<Vec<Thing>>,
}

/// A kind and a value.
#[derive(PartialEq)]
enum Thing {
    Tile(usize, i64),
    Piece(usize, i64),
}

impl Legend {
    pub fn of(puzzle: &Puzzle) -> Self {
        let glyphs = puzzle.glyphs();
        let places = glyphs.iter().enumerate().map(|(at, glyph)| (glyph.symbol, at)).collect();
        let things = puzzle.rules().glyphs.iter().map(|glyph| {
            let tile = (glyph.tile.0 > 0).then_some(Thing::Tile(glyph.tile.0, glyph.tile_value));
            glyph
                .pieces
                .iter()
                .map(|piece| Thing::Piece(piece.kind.0, piece.value))
                .chain(tile)
                .collect()
        });
        Self { lattice: puzzle.rules().lattice, glyphs, places, things: things.collect() }
    }

    pub fn grid(&self, sketch: &Sketch) -> Grid {
        let mut grid = Grid::squares(sketch.rows, sketch.cols);
        if self.lattice == Lattice::Hex {
            let first = sketch.cells.iter().position(|&symbol| symbol != GAP);
            let (row, col) = first.map_or((0, 0), |first| grid.cell(first));
            grid.tiling = Tiling::Hexagons { is_odd: (row + col) % 2 == 1 };
        } else if sketch.layers > 0 {
            grid.tiling = Tiling::Layers(sketch.layers);
        }
        grid
    }

    /// The glyphs that draw some, but not all, of what this one does.
    pub fn parts(&self, symbol: Symbol) -> impl Iterator<Item = Symbol> {
        let whole = &self.things[self.places[&symbol]];
        let is_part = |things: &[Thing]| {
            (1..whole.len()).contains(&things.len()) && things.iter().all(|it| whole.contains(it))
        };
        let others = if whole.len() > 1 { &self.glyphs[..] } else { &[] };
        let parts = others.iter().zip(&self.things).filter(move |(_, things)| is_part(things));
        parts.map(|(glyph, _)| glyph.symbol)
    }

    pub fn glyph(&self, symbol: Symbol) -> &Glyph {
        &self.glyphs[self.places[&symbol]]
    }

    /// The glyph of an empty cell. It is a space only if it must be, since a row of spaces would
    /// end a picture.
    pub fn ground(&self) -> Option<Symbol> {
        let ground = self.glyphs.iter().filter(|glyph| glyph.role == Role::Ground);
        ground.map(|glyph| glyph.symbol).min_by_key(|&symbol| symbol == Symbol::Char(' '))
    }

    pub fn is_shaped(&self, symbol: Symbol) -> bool {
        matches!(self.glyph(symbol).role, Role::Piece { shaped: true, .. })
    }

    /// The cells of each shaped piece, in reading order of their first cells.
    pub fn shaped_pieces(&self, sketch: &Sketch) -> Vec<Vec<usize>> {
        let cells = &sketch.cells;
        let is_shaped = |at| cells.get(at).is_some_and(|&symbol| self.is_shaped(symbol));
        regions(self.grid(sketch), is_shaped, |from, to| cells[from] == cells[to])
    }
}

/// The connected groups of the cells that are `inside`, where neighbours count only if `joined`.
pub fn regions(
    grid: Grid,
    inside: impl Fn(usize) -> bool,
    joined: impl Fn(usize, usize) -> bool,
) -> Vec<Vec<usize>> {
    let mut open: Vec<_> = (0..grid.area()).map(|at| grid.is_cell(at) && inside(at)).collect();
    let mut regions = Vec::new();
    for first in 0..open.len() {
        if !std::mem::take(&mut open[first]) {
            continue;
        }
        let mut region = vec![first];
        let mut next = 0;
        while let Some(&from) = region.get(next) {
            next += 1;
            for to in grid.neighbors(from) {
                if joined(from, to) && std::mem::take(&mut open[to]) {
                    region.push(to);
                }
            }
        }
        regions.push(region);
    }
    regions
}
