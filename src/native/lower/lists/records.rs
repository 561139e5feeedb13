//! Records that are packed into words and kept in the arena.

use crate::interpret::MAX_LIST;
use crate::native::lower::{LoopKind, Lower, StateReg};
use crate::native::runtime::Status;
use crate::native::scalar::{Array, Range, Reg, Sharing, Val};

/// The bits of a word that values share. It leaves the sign alone, and room for a word that sorts last.
const SHARED_BITS: u32 = 62;
pub const WORDS: Array = Array::of_words(0, Sharing::Other);

/// Packs values of known ranges so that records compare, word by word, as their values do in turn.
#[derive(Clone)]
pub struct Packer {
    values: Vec<PackedValue>,
    pub words: usize,
}

#[derive(Clone, Copy)]
struct PackedValue {
    range: Range,
    word: usize,
    shift: u32,
}

/// Records that lie end to end in the arena.
#[derive(Clone)]
pub struct Records {
    pub packer: Packer,
    pub start: Val,
    pub len: Val,
}

/// Records that are still being added to.
pub struct RecordsBuilder {
    packer: Packer,
    start: Val,
    capacity: Val,
    pub len: Reg,
}

impl Packer {
    pub fn new(ranges: &[Range]) -> Self {
        let (mut values, mut words, mut used) = (Vec::new(), 1, 0);
        for &range in ranges.iter().rev() {
            if used > 0 && used + range.bits() > SHARED_BITS {
                (words, used) = (words + 1, 0);
            }
            values.push(PackedValue { range, word: words, shift: used });
            used += range.bits();
        }
        values.reverse();
        values.iter_mut().for_each(|value| value.word = words - value.word);
        Self { values, words }
    }

    /// Whether a record is one word that is less than `i64::MAX`.
    pub fn is_short(&self) -> bool {
        self.words == 1 && self.values.iter().all(|value| value.range.bits() <= SHARED_BITS)
    }
}

impl Lower<'_> {
    pub fn pack_record(&mut self, packer: &Packer, values: &[Val]) -> Vec<Val> {
        let mut words = vec![self.code.constant(0); packer.words];
        for (&PackedValue { range, word, shift }, &value) in
            packer.values.iter().zip(values).filter(|(value, _)| value.range.bits() > 0)
        {
            let relative = self.code.sub(value, base_of(range));
            let shifted = self.code.shl(relative, i64::from(shift));
            words[word] = self.code.or(words[word], shifted);
        }
        words
    }

    /// The first word of the record whose values are all the least that they can be.
    pub fn pack_lowest(&mut self, packer: &Packer) -> Val {
        let lowest: Vec<_> =
            packer.values.iter().map(|value| self.code.constant(value.range.low)).collect();
        self.pack_record(packer, &lowest)[0]
    }

    pub fn unpack_record(&mut self, packer: &Packer, words: &[Val]) -> Vec<Val> {
        let unpack = |&PackedValue { range, word, shift }: &PackedValue| {
            let shifted = self.code.shr(words[word], i64::from(shift));
            let relative = self.code.and(
                shifted,
                if range.bits() > SHARED_BITS { -1 } else { (1 << range.bits()) - 1 },
            );
            let value = self.code.add(relative, base_of(range));
            self.code.assume(value, range)
        };
        packer.values.iter().map(unpack).collect()
    }

    /// Takes room in the arena for at most `capacity` records.
    pub fn begin_records(&mut self, packer: Packer, capacity: Val) -> RecordsBuilder {
        let capacity = self.code.min(capacity, MAX_LIST as i64);
        let start = self.code.get(self.registers.reg(StateReg::ArenaTop));
        let bytes = self.code.mul(capacity, 8 * packer.words as i64);
        let (top, end) = (self.code.add(start, bytes), self.arena_end());
        let is_full = self.code.below(end, top);
        self.leave_if(is_full, Status::ArenaFull);
        self.code.set(self.registers.reg(StateReg::ArenaTop), top);
        RecordsBuilder {
            packer,
            start,
            capacity,
            len: self.code.reg(0, Range::new(0, self.code.range(capacity).high.max(0))),
        }
    }

    pub fn append(&mut self, records: &RecordsBuilder, values: &[Val]) {
        let always = self.code.constant(1);
        self.append_if(records, values, always);
    }

    /// It takes no branch, so there must be room for the record either way.
    pub fn append_if(&mut self, records: &RecordsBuilder, values: &[Val], condition: Val) {
        let len = self.code.get(records.len);
        if self.code.range(records.capacity).high >= MAX_LIST as i64 {
            let is_full = self.code.le(records.capacity, len);
            self.leave_if(is_full, Status::Fault);
        }
        let first = self.code.mul(len, records.packer.words as i64);
        for (offset, word) in (0..).zip(self.pack_record(&records.packer, values)) {
            let index = self.code.add(first, offset);
            self.code.store(records.start, WORDS, index, word);
        }
        let longer = self.code.add(len, condition);
        let longer = self.code.assume(longer, self.code.reg_range(records.len));
        self.code.set(records.len, longer);
    }

    /// The records as they are so far.
    pub fn so_far(&self, records: &RecordsBuilder) -> Records {
        Records {
            packer: records.packer.clone(),
            start: records.start,
            len: self.code.get(records.len),
        }
    }

    pub fn end_records(&mut self, records: RecordsBuilder) -> Records {
        Records {
            packer: records.packer,
            start: records.start,
            len: self.code.release(records.len),
        }
    }

    pub fn record(&mut self, records: &Records, index: Val) -> Vec<Val> {
        let first = self.code.mul(index, records.packer.words as i64);
        let load = |offset| {
            let index = self.code.add(first, offset);
            self.code.load(records.start, WORDS, index, Range::ANY)
        };
        let words: Vec<_> = (0..records.packer.words as i64).map(load).collect();
        self.unpack_record(&records.packer, &words)
    }

    pub fn each_record(
        &mut self,
        records: &Records,
        loop_kind: LoopKind,
        visit: impl FnOnce(&mut Self, &[Val]),
    ) {
        self.count_up(records.len, loop_kind, |lower, index| {
            let values = lower.record(records, index);
            visit(lower, &values);
        });
    }
}

/// A value that has a word to itself is kept as it is, with its sign.
fn base_of(range: Range) -> i64 {
    let fits_as_it_is = range.low >= 0 && Range::new(0, range.high).bits() == range.bits();
    if range.bits() > SHARED_BITS || fits_as_it_is { 0 } else { range.low }
}
