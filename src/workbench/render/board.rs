//! Draws a position as lines of text.
//!
//! Without colour, a board looks like its picture. With colour, cells are wider and filled in.

use anstyle::{Ansi256Color, Style};
use unicode_width::UnicodeWidthStr;

use super::appearance::{Body, Ground, Label, Shape};
use super::ink::Ink;
use super::palette::{FLOOR, Rgb, WALL, members};
use super::stylist::Stylist;
use crate::workbench::grid::{Cell, Grid, LEFT, UP, is_walled};
use crate::{Diagnostic, Error, Limits, Position, Puzzle, Reason, printable};

/// About the memory that drawing takes for each cell and for each var or field.
const BYTES_PER_CELL: u64 = 160;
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
    stylist: Stylist,
    ink: Ink,
}

impl Painter {
    pub fn new(puzzle: &Puzzle, ink: Ink) -> Self {
        Self { stylist: Stylist::new(puzzle), ink }
    }

    /// A warning of the first look that could not be drawn.
    pub fn trouble(&self) -> Option<&Diagnostic> {
        self.stylist.trouble()
    }

    /// A `printable` line that ends in ` = VALUE`. The members of a list of numbers get colours.
    pub fn value_line(&self, line: &str) -> String {
        let list = line.rsplit_once(" = ").and_then(|(name, value)| Some((name, members(value)?)));
        let Some((name, members)) = list else { return line.to_owned() };
        let paint = |&(text, color): &(&str, Rgb)| self.ink.paint(style(color.text(), color), text);
        format!("{name} = [{}]", members.iter().map(paint).collect::<Vec<_>>().join(","))
    }

    pub fn draw(&self, position: &Position) -> Drawing {
        self.arrange(position, &self.cells(position))
    }

    /// Each cell in reading order. A caller may restyle some before it calls [`Self::arrange`].
    pub fn cells(&self, position: &Position) -> Vec<PaintedCell> {
        let grid = Grid::from(position);
        if !self.ink.has_color() {
            let mut is_covered = vec![false; grid.area()];
            for cell in position.pieces().into_iter().flat_map(|piece| piece.cells) {
                is_covered[grid.index(cell)] = true;
            }
            let plain = |(cell, is_covered)| PaintedCell {
                text: glyph(position, cell, is_covered),
                style: Style::new(),
            };
            return grid.cells().zip(is_covered).map(plain).collect();
        }
        let mut appearance = self.stylist.describe(position);
        let mut tops: Vec<Option<&Body>> = vec![None; grid.area()];
        for body in &appearance.bodies {
            body.cells.iter().for_each(|&cell| tops[grid.index(cell)] = Some(body));
        }
        // A line only tints the cells at which it stops.
        let mut tints = vec![None; grid.area()];
        for stroke in &appearance.strokes {
            let end = grid.step(stroke.from, stroke.by).filter(|_| !stroke.leaves);
            for cell in end.into_iter().chain([stroke.from]) {
                tints[grid.index(cell)] = Some(stroke.color);
            }
        }
        let grounds = appearance.grounds.drain(..).zip(tints).zip(tops);
        let paint = |(cell, ((ground, tint), top))| painted(position, cell, &ground, tint, top);
        grid.cells().zip(grounds).map(paint).collect()
    }

    /// Hexagons are two columns wide, so that each row is shifted by half of one against the last.
    fn bricks(&self, position: &Position, cells: &[PaintedCell], widest: usize) -> Drawing {
        let line = |(row, cells): (usize, &[PaintedCell])| {
            let first = usize::from(!position.is_cell(row, 0));
            let bricks = cells.iter().skip(first).step_by(2).map(|PaintedCell { text, style }| {
                self.ink.paint(*style, text.clone() + &" ".repeat(2 * widest - text.width()))
            });
            let [left, right] =
                [first, (cells.len() + first + 1) % 2].map(|n| " ".repeat(n * widest));
            left + &bricks.collect::<String>() + &right
        };
        let lines = cells.chunks(position.cols()).enumerate().map(line).collect();
        Drawing { lines, width: (position.cols() + 1) * widest }
    }

    /// Lays out cells in rows, with the position's thin walls.
    pub fn arrange(&self, position: &Position, cells: &[PaintedCell]) -> Drawing {
        let Some(widest) = cells.iter().map(|cell| cell.text.width().max(1)).max() else {
            return Drawing::default();
        };
        if position.has_hexagons() && self.ink.has_color() {
            return self.bricks(position, cells, widest);
        }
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

/// What the level's picture has in a cell, with the pieces or without.
fn glyph(position: &Position, (row, col): Cell, with_pieces: bool) -> String {
    let tile = position.tile(row, col);
    let glyph = match tile.glyph {
        _ if with_pieces => position.glyph(row, col),
        Some(glyph) => glyph,
        None => tile.kind.chars().take(1).collect(),
    };
    printable(&glyph).into_owned()
}

/// A terminal has no shapes, so they lend the cell their colours, and the glyph tells what is there.
fn painted(
    position: &Position,
    cell: Cell,
    ground: &Ground,
    tint: Option<Rgb>,
    top: Option<&Body>,
) -> PaintedCell {
    let marks = ground.marks.iter().map(|mark| {
        (mark.color, if matches!(mark.shape, Shape::Square | Shape::Blob) { 1.0 } else { 0.55 })
    });
    let layers = marks.chain(tint.map(|color| (color, 0.4)));
    let under = layers
        .fold(ground.color, |under, (color, share)| Some(under.unwrap_or(FLOOR).mix(color, share)));
    let text = match (top.map_or(&ground.label, |body| &body.label), top) {
        (Label::Given(text), _) if !text.is_empty() => text.to_string(),
        (_, Some(body)) if body.is_ghost => body.glyph.to_string(),
        (_, None) if under.is_none() => String::new(),
        _ => glyph(position, cell, top.is_some()),
    };
    let style = match (top, under) {
        (Some(body), _) if body.is_veiled => {
            let veiled = under.unwrap_or(FLOOR).mix(body.mark.color, 0.65);
            style(veiled.text(), veiled).bold().italic()
        }
        (Some(Body { mark, .. }), _) => style(mark.color.text(), mark.color).bold(),
        (None, Some(under)) => style(under.mix(under.text(), 0.5), under),
        (None, None) => Style::new(),
    };
    PaintedCell { text, style }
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
