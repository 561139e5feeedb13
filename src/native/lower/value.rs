//! The language's values, as the scalar values that will hold them when the code runs.

use super::{Form, List, Lower};
use crate::ir::{Kinds, Scalar, Type};
use crate::native::scalar::{Range, Reg, Val};

/// A value other than a list. A number, a truth, an enum value and a piece's slot use only `a`.
#[derive(Clone, Copy)]
pub struct Item {
    pub a: Val,
    pub b: Val,
    /// A cell's index in the grid: if it is off the board, some index that is off the board too.
    pub index: Val,
    /// Whether it is a cell that is sure to be on the board.
    pub on_board: bool,
}

#[derive(Clone)]
pub enum Value {
    /// It may stand for a kept list.
    One(Item),
    Many(List),
    /// The two parts of an item that changes.
    Variable([Reg; 2]),
}

/// A piece: its slot, and the kinds that it may be of.
#[derive(Clone)]
pub struct PieceRef {
    pub slot: Val,
    pub kinds: Kinds,
}

/// A member of a list that may be missing when the code runs. It may then hold anything.
#[derive(Clone, Copy)]
pub struct Guarded {
    pub item: Item,
    pub is_there: Val,
}

impl Item {
    pub fn guarded(self, is_there: Val) -> Guarded {
        Guarded { item: self, is_there }
    }
}

/// Registers for an item that different paths work out.
#[derive(Clone, Copy)]
pub struct ItemRegs {
    regs: [Reg; 3],
    on_board: bool,
}

impl Lower<'_> {
    pub fn single(&mut self, a: Val) -> Item {
        let zero = self.code.constant(0);
        self.pair(a, zero)
    }

    pub fn pair(&mut self, a: Val, b: Val) -> Item {
        Item { a, b, index: self.code.constant(0), on_board: false }
    }

    pub fn vector(&mut self, Scalar(rows, cols): Scalar) -> Item {
        let (a, b) = (self.code.constant(rows), self.code.constant(cols));
        self.pair(a, b)
    }

    /// Whether two items of one type are equal.
    pub fn are_equal(&mut self, one: Item, other: Item, are_cells: bool) -> Val {
        if are_cells && (one.on_board || other.on_board) {
            return self.code.eq(one.index, other.index);
        }
        let (first, second) = (self.code.eq(one.a, other.a), self.code.eq(one.b, other.b));
        self.code.and(first, second)
    }

    pub fn variable(&mut self, first: Item) -> [Reg; 2] {
        [first.a, first.b].map(|part| self.code.reg(part, Range::ANY))
    }

    pub fn set_variable(&mut self, [a, b]: [Reg; 2], item: Item) {
        self.code.set(a, item.a);
        self.code.set(b, item.b);
    }

    /// What a value of some type is now, as an item.
    pub fn named_item(&mut self, value: Value, ty: &Type) -> Item {
        match value {
            Value::One(item) => item,
            Value::Many(list) => self.as_item(&list),
            Value::Variable(regs) => {
                let parts = regs.map(|reg| self.code.get(reg));
                self.item_from(ty, &Form::any(ty), &parts[..ty.words()])
            }
        }
    }

    pub fn item_regs(&mut self) -> ItemRegs {
        ItemRegs { regs: [(); 3].map(|()| self.code.reg(0, Range::ANY)), on_board: true }
    }

    pub fn set_item_regs(&mut self, item_regs: &mut ItemRegs, item: Item) {
        item_regs
            .regs
            .into_iter()
            .zip([item.a, item.b, item.index])
            .for_each(|(reg, value)| self.code.set(reg, value));
        item_regs.on_board &= item.on_board;
    }

    pub fn release_item_regs(&mut self, item_regs: ItemRegs) -> Item {
        let [a, b, index] = item_regs.regs.map(|reg| self.code.get(reg));
        self.code.release(item_regs.regs[0]);
        Item { a, b, index, on_board: item_regs.on_board }
    }
}
