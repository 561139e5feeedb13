//! The words that may come at the cursor. The line there is usually broken, so this goes by tokens.

use std::collections::BTreeMap;

use super::document::notes;
use super::{Class, Document};
use crate::check::catalogue::{self, thing_called};
use crate::syntax::tokens::{DECLARATIONS, Form, Kind, Opens, RESERVED, STATEMENTS};

/// A word to offer.
pub struct Completion {
    /// The word.
    pub word: String,
    /// What it is.
    pub class: Class,
    /// How it is written, or what it names.
    pub detail: String,
    /// What a built-in does. This may be empty.
    pub help: &'static str,
}

impl Document {
    /// In alphabetical order. It is for the editor to match them with what has been typed.
    pub fn completions(&self, offset: usize) -> Vec<Completion> {
        let mut before = self.tokens().partition_point(|token| token.span.start < offset);
        if let Some(last) = self.tokens()[..before].last().filter(|last| offset <= last.span.end) {
            match last.kind {
                Kind::Name | Kind::Keyword => before -= 1,
                Kind::Comment | Kind::Text | Kind::Picture | Kind::Number => return Vec::new(),
                Kind::Sign if offset < last.span.end => return Vec::new(),
                Kind::Open | Kind::Close | Kind::Sign => {}
            }
        }
        let entry = self.tokens()[..before]
            .iter()
            .rposition(|it| it.opens == Opens::Declaration)
            .unwrap_or(0);
        let (locals, brackets) = self.scope(entry..before);
        let previous = before.checked_sub(1);
        let starts_item = previous.is_none_or(|at| {
            let is_new_line = self.text[self.range(at).end..offset].contains(['\n', '\r']);
            let goes_on = self.tokens()[at].kind == Kind::Sign
                || matches!(self.spelling(at), "and" | "or" | "then");
            matches!(self.spelling(at), "{" | ";" | "try") || (is_new_line && !goes_on)
        });

        let offered: Vec<_> = match (previous.map(|at| self.spelling(at)), brackets.last()) {
            (Some("."), _) if before > 1 && self.tokens()[before - 2].kind == Kind::Number => {
                Vec::new()
            }
            (Some("."), _) => self.globals(true).chain(built_ins(true)).collect(),
            (_, None) if starts_item => DECLARATIONS.iter().map(opening_word).collect(),
            (_, Some(&"{")) if starts_item => {
                let openers = STATEMENTS.iter().map(opening_word).chain([keyword("else")]);
                openers.chain(self.globals(false)).chain(locals).collect()
            }
            _ => {
                let item =
                    self.tokens()[..before].iter().rposition(|it| it.opens >= Opens::Statement);
                let forms = DECLARATIONS.iter().chain(STATEMENTS);
                let form =
                    forms.filter(|form| item.is_some_and(|at| self.spelling(at) == form.keyword));
                let words = form.flat_map(|form| form.words).chain(RESERVED).copied().map(keyword);
                words.chain(built_ins(false)).chain(self.globals(false)).chain(locals).collect()
            }
        };
        // A later one hides an earlier one of the same name, as it does in the spec.
        let by_word: BTreeMap<_, _> = offered.into_iter().map(|it| (it.word.clone(), it)).collect();
        by_word.into_values().collect()
    }

    /// The locals that some tokens of one declaration leave in sight, and the brackets left open.
    fn scope(&self, tokens: std::ops::Range<usize>) -> (Vec<Completion>, Vec<&str>) {
        let (mut locals, mut open) = (Vec::new(), Vec::<(&str, usize)>::new());
        for at in tokens {
            match self.tokens()[at].kind {
                Kind::Open => open.push((self.spelling(at), locals.len())),
                Kind::Close if self.spelling(at) == "}" => {
                    let block = open.iter().rposition(|(bracket, _)| *bracket == "{").unwrap_or(0);
                    open.drain(block..).take(1).for_each(|(_, outside)| locals.truncate(outside));
                }
                Kind::Close => _ = open.pop_if(|(bracket, _)| *bracket != "{"),
                Kind::Name if self.binds(at) => locals.push(Completion {
                    word: self.spelling(at).into(),
                    class: Class::Local,
                    detail: notes(&self.found.types, self.location(at))
                        .next()
                        .cloned()
                        .unwrap_or_default(),
                    help: "",
                }),
                _ => {}
            }
        }
        (locals, open.into_iter().map(|(bracket, _)| bracket).collect())
    }

    /// Whether a name declares a local, or in a broken line looks as if it did.
    fn binds(&self, at: usize) -> bool {
        match self.declarations(at).next() {
            Some(declared) => declared == self.location(at) && self.class(at) == Some(Class::Local),
            None => at + 1 < self.tokens().len() && self.spelling(at + 1) == "in",
        }
    }

    /// The fields, or else the other names that are declared outside blocks, moves aside.
    fn globals(&self, fields: bool) -> impl Iterator<Item = Completion> {
        self.found.declarations.iter().filter_map(move |(at, what)| {
            thing_called(what)?;
            let (word, class) =
                (&self.text_around(*at)[at.start..at.end], self.class_of_declared(*at));
            ((class == Class::Field) == fields).then(|| Completion {
                word: word.into(),
                class,
                detail: what.clone(),
                help: "",
            })
        })
    }
}

fn built_ins(properties: bool) -> impl Iterator<Item = Completion> {
    catalogue::entries().filter(move |entry| entry.is_property == properties).map(|entry| {
        Completion {
            word: entry.name.into(),
            class: match entry {
                _ if entry.is_property => Class::Field,
                _ if entry.is_function => Class::Function,
                _ => Class::Constant,
            },
            detail: entry.signatures.join(" | "),
            help: entry.help,
        }
    })
}

fn opening_word(form: &Form) -> Completion {
    Completion {
        detail: form.example.lines().next().unwrap_or_default().into(),
        ..keyword(form.keyword)
    }
}

fn keyword(word: &str) -> Completion {
    Completion { word: word.into(), class: Class::Keyword, detail: String::new(), help: "" }
}
