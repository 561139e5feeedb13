//! Checks the declarations that say where levels come from and how answers are printed.

use super::Checked;
use super::checker::Checker;
use super::declare::Meaning;
use super::problem::{InputProblem, Misuse, ProblemKind, Role};
use super::scope::{Context, Frame, Time};
use crate::diagnostic::Span;
use crate::ir::{
    Datum, Expect, Expr, ExprKind, Input, InputItem, Lattice, LevelDecl, Node, Output, ParamId,
    Type,
};
use crate::syntax::ast::{self, DeclKind, Name};

impl<'a> Checker<'a> {
    pub fn judge(&mut self) {
        for decl in self.decls {
            match &decl.kind {
                DeclKind::Input { items, until_zeros } => {
                    self.rules.input = self.input(items, *until_zeros, decl.span).ok();
                }
                DeclKind::Output { solved, unsolved, between } => {
                    self.rules.output = self.output(solved, unsolved, between).ok();
                }
                DeclKind::Level(level) => {
                    let level = self.level(level, decl.span);
                    self.rules.levels.extend(level);
                }
                _ => {}
            }
        }
    }

    /// The param with this name, if there is one. It hides a built-in word.
    fn as_param(&mut self, name: Name<'a>) -> Checked<Option<ParamId>> {
        match self.globals.get(name.text).map(|global| global.meaning) {
            Some(Meaning::Param(param)) => {
                self.note_use(name);
                self.param(param, name).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn input(
        &mut self,
        written: &'a [ast::InputItem<'a>],
        until_zeros: Option<Span>,
        span: Span,
    ) -> Checked<Input> {
        let counted = match written[0] {
            ast::InputItem::Word(name) => name.text == "cases" && self.as_param(name)?.is_none(),
            ast::InputItem::SizedGrid(..) => false,
        };
        let items = self.each(&written[usize::from(counted)..], Self::input_item)?;
        if items.is_empty() {
            return self.fail(span, ProblemKind::Input(InputProblem::Empty));
        }
        self.check_order(&items)?;
        let items: Vec<_> = items.into_iter().map(|(item, _)| item).collect();
        let mut header = items.iter().take_while(|item| !matches!(item, InputItem::Grid(_)));
        match until_zeros {
            Some(until) if header.all(|item| matches!(item, InputItem::Skip)) => {
                self.fail(until, ProblemKind::Input(InputProblem::NoZeros))
            }
            _ => Ok(Input { span, counted, items, until_zeros: until_zeros.is_some() }),
        }
    }

    fn input_item(&mut self, item: &'a ast::InputItem<'a>) -> Checked<(InputItem, Span)> {
        let (item, span) = match item {
            ast::InputItem::Word(name) => (self.input_word(*name)?, name.span),
            ast::InputItem::SizedGrid(span, sizes) => {
                let frame = Frame::new(Time::Judge("a grid's size"), Context::Elsewhere);
                let [rows, cols] =
                    self.apart(frame, |checker| sizes.each_ref().map(|size| checker.number(size)));
                (InputItem::Grid(Some(Box::new((rows?, cols?)))), *span)
            }
        };
        if matches!(item, InputItem::Grid(_)) && self.rules.tiles.is_empty() && self.is_whole {
            return self.fail(span, ProblemKind::NoBoard);
        }
        Ok((item, span))
    }

    fn input_word(&mut self, name: Name<'a>) -> Checked<InputItem> {
        if let Some(param) = self.as_param(name)? {
            if self.rules.params[param.0].default.ty != Type::Number {
                return self.fail(name.span, ProblemKind::Misuse(Misuse::NotANumberParam));
            }
            self.global(name.text);
            return Ok(InputItem::Param(param));
        }
        match name.text {
            "rows" => Ok(InputItem::Rows),
            "cols" => Ok(InputItem::Cols),
            "size" => Ok(InputItem::Size),
            "grid" => Ok(InputItem::Grid(None)),
            "_" => Ok(InputItem::Skip),
            "cases" => self.fail(name.span, ProblemKind::Input(InputProblem::LateCases)),
            _ => self.unknown(name, Role::InputItem),
        }
    }

    /// Refuses an item that is read twice, and a grid whose size needs what is not read before it.
    fn check_order(&mut self, items: &[(InputItem, Span)]) -> Checked<()> {
        let mut read = foldhash::HashMap::default();
        for (item, span) in items {
            for part in Part::read_by(item) {
                if let Some(first) = read.insert(part, *span) {
                    return self.fail(*span, ProblemKind::Input(InputProblem::ReadTwice { first }));
                }
            }
        }
        for (item, grid) in items {
            let InputItem::Grid(Some(sizes)) = item else { continue };
            let mut unread = None;
            for size in [&sizes.0, &sizes.1] {
                Node::Expr(size).walk(&mut |node| {
                    let Node::Expr(expr) = node else { return };
                    let Some(part) = Part::needed_by(&expr.kind) else { return };
                    let is_known = match read.get(&part) {
                        Some(item) => item.start < grid.start,
                        None => matches!(part, Part::Param(_)),
                    };
                    unread = unread.or((!is_known).then_some(expr.span));
                });
            }
            if let Some(span) = unread {
                return self.fail(span, ProblemKind::Input(InputProblem::NotReadYet));
            }
        }
        Ok(())
    }

    fn output(
        &mut self,
        solved: &'a ast::Expr<'a>,
        unsolved: &'a ast::Expr<'a>,
        between: &str,
    ) -> Checked<Output> {
        let mut line = |text, context| {
            self.apart(Frame::new(Time::Judge("an output line"), context), |checker| {
                checker.text(text)
            })
        };
        let (solved, unsolved) =
            (line(solved, Context::SolvedLine), line(unsolved, Context::UnsolvedLine));
        Ok(Output { solved: solved?, unsolved: unsolved?, between: between.to_owned() })
    }

    fn level(&mut self, level: &'a ast::Level<'a>, span: Span) -> Checked<LevelDecl> {
        let mut checked = LevelDecl {
            span,
            name: level.name.clone(),
            rows: None,
            cols: None,
            layers: None,
            data: Vec::new(),
            goal: level.goal,
            params: Vec::new(),
            expect: level.expect.map(|expect| match expect {
                ast::Expect::Cost(cost) => Expect::Cost(cost),
                ast::Expect::Unsolvable => Expect::Unsolvable,
            }),
            picture: level.picture,
        };
        self.distinct(level.settings.iter().map(|(name, _)| *name));
        self.each(&level.settings, |checker, (name, value)| {
            let param = checker.as_param(*name)?;
            let ty = param
                .map_or(Type::Number, |param| checker.rules.params[param.0].default.ty.clone());
            let given = checker.set_up("a level's param", |checker| checker.typed(value, &ty))?;
            let Some(datum) = datum(&given) else {
                return checker.fail(value.span, ProblemKind::Misuse(Misuse::NotADatum));
            };
            let number = given.constant().filter(|_| ty == Type::Number).map(|number| number.0);
            match (param, number, name.text) {
                (Some(param), Some(number), _) => checked.params.push((param, number)),
                (Some(param), None, _) => checked.data.push((param, datum)),
                (None, _, "rows") => checked.rows = number,
                (None, _, "cols") => checked.cols = number,
                (None, _, "layers") if checker.rules.lattice == Lattice::Layers => {
                    checked.layers = number
                }
                (None, ..) => return checker.unknown(*name, Role::Setting),
            }
            Ok(())
        })?;
        Ok(checked)
    }
}

fn datum(expr: &Expr) -> Option<Datum> {
    match &expr.kind {
        ExprKind::List(members) => {
            members.iter().map(datum).collect::<Option<_>>().map(Datum::Many)
        }
        _ => expr.constant().map(Datum::One),
    }
}

/// Something that a judge's case can give.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Rows,
    Cols,
    Grid,
    Param(ParamId),
}

impl Part {
    fn read_by(item: &InputItem) -> Vec<Self> {
        match item {
            InputItem::Rows => vec![Self::Rows],
            InputItem::Cols => vec![Self::Cols],
            InputItem::Size => vec![Self::Rows, Self::Cols],
            InputItem::Param(param) => vec![Self::Param(*param)],
            InputItem::Grid(_) => vec![Self::Grid],
            InputItem::Skip => Vec::new(),
        }
    }

    fn needed_by(expr: &ExprKind) -> Option<Self> {
        match expr {
            ExprKind::Rows => Some(Self::Rows),
            ExprKind::Cols => Some(Self::Cols),
            ExprKind::Param(param) => Some(Self::Param(*param)),
            _ => None,
        }
    }
}
