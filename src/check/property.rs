//! Checks what follows a dot: a field, or a built-in property.

use super::builtin::{self, BuiltIn, Kind};
use super::checker::Checker;
use super::place::Place;
use super::problem::{Forbidden, Misuse, ProblemKind};
use super::value::{Operand, Value, unary};
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{ExprKind, KindId, Type, Unary};
use crate::syntax::ast::{self, Name};

impl<'a> Checker<'a> {
    pub fn property(
        &mut self,
        base: &'a ast::Expr<'a>,
        name: Name<'a>,
        span: Span,
    ) -> Checked<Value> {
        let base = self.operand(base)?;
        if !self.has_field(&base, name) {
            return self.built_in_property(base, name, span);
        }
        let field = self.field(base, name, span)?;
        Ok(self.read(field).into())
    }

    pub fn has_field(&self, base: &Operand, name: Name<'a>) -> bool {
        base.is_piece()
            && base.ty().kinds().iter().any(|&kind| self.fields.contains_key(&(kind, name.text)))
    }

    pub fn built_in_property(
        &mut self,
        base: Operand,
        name: Name<'a>,
        span: Span,
    ) -> Checked<Value> {
        let sort = self.sort_of(&base);
        match builtin::find(name.text, |built_in| built_in.is_property_of(&sort)) {
            Some(built_in @ BuiltIn { kind: Kind::Property(_, check), .. }) => {
                self.use_built_in(built_in, name, span, |checker| check(checker, base, span))
            }
            _ => self.no_property(&base, name),
        }
    }

    pub fn tile_value(&mut self, cell: Operand, span: Span) -> Checked<Value> {
        self.reads_tile_values = true;
        Ok(unary(Unary::TileValue, self.one(cell).expr, Type::Number, span).into())
    }

    pub fn piece_value(&mut self, piece: Operand, span: Span) -> Checked<Value> {
        if self.has_one_value(piece.ty().kinds()) {
            return self.fail(span, ProblemKind::OnlyOneValue { piece: piece.span });
        }
        Ok(unary(Unary::PieceValue, piece.expr, Type::Number, span).into())
    }

    fn has_one_value(&self, kinds: &[KindId]) -> bool {
        let mut values = kinds.iter().flat_map(|kind| &self.rules.kinds[kind.0].values);
        let first = values.next();
        // A `glyph` with a syntax error may have been meant to give another value.
        values.all(|value| Some(value) == first) && !self.doubtful.contains("value")
    }

    pub fn field(&mut self, piece: Operand, name: Name<'a>, span: Span) -> Checked<Place> {
        self.allow(Forbidden::Field, span)?;
        let mut shared = None;
        for &kind in piece.ty().kinds() {
            let owner = self.pieces[kind.0].name;
            let Some(field) = self.fields.get_mut(&(kind, name.text)) else {
                return self.fail(name.span, ProblemKind::FieldNotShared { lacking: owner });
            };
            field.used = true;
            let (id, index, ty) = (field.id, field.index, field.ty.clone());
            self.note_reference(name, self.pieces[kind.0].fields[index].name.span);
            let ty = ty?;
            let (_, first_type, first) = shared.get_or_insert((id, ty.clone(), owner));
            if *first_type != ty {
                let owners = [(*first, self.sort(first_type)), (owner, self.sort(&ty))];
                return self.fail(name.span, ProblemKind::FieldTypesDiffer { owners });
            }
        }
        let (id, ty, _) = shared.ok_or(Reported)?;
        let list = match piece.ty().kinds() {
            &[kind] => self.fields[&(kind, name.text)].list.clone(),
            _ if ty.is_list() => {
                return self.fail(name.span, ProblemKind::Misuse(Misuse::SharedList));
            }
            _ => None,
        };
        Ok(Place::of(ExprKind::Field(Box::new(piece.expr), id), ty, list, span))
    }

    fn no_property<T>(&mut self, base: &Operand, name: Name<'a>) -> Checked<T> {
        let sort = self.sort_of(base);
        let mut known: Vec<&str> =
            builtin::names(|built_in| built_in.is_property_of(&sort)).collect();
        if let Type::Piece(kinds) = base.ty() {
            known.splice(0..0, self.field_names(kinds[0]));
        }
        self.fail(name.span, ProblemKind::NoProperty { base: (base.span, sort), known })
    }

    /// A kind's fields, for a message.
    pub fn field_names(&self, kind: KindId) -> Vec<&'a str> {
        let wanted = if self.is_listing() { usize::MAX } else { 0 };
        self.pieces[kind.0].fields.iter().take(wanted).map(|field| field.name.text).collect()
    }
}
