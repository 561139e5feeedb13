//! `--ramp`: levels whose costs rise evenly.
//!
//! Random levels fill the rungs that they can. Each other rung gets a climber of its own, so that no
//! two levels are relatives. It climbs towards the rung's cost and the filter together.

use super::climb::Climber;
use super::{Found, Generator};
use crate::workbench::Refusal;
use crate::workbench::sample::{Answer, Candidate, Span};

const MAX_RUNGS: u64 = 10_000;
/// Climbing begins once this many random levels in a row have filled no rung.
const SAMPLES: u64 = 1000;
/// The rounds for which a rung that has a near miss goes on looking for its very cost.
const ROUNDS_TO_SETTLE: u32 = 3000;

pub struct Ramp {
    rungs: Vec<Rung>,
}

struct Rung {
    cost: u64,
    /// The costs that will do, which are nearer to this rung than to any other.
    near: std::ops::RangeInclusive<u64>,
    best: Option<Found>,
    rounds_with_best: u32,
    climber: Climber,
}

impl Ramp {
    pub fn new(costs: Span, count: u64) -> Result<Self, Refusal> {
        let (Ok(least), Ok(most)) = (u64::try_from(costs.least), u64::try_from(costs.most)) else {
            return Err(Refusal::new("no level costs less than 0"));
        };
        if count > MAX_RUNGS {
            return Err(Refusal::new(format!("a ramp may have at most {MAX_RUNGS} levels")));
        }
        if count == 1 && least < most {
            return Err(Refusal::with_help(
                "one level makes no ramp",
                "say how many with `--count N`",
            ));
        }
        let steps = u128::from(count.max(2) - 1);
        let rise = |rung: u64| (u128::from(most - least) * u128::from(rung) + steps / 2) / steps;
        let cost = |rung: u64| least + rise(rung.min(count - 1)) as u64;
        let slack = |lower: u64| (cost(lower + 1) - cost(lower)).saturating_sub(1) / 2;
        let rungs = (0..count).map(|rung| Rung {
            cost: cost(rung),
            near: cost(rung) - rung.checked_sub(1).map_or(0, slack)..=cost(rung) + slack(rung),
            best: None,
            rounds_with_best: 0,
            climber: Climber::default(),
        });
        Ok(Self { rungs: rungs.collect() })
    }
}

impl Rung {
    fn is_open(&self) -> bool {
        self.miss() != Some(0) && self.rounds_with_best < ROUNDS_TO_SETTLE
    }

    fn miss(&self) -> Option<u64> {
        Some(self.best.as_ref()?.answer.cost()?.abs_diff(self.cost))
    }

    fn would_gain_by(&self, cost: u64) -> bool {
        self.near.contains(&cost) && self.miss().is_none_or(|miss| cost.abs_diff(self.cost) < miss)
    }
}

impl Generator<'_> {
    /// A level for each rung that one is found for, the cheapest first.
    /// `so_far` is shown those that there are, again and again.
    pub fn ramp(
        &mut self,
        Ramp { mut rungs }: Ramp,
        mut so_far: impl FnMut(Vec<&Found>),
    ) -> Vec<Found> {
        let mut last_find = 0;
        while self.hunt.goes_on() && rungs.iter().any(Rung::is_open) {
            let filled: Vec<_> = rungs.iter().filter_map(|rung| rung.best.as_ref()).collect();
            self.show_progress(filled.len() as u64, rungs.len() as u64);
            so_far(filled);
            if self.hunt.tries() - last_find < SAMPLES {
                for (candidate, answer) in self.random_batch() {
                    let gains =
                        |rung: &&mut Rung| answer.cost().is_some_and(|it| rung.would_gain_by(it));
                    if let Some(rung) = rungs.iter_mut().find(gains)
                        && let Some(found) = self.accept(&candidate, answer)
                    {
                        (rung.best, last_find) = (Some(found), self.hunt.tries());
                    }
                }
                continue;
            }
            let open = rungs.iter().enumerate().filter(|(_, rung)| rung.is_open());
            for (owner, candidate, answer) in self.round(open.map(|(at, rung)| (at, &rung.climber)))
            {
                self.climb(&mut rungs[owner], candidate, answer);
            }
            for rung in &mut rungs {
                rung.climber.end_round();
                rung.rounds_with_best =
                    rung.rounds_with_best.saturating_add(rung.best.is_some().into());
            }
        }
        rungs.into_iter().filter_map(|rung| rung.best).collect()
    }

    /// A level is the higher, the fewer moves it is from the rung's cost and from passing the filter.
    fn climb(&mut self, rung: &mut Rung, candidate: Candidate, answer: Answer) {
        let Answer::Solved { cost, moves } = answer else { return };
        if rung.would_gain_by(cost)
            && let Some(found) = self.accept(&candidate, answer)
        {
            rung.best = Some(found);
        }
        let cost_per_move = (cost / moves.max(1)).max(1);
        let height = u64::MAX - cost.abs_diff(rung.cost).div_ceil(cost_per_move);
        if let Some(room) = height.checked_sub(rung.climber.height().unwrap_or(0))
            && let Some(shortfall) = self.shortfall(&candidate.level, answer, room)
        {
            rung.climber.consider(candidate.draft, height - shortfall);
        }
    }
}
