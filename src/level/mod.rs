//! Turns pictures, level files and judge input into boards as drawn.

mod board;

pub use board::Board;

use std::sync::Arc;

use crate::ir::{Expect, ParamId};

/// One level of a puzzle: a board as drawn, and the params that it sets.
#[derive(Clone, Debug)]
pub struct Level {
    pub(crate) name: Option<String>,
    /// Its place in its file, from 1.
    pub(crate) number: usize,
    /// The file and the line on which it starts.
    pub(crate) origin: (Arc<str>, usize),
    /// Where a param is set twice, the later one holds.
    pub(crate) params: Vec<(ParamId, i64)>,
    pub(crate) expect: Option<Expect>,
    pub(crate) board: Board,
}
