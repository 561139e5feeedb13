//! Local names, their slots, and what the surroundings of an expression let it do.

use foldhash::HashMap;

use super::Checked;
use super::checker::Checker;
use super::problem::{Forbidden, ProblemKind};
use super::value::{Operand, Value, node};
use crate::diagnostic::Span;
use crate::ir::{Expr, ExprKind, Local, Type};
use crate::syntax::ast::Name;

/// The state of checking one move, reaction, block or free-standing expression.
#[derive(Default)]
pub struct Frame<'a> {
    pub time: Time,
    pub scope: Scope<'a>,
    /// The first slot that no name in scope has.
    pub next_slot: usize,
    /// The first slot above all that the expression or statement at hand has taken.
    pub used_slots: usize,
    /// The move's arguments that hold one choice for each of some keys, with those keys.
    pub keyed: Vec<(Local, Expr)>,
    /// The `was` that is being checked, if any.
    pub was: Option<Span>,
    /// The outermost use of a def or rule that is being inlined, if any.
    pub call: Option<Name<'a>>,
}

/// When an expression is worked out. This holds for the defs that it uses too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Time {
    #[default]
    Turn,
    /// As a level is set up. The words name what is being worked out.
    SetUp(&'static str),
    /// While a judge's case is read or its answer is printed, with no board at hand.
    Judge(&'static str),
    /// In each of the positions that an output line asks about.
    Question,
    /// Before a board is made.
    Size,
    /// Never: this is a def or rule that nothing uses.
    Never,
}

/// The names that the text at hand can see. A def or rule does not see its caller's.
#[derive(Default)]
pub struct Scope<'a> {
    pub context: Context,
    names: HashMap<&'a str, Binding>,
    /// Each name in the order of binding, with what it hid.
    hidden: Vec<(&'a str, Option<Binding>)>,
}

struct Binding {
    declared: Span,
    value: Checked<Value>,
}

/// What the text at hand is part of, where that brings built-in names with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Context {
    #[default]
    Elsewhere,
    Reaction,
    FieldStart,
    SolvedLine,
    UnsolvedLine,
    Question,
    /// The block of a declaration with a syntax error, which may have been a reaction.
    Unknown,
}

impl Frame<'_> {
    pub fn new(time: Time, context: Context) -> Self {
        let next_slot = match context {
            Context::Elsewhere => 0,
            Context::FieldStart => 1,
            Context::Reaction
            | Context::SolvedLine
            | Context::UnsolvedLine
            | Context::Question
            | Context::Unknown => 3,
        };
        Self { time, scope: Scope { context, ..Scope::default() }, next_slot, ..Self::default() }
    }
}

impl<'a> Scope<'a> {
    pub fn bind(&mut self, name: Name<'a>, value: Checked<Value>) {
        self.hidden.push((
            name.text,
            self.names.insert(name.text, Binding { declared: name.span, value }),
        ));
    }

    pub fn get(&self, name: &str) -> Option<&Checked<Value>> {
        self.names.get(name).map(|binding| &binding.value)
    }

    pub fn declaration(&self, name: &str) -> Option<Span> {
        self.names.get(name).map(|binding| binding.declared)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.names.keys().copied()
    }
}

impl<'a> Checker<'a> {
    /// Names a value to the end of the scope.
    pub fn bind(&mut self, name: Name<'a>, value: Checked<Value>) {
        self.note_local(name, &value);
        self.frame.scope.bind(name, value);
    }

    /// Checks something in a frame of its own.
    pub fn apart<T>(&mut self, frame: Frame<'a>, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, frame);
        let checked = check(self);
        self.frame = outer;
        checked
    }

    /// Checks a set-up expression.
    pub fn set_up<T>(&mut self, what: &'static str, check: impl FnOnce(&mut Self) -> T) -> T {
        self.apart(Frame::new(Time::SetUp(what), Context::Elsewhere), check)
    }

    /// Checks something, and then forgets the names and slots that it took.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (names, next_slot) = (self.frame.scope.hidden.len(), self.frame.next_slot);
        let checked = check(self);
        let scope = &mut self.frame.scope;
        for (name, hidden) in scope.hidden.drain(names..).rev() {
            match hidden {
                Some(value) => scope.names.insert(name, value),
                None => scope.names.remove(name),
            };
        }
        self.frame.next_slot = next_slot;
        checked
    }

    /// Takes a slot to the end of the scope, and gives an expression that reads it.
    pub fn slot(&mut self, ty: Type, span: Span) -> (Local, Expr) {
        let local = Local(self.frame.next_slot);
        self.frame.next_slot += 1;
        self.frame.used_slots = self.frame.used_slots.max(self.frame.next_slot);
        (local, node(ExprKind::Local(local), ty, span))
    }

    /// Makes the slots that are taken next such that nothing checked so far can overwrite them.
    pub fn skip_used_slots(&mut self) {
        self.frame.next_slot = self.frame.next_slot.max(self.frame.used_slots);
    }

    /// Checks something that will hold nothing that was checked before it.
    pub fn afresh<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.frame.used_slots);
        let checked = check(self);
        self.frame.used_slots = self.frame.used_slots.max(outer);
        checked
    }

    /// Something that keeps the value that an operand has now. Unless the operand can never
    /// change, this is a new slot, and `lets` gets what must be stored in it.
    pub fn keep(&mut self, operand: Operand, lets: &mut Vec<(Local, Expr)>) -> Operand {
        use ExprKind::{Const, Data, Local, Param, Single};
        let is_fixed =
            matches!(operand.expr.kind, Const(_) | Local(_) | Param(_) | Data(_) | Single(_));
        if is_fixed || operand.is_empty_list() {
            return operand;
        }
        let (local, expr) = self.slot(operand.expr.ty.clone(), operand.span);
        lets.push((local, operand.expr));
        Operand { expr, ..operand }
    }

    /// Refuses something that does not exist at the time when this expression is worked out.
    pub fn allow(&mut self, thing: Forbidden, span: Span) -> Checked<()> {
        match (self.frame.time, thing) {
            (Time::Turn | Time::Never, _) | (Time::SetUp(_), Forbidden::Board) => Ok(()),
            (Time::Question, _) if thing != Forbidden::Was => Ok(()),
            (time, _) => self.fail(span, ProblemKind::NotNow { thing, time }),
        }
    }
}
