//! Loops over lists, unrolled where they are short.

use super::records::Packer;
use super::{List, MAX_IN_NETWORK, Members};
use crate::ir::KindId;
use crate::native::lower::{Guarded, Item, LoopKind, Lower, PieceRef};
use crate::native::scalar::Val;
use crate::optimisations::FastPath;

/// The most slots that a body of size 0, which runs once for each state, is unrolled for.
const MAX_UNPACKED_IN_LINE: i64 = 24;

pub type Visit<'v, L, T> = &'v mut dyn FnMut(&mut L, T);

impl Lower<'_> {
    /// Visits the members in their order. `size` is that of the loop's body, in nodes of the IR.
    pub fn each(
        &mut self,
        list: &List,
        loop_kind: LoopKind,
        size: usize,
        visit: Visit<Self, Item>,
    ) {
        self.scoped(|lower| {
            let ordered =
                if let Members::Pieces { .. } = list.members { &lower.frozen(list) } else { list };
            lower.each_in_any_order(ordered, loop_kind, size, visit);
        });
    }

    /// Visits the members, in their order unless they are the pieces of some kinds.
    pub fn each_in_any_order(
        &mut self,
        list: &List,
        loop_kind: LoopKind,
        size: usize,
        visit: Visit<Self, Item>,
    ) {
        match &list.members {
            Members::Items(items) => {
                let visit_all = |lower: &mut Self| {
                    items.iter().for_each(|&Guarded { item, is_there }| {
                        lower.when(is_there, |lower| lower.scoped(|lower| visit(lower, item)))
                    });
                };
                if !self.unrolled(items.len(), size, visit_all) {
                    self.scoped(|lower| {
                        let stored = lower.indexable(list);
                        lower.each_by_index(&stored, loop_kind, visit);
                    });
                }
            }
            &Members::Pieces { in_past, .. } => {
                let outer = self.scope.in_past();
                self.at_time(in_past, |lower| {
                    lower.each_slot(list.ty.kinds(), loop_kind, size, &mut |lower, piece| {
                        let (is_present, item) =
                            (lower.is_present(piece), lower.single(piece.slot));
                        lower.when(is_present, |lower| {
                            lower.at_time(outer, |lower| visit(lower, item))
                        });
                    });
                });
            }
            Members::Tiles { tiles, in_past } if self.changing_tiles(tiles).is_some() => {
                self.each_by_index(list, loop_kind, &mut |lower, cell| {
                    let is_member = lower.at_time(*in_past, |lower| lower.has_tile(cell, tiles));
                    lower.when(is_member, |lower| visit(lower, cell));
                });
            }
            &Members::Range(low, high) => {
                let bounds = self.code.known(low).zip(self.code.known(high));
                let count = bounds.map_or(usize::MAX, |(low, high)| {
                    if low > high { 0 } else { high.abs_diff(low).saturating_add(1) as usize }
                });
                let visit_all = |lower: &mut Self| {
                    for number in bounds.into_iter().flat_map(|(low, high)| low..=high) {
                        let item = lower.vector(number.into());
                        lower.scoped(|lower| visit(lower, item));
                    }
                };
                if count > MAX_IN_NETWORK || !self.unrolled(count, size, visit_all) {
                    self.each_by_index(list, loop_kind, visit);
                }
            }
            Members::Board | Members::Tiles { .. } | Members::Stored(..) => {
                self.each_by_index(list, loop_kind, visit)
            }
        }
    }

    fn each_by_index(&mut self, list: &List, loop_kind: LoopKind, visit: Visit<Self, Item>) {
        let len = self.max_len(list);
        self.count_up(len, loop_kind, |lower, index| {
            let item = lower.member(list, index);
            visit(lower, item);
        });
    }

    pub fn each_piece(
        &mut self,
        pieces: &List,
        loop_kind: LoopKind,
        size: usize,
        mut visit: impl FnMut(&mut Self, &PieceRef),
    ) {
        self.each_in_any_order(pieces, loop_kind, size, &mut |lower, member| {
            let piece = lower.piece_in(member.a, pieces.ty.kinds());
            visit(lower, &piece);
        });
    }

    /// Visits each slot of some kinds that is in use, whether its piece is on the board or not.
    pub fn each_slot(
        &mut self,
        kinds: &[KindId],
        loop_kind: LoopKind,
        size: usize,
        visit: &mut dyn FnMut(&mut Self, &PieceRef),
    ) {
        let copies = kinds
            .iter()
            .map(|&kind| self.pool(kind))
            .map(|pool| if pool.has_cover() { 1 } else { pool.capacity })
            .sum();
        let visit_pool =
            |lower: &mut Self, kind: KindId, visit: &mut dyn FnMut(&mut Self, &PieceRef)| {
                let (pool, used) = (lower.pool(kind), lower.used_slots(kind));
                let mut visit_nth = |lower: &mut Self, nth: Val| {
                    let slot = lower.code.add(nth, pool.first as i64);
                    let piece = lower.piece_in(slot, &[kind]);
                    lower.scoped(|lower| visit(lower, &piece));
                };
                let count = lower.code.known(used).filter(|&count| {
                    let is_short = size == 0 && count <= MAX_UNPACKED_IN_LINE;
                    !pool.has_cover() || lower.takes(FastPath::UnrolledUnpacking, is_short)
                });
                let Some(count) = count else {
                    return lower.count_up(used, loop_kind, visit_nth);
                };
                for nth in 0..count {
                    let nth = lower.code.constant(nth);
                    visit_nth(lower, nth);
                }
            };
        // A body of one node is cheaper to copy than to list the slots for.
        if size <= 1 {
            return kinds.iter().for_each(|&kind| visit_pool(self, kind, visit));
        }
        if !self.unrolled(copies, size, |lower| {
            kinds.iter().for_each(|&kind| visit_pool(lower, kind, visit))
        }) {
            self.scoped(|lower| {
                let capacity = lower.max_len(&List::pieces(kinds, lower.scope.in_past()));
                let slots = lower.begin_records(Packer::new(&[lower.slot_range(kinds)]), capacity);
                lower.each_slot(kinds, LoopKind::Read, 1, &mut |lower, piece| {
                    lower.append(&slots, &[piece.slot])
                });
                let slots = lower.end_records(slots);
                lower.each_record(&slots, loop_kind, |lower, values| {
                    let piece = lower.piece_in(values[0], kinds);
                    visit(lower, &piece);
                });
            });
        }
    }
}
