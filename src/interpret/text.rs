//! Labels and output lines.

use std::fmt::Write;

use super::fault::{FaultKind, MAX_LIST};
use super::{Abort, Choice, Machine, PieceState, Value};
use crate::ir::{Expr, Joined, Local, Output, Scalar, Text, Type};

/// What an output line may tell of a case.
#[derive(Default)]
pub struct OutputFacts<'a> {
    pub case: usize,
    pub moves: u64,
    pub cost: u64,
    pub path: &'a [String],
}

impl OutputFacts<'_> {
    fn numbers(&self) -> [(Local, i64); 3] {
        let (cost, moves) = (self.cost as i64, self.moves as i64);
        [(Output::COST, cost), (Output::MOVES, moves), (Output::CASE, self.case as i64)]
    }

    /// Writes a line that has only these numbers between its words, and tells whether it is one.
    #[cfg(feature = "native")]
    pub fn write(&self, text: &Text, out: &mut String) -> bool {
        let parts = if let Text::Join(parts) = text { parts } else { std::slice::from_ref(text) };
        parts.iter().all(|part| match part {
            Text::Literal(literal) => {
                *out += literal;
                true
            }
            Text::Value(Expr { kind: crate::ir::ExprKind::Local(local), .. }) => {
                let number = self.numbers().into_iter().find(|(other, _)| other == local);
                number.inspect(|&(_, number)| *out += itoa::Buffer::new().format(number)).is_some()
            }
            _ => false,
        })
    }
}

/// A path as one text: its labels with spaces between, or with none if each is one character.
pub fn join_path(labels: &[String]) -> String {
    labels.join(if labels.iter().all(|label| label.chars().count() == 1) { "" } else { " " })
}

impl Machine<'_> {
    /// A move's label. It is to be asked for before the move is played.
    pub fn label(&mut self, choice: &Choice) -> Result<String, Abort> {
        let chosen = &self.game.rules.moves[choice.index];
        let mut label = String::new();
        if let Some(text) = &chosen.label {
            self.bind_arguments(choice);
            self.write(text, &[], &mut label)?;
            return Ok(label);
        }
        label += &chosen.name;
        let mut is_first = true;
        for (ty, argument) in choice.shown_arguments(chosen) {
            label.push(if std::mem::take(&mut is_first) { '(' } else { ',' });
            self.show_value(argument, ty, &mut label);
        }
        if !is_first {
            label.push(')');
        }
        Ok(label)
    }

    pub fn output_line(
        &mut self,
        text: &Text,
        facts: &OutputFacts,
        out: &mut String,
    ) -> Result<(), Abort> {
        self.bind_facts(facts);
        self.write(text, facts.path, out)
    }

    pub(super) fn bind_facts(&mut self, facts: &OutputFacts) {
        for (local, number) in facts.numbers() {
            self.bind(local, Value::One(number.into()));
        }
    }

    fn write(&mut self, text: &Text, path: &[String], out: &mut String) -> Result<(), Abort> {
        match text {
            Text::Literal(literal) => *out += literal,
            Text::Path => *out += &join_path(path),
            Text::Value(expr) => {
                let value = self.printable(expr)?;
                self.show_value(&value, &expr.ty, out);
            }
            Text::Joined(joined) => self.write_joined(joined, path, out)?,
            Text::Letter(expr) | Text::Capital(expr) => {
                let vector = self.scalar(expr)?;
                let lacking = || {
                    FaultKind::NoLetter { vector: self.describe(vector, &Type::Vector) }
                        .at(expr.span)
                };
                let name =
                    self.game.rules.lattice.name_of(vector).filter(|name| !name.contains('_'));
                let letter = &name.ok_or_else(lacking)?[..1];
                *out += &if let Text::Letter(_) = text {
                    letter.to_owned()
                } else {
                    letter.to_uppercase()
                };
            }
            Text::If(test, then, otherwise) => {
                let branch = if self.holds(test)? { then } else { otherwise };
                self.write(branch, path, out)?;
            }
            Text::Let(local, value, body) => {
                let value = self.value(value)?;
                self.bind(*local, value);
                self.write(body, path, out)?;
            }
            Text::Join(parts) => parts.iter().try_for_each(|part| self.write(part, path, out))?,
        }
        Ok(())
    }

    fn printable(&mut self, expr: &Expr) -> Result<Value, Abort> {
        match self.value(expr)? {
            Value::Many(list) if list.weight() > MAX_LIST => {
                Err(FaultKind::ListTooLong.at(expr.span))
            }
            value => Ok(value),
        }
    }

    /// Each further line gets the indent of the one on which the list begins.
    fn write_joined(
        &mut self,
        joined: &Joined,
        path: &[String],
        out: &mut String,
    ) -> Result<(), Abort> {
        let line =
            out.rsplit('\n').next().filter(|_| joined.per_line.is_some()).unwrap_or_default();
        let line_end =
            format!("\n{}", &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]);
        let before = |index: u64| match joined.per_line {
            _ if index == 0 => "",
            Some(most) if index.is_multiple_of(most) => &line_end,
            _ => &joined.separators[0],
        };
        let Some(list) = &joined.list else {
            out.extend((0..).zip(path).flat_map(|(index, label)| [before(index), label]));
            return Ok(());
        };
        for (index, member) in (0..).zip(self.printable(list)?.list().values()) {
            *out += before(index);
            self.show_joined(&member, list.ty.member(), &joined.separators[1..], out);
        }
        Ok(())
    }

    fn show_joined(&self, value: &Value, ty: &Type, separators: &[String], out: &mut String) {
        let (Value::Many(list), [separator, inner @ ..]) = (value, separators) else {
            return self.show_value(value, ty, out);
        };
        for (index, member) in list.values().enumerate() {
            *out += if index > 0 { separator } else { "" };
            self.show_joined(&member, ty.member(), inner, out);
        }
    }

    /// A text that is neither a label nor an output line.
    pub(super) fn written(&mut self, text: &Text) -> Result<String, Abort> {
        let mut out = String::new();
        self.write(text, Default::default(), &mut out)?;
        self.spend(out.len())?;
        Ok(out)
    }

    /// The value of a var's or a field's [`Shown::As`](crate::ir::Shown::As), as text.
    pub fn shown_as(&mut self, expr: &Expr, locals: &[Scalar]) -> String {
        (0..).zip(locals).for_each(|(local, &value)| self.bind(Local(local), Value::One(value)));
        let mut text = String::new();
        if let Ok(value) = self.value(expr) {
            self.show_value(&value, &expr.ty, &mut text);
        }
        text
    }

    /// As [`Self::show`]. Text is written as it is, and any other list in brackets.
    pub fn show_value(&self, value: &Value, ty: &Type, out: &mut String) {
        let Value::Many(list) = value else { return self.show(value.scalar(), ty, out) };
        let is_text = *ty.member() == Type::Char;
        out.extend((!is_text).then_some('['));
        for (index, member) in list.values().take(MAX_LIST).enumerate() {
            out.extend((index > 0 && !is_text).then_some(','));
            self.show_value(&member, ty.member(), out);
        }
        out.extend((!is_text).then_some(']'));
    }

    /// Writes a value as a label has it, with no spaces.
    pub fn show(&self, value: Scalar, ty: &Type, out: &mut String) {
        let first = value.0;
        let written = match ty {
            Type::Bool => write!(out, "{}", first != 0),
            Type::Enum(id) => out.write_str(&self.game.rules.enums[id.0].values[first as usize]),
            Type::Vector if let Some(name) = self.game.rules.lattice.name_of(value) => {
                out.write_str(name)
            }
            Type::Vector | Type::Cell => out.write_str(&self.coordinates(value, ":")),
            Type::Char => out.write_char(character(first)),
            Type::Piece(_) => out.write_str(&self.piece_label(first as usize)),
            Type::Number | Type::List(_) => write!(out, "{first}"),
        };
        written.expect("writing to a string cannot fail");
    }

    /// A value as a spec would write it, for a message.
    pub(super) fn describe(&self, value: Scalar, ty: &Type) -> String {
        let mut text = String::new();
        match (ty, self.game.rules.lattice.name_of(value)) {
            (Type::Cell, _) => return format!("cell({})", self.coordinates(value, ", ")),
            (Type::Vector, None) => return format!("({})", self.coordinates(value, ", ")),
            (Type::Char, _) => return format!("{:?}", character(value.0)),
            _ => self.show(value, ty, &mut text),
        }
        text
    }

    fn coordinates(&self, Scalar(row, col): Scalar, between: &str) -> String {
        match self.game.rules.lattice.split(row) {
            (Some(layer), row) => format!("{layer}{between}{row}{between}{col}"),
            (None, row) => format!("{row}{between}{col}"),
        }
    }

    /// The place, from 1, of a piece among those of its kind, in the order of their ids.
    pub fn ordinal(&self, index: usize) -> usize {
        let pieces = &self.now.world().pieces;
        let same = pieces.iter().zip(0..).filter(|(piece, _)| piece.kind == pieces[index].kind);
        same.filter(|&(piece, other)| (piece.id, other) <= (pieces[index].id, index)).count()
    }

    pub fn piece_label(&self, index: usize) -> String {
        let (rules, pieces) = (self.game.rules, &self.now.world().pieces);
        if rules.kinds[pieces[index].kind.0].placeless {
            return self.ordinal(index).to_string();
        }
        let name = |piece: &PieceState| {
            let glyph = piece
                .glyph
                .or(rules.kinds[piece.kind.0].first_glyph)
                .map(|glyph| rules.glyphs[glyph].symbol.to_string());
            glyph
                .filter(|glyph| !glyph.trim().is_empty())
                .unwrap_or_else(|| rules.kinds[piece.kind.0].name.clone())
        };
        let mine = name(&pieces[index]);
        let is_twin = |(other, piece): (usize, &PieceState)| {
            other != index && piece.at.is_some() && name(piece) == mine
        };
        match pieces[index].at {
            Some(at) if pieces.iter().enumerate().any(is_twin) => {
                format!("{mine}@{}", self.coordinates(at, ":"))
            }
            _ => mine,
        }
    }
}

/// The character with a code, or the one that stands for any that is unknown.
pub fn character(code: i64) -> char {
    u32::try_from(code).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}
