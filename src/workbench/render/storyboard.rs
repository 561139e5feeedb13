//! The positions along a path, side by side.

use std::collections::HashMap;

use unicode_width::UnicodeWidthStr;

use super::board::{Drawing, Painter};
use super::ink::{CAUTION, FAINT, Ink, NOTE};
use crate::{Position, Puzzle, printable};

const MARGIN: &str = "  ";
const GUTTER: &str = "   ";
/// The most vars and fields that stand under one board.
const MAX_VALUES: usize = 16;

/// Bands of boards, each as wide as fits in `width`. `labels` are the moves between the positions.
pub fn draw<'a>(
    puzzle: &Puzzle,
    positions: &'a [Position],
    labels: &'a [String],
    ink: Ink,
    width: usize,
) -> impl Iterator<Item = String> + use<'a> {
    let (painter, mut has_warned) = (Painter::new(puzzle, ink), false);
    let mut frames = (positions.iter().enumerate())
        .map(move |(number, position)| {
            let mut frame = Drawing::default();
            match number.checked_sub(1) {
                None => frame.push("start", |text| ink.paint(FAINT, text)),
                Some(last) => {
                    frame.push(&format!("{number}. {}", labels[last]), |text| ink.paint(NOTE, text))
                }
            }
            frame.append(painter.draw(position));
            for line in value_lines(position, &positions[number.saturating_sub(1)]) {
                frame.push(&line, |line| painter.value_line(line));
            }
            if let Some(trouble) = painter.trouble().filter(|_| !has_warned) {
                frame.push(&trouble.to_string(), |text| ink.paint(CAUTION, text));
                has_warned = true;
            }
            frame
        })
        .peekable();
    std::iter::from_fn(move || {
        let mut band = vec![frames.next()?];
        let mut used = MARGIN.len() + band[0].width;
        while let Some(frame) = frames.next_if(|frame| used + GUTTER.len() + frame.width <= width) {
            used += GUTTER.len() + frame.width;
            band.push(frame);
        }
        Some(side_by_side(&band))
    })
}

/// The vars and fields that a move changed or, where they are what there is to see, all of them.
fn value_lines(position: &Position, before: &Position) -> Vec<String> {
    let mut lines: Vec<_> = assignments(position).collect();
    if !position.is_played_in_values() {
        let mut old = HashMap::<String, isize>::new();
        assignments(before).for_each(|line| *old.entry(line).or_default() += 1);
        lines.retain(|line| {
            old.get_mut(line).is_none_or(|left| {
                *left -= 1;
                *left < 0
            })
        });
    }
    lines.dedup();
    if lines.len() > MAX_VALUES {
        let hidden = lines.drain(MAX_VALUES - 1..).count();
        lines.push(format!("and {hidden} more"));
    }
    lines
}

/// A piece's place is left out of the names of its fields, so that moving it changes none of them.
fn assignments(position: &Position) -> impl Iterator<Item = String> {
    position.shown_values().map(|(name, value)| {
        let parts = name.rsplit_once('.').and_then(|(piece, field)| {
            let (glyph, place) = piece.rsplit_once('@')?;
            place.contains(':').then_some((glyph, field))
        });
        match parts {
            Some((glyph, field)) => format!("{glyph}.{field} = {value}"),
            None => format!("{name} = {value}"),
        }
    })
}

fn side_by_side(frames: &[Drawing]) -> String {
    let height = frames.iter().map(|frame| frame.lines.len()).max().unwrap_or(0);
    let mut text = String::from("\n");
    for index in 0..height {
        let part =
            |frame: &Drawing| frame.lines.get(index).cloned().unwrap_or(" ".repeat(frame.width));
        let line = MARGIN.to_owned() + &frames.iter().map(part).collect::<Vec<_>>().join(GUTTER);
        text.extend([line.trim_end(), "\n"]);
    }
    text
}

impl Drawing {
    /// Adds a line of a user's text below.
    fn push(&mut self, text: &str, paint: impl Fn(&str) -> String) {
        let text = printable(text);
        self.append(Self { lines: vec![paint(&text)], width: text.width() });
    }

    fn append(&mut self, mut below: Self) {
        let width = self.width.max(below.width);
        for part in [&mut *self, &mut below] {
            let padding = " ".repeat(width - part.width);
            part.lines.iter_mut().for_each(|line| *line += &padding);
        }
        self.lines.append(&mut below.lines);
        self.width = width;
    }
}
