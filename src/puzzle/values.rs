//! The values of params: setting them from outside, and writing them down.

use std::sync::Arc;

use serde_json::Value as Json;

use super::Puzzle;
use crate::diagnostic::{Diagnostic, quoted};
use crate::interpret::{Value, character};
use crate::ir::{Datum, ParamId, Scalar, Type};
use crate::level::{Level, json};

/// The params that are set in every level, over what it says.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub numbers: Vec<(ParamId, i64)>,
    pub data: Vec<(ParamId, Datum)>,
}

impl Overrides {
    #[inline(always)]
    pub fn apply(&self, level: &mut Level) {
        level.0.params.extend_from_slice(&self.numbers);
        level.0.data.extend_from_slice(&self.data);
    }

    pub fn has(&self, param: ParamId) -> bool {
        self.numbers.iter().any(|(set, _)| *set == param)
            || self.data.iter().any(|(set, _)| *set == param)
    }
}

impl Puzzle {
    /// This puzzle with a param set in every level that it declares or reads, over what the level
    /// says. Gives `None` if there is no such param, or it is not a number.
    pub fn with_param(&self, name: &str, value: i64) -> Option<Self> {
        let param =
            self.rules().param(name).filter(|&param| *self.param_type(param) == Type::Number)?;
        Some(self.with_overrides(Overrides { numbers: vec![(param, value)], data: Vec::new() }))
    }

    /// The same for a param of any type, whose value is given as JSON. Text, a character or the
    /// name of an enum's value needs no quotes unless it is in a list.
    ///
    /// ```
    /// let puzzle = puzzle_run::Puzzle::built_in("combination-lock").unwrap();
    /// let puzzle = puzzle.with_value("target", "0009")?.with_value("deadends", r#"["8888"]"#)?;
    /// assert!(puzzle.with_value("deadends", "[8888]").is_err());
    /// # Ok::<(), puzzle_run::Diagnostic>(())
    /// ```
    pub fn with_value(&self, name: &str, value: &str) -> Result<Self, Diagnostic> {
        let lacking =
            || Diagnostic::error(format!("this puzzle has no param called {}", quoted(name)));
        let param = self.rules().param(name).ok_or_else(lacking)?;
        let mut more = Overrides::default();
        match self.read_value(param, value)? {
            Datum::One(number) if *self.param_type(param) == Type::Number => {
                more.numbers.push((param, number.0))
            }
            datum => more.data.push((param, datum)),
        }
        Ok(self.with_overrides(more))
    }

    fn with_overrides(&self, more: Overrides) -> Self {
        let (mut levels, mut all) = (self.levels.to_vec(), Overrides::clone(&self.overrides));
        levels.iter_mut().for_each(|level| more.apply(level));
        all.numbers.extend(more.numbers);
        all.data.extend(more.data);
        Self { spec: self.spec.clone(), levels: levels.into(), overrides: Arc::new(all) }
    }

    pub(crate) fn param_type(&self, param: ParamId) -> &Type {
        &self.rules().params[param.0].default.ty
    }

    pub(super) fn read_value(&self, param: ParamId, text: &str) -> Result<Datum, Diagnostic> {
        let (rules, ty) = (self.rules(), self.param_type(param));
        if let Some(datum) = json::scalar(text, ty, rules) {
            return Ok(datum);
        }
        let is_bare = *ty == Type::List(Box::new(Type::Char)) && !text.starts_with('"');
        let parsed = serde_json::from_str(text).ok().filter(|_| !is_bare);
        let is_json = parsed.is_some();
        json::from_json(&parsed.unwrap_or_else(|| text.into()), ty, rules).map_err(|mut misfit| {
            if !is_json {
                misfit.found = text.into();
            }
            Diagnostic::error(format!(
                "for {}, {}",
                quoted(&rules.params[param.0].name),
                misfit.message()
            ))
            .with_help(r#"a value is written as in JSON: 3, true, "text" or [[0, 1], [1, 2]]"#)
        })
    }

    pub(super) fn to_json(&self, datum: &Datum, ty: &Type) -> Json {
        match (datum, ty) {
            (Datum::Many(letters), _) if *ty.member() == Type::Char => text_of(letters).into(),
            (Datum::Many(members), _) => {
                members.iter().map(|member| self.to_json(member, ty.member())).collect()
            }
            (&Datum::One(Scalar(row, col)), Type::Vector | Type::Cell) => vec![row, col].into(),
            (Datum::One(truth), Type::Bool) => (truth.0 != 0).into(),
            (Datum::One(_), Type::Char | Type::Enum(_)) => self.to_word(datum, ty).into(),
            (Datum::One(number), _) => number.0.into(),
        }
    }

    /// A value that is not a pair, or a text, as a judge's input has it.
    pub(super) fn to_word(&self, datum: &Datum, ty: &Type) -> String {
        match (datum, ty) {
            (Datum::Many(letters), _) => text_of(letters),
            (Datum::One(letter), Type::Char) => character(letter.0).into(),
            (Datum::One(place), Type::Enum(id)) => {
                self.rules().enums[id.0].values[place.0 as usize].clone()
            }
            (Datum::One(number), _) => number.0.to_string(),
        }
    }

    /// A value as a `level` declaration has it.
    pub(super) fn to_literal(&self, datum: &Datum, ty: &Type) -> String {
        let in_quotes = |quote: char| {
            let escapes = [
                ('\\', r"\\"),
                ('\n', r"\n"),
                ('\t', r"\t"),
                ('{', r"\{"),
                (quote, &format!("\\{quote}")),
            ];
            let text = escapes
                .iter()
                .fold(self.to_word(datum, ty), |text, (from, to)| text.replace(*from, to));
            format!("{quote}{text}{quote}")
        };
        match (datum, ty) {
            (Datum::Many(_), _) if *ty.member() == Type::Char => in_quotes('"'),
            (Datum::Many(members), _) => {
                let members: Vec<_> =
                    members.iter().map(|member| self.to_literal(member, ty.member())).collect();
                format!("[{}]", members.join(", "))
            }
            (_, Type::Char) => in_quotes('\''),
            (Datum::One(truth), Type::Bool) => (truth.0 != 0).to_string(),
            (Datum::One(Scalar(row, col)), Type::Vector) => format!("({row}, {col})"),
            (&Datum::One(Scalar(row, col)), Type::Cell) => match self.rules().lattice.split(row) {
                (Some(layer), row) => format!("cell({layer}, {row}, {col})"),
                (None, row) => format!("cell({row}, {col})"),
            },
            _ => self.to_word(datum, ty),
        }
    }
}

fn text_of(letters: &[Datum]) -> String {
    letters
        .iter()
        .filter_map(
            |letter| if let Datum::One(code) = letter { Some(character(code.0)) } else { None },
        )
        .collect()
}

impl From<Value> for Datum {
    fn from(value: Value) -> Self {
        match value {
            Value::One(scalar) => Self::One(scalar),
            Value::Many(list) => Self::Many(list.values().map(Self::from).collect()),
        }
    }
}
