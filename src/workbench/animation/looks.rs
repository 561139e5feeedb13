//! How tiles, pieces and thin walls are drawn.

use foldhash::HashSet;

use super::font;
use super::scene::{Anchor, Figure, RoundedBox, Text};
use crate::workbench::grid::{Cell, LEFT, UP, is_walled};
use crate::workbench::render::palette::{FLOOR, Palette, Rgb, WALL};
use crate::{Piece, Position, Puzzle, Role, Tile, printable};

/// Cells smaller than this have no room for glyphs or for lines between them.
const SMALLEST_DETAIL: f32 = 12.0;

/// Where the board lies in the picture.
#[derive(Clone, Copy)]
pub struct Frame {
    pub left: f32,
    pub top: f32,
    /// The side of a cell.
    pub side: f32,
}

impl Frame {
    /// The box from one cell to another, both included.
    fn span(self, (top, left): Cell, (bottom, right): Cell) -> RoundedBox {
        RoundedBox {
            x: self.left + left as f32 * self.side,
            y: self.top + top as f32 * self.side,
            width: (right + 1 - left) as f32 * self.side,
            height: (bottom + 1 - top) as f32 * self.side,
            radius: 0.0,
        }
    }
}

pub struct Looks {
    pub frame: Frame,
    palette: Palette,
    /// The piece kinds of which a level has just one.
    singles: HashSet<String>,
    /// Whether the ground has values, which only its glyphs show.
    has_valued_ground: bool,
}

impl Looks {
    pub fn new(puzzle: &Puzzle, frame: Frame) -> Self {
        let glyphs = puzzle.glyphs();
        let many =
            glyphs.iter().filter(|glyph| matches!(glyph.role, Role::Piece { single: false, .. }));
        let many: HashSet<_> = many.map(|glyph| glyph.kind.as_str()).collect();
        let singles =
            puzzle.piece_kinds().filter(|kind| !many.contains(kind)).map(str::to_owned).collect();
        let ground = glyphs.iter().filter(|glyph| glyph.role == Role::Ground);
        let has_valued_ground =
            ground.filter(|glyph| !is_filler(&glyph.symbol.to_string())).count() > 1;
        Self { frame, palette: Palette::new(puzzle), singles, has_valued_ground }
    }

    /// All the tiles of a position.
    pub fn ground(&self, position: &Position) -> Vec<Figure> {
        let mut figures = Vec::new();
        for row in 0..position.rows() {
            let tiles: Vec<_> =
                (0..position.cols()).map(|col| (position.tile(row, col), col)).collect();
            for run in tiles.chunk_by(|(tile, _), (next, _)| tile == next) {
                figures.extend(self.tiles(&run[0].0, (row, run[0].1), run.len()));
            }
        }
        figures
    }

    /// A tile, repeated on `count` cells to the right.
    pub fn tiles(&self, tile: &Tile, first: Cell, count: usize) -> Vec<Figure> {
        let color = self.palette.tile(tile);
        let whole = self.frame.span(first, (first.0, first.1 + count - 1));
        if tile.solid && self.tile_glyph(tile).is_none() || self.frame.side < SMALLEST_DETAIL {
            return vec![Figure::Boxes(vec![whole], color)];
        }
        let boxes =
            (first.1..first.1 + count).map(|col| self.frame.span((first.0, col), (first.0, col)));
        let faces = boxes.clone().map(|cell| cell.inset(1.0, self.frame.side * 0.08)).collect();
        let mut figures =
            vec![Figure::Boxes(vec![whole], FLOOR.mix(WALL, 0.12)), Figure::Boxes(faces, color)];
        if self.tile_glyph(tile).is_some_and(is_ring) {
            let discs = boxes.map(|cell| cell.inset(self.frame.side * 0.16, self.frame.side));
            figures.push(Figure::Boxes(discs.collect(), color.mix(color.text(), 0.75)));
        } else if let Some(glyph) = self.tile_glyph(tile) {
            let glyph = if glyph == "." { "•" } else { glyph };
            figures.extend(
                boxes.flat_map(|cell| self.glyph(glyph, cell, color.mix(color.text(), 0.55))),
            );
        }
        figures
    }

    /// The glyph that tells a tile from plain ground and plain wall.
    fn tile_glyph<'a>(&self, tile: &'a Tile) -> Option<&'a str> {
        let is_plain = match tile.solid {
            true => self.palette.tile(tile) == WALL,
            false => tile.kind_index == 0 && !self.has_valued_ground,
        };
        tile.glyph.as_deref().filter(|_| !is_plain)
    }

    /// A lone piece is round and one of many is square, unless its glyph is itself a ring. A ghost
    /// is a paler ring, like something that can be passed through.
    pub fn piece(&self, piece: &Piece) -> Vec<Figure> {
        let (color, side) = (self.palette.piece(piece), self.frame.side);
        let initial = || piece.kind.chars().take(1).collect();
        let glyph = piece.glyph.clone().unwrap_or_else(initial);
        let is_ring = is_ring(&glyph);
        let is_round =
            piece.cells.len() == 1 && (self.singles.contains(piece.kind) || piece.ghost || is_ring);
        let blocks = self.blocks(&piece.cells);
        let layer = |inset: f32, color| {
            let radius = if is_round { side } else { side * (0.3 - inset) };
            Figure::Boxes(
                blocks.iter().map(|block| block.inset(side * inset, radius)).collect(),
                color,
            )
        };
        let face = if piece.ghost { color.mix(FLOOR, 0.7) } else { color };
        let mut figures = match piece.ghost {
            true if is_filler(&glyph) => return vec![layer(0.42, face)],
            true => vec![layer(0.12, color), layer(0.19, face)],
            false => vec![layer(0.09, color.mix(WALL, 0.4)), layer(0.13, face)],
        };
        if !is_ring {
            figures.extend(self.glyph(&glyph, blocks[0], face.text()));
        }
        figures
    }

    /// Boxes that cover a shape, and overlap so that they still join when each is inset.
    fn blocks(&self, cells: &[Cell]) -> Vec<RoundedBox> {
        let (first, last) = (cells[0], cells[cells.len() - 1]);
        let is_inside = |&(_, col): &Cell| (first.1..=last.1).contains(&col);
        if cells.iter().all(is_inside)
            && cells.len() == (last.0 + 1 - first.0) * (last.1 + 1 - first.1)
        {
            return vec![self.frame.span(first, last)];
        }
        let has = |cell: Cell| cells.binary_search(&cell).is_ok();
        let from = |&(row, col): &Cell| {
            let corners = [(row, col), (row, col + 1), (row + 1, col), (row + 1, col + 1)];
            let is_filled = move |&(to_row, to_col): &Cell| {
                has((to_row, to_col)) && has((row, to_col)) && has((to_row, col))
            };
            corners
                .into_iter()
                .filter(is_filled)
                .map(move |corner| self.frame.span((row, col), corner))
        };
        cells.iter().flat_map(from).collect()
    }

    /// The frame and the walls inside it, if the puzzle has thin walls.
    pub fn thin_walls(&self, position: &Position) -> Option<Figure> {
        let (rows, cols) = (position.rows(), position.cols());
        let half = (self.frame.side * 0.06).max(0.5);
        let mut walls = Vec::new();
        for (row, col) in (0..=rows).flat_map(|row| (0..=cols).map(move |col| (row, col))) {
            let cell = self.frame.span((row, col), (row, col));
            if is_walled(position, (row, col), UP) {
                walls.push(RoundedBox { height: 0.0, ..cell }.inset(-half, half));
            }
            if is_walled(position, (row, col), LEFT) {
                walls.push(RoundedBox { width: 0.0, ..cell }.inset(-half, half));
            }
        }
        position.has_thin_walls().then_some(Figure::Boxes(walls, WALL))
    }

    fn glyph(&self, glyph: &str, within: RoundedBox, color: Rgb) -> Option<Figure> {
        let text = printable(glyph).into_owned();
        let size = self.frame.side * (0.56 / font::width(&text)).min(0.42);
        let (x, y) = (within.x + within.width / 2.0, within.y + within.height / 2.0);
        let text = Text { text, x, y, size, anchor: Anchor::Middle, color };
        (self.frame.side >= SMALLEST_DETAIL).then_some(Figure::Text(text))
    }
}

/// Whether a glyph is a picture of something round, which is better drawn than spelt.
fn is_ring(glyph: &str) -> bool {
    ["o", "O"].contains(&glyph)
}

/// Whether a glyph is one of those that pictures use for "nothing here".
fn is_filler(glyph: &str) -> bool {
    [" ", ".", "-", "_"].contains(&glyph)
}
