//! Checks the declarations that say where levels come from and how answers are printed.

use super::Checked;
use super::checker::Checker;
use super::declare::Meaning;
use super::problem::{Misuse, ProblemKind, Role};
use crate::diagnostic::Span;
use crate::ir::{Datum, Expect, Expr, ExprKind, Lattice, LevelDecl, ParamId, Type};
use crate::syntax::ast::{self, DeclKind, Name};

impl<'a> Checker<'a> {
    pub fn judge(&mut self) {
        for decl in self.decls {
            match &decl.kind {
                DeclKind::Input { items, until } => {
                    self.rules.input = self.input(items, until.as_ref(), decl.span).ok();
                }
                DeclKind::Output { solved, unsolved, between } => {
                    self.rules.output = self.output(solved, unsolved.as_ref(), between).ok();
                }
                DeclKind::Level(level) => {
                    let level = self.level(level, decl.span);
                    self.rules.levels.extend(level);
                }
                _ => {}
            }
        }
    }

    /// The param with this name, if there is one. It hides a built-in word.
    pub fn as_param(&mut self, name: Name<'a>) -> Checked<Option<ParamId>> {
        match self.globals.get(name.text).map(|global| global.meaning) {
            Some(Meaning::Param(param)) => {
                self.note_use(name);
                self.param(param, name).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn level(&mut self, level: &'a ast::Level<'a>, span: Span) -> Checked<LevelDecl> {
        let mut checked = LevelDecl {
            span,
            name: level.name.clone(),
            rows: None,
            cols: None,
            layers: None,
            data: Vec::new(),
            goal: level.goal,
            params: Vec::new(),
            expect: None,
            expected_output: None,
            picture: level.picture,
        };
        match &level.expect {
            Some(ast::Expect::Cost(cost)) => checked.expect = Some(Expect::Cost(*cost)),
            Some(ast::Expect::Unsolvable) => checked.expect = Some(Expect::Unsolvable),
            Some(ast::Expect::Output(text)) => checked.expected_output = Some(text.clone()),
            None => {}
        }
        let has_output = |decl: &ast::Decl| matches!(decl.kind, DeclKind::Output { .. });
        if checked.expected_output.is_some() && self.is_whole && !self.decls.iter().any(has_output)
        {
            return self.fail(span, ProblemKind::Misuse(Misuse::NoOutput));
        }
        self.distinct(level.settings.iter().map(|(name, _)| *name));
        self.each(&level.settings, |checker, (name, value)| {
            let param = checker.as_param(*name)?;
            let ty = param
                .map_or(Type::Number, |param| checker.rules.params[param.0].default.ty.clone());
            let given = checker.set_up("a level's param", |checker| checker.typed(value, &ty))?;
            let Some(datum) = datum(&given) else {
                return checker.fail(value.span, ProblemKind::Misuse(Misuse::NotADatum));
            };
            let number = given.constant().filter(|_| ty == Type::Number).map(|number| number.0);
            match (param, number, name.text) {
                (Some(param), Some(number), _) => checked.params.push((param, number)),
                (Some(param), None, _) => checked.data.push((param, datum)),
                (None, _, "rows") => checked.rows = number,
                (None, _, "cols") => checked.cols = number,
                (None, _, "layers") if checker.rules.lattice == Lattice::Layers => {
                    checked.layers = number
                }
                (None, ..) => return checker.unknown(*name, Role::Setting),
            }
            Ok(())
        })?;
        Ok(checked)
    }
}

fn datum(expr: &Expr) -> Option<Datum> {
    match &expr.kind {
        ExprKind::List(members) => {
            members.iter().map(datum).collect::<Option<_>>().map(Datum::Many)
        }
        _ => expr.constant().map(Datum::One),
    }
}
