//! The two ways to work a table's entries out.

use std::sync::Arc;

use super::graph::Graph;
use super::moves::Moves;
use super::{DEAD, MAX_UNITS, distances, outward};
use crate::guide::Failure;
use crate::guide::model::{Arrangement, Spot};
use crate::guide::pattern::{Decoder, MAX_INDEXES, Numbering, Pattern};
use crate::search::Pages;

const MAX_UNIT: u64 = 1 << 16;
/// A larger table does not tell where its tokens may be.
const MAX_SURVEYED: usize = 1 << 18;

/// Where one group's tokens are, in the arrangements that were reached.
pub struct Survey {
    /// In those from which it may be won.
    pub live: Arc<[Spot]>,
    /// In those that may be wins.
    pub winning: Vec<Spot>,
}

/// A table's entries, and what was found out on the way.
pub struct Filled {
    pub entries: Pages<u8>,
    pub unit: u64,
    pub is_reversible: bool,
    pub surveys: Vec<Survey>,
}

impl Filled {
    /// From the goals among some ways to place the tokens.
    pub fn outwards(
        moves: &mut Moves,
        numbering: &Numbering,
        ways: Vec<Vec<Spot>>,
    ) -> Result<Self, Failure> {
        let (mut entries, mut goals) = (no_entries(numbering)?, Vec::new());
        for spots in ways {
            goals.extend(moves.is_goal(&spots)?.then(|| numbering.index(&spots)));
        }
        outward::fill(moves, goals, &mut entries)?;
        Ok(Self { entries, unit: 1, is_reversible: true, surveys: Vec::new() })
    }

    /// Forwards from the start, and then backwards from the wins.
    pub fn by_graph(
        moves: &mut Moves,
        pattern: &Pattern,
        numbering: &Numbering,
        start: &Arrangement,
    ) -> Result<Self, Failure> {
        let starts = pattern.views(start).into_iter().map(|view| numbering.index(&view));
        let starts: Vec<_> = starts.filter(|&index| index < MAX_INDEXES).collect();
        let mut graph = Graph::explore(moves, numbering.len, &starts)?;
        let (costs, meter) = (&moves.memo.costs, &mut moves.memo.projector.meter);
        let layers = distances::to_wins(&mut graph, costs, meter)?;
        let farthest = layers.last().map_or(0, |(cost, _)| *cost);
        let has_costs = moves.memo.has_costs();
        let unit = if has_costs { farthest.div_ceil(MAX_UNITS).clamp(1, MAX_UNIT) } else { 1 };
        let mut entries = no_entries(numbering)?;
        let slots = &mut *entries;
        graph.indexes.iter().for_each(|&index| slots[index as usize] = DEAD);
        for (cost, layer) in &layers {
            let entry = (cost / unit).min(MAX_UNITS) as u8 + 1;
            layer.iter().for_each(|&index| slots[index as usize] = entry);
        }
        let is_small = graph.indexes.len() <= MAX_SURVEYED;
        let surveys = if is_small { survey(pattern, numbering, &graph, slots) } else { Vec::new() };
        Ok(Self { entries, unit, is_reversible: graph.balance.is_even(), surveys })
    }
}

fn no_entries(numbering: &Numbering) -> Result<Pages<u8>, Failure> {
    Pages::new(numbering.len.max(1)).map_err(|_| Failure::TooLarge)
}

fn survey(pattern: &Pattern, numbering: &Numbering, graph: &Graph, entries: &[u8]) -> Vec<Survey> {
    let mut decoder = Decoder::new(pattern, numbering);
    let mut listed = |indexes: &mut dyn Iterator<Item = &u32>| {
        let mut is_met = Vec::from_iter(numbering.weights.iter().map(|it| vec![false; it.len()]));
        for &index in indexes {
            let tokens = is_met.iter_mut().zip(decoder.spots(index));
            tokens.for_each(|(is_met, &spot)| is_met[usize::from(spot)] = true);
        }
        let mut tokens = is_met.iter();
        Vec::from_iter(pattern.groups.iter().map(|group| {
            let own = Vec::from_iter(tokens.by_ref().take(group.tokens));
            let is_met = |&spot: &Spot| own.iter().any(|is_met| is_met[usize::from(spot)]);
            Vec::from_iter(group.spots.iter().copied().filter(is_met))
        }))
    };
    let live = listed(&mut graph.indexes.iter().filter(|&&index| entries[index as usize] != DEAD));
    let groups = live.into_iter().zip(listed(&mut graph.wins.iter()));
    groups.map(|(live, winning)| Survey { live: live.into(), winning }).collect()
}
