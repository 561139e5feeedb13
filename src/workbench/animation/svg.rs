//! Writes a scene as one self-contained SVG. A viewer that cannot animate shows the first moment.

use std::fmt::{self, Display, Formatter};

use super::scene::{Anchor, Figure, Point, Pose, RoundedBox, Scene, Sprite};

/// The curve of [`Sprite::pose_at`], as a cubic Bézier.
const EASING: &str = ".33 0 .67 1";

pub struct Svg<'a>(pub &'a Scene);

impl Display for Svg<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Scene { title, width, height, backdrop, sprites, .. } = self.0;
        write!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#)?;
        write!(f, r#"viewBox="0 0 {width} {height}" font-weight="bold" "#)?;
        writeln!(f, r#"font-family="DejaVu Sans, Verdana, sans-serif">"#)?;
        if !title.is_empty() {
            writeln!(f, "<title>{}</title>", escape(title))?;
        }
        backdrop.iter().try_for_each(|figure| write_figure(f, figure))?;
        sprites.iter().try_for_each(|sprite| write_sprite(f, sprite, self.0))?;
        writeln!(f, "</svg>")
    }
}

fn write_sprite(f: &mut Formatter<'_>, sprite: &Sprite, scene: &Scene) -> fmt::Result {
    let shift = |pose: Pose| format!("{} {}", round(pose.x), round(pose.y));
    let opacity = |pose: Pose| round(pose.opacity).to_string();
    let first = sprite.pose_at(0);
    writeln!(f, r#"<g transform="translate({})" opacity="{}">"#, shift(first), opacity(first))?;
    let translate = r#"animateTransform attributeName="transform" type="translate""#;
    write_track(f, translate, sprite, scene, shift)?;
    write_track(f, r#"animate attributeName="opacity""#, sprite, scene, opacity)?;
    sprite.figures.iter().try_for_each(|figure| write_figure(f, figure))?;
    writeln!(f, "</g>")
}

/// Animates one attribute of a sprite, unless it never changes.
fn write_track(
    f: &mut Formatter<'_>,
    element: &str,
    sprite: &Sprite,
    &Scene { duration, repeats, .. }: &Scene,
    value: impl Fn(Pose) -> String,
) -> fmt::Result {
    let keys = sprite.keys().iter().copied().chain([(duration, sprite.last_pose())]);
    let (times, values): (Vec<_>, Vec<_>) =
        keys.map(|(time, pose)| ((time as f32 / duration as f32).to_string(), value(pose))).unzip();
    if values.iter().all(|value| *value == values[0]) {
        return Ok(());
    }
    let splines = vec![EASING; times.len() - 1].join(";");
    let (times, values) = (times.join(";"), values.join(";"));
    let ending = if repeats { r#"repeatCount="indefinite""# } else { r#"fill="freeze""# };
    write!(f, r#"<{element} dur="{duration}0ms" {ending} calcMode="spline" "#)?;
    writeln!(f, r#"keyTimes="{times}" values="{values}" keySplines="{splines}"/>"#)
}

fn write_figure(f: &mut Formatter<'_>, figure: &Figure) -> fmt::Result {
    match figure {
        Figure::Boxes(boxes, color) => {
            // Smoothed edges would leave a seam between two rows of wall, at most scales.
            let is_sharp = boxes.iter().all(|it| it.radius == 0.0);
            let edges = if is_sharp { r#" shape-rendering="crispEdges""# } else { "" };
            write!(f, r#"<g fill="{color}"{edges}>"#)?;
            for &RoundedBox { x, y, width, height, radius } in boxes {
                let [x, y, width, height, radius] = [x, y, width, height, radius].map(round);
                write!(f, r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" "#)?;
                write!(f, r#"rx="{radius}"/>"#)?;
            }
            writeln!(f, "</g>")
        }
        Figure::Polygons(polygons, color) => {
            writeln!(f, r#"<path fill="{color}" d="{}"/>"#, path(polygons, "Z"))
        }
        Figure::Lines(lines, width, color) => {
            write!(f, r#"<path fill="none" stroke="{color}" stroke-width="{}" "#, round(*width))?;
            writeln!(
                f,
                r#"stroke-linecap="round" stroke-linejoin="round" d="{}"/>"#,
                path(lines, "")
            )
        }
        Figure::Text(text) => {
            let anchor = match text.anchor {
                Anchor::Start => "start",
                Anchor::Middle => "middle",
                Anchor::End => "end",
            };
            let [x, y, size] = [text.x, text.baseline(), text.size].map(round);
            write!(f, r#"<text x="{x}" y="{y}" font-size="{size}" text-anchor="{anchor}" "#)?;
            writeln!(f, r#"fill="{}">{}</text>"#, text.color, escape(&text.text))
        }
    }
}

fn path(parts: &[Vec<Point>], end: &str) -> String {
    let part = |points: &Vec<Point>| {
        let points = points.iter().map(|&(x, y)| format!("{},{}", round(x), round(y)));
        format!("M{}{end}", points.collect::<Vec<_>>().join(" "))
    };
    parts.iter().map(part).collect()
}

fn round(length: f32) -> f32 {
    (length * 100.0).round() / 100.0
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        // XML has no way to write these two.
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
