//! Reads and writes the state. A parent is [unpacked](unpack) once, into [`registers`] and scratch
//! arrays. Each move changes those in place, [packs](pack) the result and is [undone](undo).

mod clock;
mod covers;
mod domains;
mod fields;
mod forwarding;
mod pack;
mod pieces;
mod registers;
mod tiles;
mod undo;
mod unpack;

pub use clock::ClockFrames;
pub use covers::Occupant;
pub use forwarding::Forwarding;
pub use registers::{Registers, StateReg};

use super::Lower;
use crate::ir::KindId;
use crate::layout::compact::Pool;

impl<'a> Lower<'a> {
    fn kinds(&self) -> impl Iterator<Item = KindId> + use<> {
        (0..self.rules.kinds.len()).map(KindId)
    }

    pub fn pool(&self, kind: KindId) -> &'a Pool {
        &self.plan.pools[kind.0]
    }
}
