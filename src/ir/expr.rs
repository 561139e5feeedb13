//! Expressions. Every coercion is spelt out, and operands are worked out from left to right.

use super::{EnumId, FieldId, KindId, Kinds, Local, ParamId, SelectionId, Tiles, VarId};
use crate::diagnostic::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Number,
    Bool,
    /// A character, as its code. Text is a list of them.
    Char,
    Enum(EnumId),
    Vector,
    Cell,
    /// A piece of one of these kinds.
    Piece(Kinds),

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

    /// The kinds of a piece, or of the pieces within a list; for anything else, none.
    pub fn kinds(&self) -> &[KindId] {
        match self {
            Self::Piece(kinds) => kinds,
            Self::List(member) => member.kinds(),
            _ => &[],
        }
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_))
    }
}

/// Any value that can be stored; its type is known from elsewhere. A vector or a cell is its row
/// and column. A number, a truth (0 or 1) or an enum value (its place) is that, and 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scalar(pub i64, pub i64);

/// A value that a level gives a param.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Datum {
    One(Scalar),
    Many(Vec<Datum>),
}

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
    /// A `var` of a block. Unlike any other local, it may be assigned.
    Temporary(Local),
    /// A param that is a number.
    Param(ParamId),
    /// Any other param.
    Data(ParamId),
    Rows,
    Cols,
    Layers,
    /// A fault, with its message and its help.
    Trap(Box<[String; 2]>),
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
    /// none for `Count`, `First` and `Last`. `count(L)` is a selection with no filter.
    Fold(Fold, Box<Selection>, Option<Box<Expr>>),
    Spread(Box<Spread>),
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
    /// How many of a number's 64 bits are 1.
    Ones,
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
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    /// Two values of one type. Two pieces may differ in their kinds.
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
    /// A list and a value of its type: the first index of that, or -1.
    Find,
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
    /// Joins the terms, which are lists.
    Collect,
    /// The members by rising terms, which are neither pieces nor lists. Ties keep their order.
    Order,
    /// Gives a local each term in turn, and is its last value. A `Let` around it gives the first.
    Accumulate(Local),
}

/// A breadth-first walk from each value to the members of `next`.
#[derive(Clone, Debug)]
pub struct Spread {
    pub kind: SpreadKind,
    /// Its local names the value at hand, in the filter, in `next` and in `key`.
    pub selection: Selection,
    pub next: Expr,
    /// Only for regions: something that is no list, and is the same throughout one of them.
    pub key: Option<Expr>,
}

impl Spread {
    /// Whether each cell leads to just its neighbours.
    pub fn goes_to_neighbors(&self) -> bool {
        let ExprKind::Unary(Unary::Neighbors, cell) = &self.next.kind else { return false };
        matches!(cell.kind, ExprKind::Local(local) if local == self.selection.local)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpreadKind {
    /// The selection's list, and all that it leads to through values that pass the filter.
    Reach,
    /// The same walk, over cells: for each cell of the board, the steps to it, or -1.
    Distances,
    /// The selection's members, in parts: the first that is left, and all that it leads to.
    Regions,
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
    /// A value, shown as in a default label.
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
    Joined(Box<Joined>),
}

/// A list's members with text between them.
#[derive(Clone, Debug)]
pub struct Joined {
    /// With none, the labels of the solution's path.
    pub list: Option<Expr>,
    /// For the list, for the lists in it, and so on. There is one at least, and none too many.
    pub separators: Vec<String>,
    /// How many members go on a line. It is not 0.
    pub per_line: Option<u64>,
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
            Self::BitAnd => (a.0 & b.0).into(),
            Self::BitOr => (a.0 | b.0).into(),
            Self::BitXor => (a.0 ^ b.0).into(),
            Self::Shl => {
                a.0.checked_shl(b.0.try_into().ok()?)
                    .filter(|shifted| shifted >> b.0 == a.0)?
                    .into()
            }
            Self::Shr => a.0.checked_shr(b.0.try_into().ok()?)?.into(),
            _ => unreachable!("{self:?} is not arithmetic"),
        })
    }
}
