//! Reads arrangements from packed states.
//!
//! A compact state is read a byte or so at a time, through tables made from what the layout says
//! each value of its bits means.

use smallvec::SmallVec;

use super::model::{Arrangement, Model, Spot, Subject};
use crate::interpret::World;
use crate::layout::compact::{Digit, Layout};
use crate::layout::{Fact, Plain};

/// Neighbouring digits are read together, up to this many bits.
const CHUNK_BITS: u32 = 8;
/// The most values of all digits that are tabulated.
const MAX_VALUES: u64 = 1 << 20;

/// Reads some of a model's items.
pub struct Reader<'a> {
    pub(super) model: &'a Model<'a>,
    pub(super) items: Vec<usize>,
    pub(super) plain: Option<Plain<'a>>,
    pub(super) chunks: Vec<Chunk>,
}

pub(super) struct Chunk {
    /// Ranges of bits, each as its offset and its width, the lowest of the value first.
    ranges: SmallVec<[(usize, u32); 2]>,
    parts: Vec<Part>,
    /// For each value, the tokens that it tells of.
    pub tokens: Vec<SmallVec<[(u16, Spot); 4]>>,
}

/// Some bits of one word, and where they go in a chunk's value.
#[derive(Clone, Copy)]
struct Part {
    word: usize,
    shift: u32,
    mask: u64,
    place: u32,
}

impl<'a> Reader<'a> {
    /// A reader of every item, from the interpreter's states.
    pub fn of_plain(model: &'a Model, plain: Plain<'a>) -> Self {
        Self {
            model,
            items: (0..model.items.len()).collect(),
            plain: Some(plain),
            chunks: Vec::new(),
        }
    }

    /// The same for machine code's, unless they are too intricate.
    #[cfg_attr(not(feature = "native"), expect(dead_code))]
    pub fn of_compact(model: &'a Model, layout: &Layout) -> Option<Self> {
        let mut reader = Self {
            model,
            items: (0..model.items.len()).collect(),
            plain: None,
            chunks: Vec::new(),
        };
        let parts: Vec<_> = reader.items.iter().map(|&item| model.part_of(item)).collect();
        if parts.iter().any(|&part| layout.analysis.is_clocked(part)) {
            return None;
        }
        let mut values = 0;
        for digit in layout.digits().filter(|digit| parts.contains(&digit.part)) {
            if reader.may_matter(layout, &digit) {
                let width = digit.ranges.iter().map(|(_, width)| width).sum();
                values += 1_u64.checked_shl(width).filter(|&more| more <= MAX_VALUES - values)?;
                let tokens = (0..1 << width).map(|value| {
                    let tokens = layout.fact(&digit, value).map(|fact| model.tokens_of(&fact));
                    tokens.into_iter().flatten().map(|(item, spot)| (item as u16, spot)).collect()
                });
                reader.add(Chunk::new(digit.ranges.clone(), tokens.collect()));
            }
        }
        Some(reader)
    }

    /// Most entries of a large table are no items.
    fn may_matter(&self, layout: &Layout, digit: &Digit) -> bool {
        let site = match layout.fact(digit, 0) {
            Some(Fact::Entry { entry, .. }) => entry,
            Some(Fact::Tile { cell, .. }) => self.model.start.vars.len() + cell,
            _ => return true,
        };
        self.model.items.iter().any(|item| match item.subject {
            Subject::Site { site: other, .. } => other == site,
            Subject::Value { array, .. } => self.model.arrays[array].sites.contains(&site),
            Subject::Pieces(_) => false,
        })
    }

    fn add(&mut self, chunk: Chunk) {
        if chunk.tokens.iter().all(SmallVec::is_empty) {
            return;
        }
        if let Some(last) = self.chunks.last_mut()
            && let (&[(offset, width)], &[(next, more)]) = (&last.ranges[..], &chunk.ranges[..])
            && offset + width as usize == next
            && width + more <= CHUNK_BITS
        {
            let both = chunk.tokens.iter().flat_map(|high| {
                last.tokens.iter().map(move |low| low.iter().chain(high).copied().collect())
            });
            *last = Chunk::new(smallvec::smallvec![(offset, width + more)], both.collect());
        } else {
            self.chunks.push(chunk);
        }
    }

    /// A reader of some of the items. The others are left with no spots.
    pub(super) fn only(&self, items: Vec<usize>) -> Self {
        let mut reader =
            Self { model: self.model, items, plain: self.plain.clone(), chunks: Vec::new() };
        for chunk in &self.chunks {
            let mut tokens = chunk.tokens.clone();
            tokens.iter_mut().for_each(|tokens| {
                tokens.retain(|(item, _)| reader.items.contains(&usize::from(*item)))
            });
            reader.add(Chunk::new(chunk.ranges.clone(), tokens));
        }
        reader
    }

    /// Visits the arrangement of each of some states.
    #[inline]
    pub fn each<'s>(
        &self,
        states: impl Iterator<Item = &'s [u64]>,
        mut visit: impl FnMut(&Arrangement),
    ) {
        if let Some(plain) = &self.plain {
            let mut world = World::clone(self.model.start);
            return states.for_each(|state| {
                plain.unpack(state, &mut world);
                visit(&self.model.arrangement(&world));
            });
        }
        let mut arrangement = Arrangement(vec![SmallVec::new(); self.model.items.len()]);
        for state in states {
            self.items.iter().for_each(|&item| arrangement.0[item].clear());
            for chunk in &self.chunks {
                chunk.tokens[chunk.value(state)]
                    .iter()
                    .for_each(|&(item, spot)| arrangement.0[usize::from(item)].push(spot));
            }
            self.items.iter().for_each(|&item| self.model.finish(item, &mut arrangement));
            visit(&arrangement);
        }
    }

    pub fn arrangement(&self, state: &[u64]) -> Arrangement {
        let mut read = Arrangement::default();
        self.each([state].into_iter(), |arrangement| read.clone_from(arrangement));
        read
    }
}

impl Chunk {
    fn new(ranges: SmallVec<[(usize, u32); 2]>, tokens: Vec<SmallVec<[(u16, Spot); 4]>>) -> Self {
        let (mut parts, mut place) = (Vec::new(), 0);
        for &(mut offset, mut width) in &ranges {
            while width > 0 {
                let (shift, taken) = (offset as u32 % 64, width.min(64 - offset as u32 % 64));
                parts.push(Part { word: offset / 64, shift, mask: (1 << taken) - 1, place });
                (offset, width, place) = (offset + taken as usize, width - taken, place + taken);
            }
        }
        Self { ranges, parts, tokens }
    }

    /// The lowest of its bits, if they are some of the eight from there on in the first word.
    pub fn shift(&self) -> Option<u32> {
        let &[Part { word: 0, shift, mask: ..=0xFF, .. }] = &self.parts[..] else { return None };
        Some(shift)
    }

    #[inline]
    pub fn value(&self, state: &[u64]) -> usize {
        self.parts
            .iter()
            .map(|part| (state[part.word] >> part.shift & part.mask) << part.place)
            .sum::<u64>() as usize
    }
}
