//! Reactions as functions, which may call each other. The caller spills the state's registers and
//! the fuel to the workspace, and reloads them as the callee has left them.

use super::react::INLINED_DEPTH;
use crate::interpret::{BLOCKS_PER_REACTION, MAX_NESTING};
use crate::ir::{Node, Stmt};
use crate::native::lower::{Context, Item, Lower, PieceRef, ProgramInfo, Scope, Scratch};
use crate::native::runtime::{Header, Status};
use crate::native::scalar::{Builder, Callee, Function, Op, Range, Reg};

#[derive(Clone, Copy, PartialEq)]
pub struct OutlinedReaction {
    index: usize,
    /// Whether it runs for the clock.
    ticking: bool,
}

/// The function that runs a reaction's body. It takes the piece's slot, `here` and `heading`.
pub fn reaction_function(
    context @ Context { layout, .. }: Context,
    OutlinedReaction { index, ticking }: OutlinedReaction,
    info: &mut ProgramInfo,
) -> Function {
    let (code, [workspace, slot, here, a, b]) = Builder::new([Range::ANY; 5]);
    let mut lower = Lower::new(context, info, code, workspace, ticking);
    lower.scope = Scope::at_inline_depth(INLINED_DEPTH - 1);
    lower.load_callers_state();
    let depth = lower.header(Header::Depth);
    // The interpreter limits blocks too, so a body that nests deeply counts as several reactions.
    let bodies = lower.rules.reactions.iter().map(|reaction| reaction.body.iter().collect());
    let deepest = bodies.map(nesting).max().unwrap_or(1);
    let deeper = lower.code.add(depth, deepest.div_ceil(BLOCKS_PER_REACTION) as i64);
    let is_too_deep = lower.code.le((MAX_NESTING - MAX_NESTING / 100) as i64, depth);
    lower.leave_if(is_too_deep, Status::Fault);
    lower.set_header(Header::Depth, deeper);

    let reaction = &layout.game.rules.reactions[index];
    let (piece, here, heading) =
        (lower.piece_in(slot, &reaction.kinds), lower.cell_at(here), lower.pair(a, b));
    let heading = lower.fitting(heading);
    lower.reaction_body(reaction, &piece, here, heading);
    let own_work = lower.code.constant(lower.meter.static_cost().min(i64::MAX as u64) as i64);
    for (label, status) in [
        (None, Status::Done),
        (Some(lower.exits.failed()), Status::Failed),
        (Some(lower.exits.lost()), Status::Lost),
    ] {
        label.into_iter().for_each(|label| lower.code.bind(label));
        lower.consume_fuel(own_work);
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
    pub fn call(&mut self, index: usize, piece: &PieceRef, here: Item, heading: Item) {
        let wanted = OutlinedReaction { index, ticking: self.frames.is_ticking() };
        let known = &mut self.info.reactions;
        let position = known.iter().position(|&other| other == wanted).unwrap_or_else(|| {
            known.push(wanted);
            known.len() - 1
        });
        let function = 1 + usize::from(self.analysis.clock.is_some()) + position;

        self.spill_state();
        let spill = self.scratch(Scratch::Spill);
        let context =
            [self.registers.all_before(), &[self.parent], &self.frames.addresses()].concat();
        (self.spilled().len() as i64..)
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
        self.freeing_kept(|lower| lower.scoped(Self::reload_state));
        self.meter.note_check();
        self.note_write();
        self.fail_if(has_failed);
        self.code.jump_if(has_lost, self.exits.lost());
    }

    fn spilled(&self) -> Vec<Reg> {
        [self.registers.all(), &[self.meter.register()], self.kept.as_slice()].concat()
    }

    fn spill_state(&mut self) {
        let spill = self.scratch(Scratch::Spill);
        for (slot, reg) in (0..).zip(self.spilled()) {
            self.code.store(self.workspace, spill, slot, self.code.get(reg));
        }
    }

    fn reload_state(&mut self) {
        let spill = self.scratch(Scratch::Spill);
        for (slot, reg) in (0..).zip(self.spilled()) {
            let value = self.code.load(self.workspace, spill, slot, self.code.reg_range(reg));
            self.code.set(reg, value);
        }
    }

    /// Takes over what the caller has spilled.
    fn load_callers_state(&mut self) {
        self.reload_state();
        let spill = self.scratch(Scratch::Spill);
        let ranges: Vec<_> = self
            .registers
            .all()
            .iter()
            .map(|&reg| self.code.reg_range(reg))
            .chain([Range::ANY; 3])
            .collect();
        let mut before: Vec<_> = (self.spilled().len() as i64..)
            .zip(ranges)
            .map(|(slot, range)| self.code.load(self.workspace, spill, slot, range))
            .collect();
        let addresses = before.split_off(self.registers.all().len());
        self.registers.set_all_before(before);
        self.parent = addresses[0];
        self.frames.set_addresses([addresses[1], addresses[2]]);
    }
}
