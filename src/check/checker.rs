//! The checker's state, and how it records problems and keeps within its limits.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::stored::StoredList;

use super::declare::{Global, Kinded};
use super::index::Index;
use super::objective::Objective;
use super::output::OpenLine;
use super::problem::{Limit, Problem, ProblemKind, Role, Warning};
use super::scope::{Frame, Time};
use super::{Checked, MAX_DEPTH, MAX_PROBLEMS, MAX_SIZE, Reported};
use crate::diagnostic::Span;
use crate::ir::{FieldId, KindId, ParamId, Rules, SelectionId, Type};
use crate::syntax::ast::{self, Decl, Name};
use crate::syntax::with_stack;

#[derive(Default)]
pub struct Checker<'a> {
    pub decls: &'a [Decl<'a>],
    /// Whether the spec is free of syntax errors, so that nothing in it went unread.
    pub is_whole: bool,
    pub rules: Rules,
    pub problems: Vec<Problem<'a>>,
    /// They are shown only if there is no error, since most could be the effect of one.
    pub warnings: Vec<(Span, Warning)>,
    /// Where problems lie. A def is checked at each use, but its mistakes are reported once.
    reported: HashSet<Span>,

    pub globals: HashMap<&'a str, Global>,
    /// The words of lines with syntax errors. None of them is reported as unknown.
    pub doubtful: HashSet<&'a str>,
    /// For each name that is not known in some role, which problem says so.
    pub unknown_names: HashMap<(&'a str, Role), usize>,
    pub enum_names: Vec<&'a str>,
    pub pieces: Vec<&'a ast::PieceDecl<'a>>,
    pub groups: Vec<(Name<'a>, &'a [Name<'a>], Progress<Kinded>)>,
    pub params: Vec<(Name<'a>, &'a ast::Expr<'a>, Progress<ParamId>)>,
    pub vars: Vec<&'a ast::Var<'a>>,
    pub var_types: Vec<Checked<VarType>>,
    /// How many ids fields have taken.
    pub field_ids: usize,
    pub fields: HashMap<(KindId, &'a str), FieldInfo>,
    pub defs: Vec<(&'a ast::Routine<'a, ast::Expr<'a>>, Progress<()>)>,
    pub routines: Vec<(&'a ast::Routine<'a, ast::Block<'a>>, Progress<()>)>,
    /// The rules that are being inlined, outermost first.
    pub open_rules: Vec<usize>,
    /// Rules have names of their own, apart from those of values.
    pub routine_names: HashMap<&'a str, usize>,

    /// Whether anything reads the `.value` of a cell.
    pub reads_tile_values: bool,

    pub objectives: Vec<Objective<'a>>,
    pub open_line: Option<OpenLine>,
    pub index: Option<Box<Index>>,
    pub frame: Frame<'a>,
    selections: usize,
    depth: usize,
    size: usize,
    /// Set once a limit is passed. From then on every check fails at once, in silence.
    gave_up: bool,
}

/// How far the checker is with a declaration that others may need first.
#[derive(Clone)]
pub enum Progress<T> {
    Waiting,
    /// To need it now is to need it within itself.
    Busy,
    Done(Checked<T>),
}

#[derive(Clone)]
pub struct VarType {
    pub indexes: Vec<Type>,
    pub ty: Type,
    pub list: Option<Rc<StoredList>>,
}

pub struct FieldInfo {
    pub list: Option<Rc<StoredList>>,
    pub id: FieldId,
    /// Its place among its kind's fields.
    pub index: usize,
    pub ty: Checked<Type>,
    pub used: bool,
}

impl<'a> Checker<'a> {
    pub fn new(decls: &'a [Decl<'a>], is_whole: bool, doubtful: HashSet<&'a str>) -> Self {
        Self { decls, is_whole, doubtful, ..Self::default() }
    }

    pub fn report(&mut self, span: Span, kind: ProblemKind<'a>) -> Reported {
        if !self.gave_up && self.reported.insert(span) {
            let call = self.frame.call.filter(|_| kind.depends_on_use());
            self.problems.push(Problem { kind, span, call });
        }
        Reported
    }

    pub fn fail<T>(&mut self, span: Span, kind: ProblemKind<'a>) -> Checked<T> {
        Err(self.report(span, kind))
    }

    /// Whether a problem found now may well be listed, and so is worth the search for a suggestion.
    pub fn is_listing(&self) -> bool {
        self.problems.len() < 4 * MAX_PROBLEMS
    }

    /// Checks something that lies this many levels further down in the IR.
    pub fn deeper<T>(
        &mut self,
        levels: usize,
        span: Span,
        check: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        self.grow(1, span)?;
        if self.depth + levels > MAX_DEPTH {
            return self.give_up(span, Limit::Depth);
        }
        self.depth += levels;
        let checked = with_stack(|| check(self));
        self.depth -= levels;
        let is_explained =
            !self.problems.is_empty() || !self.is_whole || self.frame.time == Time::Never;
        debug_assert!(checked.is_ok() || is_explained, "nothing that runs is dropped in silence");
        checked
    }

    /// Counts more nodes towards the size of the IR.
    pub fn grow(&mut self, nodes: usize, span: Span) -> Checked<()> {
        self.size += nodes;
        if self.gave_up || self.size > MAX_SIZE { self.give_up(span, Limit::Size) } else { Ok(()) }
    }

    /// Counts a copied list of kinds, or a copied text, which is far smaller than a node a member.
    pub fn grow_by_copy(&mut self, length: usize, span: Span) -> Checked<()> {
        self.grow(length / 16, span)
    }

    pub fn give_up<T>(&mut self, span: Span, limit: Limit) -> Checked<T> {
        let span = self.frame.call.take().map_or(span, |call| call.span);
        self.reported.remove(&span);
        self.report(span, ProblemKind::TooMuch(limit));
        self.gave_up = true;
        Err(Reported)
    }

    pub fn next_selection(&mut self) -> SelectionId {
        self.selections += 1;
        SelectionId(self.selections - 1)
    }

    /// Checks every item, also those after one that fails.
    pub fn each<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut check: impl FnMut(&mut Self, I) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        let checked: Vec<_> = items.into_iter().map(|item| check(self, item)).collect();
        checked.into_iter().collect()
    }

    /// Checks an item if there is one.
    pub fn maybe<I, T>(
        &mut self,
        item: Option<I>,
        check: impl FnOnce(&mut Self, I) -> Checked<T>,
    ) -> Checked<Option<T>> {
        item.map(|item| check(self, item)).transpose()
    }

    /// Reports each name that repeats an earlier one.
    pub fn distinct(&mut self, names: impl IntoIterator<Item = Name<'a>>) {
        let mut seen = HashMap::default();
        for name in names {
            let first = *seen.entry(name.text).or_insert(name.span);
            if first != name.span {
                self.report(name.span, ProblemKind::Twice { name: name.text, first });
            }
        }
    }
}
