//! How a spec wants to be drawn. No turn runs any of it, and no analysis reads it.

use std::sync::Arc;

use super::color::Rgb;
use super::{Expr, FieldId, KindId, Selection, Text, VarId};
use crate::diagnostic::Span;

#[derive(Clone, Debug, Default)]
pub struct Looks {
    /// In file order. A later one overrides what an earlier one says of the same thing.
    pub board: Vec<Look>,
    pub hidden_vars: Vec<VarId>,
    pub hidden_fields: Vec<(KindId, FieldId)>,
    /// Each key, with the name of a move that it plays.
    pub keys: Vec<(char, String)>,
}

/// A look for things on the board. Its expressions may read the selection's local.
#[derive(Clone, Debug)]
pub struct Look {
    pub span: Span,
    /// Its members are cells, pieces, or lists of either, which are lines.
    pub things: Selection,
    pub is_hidden: bool,
    pub colors: Vec<Rgb>,
    /// The number that picks a colour.
    pub by: Option<Expr>,
    pub shape: Option<Shape>,
    pub text: Option<Text>,
    /// In hundredths of a cell.
    pub size: Option<Expr>,
    pub toward: Option<Expr>,
}

impl Look {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let own = [&self.by, &self.size, &self.toward].into_iter().flatten();
        self.things.exprs().chain(own).chain(self.text.iter().flat_map(Text::exprs))
    }
}

/// Each points up until it is turned.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Shape {
    Square,
    /// A square that runs together with the blobs of its colour that it touches.
    Blob,
    Disc,
    Ring,
    Diamond,
    Triangle,
    Star,
    Cross,
    Bar,
    /// Rows of one length. There is a pixel at least.
    Sprite(Arc<[Vec<Pixel>]>),
}

impl Shape {
    pub(crate) const NAMED: [(&str, Self); 9] = [
        ("square", Self::Square),
        ("blob", Self::Blob),
        ("disc", Self::Disc),
        ("ring", Self::Ring),
        ("diamond", Self::Diamond),
        ("triangle", Self::Triangle),
        ("star", Self::Star),
        ("cross", Self::Cross),
        ("bar", Self::Bar),
    ];
}

/// One square of a sprite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pixel {
    /// What is behind shows through.
    Clear,
    /// In the colour of the thing that it draws.
    Own,
    /// In one of the look's colours.
    Fixed(Rgb),
}
