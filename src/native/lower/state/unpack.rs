//! Unpacks the pieces of a parent, and enters them in the covers.

use super::registers::StateReg;
use crate::geometry::Grid;
use crate::ir::KindId;
use crate::layout::compact::{Column, Fields, Packing, SlotFact, Table};
use crate::native::lower::{LoopKind, Lower, Scratch};
use crate::native::scalar::{Array, Range, Sharing, Val};

impl Lower<'_> {
    pub fn unpack_parent(&mut self) {
        self.refuel();
        let parent = Array::of_words(0, Sharing::Other);
        self.copy_words(|lower, word| {
            let value =
                lower.code.load(lower.parent, parent, word, Range::of_bits(lower.plan.bits));
            match lower.code.known(word).filter(|_| lower.plan.in_registers) {
                Some(word) => {
                    lower.code.set(lower.registers.reg(StateReg::Word(word as usize)), value)
                }
                None => {
                    let words = lower.scratch(Scratch::Words);
                    lower.code.store(lower.workspace, words, word, value);
                }
            }
        });
        self.unpack();
    }

    fn unpack(&mut self) {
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
            self.each_slot(&self.rules.solid_kinds(), LoopKind::Read, 0, &mut |lower, piece| {
                let place = lower.read(piece, Column::Place);
                let footprint = lower.footprint(piece, place, false);
                lower.code.or_into(occupied, footprint);
            });
            let occupied = self.code.release(occupied);
            self.code.set(self.registers.reg(StateReg::Occupied), occupied);
        }
    }

    /// Leaves the covers empty for the next state.
    pub fn clear_covers(&mut self) {
        let kinds: Vec<_> = self
            .kinds()
            .filter(|&kind| {
                matches!(self.pool(kind).packing, Packing::Patterned | Packing::Sorted(_))
            })
            .collect();
        // These loads may wait for every earlier store, so where they are unrolled they come first.
        let (depth, mut unrolled) = (self.meter.loop_depth(), Vec::new());
        self.each_slot(&kinds, LoopKind::Read, 0, &mut |lower, piece| {
            let place = lower.read(piece, Column::Place);
            match lower.meter.loop_depth() == depth {
                true => unrolled.push((piece.clone(), place)),
                false => lower.update_cover(piece, place, false),
            }
        });
        unrolled.iter().for_each(|(piece, place)| self.update_cover(piece, *place, false));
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

    fn unpack_few(&mut self, kind: KindId, records: Fields) {
        let pool = self.pool(kind);
        for (nth, slot) in pool.slots().enumerate() {
            let mut record = self.read_run(records, nth, 1);
            for &(column, width) in pool.record.iter().rev() {
                let code = self.code.and(record, Range::of_bits(width).high);
                let value = self.decode(kind, column, code);
                self.code.set(self.registers.reg(StateReg::Column(column, slot)), value);
                record = self.code.shr(record, i64::from(width));
            }
        }
    }

    fn unpack_patterned(&mut self, kind: KindId) {
        let (words, has_boards) = (0..self.plan.words, self.pool(kind).has_boards);
        // The bits of a class with a board are taken one by one.
        let rest: Vec<_> = words
            .clone()
            .map(|word| self.code.reg(self.read_register(StateReg::Word(word)), Range::ANY))
            .collect();
        self.each_slot(&[kind], LoopKind::Read, 0, &mut |lower, piece| {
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
        self.count_up(most, LoopKind::Read, |lower, nth| {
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
        self.code.set(self.registers.reg(StateReg::Used(kind)), used);
    }
}
