//! What a board is made of, and how it is drawn.

use std::fmt;

use super::{Expr, FieldId, KindId, Local, Shown, TileId};
use crate::diagnostic::Span;

#[derive(Clone, Debug)]
pub struct TileKind {
    pub name: String,
    pub solid: bool,
    /// Every value that a glyph gives it, without repeats, its first value first. Never empty.
    pub values: Vec<i64>,
}

#[derive(Clone, Debug)]
pub struct PieceKind {
    pub name: String,
    /// The kind's name in its declaration.
    pub span: Span,
    /// `piece` rather than `pieces`.
    pub single: bool,
    pub ghost: bool,
    pub shaped: bool,
    /// Its pieces are in the game but on no cell. They are ghosts, which all have one nominal
    /// place that nothing reads.
    pub placeless: bool,
    /// A set-up expression: the cell of a single piece that is not drawn.
    pub at: Option<Expr>,
    /// A set-up expression.
    pub up_to: Option<Expr>,
    pub fields: Vec<Field>,
    /// Every value that a glyph gives it, without repeats, its first value first. Never empty.
    pub values: Vec<i64>,
    /// Its first glyph, as an index into `Rules::glyphs`: what an added piece shows as.
    pub first_glyph: Option<usize>,
}

impl PieceKind {
    /// The least and the greatest of its values.
    pub fn value_range(&self) -> (i64, i64) {
        self.values
            .iter()
            .fold((i64::MAX, i64::MIN), |(least, most), &value| (least.min(value), most.max(value)))
    }

    /// The place of a field among this kind's fields.
    pub fn field_index(&self, id: FieldId) -> usize {
        self.fields
            .iter()
            .position(|field| field.id == id)
            .expect("the checker lets a field be used only where every kind has it")
    }
}

#[derive(Clone, Debug)]
pub struct Field {
    pub id: FieldId,
    pub name: String,
    /// A set-up expression: `[false, true]` where the spec leaves the list out.
    pub list: Expr,
    /// A set-up expression that may read [`Self::VALUE`]. Absent only when every glyph and `add`
    /// gives the field, and the kind has no `at`.
    pub first: Option<Expr>,
    pub shown: Shown,
}

impl Field {
    /// The piece's value, inside [`Self::first`].
    pub const VALUE: Local = Local(0);
}

/// What stands for one cell in a picture. A spec with number glyphs has no character glyph for a
/// digit that is also one of its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// One character.
    Char(char),
    /// A whole number, of any number of digits.
    Number(i64),
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Char(character) => character.fmt(f),
            Self::Number(number) => number.fmt(f),
        }
    }
}

/// One symbol and what it draws. Ranges are spelt out. The kinds' own glyphs come first, then those
/// of `glyph` declarations, each in the order of the spec.
#[derive(Clone, Debug)]
pub struct Glyph {
    pub symbol: Symbol,
    /// Where the spec declares it.
    pub span: Span,
    /// The first tile where the spec names none.
    pub tile: TileId,
    /// One of that tile's values.
    pub tile_value: i64,
    /// At most one of them is not a ghost.
    pub pieces: Vec<DrawnPiece>,
}

#[derive(Clone, Debug)]
pub struct DrawnPiece {
    pub kind: KindId,
    /// One of that kind's values.
    pub value: i64,
    /// A set-up expression, or none for the default, for each field of the kind.
    pub fields: Vec<Option<Expr>>,
}
