//! Records that are packed into words, kept in the arena, and sorted.

use super::control::Passes;
use super::{Held, Lower};
use crate::interpret::MAX_LIST;
use crate::native::runtime::{Header, Status};
use crate::native::scalar::{Array, Callee, Op, Range, Reg, Sharing, Val};

/// The bits of a word that values share. It leaves the sign alone, and room for a word that sorts last.
const SHARED_BITS: u32 = 62;

/// The most records that are sorted without a call.
pub const MOST_IN_PLACE: i64 = 12;

const WORDS: Array = Array { offset: 0, width: 8, len: 0, sharing: Sharing::Other };

/// Packs values of known ranges so that records compare, word by word, as their values do in turn.
#[derive(Clone)]
pub struct Packer {
    /// Each value's range, its word and its shift.
    values: Vec<(Range, usize, u32)>,
    pub words: usize,
}

/// Records that lie end to end in the arena.
#[derive(Clone)]
pub struct Records {
    pub packer: Packer,
    pub start: Val,
    pub len: Val,
}

/// Records that are still being added to.
pub struct Growing {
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
            values.push((range, words, used));
            used += range.bits();
        }
        Self {
            values: values
                .into_iter()
                .rev()
                .map(|(range, word, shift)| (range, words - word, shift))
                .collect(),
            words,
        }
    }

    /// Whether a record is one word that is less than `i64::MAX`.
    pub fn is_short(&self) -> bool {
        self.words == 1 && self.values.iter().all(|(range, ..)| range.bits() <= SHARED_BITS)
    }
}

impl Lower<'_> {
    pub(super) fn pack_record(&mut self, packer: &Packer, values: &[Val]) -> Vec<Val> {
        let mut words = vec![self.code.constant(0); packer.words];
        for (&(range, word, shift), &value) in
            packer.values.iter().zip(values).filter(|((range, ..), _)| range.bits() > 0)
        {
            let relative = self.code.sub(value, base_of(range));
            let shifted = self.code.shl(relative, i64::from(shift));
            words[word] = self.code.or(words[word], shifted);
        }
        words
    }

    /// The first word of the record whose values are all the least that they can be.
    pub(super) fn pack_lowest(&mut self, packer: &Packer) -> Val {
        let lowest: Vec<_> =
            packer.values.iter().map(|(range, ..)| self.code.constant(range.low)).collect();
        self.pack_record(packer, &lowest)[0]
    }

    pub(super) fn unpack_record(&mut self, packer: &Packer, words: &[Val]) -> Vec<Val> {
        let unpack = |&(range, word, shift): &(Range, usize, u32)| {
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
    pub(super) fn begin_records(&mut self, packer: Packer, capacity: Val) -> Growing {
        let capacity = self.code.min(capacity, MAX_LIST as i64);
        let start = self.code.get(self.reg(Held::Top));
        let bytes = self.code.mul(capacity, 8 * packer.words as i64);
        let (top, end) = (self.code.add(start, bytes), self.header(Header::ArenaEnd));
        let is_full = self.code.below(end, top);
        self.leave_if(is_full, Status::ArenaFull);
        self.code.set(self.reg(Held::Top), top);
        Growing {
            packer,
            start,
            capacity,
            len: self.code.reg(0, Range::new(0, self.code.range(capacity).high.max(0))),
        }
    }

    pub(super) fn append(&mut self, records: &Growing, values: &[Val]) {
        let always = self.code.constant(1);
        self.append_if(records, values, always);
    }

    /// It takes no branch, so there must be room for the record either way.
    pub(super) fn append_if(&mut self, records: &Growing, values: &[Val], condition: Val) {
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
    pub(super) fn so_far(&self, records: &Growing) -> Records {
        Records {
            packer: records.packer.clone(),
            start: records.start,
            len: self.code.get(records.len),
        }
    }

    pub(super) fn end_records(&mut self, records: Growing) -> Records {
        Records {
            packer: records.packer,
            start: records.start,
            len: self.code.release(records.len),
        }
    }

    pub(super) fn record(&mut self, records: &Records, index: Val) -> Vec<Val> {
        let first = self.code.mul(index, records.packer.words as i64);
        let load = |offset| {
            let index = self.code.add(first, offset);
            self.code.load(records.start, WORDS, index, Range::ANY)
        };
        let words: Vec<_> = (0..records.packer.words as i64).map(load).collect();
        self.unpack_record(&records.packer, &words)
    }

    pub(super) fn each_record(
        &mut self,
        records: &Records,
        passes: Passes,
        visit: impl FnOnce(&mut Self, &[Val]),
    ) {
        self.count_up(records.len, passes, |lower, index| {
            let values = lower.record(records, index);
            visit(lower, &values);
        });
    }

    pub(super) fn sort_records(&mut self, records: &Records) {
        let (words, has_several) =
            (self.code.constant(records.packer.words as i64), self.code.lt(1, records.len));
        self.when(has_several, |lower| {
            _ = lower
                .code
                .push(Op::Call(Callee::Sort, vec![records.start, records.len, words]), Range::ANY)
        });
    }

    /// The same, without a call or a loop if there are few. It needs room for [`MOST_IN_PLACE`].
    pub(super) fn sort_few_records(&mut self, records: &Records) {
        let fits = self.code.le(records.len, MOST_IN_PLACE);
        let is_few = self.code.and(fits, i64::from(records.packer.is_short()));
        self.either(is_few, |lower, is_few| {
            if !is_few {
                return lower.sort_records(records);
            }
            let load = |index| {
                let (word, is_there) = (
                    lower.code.load(records.start, WORDS, index, Range::ANY),
                    lower.code.lt(index, records.len),
                );
                lower.code.select(is_there, word, i64::MAX)
            };
            let mut words: Vec<_> = (0..MOST_IN_PLACE).map(load).collect();
            lower.sort_words(&mut words);
            (0..)
                .zip(words)
                .for_each(|(index, word)| lower.code.store(records.start, WORDS, index, word));
        });
    }

    /// Sorts a few words without a branch.
    pub(super) fn sort_words(&mut self, words: &mut [Val]) {
        for (first, second) in sorting_network(words.len()) {
            let (a, b) = (words[first], words[second]);
            (words[first], words[second]) = (self.code.min(a, b), self.code.max(a, b));
        }
    }
}

/// The places that Batcher's network compares, in turn, to sort `len` things.
pub fn sorting_network(len: usize) -> Vec<(usize, usize)> {
    let powers = |limit: usize| (0..limit.next_power_of_two().ilog2()).map(|power| 1 << power);
    let mut pairs = Vec::new();
    for block in powers(len) {
        for gap in powers(2 * block).rev() {
            for first in (gap % block..len).step_by(2 * gap).flat_map(|start| start..start + gap) {
                let second = first + gap;
                if second < len && first / (2 * block) == second / (2 * block) {
                    pairs.push((first, second));
                }
            }
        }
    }
    pairs
}

/// A value that has a word to itself is kept as it is, with its sign.
fn base_of(range: Range) -> i64 {
    let fits_as_it_is = range.low >= 0 && Range::new(0, range.high).bits() == range.bits();
    if range.bits() > SHARED_BITS || fits_as_it_is { 0 } else { range.low }
}
