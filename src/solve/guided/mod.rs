//! Searches with bounds that are derived from the rules, once a level proves large.
//!
//! The search begins blind, and pauses each time its states have doubled to invest in tables. If
//! they show many dead ends, it goes on without those. If a short trial shows that a ceiling on the
//! cost saves most of the work, it begins again in *rounds*, each with a higher ceiling. All of
//! this goes by counts of states, so a run repeats exactly.

mod any;
mod audit;
mod ceiling;
mod division;
mod pilot;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::{Engine, LevelSpace, Origin};
use crate::diagnostic::Diagnostic;
use crate::guide::{Library, Model};
use crate::optimisations::{Checks, FastPaths};
use crate::search::{Buffers, Ending, Faulted, Outcome, Reason, Sieve, Stepwise, Task, Verdict};
use ceiling::Ceilings;
use division::Division;
use pilot::Pilot;

/// A level with fewer states than this is searched blind.
const BLIND_STATES: u64 = 1_000_000;
/// Where tables show that a level cannot be won, its search goes on to this many times as many.
const CONFIRMING: u64 = 8;
/// Dead ends are dropped if they are this share of a sample.
const DEAD_SHARE: usize = 16;
/// A trial must prove as much as the search has, in this share of its states.
const TRIAL_SHARE: u64 = 16;
/// Rounds do not pay in a level that cannot have this many times the states that were visited.
const ROOM_TO_GROW: u64 = 64;

/// What all the threads of a solver share of guidance.
#[derive(Default)]
pub struct Shared {
    pub library: Library,
    is_distrusted: AtomicBool,
}

/// What a search found; and what it derived on the way, in words and with the fast paths it took.
pub type Guided = Result<(Outcome, Option<(String, FastPaths)>), Faulted<()>>;

/// Why a guided search did not come to its own end.
enum Cut {
    Stop(Reason),
    /// A bound was caught being wrong.
    Unsound,
}

impl From<Reason> for Cut {
    fn from(reason: Reason) -> Self {
        Self::Stop(reason)
    }
}

fn blind_states(checks: Checks) -> u64 {
    if checks.forced_guidance == 0 { BLIND_STATES } else { checks.blind_states.max(1) }
}

impl Engine {
    /// Finds what a blind search by rising cost would.
    pub(super) fn search_guided(
        &self,
        origin: Origin,
        task: Task,
        space: &mut LevelSpace,
        buffers: &mut Buffers,
    ) -> Guided {
        let mut search = Stepwise::new(task, space, buffers);
        if let Some(ending) = search.advance(space, None, blind_states(self.options.checks)) {
            return ending.map(|outcome| (outcome, None));
        }
        let model = Model::new(origin.game, origin.world)
            .map_err(|refusal| refusal.describe(self.puzzle.source()));
        let mut pilot = match Pilot::new(self, &model, task, space) {
            Ok(pilot) => pilot,
            Err(why) => {
                let lack = (format!("none, as {why}"), FastPaths::default());
                return search.finish(space).map(|outcome| (outcome, Some(lack)));
            }
        };
        let result = pilot.without_ceiling(&mut search, space);
        pilot.count(&search);
        drop(search);
        task.watch.release_states();
        let result =
            result.and_then(|ending| ending.map_or_else(|| pilot.in_rounds(space, buffers), Ok));
        pilot.conclude(result).unwrap_or_else(|| {
            self.distrust_guidance();
            self.search_guided(origin, task, space, buffers)
        })
    }

    fn distrust_guidance(&self) {
        let warning =
            Diagnostic::warning("puzzle-run has a bug: a bound that it derived is too high")
                .with_help(
                    "a blind search solves the rest, but earlier answers of this run may be wrong: \
             check them with `--search bfs`, and please report this spec",
                );
        if !self.guidance.is_distrusted.swap(true, Relaxed) {
            self.warn.iter().for_each(|warn| warn(&warning));
        }
    }
}

impl Pilot<'_> {
    /// Takes the blind search further. It gives none once rounds would do better.
    fn without_ceiling(
        &mut self,
        search: &mut Stepwise,
        space: &mut LevelSpace,
    ) -> Result<Option<Ending<()>>, Cut> {
        loop {
            self.at_least = self.at_least.max(search.at_least());
            if self.review(search.states(), |most| search.sample(most), space)? {
                if self.is_forced() {
                    return Ok(None);
                }
                if self.is_hopeless() {
                    return Ok(self.confirm(search, space));
                }
                if !self.is_useful && self.dead_share() >= 1.0 / DEAD_SHARE as f64 {
                    self.commit(search.states(), space)?;
                } else if self.has_guide()
                    && self.model.most_positions() > (ROOM_TO_GROW * search.states()) as f64
                    && let most = search.states() / TRIAL_SHARE
                    && self.trial(search.at_least(), usize::MAX, most, space).is_some()
                {
                    self.begin_rounds(search.states());
                    return Ok(None);
                }
            }
            let sieve = self
                .is_useful
                .then(|| Sieve::new(&self.lookup, self.task.max_cost.unwrap_or(u64::MAX)));
            if let Some(ending) =
                search.advance(space, sieve.as_ref(), self.next_pause(search.states()))
            {
                return Ok(Some(ending));
            }
        }
    }

    /// Lets a search that is still small go on, though the tables show that it cannot win. It may
    /// yet count all the states, or catch the tables out. If a limit stops it, their verdict stands.
    fn confirm(&mut self, search: &mut Stepwise, space: &mut LevelSpace) -> Option<Ending<()>> {
        let ending = search.advance(space, None, CONFIRMING * blind_states(self.checks));
        ending.filter(|it| !matches!(it, Ok(Outcome { verdict: Verdict::Undecided { .. }, .. })))
    }

    /// Runs a round on the side, divided at `width`. If it comes to its end within `most` states, it
    /// gives their number and whether it was divided.
    fn trial(
        &self,
        ceiling: u64,
        width: usize,
        most: u64,
        space: &mut LevelSpace,
    ) -> Option<(u64, bool)> {
        let (watch, buffers) =
            (&self.task.watch.with_limits(self.task.watch.limits), &mut Buffers::default());
        let mut round =
            Stepwise::new(Task { wants_path: false, watch, ..self.task }, space, buffers);
        round.divide_at(width);
        let ending = round.advance(space, Some(&Sieve::new(&self.lookup, ceiling)), most + 1)?;
        matches!(ending, Ok(Outcome { verdict: Verdict::Solved(_) | Verdict::Unsolvable, .. }))
            .then(|| (round.states(), round.largest_part().is_some()))
    }

    fn in_rounds(
        &mut self,
        space: &mut LevelSpace,
        buffers: &mut Buffers,
    ) -> Result<Ending<()>, Cut> {
        let (mut ceilings, mut division) = (Ceilings::default(), Division::default());
        while !self.is_hopeless() {
            if !self.model.has_costs() && !self.task.allows_moves(self.at_least) {
                return Err(Reason::Moves.into());
            }
            let ceiling = ceilings.next(self.at_least).min(self.task.max_cost.unwrap_or(u64::MAX));
            let width = division.width(self, ceiling, space);
            let (mut round, guides) = (Stepwise::new(self.task, space, buffers), self.guides);
            round.divide_at(width.unwrap_or(usize::MAX));
            let result = self.round(&mut round, ceiling, space);
            self.count(&round);
            self.rounds += 1;
            match result? {
                (Ok(Outcome { verdict: Verdict::Unsolvable, .. }), Some(least)) => {
                    self.at_least = self.at_least.max(least)
                }
                (ending, _) => return Ok(ending),
            }
            let states = round.states();
            drop(round);
            self.task.watch.release_states();
            self.task.watch.check()?;
            self.review(0, |_| Vec::new(), space)?;
            ceilings.note(ceiling, (guides == self.guides).then_some(states));
            division.rounds.push((ceiling, states));
        }
        Ok(Ok(Outcome { verdict: Verdict::Unsolvable, states: 0, bytes: 0 }))
    }

    /// Also gives the least that a win can cost by way of a state that was dropped.
    fn round(
        &mut self,
        round: &mut Stepwise,
        ceiling: u64,
        space: &mut LevelSpace,
    ) -> Result<(Ending<()>, Option<u64>), Cut> {
        let mut least_dropped = None;
        loop {
            let sieve = Sieve::new(&self.lookup, ceiling);
            let ending = round.advance(space, Some(&sieve), self.next_pause(round.states()));
            least_dropped = least_dropped.into_iter().chain(sieve.least_dropped()).min();
            match ending {
                // States above the ceiling are taken out, and then dropped.
                Some(Ok(Outcome {
                    verdict: Verdict::Undecided { reason, at_least },
                    states,
                    bytes,
                })) => {
                    let verdict = Verdict::Undecided {
                        reason,
                        at_least: at_least.min(least_dropped.unwrap_or(u64::MAX)),
                    };
                    return Ok((Ok(Outcome { verdict, states, bytes }), None));
                }
                Some(ending) => return Ok((ending, least_dropped)),
                None => _ = self.review(round.states(), |most| round.sample(most), space)?,
            }
        }
    }
}
