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
pub mod look;
mod mistake;
mod parts;
mod recover;
mod stack;
mod stmt;
pub mod tokens;
mod wording;

use foldhash::HashSet;
use pest::Parser as _;
use pest::error::InputLocation;

pub use blanks::fold_blank_lines;
pub use forms::{declaration, is_statement_word};
pub use mistake::Mistake;
use mistake::MistakeKind;
use parts::Rule;
pub use stack::{with_parser_stack, with_stack};

use crate::diagnostic::Span;

/// How many bytes a file of a spec may have outside its pictures.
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
    /// In file order. A run of lines that [`fold_blank_lines`] has joined is one of them.
    pub comments: Vec<Span>,
}

/// Parses each file by itself, so that a mistake in one cannot run on into the next.
pub fn parse(text: &str, files: impl Iterator<Item = Span>) -> Parsed<'_> {
    let mut parsed = Parsed::default();
    for file in files {
        match parse_file(text, file) {
            Ok(root) => {
                let comments = root
                    .clone()
                    .into_inner()
                    .flatten()
                    .filter(|pair| pair.as_rule() == Rule::comment);
                parsed.comments.extend(comments.map(|comment| parts::span_of(&comment)));
                parsed = recover::Builder::build(text, root, parsed);
            }
            Err((kind, at)) => {
                parsed.mistakes.push(Mistake::new(kind, Span { start: at, end: at }))
            }
        }
    }
    parsed
}

/// The match for a file, or why it is refused whole, and where.
fn parse_file(text: &str, file: Span) -> Result<parts::Pair<'_>, (MistakeKind, usize)> {
    if let Some(at) = file.of(text).find('\0') {
        return Err((MistakeKind::NotText, file.start + at));
    }
    if let Some(at) = past_size_limit(file.of(text)) {
        return Err((MistakeKind::TooLarge, file.start + at));
    }
    match parts::Grammar::parse(Rule::file, &text[..file.end]) {
        Ok(mut pairs) => Ok(pairs.next().expect("a match has a root")),
        // The grammar matches any text, so this is pest's guard against running out of stack.
        Err(error) => {
            let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
            Err((MistakeKind::TooDeep, at))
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
