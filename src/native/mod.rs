//! The transition function as machine code.
//!
//! [`lower`] turns the IR into [`scalar`] code for one plan, [`emit`] hands that to Cranelift, and
//! [`Compiled`] runs the result, while [`audit`] has the interpreter repeat a sample of it. A
//! [`Compiler`] keeps programs for the levels that are to come. In WebAssembly, `wasm` takes the
//! place of `emit`.

mod audit;
mod compiler;
mod drift;
#[cfg(not(target_family = "wasm"))]
mod emit;
mod explain;
mod few;
mod frames;
mod lower;
mod move_table;
mod program;
mod runtime;
mod sampler;
mod scalar;
mod space;
mod sweep;
mod tabling;
mod verify;
#[cfg(target_family = "wasm")]
pub mod wasm;
mod windows;

#[cfg(target_family = "wasm")]
use wasm as emit;

pub use compiler::Compiler;
pub use explain::explain;
pub use program::{Mode, Program, Refusal};
pub use space::{Compiled, Workspace};
use windows::Windows;
