//! Inlines defs and rules. Arguments are passed by value, and the body is checked anew, with their
//! types, at each use.

use super::build::block_of;
use super::checker::{Checker, Progress};
use super::problem::{Misuse, ProblemKind, Role};
use super::scope::{Context, Frame, Scope, Time};
use super::value::{Operand, Value, node};
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{Block, Expr, ExprKind, Local, StmtKind, Text, Type};
use crate::syntax::ast::{self, Argument, DeclKind, Name, Routine};

/// Slots, each with what is stored in it before the body runs.
pub type Lets = Vec<(Local, Expr)>;

/// The fault that stands for a call past a rule's `up to`.
fn too_deep(rule: Name, most: i64, span: Span) -> Block {
    let words = [
        format!("more than {most} calls of `{}` are under way at once", rule.text),
        "raise the rule's `up to`, or count the calls in an argument and `require` it to be small"
            .to_owned(),
    ];
    block_of(vec![StmtKind::Require(node(ExprKind::Trap(Box::new(words)), Type::Bool, span))], span)
}

impl<'a> Checker<'a> {
    pub fn inline_def(
        &mut self,
        index: usize,
        name: Name<'a>,
        arguments: &'a [Argument<'a>],
        span: Span,
    ) -> Checked<Value> {
        let def = self.defs[index].0;
        let (lets, body) = self.deeper(arguments.len(), span, |checker| {
            checker.inline(
                def,
                (name, arguments, span),
                |checker| &mut checker.defs[index].1,
                |checker| checker.value(&def.body),
            )
        })?;
        self.grow(lets.len(), span)?;
        Ok(lets.into_iter().rev().fold(body, |body, (local, value)| match body {
            Value::Text(text, _) => Value::Text(Text::Let(local, value, Box::new(text)), span),
            Value::Operand(Operand { expr, is_footprint, .. }) => {
                let ty = expr.ty.clone();
                let expr = node(ExprKind::Let(local, Box::new(value), Box::new(expr)), ty, span);
                Value::Operand(Operand { expr, span, is_footprint })
            }
        }))
    }

    pub fn inline_rule(
        &mut self,
        name: Name<'a>,
        arguments: &'a [Argument<'a>],
        span: Span,
    ) -> Checked<(Lets, Block)> {
        let Some(&index) = self.routine_names.get(name.text) else {
            return self.unknown(name, Role::Rule);
        };
        let rule = self.routines[index].0;
        self.note_reference(name, rule.name.span);
        let most = self.maybe(rule.up_to.as_ref(), |checker, most| match most.kind {
            ast::ExprKind::Number(most @ 1..) => Ok(most),
            _ => checker.fail(most.span, ProblemKind::Misuse(Misuse::DepthOfCalls)),
        })?;
        let open = self.open_rules.iter().filter(|&&open| open == index).count() as i64;
        self.inline(
            rule,
            (name, arguments, span),
            |checker| &mut checker.routines[index].1,
            |checker| {
                if Some(open) == most {
                    return Ok(too_deep(name, open, span));
                }
                checker.open_rules.push(index);
                let body = checker.block(&rule.body);
                checker.open_rules.pop();
                Ok(body)
            },
        )
    }

    fn inline<Body, T>(
        &mut self,
        routine: &'a Routine<'a, Body>,
        (name, arguments, span): (Name<'a>, &'a [Argument<'a>], Span),
        progress: impl Fn(&mut Self) -> &mut Progress<()>,
        check_body: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<(Lets, T)> {
        if arguments.len() != routine.parameters.len() {
            let (declared, parameters) = (routine.name, routine.parameters.as_slice());
            let found = arguments.len();
            return self.fail(span, ProblemKind::ArgumentCount { declared, parameters, found });
        }
        self.scoped(|checker| {
            let (mut lets, mut scope, mut is_sound) = (Lets::new(), Scope::default(), true);
            for (parameter, argument) in routine.parameters.iter().zip(arguments) {
                let value = checker.passed(argument, &mut lets);
                is_sound &= value.is_ok();
                checker.note_local(*parameter, &value);
                scope.bind(*parameter, value.map(|value| value.written_at(parameter.span)));
            }
            let is_run = checker.frame.time != Time::Never;
            match progress(checker) {
                Progress::Busy if routine.up_to.is_none() => {
                    return checker.fail(name.span, ProblemKind::Recursive);
                }
                // What is never run is only searched for mistakes, and once is enough for that.
                Progress::Busy | Progress::Done(_) if !is_run || !is_sound => return Err(Reported),
                progress => *progress = Progress::Busy,
            }
            let (caller, call) =
                (std::mem::replace(&mut checker.frame.scope, scope), checker.frame.call);
            checker.frame.call = call.or(Some(name));
            let body = check_body(checker);
            (checker.frame.scope, checker.frame.call) = (caller, call);
            *progress(checker) = Progress::Done(Ok(()));
            Ok((lets, body?))
        })
    }

    /// What a parameter stands for.
    fn passed(&mut self, argument: &'a Argument<'a>, lets: &mut Lets) -> Checked<Value> {
        let argument = self.plain(argument)?;
        match self.value(argument)? {
            Value::Operand(operand) => Ok(Value::Operand(self.keep(operand, lets))),
            literal @ Value::Text(Text::Literal(_), _) => Ok(literal),
            Value::Text(_, span) => self.fail(span, ProblemKind::TextAsArgument),
        }
    }

    /// Searches for mistakes in what has not been checked because it never runs: unused defs and
    /// rules, and the blocks of broken declarations.
    pub fn leftovers(&mut self) {
        for decl in self.decls {
            let DeclKind::Broken(broken) = &decl.kind else { continue };
            self.apart(Frame::new(Time::Never, Context::Unknown), |checker| checker.broken(broken));
        }
        for index in 0..self.routines.len() {
            let rule = self.routines[index].0;
            self.unused(
                rule,
                |checker| &mut checker.routines[index].1,
                |checker| {
                    checker.block(&rule.body);
                },
            );
        }
        for index in 0..self.defs.len() {
            let def = self.defs[index].0;
            self.unused(
                def,
                |checker| &mut checker.defs[index].1,
                |checker| {
                    let _ = checker.value(&def.body);
                },
            );
        }
    }

    fn unused<Body>(
        &mut self,
        routine: &'a Routine<'a, Body>,
        progress: impl Fn(&mut Self) -> &mut Progress<()>,
        check_body: impl FnOnce(&mut Self),
    ) {
        if !matches!(progress(self), Progress::Waiting) {
            return;
        }
        let mut frame = Frame::new(Time::Never, Context::Elsewhere);
        for parameter in &routine.parameters {
            self.note_local(*parameter, &Err(Reported));
            frame.scope.bind(*parameter, Err(Reported));
        }
        *progress(self) = Progress::Busy;
        self.apart(frame, check_body);
        *progress(self) = Progress::Done(Err(Reported));
    }
}
