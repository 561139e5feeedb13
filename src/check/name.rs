//! Resolves a name: first among the locals, then the declarations, then what is built in.

use super::builtin::{self, BuiltIn};
use super::checker::{Checker, Progress, VarType};
use super::declare::{Kinded, Meaning, sorted};
use super::place::Place;
use super::problem::{Forbidden, Lead, Problem, ProblemKind, Role, Thing};
use super::value::{Operand, Value, constant, constants, list_of, node};
use super::{Checked, Reported};
use crate::diagnostic::{Span, nearest};
use crate::ir::{Expr, ExprKind, Scalar, Type, VarId};
use crate::syntax::ast::{self, Argument, Name};

/// An unknown name is one mistake however often it is used. This many further uses are shown.
const OTHER_USES: usize = 3;

impl<'a> Checker<'a> {
    /// The value of a bare name.
    pub fn named(&mut self, name: Name<'a>) -> Checked<Value> {
        self.note_use(name);
        let span = name.span;
        if let Some(value) = self.frame.scope.get(name.text) {
            return Ok(match value.clone()? {
                Value::Operand(operand) => {
                    Value::Operand(Operand { expr: Expr { span, ..operand.expr }, span, ..operand })
                }
                text => text,
            });
        }
        let Some(meaning) = self.global(name.text) else {
            return self.built_in_value(name).unwrap_or_else(|| self.unknown(name, Role::Value));
        };
        let expr = match meaning {
            Meaning::Tile(_) | Meaning::Piece(_) | Meaning::Group(_) => self.members_now(name)?,
            Meaning::Enum(id) => {
                let count = self.rules.enums[id.0].values.len();
                self.grow(count, span)?;
                constants((0..).take(count).map(|place| Scalar(place, 0)), Type::Enum(id), span)
            }
            Meaning::Member(id, place) => constant(Scalar(place, 0), Type::Enum(id), span),
            Meaning::Param(param) => {
                let param = self.param(param, name)?;
                self.param_value(param, span)
            }
            Meaning::Var(var) => {
                let entry = self.entry(var, name, &[], span)?;
                self.read(entry)
            }
            Meaning::Def(def) => return self.inline_def(def, name, &[], span),
            Meaning::Objective(place) => self.total(place, span)?,
            Meaning::Unclear => return Err(Reported),
        };
        Ok(expr.into())
    }

    pub fn call(
        &mut self,
        name: Name<'a>,
        arguments: &'a [Argument<'a>],
        span: Span,
    ) -> Checked<Value> {
        self.note_use(name);
        if !self.is_declared(name.text) {
            if let Some(result) = self.built_in_call(name, arguments, span) {
                return result.map(Value::from);
            }
        } else if self.frame.scope.get(name.text).is_none()
            && let Some(Meaning::Def(def)) = self.global(name.text)
        {
            return self.inline_def(def, name, arguments, span);
        }
        self.declared(name, Role::Function)?;
        self.wrong_role(name, Role::Function)
    }

    /// What a kind or group gives as a value.
    fn members_now(&mut self, name: Name<'a>) -> Checked<Expr> {
        self.allow(Forbidden::Board, name.span)?;
        let single = match self.global(name.text) {
            Some(Meaning::Piece(kind)) if self.rules.kinds[kind.0].single => Some(kind),
            _ => None,
        };
        let (kind, ty) = match (self.kinded(name, Role::Value)?, single) {
            (Kinded::Tiles(tiles), _) => (ExprKind::Tiles(tiles), list_of(Type::Cell)),
            (Kinded::Pieces(kinds), Some(kind)) => (ExprKind::Single(kind), Type::Piece(kinds)),
            (Kinded::Pieces(kinds), None) => {
                (ExprKind::Pieces(kinds.clone()), list_of(Type::Piece(kinds)))
            }
        };
        Ok(node(kind, ty, name.span))
    }

    /// Checks an expression as a var with its indexes, if that is what it is.
    pub fn var_entry(&mut self, expr: &'a ast::Expr<'a>) -> Option<Checked<Place>> {
        let (mut base, mut indexes) = (expr, Vec::new());
        while let ast::ExprKind::Index(inner, index) = &base.kind {
            indexes.push(&**index);
            base = inner;
        }
        indexes.reverse();
        let ast::ExprKind::Name(name) = base.kind else { return None };
        self.note_use(name);
        match (self.frame.scope.get(name.text).is_some(), self.global(name.text)?) {
            // The further indexes are those of a stored list's members.
            (false, Meaning::Var(var))
                if indexes.len() > self.vars[var.0].indexes.len()
                    && self
                        .var_types
                        .get(var.0)
                        .is_some_and(|ty| !matches!(ty, Ok(VarType { list: None, .. }))) =>
            {
                None
            }
            (false, Meaning::Var(var)) => Some(self.entry(var, name, &indexes, expr.span)),
            (false, Meaning::Unclear) => Some(Err(Reported)),
            _ => None,
        }
    }

    fn entry(
        &mut self,
        var: VarId,
        name: Name<'a>,
        indexes: &[&'a ast::Expr<'a>],
        span: Span,
    ) -> Checked<Place> {
        self.allow(Forbidden::Var, name.span)?;
        let declared = self.vars[var.0];
        if indexes.len() != declared.indexes.len() {
            let (wanted, name) = (declared.indexes.len(), declared.name);
            return self.fail(span, ProblemKind::IndexCount { name, wanted, found: indexes.len() });
        }
        let VarType { indexes: index_types, ty, list } = self.var_types[var.0].clone()?;
        let indexes = indexes.iter().zip(&index_types);
        let indexes = self.each(indexes, |checker, (index, ty)| checker.typed(index, ty))?;
        Ok(Place::of(ExprKind::Var(var, indexes), ty, list, span))
    }

    /// Whether a local or a declaration has this name, and so hides anything built in.
    pub fn is_declared(&self, name: &str) -> bool {
        self.frame.scope.get(name).is_some() || self.globals.contains_key(name)
    }

    /// The meaning of a name that must be declared at the top of the spec.
    pub fn declared(&mut self, name: Name<'a>, role: Role) -> Checked<Meaning> {
        self.note_use(name);
        if let Some(value) = self.frame.scope.get(name.text) {
            if value.is_err() && self.doubtful.contains(name.text) {
                return Err(Reported);
            }
            return self.wrong_role(name, role);
        }
        match self.global(name.text) {
            Some(Meaning::Unclear) => Err(Reported),
            Some(meaning) => Ok(meaning),
            None => self.unknown(name, role),
        }
    }

    /// Reports a name that stands for the wrong sort of thing.
    pub fn wrong_role<T>(&mut self, name: Name<'a>, role: Role) -> Checked<T> {
        let Some((found, declared)) = self.thing(name.text) else { return Err(Reported) };
        let hides = declared.is_some()
            && role == Role::Function
            && builtin::find(name.text, BuiltIn::is_function).is_some();
        self.fail(name.span, ProblemKind::WrongRole { role, found, declared, hides })
    }

    /// Reports a name that has no meaning in its place.
    pub fn unknown<T>(&mut self, name: Name<'a>, role: Role) -> Checked<T> {
        if self.doubtful.contains(name.text) {
            return Err(Reported);
        }
        if self.thing(name.text).is_some() {
            return self.wrong_role(name, role);
        }
        if let Some(&index) = self.unknown_names.get(&(name.text, role))
            && let Some(Problem { kind: ProblemKind::Unknown { again, .. }, span, .. }) =
                self.problems.get_mut(index)
        {
            if again.len() < OTHER_USES && *span != name.span && !again.contains(&name.span) {
                again.push(name.span);
            }
            return Err(Reported);
        }
        self.unknown_names.insert((name.text, role), self.problems.len());
        let lead = if self.is_listing() { self.lead(name.text, role) } else { Lead::None };
        self.fail(name.span, ProblemKind::Unknown { role, lead, again: Vec::new() })
    }

    /// What an unknown name may have been meant for.
    fn lead(&self, name: &str, role: Role) -> Lead<'a> {
        let has_field =
            |piece: &&&ast::PieceDecl| piece.fields.iter().any(|field| field.name.text == name);
        if let (Role::Value | Role::Target, Some(owner)) =
            (role, self.pieces.iter().find(has_field))
        {
            return Lead::FieldOf(owner.name.text);
        }
        if let Some(nearest) = nearest(name, self.candidates(role)) {
            return Lead::Nearest(nearest);
        }
        match sorted(self.frame.scope.names().collect()) {
            locals if role == Role::Value && !locals.is_empty() => Lead::Locals(locals),
            _ => Lead::None,
        }
    }

    /// What a name stands for, in words, and where it is declared.
    fn thing(&self, name: &str) -> Option<(Thing, Option<Span>)> {
        if let Some(value) = self.frame.scope.get(name) {
            return Some((
                Thing::Local,
                value.as_ref().ok().map(|value| match value {
                    Value::Operand(Operand { span, .. }) | Value::Text(_, span) => *span,
                }),
            ));
        }
        if let Some(global) = self.globals.get(name) {
            return Some((self.declared_thing(global.meaning)?, Some(global.span)));
        }
        if let Some(&rule) = self.routine_names.get(name) {
            return Some((Thing::Rule, Some(self.routines[rule].0.name.span)));
        }
        let function = builtin::find(name, BuiltIn::is_function).map(|_| Thing::Function);
        let value = builtin::find(name, |built_in| built_in.is_value() && built_in.only.is_none());
        Some((function.or(value.map(|_| Thing::BuiltIn))?, None))
    }

    pub fn declared_thing(&self, meaning: Meaning) -> Option<Thing> {
        Some(match meaning {
            Meaning::Tile(_) => Thing::Tile,
            Meaning::Piece(kind) if self.rules.kinds[kind.0].single => Thing::Piece,
            Meaning::Piece(_) => Thing::Pieces,
            Meaning::Group(group) => match self.groups[group].2 {
                Progress::Done(Ok(Kinded::Tiles(_))) => Thing::TileGroup,
                _ => Thing::Group,
            },
            Meaning::Enum(_) => Thing::Enum,
            Meaning::Member(..) => Thing::Member,
            Meaning::Param(_) => Thing::Param,
            Meaning::Var(_) => Thing::Var,
            Meaning::Def(_) => Thing::Def,
            Meaning::Objective(_) => Thing::Objective,
            Meaning::Unclear => return None,
        })
    }

    /// The names that could stand in a role.
    fn candidates(&self, role: Role) -> Vec<&'a str> {
        use Meaning::{Def, Group, Param, Piece, Tile, Var};
        let fits = |meaning| match role {
            Role::Value => true,
            Role::Function => matches!(meaning, Def(_)),
            Role::Rule => false,
            Role::Kinds => matches!(meaning, Tile(_) | Piece(_) | Group(_)),
            Role::Kind => matches!(meaning, Tile(_) | Piece(_)),
            Role::PieceKinds => matches!(meaning, Piece(_) | Group(_)),
            Role::Addable => matches!(meaning, Piece(_)),
            Role::Tile => matches!(meaning, Tile(_)),
            Role::Setting | Role::InputItem => matches!(meaning, Param(_)),
            Role::Target => matches!(meaning, Var(_)),
        };
        let globals = self.globals.iter().filter(|(_, global)| fits(global.meaning));
        let mut names: Vec<_> = globals.map(|(name, _)| *name).collect();
        match role {
            Role::Value => {
                let context = self.frame.scope.context;
                let built_in = builtin::names(|each| each.is_value() && each.exists_in(context));
                names.extend(built_in.chain(["true", "false"]));
                names.extend(self.frame.scope.names());
            }
            Role::Function => names.extend(builtin::names(BuiltIn::is_function)),
            Role::Rule => names.extend(self.routine_names.keys()),
            Role::Setting => names.extend(["rows", "cols"]),
            Role::InputItem => names.extend(["rows", "cols", "size", "grid", "cases"]),
            _ => {}
        }
        names
    }
}
