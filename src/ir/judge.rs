//! A judge's formats: what a case holds, and what is printed for it.

use super::{Expr, Local, ParamId, Text, Type};
use crate::diagnostic::Span;

/// What one case of a judge's input holds.
#[derive(Clone, Debug)]
pub struct Input {
    pub span: Span,
    /// `cases`: the number of cases opens the input.
    pub counted: bool,
    /// `json`: each item is a param, `_`, a plain `grid` or `goal`, and comes as a JSON value.
    pub is_json: bool,
    pub items: Vec<InputItem>,
    pub until_zeros: bool,
    /// The words that stand in place of a case to end the input.
    pub sentinel: Option<String>,
}

#[derive(Clone, Debug)]
pub enum InputItem {
    Rows,
    Cols,
    Size,
    Layers,
    /// With the type of what is read: that of the param, less a list for each repeat around it.
    Param(ParamId, Type),
    Skip,
    /// The sizes are numbers that read nothing but params, `rows` and `cols`.
    Grid(Option<Box<(Expr, Expr)>>),
    /// A picture of the board's size. It follows the grid, if there is one.
    Goal,
    /// Only its words are read. Its spaces and line ends lay out the cases that are written.
    Literal(String),
    Repeat(Box<Repeat>),
}

/// Items that come again and again. Each param among them gets the list of its values.
#[derive(Clone, Debug)]
pub struct Repeat {
    pub extent: Extent,
    /// Params, skipped words, literals and other repeats. There is one at least.
    pub items: Vec<InputItem>,
    /// The params among them, at any depth, in order.
    pub params: Vec<ParamId>,
}

/// How far a repeat goes.
#[derive(Clone, Debug)]
pub enum Extent {
    /// A number that reads only what the case has given before the outermost repeat.
    Count(Expr),
    /// `[_]`: the count comes first.
    Stated,
    /// Up to these words, of which there is one at least.
    Until(String),
    /// `[line]`: one whole line.
    Line,
    /// `[until "\n"]`.
    RestOfLine,
    /// `[]`: up to a blank line or the end of the input.
    Paragraph,
}

impl Input {
    /// The items of a case that `until zeros` takes for the end of the input.
    pub fn header(&self) -> &[InputItem] {
        let is_plain = |item: &&InputItem| match item {
            InputItem::Literal(text) => text.trim_ascii().is_empty(),
            other => other.is_number() || matches!(other, InputItem::Skip),
        };
        &self.items[..self.items.iter().take_while(is_plain).count()]
    }
}

impl InputItem {
    pub fn is_number(&self) -> bool {
        matches!(
            self,
            Self::Rows | Self::Cols | Self::Size | Self::Layers | Self::Param(_, Type::Number)
        )
    }

    /// The params that it gives values.
    pub fn params(&self) -> &[ParamId] {
        match self {
            Self::Param(param, _) => std::slice::from_ref(param),
            Self::Repeat(repeat) => &repeat.params,
            _ => &[],
        }
    }
}

/// A judge's output lines. They read only params, the board's size and the locals named below.
#[derive(Clone, Debug)]
pub struct Output {
    pub solved: Line,
    pub unsolved: Line,
    pub between: String,
}

impl Output {
    /// The case's number, from 1.
    pub const CASE: Local = Local(0);
    /// The solution's length. Only in the line for a solved case.
    pub const MOVES: Local = Local(1);
    /// The solution's cost, in the line for a solved case. In a question, the position's cost.
    pub const COST: Local = Local(2);

    pub fn questions(&self) -> impl Iterator<Item = &Question> {
        self.solved.questions.iter().chain(&self.unsolved.questions)
    }

    /// Whether a verdict alone is too little to write its lines.
    pub fn asks(&self) -> bool {
        self.solved.asks() || self.unsolved.asks()
    }
}

/// The text reads each answer as a param that has no name, and that is set just before it is written.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: Text,
    pub questions: Vec<Question>,
    /// The params that stand for the solution's objectives, each with that one's place in `minimize`.
    pub totals: Vec<(ParamId, usize)>,
}

impl Line {
    pub fn of(text: Text) -> Self {
        Self { text, questions: Vec::new(), totals: Vec::new() }
    }

    pub fn asks(&self) -> bool {
        !self.questions.is_empty() || !self.totals.is_empty()
    }
}

/// The values that a term takes in some positions. Its frame begins as that of a line does.
#[derive(Clone, Debug)]
pub struct Question {
    pub span: Span,
    /// It gets the list of the values.
    pub answer: ParamId,
    pub positions: Positions,
    pub filter: Option<Expr>,
    /// A [`Text::Value`] stands for its value, which holds no piece, and any other for its characters.
    pub term: Text,
}

impl Question {
    /// What it works out in each position.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.term.exprs().into_iter().chain(&self.filter)
    }
}

/// The first two give their values in rising order, each once. Only the first needs no solution.
#[derive(Clone, Debug)]
pub enum Positions {
    /// With the most that they may cost, which reads only params and the board's size.
    Reachable(Option<Expr>),
    /// Those on any best solution.
    Best,
    /// Those of the solution, from the start to the win.
    Path,
    Final,
}

/// A spec that has several objectives. Its costs are those of the one whose place `param` holds,
/// which is the first unless the stage is changed.
#[derive(Clone, Copy, Debug)]
pub struct Objectives {
    pub param: ParamId,
    pub count: usize,
}
