//! The words for problems with types.

use std::fmt;

use super::{Words, say};
use crate::check::problem::{Sort, Sorted};
use crate::diagnostic::{nearest, quoted};
use crate::syntax::ast::Operator;

pub fn mismatch(written: &str, wanted: &Sort, found: &Sort) -> Words {
    use Sort::*;
    let like = |form: &str| quoted(&form.replace('@', written));
    let help = match (wanted, found) {
        (Bool, Number) => Some(format!("compare it, as in {}", like("@ > 0"))),
        (Bool, Piece | Cell) => Some(format!("test where it is, as in {}", like("@ on goal"))),
        (Bool, List(_) | Tiles) => Some(format!("test it, as in {} or {}", like("hero on @"), like("@ is gone"))),
        (Cell | Place, Char) => Some("a glyph is not a place; use the name of its tile or piece, as in `hero on goal`".to_owned()),
        (Number, Bool) => Some(format!("write {}", like("if @ then 1 else 0"))),
        (Number, List(_) | Tiles) => Some(format!("for how many there are, write {}", like("count(@)"))),
        (Number, Piece | Cell | Vector | Footprint) => Some("take its `.row` or its `.col`".to_owned()),
        (Vector, Number) => Some("a vector is `up`, `down`, `left`, `right` or `(ROWS, COLS)`; `2 * right` is a longer one".to_owned()),
        (Vector, Cell | Piece) => Some("one cell less another is a vector; to go straight to a cell, use `put`".to_owned()),
        (Cell | Place, Vector) => Some("a cell is written `cell(ROW, COL)`, or found as in `hero + right`".to_owned()),
        (Piece | Pieces, Tiles) => Some("only pieces move or are removed; a tile is changed with `set CELL to TILE`".to_owned()),
        (Piece | Pieces, Cell | Footprint) => Some("`box at CELL` lists the boxes on a cell".to_owned()),
        (AnyList, Number) => Some("a range of numbers is written `1..9`".to_owned()),
        (AnyList, _) => Some(format!("a list of one is written {}", like("[@]"))),
        (List(_), List(found)) if matches!(**found, Cell | Piece) => Some("pieces and cells do not join into one list; test each, as in `c on box or c on wall`".to_owned()),
        (Cell, Tiles) => Some(one_of(written)),
        (_, List(member)) if **member == *wanted || (**member == Piece && *wanted == Cell) => Some(one_of(written)),
        _ => None,
    };
    say(format!("expected {wanted}, but {} is {found}", quoted(written))).maybe_help(help)
}

fn one_of(list: &str) -> String {
    let [chosen, first] =
        [format!("x in {list}"), format!("first({list})")].map(|form| quoted(&form));
    format!("pick one, with {chosen} in a move's brackets or after `for`, or with {first}")
}

pub fn differ_help(one: &Sort, other: &Sort) -> &'static str {
    match (one, other) {
        (Sort::Vector, Sort::Cell | Sort::Piece) | (Sort::Cell | Sort::Piece, Sort::Vector) => {
            "`(1, 2)` is a vector; a cell is written `cell(1, 2)`"
        }
        (Sort::Number, Sort::Bool) | (Sort::Bool, Sort::Number) => {
            "`true` and `false` are not numbers; a var holds numbers if it is declared `in 0..9`"
        }
        _ => "both must be of one type",
    }
}

pub fn wrong_sides(operator: Operator, [(left, one), (right, other)]: &[Sorted; 2]) -> Words {
    let help = match operator {
        Operator::In => {
            "`X in LIST` looks for one member of the list's own type; for a shared cell, write `A on B`"
        }
        Operator::Add => {
            "`+` adds two numbers, adds a vector to a cell or a vector, or joins two lists"
        }
        Operator::Sub => {
            "`-` takes a number from a number, a vector from a cell or a vector, or a cell from a cell"
        }
        Operator::BitAnd => "`&` works on the bits of numbers; for conditions, write `and`",
        Operator::BitOr => "`|` works on the bits of numbers; for conditions, write `or`",
        Operator::BitXor => "`xor` works on the bits of numbers; for conditions, write `!=`",
        _ => "`*` multiplies a number by a number or a vector",
    };
    say(format!("`{}` does not work on {one} and {other}", operator.spelling()))
        .also(*left, one.to_string())
        .also(*right, other.to_string())
        .help(help)
}

pub fn no_property(name: &str, (span, sort): &Sorted, known: &[&str], text: &str) -> Words {
    let base = span.of(text);
    let meant = match name {
        "x" | "column" => Some("col"),
        "y" => Some("row"),
        "pos" | "position" => Some("cell"),
        _ => nearest(name, known.iter().copied()),
    };
    let help = match (sort, meant.filter(|meant| known.contains(meant))) {
        (_, Some(meant)) => Some(format!("did you mean {}?", quoted(&format!(".{meant}")))),
        (Sort::List(_) | Sort::Tiles, _) if matches!(name, "length" | "len" | "size" | "count") => {
            Some(format!("write {}", quoted(&format!("count({base})"))))
        }
        (Sort::List(_) | Sort::Tiles, _) => Some(one_of(base)),
        (Sort::Cell | Sort::Piece, _) if matches!(name, "tile" | "kind" | "type") => Some(format!(
            "test what is there with `on`, as in {}",
            quoted(&format!("{base} on wall"))
        )),
        (Sort::Footprint, _) => {
            Some("put it inside the `was`, as in `was(guard.facing)`".to_owned())
        }
        _ if known.is_empty() => None,
        _ => Some(format!("it has: .{}", known.join(" ."))),
    };
    say(format!("{} has no {}", quoted(base), quoted(&format!(".{name}"))))
        .also(*span, format!("this is {sort}"))
        .maybe_help(help)
}

pub fn needs_list(this: &str, name: &str, (span, sort): &Sorted) -> Words {
    let list = match sort {
        Sort::Vector => "orthogonal",
        Sort::Cell | Sort::Piece | Sort::Tiles => "cells",
        Sort::Enum(name) => name,
        _ => "0..9",
    };
    let help = match sort {
        Sort::List(_) => format!(
            "name a list that never changes with `def`, or store one, as in {}",
            quoted(&format!("{name} in list of 0..9 up to 4 = …"))
        ),
        _ => format!("put it before the `=`, as in {}", quoted(&format!("{name} in {list} = …"))),
    };
    say(format!("{this} needs a list of the values that it may hold"))
        .label("no `in LIST` follows")
        .also(*span, format!("this is {sort}; only true/false needs no list"))
        .help(help)
}

impl fmt::Display for Sort<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "a number",
            Self::Bool => "a true/false value",
            Self::Enum(name) => return write!(f, "a value of {}", quoted(name)),
            Self::Char => "a character",
            Self::Vector => "a vector",
            Self::Cell => "a cell",
            Self::Piece => "a piece",
            Self::List(member) => match **member {
                Self::Number => "a list of numbers",
                Self::Bool => "a list of true/false values",
                Self::Enum(name) => return write!(f, "a list of values of {}", quoted(name)),
                Self::Vector => "a list of vectors",
                Self::Cell => "a list of cells",
                Self::Char => "text",
                Self::Piece => "a list of pieces",
                _ => "a list of lists",
            },
            Self::Tiles => "a tile kind (a list of cells)",
            Self::Footprint => "the cells that a piece covered",
            Self::AnyList => "a list",
            Self::Signed => "a number or a vector",
            Self::Pieces => "a piece or a list of pieces",
            Self::PieceOrList => "a piece or a list",
            Self::Place => "a cell, a piece or a list of either",
            Self::Places => "a list of cells or pieces",
        })
    }
}
