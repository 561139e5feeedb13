//! How far a piece slides from each cell. A cell has one step more than the next, but no more than
//! the next allows: none if it is solid, and one if the piece stops on it.

use smallvec::SmallVec;
use wide::{i8x16, i16x16, u8x16};

use super::Layout;
use crate::ir::{Scalar, Tiles};
use crate::optimisations::FastPath;

/// No column of such a grid is too long for a byte.
pub(super) const MAX_GRID_FOR_BYTES: usize = 2048;

impl Layout<'_> {
    /// Fills [`Table::Rays`](super::Table::Rays).
    pub(super) fn fill_rays<T: Copy>(
        &self,
        stops: &Tiles,
        out: &mut [T],
        entry: impl Fn(i64) -> T,
    ) {
        let (stage, grid) = (self.game.stage, self.plan.grid);
        let (rows, cols) = (stage.geometry.rows, stage.geometry.cols);
        let allowed: Vec<_> = (0..=self.plan.changing())
            .map(|code| self.allowed(code, stops).unwrap_or(u32::MAX))
            .collect();
        for (side, (out, by)) in out.chunks_mut(grid.len).zip(Scalar::ORTHOGONAL).enumerate() {
            let from_front =
                |nth: usize, len: usize| if by > Scalar(0, 0) { len - 1 - nth } else { nth };
            // The steps of the last cell in each column, or in the row at hand.
            let mut ahead = vec![0_u32; cols];
            for row in (0..rows).map(|nth| from_front(nth, rows)) {
                for col in (0..cols).map(|nth| from_front(nth, cols)) {
                    let (index, steps) =
                        (grid.index(row, col), &mut ahead[if by.0 == 0 { 0 } else { col }]);
                    let next = self.ground[index.wrapping_add_signed(grid.offset(by) as isize)];
                    let has_wall =
                        stage.walls.get(row * cols + col).is_some_and(|it| it >> side & 1 == 1);
                    *steps = if has_wall { 0 } else { allowed[usize::from(next)].min(*steps + 1) };
                    out[index] = entry((*steps).into());
                }
            }
        }
    }

    /// The most steps from a cell before one with this ground, unless any number may follow.
    fn allowed(&self, code: u16, stops: &Tiles) -> Option<u32> {
        let stops = || stops.iter().any(|tile| tile.0 == usize::from(code)).then_some(1);
        if self.is_solid_code(code) { Some(0) } else { stops() }
    }

    /// Whether [`Self::fill_rays_by_rows`] can fill the table, which is then one of bytes.
    pub fn has_short_rows(&self) -> bool {
        let plan = &self.plan;
        FastPath::RaysByRows.is_allowed(self.analysis.optimisations)
            && plan.grid.len <= MAX_GRID_FOR_BYTES
            && plan.grid.shift == 4
            && !plan.has_walls
            && plan.changing() < 128
    }

    /// As [`Self::fill_rays`], with a whole row in each vector. A batch does this for each level.
    pub(super) fn fill_rays_by_rows(&self, stops: &Tiles, out: &mut [u8]) {
        let (grid, rows) = (self.plan.grid, self.game.stage.geometry.rows);
        let limit =
            |code| Some([code as u8, !(self.allowed(code, stops)? as u8)].map(u8x16::splat));
        let mut limits = SmallVec::<[_; 4]>::new();
        (0..=self.plan.changing()).filter_map(limit).for_each(|limit| limits.push(limit));
        let mut tables = out.chunks_exact_mut(grid.len);
        let [up, down, left, right] = [(); 4].map(|()| {
            &mut tables.next().expect("each direction has a table")[grid.index(0, 0)..]
                .as_chunks_mut()
                .0[..rows]
        });
        let ground = &self.ground[grid.index(0, 0)..].as_chunks::<16>().0[..rows];
        let (limits, mut further) = (limits.as_slice(), u8x16::ZERO);
        let behind = |steps: u8x16, allowed| steps.saturating_add(u8x16::ONE).min(allowed);
        for row in 0..rows {
            let codes = i8x16::from_i16x16_saturate(bytemuck::cast::<_, i16x16>(ground[row]));
            let allowed = limits.iter().fold(u8x16::splat(u8::MAX), |allowed, &[code, cleared]| {
                allowed & !(codes.cast_unsigned().simd_eq(code) & cleared)
            });
            left[row] = along_row::<-1>(allowed).to_array();
            right[row] = along_row::<1>(allowed).to_array();
            (up[row], further) = (further.to_array(), behind(further, allowed));
            // It waits there for the way back.
            down[row] = allowed.to_array();
        }
        down.iter_mut().rfold(u8x16::ZERO, |steps, row| {
            behind(steps, u8x16::from_array(std::mem::replace(row, steps.to_array())))
        });
    }
}

/// Each pass doubles how far ahead the cells have looked.
#[inline(always)]
fn along_row<const BY: isize>(allowed: u8x16) -> u8x16 {
    let steps = ahead(allowed, BY, 0);
    let steps = look(look(steps, BY), 2 * BY);
    look(look(steps, 4 * BY), 8 * BY)
}

#[inline(always)]
fn look(steps: u8x16, by: isize) -> u8x16 {
    let between = ahead(u8x16::splat(by.unsigned_abs() as u8), by, u8::MAX);
    ahead(steps, by, 0).saturating_add(between).min(steps)
}

/// For each cell of a row, what lies so many columns on. It comes to one instruction.
#[inline(always)]
fn ahead(row: u8x16, by: isize, beyond: u8) -> u8x16 {
    let (row, mut moved) = (row.to_array(), [beyond; 16]);
    for (col, cell) in moved.iter_mut().enumerate() {
        *cell = *row.get(col.wrapping_add_signed(by)).unwrap_or(cell);
    }
    u8x16::from_array(moved)
}
