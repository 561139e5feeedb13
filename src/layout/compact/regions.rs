//! The places that pieces can reach.

use super::Layout;
use crate::analysis::{Vectors, vectors};
use crate::ir::{KindId, Scalar};

/// Places, as sorted indexes of the grid, with the pieces that are confined to them.
pub struct Region {
    pub places: Vec<u32>,
    pub pieces: Vec<usize>,
}

impl Layout<'_> {
    /// Sorts pieces of one kind and shape, given by their indexes in the first position, into
    /// regions that do not overlap and that none of them can leave.
    pub(super) fn regions(&self, kind: KindId, shape: usize, pieces: &[usize]) -> Vec<Region> {
        let (grid, stage) = (self.plan.grid, self.game.stage);
        if self.game.rules.kinds[kind.0].placeless {
            return vec![Region { places: vec![grid.index(0, 0) as u32], pieces: pieces.to_vec() }];
        }
        let places = || pieces.iter().filter_map(|&piece| self.start.pieces[piece].at);
        let moves = vectors(self.game.rules, self.analysis, kind, stage.extent(shape));
        // A piece that starts on a wall may step off it into the region of any other.
        let starts_well =
            places().count() == pieces.len() && places().all(|at| self.fits(shape, at));
        if moves == (Vectors::Along { rows: true, cols: true }) || !starts_well {
            let fitting = stage.geometry.cells().filter(|&at| self.fits(shape, at));
            let mut all: Vec<_> =
                fitting.chain(places()).map(|at| grid.place(Some(at)) as u32).collect();
            all.sort_unstable();
            all.dedup();
            return vec![Region { places: all, pieces: pieces.to_vec() }];
        }

        let mut region_of = vec![0u32; grid.len];
        let mut regions: Vec<Region> = Vec::new();
        for (&piece, at) in pieces.iter().zip(places()) {
            if region_of[grid.place(Some(at))] == 0 {
                let places =
                    self.flood(shape, at, &moves, &mut region_of, regions.len() as u32 + 1);
                regions.push(Region { places, pieces: Vec::new() });
            }
            regions[region_of[grid.place(Some(at))] as usize - 1].pieces.push(piece);
        }
        regions
    }

    /// Labels what can be reached from a place, or can reach it, and lists that.
    fn flood(
        &self,
        shape: usize,
        from: Scalar,
        moves: &Vectors,
        labels: &mut [u32],
        label: u32,
    ) -> Vec<u32> {
        let (grid, stage) = (self.plan.grid, self.game.stage);
        let mut places = Vec::new();
        let mut visit = |at: Scalar, places: &mut Vec<u32>| {
            if self.fits(shape, at)
                && std::mem::replace(&mut labels[grid.place(Some(at))], label) == 0
            {
                places.push(grid.place(Some(at)) as u32);
            }
        };
        visit(from, &mut places);
        match moves {
            Vectors::Along { rows: true, .. } => (0..stage.geometry.rows as i64)
                .for_each(|row| visit(Scalar(row, from.1), &mut places)),
            Vectors::Along { cols: true, .. } => (0..stage.geometry.cols as i64)
                .for_each(|col| visit(Scalar(from.0, col), &mut places)),
            Vectors::Along { .. } => {}
            Vectors::Listed(vectors) => {
                let mut next = 0;
                while let Some(&place) = places.get(next) {
                    let at = grid.cell(place as usize);
                    let back = |by: &Scalar| Scalar(by.0.saturating_neg(), by.1.saturating_neg());
                    (vectors.iter().flat_map(|by| [*by, back(by)]))
                        .filter_map(|by| stage.geometry.step(at, by))
                        .for_each(|next| visit(next, &mut places));
                    next += 1;
                }
            }
        }
        places.sort_unstable();
        places
    }

    /// Whether no cell of a shape would be off the board or on a tile that is solid for good.
    pub(super) fn fits(&self, shape: usize, at: Scalar) -> bool {
        let stage = self.game.stage;
        stage.shape(shape).iter().all(|&offset| {
            let cell = stage.geometry.step(at, offset);
            cell.is_some() && !self.is_solid_code(self.ground[self.plan.grid.place(cell)])
        })
    }

    /// Whether a ground code blocks pieces whatever the state.
    pub(super) fn is_solid_code(&self, code: u16) -> bool {
        self.game
            .rules
            .tiles
            .get(code as usize)
            .map_or(code == self.plan.outside, |tile| tile.solid)
    }
}
