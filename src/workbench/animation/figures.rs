//! Turns the parts of an appearance into figures.

use super::font;
use super::frame::{Frame, HEX_RADIUS};
use super::scene::{Anchor, Figure, Point, RoundedBox, Text};
use super::shapes::{Placed, on_circle};
use crate::Position;
use crate::workbench::grid::{Cell, LEFT, UP, is_walled};
use crate::workbench::render::appearance::{Appearance, Body, Ground, Label, Mark, Shape, Stroke};
use crate::workbench::render::palette::{FLOOR, Rgb, WALL, is_ring};

pub const PAPER: Rgb = Rgb(0xff, 0xff, 0xff);
/// Cells smaller than this have no room for glyphs or for lines between them.
const SMALLEST_DETAIL: f32 = 12.0;

/// All the cells, on a picture that is blank so far.
pub fn board(frame: Frame, appearance: &Appearance) -> impl Iterator<Item = Figure> {
    let rows = appearance.grounds.chunks(appearance.cols.max(1)).enumerate();
    rows.flat_map(move |(row, grounds)| {
        let mut col = 0;
        grounds.chunk_by(move |one, next| one == next && !frame.is_hex).flat_map(move |run| {
            let cells: Vec<_> = (col..col + run.len()).map(|col| (row, col)).collect();
            col += run.len();
            let fill = run[0].color.map(|color| fill(frame, &run[0], color, &cells));
            fill.into_iter().flatten().chain(decoration(frame, &run[0], &cells))
        })
    })
}

/// One cell, which covers what was there.
pub fn cell(frame: Frame, ground: &Ground, cell: Cell) -> Vec<Figure> {
    let mut figures = fill(frame, ground, ground.color.unwrap_or(PAPER), &[cell]);
    figures.extend(decoration(frame, ground, &[cell]));
    figures
}

/// The cells lie side by side.
fn fill(frame: Frame, ground: &Ground, color: Rgb, cells: &[Cell]) -> Vec<Figure> {
    let is_flat = frame.side < SMALLEST_DETAIL
        || ground.color.is_none()
        || ground.is_solid && !frame.is_hex && !matches!(ground.label, Label::Glyph(_));
    let grout = if ground.is_solid && frame.is_hex { color.dark() } else { FLOOR.mix(WALL, 0.12) };
    let under = if is_flat { color } else { grout };
    let mut figures = if frame.is_hex {
        let hexagons = |inset: f32, color| {
            let radius = HEX_RADIUS * (frame.side - 2.0 * inset);
            let corners = |(x, y): Point| {
                (0..6).map(|n| on_circle(n, 6, radius)).map(|to| (x + to.0, y + to.1)).collect()
            };
            Figure::Polygons(cells.iter().map(|&cell| corners(frame.middle(cell))).collect(), color)
        };
        vec![hexagons(-0.3, under), hexagons(1.0, color)]
    } else {
        let faces = cells.iter().map(|&cell| frame.span(cell, cell).inset(1.0, frame.side * 0.08));
        let faces = faces.take(if is_flat { 0 } else { usize::MAX }).collect();
        let whole = frame.span(cells[0], cells[cells.len() - 1]);
        vec![Figure::Boxes(vec![whole], under), Figure::Boxes(faces, color)]
    };
    figures.truncate(if is_flat { 1 } else { 2 });
    figures
}

/// The marks and the label that each of some cells has.
fn decoration(frame: Frame, ground: &Ground, cells: &[Cell]) -> Vec<Figure> {
    let (color, mut figures) = (ground.color.unwrap_or(PAPER), Vec::new());
    for cell in cells {
        for mark in &ground.marks {
            figures.extend(Placed { frame, mark, cells: &[*cell] }.figures(mark.color, None));
        }
        let middle = frame.middle(*cell);
        figures.extend(match &ground.label {
            Label::Glyph(glyph) if is_ring(glyph) => {
                let disc = frame.span(*cell, *cell).inset(frame.side * 0.16, frame.side);
                Some(Figure::Boxes(vec![disc], color.mix(color.text(), 0.75)))
            }
            Label::Glyph(glyph) => {
                let glyph = if &**glyph == "." { "•" } else { glyph };
                text(frame, glyph, middle, color.mix(color.text(), 0.75))
            }
            Label::Given(given) => {
                let under = ground.marks.iter().rfind(|mark| backs_text(mark));
                text(frame, given, middle, under.map_or(color, |mark| mark.color).text())
            }
            Label::Unneeded => None,
        });
    }
    figures
}

pub fn piece(frame: Frame, body: &Body) -> Vec<Figure> {
    let Body { mark, cells, .. } = body;
    let (face, rim) = match body.is_veiled {
        true => (mark.color.mix(FLOOR, 0.7), (mark.color, 0.07)),
        false => (mark.color, (mark.color.mix(WALL, 0.4), 0.04)),
    };
    let mut figures = Placed { frame, mark, cells }.figures(face, Some(rim));
    if let Label::Glyph(label) | Label::Given(label) = &body.label {
        let (first, last) = (cells[0], cells[cells.len() - 1]);
        let is_box = mark.shape == Shape::Square
            && first.1 <= last.1
            && cells.len() == (last.0 + 1 - first.0) * (last.1 + 1 - first.1);
        let (one, other) = (frame.middle(first), frame.middle(if is_box { last } else { first }));
        let middle = (one.0.midpoint(other.0), one.1.midpoint(other.1));
        figures.extend(text(
            frame,
            label,
            middle,
            if backs_text(mark) { face } else { FLOOR }.text(),
        ));
    }
    figures
}

pub fn stroke(frame: Frame, stroke: Stroke) -> Figure {
    let (from, (x, y)) = (frame.middle(stroke.from), frame.shift(stroke.by));
    let width = frame.side * f32::from(stroke.size.0) / 100.0;
    // Its round end stays on the board.
    let share = if stroke.leaves { (1.0 - width / frame.side) / 2.0 } else { 1.0 };
    Figure::Lines(vec![vec![from, (from.0 + share * x, from.1 + share * y)]], width, stroke.color)
}

/// The frame and the walls inside it, if the puzzle has thin walls.
pub fn thin_walls(frame: Frame, position: &Position) -> Option<Figure> {
    position.has_thin_walls().then(|| {
        let (rows, cols) = (position.rows(), position.cols());
        let half = (frame.side * 0.06).max(0.5);
        let mut walls = Vec::new();
        for (row, col) in (0..=rows).flat_map(|row| (0..=cols).map(move |col| (row, col))) {
            let cell = frame.span((row, col), (row, col));
            if is_walled(position, (row, col), UP) {
                walls.push(RoundedBox { height: 0.0, ..cell }.inset(-half, half));
            }
            if is_walled(position, (row, col), LEFT) {
                walls.push(RoundedBox { width: 0.0, ..cell }.inset(-half, half));
            }
        }
        Figure::Boxes(walls, WALL)
    })
}

/// Whether a mark lies behind all of a text in the middle of its cell.
fn backs_text(mark: &Mark) -> bool {
    mark.size >= 40 && !matches!(mark.shape, Shape::Ring | Shape::Cross | Shape::Bar)
}

fn text(frame: Frame, text: &str, (x, y): Point, color: Rgb) -> Option<Figure> {
    (frame.side >= SMALLEST_DETAIL && !text.trim().is_empty()).then(|| {
        let size = frame.side * (0.56 / font::width(text)).min(0.42);
        Figure::Text(Text { text: text.to_owned(), x, y, size, anchor: Anchor::Middle, color })
    })
}
