//! The integration tests. They are one binary, with a module for each topic, so they link once.

mod editing;
mod gallery;
mod level_files;
mod level_fuzz;
mod level_messages;
mod mutate;
mod solving;
mod support;
mod writing;
