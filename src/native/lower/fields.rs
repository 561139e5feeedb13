//! Bit fields of the packed state, and the values that they stand for.

use super::needs::Scratch;
use super::{Held, Item, Lower, control::Passes};
use crate::ir::{Expr, Scalar, Type, VarId};
use crate::layout::compact::{Constant, DomainId, DomainPlan, Fields, Table};
use crate::native::scalar::{Array, Range, Sharing, Val};

/// Lists of up to this many values are searched without a loop.
const MOST_COMPARED: usize = 8;

impl Lower<'_> {
    /// Where the words that hold some fields lie, unless they are in registers.
    fn memory_of(&mut self, fields: Fields) -> Option<(Val, Array)> {
        match (fields.in_clock, self.plan.in_registers, self.in_past) {
            (true, ..) => Some(self.in_frame(0, 8, self.plan.row.value_words)),
            (_, true, _) => None,
            (_, _, true) => Some((
                self.parent,
                Array { offset: 0, width: 8, len: self.plan.words, sharing: Sharing::Table },
            )),
            _ => Some((self.workspace, self.scratch(Scratch::Words))),
        }
    }

    /// An array that begins at some word of the clock's frame, now or under `was`.
    pub(super) fn in_frame(&self, word: usize, width: usize, len: usize) -> (Val, Array) {
        let sharing = if self.ticking && !self.in_past { Sharing::Other } else { Sharing::Table };
        (
            if self.in_past { self.frame_before } else { self.frame_now },
            Array { offset: 8 * word, width, len, sharing },
        )
    }

    pub(super) fn read_word(&mut self, fields: Fields, word: Val) -> Val {
        if let Some((base, array)) = self.memory_of(fields) {
            return self.code.load(base, array, word, Range::ANY);
        }
        let words: Vec<_> =
            (0..self.plan.words).map(|word| self.holding(Held::Word(word))).collect();
        self.code.pick(word, &words)
    }

    /// Replaces the bits under `mask` in a word.
    fn write_word(&mut self, fields: Fields, word: Val, mask: Val, bits: Val) {
        let (old, kept) = (self.read_word(fields, word), self.code.xor(mask, -1));
        let cleared = self.code.and(old, kept);
        let new = self.code.or(cleared, bits);
        if let Some((base, array)) = self.memory_of(fields) {
            return self.store_state(base, array, word, new);
        }
        for index in 0..self.plan.words {
            let (is_this, reg) = (self.code.eq(word, index as i64), self.reg(Held::Word(index)));
            let value = self.code.select(is_this, new, self.code.get(reg));
            self.code.set(reg, value);
        }
    }

    /// The word and the bit at which a field begins, and the word in which it may go on.
    fn locate(&mut self, fields: Fields, index: Val) -> (Val, Val, Option<Val>) {
        let index = self.code.assume(index, Range::below(fields.count));
        let Range { low, high } = self.code.range(index);
        let straddles =
            |index: i64| fields.offset_of(index as usize) % 64 + fields.width as usize > 64;
        let relative = self.code.mul(index, i64::from(fields.width));
        let bit = self.code.add(relative, fields.offset as i64);
        let (word, shift) = (self.code.shr(bit, 6), self.code.and(bit, 63));
        let next = (low..=high.min(low + 64)).any(straddles).then(|| {
            let next = self.code.add(word, 1);
            self.code.min(next, ((fields.offset_of(fields.count) - 1) / 64) as i64)
        });
        (word, shift, next)
    }

    pub(super) fn read_field(&mut self, fields: Fields, index: Val) -> Val {
        if fields.width == 0 || fields.count == 0 {
            return self.code.constant(0);
        }
        let (word, shift, next) = self.locate(fields, index);
        let first = self.read_word(fields, word);
        let mut bits = self.code.shr(first, shift);
        if let Some(next) = next {
            // Two shifts, since one by 64 would be one by 0.
            let (second, rest) = (self.read_word(fields, next), self.code.sub(63, shift));
            let doubled = self.code.shl(second, 1);
            let high = self.code.shl(doubled, rest);
            bits = self.code.or(bits, high);
        }
        self.code.and(bits, mask(fields.width))
    }

    /// Several fields, from the one at `first` on, as one word.
    pub(super) fn read_run(&mut self, fields: Fields, first: usize, count: usize) -> Val {
        let zero = self.code.constant(0);
        self.read_field(run(fields, first, count), zero)
    }

    pub(super) fn write_run(&mut self, fields: Fields, first: usize, count: usize, value: Val) {
        let zero = self.code.constant(0);
        self.write_field(run(fields, first, count), zero, value);
    }

    /// The value fits the field.
    pub(super) fn write_field(&mut self, fields: Fields, index: Val, value: Val) {
        if fields.width == 0 || fields.count == 0 {
            return;
        }
        let (word, shift, next) = self.locate(fields, index);
        let mask = self.code.constant(mask(fields.width));
        let [low_mask, low] = [mask, value].map(|bits| self.code.shl(bits, shift));
        self.write_word(fields, word, low_mask, low);
        if let Some(next) = next {
            let rest = self.code.sub(63, shift);
            let [high_mask, high] = [mask, value].map(|bits| {
                let halved = self.code.shr(bits, 1);
                self.code.shr(halved, rest)
            });
            self.write_word(fields, next, high_mask, high);
        }
    }

    /// The place of an entry among a var's.
    pub(super) fn entry(&mut self, var: VarId, indexes: &[Expr]) -> Val {
        let mut entry = self.code.constant(0);
        for (position, index) in indexes.iter().enumerate() {
            let (domain, value) = (DomainId::Index(var, position), self.item(index));
            let place = self.place_in(domain, value);
            if position > 0 {
                let (low, high) =
                    (self.constant(Constant::Low(domain)), self.constant(Constant::High(domain)));
                let last = self.code.sub(high, low);
                let len = self.code.add(last, 1);
                entry = self.code.mul(entry, len);
            }
            entry = self.code.add(entry, place);
        }
        entry
    }

    /// The place of a value in a list. It is a fault if it is not there.
    pub(super) fn place_in(&mut self, domain: DomainId, value: Item) -> Val {
        match self.plan.domain(domain) {
            DomainPlan::Range => {
                let (low, high) =
                    (self.constant(Constant::Low(domain)), self.constant(Constant::High(domain)));
                let fits = self.code.between(value.a, low, high);
                self.fault_unless(fits);
                let value =
                    self.code.assume(value.a, self.code.range(low).union(self.code.range(high)));
                self.code.sub(value, low)
            }
            DomainPlan::Short(values) => self.place_among(values, value),
            &DomainPlan::Board { capacity } => {
                let found = self.look_up(
                    Table::PlacesIn(domain),
                    value.index,
                    Range::new(0, capacity as i64),
                );
                let is_missing = self.code.eq(found, 0);
                self.fault_if(is_missing);
                let place = self.code.sub(found, 1);
                self.code.assume(place, Range::below(capacity))
            }
            DomainPlan::Long { .. } => {
                let last = self.constant(Constant::High(domain));
                let len = self.code.add(last, 1);
                self.search(len, value, [false, true].map(|cols| Table::Values { domain, cols }))
            }
        }
    }

    /// The place of a value among some that differ. It is a fault if it is not there.
    pub(super) fn place_among(&mut self, values: &[Scalar], value: Item) -> Val {
        if values.len() > MOST_COMPARED {
            if values.is_sorted_by(|a, b| (a.0.checked_add(1), a.1, b.1) == (Some(b.0), 0, 0))
                && self.code.known(value.b) == Some(0)
            {
                let (low, high) = (values[0].0, values[values.len() - 1].0);
                let fits = self.code.between(value.a, low, high);
                self.fault_unless(fits);
                let value = self.code.assume(value.a, Range::new(low, high));
                return self.code.sub(value, low);
            }
            let len = self.code.constant(values.len() as i64);
            let (rows, cols) = values.iter().map(|value| (value.0, value.1)).unzip();
            return self.search(len, value, [rows, cols].map(Table::Constants));
        }
        let (mut place, mut found) = (self.code.constant(0), self.code.constant(0));
        for (index, &candidate) in (0..).zip(values) {
            let candidate = self.vector(candidate);
            let is_this = self.are_equal(value, candidate, false);
            (place, found) =
                (self.code.select(is_this, index, place), self.code.or(found, is_this));
        }
        self.fault_unless(found);
        place
    }

    fn search(&mut self, len: Val, value: Item, tables: [Table; 2]) -> Val {
        let (result, found) = (self.code.reg(0, Range::ANY), self.code.label());
        self.count_up(len, Passes::Read, |lower, place| {
            let [a, b] = tables.map(|table| lower.look_up(table, place, Range::ANY));
            let candidate = lower.pair(a, b);
            let is_this = lower.are_equal(value, candidate, false);
            lower.code.set(result, place);
            lower.code.jump_if(is_this, found);
        });
        self.fault();
        self.code.bind(found);
        self.code.release(result)
    }

    /// The value at a place of a list.
    pub(super) fn value_at(&mut self, domain: DomainId, place: Val, ty: &Type) -> Item {
        let (a, b) = match self.plan.domain(domain) {
            DomainPlan::Range => {
                let (low, high) =
                    (self.constant(Constant::Low(domain)), self.constant(Constant::High(domain)));
                let value = self.code.add(place, low);
                (
                    self.code.assume(value, self.code.range(low).union(self.code.range(high))),
                    self.code.constant(0),
                )
            }
            DomainPlan::Short(values) => {
                let (rows, cols) = values.iter().map(|value| (value.0, value.1)).unzip();
                (self.choose(rows, place), self.choose(cols, place))
            }
            DomainPlan::Board { .. } => {
                let index = self.look_up(Table::Values { domain, cols: false }, place, Range::ANY);
                return self.cell_at(index);
            }
            DomainPlan::Long { .. } => {
                let ranges = [
                    Range::ANY,
                    if let Type::Vector | Type::Cell = ty { Range::ANY } else { Range::exactly(0) },
                ];
                [false, true]
                    .map(|cols| {
                        self.look_up(
                            Table::Values { domain, cols },
                            place,
                            ranges[usize::from(cols)],
                        )
                    })
                    .into()
            }
        };
        if *ty == Type::Cell { self.cell(a, b) } else { self.pair(a, b) }
    }
}

fn mask(width: u32) -> i64 {
    (u64::MAX >> (64 - width)) as i64
}

fn run(fields: Fields, first: usize, count: usize) -> Fields {
    Fields {
        offset: fields.offset_of(first),
        width: fields.width * count as u32,
        count: 1,
        ..fields
    }
}
