//! Steps, slides and the reactions that they set off.

use smallvec::SmallVec;

use super::fault::{FaultKind, MAX_NESTING};
use super::list::List;
use super::place::CellSet;
use super::{Abort, Machine, PieceState, Value};
use crate::diagnostic::Span;
use crate::ir::{Push, Reaction, Scalar, Trigger};

/// Which pieces in the way move along with the one that steps.
#[derive(Clone, Copy)]
pub(super) enum Along<'a> {
    Nobody,
    Pushed(&'a Push),
    /// The members of the innermost slide that are not stopped.
    Carried,
}

impl<'a> From<Option<&'a Push>> for Along<'a> {
    fn from(push: Option<&'a Push>) -> Self {
        push.map_or(Self::Nobody, Self::Pushed)
    }
}

/// A piece that a step has moved, with the cells that it uncovered and those that it newly covers.
struct Moved {
    piece: usize,
    left: SmallVec<[Scalar; 1]>,
    entered: SmallVec<[Scalar; 1]>,
}

impl Machine<'_> {
    /// Whether a cell is on the board and its tile is not solid.
    pub(super) fn is_open(&self, cell: Scalar) -> bool {
        let index = self.game.stage.geometry.index(cell);
        index.is_some_and(|index| !self.game.rules.tiles[self.world().tiles[index].tile().0].solid)
    }

    /// The piece other than a ghost that covers a cell.
    pub(super) fn blocker(&self, cell: Scalar) -> Option<usize> {
        if !self.in_past {
            return self.now.blocker(cell);
        }
        self.before
            .pieces
            .iter()
            .position(|piece| piece.covers(cell, self.game.stage) && !self.is_ghost(piece))
    }

    fn is_ghost(&self, piece: &PieceState) -> bool {
        self.game.stage.kinds[piece.kind.0].ghost
    }

    /// Where a step from a cell lands, unless the board itself stops it.
    fn landing(&self, from: Scalar, by: Scalar) -> Option<Scalar> {
        let stage = self.game.stage;
        stage.geometry.step(from, by).filter(|&to| self.is_open(to) && !stage.has_wall(from, by))
    }

    /// Whether another piece keeps this one off a cell.
    fn is_taken(&self, cell: Scalar, piece: usize) -> bool {
        !self.is_ghost(&self.world().pieces[piece])
            && self.blocker(cell).is_some_and(|other| other != piece)
    }

    /// How many steps fit in a row, up to `most`.
    pub(super) fn room(&self, piece: usize, by: Scalar, most: usize) -> usize {
        if self.game.stage.geometry.is_idle(by) {
            return 0;
        }
        let next = |&from: &Scalar| self.landing(from, by).filter(|&to| !self.is_taken(to, piece));
        let room = |cell| {
            std::iter::successors(Some(cell), next)
                .skip(1)
                .take_while(|&to| to != cell)
                .take(most)
                .count()
        };
        self.world().pieces[piece].cells(self.game.stage).map(room).min().unwrap_or(0)
    }

    /// How far along a vector a piece's furthest cell lies.
    pub(super) fn reach(&self, piece: usize, along: Scalar) -> i128 {
        self.now.world().pieces[piece]
            .cells(self.game.stage)
            .map(|cell| self.game.stage.geometry.along(cell, along))
            .max()
            .unwrap_or(0)
    }

    pub(super) fn put(&mut self, index: usize, at: Scalar, span: Span) -> Result<(), Abort> {
        let (stage, piece) = (self.game.stage, &self.now.world().pieces[index]);
        let fits = |&offset| {
            stage
                .geometry
                .step(at, offset)
                .is_some_and(|cell| self.is_open(cell) && !self.is_taken(cell, index))
        };
        let (kind, most) = (&self.game.rules.kinds[piece.kind.0], stage.kinds[piece.kind.0].most);
        let has_room = kind.placeless
            || stage.geometry.contains(at) && stage.shape(piece.shape).iter().all(fits);
        if !has_room {
            return Err(Abort::Fail(span));
        }
        if piece.at.is_none()
            && !kind.single
            && self.now.world().pieces.len() > most
            && self.pieces_where(&[piece.kind], |other| other.at.is_some()).len() >= most
        {
            let declared = kind.up_to.as_ref().map_or(kind.span, |up_to| up_to.span);
            return Err(FaultKind::PastUpTo { kind: kind.name.clone(), most, declared }.at(span));
        }
        self.now.place(index, Some(at));
        self.spend_on_pieces()
    }

    /// `pieces` has no repeats.
    pub(super) fn step(
        &mut self,
        pieces: &[usize],
        by: Scalar,
        along: Along,
        span: Span,
    ) -> Result<(), Abort> {
        self.count_step(span)?;
        let movers = self.movers(pieces, by, along).ok_or(Abort::Fail(span))?;
        self.spend(movers.len())?;
        for moved in self.shift(movers, by) {
            let kind = self.now.world().pieces[moved.piece].kind;
            for (trigger, cells) in
                [(Trigger::Leaves, &moved.left), (Trigger::Enters, &moved.entered)]
            {
                for reaction in &self.game.rules.reactions {
                    if reaction.trigger == trigger && reaction.kinds.contains(&kind) {
                        self.in_new_frame(reaction, |machine| {
                            machine.react(reaction, moved.piece, cells, by)
                        })?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The pieces that a step moves, or none if it is blocked.
    #[inline(never)]
    fn movers(&self, first: &[usize], by: Scalar, along: Along) -> Option<SmallVec<[usize; 8]>> {
        let (stage, pieces) = (self.game.stage, &self.now.world().pieces);
        if first.iter().any(|&piece| pieces[piece].at.is_none()) || stage.geometry.is_idle(by) {
            return None;
        }
        let mut movers = SmallVec::<[usize; 8]>::from_slice(first);
        let mut in_the_way: SmallVec<[usize; 8]> = SmallVec::new();
        let mut next = 0;
        while let Some(&mover) = movers.get(next) {
            for cell in pieces[mover].cells(stage) {
                let to = self.landing(cell, by)?;
                let blocker = if self.is_ghost(&pieces[mover]) { None } else { self.blocker(to) };
                in_the_way.extend(blocker);
                let joiners = match along {
                    Along::Pushed(push) if push.chain || next < first.len() => {
                        self.pieces_where(&push.kinds, |other| other.covers(to, stage))
                    }
                    Along::Carried => {
                        blocker.into_iter().filter(|&other| self.is_sliding(other)).collect()
                    }
                    _ => SmallVec::new(),
                };
                for joiner in joiners {
                    if !movers.contains(&joiner) {
                        movers.push(joiner);
                    }
                }
            }
            next += 1;
        }
        in_the_way.iter().all(|other| movers.contains(other)).then_some(movers)
    }

    /// Moves pieces, and lists them in the order in which they react.
    #[inline(never)]
    fn shift(&mut self, movers: SmallVec<[usize; 8]>, by: Scalar) -> Vec<Moved> {
        let stage = self.game.stage;
        let mut moved = Vec::new();
        let order = self.in_order(movers);
        for piece in order.iter().map(|piece| piece.0 as usize) {
            let old = self.now.world().pieces[piece].clone();
            self.now.place(piece, old.at.and_then(|at| stage.geometry.step(at, by)));
            let new = &self.now.world().pieces[piece];
            if !self.game.rules.reactions.is_empty() {
                let left = old.cells(stage).filter(|&cell| !new.covers(cell, stage)).collect();
                let entered = new.cells(stage).filter(|&cell| !old.covers(cell, stage)).collect();
                moved.push(Moved { piece, left, entered });
            }
        }
        moved.sort_by_key(|moved| -self.reach(moved.piece, by));
        moved
    }

    fn in_new_frame(
        &mut self,
        reaction: &Reaction,
        work: impl FnOnce(&mut Self) -> Result<(), Abort>,
    ) -> Result<(), Abort> {
        if self.work.reactions_deep >= MAX_NESTING {
            return Err(FaultKind::NestedTooDeep.at(reaction.span));
        }
        let outer = std::mem::replace(&mut self.frame, self.locals.len());
        self.work.reactions_deep += 1;
        let result = work(self);
        self.work.reactions_deep -= 1;
        self.locals.truncate(self.frame);
        self.frame = outer;
        result
    }

    fn react(
        &mut self,
        reaction: &Reaction,
        piece: usize,
        cells: &[Scalar],
        by: Scalar,
    ) -> Result<(), Abort> {
        let applies = |machine: &Self, cell| {
            reaction.trigger == Trigger::Leaves
                || machine.now.world().pieces[piece].covers(cell, machine.game.stage)
        };
        if !cells.iter().any(|&cell| applies(self, cell)) {
            return Ok(());
        }
        self.bind(Reaction::PIECE, Value::One((piece as i64).into()));
        for cell in self.cells_on_list(reaction, piece, cells)? {
            if applies(self, cell) {
                self.bind(Reaction::HERE, Value::One(cell));
                self.bind(Reaction::HEADING, Value::One(by));
                self.block(&reaction.body)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn cells_on_list(
        &mut self,
        reaction: &Reaction,
        piece: usize,
        cells: &[Scalar],
    ) -> Result<SmallVec<[Scalar; 1]>, Abort> {
        let mut place = self.place(&reaction.place)?;
        match &mut place {
            CellSet::Pieces(pieces) => pieces.retain(|other| *other != piece),
            CellSet::Kinds(_, except) => *except = Some(piece),
            CellSet::Tiles(_) | CellSet::Cells(_) => {}
        }
        Ok(cells.iter().copied().filter(|&cell| self.is_on(cell, &place)).collect())
    }

    pub(super) fn slide(&mut self, members: &List, by: Scalar, span: Span) -> Result<(), Abort> {
        self.now.slides.push(members.iter().map(|piece| (piece.0 as usize, false)).collect());
        let result = self.slide_to_rest(members, by, span);
        self.now.slides.pop();
        result
    }

    fn slide_to_rest(&mut self, members: &List, by: Scalar, span: Span) -> Result<(), Abort> {
        loop {
            let mut order: Vec<_> = members.iter().map(|piece| piece.0 as usize).collect();
            order.retain(|&piece| self.now.world().pieces[piece].at.is_some());
            order.sort_by_key(|&piece| -self.reach(piece, by));
            let mut any_moved = false;
            for piece in order {
                while self.is_sliding(piece)
                    && self.attempt(|machine| machine.step(&[piece], by, Along::Carried, span))?
                {
                    any_moved = true;
                }
            }
            if !any_moved {
                return Ok(());
            }
        }
    }

    /// Whether a piece is in the innermost slide, and not stopped.
    fn is_sliding(&self, piece: usize) -> bool {
        self.now.slides.last().and_then(|members| members.get(&piece)) == Some(&false)
    }
}
