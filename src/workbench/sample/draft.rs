//! A board together with the cells that must stay as they are, and the ways to rearrange the rest.

use super::canvas::{Canvas, Shape, add_walls};
use super::dice::Dice;
use super::legend::{GAP, Legend, regions};
use crate::workbench::grid::Tiling;
use crate::{Role, Sketch, Symbol};

#[derive(Clone)]
pub struct Draft {
    pub sketch: Sketch,
    /// For each cell, whether it belongs to the border or is to be kept.
    pub fixed: Vec<bool>,
}

impl Draft {
    /// Fixes a level's solid border: the solid cells on its edge and, if the walls enclose it, all
    /// that lies outside them and the walls that face it. It also fixes the `kept` glyphs.
    pub fn like(sketch: Sketch, kept: &[Symbol], legend: &Legend) -> Self {
        if sketch.cells.is_empty() {
            return Self { sketch, fixed: Vec::new() };
        }
        let grid = legend.grid(&sketch);
        let has_gaps = matches!(grid.tiling, Tiling::Hexagons { .. });
        let role = |at: usize| legend.glyph(sketch.cells[at]).role;
        let mut fixed: Vec<_> = (0..sketch.cells.len())
            .map(|at| {
                let is_border = grid.is_on_edge(at) || has_gaps && sketch.cells[at] == GAP;
                !grid.is_cell(at) || is_border && role(at) == Role::Solid
            })
            .collect();
        let (outside, inside): (Vec<_>, Vec<_>) =
            regions(grid, |at| role(at) != Role::Solid, |_, _| true)
                .into_iter()
                .partition(|region| region.iter().any(|&at| grid.is_on_edge(at)));
        let is_bare =
            |regions: &[Vec<usize>]| regions.iter().flatten().all(|&at| role(at) == Role::Ground);
        if is_bare(&outside) && !is_bare(&inside) {
            for at in outside.into_iter().flatten() {
                fixed[at] = true;
                grid.touching(at).for_each(|near| fixed[near] |= role(near) == Role::Solid);
            }
        }
        fixed.iter_mut().zip(&sketch.cells).for_each(|(fixed, it)| *fixed |= kept.contains(it));
        Self { sketch, fixed }
    }

    /// The same glyphs, shapes and number of thin walls, all in new places.
    pub fn shuffled(&self, legend: &Legend, dice: &mut Dice) -> Self {
        let pieces = self.loose_pieces(legend);
        // A tight packing is seldom found afresh, but can be stirred a little at a time.
        let mut draft = self.with_moved(&pieces, legend, dice).unwrap_or_else(|| {
            (0..2 * pieces.len()).fold(self.clone(), |draft, _| draft.with_few_moved(legend, dice))
        });
        let loose = draft.loose_cells(legend);
        let mut symbols: Vec<_> = loose.iter().map(|&at| draft.sketch.cells[at]).collect();
        dice.shuffle(&mut symbols);
        loose.into_iter().zip(symbols).for_each(|(at, symbol)| draft.sketch.cells[at] = symbol);
        let walls = std::mem::take(&mut draft.sketch.walls).len();
        add_walls(&mut draft.sketch, walls, legend, dice);
        draft
    }

    /// The same board but for one small change, which keeps every count.
    pub fn nudged(&self, legend: &Legend, dice: &mut Dice) -> Self {
        let cells = &self.sketch.cells;
        let things: Vec<_> = (0..cells.len())
            .filter(|&at| !self.fixed[at] && Some(cells[at]) != legend.ground())
            .collect();
        let walls: Vec<_> = self.sketch.walls.iter().collect();
        let mut draft = self.clone();
        let choice = dice.below((things.len() + walls.len()).max(1));
        match things.get(choice) {
            Some(&at) if legend.is_shaped(cells[at]) => return self.with_few_moved(legend, dice),
            Some(&at) => {
                let mut others = self.loose_cells(legend);
                others.retain(|&other| cells[other] != cells[at]);
                draft.sketch.cells.swap(at, dice.pick(&others).copied().unwrap_or(at));
            }
            None => {
                if let Some(wall) = dice.pick(&walls) {
                    draft.sketch.walls.remove(*wall);
                    add_walls(&mut draft.sketch, 1, legend, dice);
                }
            }
        }
        draft
    }

    fn with_few_moved(&self, legend: &Legend, dice: &mut Dice) -> Self {
        let mut pieces = self.loose_pieces(legend);
        dice.shuffle(&mut pieces);
        pieces.truncate(1 + dice.below(3));
        self.with_moved(&pieces, legend, dice).unwrap_or_else(|| self.clone())
    }

    /// Lifts some shaped pieces and drops them anywhere. What they land on goes where they were.
    fn with_moved(&self, pieces: &[Vec<usize>], legend: &Legend, dice: &mut Dice) -> Option<Self> {
        let cells = &self.sketch.cells;
        let grid = legend.grid(&self.sketch);
        let kept = |(&symbol, &fixed)| (fixed || legend.is_shaped(symbol)).then_some(symbol);
        let mut canvas = Canvas { grid, cells: cells.iter().zip(&self.fixed).map(kept).collect() };
        pieces.iter().flatten().for_each(|&at| canvas.cells[at] = None);
        canvas.drop_shapes(
            pieces.iter().map(|piece| Shape::of(cells[piece[0]], grid, piece)).collect(),
            dice,
        )?;
        let mut displaced = Vec::new();
        for at in self.loose_cells(legend) {
            match canvas.cells[at] {
                Some(_) => displaced.push(cells[at]),
                None => canvas.cells[at] = Some(cells[at]),
            }
        }
        let mut draft = self.clone();
        draft.sketch.cells = canvas.finish(displaced, dice)?;
        Some(draft)
    }

    /// The cells of each shaped piece that may be moved.
    fn loose_pieces(&self, legend: &Legend) -> Vec<Vec<usize>> {
        let mut pieces = legend.shaped_pieces(&self.sketch);
        pieces.retain(|piece| !self.fixed[piece[0]]);
        pieces
    }

    /// The cells whose glyphs may be exchanged one for one.
    fn loose_cells(&self, legend: &Legend) -> Vec<usize> {
        let cells = &self.sketch.cells;
        (0..cells.len()).filter(|&at| !self.fixed[at] && !legend.is_shaped(cells[at])).collect()
    }
}
