//! How far a piece slides from each cell.

use std::borrow::Cow;
use std::hint::select_unpredictable;

use smallvec::SmallVec;

use super::Layout;
use crate::ir::{Scalar, Tiles};

/// Every row of a grid is a whole number of runs this long.
const RUN: usize = 16;

/// A number of steps. A byte holds those of a small board, and then a row takes one instruction.
pub trait Steps: Copy + Ord + From<bool> {
    const MAX: Self;
    /// It stops at the greatest.
    fn plus(self, more: usize) -> Self;
}

macro_rules! steps {
    ($($type:ty),*) => {$(
        impl Steps for $type {
            const MAX: Self = <$type>::MAX;
            fn plus(self, more: usize) -> Self {
                self.saturating_add(more as Self)
            }
        }
    )*};
}
steps!(u8, u32);

impl Layout<'_> {
    /// Fills [`Table::Rays`](super::Table::Rays). A batch does this for each level, so the loops
    /// have no branches: a cell has one step more than the next, but no more than the next allows.
    pub(super) fn fill_rays<T: Steps>(&self, stops: &Tiles, out: &mut [T]) {
        let (stage, grid) = (self.game.stage, self.plan.grid);
        let (first, end, stride) =
            (grid.index(0, 0), grid.index(stage.geometry.rows, 0), 1 << grid.shift);
        let mut allowed = SmallVec::<[T; 256]>::from_elem(false.into(), end + stride);
        let allowed = allowed.as_mut_slice();
        let (cells, codes) = (&mut allowed[first..end], &self.ground[first..end]);
        cells.fill(T::MAX);
        for code in 0..=self.plan.outside {
            let is_solid = self.is_solid_code(code);
            if is_solid || stops.iter().any(|tile| tile.0 == usize::from(code)) {
                let runs = cells.as_chunks_mut::<RUN>().0.iter_mut();
                for (cells, codes) in runs.zip(codes.as_chunks::<RUN>().0) {
                    *cells = std::array::from_fn(|col| {
                        select_unpredictable(codes[col] == code, (!is_solid).into(), cells[col])
                    });
                }
            }
        }

        let (above, below) = (self.allowed_ahead(allowed, 0), self.allowed_ahead(allowed, 1));
        let (left, right) = (self.allowed_ahead(allowed, 2), self.allowed_ahead(allowed, 3));
        let (vertical, horizontal) = out.split_at_mut(2 * grid.len);
        let (upwards, downwards) = vertical.as_chunks_mut::<RUN>().0.split_at_mut(grid.len / RUN);
        let (runs, per_row) = (first / RUN..end / RUN, stride / RUN);
        let (upwards, up) = (&mut upwards[runs.clone()], above.as_chunks::<RUN>().0);
        let (downwards, down) = (&mut downwards[runs], below.as_chunks::<RUN>().0);
        for column in 0..per_row {
            let places = (0..stage.geometry.rows).map(|row| row * per_row + column);
            look_along(upwards, up, places.clone());
            look_along(downwards, down, places.rev());
        }

        // Along a row, each pass doubles how far ahead the cells have looked. What lies past the
        // end of a row may be anything, since no piece gets that far.
        let (leftwards, rightwards) = horizontal.split_at_mut(grid.len);
        leftwards[first..end].copy_from_slice(&left);
        rightwards[first..end].copy_from_slice(&right);
        drop((above, below, left, right));
        for far in
            (0..stage.geometry.cols.next_power_of_two().ilog2()).step_by(2).map(|power| 1 << power)
        {
            look_ahead(
                &mut allowed[first..end],
                &leftwards[first..],
                &leftwards[first - far..],
                far,
            );
            look_ahead(
                &mut leftwards[first..end],
                &allowed[first..],
                &allowed[first - 2 * far..],
                2 * far,
            );
            look_ahead(
                &mut allowed[first..end],
                &rightwards[first..],
                &rightwards[first + far..],
                far,
            );
            look_ahead(
                &mut rightwards[first..end],
                &allowed[first..],
                &allowed[first + 2 * far..],
                2 * far,
            );
        }
    }

    /// For each index from the board's first on, what the next cell in a direction allows, or
    /// nothing behind a thin wall.
    #[inline(always)]
    fn allowed_ahead<'f, T: Steps>(&self, allowed: &'f [T], direction: usize) -> Cow<'f, [T]> {
        let (stage, grid) = (self.game.stage, self.plan.grid);
        let first = grid.index(0, 0);
        let next = first.wrapping_add_signed(grid.offset(Scalar::ORTHOGONAL[direction]) as isize);
        let mut ahead = Cow::Borrowed(&allowed[next..][..stage.geometry.rows << grid.shift]);
        for (cell, _) in
            stage.walls.iter().enumerate().filter(|(_, walls)| *walls >> direction & 1 == 1)
        {
            ahead.to_mut()[grid.place(Some(stage.geometry.cell(cell))) - first] = false.into();
        }
        ahead
    }
}

/// Fills a column of runs from the front row back, given what the cells ahead of each allow.
#[inline(always)]
fn look_along<T: Steps>(
    out: &mut [[T; RUN]],
    allowed: &[[T; RUN]],
    places: impl Iterator<Item = usize>,
) {
    let mut ahead = [T::from(false); RUN];
    for place in places {
        ahead = std::array::from_fn(|col| ahead[col].plus(1).min(allowed[place][col]));
        out[place] = ahead;
    }
}

/// Lets cells go no further than to those that lie `far` ahead, and then as far as those go.
#[inline(always)]
fn look_ahead<T: Steps>(out: &mut [T], here: &[T], ahead: &[T], far: usize) {
    let runs = here.as_chunks::<RUN>().0.iter().zip(ahead.as_chunks::<RUN>().0);
    for (out, (here, ahead)) in out.as_chunks_mut::<RUN>().0.iter_mut().zip(runs) {
        *out = std::array::from_fn(|col| ahead[col].plus(far).min(here[col]));
    }
}
