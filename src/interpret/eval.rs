//! Works out expressions.

use std::sync::Arc;

use smallvec::SmallVec;

use super::fault::{FaultKind, MAX_LIST};
use super::list::{Gathering, List, leaps};
use super::place::CellSet;
use super::{Abort, LARGE_BOARD, LONG_LIST, Machine, PieceState, Value, with_stack};
use crate::diagnostic::Span;
use crate::ir::{Binary, Expr, ExprKind, Fold, KindId, Scalar, Selection, Type, Unary, VarId};

impl Machine<'_> {
    pub fn value(&mut self, expr: &Expr) -> Result<Value, Abort> {
        Ok(if let Type::List(_) = expr.ty {
            Value::Many(self.list(expr)?)
        } else {
            Value::One(self.scalar(expr)?)
        })
    }

    pub(super) fn number(&mut self, expr: &Expr) -> Result<i64, Abort> {
        Ok(self.scalar(expr)?.0)
    }

    pub(super) fn holds(&mut self, expr: &Expr) -> Result<bool, Abort> {
        Ok(self.number(expr)? != 0)
    }

    /// The index of a piece in the world.
    pub(super) fn piece(&mut self, expr: &Expr) -> Result<usize, Abort> {
        Ok(self.number(expr)? as usize)
    }

    pub(super) fn scalar(&mut self, expr: &Expr) -> Result<Scalar, Abort> {
        let stage = self.game.stage;
        Ok(match &expr.kind {
            ExprKind::Const(value) => *value,
            ExprKind::Local(local) | ExprKind::Temporary(local) => self.local(*local).scalar(),
            ExprKind::Data(param) => stage.data[param.0].scalar(),
            ExprKind::Layers => i64::from(stage.geometry.layers).into(),
            ExprKind::Param(param) => stage.params[param.0].into(),
            ExprKind::Rows => (stage.geometry.rows as i64).into(),
            ExprKind::Cols => (stage.geometry.cols as i64).into(),
            ExprKind::Single(kind) => (self.game.prepared.single(*kind) as i64).into(),
            _ => with_stack(|| self.compound_scalar(expr))?,
        })
    }

    fn compound_scalar(&mut self, expr: &Expr) -> Result<Scalar, Abort> {
        // The next statement or member of a list asks the watch.
        self.work.unwatched += 1;
        self.count_for(expr.span, 1);
        match &expr.kind {
            ExprKind::Var(var, indexes) => {
                let (entry, setup) = (self.entry(*var, indexes)?, &self.game.stage.vars[var.0]);
                Ok(setup.domain.value(setup.entries_in(self.world())[entry]))
            }
            ExprKind::Field(piece, field) => {
                let index = self.piece(piece)?;
                let piece = self.known(index, expr.span)?;
                let field = self.game.rules.kinds[piece.kind.0].field_index(*field);
                Ok(self.game.stage.kinds[piece.kind.0].fields[field].value(piece.fields[field]))
            }
            ExprKind::Unary(op, operand) => self.unary(*op, operand, expr.span),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, expr.span),
            ExprKind::Fold(fold, selection, term) => {
                Ok(self.fold(*fold, selection, term.as_deref(), expr.span)?.scalar())
            }
            _ => self.inner(expr, Self::scalar),
        }
    }

    /// The forms that give whatever one of their parts gives, list or not.
    fn inner<T>(
        &mut self,
        expr: &Expr,
        eval: fn(&mut Self, &Expr) -> Result<T, Abort>,
    ) -> Result<T, Abort> {
        match &expr.kind {
            ExprKind::If(test, then, otherwise) => {
                let branch = if self.holds(test)? { then } else { otherwise };
                eval(self, branch)
            }
            ExprKind::Let(local, value, body) => {
                let value = self.value(value)?;
                self.bind(*local, value);
                eval(self, body)
            }
            ExprKind::Was(operand) => self.in_past(|machine| eval(machine, operand)),
            ExprKind::Trap(words) => Err(FaultKind::Trap(words.clone()).at(expr.span)),
            other => unreachable!("{other:?} does not have the type {:?}", expr.ty),
        }
    }

    pub(super) fn in_past<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_past, true);
        let result = work(self);
        self.in_past = outer;
        result
    }

    /// The place of an entry among its var's.
    pub fn entry(&mut self, var: VarId, indexes: &[Expr]) -> Result<usize, Abort> {
        let (setup, declared) = (&self.game.stage.vars[var.0], &self.game.rules.vars[var.0]);
        let mut offset = 0;
        for ((index, domain), list) in indexes.iter().zip(&setup.indexes).zip(&declared.indexes) {
            let value = self.scalar(index)?;
            let Some(place) = domain.place(value) else {
                let (name, shown) = (declared.name.clone(), self.describe(value, &index.ty));
                return Err(
                    FaultKind::OutsideTable { name, index: shown, list: list.span }.at(index.span)
                );
            };
            offset = offset * domain.len() as usize + place as usize;
        }
        Ok(offset)
    }

    /// A piece as expressions see it: under `was`, one that this move added is a fault.
    pub(super) fn known(&self, index: usize, span: Span) -> Result<&PieceState, Abort> {
        let piece = self.world().pieces.get(index);
        piece.ok_or_else(|| FaultKind::AddedInThisMove { kind: self.kind_name(index) }.at(span))
    }

    /// A piece as expressions see it or, if this move added it, as it is now.
    fn oldest(&self, index: usize) -> &PieceState {
        self.world().pieces.get(index).unwrap_or(&self.now.world().pieces[index])
    }

    fn placed(&self, index: usize, span: Span) -> Result<(&PieceState, Scalar), Abort> {
        let piece = self.known(index, span)?;
        Ok((
            piece,
            piece.at.ok_or_else(|| FaultKind::Removed { kind: self.kind_name(index) }.at(span))?,
        ))
    }

    pub(super) fn kind_name(&self, piece: usize) -> String {
        self.game.rules.kinds[self.now.world().pieces[piece].kind.0].name.clone()
    }

    fn unary(&mut self, op: Unary, operand: &Expr, span: Span) -> Result<Scalar, Abort> {
        let stage = self.game.stage;
        match op {
            Unary::IsEmpty => return Ok((self.list(operand)?.len() == 0).into()),
            Unary::Outside => {
                return Ok(self
                    .members(operand)?
                    .iter()
                    .any(|cell| !stage.geometry.contains(cell))
                    .into());
            }
            _ => {}
        }
        let value @ Scalar(first, second) = self.scalar(operand)?;
        let negate = |number: i64| number.checked_neg().ok_or_else(|| FaultKind::Overflow.at(span));
        let piece = first as usize;
        Ok(match op {
            Unary::Not => (first == 0).into(),
            Unary::Neg => Scalar(negate(first)?, negate(second)?),
            Unary::Abs => if first < 0 { negate(first)? } else { first }.into(),
            Unary::Sign => first.signum().into(),
            Unary::Ones => i64::from(first.count_ones()).into(),
            Unary::Row => first.into(),
            Unary::Col => second.into(),
            Unary::Cw => Scalar(second, negate(first)?),
            Unary::Ccw => Scalar(negate(second)?, first),
            Unary::Cell => self.placed(piece, span)?.1,
            Unary::Height => stage.extent(self.oldest(piece).shape).0.into(),
            Unary::Width => stage.extent(self.oldest(piece).shape).1.into(),
            Unary::PieceValue => self.oldest(piece).value.into(),
            Unary::TileValue => {
                let ground =
                    self.world().tiles[self.on_board(value, "`.value` of a cell", operand.span)?];
                self.game.rules.tiles[ground.tile().0].values[ground.value as usize].into()
            }
            Unary::IsGone => {
                self.world().pieces.get(piece).is_none_or(|piece| piece.at.is_none()).into()
            }
            Unary::Free => (self.is_open(value) && self.blocker(value).is_none()).into(),
            _ => unreachable!("{op:?} gives a list"),
        })
    }

    pub(super) fn on_board(
        &self,
        cell: Scalar,
        action: &'static str,
        span: Span,
    ) -> Result<usize, Abort> {
        self.game.stage.geometry.index(cell).ok_or_else(|| {
            FaultKind::OffBoard { action, cell: self.describe(cell, &Type::Cell) }.at(span)
        })
    }

    fn binary(
        &mut self,
        op: Binary,
        left: &Expr,
        right: &Expr,
        span: Span,
    ) -> Result<Scalar, Abort> {
        Ok(match op {
            Binary::And => (self.holds(left)? && self.holds(right)?).into(),
            Binary::Or => (self.holds(left)? || self.holds(right)?).into(),
            Binary::On => self.share_a_cell(left, right)?.into(),
            Binary::In => {
                let value = self.value(left)?;
                self.find(right, |_| Ok(value))?.is_some().into()
            }
            Binary::Find => {
                let index =
                    self.find(left, |machine| machine.value(right))?.map_or(Ok(-1), i64::try_from);
                index.map_err(|_| FaultKind::Overflow.at(span))?.into()
            }
            Binary::Eq | Binary::Ne if left.ty.is_list() => {
                ((self.list(left)? == self.list(right)?) == (op == Binary::Eq)).into()
            }
            Binary::Index => self.member(left, right)?.scalar(),
            Binary::Distance => {
                let (from, to) = (self.scalar(left)?, self.scalar(right)?);
                let distance = from
                    .0
                    .abs_diff(to.0)
                    .checked_add(from.1.abs_diff(to.1))
                    .and_then(|sum| i64::try_from(sum).ok());
                distance.ok_or_else(|| FaultKind::Overflow.at(span))?.into()
            }
            Binary::Blocked | Binary::Room => {
                let (piece, by) = (self.piece(left)?, self.scalar(right)?);
                self.known(piece, left.span)?;
                let most = if op == Binary::Room { usize::MAX } else { 1 };
                let room = self.room(piece, by, most);
                self.spend(room)?;
                if op == Binary::Room { (room as i64).into() } else { (room == 0).into() }
            }
            _ => {
                let (a, b) = (self.scalar(left)?, self.scalar(right)?);
                if matches!(op, Binary::Div | Binary::Mod) && b.0 == 0 {
                    return Err(FaultKind::DivisionByZero.at(span));
                }
                if matches!(op, Binary::Shl | Binary::Shr) && !(0..64).contains(&b.0) {
                    return Err(FaultKind::BadShift(b.0).at(right.span));
                }
                // A number times a vector is worked out as the vector times the number.
                let (a, b) =
                    if op == Binary::Mul && right.ty == Type::Vector { (b, a) } else { (a, b) };
                op.apply(a, b).ok_or_else(|| FaultKind::Overflow.at(span))?
            }
        })
    }

    fn find(
        &mut self,
        list: &Expr,
        value: impl FnOnce(&mut Self) -> Result<Value, Abort>,
    ) -> Result<Option<u64>, Abort> {
        let (list, value) = (self.list(list)?, value(self)?);
        if let List::Items(_) | List::Nested(_) = list {
            self.spend(list.len() as usize)?;
        }
        Ok(list.find(&value))
    }

    fn member(&mut self, list: &Expr, index: &Expr) -> Result<Value, Abort> {
        let (list, at) = (self.list(list)?, self.number(index)?);
        let place = u64::try_from(at).ok().filter(|&place| u128::from(place) < list.len());
        Ok(list.value(place.ok_or_else(|| {
            FaultKind::NoSuchMember { index: at, len: list.len() }.at(index.span)
        })?))
    }

    /// Binds a selection's local to a member of its list, and tells whether the filter keeps it.
    pub(super) fn admits(&mut self, selection: &Selection, member: Value) -> Result<bool, Abort> {
        self.count_look(selection.list.span)?;
        self.bind(selection.local, member);
        selection.filter.as_ref().map_or(Ok(true), |filter| self.holds(filter))
    }

    fn fold(
        &mut self,
        fold: Fold,
        selection: &Selection,
        term: Option<&Expr>,
        span: Span,
    ) -> Result<Value, Abort> {
        match (fold, term) {
            (Fold::Collect, Some(term)) => {
                return self.collect(selection, term, span).map(Value::Many);
            }
            (Fold::Order, Some(key)) => return self.sorted(selection, key, span).map(Value::Many),
            (Fold::Accumulate(so_far), Some(term)) => {
                return self.accumulate(so_far, selection, term);
            }
            _ => {}
        }
        let list = self.list(&selection.list)?;
        let fit = |total: i128| {
            i64::try_from(total)
                .map(|total| Value::One(total.into()))
                .map_err(|_| FaultKind::Overflow.at(span))
        };
        match (fold, &selection.filter) {
            (Fold::Count, None) => return fit(list.len() as i128),
            (Fold::Last, None) if list.len() > 0 => return Ok(list.value((list.len() - 1) as u64)),
            _ => {}
        }
        let (mut total, mut best, mut last) = (0, None::<i64>, None);
        for (index, member) in (0..).zip(list.values()) {
            if !self.admits(selection, member)? {
                continue;
            }
            let value = term.map_or(Ok(1), |term| self.number(term))?;
            (total, last) = (total + i128::from(value), Some(index));
            match fold {
                Fold::All | Fold::Any if (value != 0) == (fold == Fold::Any) => {
                    return fit(value.into());
                }
                Fold::First => break,
                Fold::Min => best = Some(best.map_or(value, |best| best.min(value))),
                Fold::Max => best = Some(best.map_or(value, |best| best.max(value))),
                _ => {}
            }
        }
        let nothing = |fold| FaultKind::OfNothing { fold }.at(span);
        match fold {
            Fold::All | Fold::Any => fit((fold == Fold::All).into()),
            Fold::First => Ok(list.value(last.ok_or_else(|| nothing("first"))?)),
            Fold::Last => Ok(list.value(last.ok_or_else(|| nothing("last"))?)),
            Fold::Min => fit(best.ok_or_else(|| nothing("min"))?.into()),
            Fold::Max => fit(best.ok_or_else(|| nothing("max"))?.into()),
            _ => fit(total),
        }
    }

    pub(super) fn list(&mut self, expr: &Expr) -> Result<List, Abort> {
        match &expr.kind {
            ExprKind::Local(local) | ExprKind::Temporary(local) => {
                return Ok(self.local(*local).clone().list());
            }
            ExprKind::Data(param) => return Ok(self.game.stage.data[param.0].clone().list()),
            _ => {}
        }
        let list = with_stack(|| self.compound_list(expr))?;
        if let List::Items(items) = &list {
            if items.len() >= LONG_LIST && Arc::strong_count(items) == 1 {
                self.long_lists.push(items.clone());
            }
            self.count_for(expr.span, items.len());
            self.spend(items.len())?;
        }
        Ok(list)
    }

    fn compound_list(&mut self, expr: &Expr) -> Result<List, Abort> {
        let stage = self.game.stage;
        Ok(match &expr.kind {
            ExprKind::Fold(fold, selection, term) => {
                self.fold(*fold, selection, term.as_deref(), expr.span)?.list()
            }
            ExprKind::Spread(spread) => self.spread(spread, expr.span)?,
            ExprKind::Binary(Binary::Index, list, index) => self.member(list, index)?.list(),
            ExprKind::List(lists) if expr.ty.member().is_list() => {
                lists.iter().map(|list| self.value(list)).collect::<Result<_, _>>()?
            }
            ExprKind::List(items) => {
                items.iter().map(|item| self.scalar(item)).collect::<Result<_, _>>()?
            }
            ExprKind::Cells => List::Board(stage.geometry),
            ExprKind::Tiles(tiles) => {
                self.spend(stage.geometry.len())?;
                let grounds = self.world().tiles.iter();
                if self.claim.is_some() && grounds.len() >= LARGE_BOARD {
                    let count = grounds.filter(|ground| tiles.contains(&ground.tile())).count();
                    self.afford::<Scalar>(3 * count)?;
                }
                self.cells_of(&CellSet::Tiles(tiles)).into_iter().collect()
            }
            ExprKind::Pieces(kinds) => {
                self.in_order(self.pieces_where(kinds, |piece| piece.at.is_some()))
            }
            ExprKind::PiecesAt(kinds, cell) => {
                let cell = self.scalar(cell)?;
                self.in_order(self.pieces_where(kinds, |piece| piece.covers(cell, stage)))
            }
            ExprKind::Unary(Unary::AsList, piece) => {
                let index = self.piece(piece)?;
                self.known(index, piece.span)?
                    .at
                    .map(|_| Scalar::from(index as i64))
                    .into_iter()
                    .collect()
            }
            ExprKind::Unary(Unary::Cells, piece) => {
                let index = self.piece(piece)?;
                self.placed(index, expr.span)?.0.cells(stage).collect()
            }
            ExprKind::Unary(Unary::Covered, pieces) => {
                let pieces = self.place(pieces)?;
                let mut cells = self.cells_of(&pieces);
                cells.sort_unstable();
                cells.dedup();
                cells.into_iter().collect()
            }
            ExprKind::Unary(Unary::Neighbors, cell) => {
                let cell = self.scalar(cell)?;
                stage.neighbors(cell).collect()
            }
            ExprKind::Binary(Binary::Range, low, high) => {
                List::Range(self.number(low)?, self.number(high)?)
            }
            ExprKind::Binary(Binary::Join, left, right) => {
                let (left, right) = (self.list(left)?, self.list(right)?);
                if left.len() + right.len() > MAX_LIST as u128 {
                    return Err(FaultKind::ListTooLong.at(expr.span));
                }
                self.afford::<Scalar>(2 * (left.len() + right.len()) as usize)?;
                let mut all = Gathering::default();
                left.values().chain(right.values()).for_each(|value| all.push(value));
                all.finish()
            }
            ExprKind::Binary(Binary::Leaps, a, b) => {
                let vectors = leaps(self.number(a)?, self.number(b)?);
                vectors.ok_or_else(|| FaultKind::Overflow.at(expr.span))?.into_iter().collect()
            }
            _ => self.inner(expr, Self::list)?,
        })
    }

    /// A list, or a single value as a list of one.
    pub(super) fn members(&mut self, expr: &Expr) -> Result<List, Abort> {
        Ok(match self.value(expr)? {
            Value::One(value) => List::One(value),
            Value::Many(list) => list,
        })
    }

    pub(super) fn pieces_where(
        &self,
        kinds: &[KindId],
        keep: impl Fn(&PieceState) -> bool,
    ) -> SmallVec<[usize; 8]> {
        let pieces = self.world().pieces.iter().enumerate();
        pieces
            .filter(|(_, piece)| kinds.contains(&piece.kind) && keep(piece))
            .map(|(index, _)| index)
            .collect()
    }

    /// Pieces in the order of lists. Their indexes are their order from before the move.
    pub(super) fn in_order(&self, mut indexes: SmallVec<[usize; 8]>) -> List {
        let pieces = &self.world().pieces;
        indexes.sort_unstable_by(|&a, &b| {
            pieces[a].order(&pieces[b], self.game.prepared).then(a.cmp(&b))
        });
        indexes.into_iter().map(|index| Scalar::from(index as i64)).collect()
    }
}
