//! Takes changes back. Registers get their old values, and memory is restored from the trail, on
//! which every store of a move leaves the word that it replaced.

use super::registers::StateReg;
use crate::native::lower::Lower;
use crate::native::scalar::{Access, Array, Op, Range, Sharing, Val};

/// The state that a failure goes back to.
pub struct Checkpoint {
    values: Vec<Val>,
    mark: Val,
}

impl Lower<'_> {
    /// Reads a part of the state that is in memory, unless it was read since the last write.
    pub fn load_state_part(&mut self, access: Access, range: Range) -> Val {
        if !self.is_undoable || access.array.sharing == Sharing::Table {
            return self.code.load(access.base, access.array, access.index, range);
        }
        self.code.load_as_of(
            self.code.get(self.registers.reg(StateReg::MemoryVersion)),
            access,
            range,
        )
    }

    /// Writes a part of the state that is in memory.
    pub fn store_state(&mut self, base: Val, array: Array, index: Val, value: Val) {
        if !self.is_undoable {
            return self.code.store(base, array, index, value);
        }
        self.code.push(Op::UndoableStore(Access { array, base, index }, value), Range::ANY);
        self.note_write();
    }

    pub fn note_write(&mut self) {
        let version = self.code.size() as i64;
        self.code.set(self.registers.reg(StateReg::MemoryVersion), version);
    }

    pub fn checkpoint(&mut self) -> Checkpoint {
        Checkpoint {
            values: self.registers.values(&self.code),
            mark: self.code.push(Op::Mark, Range::ANY),
        }
    }

    /// With `all`, the checkpoint is the start of a move.
    pub fn roll_back(&mut self, checkpoint: &Checkpoint, all: bool) {
        if self.code.get(self.registers.reg(StateReg::MemoryVersion))
            != checkpoint.values[self.registers.position(StateReg::MemoryVersion)]
        {
            self.code.push(Op::Undo { mark: checkpoint.mark, all }, Range::ANY);
        }
        self.registers.restore(&mut self.code, &checkpoint.values);
    }

    /// Builds `first`, and `second` for when it has failed and was undone.
    pub fn attempt(&mut self, first: impl FnOnce(&mut Self), second: impl FnOnce(&mut Self)) {
        let (checkpoint, end, failed) = (self.checkpoint(), self.code.label(), self.code.label());
        let temporaries: Vec<_> =
            self.scope.temporaries.iter().map(|&reg| (reg, self.code.get(reg))).collect();
        let outer = self.exits.redirect_failure(failed);
        first(self);
        self.exits.redirect_failure(outer);
        self.code.jump(end);
        self.code.bind(failed);
        if self.code.is_reachable() {
            self.roll_back(&checkpoint, false);
            temporaries.into_iter().for_each(|(reg, value)| self.code.set(reg, value));
            second(self);
        }
        self.code.bind(end);
    }
}
