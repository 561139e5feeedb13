//! Turns pictures, level files and judge input into boards as drawn.

mod board;
mod declared;
mod decode;
mod decoded;
mod expects;
mod file;
mod judge;
mod lattice;
mod legend;
mod lines;
mod mistake;
mod notes;
mod one_line;
mod picture;
mod run_lengths;
mod singles;
mod sketch;
mod slc;
mod sok;
mod text;
mod thin;
mod titles;

pub use board::Board;
pub use declared::{none_declared, read_common_goal, read_declared};
pub use decode::{decode, saved_offsets};
pub use file::LevelFile;
pub use judge::{Cases, GridSize, Known, MAX_MEMBERS, json};
pub use legend::Legend;
pub use run_lengths::{RunLengthError, expand_run_lengths};
pub use sketch::{Glyph, Role, Sketch, undrawn};

use std::sync::Arc;

use crate::geometry::{MAX_AREA, MAX_SIDE};
use crate::ir::{Datum, Expect, ParamId};

/// The most bytes that one level, with the text around it, may take in its file.
const MAX_LEVEL_TEXT: usize = 1 << 27;

/// One level of a puzzle: a board as drawn, and the params that it sets.
#[derive(Clone, Debug)]
pub struct Level(pub(crate) Box<Contents>);

/// It is boxed because a level is handed on many times between its reader and its search.
#[derive(Clone, Debug)]
pub(crate) struct Contents {
    pub(crate) name: Option<String>,
    /// Its place in its file, from 1.
    pub(crate) number: usize,
    pub(crate) origin: (Arc<str>, usize),
    /// Where a param is set twice, the later one holds.
    pub(crate) params: Vec<(ParamId, i64)>,
    /// The same, for params that are not numbers.
    pub(crate) data: Vec<(ParamId, Datum)>,
    pub(crate) expect: Option<Expect>,
    pub(crate) expected_output: Option<Box<str>>,
    pub(crate) board: Board,
    pub(crate) goal: Option<Arc<Board>>,
}

impl Level {
    /// All that its answer depends on, spelt out.
    #[doc(hidden)]
    pub fn essence(&self) -> String {
        format!("{:?}", (self.0.number, &self.0.params, &self.0.data, &self.0.board, &self.0.goal))
    }

    /// A level that has nothing but a board.
    #[inline(always)]
    fn bare(number: usize, origin: (Arc<str>, usize), board: Board) -> Self {
        Self(Box::new(Contents {
            name: None,
            number,
            origin,
            params: Vec::new(),
            data: Vec::new(),
            expect: None,
            expected_output: None,
            board,
            goal: None,
        }))
    }

    fn named(mut self, name: Option<String>) -> Self {
        self.0.name = name;
        self
    }

    /// Whether it sets no param, and has no goal of its own.
    pub(crate) fn is_just_a_board(&self) -> bool {
        self.0.params.is_empty() && self.0.data.is_empty() && self.0.goal.is_none()
    }

    /// Its name in the spec, or its title in a level file.
    pub fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// Its place in its file, from 1.
    pub fn number(&self) -> usize {
        self.0.number
    }

    /// The name of its file, and the line on which it starts.
    pub fn origin(&self) -> (&str, usize) {
        (&self.0.origin.0, self.0.origin.1)
    }

    /// The answer that its author expects.
    pub fn expect(&self) -> Option<Expect> {
        self.0.expect
    }

    /// What its author expects the spec's `output` to print.
    pub fn expected_output(&self) -> Option<&str> {
        self.0.expected_output.as_deref()
    }

    /// The height of its board: 0 in a puzzle with no board.
    pub fn rows(&self) -> usize {
        self.0.board.rows
    }

    /// The width of its board: 0 in a puzzle with no board.
    pub fn cols(&self) -> usize {
        self.0.board.cols
    }
}
