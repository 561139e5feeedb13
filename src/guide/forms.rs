//! The forms that [`project`](super::project) understands. Rules with any other get no guidance.
//!
//! Every match and every pattern here is exhaustive, so whatever is added to the IR or to the
//! board does not compile until it is listed. List it as `false`. It may become `true` once
//! `project` does all that the interpreter does with it, and `docs/guidance.md` says why.
#![deny(clippy::wildcard_enum_match_arm)]

use crate::diagnostic::Span;
use crate::geometry::Geometry;
use crate::interpret::{Game, PieceState, World};
use crate::ir::{
    Binary, Expr, ExprKind, Fold, Lattice, Node, Order, Push, Stmt, StmtKind, Type, Unary,
};

/// Why a level gets no guidance at all.
#[derive(Clone, Copy, Debug)]
pub enum Refusal {
    /// A turn runs this, which cannot be projected.
    Form(Span),
    /// The board or the state is of a kind that cannot be projected.
    Board,
    /// There are too many cells, entries or pieces.
    TooLarge,
}

pub fn check(game: Game, start: &World) -> Result<(), Refusal> {
    let mut refused = None;
    for root in game.rules.turn_nodes() {
        root.walk(&mut |node| match node {
            Node::Expr(expr) if !knows_expr(expr) => _ = refused.get_or_insert(expr.span),
            Node::Stmt(stmt) if !knows_stmt(stmt) => _ = refused.get_or_insert(stmt.span),
            Node::Expr(_) | Node::Stmt(_) => {}
        });
    }
    match refused {
        Some(span) => Err(Refusal::Form(span)),
        None if knows_board(&game.stage.geometry) && knows_state(start) => Ok(()),
        None => Err(Refusal::Board),
    }
}

fn knows_board(&Geometry { rows: _, cols: _, layers: _, lattice, is_odd: _ }: &Geometry) -> bool {
    match lattice {
        Lattice::Square | Lattice::Hex | Lattice::Layers | Lattice::Wraps { rows: _, cols: _ } => {
            true
        }
    }
}

fn knows_state(World { tiles: _, pieces, vars: _ }: &World) -> bool {
    let knows =
        |&PieceState { kind: _, at: _, shape: _, value: _, fields: _, glyph: _, id: _ }| true;
    pieces.iter().all(knows)
}

fn knows_stmt(stmt: &Stmt) -> bool {
    use StmtKind::*;
    match &stmt.kind {
        Step { piece: _, by: _, push: None | Some(Push { kinds: _, chain: _ }) }
        | Slide { pieces: _, by: _ }
        | Stop
        | Put { piece: _, at: _ }
        | Add { kind: _, value: _, fields: _, at: _ }
        | Cycle { cells: _, by: _ }
        | Declare(_, _)
        | Assign(_, _)
        | Remove(_)
        | SetTile { cell: _, tile: _, value: _ }
        | SetVar { var: _, indexes: _, value: _ }
        | SetField { piece: _, field: _, value: _ }
        | Let(_, _)
        | Require(_)
        | Charge(_)
        | Lose
        | Try(_, _)
        | If(_, _, _)
        | For { selection: _, order: None | Some(Order::By(_) | Order::Toward(_)), body: _ }
        | Repeat(_, _)
        | While(_, _)
        | Settle(_) => true,
        StepAll { .. } | Rotate(_) | SetValue { .. } => false,
    }
}

fn knows_expr(expr: &Expr) -> bool {
    let is_list = matches!(expr.ty, Type::List(_));
    let knows_kind = match &expr.kind {
        ExprKind::Const(_) | ExprKind::Param(_) | ExprKind::Var(..) | ExprKind::Field(..) => {
            !is_list
        }
        ExprKind::Local(_)
        | ExprKind::Rows
        | ExprKind::Temporary(_)
        | ExprKind::Data(_)
        | ExprKind::Layers
        | ExprKind::Trap(_)
        | ExprKind::Spread(_)
        | ExprKind::Cols
        | ExprKind::Single(_)
        | ExprKind::List(_)
        | ExprKind::Cells
        | ExprKind::Tiles(_)
        | ExprKind::Pieces(_)
        | ExprKind::PiecesAt(..)
        | ExprKind::If(..)
        | ExprKind::Let(..)
        | ExprKind::Was(_) => true,
        ExprKind::Unary(op, _) => knows_unary(*op),
        ExprKind::Binary(op, ..) => knows_binary(*op),
        ExprKind::Fold(fold, ..) => knows_fold(*fold),
    };
    knows_kind && knows_type(&expr.ty)
}

fn knows_type(ty: &Type) -> bool {
    match ty {
        Type::Number
        | Type::Bool
        | Type::Char
        | Type::Enum(_)
        | Type::Vector
        | Type::Cell
        | Type::Piece(_) => true,
        Type::List(member) => knows_type(member),
    }
}

fn knows_unary(op: Unary) -> bool {
    use Unary::*;
    match op {
        Not | Neg | Abs | Sign | Ones | Row | Col | Cw | Ccw | Cell | Cells | Covered | Width
        | Height | PieceValue | TileValue | IsGone | IsEmpty | AsList | Outside | Free
        | Neighbors => true,
    }
}

fn knows_binary(op: Binary) -> bool {
    use Binary::*;
    match op {
        And | Or | Add | Sub | Mul | Div | Mod | Min | Max | Eq | Ne | Lt | Le | Gt | Ge | Pair
        | Distance | In | Blocked | Room | Range | Leaps | On | Join | Index | Find | BitAnd
        | BitOr | BitXor | Shl | Shr => true,
    }
}

fn knows_fold(fold: Fold) -> bool {
    use Fold::*;
    match fold {
        All | Any | Count | First | Last | Sum | Min | Max | Collect | Order | Accumulate(_) => {
            true
        }
    }
}
