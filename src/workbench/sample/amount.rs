//! The values of `--size`, `--place`, `--walls` and `--vary`, as the command line writes them.

use std::str::FromStr;

use super::dice::Dice;
use crate::workbench::grid::{Grid, Tiling};

/// The longest side of a generated board.
const MAX_SIDE: usize = 1000;

/// `RxC`, or `LxRxC` for layers.
impl FromStr for Grid {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |text: &str| text.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
        let sides: Option<Vec<usize>> = text.split(['x', 'X']).map(side).collect();
        match sides.as_deref() {
            Some(&[rows, cols]) => Ok(Self::squares(rows, cols)),
            Some(&[layers, rows, cols]) if layers * rows <= MAX_SIDE => {
                Ok(Self { rows: layers * rows, cols, tiling: Tiling::Layers(layers) })
            }
            _ => Err(format!("expected rows and columns from 1 to {MAX_SIDE}, as in 8x10")),
        }
    }
}

/// `A..B` with both ends in, or `N`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub least: i64,
    pub most: i64,
}

impl Span {
    pub fn roll(self, dice: &mut Dice) -> i64 {
        dice.between(self.least, self.most)
    }
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (least, most) = text.split_once("..").unwrap_or((text, text));
        match (least.parse(), most.parse()) {
            (Ok(least), Ok(most)) if least <= most => Ok(Self { least, most }),
            _ => Err("expected a whole number, or a rising range such as 2..5".into()),
        }
    }
}

/// How much of something a board gets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    Count(Span),
    Percent(f64),
    /// One shaped piece.
    Block(Grid),
}

impl Amount {
    /// The fewest and the most places that it takes, out of `room`.
    pub fn span(self, room: usize) -> Span {
        let count = match self {
            Self::Count(span) => return span,
            Self::Percent(percent) => (percent * room as f64 / 100.0).round() as i64,
            Self::Block(size) => size.area() as i64,
        };
        Span { least: count, most: count }
    }

    /// How many places it takes this time, out of `room`. It is cut down to the `vacant` ones, but
    /// not below its least.
    pub fn roll(self, room: usize, vacant: usize, dice: &mut Dice) -> usize {
        let Span { least, most } = self.span(room);
        dice.between(least, most.min(vacant as i64).max(least)) as usize
    }
}

impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let amount = match text.strip_suffix('%') {
            Some(percent) => {
                percent.parse().ok().filter(|p| (0.0..=100.0).contains(p)).map(Self::Percent)
            }
            None => {
                let count = text.parse().ok().filter(|span: &Span| span.least >= 0);
                count.map(Self::Count).or(text.parse().ok().map(Self::Block))
            }
        };
        amount.ok_or("expected an amount such as 3, 2..5 or 25%".into())
    }
}

/// `NAME=VALUE`, where the name may itself be `=`.
#[derive(Clone, Debug, PartialEq)]
pub struct Named<T>(pub String, pub T);

impl<T: FromStr<Err = String>> FromStr for Named<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.rsplit_once('=').ok_or("expected `=` and then a value")?;
        Ok(Self(name.to_owned(), value.parse()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_equals_sign_can_be_placed() {
        assert_eq!("==25%".parse(), Ok(Named("=".into(), Amount::Percent(25.0))));
    }

    #[test]
    fn impossible_amounts_are_refused() {
        for text in ["-1", "5..2", "101%", "NaN%", "0x3", "", "1..", "2.5"] {
            assert!(text.parse::<Amount>().is_err(), "{text}");
        }
    }
}
