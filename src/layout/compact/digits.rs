//! Says what each few bits of a state mean by themselves, so that a part of a state can be read
//! without unpacking the rest.
//!
//! It must agree with `unpack`. A guided search compares the two on a sample of its states.

use smallvec::{SmallVec, smallvec};

use super::{Column, Fields, Layout, Packing};
use crate::analysis::Part;
use crate::interpret::PieceState;
use crate::ir::{KindId, VarId};
use crate::layout::{Fact, bits};

/// Bits of a state that tell one fact, or none.
pub struct Digit {
    /// Each as its offset and its width. The first holds the lowest bits of the digit's value.
    pub ranges: SmallVec<[(usize, u32); 2]>,
    pub part: Part,
    source: Source,
}

enum Source {
    /// The record of a piece, which is otherwise like this one of the first position.
    Record(usize),
    /// The number of a class's one piece.
    Number(usize),
    /// The bit of a class for the place with this rank.
    Bit(usize, usize),
    Entry(VarId, usize),
    Tile(usize),
}

impl Layout<'_> {
    /// All but those of the clock, and of kinds that no piece of the first position has.
    pub fn digits(&self) -> impl Iterator<Item = Digit> {
        let range = |fields: Fields, index| (fields.offset_of(index), fields.width);
        let mut digits = Vec::new();
        for (kind, (pool, members)) in self.plan.pools.iter().zip(&self.pools.members).enumerate() {
            let part = Part::Kind(KindId(kind));
            digits.extend(members.pieces.iter().enumerate().filter_map(|(slot, &piece)| {
                let ranges = match &pool.packing {
                    Packing::Few { records, .. } => smallvec![range(*records, slot)],
                    Packing::Sorted(columns) => {
                        columns.iter().rev().map(|&it| range(it, slot)).collect()
                    }
                    Packing::Patterned | Packing::Clock => return None,
                };
                Some(Digit { ranges, part, source: Source::Record(piece) })
            }));
        }
        for (index, class) in self.pools.classes.iter().enumerate() {
            let is_board = class.region.pieces.len() > 1;
            digits.extend((0..class.bits.count).map(|rank| Digit {
                ranges: smallvec![range(class.bits, rank)],
                part: Part::Kind(class.kind),
                source: if is_board { Source::Bit(index, rank) } else { Source::Number(index) },
            }));
        }
        let vars = self.plan.vars.iter().zip(&self.game.stage.vars).enumerate();
        for (var, (plan, setup)) in vars.filter(|(_, (plan, _))| !plan.entries.in_clock) {
            digits.extend((0..setup.entries).map(|index| Digit {
                ranges: smallvec![range(plan.entries, index)],
                part: Part::Var(VarId(var)),
                source: Source::Entry(VarId(var), setup.first_entry + index),
            }));
        }
        if let Some(plan) = self.plan.tiles.as_ref().filter(|plan| !plan.cells.in_clock) {
            digits.extend(self.changing.iter().enumerate().map(|(index, &cell)| Digit {
                ranges: smallvec![range(plan.cells, index)],
                part: Part::Tiles,
                source: Source::Tile(cell),
            }));
        }
        digits.sort_by_key(|digit| digit.ranges.first().copied());
        digits.into_iter()
    }

    /// What a value of a digit tells. No state has a value that tells nothing, unless it stands
    /// for the lack of a piece.
    pub fn fact(&self, digit: &Digit, mut value: u64) -> Option<Fact> {
        let placed = |class: usize, rank: Option<usize>| {
            let region = &self.pools.classes[class].region;
            let mut piece = self.start.pieces[region.pieces[0]].clone();
            let place = rank.map_or(Some(&0), |rank| region.places.get(rank))?;
            self.set(&mut piece, Column::Place, (*place).into()).map(|()| Fact::Piece(piece))
        };
        match digit.source {
            Source::Record(like) => {
                let mut piece = PieceState::clone(&self.start.pieces[like]);
                let pool = &self.plan.pools[piece.kind.0];
                for &(column, width) in pool.record.iter().rev() {
                    self.decode(&mut piece, column, bits::read(&[value], 0, width))?;
                    value >>= width;
                }
                Some(Fact::Piece(piece))
            }
            Source::Number(class) => {
                let can_be_gone = self.analysis.kinds[self.pools.classes[class].kind.0].removed;
                placed(class, (value as usize).checked_sub(can_be_gone.into()))
            }
            Source::Bit(class, rank) => placed(class, Some(rank)).filter(|_| value == 1),
            Source::Entry(var, entry) => {
                let fits = u128::from(value) < self.game.stage.vars[var.0].domain.len();
                fits.then_some(Fact::Entry { var, entry, place: value })
            }
            Source::Tile(cell) => Some(Fact::Tile {
                cell,
                ground: *self.plan.tiles.as_ref()?.palette.get(value as usize)?,
            }),
        }
    }
}
