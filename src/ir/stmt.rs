//! Statements. A rule's call is its arguments as `Let`s followed by its body, and `+=` is a plain
//! assignment whose indexes or piece were first named by `Let`s.

use super::{Expr, FieldId, KindId, Kinds, Local, Selection, TileId, VarId};
use crate::diagnostic::Span;

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    /// The whole statement or, where it has a block, what comes before the block.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Step {
        piece: Expr,
        by: Expr,
        push: Option<Push>,
    },
    /// Steps a list of pieces as one body. It fails if there is none, or one is removed.
    StepAll {
        pieces: Expr,
        by: Expr,
        push: Option<Push>,
    },
    /// `pieces` is a list.
    Slide {
        pieces: Expr,
        by: Expr,
    },
    /// Stops `Reaction::PIECE`. Only in the body of a reaction.
    Stop,
    Put {
        piece: Expr,
        at: Expr,
    },
    /// `fields` has an entry for each field of the kind: none for its default. `at` is absent
    /// just if the kind is placeless.
    Add {
        kind: KindId,
        value: Option<Expr>,
        fields: Vec<Option<Expr>>,
        at: Option<Expr>,
    },
    /// Gives the shape of a removed piece the least turn clockwise.
    Rotate(Expr),
    SetValue {
        piece: Expr,
        value: Expr,
    },
    /// Begins a temporary, which lasts to the end of the block.
    Declare(Local, Expr),
    Assign(Local, Expr),
    /// Removes a list of pieces.
    Remove(Expr),
    SetTile {
        cell: Expr,
        tile: TileId,
        value: Option<Expr>,
    },
    /// Moves the tile of each cell in a list to the cell that lies `by` places on, round the end.
    Cycle {
        cells: Expr,
        by: Expr,
    },
    SetVar {
        var: VarId,
        indexes: Vec<Expr>,
        value: Expr,
    },
    SetField {
        piece: Expr,
        field: FieldId,
        value: Expr,
    },
    Let(Local, Expr),
    Require(Expr),
    Charge(Expr),
    Lose,
    /// With no `else`, the second block is empty.
    Try(Block, Block),
    If(Expr, Block, Block),
    For {
        selection: Selection,
        order: Option<Order>,
        body: Block,
    },
    Repeat(Expr, Block),
    While(Expr, Block),
    Settle(Block),
}

#[derive(Clone, Debug)]
pub struct Push {
    pub kinds: Kinds,
    /// `pushing all`: pushed pieces push others.
    pub chain: bool,
}

#[derive(Clone, Debug)]
pub enum Order {
    /// A number, which may read the selection's local.
    By(Expr),
    /// A vector, which may not. The members are pieces or cells.
    Toward(Expr),
}
