//! Checked expressions, and ways to build IR from them.

use crate::diagnostic::Span;
use crate::ir::{Binary, Expr, ExprKind, Scalar, Text, Type, Unary};

/// What an expression gives. Text becomes a list of characters where it is used as a value.
#[derive(Clone)]
pub enum Value {
    Operand(Operand),
    Text(Text, Span),
}

#[derive(Clone)]
pub struct Operand {
    pub expr: Expr,
    /// Where it is written. For a def this is the use, while `expr.span` lies in the def.
    pub span: Span,
    /// Whether it is the cells that `was` gives for pieces, and so stands for the first of them
    /// where one cell is needed.
    pub is_footprint: bool,
}

impl Value {
    /// The same value, written at another place.
    pub fn written_at(self, span: Span) -> Self {
        match self {
            Self::Operand(operand) => Self::Operand(Operand { span, ..operand }),
            Self::Text(text, _) => Self::Text(text, span),
        }
    }
}

impl From<Expr> for Operand {
    fn from(expr: Expr) -> Self {
        Self { span: expr.span, expr, is_footprint: false }
    }
}

impl From<Expr> for Value {
    fn from(expr: Expr) -> Self {
        Self::Operand(expr.into())
    }
}

impl Operand {
    pub fn ty(&self) -> &Type {
        &self.expr.ty
    }

    pub fn is_piece(&self) -> bool {
        matches!(self.ty(), Type::Piece(_))
    }

    /// Whether it is a list that cannot stand for one cell.
    pub fn is_list(&self) -> bool {
        matches!(self.ty(), Type::List(_)) && !self.is_footprint
    }

    /// Its type as a member of a list.
    pub fn member_type(&self) -> &Type {
        if self.is_footprint { &Type::Cell } else { self.ty() }
    }

    /// Whether it is `[]`, which fits a list of any type.
    pub fn is_empty_list(&self) -> bool {
        matches!(&self.expr.kind, ExprKind::List(members) if members.is_empty())
    }

    /// Whether it is a piece or a list of them.
    pub fn has_pieces(&self) -> bool {
        matches!(self.ty().member(), Type::Piece(_))
    }
}

pub fn list_of(member: Type) -> Type {
    Type::List(Box::new(member))
}

pub fn node(kind: ExprKind, ty: Type, span: Span) -> Expr {
    Expr { kind, ty, span }
}

pub fn constant(value: Scalar, ty: Type, span: Span) -> Expr {
    node(ExprKind::Const(value), ty, span)
}

pub fn constants(values: impl IntoIterator<Item = Scalar>, ty: Type, span: Span) -> Expr {
    let members = values.into_iter().map(|value| constant(value, ty.clone(), span)).collect();
    node(ExprKind::List(members), list_of(ty), span)
}

pub fn unary(operator: Unary, operand: Expr, ty: Type, span: Span) -> Expr {
    if let (Unary::Neg, ExprKind::Const(Scalar(a, b))) = (operator, &operand.kind)
        && let (Some(a), Some(b)) = (a.checked_neg(), b.checked_neg())
    {
        return constant(Scalar(a, b), ty, span);
    }
    node(ExprKind::Unary(operator, Box::new(operand)), ty, span)
}

pub fn binary(operator: Binary, left: Expr, right: Expr, ty: Type, span: Span) -> Expr {
    if let (ExprKind::Const(Scalar(a, _)), ExprKind::Const(Scalar(b, _))) =
        (&left.kind, &right.kind)
        && (&left.ty, &right.ty) == (&Type::Number, &Type::Number)
        && let Some(value) = folded(operator, *a, *b)
    {
        return constant(value, ty, span);
    }
    node(ExprKind::Binary(operator, Box::new(left), Box::new(right)), ty, span)
}

/// The result for two constant numbers, unless it could be a fault.
fn folded(operator: Binary, a: i64, b: i64) -> Option<Scalar> {
    let number = match operator {
        Binary::Pair => return Some(Scalar(a, b)),
        Binary::Add => a.checked_add(b),
        Binary::Sub => a.checked_sub(b),
        Binary::Mul => a.checked_mul(b),
        Binary::Div if b > 0 => Some(a.div_euclid(b)),
        Binary::Mod if b > 0 => Some(a.rem_euclid(b)),
        _ => None,
    };
    Some(Scalar(number?, 0))
}

/// A piece as a list; a list as it is.
pub fn listed(expr: Expr) -> Expr {
    if !matches!(expr.ty, Type::Piece(_)) {
        return expr;
    }
    let (ty, span) = (list_of(expr.ty.clone()), expr.span);
    unary(Unary::AsList, expr, ty, span)
}

/// The cells that a piece or a list of them covers; anything else as it is.
pub fn covered(operand: Operand) -> Expr {
    if !operand.has_pieces() {
        return operand.expr;
    }
    unary(Unary::Covered, listed(operand.expr), list_of(Type::Cell), operand.span)
}
