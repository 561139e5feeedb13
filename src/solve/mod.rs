//! Solves levels: sets each up, searches it on a back end, and labels the path.

mod batch;
mod engine;
mod guided;
mod interpreted;
mod level;
#[cfg(feature = "native")]
mod native;
mod options;
mod profile;
mod redraw;
mod replay;
#[cfg(feature = "native")]
mod shelf;
#[cfg(feature = "native")]
mod small;
mod space;

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) use engine::{Engine, Origin, Purpose, Run, Worker};
pub use options::{Backend, Options, Report, Stats};
pub use profile::Profile;
pub(crate) use space::LevelSpace;

use crate::diagnostic::Diagnostic;
use crate::guide::{Library, Model, Planner};
use crate::level::Level;
use crate::optimisations::FastPath;
use crate::position::{Error, Position, Status};
use crate::puzzle::Puzzle;
use crate::search::{
    Algorithm, Crew, Faulted, Outcome, Partitions, Progress, Reason, Solution, Task, Verdict, Watch,
};
use redraw::Redrawing;
use replay::{Cut, Replay};

/// A thread keeps the memory of a level for the next one, unless it is more than this.
const MAX_KEPT_BYTES: u64 = 1 << 20;
/// About what a move of a solution takes while it is labelled, beside its packed state.
const BYTES_PER_LABEL: u64 = 200;

/// Finds solutions of least cost. Keep it from level to level: it reuses its code and its memory.
///
/// Its methods may panic if they are given a level or a position of another puzzle.
///
/// ```
/// use puzzle_run::{Options, Puzzle, Solver, Verdict};
///
/// let puzzle = Puzzle::built_in("marble-escape").unwrap();
/// let mut options = Options::default();
/// options.limits.states = Some(1_000_000);
/// let report = Solver::new(&puzzle, options).solve(&puzzle.levels()[0])?;
/// let Verdict::Solved(solution) = report.verdict else { panic!() };
/// assert_eq!(solution.cost, 3);
/// # Ok::<(), puzzle_run::Error>(())
/// ```
pub struct Solver {
    pub(crate) engine: Engine,
    pub(crate) worker: Worker,
}

impl Solver {
    /// A solver for the levels of one puzzle.
    pub fn new(puzzle: &Puzzle, options: Options) -> Self {
        Self {
            engine: Engine {
                puzzle: puzzle.clone(),
                options: options.for_output_of(puzzle),
                observer: None,
                warn: None,
                partitions: None,
                guidance: Default::default(),
                redrawing: Redrawing::of(puzzle, &options),
                #[cfg(feature = "native")]
                native: native::Shared::new(puzzle, &options.for_output_of(puzzle)),
            },
            worker: Worker::default(),
        }
    }

    /// Has `observer` called every few milliseconds of a long search, on any of its threads. If it
    /// breaks, the level is undecided, with [`Reason::Interrupted`].
    pub fn on_progress(
        &mut self,
        observer: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) {
        self.engine.observer = Some(Box::new(observer));
    }

    /// Has `warn` called, once and on any thread, if machine code is caught disagreeing with the
    /// interpreter. That is a bug in this crate. The solver interprets the current level and all
    /// later ones, but answers that machine code gave earlier may be wrong.
    pub fn on_warning(&mut self, warn: impl Fn(&Diagnostic) + Send + Sync + 'static) {
        self.engine.warn = Some(std::sync::Arc::new(warn));
    }

    /// Has its searches by rising cost go on disk when they outgrow memory, or share them with other
    /// hosts, whose solvers must be asked the same things in the same order.
    #[doc(hidden)]
    pub fn partition(&mut self, partitions: std::sync::Arc<Partitions>) {
        self.engine.partitions = Some(partitions);
    }

    /// Solves one level.
    pub fn solve(&mut self, level: &Level) -> Result<Report, Error> {
        let crew = self.engine.options.crew();
        self.engine.guidance.library.settle(false);
        self.engine.solve_level(&mut self.worker, level, &self.engine.watch(&crew))
    }

    /// Finds the cheapest way to win from a position, within what is left of the puzzle's `limit`.
    /// The solution's cost and path begin at that position.
    pub fn solve_from(&mut self, position: &Position) -> Result<Report, Error> {
        let crew = self.engine.options.crew();
        self.engine.guidance.library.settle(false);
        self.engine.solve(
            &mut self.worker,
            Origin::at(position),
            position.status(),
            &self.engine.watch(&crew),
        )
    }

    /// For each position, the bound from all the tables that `work` pays for at the first of them.
    /// It is none for a dead end. For this crate's own tests.
    #[doc(hidden)]
    pub fn bounds(&self, positions: &[Position], work: u64) -> Option<Vec<Option<u64>>> {
        let (crew, library, start) = (Crew::new(1), Library::default(), positions.first()?);
        let (model, watch) =
            (Model::new(start.game(), start.world()).ok()?, self.engine.watch(&crew));
        let arrangements: Vec<_> =
            positions.iter().map(|it| model.arrangement(it.world())).collect();
        let mut planner = Planner::new(&model, &library, &watch, self.engine.options.optimisations);
        let mut bounds = vec![Some(0); positions.len()];
        // A later guide has let some of an earlier one's tables go.
        for share in [64, 8, 1] {
            planner.invest(work / share, &arrangements).ok()?;
            let guide = planner.everything();
            for (bound, arrangement) in bounds.iter_mut().zip(&arrangements) {
                *bound = bound.zip(guide.bound(arrangement)).map(|(old, new)| old.max(new));
            }
        }
        Some(bounds)
    }

    /// Solves levels side by side, and hands each result to `each`, in order and as soon as it
    /// can, until `each` breaks. Only a bounded number of levels is held at a time.
    pub fn solve_all(
        &mut self,
        levels: impl Iterator<Item = Level> + Send,
        each: impl FnMut(&Level, Result<Report, Error>) -> ControlFlow<()> + Send,
    ) {
        batch::solve_all(&self.engine, &mut self.worker, levels, each);
    }
}

impl std::fmt::Debug for Solver {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Solver").field("options", &self.engine.options).finish_non_exhaustive()
    }
}

impl Engine {
    pub(crate) fn watch<'a>(&'a self, crew: &'a Crew) -> Watch<'a> {
        Watch::new(self.options.limits, crew, self.observer.as_deref())
    }

    pub(crate) fn solve(
        &self,
        worker: &mut Worker,
        origin: Origin,
        status: Status,
        watch: &Watch,
    ) -> Result<Report, Error> {
        let Options { algorithm, any, limits, paths, .. } = self.options;
        let spent = origin.position.map_or(0, Position::cost);
        let max_cost =
            origin.game.stage.limit.map(|limit| u64::try_from(limit).ok()?.checked_sub(spent));
        if algorithm.is_depth_first() && !any && max_cost.is_none() && limits.moves.is_none() {
            let diagnostic =
                Diagnostic::error("a depth-first search needs a bound on the length of a solution");
            return Err(diagnostic
                .with_help(
                    "give the puzzle a `limit`, or the search a limit on moves (`--max-moves`)",
                )
                .into());
        }
        match (status, max_cost) {
            (Status::Lost, _) | (_, Some(None)) => {
                return Ok(self.without_search(Verdict::Unsolvable, watch));
            }
            (Status::Won, _) => {
                return Ok(self.without_search(
                    Verdict::Solved(Solution { cost: 0, moves: 0, path: Vec::new() }),
                    watch,
                ));
            }
            (Status::Playing, _) => {}
        }

        let _level = match watch.claim(origin.game.bytes(origin.world)) {
            Ok(claim) => claim,
            Err(reason) => {
                return Ok(self.without_search(Verdict::Undecided { reason, at_least: 0 }, watch));
            }
        };
        let undecided = |reason| Verdict::Undecided { reason, at_least: 0 };
        // A batch of small levels would feel it if the report were handed up from call to call.
        let (mut report, mut stats) =
            (Report::of(undecided(Reason::Interrupted)), Stats::default());
        worker.buffers.best_costs = self.options.best_costs();
        let done = self.run(worker, (origin, Purpose::Solve), watch, &mut stats, |run| {
            if let Err(reason) = self.agree_on(run.space) {
                report = Report::of(undecided(reason));
                return Ok(Ok(()));
            }
            let (max_cost, partitions) = (max_cost.flatten(), self.partitions.as_deref());
            let task = Task { max_cost, wants_path: paths, watch: run.watch, partitions };
            Ok(self.search(origin, task, run)?.map(|found| report = found))
        })?;
        match done {
            Ok(labelled) => labelled?,
            Err(reason) => report = Report::of(undecided(reason)),
        }
        let search_time = watch.elapsed().saturating_sub(stats.compile_time);
        stats.fast_paths.note(FastPath::BestCosts, worker.buffers.best_costs.were_used);
        stats.fast_paths.note(FastPath::Repeats, watch.crew.drops_repeats.load(Relaxed));
        stats.fast_paths = stats.fast_paths.union(report.stats.fast_paths);
        report.stats =
            Stats { states: report.stats.states, bytes: report.stats.bytes, search_time, ..stats };
        Ok(report)
    }

    /// Of the report's statistics, it gives only the states, their memory and guidance's fast paths.
    fn search(
        &self,
        origin: Origin,
        task: Task,
        Run { space, watch, buffers }: Run,
    ) -> Result<Result<Report, Error>, Faulted<()>> {
        let mut at_least = None;
        let (outcome, guidance) = match (space.sweep(&task), self.options.algorithm) {
            (Some(outcome), _) => (outcome, None),
            _ if self.options.any => task.tracing_faults(|task| {
                let (guided, least) = self.search_any(origin, task, space, buffers);
                at_least = Some(least);
                guided
            })?,
            _ if let Some(outcome) = space.search_few(&task, buffers) => (outcome, None),
            (_, Algorithm::Auto) => {
                task.tracing_faults(|task| self.search_guided(origin, task, space, buffers))?
            }
            (_, algorithm) => (task.run(algorithm, space, buffers)?, None),
        };
        let (Outcome { verdict, states, bytes }, mut choices) = (outcome, Vec::new());
        #[cfg(feature = "native")]
        buffers.few.note(states);
        let was_solved = matches!(verdict, Verdict::Solved(_));
        Ok(self.labelled(verdict, space, origin, watch, &mut choices).map(|verdict| {
            let report = match (verdict, at_least) {
                (Verdict::Solved(found), Some(at_least)) => Report {
                    found: Some(found),
                    choices,
                    ..Report::of(Verdict::Undecided { reason: Reason::Found, at_least })
                },
                (verdict @ Verdict::Solved(_), None) => Report { choices, ..Report::of(verdict) },
                // What was found and could not be labelled bounds nothing.
                (Verdict::Undecided { reason, at_least }, Some(least)) if was_solved => {
                    Report::of(Verdict::Undecided { reason, at_least: at_least.min(least) })
                }
                (verdict, _) => Report::of(verdict),
            };
            let (guidance, fast_paths) = guidance.unzip();
            let fast_paths = fast_paths.unwrap_or_default();
            let stats = Stats { states, bytes, fast_paths, ..Stats::default() };
            Report { guidance, stats, ..report }
        }))
    }

    pub(crate) fn without_search(&self, verdict: Verdict<Vec<String>>, watch: &Watch) -> Report {
        let backend = if self.options.backend == Backend::Native {
            Backend::Native
        } else {
            Backend::Interpreter
        };
        let stats = Stats { states: 1, search_time: watch.elapsed(), backend, ..Stats::default() };
        Report { stats, ..Report::of(verdict) }
    }

    /// Turns a path of states into labels, which also has the interpreter confirm that it wins.
    fn labelled(
        &self,
        verdict: Verdict<Vec<Vec<u64>>>,
        space: &LevelSpace,
        origin: Origin,
        watch: &Watch,
        choices: &mut Vec<usize>,
    ) -> Result<Verdict<Vec<String>>, Error> {
        let Solution { cost, moves, path } = match verdict {
            Verdict::Solved(solution) => solution,
            Verdict::Unsolvable => return Ok(Verdict::Unsolvable),
            Verdict::Undecided { reason, at_least } => {
                return Ok(Verdict::Undecided { reason, at_least });
            }
        };
        if !self.options.paths {
            return Ok(Verdict::Solved(Solution { cost, moves, path: Vec::new() }));
        }
        let watch = &watch.for_retracing();
        let _path = match watch.claim(moves * (BYTES_PER_LABEL + 8 * path[0].len() as u64)) {
            Ok(claim) => claim,
            Err(reason) => return Ok(Verdict::Undecided { reason, at_least: cost }),
        };
        let replay = Replay { space, ignore_wins: false, watch };
        let mut targets =
            path[1..path.len() - 1].iter().map(|state| Some(&state[..])).chain([None]);
        let won = targets.try_fold(origin.position(&self.puzzle), |position, target| {
            let (next, choice) = replay.step(&position, target)?;
            choices.extend(self.options.choices.then_some(choice));
            Ok(next)
        });
        match won {
            Ok(won) if won.cost() - origin.position.map_or(0, Position::cost) != cost => {
                Ok(Verdict::Undecided { reason: space.report_mismatch(), at_least: 0 })
            }
            Ok(won) => {
                let mut path = won.path();
                Ok(Verdict::Solved(Solution {
                    cost,
                    moves,
                    path: path.split_off(path.len() - moves as usize),
                }))
            }
            Err(Cut::Stop(reason)) => Ok(Verdict::Undecided { reason, at_least: cost }),
            Err(Cut::Fault(error)) => Err(error),
        }
    }
}

impl Report {
    fn of(verdict: Verdict<Vec<String>>) -> Self {
        let (stats, choices) = (Stats::default(), Vec::new());
        Self { verdict, found: None, guidance: None, stats, output: None, choices }
    }

    fn ran_out_of_memory(&self) -> bool {
        matches!(self.verdict, Verdict::Undecided { reason: Reason::Memory, .. })
    }
}
