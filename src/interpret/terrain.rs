//! `distances` between neighbours, where the tiles alone decide which cells may be entered.
//!
//! That is how large boards are measured, so it works on plain numbers and runs no expression.

use super::list::List;
use super::{Abort, Machine};
use crate::ir::{Binary, Expr, ExprKind, Lattice, Local, Scalar, Spread, TileId, Unary};

const UNREACHED: i32 = -1;
const BARRED: i32 = -2;

impl Machine<'_> {
    /// It gives none unless the walk is of that kind, and starts on a board of squares.
    pub(super) fn distances_by_tiles(
        &mut self,
        spread: &Spread,
        seeds: &List,
    ) -> Result<Option<List>, Abort> {
        let (stage, selection) = (self.game.stage, &spread.selection);
        let geometry = stage.geometry;
        let is_plain = spread.goes_to_neighbors()
            && matches!(geometry.lattice, Lattice::Square | Lattice::Layers)
            && stage.walls.is_empty()
            && seeds.iter().all(|seed| geometry.contains(seed));
        let mark = |tile| {
            let is_open = selection
                .filter
                .as_ref()
                .map_or(Some(true), |filter| holds_on(filter, selection.local, TileId(tile)));
            Some(if is_open? { UNREACHED } else { BARRED })
        };
        let marks = is_plain
            .then(|| (0..self.game.rules.tiles.len()).map(mark).collect::<Option<Vec<_>>>());
        let Some(marks) = marks.flatten().filter(|_| geometry.len() > 0) else { return Ok(None) };
        self.afford::<Scalar>(2 * geometry.len())?;

        // A barred column follows each row, and a barred row each layer. A step off the ends of the
        // vector finds nothing.
        let (width, height) = (geometry.cols + 1, geometry.rows + 1);
        let line_start = |line: usize| (line + line / geometry.rows) * width;
        let mut steps = vec![BARRED; geometry.layers as usize * height * width];
        for (line, tiles) in self.world().tiles.chunks(geometry.cols).enumerate() {
            steps[line_start(line)..]
                .iter_mut()
                .zip(tiles)
                .for_each(|(step, ground)| *step = marks[ground.tile().0]);
        }
        let indexes = seeds.iter().filter_map(|seed| geometry.index(seed));
        let mut layer: Vec<_> = indexes
            .map(|index| line_start(index / geometry.cols) + index % geometry.cols)
            .collect();
        layer.iter().for_each(|&at| steps[at] = 0);
        let (mut next, mut depth) = (Vec::new(), 0);
        while !layer.is_empty() {
            self.spend(layer.len())?;
            depth += 1;
            for at in layer.drain(..) {
                for stride in [1, width, height * width] {
                    for near in [at.wrapping_sub(stride), at + stride] {
                        if steps.get(near) == Some(&UNREACHED) {
                            steps[near] = depth;
                            next.push(near);
                        }
                    }
                }
            }
            std::mem::swap(&mut layer, &mut next);
        }
        let (mut line, mut rest) = (0, &steps[..0]);
        let in_reading_order = (0..geometry.len()).map(|_| {
            if rest.is_empty() {
                (line, rest) = (line + 1, &steps[line_start(line)..][..geometry.cols]);
            }
            Scalar(rest.split_off_first().map_or(UNREACHED, |&step| step.max(UNREACHED)).into(), 0)
        });
        Ok(Some(List::Items(in_reading_order.collect())))
    }
}

/// Whether a test holds for a cell that has this tile, if it asks nothing else.
fn holds_on(test: &Expr, cell: Local, tile: TileId) -> Option<bool> {
    let holds = |test| holds_on(test, cell, tile);
    match &test.kind {
        ExprKind::Unary(Unary::Not, test) => Some(!holds(test)?),
        ExprKind::Binary(Binary::And, left, right) => Some(holds(left)? & holds(right)?),
        ExprKind::Binary(Binary::Or, left, right) => Some(holds(left)? | holds(right)?),
        ExprKind::Binary(Binary::On, left, right) => match (&left.kind, &right.kind) {
            (ExprKind::Local(local), ExprKind::Tiles(tiles)) if *local == cell => {
                Some(tiles.contains(&tile))
            }
            _ => None,
        },
        _ => None,
    }
}
