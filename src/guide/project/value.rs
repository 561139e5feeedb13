//! What is known of a value.

use std::sync::Arc;

use crate::interpret;
use crate::ir::Scalar;

/// A longer list is not spelt out.
pub const MAX_SPELT: u64 = 1 << 12;

/// A truth, or none if it may be either.
pub type Truth = Option<bool>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Known(Scalar),
    /// A number from one to the other.
    Between(i64, i64),
    /// Any value of its type. As a piece, it may be a kept one.
    Unknown,
    Piece(Piece),
    /// A piece that is forgotten.
    Other,
    /// What this site, of the array whose values are kept, held before the move. It is not read
    /// until that matters, so a move that only copies values has one result for all positions.
    Stored(usize),
    /// One of that array's values that are forgotten.
    Forgotten,
    List(Arc<List>),
}

/// A piece of which all is known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Piece {
    /// An index into `Projector::pieces`.
    Kept(usize),
    /// An index into `Model::fixed`.
    Fixed(usize),
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct List {
    /// Each with whether it is sure to be there.
    pub members: Vec<(Value, bool)>,
    /// Any number of these may lie anywhere among them.
    pub rest: Option<Value>,
    /// Whether the members may be in another order.
    pub is_shuffled: bool,
}

impl Value {
    /// A value of the interpreter's that holds no piece.
    pub fn of(value: &interpret::Value) -> Self {
        match value {
            interpret::Value::One(scalar) => Self::Known(*scalar),
            interpret::Value::Many(list) if list.len() > MAX_SPELT.into() => Self::Unknown,
            interpret::Value::Many(list) => List {
                members: list.values().map(|member| (Self::of(&member), true)).collect(),
                ..List::default()
            }
            .into(),
        }
    }

    pub fn number(number: i64) -> Self {
        Self::Known(number.into())
    }

    pub fn between(low: i64, high: i64) -> Self {
        if low == high { Self::number(low) } else { Self::Between(low, high) }
    }

    /// As [`Self::between`], for bounds that may overflow.
    pub fn within(low: i128, high: i128) -> Self {
        let fit = |bound: i128| bound.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        Self::between(fit(low), fit(high))
    }

    pub fn known(&self) -> Option<Scalar> {
        if let Self::Known(value) = self { Some(*value) } else { None }
    }

    pub fn truth(&self) -> Truth {
        self.known().map(|value| value.0 != 0)
    }

    /// The least and the greatest that a number can be.
    pub fn bounds(&self) -> (i64, i64) {
        match *self {
            Self::Known(Scalar(number, _)) => (number, number),
            Self::Between(low, high) => (low, high),
            _ => (i64::MIN, i64::MAX),
        }
    }

    /// A value that stands for both.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (a, b) if a == b => a,
            (Self::List(a), Self::List(b)) => {
                let mut both = List::clone(&a).join(&b);
                both.members.iter_mut().for_each(|(_, is_sure)| *is_sure = false);
                both.into()
            }
            _ => Self::Unknown,
        }
    }
}

impl From<Truth> for Value {
    fn from(truth: Truth) -> Self {
        truth.map_or(Self::Unknown, |truth| Self::Known(truth.into()))
    }
}

impl From<Option<Scalar>> for Value {
    fn from(value: Option<Scalar>) -> Self {
        value.map_or(Self::Unknown, Self::Known)
    }
}

impl From<List> for Value {
    fn from(list: List) -> Self {
        Self::List(Arc::new(list))
    }
}

impl List {
    pub fn of(members: impl IntoIterator<Item = Scalar>) -> Self {
        Self {
            members: members.into_iter().map(|it| (Value::Known(it), true)).collect(),
            ..Self::default()
        }
    }

    pub fn any_number_of(member: Value) -> Self {
        Self { rest: Some(member), ..Self::default() }
    }

    /// Whether it is known how many members it has, and in which order.
    pub fn is_exact(&self) -> bool {
        self.rest.is_none() && !self.is_shuffled && self.members.iter().all(|(_, is_sure)| *is_sure)
    }

    /// Every member that it may have.
    pub fn candidates(&self) -> impl Iterator<Item = &Value> {
        self.members.iter().map(|(member, _)| member).chain(&self.rest)
    }

    /// The same, each with whether it is sure to be there.
    pub fn entries(&self) -> impl Iterator<Item = (&Value, bool)> {
        let members = self.members.iter().map(|(member, is_sure)| (member, *is_sure));
        members.chain(self.rest.iter().map(|rest| (rest, false)))
    }

    pub fn join(mut self, other: &Self) -> Self {
        if (self.members.len() + other.members.len()) as u64 > MAX_SPELT {
            return Self::any_number_of(Value::Unknown);
        }
        self.members.extend(other.members.iter().cloned());
        self.rest = self.rest.into_iter().chain(other.rest.clone()).reduce(Value::or);
        self.is_shuffled |= other.is_shuffled;
        self
    }
}

pub fn not(truth: Truth) -> Truth {
    truth.map(|truth| !truth)
}

pub fn or(a: Truth, b: Truth) -> Truth {
    if a == Some(true) || b == Some(true) { Some(true) } else { a.and(b) }
}

pub fn and(a: Truth, b: Truth) -> Truth {
    not(or(not(a), not(b)))
}

/// Whether something is there, given whether it is sure to be.
pub fn presence(is_sure: bool) -> Truth {
    is_sure.then_some(true)
}
