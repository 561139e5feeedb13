//! The sprites of a scene, and how they follow one appearance after another.

use std::collections::BTreeMap;
use std::ops::Range;

use super::figures;
use super::frame::Frame;
use super::scene::{Figure, Pose, Sprite, Time};
use crate::Position;
use crate::workbench::grid::{Cell, Direction};
use crate::workbench::render::appearance::{Appearance, Body, Depth, Stroke, between, leap};
use crate::workbench::replay::Turn;

/// A piece that turns more often than this in one move goes straight to where it ends.
const MAX_LEGS: usize = 6;

/// The timing of one move. Pieces glide, then what has changed fades, and then all is still.
pub struct Beat {
    pub glide: Range<Time>,
    pub fade: Range<Time>,
    pub rest: Time,
}

impl Beat {
    /// A longer path goes faster, and a very long one jumps from position to position.
    pub fn at(now: Time, moves: usize) -> Self {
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
pub enum Part {
    Tile(Cell),
    Stroke(Stroke),
    Piece(Depth),
    Walls,
    Gauge(usize),
    Caption,
}

/// Every sprite so far. When a part changes its look, a new sprite takes over from the old.
pub struct Cast {
    frame: Frame,
    sprites: Vec<(Part, Sprite)>,
    /// The sprite that now shows each part.
    on_stage: BTreeMap<Part, usize>,
    /// The [`Figure::weight`] of all that has been drawn.
    pub weight: usize,
    /// Once that is above this, nothing more is drawn.
    most: usize,
}

impl Cast {
    /// With all that lies above the ground at the start.
    pub fn new(frame: Frame, start: &Appearance, weight: usize, most: usize) -> Self {
        let mut cast = Self { frame, sprites: Vec::new(), on_stage: BTreeMap::new(), weight, most };
        start.strokes.iter().for_each(|&stroke| cast.draw(stroke, 0..0));
        start.bodies.iter().for_each(|body| cast.enter(body, 0..0));
        cast
    }

    pub fn play(&mut self, turn: &Turn, [before, after]: [&Appearance; 2], beat: &Beat) {
        let (frame, fade) = (self.frame, || beat.fade.clone());
        for (index, (old, new)) in before.grounds.iter().zip(&after.grounds).enumerate() {
            if old != new {
                let cell = (index / after.cols, index % after.cols);
                self.swap(Part::Tile(cell), fade(), || figures::cell(frame, new, cell));
            }
        }
        let is_in =
            |appearance: &Appearance, stroke| appearance.strokes.binary_search(stroke).is_ok();
        for stroke in before.strokes.iter().filter(|stroke| !is_in(after, stroke)) {
            self.dismiss(Part::Stroke(*stroke), fade());
        }
        for stroke in after.strokes.iter().filter(|stroke| !is_in(before, stroke)) {
            self.draw(*stroke, fade());
        }
        let routes = turn.before.routes(&turn.played);
        let mut arrivals: BTreeMap<_, _> = after.bodies.iter().map(|it| (it.id, it)).collect();
        for body in &before.bodies {
            let route = routes.get(&body.id).map_or(&[][..], Vec::as_slice);
            self.glide(body, &legs(&turn.before, body.cells[0], route), &beat.glide);
            let end = *route.last().unwrap_or(&body.cells[0]);
            match arrivals.get(&body.id) {
                Some(next) if next.is_like(body) && next.cells[0] == end => {
                    _ = arrivals.remove(&body.id)
                }
                _ => self.dismiss(Part::Piece(body.depth()), fade()),
            }
        }
        arrivals.values().for_each(|body| self.enter(body, fade()));
    }

    fn glide(&mut self, body: &Body, legs: &[Leg], during: &Range<Time>) {
        let Some(&sprite) = self.on_stage.get(&Part::Piece(body.depth())) else { return };
        let (frame, sprite) = (self.frame, &mut self.sprites[sprite].1);
        let home = sprite.last_pose();
        let time =
            |halves: usize| during.start + (during.len() * halves / (2 * legs.len())) as Time;
        for (nth, leg) in legs.iter().enumerate() {
            let (x, y) = frame.shift(between(body.cells[0], leg.to));
            let (start, half, end) = (time(2 * nth), time(2 * nth + 1), time(2 * nth + 2));
            let (from, to) = (sprite.last_pose(), Pose { x: home.x + x, y: home.y + y, ..home });
            // It fades as it goes out at one edge, and comes in at the other.
            if let Some((x, y)) = leg.leap.map(|way| frame.shift(way)) {
                let beside = |pose: Pose, share: f32| Pose {
                    x: pose.x + share * x,
                    y: pose.y + share * y,
                    opacity: 0.0,
                };
                sprite.change(start..half, beside(from, 0.5));
                sprite.change(half..half, beside(to, -0.5));
            }
            sprite.change(if leg.leap.is_some() { half } else { start }..end, to);
        }
        self.weight += 2 * legs.len();
    }

    fn enter(&mut self, body: &Body, during: Range<Time>) {
        let frame = self.frame;
        self.swap(Part::Piece(body.depth()), during, || figures::piece(frame, body));
    }

    fn draw(&mut self, stroke: Stroke, during: Range<Time>) {
        let frame = self.frame;
        self.swap(Part::Stroke(stroke), during, || vec![figures::stroke(frame, stroke)]);
    }

    /// Gives a part a new look.
    pub fn swap(&mut self, part: Part, during: Range<Time>, figures: impl FnOnce() -> Vec<Figure>) {
        if self.weight > self.most {
            return;
        }
        // A tile stays until the new one covers it, or the backdrop would show through both.
        self.dismiss(
            part,
            if matches!(part, Part::Tile(_)) { during.end..during.end } else { during.clone() },
        );
        let mut sprite =
            Sprite::new(figures(), if during.end == 0 { Pose::SHOWN } else { Pose::HIDDEN });
        sprite.change(during, Pose::SHOWN);
        self.weight += sprite.figures.iter().map(Figure::weight).sum::<usize>();
        self.on_stage.insert(part, self.sprites.len());
        self.sprites.push((part, sprite));
    }

    fn dismiss(&mut self, part: Part, during: Range<Time>) {
        if let Some(old) = self.on_stage.remove(&part) {
            let sprite = &mut self.sprites[old].1;
            sprite.change(during, Pose { opacity: 0.0, ..sprite.last_pose() });
        }
    }

    pub fn back_to_front(mut self) -> Vec<Sprite> {
        self.sprites.sort_by_key(|(part, _)| *part);
        self.sprites
            .into_iter()
            .map(|(_, sprite)| sprite)
            .filter(|sprite| !sprite.figures.is_empty())
            .collect()
    }
}

/// A straight part of a route, or a [`leap`].
#[derive(Clone, Copy)]
struct Leg {
    to: Cell,
    leap: Option<Direction>,
}

fn legs(position: &Position, from: Cell, route: &[Cell]) -> Vec<Leg> {
    let steps = std::iter::once(&from).chain(route).zip(route).map(|(&from, &to)| {
        ((to.0.cmp(&from.0), to.1.cmp(&from.1)), Leg { to, leap: leap(position, from, to) })
    });
    let steps: Vec<_> = steps.collect();
    let runs = steps.chunk_by(|(heading, one), (next_heading, next)| {
        heading == next_heading && one.leap.or(next.leap).is_none()
    });
    let legs: Vec<_> = runs.map(|run| run[run.len() - 1].1).collect();
    if legs.len() <= MAX_LEGS {
        return legs;
    }
    let leap = legs.iter().any(|leg| leg.leap.is_some()).then_some((0, 0));
    vec![Leg { leap, ..legs[legs.len() - 1] }]
}
