//! Turns a path into a scene: lays the picture out, and times each move.

use std::collections::BTreeMap;
use std::ops::Range;

use super::looks::{Frame, Looks};
use super::panel::{FAINT, Gauge, LINE_HEIGHT, Line};
use super::scene::{Anchor, Figure, Pose, RoundedBox, Scene, Sprite, Time};
use crate::workbench::Refusal;
use crate::workbench::grid::{Cell, Grid};
use crate::workbench::render::palette::{Rgb, WALL};
use crate::workbench::render::words::{count, level_name};
use crate::workbench::replay::{Turn, broken_limit, turns};
use crate::{Level, Piece, Position, Puzzle, Status, printable};

const MAX_MOVES: usize = 10_000;
const LONGEST_SIDE: usize = 2_000;
/// The most cells that a board may have, summed over the positions of the path.
const MAX_CELLS: usize = 50_000_000;

const MARGIN: f32 = 16.0;
const NARROWEST: f32 = 300.0;
/// Cells are as large as they can be, up to this, in a board that is no larger than `BOARD`.
const CELL: usize = 56;
const BOARD: usize = 720;
const PAPER: Rgb = Rgb(0xff, 0xff, 0xff);
const GOOD: Rgb = Rgb(0x1f, 0x88, 0x3d);
const BAD: Rgb = Rgb(0xcf, 0x22, 0x2e);

const OPENING: Time = 100;
const CLOSING: Time = 200;
/// A piece that turns more often than this in one move goes straight to where it ends.
const MAX_LEGS: usize = 6;

pub fn stage(
    puzzle: &Puzzle,
    level: &Level,
    start: &Position,
    choices: &[usize],
) -> Result<Scene, Refusal> {
    let (rows, cols, moves) = (start.rows(), start.cols(), choices.len());
    if moves > MAX_MOVES || rows.max(cols) > LONGEST_SIDE || rows * cols * (moves + 1) > MAX_CELLS {
        let message = format!(
            "a board of {rows} by {cols} with {} is too much to animate",
            count(moves as u64, "move")
        );
        return Err(Refusal::with_help(
            message,
            "give the first part of the path, or a smaller level",
        ));
    }
    let gauges = Gauge::all(start, turns(start, choices).map(|turn| turn.after));
    let side = (BOARD / rows.max(cols).max(1)).clamp(1, CELL) as f32;
    let inner = (cols as f32 * side).max(NARROWEST);
    let top = MARGIN + LINE_HEIGHT + 4.0;
    let frame = Frame { left: MARGIN + ((inner - cols as f32 * side) / 2.0).floor(), top, side };
    let heading = Line { left: MARGIN, width: inner, middle: MARGIN + 10.0 };
    let first_gauge = Line { middle: top + rows as f32 * side + 24.0, ..heading };
    let caption = first_gauge.below(gauges.len());
    let (width, height) = (inner + 2.0 * MARGIN, caption.middle + 8.0 + MARGIN);

    let looks = Looks::new(puzzle, frame);
    let name = level_name(level);
    let title =
        puzzle.title().map_or(name.clone(), |title| format!("{} · {name}", printable(title)));
    let paper = RoundedBox { x: 0.0, y: 0.0, width, height, radius: 0.0 };
    let mut backdrop =
        vec![Figure::Boxes(vec![paper], PAPER), heading.text(&title, Anchor::Start, WALL)];
    backdrop.extend(looks.ground(start));
    backdrop.extend(gauges.iter().enumerate().map(|(at, gauge)| gauge.name(first_gauge.below(at))));

    let mut cast = Cast { looks: &looks, sprites: Vec::new(), on_stage: BTreeMap::new() };
    let scale = Gauge::scale(&gauges);
    let show = |cast: &mut Cast, step: usize, label: &str, position: &Position, beat: &Beat| {
        cast.swap(
            Part::Caption,
            beat.glide.start..beat.glide.start,
            words(label, step, moves, position, caption),
        );
        for (at, Gauge { values, .. }) in gauges.iter().enumerate() {
            if step == 0 || values[step] != values[step - 1] {
                let figures = Gauge::reading(&values[step], scale, first_gauge.below(at));
                cast.swap(Part::Gauge(at), beat.glide.start..beat.glide.start, figures);
            }
        }
    };
    cast.swap(Part::Walls, 0..0, looks.thin_walls(start).into_iter().collect());
    start.pieces().iter().for_each(|piece| cast.enter(piece, 0..0));
    show(&mut cast, 0, "start", start, &Beat { glide: 0..0, fade: 0..0, rest: 0 });
    let (mut now, mut transitions) = (OPENING, Vec::new());
    for (turn, step) in turns(start, choices).zip(1..) {
        let beat = Beat::at(now, moves);
        cast.play(&turn, &beat);
        show(&mut cast, step, turn.played.label(), &turn.after, &beat);
        transitions.push(now..beat.fade.end);
        now = beat.fade.end + beat.rest;
    }
    let (width, height, duration) = (width as u16, height as u16, now + CLOSING);
    Ok(Scene {
        title,
        width,
        height,
        duration,
        backdrop,
        sprites: cast.back_to_front(),
        transitions,
    })
}

/// The move's label, and how far the path has come.
fn words(label: &str, step: usize, moves: usize, position: &Position, line: Line) -> Vec<Figure> {
    let cost = match position.cost() {
        cost if cost == step as u64 || position.status() == Status::Lost => String::new(),
        cost => format!("cost {cost} · "),
    };
    let (ending, color) = match position.status() {
        Status::Playing => ("", FAINT),
        Status::Won if broken_limit(position).is_some() => ("too late · ", BAD),
        Status::Won => ("won · ", GOOD),
        Status::Lost => ("lost · ", BAD),
    };
    let progress = format!("{ending}{cost}{step} / {moves}");
    vec![
        line.part(0.0, 0.54).text(label, Anchor::Start, WALL),
        line.part(0.55, 1.0).text(&progress, Anchor::End, color),
    ]
}

/// The timing of one move. Pieces glide, then what has changed fades, and then all is still.
struct Beat {
    glide: Range<Time>,
    fade: Range<Time>,
    rest: Time,
}

impl Beat {
    /// A longer path goes faster, and a very long one jumps from position to position.
    fn at(now: Time, moves: usize) -> Self {
        let (glide, fade, rest) = match moves {
            0..=20 => (36, 12, 24),
            21..=60 => (21, 6, 9),
            61..=400 => (12, 3, 3),
            _ => (0, 0, 8),
        };
        Self { glide: now..now + glide, fade: now + glide..now + glide + fade, rest }
    }
}

/// What a sprite shows, in order from back to front.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Tile(Cell),
    Piece { blocks: bool, id: usize },
    Walls,
    Gauge(usize),
    Caption,
}

/// Every sprite so far. When a part changes its look, a new sprite takes over from the old.
struct Cast<'a> {
    looks: &'a Looks,
    sprites: Vec<(Part, Sprite)>,
    /// The sprite that now shows each part.
    on_stage: BTreeMap<Part, usize>,
}

impl Cast<'_> {
    fn play(&mut self, turn: &Turn, beat: &Beat) {
        let Turn { before, played, after } = turn;
        for cell in Grid::from(after).cells() {
            let tile = after.tile(cell.0, cell.1);
            if tile != before.tile(cell.0, cell.1) {
                self.swap(Part::Tile(cell), beat.fade.clone(), self.looks.tiles(&tile, cell, 1));
            }
        }
        let routes = before.routes(played);
        let mut arrivals: BTreeMap<_, _> =
            after.pieces().into_iter().map(|piece| (piece.id, piece)).collect();
        for piece in before.pieces() {
            if let Some(route) = routes.get(&piece.id) {
                self.glide(&piece, route, &beat.glide);
            }
            match arrivals.get(&piece.id) {
                Some(next) if (next.kind, &next.glyph) == (piece.kind, &piece.glyph) => {
                    _ = arrivals.remove(&piece.id)
                }
                _ => self.dismiss(part(&piece), beat.fade.clone()),
            }
        }
        arrivals.values().for_each(|piece| self.enter(piece, beat.fade.clone()));
    }

    fn glide(&mut self, piece: &Piece, route: &[Cell], during: &Range<Time>) {
        let sprite = &mut self.sprites[self.on_stage[&part(piece)]].1;
        let (from, home, side) = (sprite.last_pose(), piece.cells[0], self.looks.frame.side);
        let mut stops = corners(home, route);
        if stops.len() > MAX_LEGS {
            stops.drain(..stops.len() - 1);
        }
        let time = |leg: usize| during.start + (during.len() * leg / stops.len()) as Time;
        for (leg, &(row, col)) in stops.iter().enumerate() {
            let (x, y) = (
                from.x + (col as f32 - home.1 as f32) * side,
                from.y + (row as f32 - home.0 as f32) * side,
            );
            sprite.change(time(leg)..time(leg + 1), Pose { x, y, ..from });
        }
    }

    fn enter(&mut self, piece: &Piece, during: Range<Time>) {
        self.swap(part(piece), during, self.looks.piece(piece));
    }

    /// Gives a part a new look.
    fn swap(&mut self, part: Part, during: Range<Time>, figures: Vec<Figure>) {
        // A tile stays until the new one covers it, or the backdrop would show through both.
        self.dismiss(
            part,
            if matches!(part, Part::Tile(_)) { during.end..during.end } else { during.clone() },
        );
        let mut sprite =
            Sprite::new(figures, if during.end == 0 { Pose::SHOWN } else { Pose::HIDDEN });
        sprite.change(during, Pose::SHOWN);
        self.on_stage.insert(part, self.sprites.len());
        self.sprites.push((part, sprite));
    }

    fn dismiss(&mut self, part: Part, during: Range<Time>) {
        if let Some(old) = self.on_stage.remove(&part) {
            let sprite = &mut self.sprites[old].1;
            sprite.change(during, Pose { opacity: 0.0, ..sprite.last_pose() });
        }
    }

    fn back_to_front(mut self) -> Vec<Sprite> {
        self.sprites.sort_by_key(|(part, _)| *part);
        self.sprites
            .into_iter()
            .map(|(_, sprite)| sprite)
            .filter(|sprite| !sprite.figures.is_empty())
            .collect()
    }
}

fn part(piece: &Piece) -> Part {
    Part::Piece { blocks: !piece.ghost, id: piece.id }
}

/// The cells of a route at which it turns or ends.
fn corners(from: Cell, route: &[Cell]) -> Vec<Cell> {
    let befores = std::iter::once(&from).chain(route);
    let steps: Vec<_> = befores
        .zip(route)
        .map(|(from, &to)| ((to.0.cmp(&from.0), to.1.cmp(&from.1)), to))
        .collect();
    steps
        .chunk_by(|(heading, _), (next, _)| heading == next)
        .map(|leg| leg[leg.len() - 1].1)
        .collect()
}
