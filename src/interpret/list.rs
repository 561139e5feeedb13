//! Lists, which keep the members that they had when they were worked out.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::MAX_LIST;
use crate::geometry::Geometry;
use crate::ir::{Datum, Scalar};

/// What an expression gives. A piece is a scalar that holds its index in the world.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    One(Scalar),
    Many(List),
}

impl Value {
    pub fn scalar(&self) -> Scalar {
        match self {
            Self::One(scalar) => *scalar,
            Self::Many(_) => unreachable!("the checker gave this another type"),
        }
    }

    pub fn list(self) -> List {
        match self {
            Self::Many(list) => list,
            Self::One(_) => unreachable!("the checker gave this another type"),
        }
    }
}

impl From<&Datum> for Value {
    fn from(datum: &Datum) -> Self {
        match datum {
            Datum::One(scalar) => Self::One(*scalar),
            Datum::Many(members) => Self::Many(members.iter().map(Self::from).collect()),
        }
    }
}

/// Ranges and the whole board are not spelt out, so they cost nothing however long they are.
#[derive(Clone, Debug)]
pub enum List {
    Range(i64, i64),
    Board(Geometry),
    One(Scalar),
    Items(Arc<[Scalar]>),
    /// It has a member at least. No other list has lists for members.
    Nested(Arc<[List]>),
}

impl List {
    pub const EMPTY: Self = Self::Range(1, 0);

    pub fn len(&self) -> u128 {
        match self {
            Self::Range(low, high) => (i128::from(*high) - i128::from(*low) + 1).max(0) as u128,
            Self::Board(geometry) => geometry.len() as u128,
            Self::One(_) => 1,
            Self::Items(items) => items.len() as u128,
            Self::Nested(lists) => lists.len() as u128,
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
            Self::Nested(_) => unreachable!("the checker gave these members another type"),
        }
    }

    /// The member, of any type, at an index that the list has.
    pub fn value(&self, index: u64) -> Value {
        match self {
            Self::Nested(lists) => Value::Many(lists[index as usize].clone()),
            flat => Value::One(flat.member(index)),
        }
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        (0..u64::try_from(self.len()).unwrap_or(u64::MAX)).map(|index| self.value(index))
    }

    /// The first index of a value.
    pub fn find(&self, value: &Value) -> Option<u64> {
        match (self, value) {
            (Self::Range(low, _), &Value::One(one)) => {
                self.contains(one).then(|| one.0.abs_diff(*low))
            }
            (Self::Board(geometry), &Value::One(cell)) => geometry.index(cell).map(|at| at as u64),
            _ => self.values().position(|member| member == *value).map(|index| index as u64),
        }
    }

    /// How many members it has, with those of its members. It stops counting past [`MAX_LIST`].
    pub fn weight(&self) -> usize {
        let Self::Nested(lists) = self else {
            return self.len().min(MAX_LIST as u128 + 1) as usize;
        };
        let mut weight = lists.len();
        for list in lists.iter() {
            if weight > MAX_LIST {
                break;
            }
            weight += list.weight();
        }
        weight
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
            Self::Nested(_) => false,
        }
    }
}

impl FromIterator<Scalar> for List {
    fn from_iter<I: IntoIterator<Item = Scalar>>(items: I) -> Self {
        // Extending it in place spares a copy of its whole array.
        let mut all = smallvec::SmallVec::<[Scalar; 16]>::new();
        all.extend(items);
        match all.as_slice() {
            [] => Self::EMPTY,
            [item] => Self::One(*item),
            items => Self::Items(items.into()),
        }
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            _ if self.len() != other.len() => false,
            (Self::Range(..), Self::Range(..)) => self.get(0) == other.get(0),
            _ => self.values().eq(other.values()),
        }
    }
}

impl Eq for List {}

impl Hash for List {
    /// The first members are enough, and a range may be all but endless.
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.values().take(256).for_each(|member| member.hash(hasher));
    }
}

/// A list that is being made.
#[derive(Default)]
pub struct Gathering {
    scalars: Vec<Scalar>,
    lists: Vec<List>,
    /// About its memory, in scalars.
    pub weight: usize,
}

impl Gathering {
    pub fn len(&self) -> usize {
        self.scalars.len() + self.lists.len()
    }

    pub fn push(&mut self, value: Value) {
        self.weight += 1;
        match value {
            Value::One(scalar) => self.scalars.push(scalar),
            Value::Many(list) => {
                self.weight += 2 + if let List::Items(items) = &list { items.len() } else { 0 };
                self.lists.push(list);
            }
        }
    }

    pub fn get(&self, index: usize) -> Option<Value> {
        (self.scalars.get(index).copied().map(Value::One))
            .or_else(|| self.lists.get(index).cloned().map(Value::Many))
    }

    pub fn finish(self) -> List {
        match self.scalars[..] {
            [] if self.lists.is_empty() => List::EMPTY,
            [] => List::Nested(self.lists.into()),
            [only] => List::One(only),
            _ => List::Items(self.scalars.into()),
        }
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut all = Gathering::default();
        values.into_iter().for_each(|value| all.push(value));
        all.finish()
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
