//! Turns results and positions into text. Nothing here prints.

pub mod answer;
pub mod appearance;
pub mod board;
pub mod dot;
pub mod exploration;
pub mod fault;
pub mod ink;
pub mod palette;
pub mod storyboard;
pub mod stylist;
pub mod words;
