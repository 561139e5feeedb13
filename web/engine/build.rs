//! Lets the modules that rules are compiled to add their functions to the engine's table.

fn main() {
    println!("cargo::rustc-link-arg-cdylib=--export-table");
    println!("cargo::rustc-link-arg-cdylib=--growable-table");
}
