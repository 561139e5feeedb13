//! A spec as it is written. Names borrow from the text.
//!
//! Chains of operators and of `else if` are flat, so the tree is only as deep as the text nests.

use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug)]
pub struct Name<'s> {
    pub text: &'s str,
    pub span: Span,
}

#[derive(Debug)]
pub struct Decl<'s> {
    pub kind: DeclKind<'s>,
    /// The whole declaration or, where it has a block or a picture, what comes before that.
    pub span: Span,
}

#[derive(Debug)]
pub enum DeclKind<'s> {
    Title(String),
    /// Another spec: a file's path, or else a built-in's name.
    Use {
        spec: String,
        is_file: bool,
    },
    ThinWalls,
    Hex,
    Layers,
    Wraps {
        rows: bool,
        cols: bool,
    },
    /// The size of a board that is not drawn: perhaps its layers, and its rows and columns.
    Sides(Vec<Expr<'s>>),
    /// The picture for levels that have no goal of their own.
    Goal(Span),
    /// The rows and columns of each size.
    OneLine(Vec<(Span, [i64; 2])>),
    Tile(Tile<'s>),
    Piece(PieceDecl<'s>),
    Group(Name<'s>, Vec<Name<'s>>),
    Glyph(Symbol, Vec<Made<'s>>),
    /// A symbol, and the glyph that it is another spelling of.
    Alias(Symbol, Symbol),
    Enum(Name<'s>, Vec<Name<'s>>),
    Param(Name<'s>, Expr<'s>),
    Var(Var<'s>),
    Def(Routine<'s, Expr<'s>>),
    Rule(Routine<'s, Block<'s>>),
    Move(Move<'s>),
    Reaction(Reaction<'s>),
    Start(Block<'s>),
    EachTurn(Block<'s>),
    Win(Expr<'s>),
    Lose(Expr<'s>),
    Limit {
        most: Expr<'s>,
        moves: Option<Span>,
    },
    Input {
        items: Vec<InputItem<'s>>,
        /// With its text, unless it is `until zeros`.
        until: Option<(Span, Option<String>)>,
    },
    Minimize(Vec<Objective<'s>>),
    Output {
        solved: Expr<'s>,
        unsolved: Option<Expr<'s>>,
        between: String,
    },
    Look(Box<super::look::Look<'s>>),
    Level(Level<'s>),
    Broken(Broken<'s>),
}

/// What is left of a declaration or statement with a syntax error.
#[derive(Debug)]
pub struct Broken<'s> {
    /// The word that opens it.
    pub keyword: &'s str,
    pub blocks: Vec<Block<'s>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    pub kind: SymbolKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum SymbolKind {
    Char(char),
    Number(i64),
}

/// The first and last of a range of glyphs. A lone glyph is both.
pub type SymbolRange = (Symbol, Symbol);

#[derive(Debug)]
pub struct Tile<'s> {
    pub name: Name<'s>,
    pub symbols: Vec<SymbolRange>,
    pub solid: bool,
}

#[derive(Debug)]
pub struct PieceDecl<'s> {
    pub name: Name<'s>,
    pub single: bool,
    pub symbols: Vec<SymbolRange>,
    pub ghost: bool,
    pub shaped: bool,
    pub at: Option<Expr<'s>>,
    pub up_to: Option<Expr<'s>>,
    pub fields: Vec<Field<'s>>,
}

#[derive(Debug)]
pub struct Field<'s> {
    pub name: Name<'s>,
    pub domain: Option<Domain<'s>>,
    pub first: Option<Expr<'s>>,
}

/// `in LIST`, or `in list of LIST up to N`.
#[derive(Debug)]
pub struct Domain<'s> {
    pub span: Span,
    /// How often it says `list of`.
    pub depth: usize,
    pub list: Expr<'s>,
    pub most: Option<Expr<'s>>,
}

/// `KIND(FIELD = VALUE, …)`, in a `glyph` or an `add`.
#[derive(Debug)]
pub struct Made<'s> {
    pub kind: Name<'s>,
    pub givens: Vec<(Name<'s>, Expr<'s>)>,
}

#[derive(Debug)]
pub struct Var<'s> {
    pub name: Name<'s>,
    pub indexes: Vec<Expr<'s>>,
    pub domain: Option<Domain<'s>>,
    pub first: Expr<'s>,
}

/// A def or a rule.
#[derive(Debug)]
pub struct Routine<'s, Body> {
    pub name: Name<'s>,
    pub parameters: Vec<Name<'s>>,
    /// How many calls of a rule may be under way at once.
    pub up_to: Option<Expr<'s>>,
    pub body: Body,
}

#[derive(Debug)]
pub struct Move<'s> {
    pub name: Name<'s>,
    pub selections: Vec<Chosen<'s>>,
    pub label: Option<Expr<'s>>,
    pub cost: Option<Expr<'s>>,
    pub body: Block<'s>,
}

/// An argument of a move.
#[derive(Debug)]
pub struct Chosen<'s> {
    pub selection: Selection<'s>,
    /// In `X[KEY] in LIST for KEY in KEYS`: the key in the brackets, and what follows `for`.
    pub each: Option<(Name<'s>, Selection<'s>)>,
}

#[derive(Debug)]
pub struct Reaction<'s> {
    pub piece: Option<Name<'s>>,
    pub kind: Name<'s>,
    pub enters: bool,
    pub place: Expr<'s>,
    pub body: Block<'s>,
}

#[derive(Debug)]
pub enum InputItem<'s> {
    Word(Name<'s>),
    SizedGrid(Span, Box<[Expr<'s>; 2]>),
    Literal(Span, String),
    /// Items in round brackets.
    Record(Vec<InputItem<'s>>),
    /// An item with one pair of square brackets, which is the outermost of any that it has.
    Repeat(Box<InputItem<'s>>, Span, Extent<'s>),
}

/// What stands in the square brackets after an item of `input`.
#[derive(Debug)]
pub enum Extent<'s> {
    Open,
    Count(Expr<'s>),
    Until(String),
}

#[derive(Clone, Copy, Debug)]
pub struct Objective<'s> {
    pub name: Name<'s>,
    pub is_worst: bool,
}

#[derive(Debug)]
pub struct Level<'s> {
    pub name: Option<String>,
    pub settings: Vec<(Name<'s>, Expr<'s>)>,
    pub expect: Option<Expect>,
    pub picture: Option<Span>,
    pub goal: Option<Span>,
}

#[derive(Clone, Debug)]
pub enum Expect {
    Cost(u64),
    Unsolvable,
    Output(String),
}

pub type Block<'s> = Vec<Stmt<'s>>;

#[derive(Debug)]
pub struct Stmt<'s> {
    pub kind: StmtKind<'s>,
    /// The whole statement or, where it has a block, what comes before the block.
    pub span: Span,
}

#[derive(Debug)]
pub enum StmtKind<'s> {
    /// `=` or, with an operator, `+=` and the like.
    Assign(Expr<'s>, Option<Operator>, Expr<'s>),
    Step {
        piece: Name<'s>,
        by: Expr<'s>,
        push: Option<Push<'s>>,
    },
    Slide {
        pieces: Name<'s>,
        by: Expr<'s>,
    },
    Stop,
    Put {
        piece: Expr<'s>,
        at: Expr<'s>,
    },
    Add {
        made: Made<'s>,
        at: Option<Expr<'s>>,
    },
    Turn {
        pieces: Name<'s>,
        by: Expr<'s>,
        about: Expr<'s>,
    },
    Cycle {
        members: Expr<'s>,
        by: Option<Expr<'s>>,
    },
    Temporary(Box<Var<'s>>),
    Remove(Expr<'s>),
    Set {
        cell: Expr<'s>,
        tile: Name<'s>,
        value: Option<Expr<'s>>,
    },
    Let(Name<'s>, Expr<'s>),
    Require(Expr<'s>),
    Charge(Expr<'s>),
    Lose,
    Try(Block<'s>, Block<'s>),
    If(Vec<(Expr<'s>, Block<'s>)>, Block<'s>),
    For(Vec<(Selection<'s>, Option<Order<'s>>)>, Block<'s>),
    Repeat(Expr<'s>, Block<'s>),
    While(Expr<'s>, Block<'s>),
    Settle(Block<'s>),
    Call(Name<'s>, Vec<Argument<'s>>),
    Broken(Broken<'s>),
}

#[derive(Debug)]
pub struct Push<'s> {
    pub kind: Name<'s>,
    pub chain: bool,
}

#[derive(Debug)]
pub enum Order<'s> {
    By(Expr<'s>),
    Toward(Expr<'s>),
}

#[derive(Debug)]
pub struct Expr<'s> {
    pub kind: ExprKind<'s>,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind<'s> {
    Number(i64),
    Bool(bool),
    Char(char),
    MatchesGoal,
    Text(Vec<TextPart<'s>>),
    Name(Name<'s>),
    Call(Name<'s>, Vec<Argument<'s>>),
    Vector(Box<[Expr<'s>; 2]>),
    /// Its members, or the parts of a comprehension.
    List(Vec<Argument<'s>>),
    Property(Box<Expr<'s>>, Name<'s>),
    Index(Box<Expr<'s>>, Box<Expr<'s>>),
    Not(Box<Expr<'s>>),
    Negative(Box<Expr<'s>>),
    IsGone(Box<Expr<'s>>),
    /// Operands that are joined from the left by operators of one precedence.
    Chain(Box<Expr<'s>>, Vec<(Operator, Expr<'s>)>),
    If(Vec<(Expr<'s>, Expr<'s>)>, Box<Expr<'s>>),
    All(Vec<Selection<'s>>, Box<Expr<'s>>),
    Any(Vec<Selection<'s>>, Box<Expr<'s>>),
    AllOn(Box<[Expr<'s>; 2]>),
    Was(Box<Expr<'s>>),
    Over(Box<Over<'s>>),
    /// A list with its separators, and how many members go on a line.
    Joined(Box<Expr<'s>>, Vec<String>, Option<u64>),
}

/// `TERM over POSITIONS where FILTER`.
#[derive(Debug)]
pub struct Over<'s> {
    pub term: Expr<'s>,
    pub positions: Positions<'s>,
    pub filter: Option<Expr<'s>>,
}

#[derive(Debug)]
pub enum Positions<'s> {
    /// With what follows `within`.
    Reachable(Option<Expr<'s>>),
    Best,
    Path,
}

#[derive(Debug)]
pub enum TextPart<'s> {
    Literal(String),
    Hole(Expr<'s>),
}

#[derive(Debug)]
pub struct Argument<'s> {
    pub value: Expr<'s>,
    /// `VALUE from SEEDS`.
    pub seeds: Option<Expr<'s>>,
    /// `VALUE for SELECTION`, once or more.
    pub over: Vec<Selection<'s>>,
    /// `VALUE where FILTER`.
    pub filter: Option<Expr<'s>>,
    /// `VALUE by KEY`.
    pub key: Option<Expr<'s>>,
    /// `VALUE: NEXT`.
    pub next: Option<Expr<'s>>,
}

#[derive(Debug)]
pub struct Selection<'s> {
    pub name: Name<'s>,
    pub list: Expr<'s>,
    pub filter: Option<Expr<'s>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    On,
    In,
    Range,
    At,
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    BitOr,
    BitXor,
    BitAnd,
    Shl,
    Shr,
}

impl Operator {
    const SPELLINGS: [(Self, &str); 22] = [
        (Self::Or, "or"),
        (Self::And, "and"),
        (Self::Eq, "=="),
        (Self::Ne, "!="),
        (Self::Lt, "<"),
        (Self::Le, "<="),
        (Self::Gt, ">"),
        (Self::Ge, ">="),
        (Self::On, "on"),
        (Self::In, "in"),
        (Self::Range, ".."),
        (Self::At, "at"),
        (Self::Add, "+"),
        (Self::Sub, "-"),
        (Self::Mul, "*"),
        (Self::Div, "/"),
        (Self::Mod, "%"),
        (Self::BitOr, "|"),
        (Self::BitXor, "xor"),
        (Self::BitAnd, "&"),
        (Self::Shl, "<<"),
        (Self::Shr, ">>"),
    ];

    pub fn spelt(text: &str) -> Option<Self> {
        Self::SPELLINGS.iter().find(|(_, spelling)| *spelling == text).map(|&(found, _)| found)
    }

    pub fn spelling(self) -> &'static str {
        Self::SPELLINGS[self as usize].1
    }
}
