//! Turns a spec's text into the IR: resolves names, infers types, and inlines defs and rules.
//!
//! Whatever has a mistake gives [`Reported`] in place of a result. That agrees with everything, so
//! checking goes on and one mistake yields one message.

mod action;
mod board;
mod build;
mod builtin;
mod calls;
pub mod catalogue;
mod checker;
mod coerce;
mod declare;
mod expr;
mod function;
mod goal;
mod index;
mod inline;
mod input;
mod judge;
mod labels;
mod legend;
mod list;
mod look;
mod motion;
mod name;
mod objective;
mod operator;
mod output;
mod place;
mod placeless;
mod play;
mod problem;
mod property;
mod scope;
mod spread;
mod stmt;
mod storage;
mod stored;
mod usage;
mod value;
mod warn;
mod wording;

use std::sync::Arc;

use checker::Checker;
pub use index::Index;
pub use usage::{Library, gather};

use crate::diagnostic::{Diagnostic, Severity, Source, Span};
use crate::ir::Rules;
use crate::syntax;

/// How deep the IR may be once defs and rules are inlined, not counting coercions. Later stages
/// recurse over it.
const MAX_DEPTH: usize = 1000;
/// How many expressions and statements there may be once defs and rules are inlined.
const MAX_SIZE: usize = 500_000;
/// How many glyphs a spec may have. A board holds each as a `u16`.
const MAX_GLYPHS: usize = 65_000;
/// How many kinds of tile and piece a spec may have in all.
const MAX_KINDS: usize = 10_000;
/// How many problems are listed. The rest are only counted.
const MAX_PROBLEMS: usize = 25;

pub struct Loaded {
    /// Fit to run only if no problem is an error.
    pub rules: Rules,
    /// Errors and warnings, in file order.
    pub problems: Vec<Diagnostic>,
    /// Whether tiles, kinds and glyphs are sound, so that pictures can be read despite any errors.
    pub pictures_readable: bool,
    pub index: Option<Box<Index>>,
}

/// Stands for something that has a mistake which needs no further message.
#[derive(Clone, Copy, Debug)]
struct Reported;

type Checked<T> = Result<T, Reported>;

/// Parses and checks the files of a spec, and makes an index of them if asked to.
pub fn load(source: &Arc<Source>, with_index: bool) -> Loaded {
    syntax::with_parser_stack(|| check(source, with_index))
}

fn check(source: &Arc<Source>, with_index: bool) -> Loaded {
    let text = syntax::fold_blank_lines(&source.text);
    let syntax::Parsed { decls, mistakes, doubtful, comments } =
        syntax::parse(&text, source.files.iter().map(|file| file.span));
    let decls = usage::joined(decls, source);
    let mut checker = Checker::new(&decls, mistakes.is_empty(), doubtful);
    checker.index = with_index.then(|| Box::new(Index { comments, ..Index::default() }));
    checker.declare();
    let composites = checker.legend();
    checker.board();
    let pictures_readable = checker.problems.is_empty() && checker.legend_is_whole();
    checker.storage(&composites);
    checker.sides();
    checker.store_objectives();
    checker.play();
    checker.settle_objectives();
    checker.judge();
    checker.looks();
    checker.leftovers();
    checker.placeless();
    checker.warn();
    let index = checker.finish_index();

    let Checker { rules, mut problems, .. } = checker;
    // A spec need not use all that it takes from another.
    let is_used =
        |span: Span| source.uses.iter().any(|&(_, file)| file == source.file_index(span.start));
    problems.retain(|problem| {
        !(matches!(problem.kind, problem::ProblemKind::Warning(_)) && is_used(problem.span))
    });
    problems.sort_by_key(|problem| problem.span.start);
    let count = mistakes.len() + problems.len();
    let mistakes = mistakes.iter().map(|mistake| (mistake.span, mistake.diagnostic(source)));
    let problems = problems.iter().map(|problem| (problem.span, problem.diagnostic(source)));
    let first_few = mistakes.take(MAX_PROBLEMS).chain(problems.take(MAX_PROBLEMS)).collect();
    Loaded { rules, problems: listed(first_few, count), pictures_readable, index }
}

/// The first problems in file order, and a last word on those that are left out of `count`.
fn listed(mut found: Vec<(Span, Diagnostic)>, count: usize) -> Vec<Diagnostic> {
    found.sort_by_key(|(span, _)| span.start);
    let mut listed: Vec<_> = found.into_iter().map(|(_, diagnostic)| diagnostic).collect();
    if count > MAX_PROBLEMS {
        let has_errors = listed.iter().any(|problem| problem.severity() == Severity::Error);
        listed.truncate(MAX_PROBLEMS);
        listed.push(wording::more_problems(count - MAX_PROBLEMS, has_errors));
    }
    listed
}
