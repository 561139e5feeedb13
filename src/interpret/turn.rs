//! The moves on offer in a position, and what becomes of each.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::fault::{FaultKind, MAX_MOVES};
use super::journal::Mark;
use super::{Abort, Machine, Value, Work, World};
use crate::diagnostic::Span;
use crate::ir::{Expr, Move, Type};

/// A move with a value for each of its selections.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// An index into `Rules::moves`.
    pub index: usize,
    pub arguments: SmallVec<[Value; 3]>,
}

impl Choice {
    /// The arguments that the player chose, with their types.
    pub fn shown_arguments<'a>(
        &'a self,
        chosen: &'a Move,
    ) -> impl Iterator<Item = (&'a Type, &'a Value)> {
        let all = chosen.selections.iter().zip(&self.arguments).enumerate();
        all.filter(|(place, _)| !chosen.hidden.contains(place))
            .map(|(_, (selection, argument))| (selection.list.ty.member(), argument))
    }
}

/// How a move ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// This statement failed, and nothing caught it.
    Illegal(Span),
    Lost,
    Legal {
        cost: u64,
        wins: bool,
    },
}

/// Is given each choice, and may play it.
type Visit<'v, M, T> = dyn FnMut(&mut M, &Choice) -> Result<ControlFlow<T>, Abort> + 'v;

impl Machine<'_> {
    /// Offers each choice in turn to `visit`, until it breaks off. A fault in a later selection is
    /// not met before the earlier choices have had their turn.
    pub fn each_choice<T>(&mut self, visit: &mut Visit<Self, T>) -> Result<Option<T>, Abort> {
        let mut tried = 0;
        for index in 0..self.game.rules.moves.len() {
            let mut choice = Choice { index, arguments: SmallVec::new() };
            if let ControlFlow::Break(result) = self.choose(&mut choice, &mut tried, visit)? {
                return Ok(Some(result));
            }
        }
        Ok(None)
    }

    fn choose<T>(
        &mut self,
        choice: &mut Choice,
        tried: &mut u64,
        visit: &mut Visit<Self, T>,
    ) -> Result<ControlFlow<T>, Abort> {
        let Some(selection) =
            self.game.rules.moves[choice.index].selections.get(choice.arguments.len())
        else {
            let flow = visit(self, choice);
            self.take_back();
            return flow;
        };
        for member in self.list(&selection.list)?.values() {
            *tried += 1;
            if *tried > MAX_MOVES {
                return Err(FaultKind::TooManyMoves.at(selection.list.span));
            }
            if self.admits(selection, member.clone())? {
                choice.arguments.push(member);
                let flow = self.choose(choice, tried, visit)?;
                choice.arguments.pop();
                if flow.is_break() {
                    return Ok(flow);
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// The `where` that keeps out a choice whose label is accepted, if there is one.
    pub fn filter_against(&mut self, accepts: &dyn Fn(&str) -> bool) -> Option<Span> {
        let mut tried = 0;
        (0..self.game.rules.moves.len()).find_map(|index| {
            self.filter_within(
                &mut Choice { index, ..Choice::default() },
                None,
                &mut tried,
                accepts,
            )
        })
    }

    /// Goes through choices as if there were no filters. Those that fault on the way are skipped.
    fn filter_within(
        &mut self,
        choice: &mut Choice,
        refused: Option<Span>,
        tried: &mut u64,
        accepts: &dyn Fn(&str) -> bool,
    ) -> Option<Span> {
        let Some(selection) =
            self.game.rules.moves[choice.index].selections.get(choice.arguments.len())
        else {
            return refused.filter(|_| self.label(choice).is_ok_and(|label| accepts(&label)));
        };
        for member in self.list(&selection.list).ok()?.values() {
            *tried += 1;
            if *tried > MAX_MOVES / 10 {
                break;
            }
            let admitted = self.admits(selection, member.clone()).unwrap_or(false);
            let refused = refused.or(selection
                .filter
                .as_ref()
                .filter(|_| !admitted)
                .map(|filter| filter.span));
            choice.arguments.push(member);
            let found = self.filter_within(choice, refused, tried, accepts);
            choice.arguments.pop();
            if found.is_some() {
                return found;
            }
        }
        None
    }

    pub(super) fn bind_arguments(&mut self, choice: &Choice) {
        for (selection, argument) in
            self.game.rules.moves[choice.index].selections.iter().zip(&choice.arguments)
        {
            self.bind(selection.local, argument.clone());
        }
    }

    /// Plays a move, and leaves its result for [`Self::tidy_world`].
    pub fn play(&mut self, choice: &Choice, ignore_wins: bool) -> Result<Ending, Abort> {
        let rules = self.game.rules;
        let chosen = &rules.moves[choice.index];
        self.bind_arguments(choice);
        // Its result is copied and packed whole.
        let World { pieces, vars, tiles } = self.before;
        self.spend(1 + pieces.len() + vars.len() + tiles.len() / 16)?;
        let body = self.block(&chosen.body);
        // What follows has locals of its own, and the cost still needs the arguments.
        self.frame = self.locals.len();
        let wins =
            body.and_then(|()| self.block(&rules.each_turn)).and_then(|()| self.judge(ignore_wins));
        self.locals.truncate(self.frame);
        self.frame = 0;
        let wins = match wins {
            Ok(wins) => wins,
            Err(Abort::Fail(span)) => return Ok(Ending::Illegal(span)),
            Err(Abort::Lose) => return Ok(Ending::Lost),
            Err(abort) => return Err(abort),
        };
        match &chosen.cost {
            Some(cost) => self.in_past(|machine| machine.charge(cost, "cost"))?,
            None => {
                self.now.charged = self
                    .now
                    .charged
                    .checked_add(1)
                    .ok_or_else(|| FaultKind::Overflow.at(chosen.span))?
            }
        }
        Ok(Ending::Legal { cost: self.now.charged as u64, wins })
    }

    /// Whether the position wins. It ends in `Abort::Lose` if it loses.
    pub fn judge(&mut self, ignore_wins: bool) -> Result<bool, Abort> {
        if self.any_holds(&self.game.rules.losses)? {
            return Err(Abort::Lose);
        }
        Ok(!ignore_wins && self.any_holds(&self.game.rules.wins)?)
    }

    fn any_holds(&mut self, conditions: &[Expr]) -> Result<bool, Abort> {
        for condition in conditions {
            if self.holds(condition)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn take_back(&mut self) {
        self.now.undo(Mark::default());
        self.work = Work { unwatched: self.work.unwatched, ..Work::default() };
    }
}
