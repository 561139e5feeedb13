//! The part of the state that is in registers, now and before the move.

use foldhash::HashMap;

use crate::ir::KindId;
use crate::layout::compact::{Column, Packing};
use crate::native::lower::Lower;
use crate::native::runtime::Header;
use crate::native::scalar::{Builder, Range, Reg, Val};

/// What a register of the state holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum StateReg {
    /// A word of the packed state.
    Word(usize),
    /// A column of the piece in a slot.
    Column(Column, usize),
    /// How many slots of a sorted pool have been used.
    Used(KindId),
    /// The footprints of all the pieces that block.
    Occupied,
    Charged,
    /// The address above the lists in the arena.
    ArenaTop,
    /// Never run: it only shows, while code is built, whether memory was written between two points.
    MemoryVersion,
}

#[derive(Default)]
pub struct Registers {
    regs: Vec<Reg>,
    positions: HashMap<StateReg, usize>,
    /// Their values before the move.
    before: Vec<Val>,
}

impl Registers {
    fn declare(&mut self, code: &mut Builder, which: StateReg, range: Range) {
        self.positions.insert(which, self.regs.len());
        self.regs.push(code.reg(if range.contains(0) { 0 } else { range.low }, range));
    }

    pub fn all(&self) -> &[Reg] {
        &self.regs
    }

    /// Where a register comes in [`Self::all`], and its value in [`Self::values`].
    pub fn position(&self, which: StateReg) -> usize {
        self.positions[&which]
    }

    pub fn reg(&self, which: StateReg) -> Reg {
        self.regs[self.position(which)]
    }

    pub fn values(&self, code: &Builder) -> Vec<Val> {
        self.regs.iter().map(|&reg| code.get(reg)).collect()
    }

    pub fn restore(&self, code: &mut Builder, values: &[Val]) {
        self.regs.iter().zip(values).for_each(|(&reg, &value)| code.set(reg, value));
    }

    /// Makes the present values those that `was` reads.
    pub fn begin_move(&mut self, code: &Builder) {
        self.before = self.values(code);
    }

    pub fn before(&self, which: StateReg) -> Val {
        self.before[self.position(which)]
    }

    pub fn set_before(&mut self, which: StateReg, value: Val) {
        self.before[self.positions[&which]] = value;
    }

    pub fn all_before(&self) -> &[Val] {
        &self.before
    }

    pub fn set_all_before(&mut self, values: Vec<Val>) {
        self.before = values;
    }
}

impl Lower<'_> {
    pub fn declare_registers(&mut self) {
        let mut all = vec![
            (StateReg::Charged, Range::new(0, i64::MAX)),
            (StateReg::ArenaTop, Range::ANY),
            (StateReg::MemoryVersion, Range::ANY),
        ];
        all.extend(self.plan.has_footprints.then_some((StateReg::Occupied, Range::ANY)));
        all.extend(
            (0..self.plan.words)
                .filter(|_| self.plan.in_registers)
                .map(|word| (StateReg::Word(word), Range::ANY)),
        );
        for kind in self.kinds() {
            let pool = self.pool(kind);
            match pool.packing {
                Packing::Sorted(_) => {
                    all.push((StateReg::Used(kind), Range::new(0, pool.capacity as i64)))
                }
                Packing::Few { .. } => {
                    for column in
                        pool.record.iter().map(|&(column, _)| column).chain([Column::Stopped])
                    {
                        let range = self.column_range(kind, column);
                        all.extend(
                            pool.slots().map(|slot| (StateReg::Column(column, slot), range)),
                        );
                    }
                }
                Packing::Patterned | Packing::Clock => {}
            }
        }
        for (which, range) in all {
            self.registers.declare(&mut self.code, which, range);
        }
        let arena = self.header(Header::Arena);
        self.code.set(self.registers.reg(StateReg::ArenaTop), arena);
        self.registers.begin_move(&self.code);
    }

    /// What a register of the state holds, now or under `was`.
    pub fn read_register(&self, which: StateReg) -> Val {
        if self.scope.in_past() {
            self.registers.before(which)
        } else {
            self.code.get(self.registers.reg(which))
        }
    }

    /// Whether the whole state is sure to be that of the parent.
    pub fn sees_parent(&self) -> bool {
        self.registers.positions.keys().all(|&which| {
            matches!(which, StateReg::Charged | StateReg::ArenaTop)
                || self.read_register(which) == self.registers.before(which)
        })
    }

    /// Whether the registers of a kind that has them are sure to hold what the parent gave them.
    pub fn is_as_in_parent(&self, kind: KindId) -> bool {
        self.pool(kind).slots().all(|slot| self.is_slot_as_in_parent(kind, slot))
    }

    pub fn is_slot_as_in_parent(&self, kind: KindId, slot: usize) -> bool {
        let mut all =
            self.pool(kind).record.iter().map(|&(column, _)| StateReg::Column(column, slot));
        all.all(|which| self.read_register(which) == self.registers.before(which))
    }
}
