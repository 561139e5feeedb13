//! What each node reads, writes and can fail on, apart from the nodes inside it.
//!
//! This is the one place that says so. The analyses know no statement, only the few [`Action`]s and
//! [`Flow`]s below, so a new node that is described here is understood by all of them. No match
//! here has a wildcard arm, so one that is not described does not compile.

#![deny(clippy::wildcard_enum_match_arm)]

use smallvec::{SmallVec, smallvec};

use super::{
    Binary, Expr, ExprKind, FieldId, KindId, Local, Node, Selection, Stmt, StmtKind, TileId, Tiles,
    Type, Unary, VarId,
};

/// What an expression reads by itself. One whose type is a piece, or a list of them, also reads the
/// places and fields of those kinds.
#[derive(Clone, Copy)]
pub enum Read<'a> {
    Nothing,
    Local(Local),
    Temporary,
    /// A param or the board's size, which only the level decides.
    Level,
    Var(VarId),
    /// Which cells have one of these tiles.
    Tiles(&'a Tiles),
    TileValue,
    PieceValue(&'a [KindId]),
    /// Whatever can block a piece of these kinds or, with none given, any piece.
    Obstacles(Option<&'a [KindId]>),
    /// What its operand reads, as it was before the move.
    Past,
}

/// Something that a statement does by itself.
#[derive(Clone, Copy)]
pub enum Action<'a> {
    /// Moves pieces by a vector if nothing blocks them, which sets off their reactions. With
    /// `repeats`, it goes on until they are blocked.
    Step {
        pieces: &'a Expr,
        by: &'a Expr,
        pushed: &'a [KindId],
        repeats: bool,
    },
    /// Puts pieces, even removed ones, on any cells where nothing blocks them.
    Place(&'a Expr),
    /// The same, for a new piece.
    Add(KindId),
    Remove(&'a Expr),
    SetField(&'a Expr, FieldId),
    Alter(&'a Expr, Trait),
    /// Begins or changes a temporary.
    SetTemporary,
    SetTile {
        cell: &'a Expr,
        tile: TileId,
    },
    /// Gives any cells the tiles of others.
    MoveTiles,
    SetVar(VarId),
    /// Ends the slide of a reaction's piece.
    Stop,
    Charge,
    Lose,
    /// Compares the whole state with an earlier one.
    Compare,
}

/// What most pieces keep for good.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trait {
    Value,
    Shape,
}

/// How control passes through a statement.
#[derive(Clone, Copy)]
pub enum Flow<'a> {
    /// It always goes on to the next.
    Straight,
    /// It may fail.
    Fallible,
    /// It fails unless this holds.
    Require(&'a Expr),
    /// It names a value for the rest of its block.
    Bind(Local, &'a Expr),
    /// It runs the first block if the test holds, and otherwise the second.
    Branch(&'a Expr, [&'a [Stmt]; 2]),
    /// It runs the second block if the first fails and is undone.
    Try([&'a [Stmt]; 2]),
    /// It runs a block any number of times, for the members of a selection if it has one.
    Loop(Option<&'a Selection>, &'a [Stmt]),
}

impl Expr {
    /// Whether any part of it depends on the board or the state or, `with_params`, on a number that
    /// a level sets.
    pub fn reads_level(&self, with_params: bool) -> bool {
        let mut reads = false;
        Node::Expr(self).walk(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Param(_), .. }) => reads |= with_params,
            // Whatever else reads a level does so through a cell or a piece.
            Node::Expr(expr) => {
                reads |= !matches!(expr.read(), Read::Nothing | Read::Local(_))
                    || matches!(expr.ty.member(), Type::Cell | Type::Piece(_))
            }
            Node::Stmt(_) => {}
        });
        reads
    }

    pub fn read(&self) -> Read<'_> {
        match &self.kind {
            ExprKind::Local(local) => Read::Local(*local),
            ExprKind::Temporary(_) => Read::Temporary,
            ExprKind::Data(_)
            | ExprKind::Layers
            | ExprKind::Param(_)
            | ExprKind::Rows
            | ExprKind::Cols
            | ExprKind::Cells => Read::Level,
            ExprKind::Var(var, _) => Read::Var(*var),
            ExprKind::Tiles(tiles) => Read::Tiles(tiles),
            ExprKind::Was(_) => Read::Past,
            ExprKind::Unary(op, operand) => op.read(operand),
            ExprKind::Binary(op, left, _) => op.read(left),
            ExprKind::Const(_)
            | ExprKind::Field(..)
            | ExprKind::Single(_)
            | ExprKind::List(_)
            | ExprKind::Pieces(_)
            | ExprKind::PiecesAt(..)
            | ExprKind::If(..)
            | ExprKind::Let(..)
            | ExprKind::Trap(_)
            | ExprKind::Spread(_)
            | ExprKind::Fold(..) => Read::Nothing,
        }
    }

    /// The local that it names for its own operands.
    fn binder(&self) -> Option<Local> {
        match &self.kind {
            ExprKind::Let(local, ..) => Some(*local),
            ExprKind::Fold(_, selection, _) => Some(selection.local),
            ExprKind::Spread(spread) => Some(spread.selection.local),
            ExprKind::Temporary(_)
            | ExprKind::Data(_)
            | ExprKind::Layers
            | ExprKind::Trap(_)
            | ExprKind::Const(_)
            | ExprKind::Local(_)
            | ExprKind::Param(_)
            | ExprKind::Rows
            | ExprKind::Cols
            | ExprKind::Var(..)
            | ExprKind::Field(..)
            | ExprKind::Single(_)
            | ExprKind::List(_)
            | ExprKind::Cells
            | ExprKind::Tiles(_)
            | ExprKind::Pieces(_)
            | ExprKind::PiecesAt(..)
            | ExprKind::Unary(..)
            | ExprKind::Binary(..)
            | ExprKind::If(..)
            | ExprKind::Was(_) => None,
        }
    }
}

impl Unary {
    fn read(self, operand: &Expr) -> Read<'_> {
        use Unary::*;
        match self {
            TileValue => Read::TileValue,
            PieceValue => Read::PieceValue(operand.ty.kinds()),
            Free => Read::Obstacles(None),
            Outside | Neighbors => Read::Level,
            Not | Neg | Abs | Sign | Ones | Row | Col | Cw | Ccw | Cell | Cells | Covered
            | Width | Height | IsGone | IsEmpty | AsList => Read::Nothing,
        }
    }
}

impl Binary {
    fn read(self, left: &Expr) -> Read<'_> {
        use Binary::*;
        match self {
            Blocked | Room => Read::Obstacles(Some(left.ty.kinds())),
            And | Or | Add | Sub | Mul | Div | Mod | Min | Max | Eq | Ne | Lt | Le | Gt | Ge
            | Pair | Distance | On | In | Range | Join | Index | Leaps | Find | BitAnd | BitOr
            | BitXor | Shl | Shr => Read::Nothing,
        }
    }
}

impl Stmt {
    pub fn actions(&self) -> SmallVec<[Action<'_>; 1]> {
        self.meaning().0
    }

    pub fn flow(&self) -> Flow<'_> {
        self.meaning().1
    }

    fn meaning(&self) -> (SmallVec<[Action<'_>; 1]>, Flow<'_>) {
        let only = |action, flow| (smallvec![action], flow);
        let steers = |flow| (SmallVec::new(), flow);
        match &self.kind {
            StmtKind::Step { piece: pieces, by, push } | StmtKind::StepAll { pieces, by, push } => {
                let pushed = push.as_ref().map_or(&[][..], |push| &push.kinds);
                only(Action::Step { pieces, by, pushed, repeats: false }, Flow::Fallible)
            }
            StmtKind::Slide { pieces, by } => {
                only(Action::Step { pieces, by, pushed: &[], repeats: true }, Flow::Straight)
            }
            StmtKind::Stop => only(Action::Stop, Flow::Straight),
            StmtKind::Put { piece, .. } => only(Action::Place(piece), Flow::Fallible),
            StmtKind::Add { kind, .. } => only(Action::Add(*kind), Flow::Fallible),
            StmtKind::Remove(pieces) => only(Action::Remove(pieces), Flow::Straight),
            StmtKind::SetTile { cell, tile, .. } => {
                only(Action::SetTile { cell, tile: *tile }, Flow::Straight)
            }
            StmtKind::SetVar { var, .. } => only(Action::SetVar(*var), Flow::Straight),
            StmtKind::SetField { piece, field, .. } => {
                only(Action::SetField(piece, *field), Flow::Straight)
            }
            StmtKind::Rotate(piece) => only(Action::Alter(piece, Trait::Shape), Flow::Straight),
            StmtKind::SetValue { piece, .. } => {
                only(Action::Alter(piece, Trait::Value), Flow::Straight)
            }
            StmtKind::Declare(local, value) => {
                only(Action::SetTemporary, Flow::Bind(*local, value))
            }
            StmtKind::Assign(..) => only(Action::SetTemporary, Flow::Straight),
            StmtKind::Cycle { .. } => only(Action::MoveTiles, Flow::Straight),
            StmtKind::Charge(_) => only(Action::Charge, Flow::Straight),
            StmtKind::Lose => only(Action::Lose, Flow::Straight),
            StmtKind::Settle(body) => only(Action::Compare, Flow::Loop(None, body)),
            StmtKind::Let(local, value) => steers(Flow::Bind(*local, value)),
            StmtKind::Require(test) => steers(Flow::Require(test)),
            StmtKind::Try(first, second) => steers(Flow::Try([first, second])),
            StmtKind::If(test, then, otherwise) => steers(Flow::Branch(test, [then, otherwise])),
            StmtKind::For { selection, body, .. } => steers(Flow::Loop(Some(selection), body)),
            StmtKind::Repeat(_, body) | StmtKind::While(_, body) => steers(Flow::Loop(None, body)),
        }
    }
}

impl Action<'_> {
    /// Whether a piece may cover other cells afterwards, or none.
    #[cfg_attr(not(feature = "native"), allow(dead_code))]
    pub fn moves_pieces(self) -> bool {
        match self {
            Self::Step { .. } | Self::Place(_) | Self::Remove(_) => true,
            Self::Add(_)
            | Self::SetField(..)
            | Self::Alter(..)
            | Self::SetTemporary
            | Self::MoveTiles
            | Self::SetTile { .. }
            | Self::SetVar(_)
            | Self::Stop
            | Self::Charge
            | Self::Lose
            | Self::Compare => false,
        }
    }
}

impl<'a> Node<'a> {
    /// What every statement in or among some nodes does.
    pub fn actions_within(roots: impl IntoIterator<Item = Self>) -> Vec<Action<'a>> {
        Self::stmts_within(roots).into_iter().flat_map(Stmt::actions).collect()
    }

    /// What every expression in or among some nodes reads.
    pub fn reads_within(roots: impl IntoIterator<Item = Self>) -> Vec<Read<'a>> {
        let mut reads = Vec::new();
        for root in roots {
            root.walk(&mut |node| {
                if let Self::Expr(expr) = node {
                    reads.push(expr.read());
                }
            });
        }
        reads
    }

    /// The local that it gives a value.
    pub fn binder(self) -> Option<Local> {
        match self {
            Self::Expr(expr) => expr.binder(),
            Self::Stmt(stmt) => match stmt.flow() {
                Flow::Bind(local, _) => Some(local),
                Flow::Loop(selection, _) => selection.map(|selection| selection.local),
                Flow::Straight
                | Flow::Fallible
                | Flow::Require(_)
                | Flow::Branch(..)
                | Flow::Try(_) => None,
            },
        }
    }
}

/// Whether a failure can come out of a block.
pub fn can_fail(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match stmt.flow() {
        Flow::Straight | Flow::Bind(..) => false,
        Flow::Fallible | Flow::Require(_) => true,
        Flow::Branch(_, blocks) => blocks.into_iter().any(can_fail),
        Flow::Try([_, body]) | Flow::Loop(_, body) => can_fail(body),
    })
}
