//! `--hardest`: hill climbing from several random levels at once.
//!
//! A climber takes any nearby level that costs no less, so it can cross a plateau, and starts
//! afresh when it has long gained nothing.

use super::filter::Filter;
use crate::workbench::StatusLine;
use crate::workbench::render::words::grouped;
use crate::workbench::sample::{Answer, Draft, Hunt};
use crate::{Sketch, Solver};

const CLIMBERS: usize = 4;
/// The levels that each climber tries in one round.
const REACH: usize = 8;
/// The rounds without gain after which a climber starts afresh.
const PATIENCE: u32 = 200;

#[derive(Clone, Default)]
struct Climber {
    /// Where it stands, and what that level costs.
    foothold: Option<(Draft, u64)>,
    idle_rounds: u32,
}

/// The costliest levels that pass the filter, at most `count` of them, the costliest first.
pub fn hardest(
    hunt: &mut Hunt,
    solver: &mut Solver,
    filter: &Filter,
    count: u64,
    status: StatusLine,
) -> Vec<(Sketch, Answer)> {
    let mut climbers = vec![Climber::default(); CLIMBERS];
    let mut best: Vec<(Sketch, Answer)> = Vec::new();
    while hunt.goes_on() && count > 0 {
        status(&|| {
            let top = best.first().map_or("nothing".into(), |(_, answer)| answer.to_string());
            format!("{top} so far · {} tried", grouped(hunt.tries()))
        });
        let owners = (0..CLIMBERS * REACH).map(|turn| turn / REACH);
        let round: Vec<_> = owners
            .filter_map(|owner| Some((owner, hunt.candidate(climbers[owner].draft())?)))
            .collect();
        let answers = hunt.solve(solver, round.iter().map(|(_, it)| it.level.clone()).collect());
        for ((owner, candidate), answer) in round.into_iter().zip(answers) {
            let Some(answer @ Answer::Solved { cost, .. }) = answer else { continue };
            let rank = best.partition_point(|(_, other)| other.cost() >= Some(cost));
            if (rank as u64) < count
                && filter.accepts(&candidate.level, answer, solver) == Some(true)
            {
                best.insert(rank, (candidate.draft.sketch.clone(), answer));
                best.truncate(usize::try_from(count).unwrap_or(usize::MAX));
                hunt.note_find();
            }
            if !filter.is_too_costly(cost) {
                climbers[owner].consider(candidate.draft, cost);
            }
        }
        climbers.iter_mut().for_each(Climber::end_round);
    }
    best
}

impl Climber {
    fn draft(&self) -> Option<&Draft> {
        self.foothold.as_ref().map(|(draft, _)| draft)
    }

    fn consider(&mut self, draft: Draft, cost: u64) {
        let height = self.foothold.as_ref().map(|(_, cost)| *cost);
        if Some(cost) > height {
            self.idle_rounds = 0;
        }
        if Some(cost) >= height {
            self.foothold = Some((draft, cost));
        }
    }

    fn end_round(&mut self) {
        self.idle_rounds += 1;
        if self.idle_rounds > PATIENCE {
            *self = Self::default();
        }
    }
}
