//! Write a puzzle's rules in a few lines, and get its provably shortest solution.

mod diagnostic;
mod ir;
mod level;

pub use diagnostic::{Diagnostic, Severity};
pub use ir::Expect;
pub use level::Level;
