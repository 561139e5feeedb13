//! Whole numbers as the language has them: overflow is a fault, and division rounds down.

use crate::native::lower::Lower;
use crate::native::scalar::{Bin, Range, Val};

struct Division {
    quotient: Val,
    rest: Val,
}

impl Lower<'_> {
    /// A sum, a difference or a product.
    pub fn checked(&mut self, op: Bin, a: Val, b: Val) -> Val {
        let result = self.code.binary(op, a, b);
        if Range::without_overflow(op, self.code.range(a), self.code.range(b)).is_some() {
            return result;
        }
        let overflows = if op == Bin::Mul {
            let (high, is_negative) =
                (self.code.binary(Bin::MulHigh, a, b), self.code.lt(result, 0));
            let sign = self.code.sub(0, is_negative);
            self.code.ne(high, sign)
        } else {
            // Without overflow, the result lies on the side of `a` that `b` leads to.
            let goes_down = if op == Bin::Add { self.code.lt(b, 0) } else { self.code.lt(0, b) };
            let went_down = self.code.lt(result, a);
            self.code.xor(goes_down, went_down)
        };
        self.fault_if(overflows);
        result
    }

    pub fn negate(&mut self, value: Val) -> Val {
        let zero = self.code.constant(0);
        self.checked(Bin::Sub, zero, value)
    }

    pub fn abs(&mut self, value: Val) -> Val {
        let is_least = self.code.eq(value, i64::MIN);
        self.fault_if(is_least);
        let value = self.code.assume(value, Range::new(-i64::MAX, i64::MAX));
        self.code.abs(value)
    }

    pub fn sign(&mut self, value: Val) -> Val {
        let (positive, negative) = (self.code.lt(0, value), self.code.lt(value, 0));
        self.code.sub(positive, negative)
    }

    /// To the right, it rounds down.
    pub fn shift(&mut self, value: Val, bits: Val, is_left: bool) -> Val {
        let fits = self.code.below(bits, 64);
        self.fault_unless(fits);
        let bits = self.code.assume(bits, Range::below(64));
        let shifted_right = |lower: &mut Self, value: Val| {
            let is_negative = lower.code.lt(value, 0);
            let sign = lower.code.sub(0, is_negative);
            let positive = lower.code.xor(value, sign);
            let shifted = lower.code.shr(positive, bits);
            lower.code.xor(shifted, sign)
        };
        if !is_left {
            return shifted_right(self, value);
        }
        let (result, most) = (self.code.shl(value, bits), self.code.range(bits).high);
        let factors = Range::new(1, 1 << most.min(62));
        if let Some(range) =
            Range::without_overflow(Bin::Mul, self.code.range(value), factors).filter(|_| most < 63)
        {
            return self.code.assume(result, range);
        }
        let back = shifted_right(self, result);
        let overflows = self.code.ne(back, value);
        self.fault_if(overflows);
        result
    }

    pub fn quotient(&mut self, a: Val, b: Val) -> Val {
        let (is_least, is_minus_one) = (self.code.eq(a, i64::MIN), self.code.eq(b, -1));
        let overflows = self.code.and(is_least, is_minus_one);
        self.fault_if(overflows);
        self.divide(a, b).quotient
    }

    pub fn remainder(&mut self, a: Val, b: Val) -> Val {
        // Dividing by 1 leaves the same remainder as dividing by -1, and cannot overflow.
        let is_minus_one = self.code.eq(b, -1);
        let b = self.code.select(is_minus_one, 1, b);
        let (rest, divisor) = (self.divide(a, b).rest, self.code.range(b));
        self.code.assume(rest, Range::new(divisor.low.min(-1) + 1, divisor.high.max(1) - 1))
    }

    fn divide(&mut self, a: Val, b: Val) -> Division {
        let is_zero = self.code.eq(b, 0);
        self.fault_if(is_zero);
        let signless = self.code.range(a).low >= 0 && self.code.range(b).low >= 0;
        if let Some(power) =
            self.code.known(b).filter(|divisor| signless && divisor.count_ones() == 1)
        {
            let quotient = self.code.shr(a, i64::from(power.ilog2()));
            return Division { quotient, rest: self.code.and(a, power - 1) };
        }
        let quotient = self.code.binary(Bin::Div, a, b);
        let product = self.code.mul(quotient, b);
        let rest = self.code.sub(a, product);
        if signless {
            return Division { quotient, rest };
        }
        let (signs, is_inexact) = (self.code.xor(rest, b), self.code.ne(rest, 0));
        let signs_differ = self.code.lt(signs, 0);
        let rounded_up = self.code.and(is_inexact, signs_differ);
        let correction = self.code.select(rounded_up, b, 0);
        let quotient = self.code.sub(quotient, rounded_up);
        Division { quotient, rest: self.code.add(rest, correction) }
    }
}
