//! Writes a scene as a GIF in which each frame holds only the pixels that changed.

use std::cmp::Reverse;
use std::io::{self, Write};

use foldhash::HashMap;
use gif::{Encoder, Frame, Repeat};

use super::raster::{Painter, Pixel};
use super::scene::{Scene, Time};

/// The time between frames while something moves.
const FRAME: Time = 3;
/// Browsers stretch a shorter delay.
const LEAST_DELAY: Time = 2;
/// Changes with so many pixels between them, such as a piece's and the caption's, take a frame each.
const WIDE_GAP: usize = 1 << 15;
/// The palette entry of a pixel that stays as it was.
const UNCHANGED: u8 = 0;

/// Encodes the scene, and calls `before_frame` with the frames done and the frames in all.
pub fn write(
    scene: &Scene,
    out: impl Write,
    mut before_frame: impl FnMut(usize, usize) -> io::Result<()>,
) -> io::Result<()> {
    let mut encoder =
        Encoder::new(out, scene.width, scene.height, &[]).map_err(io::Error::other)?;
    encoder.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
    let mut painter = Painter::new(scene);
    let times = frame_times(scene);

    for (index, &time) in times.iter().enumerate() {
        before_frame(index, times.len())?;
        let mut changed = painter.advance(time);
        let delay = times.get(index + 1).unwrap_or(&scene.duration) - time;
        changed.sort_by_key(|&(at, _)| at);
        let gap = |&nth: &usize| changed[nth].0 - changed[nth - 1].0;
        let parts = match (1..changed.len()).max_by_key(gap) {
            Some(nth) if gap(&nth) > WIDE_GAP && delay >= 2 * LEAST_DELAY => {
                vec![(&changed[..nth], LEAST_DELAY), (&changed[nth..], delay - LEAST_DELAY)]
            }
            _ => vec![(&changed[..], delay)],
        };
        for (pixels, delay) in parts {
            let frame = Frame { delay: delay as u16, ..frame_of(pixels, scene.width.into()) };
            encoder.write_frame(&frame).map_err(io::Error::other)?;
        }
    }
    encoder.into_inner().map(drop).map_err(io::Error::other)
}

fn frame_times(scene: &Scene) -> Vec<Time> {
    let during = scene.transitions.iter().flat_map(|transition| {
        let between = (transition.start + FRAME..transition.end).step_by(FRAME as usize);
        between.chain([transition.end])
    });
    [0].into_iter().chain(during).collect()
}

/// The smallest frame that holds some pixels, each given after its place in reading order.
fn frame_of(changed: &[(usize, Pixel)], width: usize) -> Frame<'static> {
    let bounds = |coordinate: &dyn Fn(usize) -> usize| {
        let all = changed.iter().map(|&(at, _)| coordinate(at));
        let least = all.clone().min().unwrap_or(0);
        (least, all.max().unwrap_or(0) - least + 1)
    };
    let (left, cols) = bounds(&|at| at % width);
    let (top, rows) = bounds(&|at| at / width);
    let (palette, entries) = quantise(changed.iter().map(|&(_, pixel)| pixel));
    let mut buffer = vec![UNCHANGED; rows * cols];
    for (at, pixel) in changed {
        buffer[(at / width - top) * cols + at % width - left] = entries[pixel];
    }
    let mut frame =
        Frame::from_palette_pixels(cols as u16, rows as u16, buffer, palette, Some(UNCHANGED));
    (frame.left, frame.top) = (left as u16, top as u16);
    frame
}

/// A palette, and the entry for each colour. The commonest colours are kept exactly, which a
/// general quantiser would not promise: flat areas would flicker from frame to frame.
fn quantise(pixels: impl Iterator<Item = Pixel>) -> (Vec<u8>, HashMap<Pixel, u8>) {
    let mut counts = HashMap::<Pixel, usize>::default();
    pixels.for_each(|pixel| *counts.entry(pixel).or_default() += 1);
    let mut colors: Vec<_> = counts.keys().copied().collect();
    colors.sort_by_key(|color| (Reverse(counts[color]), *color));
    let kept = &colors[..colors.len().min(u8::MAX.into())];
    let nearest = |color: &Pixel| {
        let distance = |other: &Pixel| {
            (0..3).map(|i| u32::from(color[i].abs_diff(other[i])).pow(2)).sum::<u32>()
        };
        let entries = kept.iter().zip(1..=u8::MAX);
        entries.min_by_key(|(other, _)| distance(other)).map_or(UNCHANGED, |(_, entry)| entry)
    };
    let palette = [0; 3].iter().chain(kept.as_flattened()).copied().collect();
    (palette, colors.iter().map(|color| (*color, nearest(color))).collect())
}
