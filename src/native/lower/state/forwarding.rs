//! Reuses what was just worked out. Each fact is kept with the values that the state's registers
//! had, and holds only while they have the same: a value never changes once it is built, and a
//! write to memory changes a register too.

use super::registers::StateReg;
use crate::layout::compact::Column;
use crate::native::lower::{Item, Lower, PieceRef};
use crate::native::scalar::Val;

#[derive(Default)]
pub struct Forwarding {
    last_write: Option<ColumnWrite>,
    free_step: Option<FreeStep>,
}

impl Forwarding {
    pub fn note_write(&mut self, write: Option<ColumnWrite>) {
        self.last_write = write;
    }
}

/// A write to a column that is in registers, and the state's registers after it.
pub struct ColumnWrite {
    pub piece: PieceRef,
    pub column: Column,
    pub value: Val,
    pub registers: Vec<Val>,
}

/// A step that is known to be free in some placement, and where it leads.
struct FreeStep {
    slot: Val,
    by: Item,
    to: Val,
    placement: Vec<Val>,
}

impl Lower<'_> {
    /// What was last written to a column, which then needs no selection among registers.
    pub fn forwarded_read(&self, piece: &PieceRef, column: Column) -> Option<Val> {
        let write = self.forwarding.last_write.as_ref().filter(|_| !self.scope.in_past())?;
        let is_it = (write.piece.slot, write.column, &write.piece.kinds)
            == (piece.slot, column, &piece.kinds);
        (is_it && write.registers == self.registers.values(&self.code)).then_some(write.value)
    }

    /// Builds code in which a piece's step is known to lead to `to`, until the state changes.
    pub fn with_free_step(
        &mut self,
        piece: &PieceRef,
        by: Item,
        to: Val,
        build: impl FnOnce(&mut Self),
    ) {
        let free = FreeStep { slot: piece.slot, by, to, placement: self.placement() };
        let outer = self.forwarding.free_step.replace(free);
        build(self);
        self.forwarding.free_step = outer;
    }

    pub fn known_landing(&self, piece: &PieceRef, by: Item) -> Option<Val> {
        let free = self.forwarding.free_step.as_ref()?;
        let pairs = [(free.slot, piece.slot), (free.by.a, by.a), (free.by.b, by.b)];
        let is_it = pairs.iter().all(|&(a, b)| self.code.original(a) == self.code.original(b));
        (is_it && free.placement == self.placement()).then_some(free.to)
    }

    /// The state's registers, with the clock's frame in place of the top of the arena.
    fn placement(&self) -> Vec<Val> {
        let mut values = self.registers.values(&self.code);
        values[self.registers.position(StateReg::ArenaTop)] = self.frames.now();
        values
    }
}
