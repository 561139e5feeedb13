//! Dijkstra's search, backwards from all that may win.

use std::collections::BTreeMap;

use super::graph::{COST_SHIFT, Graph};
use crate::guide::pattern::MAX_INDEXES;
use crate::guide::{Failure, Meter};
use crate::search::{Pages, prefetch};

/// How far ahead of the state in hand the search starts to load.
const AHEAD: usize = 16;
const STATES_PER_CHECK: usize = 1 << 16;

/// Numbers the indexes that were reached, in rising order.
struct Ranks<'a> {
    reached: &'a [u64],
    before: Vec<u32>,
}

/// The indexes from which the cheapest possible win has each cost, by rising cost. It uses the
/// graph's edges up.
pub fn to_wins(
    graph: &mut Graph,
    costs: &[u64],
    meter: &mut Meter,
) -> Result<Vec<(u64, Vec<u32>)>, Failure> {
    let mut edges = std::mem::take(&mut graph.edges);
    let ranks = Ranks::new(&graph.reached);
    let (starts, sources) = reversed(graph, &ranks, &mut edges, meter)?;
    drop(edges);
    let (starts, sources) = (&*starts, &*sources);
    let mut is_open = graph.reached.clone();
    let mut waiting = BTreeMap::from([(0, graph.wins.clone())]);
    let (mut layers, mut found) = (Vec::new(), vec![Vec::new(); costs.len()]);
    while let Some((cost, mut layer)) = waiting.pop_first() {
        layer.retain(|&index| {
            let (word, bit) = (&mut is_open[index as usize / 64], 1 << (index % 64));
            std::mem::replace(word, *word & !bit) & bit != 0
        });
        for chunk in layer.chunks(STATES_PER_CHECK) {
            let ranked: Vec<_> = chunk.iter().map(|&index| ranks.of(index)).collect();
            for (place, &rank) in ranked.iter().enumerate() {
                if let Some(&far) = ranked.get(place + 2 * AHEAD) {
                    prefetch(starts, far as usize);
                    prefetch(sources, starts[ranked[place + AHEAD] as usize] as usize);
                }
                for &edge in
                    &sources[starts[rank as usize] as usize..starts[rank as usize + 1] as usize]
                {
                    let source = edge % MAX_INDEXES;
                    if is_open[source as usize / 64] >> (source % 64) & 1 == 1 {
                        found[(edge >> COST_SHIFT) as usize].push(source);
                    }
                }
            }
            if chunk.len() == STATES_PER_CHECK {
                meter.check()?;
            }
        }
        for (step, found) in costs.iter().zip(&mut found).filter(|(_, found)| !found.is_empty()) {
            waiting.entry(step.saturating_add(cost)).or_default().append(found);
        }
        meter.spend(200)?;
        layers.extend((!layer.is_empty()).then_some((cost, layer)));
    }
    Ok(layers)
}

/// For each rank, where its edges begin; and the edges, each with the index that it comes from.
fn reversed(
    graph: &Graph,
    ranks: &Ranks,
    edges: &mut [u32],
    meter: &mut Meter,
) -> Result<(Pages<u32>, Pages<u32>), Failure> {
    let zeros = |len: usize| Pages::<u32>::new(len + 1).map_err(|_| Failure::TooLarge);
    let (mut all_starts, mut all_sources) = (zeros(graph.indexes.len())?, zeros(edges.len())?);
    let (starts, sources) = (&mut *all_starts, &mut *all_sources);
    for chunk in edges.chunks_mut(STATES_PER_CHECK) {
        chunk.iter_mut().for_each(|edge| {
            *edge = *edge / MAX_INDEXES * MAX_INDEXES + ranks.of(*edge % MAX_INDEXES)
        });
        chunk.iter().for_each(|edge| starts[(edge % MAX_INDEXES) as usize] += 1);
        meter.check()?;
    }
    let mut end = 0;
    for start in starts.iter_mut() {
        end += *start;
        *start = end;
    }
    let mut first = 0;
    for (state, (&index, &end)) in graph.indexes.iter().zip(&graph.ends).enumerate() {
        for place in first..end as usize {
            if let Some(&far) = edges.get(place + 2 * AHEAD) {
                prefetch(starts, (far % MAX_INDEXES) as usize);
                prefetch(sources, starts[(edges[place + AHEAD] % MAX_INDEXES) as usize] as usize);
            }
            let start = &mut starts[(edges[place] % MAX_INDEXES) as usize];
            *start -= 1;
            sources[*start as usize] = edges[place] / MAX_INDEXES * MAX_INDEXES + index;
        }
        first = end as usize;
        if state % STATES_PER_CHECK == 0 {
            meter.check()?;
        }
    }
    Ok((all_starts, all_sources))
}

impl<'a> Ranks<'a> {
    fn new(reached: &'a [u64]) -> Self {
        let before = reached
            .iter()
            .scan(0, |count, word| Some(std::mem::replace(count, *count + word.count_ones())));
        Self { reached, before: before.collect() }
    }

    #[inline]
    fn of(&self, index: u32) -> u32 {
        let word = index as usize / 64;
        self.before[word] + (self.reached[word] & ((1 << (index % 64)) - 1)).count_ones()
    }
}
