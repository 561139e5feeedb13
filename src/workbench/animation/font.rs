//! The embedded typeface, so that pictures come out alike on every machine.

use std::sync::LazyLock;

use tiny_skia::{PathBuilder, Transform};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

use super::scene::{Anchor, Text};

static FACE: LazyLock<Face<'static>> =
    LazyLock::new(|| Face::parse(dejavu::sans::bold(), 0).expect("the embedded font is sound"));

/// The width of a text at size 1.
pub fn width(text: &str) -> f32 {
    glyphs(text).map(advance).sum::<f32>() / f32::from(FACE.units_per_em())
}

/// The outline of a text, in its place.
pub fn outline(text: &Text) -> Option<tiny_skia::Path> {
    let mut pen = Pen { path: PathBuilder::new(), x: 0.0 };
    for glyph in glyphs(&text.text) {
        FACE.outline_glyph(glyph, &mut pen);
        pen.x += advance(glyph);
    }
    let scale = text.size / f32::from(FACE.units_per_em());
    let before = match text.anchor {
        Anchor::Start => 0.0,
        Anchor::Middle => pen.x / 2.0,
        Anchor::End => pen.x,
    };
    let left = text.x - before * scale;
    pen.path.finish()?.transform(Transform::from_row(
        scale,
        0.0,
        0.0,
        -scale,
        left,
        text.baseline(),
    ))
}

fn glyphs(text: &str) -> impl Iterator<Item = GlyphId> {
    text.chars().map(|character| FACE.glyph_index(character).unwrap_or_default())
}

fn advance(glyph: GlyphId) -> f32 {
    FACE.glyph_hor_advance(glyph).map_or(0.0, f32::from)
}

struct Pen {
    path: PathBuilder,
    /// Where the current glyph starts, in the font's units.
    x: f32,
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.x + x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.x + x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.x + x1, y1, self.x + x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.cubic_to(self.x + x1, y1, self.x + x2, y2, self.x + x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
