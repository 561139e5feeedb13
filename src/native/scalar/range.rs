//! The least and the greatest that a value can be.

use super::Bin;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const ANY: Self = Self::new(i64::MIN, i64::MAX);
    pub const TRUTH: Self = Self::new(0, 1);

    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub const fn exactly(value: i64) -> Self {
        Self::new(value, value)
    }

    /// The indexes of `count` things, or just 0 if there are none.
    pub fn below(count: usize) -> Self {
        Self::new(0, count.saturating_sub(1) as i64)
    }

    /// What a field of some bits can hold.
    pub fn of_bits(width: u32) -> Self {
        if width >= 64 { Self::ANY } else { Self::new(0, ((1u64 << width) - 1) as i64) }
    }

    pub fn spanning(values: impl IntoIterator<Item = i64>) -> Self {
        values.into_iter().map(Self::exactly).reduce(Self::union).unwrap_or(Self::exactly(0))
    }

    pub fn value(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, value: i64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        Some(Self::new(self.low.max(other.low), self.high.min(other.high)))
            .filter(|both| both.low <= both.high)
    }

    /// The greatest distance from 0.
    pub fn magnitude(self) -> u64 {
        self.low.unsigned_abs().max(self.high.unsigned_abs())
    }

    /// The bits that tell its values apart.
    pub fn bits(self) -> u32 {
        u64::BITS - self.high.abs_diff(self.low).leading_zeros()
    }

    /// The range of a sum, a difference or a product, unless it may overflow.
    pub fn without_overflow(op: Bin, a: Self, b: Self) -> Option<Self> {
        Some(match op {
            Bin::Add => Self::new(a.low.checked_add(b.low)?, a.high.checked_add(b.high)?),
            Bin::Sub => Self::new(a.low.checked_sub(b.high)?, a.high.checked_sub(b.low)?),
            _ => Self::spanning([
                a.low.checked_mul(b.low)?,
                a.low.checked_mul(b.high)?,
                a.high.checked_mul(b.low)?,
                a.high.checked_mul(b.high)?,
            ]),
        })
    }

    pub fn of(op: Bin, a: Self, b: Self) -> Self {
        if let (Some(a), Some(b)) = (a.value(), b.value()) {
            return Self::exactly(op.apply(a, b));
        }
        let truth = |always: bool, never: bool| Self::new(always.into(), (!never).into());
        let (signless, shift) =
            (a.low >= 0 && b.low >= 0, b.value().map(|shift| shift as u32 % 64));
        match op {
            Bin::Add | Bin::Sub | Bin::Mul => Self::without_overflow(op, a, b).unwrap_or(Self::ANY),
            Bin::Div if signless => Self::new(a.low / b.high.max(1), a.high / b.low.max(1)),
            Bin::Div if a.low > i64::MIN => {
                Self::new(-(a.magnitude() as i64), a.magnitude() as i64)
            }
            Bin::And if a.low >= 0 || b.low >= 0 => Self::new(
                0,
                [a, b].iter().filter(|side| side.low >= 0).map(|side| side.high).min().unwrap_or(0),
            ),
            Bin::Or if signless => Self::new(
                a.low.max(b.low),
                Self::of_bits(Self::new(0, a.high | b.high).bits()).high,
            ),
            Bin::Xor if signless => Self::of_bits(Self::new(0, a.high | b.high).bits()),
            Bin::Shl => shift
                .filter(|&shift| shift < 63)
                .and_then(|shift| Self::without_overflow(Bin::Mul, a, Self::exactly(1 << shift)))
                .unwrap_or(Self::ANY),
            Bin::Shr if a.low >= 0 => shift
                .map_or(Self::new(0, a.high), |shift| Self::new(a.low >> shift, a.high >> shift)),
            Bin::Shr => shift.map_or(Self::ANY, |shift| Self::of_bits(64 - shift)),
            Bin::Min => Self::new(a.low.min(b.low), a.high.min(b.high)),
            Bin::Max => Self::new(a.low.max(b.low), a.high.max(b.high)),
            Bin::Eq => truth(false, a.intersection(b).is_none()),
            Bin::Ne => truth(a.intersection(b).is_none(), false),
            Bin::Lt => truth(a.high < b.low, a.low >= b.high),
            Bin::Le => truth(a.high <= b.low, a.low > b.high),
            Bin::Below => {
                truth(signless && a.high < b.low, b.low >= 0 && (a.low >= b.high || a.high < 0))
            }
            Bin::MinUnsigned if b.low >= 0 => Self::new(0, b.high),
            Bin::Rotate
            | Bin::MinUnsigned
            | Bin::MulHigh
            | Bin::Div
            | Bin::And
            | Bin::Or
            | Bin::Xor => Self::ANY,
        }
    }
}

impl Bin {
    pub fn apply(self, a: i64, b: i64) -> i64 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::MulHigh => ((i128::from(a) * i128::from(b)) >> 64) as i64,
            Self::Div => a.checked_div(b).unwrap_or(0),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a.wrapping_shl(b as u32),
            Self::Shr => (a as u64).wrapping_shr(b as u32) as i64,
            Self::Rotate => a.rotate_right(b as u32),
            Self::MinUnsigned => (a as u64).min(b as u64) as i64,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Eq => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::Lt => (a < b).into(),
            Self::Le => (a <= b).into(),
            Self::Below => ((a as u64) < b as u64).into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_lies_in_the_range_of_its_operation() {
        use Bin::*;
        let edges = [i64::MIN, -65, -2, -1, 0, 1, 2, 7, 63, 64, 1 << 40, i64::MAX];
        let ranges = || {
            edges.iter().flat_map(|&low| {
                edges
                    .iter()
                    .filter(move |&&high| low <= high)
                    .map(move |&high| Range::new(low, high))
            })
        };
        let members = |range: Range| edges.into_iter().filter(move |&value| range.contains(value));
        for op in [
            Add,
            Sub,
            Mul,
            MulHigh,
            Div,
            And,
            Or,
            Xor,
            Shl,
            Shr,
            Rotate,
            Min,
            MinUnsigned,
            Max,
            Eq,
            Ne,
            Lt,
            Le,
            Below,
        ] {
            for (a, b) in ranges().flat_map(|a| ranges().map(move |b| (a, b))) {
                let range = Range::of(op, a, b);
                for (x, y) in members(a)
                    .flat_map(|x| members(b).map(move |y| (x, y)))
                    .filter(|&(_, y)| op != Div || y != 0)
                {
                    assert!(
                        range.contains(op.apply(x, y)),
                        "{op:?} of {x} in {a:?} and {y} in {b:?}"
                    );
                }
            }
        }
    }
}
