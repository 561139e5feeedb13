//! Write a puzzle's rules in a few lines, and get its provably shortest solution.
//!
//! ```
//! use puzzle_run::{Options, Puzzle, Solver, Verdict, join_path};
//!
//! let spec = "
//!     var n in 1..20 = 1
//!     move double { require n <= 10; n = 2 * n }
//!     move add { require n < 20; n += 1 }
//!     win when n == 10
//!     level
//! ";
//! let puzzle = Puzzle::parse("doubling.puzzle", spec)?;
//! let report = Solver::new(&puzzle, Options::default()).solve(&puzzle.levels()[0])?;
//! let Verdict::Solved(solution) = report.verdict else { panic!() };
//! assert_eq!(join_path(&solution.path), "double double add double");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | to | use |
//! | --- | --- |
//! | load a spec or a built-in puzzle | [`Puzzle::parse`], [`Puzzle::built_in`] |
//! | read levels | [`Puzzle::levels`], [`Puzzle::read_levels`], [`Puzzle::read_cases`] |
//! | solve, with [`Limits`] and [`Progress`] | [`Solver`] |
//! | step through legal moves | [`Position`] |
//! | measure a level's whole state space | [`Solver::explore`] |
//! | search a state space of your own | [`search`] |
//!
//! The default cargo feature `native` compiles rules to machine code. Without it they are
//! interpreted, with the same results. The default feature `cli` builds the `puzzle-run` command,
//! and a program that uses only the library can leave it out. The feature `cluster` lets that
//! command share a search among machines.

#[cfg_attr(not(feature = "native"), allow(dead_code, unused_imports))]
mod analysis;
mod answer;
mod check;
mod diagnostic;
mod explore;
mod geometry;
mod guide;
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
#[doc(hidden)]
pub mod workbench;

pub use diagnostic::{Diagnostic, Place, Severity, printable};
#[doc(hidden)]
pub use explore::Census;
pub use explore::{Count, Difficulty, Exploration, Explored};
pub use interpret::join_path;
pub use ir::{Expect, Symbol};
pub use level::{Glyph, Level, Role, Sketch};
#[cfg(all(feature = "native", target_family = "wasm"))]
#[doc(hidden)]
pub use native::wasm::{Linker, set_linker};
#[doc(hidden)]
pub use optimisations::{Checks, FastPath, FastPaths, Optimisations};
pub use position::{Argument, Error, Move, Piece, Played, Position, Status, Tile};
#[doc(hidden)]
pub use puzzle::editor;
pub use puzzle::{LevelReader, Puzzle, SpecError};
pub use search::{Algorithm, Limits, Progress, Reason, Solution, Verdict};
#[doc(hidden)]
pub use solve::Profile;
pub use solve::{Backend, Options, Report, Solver, Stats};
