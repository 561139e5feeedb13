//! For each arrangement of a pattern, the least cost at which it may win.

mod distances;
mod fill;
mod graph;
mod moves;
mod outward;

use super::model::{Arrangement, Model, Spot};
use super::pattern::{Numbering, Pattern};
use super::{Failure, Meter};
use crate::search::{NEVER, Pages, prefetch};
use fill::{Filled, Survey};
use moves::Moves;

/// An entry is one of these, or else one more than a cost in the table's units.
const UNREACHED: u8 = 0;
const DEAD: u8 = u8::MAX;
const MAX_UNITS: u64 = DEAD as u64 - 2;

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
