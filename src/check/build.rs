//! Builds the IR for forms that can be said in simpler ones.
//!
//! An operand that is needed twice is first named by [`Checker::with`]. The slots that are taken
//! here lie above all that the operands use, so those may stand anywhere within the result.

use super::checker::Checker;
use super::inline::Lets;
use super::value::{binary, constant, list_of, node};
use crate::diagnostic::Span;
use crate::ir::{
    Binary, Block, Expr, ExprKind, Fold, Local, Param, ParamId, Scalar, Selection, Spread,
    SpreadKind, Stmt, StmtKind, Type,
};

/// An expression, or a number that stands for its constant.
pub trait Term {
    fn place(&self) -> Option<Span>;
    fn at(self, span: Span) -> Expr;
}

impl Term for i64 {
    fn place(&self) -> Option<Span> {
        None
    }

    fn at(self, span: Span) -> Expr {
        constant(Scalar(self, 0), Type::Number, span)
    }
}

impl Term for Expr {
    fn place(&self) -> Option<Span> {
        Some(self.span)
    }

    fn at(self, _: Span) -> Expr {
        self
    }
}

impl Term for &Expr {
    fn place(&self) -> Option<Span> {
        Some(self.span)
    }

    fn at(self, _: Span) -> Expr {
        self.clone()
    }
}

pub fn op(left: impl Term, operator: Binary, right: impl Term) -> Expr {
    use Binary::*;
    let span = left.place().or(right.place()).unwrap_or_default();
    let (left, right) = (left.at(span), right.at(span));
    let ty = match operator {
        Eq | Ne | Lt | Le | Gt | Ge | On | In => Type::Bool,
        Sub if right.ty == Type::Cell => Type::Vector,
        Pair => Type::Vector,
        Find => Type::Number,
        Range => list_of(Type::Number),
        Index => left.ty.member().clone(),
        _ => left.ty.clone(),
    };
    binary(operator, left, right, ty, span)
}

macro_rules! operators {
    ($($name:ident: $operator:ident),*) => {$(
        pub fn $name(left: impl Term, right: impl Term) -> Expr { op(left, Binary::$operator, right) }
    )*};
}

operators!(add: Add, sub: Sub, mul: Mul, div: Div, rem: Mod, eq: Eq, ne: Ne, lt: Lt, le: Le);
operators!(and: And, or: Or, range: Range, nth: Index, join: Join, find: Find, on: On);

pub fn retyped(expr: Expr, ty: Type) -> Expr {
    Expr { ty, ..expr }
}

pub fn written(members: Vec<Expr>, ty: Type, span: Span) -> Expr {
    node(ExprKind::List(members), list_of(ty), span)
}

/// A list of one.
pub fn alone(member: Expr) -> Expr {
    let (ty, span) = (member.ty.clone(), member.span);
    written(vec![member], ty, span)
}

pub fn choose(test: Expr, then: impl Term, otherwise: impl Term) -> Expr {
    let (span, then, otherwise) = (test.span, then.at(test.span), otherwise.at(test.span));
    let ty = then.ty.clone();
    node(ExprKind::If(Box::new(test), Box::new(then), Box::new(otherwise)), ty, span)
}

/// A value if a test holds, and otherwise a fault with a message and its help.
pub fn provided(test: Expr, value: Expr, words: [&str; 2], span: Span) -> Expr {
    let trap = node(ExprKind::Trap(Box::new(words.map(String::from))), value.ty.clone(), span);
    choose(test, value, trap)
}

pub fn within(lets: Lets, body: Expr) -> Expr {
    lets.into_iter().rev().fold(body, |body, (local, value)| {
        let (ty, span) = (body.ty.clone(), body.span);
        node(ExprKind::Let(local, Box::new(value), Box::new(body)), ty, span)
    })
}

/// The term of `Order` is a key, and that of any other fold has the result's type.
pub fn fold_of(fold: Fold, over: Selection, term: Expr, span: Span) -> Expr {
    let ty = if fold == Fold::Order { &over.list.ty } else { &term.ty }.clone();
    node(ExprKind::Fold(fold, Box::new(over), Some(Box::new(term))), ty, span)
}

pub fn spread_of(spread: Spread, span: Span) -> Expr {
    let ty = match spread.kind {
        SpreadKind::Reach => spread.selection.list.ty.clone(),
        SpreadKind::Distances => list_of(Type::Number),
        SpreadKind::Regions => list_of(spread.selection.list.ty.clone()),
    };
    node(ExprKind::Spread(Box::new(spread)), ty, span)
}

impl Checker<'_> {
    /// A name for a value, to the end of the scope.
    pub fn named_in(&mut self, value: Expr, lets: &mut Lets) -> Expr {
        self.skip_used_slots();
        self.keep(value.into(), lets).expr
    }

    pub fn with<const N: usize>(
        &mut self,
        values: [Expr; N],
        body: impl FnOnce(&mut Self, [&Expr; N]) -> Expr,
    ) -> Expr {
        self.scoped(|checker| {
            let mut lets = Lets::new();
            let names = values.map(|value| checker.named_in(value, &mut lets));
            within(lets, body(checker, names.each_ref()))
        })
    }

    /// A value that is worked out once for each level.
    pub fn once(&mut self, default: Expr) -> Expr {
        if default.constant().is_some() {
            return default;
        }
        let span = default.span;
        self.rules.params.push(Param { name: String::new(), default });
        self.param_value(ParamId(self.rules.params.len() - 1), span)
    }

    pub fn param_value(&self, param: ParamId, span: Span) -> Expr {
        let ty = self.rules.params[param.0].default.ty.clone();
        node(
            if ty == Type::Number { ExprKind::Param(param) } else { ExprKind::Data(param) },
            ty,
            span,
        )
    }

    /// A selection of all of a list, and what `build` makes of its member.
    pub fn through<T>(
        &mut self,
        list: Expr,
        build: impl FnOnce(&mut Self, &Expr) -> T,
    ) -> (Selection, T) {
        self.scoped(|checker| {
            checker.skip_used_slots();
            let (local, member) = checker.slot(list.ty.member().clone(), list.span);
            let _ = checker.grow(4, list.span);
            (
                Selection { id: checker.next_selection(), local, list, filter: None },
                build(checker, &member),
            )
        })
    }

    pub fn folded(
        &mut self,
        fold: Fold,
        list: Expr,
        term: impl FnOnce(&mut Self, &Expr) -> Expr,
    ) -> Expr {
        let span = list.span;
        let (over, term) = self.through(list, term);
        fold_of(fold, over, term, span)
    }

    pub fn mapped(&mut self, list: Expr, term: impl FnOnce(&mut Self, &Expr) -> Expr) -> Expr {
        self.folded(Fold::Collect, list, |checker, member| alone(term(checker, member)))
    }

    /// Joins the lists of the members that pass a test. `build` gives the test and the list.
    pub fn joined_where(
        &mut self,
        list: Expr,
        build: impl FnOnce(&mut Self, &Expr) -> (Expr, Expr),
    ) -> Expr {
        let span = list.span;
        let (over, (filter, term)) = self.through(list, build);
        fold_of(Fold::Collect, Selection { filter: Some(filter), ..over }, term, span)
    }

    /// `next` gives the value so far from the last one and a member.
    pub fn accumulated(
        &mut self,
        first: Expr,
        list: Expr,
        next: impl FnOnce(&mut Self, &Expr, &Expr) -> Expr,
    ) -> Expr {
        self.scoped(|checker| {
            checker.skip_used_slots();
            let (local, so_far) = checker.slot(first.ty.clone(), first.span);
            let fold = checker.folded(Fold::Accumulate(local), list, |checker, member| {
                next(checker, &so_far, member)
            });
            within(vec![(local, first)], fold)
        })
    }

    pub fn reached(&mut self, seeds: Expr, next: impl FnOnce(&mut Self, &Expr) -> Expr) -> Expr {
        let span = seeds.span;
        let (selection, next) = self.through(seeds, next);
        spread_of(Spread { kind: SpreadKind::Reach, selection, next, key: None }, span)
    }

    /// A fold with no term over all of a list.
    pub fn whole(&mut self, fold: Fold, list: impl Term) -> Expr {
        let list = list.at(Span::default());
        let (ty, span) =
            (if fold == Fold::Count { &Type::Number } else { list.ty.member() }.clone(), list.span);
        let local = Local(self.frame.next_slot);
        self.frame.used_slots = self.frame.used_slots.max(local.0 + 1);
        let over = Selection { id: self.next_selection(), local, list, filter: None };
        node(ExprKind::Fold(fold, Box::new(over), None), ty, span)
    }

    pub fn length(&mut self, list: &Expr) -> Expr {
        self.whole(Fold::Count, list)
    }

    pub fn indexes(&mut self, list: &Expr) -> Expr {
        range(0, sub(self.length(list), 1))
    }

    pub fn looped(
        &mut self,
        list: Expr,
        body: impl FnOnce(&mut Self, &Expr) -> Vec<StmtKind>,
    ) -> StmtKind {
        let span = list.span;
        let (selection, body) = self.through(list, body);
        StmtKind::For { selection, order: None, body: block_of(body, span) }
    }
}

pub fn block_of(stmts: Vec<StmtKind>, span: Span) -> Block {
    stmts.into_iter().map(|kind| Stmt { kind, span }).collect()
}
