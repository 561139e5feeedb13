//! Pictures of a path being played. `stage` turns it into a scene, which `svg` and `gif` write.

mod font;
mod gif;
mod looks;
mod panel;
mod raster;
mod scene;
mod stage;
mod svg;

pub use gif::write as write_gif;
pub use stage::stage;
pub use svg::Svg;
