//! A judge's formats: what `input` reads, what `output` may ask, and `minimize`.

mod input;
mod questions;
mod written;

use crate::support::{Folder, Outcome};

/// Runs a spec on a judge's input.
fn judged(spec: &str, input: impl AsRef<[u8]>, more: &[&str]) -> Outcome {
    let folder = Folder::new().with("spec.puzzle", spec).with("input.txt", input);
    folder.run(&[&["spec.puzzle", "--judge", "--levels", "input.txt"], more].concat())
}
