//! `for` and `settle`.

use super::size_of;
use crate::analysis::Part;
use crate::ir::{Node, Order, Selection, Stmt, Type};
use crate::layout::compact::Fields;
use crate::native::lower::{FUEL_PER_STEP, Item, List, LoopKind, Lower, Members, Packer, Value};
use crate::native::scalar::Range;
use crate::optimisations::FastPath;

impl Lower<'_> {
    pub fn pass(&mut self, body: &[Stmt]) {
        self.meter.add_cost(FUEL_PER_STEP);
        self.block(body);
    }

    pub fn for_loop(&mut self, selection: &Selection, order: Option<&Order>, body: &[Stmt]) {
        let (list, size) = (self.list(&selection.list), size_of(body) + 1);
        let is_unordered =
            order.is_none() && self.analysis.passes_are_independent(self.rules, selection, body);
        let mut run = |lower: &mut Self, member: Item| {
            let mut is_there = lower.code.constant(1);
            if let Type::Piece(kinds) = &list.ty {
                let piece = lower.piece_in(member.a, kinds);
                is_there = lower.is_present(&piece);
            }
            lower.scope.bind(selection.local, Value::One(member));
            lower.when(is_there, |lower| lower.pass(body));
        };

        // Members need not be listed first if no pass can change which they are.
        let writes = self.analysis.effects(self.rules, body.iter().map(Node::Stmt)).writes;
        let is_steady = match (&list.members, &selection.filter) {
            (Members::Tiles { .. }, _) if writes.contains(&Part::Tiles) => false,
            (Members::Pieces { .. }, filter) => {
                self.takes(FastPath::UnorderedLoop, is_unordered && filter.is_none())
            }
            (_, Some(filter)) => {
                let reads = self.analysis.effects(self.rules, [Node::Expr(filter)]).reads;
                let applies = order.is_none()
                    && self.may_assume_no_fault(selection)
                    && reads.is_disjoint(&writes);
                self.takes(FastPath::FilterInLoop, applies)
            }
            (_, None) => true,
        };
        if order.is_none() && is_steady {
            return self.each_in_any_order(&list, LoopKind::Write, size, &mut |lower, member| {
                let skip = lower.code.label();
                lower.assuming_no_fault(selection, |lower| {
                    lower.bind_and_filter(selection, member, skip)
                });
                run(lower, member);
                lower.code.bind(skip);
            });
        }
        let members = self.loop_members(&list, selection, order);
        self.each(&members, LoopKind::Write, size, &mut run);
    }

    fn loop_members(&mut self, list: &List, selection: &Selection, order: Option<&Order>) -> List {
        let toward = if let Some(Order::Toward(by)) = order { Some(self.item(by)) } else { None };
        let key = if let Some(Order::By(key)) = order { Some(key) } else { None };
        let size = 4 + selection
            .filter
            .iter()
            .chain(key)
            .map(|expr| Node::Expr(expr).size())
            .sum::<usize>();
        let ranges = order.map(|_| {
            toward.filter(|_| list.ty != Type::Cell).map_or(Range::ANY, |by| self.rank_range(by))
        });
        self.gathered(list, ranges.as_slice(), size, &mut |lower, member, skip| {
            lower.bind_and_filter(selection, member, skip);
            Vec::from_iter(match (key, toward, &list.ty) {
                (Some(key), ..) => Some(lower.number(key)),
                (_, Some(by), Type::Piece(kinds)) => {
                    let piece = lower.piece_in(member.a, kinds);
                    Some(lower.rank_along(&piece, by))
                }
                (_, by, _) => by.map(|by| lower.cell_rank_along(member, by)),
            })
        })
    }

    /// Packs the state before and after each pass, since that is what merges interchangeable pieces.
    pub fn settle(&mut self, body: &[Stmt]) {
        let (words, whole) = (self.code.constant(self.plan.words as i64), Fields::default());
        self.pack(|_| true);
        self.looped(u64::MAX, LoopKind::Write, |lower, exit| {
            let found = lower.begin_records(Packer::new(&[Range::ANY]), words);
            lower.count_up(words, LoopKind::Read, |lower, word| {
                let value = lower.read_word(whole, word);
                lower.append(&found, &[value]);
            });
            let found = lower.end_records(found);
            lower.pass(body);
            lower.pack(|_| true);
            let changed = lower.code.label();
            lower.count_up(words, LoopKind::Read, |lower, word| {
                let (old, new) = (lower.record(&found, word)[0], lower.read_word(whole, word));
                let differs = lower.code.ne(old, new);
                lower.code.jump_if(differs, changed);
            });
            lower.code.jump(exit);
            lower.code.bind(changed);
        });
    }
}
