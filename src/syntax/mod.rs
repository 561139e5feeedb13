//! Turns text into an AST, by the grammar in `grammar/puzzle.pest`.
//!
//! The grammar matches any text. Each declaration and statement is first searched for the rules
//! that stand for mistakes; only one that has none is built into a tree.

pub mod ast;
mod blanks;
mod decl;
mod expr;
mod forms;
mod habits;
mod mistake;
mod parts;
mod recover;
mod stmt;
mod wording;

use foldhash::HashSet;
use pest::Parser as _;
use pest::error::InputLocation;

pub use blanks::fold_blank_lines;
pub use forms::{declaration, is_statement_word};
pub use mistake::Mistake;
use mistake::MistakeKind;
use parts::Rule;

use crate::diagnostic::Span;

/// How many bytes a spec may have outside its pictures.
const MAX_RULES_BYTES: usize = 2 << 20;
/// How deep brackets, blocks and prefix operators may nest.
const MAX_NESTING: usize = 200;

#[derive(Default)]
pub struct Parsed<'s> {
    pub decls: Vec<ast::Decl<'s>>,
    /// The syntax errors, in file order.
    pub mistakes: Vec<Mistake>,
    /// The words of the lines that have them. Any of these may have been meant to be declared.
    pub doubtful: HashSet<&'s str>,
}

pub fn parse(text: &str) -> Parsed<'_> {
    let refuse = |kind, at| Parsed {
        mistakes: vec![Mistake::new(kind, Span { start: at, end: at })],
        ..Parsed::default()
    };
    if let Some(at) = text.find('\0') {
        return refuse(MistakeKind::NotText, at);
    }
    if let Some(at) = past_size_limit(text) {
        return refuse(MistakeKind::TooLarge, at);
    }
    match parts::Grammar::parse(Rule::file, text) {
        Ok(mut pairs) => recover::Builder::build(text, pairs.next().expect("a match has a root")),
        // The grammar matches any text, so this is pest's guard against running out of stack.
        Err(error) => {
            let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
            refuse(MistakeKind::TooDeep, at)
        }
    }
}

/// The place at which the text outside pictures grows too long, if it does.
fn past_size_limit(text: &str) -> Option<usize> {
    if text.len() <= MAX_RULES_BYTES {
        return None;
    }
    let outline = parts::Grammar::parse(Rule::outline, text).ok()?.next()?;
    let mut room = MAX_RULES_BYTES;
    for part in outline.into_inner().filter(|part| part.as_rule() == Rule::outline_text) {
        match room.checked_sub(part.as_str().len()) {
            Some(left) => room = left,
            None => return Some(text.floor_char_boundary(part.as_span().start() + room)),
        }
    }
    None
}
