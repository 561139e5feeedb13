//! What is known of pieces. A forgotten one may be anywhere, but for where a known one blocks it.

use smallvec::SmallVec;

use super::value::{List, Piece, Truth, Value, and, not};
use super::{Done, Failure, Path, Projector};
use crate::interpret::PieceState;
use crate::ir::{FieldId, KindId, Scalar, Unary};

impl Projector<'_> {
    pub(super) fn known_pieces(&self, kinds: &[KindId]) -> SmallVec<[Piece; 8]> {
        let all = (0..self.pieces.len())
            .map(Piece::Kept)
            .chain((0..self.model.fixed.len()).map(Piece::Fixed));
        all.filter(|&piece| kinds.contains(&self.kind(piece))).collect()
    }

    pub(super) fn kind(&self, piece: Piece) -> KindId {
        match piece {
            Piece::Kept(kept) => self.pieces[kept].1.kind,
            Piece::Fixed(fixed) => self.model.fixed[fixed].kind,
        }
    }

    pub(super) fn is_ghost(&self, piece: Piece) -> bool {
        self.model.game.rules.kinds[self.kind(piece).0].ghost
    }

    pub(super) fn state(&mut self, piece: Piece, path: &Path) -> PieceState {
        match piece {
            Piece::Kept(kept) => {
                let (token, traits) = self.pieces[kept];
                self.model.piece_on(traits, self.spot(token, path))
            }
            Piece::Fixed(fixed) => self.model.fixed[fixed].clone(),
        }
    }

    /// Its state, less its place and the fields that change. That reads nothing.
    fn traits(&self, piece: Piece) -> PieceState {
        match piece {
            Piece::Kept(kept) => self.model.piece_on(self.pieces[kept].1, 0),
            Piece::Fixed(fixed) => self.model.fixed[fixed].clone(),
        }
    }

    pub(super) fn change(
        &mut self,
        kept: usize,
        path: &mut Path,
        edit: impl FnOnce(&mut PieceState),
    ) {
        let mut state = self.state(Piece::Kept(kept), path);
        edit(&mut state);
        self.move_token(self.pieces[kept].0, self.model.spot_of(&state), path);
    }

    pub(super) fn is_gone(&mut self, piece: Piece, path: &Path) -> bool {
        self.model.analysis.kinds[self.kind(piece).0].removed
            && self.state(piece, path).at.is_none()
    }

    pub(super) fn field(&mut self, piece: Piece, field: FieldId, path: &Path) -> Scalar {
        let (game, kind) = (self.model.game, self.kind(piece));
        let field = game.rules.kinds[kind.0].field_index(field);
        let changes = self.model.changes_field(kind, field);
        let state = if changes { self.state(piece, path) } else { self.traits(piece) };
        game.stage.kinds[kind.0].fields[field].value(state.fields[field])
    }

    /// A property of a piece, which is of one of these kinds.
    pub(super) fn of_piece(
        &mut self,
        op: Unary,
        piece: &Value,
        kinds: &[KindId],
        path: &Path,
    ) -> Done<Value> {
        let (model, stage) = (self.model, self.model.game.stage);
        let &Value::Piece(known) = piece else {
            let may_be_gone = kinds.iter().any(|kind| model.analysis.kinds[kind.0].removed);
            return Ok(match op {
                Unary::IsGone => (!may_be_gone
                    && kinds.iter().all(|kind| !model.analysis.kinds[kind.0].added))
                .then_some(false)
                .into(),
                Unary::AsList => {
                    List { members: vec![(piece.clone(), !may_be_gone)], ..List::default() }.into()
                }
                Unary::Cells => List::any_number_of(Value::Unknown).into(),
                _ => Value::Unknown,
            });
        };
        Ok(match op {
            Unary::Cell => self.state(known, path).at.into(),
            Unary::Cells => List::of(self.state(known, path).cells(stage)).into(),
            Unary::Height => Value::number(stage.extent(self.traits(known).shape).0),
            Unary::Width => Value::number(stage.extent(self.traits(known).shape).1),
            Unary::PieceValue => Value::number(self.traits(known).value),
            Unary::IsGone => Some(self.is_gone(known, path)).into(),
            Unary::AsList => {
                let members = (!self.is_gone(known, path)).then(|| (piece.clone(), true));
                List { members: members.into_iter().collect(), ..List::default() }.into()
            }
            _ => return Err(Failure::Unprojectable),
        })
    }

    /// The known piece other than a ghost that covers a cell.
    pub(super) fn blocker(&mut self, cell: Scalar, path: &Path) -> Option<Piece> {
        let stage = self.model.game.stage;
        let index = stage.geometry.index(cell)?;
        let mut has_unmoved = false;
        for kept in 0..self.pieces.len() {
            let (piece, (token, traits)) = (Piece::Kept(kept), self.pieces[kept]);
            match path.moved(token) {
                _ if self.is_ghost(piece) => {}
                Some(spot) if self.model.piece_on(traits, spot).covers(cell, stage) => {
                    return Some(piece);
                }
                Some(_) => {}
                None => has_unmoved = true,
            }
        }
        if has_unmoved
            && let Some(token) = usize::from(self.read(self.blocker_register(index))).checked_sub(1)
            && path.moved(token).is_none()
        {
            return self.pieces.iter().position(|(other, _)| *other == token).map(Piece::Kept);
        }
        // The next check of the budget sees this.
        self.meter.spent += self.model.fixed.len() as u64;
        let blocks =
            |piece: &PieceState| !stage.kinds[piece.kind.0].ghost && piece.covers(cell, stage);
        self.model.fixed.iter().position(blocks).map(Piece::Fixed)
    }

    pub(super) fn covers(&mut self, piece: Piece, cell: Scalar, path: &Path) -> bool {
        match piece {
            Piece::Kept(_) if !self.is_ghost(piece) => self.blocker(cell, path) == Some(piece),
            _ => self.state(piece, path).covers(cell, self.model.game.stage),
        }
    }

    /// Whether a cell is open, and no other piece keeps this one, or with none any, off it.
    pub(super) fn has_room_for(
        &mut self,
        cell: Scalar,
        piece: Option<Piece>,
        path: &Path,
    ) -> Done<Truth> {
        let is_open = self.is_open(cell, path)?;
        if is_open == Some(false) || piece.is_some_and(|piece| self.is_ghost(piece)) {
            return Ok(is_open);
        }
        let is_taken = match self.blocker(cell, path) {
            Some(blocker) => Some(Some(blocker) != piece),
            None => (!self.has_solid_others).then_some(false),
        };
        Ok(and(is_open, not(is_taken)))
    }

    /// The pieces of some kinds that are on the board, in any order.
    pub(super) fn pieces_of(&mut self, kinds: &[KindId], path: &Path) -> Done<List> {
        self.spend_on(self.pieces.len() + self.model.fixed.len())?;
        let mut pieces = self.known_pieces(kinds);
        pieces.retain(|piece| !self.is_gone(*piece, path));
        Ok(List {
            members: pieces.into_iter().map(|piece| (Value::Piece(piece), true)).collect(),
            rest: kinds.iter().any(|kind| self.has_others[kind.0]).then_some(Value::Other),
            is_shuffled: true,
        })
    }

    /// Those that cover a cell.
    pub(super) fn pieces_at(
        &mut self,
        kinds: &[KindId],
        cell: Option<Scalar>,
        path: &Path,
    ) -> Done<List> {
        let Some(cell) = cell else {
            let mut list = self.pieces_of(kinds, path)?;
            list.members.iter_mut().for_each(|(_, is_sure)| *is_sure = false);
            return Ok(list);
        };
        self.spend_on(self.pieces.len() + self.model.fixed.len())?;
        let mut pieces = self.known_pieces(kinds);
        pieces.retain(|piece| self.covers(*piece, cell, path));
        Ok(List {
            members: pieces.into_iter().map(|piece| (Value::Piece(piece), true)).collect(),
            rest: self.may_hold_other(kinds, cell, path).then_some(Value::Other),
            is_shuffled: true,
        })
    }

    /// Whether a forgotten piece of these kinds may cover a cell.
    pub(super) fn may_hold_other(&mut self, kinds: &[KindId], cell: Scalar, path: &Path) -> bool {
        let game = self.model.game;
        let has = |ghost| {
            kinds
                .iter()
                .any(|kind| self.has_others[kind.0] && game.rules.kinds[kind.0].ghost == ghost)
        };
        let (has_ghosts, has_solids) = (has(true), has(false));
        game.stage.geometry.contains(cell)
            && (has_ghosts || has_solids && self.blocker(cell, path).is_none())
    }

    /// Puts known pieces in the order of lists. Two with one place leave it in doubt.
    pub(super) fn in_order(&mut self, mut list: List, path: &Path) -> Done<List> {
        list.is_shuffled = false;
        if list.members.len() > 1 {
            self.spend_on(4 * list.members.len())?;
            let mut place = |(member, _): &(Value, bool)| match *member {
                Value::Piece(piece) => self.state(piece, path).at,
                _ => None,
            };
            list.members.sort_by_cached_key(&mut place);
            list.is_shuffled = !list.members.iter().map(place).is_sorted_by(|a, b| a < b);
        }
        Ok(list)
    }
}
