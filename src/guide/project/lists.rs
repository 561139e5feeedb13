//! Lists whose members are partly known, and the questions about them.

use std::sync::Arc;

use super::value::{List, Truth, Value, and, not, presence};
use super::{Done, Failure, Path, Projector};
use crate::ir::{Expr, ExprKind, Fold, KindId, Scalar, Selection, TileId, Type};

/// A side of `on`, or the list of a reaction.
pub enum Side<'e> {
    Tiles(&'e [TileId]),
    Kinds(&'e [KindId]),
    Pieces(Arc<List>),
    Cells(Arc<List>),
}

impl Projector<'_> {
    /// A list, or a single value as a list of one.
    pub(super) fn list(&mut self, expr: &Expr, path: &Path) -> Done<Arc<List>> {
        Ok(match self.value(expr, path)? {
            Value::List(list) => list,
            _ if expr.ty.is_list() => Arc::new(List::any_number_of(Value::Unknown)),
            one => Arc::new(List { members: vec![(one, true)], ..List::default() }),
        })
    }

    /// The same where the order does not matter, which saves reading the places of pieces.
    pub(super) fn unordered(&mut self, expr: &Expr, path: &Path) -> Done<Arc<List>> {
        Ok(match &expr.kind {
            ExprKind::Pieces(kinds) => Arc::new(self.pieces_of(kinds, path)?),
            ExprKind::PiecesAt(kinds, cell) => {
                let cell = self.known(cell, path)?;
                Arc::new(self.pieces_at(kinds, cell, path)?)
            }
            _ => self.list(expr, path)?,
        })
    }

    pub(super) fn has_members(&mut self, expr: &Expr, path: &Path) -> Done<Truth> {
        if let ExprKind::Tiles(tiles) = &expr.kind {
            let cells = self.model.game.stage.geometry.cells();
            return self.any_of(cells, |this, cell| this.has_tile(cell, tiles, path));
        }
        let list = self.unordered(expr, path)?;
        self.any_of(list.entries(), |_, (_, is_sure)| Ok(presence(is_sure)))
    }

    pub(super) fn cells_with(&mut self, tiles: &[TileId], path: &Path) -> Done<List> {
        let mut list = List::default();
        for cell in self.model.game.stage.geometry.cells() {
            let has_it = self.has_tile(cell, tiles, path)?;
            list.members
                .extend((has_it != Some(false)).then_some((Value::Known(cell), has_it.is_some())));
        }
        Ok(list)
    }

    /// Whether the filter of a selection, whose local is bound, holds.
    pub(super) fn passes(&mut self, selection: &Selection, path: &Path) -> Done<Truth> {
        selection.filter.as_ref().map_or(Ok(Some(true)), |filter| self.truth(filter, path))
    }

    /// Binds a selection's local to a candidate, and tells whether that is selected.
    pub(super) fn admits(
        &mut self,
        selection: &Selection,
        (member, is_sure): (&Value, bool),
        path: &Path,
    ) -> Done<Truth> {
        self.spend_on(1)?;
        self.bind(selection.local, member.clone());
        Ok(and(presence(is_sure), self.passes(selection, path)?))
    }

    pub(super) fn fold(
        &mut self,
        fold: Fold,
        selection: &Selection,
        term: Option<&Expr>,
        path: &Path,
    ) -> Done<Value> {
        let list = match fold {
            Fold::Order | Fold::Accumulate(_) => return Ok(Value::Unknown),
            Fold::First | Fold::Last | Fold::Collect => self.list(&selection.list, path)?,
            _ => self.unordered(&selection.list, path)?,
        };
        if let (Fold::All | Fold::Any, Some(term)) = (fold, term) {
            let found = self.any_of(list.entries(), |this, entry| {
                match this.admits(selection, entry, path)? {
                    Some(false) => Ok(Some(false)),
                    admitted => Ok(and(
                        admitted,
                        this.truth(term, path)?.map(|holds| holds == (fold == Fold::Any)),
                    )),
                }
            })?;
            return Ok(if fold == Fold::Any { found } else { not(found) }.into());
        }
        let mut terms = List { is_shuffled: list.is_shuffled, ..List::default() };
        for (place, entry) in list.entries().enumerate() {
            let admitted = self.admits(selection, entry, path)?;
            let term = match term {
                _ if admitted == Some(false) => continue,
                Some(term) => self.value(term, path)?,
                None if fold == Fold::Count => Value::number(1),
                None => entry.0.clone(),
            };
            match place < list.members.len() {
                true => terms.members.push((term, admitted.is_some())),
                false => terms.rest = Some(term),
            }
        }
        match fold {
            Fold::Count | Fold::Sum => Ok(sum(&terms)),
            Fold::Min | Fold::Max => Ok(extreme(&terms, fold == Fold::Max)),
            Fold::First | Fold::Last => Ok(end(terms, fold == Fold::Last)),
            Fold::Collect => {
                let joined = joined(&terms);
                self.spend_on(joined.members.len()).map(|()| joined.into())
            }
            _ => Err(Failure::Unprojectable),
        }
    }

    pub(super) fn side<'e>(&mut self, expr: &'e Expr, path: &Path) -> Done<Side<'e>> {
        Ok(match (&expr.kind, expr.ty.member()) {
            (ExprKind::Tiles(tiles), _) => Side::Tiles(tiles),
            (ExprKind::Pieces(kinds), _) => Side::Kinds(kinds),
            (_, Type::Piece(_)) => Side::Pieces(self.unordered(expr, path)?),
            _ => Side::Cells(self.unordered(expr, path)?),
        })
    }

    pub(super) fn share_a_cell(&mut self, left: &Expr, right: &Expr, path: &Path) -> Done<Truth> {
        let (listed, asked) = match (self.side(left, path)?, self.side(right, path)?) {
            (left @ Side::Tiles(_), right)
            | (left @ Side::Kinds(_), right @ (Side::Cells(_) | Side::Pieces(_))) => (right, left),
            sides => sides,
        };
        let cells = self.cells_of(listed, path)?;
        self.any_of(cells.entries(), |this, (cell, is_sure)| match cell.known() {
            Some(cell) => {
                Ok(and(presence(is_sure), this.is_on(cell, &asked, &Value::Unknown, path)?))
            }
            None => Ok(None),
        })
    }

    /// Whether a cell is on a side, leaving out a kept piece if `except` is one.
    pub(super) fn is_on(
        &mut self,
        cell: Scalar,
        side: &Side,
        except: &Value,
        path: &Path,
    ) -> Done<Truth> {
        let counts = |member: &Value| !matches!(member, Value::Piece(_)) || member != except;
        match side {
            Side::Tiles(tiles) => self.has_tile(cell, tiles, path),
            Side::Kinds(kinds) => {
                let there = self.pieces_at(kinds, Some(cell), path)?;
                let others = there.entries().filter(|(piece, _)| counts(piece));
                self.any_of(others, |_, (_, is_sure)| Ok(presence(is_sure)))
            }
            Side::Pieces(pieces) => self.any_of(
                pieces.entries().filter(|(piece, _)| counts(piece)),
                |this, (piece, is_sure)| {
                    let &Value::Piece(piece) = piece else { return Ok(None) };
                    Ok(and(presence(is_sure), Some(this.covers(piece, cell, path))))
                },
            ),
            Side::Cells(cells) => self.any_of(cells.entries(), |_, (other, is_sure)| {
                Ok(and(presence(is_sure), other.known().map(|other| other == cell)))
            }),
        }
    }

    fn cells_of(&mut self, side: Side, path: &Path) -> Done<Arc<List>> {
        let pieces = match side {
            Side::Cells(cells) => return Ok(cells),
            Side::Tiles(tiles) => return Ok(Arc::new(self.cells_with(tiles, path)?)),
            Side::Kinds(kinds) => Arc::new(self.pieces_of(kinds, path)?),
            Side::Pieces(pieces) => pieces,
        };
        let mut cells = List::default();
        for (piece, is_sure) in pieces.entries() {
            let &Value::Piece(piece) = piece else {
                cells.rest = Some(Value::Unknown);
                continue;
            };
            let covered = self.state(piece, path).cells(self.model.game.stage);
            cells.members.extend(covered.map(|cell| (Value::Known(cell), is_sure)));
        }
        self.spend_on(cells.members.len())?;
        Ok(Arc::new(cells))
    }

    /// The cells that some pieces cover, in reading order, each once.
    pub(super) fn covered(&mut self, pieces: &Expr, path: &Path) -> Done<List> {
        let side = self.side(pieces, path)?;
        let mut cells = List::clone(&*self.cells_of(side, path)?);
        cells.members.sort_by_key(|(cell, is_sure)| (cell.known(), !is_sure));
        cells.members.dedup_by_key(|(cell, _)| cell.known());
        Ok(cells)
    }
}

fn sum(terms: &List) -> Value {
    let (mut low, mut high) = (0_i128, 0_i128);
    for (place, (term, is_sure)) in terms.entries().enumerate() {
        let times = if place < terms.members.len() { 1 } else { 1 << 63 };
        let (least, most) = term.bounds();
        let (least, most) = if is_sure { (least, most) } else { (least.min(0), most.max(0)) };
        low += i128::from(least) * times;
        high += i128::from(most) * times;
    }
    Value::within(low, high)
}

/// The members of all the terms, which are lists.
fn joined(terms: &List) -> List {
    let mut all = List { is_shuffled: terms.is_shuffled, ..List::default() };
    for (place, (term, is_sure)) in terms.entries().enumerate() {
        let mut more = match term {
            Value::List(list) if place < terms.members.len() => List::clone(list),
            Value::List(list) => {
                List { rest: list.candidates().cloned().reduce(Value::or), ..List::default() }
            }
            _ => List::any_number_of(Value::Unknown),
        };
        more.members.iter_mut().for_each(|member| member.1 &= is_sure);
        all = all.join(&more);
    }
    all
}

/// The least or the greatest term.
fn extreme(terms: &List, is_max: bool) -> Value {
    // Bounds are flipped so that it is always the greatest.
    let flip = |(low, high): (i64, i64)| if is_max { (low, high) } else { (!high, !low) };
    let bounds = || terms.entries().map(|(term, is_sure)| (flip(term.bounds()), is_sure));
    let sure = bounds().filter(|(_, is_sure)| *is_sure).map(|(bounds, _)| bounds.0).max();
    let low = sure.or(bounds().map(|(bounds, _)| bounds.0).min());
    let found = low.zip(bounds().map(|(bounds, _)| bounds.1).max()).map(flip);
    found.map_or(Value::Unknown, |(low, high)| Value::between(low, high))
}

/// The first or the last member.
fn end(mut list: List, is_last: bool) -> Value {
    if is_last {
        list.members.reverse();
    }
    if let Some(sure) = list.members.iter().position(|(_, is_sure)| *is_sure && !list.is_shuffled) {
        list.members.truncate(sure + 1);
    }
    list.candidates().cloned().reduce(Value::or).unwrap_or(Value::Unknown)
}
