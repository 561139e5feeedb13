//! The integration tests. They are one binary, with a module for each topic, so they link once.

mod bounds;
mod docs;
mod editing;
mod engine;
mod errors;
mod gallery;
mod level_files;
mod level_formats;
mod level_fuzz;
mod level_messages;
mod mutate;
mod random;
mod small_specs;
mod solving;
mod spec_fuzz;
mod spec_limits;
mod support;
mod workbench;
mod writing;
