//! Steps, with the pieces that they push or carry.

use super::control::{Passes, STEP};
use super::lists::List;
use super::records::{Growing, Packer, Records};
use super::{Held, Item, Lower, Piece};
use crate::ir::{KindId, Kinds, Push};
use crate::layout::compact::{Column, Grid};
use crate::native::scalar::{Bin, Range, Val};
use crate::optimisations::FastPath;

/// Which pieces in the way move along with the one that steps.
#[derive(Clone, Copy)]
pub enum Along<'a> {
    Nobody,
    Pushed(&'a Push),
    /// Those of a slide's members that are not stopped.
    Carried(&'a List),
}

/// A step that is known to be free while the state's registers are as given, and where it leads.
pub struct FreeStep {
    pub slot: Val,
    pub by: [Val; 2],
    pub to: Val,
    pub state: Vec<Val>,
}

impl<'a> From<Option<&'a Push>> for Along<'a> {
    fn from(push: Option<&'a Push>) -> Self {
        push.map_or(Self::Nobody, Self::Pushed)
    }
}

impl Lower<'_> {
    /// Whether the ground or another piece keeps a piece off a cell. With `may_be_own`, the piece
    /// may cover that cell already.
    pub(super) fn is_closed_to(&mut self, piece: &Piece, cell: Item, may_be_own: bool) -> Val {
        let (is_solid, blocks) = (self.is_solid(cell), self.blocks_others(piece));
        if self.code.known(blocks) == Some(0) {
            return is_solid;
        }
        let mut kinds = self.rules.solid_kinds();
        kinds.retain(|&kind| piece.kinds != [kind] || !self.rules.kinds[kind.0].single);
        let (is_taken, _) = self.find_at(&kinds, cell, may_be_own.then_some(piece));
        let is_taken = self.code.and(blocks, is_taken);
        self.code.or(is_solid, is_taken)
    }

    /// Whether a piece whose first cell is at `place` cannot step by a vector other than zero.
    pub(super) fn is_blocked_from(&mut self, piece: &Piece, place: Val, by: Item) -> Val {
        let may_be_own = self.are_shaped(&piece.kinds);
        if may_be_own && self.plan.has_footprints {
            let (first, now, blocks) =
                (self.cell_at(place), self.read(piece, Column::Place), self.blocks_others(piece));
            let to = self.shifted(first, by);
            let (own, landing) =
                (self.footprint(piece, now, false), self.footprint(piece, to.index, true));
            let others = self.code.xor(self.holding(Held::Occupied), own);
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

    /// A piece's place, and whether it is removed or the vector is zero.
    pub(super) fn is_idle(&mut self, piece: &Piece, by: Item) -> (Val, Val) {
        let place = self.read(piece, Column::Place);
        let (is_gone, is_zero) = (self.code.eq(place, Grid::GONE), self.is_zero(by));
        (place, self.code.or(is_gone, is_zero))
    }

    pub(super) fn is_blocked(&mut self, piece: &Piece, by: Item) -> Val {
        let (place, is_idle) = self.is_idle(piece, by);
        self.or_else(is_idle, |lower| lower.is_blocked_from(piece, place, by))
    }

    pub(super) fn room(&mut self, piece: &Piece, by: Item) -> Val {
        let (place, is_idle) = self.is_idle(piece, by);
        let (room, is_free) = (self.code.reg(0, Range::ANY), self.code.not(is_idle));
        self.when(is_free, |lower| {
            let (_, steps) = lower.walk(piece, place, by, &[]);
            lower.code.set(room, steps);
        });
        self.code.release(room)
    }

    /// Where a piece would end if it stepped until it was blocked or had entered one of some tiles,
    /// and how many steps that is.
    pub(super) fn walk(
        &mut self,
        piece: &Piece,
        from: Val,
        by: Item,
        stops: &[crate::ir::TileId],
    ) -> (Val, Val) {
        let (board, (last_row, last_col)) = (self.board_range(), self.last_cell());
        let (longest, from) =
            (Range::new(0, last_row.max(last_col)), self.code.assume(from, board));
        let (place, steps) = (self.code.reg(from, board), self.code.reg(0, longest));
        self.looped(longest.high as u64 + 1, Passes::Read, |lower, exit| {
            let is_blocked = lower.is_blocked_from(piece, lower.code.get(place), by);
            lower.code.jump_if(is_blocked, exit);
            let (next, more) =
                (lower.moved(lower.code.get(place), by), lower.code.add(lower.code.get(steps), 1));
            let (cell, more) = (lower.cell_at(next), lower.code.assume(more, longest));
            lower.code.set(place, next);
            lower.code.set(steps, more);
            let is_stop = lower.has_tile(cell, stops);
            lower.code.jump_if(is_stop, exit);
        });
        let steps = self.code.get(steps);
        (self.code.release(place), steps)
    }

    /// The place after a step that is known to fit.
    pub(super) fn moved(&mut self, place: Val, by: Item) -> Val {
        let (offset, board) = (self.offset(by), self.board_range());
        let moved = self.code.add(place, offset);
        self.code.assume(moved, board)
    }

    /// The vector of a step that is known to fit.
    pub(super) fn fitting(&mut self, by: Item) -> Item {
        let (rows, cols) = self.last_cell();
        let (a, b) = (
            self.code.assume(by.a, Range::new(-rows, rows)),
            self.code.assume(by.b, Range::new(-cols, cols)),
        );
        self.pair(a, b)
    }

    /// The state's registers, with the clock's frame in place of the top of the arena.
    pub(super) fn placement(&self) -> Vec<Val> {
        let mut values = self.state_values();
        values[self.held[&Held::Top]] = self.frame_now;
        values
    }

    fn known_landing(&self, piece: &Piece, by: Item) -> Option<Val> {
        let free = self.free_step.as_ref()?;
        let pairs = [(free.slot, piece.slot), (free.by[0], by.a), (free.by[1], by.b)];
        let is_it = pairs.iter().all(|&(a, b)| self.code.original(a) == self.code.original(b));
        (is_it && free.state == self.placement()).then_some(free.to)
    }

    pub(super) fn step(&mut self, piece: &Piece, by: Item, along: Along) {
        self.spend(STEP);
        if let (Along::Nobody, Some(to)) = (along, self.known_landing(piece, by))
            && self.takes(FastPath::KnownLanding, true)
        {
            let place = self.read(piece, Column::Place);
            let from = self.cell_at(place).index;
            self.relocate(piece, from, to);
            return self.react(piece, (from, to), by, true);
        }
        let (from, is_idle) = self.is_idle(piece, by);
        self.fail_if(is_idle);
        let from = self.cell_at(from).index;
        let is_simple = |lower: &Self, kinds: &[KindId]| {
            !lower.are_shaped(kinds) && kinds.iter().all(|kind| !lower.rules.kinds[kind.0].ghost)
        };
        match along {
            Along::Nobody if self.takes(FastPath::PlainStep, true) => {
                let is_blocked = self.is_blocked_from(piece, from, by);
                self.fail_if(is_blocked);
                let to = self.moved(from, by);
                self.relocate(piece, from, to);
                self.react(piece, (from, to), by, true);
            }
            Along::Pushed(push)
                if !push.chain
                    && is_simple(self, &piece.kinds)
                    && is_simple(self, &push.kinds)
                    && self.takes(FastPath::PushOne, true) =>
            {
                self.push_one(piece, from, by, &push.kinds)
            }
            _ => self.scoped(|lower| lower.step_together(piece, by, along)),
        }
    }

    /// A step among pieces of one cell that block each other, which pushes one at most.
    fn push_one(&mut self, piece: &Piece, from: Val, by: Item, kinds: &[KindId]) {
        let mut others = self.rules.solid_kinds();
        others.retain(|kind| !kinds.contains(kind));
        let cell = self.cell_at(from);
        let target = self.shifted(cell, by);
        let obstacles =
            [self.is_solid(target), self.has_wall(cell, by), self.find_at(&others, target, None).0];
        let is_blocked = self.code.any(obstacles);
        self.fail_if(is_blocked);
        let (to, (pushes, slot)) = (self.moved(from, by), self.find_at(kinds, target, None));
        self.when(pushes, |lower| {
            let pushed = lower.piece_in(slot, kinds);
            let is_blocked = lower.is_blocked_from(&pushed, to, by);
            lower.fail_if(is_blocked);
            let beyond = lower.moved(to, by);
            lower.relocate(&pushed, to, beyond);
        });
        self.relocate(piece, from, to);
        let pushed_reacts = self.rules.reactions_of(kinds).next().is_some();
        if pushed_reacts {
            self.when(pushes, |lower| {
                let (pushed, beyond) = (lower.piece_in(slot, kinds), lower.moved(to, by));
                lower.react(&pushed, (to, beyond), by, true);
            });
        }
        self.react(piece, (from, to), by, !pushed_reacts);
    }

    /// Any step, by listing the pieces that it moves.
    fn step_together(&mut self, piece: &Piece, by: Item, along: Along) {
        let joiners: &[KindId] = match along {
            Along::Nobody => &[],
            Along::Pushed(push) => &push.kinds,
            Along::Carried(members) => members.ty.kinds(),
        };
        let mut kinds: Kinds = piece.kinds.iter().chain(joiners).copied().collect();
        kinds.sort_unstable();
        kinds.dedup();
        let movers = self.movers(piece, by, along, &kinds);
        self.each_mover(&movers, &kinds, Passes::Read, |lower, mover, place| {
            let (solid, blocks) = (lower.rules.solid_kinds(), lower.blocks_others(mover));
            lower.when(blocks, |lower| {
                lower.each_cell(mover, place, (false, Passes::Read), |lower, cell| {
                    let to = lower.shifted(cell, by);
                    let (is_taken, other) = lower.find_at(&solid, to, None);
                    lower.when(is_taken, |lower| {
                        let moves_too = lower.is_among(&movers, other);
                        lower.code.jump_unless(moves_too, lower.failed);
                    });
                });
            });
        });
        self.each_mover(&movers, &kinds, Passes::Write, |lower, mover, place| {
            lower.update_cover(mover, place, false)
        });
        self.each_mover(&movers, &kinds, Passes::Write, |lower, mover, place| {
            let to = lower.moved(place, by);
            lower.land(mover, place, to);
        });
        if self.rules.reactions_of(&kinds).next().is_some() {
            let by = self.fitting(by);
            self.react_in_order(&movers, &kinds, by);
        }
    }

    /// The slots of the pieces that a step moves. It fails if the board stops one of them.
    fn movers(&mut self, piece: &Piece, by: Item, along: Along, kinds: &[KindId]) -> Records {
        let capacity = self.most_members(&List::pieces(kinds, false));
        let movers = self.begin_records(Packer::new(&[self.slot_range(kinds)]), capacity);
        self.append(&movers, &[piece.slot]);
        let next = self.code.reg(0, self.code.reg_range(movers.len));
        self.looped(self.code.reg_range(movers.len).high as u64, Passes::Read, |lower, exit| {
            let (index, so_far) = (lower.code.get(next), lower.so_far(&movers));
            let is_done = lower.code.le(so_far.len, index);
            lower.code.jump_if(is_done, exit);
            let slot = lower.record(&so_far, index)[0];
            let mover = lower.piece_in(slot, kinds);
            let place = lower.read(&mover, Column::Place);
            lower.each_cell(&mover, place, (false, Passes::Read), |lower, cell| {
                let to = lower.shifted(cell, by);
                let obstacles = [lower.is_solid(to), lower.has_wall(cell, by)];
                let is_blocked = lower.code.any(obstacles);
                lower.fail_if(is_blocked);
                let is_first = lower.code.eq(index, 0);
                lower.enlist(&movers, (&mover, is_first), to, along);
            });
            let later = lower.code.add(index, 1);
            lower.code.set(next, later);
        });
        self.end_records(movers)
    }

    /// Adds the pieces that go along because a mover lands on a cell.
    fn enlist(
        &mut self,
        movers: &Growing,
        (mover, is_first): (&Piece, Val),
        cell: Item,
        along: Along,
    ) {
        let join = |lower: &mut Self, slot: Val| {
            let is_listed = lower.is_among(&lower.so_far(movers), slot);
            let is_new = lower.code.not(is_listed);
            lower.when(is_new, |lower| lower.append(movers, &[slot]));
        };
        match along {
            Along::Nobody => {}
            Along::Pushed(push) => {
                let pushes = self.code.or(is_first, i64::from(push.chain));
                let (ghosts, solid): (Kinds, Kinds) =
                    push.kinds.iter().partition(|kind| self.rules.kinds[kind.0].ghost);
                self.when(pushes, |lower| {
                    let (is_taken, slot) = lower.find_at(&solid, cell, None);
                    lower.when(is_taken, |lower| join(lower, slot));
                    lower.each_slot(&ghosts, (Passes::Read, 8), &mut |lower, ghost| {
                        let covers = lower.covers(ghost, cell);
                        lower.when(covers, |lower| join(lower, ghost.slot));
                    });
                });
            }
            Along::Carried(members) => {
                let solid: Kinds = members
                    .ty
                    .kinds()
                    .iter()
                    .copied()
                    .filter(|kind| !self.rules.kinds[kind.0].ghost)
                    .collect();
                let (blocks, (is_taken, slot)) =
                    (self.blocks_others(mover), self.find_at(&solid, cell, None));
                let meets = self.code.and(blocks, is_taken);
                self.when(meets, |lower| {
                    let other = lower.piece_in(slot, &solid);
                    let item = lower.single(other.slot);
                    let (is_member, is_stopped) = (
                        lower.contains(members, item, &solid),
                        lower.read(&other, Column::Stopped),
                    );
                    let is_sliding = lower.code.and_not(is_member, is_stopped);
                    lower.when(is_sliding, |lower| join(lower, other.slot));
                });
            }
        }
    }

    fn is_among(&mut self, slots: &Records, slot: Val) -> Val {
        let found = self.code.reg(0, Range::TRUTH);
        self.each_record(slots, Passes::Read, |lower, values| {
            let is_this = lower.code.eq(values[0], slot);
            let so_far = lower.code.or(lower.code.get(found), is_this);
            lower.code.set(found, so_far);
        });
        self.code.release(found)
    }

    fn each_mover(
        &mut self,
        movers: &Records,
        kinds: &[KindId],
        passes: Passes,
        visit: impl FnOnce(&mut Self, &Piece, Val),
    ) {
        self.each_record(movers, passes, |lower, values| {
            let mover = lower.piece_in(values[0], kinds);
            let place = lower.read(&mover, Column::Place);
            let place = lower.cell_at(place).index;
            visit(lower, &mover, place);
        });
    }

    fn react_in_order(&mut self, movers: &Records, kinds: &[KindId], by: Item) {
        let ranges =
            [vec![self.lag_range(by)], self.order_ranges(kinds), vec![self.slot_range(kinds)]]
                .concat();
        let ordered = self.begin_records(Packer::new(&ranges), movers.len);
        self.each_mover(movers, kinds, Passes::Read, |lower, mover, _| {
            let keys =
                [vec![lower.lag(mover, by)], lower.order_keys(mover, kinds), vec![mover.slot]]
                    .concat();
            lower.append(&ordered, &keys);
        });
        let ordered = self.end_records(ordered);
        self.sort_records(&ordered);
        self.each_record(&ordered, Passes::Write, |lower, keys| {
            // An earlier reaction may have moved it on, but its record has the place where it landed.
            let (mover, to, offset) = (
                lower.piece_in(keys[keys.len() - 1], kinds),
                lower.cell_at(keys[1]).index,
                lower.offset(by),
            );
            let from = lower.code.sub(to, offset);
            lower.react(&mover, (from, to), by, false);
        });
    }

    /// The less this is, the further along a vector a piece is. It is 0 for a removed piece.
    pub(super) fn lag(&mut self, piece: &Piece, by: Item) -> Val {
        let (place, least) = (self.read(piece, Column::Place), self.code.reg(0, Range::ANY));
        let is_present = self.code.ne(place, Grid::GONE);
        self.when(is_present, |lower| {
            let first = lower.cell_at(place);
            let lag = lower.lag_of_cell(first, by);
            lower.code.set(least, lag);
            lower.each_cell(piece, place, (false, Passes::Read), |lower, cell| {
                let lag = lower.lag_of_cell(cell, by);
                let so_far = lower.code.min(lower.code.get(least), lag);
                lower.code.set(least, so_far);
            });
        });
        let (least, range) = (self.code.release(least), self.lag_range(by));
        self.code.assume(least, range)
    }

    pub(super) fn lag_of_cell(&mut self, cell: Item, by: Item) -> Val {
        let (rows, cols) =
            (self.checked(Bin::Mul, cell.a, by.a), self.checked(Bin::Mul, cell.b, by.b));
        let along = self.checked(Bin::Add, rows, cols);
        self.negate(along)
    }

    pub(super) fn lag_range(&mut self, by: Item) -> Range {
        let (rows, cols) = self.last_cell();
        let [rows, cols] = [(rows, by.a), (cols, by.b)]
            .map(|(last, part)| Range::of(Bin::Mul, Range::new(0, last), self.code.range(part)));
        Range::of(Bin::Sub, Range::exactly(0), Range::of(Bin::Add, rows, cols))
    }
}
