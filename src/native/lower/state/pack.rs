//! Packs pieces again. Interchangeable ones are sorted, so that equal states get equal words.

use crate::ir::KindId;
use crate::layout::compact::{Column, Fields, Packing, Table};
use crate::native::lower::{List, LoopKind, Lower, PieceRef};
use crate::native::scalar::{Range, Val};
use crate::optimisations::FastPath;

impl Lower<'_> {
    /// Brings the packed state up to date with the pieces of the kinds that may have changed.
    pub fn pack(&mut self, has_changed: impl Fn(KindId) -> bool) {
        for kind in self.kinds().filter(|&kind| has_changed(kind)) {
            match &self.pool(kind).packing {
                Packing::Few { records, classes } => self.pack_few(kind, *records, classes),
                Packing::Sorted(columns) => self.scoped(|lower| lower.pack_sorted(kind, columns)),
                Packing::Patterned | Packing::Clock => {}
            }
        }
    }

    fn encode(&mut self, piece: &PieceRef, kind: KindId, column: Column, width: u32) -> Val {
        let value = self.read(piece, column);
        match column {
            Column::Place if self.pool(kind).numbered => {
                self.look_up(Table::Numbers(kind), value, Range::of_bits(width))
            }
            Column::Value => {
                let least = self.column_range(kind, column).low;
                self.code.sub(value, least)
            }
            _ => value,
        }
    }

    fn pack_few(&mut self, kind: KindId, fields: Fields, classes: &[usize]) {
        let pool = self.pool(kind);
        // Only `settle` packs a state that the move then goes on to change.
        if !self.analysis.settles && self.is_as_in_parent(kind) {
            return;
        }
        let record = |slot: usize| {
            let piece = PieceRef { slot: self.code.constant(slot as i64), kinds: vec![kind] };
            let record =
                pool.record.iter().fold(self.code.constant(0), |record, &(column, width)| {
                    let (earlier, code) = (
                        self.code.shl(record, i64::from(width)),
                        self.encode(&piece, kind, column, width),
                    );
                    self.code.or(earlier, code)
                });
            // Nothing is left of a removed piece, unless it is a `piece`, which may be put back.
            let is_present = self.is_present(&piece);
            if self.rules.kinds[kind.0].single || pool.record.len() == 1 {
                record
            } else {
                self.code.select(is_present, record, 0)
            }
        };
        let mut records: Vec<_> = pool.slots().map(record).collect();
        classes.iter().fold(0, |first, size| {
            let class = &mut records[first..first + size];
            let mut changed =
                (0..*size).filter(|nth| !self.is_slot_as_in_parent(kind, pool.first + first + nth));
            match (changed.next(), changed.next()) {
                (one, None) if self.takes(FastPath::SortedIn, *size > 1) => {
                    one.into_iter().for_each(|one| self.sort_in(class, one))
                }
                _ => self.sort_words(class),
            }
            first + size
        });
        let per_word = 63 / fields.width.max(1) as usize;
        for (index, run) in records.chunks(per_word).enumerate() {
            let shifted: Vec<_> = (0..)
                .zip(run)
                .map(|(nth, &record)| self.code.shl(record, nth * i64::from(fields.width)))
                .collect();
            let word = self.code.any(shifted);
            self.write_run(fields, index * per_word, run.len(), word);
        }
    }

    fn pack_sorted(&mut self, kind: KindId, columns: &[Fields]) {
        let pool = self.pool(kind);
        let write = |lower: &mut Self, piece: &PieceRef, nth: Val| {
            for (&(column, width), &fields) in pool.record.iter().zip(columns) {
                let code = lower.encode(piece, kind, column, width);
                lower.write_field(fields, nth, code);
            }
        };
        let zero = self.code.constant(0);
        if self.rules.kinds[kind.0].single {
            let piece = PieceRef { slot: self.code.constant(pool.first as i64), kinds: vec![kind] };
            return write(self, &piece, zero);
        }
        let ordered = self.indexable(&List::pieces(&[kind], false));
        let (len, most) = (self.max_len(&ordered), self.code.constant(columns[0].count as i64));
        // What was packed before may have had more pieces.
        let count = if self.analysis.kinds[kind.0].removed { most } else { len };
        self.count_up(count, LoopKind::Write, |lower, nth| {
            let is_there = lower.code.lt(nth, len);
            lower.either(is_there, |lower, is_there| {
                if !is_there {
                    return columns.iter().for_each(|&fields| lower.write_field(fields, nth, zero));
                }
                let slot = lower.member(&ordered, nth).a;
                let piece = lower.piece_in(slot, &[kind]);
                write(lower, &piece, nth);
            });
        });
    }
}
