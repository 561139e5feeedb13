//! A spec that is open in an editor. Places are byte offsets in its text as the editor has it.

use std::cell::OnceCell;
use std::io;
use std::ops::Range;
use std::path::Path;

use super::{Edit, Inspection, Location, Saved, apply, format, inspect_used};
use crate::check::catalogue::{Thing, thing_called};
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::puzzle::Puzzle;
use crate::syntax::tokens::{Kind, Rule, Token, tokens};

/// How many of a message's suggestions are tried.
const MAX_FIXES: usize = 4;

/// Gives the bytes of a file that a spec uses.
pub type ReadUsed = fn(&Path) -> io::Result<Vec<u8>>;

/// What is known of one version of the text.
pub struct Document {
    name: String,
    read: ReadUsed,
    pub(super) text: String,
    pub(super) saved: Saved,
    /// They take a parse of their own, which messages need not wait for.
    tokens: OnceCell<Vec<Token>>,
    pub(super) found: Inspection,
}

/// What a word or a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Class {
    Keyword,
    Comment,
    Text,
    Number,
    /// A tile, piece, group or enum.
    Kind,
    EnumValue,
    Param,
    Var,
    Field,
    /// A def, rule, move or built-in function.
    Function,
    /// A built-in value.
    Constant,
    Local,
}

impl Document {
    /// Reads and checks a text, however broken. Messages call it `name`.
    pub fn new(name: &str, text: &str, read: ReadUsed) -> Self {
        // With a zero byte, it might be taken for UTF-16. Another control code is as wrong.
        let text = text.replace('\0', "\x01");
        let saved = Saved::read(name, text.as_bytes()).unwrap_or_default();
        let found = inspect_used((name, text.as_bytes()), read);
        Self { name: name.into(), read, text, saved, tokens: OnceCell::new(), found }
    }

    /// The puzzle, unless there is an error.
    pub fn puzzle(&self) -> Option<&Puzzle> {
        self.found.puzzle.as_ref()
    }

    /// The errors and warnings.
    pub fn problems(&self) -> impl Iterator<Item = &Diagnostic> {
        self.found.diagnostics.iter().map(|(problem, _)| problem)
    }

    /// For each of the [places](Diagnostic::places) of a problem or a fault, where it is, unless that
    /// is in another file.
    pub fn locate<'a>(
        &'a self,
        problem: &'a Diagnostic,
    ) -> impl Iterator<Item = Option<Range<usize>>> + 'a {
        problem.spans().map(|span| self.saved.range(span))
    }

    /// For each of the puzzle's levels, its text up to its picture, unless that is in another file.
    pub fn level_headers(&self) -> Vec<Option<Range<usize>>> {
        let levels = self.puzzle().into_iter().flat_map(|puzzle| &puzzle.rules().levels);
        levels.map(|level| self.saved.range(level.span)).collect()
    }

    /// The edits that format it. There are none while it has a syntax error.
    pub fn format(&self) -> Vec<Edit> {
        format(&self.name, self.text.as_bytes()).unwrap_or_default()
    }

    /// Each text that a problem's help quotes and that, put in the problem's place, mends it.
    pub fn fixes(&self, problem: &Diagnostic) -> Vec<Edit> {
        let Some(Some(range)) = self.locate(problem).next() else { return Vec::new() };
        let line = |problem: &Diagnostic| problem.places().next().map(|place| place.line);
        let errors_in_line =
            |document: &Self| document.errors().filter(|it| line(it) == line(problem)).count();
        let quoted =
            problem.help().unwrap_or_default().split('`').skip(1).step_by(2).take(MAX_FIXES);
        let edits = quoted.map(|text| Edit { range: range.clone(), text: text.into() });
        let mends = |edit: &Edit| {
            errors_in_line(&self.edited(std::slice::from_ref(edit))) < errors_in_line(self)
        };
        edits.filter(|_| problem.severity() == Severity::Error).filter(mends).collect()
    }

    /// The tokens that have a class, in order. One may take several lines.
    pub fn highlights(&self) -> impl Iterator<Item = (Range<usize>, Class)> {
        (0..self.tokens().len()).filter_map(|at| Some((self.range(at), self.class(at)?)))
    }

    /// The whole text in which a location lies.
    pub(super) fn text_around(&self, at: Location) -> &str {
        let source = &self.found.source;
        if at.file == 0 { &self.text } else { source.files[at.file].span.of(&source.text) }
    }

    /// Their spans are offsets in the editor's text.
    pub(super) fn tokens(&self) -> &[Token] {
        let placed = |token: Token| {
            let Range { start, end } = self.saved.range(token.span)?;
            Some(Token { span: Span { start, end }, ..token })
        };
        self.tokens
            .get_or_init(|| tokens(&self.saved.text).into_iter().filter_map(placed).collect())
    }

    pub(crate) fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.problems().filter(|problem| problem.severity() == Severity::Error)
    }

    pub(crate) fn edited(&self, edits: &[Edit]) -> Self {
        Self::new(
            &self.name,
            &String::from_utf8_lossy(&apply(self.text.as_bytes(), edits)),
            self.read,
        )
    }

    pub(super) fn range(&self, token: usize) -> Range<usize> {
        self.tokens()[token].span.start..self.tokens()[token].span.end
    }

    pub(super) fn spelling(&self, token: usize) -> &str {
        self.tokens()[token].span.of(&self.text)
    }

    pub(super) fn location(&self, token: usize) -> Location {
        let Span { start, end } = self.tokens()[token].span;
        Location { file: 0, start, end }
    }

    /// The token that is just this.
    pub(super) fn token_of(&self, at: Location) -> Option<usize> {
        let found = self.tokens().binary_search_by_key(&at.start, |token| token.span.start).ok();
        found.filter(|_| at.file == 0)
    }

    /// The token under a cursor. One that stands just after a name is still on it.
    pub(super) fn token_at(&self, offset: usize) -> Option<usize> {
        let first = self.tokens().partition_point(|token| token.span.end < offset);
        let touching =
            (first..self.tokens().len()).take_while(|&at| self.tokens()[at].span.start <= offset);
        touching.max_by_key(|&at| self.tokens()[at].kind == Kind::Name)
    }

    pub(super) fn class(&self, at: usize) -> Option<Class> {
        Some(match self.tokens()[at].kind {
            Kind::Keyword => Class::Keyword,
            Kind::Comment => Class::Comment,
            Kind::Text | Kind::Picture => Class::Text,
            Kind::Number => Class::Number,
            Kind::Name => return self.class_of_name(at),
            Kind::Open | Kind::Close | Kind::Sign => return None,
        })
    }

    fn class_of_name(&self, at: usize) -> Option<Class> {
        let Some(declared) = self.declarations(at).next() else {
            notes(&self.found.built_ins, self.location(at)).next()?;
            return Some(self.class_by_use(at));
        };
        Some(self.class_of_declared(declared))
    }

    pub(super) fn class_of_declared(&self, at: Location) -> Class {
        let what = notes(&self.found.declarations, at).next();
        match what.and_then(|what| thing_called(what)) {
            Some(Thing::Member) => Class::EnumValue,
            Some(Thing::Param) => Class::Param,
            Some(Thing::Var) => Class::Var,
            Some(Thing::Field) => Class::Field,
            Some(Thing::Def | Thing::Rule) => Class::Function,
            Some(_) => Class::Kind,
            None if self.token_of(at).is_some_and(|it| self.tokens()[it].parent == Rule::play) => {
                Class::Function
            }
            None => Class::Local,
        }
    }

    fn class_by_use(&self, at: usize) -> Class {
        match self.tokens().get(at + 1) {
            _ if self.tokens()[at].parent == Rule::property => Class::Field,
            Some(next) if next.parent == Rule::arguments && next.kind == Kind::Open => {
                Class::Function
            }
            _ => Class::Constant,
        }
    }
}

/// What one of an inspection's lists says of a place.
pub(super) fn notes<T>(list: &[(Location, T)], at: Location) -> impl Iterator<Item = &T> {
    let from = list.partition_point(|(other, _)| *other < at);
    list[from..].iter().take_while(move |(other, _)| *other == at).map(|(_, note)| note)
}
