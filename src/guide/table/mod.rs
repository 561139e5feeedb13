//! For each arrangement of a pattern, the least cost at which it may win.

mod distances;
mod graph;
mod moves;
mod outward;

use std::sync::Arc;

use super::model::{Arrangement, Model, Spot};
use super::pattern::{Decoder, MAX_INDEXES, Numbering, Pattern};
use super::{Failure, Meter};
use crate::search::{NEVER, Pages, prefetch};
use graph::Graph;
use moves::Moves;

/// An entry is one of these, or else one more than a cost in the table's units.
const UNREACHED: u8 = 0;
const DEAD: u8 = u8::MAX;
const MAX_UNITS: u64 = DEAD as u64 - 2;
const MAX_UNIT: u64 = 1 << 16;
/// A larger table does not tell where its tokens may be.
const MAX_SURVEYED: usize = 1 << 18;

pub struct Table {
    pub pattern: Pattern,
    pub numbering: Numbering,
    entries: Pages<u8>,
    /// The bound for each entry.
    bounds: [u32; 256],
    /// Costs are rounded down to a multiple of this.
    pub unit: u32,
    /// The group that keeps only some of its item's tokens, with its first token.
    partial: Option<(usize, usize)>,
    /// What making it took, and how much of that went on running the projector.
    pub work: u64,
    pub projecting: u64,
    /// Whether each of its moves seems to have an inverse, so that any start gives the same table.
    pub is_reversible: bool,
    /// Whether it was filled [outwards](outward) from the wins, and so owes nothing to the start.
    pub is_outward: bool,
    /// For each group, if the table is small and was not filled outwards.
    pub surveys: Vec<Survey>,
}

/// Where one group's tokens are, in the arrangements that were reached.
pub struct Survey {
    /// In those from which it may be won.
    pub live: Arc<[Spot]>,
    /// In those that may be wins.
    pub winning: Vec<Spot>,
}

/// A table's entries, and what was found out on the way.
struct Filled {
    entries: Pages<u8>,
    unit: u64,
    is_reversible: bool,
    surveys: Vec<Survey>,
}

impl Filled {
    /// It cannot be projected in this way unless the moves seem to have inverses.
    fn outwards(
        moves: &mut Moves,
        numbering: &Numbering,
        ways: Vec<Vec<Spot>>,
    ) -> Result<Self, Failure> {
        let (mut entries, mut goals) = (no_entries(numbering)?, Vec::new());
        for spots in ways {
            goals.extend(moves.is_goal(&spots)?.then(|| numbering.index(&spots)));
        }
        outward::fill(moves, goals, &mut entries)?.then_some(()).ok_or(Failure::Unprojectable)?;
        Ok(Self { entries, unit: 1, is_reversible: true, surveys: Vec::new() })
    }

    /// Forwards from the start, and then backwards from the wins.
    fn by_graph(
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

impl Table {
    /// It is complete or it is not made, so what cannot win in it cannot win at all.
    pub fn new<'a>(
        model: &'a Model,
        pattern: &'a Pattern,
        start: &Arrangement,
        meter: Meter<'a>,
    ) -> Result<Self, Failure> {
        let numbering = pattern.numbering(model).ok_or(Failure::TooLarge)?;
        let (mut moves, goals) = (Moves::new(model, pattern, &numbering, meter)?, pattern.goals());
        let is_outward = goals.is_some();
        let Filled { entries, unit, is_reversible, surveys } = match goals {
            Some(goals) => Filled::outwards(&mut moves, &numbering, goals),
            None => Filled::by_graph(&mut moves, pattern, &numbering, start),
        }?;
        let (work, projecting) = (moves.memo.projector.meter.spent, moves.memo.projecting);
        drop(moves);
        let bounds = std::array::from_fn(|entry| match entry as u8 {
            DEAD => NEVER,
            entry => u32::from(entry.saturating_sub(1)) * unit as u32,
        });
        let mut groups = pattern.groups.iter().enumerate();
        let partial = groups.position(|(_, group)| group.tokens < model.items[group.item].tokens);
        Ok(Self {
            surveys,
            pattern: pattern.clone(),
            numbering,
            entries,
            bounds,
            unit: unit as u32,
            partial: partial
                .map(|group| (group, pattern.groups[..group].iter().map(|it| it.tokens).sum())),
            work,
            projecting,
            is_reversible,
            is_outward,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.entries.bytes()
            + self.numbering.weights.iter().map(|it| 4 * it.len() as u64).sum::<u64>()
    }

    /// Starts to load some entries.
    #[inline]
    pub fn prefetch(&self, indexes: impl Iterator<Item = u32>) {
        let entries = &*self.entries;
        indexes.for_each(|index| prefetch(entries, index as usize));
    }

    /// A function from an index to its bound.
    #[inline]
    pub fn by_index(&self) -> impl Fn(u32) -> u32 {
        let entries = &*self.entries;
        move |index| self.bounds[usize::from(entries.get(index as usize).copied().unwrap_or(DEAD))]
    }

    /// The greatest bound of any view of a position.
    pub fn bound(&self, arrangement: &Arrangement) -> u32 {
        let (entries, mut most) = (&*self.entries, UNREACHED);
        self.each_index(arrangement, |index| {
            most = most.max(entries.get(index as usize).copied().unwrap_or(DEAD))
        });
        self.bounds[usize::from(most)]
    }

    /// The sum of those bounds, and their number.
    pub fn total(&self, arrangement: &Arrangement) -> (u64, u64) {
        let (bound, mut total) = (self.by_index(), (0, 0));
        self.each_index(arrangement, |index| {
            total = (total.0 + u64::from(bound(index)), total.1 + 1)
        });
        total
    }

    /// Whether a view of a position was never reached, and whether one was left out as dead.
    pub fn gaps(&self, arrangement: &Arrangement) -> (bool, bool) {
        let (mut is_unreached, mut is_left_out) = (false, false);
        self.each_index(arrangement, |index| match self.entries.get(index as usize) {
            Some(&entry) => is_unreached |= entry == UNREACHED,
            None => is_left_out = true,
        });
        (is_unreached, is_left_out)
    }

    #[inline]
    fn each_index(&self, arrangement: &Arrangement, mut visit: impl FnMut(u32)) {
        let (mut weights, mut index) = (self.numbering.weights.iter(), 0);
        for group in &self.pattern.groups {
            let spots = &arrangement.0[group.item];
            for (&spot, weights) in spots[..group.tokens].iter().zip(&mut weights) {
                index += if spots.len() == group.tokens { weights[usize::from(spot)] } else { 0 };
            }
        }
        let Some((group, first)) = self.partial else { return visit(index) };
        let group = &self.pattern.groups[group];
        each_subset(
            &self.numbering.weights[first..][..group.tokens],
            &arrangement.0[group.item],
            index,
            &mut visit,
        );
    }
}

/// Visits the index for each way to give some of these spots, in order, to the tokens with these weights.
fn each_subset(weights: &[Vec<u32>], spots: &[Spot], index: u32, visit: &mut impl FnMut(u32)) {
    match weights {
        [] => visit(index),
        [first, second] => {
            for (place, &spot) in spots.iter().enumerate() {
                let index = index + second[usize::from(spot)];
                spots[..place].iter().for_each(|&spot| visit(index + first[usize::from(spot)]));
            }
        }
        [earlier @ .., last] => {
            for place in earlier.len()..spots.len() {
                each_subset(
                    earlier,
                    &spots[..place],
                    index + last[usize::from(spots[place])],
                    visit,
                );
            }
        }
    }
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
