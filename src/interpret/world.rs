//! A position, spelt out.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Prepared, Stage};
use crate::ir::{KindId, Rules, Scalar, TileId};

/// Everything that moves can change.
#[derive(Clone, Debug, Default)]
pub struct World {
    /// In reading order. Most puzzles never change them, so positions share them.
    pub tiles: Arc<Vec<Ground>>,
    /// The piece of each `piece` kind, and then the others. Between moves, the others are all on
    /// the board and in the order of lists; within a move, none changes its index.
    pub pieces: Vec<PieceState>,
    /// Every entry of every var, as its place in its list.
    pub vars: Vec<u64>,
}

/// A tile, and the place of its value among the tile's values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Ground {
    pub tile: u32,
    pub value: u32,
}

impl Ground {
    pub fn with_value(rules: &Rules, tile: TileId, value: i64) -> Option<Self> {
        let values = &rules.tiles[tile.0].values;
        // Values are nearly always consecutive, and there may be thousands.
        let guess = value.wrapping_sub(values[0]) as usize;
        let place = if values.get(guess) == Some(&value) {
            guess
        } else {
            values.iter().position(|&v| v == value)?
        };
        Some(Self { tile: tile.0 as u32, value: place as u32 })
    }

    pub fn tile(self) -> TileId {
        TileId(self.tile as usize)
    }
}

#[derive(Clone, Debug)]
pub struct PieceState {
    pub kind: KindId,
    /// Its first cell, unless it is removed.
    pub at: Option<Scalar>,
    /// See [`Stage::shape`].
    pub shape: usize,
    pub value: i64,
    /// Each as its place in its list.
    pub fields: SmallVec<[u64; 2]>,
    /// Not part of the state: the glyph that drew it, and a number that follows it as it moves.
    pub glyph: Option<usize>,
    pub id: usize,
}

impl PieceState {
    /// The id of a piece that has not been given one yet.
    pub const NEW: usize = usize::MAX;

    pub fn cells<'a>(&self, stage: &'a Stage) -> impl Iterator<Item = Scalar> + use<'a> {
        let (at, shape) = (
            self.at.unwrap_or_default(),
            if self.at.is_some() { stage.shape(self.shape) } else { &[] },
        );
        shape.iter().map(move |offset| Scalar(at.0 + offset.0, at.1 + offset.1))
    }

    pub fn covers(&self, cell: Scalar, stage: &Stage) -> bool {
        match self.at {
            Some(at) if self.shape > 0 => {
                let offset = Scalar(cell.0.saturating_sub(at.0), cell.1.saturating_sub(at.1));
                stage.shape(self.shape).binary_search(&offset).is_ok()
            }
            at => at == Some(cell),
        }
    }

    /// Whether they differ in nothing but their places.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.kind, self.shape, self.value) == (other.kind, other.shape, other.value)
            && self.fields.iter().eq(&other.fields)
    }

    /// Its part of the state. Pieces come in lists in the order of this.
    fn key(&self, prepared: &Prepared) -> (Option<Scalar>, KindId, &[u64], usize, i64) {
        let value = if prepared.value_is_state[self.kind.0] { self.value } else { 0 };
        (self.at, self.kind, &self.fields, self.shape, value)
    }

    pub fn order(&self, other: &Self, prepared: &Prepared) -> Ordering {
        self.at.cmp(&other.at).then_with(|| self.key(prepared).cmp(&other.key(prepared)))
    }
}

impl World {
    pub fn bytes(&self) -> u64 {
        self.bytes_beside(self) + size_of_val(self.tiles.as_slice()) as u64
    }

    /// The memory that it does not share with `other`.
    pub fn bytes_beside(&self, other: &Self) -> u64 {
        let tiles =
            if Arc::ptr_eq(&self.tiles, &other.tiles) { &[] } else { self.tiles.as_slice() };
        (size_of_val(tiles)
            + size_of_val(self.pieces.as_slice())
            + size_of_val(self.vars.as_slice())) as u64
    }

    /// Ends a move: forgets removed pieces, and puts the others in order.
    pub fn tidy(&mut self, prepared: &Prepared) {
        let singles = prepared.singles.len();
        let mut index = 0..;
        self.pieces.retain(|piece| index.next() < Some(singles) || piece.at.is_some());
        self.pieces[singles..].sort_by(|a, b| a.order(b, prepared));
    }

    /// Gives each added piece the least id that neither this world nor the one before uses.
    pub fn name_new_pieces(&mut self, before: &[PieceState]) {
        if self.pieces.iter().any(|piece| piece.id == PieceState::NEW) {
            let taken: foldhash::HashSet<_> =
                self.pieces.iter().chain(before).map(|piece| piece.id).collect();
            let free = (0..).filter(|id| !taken.contains(id));
            self.pieces
                .iter_mut()
                .filter(|piece| piece.id == PieceState::NEW)
                .zip(free)
                .for_each(|(piece, id)| piece.id = id);
        }
    }

    /// Whether two tidy worlds are one state: they may differ in what no turn can tell apart.
    pub fn same_state(&self, other: &Self, prepared: &Prepared) -> bool {
        self.vars == other.vars
            && self.piece_keys(prepared).eq(other.piece_keys(prepared))
            && (Arc::ptr_eq(&self.tiles, &other.tiles)
                || self.tile_keys(prepared).eq(other.tile_keys(prepared)))
    }

    /// A hash that agrees with [`Self::same_state`].
    pub fn hash_state(&self, prepared: &Prepared, hasher: &mut impl Hasher) {
        self.vars.hash(hasher);
        self.piece_keys(prepared).for_each(|key| key.hash(hasher));
        self.tile_keys(prepared).for_each(|key| key.hash(hasher));
    }

    fn piece_keys(&self, prepared: &Prepared) -> impl Iterator<Item = impl Hash + Eq> {
        self.pieces.iter().map(move |piece| piece.key(prepared))
    }

    fn tile_keys(&self, prepared: &Prepared) -> impl Iterator<Item = Ground> {
        let keeps_value = prepared.tile_values_are_state;
        self.tiles
            .iter()
            .map(move |&ground| if keeps_value { ground } else { Ground { value: 0, ..ground } })
    }
}
