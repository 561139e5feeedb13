//! Runs statements.

use smallvec::SmallVec;

use super::fault::{BLOCKS_PER_REACTION, FaultKind, MAX_NESTING};
use super::{Abort, Domain, Ground, List, Machine, PieceState, World, with_stack};
use crate::diagnostic::Span;
use crate::ir::{Expr, Glyph, KindId, Order, Reaction, Scalar, Selection, Stmt, StmtKind, Type};

/// The index of a member of a `for`, after the key that orders it.
pub(super) type LoopMember = (i128, u64);

impl Machine<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) -> Result<(), Abort> {
        if self.work.blocks_deep >= BLOCKS_PER_REACTION * MAX_NESTING
            && let Some(first) = block.first()
        {
            return Err(FaultKind::NestedTooDeep.at(first.span));
        }
        self.spend(block.len())?;
        self.work.blocks_deep += 1;
        let result = with_stack(|| block.iter().try_for_each(|stmt| self.noted_stmt(stmt)));
        self.work.blocks_deep -= 1;
        result
    }

    /// Runs `work`, and undoes it if it fails. Tells whether it succeeded.
    pub(super) fn attempt(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<(), Abort>,
    ) -> Result<bool, Abort> {
        let mark = self.now.mark();
        match work(self) {
            Ok(()) => Ok(true),
            Err(Abort::Fail(_)) => {
                self.now.undo(mark);
                Ok(false)
            }
            Err(abort) => Err(abort),
        }
    }

    pub(super) fn stmt(&mut self, stmt: &Stmt) -> Result<(), Abort> {
        let span = stmt.span;
        match &stmt.kind {
            StmtKind::Step { piece, by, push } => {
                let (piece, by) = (self.piece(piece)?, self.scalar(by)?);
                self.step(&[piece], by, push.as_ref().into(), span)
            }
            StmtKind::StepAll { pieces, by, push } => {
                let (pieces, by) = (self.list(pieces)?, self.scalar(by)?);
                let mut pieces: Vec<_> = pieces.iter().map(|piece| piece.0 as usize).collect();
                pieces.sort_unstable();
                pieces.dedup();
                if pieces.is_empty() {
                    return Ok(());
                }
                self.step(&pieces, by, push.as_ref().into(), span)
            }
            StmtKind::Slide { pieces, by } => {
                let (pieces, by) = (self.list(pieces)?, self.scalar(by)?);
                self.slide(&pieces, by, span)
            }
            StmtKind::Try(first, second) => {
                let locals = self.has_temporaries.then(|| self.locals[self.frame..].to_vec());
                if self.attempt(|machine| machine.block(first))? {
                    return Ok(());
                }
                if let Some(locals) = locals {
                    self.locals[self.frame..][..locals.len()].clone_from_slice(&locals);
                }
                self.block(second)
            }
            StmtKind::If(test, then, otherwise) => {
                let branch = if self.holds(test)? { then } else { otherwise };
                self.block(branch)
            }
            StmtKind::For { selection, order, body } => {
                let outer = self.work.loop_members;
                let result = self.for_loop(selection, order.as_ref(), body, span);
                self.work.loop_members = outer;
                result
            }
            StmtKind::Repeat(times, body) => {
                (0..self.number(times)?).try_for_each(|_| self.pass(body, span))
            }
            StmtKind::While(test, body) => {
                while self.holds(test)? {
                    self.pass(body, span)?;
                }
                Ok(())
            }
            StmtKind::Settle(body) => self.settle(body, span),
            _ => self.simple_stmt(stmt),
        }
    }

    /// The statements that run no others. They are apart to keep nested reactions' frames small.
    #[inline(never)]
    fn simple_stmt(&mut self, stmt: &Stmt) -> Result<(), Abort> {
        let (rules, stage, span) = (self.game.rules, self.game.stage, stmt.span);
        match &stmt.kind {
            StmtKind::Stop => {
                let piece = self.local(Reaction::PIECE).scalar();
                self.now.stop(piece.0 as usize);
            }
            StmtKind::Put { piece, at } => {
                let (piece, at) = (self.piece(piece)?, self.scalar(at)?);
                self.put(piece, at, span)?;
            }
            StmtKind::Rotate(piece) => {
                let index = self.piece(piece)?;
                let piece = &self.now.world().pieces[index];
                self.now
                    .alter(index, PieceState { shape: stage.turned(piece.shape), ..piece.clone() });
            }
            StmtKind::SetValue { piece, value } => {
                let (index, value) = (self.piece(piece)?, self.number(value)?);
                let piece = self.revalued(self.now.world().pieces[index].clone(), value, span)?;
                self.now.alter(index, piece);
            }
            StmtKind::Add { kind, value, fields, at } => {
                let value = value.as_ref().map(|value| self.number(value)).transpose()?;
                let mut piece = self.new_piece(*kind, fields)?;
                if let Some(value) = value {
                    piece = self.revalued(piece, value, span)?;
                }
                let at = at.as_ref().map_or(Ok(Scalar::default()), |at| self.scalar(at))?;
                let piece = self.now.add(piece);
                self.put(piece, at, span)?;
            }
            StmtKind::Remove(pieces) => {
                self.list(pieces)?.iter().for_each(|piece| self.now.place(piece.0 as usize, None))
            }
            StmtKind::SetTile { cell, tile, value } => {
                let (at, kind) = (self.scalar(cell)?, &rules.tiles[tile.0]);
                let number =
                    value.as_ref().map_or(Ok(kind.values[0]), |value| self.number(value))?;
                let index = self.on_board(at, "`set`", cell.span)?;
                let lacking =
                    || FaultKind::NoSuchTileValue { tile: kind.name.clone(), value: number };
                let ground = Ground::with_value(rules, *tile, number);
                self.afford::<Ground>(self.now.shared_tiles(self.before))?;
                self.now.set_tile(
                    index,
                    ground.ok_or_else(|| {
                        lacking().at(value.as_ref().map_or(span, |value| value.span))
                    })?,
                );
            }
            StmtKind::Cycle { cells, by } => self.cycle(cells, by)?,
            StmtKind::SetVar { var, indexes, value } => {
                let (entry, declared) = (self.entry(*var, indexes)?, &rules.vars[var.0]);
                let place = self.stored(
                    value,
                    &stage.vars[var.0].domain,
                    &declared.name,
                    &declared.list,
                    span,
                )?;
                self.now.set_var(stage.vars[var.0].first_entry + entry, place);
            }
            StmtKind::SetField { piece, field, value } => {
                let piece = self.piece(piece)?;
                let kind = self.now.world().pieces[piece].kind;
                let field = rules.kinds[kind.0].field_index(*field);
                let place = self.stored_field(value, kind, field, span)?;
                self.now.set_field(piece, field, place);
            }
            StmtKind::Let(local, value)
            | StmtKind::Declare(local, value)
            | StmtKind::Assign(local, value) => {
                self.has_temporaries |= matches!(stmt.kind, StmtKind::Declare(..));
                let value = self.value(value)?;
                self.bind(*local, value);
            }
            StmtKind::Require(test) if self.holds(test)? => {}
            StmtKind::Require(_) => return Err(Abort::Fail(span)),
            StmtKind::Charge(amount) => self.charge(amount, "charge")?,
            StmtKind::Lose => return Err(Abort::Lose),
            other => unreachable!("{other:?} runs other statements"),
        }
        Ok(())
    }

    fn cycle(&mut self, cells: &Expr, by: &Expr) -> Result<(), Abort> {
        let (list, by) = (self.list(cells)?, self.number(by)?);
        self.afford::<Scalar>(2 * list.len() as usize + self.now.shared_tiles(self.before))?;
        let indexes = list.iter().map(|cell| self.on_board(cell, "`cycle`", cells.span));
        let indexes = indexes.collect::<Result<SmallVec<[_; 8]>, _>>()?;
        let mut grounds: SmallVec<[_; 8]> =
            indexes.iter().map(|&index| self.now.world().tiles[index]).collect();
        grounds.rotate_right(by.rem_euclid(indexes.len().max(1) as i64) as usize);
        for (index, ground) in indexes.into_iter().zip(grounds) {
            self.count_step(cells.span)?;
            self.now.set_tile(index, ground);
        }
        Ok(())
    }

    pub(super) fn charge(&mut self, amount: &Expr, what: &'static str) -> Result<(), Abort> {
        let value = self.number(amount)?;
        if value < 0 {
            return Err(FaultKind::Negative { what, value }.at(amount.span));
        }
        self.now.charged = self
            .now
            .charged
            .checked_add(value)
            .ok_or_else(|| FaultKind::Overflow.at(amount.span))?;
        Ok(())
    }

    /// Works out a value that is to be stored under `name`, and gives its place in `domain`.
    pub(super) fn stored(
        &mut self,
        value: &Expr,
        domain: &Domain,
        name: &str,
        list: &Expr,
        span: Span,
    ) -> Result<u64, Abort> {
        let scalar = self.scalar(value)?;
        domain.place(scalar).ok_or_else(|| {
            FaultKind::OutsideList {
                name: name.into(),
                value: self.describe(scalar, &value.ty),
                list: list.span,
            }
            .at(span)
        })
    }

    pub(super) fn stored_field(
        &mut self,
        value: &Expr,
        kind: KindId,
        field: usize,
        span: Span,
    ) -> Result<u64, Abort> {
        let declared = &self.game.rules.kinds[kind.0].fields[field];
        self.stored(
            value,
            &self.game.stage.kinds[kind.0].fields[field],
            &declared.name,
            &declared.list,
            span,
        )
    }

    /// A piece with another value, and the first glyph that draws it so.
    fn revalued(&self, piece: PieceState, value: i64, span: Span) -> Result<PieceState, Abort> {
        let rules = self.game.rules;
        if value == piece.value {
            return Ok(piece);
        }
        let draws = |glyph: &Glyph| {
            glyph.pieces.iter().any(|drawn| (drawn.kind, drawn.value) == (piece.kind, value))
        };
        match rules.glyphs.iter().position(draws) {
            None => Err(FaultKind::NoSuchPieceValue {
                kind: rules.kinds[piece.kind.0].name.clone(),
                value,
            }
            .at(span)),
            glyph => Ok(PieceState { value, glyph, ..piece }),
        }
    }

    fn new_piece(&mut self, kind: KindId, given: &[Option<Expr>]) -> Result<PieceState, Abort> {
        let defaults = &self.game.stage.kinds[kind.0].defaults;
        let fields = given.iter().zip(defaults).enumerate().map(|(field, sources)| match sources {
            (Some(value), _) => self.stored_field(value, kind, field, value.span),
            (None, default) => default
                .clone()
                .expect("`add` gives every field with no default")
                .map_err(Abort::Fault),
        });
        let fields = fields.collect::<Result<_, _>>()?;
        let declared = &self.game.rules.kinds[kind.0];
        Ok(PieceState {
            kind,
            at: None,
            shape: 0,
            value: declared.values[0],
            fields,
            glyph: declared.first_glyph,
            id: PieceState::NEW,
        })
    }

    fn pass(&mut self, body: &[Stmt], span: Span) -> Result<(), Abort> {
        self.count_step(span)?;
        self.block(body)
    }

    fn for_loop(
        &mut self,
        selection: &Selection,
        order: Option<&Order>,
        body: &[Stmt],
        span: Span,
    ) -> Result<(), Abort> {
        let of_pieces = matches!(selection.list.ty.member(), Type::Piece(_));
        let list = self.list(&selection.list)?;
        for (_, index) in self.loop_members(&list, selection, order, span)? {
            let member = list.value(index);
            if !of_pieces || self.now.world().pieces[member.scalar().0 as usize].at.is_some() {
                self.bind(selection.local, member);
                self.pass(body, span)?;
            }
        }
        Ok(())
    }

    /// The members of a `for`, in order.
    fn loop_members(
        &mut self,
        list: &List,
        selection: &Selection,
        order: Option<&Order>,
        span: Span,
    ) -> Result<Vec<LoopMember>, Abort> {
        let toward =
            if let Some(Order::Toward(by)) = order { self.scalar(by)? } else { Scalar::default() };
        let mut members = Vec::new();
        for (index, member) in (0..).zip(list.values()) {
            if !self.admits(selection, member.clone())? {
                continue;
            }
            let key = match (order, selection.list.ty.member()) {
                (None, _) => 0,
                (Some(Order::By(key)), _) => self.number(key)?.into(),
                (Some(Order::Toward(_)), Type::Piece(_)) => {
                    -self.reach(member.scalar().0 as usize, toward)
                }
                (Some(Order::Toward(_)), _) => {
                    -self.game.stage.geometry.along(member.scalar(), toward)
                }
            };
            members.push((key, index));
            self.work.loop_members += 1;
            if members.len() > super::MAX_LIST {
                return Err(FaultKind::EndlessTurn.at(span));
            }
        }
        if order.is_some() {
            self.afford::<LoopMember>(members.len() / 2)?;
            members.sort_by_key(|&(key, _)| key);
        }
        Ok(members)
    }

    fn settle(&mut self, body: &[Stmt], span: Span) -> Result<(), Abort> {
        let mut found = self.tidy_world();
        loop {
            self.pass(body, span)?;
            let left = self.tidy_world();
            self.spend(left.pieces.len() + left.vars.len() + left.tiles.len() / 16)?;
            if left.same_state(&found, self.game.prepared) {
                return Ok(());
            }
            found = left;
        }
    }

    /// The index and the new first cell of each piece that the move has moved, the latest first.
    pub fn placings(&self) -> impl Iterator<Item = (usize, Scalar)> {
        self.now.placings()
    }

    /// The position as it stands, as a move that ended now would leave it.
    pub fn tidy_world(&self) -> World {
        let mut world = self.now.world().clone();
        world.tidy(self.game.prepared);
        world
    }
}
