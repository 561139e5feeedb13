//! Breadth-first search over layers that are bitboards, by a program that has a sweep.

use std::ops::Range;

use super::Compiled;
use super::runtime::{Entry, Header, Status};
use crate::ir::KindId;
use crate::search::{Outcome, Reason, Solution, Space, Task, Verdict};

/// A sweep takes a bitboard for each frame, however few states it has. Past this many words, the
/// usual search takes over.
const MOST_WORDS: usize = 1 << 23;
/// Reading the clock after each layer would slow down searches of a few dozen states.
const STATES_PER_REPORT: u64 = 2048;
/// What a layer counts for beside its states.
const STATES_PER_LAYER: u64 = 32;

/// How many frames get their bitboard at a time.
const FRAMES_AHEAD: usize = 16;

/// The bitboards of a sweep. They are kept from level to level.
#[derive(Clone, Default)]
pub struct Boards {
    layer: Vec<u64>,
    next: Vec<u64>,
    /// For each frame so far, the places that the walker has had in it.
    seen: Vec<u64>,
    /// The words of the layer outside which it has no bit.
    span: Range<usize>,
}

impl Boards {
    fn begin(&mut self, words: usize, place: usize) {
        for board in [&mut self.layer, &mut self.next] {
            board.clear();
            board.resize(words, 0);
        }
        self.layer[place / 64] = 1 << (place % 64);
        self.seen.clone_from(&self.layer);
        self.span = place / 64..place / 64 + 1;
    }

    /// Makes the layer of the new places among some words of the next, and counts them.
    fn advance(&mut self, words: Range<usize>, frame: usize) -> u64 {
        let len = self.layer.len();
        if self.seen.len() < (frame + 1) * len {
            self.seen.resize((frame + FRAMES_AHEAD) * len, 0);
        }
        let (seen, mut count) = (&mut self.seen[frame * len..], 0);
        let (mut first, mut end) = (words.end, 0);
        for word in words {
            let fresh = std::mem::take(&mut self.next[word]) & !seen[word];
            (self.layer[word], seen[word]) = (fresh, seen[word] | fresh);
            count += u64::from(fresh.count_ones());
            (first, end) = if fresh == 0 { (first, end) } else { (first.min(word), word + 1) };
        }
        self.span = first..end;
        count
    }
}

impl Compiled<'_> {
    /// It gives none where the usual search must begin instead, which also tells any fault.
    pub fn sweep(&mut self, task: &Task) -> Option<Outcome> {
        let outcome = self.sweep_layers(task, self.program.needs.sweep?);
        if outcome.is_none() {
            self.workspace.boards = Boards::default();
        }
        outcome
    }

    fn sweep_layers(&mut self, task: &Task, (walker, reach): (KindId, usize)) -> Option<Outcome> {
        let (grid, start) = (self.layout.plan.grid, self.start());
        let board_words = grid.index(self.layout.game.stage.rows, 0).div_ceil(64);
        self.workspace.boards.begin(grid.words(), self.layout.start_place(walker));
        self.set([(Header::Parent, start.as_ptr().expose_provenance())]);
        let (mut cost, mut frame, mut states, mut reported) = (0, 0, 1, 0);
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
            match go_on.and_then(|()| self.reach(frame)) {
                Ok(()) => {}
                Err(Reason::Memory) => return None,
                Err(reason) => break Verdict::Undecided { reason, at_least: cost },
            }
            if self.sweep_layer(frame, &words)? {
                break Verdict::Solved(Solution { cost, moves: cost, path: Vec::new() });
            }
            frame = self.workspace.frames.after(frame);
            states += self.workspace.boards.advance(words, frame);
        };
        Some(Outcome { verdict, states, bytes: self.swept_bytes() })
    }

    /// Works out some words of the next layer, and tells whether a walker wins there.
    fn sweep_layer(&mut self, frame: usize, words: &Range<usize>) -> Option<bool> {
        let (boards, frames) = (&mut self.workspace.boards, &self.workspace.frames);
        if frames.faulty == Some(frame) || boards.seen.len() > MOST_WORDS {
            return None;
        }
        let row = frames.rows.as_ptr().wrapping_add(frame * self.layout.plan.row.words);
        let (layer, next) = (boards.layer.as_ptr(), boards.next.as_mut_ptr());
        self.set([
            (Header::Frames, row.expose_provenance()),
            (Header::Layer, layer.expose_provenance()),
            (Header::NextLayer, next.expose_provenance()),
            (Header::FirstWord, words.start),
            (Header::EndWord, words.end),
        ]);
        loop {
            match self.run(Entry::Sweep).ok()?.0 {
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
