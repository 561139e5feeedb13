//! Reads arrangements and bounds from packed states.
//!
//! A compact state is read a byte or so at a time, through tables made from what the layout says
//! each value of its bits means. Where a pattern's tokens are all told apart, those tables hold
//! the weights themselves, and a few additions give the indexes of several patterns at once.

use smallvec::SmallVec;

use super::bounds::{Guide, Sum, bound_of};
use super::model::{Arrangement, Model, Spot, Subject};

use crate::interpret::World;
use crate::layout::compact::{Digit, Layout};
use crate::layout::{Fact, Plain};
use crate::search::Bound;

/// Neighbouring digits are read together, up to this many bits.
const CHUNK_BITS: u32 = 8;
/// The most values of all digits that are tabulated.
const MAX_VALUES: u64 = 1 << 20;
/// How many indexes are added up side by side.
const LANES: usize = 4;

/// Reads some of a model's items.
pub struct Reader<'a> {
    model: &'a Model<'a>,
    items: Vec<usize>,
    plain: Option<Plain<'a>>,
    chunks: Vec<Chunk>,
}

struct Chunk {
    /// Ranges of bits, each as its offset and its width, the lowest of the value first.
    ranges: SmallVec<[(usize, u32); 2]>,
    parts: Vec<Part>,
    /// For each value, the tokens that it tells of.
    tokens: Vec<SmallVec<[(u16, Spot); 4]>>,
}

/// Some bits of one word, and where they go in a chunk's value.
#[derive(Clone, Copy)]
struct Part {
    word: usize,
    shift: u32,
    mask: u64,
    place: u32,
}

/// A guide, ready for packed states.
pub struct Lookup<'a> {
    pub guide: Guide,
    reader: Reader<'a>,
    /// For each sum, unless any of them needs whole arrangements.
    blocks: Option<Vec<Vec<Block>>>,
}

/// The indexes of up to [`LANES`] tables.
struct Block {
    base: [u32; LANES],
    /// By chunk and value, what it adds. A chunk that adds nothing is left out.
    rows: Vec<(usize, Vec<[u32; LANES]>)>,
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
    fn only(&self, items: Vec<usize>) -> Self {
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

    pub fn lookup(&self, guide: Guide) -> Lookup<'a> {
        let mut items: Vec<_> = guide
            .tables()
            .flat_map(|table| &table.pattern.groups)
            .map(|group| group.item)
            .collect();
        items.sort_unstable();
        items.dedup();
        let is_additive =
            self.plain.is_none() && items.iter().all(|&item| self.model.items[item].tokens == 1);
        let reader = self.only(items);
        let blocks = |sum: &Sum| sum.chunks(LANES).map(|tables| reader.block(tables)).collect();
        let blocks = is_additive.then(|| guide.sums.iter().map(blocks).collect());
        Lookup { guide, reader, blocks }
    }

    /// Each token starts on the spot that it has if no chunk tells of it, and one that does moves it.
    fn block(&self, tables: &[std::sync::Arc<super::table::Table>]) -> Block {
        let weight = |lane: usize, item: usize, spot: Spot| {
            let token = tables
                .get(lane)
                .and_then(|table| table.pattern.groups.iter().position(|group| group.item == item));
            token.map_or(0, |token| tables[lane].numbering.weights[token][usize::from(spot)])
        };
        let absent = |lane, item: usize| weight(lane, item, self.model.items[item].absent);
        let row = |tokens: &SmallVec<[(u16, Spot); 4]>| {
            std::array::from_fn(|lane| {
                tokens.iter().fold(0_u32, |sum, &(item, spot)| {
                    sum.wrapping_add(weight(lane, item.into(), spot))
                        .wrapping_sub(absent(lane, item.into()))
                })
            })
        };
        let rows = self
            .chunks
            .iter()
            .map(|chunk| chunk.tokens.iter().map(row).collect::<Vec<_>>())
            .enumerate();
        Block {
            base: std::array::from_fn(|lane| {
                self.items.iter().map(|&item| absent(lane, item)).sum()
            }),
            rows: rows.filter(|(_, rows)| rows.iter().any(|row| *row != [0; LANES])).collect(),
        }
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

    #[inline]
    fn value(&self, state: &[u64]) -> usize {
        self.parts
            .iter()
            .map(|part| (state[part.word] >> part.shift & part.mask) << part.place)
            .sum::<u64>() as usize
    }
}

impl Lookup<'_> {
    /// For each state, [`Guide::estimate`].
    pub fn estimate(&self, states: &[u64], words: usize, estimates: &mut Vec<Option<u64>>) {
        self.reader.each(states.chunks_exact(words), |arrangement| {
            estimates.push(self.guide.estimate(arrangement))
        });
    }

    /// Makes `indexes` those of states that lie end to end.
    #[inline]
    fn index(&self, block: &Block, states: &[u64], words: usize, indexes: &mut Vec<[u32; LANES]>) {
        indexes.clear();
        indexes.resize(states.len() / words, block.base);
        let add = |index: &mut [u32; LANES], row: [u32; LANES]| {
            *index = std::array::from_fn(|lane| index[lane].wrapping_add(row[lane]))
        };
        for (chunk, rows) in &block.rows {
            let chunk = &self.reader.chunks[*chunk];
            if let (&[Part { shift, .. }], 1) = (&chunk.parts[..], words) {
                let mask = rows.len().saturating_sub(1);
                indexes
                    .iter_mut()
                    .zip(states)
                    .for_each(|(index, state)| add(index, rows[(state >> shift) as usize & mask]));
            } else {
                indexes
                    .iter_mut()
                    .zip(states.chunks_exact(words))
                    .for_each(|(index, state)| add(index, rows[chunk.value(state)]));
            }
        }
    }
}

impl Bound for Lookup<'_> {
    fn is_quick(&self) -> bool {
        self.guide
            .tables()
            .flat_map(|table| &table.pattern.groups)
            .all(|group| self.reader.model.items[group.item].tokens == 1)
    }

    fn fill(&self, states: &[u64], words: usize, most: u32, bounds: &mut Vec<u32>) {
        bounds.clear();
        let Some(blocks) = &self.blocks else {
            return self.reader.each(states.chunks_exact(words), |arrangement| {
                let sums = self.guide.sums.iter();
                bounds.push(sums.fold(0, |bound, sum| {
                    if bound > most { bound } else { bound.max(bound_of(sum, arrangement)) }
                }));
            });
        };
        bounds.resize(states.len() / words, 0);
        // The states that no sum has ruled out yet, and their places.
        let (mut open, mut places) = (states.to_vec(), Vec::from_iter(0..bounds.len()));
        let (mut indexes, mut totals) = (Vec::new(), Vec::new());
        for (sum, blocks) in self.guide.sums.iter().zip(blocks) {
            totals.clear();
            totals.resize(places.len(), 0_u32);
            for (tables, block) in sum.chunks(LANES).zip(blocks) {
                self.index(block, &open, words, &mut indexes);
                for (lane, table) in tables.iter().enumerate() {
                    table.prefetch(indexes.iter().map(|index| index[lane]));
                }
                for (lane, table) in tables.iter().enumerate() {
                    let bound = table.by_index();
                    totals.iter_mut().zip(&indexes).for_each(|(total, index)| {
                        *total = total.saturating_add(bound(index[lane]))
                    });
                }
            }
            let mut kept = 0;
            for (nth, &total) in totals.iter().enumerate() {
                let place = places[nth];
                bounds[place] = bounds[place].max(total);
                places[kept] = place;
                if words == 1 {
                    open[kept] = open[nth]
                } else {
                    open.copy_within(nth * words..(nth + 1) * words, kept * words)
                }
                kept += usize::from(total <= most);
            }
            places.truncate(kept);
            open.truncate(kept * words);
        }
    }
}
