//! Checks the statements that add and remove pieces, and change the ground.

use super::Checked;
use super::checker::Checker;
use super::declare::Meaning;
use super::inline::Lets;
use super::legend::hides_value;
use super::problem::{ProblemKind, Role};
use crate::ir::{Field, Node, StmtKind, Type};
use crate::syntax::ast::{self, Name};

impl<'a> Checker<'a> {
    pub fn add(
        &mut self,
        made: &'a ast::Made<'a>,
        at: Option<&'a ast::Expr<'a>>,
    ) -> Checked<StmtKind> {
        let at = self.maybe(at, |checker, at| checker.typed(at, &Type::Cell));
        let kind = match self.declared(made.kind, Role::Addable)? {
            Meaning::Piece(kind) if !self.rules.kinds[kind.0].single => kind,
            _ => return self.wrong_role(made.kind, Role::Addable),
        };
        let declared = self.pieces[kind.0];
        self.distinct(made.givens.iter().map(|(name, _)| *name));
        let is_value = |(name, _): &&(Name, _)| name.text == "value" && !hides_value(declared);
        let value = self
            .maybe(made.givens.iter().find(is_value), |checker, (_, value)| checker.number(value));
        let fields = self.given_fields(
            kind,
            made.givens.iter().filter(|given| !is_value(given)),
            made.kind.span,
        )?;
        // A default is worked out beforehand, for the kind's first value.
        let needs_value = |field: &Field| {
            field.first.iter().any(|first| Node::Expr(first).reads_local(Field::VALUE))
        };
        let mut all = self.rules.kinds[kind.0].fields.iter().zip(&fields).zip(&declared.fields);
        if let (Ok(Some(_)), Some((_, field))) =
            (&value, all.find(|((field, given), _)| given.is_none() && needs_value(field)))
        {
            return self.fail(made.kind.span, ProblemKind::FieldNotGiven { field: field.name });
        }
        Ok(StmtKind::Add { kind, value: value?, fields, at: at? })
    }

    pub fn remove(&mut self, pieces: &'a ast::Expr<'a>) -> Checked<StmtKind> {
        let pieces = self.operand(pieces)?;
        self.as_pieces(pieces).map(StmtKind::Remove)
    }

    pub fn set(
        &mut self,
        cells: &'a ast::Expr<'a>,
        tile: Name<'a>,
        value: Option<&'a ast::Expr<'a>>,
        lets: &mut Lets,
    ) -> Checked<StmtKind> {
        let cells = self.operand(cells).and_then(|cells| match cells.is_list() {
            true => self.as_cells(cells),
            false => self.coerce(cells, &Type::Cell),
        });
        let value = self.maybe(value, Self::number);
        let Meaning::Tile(tile) = self.declared(tile, Role::Tile)? else {
            return self.wrong_role(tile, Role::Tile);
        };
        let (cells, value) = (cells?, value?);
        if !cells.ty.is_list() {
            return Ok(StmtKind::SetTile { cell: cells, tile, value });
        }
        let value = value.map(|value| self.named_in(value, lets));
        Ok(self
            .looped(cells, |_, cell| vec![StmtKind::SetTile { cell: cell.clone(), tile, value }]))
    }
}
