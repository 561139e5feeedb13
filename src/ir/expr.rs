//! Expressions. Every coercion is spelt out, and operands are worked out from left to right.

use super::{EnumId, FieldId, KindId, Kinds, Local, ParamId, SelectionId, Tiles, VarId};
use crate::diagnostic::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Number,
    Bool,
    Enum(EnumId),
    Vector,
    Cell,
    /// A piece of one of these kinds.
    Piece(Kinds),
    /// Its members are never lists.
    List(Box<Type>),
}

impl Type {
    /// The type of a list's members; for anything else, the type itself.
    pub fn member(&self) -> &Type {
        match self {
            Self::List(member) => member,
            other => other,
        }
    }

    /// The kinds of a piece or of a list of pieces; for anything else, none.
    pub fn kinds(&self) -> &[KindId] {
        match self.member() {
            Self::Piece(kinds) => kinds,
            _ => &[],
        }
    }
}

/// Any value that can be stored; its type is known from elsewhere. A vector or a cell is its row
/// and column. A number, a truth (0 or 1) or an enum value (its place) is that, and 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scalar(pub i64, pub i64);

impl Scalar {
    pub fn checked_add(self, other: Self) -> Option<Self> {
        Some(Self(self.0.checked_add(other.0)?, self.1.checked_add(other.1)?))
    }
}

impl From<i64> for Scalar {
    fn from(number: i64) -> Self {
        Self(number, 0)
    }
}

impl From<bool> for Scalar {
    fn from(truth: bool) -> Self {
        Self(truth.into(), 0)
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Const(Scalar),
    Local(Local),
    Param(ParamId),
    Rows,
    Cols,
    /// A var, with one index for each of its index lists.
    Var(VarId, Vec<Expr>),
    /// A field that every kind of the piece has, with one type.
    Field(Box<Expr>, FieldId),
    /// The one piece of a `piece` kind, on the board or not.
    Single(KindId),
    /// A list that is written out. `orthogonal`, `diagonal` and enums are lists of constants.
    List(Vec<Expr>),
    /// Every cell of the board.
    Cells,
    /// The cells that have one of these tiles.
    Tiles(Tiles),
    /// The pieces of these kinds that are on the board.
    Pieces(Kinds),
    /// The pieces of these kinds that cover a cell.
    PiecesAt(Kinds, Box<Expr>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Names the first value within the second: an argument of an inlined def.
    Let(Local, Box<Expr>, Box<Expr>),
    /// A fold with its term: a truth for `All` and `Any`, a number for `Sum`, `Min` and `Max`, and
    /// none for the rest. `count(L)` is a selection with no filter.
    Fold(Fold, Box<Selection>, Option<Box<Expr>>),
    /// The operand, which holds no `Was`, worked out in the position before the move. It is never
    /// a piece or a list of them: the checker wraps those in [`Unary::Covered`].
    Was(Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    /// Of a number or a vector.
    Neg,
    Abs,
    Sign,
    /// Of a vector or a cell.
    Row,
    /// Of a vector or a cell.
    Col,
    Cw,
    Ccw,
    /// A piece's first cell.
    Cell,
    /// A piece's `.cells`.
    Cells,
    /// The cells that a list of pieces covers, in reading order, each once.
    Covered,
    Width,
    Height,
    PieceValue,
    /// The value of a cell's tile.
    TileValue,
    /// Whether a piece is removed.
    IsGone,
    /// Whether a list has no members.
    IsEmpty,
    /// A piece as a list: itself, or nothing once it is removed.
    AsList,
    /// Whether a cell, or any of a list of cells, is off the board.
    Outside,
    /// `free(cell)`.
    Free,
    /// `neighbors(cell)`.
    Neighbors,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    And,
    Or,
    /// Two numbers, two vectors, or a cell and a vector in either order.
    Add,
    /// Two numbers, two vectors, two cells, or a cell less a vector.
    Sub,
    /// Two numbers, or a number and a vector in either order.
    Mul,
    Div,
    Mod,
    Min,
    Max,
    /// Two values of one type other than a list. Two pieces may differ in their kinds.
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    /// A vector or a cell, as the type says, from two numbers.
    Pair,
    /// Between two cells.
    Distance,
    /// Each side is a cell, a piece or a list of either.
    On,
    /// A value and a list of its type.
    In,
    /// A piece and a vector.
    Blocked,
    /// A piece and a vector.
    Room,
    /// The numbers from one to the other.
    Range,
    /// Two lists with one type of member.
    Join,
    /// A list and a number.
    Index,
    /// `leaps(number, number)`.
    Leaps,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    All,
    Any,
    Count,
    First,
    Last,
    Sum,
    Min,
    Max,
}

/// `X in LIST where FILTER`. The list has a list type, never that of a bare piece.
#[derive(Clone, Debug)]
pub struct Selection {
    #[cfg_attr(not(feature = "native"), allow(dead_code))]
    pub id: SelectionId,
    pub local: Local,
    pub list: Expr,
    pub filter: Option<Expr>,
}

/// A label or an output line.
#[derive(Clone, Debug)]
pub enum Text {
    Literal(String),
    /// A value other than a list, shown as in a default label.
    Value(Expr),
    /// A vector's `.letter`.
    Letter(Expr),
    /// A vector's `.capital`.
    Capital(Expr),
    /// The solution's path, in an output line.
    Path,
    If(Expr, Box<Text>, Box<Text>),
    /// Names a value within the text: an argument of an inlined def.
    Let(Local, Expr, Box<Text>),
    Join(Vec<Text>),
}

impl Binary {
    /// What an operator on scalars gives, or none on overflow.
    /// A divisor is not zero, and a product's second factor is a number.
    pub fn apply(self, a: Scalar, b: Scalar) -> Option<Scalar> {
        let floor_mod = || match a.0.wrapping_rem(b.0) {
            rest if rest != 0 && (rest < 0) != (b.0 < 0) => rest + b.0,
            rest => rest,
        };
        Some(match self {
            Self::Add => a.checked_add(b)?,
            Self::Sub => Scalar(a.0.checked_sub(b.0)?, a.1.checked_sub(b.1)?),
            Self::Mul => Scalar(a.0.checked_mul(b.0)?, a.1.checked_mul(b.0)?),
            Self::Div => (a.0.checked_div(b.0)? - i64::from(floor_mod() != a.0 % b.0)).into(),
            Self::Mod => floor_mod().into(),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Eq => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::Lt => (a < b).into(),
            Self::Le => (a <= b).into(),
            Self::Gt => (a > b).into(),
            Self::Ge => (a >= b).into(),
            Self::Pair => Scalar(a.0, b.0),
            _ => unreachable!("{self:?} is not arithmetic"),
        })
    }
}
