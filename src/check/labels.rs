//! Tells whether `{path}` may have spaces in one solution and none in another.

use crate::ir::{Binary, Expr, ExprKind, Move, Rules, Text, Type};

/// The fewest and the most characters of some text. Any number above 1 is as good as another.
type Lengths = (usize, usize);

const ANY: Lengths = (1, 2);

/// Whether some label may be one character, and some other may not.
pub fn go_both_ways(rules: &Rules) -> bool {
    let labels = rules.moves.iter().map(|play| match &play.label {
        Some(label) => lengths(label, play, rules),
        None => exactly(play.name.chars().count() + play.selections.len()),
    });
    let labels: Vec<_> = labels.collect();
    labels.iter().any(|&(least, most)| least <= 1 && 1 <= most)
        && labels.iter().any(|&label| label != (1, 1))
}

fn exactly(length: usize) -> Lengths {
    (length, length)
}

fn either(one: Lengths, other: Lengths) -> Lengths {
    (one.0.min(other.0), one.1.max(other.1))
}

fn lengths(text: &Text, play: &Move, rules: &Rules) -> Lengths {
    let of = |text| lengths(text, play, rules);
    match text {
        Text::Literal(literal) => exactly(literal.chars().count()),
        Text::Letter(_) | Text::Capital(_) => exactly(1),
        Text::If(_, then, otherwise) => either(of(then), of(otherwise)),
        Text::Let(_, _, body) => of(body),
        Text::Join(parts) => {
            parts.iter().map(of).fold((0, 0), |sum, part| (sum.0 + part.0, sum.1 + part.1))
        }
        Text::Path | Text::Joined(_) => ANY,
        Text::Value(value) => match &value.ty {
            Type::Char => exactly(1),
            Type::Number if is_digit(value, play, rules) => exactly(1),
            Type::Enum(id) => {
                let names =
                    rules.enums[id.0].values.iter().map(|name| exactly(name.chars().count()));
                names.reduce(either).unwrap_or(ANY)
            }
            Type::Number | Type::Piece(_) => ANY,
            Type::List(member) if **member == Type::Char => ANY,
            Type::Bool | Type::Vector | Type::Cell | Type::List(_) => exactly(2),
        },
    }
}

/// Whether a number is plainly one of 0 to 9.
fn is_digit(number: &Expr, play: &Move, rules: &Rules) -> bool {
    let is_digit = |number| is_digit(number, play, rules);
    match &number.kind {
        ExprKind::Const(value) => (0..=9).contains(&value.0),
        ExprKind::Var(var, _) => {
            rules.vars.get(var.0).is_some_and(|var| is_plain_digits(&var.list))
        }
        ExprKind::Local(local) => play
            .selections
            .iter()
            .any(|chosen| chosen.local == *local && is_plain_digits(&chosen.list)),
        ExprKind::If(_, then, otherwise) => is_digit(then) && is_digit(otherwise),
        _ => false,
    }
}

fn is_plain_digits(list: &Expr) -> bool {
    let is_digit =
        |number: &Expr| number.constant().is_some_and(|value| (0..=9).contains(&value.0));
    match &list.kind {
        ExprKind::List(members) => members.iter().all(is_digit),
        ExprKind::Binary(Binary::Range, low, high) => is_digit(low) && is_digit(high),
        _ => false,
    }
}
