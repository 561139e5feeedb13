//! Words and bit fields of the packed state.

use super::registers::StateReg;
use crate::layout::compact::Fields;
use crate::native::lower::{LoopKind, Lower, Region, Scratch};
use crate::native::scalar::{Array, Range, Sharing, Val};

/// States of more words than this are copied in a loop.
const MAX_WORDS_UNROLLED: usize = 8;

/// The word and the bit at which a field begins, and the word in which it may go on.
struct BitPosition {
    word: Val,
    shift: Val,
    next: Option<Val>,
}

impl Lower<'_> {
    /// Where the words that hold some fields lie, unless they are in registers.
    fn memory_of(&mut self, fields: Fields) -> Option<Region> {
        match (fields.in_clock, self.plan.in_registers, self.scope.in_past()) {
            (true, ..) => Some(self.in_frame(0, 8, self.plan.row.value_words)),
            (_, true, _) => None,
            (_, _, true) => {
                let array = Array::of_words(self.plan.words, Sharing::Table);
                Some(Region { base: self.parent, array })
            }
            _ => Some(self.scratch_region(Scratch::Words)),
        }
    }

    pub fn read_word(&mut self, fields: Fields, word: Val) -> Val {
        if let Some(Region { base, array }) = self.memory_of(fields) {
            return self.code.load(base, array, word, Range::ANY);
        }
        let words: Vec<_> =
            (0..self.plan.words).map(|word| self.read_register(StateReg::Word(word))).collect();
        self.code.pick(word, &words)
    }

    /// Replaces the bits under `mask` in a word.
    fn write_word(&mut self, fields: Fields, word: Val, mask: Val, bits: Val) {
        let (old, kept) = (self.read_word(fields, word), self.code.xor(mask, -1));
        let cleared = self.code.and(old, kept);
        let new = self.code.or(cleared, bits);
        if let Some(Region { base, array }) = self.memory_of(fields) {
            return self.store_state(base, array, word, new);
        }
        for index in 0..self.plan.words {
            let (is_this, reg) =
                (self.code.eq(word, index as i64), self.registers.reg(StateReg::Word(index)));
            let value = self.code.select(is_this, new, self.code.get(reg));
            self.code.set(reg, value);
        }
    }

    fn locate(&mut self, fields: Fields, index: Val) -> BitPosition {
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
        BitPosition { word, shift, next }
    }

    pub fn read_field(&mut self, fields: Fields, index: Val) -> Val {
        if fields.width == 0 || fields.count == 0 {
            return self.code.constant(0);
        }
        let BitPosition { word, shift, next } = self.locate(fields, index);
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
    pub fn read_run(&mut self, fields: Fields, first: usize, count: usize) -> Val {
        let zero = self.code.constant(0);
        self.read_field(run(fields, first, count), zero)
    }

    pub fn write_run(&mut self, fields: Fields, first: usize, count: usize, value: Val) {
        let zero = self.code.constant(0);
        self.write_field(run(fields, first, count), zero, value);
    }

    /// The value fits the field.
    pub fn write_field(&mut self, fields: Fields, index: Val, value: Val) {
        if fields.width == 0 || fields.count == 0 {
            return;
        }
        let BitPosition { word, shift, next } = self.locate(fields, index);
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

    /// Copies a state's words from one place to another.
    pub fn copy_words(&mut self, mut copy: impl FnMut(&mut Self, Val)) {
        if self.plan.words > MAX_WORDS_UNROLLED {
            let words = self.code.constant(self.plan.words as i64);
            return self.unmetered(|lower| lower.count_up(words, LoopKind::Read, copy));
        }
        for word in 0..self.plan.words as i64 {
            let word = self.code.constant(word);
            copy(self, word);
        }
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
