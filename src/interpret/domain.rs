//! The values that a var or a field may hold, or that index a table.

use foldhash::HashMap;

use super::list::List;
use crate::geometry::Geometry;
use crate::ir::Scalar;

/// A list of up to this many values is searched, not hashed.
const MAX_SEARCHED: u128 = 8;

/// A list without repeats. A value is stored as its place in it.
#[derive(Clone, Debug)]
pub enum Domain {
    /// Consecutive numbers, truths or enum values.
    Range {
        low: i64,
        high: i64,
    },
    /// Every cell.
    Board(Geometry),
    Listed {
        values: Vec<Scalar>,
        places: Option<HashMap<Scalar, u64>>,
    },
}

impl Domain {
    /// About what a listed value takes, in the list and in the table of places.
    pub(super) const BYTES_PER_VALUE: u64 = 64;

    pub(super) fn bytes(&self) -> u64 {
        match self {
            Self::Range { .. } | Self::Board(_) => 0,
            Self::Listed { values, .. } => values.len() as u64 * Self::BYTES_PER_VALUE,
        }
    }

    pub(super) fn of(list: &List, holds_pairs: bool) -> Self {
        if let (&List::Range(low, high), false) = (list, holds_pairs) {
            return Self::Range { low, high };
        }
        if let &List::Board(geometry) = list {
            return Self::Board(geometry);
        }
        let follows = |(a, b): (Scalar, Scalar)| a.0.checked_add(1) == Some(b.0);
        if !holds_pairs && list.iter().zip(list.iter().skip(1)).all(follows) {
            let low = list.get(0).map_or(1, |first| first.0);
            return Self::Range { low, high: low + (list.len() as i64 - 1) };
        }
        if list.len() <= MAX_SEARCHED {
            let mut values = Vec::with_capacity(list.len() as usize);
            list.iter().for_each(|value| {
                if !values.contains(&value) {
                    values.push(value)
                }
            });
            return Self::Listed { values, places: None };
        }
        let (mut values, mut places) = (Vec::new(), HashMap::default());
        for value in list.iter() {
            places.entry(value).or_insert_with(|| {
                values.push(value);
                values.len() as u64 - 1
            });
        }
        Self::Listed { values, places: Some(places) }
    }

    pub fn len(&self) -> u128 {
        match self {
            Self::Range { low, high } => List::Range(*low, *high).len(),
            Self::Board(geometry) => geometry.len() as u128,
            Self::Listed { values, .. } => values.len() as u128,
        }
    }

    pub fn place(&self, value: Scalar) -> Option<u64> {
        match self {
            Self::Range { low, high } => {
                (*low..=*high).contains(&value.0).then(|| value.0.abs_diff(*low))
            }
            Self::Board(geometry) => geometry.index(value).map(|index| index as u64),
            Self::Listed { places: Some(places), .. } => places.get(&value).copied(),
            Self::Listed { values, .. } => {
                values.iter().position(|&other| other == value).map(|place| place as u64)
            }
        }
    }

    pub fn value(&self, place: u64) -> Scalar {
        match self {
            Self::Range { low, .. } => Scalar(low.wrapping_add_unsigned(place), 0),
            Self::Board(geometry) => geometry.cell(place as usize),
            Self::Listed { values, .. } => values[place as usize],
        }
    }
}
