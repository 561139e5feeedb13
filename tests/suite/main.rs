//! The integration tests. They are one binary, with a module for each topic, so they link once.

mod mutate;
mod support;
