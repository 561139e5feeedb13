//! Drops the choices whose first step is blocked, before the rest are put in order and played.

use super::choices::{StepOperands, room_in};
use crate::ir::{Expr, ExprKind, Move, Stmt, StmtKind};
use crate::native::lower::{
    Guarded, Item, List, LoopKind, Lower, MAX_IN_PLACE, Members, Packer, Value, Visit, constants_in,
};
use crate::native::scalar::Range;
use crate::optimisations::FastPath;

/// The most pieces, and the most values for each, that are screened.
const MAX_PIECES: i64 = 64;
pub const MAX_VALUES: usize = 8;

impl Lower<'_> {
    pub fn suits_screening(&mut self, chosen: &Move, pieces: &List) -> bool {
        let most = self.max_len(pieces);
        let suits = matches!(pieces.members, Members::Pieces { .. })
            && pieces.ty.kinds().iter().any(|&kind| self.pool(kind).has_cover())
            && self.code.range(most).high <= MAX_PIECES
            && is_written_out(&chosen.selections[1].list)
            && self.may_assume_no_fault(&chosen.selections[0]);
        self.takes(FastPath::Screening, suits)
    }

    /// For a move that selects a piece, and then one of a few values, and comes to nothing if a step
    /// is blocked. On a crowded board most are, in no pattern, so all are tested without a branch
    /// and only the others are put in order. It binds the piece, and visits the value.
    pub fn each_unblocked(
        &mut self,
        chosen: &Move,
        pieces: &List,
        step: StepOperands,
        visit: Visit<Self, Item>,
    ) {
        let (first, second, kinds) =
            (&chosen.selections[0], &chosen.selections[1], pieces.ty.kinds());
        let ranges =
            [self.order_ranges(kinds), vec![self.slot_range(kinds), Range::below(MAX_VALUES)]];
        let most = self.max_len(pieces);
        let capacity = self.code.mul(most, MAX_VALUES as i64);
        let capacity = self.code.max(capacity, MAX_IN_PLACE);
        let free = self.begin_records(Packer::new(&ranges.concat()), capacity);
        self.assuming_no_fault(first, |lower| {
            lower.each_in_any_order(pieces, LoopKind::Read, 0, &mut |lower, member| {
                lower.scope.bind(first.local, Value::One(member));
                let piece = lower.piece_in(member.a, kinds);
                let keys = lower.order_keys(&piece, kinds);
                for (position, Guarded { item, is_there }) in
                    (0..).zip(lower.written_out(&second.list))
                {
                    lower.scope.bind(second.local, Value::One(item));
                    let (stepper, by) = (lower.piece(step.piece), lower.item(step.by));
                    let is_blocked = lower.is_blocked(&stepper, by);
                    let is_free = lower.code.and_not(is_there, is_blocked);
                    let values = [&keys[..], &[piece.slot, lower.code.constant(position)]].concat();
                    lower.append_if(&free, &values, is_free);
                }
            });
        });
        let free = self.end_records(free);
        self.sort_few_records(&free);
        self.each_record(&free, LoopKind::Play, |lower, values| {
            let &[.., slot, position] = values else { unreachable!("a record ends with these") };
            let member = lower.single(slot);
            lower.scope.bind(first.local, Value::One(member));
            let always = lower.code.constant(1);
            let mut items = lower.written_out(&second.list);
            items.iter_mut().for_each(|member| member.is_there = always);
            let list = List { ty: second.list.ty.member().clone(), members: Members::Items(items) };
            let item = lower.member(&list, position);
            visit(lower, item);
        });
    }

    fn written_out(&mut self, list: &Expr) -> Vec<Guarded> {
        let Members::Items(items) = self.list(list).members else {
            unreachable!("it is written out")
        };
        items
    }
}

/// The piece and the vector of a step that must be free for a move's first two arguments to lead anywhere.
pub fn first_step(chosen: &Move) -> Option<StepOperands<'_>> {
    let (first_two, rest) = chosen.selections.split_at_checked(2)?;
    match (rest, chosen.body.as_slice()) {
        _ if first_two.iter().any(|selection| selection.filter.is_some()) => None,
        ([third, ..], _) => room_in(third),
        ([], [Stmt { kind: StmtKind::Step { piece, by, push: None }, .. }, ..]) => {
            Some(StepOperands { piece, by })
        }
        _ => None,
    }
}

/// Whether a list is a few constants, or one of two such lists that are equally long.
fn is_written_out(list: &Expr) -> bool {
    let length = |list: &Expr| constants_in(list).unwrap_or(MAX_VALUES + 1);
    match &list.kind {
        ExprKind::Let(_, _, body) => is_written_out(body),
        ExprKind::If(_, then, otherwise) => {
            length(then) == length(otherwise) && length(then) <= MAX_VALUES
        }
        _ => length(list) <= MAX_VALUES,
    }
}
