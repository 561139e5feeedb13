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
const MAX_STRIDES: usize = 64;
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
    /// The first word of spots in which one begins, the word to which that leads, and the bits.
    from: usize,
    to: usize,
    bits: u32,
    /// Where they begin, from that word on.
    mask: Vec<u64>,
}

/// The steps of a class that lead equally many spots on.
struct Stride {
    class: usize,
    length: isize,
    /// The places at which they begin.
    places: Vec<u64>,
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
    strides: Vec<Stride>,
    /// For each class, the stride of its latest step, which is nearly always that of the next.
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
                let words = drift.words;
                drift.shifts.extend(scouting.strides.iter().flat_map(|it| it.shifts(words)));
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
        let (scouts, strides) = Default::default();
        let likely = [usize::MAX; MAX_CLASSES];
        let mut scouting = Self { layout, kind, scouts, first, entered, strides, likely };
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
    #[inline(never)]
    fn follow(&mut self, drift: &mut Drift, frames: &mut Frames) -> Option<()> {
        let (plan, bits, mut kept) = (&self.layout.plan.row, 64 * drift.words, 0);
        let ((row, fixed), mut scouts) = (frames.drafted(plan), std::mem::take(&mut self.scouts));
        // A step may change a piece's class only by changing a field.
        let class = |&(slot, _): &_| self.class(drift, slot, row, fixed);
        let classes: Vec<_> = scouts
            .iter()
            .take_while(|_| !plan.fields.is_empty())
            .map(class)
            .collect::<Option<_>>()?;
        let places: &mut [u32] = bytemuck::cast_slice_mut(&mut row[plan.places..]);
        let (first, entered) = (&self.first[..], &mut self.entered[..]);
        for nth in 0..scouts.len() {
            let (slot, from) = scouts[nth];
            let class = from >> bits.trailing_zeros();
            let to = bits * classes.get(nth).unwrap_or(&class) + places[slot] as usize;
            (!set(entered, to)).then_some(())?;
            let (length, likely) = (to as isize - from as isize, &mut self.likely[class]);
            if self.strides.get(*likely).is_none_or(|stride| stride.length != length) {
                *likely = Stride::find(&mut self.strides, class, length, bits / 64)?;
            }
            set(&mut self.strides[*likely].places, from & (bits - 1));
            let is_done = first[to / 64] >> (to % 64) & 1 == 1;
            places[slot] = select_unpredictable(is_done, Grid::GONE as u32, places[slot]);
            scouts[kept] = (slot, to);
            kept += usize::from(!is_done);
        }
        scouts.truncate(kept);
        self.scouts = scouts;
        Some(())
    }
}

impl Stride {
    /// The place of one among those that are known, which it joins if there is room.
    #[cold]
    fn find(known: &mut Vec<Self>, class: usize, length: isize, words: usize) -> Option<usize> {
        known.iter().position(|it| (it.class, it.length) == (class, length)).or_else(|| {
            known.push(Self { class, length, places: vec![0; words] });
            Some(known.len() - 1).filter(|&place| place < MAX_STRIDES)
        })
    }

    /// One for the steps that pass the end of a word once more than the others, and one for those.
    fn shifts(&self, words: usize) -> impl Iterator<Item = Shift> {
        let (by, bits) = (self.length.div_euclid(64), self.length.rem_euclid(64) as u32);
        let halves = [(by, u64::MAX >> bits), (by + 1, !(u64::MAX >> bits))];
        halves.into_iter().filter_map(move |(by, half)| {
            let has_any = |word: &u64| word & half != 0;
            let first = self.places.iter().position(has_any)?;
            let mask = &self.places[first..=self.places.iter().rposition(has_any)?];
            let (from, mask) = (self.class * words + first, mask.iter().map(|it| it & half));
            Some(Shift { from, to: from.wrapping_add_signed(by), bits, mask: mask.collect() })
        })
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
        for &Shift { from, to, bits, ref mask } in &self.shifts {
            for (word, (last, mask)) in next[to..].iter_mut().zip(last[from..].iter().zip(mask)) {
                *word |= (last & mask).rotate_left(bits);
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
