//! Sorts declarations and statements into those that can be built and those that are broken, and
//! reports one mistake for each broken one.

use super::ast::{Block, Broken, Decl, DeclKind, Stmt, StmtKind};
use super::forms;
use super::mistake::{Mistake, MistakeKind};
use super::parts::{Pair, Parts, Rule, span_of};

pub struct Builder<'s> {
    text: &'s str,
    mistakes: Vec<Mistake>,
    /// How many blocks and `try`s lie around what is being built.
    depth: usize,
    /// How many blocks have lacked their `{`. Each leaves a `}` that closes the wrong block.
    unopened: usize,
}

impl<'s> Builder<'s> {
    pub fn new(text: &'s str) -> Self {
        Self { text, mistakes: Vec::new(), depth: 0, unopened: 0 }
    }

    pub fn into_mistakes(self) -> Vec<Mistake> {
        self.mistakes
    }

    pub fn file(&mut self, file: Pair<'s>) -> Vec<Decl<'s>> {
        let mut wreck = None;
        let decls = Parts::of(file).every(Rule::entry).map(|entry| {
            let (span, unopened) = (span_of(&entry), self.unopened);
            let decl = match self.sort(entry, &mut wreck) {
                Ok(pair) => self.decl(pair),
                Err(broken) => Decl { kind: DeclKind::Broken(broken), span },
            };
            if self.unopened > unopened {
                wreck = Some(self.indent_at(span.start));
            }
            decl
        });
        decls.collect()
    }

    pub fn block(&mut self, block: Pair<'s>) -> Block<'s> {
        self.nested(|builder| {
            let mut wreck = None;
            let stmts = Parts::of(block).every(Rule::line).map(|line| {
                let span = span_of(&line);
                match builder.sort(line, &mut wreck) {
                    Ok(pair) => builder.stmt(pair),
                    Err(broken) => Stmt { kind: StmtKind::Broken(broken), span },
                }
            });
            stmts.collect()
        })
    }

    pub fn nested<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let built = build(self);
        self.depth -= 1;
        built
    }

    /// The declaration or statement in an item, if it is well formed. `wreck` is the indent of
    /// the item before, if that was broken.
    fn sort(&mut self, item: Pair<'s>, wreck: &mut Option<usize>) -> Result<Pair<'s>, Broken<'s>> {
        let Some(mistake) = Mistake::first_in(&item, self.depth) else {
            *wreck = None;
            return Ok(Parts::of(item).any_part());
        };
        let mut broken = Broken { words: Vec::new(), blocks: Vec::new() };
        let is_new = !wreck.is_some_and(|indent| self.is_debris(&item, indent));
        let has_statements = is_new
            && mistake.kind != MistakeKind::TooDeep
            && (self.depth > 0 || forms::has_statements(forms::word_at(item.as_str())));
        if is_new {
            *wreck = Some(self.indent_at(item.as_span().start()));
            let is_unopened = matches!(mistake.kind, MistakeKind::Missing(Rule::no_block, _));
            self.unopened += usize::from(is_unopened);
            self.mistakes.push(mistake);
        }
        self.salvage(item, has_statements, &mut broken);
        Err(broken)
    }

    /// Whether a broken item looks like the rest of the broken one before it.
    fn is_debris(&self, item: &Pair, wreck_indent: usize) -> bool {
        let text = item.as_str();
        let is_comment = text.starts_with("/*")
            || text.trim_start_matches('#').trim_start().starts_with(char::is_alphabetic)
                && text.starts_with("# ");
        let word = forms::word_at(text);
        self.indent_at(item.as_span().start()) > wreck_indent
            || (word.is_empty() && !is_comment)
            || forms::continues_a_line(word)
    }

    fn indent_at(&self, offset: usize) -> usize {
        self.text[..offset].bytes().rev().take_while(|byte| b" \t".contains(byte)).count()
    }

    /// Gathers the words of a broken item and, if its braces hold statements, builds its blocks.
    fn salvage(&mut self, item: Pair<'s>, has_statements: bool, broken: &mut Broken<'s>) {
        let (mut from, end) = (item.as_span().start(), item.as_span().end());
        let mut pending = if has_statements { vec![item] } else { Vec::new() };
        while let Some(pair) = pending.pop() {
            if pair.as_rule() != Rule::block {
                pending.extend(pair.into_inner().rev());
            } else if self.depth < super::MAX_NESTING {
                broken.words.extend(forms::words(&self.text[from..pair.as_span().start()]));
                from = pair.as_span().end();
                broken.blocks.push(self.block(pair));
            }
        }
        broken.words.extend(forms::words(&self.text[from..end]));
    }
}
