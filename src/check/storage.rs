//! Checks what is worked out as a level is set up: params, vars, fields and placements.

use foldhash::HashMap;

use super::checker::{Checker, FieldInfo, Progress};
use super::legend::{Composite, hides_value};
use super::problem::ProblemKind;
use super::scope::{Context, Frame, Time};
use super::value::{constant, constants};
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{Expr, Field, FieldId, KindId, Param, ParamId, Scalar, Type, Var};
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
        for var in self.vars.clone() {
            let var = self.set_up("a var's list or first value", |checker| checker.var(var));
            self.var_types.push(var.as_ref().or(Err(Reported)).map(|var| {
                let indexes = var.indexes.iter().map(|list| list.ty.member().clone());
                (indexes.collect(), var.list.ty.member().clone())
            }));
            self.rules.vars.extend(var);
        }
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
        let default = self.set_up("a param's default", |checker| checker.number(default));
        let id = ParamId(self.rules.params.len());
        let default = default.unwrap_or_else(|_| placeholder(Type::Number, name.span));
        self.rules.params.push(Param { name: name.text.to_owned(), default });
        self.params[index].2 = Progress::Done(Ok(id));
        Ok(id)
    }

    fn var(&mut self, var: &'a ast::Var<'a>) -> Checked<Var> {
        let indexes = self.each(&var.indexes, Self::storable_list);
        let list = self.domain(var.name, var.list.as_ref());
        let ty = list.as_ref().map(|list| list.ty.member().clone()).or(Err(Reported));
        let first = self.first_value(var.name, var.list.is_some(), &var.first, ty);
        let (name, span) = (var.name.text.to_owned(), var.name.span);
        Ok(Var { name, span, indexes: indexes?, list: list?, first: first? })
    }

    fn storable_list(&mut self, list: &'a ast::Expr<'a>) -> Checked<Expr> {
        match self.operand(list)? {
            pieces if pieces.has_pieces() => self.fail(list.span, ProblemKind::StoredPieces),
            number if *number.ty() == Type::Number => {
                self.fail(list.span, ProblemKind::SizeForList)
            }
            list => self.as_list(list),
        }
    }

    /// The values that a var or field may hold.
    fn domain(&mut self, name: Name<'a>, list: Option<&'a ast::Expr<'a>>) -> Checked<Expr> {
        match list {
            Some(list) => self.storable_list(list),
            None => Ok(constants([Scalar(0, 0), Scalar(1, 0)], Type::Bool, name.span)),
        }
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
                let info = FieldInfo { id, index, ty: Err(Reported), used: false };
                self.fields.insert((KindId(kind), field.name.text), info);
            }
        }
    }

    fn kind_fields(&mut self, kind: KindId) {
        const WHAT: &str = "a field's list or first value";
        for ast::Field { name, list, first } in &self.pieces[kind.0].fields {
            let has_list = list.is_some();
            let list = self.set_up(WHAT, |checker| checker.domain(*name, list.as_ref()));
            let ty = list.as_ref().map(|list| list.ty.member().clone()).or(Err(Reported));
            let first = self.apart(Frame::new(Time::SetUp(WHAT), Context::FieldStart), |checker| {
                checker.maybe(first.as_ref(), |checker, first| {
                    checker.first_value(*name, has_list, first, ty.clone())
                })
            });
            let info = self.fields.get_mut(&(kind, name.text)).expect("every field has been named");
            info.ty = if has_list || first.is_ok() { ty } else { Err(Reported) };
            if let (Ok(list), Ok(first)) = (list, first) {
                let field = Field { id: info.id, name: name.text.to_owned(), list, first };
                self.rules.kinds[kind.0].fields.push(field);
            }
        }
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
            let count = self.pieces[piece.kind.0].fields.len();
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
        let mut fields = vec![None; piece.fields.len()];
        self.each(givens, |checker, (name, value)| {
            let value = checker.operand(value);
            let Some(field) = checker.fields.get(&(kind, name.text)) else {
                let known = checker.field_names(kind);
                return checker.fail(name.span, ProblemKind::NoField { kind: piece.name, known });
            };
            let (index, ty) = (field.index, field.ty.clone());
            checker.note_reference(*name, piece.fields[index].name.span);
            fields[index] = Some(checker.coerce(value?, &ty?)?);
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

/// Stands for an expression with a mistake, where the spec's pictures can still be read.
fn placeholder(ty: Type, span: Span) -> Expr {
    constant(Scalar::default(), ty, span)
}
