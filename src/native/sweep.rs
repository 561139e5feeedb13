//! Breadth-first search over layers that are bitboards, by a program that has a sweep.

use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range};
use std::time::Duration;

use super::lower::SweepInfo;
use super::runtime::{Entry, Header, Status};
use super::space::Buffers;
use super::{Compiled, Workspace};
use crate::interpret::World;
use crate::ir::KindId;
use crate::search::{Outcome, Reason, Solution, Space, Task, Verdict};

/// A sweep takes a bitboard for each frame, however few states it has. Past this many words, the
/// usual search takes over.
const MAX_WORDS: usize = 1 << 23;
/// Reading the clock after each layer would slow down searches of a few dozen states.
const STATES_PER_REPORT: u64 = 2048;
/// What a layer counts for beside its states.
const STATES_PER_LAYER: u64 = 32;

/// How many frames get their bitboard at a time.
const FRAMES_AHEAD: usize = 16;
/// How many words are looked at together. A bitboard has a whole number of such runs.
const RUN: usize = 4;

/// The bitboards of a sweep. They are kept from level to level.
#[derive(Clone, Default)]
pub struct Boards {
    pub layer: Vec<u64>,
    pub next: Vec<u64>,
    /// For each frame so far, the places that the walker has had in it.
    pub seen: Vec<u64>,
    /// The words of the layer outside which it has no bit.
    span: Range<usize>,
}

/// What expanding a layer takes beside its bitboard.
struct Layer<'a> {
    /// The first state, which holds all that neither the walker nor the clock changes.
    start: &'a [u64],
    walker: KindId,
    drifts: bool,
    frame: usize,
    /// The words of the next layer that may come to have a bit.
    words: Range<usize>,
}

/// The places that have a bit.
pub(super) fn places(board: &[u64]) -> impl Iterator<Item = usize> {
    let words = board.iter().enumerate().filter(|&(_, &word)| word != 0);
    words.flat_map(|(index, word)| {
        (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| 64 * index + bit)
    })
}

impl Boards {
    fn begin(&mut self, words: usize, place: usize) {
        for board in [&mut self.layer, &mut self.next] {
            board.clear();
            board.resize(words, 0);
        }
        self.layer[place / 64] = 1 << (place % 64);
        self.seen.clone_from(&self.layer);
        self.span = place / 64 / RUN * RUN..(place / 64 / RUN + 1) * RUN;
    }

    /// Makes the layer of the new places among some words of the next, and counts them.
    fn advance(&mut self, words: Range<usize>, frame: usize) -> u64 {
        let len = self.layer.len();
        if self.seen.len() < (frame + 1) * len {
            self.seen.resize((frame + FRAMES_AHEAD) * len, 0);
        }
        let (words, mut count) = (words.start / RUN * RUN..words.end.next_multiple_of(RUN), 0);
        let [layer, next, seen] =
            [&mut self.layer[..], &mut self.next, &mut self.seen[frame * len..]]
                .map(|board| board[words.clone()].as_chunks_mut::<RUN>().0);
        self.span = Range { start: words.end, end: words.start };
        for (nth, (fresh, (next, seen))) in
            layer.iter_mut().zip(next.iter_mut().zip(seen)).enumerate()
        {
            *fresh = std::array::from_fn(|word| next[word] & !seen[word]);
            (*next, *seen) = ([0; RUN], std::array::from_fn(|word| next[word] | seen[word]));
            let found: u64 = fresh.iter().map(|word| u64::from(word.count_ones())).sum();
            if found > 0 {
                let first = words.start + nth * RUN;
                (count, self.span) = (count + found, self.span.start.min(first)..first + RUN);
            }
        }
        count
    }
}

impl Compiled<'_> {
    /// It gives none where the usual search must begin instead, which also tells any fault.
    pub fn sweep(&mut self, task: &Task) -> Option<Outcome> {
        let outcome = self.sweep_layers(task, self.program.info.sweep?);
        if outcome.is_none() {
            (self.workspace.boards, self.has_swept) = (Boards::default(), false);
        }
        outcome
    }

    fn sweep_layers(
        &mut self,
        task: &Task,
        SweepInfo { walker, reach, drifter }: SweepInfo,
    ) -> Option<Outcome> {
        let (grid, start) = (self.layout.plan.grid, self.layout.start_state());
        let board_words = grid.index(self.layout.game.stage.geometry.rows, 0).div_ceil(64);
        self.workspace.boards.begin(grid.words(), self.layout.start_place(walker));
        self.has_swept = true;
        let (mut cost, mut frame, mut count, mut states, mut reported) = (0, 0, 1, 1, 0);
        let verdict = loop {
            cost += 1;
            let Range { start: first, end } = self.workspace.boards.span;
            if first >= end || !task.allows_cost(cost) {
                break Verdict::Unsolvable;
            }
            let words = first.saturating_sub(reach)..(end + reach).min(board_words);
            let work = states + STATES_PER_LAYER * cost;
            let go_on = match () {
                () if !task.allows_moves(cost) => Err(Reason::Moves),
                () if work < reported + STATES_PER_REPORT => Ok(()),
                () => {
                    reported = work;
                    task.watch.report(cost - 1, states, self.swept_bytes())
                }
            };
            let layer = Layer { start: &start, walker, drifts: drifter.is_some(), frame, words };
            match go_on
                .and_then(|()| match drifter {
                    Some(kind) if cost == 1 => {
                        self.learn_drift(kind).and_then(|()| self.drift_past(kind, frame))
                    }
                    Some(kind) => self.drift_past(kind, frame),
                    None => self.reach(frame),
                })
                .and_then(|()| self.sample_layer(&layer, count))
            {
                Ok(()) => {}
                Err(Reason::Memory) => return None,
                Err(reason) => break Verdict::Undecided { reason, at_least: cost },
            }
            if self.sweep_layer(&layer)? {
                break Verdict::Solved(Solution { cost, moves: cost, path: Vec::new() });
            }
            frame = self.after(&layer);
            count = self.workspace.boards.advance(layer.words, frame);
            states += count;
        };
        Some(Outcome { verdict, states, bytes: self.swept_bytes() })
    }

    /// Makes the ghosts' bitboards, as far as the one after a frame. It lacks memory if the clock faults.
    fn drift_past(&mut self, kind: KindId, frame: usize) -> Result<(), Reason> {
        while let next = self.workspace.drift.len()
            && next <= frame + 1
        {
            if self.workspace.drift.is_shifting() {
                self.workspace.drift.shift();
                continue;
            }
            self.reach(next.saturating_sub(1))?;
            let Workspace { frames, drift, .. } = &mut *self.workspace;
            if frames.faulty.is_some() {
                return Err(Reason::Memory);
            }
            drift.add_simulated(self.layout, kind, frames);
        }
        if self.workspace.drift.boards.len() > MAX_WORDS { Err(Reason::Memory) } else { Ok(()) }
    }

    /// The frame of the next layer.
    fn after(&self, &Layer { drifts, frame, .. }: &Layer) -> usize {
        let Workspace { frames, drift, .. } = &*self.workspace;
        if drifts && drift.loops_after(frame) { 0 } else { frames.after(frame) }
    }

    fn world_in(&self, start: &[u64], frame: usize) -> Option<World> {
        if frame < self.workspace.frames.len {
            return self.unpack_in_frame(start, frame);
        }
        let mut world = self.unpack_in_frame(start, 0)?;
        self.workspace.drift.fill(self.layout, frame, &mut world);
        Some(world)
    }

    /// Now and then has the interpreter repeat the moves of one of a layer's `count` walkers.
    #[inline]
    fn sample_layer(&mut self, layer: &Layer, count: u64) -> Result<(), Reason> {
        let gap = &mut self.workspace.sampler.gap;
        if let Some(rest) = gap.checked_sub(count as usize) {
            *gap = rest;
            return Ok(());
        }
        let nth = *gap;
        if layer.drifts && !self.workspace.drift.remembers(layer.frame) {
            return Ok(());
        }
        self.allowance().map_or(Ok(()), |allowance| self.audit_walker(layer, nth, allowance))
    }

    /// Sweeps a layer that has only its `nth` walker, whose moves can then be told from the others'.
    #[cold]
    fn audit_walker(
        &mut self,
        layer: &Layer,
        nth: usize,
        allowance: Duration,
    ) -> Result<(), Reason> {
        let (grid, prepared) = (self.layout.plan.grid, self.layout.game.prepared);
        let place = places(&self.workspace.boards.layer).nth(nth).expect("the layer has that many");
        let real = std::mem::take(&mut self.workspace.boards);
        self.workspace.boards.begin(grid.words(), place);
        let wins = self.sweep_layer(layer);
        let alone = std::mem::replace(&mut self.workspace.boards, real);
        let Some(wins) = wins else { return Ok(()) };
        self.audit(allowance, |space, watch| {
            let walker = prepared.single(layer.walker);
            let worlds =
                [layer.frame, space.after(layer)].map(|frame| space.world_in(layer.start, frame));
            let [Some(mut parent), Some(mut next)] = worlds else { return Ok(false) };
            parent.pieces[walker].at = Some(grid.cell(place));
            let (mut reached, mut agrees) = (BTreeSet::new(), true);
            let won = space.interpret(&parent, watch, |played| {
                next.pieces[walker].at = played.world.pieces[walker].at;
                agrees &= next.same_state(&played.world, prepared);
                reached.insert(grid.place(next.pieces[walker].at));
                if played.wins { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            Ok(agrees && won.is_break() == wins && (wins || places(&alone.next).eq(reached)))
        })
    }

    /// Works out some words of the next layer, and tells whether a walker wins there.
    #[inline(always)]
    fn sweep_layer(
        &mut self,
        &Layer { start, drifts, frame, ref words, .. }: &Layer,
    ) -> Option<bool> {
        let Workspace { boards, frames, drift, .. } = &mut *self.workspace;
        if frames.faulty == Some(frame) || boards.seen.len() > MAX_WORDS {
            return None;
        }
        let row = match drifts {
            true => drift.boards[frame * boards.layer.len()..].as_ptr(),
            false => frames.rows.as_ptr().wrapping_add(frame * self.layout.plan.row.words),
        };
        let (layer, next) = (boards.layer.as_ptr(), boards.next.as_mut_ptr());
        self.set([
            (Header::Parent, start.as_ptr().expose_provenance()),
            (Header::Frames, row.expose_provenance()),
            (Header::Layer, layer.expose_provenance()),
            (Header::NextLayer, next.expose_provenance()),
            (Header::FirstWord, words.start),
            (Header::EndWord, words.end),
        ]);
        loop {
            match self.run(Entry::Sweep, Buffers { parents: start, out: None }).ok()?.status {
                Status::ArenaFull => {}
                status @ (Status::Done | Status::Won) => return Some(status == Status::Won),
                _ => return None,
            }
        }
    }

    fn swept_bytes(&self) -> u64 {
        self.bytes() + size_of_val(self.workspace.boards.seen.as_slice()) as u64
    }
}
