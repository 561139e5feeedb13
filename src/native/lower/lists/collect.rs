//! Comprehensions, sorting, and searches within lists.

use super::{Form, List, Members};
use crate::ir::{Expr, ExprKind, Local, Node, Selection, Type};
use crate::layout::compact::Table;
use crate::native::lower::{Guarded, Item, LoopKind, Lower, Value};
use crate::native::scalar::{Range, Val};
use crate::optimisations::FastPath;

/// The longest range whose comprehension may stay in registers.
const MAX_IN_REGISTERS: i64 = 16;

/// The room that a list of unknown length begins with.
const FIRST_CAPACITY: i64 = 16;

fn size_of(selection: &Selection, term: &Expr) -> usize {
    4 + selection.filter.iter().chain([term]).map(|expr| Node::Expr(expr).size()).sum::<usize>()
}

impl Lower<'_> {
    pub fn collect(&mut self, selection: &Selection, term: &Expr) -> Members {
        let (list, size) = (self.list(&selection.list), size_of(selection, term));
        let only = match &term.kind {
            ExprKind::List(members) if members.len() == 1 => Some(&members[0]),
            _ => None,
        };
        let list =
            if let Members::Pieces { .. } = list.members { self.frozen(&list) } else { list };
        if let Some(items) =
            only.and_then(|only| self.mapped_in_registers(&list, selection, only, size))
        {
            return Members::Items(items);
        }
        let most = self.max_len(&list);
        let is_exact = only.is_some() && selection.filter.is_none();
        let capacity = self.code.min(most, if is_exact { i64::MAX } else { 4 * FIRST_CAPACITY });
        let all = self.growing(term.ty.member(), capacity);
        self.each(&list, LoopKind::Read, size + 8, &mut |lower, member| {
            let skip = lower.code.label();
            lower.bind_and_filter(selection, member, skip);
            let more = lower.list(term);
            lower.push_all(&all, &more);
            lower.code.bind(skip);
        });
        self.finish(all).members
    }

    /// One term for each of a few members, with no list in memory.
    fn mapped_in_registers(
        &mut self,
        list: &List,
        selection: &Selection,
        term: &Expr,
        size: usize,
    ) -> Option<Vec<Guarded>> {
        let items = match list.members {
            Members::Items(ref items) => items.clone(),
            Members::Range(low, high) => {
                let (low, most) = (self.code.known(low)?, self.code.range(high).high);
                (most.checked_sub(low)? < MAX_IN_REGISTERS).then_some(())?;
                (low..=most)
                    .map(|number| self.vector(number.into()).guarded(self.code.le(number, high)))
                    .collect()
            }
            _ => return None,
        };
        let mut mapped = Vec::new();
        let map = |lower: &mut Self| {
            for Guarded { item, is_there } in items.iter().copied() {
                let (mut regs, is_kept) = (lower.item_regs(), lower.code.reg(0, Range::TRUTH));
                let skip = lower.code.label();
                lower.code.jump_unless(is_there, skip);
                lower.bind_and_filter(selection, item, skip);
                let value = lower.item(term);
                lower.set_item_regs(&mut regs, value);
                lower.code.set(is_kept, 1);
                let is_reached = lower.code.is_reachable();
                lower.code.bind(skip);
                let is_kept = lower.code.get(is_kept);
                let member = lower.release_item_regs(regs).guarded(is_kept);
                mapped.extend(is_reached.then_some(member));
            }
        };
        let is_done =
            self.allows(FastPath::ListInRegisters) && self.unrolled(items.len(), size, map);
        self.takes(FastPath::ListInRegisters, is_done).then_some(mapped)
    }

    pub fn sorted(&mut self, selection: &Selection, key: &Expr) -> Members {
        let (list, form) = (self.list(&selection.list), Form::any(&key.ty));
        let mut keys = |lower: &mut Self, member, skip| {
            lower.bind_and_filter(selection, member, skip);
            form.encode(lower.item(key))
        };
        self.gathered(&list, &form.ranges, size_of(selection, key), &mut keys).members
    }

    pub fn accumulated(&mut self, so_far: Local, selection: &Selection, term: &Expr) -> Item {
        let first = match self.scope.local(so_far) {
            Value::Many(list) => self.as_item(&list),
            other => self.named_item(other, &term.ty),
        };
        let (list, regs) = (self.list(&selection.list), self.variable(first));
        self.scope.bind(so_far, Value::Variable(regs));
        // It is not unrolled, since each pass may hold loops that would be unrolled too.
        self.each(&list, LoopKind::Read, usize::MAX, &mut |lower, member| {
            let skip = lower.code.label();
            lower.bind_and_filter(selection, member, skip);
            let value = lower.item(term);
            lower.set_variable(regs, value);
            lower.code.bind(skip);
        });
        let last = self.named_item(Value::Variable(regs), &term.ty);
        self.code.release(regs[0]);
        last
    }

    /// The first index of an item in a list, or -1.
    pub fn find(&mut self, list: &List, item: Item) -> Val {
        match list.members {
            Members::Board => {
                return self.look_up(
                    Table::Ranks,
                    item.index,
                    Range::new(-1, self.plan.grid.len as i64),
                );
            }
            Members::Range(low, high) => {
                let (is_there, index) =
                    (self.code.between(item.a, low, high), self.code.sub(item.a, low));
                let is_negative = self.code.lt(index, 0);
                let overflows = self.code.and(is_there, is_negative);
                self.fault_if(overflows);
                return self.code.select(is_there, index, -1);
            }
            _ => {}
        }
        let most = self.max_len(list);
        let most = self.code.range(most).high;
        let (index, found) = (self.code.reg(0, Range::new(-1, most)), self.code.label());
        self.scoped(|lower| {
            lower.each(list, LoopKind::Read, 2, &mut |lower, member| {
                let is_it = lower.are_same(item, member, &list.ty);
                lower.code.jump_if(is_it, found);
                let next = lower.code.add(lower.code.get(index), 1);
                let next = lower.code.assume(next, Range::new(1, most.max(1)));
                lower.code.set(index, next);
            });
            lower.code.set(index, -1);
            lower.code.bind(found);
        });
        self.code.release(index)
    }

    /// Whether two items of any one type are equal.
    pub fn are_same(&mut self, one: Item, other: Item, ty: &Type) -> Val {
        let Type::List(member) = ty else { return self.are_equal(one, other, *ty == Type::Cell) };
        let (lists, are_as_long) =
            ([one, other].map(|item| self.as_list(item, member)), self.code.eq(one.b, other.b));
        let (are_same, differ) = (self.code.reg(0, Range::TRUTH), self.code.label());
        self.code.jump_unless(are_as_long, differ);
        let len = self.max_len(&lists[0]);
        self.count_up(len, LoopKind::Read, |lower, index| {
            let [one, other] = lists.each_ref().map(|list| lower.member(list, index));
            let is_same = lower.are_same(
                Item { on_board: false, ..one },
                Item { on_board: false, ..other },
                member,
            );
            lower.code.jump_unless(is_same, differ);
        });
        self.code.set(are_same, 1);
        self.code.bind(differ);
        self.code.release(are_same)
    }
}
