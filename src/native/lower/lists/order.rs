//! The keys by which pieces come in lists.

use crate::geometry::Grid;
use crate::ir::KindId;
use crate::layout::compact::{Column, Packing};
use crate::native::lower::{Item, LoopKind, Lower, PieceRef};
use crate::native::scalar::{Range, Val};

/// Something about a piece, as it is now or was before the move.
struct SortKey {
    ordered: Ordered,
    in_past: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Ordered {
    Column(Column),
    Kind,
    /// The field at this position among its kind's.
    Field(usize),
}

impl Lower<'_> {
    /// What tells pieces of some kinds apart in a list, but for their slots.
    fn order_columns(&self, kinds: &[KindId]) -> Vec<SortKey> {
        let declared = || kinds.iter().map(|kind| &self.rules.kinds[kind.0]);
        if !declared().any(|kind| kind.ghost) {
            return vec![SortKey { ordered: Ordered::Column(Column::Place), in_past: false }];
        }
        let field_counts = declared().filter(|kind| !kind.single).map(|kind| kind.fields.len());
        let max_fields = field_counts.max().unwrap_or(0);
        let fields = || (0..max_fields).map(Ordered::Field);
        let now = [Ordered::Column(Column::Place), Ordered::Kind]
            .into_iter()
            .chain(fields())
            .chain([Column::Shape, Column::Value].map(Ordered::Column));
        // Other pools have their slots in the order from before the move.
        let is_clocked = kinds.iter().any(|&kind| self.pool(kind).packing == Packing::Clock);
        let before =
            [Ordered::Column(Column::Place)].into_iter().chain(fields()).filter(|_| is_clocked);
        let keys = |in_past| move |ordered| SortKey { ordered, in_past };
        now.map(keys(false)).chain(before.map(keys(true))).collect()
    }

    fn column_of(&self, kind: KindId, ordered: Ordered, in_past: bool) -> Option<Column> {
        let is_clocked = self.pool(kind).packing == Packing::Clock;
        match ordered {
            _ if in_past && !is_clocked => None,
            Ordered::Column(column) => Some(column),
            Ordered::Field(position) => {
                self.rules.kinds[kind.0].fields.get(position).map(|field| Column::Field(field.id))
            }
            Ordered::Kind => None,
        }
    }

    pub fn order_ranges(&mut self, kinds: &[KindId]) -> Vec<Range> {
        let columns = self.order_columns(kinds);
        let range = |SortKey { ordered, in_past }| {
            let of_kind = |&kind: &KindId| match self.column_of(kind, ordered, in_past) {
                Some(column) => self.column_range(kind, column),
                None => Range::exactly(if ordered == Ordered::Kind { kind.0 as i64 } else { 0 }),
            };
            kinds.iter().map(of_kind).reduce(Range::union).unwrap_or(Range::exactly(0))
        };
        columns.into_iter().map(range).collect()
    }

    /// The keys, the first of them its place, by which a piece comes in a list of some kinds.
    pub fn order_keys(&mut self, piece: &PieceRef, kinds: &[KindId]) -> Vec<Val> {
        let columns = self.order_columns(kinds);
        let key = |SortKey { ordered, in_past }| {
            if let (Ordered::Column(column), false) = (ordered, in_past) {
                return self.read(piece, column);
            }
            let of_kind = |lower: &mut Self, piece: &PieceRef| {
                let kind = piece.kinds[0];
                let key = match lower.column_of(kind, ordered, in_past) {
                    Some(column) => {
                        let value = lower.at_time(in_past || lower.scope.in_past(), |lower| {
                            lower.read(piece, column)
                        });
                        // A place in a list has no sign.
                        let is_full_word = lower.column_range(kind, column) == Range::ANY;
                        lower.code.xor(value, if is_full_word { i64::MIN } else { 0 })
                    }
                    None if ordered == Ordered::Kind => lower.code.constant(kind.0 as i64),
                    None => lower.code.constant(0),
                };
                lower.single(key)
            };
            self.by_kind(piece, of_kind).a
        };
        columns.into_iter().map(key).collect()
    }

    /// The less this is, the further along a vector a piece is. It is 0 for a removed piece.
    pub fn rank_along(&mut self, piece: &PieceRef, by: Item) -> Val {
        let (place, least) = (self.read(piece, Column::Place), self.code.reg(0, Range::ANY));
        let is_present = self.code.ne(place, Grid::GONE);
        self.when(is_present, |lower| {
            let first = lower.cell_at(place);
            let rank = lower.cell_rank_along(first, by);
            lower.code.set(least, rank);
            lower.each_cell(piece, place, false, LoopKind::Read, |lower, cell| {
                let rank = lower.cell_rank_along(cell, by);
                let so_far = lower.code.min(lower.code.get(least), rank);
                lower.code.set(least, so_far);
            });
        });
        let (least, range) = (self.code.release(least), self.rank_range(by));
        self.code.assume(least, range)
    }
}
