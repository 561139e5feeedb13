//! Expands one-word states by looking each choice's effect up by the bits in its
//! [window](super::windows), without a branch. The interpreter fills in an entry when a state first
//! needs it. Machine code only looks for wins, and takes over any batch that may have one.

use std::ops::ControlFlow;

use super::runtime::{Entry, Header, Status};
use super::space::Buffers;
use super::windows::FLAG_BITS;
use super::{Compiled, Windows};
use crate::interpret::{Ending, Machine, Value};
use crate::ir::{Scalar, Type};
use crate::search::{Halt, Successors};

/// How many states are expanded before a table is considered, and then for each of its entries.
const FEWEST_STATES: usize = 1 << 12;
const STATES_PER_ENTRY: usize = 32;
/// How many successors are made and judged together, at most.
const BATCH: usize = 4096;

/// An entry is the bits that a choice flips, or one of these.
const ILLEGAL: u64 = 1 << 63;
const UNKNOWN: u64 = FLAG_BITS;
const LANES: usize = 8;

/// How far a level is on its way to a table.
#[derive(Clone, Default)]
pub enum Tabling {
    #[default]
    Never,
    /// After so many more states, with the windows if they have been found.
    Later(usize, Option<Box<Windows>>),
    Now(Box<MoveTable>),
}

#[derive(Clone)]
pub struct MoveTable {
    windows: Windows,
    entries: Box<[u64; 1 << u16::BITS]>,
    /// The bytes of a state that any window has a bit in: 4 or 8.
    bytes: usize,
    /// For each group of choices, each of those bytes and each of its values, what that adds to
    /// the choices' indexes. Entry 0 is for the lanes that have no choice.
    parts: Vec<[[u16; LANES]; 256]>,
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

impl MoveTable {
    fn new(windows: Windows) -> Self {
        let bytes = if windows.choices.iter().all(|(_, window)| window >> 32 == 0) { 4 } else { 8 };
        let mut parts = vec![[[0; LANES]; 256]; windows.choices.len().div_ceil(LANES) * bytes];
        let mut first = 1;
        for (choice, &(_, window)) in windows.choices.iter().enumerate() {
            for (byte, value) in (0..bytes).flat_map(|byte| (0..256).map(move |it| (byte, it))) {
                let bits = (0..u64::BITS).filter(|bit| window >> bit & 1 == 1).enumerate();
                let state = (value as u64) << (8 * byte);
                let part: u64 = bits.map(|(nth, bit)| (state >> bit & 1) << nth).sum();
                parts[choice / LANES * bytes + byte][value][choice % LANES] =
                    (part + if byte == 0 { first } else { 0 }) as u16;
            }
            first += 1 << window.count_ones();
        }
        let mut entries: Box<[_; _]> =
            vec![UNKNOWN; 1 << u16::BITS].try_into().expect("it is that long");
        entries[0] = ILLEGAL;
        Self { windows, entries, bytes, parts }
    }

    /// The room that the successors of one state need.
    fn lanes(&self) -> usize {
        self.windows.choices.len().next_multiple_of(LANES)
    }

    fn index(&self, choice: usize, state: u64) -> usize {
        indexes(&self.parts[choice / LANES * self.bytes..][..self.bytes], state)[choice % LANES]
            .into()
    }

    /// Writes the successors of a state, and counts them. It gives none if an entry is unknown.
    #[inline(always)]
    fn expand(&self, state: u64, out: &mut [u64]) -> Option<usize> {
        if self.bytes == 4 {
            self.expand_by::<4>(state, out)
        } else {
            self.expand_by::<8>(state, out)
        }
    }

    #[inline(always)]
    fn expand_by<const BYTES: usize>(&self, state: u64, out: &mut [u64]) -> Option<usize> {
        let (mut count, mut flags) = (0, 0);
        for group in self.parts.as_chunks::<BYTES>().0 {
            let (room, mut illegal) = (&mut out[count..count + LANES], 0);
            for (lane, index) in indexes(group, state).into_iter().enumerate() {
                let entry = self.entries[usize::from(index)];
                room[(lane - illegal) % LANES] = state ^ entry;
                (illegal, flags) = (illegal + (entry / ILLEGAL) as usize, flags | entry);
            }
            count += LANES - illegal;
        }
        (flags & UNKNOWN != UNKNOWN).then_some(count)
    }
}

/// No lane overflows, so four are added at a time.
#[inline(always)]
fn indexes(group: &[[[u16; LANES]; 256]], state: u64) -> [u16; LANES] {
    let parts = group.iter().zip(state.to_le_bytes()).map(|(parts, byte)| parts[usize::from(byte)]);
    bytemuck::cast(
        parts.map(bytemuck::cast::<_, [u64; 2]>).fold([0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]),
    )
}

impl Compiled<'_> {
    /// As [`Self::expand_by_code`], but by the table once the level has earned one.
    #[inline]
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
        if !out.reserve(states.len() * table.lanes()) {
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
        let MoveTable { windows: Windows { crowded, choices }, entries, .. } = &*table;
        let (game, world) = (self.layout.game, self.unpack(&[state])?);
        let (mut effects, mut next) = (vec![ILLEGAL; choices.len()], 0);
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
            if entries[table.index(place, state)] == UNKNOWN
                && let Ending::Legal { .. } = machine.play(choice, true)?
            {
                effects[place] = self.layout.pack(&machine.tidy_world())[0] ^ state;
                if effects[place] & !choices[place].1 != 0 {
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
            let entry = &mut table.entries[table.index(place, state)];
            *entry = if *entry == UNKNOWN { effect } else { *entry };
        }
        Some(())
    }
}
