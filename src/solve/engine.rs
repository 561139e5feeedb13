//! Chooses a back end for a level, and explains the faults that are met on it.

use std::sync::Arc;

use super::interpreted::Interpreted;
use super::replay::{Cut, Replay};
use super::{Backend, LevelSpace, Options, Stats};
use crate::diagnostic::Diagnostic;
use crate::interpret::{Game, Opening, World};
use crate::position::{Error, Position, Status};
use crate::puzzle::Puzzle;
use crate::search::{Buffers, Faulted, Observer, Partitions, Reason, Watch};

type Warn = dyn Fn(&Diagnostic) + Send + Sync;

/// What all the threads of a solver share.
pub struct Engine {
    pub puzzle: Puzzle,
    pub options: Options,
    pub observer: Option<Box<Observer>>,
    pub warn: Option<Arc<Warn>>,
    pub partitions: Option<Arc<Partitions>>,
    pub(super) guidance: super::guided::Shared,
    pub(super) redrawing: Option<super::redraw::Redrawing>,
    #[cfg(feature = "native")]
    pub(super) native: super::native::Shared,
}

/// What one thread keeps from level to level.
#[derive(Default)]
pub struct Worker {
    pub(super) opening: Option<Box<Opening>>,
    /// Whether the next level may be set up by redrawing that opening.
    pub(super) may_redraw: bool,
    pub(super) buffers: Buffers,
    #[cfg(feature = "native")]
    pub(super) native: super::native::Cache,
    #[cfg(feature = "native")]
    pub(super) shelf: super::shelf::Shelf,
}

/// What a state space is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Its successors are configured with costs only if the puzzle has them.
    Solve,
    /// Its successors are always configured with costs, so every move is listed, wins too.
    Explore { ignore_wins: bool },
}

/// Where a search begins.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub game: Game<'a>,
    pub world: &'a World,
    /// The same as a position, if there is one already. Making one takes time that a batch feels.
    pub position: Option<&'a Position>,
}

/// What a piece of work on a level's state space is given.
pub struct Run<'r, 'a> {
    pub space: &'r mut LevelSpace<'a>,
    pub watch: &'a Watch<'a>,
    pub buffers: &'r mut Buffers,
}

pub(super) type Work<'w, T> = &'w mut dyn FnMut(Run) -> Result<T, Faulted<()>>;

/// What came of that work. The error is why it was stopped while a fault was being explained.
pub type Done<T> = Result<T, Reason>;

impl Purpose {
    pub fn ignores_wins(self) -> bool {
        self == Self::Explore { ignore_wins: true }
    }
}

impl<'a> Origin<'a> {
    pub fn at(position: &'a Position) -> Self {
        Self { game: position.game(), world: position.world(), position: Some(position) }
    }

    pub fn position(&self, puzzle: &Puzzle) -> Position {
        let first = || {
            Position::first(puzzle, self.game.stage.clone(), self.world.clone(), Status::Playing)
        };
        self.position.cloned().unwrap_or_else(first)
    }
}

impl Engine {
    /// Whether every search is partitioned. Its hosts must then choose nothing by their clocks.
    #[cfg(feature = "native")]
    pub fn is_partitioned(&self) -> bool {
        self.partitions.as_deref().is_some_and(Partitions::comes_first)
    }

    /// Ends the work on a level, which any other hosts must have done too before the next.
    pub fn leave_level(&self, reason: Option<Reason>) {
        self.partitions.iter().for_each(|partitions| partitions.team().leave(reason));
    }

    /// Fails unless any other hosts pack their states as this space does.
    pub fn agree_on(&self, space: &LevelSpace) -> Result<(), Reason> {
        let Some(team) = self.partitions.as_deref().map(Partitions::team) else { return Ok(()) };
        team.presume(matches!(space, LevelSpace::Interpreted(_)));
        team.sum(0).map(drop)
    }

    /// Runs `work` on the state space that begins at `origin`, and notes in `stats` what ran it.
    /// `work` may be cut short and begun again on the other back end.
    pub fn run<T>(
        &self,
        worker: &mut Worker,
        (origin, purpose): (Origin, Purpose),
        watch: &Watch,
        stats: &mut Stats,
        mut work: impl FnMut(Run) -> Result<T, Faulted<()>>,
    ) -> Result<Done<T>, Error> {
        if self.options.backend != Backend::Interpreter
            && let Some(done) =
                self.run_compiled(worker, (origin, purpose), watch, stats, &mut work)?
        {
            return Ok(done);
        }
        self.interpret(worker, (origin, purpose), watch, stats, &mut work)
    }

    #[cfg(not(feature = "native"))]
    fn run_compiled<T>(
        &self,
        _: &mut Worker,
        _: (Origin, Purpose),
        _: &Watch,
        _: &mut Stats,
        _: Work<T>,
    ) -> Result<Option<Done<T>>, Error> {
        let lacking = Diagnostic::error("this build has no native back end")
            .with_help("build it with the cargo feature `native`");
        if self.options.backend == Backend::Native { Err(lacking.into()) } else { Ok(None) }
    }

    pub(super) fn interpret<T>(
        &self,
        worker: &mut Worker,
        (origin, purpose): (Origin, Purpose),
        watch: &Watch,
        stats: &mut Stats,
        work: Work<T>,
    ) -> Result<Done<T>, Error> {
        let mut space = LevelSpace::Interpreted(Interpreted::new(
            origin.game,
            origin.world,
            purpose.ignores_wins(),
            watch,
        ));
        stats.backend = Backend::Interpreter;
        match work(Run { space: &mut space, watch, buffers: &mut worker.buffers }) {
            Ok(done) => Ok(Ok(done)),
            Err(faulted) => Ok(Err(self
                .explain(&space, (origin, purpose), &faulted, watch)?
                .expect("the interpreter meets a fault again"))),
        }
    }

    /// Fails with the fault at the end of a path. Otherwise it gives why it was stopped, if it was.
    pub(super) fn explain(
        &self,
        space: &LevelSpace,
        (origin, purpose): (Origin, Purpose),
        faulted: &Faulted<()>,
        watch: &Watch,
    ) -> Result<Option<Reason>, Error> {
        let watch = &watch.for_retracing();
        let replay = Replay { space, ignore_wins: purpose.ignores_wins(), watch };
        match replay
            .follow(origin.position(&self.puzzle), &faulted.path)
            .and_then(|last| replay.try_all_moves(&last))
        {
            Ok(()) => Ok(None),
            Err(Cut::Stop(reason)) => Ok(Some(reason)),
            Err(Cut::Fault(error)) => Err(error),
        }
    }
}
