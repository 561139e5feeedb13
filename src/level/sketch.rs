//! A level in a form that a program can take apart and put together, and its picture.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::lattice::BAR;
use super::{Board, Legend, Level, picture};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::geometry::MAX_LAYERS;
use crate::ir::{Rules, Scalar, Symbol};

/// A level as plain data. It belongs to no puzzle, and nothing about it is checked until
/// [`Puzzle::level`](crate::Puzzle::level) makes a level of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sketch {
    /// The height of the board: 0 in a puzzle with no board.
    pub rows: usize,
    /// The width of the board: 0 in a puzzle with no board.
    pub cols: usize,
    /// The glyph of each cell in reading order, or none at all for a blank board.
    pub cells: Vec<Symbol>,
    /// How many layers the rows are, one after another: 0 unless the puzzle has `board layers`.
    pub layers: usize,
    /// The level's own goal, like `cells` but with `?` where anything will do, or nothing.
    pub goal: Vec<Symbol>,
    /// The thin walls inside the board. Each is the row and column of the two cells that it parts,
    /// in reading order.
    pub walls: BTreeSet<[(usize, usize); 2]>,
    /// The params that the level sets to numbers.
    pub params: BTreeMap<String, i64>,
    /// The other params that it sets, each as JSON.
    pub data: BTreeMap<String, String>,
}

/// One glyph of a puzzle, and what it draws.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Glyph {
    /// How a picture shows it.
    pub symbol: Symbol,
    /// The kind of the piece that it draws, or else of the tile.
    pub kind: String,
    /// What sort of thing that is.
    pub role: Role,
}

/// What sort of thing a [`Glyph`] draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// The tile that was declared first, unless it is solid.
    Ground,
    /// A solid tile.
    Solid,
    /// Any other tile.
    Tile,
    /// One piece or more, on some tile.
    #[non_exhaustive]
    Piece {
        /// Whether a level has exactly one of them.
        single: bool,
        /// Whether touching cells with this glyph form one piece.
        shaped: bool,
    },
}

impl Glyph {
    pub(crate) fn all(rules: &Rules) -> impl Iterator<Item = Self> {
        rules.glyphs.iter().map(|glyph| {
            let tile = &rules.tiles[glyph.tile.0];
            let kinds = || glyph.pieces.iter().map(|piece| &rules.kinds[piece.kind.0]);
            let (kind, role) = match kinds().min_by_key(|kind| !kind.single) {
                Some(kind) => {
                    let shaped = kinds().any(|kind| kind.shaped);
                    (&kind.name, Role::Piece { single: kind.single, shaped })
                }
                None if tile.solid => (&tile.name, Role::Solid),
                None if glyph.tile.0 == 0 => (&tile.name, Role::Ground),
                None => (&tile.name, Role::Tile),
            };
            Self { symbol: glyph.symbol, kind: kind.clone(), role }
        })
    }
}

impl Sketch {
    /// The pictures alone, with no params.
    pub(crate) fn of(level: &Level, rules: &Rules) -> Self {
        let (board, goal) = (&level.0.board, &level.0.goal);
        let &Board { rows, cols, layers, .. } = board;
        let glyphs = board.glyphs.iter().filter_map(|&glyph| rules.glyphs.get(usize::from(glyph)));
        let mut walls = BTreeSet::new();
        for (at, sides) in board.walls.iter().enumerate() {
            let (row, col) = (at / cols, at % cols);
            for (bit, Scalar(down, right)) in Scalar::ORTHOGONAL.into_iter().enumerate() {
                let beyond = (row + usize::from(down > 0), col + usize::from(right > 0));
                if sides >> bit & 1 == 1 && down + right > 0 && beyond.0 < rows && beyond.1 < cols {
                    walls.insert([(row, col), beyond]);
                }
            }
        }
        let cells = glyphs.map(|glyph| glyph.symbol).collect();
        let symbol = |&glyph: &u16| {
            rules.glyphs.get(usize::from(glyph)).map_or(Symbol::Char('?'), |glyph| glyph.symbol)
        };
        let goal = goal.iter().flat_map(|goal| &goal.glyphs).map(symbol).collect();
        Self { rows, cols, cells, layers, goal, walls, ..Self::default() }
    }

    /// The picture of its goal, or nothing.
    pub(crate) fn goal_picture(&self, thin_walls: bool) -> String {
        Self { cells: self.goal.clone(), ..self.clone() }.picture(thin_walls)
    }

    /// Its picture and that of its goal, as a level file has them.
    pub(crate) fn entry(&self, thin_walls: bool) -> String {
        let heading = if self.goal.is_empty() { "" } else { "Goal:\n" };
        self.picture(thin_walls) + heading + &self.goal_picture(thin_walls)
    }

    /// The lines of its picture, each with its line end.
    pub(crate) fn picture(&self, thin_walls: bool) -> String {
        let rows = self.cells.chunks(self.cols.max(1));
        if thin_walls && !self.cells.is_empty() {
            let rows = rows
                .enumerate()
                .map(|(row, cells)| self.walls_above(row) + &self.walled(row, cells));
            return rows.chain([self.walls_above(self.rows)]).collect();
        }
        let text = |symbol: &Symbol| symbol.to_string();
        let width = self.cells.iter().map(|symbol| text(symbol).chars().count()).max().unwrap_or(1);
        let gap = if width > 1 { " " } else { "" };
        let padded = |symbol| format!("{:>width$}", text(symbol));
        let rows: Vec<_> =
            rows.map(|cells| cells.iter().map(padded).collect::<Vec<_>>().join(gap)).collect();
        let height = rows.len().div_ceil(self.layers.max(1));
        let line = |row| {
            rows[row..]
                .iter()
                .step_by(height)
                .cloned()
                .collect::<Vec<_>>()
                .join(&format!("{gap}{BAR}{gap}"))
                + "\n"
        };
        (0..height).map(line).collect()
    }

    fn walls_above(&self, row: usize) -> String {
        let is_wall = |col| {
            row == 0 || row == self.rows || self.walls.contains(&[(row - 1, col), (row, col)])
        };
        (0..self.cols).map(|col| if is_wall(col) { "+-" } else { "+ " }).chain(["+\n"]).collect()
    }

    fn walled(&self, row: usize, cells: &[Symbol]) -> String {
        let is_wall = |col| col == 0 || self.walls.contains(&[(row, col - 1), (row, col)]);
        let cell = |(col, symbol)| format!("{}{symbol}", if is_wall(col) { '|' } else { ' ' });
        cells.iter().enumerate().map(cell).collect::<String>() + "|\n"
    }
}

/// A level with a blank board, or with none in a puzzle that has no tiles.
pub fn undrawn(
    legend: &Legend,
    name: &str,
    &Sketch { rows, cols, layers, .. }: &Sketch,
) -> Result<Level, Diagnostic> {
    let mut board = Board::default();
    let is_computed = legend.rules.sides.is_some() && (rows, cols) == (0, 0);
    if !legend.rules.tiles.is_empty() && !is_computed {
        board = picture::blank(legend, rows, cols, Span::default()).map_err(|mistake| {
            let source = Source::new(name, String::new(), 1);
            mistake.report(legend, &Arc::new(source))
        })?;
    }
    board.layers = if layers <= MAX_LAYERS && rows.is_multiple_of(layers) { layers } else { 0 };
    Ok(Level::bare(1, (name.into(), 1), board))
}
