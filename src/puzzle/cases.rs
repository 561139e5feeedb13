//! Writes sketches as a judge's input.

use serde_json::Value as Json;

use super::Puzzle;
use super::sketches::ORIGIN;
use crate::diagnostic::Diagnostic;
use crate::interpret;
use crate::ir::{Datum, Expr, Extent, Input, InputItem, ParamId, Repeat, Symbol, Type};
use crate::level::{GridSize, Known, Level, Sketch};

impl Puzzle {
    /// Sketches as a judge's input, which [`Self::read_cases`] reads back with the same boards and
    /// lists. The numbers that give their sizes follow from them. Params that the `input` format has
    /// no place for are left out.
    pub fn write_cases(&self, sketches: &[Sketch]) -> Result<String, Diagnostic> {
        let text = match &self.rules().input {
            Some(input) => self.judge_input(input, sketches)?,
            None => {
                let pictures = sketches.iter().map(|sketch| sketch.entry(self.has_thin_walls()));
                pictures.collect::<Vec<_>>().join("\n")
            }
        };
        let mut cases = self.read_cases(ORIGIN, text.as_bytes());
        for sketch in sketches {
            let read = self.same_board(cases.next(), sketch)?;
            let meant = self.data_of(sketch)?;
            let is_same = |(param, datum): &(ParamId, Datum)| {
                self.overrides.has(*param)
                    || meant.iter().all(|(other, meant)| other != param || meant == datum)
            };
            if !read.0.data.iter().all(is_same) {
                return Err(Diagnostic::error(
                    "these lists cannot be written so that they read back the same",
                ));
            }
        }
        drop(cases);
        Ok(text)
    }

    /// The level of a sketch, in which every param that `input` reads is set.
    pub(crate) fn case_of(&self, sketch: &Sketch) -> Result<Level, Diagnostic> {
        let mut level = self.level(sketch)?;
        let read =
            self.rules().input.iter().flat_map(|input| &input.items).flat_map(InputItem::params);
        let unset: Vec<_> = read
            .filter(|&&param| {
                value(&level.0.params, param).is_none() && value(&level.0.data, param).is_none()
            })
            .collect();
        let mut opening = interpret::Opening::default();
        if !unset.is_empty() {
            interpret::set_up(self.rules(), self.prepared(), &level, None, &mut opening)
                .map_err(|abort| abort.presume_fault().diagnostic(self.source()))?;
        }
        for &param in unset {
            match self.param_type(param) {
                Type::Number => level.0.params.push((param, opening.stage.params[param.0])),
                _ => level.0.data.push((param, opening.stage.data[param.0].clone().into())),
            }
        }
        Ok(level)
    }

    fn judge_input(&self, input: &Input, sketches: &[Sketch]) -> Result<String, Diagnostic> {
        let mut page =
            Page(if input.counted { format!("{}\n", sketches.len()) } else { String::new() });
        for sketch in sketches {
            let crate::level::Contents { params, data, .. } = *self.case_of(sketch)?.0;
            let layers = sketch.layers.max(1);
            let mut case = Case {
                puzzle: self,
                input,
                sketch,
                params,
                data,
                sides: [layers, sketch.rows / layers, sketch.cols],
            };
            if input.is_json {
                input.items.iter().for_each(|item| page.0 += &format!("{}\n", case.json(item)));
            } else {
                case.fit_sizes();
                case.write(&mut page);
            }
        }
        let zeros = input
            .header()
            .iter()
            .filter(|item| input.until_zeros && !matches!(item, InputItem::Literal(_)));
        zeros.map(|_| "0").chain(input.sentinel.as_deref()).for_each(|word| page.word(word));
        page.end_line();
        Ok(page.0)
    }
}

/// Where a param is set twice, the later one holds.
fn value<T>(settings: &[(ParamId, T)], param: ParamId) -> Option<&T> {
    settings.iter().rfind(|(set, _)| *set == param).map(|(_, value)| value)
}

struct Case<'a> {
    puzzle: &'a Puzzle,
    input: &'a Input,
    sketch: &'a Sketch,
    params: Vec<(ParamId, i64)>,
    data: Vec<(ParamId, Datum)>,
    /// What is written for the layers, the rows and the columns.
    sides: [usize; 3],
}

impl<'a> Case<'a> {
    fn number(&self, item: &InputItem) -> i64 {
        match item {
            InputItem::Layers => self.sides[0] as i64,
            InputItem::Rows | InputItem::Size => self.sides[1] as i64,
            InputItem::Cols => self.sides[2] as i64,
            InputItem::Param(param, _) => value(&self.params, *param).copied().unwrap_or_default(),
            _ => 1,
        }
    }

    fn set_number(&mut self, item: &InputItem, number: i64) {
        match item {
            InputItem::Rows => self.sides[1] = number as usize,
            InputItem::Cols => self.sides[2] = number as usize,
            InputItem::Size => self.sides[1..].fill(number as usize),
            InputItem::Param(param, _) => {
                self.params.retain(|(set, _)| set != param);
                self.params.push((*param, number));
            }
            _ => {}
        }
    }

    fn values(&self, item: &InputItem) -> Vec<&Datum> {
        item.params().iter().filter_map(|&param| value(&self.data, param)).collect()
    }

    fn work_out(&self, size: &Expr) -> Option<usize> {
        let known = Known { params: &self.params, data: &self.data, sides: self.sides };
        self.puzzle.work_out(size, &known).ok()?.try_into().ok()
    }

    /// A size cannot be worked backwards, so each number in turn is tried at every value.
    fn fit_sizes(&mut self) {
        let mut sizes = Vec::new();
        for item in &self.input.items {
            match item {
                InputItem::Grid(Some(size)) => {
                    sizes.extend([(&size.0, self.sides[1]), (&size.1, self.sides[2])])
                }
                _ => lengths(item, &self.values(item), &mut sizes),
            }
        }
        let misses = |case: &Self| {
            sizes.iter().filter(|&&(size, length)| case.work_out(size) != Some(length)).count()
        };
        let most = 2 * sizes.iter().map(|&(_, length)| length as i64).sum::<i64>() + 2;
        for item in self.input.items.iter().filter(|item| item.is_number()) {
            if misses(self) > 0 {
                let best = [self.number(item)].into_iter().chain(0..=most).min_by_key(|&number| {
                    self.set_number(item, number);
                    misses(self)
                });
                self.set_number(item, best.unwrap_or_default());
            }
        }
    }

    fn write(&self, page: &mut Page) {
        let mut knows_rows = false;
        for item in &self.input.items {
            knows_rows |=
                matches!(item, InputItem::Rows | InputItem::Size | InputItem::Grid(Some(_)));
            match item {
                InputItem::Grid(_) | InputItem::Goal => {
                    page.end_line();
                    page.0 += &self.picture(self.cells(item));
                    if !std::mem::replace(&mut knows_rows, true) {
                        page.0.push('\n');
                    }
                }
                InputItem::Repeat(repeat) => {
                    if !matches!(repeat.extent, Extent::RestOfLine) {
                        page.end_line();
                    }
                    self.write_item(item, &self.values(item), page);
                    page.0.push('\n');
                }
                number if number.is_number() => page.word(&self.number(number).to_string()),
                _ => self.write_item(item, &self.values(item), page),
            }
        }
        page.end_line();
    }

    fn write_item(&self, item: &InputItem, values: &[&Datum], page: &mut Page) {
        match (item, values) {
            (InputItem::Literal(text), _) => page.literal(text),
            (InputItem::Repeat(repeat), _) => self.write_repeat(repeat, values, page),
            (InputItem::Param(_, ty), [value]) => page.word(&self.puzzle.to_word(value, ty)),
            _ => page.word("1"),
        }
    }

    /// Members of several parts get a line each. The last line is left open.
    fn write_repeat(&self, repeat: &Repeat, lists: &[&Datum], page: &mut Page) {
        let length = match (lists.first(), &repeat.extent) {
            (Some(list), _) => members(list).len(),
            (None, Extent::Count(count)) => {
                self.work_out(count).unwrap_or_default().min(crate::level::MAX_MEMBERS)
            }
            (None, _) => 1,
        };
        let is_line = matches!(repeat.extent, Extent::Line | Extent::RestOfLine);
        let is_tall = !is_line && matches!(repeat.items[..], [InputItem::Repeat(_)] | [_, _, ..]);
        let next_line = |page: &mut Page| page.0.extend(is_tall.then_some('\n'));
        let is_stated = matches!(repeat.extent, Extent::Stated);
        if is_stated {
            page.word(&length.to_string());
        }
        if let ([InputItem::Param(_, ty @ Type::Char)], [text]) = (&repeat.items[..], lists) {
            page.word(&self.puzzle.to_word(text, ty));
        } else {
            for index in 0..length {
                if index > 0 || is_stated {
                    next_line(page);
                }
                each_item(repeat, lists, index, |item, values| self.write_item(item, values, page));
            }
        }
        match &repeat.extent {
            Extent::Until(words) => {
                next_line(page);
                page.word(words);
            }
            Extent::Paragraph => page.0.push('\n'),
            _ => {}
        }
    }

    fn cells(&self, item: &InputItem) -> &'a [Symbol] {
        if matches!(item, InputItem::Goal) { &self.sketch.goal } else { &self.sketch.cells }
    }

    /// Layers whose number is given stand under each other: numbers apart, characters in blocks.
    fn picture(&self, cells: &[Symbol]) -> String {
        let Sketch { rows, cols, layers, .. } = *self.sketch;
        if !self.input.items.iter().any(|item| matches!(item, InputItem::Layers)) {
            return Sketch { cells: cells.to_vec(), ..self.sketch.clone() }
                .picture(self.puzzle.has_thin_walls());
        }
        let has_numbers = cells.iter().any(|cell| matches!(cell, Symbol::Number(_)));
        let (between, after) = if has_numbers { (" ", "") } else { ("", "\n") };
        let row = |cells: &[Symbol]| {
            cells.iter().map(Symbol::to_string).collect::<Vec<_>>().join(between) + "\n"
        };
        let layers = cells.chunks((rows / layers.max(1) * cols).max(1));
        layers.map(|layer| layer.chunks(cols.max(1)).map(row).collect::<String>() + after).collect()
    }

    fn json(&self, item: &InputItem) -> Json {
        let cell = |cell: &Symbol| match *cell {
            Symbol::Number(number) => Json::from(number),
            Symbol::Char(letter) => letter.to_string().into(),
        };
        match (item, &self.values(item)[..]) {
            (InputItem::Param(_, ty), [value]) => self.puzzle.to_json(value, ty),
            (InputItem::Grid(_) | InputItem::Goal, _) => self
                .cells(item)
                .chunks(self.sketch.cols.max(1))
                .map(|row| row.iter().map(cell).collect::<Json>())
                .collect(),
            _ => self.number(item).into(),
        }
    }
}

fn members(list: &Datum) -> &[Datum] {
    if let Datum::Many(members) = list { members } else { &[] }
}

/// Shows each item of a repeat, with the values of its params at one index of their lists.
fn each_item<'r>(
    repeat: &'r Repeat,
    mut lists: &[&Datum],
    index: usize,
    mut visit: impl FnMut(&'r InputItem, &[&Datum]),
) {
    for item in &repeat.items {
        let own = lists.split_off(..item.params().len()).unwrap_or_default();
        visit(item, &own.iter().filter_map(|list| members(list).get(index)).collect::<Vec<_>>());
    }
}

/// Adds each count in an item, with the length of the first list that it stands for.
fn lengths<'r>(item: &'r InputItem, lists: &[&Datum], sizes: &mut Vec<(&'r Expr, usize)>) {
    let (InputItem::Repeat(repeat), [first, ..]) = (item, lists) else { return };
    if let Extent::Count(count) = &repeat.extent {
        sizes.push((count, members(first).len()));
    }
    each_item(repeat, lists, 0, |item, lists| lengths(item, lists, sizes));
}

/// Text to which words are added.
struct Page(String);

impl Page {
    fn word(&mut self, word: &str) {
        let is_joined = self.0.is_empty() || self.0.ends_with([' ', '\n', ',', '(', '[']);
        self.0.extend([if is_joined { "" } else { " " }, word]);
    }

    /// Text that opens with a sign or a space follows the last word directly.
    fn literal(&mut self, text: &str) {
        if text.starts_with(char::is_alphanumeric) { self.word(text) } else { self.0 += text }
    }

    fn end_line(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with('\n') {
            self.0.push('\n');
        }
    }
}
