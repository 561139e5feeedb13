//! Paints the moments of a scene as pixels.

use tiny_skia::{FillRule, Paint, Path, PathBuilder, Pixmap, Transform};

use super::font;
use super::scene::{Figure, Pose, RoundedBox, Scene, Time};
use crate::workbench::render::palette::Rgb;

pub struct Painter<'a> {
    scene: &'a Scene,
    backdrop: Pixmap,
}

impl<'a> Painter<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let mut backdrop =
            Pixmap::new(scene.width.into(), scene.height.into()).expect("a scene has margins");
        paint(&mut backdrop, &scene.backdrop, Pose::SHOWN);
        Self { scene, backdrop }
    }

    /// The pixels at one moment, in reading order.
    pub fn pixels_at(&self, time: Time) -> Vec<[u8; 3]> {
        let mut pixmap = self.backdrop.clone();
        for sprite in &self.scene.sprites {
            let pose = sprite.pose_at(time);
            if pose.opacity > 0.0 {
                paint(&mut pixmap, &sprite.figures, pose);
            }
        }
        pixmap.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect()
    }
}

fn paint(pixmap: &mut Pixmap, figures: &[Figure], pose: Pose) {
    for figure in figures {
        let (path, Rgb(red, green, blue)) = match figure {
            Figure::Boxes(boxes, color) => (outline(boxes), *color),
            Figure::Text(text) => (font::outline(text), text.color),
        };
        let Some(path) = path else { continue };
        let mut paint = Paint::default();
        paint.set_color_rgba8(red, green, blue, (pose.opacity * 255.0).round() as u8);
        let shift = Transform::from_translate(pose.x, pose.y);
        pixmap.fill_path(&path, &paint, FillRule::Winding, shift, None);
    }
}

fn outline(boxes: &[RoundedBox]) -> Option<Path> {
    // How far from a corner the control points of a quarter circle lie, in radii.
    const HANDLE: f32 = 0.4477;
    let mut path = PathBuilder::new();
    for &RoundedBox { x: left, y: top, width, height, radius } in boxes {
        let (right, bottom, handle) = (left + width, top + height, radius * HANDLE);
        path.move_to(left + radius, top);
        // Each corner, clockwise, with the direction in which the outline arrives at it.
        let corners = [
            (right, top, 1., 0.),
            (right, bottom, 0., 1.),
            (left, bottom, -1., 0.),
            (left, top, 0., -1.),
        ];
        for (x, y, dx, dy) in corners {
            path.line_to(x - dx * radius, y - dy * radius);
            if radius > 0.0 {
                let (x1, y1) = (x - dx * handle, y - dy * handle);
                let (x2, y2) = (x - dy * handle, y + dx * handle);
                path.cubic_to(x1, y1, x2, y2, x - dy * radius, y + dx * radius);
            }
        }
        path.close();
    }
    path.finish()
}
