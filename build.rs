//! Lists every `examples/NAME.puzzle`, so that adding a file adds a built-in puzzle.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=examples");
    let mut names = Vec::new();
    for entry in fs::read_dir("examples")? {
        let file = entry?.file_name();
        let name = file.to_str().and_then(|file| file.strip_suffix(".puzzle"));
        // Editors keep their lock and backup files under hidden names.
        names.extend(name.filter(|name| !name.starts_with('.')).map(str::to_owned));
    }
    names.sort();
    let entries = names.iter().map(|name| {
        let path = format!("/examples/{name}.puzzle");
        format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),\n")
    });
    let folder = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR for build scripts");
    let list = format!("&[\n{}]\n", entries.collect::<String>());
    fs::write(Path::new(&folder).join("built_ins.rs"), list)
}
