//! Lists, which keep the members that they had when they were worked out.

use std::rc::Rc;

use crate::geometry::Geometry;
use crate::ir::Scalar;

/// Ranges and the whole board are not spelt out, so they cost nothing however long they are.
#[derive(Clone)]
pub enum List {
    Range(i64, i64),
    Board(Geometry),
    One(Scalar),
    Items(Rc<[Scalar]>),
}

impl List {
    pub const EMPTY: Self = Self::Range(1, 0);

    pub fn len(&self) -> u128 {
        match self {
            Self::Range(low, high) => (i128::from(*high) - i128::from(*low) + 1).max(0) as u128,
            Self::Board(geometry) => geometry.len() as u128,
            Self::One(_) => 1,
            Self::Items(items) => items.len() as u128,
        }
    }

    pub fn get(&self, index: u64) -> Option<Scalar> {
        (u128::from(index) < self.len()).then(|| self.member(index))
    }

    fn member(&self, index: u64) -> Scalar {
        match self {
            Self::Range(low, _) => Scalar(low.wrapping_add_unsigned(index), 0),
            Self::Board(geometry) => geometry.cell(index as usize),
            Self::One(item) => *item,
            Self::Items(items) => items[index as usize],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Scalar> {
        (0..u64::try_from(self.len()).unwrap_or(u64::MAX)).map(|index| self.member(index))
    }

    pub fn contains(&self, value: Scalar) -> bool {
        match self {
            Self::Range(low, high) => (*low..=*high).contains(&value.0),
            Self::Board(geometry) => geometry.contains(value),
            Self::One(item) => *item == value,
            Self::Items(items) => items.contains(&value),
        }
    }
}

impl FromIterator<Scalar> for List {
    fn from_iter<I: IntoIterator<Item = Scalar>>(items: I) -> Self {
        match smallvec::SmallVec::<[Scalar; 16]>::from_iter(items).as_slice() {
            [] => Self::EMPTY,
            [item] => Self::One(*item),
            items => Self::Items(items.into()),
        }
    }
}

/// All turns and mirror images of a vector, in reading order, each once. None on overflow.
pub fn leaps(a: i64, b: i64) -> Option<Vec<Scalar>> {
    let (a, b) = (a.checked_abs()?, b.checked_abs()?);
    let mut vectors: Vec<_> = [(a, b), (b, a)]
        .into_iter()
        .flat_map(|(row, col)| {
            [Scalar(row, col), Scalar(row, -col), Scalar(-row, col), Scalar(-row, -col)]
        })
        .collect();
    vectors.sort_unstable();
    vectors.dedup();
    Some(vectors)
}
