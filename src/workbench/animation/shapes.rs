//! The figures of each shape.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use foldhash::HashSet;

use super::frame::Frame;
use super::scene::{Figure, Point, RoundedBox};
use crate::workbench::grid::{Cell, Direction};
use crate::workbench::render::appearance::{Mark, Pixel, Shape, between};
use crate::workbench::render::palette::Rgb;

/// A mark on some cells, which are in reading order.
pub struct Placed<'a> {
    pub frame: Frame,
    pub mark: &'a Mark,
    pub cells: &'a [Cell],
}

impl Placed<'_> {
    /// A rim lies around the face, and has a width in cells. Only a filled shape can have one.
    pub fn figures(&self, face: Rgb, rim: Option<(Rgb, f32)>) -> Vec<Figure> {
        let radius = self.frame.side * f32::from(self.mark.size) / 200.0;
        let lines = |lines: &[Vec<Point>], width: f32| {
            vec![Figure::Lines(
                self.on_each_cell(lines, radius * (1.0 - width / 2.0)),
                radius * width,
                face,
            )]
        };
        match (&self.mark.shape, rim) {
            (Shape::Ring, _) => lines(&[(0..=24).map(|n| on_circle(n, 24, 1.0)).collect()], 0.3),
            (Shape::Cross, _) => {
                lines(&[vec![(-0.8, -0.8), (0.8, 0.8)], vec![(-0.8, 0.8), (0.8, -0.8)]], 0.36)
            }
            (Shape::Bar, _) => lines(&[vec![(0.0, -1.0), (0.0, 1.0)]], 0.3),
            (Shape::Sprite(rows), _) => self.sprite(rows, radius, face),
            (_, None) => self.filled(radius, 0.0, face),
            (_, Some((color, width))) => {
                let mut figures = self.filled(radius, 0.0, color);
                figures.extend(self.filled(
                    radius,
                    (width * self.frame.side).min(radius / 3.0),
                    face,
                ));
                figures
            }
        }
    }

    fn filled(&self, radius: f32, inset: f32, color: Rgb) -> Vec<Figure> {
        // The sharper the corners, the further they draw back as the sides move in.
        let (corners, sharpness) = match self.mark.shape {
            Shape::Diamond => ((0..4).map(|n| on_circle(n, 4, 1.1)).collect(), 1.3),
            Shape::Triangle => (vec![(0.0, -1.0), (0.95, 0.8), (-0.95, 0.8)], 1.7),
            Shape::Star => ((0..10).map(|n| on_circle(n, 10, [1.15, 0.55][n % 2])).collect(), 1.7),
            Shape::Disc => {
                let disc = |&cell| self.square(cell, radius - inset, radius);
                return vec![Figure::Boxes(self.cells.iter().map(disc).collect(), color)];
            }
            _ => return self.body(radius - inset, 0.52 * radius - inset, inset > 0.0, color),
        };
        vec![Figure::Polygons(self.on_each_cell(&[corners], radius - sharpness * inset), color)]
    }

    fn square(&self, cell: Cell, radius: f32, rounding: f32) -> RoundedBox {
        let middle = self.frame.middle(cell);
        RoundedBox::between(middle, middle).inset(-radius, rounding)
    }

    /// Each cell's square, with a bridge half the way to each neighbour that is joined to it. Those
    /// of a face go a pixel further, so that no seam shows.
    fn body(&self, radius: f32, rounding: f32, is_face: bool, color: Rgb) -> Vec<Figure> {
        let Self { frame, mark, cells } = *self;
        let (first, last) = (cells[0], cells[cells.len() - 1]);
        let is_rectangle = cells.iter().all(|cell| (first.1..=last.1).contains(&cell.1))
            && cells.len() == (last.0 + 1 - first.0) * (last.1 + 1 - first.1);
        if is_rectangle && mark.joins.is_empty() && !frame.is_hex {
            let whole = frame.span(first, last).inset(frame.side / 2.0 - radius, rounding);
            return vec![Figure::Boxes(vec![whole], color)];
        }
        let own = cells.iter().map(|&cell| between(first, cell));
        let joined: HashSet<_> = own.chain(mark.joins.iter().copied()).collect();
        let reach = frame.side / 2.0 + if is_face { 1.0 } else { 0.0 };
        let (mut squares, mut bridges) = (Vec::new(), Vec::new());
        for &cell in cells {
            let ((row, col), (x, y)) = (between(first, cell), frame.middle(cell));
            let has = |(down, right): Direction| joined.contains(&(row + down, col + right));
            squares.push(self.square(cell, radius, if frame.is_hex { radius } else { rounding }));
            if frame.is_hex {
                let ways = [(-1, -1), (-1, 1), (0, -2), (0, 2), (1, -1), (1, 1)].into_iter();
                let bridge = [(-radius, 0.0), (-radius, -reach), (radius, -reach), (radius, 0.0)];
                let turned = |way| placed(&bridge, (x, y), 1.0, unit(frame.shift(way)));
                bridges.extend(ways.filter(|&way| has(way)).map(turned));
                continue;
            }
            for (down, right) in (-1..=1).flat_map(|down| (-1..=1).map(move |right| (down, right)))
            {
                if (down, right) != (0, 0)
                    && has((down, right))
                    && has((down, 0))
                    && has((0, right))
                {
                    let ends = |middle: f32, way: isize| match way {
                        0 => (middle - radius, middle + radius),
                        _ => (middle, middle + way as f32 * reach),
                    };
                    let ((left, right), (top, bottom)) = (ends(x, right), ends(y, down));
                    squares.push(RoundedBox::between((left, top), (right, bottom)));
                }
            }
        }
        let mut figures = vec![Figure::Boxes(squares, color)];
        figures.extend((!bridges.is_empty()).then_some(Figure::Polygons(bridges, color)));
        figures
    }

    fn sprite(&self, rows: &[Vec<Pixel>], radius: f32, own: Rgb) -> Vec<Figure> {
        let (height, width) = (rows.len() as f32, rows[0].len() as f32);
        // Where there is room, the edges of its pixels are those of the picture's.
        let pitch = 2.0 * radius / height.max(width);
        let edge = |place: usize, count: f32| {
            let edge = (place as f32 - count / 2.0) * pitch;
            if pitch >= 1.0 { edge.round() } else { edge }
        };
        let mut by_color = BTreeMap::<Rgb, Vec<Vec<Point>>>::new();
        for (row, pixels) in rows.iter().enumerate() {
            let (top, bottom, mut col) = (edge(row, height), edge(row + 1, height), 0);
            for run in pixels.chunk_by(|one, next| one == next) {
                let (left, right) = (edge(col, width), edge(col + run.len(), width));
                col += run.len();
                let color = match run[0] {
                    Pixel::Clear => continue,
                    Pixel::Own => own,
                    Pixel::Fixed(color) => color,
                };
                let corners = vec![(left, top), (right, top), (right, bottom), (left, bottom)];
                by_color.entry(color).or_default().push(corners);
            }
        }
        let figure =
            |(color, runs): (Rgb, Vec<_>)| Figure::Polygons(self.on_each_cell(&runs, 1.0), color);
        by_color.into_iter().map(figure).collect()
    }

    fn on_each_cell(&self, parts: &[Vec<Point>], scale: f32) -> Vec<Vec<Point>> {
        let toward = self.mark.toward.unwrap_or_default();
        let up = unit(self.frame.shift((toward.0 as isize, toward.1 as isize)));
        let middles = self.cells.iter().map(|&cell| self.frame.middle(cell));
        middles
            .flat_map(|middle| parts.iter().map(move |part| placed(part, middle, scale, up)))
            .collect()
    }
}

/// One of `count` points that go clockwise from the top.
pub fn on_circle(nth: usize, count: usize, radius: f32) -> Point {
    let (sine, cosine) = (TAU * nth as f32 / count as f32).sin_cos();
    (radius * sine, -radius * cosine)
}

/// No way at all counts as up.
fn unit((x, y): Point) -> Point {
    match x.hypot(y) {
        0.0 => (0.0, -1.0),
        length => (x / length, y / length),
    }
}

/// Points around the origin, enlarged, turned so that up is `up`, and moved to `middle`.
fn placed(points: &[Point], middle: Point, scale: f32, up: Point) -> Vec<Point> {
    let place = |&(x, y): &Point| {
        (middle.0 - scale * (x * up.1 + y * up.0), middle.1 + scale * (x * up.0 - y * up.1))
    };
    points.iter().map(place).collect()
}
