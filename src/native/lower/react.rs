//! Reactions: inlined where they are small, and otherwise functions, which may call each other.

use super::budget::Budget;
use super::control::Passes;
use super::lists::{Form, List, Members};
use super::needs::{Needs, Scratch};
use super::records::Packer;
use super::stmt::size_of;
use super::{Item, Lower, Piece, Value};
use crate::interpret::{BLOCKS_PER_REACTION, MAX_NESTING};
use crate::ir::{Node, Reaction, Stmt, StmtKind, Trigger, Type};
use crate::layout::compact::Layout;
use crate::native::runtime::{Header, Status};
use crate::native::scalar::{Builder, Callee, Function, Op, Range, Val};
use crate::optimisations::FastPath;

/// The most nodes of a reaction's body that are copied to the steps that set it off.
const MOST_INLINED: usize = 120;
/// Inlined reactions nest no deeper than this.
const INLINED_DEPTH: usize = 2;

/// The function that runs a reaction's body. It takes the piece's slot, `here` and `heading`.
pub fn function(
    context @ (layout, _): (&Layout, &Budget),
    index: usize,
    ticking: bool,
    needs: &mut Needs,
) -> Function {
    let (code, [workspace, slot, here, rows, cols]) = Builder::new([Range::ANY; 5]);
    let mut lower = Lower::new(context, needs, (code, workspace), ticking);
    lower.reactions_deep = INLINED_DEPTH - 1;
    lower.receive();
    let depth = lower.header(Header::Depth);
    // The interpreter limits blocks too, so a body that nests deeply counts as several reactions.
    let deepest = layout
        .game
        .rules
        .reactions
        .iter()
        .map(|reaction| nesting(reaction.body.iter().collect()))
        .max()
        .unwrap_or(1);
    let deeper = lower.code.add(depth, deepest.div_ceil(BLOCKS_PER_REACTION) as i64);
    let is_too_deep = lower.code.le((MAX_NESTING - MAX_NESTING / 100) as i64, depth);
    lower.leave_if(is_too_deep, Status::Fault);
    lower.set_header(Header::Depth, deeper);

    let reaction = &layout.game.rules.reactions[index];
    let (piece, here, heading) =
        (lower.piece_in(slot, &reaction.kinds), lower.cell_at(here), lower.pair(rows, cols));
    let heading = lower.fitting(heading);
    lower.reaction_body(reaction, &piece, here, heading);
    let own_work = lower.code.constant(lower.meter.tab.min(i64::MAX as u64) as i64);
    for (label, status) in [
        (None, Status::Done),
        (Some(lower.failed), Status::Failed),
        (Some(lower.lost), Status::Lost),
    ] {
        label.into_iter().for_each(|label| lower.code.bind(label));
        lower.burn(own_work);
        lower.spill_state();
        lower.set_header(Header::Depth, depth);
        let status = lower.code.constant(status as i64);
        lower.code.finish_with(status);
    }
    lower.code.finish()
}

/// How deep the blocks in some statements go, at most.
fn nesting(block: Vec<&Stmt>) -> u64 {
    let inner = block.into_iter().flat_map(|stmt| Node::Stmt(stmt).children());
    let inner: Vec<_> = inner
        .filter_map(|node| if let Node::Stmt(stmt) = node { Some(stmt) } else { None })
        .collect();
    if inner.is_empty() { 2 } else { 1 + nesting(inner) }
}

impl Lower<'_> {
    /// Runs the reactions of a piece that stepped from one place to another. With `is_fresh`,
    /// nothing has happened since.
    pub(super) fn react(
        &mut self,
        piece: &Piece,
        (from, to): (Val, Val),
        by: Item,
        mut is_fresh: bool,
    ) {
        for trigger in [Trigger::Leaves, Trigger::Enters] {
            for (index, reaction) in self
                .rules
                .reactions_of(&piece.kinds)
                .filter(|(_, reaction)| reaction.trigger == trigger)
            {
                let places = if trigger == Trigger::Leaves { (from, to) } else { (to, from) };
                let is_there = trigger == Trigger::Leaves || is_fresh;
                self.when_of(piece, &reaction.kinds, |lower, piece| {
                    lower.scoped(|lower| {
                        lower.in_new_frame(|lower| {
                            lower.run_reaction(index, piece, places, by, is_there)
                        })
                    });
                });
                is_fresh &= !self.may_move_pieces(reaction);
            }
        }
    }

    fn may_move_pieces(&self, reaction: &Reaction) -> bool {
        let moves = |stmt: &&StmtKind| {
            matches!(
                stmt,
                StmtKind::Step { .. }
                    | StmtKind::Slide { .. }
                    | StmtKind::Put { .. }
                    | StmtKind::Remove(_)
            )
        };
        Node::stmts_within(reaction.nodes()).iter().any(moves)
    }

    /// Runs a reaction for the cells that a piece covers from one place but not from the other.
    /// Unless `is_there`, it may have left them since.
    fn run_reaction(
        &mut self,
        index: usize,
        piece: &Piece,
        (covering, other): (Val, Val),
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
            lower.bind(Reaction::PIECE, Value::One(item));
            let place = lower.place(&reaction.place);
            // `was` turns pieces into cells, and those count even if they were this piece's.
            let except = Some(piece).filter(|_| *reaction.place.ty.member() != Type::Cell);
            let cells = lower.gathered(&cells, &[], 4, &mut |lower, cell, skip| {
                let is_on = lower.is_on(cell, &place, except);
                lower.code.jump_unless(is_on, skip);
                Vec::new()
            });
            lower.each(&cells, (Passes::Write, size_of(&reaction.body)), &mut |lower, cell| {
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
    fn cells_apart(&mut self, piece: &Piece, covering: Val, other: Val) -> List {
        if !self.are_shaped(&piece.kinds) {
            return List::one(Type::Cell, self.cell_at(covering), self.code.constant(1));
        }
        let (board, capacity) =
            (self.board_range(), self.code.constant(self.plan.shapes.largest as i64));
        let cells = self.begin_records(Packer::new(&[board]), capacity);
        self.each_cell(piece, covering, (true, Passes::Read), |lower, cell| {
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
        let steps = Node::stmts_within(reaction.nodes())
            .iter()
            .any(|stmt| matches!(stmt, StmtKind::Step { .. } | StmtKind::Slide { .. }));
        let is_small = size_of(&reaction.body) <= MOST_INLINED && !self.is_large();
        let is_shallow = self.reactions_deep + usize::from(steps) < INLINED_DEPTH;
        self.takes(FastPath::InlinedReaction, is_small && is_shallow)
    }

    fn reaction_body(&mut self, reaction: &Reaction, piece: &Piece, here: Item, heading: Item) {
        let item = self.single(piece.slot);
        for (local, item) in
            [(Reaction::PIECE, item), (Reaction::HERE, here), (Reaction::HEADING, heading)]
        {
            self.bind(local, Value::One(item));
        }
        let outer = (self.reactor.replace(piece.clone()), self.reactions_deep);
        self.reactions_deep = (self.reactions_deep + 1).min(INLINED_DEPTH - 1);
        self.block(&reaction.body);
        (self.reactor, self.reactions_deep) = outer;
    }

    fn call(&mut self, index: usize, piece: &Piece, here: Item, heading: Item) {
        let (wanted, known) = ((index, self.ticking), &mut self.needs.reactions);
        let position = known.iter().position(|&other| other == wanted).unwrap_or_else(|| {
            known.push(wanted);
            known.len() - 1
        });
        let function = 1 + usize::from(self.analysis.clock.is_some()) + position;

        self.spill_state();
        let spill = self.scratch(Scratch::Spill);
        let context =
            self.before.clone().into_iter().chain([self.parent, self.frame_before, self.frame_now]);
        (self.state.len() as i64 + 1..)
            .zip(context)
            .for_each(|(slot, value)| self.code.store(self.workspace, spill, slot, value));
        let status = self.code.push(
            Op::Call(
                Callee::Function(function),
                vec![self.workspace, piece.slot, here.index, heading.a, heading.b],
            ),
            Range::ANY,
        );
        let (has_failed, has_lost) = (
            self.code.eq(status, Status::Failed as i64),
            self.code.eq(status, Status::Lost as i64),
        );
        let comes_back = self.code.le(Status::Failed as i64, status);
        let is_done = self.code.eq(status, Status::Done as i64);
        let goes_on = self.code.or(is_done, comes_back);
        let (leaves, result) =
            (self.code.not(goes_on), self.code.add(self.code.get(self.out), status));
        self.code.return_if(leaves, result);
        self.scoped(Self::reload_state);
        self.burners += 1;
        self.note_write();
        self.fail_if(has_failed);
        self.code.jump_if(has_lost, self.lost);
    }

    fn spilled(&self) -> impl Iterator<Item = (i64, crate::native::scalar::Reg)> + use<> {
        (0..).zip(self.state.clone().into_iter().chain([self.meter.fuel]))
    }

    fn spill_state(&mut self) {
        let spill = self.scratch(Scratch::Spill);
        self.spilled().for_each(|(slot, reg)| {
            self.code.store(self.workspace, spill, slot, self.code.get(reg))
        });
    }

    fn reload_state(&mut self) {
        let spill = self.scratch(Scratch::Spill);
        for (slot, reg) in self.spilled() {
            let value = self.code.load(self.workspace, spill, slot, self.code.reg_range(reg));
            self.code.set(reg, value);
        }
    }

    /// Takes over what the caller has spilled.
    fn receive(&mut self) {
        self.reload_state();
        let spill = self.scratch(Scratch::Spill);
        let ranges: Vec<_> =
            self.state.iter().map(|&reg| self.code.reg_range(reg)).chain([Range::ANY; 3]).collect();
        self.before = (self.state.len() as i64 + 1..)
            .zip(ranges)
            .map(|(slot, range)| self.code.load(self.workspace, spill, slot, range))
            .collect();
        let addresses = self.before.split_off(self.state.len());
        (self.parent, self.frame_before, self.frame_now) =
            (addresses[0], addresses[1], addresses[2]);
    }
}
