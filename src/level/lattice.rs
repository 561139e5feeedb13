//! What pictures of hexagons and of layers need beyond a rectangle of glyphs.

use super::Board;
use super::legend::Legend;
use super::lines::{Slice, trim_end};
use super::mistake::Mistake;
use super::picture::Picture;
use crate::diagnostic::Span;
use crate::geometry::MAX_LAYERS;

/// Stands between layers that are drawn side by side.
pub const BAR: char = '|';

/// Whether the first hexagon is in column 1. `place` finds the text at a row and a column.
pub fn hexagons_are_odd(
    legend: &Legend,
    board: &Board,
    place: impl Fn(usize, usize) -> Span,
) -> Result<bool, Mistake> {
    let drawn =
        (0..board.glyphs.len()).filter(|&index| Some(board.glyphs[index]) != legend.space());
    let mut drawn = drawn.map(|index| (index / board.cols, index % board.cols));
    let Some(first) = drawn.next() else { return Ok(false) };
    let is_odd = |(row, col): (usize, usize)| (row + col) % 2 == 1;
    match drawn.find(|&other| is_odd(other) != is_odd(first)) {
        Some((row, col)) => {
            Err(Mistake::OffLattice { cell: place(row, col), first: place(first.0, first.1) })
        }
        None => Ok(is_odd(first)),
    }
}

/// Reads layers that stand side by side with a bar between, or under each other with a blank line.
pub fn read_layers(picture: &Picture) -> Result<Board, Mistake> {
    let Picture { legend, text, header, .. } = *picture;
    let mut layers: Vec<Vec<Span>> = Vec::new();
    for lines in picture.lines.split(|line| line.is_blank() && legend.space().is_none()) {
        let first = layers.len();
        for (row, &line) in lines.iter().enumerate() {
            let mut start = 0;
            for (nth, part) in line.of(text).split(BAR).enumerate().take(MAX_LAYERS + 1) {
                if row == 0 {
                    layers.push(Vec::new());
                }
                let layer =
                    layers.get_mut(first + nth).ok_or(Mistake::UnevenLayers { row: line })?;
                layer.push(trim_end(text, line.part(start, part.len())));
                start += part.len() + BAR.len_utf8();
            }
            if layers[layers.len() - 1].len() != row + 1 {
                return Err(Mistake::UnevenLayers { row: line });
            }
        }
    }
    if let Some(other) = layers.iter().find(|layer| layer.len() != layers[0].len()) {
        return Err(Mistake::UnevenLayers { row: other[other.len() - 1] });
    }
    if !(1..=MAX_LAYERS).contains(&layers.len()) {
        return Err(Mistake::LayerCount { header });
    }
    let rows = picture.rows.map(|rows| rows * layers.len());
    Picture { lines: &layers.concat(), rows, ..*picture }.read_stack(layers.len())
}
