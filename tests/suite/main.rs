//! The integration tests. They are one binary, with a module for each topic, so they link once.

#[cfg(feature = "cli")]
mod bounds;
#[cfg(feature = "cluster")]
mod cluster;
#[cfg(feature = "cli")]
mod contests;
mod docs;
#[cfg(feature = "cli")]
mod editing;
mod editor;
mod engine;
#[cfg(feature = "cli")]
mod errors;
#[cfg(feature = "cli")]
mod formatting;
#[cfg(feature = "cli")]
mod gallery;
mod guidance;
mod level_files;
#[cfg(feature = "cli")]
mod level_formats;
mod level_fuzz;
#[cfg(feature = "cli")]
mod level_messages;
#[cfg(feature = "cli")]
mod lsp;
mod mutate;
#[cfg(all(feature = "cli", feature = "native"))]
mod profile;
mod random;
mod small_specs;
#[cfg(feature = "cli")]
mod solving;
mod spec_fuzz;
mod spec_index;
#[cfg(feature = "cli")]
mod spec_limits;
mod spill;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod support;
#[cfg(feature = "cli")]
mod using;
#[cfg(feature = "cli")]
mod workbench;
#[cfg(feature = "cli")]
mod writing;
