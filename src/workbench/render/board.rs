//! Draws a position as lines of text.
//!
//! Without colour, a board looks like its picture. With colour, cells are wider and filled in.

use anstyle::{Ansi256Color, Style};
use unicode_width::UnicodeWidthStr;

use super::ink::Ink;
use super::palette::{FLOOR, Palette, Rgb, WALL};
use crate::workbench::grid::{Cell, Grid, LEFT, UP, is_walled};
use crate::{Error, Limits, Piece, Position, Puzzle, Reason, printable};

/// About the memory that drawing takes for each cell and for each var or field.
const BYTES_PER_CELL: u64 = 100;
const BYTES_PER_VALUE: u64 = 250;

/// Fails unless there is the memory to draw a level's positions as text.
pub fn afford_drawing(start: &Position, limits: Limits) -> Result<(), Error> {
    let Some(memory) = limits.memory else { return Ok(()) };
    let left = memory.checked_sub(Grid::from(start).area() as u64 * BYTES_PER_CELL);
    match left.map(|left| usize::try_from(left / BYTES_PER_VALUE).unwrap_or(usize::MAX)) {
        Some(most) if start.iter_values().nth(most).is_none() => Ok(()),
        _ => Err(Error::stop(Reason::Memory)),
    }
}

/// Lines that all take `width` columns.
#[derive(Default)]
pub struct Drawing {
    pub lines: Vec<String>,
    pub width: usize,
}

/// How one cell looks.
pub struct PaintedCell {
    pub text: String,
    pub style: Style,
}

pub struct Painter {
    palette: Palette,
    ink: Ink,
}

impl Painter {
    pub fn new(puzzle: &Puzzle, ink: Ink) -> Self {
        Self { palette: Palette::new(puzzle), ink }
    }

    pub fn draw(&self, position: &Position) -> Drawing {
        self.arrange(position, &self.cells(position))
    }

    /// Each cell in reading order. A caller may restyle some before it calls [`Self::arrange`].
    pub fn cells(&self, position: &Position) -> Vec<PaintedCell> {
        let grid = Grid::from(position);
        let pieces = position.pieces();
        let mut tops: Vec<Option<&Piece>> = vec![None; grid.area()];
        // A ghost lies under a piece that is not one.
        for piece in pieces.iter().filter(|p| p.ghost).chain(pieces.iter().filter(|p| !p.ghost)) {
            piece.cells.iter().for_each(|&cell| tops[grid.index(cell)] = Some(piece));
        }
        grid.cells().zip(tops).map(|(cell, top)| self.cell(position, cell, top)).collect()
    }

    fn cell(&self, position: &Position, (row, col): Cell, top: Option<&Piece>) -> PaintedCell {
        let tile = position.tile(row, col);
        let ground = self.palette.tile(&tile);
        let glyph =
            tile.glyph.filter(|_| top.is_none()).unwrap_or_else(|| position.glyph(row, col));
        let text = printable(&glyph).into_owned();
        let style = match top.map(|piece| (self.palette.piece(piece), piece.ghost)) {
            Some((color, false)) => style(color.text(), color).bold(),
            Some((color, true)) => {
                let veiled = ground.mix(color, 0.65);
                style(veiled.text(), veiled).bold().italic()
            }
            None => style(ground.mix(ground.text(), 0.5), ground),
        };
        PaintedCell { text, style }
    }

    /// Lays out cells in rows, with the position's thin walls.
    pub fn arrange(&self, position: &Position, cells: &[PaintedCell]) -> Drawing {
        let Some(widest) = cells.iter().map(|cell| cell.text.width().max(1)).max() else {
            return Drawing::default();
        };
        let has_numbers = cells.iter().any(|cell| cell.text.chars().nth(1).is_some());
        let (before, after) = match (self.ink.has_color(), position.has_thin_walls()) {
            (true, true) => (1, 1),
            (true, false) => (0, 1),
            (false, thin) => (0, usize::from(has_numbers && !thin)),
        };
        let paint = |cell: &PaintedCell| {
            let (left, right) =
                (" ".repeat(before + widest - cell.text.width()), " ".repeat(after));
            self.ink.paint(cell.style, format_args!("{left}{}{right}", cell.text))
        };
        let rows = cells.chunks(position.cols()).map(|row| row.iter().map(paint));
        let cell_width = before + widest + after;
        if !position.has_thin_walls() {
            let lines = rows.map(Iterator::collect).collect();
            return Drawing { lines, width: position.cols() * cell_width };
        }
        let walls = Walls { position, ink: self.ink, cell_width };
        let mut lines = vec![walls.across(0)];
        for (row, cells) in rows.enumerate() {
            let rest = cells.zip(1..).map(|(cell, col)| cell + &walls.upright(row, col));
            lines.push(std::iter::once(walls.upright(row, 0)).chain(rest).collect());
            lines.push(walls.across(row + 1));
        }
        Drawing { lines, width: position.cols() * (cell_width + 1) + 1 }
    }
}

/// The thin walls of a position. A row or a column here names the line just before it.
struct Walls<'a> {
    position: &'a Position,
    ink: Ink,
    cell_width: usize,
}

impl Walls<'_> {
    fn across(&self, row: usize) -> String {
        let dash = if self.ink.has_color() { "─" } else { "-" };
        let mut line = String::from(self.corner(row, 0));
        for col in 0..self.position.cols() {
            line += &if self.is_above(row, col) { dash } else { " " }.repeat(self.cell_width);
            line.push(self.corner(row, col + 1));
        }
        self.ink.paint(style(WALL, FLOOR), line)
    }

    fn upright(&self, row: usize, col: usize) -> String {
        let bar = if self.ink.has_color() { "│" } else { "|" };
        self.ink.paint(style(WALL, FLOOR), if self.is_left_of(row, col) { bar } else { " " })
    }

    fn corner(&self, row: usize, col: usize) -> char {
        const JOINTS: [char; 16] =
            [' ', '╵', '╷', '│', '╴', '┘', '┐', '┤', '╶', '└', '┌', '├', '─', '┴', '┬', '┼'];
        let arms = [
            self.is_above(row, col),
            col > 0 && self.is_above(row, col - 1),
            self.is_left_of(row, col),
            row > 0 && self.is_left_of(row - 1, col),
        ];
        let joint = arms.into_iter().fold(0, |bits, arm| 2 * bits + usize::from(arm));
        if self.ink.has_color() { JOINTS[joint] } else { '+' }
    }

    fn is_above(&self, row: usize, col: usize) -> bool {
        is_walled(self.position, (row, col), UP)
    }

    fn is_left_of(&self, row: usize, col: usize) -> bool {
        is_walled(self.position, (row, col), LEFT)
    }
}

fn style(text: Rgb, ground: Rgb) -> Style {
    Ansi256Color(text.ansi()).on(Ansi256Color(ground.ansi()))
}
