//! The levels that a spec declares.

use super::legend::Legend;
use super::lines::{Slice, trim_end};
use super::mistake::Mistake;
use super::picture::{self, Picture};
use super::{Board, Level};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::LevelDecl;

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
        match board(legend, declared) {
            Ok(board) => levels.push(Level {
                name: declared.name.clone(),
                number,
                origin: (file.name.as_str().into(), line),
                params: declared.params.clone(),
                expect: declared.expect,
                board,
            }),
            Err(_) if number - levels.len() > MAX_MISTAKES => break,
            Err(mistake) => problems.push(mistake.report(legend, spec)),
        }
    }
    levels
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
        (None, None, None) if legend.rules.tiles.is_empty() => Ok(Board::default()),
        _ if legend.rules.tiles.is_empty() => Err(Mistake::BoardWithoutTiles { header }),
        (None, Some(rows), Some(cols)) => picture::blank(legend, rows, cols, header),
        (None, ..) => Err(Mistake::NoPicture { header }),
        (Some(picture), ..) => {
            let lines = lines(legend, picture)?;
            if lines.is_empty() {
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
        // Here an indent means nothing, and a blank line cannot be a row.
        return Ok(rows.filter(|row| !row.is_blank()).collect());
    }
    let margin = closing.of(text);
    rows.map(|row| match row.is_blank() || row.of(text).starts_with(margin) {
        true => Ok(row.after(margin.len())),
        false => Err(Mistake::LeftOfQuotes { row, closing }),
    })
    .collect()
}
