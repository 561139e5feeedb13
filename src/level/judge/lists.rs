//! The items of a case that are not numbers or pictures: words, literal text and lists.

use std::io::Read;

use smallvec::SmallVec;

use super::json::{scalar, text, wanted};
use super::{Case, Cases};
use crate::diagnostic::Span;
use crate::ir::{Datum, Extent, InputItem, Repeat, Type};
use crate::level::lines::{Slice, indent};
use crate::level::mistake::{Item, Mistake};

/// The most members that the lists of one case may have in all.
pub const MAX_MEMBERS: usize = 1 << 23;

/// What may follow a value with no space between. An empty one stands for anything.
pub type Stops<'a> = [&'a str];

/// What an item may open with, right after a value.
pub fn stop_before(item: &InputItem) -> Option<&str> {
    match item {
        InputItem::Literal(words) => words.split_ascii_whitespace().next(),
        InputItem::Param(_, Type::Char) => Some(""),
        InputItem::Repeat(repeat) => stop_before(&repeat.items[0]),
        _ => None,
    }
}

impl<R: Read> Cases<'_, R> {
    /// Adds to `values` one for each param in the item.
    pub(super) fn read_item(
        &mut self,
        item: &InputItem,
        stops: &Stops,
        case: &mut Case,
        values: &mut Vec<Datum>,
    ) -> Result<(), Mistake> {
        let named = Item::of(item);
        match item {
            InputItem::Literal(words) => self.read_literal(words)?,
            InputItem::Repeat(repeat) => values
                .extend(self.read_repeat(repeat, named, stops, case)?.into_iter().map(Datum::Many)),
            InputItem::Param(_, Type::Number) => {
                values.push(Datum::One(self.read_number(named, stops)?.into()))
            }
            InputItem::Param(_, ty) => {
                let at = match ty {
                    Type::Char => {
                        self.expect_word(named)?;
                        self.take(self.rest.of(self.lines.text()).ceil_char_boundary(1))
                    }
                    _ => self.read_up_to(named, stops)?,
                };
                let (word, rules) = (at.of(self.lines.text()), self.legend.rules);
                let value = if ty.is_list() { Some(text(word)) } else { scalar(word, ty, rules) };
                values.push(
                    value.ok_or_else(|| Mistake::Unexpected { at, wanted: wanted(ty, rules) })?,
                );
                case.count_members(if ty.is_list() { word.len() } else { 0 })?;
            }
            _ => drop(self.read_up_to(named, stops)?),
        }
        Ok(())
    }

    /// A word, which ends early at a stop that opens with a sign.
    fn read_up_to(&mut self, item: Item, stops: &Stops) -> Result<Span, Mistake> {
        self.expect_word(item)?;
        let rest = self.rest.of(self.lines.text());
        let ends = |&(at, next): &(usize, char)| {
            next.is_ascii_whitespace()
                || (!next.is_alphanumeric()
                    && stops.iter().any(|stop| !stop.is_empty() && rest[at..].starts_with(stop)))
        };
        Ok(self.take(rest.char_indices().skip(1).find(ends).map_or(rest.len(), |(at, _)| at)))
    }

    fn read_literal(&mut self, words: &str) -> Result<(), Mistake> {
        for word in words.split_ascii_whitespace() {
            let is_there = self.find_word()?;
            if !self.rest.of(self.lines.text()).starts_with(word) {
                let at = if is_there { self.peek_word() } else { self.line_end() };
                return Err(Mistake::Unexpected { at, wanted: format!("`{word}`") });
            }
            self.advance(word.len());
        }
        Ok(())
    }

    /// The list of each of its params.
    fn read_repeat(
        &mut self,
        repeat: &Repeat,
        named: Item,
        stops: &Stops,
        case: &mut Case,
    ) -> Result<Vec<Vec<Datum>>, Mistake> {
        let Repeat { extent, items, params } = repeat;
        let count = self.open_list(extent, named, case)?;
        let was_in_line = self.is_in_line;
        let is_line = matches!(extent, Extent::Line | Extent::RestOfLine);
        if let (true, [InputItem::Param(_, Type::Char)]) = (is_line, &items[..]) {
            let line = self.take(self.rest.end - self.rest.start).of(self.lines.text());
            case.count_members(line.len())?;
            return Ok(vec![
                line.chars().map(|letter| Datum::One((letter as i64).into())).collect(),
            ]);
        }
        self.is_in_line |= is_line;
        let opening = stop_before(&items[0]);
        let mut last_stops = SmallVec::<[&str; 4]>::from_slice(stops);
        last_stops.push(opening.unwrap_or(","));
        let (mut lists, mut values) = (vec![Vec::new(); params.len()], Vec::new());
        for done in 0.. {
            if count == Some(done) || (count.is_none() && self.ends_list(extent, done)?) {
                break;
            }
            if done > 0
                && opening.is_none()
                && self.skip_comma()
                && count.is_none()
                && self.ends_list(extent, done)?
            {
                break;
            }
            case.count_members(1)?;
            for (index, item) in items.iter().enumerate() {
                let next = items.get(index + 1).map(stop_before);
                self.read_item(
                    item,
                    next.as_ref().map_or(&last_stops, Option::as_slice),
                    case,
                    &mut values,
                )?;
            }
            lists.iter_mut().zip(values.drain(..)).for_each(|(list, value)| list.push(value));
        }
        self.is_in_line = was_in_line;
        Ok(lists)
    }

    /// Moves to where a list begins, and gives its length if that is known.
    fn open_list(
        &mut self,
        extent: &Extent,
        named: Item,
        case: &Case,
    ) -> Result<Option<usize>, Mistake> {
        let (at, count) = match extent {
            Extent::Count(count) => (case.header, self.work_out(count, case)?),
            Extent::Stated => {
                self.expect_word(Item::Length)?;
                (self.rest, self.read_number(Item::Length, &[])?)
            }
            Extent::Line if self.rest.is_blank() => {
                let line = if self.is_in_line { None } else { self.lines.next_line()? };
                let line =
                    line.ok_or(Mistake::EndsEarly { last: self.lines.last(), item: named })?;
                self.rest = line.after(indent(self.lines.text(), line));
                return Ok(None);
            }
            Extent::Line if !self.opens_line() => {
                return Err(Mistake::Unexpected {
                    at: self.peek_word(),
                    wanted: "the end of the line".into(),
                });
            }
            _ => return Ok(None),
        };
        let length = usize::try_from(count).ok().filter(|&length| length <= MAX_MEMBERS);
        length.map(Some).ok_or(Mistake::Length { at, item: named, count })
    }

    /// Whether a list of unknown length ends here, after some members. It passes over the end.
    fn ends_list(&mut self, extent: &Extent, members: usize) -> Result<bool, Mistake> {
        match extent {
            Extent::Until(words) if self.find_word()? => {
                Ok(self.sentinel(words).map(|length| self.advance(length)).is_some())
            }
            Extent::Until(words) => Err(Mistake::Unexpected {
                at: self.line_end(),
                wanted: format!("`{words}` to end the list"),
            }),
            Extent::Paragraph if members == 0 => Ok(!self.find_word()?),
            Extent::Paragraph if self.rest.is_blank() && !self.is_in_line => {
                let line = self.lines.next_line()?.unwrap_or(self.rest);
                self.rest = line.after(indent(self.lines.text(), line));
                Ok(self.rest.is_blank())
            }
            _ => Ok(self.rest.is_blank()),
        }
    }

    /// The length of these whole words, if the line goes on with them.
    pub(super) fn sentinel(&self, words: &str) -> Option<usize> {
        let line = self.rest.of(self.lines.text());
        let after = words.split(' ').try_fold(line, |rest, word| {
            let after = rest.trim_ascii_start().strip_prefix(word)?;
            after.bytes().next().is_none_or(|next| next.is_ascii_whitespace()).then_some(after)
        })?;
        Some(line.len() - after.len())
    }

    pub(super) fn skip_comma(&mut self) -> bool {
        let has_comma = self.rest.of(self.lines.text()).starts_with(',');
        self.advance(has_comma.into());
        has_comma
    }

    fn line_end(&self) -> Span {
        Span { start: self.lines.last().end, ..self.lines.last() }
    }
}
