//! A level on the easel, and the edits that strokes make.

use puzzle_run::workbench::animation::{Board, Frame, Svg, swatch};
use puzzle_run::workbench::draw::{self, Axis, Easel};
use puzzle_run::workbench::grid::{Direction, Tiling};
use puzzle_run::workbench::render::stylist::Stylist;
use puzzle_run::{Glyph, Role};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::spec::Spec;
use crate::{Failure, Reply};

const MAX_BRUSHES: usize = 200;
/// A brush is pictured by trying it on the level. This many cells are set up for that in all.
const CELLS_FOR_SWATCHES: usize = 50_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stroke {
    Paint {
        cell: usize,
        glyph: String,
    },
    Wall {
        cell: usize,
        side: Direction,
    },
    /// The axis is 0 for layers, 1 for rows and 2 for columns.
    Resize {
        axis: usize,
        grows: bool,
    },
}

pub fn easel(spec: &Spec, level: usize) -> Reply {
    let puzzle = spec.puzzle()?;
    let (easel, stylist) = (Easel::new(&spec.document, puzzle, level)?, Stylist::new(puzzle));
    let (grid, sides) = (easel.grid, easel.sides());
    // A level that faults as it is set up must be drawn too, so that it can be mended.
    let board = spec.position(level, &[]).and_then(|start| Ok(Board::of(&stylist, &start)?));
    let fault = board.as_ref().err().map(|Failure(message)| message.clone());
    let (row, col) = easel.pictured(grid.area() - 1);
    let is_hex = matches!(grid.tiling, Tiling::Hexagons { .. });
    let board = board.unwrap_or_else(|_| Board::blank(Frame::new(row + 1, col + 1, is_hex)));

    let indexes = || (0..grid.area()).filter(|&index| grid.is_cell(index));
    let cells = indexes().map(|index| {
        let glyph = easel.sketch.cells.get(index).map(ToString::to_string);
        let place = grid.cell(index);
        json!({ "index": index, "place": place, "at": board.frame.middle(easel.pictured(index)), "glyph": glyph })
    });
    let picture = |glyph: &Glyph| {
        let drawn = |index: usize| easel.sketch.cells.get(index).map(|&it| easel.legend.glyph(it));
        let is_free = |&index: &usize| drawn(index).is_none_or(|it| it.role == Role::Ground);
        let is_tile =
            |&index: &usize| !matches!(drawn(index).map(|it| it.role), Some(Role::Piece { .. }));
        let index = indexes().find(|&index| drawn(index) == Some(glyph));
        let index =
            index.or_else(|| indexes().find(is_free)).or_else(|| indexes().find(is_tile))?;
        let sketches = easel.paintings(index, glyph.symbol);
        let level = sketches.iter().find_map(|sketch| puzzle.level(sketch).ok())?;
        let appearance = stylist.describe(&spec.start(puzzle, &level).ok()?);
        Some(Svg(&swatch(&appearance, easel.pictured(index))).to_string())
    };
    let brushes = easel.legend.glyphs.iter().take(MAX_BRUSHES).enumerate().map(|(nth, glyph)| {
        let svg = Some(glyph).filter(|_| nth * grid.area() < CELLS_FOR_SWATCHES).and_then(picture);
        json!({ "glyph": glyph.symbol.to_string(), "kind": glyph.kind, "svg": svg })
    });
    Ok(json!({
        "svg": Svg(&board.scene).to_string(),
        "side": board.frame.side,
        "hexagons": is_hex,
        "cells": cells.collect::<Value>(),
        "brushes": brushes.collect::<Value>(),
        "sides": sides,
        "hasLayers": easel.sketch.layers > 0,
        "hasWalls": puzzle.has_thin_walls(),
        "fault": fault,
    }))
}

pub fn draw(spec: &Spec, level: usize, stroke: Stroke) -> Reply {
    let easel = Easel::new(&spec.document, spec.puzzle()?, level)?;
    let edits = match stroke {
        Stroke::Paint { cell, glyph } => {
            let brush = easel.legend.glyphs.iter().find(|it| it.symbol.to_string() == glyph);
            easel.paint(cell, brush.ok_or(Failure(format!("`{glyph}` is no glyph")))?.symbol)
        }
        Stroke::Wall { cell, side } => easel.toggle_wall(cell, side),
        Stroke::Resize { axis, grows } => {
            easel.resize([Axis::Layers, Axis::Rows, Axis::Cols][axis % 3], grows)
        }
    };
    Ok(spec.edits(&edits?))
}

/// The declaration of one more level.
pub fn new_level(spec: &Spec, model: usize) -> Reply {
    let puzzle = spec.puzzle()?;
    let name = format!("Level {}", puzzle.levels().len() + 1);
    Ok(puzzle.declare_level(&draw::new_level(puzzle, model), &name, None).into())
}
