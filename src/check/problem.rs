//! The checker's problems, as data.

use super::builtin::BuiltIn;
use super::scope::Time;
use crate::diagnostic::Span;
use crate::ir::{Lattice, Symbol};
use crate::syntax::ast::{Name, Operator};

pub struct Problem<'a> {
    pub kind: ProblemKind<'a>,
    pub span: Span,
    /// The use of the def or rule in which it lies, where that use may be to blame.
    pub call: Option<Name<'a>>,
}

pub enum ProblemKind<'a> {
    Warning(Warning),
    TooMuch(Limit),
    Look(super::look::LookProblem<'a>),
    Misuse(Misuse),
    Input(InputProblem),
    EmptySpec,

    // Names
    Unknown {
        role: Role,
        lead: Lead<'a>,
        again: Vec<Span>,
    },
    WrongRole {
        role: Role,
        found: Thing,
        declared: Option<Span>,
        hides: bool,
    },
    Twice {
        name: &'a str,
        first: Span,
    },
    OnlyOne {
        keyword: &'static str,
        first: Span,
    },
    NoSuchGlyph,
    ThinWallsOnOneLine,
    EmptySize,
    AreaTwice {
        first: Span,
    },
    Circular(&'static str),
    Recursive,
    RuleNamedLikeStatement,
    BareOutside,
    NotNow {
        thing: Forbidden,
        time: Time,
    },

    // Kinds and glyphs
    NoBoard,
    MixedGroup {
        first: Span,
    },
    GlyphTwice {
        symbol: Symbol,
        first: Span,
    },
    BackwardRange,
    MixedRange,
    TwoTiles {
        first: Span,
    },
    TwoSolidPieces {
        first: Span,
    },
    SingleTwice {
        first: Span,
    },
    TileField,
    ValueNotConstant,
    WrongPlacement {
        single: bool,
    },
    NeverPlaced,

    // Vars and fields
    StoredPieces,
    SizeForList,
    NeedsList {
        first: Sorted<'a>,
    },
    NeedsFirstValue {
        kind: &'a str,
    },
    FieldNotGiven {
        field: Name<'a>,
    },
    NoField {
        kind: Name<'a>,
        known: Vec<&'a str>,
    },
    FieldNotShared {
        lacking: Name<'a>,
    },
    FieldTypesDiffer {
        owners: [(Name<'a>, Sort<'a>); 2],
    },
    IndexCount {
        name: Name<'a>,
        wanted: usize,
        found: usize,
    },
    NotAssignable {
        property: Option<&'a str>,
    },

    // Types
    Mismatch {
        wanted: Sort<'a>,
        found: Sort<'a>,
    },
    Differ {
        found: Sort<'a>,
        first: Sorted<'a>,
    },
    WrongSides {
        operator: Operator,
        sides: [Sorted<'a>; 2],
    },
    NoProperty {
        base: Sorted<'a>,
        known: Vec<&'a str>,
    },
    OnlyOneValue {
        piece: Span,
    },
    ListCompared(Sort<'a>),
    TextAsValue,
    TextAsArgument,
    AtNeedsKind,
    AtList,

    // Calls and statements
    ArgumentCount {
        declared: Name<'a>,
        parameters: &'a [Name<'a>],
        found: usize,
    },
    /// A built-in function has the wrong number or form of arguments.
    Misused(&'static BuiltIn),
    StrayFor,
    StrayWhere,
    NestedWas {
        outer: Span,
    },
    StrayStop,
    LimitInMoves {
        cost: Span,
    },
}

impl ProblemKind<'_> {
    /// Whether, in a def or rule, this may come from the arguments or the place of one use.
    pub fn depends_on_use(&self) -> bool {
        use ProblemKind::*;
        matches!(
            self,
            NotNow { .. }
                | NestedWas { .. }
                | Mismatch { .. }
                | Differ { .. }
                | WrongSides { .. }
                | NoProperty { .. }
                | OnlyOneValue { .. }
                | FieldNotShared { .. }
                | FieldTypesDiffer { .. }
                | ListCompared(_)
                | Misuse(
                    self::Misuse::NoOrder | self::Misuse::NoNeighbors | self::Misuse::OtherKind
                )
                | TextAsValue
                | AtList
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Warning {
    NoMoves,
    NoWin,
    Unused(Thing),
    WasOfName,
    UnevenPath,
    AnyOn { sides: [Span; 2] },
    SolidGround { piece: Span },
}

#[derive(Clone, Copy)]
pub enum Limit {
    Depth,
    Size,
    Glyphs,
    Kinds,
}

/// A form that is used where, or as, it cannot be.
pub enum Misuse {
    BracketedRange,
    NoOrder,
    NoNeighbors,
    StrayClause,
    NotASelection,
    OtherKey,
    StoredListForm,
    StrayUpTo,
    ListsAsIndexes,
    DepthOfCalls,
    SharedList,
    BoundedTemporary,
    OtherKind,
    NotADatum,
    NoOutput,
    AskedElsewhere,
    NoSolution,
    Separators,
    WorstMoves,
    ManyObjectives(usize),
    ObjectiveInPlay,
    CostIgnored { minimize: Span },
    TwoBoards { first: Span },
    NotOnOneLine,
    NoSpace,
    ReservedGlyph(&'static str),
    ShapedOnWrapping,
    WrongBoard(Lattice),
    CellWithoutLayer,
    AddedNowhere,
    Placeless { added: Span },
    UnreadUse,
}

pub enum InputProblem {
    Empty,
    NotFirst,
    NotInJson,
    BlankText,
    Repeated,
    Pair,
    Brackets { sort: String, depth: usize },
    TooLate { other: Span },
    ReadTwice { first: Span },
    NotReadYet,
    NoZeros,
}

/// What an unknown name may have been meant for.
pub enum Lead<'a> {
    None,
    Nearest(&'a str),
    /// It is a field of this kind.
    FieldOf(&'a str),
    /// Perhaps one of the locals in scope.
    Locals(Vec<&'a str>),
}

/// What the place of a name needs it to be.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Value,
    Function,
    Rule,
    /// A kind of tile or piece.
    Kind,
    /// A kind or a group.
    Kinds,
    PieceKinds,
    Addable,
    Tile,
    Target,
    Setting,
    InputItem,
}

/// What a name is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Thing {
    Tile,
    Piece,
    Pieces,
    Group,
    TileGroup,
    Enum,
    Member,
    Param,
    Var,
    Field,
    Def,
    Objective,
    Rule,
    Local,
    Function,
    BuiltIn,
}

/// What some expressions may not read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Forbidden {
    Var,
    Field,
    Was,
    Board,
}

/// A type as an author thinks of it, or a choice of types that a place accepts.
#[derive(Clone, PartialEq, Eq)]
pub enum Sort<'a> {
    Number,
    Char,
    Bool,
    Enum(&'a str),
    Vector,
    Cell,
    Piece,
    List(Box<Sort<'a>>),
    /// A tile kind or a group of them.
    Tiles,
    /// What `was` gives for pieces.
    Footprint,
    AnyList,
    /// A number or a vector.
    Signed,
    /// A piece or a list of them.
    Pieces,
    PieceOrList,
    /// A side of `on`.
    Place,
    /// A list of cells or pieces.
    Places,
}

/// An expression and its sort.
pub type Sorted<'a> = (Span, Sort<'a>);
