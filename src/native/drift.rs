//! The frames of a clock whose ghosts [drift](crate::analysis::Clock::drifter), as bitboards.
//!
//! The first frames are simulated piece by piece, and show where a piece of each class goes from
//! each place. Once no piece can come to a place that is new, the steps of one length are a mask, and
//! a frame follows from the last by a few shifts.

use std::ops::Range;

use smallvec::SmallVec;

use super::frames::Frames;
use crate::interpret::{PieceState, World};
use crate::ir::KindId;
use crate::layout::compact::{Constant, Layout};

const MAX_CLASSES: usize = 16;
const MAX_SHIFTS: usize = 128;

#[derive(Clone, Default)]
pub struct Drift {
    /// The words in a bitboard. A *spot* is a bit among one bitboard for each class.
    words: usize,
    /// A bitboard for each frame so far, of the places that have a ghost.
    pub boards: Vec<u64>,
    /// Pieces that are alike in all but their places, by what tells them from others, with one of them.
    classes: Vec<(SmallVec<[u64; 3]>, PieceState)>,
    /// The spots of the pieces in the first frame.
    first: Vec<usize>,
    /// The pieces that have taken only steps that were new, each with its spot. The others follow them.
    scouts: Vec<(usize, usize)>,
    /// The spots whose step is known, and those to which such a step leads.
    known: Vec<u64>,
    entered: Vec<u64>,
    shifts: Vec<Shift>,
    /// Whether the steps are too irregular, or can bring two like pieces together.
    is_hopeless: bool,
    /// The spots of frame 0, and then of each from the last that was simulated on.
    shifted: Vec<u64>,
    simulated: usize,
    /// The frame that is the same as frame 0. Steps that bring no pieces together can be undone, so
    /// that is the first to come again.
    period: Option<usize>,
}

/// The steps of a class that lead as many words on, and as many bits round within a word.
#[derive(Clone)]
struct Shift {
    /// The class, the words and the bits.
    key: (usize, isize, u32),
    /// Where they begin, and the words of that which have a bit.
    mask: Vec<u64>,
    span: Range<usize>,
}

/// Sets a bit, and tells whether it was set already.
fn set(bits: &mut [u64], index: usize) -> bool {
    let word = bits[index / 64];
    bits[index / 64] |= 1 << (index % 64);
    word >> (index % 64) & 1 == 1
}

impl Drift {
    pub fn begin(&mut self, words: usize) {
        let Self { mut boards, mut shifted, .. } = std::mem::take(self);
        boards.clear();
        shifted.clear();
        let [known, entered] = [(); 2].map(|()| vec![0; MAX_CLASSES * words]);
        *self = Self { words, boards, shifted, known, entered, ..Self::default() };
    }

    pub fn len(&self) -> usize {
        self.boards.len() / self.words
    }

    pub fn is_shifting(&self) -> bool {
        !self.shifted.is_empty()
    }

    pub fn words_held(&self) -> usize {
        self.boards.len() + self.shifted.len()
    }

    pub fn loops_after(&self, frame: usize) -> bool {
        self.period == Some(frame + 1)
    }

    /// Adds the next frame, which has been simulated.
    pub fn learn(&mut self, layout: &Layout, kind: KindId, frames: &Frames) {
        let (frame, first) = (self.len(), layout.plan.pools[kind.0].first);
        let slots = first..first + layout.constant(&Constant::Count(kind)) as usize;
        let (row, places) = frames.row(&layout.plan.row, frame);
        self.boards.resize((frame + 1) * self.words, 0);
        let board = &mut self.boards[frame * self.words..];
        places[slots.clone()].iter().for_each(|&place| _ = set(board, place as usize));
        self.is_hopeless |= frames.cycle.is_some();
        if self.is_hopeless {
            return;
        }
        let class = |drift: &mut Self, nth: usize| {
            let fields = layout.plan.row.fields.iter().map(|&(_, at)| row[at + first + nth]);
            let model = || layout.piece_in_row(kind, nth, row);
            drift.class(fields.chain([frames.classes[first + nth]]).collect(), model)
        };
        let (bits, keeps_class) = (64 * self.words, frame > 0 && layout.plan.row.fields.is_empty());
        let spot = |drift: &mut Self, nth: usize| {
            let base =
                if keeps_class { drift.first[nth] & !(bits - 1) } else { class(drift, nth) * bits };
            base + places[first + nth] as usize
        };
        let mut scouts = std::mem::take(&mut self.scouts);
        scouts.retain_mut(|(nth, from)| {
            let is_new = !set(&mut self.known, *from);
            if is_new {
                let to = spot(self, *nth);
                self.note_step(std::mem::replace(from, to), to);
            }
            is_new
        });
        if frame == 0 {
            self.first = (0..slots.len()).map(|nth| spot(self, nth)).collect();
            scouts.extend(self.first.iter().copied().enumerate());
        }
        let is_known = |(_, spot): &(usize, usize)| self.known[spot / 64] >> (spot % 64) & 1 == 1;
        if !self.is_hopeless && scouts.iter().all(is_known) {
            let last: Vec<_> = (0..slots.len()).map(|nth| spot(self, nth)).collect();
            self.begin_shifting(frame, &last);
        }
        self.scouts = scouts;
    }

    #[inline(never)]
    fn class(
        &mut self,
        key: SmallVec<[u64; 3]>,
        model: impl FnOnce() -> Option<PieceState>,
    ) -> usize {
        if let Some(class) = self.classes.iter().position(|(other, _)| *other == key) {
            return class;
        }
        let new = (self.classes.len() < MAX_CLASSES).then(model).flatten();
        self.is_hopeless |= new.is_none();
        self.classes.extend(new.map(|model| (key, model)));
        self.classes.len().saturating_sub(1)
    }

    fn note_step(&mut self, from: usize, to: usize) {
        let (class, word) =
            ((from / 64) >> self.words.trailing_zeros(), (from / 64) & (self.words - 1));
        let key =
            (class, (to / 64) as isize - (from / 64) as isize, to.wrapping_sub(from) as u32 % 64);
        let place = self.shifts.iter().position(|shift| shift.key == key);
        let place = place.unwrap_or(self.shifts.len());
        self.is_hopeless |= set(&mut self.entered, to) || place == MAX_SHIFTS;
        if place == self.shifts.len() && !self.is_hopeless {
            self.shifts.push(Shift { key, mask: vec![0; self.words], span: word..word });
        }
        if let Some(Shift { mask, span, .. }) = self.shifts.get_mut(place) {
            mask[word] |= 1 << (from % 64);
            *span = span.start.min(word)..span.end.max(word + 1);
        }
    }

    fn begin_shifting(&mut self, frame: usize, spots: &[usize]) {
        let len = self.classes.len() * self.words;
        self.simulated = frame;
        self.shifted.resize(2 * len, 0);
        let (first, last) = self.shifted.split_at_mut(len);
        self.is_hopeless = self.first.iter().any(|&spot| set(first, spot));
        spots.iter().for_each(|&spot| _ = set(last, spot));
        if self.is_hopeless {
            self.shifted.clear();
        }
    }

    /// Adds the next frame, by shifts.
    pub fn shift(&mut self) {
        let (words, len, end) = (self.words, self.classes.len() * self.words, self.shifted.len());
        self.shifted.resize(end + len, 0);
        let (earlier, next) = self.shifted.split_at_mut(end);
        for &Shift { key: (class, by, bits), ref mask, ref span } in &self.shifts {
            let first = class * words + span.start;
            let moved = earlier[end - len + first..].iter().zip(&mask[span.clone()]);
            for (word, (from, mask)) in next[first.wrapping_add_signed(by)..].iter_mut().zip(moved)
            {
                *word |= (from & mask).rotate_left(bits);
            }
        }
        let frame = self.boards.len() / words;
        self.boards.extend_from_slice(&next[..words]);
        for class in next[words..].chunks(words) {
            self.boards[frame * words..].iter_mut().zip(class).for_each(|(all, more)| *all |= more);
        }
        if next == &earlier[..len] {
            self.period = Some(frame);
        }
    }

    /// Puts the ghosts of a frame that was not simulated in place of a world's.
    pub fn fill(&self, layout: &Layout, frame: usize, world: &mut World) {
        let len = self.classes.len() * self.words;
        let spots = &self.shifted[(frame + 1 - self.simulated) * len..][..len];
        world.pieces.retain(|piece| piece.kind != self.classes[0].1.kind);
        for ((_, model), board) in self.classes.iter().zip(spots.chunks(self.words)) {
            let at = |place| PieceState { at: Some(layout.plan.grid.cell(place)), ..model.clone() };
            world.pieces.extend(super::sweep::places(board).map(at));
        }
        world.tidy(layout.game.prepared);
    }
}
