//! How far a piece slides from each cell.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::Layout;
use crate::ir::{Scalar, Tiles};

/// Every row of a grid is a whole number of runs this long.
const RUN: usize = 16;

/// A number of steps. A byte holds those of a small board, and then a row takes one instruction.
pub trait Steps: Copy + Ord + From<bool> {
    const MAX: Self;
    fn and_one(self) -> Self;
}

macro_rules! steps {
    ($($type:ty),*) => {$(
        impl Steps for $type {
            const MAX: Self = <$type>::MAX;
            fn and_one(self) -> Self {
                self.wrapping_add(1)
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
        let allowed_by = |code: u32| match () {
            () if self.is_solid_code(code) => false.into(),
            () if stops.iter().any(|tile| tile.0 == code as usize) => true.into(),
            () => T::MAX,
        };
        let by_code: SmallVec<[T; 16]> = (0..self.plan.changing() + 1).map(allowed_by).collect();
        let (first, end, stride, by_code) =
            (grid.index(0, 0), grid.index(stage.rows, 0), 1 << grid.shift, by_code.as_slice());
        let mut allowed = SmallVec::<[T; 256]>::from_elem(false.into(), end + stride);
        for (allowed, ground) in allowed[first..end]
            .chunks_exact_mut(stride)
            .zip(self.ground[first..].chunks_exact(stride))
        {
            allowed
                .iter_mut()
                .zip(&ground[..stage.cols])
                .for_each(|(allowed, &code)| *allowed = by_code[code as usize]);
        }

        let [up, down, left, right] =
            [0, 1, 2, 3].map(|direction| self.allowed_ahead(&allowed, direction));
        let (vertical, horizontal) = out.split_at_mut(2 * grid.len);
        let (upwards, downwards) = vertical.as_chunks_mut::<RUN>().0.split_at_mut(grid.len / RUN);
        let runs = (first / RUN..end / RUN).zip(up.as_chunks::<RUN>().0);
        for ((run, up), (back, down)) in
            runs.zip((first / RUN..end / RUN).zip(down.as_chunks::<RUN>().0).rev())
        {
            let (above, below) = (upwards[run - stride / RUN], downwards[back + stride / RUN]);
            upwards[run] = std::array::from_fn(|col| above[col].and_one().min(up[col]));
            downwards[back] = std::array::from_fn(|col| below[col].and_one().min(down[col]));
        }

        let (leftwards, rightwards) = horizontal.split_at_mut(grid.len);
        for row in (0..end - first).step_by(stride) {
            let (left, right) = (&left[row..][..stage.cols], &right[row..][..stage.cols]);
            let (leftwards, rightwards) = (
                &mut leftwards[first + row..][..stage.cols],
                &mut rightwards[first + row..][..stage.cols],
            );
            let (mut to_left, mut to_right) = (T::from(false), T::from(false));
            for col in 0..stage.cols {
                let back = stage.cols - 1 - col;
                (to_left, to_right) =
                    (to_left.and_one().min(left[col]), to_right.and_one().min(right[back]));
                (leftwards[col], rightwards[back]) = (to_left, to_right);
            }
        }
    }

    /// For each index from the board's first on, what the next cell in a direction allows, or
    /// nothing behind a thin wall.
    #[inline]
    fn allowed_ahead<'f, T: Steps>(&self, allowed: &'f [T], direction: usize) -> Cow<'f, [T]> {
        let (stage, grid) = (self.game.stage, self.plan.grid);
        let first = grid.index(0, 0);
        let next = first.wrapping_add_signed(grid.offset(Scalar::ORTHOGONAL[direction]) as isize);
        let mut ahead = Cow::Borrowed(&allowed[next..][..stage.rows << grid.shift]);
        for (cell, _) in
            stage.walls.iter().enumerate().filter(|(_, walls)| *walls >> direction & 1 == 1)
        {
            ahead.to_mut()[grid.place(Some(stage.cell(cell))) - first] = false.into();
        }
        ahead
    }
}
