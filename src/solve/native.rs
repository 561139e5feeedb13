//! Decides when a level is compiled, and runs it as machine code.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::engine::{Done, Work};
use super::{Backend, Engine, LevelSpace, Origin, Purpose, Run, Stats, Worker};
use crate::diagnostic::Diagnostic;
use crate::layout::compact::Layout;
use crate::native::{Compiled, Compiler, Mode, Program, Workspace};
use crate::position::Error;
use crate::search::{Limits, Space, Watch};

/// How many programs a thread remembers, so that a batch need not ask the shared compiler.
const RECENT_PROGRAMS: usize = 8;

/// What one thread keeps of the native back end from level to level.
#[derive(Default)]
pub struct Cache {
    recent: Vec<Arc<Program>>,
    workspace: Option<Box<Workspace>>,
}

impl Engine {
    /// As [`Self::run`], with the interpreter first if the back end is `Auto` and there is no code
    /// yet. It gives none where the interpreter must take over.
    pub(super) fn run_compiled<T>(
        &self,
        worker: &mut Worker,
        job @ (origin, purpose): (Origin, Purpose),
        watch: &Watch,
        stats: &mut Stats,
        work: Work<T>,
    ) -> Result<Option<Done<T>>, Error> {
        let rules = self.puzzle.rules();
        let compiler =
            self.compiler.get_or_init(|| Compiler::new(rules, self.options.optimisations));
        let mode = Mode {
            has_costs: rules.has_costs || purpose != Purpose::Solve,
            ignore_wins: purpose.ignores_wins(),
        };
        let layout = Layout::new(origin.game, &compiler.analysis, origin.world);

        let recent = worker.native.recent.iter().position(|program| program.fits(&layout, mode));
        if recent.is_none() {
            let found = compiler.find(&layout, mode);
            if let (Err(patience), Backend::Auto) = (&found, self.options.backend)
                && !patience.is_zero()
            {
                let began = watch.elapsed();
                // Compiling cannot be cut short, so it is not begun unless there is time for it.
                let has_time =
                    |most: Duration| began + *patience + 2 * compiler.expected_time() < most;
                if !watch.limits.time.is_none_or(has_time) {
                    return Ok(None);
                }
                let deadline = began + *patience;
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
            let program = found.or_else(|_| {
                compiler.compile(&layout, mode).inspect(|_| stats.compile_time += began.elapsed())
            });
            match (program, self.options.backend) {
                (Ok(program), _) => worker.native.recent.insert(0, program),
                (Err(_), Backend::Auto) => return Ok(None),
                (Err(reason), _) => {
                    return Err(Diagnostic::error(format!(
                        "machine code cannot be made here: {reason}"
                    ))
                    .into());
                }
            }
            worker.native.recent.truncate(RECENT_PROGRAMS);
        }

        let Cache { recent: programs, workspace } = &mut worker.native;
        // Tables and frames can take far more memory than the interpreter needs for a vast board.
        let is_wasteful = |bytes: u64| {
            self.options.backend == Backend::Auto
                && watch.limits.memory.is_some_and(|most| bytes > most / 2)
        };
        if is_wasteful(programs[recent.unwrap_or(0)].bytes()) {
            return Ok(None);
        }
        let mut space = LevelSpace::Compiled(Compiled::new(
            &layout,
            &programs[recent.unwrap_or(0)],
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
            *workspace = Some(space.into_workspace());
        }
        done
    }
}
