//! Whether a piece can step, and how far. Nothing here changes the state.

use crate::geometry::Grid;
use crate::ir::TileId;
use crate::layout::compact::Column;
use crate::native::lower::{Item, LoopKind, Lower, PieceRef, StateReg};
use crate::native::scalar::{Range, Val};

/// Where a piece ends, and after how many steps.
pub struct Travel {
    pub to: Val,
    pub steps: Val,
}

impl Lower<'_> {
    /// Whether the ground or another piece keeps a piece off a cell. With `may_be_own`, the piece
    /// may cover that cell already.
    pub fn is_closed_to(&mut self, piece: &PieceRef, cell: Item, may_be_own: bool) -> Val {
        let (is_solid, blocks) = (self.is_solid(cell), self.blocks_others(piece));
        if self.code.known(blocks) == Some(0) {
            return is_solid;
        }
        let mut kinds = self.rules.solid_kinds();
        kinds.retain(|&kind| piece.kinds != [kind] || !self.rules.kinds[kind.0].single);
        let is_taken = self.find_at(&kinds, cell, may_be_own.then_some(piece)).is_taken;
        let is_taken = self.code.and(blocks, is_taken);
        self.code.or(is_solid, is_taken)
    }

    /// Whether a piece whose first cell is at `place` cannot step by a vector other than zero.
    pub fn is_blocked_from(&mut self, piece: &PieceRef, place: Val, by: Item) -> Val {
        let may_be_own = self.are_shaped(&piece.kinds);
        if may_be_own && self.plan.has_footprints {
            let (first, now, blocks) =
                (self.cell_at(place), self.read(piece, Column::Place), self.blocks_others(piece));
            let to = self.shifted(first, by);
            let (own, landing) =
                (self.footprint(piece, now, false), self.footprint(piece, to.index, true));
            let others = self.code.xor(self.read_register(StateReg::Occupied), own);
            let shared = self.code.and(others, landing);
            let (is_closed, meets) = (self.code.eq(landing, -1), self.code.ne(shared, 0));
            let is_taken = self.code.and(blocks, meets);
            return self.code.or(is_closed, is_taken);
        }
        self.any_cell(piece, place, |lower, cell| {
            let to = lower.shifted(cell, by);
            let (is_closed, has_wall) =
                (lower.is_closed_to(piece, to, may_be_own), lower.has_wall(cell, by));
            lower.code.or(is_closed, has_wall)
        })
    }

    /// Whether a step from a place comes to nothing: the piece is removed, or the vector is zero.
    pub fn is_idle(&mut self, place: Val, by: Item) -> Val {
        let (is_gone, is_zero) = (self.code.eq(place, Grid::GONE), self.is_zero(by));
        self.code.or(is_gone, is_zero)
    }

    pub fn is_blocked(&mut self, piece: &PieceRef, by: Item) -> Val {
        let place = self.read(piece, Column::Place);
        let is_idle = self.is_idle(place, by);
        self.or_else(is_idle, |lower| lower.is_blocked_from(piece, place, by))
    }

    pub fn room(&mut self, piece: &PieceRef, by: Item) -> Val {
        let place = self.read(piece, Column::Place);
        let is_idle = self.is_idle(place, by);
        let (room, is_free) = (self.code.reg(0, Range::ANY), self.code.not(is_idle));
        self.when(is_free, |lower| {
            let steps = lower.walk(piece, place, by, &[]).steps;
            lower.code.set(room, steps);
        });
        self.code.release(room)
    }

    /// Where a piece would end if it stepped until it was blocked or had entered one of some tiles,
    /// and how many steps that is.
    pub fn walk(&mut self, piece: &PieceRef, from: Val, by: Item, stops: &[TileId]) -> Travel {
        let (board, longest) = (self.board_range(), Range::new(0, self.longest_line()));
        let from = self.code.assume(from, board);
        let (place, steps) = (self.code.reg(from, board), self.code.reg(0, longest));
        self.looped(longest.high as u64 + 1, LoopKind::Read, |lower, exit| {
            let is_blocked = lower.is_blocked_from(piece, lower.code.get(place), by);
            lower.code.jump_if(is_blocked, exit);
            let (next, more) =
                (lower.moved(lower.code.get(place), by), lower.code.add(lower.code.get(steps), 1));
            if lower.rules.lattice.wraps() {
                let is_back = lower.code.eq(next, from);
                lower.code.jump_if(is_back, exit);
            }
            let (cell, more) = (lower.cell_at(next), lower.code.assume(more, longest));
            lower.code.set(place, next);
            lower.code.set(steps, more);
            let is_stop = lower.has_tile(cell, stops);
            lower.code.jump_if(is_stop, exit);
        });
        let steps = self.code.get(steps);
        Travel { to: self.code.release(place), steps }
    }
}
