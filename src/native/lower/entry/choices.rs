//! Goes through the choices that a move's selections offer.

use super::Turn;
use super::screening::{MAX_VALUES, first_step};
use crate::interpret::MAX_MOVES;
use crate::ir::{Binary, Expr, ExprKind, Node, Scalar, Selection};
use crate::layout::compact::Column;
use crate::native::lower::{Item, List, LoopKind, Lower, Members, PieceRef, Visit, size_of};
use crate::native::runtime::Status;
use crate::native::scalar::Range;
use crate::optimisations::FastPath;

/// A move with no more choices than this does not count them.
const UNCOUNTED_CHOICES: i64 = 4096;

#[derive(Clone, Copy)]
pub struct StepOperands<'e> {
    pub piece: &'e Expr,
    pub by: &'e Expr,
}

impl Lower<'_> {
    /// Goes through the selections of a move from the one at `depth` on. Those before it make at
    /// most `choices` choices.
    pub fn choose_arguments(&mut self, turn: Turn, depth: usize, choices: i64) {
        let chosen = &self.rules.moves[turn.index];
        let Some(selection) = chosen.selections.get(depth) else { return self.play(turn) };
        let size = chosen
            .nodes()
            .chain(self.rules.wins.iter().chain(&self.rules.losses).map(Node::Expr))
            .map(Node::size)
            .sum::<usize>()
            + if self.analysis.clock.is_some() { 0 } else { size_of(&self.rules.each_turn) };
        let (fuel_checks, outer_loops) = (self.meter.checks(), self.meter.loop_depth());
        // It takes a member of the selection at `depth`, if not of a later one.
        let take = |lower: &mut Self, member: Item, depth: usize, most: i64| {
            let choices = choices.saturating_mul(most);
            if lower.meter.loop_depth() > outer_loops {
                lower.expect_room_for_successors();
            }
            if choices > UNCOUNTED_CHOICES {
                lower.count_choice(turn);
            }
            let skip = lower.code.label();
            lower.refuel();
            lower.freeing_kept(|lower| {
                lower.bind_and_filter(&chosen.selections[depth], member, skip);
                lower.poll_after_work(fuel_checks);
                lower.choose_arguments(turn, depth + 1, choices);
                lower.code.bind(skip);
            });
            lower.poll_after_work(fuel_checks);
        };
        self.scoped(|lower| {
            if let Some(room) = room_in(selection)
                .filter(|_| lower.takes(FastPath::Distances, !lower.rules.lattice.wraps()))
            {
                let longest = lower.longest_line();
                let (piece, by) = (lower.piece(room.piece), lower.item(room.by));
                lower.poll_after_work(fuel_checks);
                lower.each_distance(piece, by, &mut |lower, steps| {
                    take(lower, steps, depth, longest)
                });
            } else {
                let list = lower.list(&selection.list);
                lower.poll_after_work(fuel_checks);
                let most = lower.max_len(&list);
                let most = lower.code.range(most).high;
                if let Some(step) = first_step(chosen)
                    .filter(|_| depth == 0 && lower.suits_screening(chosen, &list))
                {
                    let most = most * MAX_VALUES as i64;
                    lower.each_unblocked(chosen, &list, step, &mut |lower, second| {
                        take(lower, second, 1, most)
                    });
                } else {
                    lower.each_choice(&list, size, &mut |lower, member| {
                        take(lower, member, depth, most)
                    });
                }
            }
            lower.refuel();
        });
    }

    fn count_choice(&mut self, turn: Turn) {
        let tried = self.code.add(self.code.get(turn.tried), 1);
        let is_too_many = self.code.lt(MAX_MOVES as i64, tried);
        self.leave_if(is_too_many, Status::Fault);
        self.code.set(turn.tried, tried);
        self.poll_after_choice();
    }

    /// As [`Self::each`], for a move's selection. Where it is of a few pieces in registers, each gets
    /// code of its own, which need not select its registers.
    fn each_choice(&mut self, list: &List, size: usize, visit: Visit<Self, Item>) {
        let pools = || list.ty.kinds().iter().map(|&kind| self.pool(kind));
        let is_few =
            matches!(list.members, Members::Pieces { .. }) && pools().all(|pool| !pool.has_cover());
        let slots: Vec<_> = pools().filter(|_| is_few).flat_map(|pool| pool.slots()).collect();
        let dispatch = |lower: &mut Self| {
            lower.each(list, LoopKind::Play, usize::MAX, &mut |lower, member| {
                let end = lower.code.label();
                for &slot in &slots {
                    let (is_this, item) =
                        (lower.code.eq(member.a, slot as i64), lower.vector((slot as i64).into()));
                    lower.when(is_this, |lower| {
                        visit(lower, item);
                        lower.code.jump(end);
                    });
                }
                lower.code.bind(end);
            });
        };
        let is_dispatched = slots.len() > 1 && self.unrolled(slots.len(), size, dispatch);
        if !self.takes(FastPath::PieceDispatch, is_dispatched) {
            self.each(list, LoopKind::Play, size, visit);
        }
    }

    /// Visits each number from 1 to the room that a piece has, as it finds that room.
    fn each_distance(&mut self, piece: PieceRef, by: Item, visit: Visit<Self, Item>) {
        let from = self.read(&piece, Column::Place);
        let (is_idle, end) = (self.is_idle(from, by), self.code.label());
        self.code.jump_if(is_idle, end);
        let (board, longest) = (self.board_range(), self.longest_line().max(1));
        let from = self.code.assume(from, board);
        let (place, steps) = (self.code.reg(from, board), self.code.reg(0, Range::new(0, longest)));
        self.looped(longest as u64 + 1, LoopKind::Play, |lower, exit| {
            lower.refuel();
            let is_blocked = lower.is_blocked_from(&piece, lower.code.get(place), by);
            lower.code.jump_if(is_blocked, exit);
            let (to, more) =
                (lower.moved(lower.code.get(place), by), lower.code.add(lower.code.get(steps), 1));
            let more = lower.code.assume(more, Range::new(1, longest));
            lower.code.set(place, to);
            lower.code.set(steps, more);
            let (by, item) = (lower.scaled(by, more), lower.single(more));
            lower.with_free_step(&piece, by, to, |lower| visit(lower, item));
        });
        self.code.release(place);
        self.code.bind(end);
    }
}

/// The operands of `room`, in a selection from `1..room(P, D)`.
pub fn room_in(selection: &Selection) -> Option<StepOperands<'_>> {
    let ExprKind::Binary(Binary::Range, low, high) = &selection.list.kind else { return None };
    let ExprKind::Binary(Binary::Room, piece, by) = &high.kind else { return None };
    (low.constant() == Some(Scalar(1, 0))).then_some(StepOperands { piece, by })
}
