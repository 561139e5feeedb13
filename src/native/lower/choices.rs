//! Goes through the choices that a move's selections offer.

use super::control::Passes;
use super::entry::Turn;
use super::list_expr::constants_in;
use super::lists::{List, Members, Visit};
use super::records::{MOST_IN_PLACE, Packer};
use super::step::FreeStep;
use super::stmt::size_of;
use super::{Item, Lower, Piece, Value};
use crate::interpret::MAX_MOVES;
use crate::ir::{Binary, Expr, ExprKind, Move, Node, Scalar, Selection, Stmt, StmtKind};
use crate::native::runtime::Status;
use crate::native::scalar::{Bin, Range, Val};
use crate::optimisations::FastPath;

/// A move with no more choices than this does not count them.
const UNCOUNTED_CHOICES: i64 = 4096;
/// The most pieces, and the most values for each, that are screened.
const MOST_PIECES: i64 = 64;
const MOST_VALUES: usize = 8;

impl Lower<'_> {
    /// Goes through the selections of a move from the one at `depth` on. Those before it make at
    /// most `choices` choices.
    pub(super) fn choose_arguments(&mut self, turn: Turn, depth: usize, choices: i64) {
        let chosen = &self.rules.moves[turn.index];
        let Some(selection) = chosen.selections.get(depth) else { return self.play(turn) };
        let size = chosen
            .nodes()
            .chain(self.rules.wins.iter().chain(&self.rules.losses).map(Node::Expr))
            .map(Node::size)
            .sum::<usize>()
            + if self.analysis.clock.is_some() { 0 } else { size_of(&self.rules.each_turn) };
        let (burners, outer_loops) = (self.burners, self.meter.loops_deep);
        // It takes a member of the selection at `depth`, if not of a later one.
        let take = |lower: &mut Self, member: Item, depth: usize, most: i64| {
            let choices = choices.saturating_mul(most);
            if lower.meter.loops_deep > outer_loops {
                lower.expect_room_for_successors();
            }
            if choices > UNCOUNTED_CHOICES {
                lower.count_choice(turn);
            }
            let skip = lower.code.label();
            lower.code.set(lower.meter.fuel, lower.meter.tank);
            lower.admit(&chosen.selections[depth], member, skip);
            lower.poll_after_work(burners);
            lower.choose_arguments(turn, depth + 1, choices);
            lower.code.bind(skip);
            lower.poll_after_work(burners);
        };
        self.scoped(|lower| {
            if let Some(room) =
                room_in(selection).filter(|_| lower.takes(FastPath::Distances, true))
            {
                let (rows, cols) = lower.last_cell();
                let room = lower.operands(room);
                lower.poll_after_work(burners);
                lower.each_distance(room, &mut |lower, steps| {
                    take(lower, steps, depth, rows.max(cols))
                });
            } else {
                let list = lower.list(&selection.list);
                lower.poll_after_work(burners);
                let most = lower.most_members(&list);
                let most = lower.code.range(most).high;
                if let Some(step) = first_step(chosen)
                    .filter(|_| depth == 0 && lower.suits_screening(chosen, &list))
                {
                    let most = most * MOST_VALUES as i64;
                    lower.each_unblocked(chosen, &list, step, &mut |lower, second| {
                        take(lower, second, 1, most)
                    });
                } else {
                    lower.each_choice(&list, size, &mut |lower, member| {
                        take(lower, member, depth, most)
                    });
                }
            }
            lower.code.set(lower.meter.fuel, lower.meter.tank);
        });
    }

    fn count_choice(&mut self, turn: Turn) {
        let tried = self.code.add(self.code.get(turn.tried), 1);
        let is_too_many = self.code.lt(MAX_MOVES as i64, tried);
        self.leave_if(is_too_many, Status::Fault);
        self.code.set(turn.tried, tried);
        self.code.set(self.meter.fuel, self.meter.tank - 16);
        self.burners += 1;
        self.poll_after_work(0);
    }

    /// As [`Self::each`], for a move's selection. Where it is of a few pieces in registers, each gets
    /// code of its own, which need not select its registers.
    fn each_choice(&mut self, list: &List, size: usize, visit: Visit<Self, Item>) {
        let pools = || list.ty.kinds().iter().map(|&kind| self.pool(kind));
        let is_few =
            matches!(list.members, Members::Pieces { .. }) && pools().all(|pool| !pool.has_cover());
        let slots: Vec<_> = pools().filter(|_| is_few).flat_map(|pool| pool.slots()).collect();
        let dispatch = |lower: &mut Self| {
            lower.each(list, (Passes::Play, usize::MAX), &mut |lower, member| {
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
            self.each(list, (Passes::Play, size), visit);
        }
    }

    fn operands(&mut self, [piece, by]: [&Expr; 2]) -> (Piece, Item) {
        (self.piece(piece), self.item(by))
    }

    /// Visits each number from 1 to the room that a piece has, as it finds that room.
    fn each_distance(&mut self, (piece, by): (Piece, Item), visit: Visit<Self, Item>) {
        let ((from, is_idle), end) = (self.is_idle(&piece, by), self.code.label());
        self.code.jump_if(is_idle, end);
        let (board, (rows, cols)) = (self.board_range(), self.last_cell());
        let (from, longest) = (self.code.assume(from, board), rows.max(cols).max(1));
        let (place, steps) = (self.code.reg(from, board), self.code.reg(0, Range::new(0, longest)));
        self.looped(longest as u64 + 1, Passes::Play, |lower, exit| {
            lower.code.set(lower.meter.fuel, lower.meter.tank);
            let is_blocked = lower.is_blocked_from(&piece, lower.code.get(place), by);
            lower.code.jump_if(is_blocked, exit);
            let (to, more) =
                (lower.moved(lower.code.get(place), by), lower.code.add(lower.code.get(steps), 1));
            let more = lower.code.assume(more, Range::new(1, longest));
            lower.code.set(place, to);
            lower.code.set(steps, more);
            let [a, b] = [by.a, by.b].map(|part| lower.code.binary(Bin::Mul, part, more));
            let free = FreeStep { slot: piece.slot, by: [a, b], to, state: lower.placement() };
            let (outer, item) = (lower.free_step.replace(free), lower.single(more));
            visit(lower, item);
            lower.free_step = outer;
        });
        self.code.release(place);
        self.code.bind(end);
    }

    fn suits_screening(&mut self, chosen: &Move, pieces: &List) -> bool {
        let most = self.most_members(pieces);
        let suits = matches!(pieces.members, Members::Pieces { .. })
            && pieces.ty.kinds().iter().any(|&kind| self.pool(kind).has_cover())
            && self.code.range(most).high <= MOST_PIECES
            && is_written_out(&chosen.selections[1].list)
            && self.is_lenient(&chosen.selections[0]);
        self.takes(FastPath::Screening, suits)
    }

    /// For a move that selects a piece, and then one of a few values, and comes to nothing if a step
    /// is blocked. On a crowded board most are, in no pattern, so all are tested without a branch
    /// and only the others are put in order. It binds the piece, and visits the value.
    fn each_unblocked(
        &mut self,
        chosen: &Move,
        pieces: &List,
        step: [&Expr; 2],
        visit: Visit<Self, Item>,
    ) {
        let (first, second, kinds) =
            (&chosen.selections[0], &chosen.selections[1], pieces.ty.kinds());
        let ranges =
            [self.order_ranges(kinds), vec![self.slot_range(kinds), Range::below(MOST_VALUES)]];
        let most = self.most_members(pieces);
        let capacity = self.code.mul(most, MOST_VALUES as i64);
        let capacity = self.code.max(capacity, MOST_IN_PLACE);
        let free = self.begin_records(Packer::new(&ranges.concat()), capacity);
        self.presuming_no_fault(first, |lower| {
            lower.each_in_any_order(pieces, (Passes::Read, 1), &mut |lower, member| {
                lower.bind(first.local, Value::One(member));
                let piece = lower.piece_in(member.a, kinds);
                let keys = lower.order_keys(&piece, kinds);
                for (position, (item, is_there)) in (0..).zip(lower.written_out(&second.list)) {
                    lower.bind(second.local, Value::One(item));
                    let (stepper, by) = lower.operands(step);
                    let is_blocked = lower.is_blocked(&stepper, by);
                    let is_free = lower.code.and_not(is_there, is_blocked);
                    let values = [&keys[..], &[piece.slot, lower.code.constant(position)]].concat();
                    lower.append_if(&free, &values, is_free);
                }
            });
        });
        let free = self.end_records(free);
        self.sort_few_records(&free);
        self.each_record(&free, Passes::Play, |lower, values| {
            let &[.., slot, position] = values else { unreachable!("a record ends with these") };
            let member = lower.single(slot);
            lower.bind(first.local, Value::One(member));
            let always = lower.code.constant(1);
            let items = lower
                .written_out(&second.list)
                .into_iter()
                .map(|(item, _)| (item, always))
                .collect();
            let item = lower.member(
                &List { ty: second.list.ty.member().clone(), members: Members::Items(items) },
                position,
            );
            visit(lower, item);
        });
    }

    fn written_out(&mut self, list: &Expr) -> Vec<(Item, Val)> {
        let Members::Items(items) = self.list(list).members else {
            unreachable!("it is written out")
        };
        items
    }
}

/// The operands of `room`, in a selection from `1..room(P, D)`.
fn room_in(selection: &Selection) -> Option<[&Expr; 2]> {
    let ExprKind::Binary(Binary::Range, low, high) = &selection.list.kind else { return None };
    let ExprKind::Binary(Binary::Room, piece, by) = &high.kind else { return None };
    (low.constant() == Some(Scalar(1, 0))).then_some([piece, by])
}

/// The piece and the vector of a step that must be free for a move's first two arguments to lead anywhere.
fn first_step(chosen: &Move) -> Option<[&Expr; 2]> {
    let (first_two, rest) = chosen.selections.split_at_checked(2)?;
    match (rest, chosen.body.as_slice()) {
        _ if first_two.iter().any(|selection| selection.filter.is_some()) => None,
        ([third, ..], _) => room_in(third),
        ([], [Stmt { kind: StmtKind::Step { piece, by, push: None }, .. }, ..]) => {
            Some([piece, by])
        }
        _ => None,
    }
}

/// Whether a list is a few constants, or one of two such lists that are equally long.
fn is_written_out(list: &Expr) -> bool {
    let length = |list: &Expr| constants_in(list).unwrap_or(MOST_VALUES + 1);
    match &list.kind {
        ExprKind::Let(_, _, body) => is_written_out(body),
        ExprKind::If(_, then, otherwise) => {
            length(then) == length(otherwise) && length(then) <= MOST_VALUES
        }
        _ => length(list) <= MOST_VALUES,
    }
}
