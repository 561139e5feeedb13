//! Steps, slides and reactions. A forgotten piece may block any step, and may be pushed by one.

use smallvec::{SmallVec, smallvec};

use super::value::{List, Piece, Value};
use super::{Done, Failure, NODE_WORK, Path, Paths, Projector};
use crate::guide::pattern::Sort;
use crate::ir::{KindId, Push, Reaction, Scalar, Trigger};

/// Reactions that nest deeper than this are given up.
const MAX_NESTING: usize = 256;
/// So is a step that may or may not take more kept pieces along than this.
const MAX_IN_DOUBT: usize = 8;

/// Which pieces in the way move along with the one that steps.
#[derive(Clone, Copy)]
pub enum Along<'a> {
    Nobody,
    Pushed(&'a Push),
    /// The members of the slide, which are of these kinds.
    Carried(&'a [KindId]),
}

/// The slide that is under way.
#[derive(Clone, Copy)]
pub struct Slide {
    /// A bit for each kept piece.
    members: u32,
    has_others: bool,
}

/// Kept pieces, as their indexes.
type Movers = SmallVec<[usize; 8]>;

impl Projector<'_> {
    /// Which kept piece a value of these kinds is, or none if it is a forgotten one.
    pub(super) fn kept(&self, piece: &Value, kinds: &[KindId]) -> Done<Option<usize>> {
        match piece {
            Value::Piece(Piece::Kept(kept)) => Ok(Some(*kept)),
            Value::Other => Ok(None),
            Value::Unknown if self.known_pieces(kinds).is_empty() => Ok(None),
            _ => Err(Failure::Unprojectable),
        }
    }

    /// Where a step from a cell lands, unless the edge or a thin wall stops it.
    fn landing(&self, from: Scalar, by: Scalar) -> Option<Scalar> {
        let stage = self.model.game.stage;
        stage.geometry.step(from, by).filter(|_| !stage.has_wall(from, by))
    }

    /// The fewest and the most steps that may fit in a row, up to `most`.
    pub(super) fn room(
        &mut self,
        piece: Piece,
        by: Scalar,
        most: i64,
        path: &Path,
    ) -> Done<(i64, i64)> {
        let state = self.state(piece, path);
        let (mut low, mut high) = (most, most);
        if self.model.game.stage.geometry.is_idle(by) || state.at.is_none() {
            return Ok((0, 0));
        }
        for first in state.cells(self.model.game.stage) {
            let (mut cell, mut steps) = (first, 0);
            while steps < high {
                self.spend_on(4)?;
                let to = self.landing(cell, by).filter(|&to| to != first);
                let fits =
                    to.map_or(Ok(Some(false)), |to| self.has_room_for(to, Some(piece), path))?;
                low = if fits == Some(true) { low } else { low.min(steps) };
                high = if fits == Some(false) { steps } else { high };
                (cell, steps) = (to.unwrap_or(cell), steps + 1);
            }
        }
        Ok((low, high))
    }

    /// How far along a vector a piece's furthest cell lies.
    pub(super) fn reach(&mut self, piece: Piece, along: Scalar, path: &Path) -> i128 {
        let stage = self.model.game.stage;
        self.state(piece, path)
            .cells(stage)
            .map(|cell| stage.geometry.along(cell, along))
            .max()
            .unwrap_or(0)
    }

    pub(super) fn put(&mut self, kept: usize, at: Option<Scalar>, path: Path) -> Done<Paths> {
        let stage = self.model.game.stage;
        if self.model.game.rules.kinds[self.pieces[kept].1.kind.0].placeless {
            return Err(Failure::Unprojectable);
        }
        let places = at.map_or_else(|| stage.geometry.cells().collect(), |at| vec![at]);
        self.may_fail |= at.is_none();
        let mut paths = Paths::new();
        for at in places {
            let is_blocked =
                self.any_of(stage.shape(self.pieces[kept].1.shape), |this, &offset| {
                    let Some(cell) =
                        stage.geometry.step(at, offset).filter(|_| stage.geometry.contains(at))
                    else {
                        return Ok(Some(true));
                    };
                    Ok(this.has_room_for(cell, Some(Piece::Kept(kept)), &path)?.map(|fits| !fits))
                })?;
            self.may_fail |= is_blocked != Some(false);
            if is_blocked != Some(true) {
                let mut path = path.clone();
                self.meter.spend(2 * NODE_WORK)?;
                self.change(kept, &mut path, |piece| piece.at = Some(at));
                paths.push(path);
            }
        }
        Ok(paths)
    }

    pub(super) fn step(
        &mut self,
        (piece, kinds): (&Value, &[KindId]),
        by: Option<Scalar>,
        along: Along,
        mut path: Path,
    ) -> Done<Paths> {
        self.meter.spend(6 * NODE_WORK)?;
        let leader = self.kept(piece, kinds)?;
        if by.is_some_and(|by| self.model.game.stage.geometry.is_idle(by))
            || leader.is_some_and(|kept| self.is_gone(Piece::Kept(kept), &path))
        {
            self.may_fail = true;
            return Ok(Paths::new());
        }
        let (chain, joining): (_, &[KindId]) = match along {
            Along::Nobody => (false, &[]),
            Along::Pushed(push) => (push.chain, &push.kinds),
            Along::Carried(kinds) => (true, kinds),
        };
        let mut followers: Movers = (0..self.pieces.len())
            .filter(|&kept| Some(kept) != leader && self.can_follow(kept, along, &path))
            .collect();
        let (movers, moves_others) = match (leader, by) {
            (Some(leader), Some(by)) => {
                self.sure_movers(leader, by, along, (chain, joining), &mut followers, &path)?
            }
            (None, _) if by.is_some() || followers.is_empty() => (Movers::new(), true),
            _ => return Err(Failure::Unprojectable),
        };
        // A forgotten piece that pushes may be behind any kept one.
        let others_push = leader.is_none() || chain && moves_others;
        followers.retain(|kept| others_push && !self.is_gone(Piece::Kept(*kept), &path));
        if followers.len() > MAX_IN_DOUBT {
            return Err(Failure::Unprojectable);
        }
        let mut others = SmallVec::<[KindId; 4]>::new();
        if moves_others {
            others.extend(kinds.iter().filter(|_| leader.is_none()).chain(joining).copied());
            self.may_fail = true;
            self.note_rival(Sort::Pieces, &mut path);
        }
        let mut paths = Paths::new();
        for subset in 0..1 << followers.len() {
            let chosen = followers.iter().enumerate().filter(|(bit, _)| subset >> bit & 1 == 1);
            let movers: Movers =
                movers.iter().chain(chosen.map(|(_, kept)| kept)).copied().collect();
            if self.may_move(&movers, by.unwrap_or_default(), &path)? {
                paths.extend(self.shift(&movers, by, &others, path.clone())?);
            }
        }
        Ok(paths)
    }

    fn can_follow(&self, kept: usize, along: Along, path: &Path) -> bool {
        match along {
            Along::Nobody => false,
            Along::Pushed(push) => push.kinds.contains(&self.kind(Piece::Kept(kept))),
            Along::Carried(_) => self.is_sliding(kept, path) && !self.is_ghost(Piece::Kept(kept)),
        }
    }

    /// The kept pieces that a step is sure to move if it succeeds, which leave `followers`, and
    /// whether it may move forgotten ones.
    fn sure_movers(
        &mut self,
        leader: usize,
        by: Scalar,
        along: Along,
        (chain, joining): (bool, &[KindId]),
        followers: &mut Movers,
        path: &Path,
    ) -> Done<(Movers, bool)> {
        let (mut movers, mut moves_others, mut next): (Movers, _, _) =
            (smallvec![leader], false, 0);
        let is_carried = matches!(along, Along::Carried(_));
        let takes_others = !is_carried || self.slide.is_some_and(|slide| slide.has_others);
        while let Some(&mover) = movers.get(next).filter(|_| chain || next == 0) {
            next += 1;
            if joining.is_empty() || is_carried && self.is_ghost(Piece::Kept(mover)) {
                continue;
            }
            for cell in self.state(Piece::Kept(mover), path).cells(self.model.game.stage) {
                self.spend_on(2 + followers.len())?;
                let Some(to) = self.landing(cell, by) else { continue };
                moves_others |= takes_others && self.may_hold_other(joining, to, path);
                followers.retain(|&mut kept| {
                    let joins = self.covers(Piece::Kept(kept), to, path);
                    movers.extend(joins.then_some(kept));
                    !joins
                });
            }
        }
        Ok((movers, moves_others))
    }

    /// Whether these kept pieces, and no others, may move together. It notes if they may not.
    fn may_move(&mut self, movers: &[usize], by: Scalar, path: &Path) -> Done<bool> {
        for piece in movers.iter().copied().map(Piece::Kept) {
            for cell in self.state(piece, path).cells(self.model.game.stage) {
                self.spend_on(4)?;
                let to = self.landing(cell, by);
                let mut fits = to.map_or(Ok(Some(false)), |to| self.is_open(to, path))?;
                if let Some(to) = to.filter(|_| fits != Some(false) && !self.is_ghost(piece)) {
                    match self.blocker(to, path) {
                        Some(Piece::Kept(blocker)) if movers.contains(&blocker) => {}
                        Some(_) => fits = Some(false),
                        None => self.may_fail |= self.has_solid_others,
                    }
                }
                self.may_fail |= fits != Some(true);
                if fits == Some(false) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Moves kept pieces, and runs their reactions among those of forgotten ones of `others`.
    fn shift(
        &mut self,
        movers: &[usize],
        by: Option<Scalar>,
        others: &[KindId],
        mut path: Path,
    ) -> Done<Paths> {
        let (rules, stage) = (self.model.game.rules, self.model.game.stage);
        let (vector, mut reacting) = (by.unwrap_or_default(), Vec::new());
        for &kept in movers {
            self.meter.spend(2 * NODE_WORK)?;
            let old = self.state(Piece::Kept(kept), &path);
            self.change(kept, &mut path, |piece| {
                piece.at = old.at.and_then(|at| stage.geometry.step(at, vector))
            });
            if rules.reactions_of(&[old.kind]).next().is_some() {
                let new = self.state(Piece::Kept(kept), &path);
                let left: Vec<_> =
                    old.cells(stage).filter(|&cell| !new.covers(cell, stage)).collect();
                let entered: Vec<_> =
                    new.cells(stage).filter(|&cell| !old.covers(cell, stage)).collect();
                let order = (-self.reach(Piece::Kept(kept), vector, &path), old.at);
                reacting.push((order, kept, [(Trigger::Leaves, left), (Trigger::Enters, entered)]));
            }
        }
        reacting.sort_by_key(|(order, ..)| *order);
        if !reacting.is_sorted_by(|a, b| a.0 < b.0) {
            return Err(Failure::Unprojectable);
        }
        let mut paths = self.others_react(others, by, smallvec![path])?;
        for (_, kept, triggers) in reacting {
            let kind = [self.kind(Piece::Kept(kept))];
            for (trigger, cells) in &triggers {
                for (_, reaction) in
                    rules.reactions_of(&kind).filter(|(_, it)| it.trigger == *trigger)
                {
                    paths = self.each(paths, |this, path| {
                        this.in_new_frame(|this| {
                            this.react(reaction, Piece::Kept(kept), cells, vector, path)
                        })
                    })?;
                }
            }
            paths = self.others_react(others, by, paths)?;
        }
        Ok(paths)
    }

    fn in_new_frame(&mut self, work: impl FnOnce(&mut Self) -> Done<Paths>) -> Done<Paths> {
        if self.reactions_deep >= MAX_NESTING {
            return Err(Failure::Unprojectable);
        }
        self.meter.spend(4 * NODE_WORK)?;
        let outer = std::mem::take(&mut self.locals);
        self.reactions_deep += 1;
        let result = work(self);
        self.reactions_deep -= 1;
        self.locals = outer;
        result
    }

    fn react(
        &mut self,
        reaction: &Reaction,
        piece: Piece,
        cells: &[Scalar],
        by: Scalar,
        path: Path,
    ) -> Done<Paths> {
        let applies = |this: &mut Self, cell, path: &Path| {
            reaction.trigger == Trigger::Leaves || this.covers(piece, cell, path)
        };
        if !cells.iter().any(|&cell| applies(self, cell, &path)) {
            return Ok(smallvec![path]);
        }
        self.bind(Reaction::PIECE, Value::Piece(piece));
        let side = self.side(&reaction.place, &path)?;
        let mut paths = smallvec![path.clone()];
        for &cell in cells {
            let is_listed = self.is_on(cell, &side, &Value::Piece(piece), &path)?;
            paths = self.each(paths, |this, path| {
                if is_listed == Some(false) || !applies(this, cell, &path) {
                    return Ok(smallvec![path]);
                }
                let skipped = is_listed.is_none().then(|| path.clone()).into_iter().collect();
                this.bind(Reaction::HERE, Value::Known(cell));
                this.bind(Reaction::HEADING, Value::Known(by));
                let paths = this.block(&reaction.body, smallvec![path])?;
                this.either(paths, skipped)
            })?;
        }
        Ok(paths)
    }

    /// Runs the reactions of forgotten pieces, any number of times and in any order.
    fn others_react(
        &mut self,
        kinds: &[KindId],
        by: Option<Scalar>,
        mut paths: Paths,
    ) -> Done<Paths> {
        let rules = self.model.game.rules;
        if rules.reactions_of(kinds).next().is_none() {
            return Ok(paths);
        }
        for path in &mut paths {
            [Sort::Vars, Sort::Tiles].into_iter().for_each(|sort| self.note_rival(sort, path));
        }
        let matter: Vec<_> =
            rules.reactions_of(kinds).filter(|(index, _)| self.reaction_matters[*index]).collect();
        self.closure(paths, |this, path| {
            let mut results = Paths::new();
            for (_, reaction) in &matter {
                results.extend(this.in_new_frame(|this| {
                    this.bind(Reaction::PIECE, Value::Other);
                    this.bind(Reaction::HERE, Value::Unknown);
                    this.bind(Reaction::HEADING, by.into());
                    this.block(&reaction.body, smallvec![path.clone()])
                })?);
            }
            Ok(results)
        })
    }

    /// Any member may step at any time. It may end wherever no kept member is sure to go on.
    pub(super) fn slide(
        &mut self,
        list: &List,
        kinds: &[KindId],
        by: Option<Scalar>,
        path: Path,
    ) -> Done<Paths> {
        let (mut slide, mut members) = (Slide { members: 0, has_others: false }, Vec::new());
        for (member, is_sure) in list.entries() {
            match self.kept(member, kinds)? {
                Some(kept) if is_sure => slide.members |= 1 << kept,
                Some(_) => return Err(Failure::Unprojectable),
                None => slide.has_others = true,
            }
            members.push(member);
        }
        if self.slide.replace(slide).is_some() {
            return Err(Failure::Unprojectable);
        }
        let mut ends = Paths::new();
        self.closure(smallvec![path], |this, path| {
            let (mut results, mut may_end) = (Paths::new(), true);
            for &member in &members {
                if this.kept(member, kinds)?.is_none_or(|kept| this.is_sliding(kept, &path)) {
                    let step = |this: &mut Self| {
                        this.step((member, kinds), by, Along::Carried(kinds), path.clone())
                    };
                    let (paths, may_fail) = this.attempt(step)?;
                    results.extend(paths);
                    may_end &= may_fail;
                }
            }
            ends.extend(may_end.then_some(path));
            Ok(results)
        })?;
        self.slide = None;
        ends.iter_mut().for_each(|path| path.changes.stopped = 0);
        self.either(ends, Paths::new())
    }

    fn is_sliding(&self, kept: usize, path: &Path) -> bool {
        self.slide.is_some_and(|slide| (slide.members & !path.changes.stopped) >> kept & 1 == 1)
    }

    pub(super) fn stop(&self, piece: &Value, path: &mut Path) {
        if let (&Value::Piece(Piece::Kept(kept)), Some(slide)) = (piece, self.slide) {
            path.changes.stopped |= slide.members & 1 << kept;
        }
    }
}
