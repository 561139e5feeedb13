//! Checks what follows a dot: a field, or a built-in property.

use super::checker::Checker;
use super::problem::{Forbidden, ProblemKind, Sort};
use super::value::{Operand, Value, list_of, node, unary};
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{Expr, ExprKind, KindId, Text, Type, Unary};
use crate::syntax::ast::{self, Name};

impl<'a> Checker<'a> {
    pub fn property(
        &mut self,
        base: &'a ast::Expr<'a>,
        name: Name<'a>,
        span: Span,
    ) -> Checked<Value> {
        let base = self.operand(base)?;
        if let Type::Piece(kinds) = base.ty()
            && kinds.iter().any(|&kind| self.fields.contains_key(&(kind, name.text)))
        {
            return self.field(base, name, span).map(Value::from);
        }
        let ty = if base.is_footprint { &Type::Cell } else { base.ty() };
        let (operator, gives) = match (ty, name.text) {
            (Type::Vector, "letter") => return Ok(Value::Text(Text::Letter(base.expr), span)),
            (Type::Vector, "capital") => return Ok(Value::Text(Text::Capital(base.expr), span)),
            (Type::Vector, "cw") => (Unary::Cw, Type::Vector),
            (Type::Vector, "ccw") => (Unary::Ccw, Type::Vector),
            (Type::Vector | Type::Cell | Type::Piece(_), "row") => (Unary::Row, Type::Number),
            (Type::Vector | Type::Cell | Type::Piece(_), "col") => (Unary::Col, Type::Number),
            (Type::Cell, "value") => {
                self.allow(Forbidden::Board, span)?;
                self.reads_tile_values = true;
                (Unary::TileValue, Type::Number)
            }
            (Type::Piece(kinds), "value") if self.has_one_value(kinds) => {
                return self.fail(span, ProblemKind::OnlyOneValue { piece: base.span });
            }
            (Type::Piece(_), "value") => (Unary::PieceValue, Type::Number),
            (Type::Piece(_), "cell") => (Unary::Cell, Type::Cell),
            (Type::Piece(_), "cells") => (Unary::Cells, list_of(Type::Cell)),
            (Type::Piece(_), "width") => (Unary::Width, Type::Number),
            (Type::Piece(_), "height") => (Unary::Height, Type::Number),
            _ => return self.no_property(&base, name),
        };
        let takes_cell = matches!(operator, Unary::Row | Unary::Col | Unary::TileValue);
        let base = if takes_cell { self.one(base) } else { base };
        Ok(unary(operator, base.expr, gives, span).into())
    }

    fn has_one_value(&self, kinds: &[KindId]) -> bool {
        let mut values = kinds.iter().flat_map(|kind| &self.rules.kinds[kind.0].values);
        let first = values.next();
        // A `glyph` with a syntax error may have been meant to give another value.
        values.all(|value| Some(value) == first) && !self.doubtful.contains("value")
    }

    fn field(&mut self, piece: Operand, name: Name<'a>, span: Span) -> Checked<Expr> {
        self.allow(Forbidden::Field, span)?;
        let mut shared = None;
        for &kind in piece.ty().kinds() {
            let owner = self.pieces[kind.0].name;
            let Some(field) = self.fields.get_mut(&(kind, name.text)) else {
                return self.fail(name.span, ProblemKind::FieldNotShared { lacking: owner });
            };
            field.used = true;
            let (id, ty) = (field.id, field.ty.clone()?);
            let (_, first_type, first) = shared.get_or_insert((id, ty.clone(), owner));
            if *first_type != ty {
                let owners = [(*first, self.sort(first_type)), (owner, self.sort(&ty))];
                return self.fail(name.span, ProblemKind::FieldTypesDiffer { owners });
            }
        }
        let (id, ty, _) = shared.ok_or(Reported)?;
        Ok(node(ExprKind::Field(Box::new(piece.expr), id), ty, span))
    }

    fn no_property<T>(&mut self, base: &Operand, name: Name<'a>) -> Checked<T> {
        let sort = self.sort_of(base);
        let mut known = match sort {
            Sort::Vector => vec!["row", "col", "cw", "ccw", "letter", "capital"],
            Sort::Cell | Sort::Footprint => vec!["row", "col", "value"],
            Sort::Piece => vec!["cell", "cells", "row", "col", "width", "height", "value"],
            _ => Vec::new(),
        };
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
