fn main() {
    // The modules that rules are compiled to add their functions to the engine's table.
    println!("cargo::rustc-link-arg-cdylib=--export-table");
    println!("cargo::rustc-link-arg-cdylib=--growable-table");
    // Otherwise each address and each call is padded to five bytes. It drops debug information.
    println!("cargo::rustc-link-arg-cdylib=--compress-relocations");
    println!("cargo::rustc-link-arg-cdylib=--strip-debug");
}
