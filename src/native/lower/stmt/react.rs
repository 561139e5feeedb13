//! Finds the reactions that a step sets off, and inlines those that are small.

use super::size_of;
use crate::ir::{Action, Node, Reaction, Trigger, Type};
use crate::native::lower::{Form, Item, List, LoopKind, Lower, Members, Packer, PieceRef, Value};
use crate::native::scalar::Val;
use crate::optimisations::FastPath;

/// The most nodes of a reaction's body that are copied to the steps that set it off.
const MAX_INLINED: usize = 120;
/// Inlined reactions nest no deeper than this.
pub const INLINED_DEPTH: usize = 2;

impl Lower<'_> {
    /// Runs the reactions of a piece that stepped from one place to another. With `is_fresh`,
    /// nothing has happened since.
    pub fn react(&mut self, piece: &PieceRef, from: Val, to: Val, by: Item, mut is_fresh: bool) {
        for trigger in [Trigger::Leaves, Trigger::Enters] {
            for (index, reaction) in self
                .rules
                .reactions_of(&piece.kinds)
                .filter(|(_, reaction)| reaction.trigger == trigger)
            {
                let (covering, other) =
                    if trigger == Trigger::Leaves { (from, to) } else { (to, from) };
                let is_there = trigger == Trigger::Leaves || is_fresh;
                self.when_of(piece, &reaction.kinds, |lower, piece| {
                    lower.scoped(|lower| {
                        lower.in_new_scope(|lower| {
                            lower.run_reaction(index, piece, covering, other, by, is_there)
                        })
                    });
                });
                is_fresh &= !self.may_move_pieces(reaction);
            }
        }
    }

    fn may_move_pieces(&self, reaction: &Reaction) -> bool {
        Node::actions_within(reaction.nodes()).into_iter().any(Action::moves_pieces)
    }

    /// Runs a reaction for the cells that a piece covers from one place but not from the other.
    /// Unless `is_there`, it may have left them since.
    fn run_reaction(
        &mut self,
        index: usize,
        piece: &PieceRef,
        covering: Val,
        other: Val,
        by: Item,
        is_there: bool,
    ) {
        let reaction = &self.rules.reactions[index];
        let cells = self.cells_apart(piece, covering, other);
        let is_single = !self.are_shaped(&piece.kinds);
        let applies = if is_there {
            self.code.constant(1)
        } else {
            self.any_member(&cells, 4, &mut |lower, cell| lower.covers(piece, cell))
        };
        self.when(applies, |lower| {
            let item = lower.single(piece.slot);
            lower.scope.bind(Reaction::PIECE, Value::One(item));
            let place = lower.on_operand(&reaction.place);
            // `was` turns pieces into cells, and those count even if they were this piece's.
            let except = Some(piece).filter(|_| *reaction.place.ty.member() != Type::Cell);
            let cells = lower.gathered(&cells, &[], 4, &mut |lower, cell, skip| {
                let is_on = lower.is_on(cell, &place, except);
                lower.code.jump_unless(is_on, skip);
                Vec::new()
            });
            lower.each(&cells, LoopKind::Write, size_of(&reaction.body), &mut |lower, cell| {
                let is_sure = is_single || reaction.trigger == Trigger::Leaves;
                let applies =
                    if is_sure { lower.code.constant(1) } else { lower.covers(piece, cell) };
                lower.when(applies, |lower| {
                    let heading = lower.fitting(by);
                    if lower.is_inlined(reaction) {
                        lower.reaction_body(reaction, piece, cell, heading)
                    } else {
                        lower.call(index, piece, cell, heading)
                    }
                });
            });
        });
    }

    /// The cells that a piece covers from one place and not from another, in reading order.
    fn cells_apart(&mut self, piece: &PieceRef, covering: Val, other: Val) -> List {
        if !self.are_shaped(&piece.kinds) {
            return List::one(Type::Cell, self.cell_at(covering), self.code.constant(1));
        }
        let (board, capacity) =
            (self.board_range(), self.code.constant(self.plan.shapes.largest as i64));
        let cells = self.begin_records(Packer::new(&[board]), capacity);
        self.each_cell(piece, covering, true, LoopKind::Read, |lower, cell| {
            let is_shared =
                lower.any_cell(piece, other, |lower, own| lower.code.eq(own.index, cell.index));
            let is_apart = lower.code.not(is_shared);
            lower.when(is_apart, |lower| lower.append(&cells, &[cell.index]));
        });
        List {
            ty: Type::Cell,
            members: Members::Stored(self.end_records(cells), Form::on_board(board)),
        }
    }

    /// One that steps again is inlined only at the step of a move or of `each turn`.
    fn is_inlined(&mut self, reaction: &Reaction) -> bool {
        let steps = Node::actions_within(reaction.nodes())
            .iter()
            .any(|action| matches!(action, Action::Step { .. }));
        let is_small = size_of(&reaction.body) <= MAX_INLINED && !self.is_large();
        let is_shallow = self.scope.inline_depth() + usize::from(steps) < INLINED_DEPTH;
        self.takes(FastPath::InlinedReaction, is_small && is_shallow)
    }

    pub fn reaction_body(
        &mut self,
        reaction: &Reaction,
        piece: &PieceRef,
        here: Item,
        heading: Item,
    ) {
        let item = self.single(piece.slot);
        for (local, item) in
            [(Reaction::PIECE, item), (Reaction::HERE, here), (Reaction::HEADING, heading)]
        {
            self.scope.bind(local, Value::One(item));
        }
        let depth = (self.scope.inline_depth() + 1).min(INLINED_DEPTH - 1);
        self.in_reaction(piece, depth, |lower| lower.block(&reaction.body));
    }
}
