//! The changes that a move has made so far, any tail of which can be undone.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Ground, PieceState, Stage, World};
use crate::ir::Scalar;
use crate::search::Reason;

/// With more pieces than this, those that block are found by their cell, not by a scan.
const SCANNED_PIECES: usize = 48;

enum Change {
    Place { piece: usize, was: Option<Scalar> },
    Field { piece: usize, field: usize, was: u64 },
    Var { entry: usize, was: u64 },
    Tile { cell: usize, was: Ground },
    Altered { piece: usize, was: Box<PieceState> },
    Added,
    Stopped { slide: usize, piece: usize },
}

/// A point that a failure goes back to.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    changes: usize,
    charged: i64,
}

/// The members of a slide that is under way, each with whether it was stopped.
pub type Slide = HashMap<usize, bool>;

pub struct Journal<'a> {
    stage: &'a Stage,
    world: Cow<'a, World>,
    changes: Vec<Change>,
    blockers: Option<HashMap<Scalar, usize>>,
    pub charged: i64,
    /// The innermost is last.
    pub slides: Vec<Slide>,
}

impl<'a> Journal<'a> {
    pub fn new(stage: &'a Stage, world: &'a World) -> Self {
        Self {
            stage,
            world: Cow::Borrowed(world),
            changes: Vec::new(),
            blockers: index_blockers(stage, world),
            charged: 0,
            slides: Vec::new(),
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// The memory of the changes and of two copies of `before`: this one, and the move's result.
    pub fn bytes(&self, before: &World) -> u64 {
        let blockers = self.blockers.as_ref().map_or(0, HashMap::capacity);
        (size_of_val(self.changes.as_slice()) + blockers * size_of::<(Scalar, usize)>()) as u64
            + self.world.bytes_beside(before)
            + self.world.bytes_beside(&self.world)
    }

    /// Grows a long journal before it is full, since a failure to do so later would abort.
    pub fn reserve(&mut self) -> Result<(), Reason> {
        self.changes.try_reserve(self.changes.len() / 16).map_err(|_| Reason::Memory)
    }

    /// How many tiles must be copied before one can be set.
    pub fn shared_tiles(&self, before: &World) -> usize {
        if Arc::ptr_eq(&self.world.tiles, &before.tiles) { before.tiles.len() } else { 0 }
    }

    /// The piece other than a ghost that covers a cell.
    pub fn blocker(&self, cell: Scalar) -> Option<usize> {
        match &self.blockers {
            Some(blockers) => blockers.get(&cell).copied(),
            None => (self.world.pieces.iter()).position(|piece| {
                piece.covers(cell, self.stage) && !self.stage.kinds[piece.kind.0].ghost
            }),
        }
    }

    pub fn place(&mut self, piece: usize, at: Option<Scalar>) {
        let was = self.relocate(piece, at);
        self.changes.push(Change::Place { piece, was });
    }

    /// Adds a piece that is not yet on the board, and gives its index.
    pub fn add(&mut self, piece: PieceState) -> usize {
        self.world.to_mut().pieces.push(piece);
        self.changes.push(Change::Added);
        if self.blockers.is_none() {
            self.blockers = index_blockers(self.stage, &self.world);
        }
        self.world.pieces.len() - 1
    }

    /// Changes a piece's value or, while it is removed, its shape.
    pub fn alter(&mut self, piece: usize, new: PieceState) {
        let was = Box::new(std::mem::replace(&mut self.world.to_mut().pieces[piece], new));
        self.changes.push(Change::Altered { piece, was });
    }

    pub fn set_field(&mut self, piece: usize, field: usize, place: u64) {
        let was = std::mem::replace(&mut self.world.to_mut().pieces[piece].fields[field], place);
        self.changes.push(Change::Field { piece, field, was });
    }

    pub fn set_var(&mut self, entry: usize, place: u64) {
        let was = std::mem::replace(&mut self.world.to_mut().vars[entry], place);
        self.changes.push(Change::Var { entry, was });
    }

    pub fn set_tile(&mut self, cell: usize, ground: Ground) {
        let was =
            std::mem::replace(&mut Arc::make_mut(&mut self.world.to_mut().tiles)[cell], ground);
        self.changes.push(Change::Tile { cell, was });
    }

    /// Stops a piece in the innermost slide that it is in.
    pub fn stop(&mut self, piece: usize) {
        if let Some(slide) = self.slides.iter().rposition(|members| members.contains_key(&piece))
            && self.slides[slide].insert(piece, true) == Some(false)
        {
            self.changes.push(Change::Stopped { slide, piece });
        }
    }

    /// Each place that a piece has been given, from the last to the first.
    pub fn placings(&self) -> impl Iterator<Item = (usize, Scalar)> {
        let mut places: Vec<_> = self.world.pieces.iter().map(|piece| piece.at).collect();
        self.changes.iter().rev().filter_map(move |change| match *change {
            Change::Place { piece, was } => {
                Some((piece, std::mem::replace(&mut places[piece], was)?))
            }
            _ => None,
        })
    }

    pub fn mark(&self) -> Mark {
        Mark { changes: self.changes.len(), charged: self.charged }
    }

    pub fn undo(&mut self, mark: Mark) {
        self.charged = mark.charged;
        while self.changes.len() > mark.changes
            && let Some(change) = self.changes.pop()
        {
            let world = self.world.to_mut();
            match change {
                Change::Place { piece, was } => _ = self.relocate(piece, was),
                Change::Field { piece, field, was } => world.pieces[piece].fields[field] = was,
                Change::Var { entry, was } => world.vars[entry] = was,
                Change::Tile { cell, was } => Arc::make_mut(&mut world.tiles)[cell] = was,
                Change::Altered { piece, was } => world.pieces[piece] = *was,
                Change::Added => _ = world.pieces.pop(),
                // A slide that began after the mark is over by now.
                Change::Stopped { slide, piece } => {
                    _ = self.slides.get_mut(slide).map(|members| members.insert(piece, false))
                }
            }
        }
    }

    fn relocate(&mut self, index: usize, at: Option<Scalar>) -> Option<Scalar> {
        let piece = &mut self.world.to_mut().pieces[index];
        let left = piece.cells(self.stage);
        let was = std::mem::replace(&mut piece.at, at);
        if let Some(blockers) =
            self.blockers.as_mut().filter(|_| !self.stage.kinds[piece.kind.0].ghost)
        {
            // Pieces that move together are placed one by one, so another may have taken a cell.
            for cell in left {
                if blockers.get(&cell) == Some(&index) {
                    blockers.remove(&cell);
                }
            }
            blockers.extend(piece.cells(self.stage).map(|cell| (cell, index)));
        }
        was
    }
}

/// The piece that blocks at each cell, if there are too many pieces to scan.
#[inline]
fn index_blockers(stage: &Stage, world: &World) -> Option<HashMap<Scalar, usize>> {
    let solid =
        world.pieces.iter().enumerate().filter(|(_, piece)| !stage.kinds[piece.kind.0].ghost);
    let covered =
        solid.flat_map(|(index, piece)| piece.cells(stage).map(move |cell| (cell, index)));
    (world.pieces.len() > SCANNED_PIECES).then(|| covered.collect())
}
