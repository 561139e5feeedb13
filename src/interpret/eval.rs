//! Works out expressions.

use std::rc::Rc;

use smallvec::SmallVec;

use super::fault::{FaultKind, MAX_LIST};
use super::list::{List, leaps};
use super::place::CellSet;
use super::{Abort, LARGE_BOARD, LONG_LIST, Machine, PieceState, Value, with_stack};
use crate::diagnostic::Span;
use crate::ir::{Binary, Expr, ExprKind, Fold, KindId, Scalar, Selection, Type, Unary, VarId};

impl Machine<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Result<Value, Abort> {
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
            ExprKind::Local(local) => match self.local(*local) {
                Value::One(value) => *value,
                Value::Many(_) => unreachable!("the checker gave this local another type"),
            },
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
        match &expr.kind {
            ExprKind::Var(var, indexes) => {
                let entry = self.entry(*var, indexes)?;
                Ok(self.game.stage.vars[var.0].domain.value(self.world().vars[entry]))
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
                self.fold(*fold, selection, term.as_deref(), expr.span)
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
            other => unreachable!("{other:?} does not have the type {:?}", expr.ty),
        }
    }

    pub(super) fn in_past<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_past, true);
        let result = work(self);
        self.in_past = outer;
        result
    }

    /// The place in `World::vars` of a var or of a table's entry.
    pub(super) fn entry(&mut self, var: VarId, indexes: &[Expr]) -> Result<usize, Abort> {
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
        Ok(setup.first_entry + offset)
    }

    /// A piece as expressions see it: under `was`, one that this move added is a fault.
    pub(super) fn known(&self, index: usize, span: Span) -> Result<&PieceState, Abort> {
        let piece = self.world().pieces.get(index);
        piece.ok_or_else(|| FaultKind::AddedInThisMove { kind: self.kind_name(index) }.at(span))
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
            Unary::Row => first.into(),
            Unary::Col => second.into(),
            Unary::Cw | Unary::Ccw => stage
                .geometry
                .turned(value, op == Unary::Cw)
                .ok_or_else(|| FaultKind::Overflow.at(span))?,
            Unary::Cell => self.placed(piece, span)?.1,
            Unary::Height => stage.extent(self.now.world().pieces[piece].shape).0.into(),
            Unary::Width => stage.extent(self.now.world().pieces[piece].shape).1.into(),
            Unary::PieceValue => self.now.world().pieces[piece].value.into(),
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
        self.game
            .stage
            .geometry
            .index(cell)
            .ok_or_else(|| FaultKind::OffBoard { action, row: cell.0, col: cell.1 }.at(span))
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
                let value = self.scalar(left)?;
                self.list(right)?.contains(value).into()
            }
            Binary::Index => {
                let (list, index) = (self.list(left)?, self.number(right)?);
                let member = u64::try_from(index).ok().and_then(|index| list.get(index));
                member.ok_or_else(|| {
                    FaultKind::NoSuchMember { index, len: list.len() }.at(right.span)
                })?
            }
            Binary::Distance => {
                let (from, to) = (self.scalar(left)?, self.scalar(right)?);
                let distance = self.game.stage.geometry.distance(from, to);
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
                // A number times a vector is worked out as the vector times the number.
                let (a, b) =
                    if op == Binary::Mul && right.ty == Type::Vector { (b, a) } else { (a, b) };
                op.apply(a, b).ok_or_else(|| FaultKind::Overflow.at(span))?
            }
        })
    }

    /// Binds a selection's local to a member of its list, and tells whether the filter keeps it.
    pub(super) fn admits(&mut self, selection: &Selection, member: Scalar) -> Result<bool, Abort> {
        self.count_look(selection.list.span)?;
        self.bind(selection.local, Value::One(member));
        selection.filter.as_ref().map_or(Ok(true), |filter| self.holds(filter))
    }

    fn fold(
        &mut self,
        fold: Fold,
        selection: &Selection,
        term: Option<&Expr>,
        span: Span,
    ) -> Result<Scalar, Abort> {
        let list = self.list(&selection.list)?;
        let fit = |total: i128| {
            i64::try_from(total).map(Scalar::from).map_err(|_| FaultKind::Overflow.at(span))
        };
        let nothing = |fold| FaultKind::OfNothing { fold }.at(span);
        match (fold, &selection.filter) {
            (Fold::Count, None) => return fit(list.len() as i128),
            (Fold::Last, None) if list.len() > 0 => {
                return list.get((list.len() - 1) as u64).ok_or_else(|| nothing("last"));
            }
            _ => {}
        }
        let (mut total, mut best) = (0, None::<Scalar>);
        for member in list.iter() {
            if !self.admits(selection, member)? {
                continue;
            }
            let value = term.map_or(Ok(member), |term| self.scalar(term))?;
            match fold {
                Fold::All if value.0 == 0 => return Ok(false.into()),
                Fold::Any if value.0 != 0 => return Ok(true.into()),
                Fold::All | Fold::Any => {}
                Fold::First => return Ok(member),
                Fold::Count => total += 1,
                Fold::Sum => total += i128::from(value.0),
                Fold::Last => best = Some(member),
                Fold::Min => best = Some(best.map_or(value, |best| best.min(value))),
                Fold::Max => best = Some(best.map_or(value, |best| best.max(value))),
            }
        }
        match fold {
            Fold::All | Fold::Any => Ok((fold == Fold::All).into()),
            Fold::Count | Fold::Sum => fit(total),
            Fold::First => Err(nothing("first")),
            Fold::Last => best.ok_or_else(|| nothing("last")),
            Fold::Min => best.ok_or_else(|| nothing("min")),
            Fold::Max => best.ok_or_else(|| nothing("max")),
        }
    }

    pub(super) fn list(&mut self, expr: &Expr) -> Result<List, Abort> {
        let list = with_stack(|| self.compound_list(expr))?;
        if let List::Items(items) = &list {
            if items.len() >= LONG_LIST && Rc::strong_count(items) == 1 {
                self.long_lists.push(items.clone());
            }
            self.spend(items.len())?;
        }
        Ok(list)
    }

    fn compound_list(&mut self, expr: &Expr) -> Result<List, Abort> {
        let stage = self.game.stage;
        Ok(match &expr.kind {
            ExprKind::Local(local) => match self.local(*local) {
                Value::Many(list) => list.clone(),
                Value::One(_) => unreachable!("the checker gave this local another type"),
            },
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
                let steps = stage.geometry.steps_to_neighbors().iter();
                let open = steps.filter(|&&by| !stage.has_wall(cell, by));
                open.filter_map(|&by| stage.geometry.step(cell, by)).collect()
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
                left.iter().chain(right.iter()).collect()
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
