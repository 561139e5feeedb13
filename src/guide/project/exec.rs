//! Runs statements, on every path that a move may have taken.

use smallvec::smallvec;

use super::motion::Along;
use super::value::{List, Piece, Value};
use super::{Done, Failure, NODE_WORK, Path, Paths, Projector};
use crate::guide::pattern::Sort;
use crate::interpret::with_stack;
use crate::ir::{Expr, FieldId, Order, Reaction, Selection, Stmt, StmtKind};

/// A move that goes more ways than this at once is given up.
const MAX_PATHS: usize = 1 << 12;

impl Projector<'_> {
    pub(super) fn block(&mut self, block: &[Stmt], mut paths: Paths) -> Done<Paths> {
        for (place, stmt) in block.iter().enumerate() {
            if let StmtKind::Let(local, value) = &stmt.kind {
                // The name may have another value on each path.
                return self.each(paths, |this, path| {
                    let value = this.lazy(value, &path)?;
                    this.bind(*local, value);
                    with_stack(|| this.block(&block[place + 1..], smallvec![path]))
                });
            }
            if let StmtKind::Declare(local, value) = &stmt.kind {
                let paths = self.each(paths, |this, mut path| {
                    let value = this.lazy(value, &path)?;
                    path.changes.temporaries.push(((this.reactions_deep, *local), value));
                    Ok(smallvec![path])
                })?;
                let mut paths = with_stack(|| self.block(&block[place + 1..], paths))?;
                paths.iter_mut().for_each(|path| _ = path.changes.temporaries.pop());
                return self.either(paths, Paths::new());
            }
            paths = self.each(paths, |this, path| with_stack(|| this.stmt(stmt, path)))?;
        }
        Ok(paths)
    }

    /// Takes every path further, and gives the different results, each at its least cost.
    pub(super) fn each(
        &mut self,
        mut paths: Paths,
        mut work: impl FnMut(&mut Self, Path) -> Done<Paths>,
    ) -> Done<Paths> {
        if paths.len() == 1 {
            return work(self, paths.remove(0));
        }
        let mut results = Paths::new();
        for path in paths {
            results.extend(work(self, path)?);
            if results.len() > 2 * MAX_PATHS {
                self.merge(&mut results)?;
            }
        }
        self.merge(&mut results)?;
        Ok(results)
    }

    fn merge(&mut self, paths: &mut Paths) -> Done<()> {
        self.spend_on(6 * paths.len())?;
        paths.sort_unstable();
        paths.dedup_by(|later, first| later.changes == first.changes);
        if paths.len() > MAX_PATHS { Err(Failure::Unprojectable) } else { Ok(()) }
    }

    pub(super) fn either(&mut self, mut paths: Paths, others: Paths) -> Done<Paths> {
        paths.extend(others);
        self.merge(&mut paths)?;
        Ok(paths)
    }

    /// All that comes of doing something any number of times, or not at all.
    pub(super) fn closure(
        &mut self,
        mut seen: Paths,
        mut work: impl FnMut(&mut Self, Path) -> Done<Paths>,
    ) -> Done<Paths> {
        let mut pending = seen.clone();
        while let Some(path) = pending.pop() {
            for next in work(self, path)? {
                self.meter.spend(NODE_WORK + 4 * seen.len() as u64)?;
                match seen.iter().position(|old| old.changes == next.changes) {
                    Some(old) if seen[old].cost <= next.cost => continue,
                    Some(old) => seen[old].cost = next.cost,
                    None if seen.len() >= MAX_PATHS => return Err(Failure::Unprojectable),
                    None => seen.push(next.clone()),
                }
                pending.push(next);
            }
        }
        Ok(seen)
    }

    /// Runs `work` as `try` does. Also tells whether it may fail.
    pub(super) fn attempt(
        &mut self,
        work: impl FnOnce(&mut Self) -> Done<Paths>,
    ) -> Done<(Paths, bool)> {
        let outer = std::mem::take(&mut self.may_fail);
        let paths = work(self)?;
        Ok((paths, std::mem::replace(&mut self.may_fail, outer)))
    }

    fn stmt(&mut self, stmt: &Stmt, mut path: Path) -> Done<Paths> {
        self.meter.spend(2 * NODE_WORK)?;
        let model = self.model;
        match &stmt.kind {
            StmtKind::Step { piece, by, push } => {
                let (mover, by) = (self.value(piece, &path)?, self.known(by, &path)?);
                let along = push.as_ref().map_or(Along::Nobody, Along::Pushed);
                return self.step((&mover, piece.ty.kinds()), by, along, path);
            }
            StmtKind::Slide { pieces, by } => {
                let (members, by) = (self.unordered(pieces, &path)?, self.known(by, &path)?);
                return self.slide(&members, pieces.ty.kinds(), by, path);
            }
            StmtKind::Stop => self.stop(&self.locals[Reaction::PIECE.0], &mut path),
            StmtKind::Put { piece, at } => {
                let (mover, at) = (self.value(piece, &path)?, self.known(at, &path)?);
                match self.subject(&mover, piece)? {
                    Some(kept) => return self.put(kept, at, path),
                    None => self.place_other(&mut path),
                }
            }
            StmtKind::Add { .. } => self.place_other(&mut path),
            StmtKind::Remove(pieces) => return self.remove(pieces, path),
            StmtKind::SetTile { cell, tile, value } => {
                let site = self.known(cell, &path)?.map(|cell| model.site_of_cell(cell));
                let value = match value {
                    _ if site == Some(None) => return Ok(Paths::new()),
                    Some(value) => self.lazy(value, &path)?,
                    None => Value::number(model.game.rules.tiles[tile.0].values[0]),
                };
                let value = self.for_array(model.board(), value);
                return self.store((model.board(), site.flatten()), Some(*tile), value, path);
            }
            StmtKind::SetVar { var, indexes, value } => {
                let (site, value) = (self.entry(*var, indexes, &path)?, self.lazy(value, &path)?);
                let value = self.for_array(var.0, value);
                let site = site.map(|entry| model.arrays[var.0].sites.start + entry);
                return self.store((var.0, site), None, value, path);
            }
            StmtKind::SetField { piece, field, value } => {
                return self.set_field(piece, *field, value, path);
            }
            StmtKind::Cycle { cells, by } => {
                let (cells, by) = (self.list(cells, &path)?, self.known(by, &path)?);
                return self.cycle(&cells, by, path);
            }
            StmtKind::Assign(local, value) => {
                let value = self.lazy(value, &path)?;
                let mut temporaries = path.changes.temporaries.iter_mut().rev();
                let found = temporaries.find(|(slot, _)| *slot == (self.reactions_deep, *local));
                found.ok_or(Failure::Unprojectable)?.1 = value;
            }
            StmtKind::Require(test) => {
                let holds = self.truth(test, &path)?;
                self.may_fail |= holds != Some(true);
                if holds == Some(false) {
                    return Ok(Paths::new());
                }
            }
            StmtKind::Charge(amount) => {
                path.cost = path.cost.saturating_add(self.least(amount, &path)?)
            }
            StmtKind::Lose => return Ok(Paths::new()),
            _ => return self.control(stmt, path),
        }
        Ok(smallvec![path])
    }

    fn control(&mut self, stmt: &Stmt, path: Path) -> Done<Paths> {
        let run = |this: &mut Self, block: &[Stmt], path: Path| {
            this.meter.spend(NODE_WORK)?;
            this.block(block, smallvec![path])
        };
        match &stmt.kind {
            StmtKind::Try(first, second) => {
                match self.attempt(|this| run(this, first, path.clone()))? {
                    (paths, true) => {
                        let others = run(self, second, path)?;
                        self.either(paths, others)
                    }
                    (paths, false) => Ok(paths),
                }
            }
            StmtKind::If(test, then, otherwise) => match self.truth(test, &path)? {
                Some(holds) => run(self, if holds { then } else { otherwise }, path),
                None => {
                    let (paths, others) =
                        (run(self, then, path.clone())?, run(self, otherwise, path)?);
                    self.either(paths, others)
                }
            },
            StmtKind::For { selection, order, body } => {
                let members = self.loop_members(selection, order.as_ref(), &path)?;
                self.for_loop(selection, &members, body, path)
            }
            StmtKind::Repeat(times, body) => {
                let (least, most) = self.value(times, &path)?.bounds();
                let mut paths: Paths = smallvec![path];
                for _ in 0..least {
                    if paths.is_empty() {
                        break;
                    }
                    self.spend_on(1)?;
                    paths = self.block(body, paths)?;
                }
                if most > least.max(0) {
                    self.closure(paths, |this, path| run(this, body, path))
                } else {
                    Ok(paths)
                }
            }
            StmtKind::While(test, body) => {
                let paths =
                    self.closure(smallvec![path], |this, path| match this.truth(test, &path)? {
                        Some(false) => Ok(Paths::new()),
                        _ => run(this, body, path),
                    })?;
                self.each(paths, |this, path| {
                    Ok((this.truth(test, &path)? != Some(true))
                        .then_some(path)
                        .into_iter()
                        .collect())
                })
            }
            // What is forgotten decides as much as what is kept which pass is the last.
            StmtKind::Settle(body) => {
                let paths = run(self, body, path)?;
                self.closure(paths, |this, path| run(this, body, path))
            }
            _ => Err(Failure::Unprojectable),
        }
    }

    /// A value that is put off means something only to the array that it came from.
    fn for_array(&mut self, array: usize, value: Value) -> Value {
        if self.tracked == Some(array) { value } else { self.plain(value) }
    }

    /// The kept piece that a statement changes, or none if it changes a forgotten one.
    fn subject(&self, piece: &Value, named: &Expr) -> Done<Option<usize>> {
        self.kept(piece, named.ty.kinds())
    }

    fn place_other(&mut self, path: &mut Path) {
        self.may_fail = true;
        self.note_rival(Sort::Pieces, path);
    }

    fn remove(&mut self, pieces: &Expr, mut path: Path) -> Done<Paths> {
        let mut removed = Vec::new();
        for (piece, is_sure) in self.unordered(pieces, &path)?.entries() {
            match self.subject(piece, pieces)? {
                Some(kept) => removed.push((kept, is_sure)),
                None => self.note_rival(Sort::Pieces, &mut path),
            }
        }
        removed.into_iter().try_fold(smallvec![path], |paths, (kept, is_sure)| {
            self.each(paths, |this, mut path| {
                let mut paths: Paths = (!is_sure).then(|| path.clone()).into_iter().collect();
                this.change(kept, &mut path, |piece| piece.at = None);
                paths.push(path);
                Ok(paths)
            })
        })
    }

    fn set_field(
        &mut self,
        piece: &Expr,
        field: FieldId,
        value: &Expr,
        mut path: Path,
    ) -> Done<Paths> {
        let owner = self.value(piece, &path)?;
        let Some(kept) = self.subject(&owner, piece)? else {
            self.note_rival(Sort::Pieces, &mut path);
            return Ok(smallvec![path]);
        };
        let (game, kind) = (self.model.game, self.kind(Piece::Kept(kept)));
        let field = game.rules.kinds[kind.0].field_index(field);
        let (domain, value) = (&game.stage.kinds[kind.0].fields[field], self.value(value, &path)?);
        let places: Vec<_> = match value {
            Value::Known(known) => domain.place(known).into_iter().collect(),
            _ => {
                self.spend_on(8 * domain.len() as usize)?;
                (0..domain.len() as u64)
                    .filter(|&place| self.may_be(&value, domain.value(place)))
                    .collect()
            }
        };
        let with = |place| {
            let mut path = path.clone();
            self.change(kept, &mut path, |piece| piece.fields[field] = place);
            path
        };
        Ok(places.into_iter().map(with).collect())
    }

    fn loop_members(
        &mut self,
        selection: &Selection,
        order: Option<&Order>,
        path: &Path,
    ) -> Done<List> {
        let (list, stage) = (self.list(&selection.list, path)?, self.model.game.stage);
        let toward = match order {
            Some(Order::Toward(by)) => self.known(by, path)?,
            _ => None,
        };
        let (mut keyed, mut rest) = (Vec::new(), None);
        for (place, (member, is_sure)) in list.entries().enumerate() {
            let admitted = self.admits(selection, (member, is_sure), path)?;
            let key = match (order, member) {
                _ if admitted == Some(false) => continue,
                _ if place == list.members.len() => {
                    rest = Some(member.clone());
                    continue;
                }
                (None, _) => Some(0),
                (Some(Order::By(key)), _) => self.known(key, path)?.map(|key| i128::from(key.0)),
                (_, &Value::Piece(piece)) => toward.map(|by| -self.reach(piece, by, path)),
                (_, cell) => {
                    cell.known().zip(toward).map(|(cell, by)| -stage.geometry.along(cell, by))
                }
            };
            keyed.push((key, (member.clone(), admitted.is_some())));
        }
        keyed.sort_by_key(|(key, _)| *key);
        let is_shuffled = keyed.len() > 1 && (list.is_shuffled || keyed[0].0.is_none());
        Ok(List {
            members: keyed.into_iter().map(|(_, member)| member).collect(),
            rest,
            is_shuffled,
        })
    }

    fn for_loop(
        &mut self,
        selection: &Selection,
        list: &List,
        body: &[Stmt],
        path: Path,
    ) -> Done<Paths> {
        let may_be_gone =
            selection.list.ty.kinds().iter().any(|kind| self.model.analysis.kinds[kind.0].removed);
        let pass = |this: &mut Self, (member, is_sure): (&Value, bool), path: Path| {
            this.spend_on(2)?;
            let is_sure = match *member {
                Value::Piece(piece) if this.is_gone(piece, &path) => return Ok(smallvec![path]),
                Value::Piece(_) => is_sure,
                _ => is_sure && !may_be_gone,
            };
            let skipped: Paths = (!is_sure).then(|| path.clone()).into_iter().collect();
            this.bind(selection.local, member.clone());
            let paths = this.block(body, smallvec![path])?;
            if is_sure { Ok(paths) } else { this.either(paths, skipped) }
        };
        // Members whose place in the order is not known may come anywhere, and any number of times.
        let placed = if list.is_shuffled { 0 } else { list.members.len() };
        let strays = |this: &mut Self, paths: Paths| match list.candidates().nth(placed) {
            None => Ok(paths),
            Some(_) => this.closure(paths, |this, path| {
                let mut results = Paths::new();
                for member in list.candidates().skip(placed) {
                    results.extend(pass(this, (member, true), path.clone())?);
                }
                Ok(results)
            }),
        };
        let mut paths = strays(self, smallvec![path])?;
        for entry in list.entries().take(placed) {
            paths = self.each(paths, |this, path| pass(this, entry, path))?;
            paths = strays(self, paths)?;
        }
        Ok(paths)
    }
}
