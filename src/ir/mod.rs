//! The typed intermediate representation: what a spec means once its names are resolved, its defs
//! and rules are inlined and its sugar is gone.
//!
//! The checker is its only producer. Later stages trust every invariant that is stated here.

pub mod color;
mod expr;
mod judge;
mod legend;
pub mod look;
mod semantics;
mod stmt;
mod walk;

pub use expr::{
    Binary, Datum, Expr, ExprKind, Fold, Joined, Scalar, Selection, Spread, SpreadKind, Text, Type,
    Unary,
};
pub use judge::{Extent, Input, InputItem, Line, Objectives, Output, Positions, Question, Repeat};
pub use legend::{DrawnPiece, Field, Glyph, PieceKind, Symbol, TileKind};
pub use semantics::{Action, Flow, Read, Trait, can_fail};
pub use stmt::{Block, Order, Push, Stmt, StmtKind};
pub use walk::Node;

use crate::diagnostic::Span;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub usize);
    )*};
}

ids! {
    /// An index into [`Rules::tiles`].
    TileId,
    /// An index into [`Rules::kinds`].
    KindId,
    /// An index into [`Rules::enums`].
    EnumId,
    /// An index into [`Rules::params`].
    ParamId,
    /// An index into [`Rules::vars`].
    VarId,
    /// A field's name. Fields of different kinds that are named alike share one id.
    FieldId,
    /// A slot in the frame of one move, reaction, block or free-standing expression. A binder
    /// never takes the slot of a name that is still in scope; otherwise slots are reused.
    Local,
    /// Tells a [`Selection`] from every other in the same rules. Each inlined copy has its own.
    SelectionId,
}

/// Tile kinds, sorted and without repeats.
pub type Tiles = Vec<TileId>;
/// Piece kinds, sorted and without repeats.
pub type Kinds = Vec<KindId>;

/// A whole spec.
///
/// A *set-up expression* is worked out once for each level. It may read params and the board as
/// drawn, but no var and no field, and it holds no `was`.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub title: Option<String>,
    pub lattice: Lattice,
    pub thin_walls: bool,
    /// The layers, rows and columns of a level that has no board of its own. They read only params.
    pub sides: Option<[Expr; 3]>,
    pub goal: Option<Goal>,
    /// The rows and columns of the boards that a level file may give on one line. No two have the
    /// same area.
    pub one_line_sizes: Vec<(usize, usize)>,
    pub tiles: Vec<TileKind>,
    pub kinds: Vec<PieceKind>,
    /// Fewer than `u16::MAX`, each with a symbol of its own.
    pub glyphs: Vec<Glyph>,
    /// Other spellings of glyphs, each with its index in `glyphs`. They are read, and never written.
    pub aliases: Vec<(Symbol, usize)>,
    pub enums: Vec<Enum>,
    /// Ordered so that a default reads only the params before it.
    pub params: Vec<Param>,
    pub vars: Vec<Var>,
    pub looks: look::Looks,
    pub moves: Vec<Move>,
    pub reactions: Vec<Reaction>,
    /// Every `start` block, joined in file order.
    pub start: Block,
    /// Every `each turn` block, joined in file order.
    pub each_turn: Block,
    pub wins: Vec<Expr>,
    pub losses: Vec<Expr>,
    /// A set-up expression.
    pub limit: Option<Expr>,
    /// Whether the spec has any `cost` or `charge`.
    pub has_costs: bool,
    pub objectives: Option<Objectives>,
    pub input: Option<Input>,
    pub output: Option<Output>,
    pub levels: Vec<LevelDecl>,
}

impl Rules {
    /// No glyph before this one draws a piece.
    pub fn first_glyph_with_pieces(&self) -> u16 {
        self.glyphs.iter().take_while(|glyph| glyph.pieces.is_empty()).count() as u16
    }

    pub fn param(&self, name: &str) -> Option<ParamId> {
        self.params.iter().position(|param| param.name == name && !name.is_empty()).map(ParamId)
    }

    /// The kinds that are not ghosts.
    pub fn solid_kinds(&self) -> Kinds {
        (0..self.kinds.len()).filter(|&kind| !self.kinds[kind].ghost).map(KindId).collect()
    }

    /// The reactions to the steps of any of these kinds, each after its index.
    pub fn reactions_of(&self, kinds: &[KindId]) -> impl Iterator<Item = (usize, &Reaction)> {
        let reactions = self.reactions.iter().enumerate();
        reactions.filter(|(_, reaction)| reaction.kinds.iter().any(|kind| kinds.contains(kind)))
    }
}

/// How the cells of a board are joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Lattice {
    #[default]
    Square,
    /// Hexagons in doubled columns: only every second place of a row is a cell.
    Hex,
    /// Square grids on top of each other.
    Layers,
    /// A square grid on which the first row follows the last, or the first column, or both.
    Wraps { rows: bool, cols: bool },
}

/// What a spec that says `matches goal` needs of its levels.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// For each cell, the index of the goal's glyph, or -1 where anything will do.
    pub param: ParamId,
    /// The picture for levels that have none.
    pub picture: Option<Span>,
}

/// How a var or a field is shown to a player.
#[derive(Clone, Debug)]
pub enum Shown {
    Plain,
    Hidden,
    /// As this value, whose first locals are the indexes, or the piece.
    As(Expr),
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub values: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Param {
    /// Empty for one that the checker has made, to have a value worked out once.
    pub name: String,
    /// A set-up expression, which gives the param its type.
    pub default: Expr,
}

/// A stored value, or a table of them. All its expressions are set-up expressions.
#[derive(Clone, Debug)]
pub struct Var {
    pub name: String,
    pub span: Span,
    /// One list for each index.
    pub indexes: Vec<Expr>,
    /// The values that it may hold: `[false, true]` where the spec leaves the list out.
    pub list: Expr,
    pub first: Expr,
    pub shown: Shown,
}

#[derive(Clone, Debug)]
pub struct Move {
    pub name: String,
    /// The move's name in the spec.
    pub span: Span,
    pub selections: Vec<Selection>,
    /// The places of the selections that only name a list, and are none of the player's choices.
    pub hidden: Vec<usize>,
    pub label: Option<Text>,
    pub cost: Option<Expr>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    Leaves,
    Enters,
}

/// A `when` declaration. Its frame starts with the three locals named below.
#[derive(Clone, Debug)]
pub struct Reaction {
    /// From `when` to the end of the list.
    pub span: Span,
    pub kinds: Kinds,
    pub trigger: Trigger,
    /// What the cell must be on, typed like a side of [`Binary::On`]. It may read [`Self::PIECE`],
    /// but not the other two.
    pub place: Expr,
    pub body: Block,
}

impl Reaction {
    /// The piece that stepped.
    pub const PIECE: Local = Local(0);
    /// The cell that it entered or left.
    pub const HERE: Local = Local(1);
    /// The step's vector.
    pub const HEADING: Local = Local(2);
}

/// The answer that a level's author expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    /// The least cost of a solution.
    Cost(u64),
    /// There is no solution.
    Unsolvable,
}

/// A `level` declaration, with its picture still unread.
#[derive(Clone, Debug)]
pub struct LevelDecl {
    /// From `level` to just before the picture.
    pub span: Span,
    pub name: Option<String>,
    pub rows: Option<i64>,
    pub cols: Option<i64>,
    pub layers: Option<i64>,
    pub params: Vec<(ParamId, i64)>,
    pub data: Vec<(ParamId, Datum)>,
    pub expect: Option<Expect>,
    /// What `output` is expected to print for it.
    pub expected_output: Option<String>,
    /// All the text between the opening and the closing `"""`.
    pub picture: Option<Span>,
    pub goal: Option<Span>,
}
