//! Turns results into text and JSON. Nothing here prints.

pub mod answer;
pub mod board;
pub mod fault;
pub mod ink;
pub mod json;
pub mod palette;
pub mod storyboard;
pub mod words;
