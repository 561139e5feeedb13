//! Paints the moments of a scene as pixels.

use std::collections::BTreeMap;

use tiny_skia::{
    FillRule, IntRect, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, Transform,
};

use super::font;
use super::scene::{Figure, Point, Pose, RoundedBox, Scene, Time};
use crate::workbench::render::palette::Rgb;

pub type Pixel = [u8; 3];

/// If more areas than this change at once, they are painted as one.
const MAX_AREAS: usize = 64;

/// It goes forward in time, and paints only where a sprite has changed.
pub struct Painter<'a> {
    scene: &'a Scene,
    backdrop: Pixmap,
    /// The picture so far, in reading order.
    shown: Vec<Option<Pixel>>,
    /// The sprites that are still to come, each after its first moment, the next one last.
    waiting: Vec<(Time, usize)>,
    /// By their places in the scene.
    live: BTreeMap<usize, Live>,
}

struct Live {
    outlines: Vec<(Path, Rgb)>,
    bounds: Option<Rect>,
    pose: Pose,
    last_moment: Time,
}

impl Live {
    /// Where it is seen, with a pixel to spare.
    fn area(&self) -> Option<IntRect> {
        let bounds = self.bounds.filter(|_| self.pose.opacity > 0.0)?;
        let shift = Transform::from_translate(self.pose.x, self.pose.y);
        bounds.transform(shift)?.outset(1.0, 1.0)?.round_out()
    }
}

impl<'a> Painter<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let mut backdrop =
            Pixmap::new(scene.width.into(), scene.height.into()).expect("a scene has margins");
        for outline in scene.backdrop.iter().filter_map(outline) {
            paint(&mut backdrop, &outline, Pose::SHOWN);
        }
        let mut waiting: Vec<_> = scene.sprites.iter().map(|it| it.lifetime().0).zip(0..).collect();
        waiting.sort_unstable_by(|one, other| other.cmp(one));
        let shown = vec![None; backdrop.pixels().len()];
        Self { scene, backdrop, shown, waiting, live: BTreeMap::new() }
    }

    /// The pixels that differ from those of the last call, each after its place in reading order.
    pub fn advance(&mut self, time: Time) -> Vec<(usize, Pixel)> {
        while let Some((_, index)) = self.waiting.pop_if(|(first, _)| *first <= time) {
            let sprite = &self.scene.sprites[index];
            let outlines: Vec<_> = sprite.figures.iter().filter_map(outline).collect();
            let bounds = union(outlines.iter().map(|(path, _)| path.bounds()));
            let last_moment = sprite.lifetime().1;
            self.live.insert(index, Live { outlines, bounds, pose: Pose::HIDDEN, last_moment });
        }
        let mut areas = Vec::new();
        self.live.retain(|&index, live| {
            let pose = self.scene.sprites[index].pose_at(time);
            if pose != live.pose {
                areas.extend(live.area());
                live.pose = pose;
                areas.extend(live.area());
            }
            time <= live.last_moment
        });
        let whole = IntRect::from_xywh(0, 0, self.backdrop.width(), self.backdrop.height());
        if self.shown[0].is_none() {
            areas = Vec::from_iter(whole);
        } else if areas.len() > MAX_AREAS {
            let all = union(areas.iter().map(IntRect::to_rect));
            areas = Vec::from_iter(all.and_then(|all| all.round_out()));
        }
        let mut changed = Vec::new();
        for area in areas.into_iter().filter_map(|area| area.intersect(&whole?)) {
            self.repaint(area, &mut changed);
        }
        changed
    }

    fn repaint(&mut self, area: IntRect, changed: &mut Vec<(usize, Pixel)>) {
        let Some(mut pixmap) = self.backdrop.clone_rect(area) else { return };
        let is_there = |live: &&Live| live.area().and_then(|own| own.intersect(&area)).is_some();
        for Live { outlines, pose, .. } in self.live.values().filter(is_there) {
            let pose = Pose { x: pose.x - area.x() as f32, y: pose.y - area.y() as f32, ..*pose };
            outlines.iter().for_each(|outline| paint(&mut pixmap, outline, pose));
        }
        for (row, y) in pixmap.pixels().chunks(area.width() as usize).zip(area.y() as usize..) {
            for (pixel, at) in
                row.iter().zip(y * usize::from(self.scene.width) + area.x() as usize..)
            {
                let pixel = [pixel.red(), pixel.green(), pixel.blue()];
                if self.shown[at].replace(pixel) != Some(pixel) {
                    changed.push((at, pixel));
                }
            }
        }
    }
}

fn union(rects: impl Iterator<Item = Rect>) -> Option<Rect> {
    let edges = rects.map(|rect| [rect.left(), rect.top(), rect.right(), rect.bottom()]);
    let [left, top, right, bottom] =
        edges.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])?;
    Rect::from_ltrb(left, top, right, bottom)
}

fn paint(pixmap: &mut Pixmap, (path, Rgb(red, green, blue)): &(Path, Rgb), pose: Pose) {
    let mut paint = Paint::default();
    paint.set_color_rgba8(*red, *green, *blue, (pose.opacity * 255.0).round() as u8);
    let shift = Transform::from_translate(pose.x, pose.y);
    pixmap.fill_path(path, &paint, FillRule::Winding, shift, None);
}

fn outline(figure: &Figure) -> Option<(Path, Rgb)> {
    Some(match *figure {
        Figure::Boxes(ref boxes, color) => (around_boxes(boxes)?, color),
        Figure::Polygons(ref polygons, color) => (through(polygons)?, color),
        Figure::Lines(ref lines, width, color) => {
            let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
            let stroke = Stroke { width, line_cap, line_join, ..Stroke::default() };
            (through(lines)?.stroke(&stroke, 1.0)?, color)
        }
        Figure::Text(ref text) => (font::outline(text)?, text.color),
    })
}

fn through(parts: &[Vec<Point>]) -> Option<Path> {
    let mut path = PathBuilder::new();
    for (&(x, y), rest) in parts.iter().filter_map(|points| points.split_first()) {
        path.move_to(x, y);
        rest.iter().for_each(|&(x, y)| path.line_to(x, y));
    }
    path.finish()
}

fn around_boxes(boxes: &[RoundedBox]) -> Option<Path> {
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
