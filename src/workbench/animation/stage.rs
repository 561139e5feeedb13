//! Turns a path into a scene: lays the picture out, and times each move.

use super::cast::{Beat, Cast, Part};
use super::figures::{self, PAPER};
use super::frame::Frame;
use super::panel::{FAINT, Gauge, LINE_HEIGHT, Line};
use super::scene::{Anchor, Figure, RoundedBox, Scene, Time};
use crate::workbench::Refusal;
use crate::workbench::render::palette::{Rgb, WALL};
use crate::workbench::render::stylist::Stylist;
use crate::workbench::render::words::{count, level_name};
use crate::workbench::replay::{broken_limit, turns};
use crate::{Level, Position, Puzzle, Status, printable};

const MAX_MOVES: usize = 10_000;
const LONGEST_SIDE: usize = 2_000;
/// The most cells that a board may have, summed over the positions of the path.
const MAX_CELLS: usize = 50_000_000;
/// The most boxes and corners that may be drawn in all.
const MAX_WEIGHT: usize = 20_000_000;

const MARGIN: f32 = 16.0;
pub const NARROWEST: f32 = 300.0;

const GOOD: Rgb = Rgb(0x1f, 0x88, 0x3d);
const BAD: Rgb = Rgb(0xcf, 0x22, 0x2e);

const OPENING: Time = 100;
const CLOSING: Time = 200;

pub fn stage(
    puzzle: &Puzzle,
    level: &Level,
    start: &Position,
    choices: &[usize],
) -> Result<Scene, Refusal> {
    let (rows, cols, moves) = (start.rows(), start.cols(), choices.len());
    let too_much = || {
        let moves = count(moves as u64, "move");
        Refusal::with_help(
            format!("a board of {rows} by {cols} with {moves} is too much to animate"),
            "give the first part of the path, or a smaller level",
        )
    };
    if moves > MAX_MOVES || rows.max(cols) > LONGEST_SIDE || rows * cols * (moves + 1) > MAX_CELLS {
        return Err(too_much());
    }
    let gauges = Gauge::all(start, turns(start, choices).map(|turn| turn.after));
    let frame = Frame::of(start);
    let (inner, top) = (frame.width.max(NARROWEST), MARGIN + LINE_HEIGHT + 4.0);
    let frame = Frame { left: MARGIN + ((inner - frame.width) / 2.0).floor(), top, ..frame };
    let heading = Line { left: MARGIN, width: inner, middle: MARGIN + 10.0 };
    let first_gauge = Line { middle: top + frame.height + 24.0, ..heading };
    let caption = first_gauge.below(gauges.len());
    let (width, height) = (inner + 2.0 * MARGIN, caption.middle + 8.0 + MARGIN);

    let stylist = Stylist::new(puzzle);
    let mut appearance = stylist.describe(start);
    let name = level_name(level);
    let title =
        puzzle.title().map_or(name.clone(), |title| format!("{} · {name}", printable(title)));
    let paper = RoundedBox { x: 0.0, y: 0.0, width, height, radius: 0.0 };
    let mut backdrop =
        vec![Figure::Boxes(vec![paper], PAPER), heading.text(&title, Anchor::Start, WALL)];
    let mut weight = 0;
    backdrop.extend(figures::board(frame, &appearance).take_while(|figure| {
        weight += figure.weight();
        weight <= MAX_WEIGHT
    }));
    backdrop.extend(gauges.iter().enumerate().map(|(at, gauge)| gauge.name(first_gauge.below(at))));

    let mut cast = Cast::new(frame, &appearance, weight, MAX_WEIGHT);
    let scale = Gauge::scale(&gauges);
    let show = |cast: &mut Cast, step: usize, label: &str, position: &Position, now: Time| {
        cast.swap(Part::Caption, now..now, || words(label, step, moves, position, caption));
        for (at, Gauge { values, .. }) in gauges.iter().enumerate() {
            if step == 0 || values[step] != values[step - 1] {
                let reading = || Gauge::reading(&values[step], scale, first_gauge.below(at));
                cast.swap(Part::Gauge(at), now..now, reading);
            }
        }
        if cast.weight > MAX_WEIGHT { Err(too_much()) } else { Ok(()) }
    };
    cast.swap(Part::Walls, 0..0, || figures::thin_walls(frame, start).into_iter().collect());
    show(&mut cast, 0, "start", start, 0)?;
    let (mut now, mut transitions) = (OPENING, Vec::new());
    for (turn, step) in turns(start, choices).zip(1..) {
        let beat = Beat::at(now, moves);
        let before = std::mem::replace(&mut appearance, stylist.describe(&turn.after));
        cast.play(&turn, [&before, &appearance], &beat);
        show(&mut cast, step, turn.played.label(), &turn.after, now)?;
        transitions.push(now..beat.fade.end);
        now = beat.fade.end + beat.rest;
    }
    let (width, height, duration) = (width as u16, height as u16, now + CLOSING);
    Ok(Scene {
        title,
        width,
        height,
        duration,
        repeats: true,
        backdrop,
        sprites: cast.back_to_front(),
        warning: stylist.trouble().cloned(),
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
