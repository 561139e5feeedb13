//! Makes a level as small and as bare as it can be while something stays true of it.

use super::{Legend, lists};
use crate::workbench::grid::{Cell, Grid};
use crate::{Sketch, Symbol};

/// Past this side, there are too many pairs of a row and a column to try.
const LARGEST_SQUARE: usize = 32;

/// Applies simplifications that `holds` accepts until none is left, or it gives no answer.
pub fn shrink(
    mut sketch: Sketch,
    legend: &Legend,
    mut holds: impl FnMut(&Sketch) -> Option<bool>,
) -> Sketch {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let mut edits = edits(&sketch, legend);
        // Going on from the same place, rather than from the top, keeps large boards quick.
        let mut next = 0;
        while let Some(edit) = edits.get(next) {
            let simpler = edit.apply(&sketch, legend);
            let accepted = if simpler == sketch { Some(false) } else { holds(&simpler) };
            let Some(accepted) = accepted else { return sketch };
            if accepted {
                (sketch, changed) = (simpler, true);
                edits = self::edits(&sketch, legend);
            } else {
                next += 1;
            }
        }
    }
    sketch
}

enum Edit {
    /// Of each layer.
    DropRow(usize),
    DropColumn(usize),
    /// Both at once, for a puzzle whose boards must stay square.
    DropBoth(Cell),
    /// Turns cells into bare ground.
    Clear(Vec<usize>),
    /// Leaves only some of what a cell holds.
    Redraw(usize, Symbol),
    DropWall([Cell; 2]),
    SetParam(String, i64),
    /// Drops a member of a list or, with no name, of all the lists that have this length.
    DropMember {
        name: Option<String>,
        length: usize,
        index: usize,
    },
}

fn edits(sketch: &Sketch, legend: &Legend) -> Vec<Edit> {
    let grid = legend.grid(sketch);
    let rows = (0..grid.height()).filter(|_| grid.height() > 1).map(Edit::DropRow);
    let cols = (0..sketch.cols).filter(|_| sketch.cols > 1).map(Edit::DropColumn);
    let is_square = grid.height() == grid.cols && (2..=LARGEST_SQUARE).contains(&grid.cols);
    let both = grid.cells().take(if is_square { grid.cols.pow(2) } else { 0 }).map(Edit::DropBoth);
    let pieces = legend.shaped_pieces(sketch).into_iter().map(Edit::Clear);
    let cells = (0..sketch.cells.len())
        .filter(|&at| grid.is_cell(at))
        .filter(|&at| {
            Some(sketch.cells[at]) != legend.ground() && !legend.is_shaped(sketch.cells[at])
        })
        .map(|at| Edit::Clear(vec![at]));
    let parts = (sketch.cells.iter().enumerate())
        .flat_map(|(at, &symbol)| legend.parts(symbol).map(move |part| Edit::Redraw(at, part)));
    let walls = sketch.walls.iter().copied().map(Edit::DropWall);
    let params = sketch.params.iter().flat_map(|(name, &value)| {
        // Each value is nearer to 0 than the one before it was, by a half, a quarter and so on.
        let cuts =
            std::iter::successors(Some(value), |cut| Some(cut / 2)).take_while(|&cut| cut != 0);
        cuts.map(move |cut| Edit::SetParam(name.clone(), value - cut))
    });
    let board = rows.chain(cols).chain(both).chain(pieces).chain(cells).chain(parts);
    let members = sketch.data.iter().flat_map(|(name, json)| {
        let length = lists::length(json);
        (0..length).flat_map(move |index| {
            [Some(name.clone()), None].map(|name| Edit::DropMember { name, length, index })
        })
    });
    board.chain(walls).chain(members).chain(params).collect()
}

impl Edit {
    fn apply(&self, sketch: &Sketch, legend: &Legend) -> Sketch {
        let (mut edited, grid) = (sketch.clone(), legend.grid(sketch));
        let without = |line: usize, dropped: usize| {
            (line != dropped).then(|| line - usize::from(line > dropped))
        };
        match self {
            Self::DropRow(dropped) => {
                let height = grid.height();
                edited.rows -= grid.rows / height;
                relocate(&mut edited, grid, |(row, col)| {
                    Some((row / height * (height - 1) + without(row % height, *dropped)?, col))
                });
            }
            Self::DropColumn(dropped) => {
                edited.cols -= 1;
                relocate(&mut edited, grid, |(row, col)| Some((row, without(col, *dropped)?)));
            }
            Self::DropBoth((row, col)) => {
                edited = Self::DropColumn(*col)
                    .apply(&Self::DropRow(*row).apply(sketch, legend), legend);
            }
            Self::Clear(cells) => {
                for &at in cells {
                    edited.cells[at] = legend.ground().unwrap_or(sketch.cells[at]);
                }
            }
            Self::Redraw(at, symbol) => edited.cells[*at] = *symbol,
            Self::DropWall(wall) => edited.walls.retain(|other| other != wall),
            Self::DropMember { name, length, index } => {
                for (list, json) in &mut edited.data {
                    if name.as_ref().is_none_or(|name| name == list)
                        && lists::length(json) == *length
                    {
                        *json = lists::without(json, *index);
                    }
                }
            }
            Self::SetParam(name, value) => edited.params.extend([(name.clone(), *value)]),
        }
        edited
    }
}

/// Moves the cells, goal and walls of a board that was `old`, and drops those with no new place.
fn relocate(sketch: &mut Sketch, old: Grid, place: impl Fn(Cell) -> Option<Cell>) {
    for picture in [&mut sketch.cells, &mut sketch.goal] {
        let mut cells = old.cells();
        picture.retain(|_| cells.next().and_then(&place).is_some());
    }
    let walls = sketch.walls.iter().filter_map(|&[from, to]| Some([place(from)?, place(to)?]));
    sketch.walls = walls.collect();
}
