//! What the checker learns of names and types, for an editor. Solving keeps none of it.

use std::collections::BTreeSet;

use super::Checked;
use super::builtin::BuiltIn;
use super::checker::Checker;
use super::declare::Meaning;
use super::problem::Thing;
use super::value::Value;
use crate::diagnostic::Span;
use crate::ir::{KindId, Type};
use crate::syntax::ast::{DeclKind, Name};

/// A def or rule is checked at each use, so one span in it may have several types or targets.
#[derive(Default)]
pub struct Index {
    /// Each declared name, with what it is in words.
    pub declarations: BTreeSet<(Span, String)>,
    /// Each use of a name, with its declaration.
    pub references: BTreeSet<(Span, Span)>,
    /// Each use of a built-in, with its signatures and help.
    pub built_ins: BTreeSet<(Span, String)>,
    /// Expressions and declared names, with their types in words.
    pub types: BTreeSet<(Span, String)>,
    pub comments: Vec<Span>,
}

impl<'a> Checker<'a> {
    /// Notes the use of a local or a declared name, if this is one.
    pub fn note_use(&mut self, name: Name<'a>) {
        if self.index.is_some() {
            let global = self.globals.get(name.text).map(|global| global.span);
            if let Some(declared) = self.frame.scope.declaration(name.text).or(global) {
                self.note_reference(name, declared);
            }
        }
    }

    pub fn note_reference(&mut self, name: Name<'a>, declared: Span) {
        if let Some(index) = &mut self.index {
            index.references.insert((name.span, declared));
        }
    }

    pub fn note_built_in(&mut self, name: Name<'a>, built_in: &BuiltIn) {
        if let Some(index) = &mut self.index {
            let signatures = built_in.signatures().join("\n");
            index.built_ins.insert((name.span, format!("{signatures}\n\n{}", built_in.help)));
        }
    }

    pub fn note_local(&mut self, name: Name<'a>, value: &Checked<Value>) {
        self.note_declaration(name.span, Thing::Local);
        value.iter().for_each(|value| self.note_value(name.span, value));
    }

    pub fn note_value(&mut self, span: Span, value: &Value) {
        if let Value::Operand(operand) = value {
            self.note_type(span, operand.ty());
        }
    }

    fn note_type(&mut self, span: Span, ty: &Type) {
        if let Some(mut index) = self.index.take() {
            index.types.insert((span, self.sort(ty).to_string()));
            self.index = Some(index);
        }
    }

    fn note_declaration(&mut self, span: Span, what: impl ToString) {
        if let Some(index) = &mut self.index {
            index.declarations.insert((span, what.to_string()));
        }
    }

    /// Adds the names that are declared outside blocks, once all has been checked.
    pub fn finish_index(&mut self) -> Option<Box<Index>> {
        self.index.as_ref()?;
        for global in std::mem::take(&mut self.globals).into_values() {
            match self.declared_thing(global.meaning) {
                Some(thing) => self.note_declaration(global.span, thing),
                None => self.note_declaration(global.span, "declared twice"),
            }
            if let Meaning::Var(var) = global.meaning
                && let Ok(var) = self.var_types[var.0].clone()
            {
                self.note_type(global.span, &var.ty);
            }
        }
        for ((KindId(kind), _), field) in std::mem::take(&mut self.fields) {
            let span = self.pieces[kind].fields[field.index].name.span;
            self.note_declaration(span, Thing::Field);
            field.ty.iter().for_each(|ty| self.note_type(span, ty));
        }
        for decl in self.decls {
            match &decl.kind {
                DeclKind::Rule(rule) => self.note_declaration(rule.name.span, Thing::Rule),
                DeclKind::Move(play) => self.note_declaration(play.name.span, "a move"),
                _ => {}
            }
        }
        self.index.take()
    }
}
