//! Runs the real binary, finds fixtures and takes snapshots.

#[cfg(feature = "cli")]
mod binary;

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

#[cfg(feature = "cli")]
pub use binary::*;

/// The values of `--backend` that this build has, `auto` aside.
pub const BACKENDS: &[&str] =
    if cfg!(feature = "native") { &["interpreter", "native"] } else { &["interpreter"] };

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A file, by its path from the project's root.
pub fn read(path: impl AsRef<Path>) -> String {
    let path = root().join(path);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The names, without their ending, of the files in a folder of the project. There are some.
pub fn stems(folder: &str, ending: &str) -> Vec<String> {
    let entries = fs::read_dir(root().join(folder)).expect("the folder exists");
    let mut stems: Vec<String> = (entries.map(|entry| entry.expect("a readable entry").path()))
        .filter(|path| path.extension() == Some(OsStr::new(ending)))
        .filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()))
        .collect();
    stems.sort();
    assert!(!stems.is_empty(), "{folder} has no .{ending} files");
    stems
}

/// A part of a snapshot, under a heading.
pub fn section(heading: &str, text: &str) -> String {
    format!("--- {heading}\n{}\n", text.trim_end())
}

/// Compares text with `snapshots/TOPIC/NAME.snap`.
#[track_caller]
pub fn snapshot(topic: &str, name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(root().join("snapshots").join(topic));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}
