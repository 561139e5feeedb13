//! Filters and sorts lists: in registers if they are short, and otherwise in the arena.

use super::records::Packer;
use super::{Form, List, MAX_IN_NETWORK, Members};
use crate::ir::Type;
use crate::native::lower::{Guarded, Item, LoopKind, Lower};
use crate::native::scalar::{Label, Range, Val};

/// How members that are sorted in registers are packed.
#[derive(Clone, Copy)]
struct Sorting<'a> {
    packer: &'a Packer,
    form: &'a Form,
    ty: &'a Type,
}

/// Gives a member's keys, or jumps to the label to leave it out.
type Keys<'v, L> = &'v mut dyn FnMut(&mut L, Item, Label) -> Vec<Val>;

impl Lower<'_> {
    /// The members that `keys` keeps, frozen, by rising keys and otherwise in their order. Every
    /// member is looked at, but in no particular order.
    pub fn gathered(
        &mut self,
        list: &List,
        key_ranges: &[Range],
        size: usize,
        keys: Keys<Self>,
    ) -> List {
        let (form, capacity) = (self.form(list), self.max_len(list));
        let most = self.code.range(capacity).high;
        let is_sorted =
            most > 1 && (!key_ranges.is_empty() || matches!(list.members, Members::Pieces { .. }));
        let mut ranges = if is_sorted { key_ranges.to_vec() } else { Vec::new() };
        match list.members {
            _ if !is_sorted => {}
            Members::Pieces { .. } => ranges.extend(self.order_ranges(list.ty.kinds())),
            _ => ranges.push(Range::new(0, most.min(1 << 32))),
        }
        ranges.extend(&form.ranges);
        let packer = Packer::new(&ranges);
        let mut record = |lower: &mut Self, item: Item, position: Val, skip: Label| {
            let mut values = keys(lower, item, skip);
            match list.members {
                _ if !is_sorted => values.clear(),
                Members::Pieces { in_past, .. } => {
                    let piece = lower.piece_in(item.a, list.ty.kinds());
                    values.extend(
                        lower.at_time(in_past, |lower| lower.order_keys(&piece, list.ty.kinds())),
                    );
                }
                _ => values.push(position),
            }
            values.extend(form.encode(item));
            values
        };

        if let Some(items) = self
            .as_items(list)
            .filter(|items| !is_sorted || items.len() <= MAX_IN_NETWORK && packer.is_short())
        {
            let mut gathered = Vec::new();
            let gather = |lower: &mut Self| {
                gathered = lower.gather_items(
                    &items,
                    is_sorted.then_some(Sorting { packer: &packer, form: &form, ty: &list.ty }),
                    &mut record,
                )
            };
            if self.unrolled(items.len(), size, gather) {
                return List { ty: list.ty.clone(), members: Members::Items(gathered) };
            }
        }
        let records = self.begin_records(packer, capacity);
        self.each_in_any_order(list, LoopKind::Read, size, &mut |lower, item| {
            let skip = lower.code.label();
            let values =
                lower.scoped(|lower| record(lower, item, lower.code.get(records.len), skip));
            lower.append(&records, &values);
            lower.code.bind(skip);
        });
        let records = self.end_records(records);
        if is_sorted {
            self.sort_records(&records);
        }
        List { ty: list.ty.clone(), members: Members::Stored(records, form) }
    }

    /// Gathers in registers: it filters, and also sorts if it is told how records are packed.
    fn gather_items(
        &mut self,
        items: &[Guarded],
        sorting: Option<Sorting>,
        record: &mut dyn FnMut(&mut Self, Item, Val, Label) -> Vec<Val>,
    ) -> Vec<Guarded> {
        let (mut words, mut kept) = (Vec::new(), Vec::new());
        for (position, &Guarded { item, is_there }) in (0..).zip(items) {
            let (word, is_kept) =
                (self.code.reg(i64::MAX, Range::ANY), self.code.reg(0, Range::TRUTH));
            let (skip, position) = (self.code.label(), self.code.constant(position));
            self.scoped(|lower| {
                lower.code.jump_unless(is_there, skip);
                let values = record(lower, item, position, skip);
                let packed = sorting
                    .map_or(position, |sorting| lower.pack_record(sorting.packer, &values)[0]);
                lower.code.set(word, packed);
                lower.code.set(is_kept, 1);
                lower.code.bind(skip);
            });
            kept.push(item.guarded(self.code.get(is_kept)));
            words.push(self.code.release(word));
        }
        let Some(Sorting { packer, form, ty }) = sorting else { return kept };
        self.sort_words(&mut words);
        let unpack = |word: Val| {
            // A member that is not there is given the first record, so that its values are in range.
            let is_there = self.code.ne(word, i64::MAX);
            let harmless = self.pack_lowest(packer);
            let word = self.code.select(is_there, word, harmless);
            let values = self.unpack_record(packer, &[word]);
            self.item_from(ty, form, &values).guarded(is_there)
        };
        words.into_iter().map(unpack).collect()
    }

    /// A list's members one by one, in no particular order, if the plan tells them.
    pub fn as_items(&mut self, list: &List) -> Option<Vec<Guarded>> {
        let kinds = list.ty.kinds();
        match list.members {
            Members::Items(ref items) => Some(items.clone()),
            Members::Pieces { in_past, .. }
                if kinds.iter().all(|&kind| !self.pool(kind).has_cover()) =>
            {
                let mut items = Vec::new();
                self.each_slot(kinds, LoopKind::Read, 1, &mut |lower, piece| {
                    let item = lower.single(piece.slot);
                    items.push(
                        item.guarded(lower.at_time(in_past, |lower| lower.is_present(piece))),
                    );
                });
                Some(items)
            }
            _ => None,
        }
    }
}
