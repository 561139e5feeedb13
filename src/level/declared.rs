//! The levels that a spec declares.

use std::sync::Arc;

use super::legend::Legend;
use super::lines::{Slice, trim_end};
use super::mistake::Mistake;
use super::picture::{self, Picture};
use super::{Board, Contents, Level};
use crate::diagnostic::{Diagnostic, Span};
use crate::geometry::MAX_LAYERS;
use crate::ir::{Lattice, LevelDecl};

/// A wrong glyph in the spec spoils every picture, and so many messages would hide one another.
const MAX_MISTAKES: usize = 20;

/// Reads each `level` of a spec, in order, and adds those that are unsound to `problems`.
pub fn read_declared(legend: &Legend, problems: &mut Vec<Diagnostic>) -> Vec<Level> {
    let spec = legend.spec;
    let (mut line, mut counted) = (1, 0);
    let mut levels = Vec::new();
    for (declared, number) in legend.rules.levels.iter().zip(1..) {
        let file = spec.file_at(declared.span.start);
        if !(file.span.start..=declared.span.start).contains(&counted) {
            (line, counted) = (file.first_line, file.span.start);
        }
        line += spec.text[counted..declared.span.start].matches('\n').count();
        counted = declared.span.start;
        let pictures = board(legend, declared).and_then(|board| {
            let goal = declared.goal.map(|picture| {
                goal(legend, picture, trim_end(&spec.text, declared.span), Some(&board))
            });
            Ok((goal.transpose()?, board))
        });
        match pictures {
            Ok((goal, board)) => levels.push(Level(Box::new(Contents {
                name: declared.name.clone(),
                number,
                origin: (file.name.as_str().into(), line),
                params: declared.params.clone(),
                data: declared.data.clone(),
                goal,
                expect: declared.expect,
                expected_output: declared.expected_output.as_deref().map(Box::from),
                board,
            }))),
            Err(_) if number - levels.len() > MAX_MISTAKES => break,
            Err(mistake) => problems.push(mistake.report(legend, spec)),
        }
    }
    levels
}

/// The goal for levels that have none of their own.
pub fn read_common_goal(legend: &Legend) -> Result<Option<Arc<Board>>, Diagnostic> {
    let picture = legend.rules.goal.and_then(|goal| goal.picture);
    let read =
        picture.map(|picture| goal(legend, picture, Span { end: picture.start, ..picture }, None));
    read.transpose().map_err(|mistake| mistake.report(legend, legend.spec))
}

fn goal(
    legend: &Legend,
    picture: Span,
    header: Span,
    board: Option<&Board>,
) -> Result<Arc<Board>, Mistake> {
    legend.rules.goal.ok_or(Mistake::UnusedGoal { header })?;
    Picture::read_goal(legend, &legend.spec.text, &lines(legend, picture)?, header, board)
}

/// The warning for a spec that declares no level.
pub fn none_declared(legend: &Legend) -> Diagnostic {
    Mistake::NoDeclaredLevels.report(legend, legend.spec)
}

fn board(legend: &Legend, declared: &LevelDecl) -> Result<Board, Mistake> {
    let text = &legend.spec.text;
    let header = trim_end(text, declared.span);
    let side = |length: Option<i64>| length.map(|n| picture::side(n, header)).transpose();
    let (rows, cols) = (side(declared.rows)?, side(declared.cols)?);
    match (declared.picture, rows, cols) {
        (None, None, None) if legend.rules.tiles.is_empty() || legend.rules.sides.is_some() => {
            Ok(Board::default())
        }
        _ if legend.rules.tiles.is_empty() => Err(Mistake::BoardWithoutTiles { header }),
        (None, Some(rows), Some(cols)) => {
            let layers = declared.layers.map_or(Some(0), |layers| {
                usize::try_from(layers).ok().filter(|layers| (1..=MAX_LAYERS).contains(layers))
            });
            let layers = layers.ok_or(Mistake::LayerCount { header })?;
            Ok(Board { layers, ..picture::blank(legend, rows * layers.max(1), cols, header)? })
        }
        (None, ..) => Err(Mistake::NoPicture { header }),
        (Some(picture), ..) => {
            let lines = lines(legend, picture)?;
            if lines.iter().all(|line| line.is_blank())
                && (lines.is_empty() || legend.space().is_none())
            {
                return Err(Mistake::NoPicture { header });
            }
            Picture { legend, text, lines: &lines, rows, cols, header }.read()
        }
    }
}

/// The lines between those of the quotes, less the indent of the closing one.
fn lines(legend: &Legend, picture: Span) -> Result<Vec<Span>, Mistake> {
    let text = &legend.spec.text;
    let mut start = picture.start;
    let mut lines: Vec<Span> = (picture.of(text).split('\n'))
        .map(|line| {
            let span = Span { start, end: start + line.len() };
            start = span.end + 1;
            span
        })
        .collect();
    let closing = lines.pop().unwrap_or(picture);
    let rows = lines.into_iter().skip(1).map(|line| trim_end(text, line));
    if legend.space().is_none() {
        // Here an indent means nothing, and a blank line cannot be a row. It parts layers.
        return Ok(rows
            .filter(|row| !row.is_blank() || legend.rules.lattice == Lattice::Layers)
            .collect());
    }
    let margin = closing.of(text);
    rows.map(|row| match row.is_blank() || row.of(text).starts_with(margin) {
        true => Ok(row.after(margin.len())),
        false => Err(Mistake::LeftOfQuotes { row, closing }),
    })
    .collect()
}
