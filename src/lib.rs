//! Write a puzzle's rules in a few lines, and get its provably shortest solution.

#[cfg(feature = "native")]
mod analysis;
mod check;
mod diagnostic;
mod explore;
mod interpret;
mod ir;
mod layout;
mod level;
#[cfg(feature = "native")]
mod native;
mod optimisations;
mod position;
mod puzzle;
pub mod search;
mod solve;
mod syntax;

pub use diagnostic::{Diagnostic, Place, Severity, printable};
pub use explore::{Count, Exploration, Explored};
pub use ir::{Expect, Symbol};
pub use level::{Glyph, Level, Role, Sketch};
#[doc(hidden)]
pub use optimisations::Optimisations;
pub use position::{Argument, Error, Move, Piece, Played, Position, Status, Tile, join_path};
pub use puzzle::{LevelReader, Puzzle, SpecError};
pub use search::{Algorithm, Limits, Progress, Reason, Solution, Verdict};
pub use solve::{Backend, Options, Report, Solver, Stats};
