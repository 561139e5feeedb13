//! Slides. In general, the members step in rounds until none moves, as in the interpreter. Where the
//! analysis finds the reactions calm, each goes its whole way at once, the furthest along first.

use super::collision::Travel;
use super::step::Followers;
use crate::analysis::CalmReactions;
use crate::geometry::Grid;
use crate::ir::{KindId, Lattice, TileId};
use crate::layout::compact::Column;
use crate::native::lower::{
    FUEL_PER_STEP, Item, List, LoopKind, Lower, MAX_IN_NETWORK, Members, Packer, PieceRef,
    sorting_network,
};
use crate::native::scalar::{Label, Range, Val};
use crate::optimisations::FastPath;

/// About how many nodes the slide of one piece is worth.
const CALM_SIZE: usize = 12;
const GENERAL_SIZE: usize = 400;

/// Pieces that slide along with one, of which only those at `ahead` can be in its way.
#[derive(Clone, Copy, Default)]
struct SlideGroup<'a> {
    slots: &'a [Val],
    ahead: &'a [Val],
}

impl Lower<'_> {
    pub fn slide(&mut self, members: &List, by: Item) {
        let (by, kinds) = (self.clamped(by), members.ty.kinds());
        let calm = (self.analysis.calm_reactions(self.rules, kinds)).filter(|_| {
            self.takes(FastPath::CalmSlide, !self.are_shaped(kinds) && !self.rules.lattice.wraps())
        });
        let can_stop = kinds.iter().any(|kind| self.analysis.kinds[kind.0].stopped);
        let members =
            &if can_stop || calm.is_none() { self.frozen(members) } else { members.clone() };
        let run = |lower: &mut Self| match &calm {
            Some(calm) => lower.slide_calmly(members, by, calm),
            None => lower.slide_to_rest(members, by),
        };
        if can_stop { self.with_own_stops(members, run) } else { run(self) }
    }

    /// Lets the members go, and afterwards gives them back the stops of the slides around this one.
    fn with_own_stops(&mut self, members: &List, slide: impl FnOnce(&mut Self)) {
        let (kinds, going) = (members.ty.kinds(), self.code.constant(0));
        let outer = self.analysis.slides_nest.then(|| {
            let capacity = self.max_len(members);
            let outer =
                self.begin_records(Packer::new(&[self.slot_range(kinds), Range::TRUTH]), capacity);
            self.each_piece(members, LoopKind::Read, 2, |lower, piece| {
                let is_stopped = lower.read(piece, Column::Stopped);
                lower.append(&outer, &[piece.slot, is_stopped]);
            });
            self.end_records(outer)
        });
        self.each_piece(members, LoopKind::Write, 2, |lower, piece| {
            lower.write(piece, Column::Stopped, going)
        });
        slide(self);
        if let Some(outer) = outer {
            self.each_record(&outer, LoopKind::Write, |lower, values| {
                let piece = lower.piece_in(values[0], kinds);
                lower.write(&piece, Column::Stopped, values[1]);
            });
        }
    }

    /// The members that are on the board, the furthest along first.
    fn furthest_first(&mut self, members: &List, by: Item) -> List {
        let range = self.rank_range(by);
        self.gathered(members, &[range], 4, &mut |lower, member, skip| {
            let piece = lower.piece_in(member.a, members.ty.kinds());
            let is_present = lower.is_present(&piece);
            lower.code.jump_unless(is_present, skip);
            vec![lower.rank_along(&piece, by)]
        })
    }

    fn slide_to_rest(&mut self, members: &List, by: Item) {
        let most = self.max_len(members);
        let is_alone = self.takes(FastPath::LoneSlide, self.code.range(most).high <= 1);
        let followers = if is_alone { Followers::Nobody } else { Followers::Carried(members) };
        let any_moved = self.code.reg(0, Range::TRUTH);
        let round = |lower: &mut Self| {
            let order = lower.furthest_first(members, by);
            lower.each_piece(&order, LoopKind::Write, GENERAL_SIZE, |lower, piece| {
                lower.looped(u64::MAX, LoopKind::Write, |lower, exit| {
                    let is_stopped = lower.read(piece, Column::Stopped);
                    lower.code.jump_if(is_stopped, exit);
                    lower.attempt(
                        |lower| lower.step(piece, by, followers),
                        |lower| lower.code.jump(exit),
                    );
                    lower.code.set(any_moved, 1);
                });
            });
        };
        if is_alone {
            // A second round would only try the step that has just failed.
            round(self);
        } else {
            self.looped(u64::MAX, LoopKind::Write, |lower, exit| {
                lower.code.set(any_moved, 0);
                round(lower);
                lower.code.jump_unless(lower.code.get(any_moved), exit);
            });
        }
        self.code.release(any_moved);
    }

    /// Each piece goes all its way at once, or from one cell with a reaction to the next.
    fn slide_calmly(&mut self, members: &List, by: Item, calm: &CalmReactions) {
        let has_slid = self.slide_in_line(members, by, calm);
        if self.takes(FastPath::SlideInLine, has_slid) {
            return;
        }
        let interact =
            !calm.private || members.ty.kinds().iter().any(|kind| !self.rules.kinds[kind.0].ghost);
        let is_one = matches!(&members.members, Members::Items(items) if items.len() == 1);
        let order =
            if interact && !is_one { self.furthest_first(members, by) } else { members.clone() };
        self.each_piece(&order, LoopKind::Write, CALM_SIZE, |lower, piece| {
            let stretch = |lower: &mut Self, exit| {
                let from = lower.read(piece, Column::Place);
                let (is_idle, is_stopped) =
                    (lower.is_idle(from, by), lower.read(piece, Column::Stopped));
                let stays = lower.code.or(is_idle, is_stopped);
                lower.code.jump_if(stays, exit);
                let from = lower.cell_at(from).index;
                let way = lower.travel(piece, from, by, &calm.tiles, SlideGroup::default());
                lower.end_travel(piece, from, way, by, &calm.tiles, exit);
            };
            if calm.always_end {
                let exit = lower.code.label();
                stretch(lower, exit);
                lower.code.bind(exit);
            } else {
                let longest = lower.longest_line();
                lower.looped(longest as u64 + 1, LoopKind::Write, stretch);
            }
        });
    }

    /// Moves a piece as far as it travels, and jumps to `exit` unless it has entered one of the tiles with a reaction.
    fn end_travel(
        &mut self,
        piece: &PieceRef,
        from: Val,
        Travel { to, steps }: Travel,
        by: Item,
        tiles: &[TileId],
        exit: Label,
    ) {
        self.add_cost_of_steps(steps);
        self.meter.add_cost(2 * FUEL_PER_STEP);
        self.relocate(piece, from, to);
        if !tiles.is_empty() {
            let cell = self.cell_at(to);
            let (has_moved, is_on) = (self.code.ne(steps, 0), self.has_tile(cell, tiles));
            let reacts = self.code.and(has_moved, is_on);
            self.code.jump_unless(reacts, exit);
            self.react(piece, from, to, by, true);
        }
    }

    /// Slides a few pieces that block each other and travel only once, and tells whether it did.
    /// Nothing but its own slide moves one, so all are put in order by their places beforehand.
    fn slide_in_line(&mut self, members: &List, by: Item, calm: &CalmReactions) -> bool {
        let kinds = members.ty.kinds();
        let is_plain =
            |kind: &KindId| !self.rules.kinds[kind.0].ghost && !self.analysis.kinds[kind.0].stopped;
        let suits = calm.private
            && calm.always_end
            && kinds.iter().all(is_plain)
            && matches!(members.members, Members::Pieces { in_past: false, .. });
        let Some(direction) = self.known_direction(by).filter(|_| suits) else { return false };
        let Some(items) = self.as_items(members).filter(|items| items.len() <= MAX_IN_NETWORK)
        else {
            return false;
        };
        let slots: Vec<_> = items.iter().map(|member| member.item.a).collect();
        self.unrolled(slots.len(), CALM_SIZE, |lower| {
            let mut ahead = Vec::new();
            for [slot, from] in lower.front_first(&slots, kinds, direction.raises_index()) {
                let (piece, exit) = (lower.piece_in(slot, kinds), lower.code.label());
                let is_gone = lower.code.eq(from, Grid::GONE);
                lower.code.jump_if(is_gone, exit);
                let (from, group) =
                    (lower.cell_at(from).index, SlideGroup { slots: &slots, ahead: &ahead });
                let way = lower.travel(&piece, from, by, &calm.tiles, group);
                lower.end_travel(&piece, from, way, by, &calm.tiles, exit);
                lower.code.bind(exit);
                ahead.push(lower.read(&piece, Column::Place));
            }
        })
    }

    /// Each slot with its place, by falling places if they slide `onwards`, and else by rising ones.
    fn front_first(&mut self, slots: &[Val], kinds: &[KindId], onwards: bool) -> Vec<[Val; 2]> {
        let with_place = |&slot: &Val| {
            let piece = self.piece_in(slot, kinds);
            [slot, self.read(&piece, Column::Place)]
        };
        let mut line: Vec<_> = slots.iter().map(with_place).collect();
        for [first, second] in sorting_network(line.len()) {
            let (a, b) = (line[first], line[second]);
            let gap = if onwards { self.code.sub(a[1], b[1]) } else { self.code.sub(b[1], a[1]) };
            // The sign as a number stays one value, where a comparison would be turned round and built anew.
            let swaps = self.code.shr(gap, 63);
            [line[first], line[second]] = [(a, b), (b, a)].map(|(one, other)| {
                [0, 1].map(|part| self.code.select(swaps, other[part], one[part]))
            });
        }
        line
    }

    /// As [`Self::walk`], without a loop where the ground is steady and few pieces can be in the way.
    fn travel(
        &mut self,
        piece: &PieceRef,
        from: Val,
        by: Item,
        stops: &[TileId],
        group: SlideGroup,
    ) -> Travel {
        let direction = self.known_direction(by);
        let blocks = self.blocks_others(piece);
        let others =
            if self.code.known(blocks) == Some(0) { Vec::new() } else { self.rules.solid_kinds() };
        let is_steady = !self.analysis.tiles.solids_change && !self.analysis.tiles.touch(stops);
        let suits = is_steady
            && self.rules.lattice == Lattice::Square
            && others.iter().all(|&kind| !self.pool(kind).has_cover());
        let Some(direction) = direction.filter(|_| self.takes(FastPath::Rays, suits)) else {
            return self.walk(piece, from, by, stops);
        };
        let (ray, mut places) = (self.cast_ray(from, direction, stops), group.ahead.to_vec());
        self.each_slot(&others, LoopKind::Read, 1, &mut |lower, other| {
            if other.slot != piece.slot && !group.slots.contains(&other.slot) {
                places.push(lower.read(other, Column::Place));
            }
        });
        let steps =
            places.into_iter().fold(ray.steps, |steps, place| self.clip_ray(ray, steps, place));
        let steps = self.code.select(blocks, steps, ray.steps);
        Travel { to: self.along_ray(ray, steps), steps }
    }
}
