//! Has the interpreter repeat a sample of what machine code does.
//!
//! The sample is taken from the search's own expansions, whose states are unpacked for it. A mismatch
//! is recorded in the [`Compiler`](super::Compiler), and ends the search as if it were interrupted.

use std::ops::ControlFlow;
use std::time::Duration;

use super::Compiled;
use crate::interpret::{Abort, Ending, Machine, World};
use crate::search::{Halt, Limits, Reason, Successors, Watch};

/// Two, so that whatever the code wrongly carries over from one state to the next can show.
const PARENTS_PER_CHECK: usize = 2;

/// A legal move, as the interpreter plays it.
pub struct Played {
    pub world: World,
    pub cost: u64,
    pub wins: bool,
}

impl Compiled<'_> {
    /// As [`Space::expand_all`](crate::search::Space::expand_all), for states among which the
    /// sampler's gap ends.
    #[cold]
    pub(super) fn expand_sampling(
        &mut self,
        states: &[u64],
        done: &mut usize,
        out: &mut Successors,
    ) -> Result<(), Halt<()>> {
        let words = self.layout.plan.words;
        while *done * words < states.len() && !out.is_closed() {
            let gap = &mut self.workspace.sampler.gap;
            let end = states.len().min((*done + gap.div_ceil(words)) * words);
            *gap = gap.saturating_sub(end - *done * words);
            if end > *done * words {
                self.expand_from(&states[..end], done, out)?;
            } else if let Some(allowance) = self.allowance() {
                let (before, parents, first) = (*done, *done * words, out.len);
                let states = &states[..states.len().min(parents + PARENTS_PER_CHECK * words)];
                self.expand_from(states, done, out)?;
                if out.won || !out.is_closed() {
                    let parents = &states[parents..];
                    // The search must not take up successors, or a win, that may be wrong.
                    self.audit(allowance, |space, watch| space.agrees(parents, out, first, watch))
                        .inspect_err(|_| {
                            (out.len, out.won, *done) = (first, false, before);
                            out.ends.truncate(before);
                        })
                        .map_err(Halt::Stop)?;
                }
            }
        }
        Ok(())
    }

    /// How long a check may take, if one is due.
    pub(super) fn allowance(&mut self) -> Option<Duration> {
        if self.compiler.checks.every_state {
            return Some(Duration::MAX);
        }
        self.workspace.sampler.allowance(self.layout.plan.words, self.layout.start.pieces.len())
    }

    /// Runs a check, which tells whether both back ends agree, for as long as it is allowed.
    pub(super) fn audit(
        &mut self,
        allowance: Duration,
        check: impl FnOnce(&Self, &Watch) -> Result<bool, Abort>,
    ) -> Result<(), Reason> {
        let deadline = self.watch.elapsed().saturating_add(allowance);
        let time = Some(self.watch.limits.time.map_or(deadline, |most| most.min(deadline)));
        let agrees = check(self, &self.watch.with_limits(Limits { time, ..self.watch.limits }));
        self.workspace.sampler.charge(agrees.is_ok());
        match agrees {
            Err(Abort::Stop(Reason::Interrupted)) => Err(Reason::Interrupted),
            Ok(true) | Err(Abort::Stop(_)) => Ok(()),
            // Machine code has missed any fault that the interpreter meets.
            Ok(false) | Err(_) => Err(self.report_mismatch()),
        }
    }

    /// Gives the reason to end the search with.
    pub fn report_mismatch(&self) -> Reason {
        self.compiler.distrust();
        Reason::Interrupted
    }

    /// Whether the successors from `first` on are those of some parents.
    fn agrees(
        &self,
        parents: &[u64],
        out: &Successors,
        first: usize,
        watch: &Watch,
    ) -> Result<bool, Abort> {
        let (mode, prepared) = (self.program.mode, self.layout.game.prepared);
        let parents = parents.chunks(self.layout.plan.words);
        let worlds: Option<Vec<_>> = parents.clone().map(|state| self.unpack(state)).collect();
        let Some(worlds) = worlds else { return Ok(false) };
        // Where moves that change nothing may be left out, both sides drop all that lead to a parent.
        let mut listed = (first..).map_while(|index| out.get(index)).filter(|next| {
            next.wins || !mode.skips_idle_moves || parents.clone().all(|state| state != next.state)
        });
        let mut agrees = true;
        for parent in &worlds {
            let flow = self.interpret(parent, watch, |Played { world, cost, wins }| {
                let is_idle = || worlds.iter().any(|parent| parent.same_state(&world, prepared));
                if !wins && mode.skips_idle_moves && is_idle() {
                    return ControlFlow::Continue(());
                }
                let is_world = |state| {
                    self.unpack(state).is_some_and(|next| next.same_state(&world, prepared))
                        && self.layout.holds(state, &world)
                };
                agrees = listed.next().is_some_and(|next| {
                    (next.cost, next.wins) == (cost, wins) && (wins || is_world(next.state))
                });
                let is_over = !agrees || wins && !mode.has_costs;
                if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            if flow.is_break() {
                break;
            }
        }
        Ok(agrees && listed.next().is_none())
    }

    /// Plays each legal move of a world, until `visit` breaks off.
    pub(super) fn interpret(
        &self,
        world: &World,
        watch: &Watch,
        mut visit: impl FnMut(Played) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Abort> {
        let mut machine = Machine::new(self.layout.game, world, Some(watch));
        let broke_off = machine.each_choice(&mut |machine, choice| {
            let ending = machine.play(choice, self.program.mode.ignore_wins)?;
            let Ending::Legal { cost, wins } = ending else { return Ok(ControlFlow::Continue(())) };
            watch.check().map_err(Abort::Stop)?;
            Ok(visit(Played { world: machine.tidy_world(), cost, wins }))
        })?;
        Ok(broke_off.map_or(ControlFlow::Continue(()), ControlFlow::Break))
    }

    pub fn unpack(&self, state: &[u64]) -> Option<World> {
        self.unpack_in_frame(state, self.layout.frame(state))
    }

    pub(super) fn unpack_in_frame(&self, state: &[u64], frame: usize) -> Option<World> {
        let words = self.layout.plan.row.words;
        self.layout
            .unpack(state, self.workspace.frames.rows.get(frame * words..(frame + 1) * words)?)
    }
}
