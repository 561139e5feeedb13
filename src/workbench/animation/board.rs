//! A scene with nothing around the board, for a page that has its own words and controls.

use super::cast::{Beat, Cast, Part};
use super::figures::{self, PAPER};
use super::frame::Frame;
use super::panel::{FAINT, Gauge, LINE_HEIGHT, Line};
use super::scene::{Anchor, Figure, RoundedBox, Scene, Time};
use super::stage::NARROWEST;
use crate::Position;
use crate::workbench::Refusal;
use crate::workbench::grid::Cell;
use crate::workbench::render::appearance::{Appearance, Body};
use crate::workbench::render::stylist::Stylist;
use crate::workbench::replay::Turn;

/// A page must draw it again at every move.
const MAX_CELLS: usize = 90_000;
const MAX_WEIGHT: usize = 300_000;
/// The most values that stand for a board where there is none.
const MAX_GAUGES: usize = 16;
const MARGIN: f32 = 8.0;

pub struct Board {
    pub scene: Scene,
    pub frame: Frame,
    /// How many of the position's shown values are in the picture.
    pub values: usize,
}

impl Board {
    pub fn of(stylist: &Stylist, position: &Position) -> Result<Self, Refusal> {
        Self::new(stylist, position, None)
    }

    /// It plays the move once, and then stays.
    pub fn of_turn(stylist: &Stylist, turn: &Turn) -> Result<Self, Refusal> {
        Self::new(stylist, &turn.before, Some(turn))
    }

    /// Bare paper, where a board of this size would be.
    pub fn blank(frame: Frame) -> Self {
        let frame = Frame { left: MARGIN, top: MARGIN, ..frame };
        Self {
            scene: paper(frame.width + 2.0 * MARGIN, frame.height + 2.0 * MARGIN),
            frame,
            values: 0,
        }
    }

    fn new(stylist: &Stylist, first: &Position, turn: Option<&Turn>) -> Result<Self, Refusal> {
        let (rows, cols) = (first.rows(), first.cols());
        let too_much = || Refusal::new(format!("a board of {rows} by {cols} is too much to draw"));
        if rows == 0 {
            return Ok(Self::of_values(turn.map_or(first, |turn| &turn.after)));
        } else if rows * cols > MAX_CELLS || rows.max(cols) > MAX_CELLS / 10 {
            return Err(too_much());
        }
        let Self { mut scene, frame, values } = Self::blank(Frame::of(first));
        let (appearance, mut weight) = (stylist.describe(first), 0);
        scene.backdrop.extend(figures::board(frame, &appearance).take_while(|figure| {
            weight += figure.weight();
            weight <= MAX_WEIGHT
        }));
        let mut cast = Cast::new(frame, &appearance, weight, MAX_WEIGHT);
        cast.swap(Part::Walls, 0..0, || figures::thin_walls(frame, first).into_iter().collect());
        if let Some(turn) = turn {
            let beat = beat(turn);
            cast.play(turn, [&appearance, &stylist.describe(&turn.after)], &beat);
            scene.duration = beat.fade.end;
        }
        if cast.weight > MAX_WEIGHT {
            return Err(too_much());
        }
        (scene.sprites, scene.warning) = (cast.back_to_front(), stylist.trouble().cloned());
        Ok(Self { scene, frame, values })
    }

    /// A bar is full at the most that any var can hold.
    fn of_values(position: &Position) -> Self {
        let values: Vec<_> = position.shown_values().take(MAX_GAUGES).collect();
        let domains = position.game().stage.vars.iter().map(|var| &var.domain);
        let tops =
            domains.filter_map(|it| it.value(it.len().checked_sub(1)? as u64).0.try_into().ok());
        let scale = tops.chain(values.iter().flat_map(|(_, it)| it.parse())).fold(1, u64::max);
        let height = values.len().max(1) as f32 * LINE_HEIGHT;
        let mut scene = paper(NARROWEST + 4.0 * MARGIN, height + 4.0 * MARGIN);
        let top =
            Line { left: 2.0 * MARGIN, width: NARROWEST, middle: 2.0 * MARGIN + LINE_HEIGHT / 2.0 };
        for (at, (name, value)) in values.iter().enumerate() {
            scene.backdrop.push(top.below(at).part(0.0, 0.4).text(name, Anchor::Start, FAINT));
            scene.backdrop.extend(Gauge::reading(value, scale, top.below(at)));
        }
        Self { scene, frame: Frame::of(position), values: values.len() }
    }
}

/// One cell by itself, with what stands on it.
pub fn swatch(appearance: &Appearance, cell: Cell) -> Scene {
    let frame = Frame::new(1, 1, false);
    let mut scene = paper(frame.width, frame.height);
    scene.backdrop.extend(figures::cell(
        frame,
        &appearance.grounds[appearance.index(cell)],
        (0, 0),
    ));
    for body in appearance.bodies.iter().filter(|body| body.cells.contains(&cell)) {
        scene.backdrop.extend(figures::piece(frame, &Body { cells: vec![(0, 0)], ..body.clone() }));
    }
    scene
}

/// A player waits for it, so it is short, and shorter the less there is to see.
fn beat(turn: &Turn) -> Beat {
    let longest = turn.before.routes(&turn.played).values().map(Vec::len).max();
    let glide = longest.map_or(0, |steps| 9 + 3 * steps.min(7) as Time);
    Beat { glide: 0..glide, fade: glide..glide + 10, rest: 0 }
}

fn paper(width: f32, height: f32) -> Scene {
    let sheet = RoundedBox { x: 0.0, y: 0.0, width, height, radius: 0.0 };
    Scene {
        title: String::new(),
        width: width as u16,
        height: height as u16,
        duration: 1,
        repeats: false,
        backdrop: vec![Figure::Boxes(vec![sheet], PAPER)],
        sprites: Vec::new(),
        transitions: Vec::new(),
        warning: None,
    }
}
