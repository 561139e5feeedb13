//! Boards as SVG, and animations as files.

use puzzle_run::workbench::animation::{Board, Svg, stage, write_gif};
use puzzle_run::workbench::grid::Grid;
use puzzle_run::workbench::render::stylist::Stylist;
use puzzle_run::workbench::replay::turns;
use puzzle_run::{Level, Position, Puzzle};
use serde_json::{Value, json};

use crate::spec::Spec;
use crate::{Failure, Reply, host};

/// The most values that are listed beside a board.
const MAX_VALUES: usize = 40;
/// The most cells that are spelt out, or that make a good cover.
pub const FEW_CELLS: usize = 400;

/// A board that shows, or ends at, a position.
pub fn describe(board: &Board, position: &Position) -> Value {
    let grid = Grid::from(position);
    let line = |row| (0..grid.cols).map(|col| position.glyph(row, col)).collect::<String>();
    let rows = (0..grid.rows).filter(|_| grid.area() <= FEW_CELLS).map(line);
    let values = || position.shown_values().map(|(name, value)| [name, value]);
    let words = rows.chain(values().take(board.values).map(|pair| pair.join(" = ")));
    json!({
        "svg": Svg(&board.scene).to_string(),
        "words": words.collect::<Vec<_>>().join("\n"),
        "values": values().skip(board.values).take(MAX_VALUES).collect::<Vec<_>>(),
        "warning": board.scene.warning.as_ref().map(|it| it.message()),
    })
}

/// The position after some choices, or with `moving`, the last of them being played.
pub fn after(spec: &Spec, level: usize, choices: &[usize], moving: bool) -> Reply {
    let stylist = Stylist::new(spec.puzzle()?);
    let (earlier, last) = choices.split_at(choices.len().saturating_sub(moving.into()));
    let position = spec.position(level, earlier)?;
    Ok(match turns(&position, last).next() {
        Some(turn) => describe(&Board::of_turn(&stylist, &turn)?, &turn.after),
        None => describe(&Board::of(&stylist, &position)?, &position),
    })
}

pub fn of_level(spec: &Spec, puzzle: &Puzzle, level: &Level) -> Result<String, Failure> {
    let board = Board::of(&Stylist::new(puzzle), &spec.start(puzzle, level)?)?;
    Ok(Svg(&board.scene).to_string())
}

/// The spec's title, and the picture of a level that has much to show.
pub fn cover(spec: &Spec) -> Reply {
    let puzzle = spec.puzzle()?;
    let size = |level: &&Level| Some(level.rows() * level.cols()).filter(|&it| it <= FEW_CELLS);
    let level = puzzle.levels().iter().rev().max_by_key(size);
    let svg = level.and_then(|level| of_level(spec, puzzle, level).ok());
    Ok(json!({ "title": puzzle.title(), "svg": svg }))
}

pub fn export(spec: &Spec, level: usize, choices: &[usize], is_gif: bool) -> Reply {
    host::allow(None);
    let start = spec.position(level, &[])?;
    let scene = stage(spec.puzzle()?, spec.level(level)?, &start, choices)?;
    start.check_limits()?;
    let mut file = Vec::new();
    if is_gif {
        let before_frame = |done, all| {
            if host::is_report_due() {
                host::tell(json!({ "status": format!("frame {done} of {all}") }));
            }
            Ok(())
        };
        write_gif(&scene, &mut file, before_frame).map_err(|error| Failure(error.to_string()))?;
    } else {
        file = Svg(&scene).to_string().into_bytes();
    }
    host::attach(&file);
    Ok(Value::Null)
}
