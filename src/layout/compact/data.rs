//! The params that are not numbers, as machine code reads them.
//!
//! A cell or a vector is two words, and so is a list: how many bytes into the table its members
//! begin, and their number. Any other value is one word. The table opens with two words for each
//! param.

use super::Layout;
use crate::interpret::{List, Value};
use crate::ir::{Scalar, Type};

impl Type {
    /// How many words a value takes as a member of a list in memory.
    pub fn words(&self) -> usize {
        if matches!(self, Self::Vector | Self::Cell | Self::List(_)) { 2 } else { 1 }
    }
}

impl Layout<'_> {
    pub(super) fn data_words(&self) -> usize {
        self.data().len()
    }

    pub(super) fn data(&self) -> Vec<i64> {
        let values = &self.game.stage.data;
        let mut words = vec![0; 2 * values.len()];
        for (index, (value, param)) in values.iter().zip(&self.game.rules.params).enumerate() {
            write(value, &param.default.ty, 2 * index, &mut words);
        }
        words
    }
}

fn write(value: &Value, ty: &Type, at: usize, words: &mut Vec<i64>) {
    let Scalar(first, second) = match value {
        Value::One(scalar) => *scalar,
        Value::Many(list) => append(list, ty.member(), words),
    };
    words[at..][..ty.words()].copy_from_slice(&[first, second][..ty.words()]);
}

fn append(list: &List, member: &Type, words: &mut Vec<i64>) -> Scalar {
    let (start, len) = (words.len(), list.len() as usize);
    words.resize(start + len * member.words(), 0);
    for (index, value) in list.values().enumerate() {
        write(&value, member, start + index * member.words(), words);
    }
    Scalar(8 * start as i64, len as i64)
}
