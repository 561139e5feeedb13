//! Unpacks the pieces of a state, and packs them again.

use super::control::Passes;
use super::lists::List;
use super::{Held, Lower, Piece};
use crate::ir::KindId;
use crate::layout::compact::{Column, Fields, Grid, Packing, SlotFact, Table};
use crate::native::scalar::{Range, Val};

impl Lower<'_> {
    pub(super) fn kinds(&self) -> impl Iterator<Item = KindId> + use<> {
        (0..self.rules.kinds.len()).map(KindId)
    }

    pub(super) fn unpack(&mut self) {
        for kind in self.kinds() {
            match &self.pool(kind).packing {
                Packing::Few { records, .. } => self.unpack_few(kind, *records),
                Packing::Patterned => self.unpack_patterned(kind),
                Packing::Sorted(columns) => self.unpack_sorted(kind, columns),
                Packing::Clock => {}
            }
        }
        if self.plan.has_footprints {
            let occupied = self.code.reg(0, Range::ANY);
            self.each_slot(&self.rules.solid_kinds(), (Passes::Read, 0), &mut |lower, piece| {
                let place = lower.read(piece, Column::Place);
                let footprint = lower.footprint(piece, place, false);
                let so_far = lower.code.or(lower.code.get(occupied), footprint);
                lower.code.set(occupied, so_far);
            });
            let occupied = self.code.release(occupied);
            self.code.set(self.reg(Held::Occupied), occupied);
        }
    }

    /// Leaves the covers empty for the next state.
    pub(super) fn clear_covers(&mut self) {
        let kinds: Vec<_> = self
            .kinds()
            .filter(|&kind| {
                matches!(self.pool(kind).packing, Packing::Patterned | Packing::Sorted(_))
            })
            .collect();
        self.each_slot(&kinds, (Passes::Read, 0), &mut |lower, piece| {
            let place = lower.read(piece, Column::Place);
            lower.update_cover(piece, place, false);
        });
    }

    /// Brings the packed state up to date with the pieces of the kinds that may have changed.
    pub(super) fn pack(&mut self, has_changed: impl Fn(KindId) -> bool) {
        for kind in self.kinds().filter(|&kind| has_changed(kind)) {
            match &self.pool(kind).packing {
                Packing::Few { records, classes } => self.pack_few(kind, *records, classes),
                Packing::Sorted(columns) => self.scoped(|lower| lower.pack_sorted(kind, columns)),
                Packing::Patterned | Packing::Clock => {}
            }
        }
    }

    /// A column's value, from what a state holds of it.
    fn decode(&mut self, kind: KindId, column: Column, code: Val) -> Val {
        let range = self.column_range(kind, column);
        let value = match column {
            Column::Place if self.pool(kind).numbered => {
                self.look_up(Table::Places(kind), code, range)
            }
            Column::Value => self.code.add(code, range.low),
            _ => code,
        };
        self.code.assume(value, range)
    }

    fn encode(&mut self, piece: &Piece, kind: KindId, (column, width): (Column, u32)) -> Val {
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

    fn unpack_few(&mut self, kind: KindId, records: Fields) {
        let pool = self.pool(kind);
        for (nth, slot) in pool.slots().enumerate() {
            let mut record = self.read_run(records, nth, 1);
            for &(column, width) in pool.record.iter().rev() {
                let code = self.code.and(record, Range::of_bits(width).high);
                let value = self.decode(kind, column, code);
                self.code.set(self.reg(Held::Column(column, slot)), value);
                record = self.code.shr(record, i64::from(width));
            }
        }
    }

    /// Whether the registers of a kind that has them are sure to hold what the parent gave them.
    pub(super) fn is_as_in_parent(&self, kind: KindId) -> bool {
        let pool = self.pool(kind);
        let mut all = pool.slots().flat_map(|slot| {
            pool.record.iter().map(move |&(column, _)| Held::Column(column, slot))
        });
        all.all(|held| self.holding(held) == self.before[self.held[&held]])
    }

    fn pack_few(&mut self, kind: KindId, fields: Fields, classes: &[usize]) {
        let pool = self.pool(kind);
        // Only `settle` packs a state that the move then goes on to change.
        if !self.analysis.settles && self.is_as_in_parent(kind) {
            return;
        }
        let record = |slot: usize| {
            let piece = Piece { slot: self.code.constant(slot as i64), kinds: vec![kind] };
            let record = pool.record.iter().fold(self.code.constant(0), |record, &column| {
                let (earlier, code) =
                    (self.code.shl(record, i64::from(column.1)), self.encode(&piece, kind, column));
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
            self.sort_words(&mut records[first..first + size]);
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

    fn unpack_patterned(&mut self, kind: KindId) {
        let (words, has_boards) = (0..self.plan.words, self.pool(kind).has_boards);
        // The bits of a class with a board are taken one by one.
        let rest: Vec<_> = words
            .clone()
            .map(|word| self.code.reg(self.holding(Held::Word(word)), Range::ANY))
            .collect();
        self.each_slot(&[kind], (Passes::Read, 0), &mut |lower, piece| {
            let mut fact = |fact, range| lower.look_up(Table::Slots(fact), piece.slot, range);
            let (entries, offset, is_board) = (
                fact(SlotFact::Entries, Range::ANY),
                fact(SlotFact::Offset, Range::ANY),
                fact(SlotFact::IsBoard, Range::TRUTH),
            );
            let masks: Vec<_> =
                words.clone().map(|word| fact(SlotFact::Mask { word }, Range::ANY)).collect();
            let [mut number, mut bit, mut is_found] = [lower.code.constant(0); 3];
            for (word, (&reg, &mask)) in (0..).zip(rest.iter().zip(&masks)) {
                let mine = lower.code.and(lower.code.get(reg), mask);
                let has_any = lower.code.ne(mine, 0);
                let is_first = lower.code.and_not(has_any, is_found);
                let (zeros, before) =
                    (lower.code.trailing_zeros(mine), lower.code.sub(64 * word + 1, offset));
                let (rank, negated) = (lower.code.add(zeros, before), lower.code.sub(0, mine));
                let lowest = lower.code.and(mine, negated);
                let taken = if word == 0 { lowest } else { lower.code.select(is_first, lowest, 0) };
                let left = lower.code.xor(lower.code.get(reg), taken);
                if has_boards {
                    lower.code.set(reg, left);
                }
                (number, bit, is_found) = (
                    lower.code.or(number, mine),
                    lower.code.select(is_first, rank, bit),
                    lower.code.or(is_found, has_any),
                );
            }
            let number = lower.code.shr(number, offset);
            let code = if has_boards { lower.code.select(is_board, bit, number) } else { number };
            let (entry, range) =
                (lower.code.add(entries, code), lower.column_range(kind, Column::Place));
            let place = lower.look_up(Table::PatternPlaces, entry, range);
            lower.initialise(piece, Column::Place, place);
            lower.update_cover(piece, place, true);
        });
        self.code.release(rest[0]);
    }

    fn unpack_sorted(&mut self, kind: KindId, columns: &[Fields]) {
        let (pool, is_single) = (self.pool(kind), self.rules.kinds[kind.0].single);
        let (most, used, end) = (
            self.code.constant(columns[0].count as i64),
            self.code.reg(0, Range::new(0, columns[0].count as i64)),
            self.code.label(),
        );
        self.count_up(most, Passes::Read, |lower, nth| {
            let codes: Vec<_> =
                columns.iter().map(|&fields| lower.read_field(fields, nth)).collect();
            if !is_single {
                let is_missing = lower.code.eq(codes[0], Grid::GONE);
                lower.code.jump_if(is_missing, end);
            }
            let (slot, more) = (lower.code.add(nth, pool.first as i64), lower.code.add(nth, 1));
            let piece = lower.piece_in(slot, &[kind]);
            let values: Vec<_> = pool
                .record
                .iter()
                .zip(codes)
                .map(|(&(column, _), code)| lower.decode(kind, column, code))
                .collect();
            pool.record
                .iter()
                .zip(&values)
                .for_each(|(&(column, _), &value)| lower.initialise(&piece, column, value));
            lower.update_cover(&piece, values[0], true);
            lower.code.set(used, more);
        });
        self.code.bind(end);
        let used = self.code.release(used);
        self.code.set(self.reg(Held::Used(kind)), used);
    }

    fn pack_sorted(&mut self, kind: KindId, columns: &[Fields]) {
        let pool = self.pool(kind);
        let write = |lower: &mut Self, piece: &Piece, nth: Val| {
            for (&column, &fields) in pool.record.iter().zip(columns) {
                let code = lower.encode(piece, kind, column);
                lower.write_field(fields, nth, code);
            }
        };
        let zero = self.code.constant(0);
        if self.rules.kinds[kind.0].single {
            let piece = Piece { slot: self.code.constant(pool.first as i64), kinds: vec![kind] };
            return write(self, &piece, zero);
        }
        let ordered = self.indexable(&List::pieces(&[kind], false));
        let (len, most) =
            (self.most_members(&ordered), self.code.constant(columns[0].count as i64));
        // What was packed before may have had more pieces.
        let count = if self.analysis.kinds[kind.0].removed { most } else { len };
        self.count_up(count, Passes::Write, |lower, nth| {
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
