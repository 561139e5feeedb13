//! Checks `input`, which says what one case of a judge's input holds.

use foldhash::HashMap;

use super::Checked;
use super::checker::Checker;
use super::problem::{InputProblem, ProblemKind, Role};
use super::scope::{Context, Frame, Time};
use crate::diagnostic::Span;
use crate::ir::{
    Expr, ExprKind, Extent, Input, InputItem, Lattice, Node, ParamId, Read, Repeat, Type,
};
use crate::syntax::ast::{self, Name};

/// Where an item stands.
#[derive(Clone, Copy)]
enum Within {
    Json,
    /// Inside this many repeats.
    Repeats(usize),
}

/// Something that a judge's case can give.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Rows,
    Cols,
    Layers,
    Grid,
    Goal,
    Param(ParamId),
}

/// The items so far, and where each part is read.
#[derive(Default)]
struct Reading {
    /// For each part, the place of its outermost item among those of the case, and its span.
    parts: HashMap<Part, (usize, Span)>,
    /// Each size and count, with the place of its outermost item.
    numbers: Vec<(usize, Expr)>,
    place: usize,
}

impl<'a> Checker<'a> {
    pub fn input(
        &mut self,
        written: &'a [ast::InputItem<'a>],
        until: Option<&(Span, Option<String>)>,
        span: Span,
    ) -> Checked<Input> {
        let opening = match written[0] {
            ast::InputItem::Word(name) if self.as_param(name)?.is_none() => name.text,
            _ => "",
        };
        let (counted, is_json) = (opening == "cases", opening == "json");
        let (within, mut reading) =
            (if is_json { Within::Json } else { Within::Repeats(0) }, Reading::default());
        let items = self
            .each(&written[usize::from(counted || is_json)..], |checker, item| {
                checker.input_items(item, within, &mut reading)
            })?
            .concat();
        if items.is_empty() {
            return self.refuse(span, InputProblem::Empty);
        }
        self.check_order(&reading)?;
        let sentinel =
            until.and_then(|(span, text)| Some(self.words(text.as_ref()?, *span))).transpose()?;
        let until_zeros = until.is_some() && sentinel.is_none();
        let input = Input { span, counted, is_json, items, until_zeros, sentinel };
        match until {
            Some(&(span, _)) if is_json => self.refuse(span, InputProblem::NotInJson),
            Some(&(span, _)) if until_zeros && !input.header().iter().any(InputItem::is_number) => {
                self.refuse(span, InputProblem::NoZeros)
            }
            _ => Ok(input),
        }
    }

    fn refuse<T>(&mut self, span: Span, problem: InputProblem) -> Checked<T> {
        self.fail(span, ProblemKind::Input(problem))
    }

    fn words(&mut self, text: &str, span: Span) -> Checked<String> {
        match text.split_ascii_whitespace().collect::<Vec<_>>().join(" ") {
            none if none.is_empty() => self.refuse(span, InputProblem::BlankText),
            words => Ok(words),
        }
    }

    fn input_items(
        &mut self,
        item: &'a ast::InputItem<'a>,
        within: Within,
        reading: &mut Reading,
    ) -> Checked<Vec<InputItem>> {
        use ast::InputItem::{Literal, Record, Repeat, SizedGrid, Word};
        let item = match (item, within) {
            (Record(items), _) => {
                return Ok(self
                    .each(items, |checker, item| checker.input_items(item, within, reading))?
                    .concat());
            }
            (Word(name), _) => self.input_word(*name, within, reading)?,
            (Literal(span, _) | Repeat(_, span, _) | SizedGrid(span, _), Within::Json) => {
                return self.refuse(*span, InputProblem::NotInJson);
            }
            (Literal(_, text), _) => InputItem::Literal(text.clone()),
            (SizedGrid(span, sizes), _) => {
                let [rows, cols] =
                    sizes.each_ref().map(|size| self.case_number(size, "a grid's size", reading));
                let grid = InputItem::Grid(Some(Box::new((rows?, cols?))));
                self.note_read(&grid, *span, reading)?;
                grid
            }
            (Repeat(item, span, extent), Within::Repeats(depth)) => {
                let extent = self.extent(extent, *span, reading);
                let items = self.deeper(1, *span, |checker| {
                    checker.input_items(item, Within::Repeats(depth + 1), reading)
                })?;
                let params = items.iter().flat_map(InputItem::params).copied().collect();
                InputItem::Repeat(Box::new(self::Repeat { extent: extent?, items, params }))
            }
        };
        reading.place += usize::from(!matches!(within, Within::Repeats(1..)));
        Ok(vec![item])
    }

    fn case_number(
        &mut self,
        number: &'a ast::Expr<'a>,
        what: &'static str,
        reading: &mut Reading,
    ) -> Checked<Expr> {
        let frame = Frame::new(Time::Judge(what), Context::Elsewhere);
        let number = self.apart(frame, |checker| checker.number(number))?;
        reading.numbers.push((reading.place, number.clone()));
        Ok(number)
    }

    fn extent(
        &mut self,
        extent: &'a ast::Extent<'a>,
        span: Span,
        reading: &mut Reading,
    ) -> Checked<Extent> {
        Ok(match extent {
            ast::Extent::Open => Extent::Paragraph,
            ast::Extent::Until(text) if text == "\n" => Extent::RestOfLine,
            ast::Extent::Until(text) => Extent::Until(self.words(text, span)?),
            ast::Extent::Count(count) => match count.kind {
                ast::ExprKind::Name(Name { text: "_", .. }) if !self.is_declared("_") => {
                    Extent::Stated
                }
                ast::ExprKind::Name(Name { text: "line", .. }) if !self.is_declared("line") => {
                    Extent::Line
                }
                _ => Extent::Count(self.case_number(count, "a list's length", reading)?),
            },
        })
    }

    fn input_word(
        &mut self,
        name: Name<'a>,
        within: Within,
        reading: &mut Reading,
    ) -> Checked<InputItem> {
        let item = match (self.as_param(name)?, name.text) {
            (Some(param), _) => {
                self.global(name.text);
                InputItem::Param(param, self.type_read(param, within, name.span)?)
            }
            (_, "_") => InputItem::Skip,
            (_, "rows") => InputItem::Rows,
            (_, "cols") => InputItem::Cols,
            (_, "size") => InputItem::Size,
            (_, "grid") => InputItem::Grid(None),
            (_, "layers") if self.rules.lattice == Lattice::Layers => InputItem::Layers,
            (_, "goal") if self.rules.goal.is_some() => InputItem::Goal,
            (_, "cases" | "json") => return self.refuse(name.span, InputProblem::NotFirst),
            _ => return self.unknown(name, Role::InputItem),
        };
        let is_flat = matches!(self.rules.lattice, Lattice::Square | Lattice::Wraps { .. })
            && !self.rules.thin_walls;
        match (&item, within) {
            (InputItem::Param(..) | InputItem::Skip, _) | (_, Within::Repeats(0)) => {}
            (InputItem::Grid(_) | InputItem::Goal, Within::Json) if is_flat => {}
            (_, Within::Json) => return self.refuse(name.span, InputProblem::NotInJson),
            (_, Within::Repeats(_)) => return self.refuse(name.span, InputProblem::Repeated),
        }
        self.note_read(&item, name.span, reading)?;
        Ok(item)
    }

    /// The type of each value that is read for a param.
    fn type_read(&mut self, param: ParamId, within: Within, span: Span) -> Checked<Type> {
        let whole = self.rules.params[param.0].default.ty.clone();
        let Within::Repeats(depth) = within else { return Ok(whole) };
        match (0..depth).try_fold(&whole, |ty, _| ty.is_list().then(|| ty.member())) {
            Some(Type::List(member)) if **member == Type::Char => Ok(Type::List(member.clone())),
            Some(Type::Cell | Type::Vector) => self.refuse(span, InputProblem::Pair),
            Some(ty) if !ty.is_list() => Ok(ty.clone()),
            _ => self.refuse(
                span,
                InputProblem::Brackets { sort: self.sort(&whole).to_string(), depth },
            ),
        }
    }

    fn note_read(&mut self, item: &InputItem, span: Span, reading: &mut Reading) -> Checked<()> {
        let parts: &[Part] = match item {
            InputItem::Grid(_) if self.rules.tiles.is_empty() && self.is_whole => {
                return self.fail(span, ProblemKind::NoBoard);
            }
            InputItem::Rows => &[Part::Rows],
            InputItem::Cols => &[Part::Cols],
            InputItem::Size => &[Part::Rows, Part::Cols],
            InputItem::Layers => &[Part::Layers],
            InputItem::Grid(_) => &[Part::Grid],
            InputItem::Goal => &[Part::Goal],
            InputItem::Param(param, _) => &[Part::Param(*param)],
            InputItem::Skip | InputItem::Literal(_) | InputItem::Repeat(_) => &[],
        };
        match parts.iter().find_map(|&part| reading.parts.insert(part, (reading.place, span))) {
            Some((_, first)) => self.refuse(span, InputProblem::ReadTwice { first }),
            None => Ok(()),
        }
    }

    /// Refuses whatever needs something that is not read before it.
    fn check_order(&mut self, reading: &Reading) -> Checked<()> {
        for (first, second) in [(Part::Layers, Part::Grid), (Part::Grid, Part::Goal)] {
            if let (Some(&(later, span)), Some(&(earlier, other))) =
                (reading.parts.get(&first), reading.parts.get(&second))
                && earlier < later
            {
                return self.refuse(span, InputProblem::TooLate { other });
            }
        }
        for (place, number) in &reading.numbers {
            // A param reads only those before it, so each can be judged from what is known of them.
            let mut params = Vec::new();
            for (index, param) in self.rules.params.iter().enumerate() {
                params.push(match reading.parts.get(&Part::Param(ParamId(index))) {
                    Some((read, _)) => read < place,
                    None => reading.unknown_in(&param.default, *place, &params).is_none(),
                });
            }
            if let Some(span) = reading.unknown_in(number, *place, &params) {
                return self.refuse(span, InputProblem::NotReadYet);
            }
            self.grow(params.len(), number.span)?;
        }
        Ok(())
    }
}

impl Reading {
    /// The first part of an expression that the items before a place do not settle.
    fn unknown_in(&self, expr: &Expr, place: usize, known_params: &[bool]) -> Option<Span> {
        let is_read = |part| self.parts.get(&part).is_some_and(|&(read, _)| read < place);
        let mut unknown = None;
        Node::Expr(expr).walk(&mut |node| {
            let Node::Expr(expr) = node else { return };
            let is_known = match expr.kind {
                ExprKind::Rows => is_read(Part::Rows),
                ExprKind::Cols => is_read(Part::Cols),
                ExprKind::Layers => is_read(Part::Layers),
                ExprKind::Param(param) | ExprKind::Data(param) => {
                    known_params.get(param.0) == Some(&true)
                }
                _ => {
                    matches!(expr.read(), Read::Nothing | Read::Local(_))
                        && expr.ty.kinds().is_empty()
                }
            };
            unknown = unknown.or((!is_known).then_some(expr.span));
        });
        unknown
    }
}
