//! Sorts records: a few by a sorting network, and more by a call.

use super::records::{Records, WORDS};
use crate::native::lower::Lower;
use crate::native::scalar::{Callee, Op, Range, Val};

/// The most records that are sorted without a call.
pub const MAX_IN_PLACE: i64 = 12;

impl Lower<'_> {
    pub fn sort_records(&mut self, records: &Records) {
        let (words, has_several) =
            (self.code.constant(records.packer.words as i64), self.code.lt(1, records.len));
        self.when(has_several, |lower| {
            _ = lower
                .code
                .push(Op::Call(Callee::Sort, vec![records.start, records.len, words]), Range::ANY)
        });
    }

    /// The same, without a call or a loop if there are few. It needs room for [`MAX_IN_PLACE`].
    pub fn sort_few_records(&mut self, records: &Records) {
        let fits = self.code.le(records.len, MAX_IN_PLACE);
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
            let mut words: Vec<_> = (0..MAX_IN_PLACE).map(load).collect();
            lower.sort_words(&mut words);
            (0..)
                .zip(words)
                .for_each(|(index, word)| lower.code.store(records.start, WORDS, index, word));
        });
    }

    /// Sorts a few words without a branch.
    pub fn sort_words(&mut self, words: &mut [Val]) {
        for [first, second] in sorting_network(words.len()) {
            let (a, b) = (words[first], words[second]);
            (words[first], words[second]) = (self.code.min(a, b), self.code.max(a, b));
        }
    }

    /// The same, for words that are in order but for the one at some place.
    pub fn sort_in(&mut self, words: &mut [Val], place: usize) {
        let mut others = words.to_vec();
        let word = others.remove(place);
        for (nth, sorted) in words.iter_mut().enumerate() {
            let at_most = others.get(nth).map_or(word, |&next| self.code.min(word, next));
            *sorted = others[..nth].last().map_or(at_most, |&last| self.code.max(last, at_most));
        }
    }
}

/// The places that Batcher's network compares, in turn, to sort `len` things.
pub fn sorting_network(len: usize) -> Vec<[usize; 2]> {
    let powers = |limit: usize| (0..limit.next_power_of_two().ilog2()).map(|power| 1 << power);
    let mut pairs = Vec::new();
    for block in powers(len) {
        for gap in powers(2 * block).rev() {
            for first in (gap % block..len).step_by(2 * gap).flat_map(|start| start..start + gap) {
                let second = first + gap;
                if second < len && first / (2 * block) == second / (2 * block) {
                    pairs.push([first, second]);
                }
            }
        }
    }
    pairs
}
