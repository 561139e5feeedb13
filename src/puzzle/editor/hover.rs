//! What is said of the place under the cursor.

use std::ops::Range;

use super::document::notes;
use super::{Class, Document, Location};
use crate::syntax::tokens::{DECLARATIONS, Kind, Opens, STATEMENTS};

/// The most comment lines above a declaration that are shown with it.
const MAX_COMMENTS: usize = 10;

/// A description of a name, a keyword or an expression.
pub struct Hover {
    /// What it describes.
    pub range: Range<usize>,
    /// Its declaration, or how it is written. This may be empty.
    pub code: String,
    /// What it is, its type and its help, in paragraphs.
    pub words: Vec<String>,
}

impl Document {
    /// Describes the token under the cursor, or else the smallest expression around it.
    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let token = self.token_at(offset).filter(|&at| self.tokens()[at].kind != Kind::Comment)?;
        let (range, at) = (self.range(token), self.location(token));
        let forms = match self.tokens()[token].opens {
            Opens::Declaration => DECLARATIONS,
            _ => STATEMENTS,
        };
        let is_keyword = self.tokens()[token].kind == Kind::Keyword
            && self.tokens()[token].opens >= Opens::Statement;
        if let Some(form) =
            forms.iter().find(|form| is_keyword && form.keyword == self.spelling(token))
        {
            return Some(Hover { range, code: form.example.into(), words: Vec::new() });
        }

        let around = self.found.types.iter().map(|(it, _)| *it);
        let around = around.filter(|it| it.file == 0 && it.start <= at.start && at.end <= it.end);
        // The type of a call or a property is that of an expression which the name begins or ends.
        let is_applied = matches!(self.class(token), Some(Class::Function | Class::Field) | None);
        let typed =
            around.filter(|it| *it == at || is_applied || self.tokens()[token].kind != Kind::Name);
        let typed = typed.min_by_key(|it| it.end - it.start);
        let types: Vec<_> =
            typed.into_iter().flat_map(|it| notes(&self.found.types, it)).cloned().collect();
        let types = (!types.is_empty()).then(|| format!("Its value is {}.", types.join(", or ")));

        if let Some(declared) = self.declarations(token).next() {
            let what = notes(&self.found.declarations, declared).next();
            let what = what.map(|what| format!("`{}` is {what}.", self.spelling(token)));
            let code = self.declaring_lines(declared);
            return Some(Hover { range, code, words: what.into_iter().chain(types).collect() });
        }
        if let Some((code, help)) =
            notes(&self.found.built_ins, at).find_map(|it| it.split_once("\n\n"))
        {
            return Some(Hover {
                range,
                code: code.into(),
                words: [help.into()].into_iter().chain(types).collect(),
            });
        }
        let typed = typed?;
        Some(Hover { range: typed.start..typed.end, code: String::new(), words: vec![types?] })
    }

    /// The line of a declared name and, unless that is a local, the comments just above it.
    fn declaring_lines(&self, at: Location) -> String {
        let text = self.text_around(at);
        let start = text[..at.start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let own = text[start..].split(['\n', '\r']).next().unwrap_or_default();
        let most = if self.class_of_declared(at) == Class::Local { 0 } else { MAX_COMMENTS };
        let above =
            text[..start].lines().rev().take_while(|line| line.trim_start().starts_with("//"));
        let mut lines: Vec<_> = [own].into_iter().chain(above.take(most)).map(str::trim).collect();
        lines.reverse();
        lines.join("\n")
    }
}
