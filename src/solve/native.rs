//! Decides when a level is compiled, and runs it as machine code.

use std::sync::{Arc, Once, OnceLock};
use std::time::Duration;

use super::engine::{Done, Work};
use super::{Backend, Engine, LevelSpace, Options, Origin, Purpose, Run, Stats, Worker};
use crate::diagnostic::Diagnostic;
use crate::layout::compact::{Layout, Spare};
use crate::native::{Compiled, Compiler, Mode, Program, Refusal, Workspace};
use crate::position::Error;
use crate::puzzle::Puzzle;
use crate::search::{Instant, Limits, Reason, Space, Watch};

/// How many programs a thread remembers, so that a batch need not ask the shared compiler.
const RECENT_PROGRAMS: usize = 8;
/// With more, the interpreter takes longer over a few positions than compiling does.
const MOST_INTERPRETED_PIECES: usize = 1000;

/// The least that interpreting takes for each byte of the levels. The first programs need not wait for
/// work that is sure to come: each counts on half as much of it as the last.
const NANOS_PER_INPUT_BYTE: u64 = 50;

/// What all the threads of a solver share of the native back end.
pub struct Shared {
    pub(super) compiler: OnceLock<Compiler>,
    warning: Once,
    /// Whether levels may take the [short way](super::small).
    pub(super) has_small_levels: bool,
}

impl Shared {
    pub fn new(puzzle: &Puzzle, options: &Options) -> Self {
        let has_small_levels = super::small::suits(puzzle, options);
        Self { compiler: OnceLock::new(), warning: Once::new(), has_small_levels }
    }
}

/// What one thread keeps of the native back end from level to level.
#[derive(Default)]
pub struct Cache {
    pub(super) recent: Vec<Arc<Program>>,
    pub(super) workspace: Option<Box<Workspace>>,
    /// It has the plan of the first of those programs.
    pub(super) spare: Option<Spare>,
}

impl Engine {
    /// As [`Self::run`], with the interpreter first if the back end is `Auto` and there is no code
    /// yet. It gives none where the interpreter must take over.
    pub(super) fn run_compiled<T>(
        &self,
        worker: &mut Worker,
        job: (Origin, Purpose),
        watch: &Watch,
        stats: &mut Stats,
        work: Work<T>,
    ) -> Result<Option<Done<T>>, Error> {
        let Options { optimisations, checks, .. } = self.options;
        let make = || Compiler::new(self.puzzle.rules(), optimisations, checks);
        let compiler = self.native.compiler.get_or_init(make);
        if !compiler.is_distrusted() {
            let done = self.run_on_trust((compiler, worker), job, watch, stats, work);
            if !compiler.is_distrusted() {
                return done;
            }
        }
        self.native.warning.call_once(|| self.warn.iter().for_each(|warn| warn(&mismatch())));
        Ok(None)
    }

    pub(super) fn mode(&self, purpose: Purpose) -> Mode {
        let has_costs = self.puzzle.rules().has_costs || purpose != Purpose::Solve;
        Mode {
            has_costs,
            skips_idle_moves: !has_costs && !self.options.algorithm.is_depth_first(),
            ignore_wins: purpose.ignores_wins(),
            sweeps: purpose == Purpose::Solve
                && self.options.allows_sweeps()
                && !self.is_partitioned(),
        }
    }

    fn run_on_trust<T>(
        &self,
        (compiler, worker): (&Compiler, &mut Worker),
        job @ (origin, purpose): (Origin, Purpose),
        watch: &Watch,
        stats: &mut Stats,
        work: Work<T>,
    ) -> Result<Option<Done<T>>, Error> {
        let Some(_layout) = Layout::claim(origin.game, watch) else { return Ok(None) };
        let (spare, mode) = (worker.native.spare.take().unwrap_or_default(), self.mode(purpose));
        let layout = Layout::new(origin.game, &compiler.analysis, origin.world, spare);

        let programs = &mut worker.native.recent;
        let is_as_before = layout.kept_plan && programs[0].fits_given_plan(&layout, mode);
        let recent = if is_as_before {
            Some(0)
        } else {
            programs.iter().position(|program| program.fits(&layout, mode))
        };
        if let Some(recent) = recent {
            programs.swap(0, recent);
        } else {
            let earlier = programs.len();
            worker.native.workspace.get_or_insert_default().expect_new_code();
            let found = compiler.find(&layout, mode);
            if let (Err(patience), Backend::Auto) = (&found, self.options.backend)
                && !patience.is_zero()
                && !self.is_partitioned()
                && origin.world.pieces.len() <= MOST_INTERPRETED_PIECES
            {
                let began = watch.elapsed();
                // Compiling is not begun unless there will be time to use the code.
                let has_time =
                    |most: Duration| began + *patience + 2 * compiler.expected_time() < most;
                if !watch.limits.time.is_none_or(has_time) {
                    return Ok(None);
                }
                let foreseen =
                    if earlier < RECENT_PROGRAMS { self.options.input_bytes >> earlier } else { 0 };
                let foreseen = Duration::from_nanos(foreseen.saturating_mul(NANOS_PER_INPUT_BYTE));
                let deadline = began + patience.saturating_sub(foreseen);
                let time = Some(watch.limits.time.map_or(deadline, |most| most.min(deadline)));
                let done = self.interpret(
                    worker,
                    job,
                    &watch.with_limits(Limits { time, ..watch.limits }),
                    stats,
                    work,
                )?;
                let ended = watch.elapsed();
                compiler.note_interpreted(&layout, mode, ended - began);
                if ended < deadline {
                    return Ok(Some(done));
                }
            }
            let began = Instant::now();
            let is_new = found.is_err();
            let program = found
                .or_else(|_| compiler.compile(&layout, mode, watch))
                .and_then(|program| program.wait(watch).map(|()| program));
            stats.compile_time += if is_new { began.elapsed() } else { Duration::ZERO };
            match (program, self.options.backend) {
                (Ok(program), _) => worker.native.recent.insert(0, program),
                (Err(Refusal::Impossible(_) | Refusal::Stopped(Reason::Memory)), Backend::Auto) => {
                    return Ok(None);
                }
                (Err(Refusal::Stopped(reason)), _) => return Ok(Some(Err(reason))),
                (Err(Refusal::Impossible(reason)), _) => {
                    return Err(Diagnostic::error(format!(
                        "machine code cannot be made here: {reason}"
                    ))
                    .into());
                }
            }
            worker.native.recent.truncate(RECENT_PROGRAMS);
        }

        let Cache { recent: programs, workspace, spare } = &mut worker.native;
        // Tables and frames can take far more memory than the interpreter needs for a vast board.
        let is_wasteful = |bytes: u64| {
            self.options.backend == Backend::Auto
                && watch.limits.memory.is_some_and(|most| bytes > most / 2)
        };
        if is_wasteful(programs[0].bytes()) {
            return Ok(None);
        }
        // The search counts the tables from its first report on, which is after they are filled.
        if let Err(reason) = watch.claim(programs[0].bytes()) {
            return Ok(Some(Err(reason)));
        }
        let mut space = LevelSpace::Compiled(Compiled::new(
            &layout,
            compiler,
            &programs[0],
            workspace.take().unwrap_or_default(),
            watch,
        ));
        stats.backend = Backend::Native;
        let done = match work(Run { space: &mut space, watch, buffers: &mut worker.buffers }) {
            Ok(_) if is_wasteful(space.bytes() / 3 * 2) => return Ok(None),
            Ok(done) => Ok(Some(Ok(done))),
            // Machine code gives up a little short of the limits on a turn, where there may be no fault.
            Err(faulted) => Ok(self.explain(&space, job, &faulted, watch)?.map(Err)),
        };
        if let LevelSpace::Compiled(space) = space {
            stats.fast_paths = space.fast_paths();
            *workspace = Some(space.into_workspace());
        }
        *spare = Some(layout.into_spare());
        done
    }
}

fn mismatch() -> Diagnostic {
    Diagnostic::warning("puzzle-run has a bug: its machine code disagrees with its interpreter")
        .with_help(
            "the interpreter solves the rest, but earlier answers of this run may be wrong: \
             check them with `--backend interpreter`, and please report this spec",
        )
}
