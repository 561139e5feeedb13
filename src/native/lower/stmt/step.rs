//! Steps, with the pieces that they push or carry. In general, the movers are listed from a
//! worklist, checked, lifted and then put down, so that none is in another's way.

use crate::ir::{KindId, Kinds, Push, Type};
use crate::layout::compact::Column;
use crate::native::lower::{
    FUEL_PER_STEP, Item, List, LoopKind, Lower, Members, Occupant, Packer, PieceRef, Records,
    RecordsBuilder,
};
use crate::native::scalar::{Range, Val};
use crate::optimisations::FastPath;

/// Which pieces in the way move along with the one that steps.
#[derive(Clone, Copy)]
pub enum Followers<'a> {
    Nobody,
    Pushed(&'a Push),
    /// Those of a slide's members that are not stopped.
    Carried(&'a List),
}

impl<'a> From<Option<&'a Push>> for Followers<'a> {
    fn from(push: Option<&'a Push>) -> Self {
        push.map_or(Self::Nobody, Self::Pushed)
    }
}

impl Lower<'_> {
    pub fn step(&mut self, piece: &PieceRef, by: Item, followers: Followers) {
        self.meter.add_cost(FUEL_PER_STEP);
        if let (Followers::Nobody, Some(to)) = (followers, self.known_landing(piece, by))
            && self.takes(FastPath::KnownLanding, true)
        {
            let place = self.read(piece, Column::Place);
            let from = self.cell_at(place).index;
            self.relocate(piece, from, to);
            return self.react(piece, from, to, by, true);
        }
        let from = self.read(piece, Column::Place);
        let is_idle = self.is_idle(from, by);
        self.fail_if(is_idle);
        let from = self.cell_at(from).index;
        let is_simple = |lower: &Self, kinds: &[KindId]| {
            !lower.are_shaped(kinds) && kinds.iter().all(|kind| !lower.rules.kinds[kind.0].ghost)
        };
        match followers {
            Followers::Nobody if self.takes(FastPath::PlainStep, true) => {
                let is_blocked = self.is_blocked_from(piece, from, by);
                self.fail_if(is_blocked);
                let to = self.moved(from, by);
                self.relocate(piece, from, to);
                self.react(piece, from, to, by, true);
            }
            Followers::Pushed(push)
                if !push.chain
                    && !self.rules.lattice.wraps()
                    && is_simple(self, &piece.kinds)
                    && is_simple(self, &push.kinds)
                    && self.takes(FastPath::PushOne, true) =>
            {
                self.push_one(piece, from, by, &push.kinds)
            }
            _ => self.scoped(|lower| {
                let first = List::one(
                    Type::Piece(piece.kinds.clone()),
                    lower.single(piece.slot),
                    lower.code.constant(1),
                );
                lower.step_together(&first, by, followers)
            }),
        }
    }

    /// Steps a list of pieces as one body.
    pub fn step_all(&mut self, pieces: &List, by: Item, followers: Followers) {
        self.meter.add_cost(FUEL_PER_STEP);
        let (count, is_zero) = (self.count(pieces), self.is_zero(by));
        let has_any = self.code.ne(count, 0);
        let has_removed = self.any_member(pieces, 2, &mut |lower, member| {
            let piece = lower.piece_in(member.a, pieces.ty.kinds());
            let is_present = lower.is_present(&piece);
            lower.code.not(is_present)
        });
        let is_idle = self.code.any([is_zero, has_removed]);
        self.when(has_any, |lower| {
            lower.fail_if(is_idle);
            lower.step_together(pieces, by, followers);
        });
    }

    /// A step among pieces of one cell that block each other, which pushes one at most.
    fn push_one(&mut self, piece: &PieceRef, from: Val, by: Item, kinds: &[KindId]) {
        let mut others = self.rules.solid_kinds();
        others.retain(|kind| !kinds.contains(kind));
        let cell = self.cell_at(from);
        let target = self.shifted(cell, by);
        let obstacles = [
            self.is_solid(target),
            self.has_wall(cell, by),
            self.find_at(&others, target, None).is_taken,
        ];
        let is_blocked = self.code.any(obstacles);
        self.fail_if(is_blocked);
        let (to, Occupant { is_taken: pushes, slot }) =
            (self.moved(from, by), self.find_at(kinds, target, None));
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
                lower.react(&pushed, to, beyond, by, true);
            });
        }
        self.react(piece, from, to, by, !pushed_reacts);
    }

    /// Any step, by listing the pieces that it moves.
    fn step_together(&mut self, first: &List, by: Item, followers: Followers) {
        let joiners: &[KindId] = match followers {
            Followers::Nobody => &[],
            Followers::Pushed(push) => &push.kinds,
            Followers::Carried(members) => members.ty.kinds(),
        };
        let mut kinds: Kinds = first.ty.kinds().iter().chain(joiners).copied().collect();
        kinds.sort_unstable();
        kinds.dedup();
        let movers = self.movers(first, by, followers, &kinds);
        let solid = self.rules.solid_kinds();
        let all_move = matches!(&first.members, Members::Pieces { kinds, in_past: false } if solid.iter().all(|kind| kinds.contains(kind)));
        let all_move = self.takes(FastPath::PlainStep, all_move);
        self.each_mover(&movers, &kinds, LoopKind::Read, |lower, mover, place| {
            let blocks = if all_move { lower.code.constant(0) } else { lower.blocks_others(mover) };
            lower.when(blocks, |lower| {
                lower.each_cell(mover, place, false, LoopKind::Read, |lower, cell| {
                    let to = lower.shifted(cell, by);
                    let Occupant { is_taken, slot: other } = lower.find_at(&solid, to, None);
                    lower.when(is_taken, |lower| {
                        let moves_too = lower.is_among(&movers, other);
                        lower.code.jump_unless(moves_too, lower.exits.failed());
                    });
                });
            });
        });
        self.each_mover(&movers, &kinds, LoopKind::Write, |lower, mover, place| {
            lower.update_cover(mover, place, false)
        });
        self.each_mover(&movers, &kinds, LoopKind::Write, |lower, mover, place| {
            let to = lower.moved(place, by);
            lower.land(mover, place, to);
        });
        if self.rules.reactions_of(&kinds).next().is_some() {
            let by = self.fitting(by);
            self.react_in_order(&movers, &kinds, by);
        }
    }

    /// The slots of the pieces that a step moves. It fails if the board stops one of them.
    fn movers(
        &mut self,
        first: &List,
        by: Item,
        followers: Followers,
        kinds: &[KindId],
    ) -> Records {
        let capacity = self.max_len(&List::pieces(kinds, false));
        let movers = self.begin_records(Packer::new(&[self.slot_range(kinds)]), capacity);
        self.each_in_any_order(
            first,
            LoopKind::Read,
            4,
            &mut |lower, member| match first.members {
                Members::Pieces { .. } => lower.append(&movers, &[member.a]),
                _ => lower.join(&movers, member.a),
            },
        );
        let pushers = self.code.get(movers.len);
        let next = self.code.reg(0, self.code.reg_range(movers.len));
        self.looped(self.code.reg_range(movers.len).high as u64, LoopKind::Read, |lower, exit| {
            let (index, so_far) = (lower.code.get(next), lower.so_far(&movers));
            let is_done = lower.code.le(so_far.len, index);
            lower.code.jump_if(is_done, exit);
            let slot = lower.record(&so_far, index)[0];
            let mover = lower.piece_in(slot, kinds);
            let place = lower.read(&mover, Column::Place);
            lower.each_cell(&mover, place, false, LoopKind::Read, |lower, cell| {
                let to = lower.shifted(cell, by);
                let obstacles = [lower.is_solid(to), lower.has_wall(cell, by)];
                let is_blocked = lower.code.any(obstacles);
                lower.fail_if(is_blocked);
                let is_first = lower.code.lt(index, pushers);
                lower.add_followers(&movers, &mover, is_first, to, followers);
            });
            let later = lower.code.add(index, 1);
            lower.code.set(next, later);
        });
        self.end_records(movers)
    }

    /// Adds the pieces that go along because a mover lands on a cell.
    fn add_followers(
        &mut self,
        movers: &RecordsBuilder,
        mover: &PieceRef,
        is_first: Val,
        cell: Item,
        followers: Followers,
    ) {
        let join = |lower: &mut Self, slot: Val| lower.join(movers, slot);
        match followers {
            Followers::Nobody => {}
            Followers::Pushed(push) => {
                let pushes = self.code.or(is_first, i64::from(push.chain));
                let (ghosts, solid): (Kinds, Kinds) =
                    push.kinds.iter().partition(|kind| self.rules.kinds[kind.0].ghost);
                self.when(pushes, |lower| {
                    let Occupant { is_taken, slot } = lower.find_at(&solid, cell, None);
                    lower.when(is_taken, |lower| join(lower, slot));
                    lower.each_slot(&ghosts, LoopKind::Read, 8, &mut |lower, ghost| {
                        let covers = lower.covers(ghost, cell);
                        lower.when(covers, |lower| join(lower, ghost.slot));
                    });
                });
            }
            Followers::Carried(members) => {
                let mut solid = members.ty.kinds().to_vec();
                solid.retain(|kind| !self.rules.kinds[kind.0].ghost);
                let (blocks, Occupant { is_taken, slot }) =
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

    fn join(&mut self, movers: &RecordsBuilder, slot: Val) {
        let is_listed = self.is_among(&self.so_far(movers), slot);
        let is_new = self.code.not(is_listed);
        self.when(is_new, |lower| lower.append(movers, &[slot]));
    }

    fn is_among(&mut self, slots: &Records, slot: Val) -> Val {
        let found = self.code.reg(0, Range::TRUTH);
        self.each_record(slots, LoopKind::Read, |lower, values| {
            let is_this = lower.code.eq(values[0], slot);
            lower.code.or_into(found, is_this);
        });
        self.code.release(found)
    }

    fn each_mover(
        &mut self,
        movers: &Records,
        kinds: &[KindId],
        loop_kind: LoopKind,
        visit: impl FnOnce(&mut Self, &PieceRef, Val),
    ) {
        self.each_record(movers, loop_kind, |lower, values| {
            let mover = lower.piece_in(values[0], kinds);
            let place = lower.read(&mover, Column::Place);
            let place = lower.cell_at(place).index;
            visit(lower, &mover, place);
        });
    }

    fn react_in_order(&mut self, movers: &Records, kinds: &[KindId], by: Item) {
        let ranges =
            [vec![self.rank_range(by)], self.order_ranges(kinds), vec![self.slot_range(kinds)]]
                .concat();
        let ordered = self.begin_records(Packer::new(&ranges), movers.len);
        self.each_mover(movers, kinds, LoopKind::Read, |lower, mover, _| {
            let keys = [
                vec![lower.rank_along(mover, by)],
                lower.order_keys(mover, kinds),
                vec![mover.slot],
            ]
            .concat();
            lower.append(&ordered, &keys);
        });
        let ordered = self.end_records(ordered);
        self.sort_records(&ordered);
        self.each_record(&ordered, LoopKind::Write, |lower, keys| {
            // An earlier reaction may have moved it on, but its record has the place where it landed.
            let mover = lower.piece_in(keys[keys.len() - 1], kinds);
            let to = lower.cell_at(keys[1]).index;
            let from = lower.moved_back(to, by);
            lower.react(&mover, from, to, by, false);
        });
    }
}
