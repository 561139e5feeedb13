//! Makes lists from selections: comprehensions, sorting, and walks from one value to the next.

use foldhash::HashSet;

use super::fault::{FaultKind, MAX_LIST, MAX_REACHED};
use super::list::{Gathering, List};
use super::{Abort, Machine, Value};
use crate::diagnostic::Span;
use crate::geometry::Geometry;
use crate::ir::{Expr, Local, Scalar, Selection, Spread, SpreadKind, Type};

/// A set of values. The cells of the board have a flag each.
struct Marks {
    board: Option<Geometry>,
    flags: Vec<bool>,
    others: HashSet<Value>,
}

impl Marks {
    fn index(&self, value: &Value) -> Option<usize> {
        self.board.as_ref()?.index(value.scalar())
    }

    fn contains(&self, value: &Value) -> bool {
        self.index(value).map_or_else(|| self.others.contains(value), |index| self.flags[index])
    }

    /// Tells whether the value is new.
    fn insert(&mut self, value: &Value, span: Span) -> Result<bool, Abort> {
        match self.index(value) {
            Some(index) => Ok(!std::mem::replace(&mut self.flags[index], true)),
            None if self.others.len() > MAX_REACHED => Err(FaultKind::ReachesTooMany.at(span)),
            None => Ok(self.others.insert(value.clone())),
        }
    }
}

impl Machine<'_> {
    pub(super) fn gather(
        &mut self,
        all: &mut Gathering,
        value: Value,
        span: Span,
    ) -> Result<(), Abort> {
        let before = all.weight;
        all.push(value);
        if all.len() > MAX_LIST {
            return Err(FaultKind::ListTooLong.at(span));
        }
        // Each time that it doubles, there must be room for it to double again.
        if before.leading_zeros() != all.weight.leading_zeros() {
            self.afford::<Scalar>(3 * all.weight)?;
        }
        self.spend(1)
    }

    pub(super) fn collect(
        &mut self,
        selection: &Selection,
        term: &Expr,
        span: Span,
    ) -> Result<List, Abort> {
        let mut all = Gathering::default();
        for member in self.list(&selection.list)?.values() {
            if !self.admits(selection, member)? {
                continue;
            }
            let more = self.list(term)?;
            if more.len() > MAX_LIST as u128 {
                return Err(FaultKind::ListTooLong.at(span));
            }
            more.values().try_for_each(|value| self.gather(&mut all, value, span))?;
        }
        Ok(all.finish())
    }

    pub(super) fn sorted(
        &mut self,
        selection: &Selection,
        key: &Expr,
        span: Span,
    ) -> Result<List, Abort> {
        let (mut all, mut keys) = (Gathering::default(), Vec::new());
        for member in self.list(&selection.list)?.values() {
            if self.admits(selection, member.clone())? {
                keys.push((self.scalar(key)?, all.len()));
                self.gather(&mut all, member, span)?;
            }
        }
        keys.sort_unstable();
        Ok(keys.into_iter().filter_map(|(_, index)| all.get(index)).collect())
    }

    pub(super) fn accumulate(
        &mut self,
        so_far: Local,
        selection: &Selection,
        term: &Expr,
    ) -> Result<Value, Abort> {
        for member in self.list(&selection.list)?.values() {
            if self.admits(selection, member)? {
                let value = self.value(term)?;
                self.bind(so_far, value);
            }
        }
        Ok(self.local(so_far).clone())
    }

    pub(super) fn spread(&mut self, spread: &Spread, span: Span) -> Result<List, Abort> {
        let (geometry, list) = (self.game.stage.geometry, self.list(&spread.selection.list)?);
        if spread.kind == SpreadKind::Distances
            && let Some(distances) = self.distances_by_tiles(spread, &list)?
        {
            return Ok(distances);
        }
        let (mut seen, mut queue) = (self.marks(spread)?, Gathering::default());
        if spread.kind == SpreadKind::Regions {
            return self.regions(spread, &list, seen, span);
        }
        for seed in list.values() {
            self.spend(1)?;
            if seen.insert(&seed, span)? {
                self.gather(&mut queue, seed, span)?;
            }
        }
        let ends = self.flood(spread, &mut queue, span, |machine, value| {
            Ok(seen.insert(value, span)? && machine.admits(&spread.selection, value.clone())?)
        })?;
        if spread.kind == SpreadKind::Reach {
            return Ok(queue.finish());
        }
        self.afford::<Scalar>(geometry.len())?;
        let (mut steps, mut depth) = (vec![Scalar(-1, 0); geometry.len()], 0);
        for (place, cell) in (0..).map_while(|place| queue.get(place)).enumerate() {
            depth += usize::from(place == ends[depth]);
            if let Some(index) = geometry.index(cell.scalar()) {
                steps[index] = Scalar(depth as i64, 0);
            }
        }
        Ok(List::Items(steps.into()))
    }

    fn regions(
        &mut self,
        spread: &Spread,
        list: &List,
        mut seen: Marks,
        span: Span,
    ) -> Result<List, Abort> {
        let (mut wanted, mut members, mut regions) =
            (self.marks(spread)?, Gathering::default(), Gathering::default());
        for member in list.values() {
            if self.admits(&spread.selection, member.clone())? && wanted.insert(&member, span)? {
                self.gather(&mut members, member, span)?;
            }
        }
        let key_of = |machine: &mut Self, value: &Value| {
            machine.bind(spread.selection.local, value.clone());
            spread.key.as_ref().map(|key| machine.scalar(key)).transpose()
        };
        for first in members.finish().values() {
            if !seen.insert(&first, span)? {
                continue;
            }
            let (key, mut region) = (key_of(self, &first)?, Gathering::default());
            region.push(first);
            self.flood(spread, &mut region, span, |machine, value| {
                let joins = wanted.contains(value)
                    && !seen.contains(value)
                    && key_of(machine, value)? == key;
                Ok(joins && seen.insert(value, span)?)
            })?;
            self.gather(&mut regions, Value::Many(region.finish()), span)?;
        }
        Ok(regions.finish())
    }

    fn marks(&mut self, spread: &Spread) -> Result<Marks, Abort> {
        let board = Some(self.game.stage.geometry)
            .filter(|_| *spread.selection.list.ty.member() == Type::Cell);
        let cells = board.map_or(0, |board| board.len());
        self.afford::<bool>(cells)?;
        Ok(Marks { board, flags: vec![false; cells], others: HashSet::default() })
    }

    /// Adds to a queue each value that one in it leads to and that `joins`. It gives the length of
    /// the queue up to each depth.
    fn flood(
        &mut self,
        spread: &Spread,
        queue: &mut Gathering,
        span: Span,
        mut joins: impl FnMut(&mut Self, &Value) -> Result<bool, Abort>,
    ) -> Result<Vec<usize>, Abort> {
        let (stage, local) = (self.game.stage, spread.selection.local);
        let to_neighbors = spread.goes_to_neighbors();
        let (mut ends, mut done) = (vec![queue.len()], 0);
        while let Some(value) = queue.get(done) {
            if ends.last() == Some(&done) {
                ends.push(queue.len());
            }
            done += 1;
            let mut offer = |machine: &mut Self, next: Value| {
                if joins(machine, &next)? {
                    machine.gather(queue, next, span)
                } else {
                    machine.spend(1)
                }
            };
            // The usual case makes no list, which halves the time on a large board.
            if to_neighbors {
                stage
                    .neighbors(value.scalar())
                    .try_for_each(|cell| offer(self, Value::One(cell)))?;
            } else {
                self.bind(local, value);
                for next in self.list(&spread.next)?.values() {
                    self.count_look(spread.next.span)?;
                    offer(self, next)?;
                }
            }
        }
        Ok(ends)
    }
}
