//! The keys by which pieces come in lists.

use super::{Lower, Piece};
use crate::ir::KindId;
use crate::layout::compact::{Column, Packing};
use crate::native::scalar::{Range, Val};

impl Lower<'_> {
    /// What tells pieces of some kinds apart in a list, but for their slots: each column as it is
    /// now or, with `true`, before the move.
    fn order_columns(&self, kinds: &[KindId]) -> Vec<(Ordered, bool)> {
        let declared = || kinds.iter().map(|kind| &self.rules.kinds[kind.0]);
        if !declared().any(|kind| kind.ghost) {
            return vec![(Ordered::Column(Column::Place), false)];
        }
        let fields = || {
            (0..declared()
                .filter(|kind| !kind.single)
                .map(|kind| kind.fields.len())
                .max()
                .unwrap_or(0))
                .map(Ordered::Field)
        };
        let now = [Ordered::Column(Column::Place), Ordered::Kind]
            .into_iter()
            .chain(fields())
            .chain([Column::Shape, Column::Value].map(Ordered::Column));
        // Other pools have their slots in the order from before the move.
        let is_clocked = kinds.iter().any(|&kind| self.pool(kind).packing == Packing::Clock);
        let before =
            [Ordered::Column(Column::Place)].into_iter().chain(fields()).filter(|_| is_clocked);
        now.map(|column| (column, false)).chain(before.map(|column| (column, true))).collect()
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

    pub(super) fn order_ranges(&mut self, kinds: &[KindId]) -> Vec<Range> {
        let columns = self.order_columns(kinds);
        let range = |(ordered, in_past): (Ordered, bool)| {
            let of_kind = |&kind: &KindId| match self.column_of(kind, ordered, in_past) {
                Some(column) => self.column_range(kind, column),
                None => Range::exactly(if ordered == Ordered::Kind { kind.0 as i64 } else { 0 }),
            };
            kinds.iter().map(of_kind).reduce(Range::union).unwrap_or(Range::exactly(0))
        };
        columns.into_iter().map(range).collect()
    }

    /// The keys, the first of them its place, by which a piece comes in a list of some kinds.
    pub(super) fn order_keys(&mut self, piece: &Piece, kinds: &[KindId]) -> Vec<Val> {
        let columns = self.order_columns(kinds);
        let key = |(ordered, in_past): (Ordered, bool)| {
            if let (Ordered::Column(column), false) = (ordered, in_past) {
                return self.read(piece, column);
            }
            let of_kind = |lower: &mut Self, piece: &Piece| {
                let kind = piece.kinds[0];
                let key = match lower.column_of(kind, ordered, in_past) {
                    Some(column) => {
                        let value = lower
                            .at_time(in_past || lower.in_past, |lower| lower.read(piece, column));
                        // A place in a list has no sign.
                        let top_bit = if lower.column_range(kind, column) == Range::ANY {
                            i64::MIN
                        } else {
                            0
                        };
                        lower.code.xor(value, top_bit)
                    }
                    None => lower.code.constant(if ordered == Ordered::Kind {
                        kind.0 as i64
                    } else {
                        0
                    }),
                };
                lower.single(key)
            };
            self.by_kind(piece, of_kind).a
        };
        columns.into_iter().map(key).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Ordered {
    Column(Column),
    Kind,
    /// The field at this position among its kind's.
    Field(usize),
}
