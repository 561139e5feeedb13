//! Hill climbing from several random levels at once, and `--hardest`, which climbs by cost.
//!
//! A climber takes any nearby level that is no worse, so it can cross a plateau, and starts afresh
//! when it has long gained nothing.

use super::{Found, Generator};
use crate::workbench::render::words::grouped;
use crate::workbench::sample::{Answer, Candidate, Draft};

const CLIMBERS: usize = 4;
/// The levels that each climber tries in one round.
const REACH: usize = 8;
/// The rounds without gain after which a climber starts afresh.
const PATIENCE: u32 = 200;

#[derive(Clone, Default)]
pub struct Climber {
    /// Where it stands, and how high that is.
    foothold: Option<(Draft, u64)>,
    idle_rounds: u32,
}

impl Generator<'_> {
    /// The costliest levels that pass the filter, at most `count` of them, the costliest first.
    /// `so_far` is shown those that there are, again and again.
    pub fn hardest(&mut self, count: u64, mut so_far: impl FnMut(Vec<&Found>)) -> Vec<Found> {
        let mut climbers = vec![Climber::default(); CLIMBERS];
        let mut best: Vec<Found> = Vec::new();
        while self.hunt.goes_on() && count > 0 {
            so_far(best.iter().collect());
            (self.status)(&|| {
                let top = best.first().map_or("nothing".into(), |found| found.answer.to_string());
                format!("{top} so far · {} tried", grouped(self.hunt.tries()))
            });
            for (owner, candidate, answer) in self.round(climbers.iter().enumerate()) {
                let Some(cost) = answer.cost() else { continue };
                let rank = best.partition_point(|other| other.answer.cost() >= Some(cost));
                if (rank as u64) < count
                    && let Some(found) = self.accept(&candidate, answer)
                {
                    best.insert(rank, found);
                    best.truncate(usize::try_from(count).unwrap_or(usize::MAX));
                }
                if !self.filter.is_too_costly(cost) {
                    climbers[owner].consider(candidate.draft, cost);
                }
            }
            climbers.iter_mut().for_each(Climber::end_round);
        }
        best
    }

    /// Some decided levels near each climber, with that climber's number.
    pub(super) fn round<'c>(
        &mut self,
        climbers: impl Iterator<Item = (usize, &'c Climber)>,
    ) -> Vec<(usize, Candidate, Answer)> {
        let turns = climbers.flat_map(|(owner, climber)| [(owner, climber.draft()); REACH]);
        let round: Vec<_> =
            turns.filter_map(|(owner, at)| Some((owner, self.hunt.candidate(at)?))).collect();
        let levels = round.iter().map(|(_, it)| it.level.clone()).collect();
        let answers = round.into_iter().zip(self.hunt.solve(&mut self.solver, levels));
        answers.filter_map(|((owner, it), answer)| Some((owner, it, answer?))).collect()
    }
}

impl Climber {
    fn draft(&self) -> Option<&Draft> {
        self.foothold.as_ref().map(|(draft, _)| draft)
    }

    pub fn height(&self) -> Option<u64> {
        self.foothold.as_ref().map(|(_, height)| *height)
    }

    pub fn consider(&mut self, draft: Draft, height: u64) {
        if Some(height) > self.height() {
            self.idle_rounds = 0;
        }
        if Some(height) >= self.height() {
            self.foothold = Some((draft, height));
        }
    }

    pub fn end_round(&mut self) {
        self.idle_rounds += 1;
        if self.idle_rounds > PATIENCE {
            *self = Self::default();
        }
    }
}
