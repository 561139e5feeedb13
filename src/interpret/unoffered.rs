//! Finds the list that keeps a label from being any move's, for a message about a path.

use super::Machine;
use crate::diagnostic::Span;
use crate::ir::{Move, Text, Type};

/// Past this, a label is not compared with the forms of labels.
const LONGEST_LABEL: usize = 200;

impl Machine<'_> {
    /// The list that lacks an argument of a default label. For a label that the spec words, it is
    /// all the lists of the first move whose labels have that form.
    pub fn list_against(&mut self, label: &str) -> Option<Span> {
        self.game.rules.moves.iter().find_map(|declared| match &declared.label {
            None => self.list_lacking(declared, label),
            Some(text) => {
                let (first, last) = (declared.selections.first()?, declared.selections.last()?);
                let fits = label.len() <= LONGEST_LABEL && rests(text, vec![label]).contains(&"");
                fits.then_some(Span { start: first.list.span.start, end: last.list.span.end })
            }
        })
    }

    fn list_lacking(&mut self, declared: &Move, label: &str) -> Option<Span> {
        let inside = label.strip_prefix(&declared.name)?.strip_prefix('(')?.strip_suffix(')')?;
        let arguments: Vec<_> = inside.split(',').collect();
        if arguments.len() != declared.selections.len() || inside.contains(['(', ' ']) {
            return None;
        }
        for (selection, argument) in declared.selections.iter().zip(arguments) {
            let member = self.list(&selection.list).ok()?.values().find(|member| {
                let mut shown = String::new();
                self.show_value(member, selection.list.ty.member(), &mut shown);
                shown == argument
            });
            let Some(member) = member else { return Some(selection.list.span) };
            self.bind(selection.local, member);
        }
        None
    }
}

/// What may be left of each of `starts` after something of the form of `text`.
fn rests<'a>(text: &Text, starts: Vec<&'a str>) -> Vec<&'a str> {
    let after_letter =
        |letters: [char; 6]| starts.iter().filter_map(|it| it.strip_prefix(letters)).collect();
    let mut found: Vec<_> = match text {
        Text::Literal(literal) => starts.iter().filter_map(|it| it.strip_prefix(literal)).collect(),
        Text::Letter(_) => after_letter(['u', 'd', 'l', 'r', 'a', 'b']),
        Text::Capital(_) => after_letter(['U', 'D', 'L', 'R', 'A', 'B']),
        Text::Value(value) => {
            let fits = |character: char| match value.ty {
                Type::Number | Type::Cell => character.is_ascii_digit() || "-:".contains(character),
                _ => !character.is_whitespace(),
            };
            let after_value = |start: &'a str| {
                let characters = start.char_indices().take_while(|&(_, character)| fits(character));
                characters.map(move |(at, character)| &start[at + character.len_utf8()..])
            };
            starts.into_iter().flat_map(after_value).collect()
        }
        Text::If(_, then, otherwise) => {
            [rests(then, starts.clone()), rests(otherwise, starts)].concat()
        }
        Text::Let(_, _, body) => rests(body, starts),
        Text::Join(parts) => parts.iter().fold(starts, |starts, part| rests(part, starts)),
        Text::Path | Text::Joined(_) => Vec::new(),
    };
    found.sort_by_key(|rest| rest.len());
    found.dedup();
    found
}
