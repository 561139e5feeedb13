//! An animation as data: figures that glide and fade. It knows nothing of puzzles or file formats.

use std::ops::Range;

use crate::Diagnostic;
use crate::workbench::render::palette::Rgb;

/// A moment or a duration in hundredths of a second, which is all that GIF can express.
pub type Time = u32;

/// A picture that changes. Lengths are in pixels.
pub struct Scene {
    pub title: String,
    pub width: u16,
    pub height: u16,
    pub duration: Time,
    /// Whether it starts again after that time.
    pub repeats: bool,
    /// What lies behind every sprite and never changes. It covers the whole picture.
    pub backdrop: Vec<Figure>,
    /// From back to front.
    pub sprites: Vec<Sprite>,
    /// The stretches, in order, outside which nothing changes.
    pub transitions: Vec<Range<Time>>,
    /// Why something that was asked for is not in the picture.
    pub warning: Option<Diagnostic>,
}

pub enum Figure {
    /// The union of some boxes.
    Boxes(Vec<RoundedBox>, Rgb),
    Polygons(Vec<Vec<Point>>, Rgb),
    /// Lines of one width, with round ends and corners.
    Lines(Vec<Vec<Point>>, f32, Rgb),
    Text(Text),
}

impl Figure {
    /// How many boxes, points and texts it takes.
    pub fn weight(&self) -> usize {
        match self {
            Self::Boxes(boxes, _) => 1 + boxes.len(),
            Self::Polygons(parts, _) | Self::Lines(parts, ..) => {
                parts.iter().map(|points| 1 + points.len()).sum()
            }
            Self::Text(_) => 2,
        }
    }
}

/// How far to the right, and how far down.
pub type Point = (f32, f32);

#[derive(Clone, Copy)]
pub struct RoundedBox {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
    pub radius: f32,
}

impl RoundedBox {
    pub fn between((x, y): Point, (other_x, other_y): Point) -> Self {
        let (width, height) = ((other_x - x).abs(), (other_y - y).abs());
        Self { x: x.min(other_x), y: y.min(other_y), width, height, radius: 0.0 }
    }
    /// The box with every side moved inwards, as round as it can be up to `radius`.
    pub fn inset(self, by: f32, radius: f32) -> Self {
        let (width, height) = (self.width - 2.0 * by, self.height - 2.0 * by);
        let radius = radius.min(width.min(height) / 2.0);
        Self { x: self.x + by, y: self.y + by, width, height, radius }
    }
}

/// One line of bold text, free of control characters.
pub struct Text {
    pub text: String,
    pub x: f32,
    /// The middle of a capital letter.
    pub y: f32,
    pub size: f32,
    pub anchor: Anchor,
    pub color: Rgb,
}

impl Text {
    pub fn baseline(&self) -> f32 {
        self.y + 0.36 * self.size
    }
}

/// The part of a text that lies at its `x`.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// How far a sprite is shifted, and how opaque it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub x: f32,
    pub y: f32,
    pub opacity: f32,
}

impl Pose {
    pub const SHOWN: Self = Self { x: 0.0, y: 0.0, opacity: 1.0 };
    pub const HIDDEN: Self = Self { opacity: 0.0, ..Self::SHOWN };
}

/// Figures that move together.
pub struct Sprite {
    pub figures: Vec<Figure>,
    /// In order of time, the first at 0. The sprite eases from each pose to the next.
    keys: Vec<(Time, Pose)>,
}

impl Sprite {
    pub fn new(figures: Vec<Figure>, pose: Pose) -> Self {
        Self { figures, keys: vec![(0, pose)] }
    }

    pub fn keys(&self) -> &[(Time, Pose)] {
        &self.keys
    }

    pub fn last_pose(&self) -> Pose {
        self.keys[self.keys.len() - 1].1
    }

    /// The first and the last moment at which it may be seen.
    pub fn lifetime(&self) -> (Time, Time) {
        let is_seen = |(_, pose): &(Time, Pose)| pose.opacity > 0.0;
        let first = self.keys.iter().position(is_seen).unwrap_or(0);
        let last = self.keys.iter().rposition(is_seen).unwrap_or(0);
        (
            self.keys[first.saturating_sub(1)].0,
            self.keys.get(last + 1).map_or(Time::MAX, |key| key.0),
        )
    }

    /// Adds a change of pose, which must not begin before the last one ends.
    pub fn change(&mut self, during: Range<Time>, pose: Pose) {
        let last = self.last_pose();
        if last != pose {
            self.keys.extend([(during.start, last), (during.end, pose)]);
        }
    }

    pub fn pose_at(&self, time: Time) -> Pose {
        let next = self.keys.partition_point(|&(key, _)| key <= time);
        let (start, from) = self.keys[next - 1];
        let Some(&(end, to)) = self.keys.get(next) else { return from };
        let share = (time - start) as f32 / (end - start) as f32;
        let eased = share * share * (3.0 - 2.0 * share);
        let mix = |from: f32, to: f32| from + (to - from) * eased;
        Pose { x: mix(from.x, to.x), y: mix(from.y, to.y), opacity: mix(from.opacity, to.opacity) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sprite_rests_between_its_changes() {
        let mut sprite = Sprite::new(Vec::new(), Pose::SHOWN);
        sprite.change(10..20, Pose { x: 8.0, ..Pose::SHOWN });
        sprite.change(30..30, Pose::HIDDEN);
        let xs = [0, 10, 15, 20, 29].map(|time| sprite.pose_at(time).x);
        assert_eq!(xs, [0.0, 0.0, 4.0, 8.0, 8.0]);
        assert_eq!(sprite.pose_at(30), Pose::HIDDEN);
    }
}
