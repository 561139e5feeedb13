//! Plays a path of packed states on the pieces as drawn, to find its labels or its fault.

use std::ops::ControlFlow;

use super::LevelSpace;
use crate::interpret::{Abort, Choice, Ending, Machine, World};
use crate::position::{Error, Position};
use crate::search::{Reason, Watch};

/// Why a replay did not reach its end.
pub enum Cut {
    Fault(Error),
    Stop(Reason),
}

pub struct Replay<'a> {
    pub space: &'a LevelSpace<'a>,
    pub ignore_wins: bool,
    pub watch: &'a Watch<'a>,
}

impl Replay<'_> {
    /// Follows a path, which begins with the state of `start`, to its last state.
    pub fn follow(&self, start: Position, path: &[Vec<u64>]) -> Result<Position, Cut> {
        path[1..].iter().try_fold(start, |position, next| Ok(self.step(&position, Some(next))?.0))
    }

    /// Plays the first of the cheapest moves that lead to a state or, with none given, that win.
    /// Also gives its place among the moves on offer.
    pub fn step(
        &self,
        position: &Position,
        next: Option<&[u64]>,
    ) -> Result<(Position, usize), Cut> {
        let mut best: Option<(u64, Choice, usize, World)> = None;
        let mut offered = 0;
        let cheapest = u64::from(!position.game().rules.has_costs);
        let tried = self.machine(position).each_choice(&mut |machine, choice| {
            if let Ending::Legal { cost, wins } = machine.play(choice, self.ignore_wins)?
                && wins == next.is_none()
                && best.as_ref().is_none_or(|(least, ..)| cost < *least)
            {
                let world = machine.tidy_world();
                if next.is_none_or(|next| self.space.holds(next, &world)) {
                    best = Some((cost, choice.clone(), offered, world));
                    if cost == cheapest {
                        return Ok(ControlFlow::Break(()));
                    }
                }
            }
            offered += 1;
            Ok(ControlFlow::Continue(()))
        });
        let (cost, choice, place, world) = match (tried, best) {
            (Err(stop @ Abort::Stop(_)), _) | (Err(stop), None) => {
                return Err(cut(position, stop, None));
            }
            (_, best) => best.ok_or_else(|| Cut::Stop(self.space.report_mismatch()))?,
        };
        let label =
            self.machine(position).label(&choice).map_err(|abort| cut(position, abort, None))?;
        Ok((position.after(world, Ending::Legal { cost, wins: next.is_none() }, &label), place))
    }

    /// Plays every move of a position, and fails with the first fault.
    pub fn try_all_moves(&self, position: &Position) -> Result<(), Cut> {
        let mut playing = None;
        let tried = self.machine(position).each_choice::<()>(&mut |machine, choice| {
            machine
                .play(choice, self.ignore_wins)
                .inspect_err(|_| playing = Some(choice.clone()))?;
            Ok(ControlFlow::Continue(()))
        });
        let label = playing.and_then(|choice| self.machine(position).label(&choice).ok());
        tried.map(drop).map_err(|abort| cut(position, abort, label))
    }

    fn machine<'p>(&'p self, position: &'p Position) -> Machine<'p> {
        Machine::new(position.game(), position.world(), Some(self.watch))
    }
}

fn cut(position: &Position, abort: Abort, during: Option<String>) -> Cut {
    match abort {
        Abort::Stop(reason) => Cut::Stop(reason),
        fault => Cut::Fault(Error::in_play(position, fault, during)),
    }
}
