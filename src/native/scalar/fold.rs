//! Builds arithmetic, and works out at once whatever the ranges allow.

use super::flow::ConstantChoice;
use super::{Access, Array, Bin, Builder, Op, Range, Sharing, Val};

/// A value, or a number that stands for its constant.
pub trait Operand: Copy {
    fn value(self, code: &mut Builder) -> Val;
}

impl Operand for Val {
    fn value(self, _: &mut Builder) -> Val {
        self
    }
}

impl Operand for i64 {
    fn value(self, code: &mut Builder) -> Val {
        code.constant(self)
    }
}

macro_rules! operators {
    ($($name:ident: $op:ident),*) => {$(
        pub fn $name(&mut self, a: impl Operand, b: impl Operand) -> Val {
            let (a, b) = (a.value(self), b.value(self));
            self.binary(Bin::$op, a, b)
        }
    )*};
}

impl Builder {
    operators!(add: Add, sub: Sub, mul: Mul, and: And, or: Or, xor: Xor, shl: Shl, shr: Shr, min: Min, max: Max);
    operators!(rotate: Rotate, min_unsigned: MinUnsigned, eq: Eq, ne: Ne, lt: Lt, le: Le, below: Below);

    pub fn range(&self, value: Val) -> Range {
        self.function.nodes[value.0].range
    }

    pub fn known(&self, value: Val) -> Option<i64> {
        self.range(value).value()
    }

    pub fn binary(&mut self, op: Bin, a: Val, b: Val) -> Val {
        let commutes = matches!(
            op,
            Bin::Add
                | Bin::Mul
                | Bin::And
                | Bin::Or
                | Bin::Xor
                | Bin::Min
                | Bin::Max
                | Bin::Eq
                | Bin::Ne
        );
        let (a, b) = if commutes && (self.known(a).is_some(), a) > (self.known(b).is_some(), b) {
            (b, a)
        } else {
            (a, b)
        };
        let range = Range::of(op, self.range(a), self.range(b));
        match range.value() {
            Some(value) => self.constant(value),
            None => self
                .simplified(op, a, b, range)
                .unwrap_or_else(|| self.pure(Op::Binary(op, a, b), range)),
        }
    }

    /// An operation on values that one condition chooses among constants is such a choice too.
    fn chosen(&mut self, op: Bin, a: Val, b: Val) -> Option<Val> {
        let condition = self.choice(a).or(self.choice(b))?.condition;
        let sides = |value: Val| match self.choice(value) {
            Some(ConstantChoice { condition: other, yes, no }) => {
                (other == condition).then_some((yes, no))
            }
            None => self.known(value).map(|constant| (constant, constant)),
        };
        let (a, b) = (sides(a)?, sides(b)?);
        let (yes, no) = (op.apply(a.0, b.0), op.apply(a.1, b.1));
        // Negating a truth is left to the caller, since a choice between truths is built by it.
        (yes == no || !Range::spanning([yes, no]).is_within(Range::TRUTH))
            .then(|| self.select(condition, yes, no))
    }

    fn simplified(&mut self, op: Bin, a: Val, b: Val, range: Range) -> Option<Val> {
        if let Some(value) = self.chosen(op, a, b) {
            return Some(value);
        }
        let (left, right) = (self.range(a), self.range(b));
        Some(match (op, right.value(), self.function.op(a).clone()) {
            (
                Bin::Add | Bin::Sub | Bin::Or | Bin::Xor | Bin::Shl | Bin::Shr | Bin::Rotate,
                Some(0),
                _,
            )
            | (Bin::Mul | Bin::Div, Some(1), _)
            | (Bin::And, Some(-1), _) => a,
            (Bin::And, Some(mask), _)
                if mask >= 0
                    && (mask & mask.wrapping_add(1)) == 0
                    && left.is_within(Range::new(0, mask)) =>
            {
                a
            }
            (Bin::And, Some(mask), _) if self.possible_ones(a) & mask == 0 => self.constant(0),
            (Bin::And, Some(mask), Op::Binary(Bin::And, inner, other)) => {
                let masked = self.and(inner, self.known(other)? & mask);
                self.assume(masked, range)
            }
            // A field is cleared before the others are put in, and often need not be then.
            (Bin::And, Some(mask @ ..0), Op::Binary(Bin::Or, one, other)) => {
                let mut sides = [(one, other), (other, one)].into_iter();
                let (kept, rest) = sides.find(|side| self.possible_ones(side.0) & !mask == 0)?;
                let rest = self.and(rest, mask);
                let masked = self.or(kept, rest);
                self.assume(masked, range)
            }
            (Bin::Eq | Bin::Ne, Some(0), Op::Binary(Bin::Xor, one, other))
                if left != Range::TRUTH =>
            {
                self.binary(op, one, other)
            }
            (Bin::Sub, Some(number), _) => self.add(a, number.wrapping_neg()),
            (Bin::Mul, Some(number), _) if number > 0 && number.count_ones() == 1 => {
                self.shl(a, i64::from(number.ilog2()))
            }
            (Bin::Add, Some(number), Op::Binary(Bin::Add, inner, other)) => {
                let sum = self.add(inner, self.known(other)?.wrapping_add(number));
                self.assume(sum, range)
            }
            (Bin::Ne, Some(0), _) | (Bin::Eq, Some(1), _) if left == Range::TRUTH => a,
            (Bin::Eq | Bin::Le, Some(0), _) | (Bin::Ne, Some(1), _) if left == Range::TRUTH => {
                self.not(a)
            }
            // A test of equality undoes what it can on its constant, and not on the value.
            (Bin::Eq | Bin::Ne, Some(number), Op::Binary(Bin::Sub, first, inner)) => {
                let number = self.constant(self.known(first)?.wrapping_sub(number));
                self.binary(op, inner, number)
            }
            (Bin::Eq | Bin::Ne, Some(number), Op::Binary(Bin::Xor, inner, flips)) => {
                let number = self.constant(self.known(flips)? ^ number);
                self.binary(op, inner, number)
            }
            (Bin::Eq | Bin::Ne, Some(count @ 0..63), Op::CountOnes(word))
                if count == 0 || self.range(word).is_within(Range::of_bits(count as u32)) =>
            {
                let ones = self.constant((1 << count) - 1);
                self.binary(op, word, ones)
            }
            (Bin::Le, ..) if (left.value(), right) == (Some(1), Range::TRUTH) => b,
            (Bin::And | Bin::Or | Bin::Min | Bin::Max, ..) if a == b => a,
            (Bin::Sub | Bin::Xor | Bin::Ne | Bin::Lt | Bin::Below, ..) if a == b => {
                self.constant(0)
            }
            (Bin::Eq | Bin::Le, ..) if a == b => self.constant(1),
            (Bin::Min | Bin::Max, ..) if left.high <= right.low => {
                if op == Bin::Min {
                    a
                } else {
                    b
                }
            }
            (Bin::Min | Bin::Max, ..) if right.high <= left.low => {
                if op == Bin::Min {
                    b
                } else {
                    a
                }
            }
            _ => return None,
        })
    }

    /// The bits that a value may have.
    fn possible_ones(&self, value: Val) -> i64 {
        let Range { low, high } = self.range(value);
        let ones = if low < 0 { -1 } else { Range::of_bits(Range::new(0, high).bits()).high };
        match *self.function.op(value) {
            Op::Binary(Bin::Shl, _, by) => ones & -1 << (self.known(by).unwrap_or(0) & 63),
            _ => ones,
        }
    }

    pub fn not(&mut self, truth: Val) -> Val {
        match *self.function.op(truth) {
            Op::Binary(Bin::Eq, a, b) => self.pure(Op::Binary(Bin::Ne, a, b), Range::TRUTH),
            Op::Binary(Bin::Ne, a, b) => self.pure(Op::Binary(Bin::Eq, a, b), Range::TRUTH),
            Op::Binary(Bin::Lt, a, b) => self.le(b, a),
            Op::Binary(Bin::Le, a, b) => self.lt(b, a),
            Op::Binary(Bin::Xor, a, one) if self.known(one) == Some(1) => a,
            _ => self.xor(truth, 1),
        }
    }

    pub fn and_not(&mut self, a: Val, b: Val) -> Val {
        let not_b = self.not(b);
        self.and(a, not_b)
    }

    pub fn any(&mut self, truths: impl IntoIterator<Item = Val>) -> Val {
        let none = self.constant(0);
        truths.into_iter().fold(none, |any, truth| self.or(any, truth))
    }

    pub fn abs(&mut self, value: Val) -> Val {
        let negated = self.sub(0, value);
        let (larger, range) = (self.max(value, negated), self.range(value));
        if range.low == i64::MIN {
            larger
        } else {
            self.assume(larger, Range::new(0, range.magnitude() as i64))
        }
    }

    /// Whether a value lies from `low` to `high`.
    pub fn between(&mut self, value: Val, low: impl Operand, high: impl Operand) -> Val {
        let (above, under) = (self.le(low, value), self.le(value, high));
        self.and(above, under)
    }

    pub fn select(&mut self, condition: Val, yes: impl Operand, no: impl Operand) -> Val {
        let (yes, no) = (yes.value(self), no.value(self));
        if let Op::Binary(Bin::Xor, opposite, one) = *self.function.op(condition)
            && (self.known(one), self.range(opposite)) == (Some(1), Range::TRUTH)
        {
            return self.select(opposite, no, yes);
        }
        let (yes, no) = (self.given(condition, true, yes), self.given(condition, false, no));
        let value = match (self.known(condition), self.known(yes), self.known(no)) {
            _ if yes == no => yes,
            (Some(truth), ..) => {
                if truth != 0 {
                    yes
                } else {
                    no
                }
            }
            (_, Some(1), Some(0)) => condition,
            (_, Some(0), Some(1)) => self.not(condition),
            _ => self.pure(Op::Select(condition, yes, no), self.range(yes).union(self.range(no))),
        };
        if let (Some(yes), Some(no), None) = (self.known(yes), self.known(no), self.known(value)) {
            self.note_choice(value, ConstantChoice { condition, yes, no });
        }
        value
    }

    /// A value, or the side that it takes if it is a selection by a condition whose truth is known.
    fn given(&self, condition: Val, holds: bool, value: Val) -> Val {
        match *self.function.op(self.original(value)) {
            Op::Select(other, yes, no) if self.original(other) == self.original(condition) => {
                Some(if holds { yes } else { no })
                    .filter(|&side| self.range(side).is_within(self.range(value)))
                    .unwrap_or(value)
            }
            _ => value,
        }
    }

    /// The choice with this index, which is one of theirs.
    pub fn pick(&mut self, index: Val, choices: &[Val]) -> Val {
        let possible = self
            .range(index)
            .intersection(Range::below(choices.len()))
            .unwrap_or(Range::exactly(0));
        let ranges = choices.iter().map(|&choice| self.range(choice));
        let (range, count) = (ranges.reduce(Range::union).unwrap_or(Range::ANY), choices.len());
        // A few small numbers go in one word, which a loop over them makes only once.
        if self.range(index) == Range::below(count)
            && (4..=8).contains(&count)
            && range.is_within(Range::of_bits(7))
        {
            let bytes = (0..).zip(choices).map(|(nth, &choice)| self.shl(choice, 8 * nth));
            let (bytes, first) = (Vec::from_iter(bytes), self.shl(index, 3));
            let word = self.any(bytes);
            let rest = self.shr(word, first);
            let byte = self.and(rest, 0xff);
            return self.assume(byte, range);
        }
        (possible.low..possible.high).rfold(choices[possible.high as usize], |later, place| {
            let is_this = self.eq(index, place);
            self.select(is_this, choices[place as usize], later)
        })
    }

    /// A value that is known to lie in a range, wherever the code that is being built can run.
    pub fn assume(&mut self, value: Val, range: Range) -> Val {
        match self.range(value).intersection(range) {
            Some(same) if same == self.range(value) => value,
            Some(narrower) if narrower.value().is_none() => self.pure(Op::Same(value), narrower),
            narrower => {
                // Nothing uses this copy. It is there for the evaluator to check.
                self.push(Op::Same(value), range);
                self.constant(narrower.unwrap_or(range).low)
            }
        }
    }

    pub fn count_ones(&mut self, word: Val) -> Val {
        self.pure(Op::CountOnes(word), Range::new(0, 64))
    }

    pub fn trailing_zeros(&mut self, word: Val) -> Val {
        self.pure(Op::TrailingZeros(word), Range::new(0, 64))
    }

    pub fn load(&mut self, base: Val, array: Array, index: impl Operand, range: Range) -> Val {
        let op = Op::Load(Access { array, base, index: index.value(self) });
        if array.sharing == Sharing::Table || range.value().is_some() {
            self.pure(op, range)
        } else {
            self.push(op, range)
        }
    }

    /// A load from memory that stays as it is for as long as `version` does.
    pub fn load_as_of(&mut self, version: Val, access: Access, range: Range) -> Val {
        // No store is ever remembered, so one can serve as the key of a place and a version.
        self.remembered(Op::Store(access, version), Op::Load(access), range)
    }

    pub fn store(&mut self, base: Val, array: Array, index: impl Operand, value: impl Operand) {
        let op = Op::Store(Access { array, base, index: index.value(self) }, value.value(self));
        self.push(op, Range::ANY);
    }
}
