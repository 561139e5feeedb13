//! Pictures of a path being played. `stage` turns it into a scene, which `svg` and `gif` write.
//! `board` makes a scene of one position, or of one move.

mod board;
mod cast;
mod figures;
mod font;
mod frame;
mod gif;
mod panel;
mod raster;
mod scene;
mod shapes;
mod stage;
mod svg;

pub use board::{Board, swatch};
pub use frame::Frame;
pub use gif::write as write_gif;
pub use stage::stage;
pub use svg::Svg;
