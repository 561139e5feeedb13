//! Params as JSON, and cases that are made of JSON values.

use std::io::Read;

use serde_json::Value as Json;

use super::{Case, Cases};
use crate::diagnostic::Span;
use crate::ir::{Datum, InputItem, Rules, Scalar, Type};
use crate::level::legend::Legend;
use crate::level::lines::Slice;
use crate::level::mistake::{Item, Mistake};
use crate::level::{Board, picture, singles};

/// Text that is longer than this is not parsed again until there is twice as much.
const SHORT_TEXT: usize = 1 << 16;

/// A part of a JSON value that is not what it should be.
#[derive(Debug)]
pub struct Misfit {
    /// Its indexes, as in `[2][0]`.
    pub place: String,
    pub wanted: String,
    pub found: String,
}

impl Misfit {
    fn new(wanted: impl Into<String>, found: &Json) -> Self {
        Self { place: String::new(), wanted: wanted.into(), found: found.to_string() }
    }

    fn at(mut self, index: usize) -> Self {
        self.place.insert_str(0, &format!("[{index}]"));
        self
    }
}

/// What a value of a type looks like, in words.
pub fn wanted(ty: &Type, rules: &Rules) -> String {
    match ty {
        Type::Number | Type::Piece(_) => "a whole number".into(),
        Type::Bool => "`true` or `false`".into(),
        Type::Char => "one character".into(),
        Type::Enum(id) => format!("one of `{}`", rules.enums[id.0].values.join("`, `")),
        Type::Vector | Type::Cell => "a row and a column, as in `[0, 1]`".into(),
        Type::List(member) if **member == Type::Char => "text".into(),
        Type::List(_) => "a list in square brackets".into(),
    }
}

/// The value of a type, other than a list or a pair, that a word spells.
pub fn scalar(word: &str, ty: &Type, rules: &Rules) -> Option<Datum> {
    let number = match (ty, word) {
        (Type::Number, _) => word.parse().ok()?,
        (Type::Bool, "0" | "false") => 0,
        (Type::Bool, "1" | "true") => 1,
        (Type::Char, _) => word.parse::<char>().ok()? as i64,
        (Type::Enum(id), _) => {
            rules.enums[id.0].values.iter().position(|name| name == word)? as i64
        }
        _ => return None,
    };
    Some(Datum::One(number.into()))
}

pub fn text(text: &str) -> Datum {
    Datum::Many(text.chars().map(|letter| Datum::One((letter as i64).into())).collect())
}

pub fn from_json(json: &Json, ty: &Type, rules: &Rules) -> Result<Datum, Misfit> {
    let datum = match (json, ty) {
        (Json::Array(members), Type::List(member)) => {
            return each(members, |json| from_json(json, member, rules)).map(Datum::Many);
        }
        (Json::Array(parts), Type::Vector | Type::Cell) => match &parts[..] {
            [row, col] => {
                row.as_i64().zip(col.as_i64()).map(|(row, col)| Datum::One(Scalar(row, col)))
            }
            _ => None,
        },
        (Json::String(letters), Type::List(member)) if **member == Type::Char => {
            Some(text(letters))
        }
        (Json::String(word), Type::Char | Type::Enum(_)) => scalar(word, ty, rules),
        (Json::Number(number), Type::Number) => {
            number.as_i64().map(|number| Datum::One(number.into()))
        }
        (Json::Bool(_) | Json::Number(_), Type::Bool) => scalar(&json.to_string(), ty, rules),
        _ => None,
    };
    datum.ok_or_else(|| Misfit::new(wanted(ty, rules), json))
}

fn each<T>(members: &[Json], read: impl Fn(&Json) -> Result<T, Misfit>) -> Result<Vec<T>, Misfit> {
    members
        .iter()
        .enumerate()
        .map(|(index, json)| read(json).map_err(|misfit| misfit.at(index)))
        .collect()
}

/// The glyphs of each row of a grid. There is a row at least, and all are equally long.
fn rows(json: &Json, legend: &Legend) -> Result<Vec<Vec<u16>>, Misfit> {
    let glyph = |json: &Json| {
        let glyph = json.as_str().map_or_else(
            || json.as_i64().and_then(|number| legend.cell(&number.to_string())),
            |cell| legend.cell(cell),
        );
        glyph.ok_or_else(|| Misfit::new("a glyph of this puzzle", json))
    };
    let row = |json: &Json| match json {
        Json::Array(cells) => each(cells, glyph),
        Json::String(cells) => {
            each(&cells.chars().map(|cell| cell.to_string().into()).collect::<Vec<_>>(), glyph)
        }
        _ => Err(Misfit::new("a row, as a list or as text", json)),
    };
    let lines = json
        .as_array()
        .filter(|rows| !rows.is_empty())
        .ok_or_else(|| Misfit::new("a list of rows", json))?;
    let rows = each(lines, row)?;
    match rows.iter().position(|row| row.len() != rows[0].len()) {
        Some(index) => {
            Err(Misfit::new(format!("a row of length {}", rows[0].len()), &lines[index]).at(index))
        }
        None => Ok(rows),
    }
}

impl<R: Read> Cases<'_, R> {
    pub(super) fn read_json_item(
        &mut self,
        item: &InputItem,
        case: &mut Case,
    ) -> Result<(), Mistake> {
        let named = Item::of(item);
        let (json, at) = self.read_json(named)?;
        let misfit = |misfit| Mistake::Misfit { at, item: named, misfit };
        let board = |legend: &Legend| {
            let rows = rows(&json, legend).map_err(misfit)?;
            picture::check_size(rows.len(), rows[0].len(), at)?;
            let board = Board::flat(rows.len(), rows[0].len(), rows.concat());
            singles::check(legend, &board, at, |_, _| at).map(|()| board)
        };
        match item {
            InputItem::Param(param, ty) => {
                case.give(*param, ty, from_json(&json, ty, self.legend.rules).map_err(misfit)?)
            }
            InputItem::Grid(_) => case.board = Some(board(&self.legend)?),
            InputItem::Goal => case.goal = Some(board(&self.legend.for_goal())?.into()),
            _ => {}
        }
        Ok(())
    }

    /// The next value, and its part of the line on which it begins.
    fn read_json(&mut self, item: Item) -> Result<(Json, Span), Mistake> {
        self.skip_name(item)?;
        let (start, line) = (self.rest.start, self.rest);
        let (parsed, length) = loop {
            let text = &self.lines.text()[start..];
            // A number ends at a comma, which a stream of values does not allow for.
            let text = if text.starts_with(['[', '"', '{']) {
                text
            } else {
                text.split([',', '\n']).next().unwrap_or(text)
            };
            let (mut values, known) =
                (serde_json::Deserializer::from_str(text).into_iter::<Json>(), text.len());
            let parsed = values.next();
            let length = values.byte_offset();
            let is_cut = text.starts_with(['[', '{'])
                && matches!(&parsed, Some(Err(error)) if error.is_eof());
            if !is_cut
                || !self
                    .await_text(start + if known < SHORT_TEXT { known + 1 } else { 2 * known })?
            {
                break (parsed, length);
            }
        };
        let json = match parsed {
            Some(Ok(json)) => json,
            None => {
                return Err(Mistake::Unexpected {
                    at: line.part(0, 1),
                    wanted: item.name(self.legend.rules),
                });
            }
            Some(Err(error)) => {
                for _ in 1..error.line() {
                    self.rest = self.lines.next_line()?.unwrap_or(self.rest);
                }
                let column = self
                    .rest
                    .of(self.lines.text())
                    .floor_char_boundary(error.column().saturating_sub(1));
                return Err(Mistake::NotJson { at: self.rest.part(column, 0), item, error });
            }
        };
        while self.lines.last().end < start + length && self.lines.next_line()?.is_some() {}
        self.rest = Span { start: start + length, end: self.lines.last().end };
        self.advance(0);
        self.skip_comma();
        Ok((json, line.part(0, length.min(line.end - start))))
    }

    /// Waits until the text reaches an offset or the input ends, and tells whether it has grown.
    fn await_text(&mut self, end: usize) -> Result<bool, Mistake> {
        let known = self.lines.text().len();
        self.lines.look_ahead(|lines| {
            while lines.text().len() < end && lines.next_line()?.is_some() {}
            Ok(lines.text().len() > known)
        })
    }

    /// Moves to the next value, past any `NAME =` before it. That must not name another item.
    fn skip_name(&mut self, item: Item) -> Result<(), Mistake> {
        self.expect_word(item)?;
        let rest = self.rest.of(self.lines.text());
        let name =
            &rest[..rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())];
        let Some(value) =
            rest[name.len()..].trim_start().strip_prefix('=').filter(|_| !name.is_empty())
        else {
            return Ok(());
        };
        let is_read = |param: &_| self.input.items.iter().any(|item| item.params().contains(param));
        if self
            .legend
            .rules
            .param(name)
            .filter(is_read)
            .is_some_and(|param| item != Item::Param(param))
        {
            return Err(Mistake::Unexpected {
                at: self.rest.part(0, name.len()),
                wanted: item.name(self.legend.rules),
            });
        }
        self.advance(rest.len() - value.len());
        self.expect_word(item)
    }
}
