//! Keeps a level's guide as good as its search has paid for, and adds up what the searches took.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;

use super::{Cut, Guided};
use crate::guide::{Arrangement, Guide, Lookup, Model, Planner, Reader};
use crate::optimisations::{Checks, FastPath, FastPaths, Optimisations};
use crate::search::{Ending, Outcome, Space, Stepwise, Task, Verdict};
use crate::solve::{Engine, LevelSpace, Options};

/// What a state takes a search, in the units of a table's work: a fixed part, and one for each move.
const STATE_WORK: u64 = 60;
const MOVE_WORK: u64 = 2;
const MAX_COUNTED_MOVES: u64 = 64;
/// The work on tables, in hundredths of that on states: until they are of use, while they only
/// show dead ends, and once they lead the search.
const SHARE_ON_TRIAL: u64 = 10;
const SHARE_FOR_DEAD_ENDS: u64 = 64;
const SHARE_IN_ROUNDS: u64 = 186;
/// Rounds begin with this share of the blind search's states in which nothing is spent on tables.
const GRACE_SHARE: u64 = 4;
/// How many states choose among the tables.
const SAMPLE: usize = 256;
/// A search that uses bounds is audited each time it has visited this many more states.
const AUDIT_EVERY: u64 = 1 << 19;
const AUDITED: usize = 8;

pub struct Pilot<'a> {
    pub task: Task<'a>,
    pub model: &'a Model<'a>,
    pub reader: Reader<'a>,
    pub lookup: Lookup<'a>,
    planner: Planner<'a>,
    pub checks: Checks,
    pub optimisations: Optimisations,
    fast_paths: FastPaths,
    start: Vec<u64>,
    sample: Vec<Vec<u64>>,
    state_work: u64,
    /// Whether the guide is in use.
    pub is_useful: bool,
    /// Whether it is used for more than dead ends.
    pub is_in_rounds: bool,
    /// How many guides and rounds there have been.
    pub guides: u64,
    pub rounds: u64,
    /// No solution costs less.
    pub at_least: u64,
    is_dead: bool,
    /// The states of the searches that are over: in all, and in the largest.
    pub visited: u64,
    pub most_states: u64,
    most_bytes: u64,
    /// The count of all states at which it invests again.
    next_review: u64,
}

impl<'a> Pilot<'a> {
    /// It fails with why there can be no guide.
    pub fn new<'s: 'a>(
        engine: &'a Engine,
        model: &'a Result<Model<'a>, String>,
        task: Task<'a>,
        space: &LevelSpace<'s>,
    ) -> Result<Self, &'a str> {
        if engine.guidance.is_distrusted.load(Relaxed) {
            return Err("a bound was found to be wrong");
        }
        let model = model.as_ref().map_err(String::as_str)?;
        let reader =
            space.reader(model).ok_or("the parts of its states are too large to look up")?;
        let mut moves = 0;
        // A fault here is the search's to report.
        let _ = model.machine(task.watch).each_choice(&mut |_, _| {
            moves += 1;
            Ok(if moves < MAX_COUNTED_MOVES {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        });
        let Options { checks, optimisations, .. } = engine.options;
        Ok(Self {
            task,
            model,
            lookup: Lookup::new(&reader, Guide::default()),
            reader,
            planner: Planner::new(model, &engine.guidance.library, task.watch, optimisations),
            checks,
            optimisations,
            fast_paths: FastPaths::default(),
            start: space.start(),
            sample: Vec::new(),
            state_work: STATE_WORK + MOVE_WORK * moves,
            is_useful: false,
            is_in_rounds: false,
            guides: 0,
            rounds: 0,
            at_least: u64::from(!model.has_costs()),
            is_dead: false,
            visited: 0,
            most_states: 0,
            most_bytes: 0,
            next_review: 0,
        })
    }

    pub fn is_forced(&self) -> bool {
        self.checks.forced_guidance > 0 && self.checks.blind_states == 0
    }

    pub fn has_guide(&self) -> bool {
        !self.lookup.guide.is_empty()
    }

    /// Whether it is proved that there is no solution.
    pub fn is_hopeless(&self) -> bool {
        self.is_dead || !self.task.allows_cost(self.at_least)
    }

    pub fn dead_share(&self) -> f64 {
        let is_dead =
            |state: &&Vec<u64>| self.lookup.guide.bound(&self.reader.arrangement(state)).is_none();
        self.sample.iter().filter(is_dead).count() as f64 / self.sample.len().max(1) as f64
    }

    /// When a search that has visited so many states is to pause.
    pub fn next_pause(&self, states: u64) -> u64 {
        let review = self.next_review.saturating_sub(self.visited);
        match self.is_useful {
            _ if self.is_forced() => states + 1,
            true => review.min(states + AUDIT_EVERY).max(states + 1),
            false => review.max(states + 1),
        }
    }

    /// Is called at each pause of a search. Tells whether it was time to invest.
    pub fn review(
        &mut self,
        states: u64,
        sample: impl Fn(usize) -> Vec<Vec<u64>>,
        space: &mut LevelSpace,
    ) -> Result<bool, Cut> {
        let is_due = self.visited + states >= self.next_review;
        if is_due {
            let fresh = sample(SAMPLE);
            if fresh.len() >= self.sample.len() {
                self.sample = fresh;
            }
            self.invest(states, space)?;
        }
        if self.is_useful || self.is_forced() {
            self.audit(&sample(if self.is_forced() { SAMPLE } else { AUDITED }), space)?;
        }
        Ok(is_due)
    }

    /// Puts the guide to use, which pays for a better one.
    pub fn commit(&mut self, states: u64, space: &mut LevelSpace) -> Result<(), Cut> {
        self.is_useful = true;
        self.invest(states, space)
    }

    /// The guide may well finish the level, so the rounds get some states before a better one is made.
    pub fn begin_rounds(&mut self, states: u64) {
        (self.is_useful, self.is_in_rounds) = (true, true);
        self.next_review = states + states / GRACE_SHARE;
    }

    fn invest(&mut self, states: u64, space: &mut LevelSpace) -> Result<(), Cut> {
        let (own, credit) = (self.visited + states, self.planner.credit());
        self.next_review = 2 * own + credit / 2;
        let share = match self.is_useful {
            _ if self.is_in_rounds || credit > 0 => SHARE_IN_ROUNDS,
            true => SHARE_FOR_DEAD_ENDS,
            false => SHARE_ON_TRIAL,
        };
        let allowed = (own + credit).saturating_mul(self.state_work * share) / 100;
        let sample: Vec<Arrangement> =
            self.sample.iter().map(|state| self.reader.arrangement(state)).collect();
        self.planner.invest(allowed.max(self.checks.forced_guidance), &sample)?;
        let mut guide =
            if self.is_forced() { self.planner.everything() } else { self.planner.choose(&sample) };
        if self.checks.inflated_bounds {
            guide = guide.sabotaged();
        }
        if guide.is_empty() || guide.is_same(&self.lookup.guide) {
            return Ok(());
        }
        self.fast_paths.note(FastPath::OutwardTable, guide.has_outward_table());
        (self.lookup, self.guides) = (Lookup::new(&self.reader, guide), self.guides + 1);
        let spread = self.sample.iter().step_by(self.sample.len().div_ceil(AUDITED).max(1));
        self.audit(&Vec::from_iter(spread.chain([&self.start]).cloned()), space)?;
        let bound = self.lookup.guide.bound(&self.reader.arrangement(&self.start));
        (self.is_dead, self.at_least) = (bound.is_none(), self.at_least.max(bound.unwrap_or(0)));
        Ok(())
    }

    /// Notes a search that is over.
    pub fn count(&mut self, search: &Stepwise) {
        self.visited += search.states();
        self.most_states = self.most_states.max(search.largest_part().unwrap_or(search.states()));
        self.most_bytes = self.most_bytes.max(search.bytes());
        self.fast_paths.note(FastPath::Parts, search.largest_part().is_some());
    }

    /// What the level comes to, unless a bound was wrong.
    pub fn conclude(self, result: Result<Ending<()>, Cut>) -> Option<Guided> {
        let Outcome { verdict, states, bytes } = match result {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(faulted)) => return Some(Err(faulted)),
            Err(Cut::Stop(reason)) => {
                Outcome { verdict: Verdict::Undecided { reason, at_least: 0 }, states: 0, bytes: 0 }
            }
            Err(Cut::Unsound) => return None,
        };
        let verdict = match verdict {
            Verdict::Solved(solution) if solution.cost < self.at_least || self.is_dead => {
                return None;
            }
            Verdict::Undecided { reason, at_least } => {
                Verdict::Undecided { reason, at_least: at_least.max(self.at_least) }
            }
            verdict => verdict,
        };
        let guide = &self.lookup.guide;
        let words = match (
            self.has_guide() && (self.is_useful || self.rounds > 0 || self.is_hopeless()),
            self.rounds,
        ) {
            (false, _) => format!("none, as {}", self.planner.describe_lack()),
            (true, 0) => format!("from {}", guide.describe(self.model)),
            (true, rounds) => format!(
                "from {}; rounds: {rounds}, with {} states in all",
                guide.describe(self.model),
                self.visited
            ),
        };
        if self.is_in_rounds {
            self.planner.earn(guide, self.visited.saturating_sub(super::BLIND_STATES));
        }
        let states = states.max(self.most_states).min(self.task.max_states());
        Some(Ok((
            Outcome { verdict, states, bytes: bytes.max(self.most_bytes) + self.planner.bytes() },
            Some((words, self.fast_paths)),
        )))
    }
}
