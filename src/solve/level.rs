//! Takes a level from its board to its report, by the shortest way that suits it.

use super::redraw::Redrawing;
use super::{Engine, MAX_KEPT_BYTES, Origin, Report, Worker};
use crate::interpret::{self, Abort, Game};
use crate::level::Level;
use crate::optimisations::{FastPath, FastPaths};
use crate::position::{Error, Status};
use crate::search::{Crew, Verdict, Watch};

impl Engine {
    /// [`Self::solve_level`] starts it before any work that can take long.
    pub(super) fn level_watch<'a>(&'a self, crew: &'a Crew) -> Watch<'a> {
        let watch = Watch::unstarted(self.options.limits, crew, self.observer.as_deref());
        if self.options.exact_counts {
            watch.start();
        }
        watch
    }

    #[inline]
    pub(crate) fn solve_level(
        &self,
        worker: &mut Worker,
        level: &Level,
        watch: &Watch,
    ) -> Result<Report, Error> {
        let (rules, prepared) = (self.puzzle.rules(), self.puzzle.prepared());
        let (board, mut paths) = (&level.0.board, FastPaths::default());
        let redrawing = self.redrawing.filter(|_| Redrawing::suits(level));
        #[cfg(feature = "native")]
        if worker.shelf.is_needed && redrawing.is_some() {
            paths.note(FastPath::Shelf, worker.turn_to(board, prepared));
        }
        let mut opening = worker.opening.take().unwrap_or_default();
        let attempt = redrawing.filter(|_| worker.may_redraw);
        let is_redrawn =
            attempt.is_some_and(|it| it.redraw(&self.puzzle, board, &mut opening, watch));
        #[cfg(feature = "native")]
        if attempt.is_some() && !is_redrawn && self.native.has_small_levels {
            worker.shelf.is_needed = FastPath::Shelf.is_allowed(self.options.optimisations);
        }
        let status = match is_redrawn {
            true => Ok(Status::Playing),
            false => {
                watch.start();
                interpret::set_up(rules, prepared, level, Some(watch), &mut opening)
                    .map(Status::after)
            }
        };
        let is_playing = matches!(status, Ok(Status::Playing));
        let is_kept = opening.world.bytes() <= MAX_KEPT_BYTES;
        worker.may_redraw = redrawing.is_some() && is_playing && is_kept;
        let game = Game { rules, prepared, stage: &opening.stage };
        let origin = Origin { game, world: &opening.world, position: None };
        paths.note(FastPath::Redrawn, is_redrawn);
        #[cfg(feature = "native")]
        if is_playing
            && is_kept
            && let Some(searched) = self.search_small(worker, origin, watch)
        {
            worker.opening = Some(opening);
            return Ok(self.report_small(searched, paths, level.0.number, watch));
        }
        #[cfg(feature = "native")]
        worker.shelf.note(if status.is_ok() { game.bytes(origin.world) } else { u64::MAX });
        watch.start();
        let mut report = self.answer_set_up(worker, (origin, status), level.0.number, watch);
        worker.opening = is_kept.then_some(opening);
        report.iter_mut().for_each(|it| it.stats.fast_paths = it.stats.fast_paths.union(paths));
        report
    }

    #[inline(never)]
    fn answer_set_up(
        &self,
        worker: &mut Worker,
        (origin, status): (Origin, Result<Status, Abort>),
        case: usize,
        watch: &Watch,
    ) -> Result<Report, Error> {
        let report = match status {
            Ok(status) => self.answer(worker, (origin, status), case, watch),
            Err(Abort::Stop(reason)) => {
                Ok(self.without_search(Verdict::Undecided { reason, at_least: 0 }, watch))
            }
            Err(fault) => Err(Error::in_set_up(&self.puzzle, fault)),
        };
        self.leave_level(match report {
            Ok(Report { verdict: Verdict::Undecided { reason, .. }, .. }) => Some(reason),
            _ => None,
        });
        report
    }
}
