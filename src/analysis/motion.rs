//! By which vectors a piece may ever move. A car that only drives along its own length then needs
//! bits only for its lane.

use foldhash::HashMap;

use super::Analysis;
use crate::ir::{
    Action, Binary, Expr, ExprKind, Flow, KindId, Lattice, Local, Reaction, Rules, Scalar, Stmt,
    Type, Unary,
};

/// More values than this are not told apart.
const MAX_LISTED: usize = 32;

/// A set that holds every value that an expression, or a member of a list, may have.
#[derive(Clone, Debug, PartialEq)]
pub enum Vectors {
    Listed(Vec<Scalar>),
    /// Any value whose row is 0 unless `rows`, and whose column is 0 unless `cols`.
    Along {
        rows: bool,
        cols: bool,
    },
}

const ANY: Vectors = Vectors::Along { rows: true, cols: true };

/// What is known of a local.
#[derive(Clone)]
enum Known {
    Values(Vectors),
    /// The first piece that the move selects.
    Subject,
    /// A reaction's piece and its heading.
    Reactor,
    Heading,
}

/// The vectors by which a piece of this kind, height and width may move.
pub fn vectors(rules: &Rules, analysis: &Analysis, kind: KindId, extent: Scalar) -> Vectors {
    let facts = &analysis.kinds[kind.0];
    if facts.put || facts.added || rules.lattice != Lattice::Square || !analysis.optimisations.reach
    {
        return ANY;
    }
    let mut walk = Walk {
        rules,
        kind,
        subject_extent: None,
        locals: HashMap::default(),
        found: Vectors::Listed(Vec::new()),
    };
    // The subject's own steps are collected with its extent known, and all the others without.
    for subject_extent in [Some(extent), None] {
        walk.subject_extent = subject_extent;
        for chosen in &rules.moves {
            let subject = chosen
                .selections
                .iter()
                .position(|selection| matches!(selection.list.ty.member(), Type::Piece(_)));
            for (index, selection) in chosen.selections.iter().enumerate() {
                let known = if Some(index) == subject {
                    Known::Subject
                } else {
                    Known::Values(walk.values(&selection.list))
                };
                walk.locals.insert(selection.local, known);
            }
            walk.block(&chosen.body);
        }
    }
    walk.block(&rules.each_turn);
    for reaction in &rules.reactions {
        walk.locals.extend([
            (Reaction::PIECE, Known::Reactor),
            (Reaction::HERE, Known::Values(ANY)),
            (Reaction::HEADING, Known::Heading),
        ]);
        walk.block(&reaction.body);
    }
    walk.found
}

impl Vectors {
    fn axes(&self) -> (bool, bool) {
        match self {
            Self::Listed(values) => {
                (values.iter().any(|value| value.0 != 0), values.iter().any(|value| value.1 != 0))
            }
            Self::Along { rows, cols } => (*rows, *cols),
        }
    }

    fn listed(values: impl IntoIterator<Item = Option<Scalar>>) -> Self {
        let Some(mut values) = values.into_iter().collect::<Option<Vec<_>>>() else { return ANY };
        values.sort_unstable();
        values.dedup();
        let listed = Self::Listed(values);
        if matches!(&listed, Self::Listed(values) if values.len() > MAX_LISTED) {
            listed.stretched()
        } else {
            listed
        }
    }

    /// Every multiple of these.
    fn stretched(&self) -> Self {
        let (rows, cols) = self.axes();
        Self::Along { rows, cols }
    }

    fn union(&self, other: &Self) -> Self {
        if let (Self::Listed(a), Self::Listed(b)) = (self, other) {
            return Self::listed(a.iter().chain(b).copied().map(Some));
        }
        let (a, b) = (self.axes(), other.axes());
        Self::Along { rows: a.0 || b.0, cols: a.1 || b.1 }
    }

    fn combine(&self, other: &Self, op: impl Fn(Scalar, Scalar) -> Option<Scalar>) -> Option<Self> {
        let (Self::Listed(a), Self::Listed(b)) = (self, other) else { return None };
        Some(Self::listed(
            a.iter().flat_map(|&a| b.iter().map(move |&b| (a, b))).map(|(a, b)| op(a, b)),
        ))
    }
}

struct Walk<'a> {
    rules: &'a Rules,
    kind: KindId,
    subject_extent: Option<Scalar>,
    locals: HashMap<Local, Known>,
    found: Vectors,
}

impl Walk<'_> {
    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            // Any other action that moves a piece shows in its kind's facts.
            for action in stmt.actions() {
                if let Action::Step { pieces, by, pushed, .. } = action {
                    self.motion(pieces, by, pushed);
                }
            }
            match stmt.flow() {
                Flow::Straight | Flow::Fallible | Flow::Require(_) => {}
                Flow::Bind(local, value) => self.bind(local, value),
                Flow::Branch(_, blocks) | Flow::Try(blocks) => {
                    blocks.into_iter().for_each(|block| self.block(block))
                }
                Flow::Loop(selection, body) => {
                    if let Some(selection) = selection {
                        let values = self.values(&selection.list);
                        self.locals.insert(selection.local, Known::Values(values));
                    }
                    self.block(body);
                }
            }
        }
    }

    fn motion(&mut self, movers: &Expr, by: &Expr, pushed: &[KindId]) {
        let moves_kind = movers.ty.kinds().contains(&self.kind);
        let counts = match (self.named(movers), self.named(by), self.subject_extent) {
            (Some(Known::Subject), _, Some(_)) => moves_kind,
            (_, _, Some(_)) => false,
            // A piece that goes on along its heading moves by no vector that it has not moved by.
            (Some(Known::Subject), ..) | (Some(Known::Reactor), Some(Known::Heading), _) => {
                pushed.contains(&self.kind)
            }
            _ => moves_kind || pushed.contains(&self.kind),
        };
        if counts {
            self.found = self.values(by).union(&self.found);
        }
    }
}

#[expect(clippy::wildcard_enum_match_arm, reason = "an unknown expression may have any value")]
impl Walk<'_> {
    fn named(&self, expr: &Expr) -> Option<&Known> {
        match &expr.kind {
            ExprKind::Local(local) => self.locals.get(local),
            ExprKind::Unary(Unary::AsList, piece) => self.named(piece),
            _ => None,
        }
    }

    fn bind(&mut self, local: Local, value: &Expr) {
        let known = self.named(value).cloned().unwrap_or_else(|| Known::Values(self.values(value)));
        self.locals.insert(local, known);
    }

    fn values(&mut self, expr: &Expr) -> Vectors {
        if !matches!(expr.ty.member(), Type::Number | Type::Bool | Type::Vector) {
            return ANY;
        }
        match &expr.kind {
            ExprKind::Const(value) => Vectors::Listed(vec![*value]),
            ExprKind::Local(_) => match self.named(expr) {
                Some(Known::Values(values)) => values.clone(),
                _ => ANY,
            },
            ExprKind::List(items) => items
                .iter()
                .fold(Vectors::Listed(Vec::new()), |all, item| all.union(&self.values(item))),
            ExprKind::Var(var, _) => self.declared(&self.rules.vars[var.0].list),
            ExprKind::Field(piece, field) => {
                piece.ty.kinds().iter().fold(Vectors::Listed(Vec::new()), |all, kind| {
                    let kind = &self.rules.kinds[kind.0];
                    all.union(&self.declared(&kind.fields[kind.field_index(*field)].list))
                })
            }
            ExprKind::If(test, then, otherwise) => match self.values(test) {
                Vectors::Listed(truths) if truths.len() == 1 => {
                    self.values(if truths[0].0 != 0 { then } else { otherwise })
                }
                _ => self.values(then).union(&self.values(otherwise)),
            },
            ExprKind::Let(local, value, body) => {
                self.bind(*local, value);
                self.values(body)
            }
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            _ => ANY,
        }
    }

    /// The members of a var's or a field's list, which has a frame of its own.
    fn declared(&self, list: &Expr) -> Vectors {
        Walk { locals: HashMap::default(), found: ANY, ..*self }.values(list)
    }

    fn unary(&mut self, op: Unary, operand: &Expr) -> Vectors {
        let extent =
            self.subject_extent.filter(|_| matches!(self.named(operand), Some(Known::Subject)));
        match (op, extent, self.values(operand)) {
            (Unary::Height, Some(extent), _) => Vectors::Listed(vec![extent.0.into()]),
            (Unary::Width, Some(extent), _) => Vectors::Listed(vec![extent.1.into()]),
            (Unary::Sign, ..) => Vectors::Listed([-1, 0, 1].map(Scalar::from).into()),
            (Unary::Neg | Unary::Not | Unary::Cw | Unary::Ccw, _, Vectors::Listed(values)) => {
                Vectors::listed(values.into_iter().map(|Scalar(row, col)| {
                    Some(match op {
                        Unary::Neg => Scalar(row.checked_neg()?, col.checked_neg()?),
                        Unary::Not => (row == 0).into(),
                        Unary::Cw => Scalar(col, row.checked_neg()?),
                        _ => Scalar(col.checked_neg()?, row),
                    })
                }))
            }
            (Unary::Neg, _, along) => along,
            _ => ANY,
        }
    }

    fn binary(&mut self, op: Binary, left: &Expr, right: &Expr) -> Vectors {
        let (left, right) = if op == Binary::Mul && right.ty == Type::Vector {
            (right, left)
        } else {
            (left, right)
        };
        let (a, b) = (self.values(left), self.values(right));
        match op {
            Binary::Join => a.union(&b),
            Binary::Index => a,
            Binary::Mul => a.combine(&b, |a, b| op.apply(a, b)).unwrap_or_else(|| a.stretched()),
            Binary::Add | Binary::Sub => {
                a.combine(&b, |a, b| op.apply(a, b)).unwrap_or_else(|| a.union(&b).stretched())
            }
            Binary::Eq
            | Binary::Ne
            | Binary::Lt
            | Binary::Le
            | Binary::Gt
            | Binary::Ge
            | Binary::Pair => a.combine(&b, |a, b| op.apply(a, b)).unwrap_or(ANY),
            _ => ANY,
        }
    }
}
