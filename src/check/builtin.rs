//! The one table of built-in values, functions and properties. The checker, its hints and the
//! editor all read it.

use super::checker::Checker;
use super::function::Call;
use super::problem::{Forbidden, ProblemKind, Sort};
use super::scope::Context;
use super::value::{Operand, Value, list_of, node, unary};
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::Type::{Bool, Cell, Number, Vector};
use crate::ir::{
    Binary, Expr, ExprKind, Field, Fold, Local, Output, Reaction, SpreadKind, Text, Type, Unary,
};
use crate::syntax::ast::{Argument, Name};

pub struct BuiltIn {
    pub name: &'static str,
    pub kind: Kind,
    pub help: &'static str,
    /// Where the name exists, if not everywhere.
    pub only: Option<Only>,
    reads_board: bool,
}

/// How a built-in is written, and how it is checked.
#[derive(Clone, Copy)]
pub enum Kind {
    Value(CheckValue),
    /// With each form that its arguments may take.
    Function(&'static [&'static str], CheckCall),
    /// With what it may follow.
    Property(&'static [Sort<'static>], CheckProperty),
}

type CheckValue = fn(&mut Checker, Span) -> Checked<Value>;
type CheckCall = for<'a> fn(&mut Checker<'a>, Call<'a>) -> Checked<Expr>;
type CheckProperty = fn(&mut Checker, Operand, Span) -> Checked<Value>;

/// The contexts that have a name, and the help for a use outside them.
#[derive(Clone, Copy)]
pub struct Only(pub &'static [Context], pub &'static str);

const IN_REACTION: Only = Only(
    &[Context::Reaction],
    "`here` and `heading` exist only in the braces of a `when`; pass them to a def or rule as arguments",
);
const IN_FIELD: Only = Only(
    &[Context::FieldStart],
    "write `c.value` for the value of a cell's tile, or `p.value` for a piece's",
);
const IN_OUTPUT: Only = Only(
    &[Context::SolvedLine, Context::UnsolvedLine, Context::Question],
    "`case` exists only in an `output` line; pass it to a def as an argument",
);
const IF_SOLVED: Only = Only(
    &[Context::SolvedLine],
    "this exists only in the first `output` line; bound a solution with `limit`, or count moves in a var",
);

const HAS_COST: Only = Only(&[Context::SolvedLine, Context::Question], IF_SOLVED.1);

pub const TERMS: &str = "VALUE for X in LIST";
pub const SELECTION: &str = "X in LIST where CONDITION";

const WALK: &[&str] = &["X from SEEDS where CONDITION", "X from SEEDS where CONDITION: NEXT"];
const PIECE: Type = Type::Piece(Vec::new());

/// Messages that list several of these keep this order.
#[rustfmt::skip]
pub static BUILT_INS: &[BuiltIn] = &[
    value("up", "The vector (-1, 0).", |checker, span| checker.direction("up", span)),
    value("down", "The vector (1, 0).", |checker, span| checker.direction("down", span)),
    value("left", "The vector (0, -1), or on hexagons (0, -2).", |checker, span| checker.direction("left", span)),
    value("right", "The vector (0, 1), or on hexagons (0, 2).", |checker, span| checker.direction("right", span)),
    value("up_left", "On hexagons: the vector (-1, -1).", |checker, span| checker.direction("up_left", span)),
    value("up_right", "On hexagons: the vector (-1, 1).", |checker, span| checker.direction("up_right", span)),
    value("down_left", "On hexagons: the vector (1, -1).", |checker, span| checker.direction("down_left", span)),
    value("down_right", "On hexagons: the vector (1, 1).", |checker, span| checker.direction("down_right", span)),
    value("above", "The step to the layer before.", |checker, span| checker.direction("above", span)),
    value("below", "The step to the layer after.", |checker, span| checker.direction("below", span)),
    value("directions", "The steps to a cell's neighbours: four, or on hexagons or layers six.", |checker, span| checker.directions(&[], span)),
    value("orthogonal", "The list of up, down, left and right.", |checker, span| checker.directions(&["up", "down", "left", "right"], span)),
    value("horizontal", "The list of left and right.", |checker, span| checker.directions(&["left", "right"], span)),
    value("vertical", "The list of up and down.", |checker, span| checker.directions(&["up", "down"], span)),
    value("diagonal", "The four diagonal steps, in reading order.", |checker, span| checker.diagonal(span)),
    value("layers", "How many layers the board has.", |checker, span| checker.layer_count(span)),
    value("rows", "The height of the board.", |_, span| leaf(ExprKind::Rows, Number, span)),
    value("cols", "The width of the board.", |_, span| leaf(ExprKind::Cols, Number, span)),
    value("cells", "The whole board, in reading order.", |_, span| leaf(ExprKind::Cells, list_of(Cell), span)).on_board(),
    value("outside", "After `on`: whatever is off the board.", |checker, span| checker.fail(span, ProblemKind::BareOutside)),
    value("here", "The cell that was entered or left.", |_, span| local(Reaction::HERE, Cell, span)).only(IN_REACTION),
    value("heading", "The vector of the step that set off the reaction.", |_, span| local(Reaction::HEADING, Vector, span)).only(IN_REACTION),
    value("value", "The value of the piece whose field this is.", |_, span| local(Field::VALUE, Number, span)).only(IN_FIELD),
    value("case", "The number of the case, from 1.", |_, span| local(Output::CASE, Number, span)).only(IN_OUTPUT),
    value("moves", "How many moves the solution has.", |_, span| local(Output::MOVES, Number, span)).only(IF_SOLVED),
    value("cost", "The cost of the solution or, with `over`, of each position.", |checker, span| checker.cost(span).map(Value::from)).only(HAS_COST),
    value("path", "The labels of the solution's moves.", |_, span| Ok(Value::Text(Text::Path, span))).only(IF_SOLVED),

    function("abs", &["NUMBER"], "The number without its sign.",
        |checker, call| checker.of_one(call, Unary::Abs, Number, Number)),
    function("sign", &["NUMBER"], "-1, 0 or 1, as the number is negative, zero or positive.",
        |checker, call| checker.of_one(call, Unary::Sign, Number, Number)),
    function("ones", &["NUMBER"], "How many of its 64 bits are 1.", |checker, call| checker.of_one(call, Unary::Ones, Number, Number)),
    function("number", &["TEXT"], "The number that some digits spell.", |checker, call| checker.spelt_number(call)),
    function("sum", &["LIST", TERMS], "The total of the values.",
        |checker, call| checker.of_terms(call, Fold::Sum)),
    function("min", &["A, B", "LIST", TERMS], "The least of the numbers.",
        |checker, call| checker.extreme(call, Binary::Min, Fold::Min)),
    function("max", &["A, B", "LIST", TERMS], "The greatest of the numbers.",
        |checker, call| checker.extreme(call, Binary::Max, Fold::Max)),
    function("count", &["LIST", SELECTION], "How many members there are.",
        |checker, call| checker.of_members(call, Fold::Count)),
    function("first", &["LIST", SELECTION], "The first member. It is a fault if there is none.",
        |checker, call| checker.of_members(call, Fold::First)),
    function("last", &["LIST", SELECTION], "The last member. It is a fault if there is none.",
        |checker, call| checker.of_members(call, Fold::Last)),
    function("index", &["LIST, VALUE"], "The first place of the value in the list, from 0, or -1.", |checker, call| checker.index_of(call)),
    function("sorted", &["LIST", "X in LIST by KEY"], "The members in rising order. Ties keep theirs.", |checker, call| checker.sorted(call)),
    function("reversed", &["LIST"], "The members from the last to the first.", |checker, call| checker.of_list(call, Checker::reversed)),
    function("distinct", &["LIST"], "The members without repeats.", |checker, call| checker.of_list(call, Checker::without_repeats)),
    function("subsets", &["LIST", "LIST, SIZE"], "Each way to take some of the members, in their order.", |checker, call| checker.subsets(call)),
    function("product", &["LISTS"], "Each way to take one member from each of the lists.", |checker, call| checker.of_list(call, Checker::product)),
    function("reach", WALK, "The seeds, and all that they lead to through values that meet the condition.", |checker, call| checker.reach(call, SpreadKind::Reach)),
    function("distances", WALK, "For each cell of the board, the fewest steps from a seed, or -1.", |checker, call| checker.reach(call, SpreadKind::Distances)).on_board(),
    function("regions", &["LIST", "X in LIST by KEY", "X in LIST: NEXT"], "The connected parts of a list.", |checker, call| checker.regions(call)),
    function("final", &["VALUE"], "In `output`: the value in the solution's last position.", |checker, call| checker.final_value(call)),
    function("cell", &["ROW, COL", "LAYER, ROW, COL"], "The cell in that row and column, both counted from 0.", |checker, call| checker.cell(call)),
    function("leaps", &["ROWS, COLS"], "Every turn and mirror image of that vector, once.",
        |checker, call| checker.of_two(call, Binary::Leaps, [Number, Number], list_of(Vector))),
    function("neighbors", &["CELL"], "Its neighbours on the board, with no thin wall between.",
        |checker, call| checker.of_one(call, Unary::Neighbors, Cell, list_of(Cell))).on_board(),
    function("free", &["CELL"], "Whether the cell is on the board, not solid, and has no piece but ghosts.",
        |checker, call| checker.of_one(call, Unary::Free, Cell, Bool)).on_board(),
    function("blocked", &["PIECE, VECTOR"], "Whether that step would fail, reactions aside.",
        |checker, call| checker.of_two(call, Binary::Blocked, [PIECE, Vector], Bool)),
    function("room", &["PIECE, VECTOR"], "How many such steps fit in a row.",
        |checker, call| checker.of_two(call, Binary::Room, [PIECE, Vector], Number)),
    function("distance", &["CELL, CELL"], "The fewest steps between neighbours from one to the other, on an open board.", |checker, call| checker.distance(call)),

    property("cell", &[Sort::Piece], "Its first cell, in reading order.",
        |_, piece, span| part(Unary::Cell, piece, Cell, span)),
    property("cells", &[Sort::Piece], "The cells that it covers.",
        |_, piece, span| part(Unary::Cells, piece, list_of(Cell), span)),
    property("row", &[Sort::Vector, Sort::Cell, Sort::Piece], "Its row, or the rows that a vector goes down.",
        |checker, base, span| checker.row(base, span)),
    property("col", &[Sort::Vector, Sort::Cell, Sort::Piece], "Its column, or the columns that a vector goes right.",
        |checker, base, span| part(Unary::Col, checker.one(base), Number, span)),
    property("layer", &[Sort::Vector, Sort::Cell, Sort::Piece], "Its layer, or the layers that a vector goes on.", |checker, base, span| checker.layer(base, span)),
    property("cw", &[Sort::Vector], "The vector, a quarter turn clockwise, or on hexagons a sixth.", |checker, vector, span| Ok(checker.turned(vector.expr, true, span).into())),
    property("ccw", &[Sort::Vector], "The vector, a quarter turn anticlockwise, or on hexagons a sixth.", |checker, vector, span| Ok(checker.turned(vector.expr, false, span).into())),
    property("letter", &[Sort::Vector], "In text: u, d, l or r.",
        |_, vector, span| Ok(Value::Text(Text::Letter(vector.expr), span))),
    property("capital", &[Sort::Vector], "In text: U, D, L or R.",
        |_, vector, span| Ok(Value::Text(Text::Capital(vector.expr), span))),
    property("width", &[Sort::Piece], "How many columns it spans.",
        |_, piece, span| part(Unary::Width, piece, Number, span)),
    property("height", &[Sort::Piece], "How many rows it spans.",
        |_, piece, span| part(Unary::Height, piece, Number, span)),
    property("value", &[Sort::Cell], "The value of the cell's tile.",
        |checker, cell, span| checker.tile_value(cell, span)).on_board(),
    property("value", &[Sort::Piece], "The value of the glyph that draws it.",
        |checker, piece, span| checker.piece_value(piece, span)),
];

const fn entry(name: &'static str, help: &'static str, kind: Kind) -> BuiltIn {
    BuiltIn { name, kind, help, only: None, reads_board: false }
}

const fn value(name: &'static str, help: &'static str, check: CheckValue) -> BuiltIn {
    entry(name, help, Kind::Value(check))
}

const fn function(
    name: &'static str,
    forms: &'static [&str],
    help: &'static str,
    check: CheckCall,
) -> BuiltIn {
    entry(name, help, Kind::Function(forms, check))
}

const fn property(
    name: &'static str,
    of: &'static [Sort],
    help: &'static str,
    check: CheckProperty,
) -> BuiltIn {
    entry(name, help, Kind::Property(of, check))
}

impl BuiltIn {
    const fn only(self, only: Only) -> Self {
        Self { only: Some(only), ..self }
    }

    const fn on_board(self) -> Self {
        Self { reads_board: true, ..self }
    }

    pub fn is_value(&self) -> bool {
        matches!(self.kind, Kind::Value(_))
    }

    pub fn is_function(&self) -> bool {
        matches!(self.kind, Kind::Function(..))
    }

    pub fn is_property_of(&self, sort: &Sort) -> bool {
        let sort = if *sort == Sort::Footprint { &Sort::Cell } else { sort };
        matches!(self.kind, Kind::Property(sorts, _) if sorts.contains(sort))
    }

    pub fn exists_in(&self, context: Context) -> bool {
        self.only.is_none_or(|Only(contexts, _)| contexts.contains(&context))
    }

    /// Each way in which it is written.
    pub fn signatures(&self) -> Vec<String> {
        let name = self.name;
        match self.kind {
            Kind::Value(_) => vec![name.to_owned()],
            Kind::Function(forms, _) => {
                forms.iter().map(|form| format!("{name}({form})")).collect()
            }
            Kind::Property(..) => vec![format!(".{name}")],
        }
    }
}

/// The built-in that has this name and passes the test.
pub fn find(name: &str, test: impl Fn(&BuiltIn) -> bool) -> Option<&'static BuiltIn> {
    BUILT_INS.iter().find(|built_in| built_in.name == name && test(built_in))
}

pub fn names<'a>(test: impl Fn(&BuiltIn) -> bool) -> impl Iterator<Item = &'a str> {
    BUILT_INS.iter().filter(move |built_in| test(built_in)).map(|built_in| built_in.name)
}

impl<'a> Checker<'a> {
    /// The built-in value with this name, if there is one here.
    pub fn built_in_value(&mut self, name: Name<'a>) -> Option<Checked<Value>> {
        let built_in = find(name.text, BuiltIn::is_value)?;
        let Kind::Value(check) = built_in.kind else { return None };
        match self.frame.scope.context {
            context if built_in.exists_in(context) => Some(self.use_built_in(
                built_in,
                name,
                name.span,
                |checker| check(checker, name.span),
            )),
            Context::Unknown if built_in.exists_in(Context::Reaction) => Some(Err(Reported)),
            _ => None,
        }
    }

    /// The result of the built-in function with this name, if there is one.
    pub fn built_in_call(
        &mut self,
        name: Name<'a>,
        arguments: &'a [Argument<'a>],
        span: Span,
    ) -> Option<Checked<Expr>> {
        let built_in = find(name.text, BuiltIn::is_function)?;
        let Kind::Function(_, check) = built_in.kind else { return None };
        let call = Call { built_in, arguments, span };
        Some(self.use_built_in(built_in, name, span, |checker| check(checker, call)))
    }

    /// Checks one use, which covers `span`.
    pub fn use_built_in<T>(
        &mut self,
        built_in: &'static BuiltIn,
        name: Name<'a>,
        span: Span,
        check: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        self.note_built_in(name, built_in);
        let checked = check(self)?;
        if built_in.reads_board {
            self.allow(Forbidden::Board, span)?;
        }
        Ok(checked)
    }
}

fn leaf(kind: ExprKind, ty: Type, span: Span) -> Checked<Value> {
    Ok(node(kind, ty, span).into())
}

fn local(local: Local, ty: Type, span: Span) -> Checked<Value> {
    leaf(ExprKind::Local(local), ty, span)
}

fn part(operator: Unary, base: Operand, ty: Type, span: Span) -> Checked<Value> {
    Ok(unary(operator, base.expr, ty, span).into())
}
