//! Expands one-word states by a [`MoveTable`]. The interpreter fills in an entry when a state first
//! needs it. Machine code only looks for wins, and takes over any batch that may have one.

use std::ops::ControlFlow;

use super::move_table::MoveTable;
use super::runtime::{Entry, Header, Status};
use super::space::Buffers;
use super::{Compiled, Windows};
use crate::interpret::{Ending, Machine, Value};
use crate::ir::{Scalar, Type};
use crate::search::{Halt, Successors};

/// How many states are expanded before a table is considered, and then for each of its entries.
const FEWEST_STATES: usize = 1 << 12;
const STATES_PER_ENTRY: usize = 32;
/// How many successors are made and judged together, at most.
const BATCH: usize = 4096;

/// How far a level is on its way to a table.
#[derive(Clone, Default)]
pub enum Tabling {
    #[default]
    Never,
    /// After so many more states, with the windows if they have been found.
    Later(usize, Option<Box<Windows>>),
    Now(Box<MoveTable>),
}

impl Tabling {
    pub fn new(is_possible: bool, at_once: bool) -> Self {
        if is_possible {
            Self::Later(if at_once { 0 } else { FEWEST_STATES }, None)
        } else {
            Self::Never
        }
    }
}

impl Compiled<'_> {
    /// As [`Self::expand_by_code`], but by the table once the level has earned one.
    #[inline(always)]
    pub(super) fn expand_from(
        &mut self,
        states: &[u64],
        done: &mut usize,
        out: &mut Successors,
    ) -> Result<(), Halt<()>> {
        match &mut self.tabling {
            Tabling::Never => {}
            Tabling::Later(left, _) if *left > states.len() - *done => {
                *left -= states.len() - *done
            }
            Tabling::Later(..) | Tabling::Now(_) => return self.expand_by_table(states, done, out),
        }
        self.expand_by_code(states, done, out)
    }

    #[inline(never)]
    fn expand_by_table(
        &mut self,
        states: &[u64],
        done: &mut usize,
        out: &mut Successors,
    ) -> Result<(), Halt<()>> {
        let mut table = match std::mem::take(&mut self.tabling) {
            Tabling::Now(table) => table,
            Tabling::Later(_, Some(windows)) => Box::new(MoveTable::new(*windows)),
            _ => {
                if let Ok(windows) = Windows::of(self.layout, self.watch) {
                    let each = if self.compiler.checks.every_state { 0 } else { STATES_PER_ENTRY };
                    self.tabling = Tabling::Later(each * windows.entries(), Some(windows.into()));
                }
                return self.expand_from(states, done, out);
            }
        };
        let (choices, mut result) = (table.windows.choices.len(), Ok(()));
        while *done < states.len() && result.is_ok() && !out.is_closed() {
            let states = &states[..states.len().min(*done + BATCH / choices.max(1))];
            let (len, ends) = (out.len, out.ends.len());
            let is_right = self.look_up(&mut table, &states[*done..], out);
            if let Ok(true) = is_right {
                *done = states.len();
                continue;
            }
            out.len = len;
            out.ends.truncate(ends);
            result = is_right.and_then(|_| self.expand_by_code(states, done, out));
        }
        self.tabling = Tabling::Now(table);
        result
    }

    /// Adds the successors of some states, and tells whether those are sure to be right.
    fn look_up(
        &mut self,
        table: &mut MoveTable,
        states: &[u64],
        out: &mut Successors,
    ) -> Result<bool, Halt<()>> {
        let first = out.len;
        if !out.reserve(states.len() * table.windows.choices.len()) {
            return Ok(false);
        }
        for &state in states {
            let room = &mut out.states[out.len..];
            let known = table.expand(state, room);
            let Some(count) =
                known.or_else(|| self.learn(table, state).and(table.expand(state, room)))
            else {
                return Ok(false);
            };
            out.len += count;
            if out.has_costs {
                out.ends.push(out.len as u64);
            }
        }
        if out.has_costs {
            out.tags[first..out.len].fill(1);
        }
        let found = &out.states[first..out.len];
        let range = found.as_ptr_range();
        self.set([
            (Header::Parent, range.start.expose_provenance()),
            (Header::ParentsEnd, range.end.addr()),
        ]);
        let exit =
            self.run(Entry::Judge, Buffers { parents: found, out: None }).map_err(Halt::Stop)?;
        Ok(exit.status == Status::Done)
    }

    /// Fills in the entries that a state needs, unless a move faults there.
    #[cold]
    fn learn(&self, table: &mut MoveTable, state: u64) -> Option<()> {
        let Windows { crowded, choices } = &table.windows;
        let (game, world) = (self.layout.game, self.unpack(&[state])?);
        let (mut effects, mut next) = (vec![None; choices.len()], 0);
        let mut machine = Machine::new(game, &world, Some(self.watch));
        let stray = machine.each_choice(&mut |machine, choice| {
            let selections = &game.rules.moves[choice.index].selections;
            let is_same = |(nth, (own, other)): (usize, (&Value, &Value))| match (own, other) {
                (&Value::One(Scalar(own, _)), &Value::One(Scalar(other, _)))
                    if matches!(selections[nth].list.ty.member(), Type::Piece(_)) =>
                {
                    let other = &crowded.pieces[other as usize];
                    world.pieces[own as usize].order(other, game.prepared).is_eq()
                }
                _ => own == other,
            };
            let Some(skipped) = choices[next..].iter().position(|(other, _)| {
                other.index == choice.index
                    && choice.arguments.iter().zip(&other.arguments).enumerate().all(is_same)
            }) else {
                return Ok(ControlFlow::Break(()));
            };
            let place = next + skipped;
            next = place + 1;
            if !table.knows(place, state)
                && let Ending::Legal { .. } = machine.play(choice, true)?
            {
                let effect = self.layout.pack(&machine.tidy_world())[0] ^ state;
                effects[place] = Some(effect);
                if effect & !choices[place].1 != 0 {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        });
        if stray.ok()?.is_some() {
            self.report_mismatch();
            return None;
        }
        for (place, effect) in effects.into_iter().enumerate() {
            if !table.knows(place, state) {
                table.learn(place, state, effect);
            }
        }
        Some(())
    }
}
