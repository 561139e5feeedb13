//! What stands around the board: the title, the vars that change, and the caption of each move.

use super::font;
use super::scene::{Anchor, Figure, RoundedBox, Text};
use crate::workbench::render::palette::{FLOOR, Rgb, WALL, members};
use crate::{Position, printable};

pub const LINE_HEIGHT: f32 = 28.0;
const TEXT_SIZE: f32 = 15.0;
const SMALLEST_TEXT: f32 = 9.0;
const MAX_GAUGES: usize = 16;
/// The width of a list's member, and the least that it may shrink to.
const CHIP: f32 = 26.0;
const SMALLEST_CHIP: f32 = 14.0;
const BAR: Rgb = Rgb(0x2f, 0x6f, 0xde);
pub const FAINT: Rgb = Rgb(0x80, 0x85, 0x8d);

/// The stretch of one line of the picture that some text may fill.
#[derive(Clone, Copy)]
pub struct Line {
    pub left: f32,
    pub width: f32,
    pub middle: f32,
}

impl Line {
    /// The part from one share of the width to another.
    pub fn part(self, from: f32, to: f32) -> Self {
        Self { left: self.left + from * self.width, width: (to - from) * self.width, ..self }
    }

    pub fn below(self, lines: usize) -> Self {
        Self { middle: self.middle + lines as f32 * LINE_HEIGHT, ..self }
    }

    /// Text that is too long is made smaller, and then cut short.
    pub fn text(self, text: &str, anchor: Anchor, color: Rgb) -> Figure {
        let mut text = printable(text).into_owned();
        let size = (self.width / font::width(&text)).clamp(SMALLEST_TEXT, TEXT_SIZE);
        if size * font::width(&text) > self.width + 1.0 {
            let mut room = self.width / size - font::width("…");
            let fits = |character: &char| {
                room -= font::width(&character.to_string());
                room >= 0.0
            };
            text = text.chars().take_while(fits).chain(['…']).collect();
        }
        let x = match anchor {
            Anchor::Start => self.left,
            Anchor::Middle => self.left + self.width / 2.0,
            Anchor::End => self.left + self.width,
        };
        Figure::Text(Text { text, x, y: self.middle, size, anchor, color })
    }

    fn bar(self, height: f32, color: Rgb) -> Figure {
        let (x, y) = (self.left, self.middle - height / 2.0);
        let bar = RoundedBox { x, y, width: self.width, height, radius: 0.0 };
        Figure::Boxes(vec![bar.inset(0.0, 4.0)], color)
    }

    /// The members of a list side by side, if there is room for them.
    fn chips(self, members: Vec<(&str, Rgb)>) -> Option<Vec<Figure>> {
        let pitch = (self.width / members.len().max(1) as f32).min(CHIP).floor();
        let chips = members.into_iter().enumerate().flat_map(|(nth, (text, color))| {
            let chip = Self { left: self.left + nth as f32 * pitch, width: pitch - 2.0, ..self };
            [chip.bar(CHIP - 4.0, color), chip.text(text, Anchor::Middle, color.text())]
        });
        let track = self.bar(CHIP - 4.0, FLOOR);
        (pitch >= SMALLEST_CHIP).then(|| [track].into_iter().chain(chips).collect())
    }
}

/// A var or a field that has a line of its own.
pub struct Gauge {
    name: String,
    /// Its value at the start and after each move.
    pub values: Vec<String>,
}

impl Gauge {
    /// The first few values that last through the whole path and change along it. Where they are
    /// what there is to see, they need not change.
    pub fn all(start: &Position, later: impl Iterator<Item = Position>) -> Vec<Self> {
        const MAX_WATCHED: usize = 256;
        let first = start.shown_values().take(MAX_WATCHED);
        let mut gauges: Vec<_> =
            first.map(|(name, value)| Self { name, values: vec![value] }).collect();
        let names: foldhash::HashSet<_> = gauges.iter().map(|gauge| gauge.name.clone()).collect();
        for position in later.take(if gauges.is_empty() { 0 } else { usize::MAX }) {
            let mut values: foldhash::HashMap<_, _> =
                position.shown_values().filter(|(name, _)| names.contains(name)).collect();
            gauges.retain_mut(|gauge| {
                values.remove(&gauge.name).map(|value| gauge.values.push(value)).is_some()
            });
        }
        if !start.is_played_in_values() || gauges.len() > MAX_GAUGES {
            gauges.retain(|gauge| gauge.values.iter().any(|value| *value != gauge.values[0]));
        }
        gauges.truncate(MAX_GAUGES);
        gauges
    }

    /// The greatest number that any of them shows, which fills a bar.
    pub fn scale(gauges: &[Self]) -> u64 {
        gauges
            .iter()
            .flat_map(|gauge| &gauge.values)
            .flat_map(|value| value.parse())
            .fold(1, u64::max)
    }

    pub fn name(&self, line: Line) -> Figure {
        line.part(0.0, 0.4).text(&self.name, Anchor::Start, FAINT)
    }

    /// A value, with a bar if it is a count, or as chips if it is a list of numbers.
    pub fn reading(value: &str, scale: u64, line: Line) -> Vec<Figure> {
        let Ok(number) = value.parse::<u64>() else {
            let rest = line.part(0.42, 1.0);
            let chips = members(value).and_then(|members| rest.chips(members));
            return chips.unwrap_or_else(|| vec![rest.text(value, Anchor::End, WALL)]);
        };
        let track = line.part(0.42, 0.86);
        let filled = track.part(0.0, number as f32 / scale as f32);
        vec![
            track.bar(14.0, FLOOR),
            filled.bar(14.0, BAR),
            line.part(0.88, 1.0).text(value, Anchor::End, WALL),
        ]
    }
}
