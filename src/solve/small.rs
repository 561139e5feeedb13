//! The short way from a small level to its report, where the last level's code serves again.
//!
//! It leaves out all that chooses a back end or a search, counts memory or labels a path. Wherever
//! any of that could matter, it gives the level up, and the usual way begins.

use super::native::Cache;
use super::{Backend, Engine, Options, Origin, Purpose, Report, Stats, Worker};
use crate::interpret::OutputFacts;
use crate::layout::compact::Layout;
use crate::native::Compiled;
use crate::optimisations::{FastPath, FastPaths};
use crate::puzzle::Puzzle;
use crate::search::{Few, Outcome, Reason, Solution, Task, Verdict, Watch};

/// What a level and its tables may take without being counted.
const MAX_BYTES: u64 = 1 << 16;

/// How a search on this way has ended.
pub struct Searched {
    verdict: Verdict<Vec<String>>,
    states: u64,
    bytes: u64,
    fast_paths: FastPaths,
}

/// Whether all that is asked for follows from a level's least cost.
pub fn suits(puzzle: &Puzzle, options: &Options) -> bool {
    let rules = puzzle.rules();
    let output = rules.output.iter().filter(|_| options.output);
    let mut lines = output.flat_map(|output| [&output.solved, &output.unsolved]);
    FastPath::SmallLevel.is_allowed(options.optimisations)
        && !options.paths
        && !options.any
        && options.limits.memory.is_none_or(|most| most >= Few::LEAST_MEMORY)
        && rules.objectives.is_none()
        && !rules.wins.is_empty()
        && lines.all(|line| {
            !line.asks() && OutputFacts::default().write(&line.text, &mut String::new())
        })
}

impl Engine {
    #[inline(always)]
    pub(super) fn search_small(
        &self,
        worker: &mut Worker,
        Origin { game, world, .. }: Origin,
        watch: &Watch,
    ) -> Option<Searched> {
        (self.native.has_small_levels && self.partitions.is_none()).then_some(())?;
        let compiler = self.native.compiler.get().filter(|compiler| !compiler.is_distrusted())?;
        let (Cache { recent, workspace, spare }, few) =
            (&mut worker.native, &mut worker.buffers.few);
        let program = recent.first().filter(|program| program.sweeps() || few.are_expected())?;
        (game.bytes(world) + program.bytes() <= MAX_BYTES).then_some(())?;
        let max_cost = game.stage.limit.map(u64::try_from).transpose().ok()?;
        let task = Task { max_cost, wants_path: false, watch, partitions: None };

        let layout = Layout::with_last_plan(game, &compiler.analysis, world, spare)?;
        let mut searched = None;
        if program.fits_given_plan(&layout, self.mode(Purpose::Solve)) {
            let words = workspace.take().unwrap_or_default();
            let mut space = Compiled::new(&layout, compiler, program, words, watch);
            let outcome = space.sweep(&task).or_else(|| space.search_few(&task, few));
            searched = outcome.and_then(|Outcome { verdict, states, bytes }| {
                let verdict = match verdict {
                    Verdict::Solved(Solution { cost, moves, .. }) => {
                        Verdict::Solved(Solution { cost, moves, path: Vec::new() })
                    }
                    Verdict::Unsolvable => Verdict::Unsolvable,
                    Verdict::Undecided { reason, at_least } => {
                        (reason != Reason::Memory && !compiler.is_distrusted()).then_some(())?;
                        Verdict::Undecided { reason, at_least }
                    }
                };
                Some(Searched { verdict, states, bytes, fast_paths: space.fast_paths() })
            });
            few.note(searched.as_ref().map_or(u64::MAX, |searched| searched.states));
            *workspace = Some(space.into_workspace());
        }
        *spare = Some(layout.into_spare());
        searched
    }

    #[inline(always)]
    pub(super) fn report_small(
        &self,
        Searched { verdict, states, bytes, fast_paths }: Searched,
        mut paths: FastPaths,
        case: usize,
        watch: &Watch,
    ) -> Report {
        let output = self.puzzle.rules().output.as_ref().filter(|_| self.options.output);
        let output = output.and_then(|output| output.line(case, &verdict)).map(|(line, facts)| {
            let mut text = String::with_capacity(32);
            facts.write(&line.text, &mut text);
            text
        });
        paths.note(FastPath::SmallLevel, true);
        let stats = Stats {
            states,
            bytes,
            search_time: watch.measured(),
            backend: Backend::Native,
            fast_paths: fast_paths.union(paths),
            ..Stats::default()
        };
        Report { verdict, found: None, guidance: None, stats, output, choices: Vec::new() }
    }
}
