//! The part of the state that the clock decides. It is read from frames, which all states share.

use std::cell::Cell;

use crate::layout::compact::Fields;
use crate::native::lower::{Lower, Region};
use crate::native::runtime::Header;
use crate::native::scalar::{Array, Builder, Sharing, Val};

/// The addresses of the clock's frame before the move, and now.
pub struct ClockFrames {
    before: Val,
    now: Val,
    frame_bytes: i64,
    /// Whether the clock's statements fault in the frame before the move, where moves are played.
    faults: Option<Val>,
    /// Whether this code makes the next frame. All other code only reads frames.
    is_ticking: bool,
    /// Whether any code has read a frame as a row.
    was_read: Cell<bool>,
}

impl ClockFrames {
    pub fn new(address: Val, words: usize, is_ticking: bool) -> Self {
        Self {
            before: address,
            now: address,
            frame_bytes: 8 * words as i64,
            faults: None,
            is_ticking,
            was_read: false.into(),
        }
    }

    pub fn was_read(&self) -> bool {
        self.was_read.get()
    }

    pub fn is_ticking(&self) -> bool {
        self.is_ticking
    }

    /// Stands for running the clock's statements, whose result is the next frame.
    pub fn advance(&mut self, code: &mut Builder) {
        self.now = code.add(self.before, self.frame_bytes);
    }

    pub fn rewind(&mut self) {
        self.now = self.before;
    }

    pub fn now(&self) -> Val {
        self.now
    }

    pub fn addresses(&self) -> [Val; 2] {
        [self.before, self.now]
    }

    pub fn set_addresses(&mut self, addresses: [Val; 2]) {
        [self.before, self.now] = addresses;
    }
}

impl Lower<'_> {
    /// Begins at the frame that the header names.
    pub fn enter_first_frame(&mut self) {
        let address = self.header(Header::Frames);
        self.frames.set_addresses([address; 2]);
    }

    pub fn advance_frame(&mut self, field: Fields) {
        let frame = self.read_run(field, 0, 1);
        let [frames, loop_end, loop_start, faulty] =
            [Header::Frames, Header::LoopEnd, Header::LoopStart, Header::FaultyFrame]
                .map(|field| self.header(field));
        let offset = self.code.mul(frame, 8 * self.plan.row.words as i64);
        self.frames.set_addresses([self.code.add(frames, offset); 2]);
        let later = self.code.add(frame, 1);
        let loops = self.code.eq(later, loop_end);
        let next = self.code.select(loops, loop_start, later);
        self.write_run(field, 0, 1, next);
        self.frames.faults = Some(self.code.eq(frame, faulty));
    }

    /// Stands for the clock's statements, in a move that gets as far as them.
    pub fn run_clock(&mut self) {
        self.fault_if(self.frames.faults.expect("the parent's frame is known"));
        self.frames.advance(&mut self.code);
    }

    /// An array that begins at some word of the clock's frame, now or under `was`.
    pub fn in_frame(&self, word: usize, width: usize, len: usize) -> Region {
        let ClockFrames { before, now, is_ticking, .. } = self.frames;
        self.frames.was_read.set(true);
        let in_past = self.scope.in_past();
        let sharing = if is_ticking && !in_past { Sharing::Other } else { Sharing::Table };
        let array = Array { offset: 8 * word, width, len, sharing };
        Region { base: if in_past { before } else { now }, array }
    }
}
