//! Sorts declarations and statements into those that can be built and those that are broken, and
//! reports one mistake for each broken one.

use super::ast::{Block, Broken, Decl, DeclKind, Stmt, StmtKind};
use super::forms;
use super::mistake::{Mistake, MistakeKind, indent_at};
use super::parts::{Pair, Parts, Rule, span_of};
use super::{MAX_NESTING, Parsed, with_stack};

pub struct Builder<'s> {
    text: &'s str,
    parsed: Parsed<'s>,
    /// How many blocks and `try`s lie around what is being built.
    depth: usize,
    /// Whether the declaration at hand has a block that lacks its `{`, so that it ended too soon.
    ended_early: bool,
}

/// What is known to be wrong with the lines before an item, in its block or in the file.
#[derive(Default)]
struct Damage {
    /// The indent of the item before, if that was broken.
    indent: Option<usize>,
    /// The block lacks its `}`, so it may have swallowed declarations.
    is_unclosed: bool,
}

impl<'s> Builder<'s> {
    /// Adds a file to what has been parsed.
    pub fn build(text: &'s str, file: Pair<'s>, parsed: Parsed<'s>) -> Parsed<'s> {
        let mut builder = Self { text, parsed, depth: 0, ended_early: false };
        let mut damage = Damage::default();
        for entry in Parts::of(file).every(Rule::entry) {
            let span = span_of(&entry);
            let decl = match builder.sort(entry, &mut damage) {
                Ok(pair) => builder.decl(pair),
                Err(broken) => Decl { kind: DeclKind::Broken(broken), span },
            };
            builder.parsed.decls.push(decl);
            if std::mem::take(&mut builder.ended_early) {
                damage.indent = indent_at(text, span.start);
            }
        }
        builder.parsed
    }

    pub fn block(&mut self, block: Pair<'s>) -> Block<'s> {
        let last = block.clone().into_inner().next_back();
        let is_unclosed = last.is_some_and(|last| last.as_rule() == Rule::no_brace);
        let mut damage = Damage { indent: None, is_unclosed };
        self.nested(|builder| {
            let stmts = Parts::of(block).every(Rule::line).map(|line| {
                let span = span_of(&line);
                match builder.sort(line, &mut damage) {
                    Ok(pair) => builder.stmt(pair),
                    Err(broken) => Stmt { kind: StmtKind::Broken(broken), span },
                }
            });
            stmts.collect()
        })
    }

    pub fn nested<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let built = with_stack(|| build(self));
        self.depth -= 1;
        built
    }

    /// The declaration or statement in an item, if it is well formed.
    fn sort(&mut self, item: Pair<'s>, damage: &mut Damage) -> Result<Pair<'s>, Broken<'s>> {
        let Some(mistake) = Mistake::first_in(&item, self.depth) else {
            damage.indent = None;
            return Ok(Parts::of(item).any_part());
        };
        let keyword = forms::word_at(item.as_str());
        let indent = indent_at(self.text, item.as_span().start());
        let is_new = !damage.explains(item.as_str(), indent, mistake.kind);
        let has_statements = is_new
            && mistake.kind != MistakeKind::TooDeep
            && (self.depth > 0
                || forms::declaration(keyword).is_some_and(|form| form.has_statements));
        if is_new {
            damage.indent = Some(indent.unwrap_or(usize::MAX));
            self.ended_early |= matches!(mistake.kind, MistakeKind::Missing(Rule::no_block, _));
            self.parsed.mistakes.push(mistake);
        }
        Err(Broken { keyword, blocks: self.salvage(item, has_statements) })
    }

    /// Notes the words of a broken item and, if its braces hold statements, builds its blocks.
    fn salvage(&mut self, item: Pair<'s>, has_statements: bool) -> Vec<Block<'s>> {
        let (mut from, end) = (item.as_span().start(), item.as_span().end());
        let mut blocks = Vec::new();
        let mut pending = Vec::from_iter(has_statements.then_some(item));
        while let Some(pair) = pending.pop() {
            if pair.as_rule() != Rule::block {
                pending.extend(pair.into_inner().rev());
            } else if self.depth < MAX_NESTING {
                self.parsed.doubtful.extend(forms::words(&self.text[from..pair.as_span().start()]));
                from = pair.as_span().end();
                blocks.push(self.block(pair));
            }
        }
        self.parsed.doubtful.extend(forms::words(&self.text[from..end]));
        blocks
    }
}

impl Damage {
    /// Whether a broken item looks like no more than the effect of an earlier mistake.
    fn explains(&self, item: &str, indent: Option<usize>, kind: MistakeKind) -> bool {
        let word = forms::word_at(item);
        if self.is_unclosed && forms::declaration(word).is_some() {
            return true;
        }
        let Some(broken_indent) = self.indent else { return false };
        let is_comment = item.starts_with("/*")
            || item.strip_prefix("# ").is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        let is_body = kind == MistakeKind::NotADeclaration && indent > Some(0);
        indent > Some(broken_indent)
            || (is_body && indent == Some(broken_indent))
            || (word.is_empty() && !is_comment)
            || forms::continues_a_line(word)
    }
}
