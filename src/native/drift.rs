//! The frames of a clock whose ghosts [drift](crate::analysis::Clock::drifter), as bitboards.
//!
//! Machine code moves the pieces of the first frame on, each until it comes to where one like it
//! began. That shows where a piece of each class goes from each place that it can have. The steps of
//! one length are then a mask, and a frame follows from the last by a few shifts.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::frames::Frames;
use super::runtime::Status;
use super::{Compiled, Workspace};
use crate::geometry::Grid;
use crate::interpret::{PieceState, World};
use crate::ir::KindId;
use crate::layout::compact::{Constant, Layout};
use crate::search::Reason;

const MAX_CLASSES: usize = 16;
const MAX_SHIFTS: usize = 128;
/// Learning is given up if a piece takes more steps than this for each row and column.
const STEPS_PER_LINE: usize = 4;

#[derive(Clone, Default)]
pub struct Drift {
    /// The words in a bitboard. A *spot* is a bit among one bitboard for each class.
    words: usize,
    /// A bitboard for each frame so far, of the places that have a ghost.
    pub boards: Vec<u64>,
    /// Pieces that are alike in all but their places, by what tells them from others, with one of them.
    classes: Vec<(Vec<u64>, PieceState)>,
    shifts: Vec<Shift>,
    /// The spots of frame 0. It is empty if the steps are too irregular or too many, can bring two
    /// like pieces together, or can fault. Each frame is then simulated.
    first: Vec<u64>,
    /// The spots of the last frame with an even number, and of the last with an odd one.
    latest: [Vec<u64>; 2],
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

/// The slots of a kind's pieces.
fn slots(layout: &Layout, kind: KindId) -> Range<usize> {
    let first = layout.plan.pools[kind.0].first;
    first..first + layout.constant(&Constant::Count(kind)) as usize
}

/// The pieces that are finding out the steps.
struct Scouting<'a> {
    layout: &'a Layout<'a>,
    kind: KindId,
    /// The slot and the spot of each that is still on the board.
    scouts: Vec<(usize, usize)>,
    /// The spots at which they began, and those to which a step leads.
    first: Vec<u64>,
    entered: Vec<u64>,
    /// For each class, the shift of its latest step, which is nearly always that of the next.
    likely: [usize; MAX_CLASSES],
}

impl Compiled<'_> {
    /// Makes the bitboard of the first frame, and finds the shifts if there are any.
    pub(super) fn learn_drift(&mut self, kind: KindId) -> Result<(), Reason> {
        let (layout, plan) = (self.layout, &self.layout.plan.row);
        self.reach(0)?;
        let Workspace { frames, drift, .. } = &mut *self.workspace;
        drift.begin(layout.plan.grid.words());
        drift.add_simulated(layout, kind, frames);
        let scouting = Scouting::new(layout, kind, drift, frames);
        let Some(mut scouting) = scouting.filter(|_| frames.faulty.is_none()) else {
            return Ok(());
        };
        let (last, board) = (frames.draft(plan), &layout.game.stage.geometry);
        for _ in 0..STEPS_PER_LINE * (board.rows + board.cols) {
            let Workspace { frames, drift, .. } = &mut *self.workspace;
            if scouting.follow(drift, frames).is_none() {
                break;
            }
            if scouting.scouts.is_empty() {
                drift.first.extend(&scouting.first[..drift.classes.len() * drift.words]);
                drift.latest.iter_mut().for_each(|spots| spots.clone_from(&drift.first));
                break;
            }
            self.watch.check()?;
            // The draft moves on in place, which is right because a drift does not read `was`.
            if self.tick(last)? != Status::Done {
                break;
            }
        }
        Ok(())
    }
}

impl<'a> Scouting<'a> {
    fn new(layout: &'a Layout, kind: KindId, drift: &mut Drift, frames: &Frames) -> Option<Self> {
        let [first, entered] = [(); 2].map(|()| vec![0; MAX_CLASSES * drift.words]);
        let (scouts, likely) = Default::default();
        let mut scouting = Self { layout, kind, scouts, first, entered, likely };
        let (row, places) = frames.row(&layout.plan.row, 0);
        for slot in slots(layout, kind) {
            let class = scouting.class(drift, slot, row, &frames.classes)?;
            let spot = 64 * drift.words * class + places[slot] as usize;
            (!set(&mut scouting.first, spot)).then_some(())?;
            scouting.scouts.push((slot, spot));
        }
        Some(scouting)
    }

    fn class(&self, drift: &mut Drift, slot: usize, row: &[u64], fixed: &[u64]) -> Option<usize> {
        let fields = self.layout.plan.row.fields.iter().map(|&(_, at)| row[at + slot]);
        let key = [fixed[slot]].into_iter().chain(fields);
        let is_alike = |(other, _): &(Vec<u64>, _)| key.clone().eq(other.iter().copied());
        drift.classes.iter().position(is_alike).or_else(|| {
            let nth = slot - self.layout.plan.pools[self.kind.0].first;
            drift.classes.push((key.collect(), self.layout.piece_in_row(self.kind, nth, row)?));
            Some(drift.classes.len() - 1).filter(|&class| class < MAX_CLASSES)
        })
    }

    /// Notes the step that each scout has taken in the drafted row, unless shifts cannot say it.
    fn follow(&mut self, drift: &mut Drift, frames: &mut Frames) -> Option<()> {
        let (plan, bits, mut kept) = (&self.layout.plan.row, 64 * drift.words, 0);
        let (row, fixed) = frames.drafted(plan);
        for nth in 0..self.scouts.len() {
            let (slot, from) = self.scouts[nth];
            let base = match plan.fields.is_empty() {
                true => from & !(bits - 1),
                false => bits * self.class(drift, slot, row, fixed)?,
            };
            let place = &mut bytemuck::cast_slice_mut::<_, u32>(row)[2 * plan.places + slot];
            let to = base + *place as usize;
            (!set(&mut self.entered, to)).then_some(())?;
            self.note_step(drift, from, to)?;
            let is_done = self.first[to / 64] >> (to % 64) & 1 == 1;
            *place = select_unpredictable(is_done, Grid::GONE as u32, *place);
            self.scouts[kept] = (slot, to);
            kept += usize::from(!is_done);
        }
        self.scouts.truncate(kept);
        Some(())
    }

    #[inline(always)]
    fn note_step(&mut self, drift: &mut Drift, from: usize, to: usize) -> Option<()> {
        let Drift { words, shifts, .. } = drift;
        let (class, word) = ((from / 64) >> words.trailing_zeros(), (from / 64) & (*words - 1));
        let key =
            (class, (to / 64) as isize - (from / 64) as isize, to.wrapping_sub(from) as u32 % 64);
        let likely = &mut self.likely[class];
        if shifts.get(*likely).is_none_or(|shift| shift.key != key) {
            *likely = shifts.iter().position(|shift| shift.key == key).unwrap_or(shifts.len());
            if *likely == shifts.len() && shifts.len() < MAX_SHIFTS {
                shifts.push(Shift { key, mask: vec![0; *words], span: word..word });
            }
        }
        let Shift { mask, span, .. } = shifts.get_mut(*likely)?;
        mask[word] |= 1 << (from % 64);
        *span = span.start.min(word)..span.end.max(word + 1);
        Some(())
    }
}

impl Drift {
    fn begin(&mut self, words: usize) {
        (self.words, self.period) = (words, None);
        self.boards.clear();
        self.classes.clear();
        self.shifts.clear();
        self.first.clear();
    }

    pub fn len(&self) -> usize {
        self.boards.len() / self.words
    }

    pub fn is_shifting(&self) -> bool {
        !self.first.is_empty()
    }

    /// Whether the pieces before and after a frame's turn can still be told.
    pub fn remembers(&self, frame: usize) -> bool {
        !self.is_shifting() || frame + 2 == self.len()
    }

    pub fn loops_after(&self, frame: usize) -> bool {
        self.period == Some(frame + 1)
    }

    /// Adds the next frame, which has been simulated.
    pub fn add_simulated(&mut self, layout: &Layout, kind: KindId, frames: &Frames) {
        let (frame, first) = (self.len(), self.boards.len());
        self.boards.resize(first + self.words, 0);
        let (places, board) = (frames.row(&layout.plan.row, frame).1, &mut self.boards[first..]);
        places[slots(layout, kind)].iter().for_each(|&place| _ = set(board, place as usize));
    }

    /// Adds the next frame, by shifts.
    pub fn shift(&mut self) {
        let (words, frame, [even, odd]) = (self.words, self.len(), &mut self.latest);
        let (last, next) = if frame % 2 == 0 { (odd, even) } else { (even, odd) };
        next.fill(0);
        for &Shift { key: (class, by, bits), ref mask, ref span } in &self.shifts {
            let first = class * words + span.start;
            let moved = last[first..].iter().zip(&mask[span.clone()]);
            for (word, (from, mask)) in next[first.wrapping_add_signed(by)..].iter_mut().zip(moved)
            {
                *word |= (from & mask).rotate_left(bits);
            }
        }
        self.boards.extend_from_slice(&next[..words]);
        for class in next[words..].chunks(words) {
            self.boards[frame * words..].iter_mut().zip(class).for_each(|(all, more)| *all |= more);
        }
        if *next == self.first {
            self.period = Some(frame);
        }
    }

    /// Puts the ghosts of one of the last two frames in place of a world's.
    pub fn fill(&self, layout: &Layout, frame: usize, world: &mut World) {
        let spots = &self.latest[frame % 2];
        world.pieces.retain(|piece| piece.kind != self.classes[0].1.kind);
        for ((_, model), board) in self.classes.iter().zip(spots.chunks(self.words)) {
            let at = |place| PieceState { at: Some(layout.plan.grid.cell(place)), ..model.clone() };
            world.pieces.extend(super::sweep::places(board).map(at));
        }
        world.tidy(layout.game.prepared);
    }
}
