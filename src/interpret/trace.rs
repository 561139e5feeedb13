//! Notes each statement that a move runs, and the position whenever it has changed.

use std::sync::Arc;

use super::{Abort, Choice, Ending, Machine, World};
use crate::diagnostic::Span;
use crate::ir::{Expr, Stmt, StmtKind};

/// A trace stops after this many moments, or once its positions take this much memory.
const MAX_MOMENTS: usize = 4000;
const MAX_BYTES: u64 = 64 << 20;

pub enum Moment {
    /// A statement begins. Several may have been made of the one at `span`, and `id` tells them apart.
    Run { span: Span, id: usize, is_try: bool },
    /// The latest statement that has not ended does, perhaps by a failure of its own.
    End { fails: bool },
    /// That statement has led to this position and this charge.
    Change(World, i64),
}

#[derive(Default)]
pub struct Trace {
    pub moments: Vec<Moment>,
    /// Whether later moments are left out.
    pub is_cut: bool,
    /// The index of the latest change.
    latest: Option<usize>,
    /// Whether a failure is on its way out of the statements around it.
    is_failing: bool,
    bytes: u64,
}

impl Machine<'_> {
    /// As [`Self::play`]. It also gives the condition that ended the game, if one did.
    pub fn play_traced(&mut self, choice: &Choice) -> (Trace, Result<Ending, Abort>, Option<Span>) {
        self.trace = Some(Box::default());
        let ending = self.play(choice, false);
        let trace = *self.trace.take().unwrap_or_default();
        let rules = self.game.rules;
        let conditions: &[Expr] = match ending {
            Ok(Ending::Lost) if !trace.is_failing => &rules.losses,
            Ok(Ending::Legal { wins: true, .. }) => &rules.wins,
            _ => &[],
        };
        let decisive = conditions.iter().find(|test| self.holds(test).unwrap_or(false));
        (trace, ending, decisive.map(|test| test.span))
    }

    /// Runs a statement, and notes it if there is a trace.
    #[inline]
    pub(super) fn noted_stmt(&mut self, stmt: &Stmt) -> Result<(), Abort> {
        self.count_for(stmt.span, 1);
        if self.trace.is_some() { self.traced_stmt(stmt) } else { self.stmt(stmt) }
    }

    #[cold]
    #[inline(never)]
    fn traced_stmt(&mut self, stmt: &Stmt) -> Result<(), Abort> {
        let (id, is_try) =
            (std::ptr::from_ref(stmt).addr(), matches!(stmt.kind, StmtKind::Try(..)));
        self.note(Moment::Run { span: stmt.span, id, is_try }, false);
        let result = self.stmt(stmt);
        let was_failing = self.trace.as_ref().is_some_and(|trace| trace.is_failing);
        self.note(
            Moment::End { fails: matches!(result, Err(Abort::Fail(_))) && !was_failing },
            result.is_err(),
        );
        result
    }

    fn note(&mut self, moment: Moment, is_failing: bool) {
        let Some(trace) = &mut self.trace else { return };
        trace.is_failing = is_failing;
        trace.is_cut |= trace.moments.len() >= MAX_MOMENTS || trace.bytes > MAX_BYTES;
        if trace.is_cut {
            return;
        }
        let (old, charged) = match trace.latest.map(|at| &trace.moments[at]) {
            Some(Moment::Change(world, charged)) => (world, *charged),
            _ => (self.before, 0),
        };
        let new = self.now.world();
        let same_tiles = Arc::ptr_eq(&new.tiles, &old.tiles) || new.tiles == old.tiles;
        // Values may change though they are no part of the state.
        let same_values =
            new.pieces.iter().zip(&old.pieces).all(|(new, old)| new.value == old.value);
        if charged != self.now.charged
            || !same_tiles
            || !same_values
            || !new.same_state(old, self.game.prepared)
        {
            trace.bytes += new.bytes_beside(old);
            trace.latest = Some(trace.moments.len());
            trace.moments.push(Moment::Change(new.clone(), self.now.charged));
        }
        trace.moments.push(moment);
    }
}
