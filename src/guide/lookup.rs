//! Finds the bounds of packed states.
//!
//! Where a guide's tokens are all told apart, each chunk of a state adds a fixed amount to each
//! table's index. A few additions then give the indexes of all the tables at once.

use super::bounds::{Guide, bound_of};
use super::model::Spot;
use super::reader::Reader;
use super::table::Table;
use crate::search::Bound;

/// How many indexes are added up side by side.
const LANES: usize = 12;
/// How many states are looked up together: enough for their cache misses to overlap.
const GROUP: usize = 256;

type Indexes = [u32; LANES];

/// A guide, ready for packed states.
pub struct Lookup<'a> {
    pub guide: Guide,
    reader: Reader<'a>,
    /// For the guide's tables in turn, unless any of them needs whole arrangements.
    blocks: Option<Vec<Block>>,
}

/// No addition reads across two lines of the cache.
#[repr(align(16))]
struct Rows([Indexes; 256]);

/// The indexes of up to [`LANES`] tables.
struct Block {
    base: Indexes,
    /// What each value of eight bits of the first word adds, with the lowest of those bits.
    bytes: Vec<(u32, Box<Rows>)>,
    /// What each value of any other chunk adds, with the place of that chunk.
    chunks: Vec<(usize, Vec<Indexes>)>,
}

impl<'a> Lookup<'a> {
    pub fn new(reader: &Reader<'a>, guide: Guide) -> Self {
        let tables: Vec<&Table> = guide.tables().map(AsRef::as_ref).collect();
        let groups = tables.iter().flat_map(|table| &table.pattern.groups);
        let mut items: Vec<_> = groups.map(|group| group.item).collect();
        items.sort_unstable();
        items.dedup();
        let reader = reader.only(items);
        let blocks = (reader.plain.is_none() && has_single_tokens(&reader))
            .then(|| tables.chunks(LANES).map(|tables| Block::new(&reader, tables)).collect());
        Self { guide, reader, blocks }
    }

    /// For each state, [`Guide::estimate`].
    pub fn estimate(&self, states: &[u64], words: usize, estimates: &mut Vec<Option<u64>>) {
        self.reader.each(states.chunks_exact(words), |arrangement| {
            estimates.push(self.guide.estimate(arrangement))
        });
    }

    /// Raises the bounds of a group of states, given each block's indexes for them.
    fn look_up(&self, indexes: &[[Indexes; GROUP]], most: u32, bounds: &mut [u32]) {
        // The places of the states that no sum has ruled out yet.
        let (mut places, mut open) =
            (std::array::from_fn::<_, GROUP, _>(|it| it as u8), bounds.len());
        let mut lanes = indexes.iter().flat_map(|block| (0..LANES).map(move |lane| (block, lane)));
        for sum in &self.guide.sums {
            let column = |(block, lane): (&[Indexes; GROUP], usize), place: u8| {
                block[usize::from(place)][lane]
            };
            for (table, lane) in sum.iter().zip(lanes.clone()) {
                table.prefetch(places[..open].iter().map(|&place| column(lane, place)));
            }
            let mut totals = [0_u32; GROUP];
            for (table, lane) in sum.iter().zip(&mut lanes) {
                let bound = table.by_index();
                for (total, &place) in totals.iter_mut().zip(&places[..open]) {
                    *total = total.saturating_add(bound(column(lane, place)));
                }
            }
            for (nth, &total) in totals[..std::mem::take(&mut open)].iter().enumerate() {
                let (place, bound) = (places[nth], &mut bounds[usize::from(places[nth])]);
                (*bound, places[open % GROUP]) = (total.max(*bound), place);
                open += usize::from(total <= most);
            }
        }
    }
}

fn has_single_tokens(reader: &Reader) -> bool {
    reader.items.iter().all(|&item| reader.model.items[item].tokens == 1)
}

impl Block {
    /// Each token starts on the spot that it has if no chunk tells of it, and one that does moves it.
    fn new(reader: &Reader, tables: &[&Table]) -> Self {
        let weight = |lane: usize, item: usize, spot: Spot| {
            let token = tables
                .get(lane)
                .and_then(|table| table.pattern.groups.iter().position(|group| group.item == item));
            token.map_or(0, |token| tables[lane].numbering.weights[token][usize::from(spot)])
        };
        let absent = |lane, item: usize| weight(lane, item, reader.model.items[item].absent);
        let row = |tokens: &[(u16, Spot)]| -> Indexes {
            std::array::from_fn(|lane| {
                tokens.iter().fold(0_u32, |sum, &(item, spot)| {
                    sum.wrapping_add(weight(lane, item.into(), spot))
                        .wrapping_sub(absent(lane, item.into()))
                })
            })
        };
        let base =
            std::array::from_fn(|lane| reader.items.iter().map(|&item| absent(lane, item)).sum());
        let mut block = Self { base, bytes: Vec::new(), chunks: Vec::new() };
        for (place, chunk) in reader.chunks.iter().enumerate() {
            let rows: Vec<_> = chunk.tokens.iter().map(|tokens| row(tokens)).collect();
            match chunk.shift() {
                Some(shift) => {
                    let rows = Rows(std::array::from_fn(|byte| rows[byte % rows.len()]));
                    block.bytes.push((shift, rows.into()));
                }
                None => block.chunks.push((place, rows)),
            }
        }
        block
    }

    #[inline]
    fn indexes(&self, reader: &Reader, state: &[u64]) -> Indexes {
        let bytes =
            self.bytes.iter().map(|(shift, rows)| &rows.0[usize::from((state[0] >> shift) as u8)]);
        let others =
            self.chunks.iter().map(|(chunk, rows)| &rows[reader.chunks[*chunk].value(state)]);
        bytes.chain(others).fold(self.base, |sum, row| {
            std::array::from_fn(|lane| sum[lane].wrapping_add(row[lane]))
        })
    }
}

impl Bound for Lookup<'_> {
    fn is_quick(&self) -> bool {
        has_single_tokens(&self.reader)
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
        let mut indexes = vec![[[0; LANES]; GROUP]; blocks.len()];
        for (states, bounds) in states.chunks(GROUP * words).zip(bounds.chunks_mut(GROUP)) {
            for (block, indexes) in blocks.iter().zip(&mut indexes) {
                for (indexes, state) in indexes.iter_mut().zip(states.chunks_exact(words)) {
                    *indexes = block.indexes(&self.reader, state);
                }
            }
            self.look_up(&indexes, most, bounds);
        }
    }
}
