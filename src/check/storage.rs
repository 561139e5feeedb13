//! Checks what is worked out as a level is set up: params, vars, fields and placements.

use std::rc::Rc;

use foldhash::HashMap;

use super::checker::{Checker, FieldInfo, Progress, VarType};
use super::legend::{Composite, hides_value};
use super::problem::{Misuse, ProblemKind};
use super::scope::{Context, Frame, Time};
use super::stored::StoredList;
use super::value::{constant, constants, node};
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{
    Expr, ExprKind, Field, FieldId, KindId, Param, ParamId, Scalar, Shown, Type, Var, VarId,
};
use crate::syntax::ast::{self, Name};

impl<'a> Checker<'a> {
    pub fn storage(&mut self, composites: &[Composite<'a>]) {
        for group in 0..self.groups.len() {
            let _ = self.group(group, self.groups[group].0);
        }
        // Fields are named first, so that a set-up expression that reads one gets the right error.
        self.name_fields();
        for param in 0..self.params.len() {
            let _ = self.param(param, self.params[param].0);
        }
        let mut words = Vec::new();
        for (id, var) in self.vars.clone().into_iter().enumerate() {
            let ty = self.set_up("a var's list or first value", |checker| {
                checker.var(VarId(id), var, &mut words)
            });
            self.var_types.push(ty);
        }
        self.rules.vars.extend(words);
        for kind in (0..self.pieces.len()).map(KindId) {
            self.kind_fields(kind);
            self.placement(kind);
        }
        self.drawn_fields(composites);
    }

    /// Checks a param's default when it is first needed, so that ids come in order of dependence.
    pub fn param(&mut self, index: usize, used_as: Name<'a>) -> Checked<ParamId> {
        let (name, default, progress) = self.params[index].clone();
        match progress {
            Progress::Done(id) => return id,
            Progress::Busy => return self.fail(used_as.span, ProblemKind::Circular("param")),
            Progress::Waiting => self.params[index].2 = Progress::Busy,
        }
        let default =
            self.set_up("a param's default", |checker| match checker.operand(default)? {
                pieces if !pieces.ty().kinds().is_empty() => {
                    checker.fail(default.span, ProblemKind::StoredPieces)
                }
                value => Ok(value.expr),
            });
        let id = default.as_ref().map(|_| ParamId(self.rules.params.len())).or(Err(Reported));
        let default = default.unwrap_or_else(|_| placeholder(Type::Number, name.span));
        self.rules.params.push(Param { name: name.text.to_owned(), default });
        self.params[index].2 = Progress::Done(id);
        id
    }

    /// `words` gets the hidden vars of a stored list, which follow all that are declared.
    fn var(&mut self, id: VarId, var: &'a ast::Var<'a>, words: &mut Vec<Var>) -> Checked<VarType> {
        let indexes =
            self.each(&var.indexes, |checker, list| match checker.storable_list(list)? {
                lists if lists.ty.member().is_list() => {
                    checker.fail(list.span, ProblemKind::Misuse(Misuse::ListsAsIndexes))
                }
                list => Ok(list),
            });
        let holding = self.holding(var.name, var.domain.as_ref(), self.vars.len() + words.len());
        let ty = holding.as_ref().map(Holding::ty).or(Err(Reported));
        let first = self.first_value(var.name, var.domain.is_some(), &var.first, ty.clone());
        let (indexes, holding, first, span) = (indexes?, holding?, first?, var.name.span);
        let types: Vec<_> = indexes.iter().map(|list| list.ty.member().clone()).collect();
        let shown = self.shown(&holding, &types, span, |indexes| ExprKind::Var(id, indexes));
        let parts = holding.lists().into_iter().zip(self.parts(holding.list(), first)).zip(shown);
        let mut parts = parts.map(|((list, first), shown)| Var {
            name: var.name.text.to_owned(),
            span,
            indexes: indexes.clone(),
            list,
            first,
            shown,
        });
        self.rules.vars.extend(parts.next());
        words.extend(parts);
        Ok(VarType { indexes: types, ty: ty?, list: holding.list().cloned() })
    }

    pub fn storable_list(&mut self, list: &'a ast::Expr<'a>) -> Checked<Expr> {
        match self.operand(list)? {
            pieces if !pieces.ty().kinds().is_empty() => {
                self.fail(list.span, ProblemKind::StoredPieces)
            }

            number if *number.ty() == Type::Number => {
                self.fail(list.span, ProblemKind::SizeForList)
            }
            list => self.as_list(list),
        }
    }

    /// `first_id` is that of the next hidden var or field.
    fn holding(
        &mut self,
        name: Name<'a>,
        domain: Option<&'a ast::Domain<'a>>,
        first_id: usize,
    ) -> Checked<Holding> {
        match domain {
            None => {
                Ok(Holding::One(constants([Scalar(0, 0), Scalar(1, 0)], Type::Bool, name.span)))
            }
            Some(domain) if domain.depth > 0 => {
                self.stored_list(name, domain, first_id).map(Holding::Many)
            }
            Some(ast::Domain { most: Some(most), .. }) => {
                self.fail(most.span, ProblemKind::Misuse(Misuse::StrayUpTo))
            }
            Some(domain) => Ok(match self.storable_list(&domain.list)? {
                lists if lists.ty.member().is_list() => {
                    Holding::Many(self.one_of_lists(name, lists))
                }
                list => Holding::One(list),
            }),
        }
    }

    /// What each part of a var or a field holds for a value.
    fn parts(&mut self, list: Option<&Rc<StoredList>>, value: Expr) -> Vec<Expr> {
        match list {
            Some(list) => self.packed(list, &value),
            None => vec![value],
        }
    }

    /// How each part is shown. `read` gives what reads the first, from its indexes or its piece.
    fn shown(
        &mut self,
        holding: &Holding,
        operands: &[Type],
        span: Span,
        read: impl FnOnce(Vec<Expr>) -> ExprKind,
    ) -> Vec<Shown> {
        let Some(list) = holding.list() else { return vec![Shown::Plain] };
        let whole = self.apart(Frame::default(), |checker| {
            let operands = operands.iter().map(|ty| checker.slot(ty.clone(), span).1).collect();
            checker.unpacked(list, &node(read(operands), Type::Number, span))
        });
        [vec![Shown::As(whole)], vec![Shown::Hidden; list.words]].concat()
    }

    fn first_value(
        &mut self,
        name: Name<'a>,
        has_list: bool,
        first: &'a ast::Expr<'a>,
        ty: Checked<Type>,
    ) -> Checked<Expr> {
        let first = self.operand(first)?;
        if !has_list && *first.ty() != Type::Bool {
            let first = (first.span, self.sort_of(&first));
            return self.fail(name.span, ProblemKind::NeedsList { first });
        }
        self.coerce(first, &ty?)
    }

    fn name_fields(&mut self) {
        let mut ids = HashMap::default();
        for (kind, piece) in self.pieces.clone().into_iter().enumerate() {
            self.distinct(piece.fields.iter().map(|field| field.name));
            for (index, field) in piece.fields.iter().enumerate() {
                let next = FieldId(ids.len());
                let id = *ids.entry(field.name.text).or_insert(next);
                let info = FieldInfo { id, index, ty: Err(Reported), used: false, list: None };
                self.fields.insert((KindId(kind), field.name.text), info);
            }
        }
        self.field_ids = ids.len();
    }

    fn kind_fields(&mut self, kind: KindId) {
        const WHAT: &str = "a field's list or first value";
        let mut words = Vec::new();
        for ast::Field { name, domain, first } in &self.pieces[kind.0].fields {
            let holding = self
                .set_up(WHAT, |checker| checker.holding(*name, domain.as_ref(), checker.field_ids));
            let ty = holding.as_ref().map(Holding::ty).or(Err(Reported));
            let list = holding.as_ref().ok().and_then(Holding::list).cloned();
            let first = self.apart(Frame::new(Time::SetUp(WHAT), Context::FieldStart), |checker| {
                checker.maybe(first.as_ref(), |checker, first| {
                    let first = checker.first_value(*name, domain.is_some(), first, ty.clone())?;
                    Ok(checker.parts(list.as_ref(), first))
                })
            });
            let info = self.fields.get_mut(&(kind, name.text)).expect("every field has been named");
            (info.ty, info.list) =
                (if domain.is_some() || first.is_ok() { ty } else { Err(Reported) }, list);
            let (id, Ok(holding), Ok(firsts)) = (info.id, holding, first) else { continue };
            let shown = self.shown(&holding, &[Type::Piece(vec![kind])], name.span, |mut piece| {
                ExprKind::Field(Box::new(piece.remove(0)), id)
            });
            let (ids, mut firsts) = (
                [id].into_iter().chain((self.field_ids..).map(FieldId)),
                firsts.into_iter().flatten(),
            );
            self.field_ids += shown.len() - 1;
            let parts = holding.lists().into_iter().zip(ids).zip(shown);
            let mut parts = parts.map(|((list, id), shown)| Field {
                id,
                name: name.text.to_owned(),
                list,
                first: firsts.next(),
                shown,
            });
            self.rules.kinds[kind.0].fields.extend(parts.next());
            words.extend(parts);
        }
        self.rules.kinds[kind.0].fields.extend(words);
    }

    /// Checks `at` and `up to`.
    fn placement(&mut self, kind: KindId) {
        let piece = self.pieces[kind.0];
        let mut check = |expr: &'a Option<ast::Expr<'a>>, what, ty: Type, is_allowed: bool| {
            let expr = expr.as_ref()?;
            if !is_allowed {
                self.report(expr.span, ProblemKind::WrongPlacement { single: piece.single });
                return None;
            }
            let checked = self.set_up(what, |checker| checker.typed(expr, &ty));
            Some(checked.unwrap_or_else(|_| placeholder(ty, expr.span)))
        };
        let at = check(&piece.at, "a piece's `at`", Type::Cell, piece.single);
        let up_to = check(&piece.up_to, "`up to`", Type::Number, !piece.single);
        if at.is_some() || !piece.symbols.is_empty() {
            for field in piece.fields.iter().filter(|field| field.first.is_none()) {
                self.report(
                    field.name.span,
                    ProblemKind::NeedsFirstValue { kind: piece.name.text },
                );
            }
        }
        let checked = &mut self.rules.kinds[kind.0];
        (checked.at, checked.up_to) = (at, up_to);
    }

    fn drawn_fields(&mut self, composites: &[Composite<'a>]) {
        for glyph in 0..self.rules.glyphs.len() {
            let drawn = &self.rules.glyphs[glyph];
            let Some(piece) = drawn.pieces.first() else { continue };
            let count = self.field_count(piece.kind);
            if self.grow_by_copy(4 * count, drawn.span).is_ok() {
                self.rules.glyphs[glyph].pieces[0].fields = vec![None; count];
            }
        }
        for &Composite { glyph, piece, made } in composites {
            let kind = self.rules.glyphs[glyph].pieces[piece].kind;
            let is_field = hides_value(self.pieces[kind.0]);
            self.distinct(made.givens.iter().map(|(name, _)| *name));
            let givens = made.givens.iter().filter(|(name, _)| is_field || name.text != "value");
            let fields = self.set_up("a glyph's field", |checker| {
                checker.given_fields(kind, givens, made.kind.span)
            });
            self.rules.glyphs[glyph].pieces[piece].fields = fields.unwrap_or_default();
        }
    }

    /// With the hidden ones.
    fn field_count(&self, kind: KindId) -> usize {
        self.pieces[kind.0].fields.len().max(self.rules.kinds[kind.0].fields.len())
    }

    /// For each field of a kind, what a `glyph` or an `add` gives it.
    pub fn given_fields(
        &mut self,
        kind: KindId,
        givens: impl Iterator<Item = &'a (Name<'a>, ast::Expr<'a>)> + Clone,
        span: Span,
    ) -> Checked<Vec<Option<Expr>>> {
        let piece = self.pieces[kind.0];
        self.grow(piece.fields.len(), span)?;
        self.distinct(givens.clone().map(|(name, _)| *name));
        let mut fields = vec![None; self.field_count(kind)];
        self.each(givens, |checker, (name, value)| {
            let value = checker.operand(value);
            let Some(field) = checker.fields.get(&(kind, name.text)) else {
                let known = checker.field_names(kind);
                return checker.fail(name.span, ProblemKind::NoField { kind: piece.name, known });
            };
            let (index, ty, list) = (field.index, field.ty.clone(), field.list.clone());
            checker.note_reference(*name, piece.fields[index].name.span);
            let value = checker.coerce(value?, &ty?)?;
            let mut parts = checker.parts(list.as_ref(), value).into_iter();
            fields[index] = parts.next();
            let all = checker.rules.kinds[kind.0].fields.iter().zip(&mut fields);
            let words = all.skip_while(|(field, _)| {
                list.as_ref().is_none_or(|list| field.id.0 != list.first_id)
            });
            words.zip(parts).for_each(|((_, given), part)| *given = Some(part));
            Ok(())
        })?;
        // Where the kind's own glyphs or its `at` need the field too, that has been reported.
        let is_reported = piece.at.is_some() || !piece.symbols.is_empty();
        let mut pairs = piece.fields.iter().zip(&fields);
        match pairs.find(|(field, given)| field.first.is_none() && given.is_none()) {
            Some(_) if is_reported => Err(Reported),
            Some((field, _)) => self.fail(span, ProblemKind::FieldNotGiven { field: field.name }),
            None => Ok(fields),
        }
    }
}

/// What a var or a field may hold.
enum Holding {
    /// One member of this list.
    One(Expr),
    Many(Rc<StoredList>),
}

impl Holding {
    fn ty(&self) -> Type {
        match self {
            Self::One(list) => list.ty.member().clone(),
            Self::Many(list) => list.ty(),
        }
    }

    fn list(&self) -> Option<&Rc<StoredList>> {
        if let Self::Many(list) = self { Some(list) } else { None }
    }

    /// The values that each of its parts may hold.
    fn lists(&self) -> Vec<Expr> {
        match self {
            Self::One(list) => vec![list.clone()],
            Self::Many(list) => list.domains().collect(),
        }
    }
}

/// Stands for an expression with a mistake, where the spec's pictures can still be read.
fn placeholder(ty: Type, span: Span) -> Expr {
    constant(Scalar::default(), ty, span)
}
