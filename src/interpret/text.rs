//! Labels and output lines.

use std::fmt::Write;

use super::fault::FaultKind;
use super::{Abort, Choice, Machine, PieceState, Value};
use crate::ir::{Output, Scalar, Text, Type};

/// What an output line may tell of a case.
#[derive(Default)]
pub struct OutputFacts {
    pub case: usize,
    pub moves: u64,
    pub cost: u64,
    pub path: String,
}

impl Machine<'_> {
    /// A move's label. It is to be asked for before the move is played.
    pub fn label(&mut self, choice: &Choice) -> Result<String, Abort> {
        let chosen = &self.game.rules.moves[choice.index];
        let mut label = String::new();
        if let Some(text) = &chosen.label {
            self.bind_arguments(choice);
            self.write(text, "", &mut label)?;
            return Ok(label);
        }
        label += &chosen.name;
        for (index, (selection, &argument)) in
            chosen.selections.iter().zip(&choice.arguments).enumerate()
        {
            label.push(if index == 0 { '(' } else { ',' });
            self.show(argument, selection.list.ty.member(), &mut label);
        }
        if !choice.arguments.is_empty() {
            label.push(')');
        }
        Ok(label)
    }

    pub(super) fn output_line(
        &mut self,
        text: &Text,
        facts: &OutputFacts,
        out: &mut String,
    ) -> Result<(), Abort> {
        for (local, number) in [
            (Output::COST, facts.cost),
            (Output::MOVES, facts.moves),
            (Output::CASE, facts.case as u64),
        ] {
            self.bind(local, Value::One((number as i64).into()));
        }
        self.write(text, &facts.path, out)
    }

    fn write(&mut self, text: &Text, path: &str, out: &mut String) -> Result<(), Abort> {
        match text {
            Text::Literal(literal) => *out += literal,
            Text::Path => *out += path,
            Text::Value(expr) => {
                let value = self.scalar(expr)?;
                self.show(value, &expr.ty, out);
            }
            Text::Letter(expr) | Text::Capital(expr) => {
                let vector = self.scalar(expr)?;
                let lacking = || {
                    FaultKind::NoLetter { vector: self.describe(vector, &Type::Vector) }
                        .at(expr.span)
                };
                let letters = if let Text::Letter(_) = text { b"udlr" } else { b"UDLR" };
                out.push(letters[vector.direction().ok_or_else(lacking)?].into());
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

    /// Writes a value as a label has it, with no spaces.
    pub fn show(&self, value: Scalar, ty: &Type, out: &mut String) {
        let Scalar(first, second) = value;
        let written = match (ty, self.game.stage.geometry.name_of(value)) {
            (Type::Bool, _) => write!(out, "{}", first != 0),
            (Type::Enum(id), _) => {
                out.write_str(&self.game.rules.enums[id.0].values[first as usize])
            }
            (Type::Vector, Some(name)) => out.write_str(name),
            (Type::Vector | Type::Cell, _) => write!(out, "{first}:{second}"),
            (Type::Piece(_), _) => out.write_str(&self.piece_label(first as usize)),
            (Type::Number | Type::List(_), _) => write!(out, "{first}"),
        };
        written.expect("writing to a string cannot fail");
    }

    /// A value as a spec would write it, for a message.
    pub(super) fn describe(&self, value: Scalar, ty: &Type) -> String {
        let mut text = String::new();
        match (ty, self.game.stage.geometry.name_of(value)) {
            (Type::Cell, _) => return format!("cell({}, {})", value.0, value.1),
            (Type::Vector, None) => return format!("({}, {})", value.0, value.1),
            _ => self.show(value, ty, &mut text),
        }
        text
    }

    pub fn piece_label(&self, index: usize) -> String {
        let (rules, pieces) = (self.game.rules, &self.now.world().pieces);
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
            Some(Scalar(row, col)) if pieces.iter().enumerate().any(is_twin) => {
                format!("{mine}@{row}:{col}")
            }
            _ => mine,
        }
    }
}
