//! Chooses which rounds are searched in parts.
//!
//! A round whose ceiling is proved to be the least possible cost may stop at the first part that
//! wins. But a state that several parts reach is visited by each. So before each large round, an
//! earlier and much smaller one is searched both whole and in parts, to see how much they overlap.

use super::pilot::Pilot;
use crate::optimisations::FastPath;
use crate::search::Space;
use crate::solve::LevelSpace;

/// The states of the layer that is divided. Parts of a later one overlap more, and of an earlier
/// one are uneven.
const WIDTH: usize = 128;
/// The round before must have this share of the states with which guidance begins.
const LARGE_SHARE: u64 = 32;
/// Unless rounds grow this fast, the last is too little of the work for half of it to be worth saving.
const LEAST_GROWTH: u64 = 4;
/// In hundredths: the most states that the parts may visit for each of the whole.
const MOST_VISITS: u64 = 150;

#[derive(Default)]
pub struct Division {
    /// The ceiling and the states of each round so far.
    pub rounds: Vec<(u64, u64)>,
    /// The overlap only grows from round to round, so once it is too much, it is not measured again.
    overlaps: bool,
}

impl Division {
    /// The width at which the next round is to be divided, if at all.
    pub fn width(
        &mut self,
        pilot: &mut Pilot,
        ceiling: u64,
        space: &mut LevelSpace,
    ) -> Option<usize> {
        // A part that ran into the limit on moves would hide the wins of later ones.
        let may_divide =
            ceiling == pilot.at_least && pilot.task.allows_moves(ceiling.saturating_add(1));
        (may_divide && !space.has_costs() && pilot.task.partitions.is_none()).then_some(())?;
        FastPath::Parts.is_allowed(pilot.optimisations).then_some(())?;
        if pilot.is_forced() {
            return Some(2);
        }
        let &[.., (earlier, fewer), (_, last)] = &self.rounds[..] else { return None };
        let is_large = last >= super::blind_states(pilot.checks) / LARGE_SHARE;
        (is_large && last >= LEAST_GROWTH * fewer && !self.overlaps).then_some(())?;
        let (whole, _) = pilot.trial(earlier, usize::MAX, last, space)?;
        let parts = pilot.trial(earlier, WIDTH, whole * MOST_VISITS / 100, space);
        pilot.visited += whole + parts.map_or(0, |(states, _)| states);
        self.overlaps = parts.is_none();
        parts.and_then(|(_, was_divided)| was_divided.then_some(WIDTH))
    }
}
