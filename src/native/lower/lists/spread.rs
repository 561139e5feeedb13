//! `reach`, `distances` and `regions`: breadth-first walks whose queue is the result.

use super::kept::Growing;
use super::records::WORDS;
use super::{List, Members};
use crate::interpret::MAX_LIST;
use crate::ir::{Spread, SpreadKind, Type};
use crate::native::lower::{Item, LoopKind, Lower, Value};
use crate::native::scalar::{Label, Range, Val};

/// About how many nodes it is worth to offer one value to a queue.
const OFFER_SIZE: usize = 40;

const FIRST_CAPACITY: i64 = 16;

/// A set of values: a bit for each cell of the board, and a list of the others.
struct Marks {
    bits: Option<Val>,
    others: Growing,
}

impl Lower<'_> {
    pub fn spread(&mut self, spread: &Spread) -> Members {
        let (ty, list) = (spread.selection.list.ty.member(), self.list(&spread.selection.list));
        if spread.kind == SpreadKind::Regions {
            return self.regions(spread, &list);
        }
        let steps = (spread.kind == SpreadKind::Distances).then(|| {
            let (cells, none) = (self.cell_count(), self.vector((-1).into()));
            let steps = self.growing(&Type::Number, cells);
            self.count_up(cells, LoopKind::Read, |lower, _| lower.push_reserved(&steps, none));
            self.finish(steps)
        });
        let queue = self.queue(ty);
        let seen = self.marks(ty);
        self.each(&list, LoopKind::Read, 4 * OFFER_SIZE, &mut |lower, seed| {
            let skip = lower.code.label();
            lower.mark_new(&seen, seed, skip);
            lower.push(&queue, seed);
            lower.code.bind(skip);
        });
        self.flood(spread, &queue, steps.as_ref(), |lower, value, skip| {
            lower.mark_new(&seen, value, skip);
            lower.bind_and_filter(&spread.selection, value, skip);
        });
        let reached = self.finish(queue);
        steps.unwrap_or(reached).members
    }

    fn regions(&mut self, spread: &Spread, list: &List) -> Members {
        let (selection, ty) = (&spread.selection, spread.selection.list.ty.member());
        let (regions, members) = (self.queue(&selection.list.ty), self.queue(ty));
        let (wanted, seen) = (self.marks(ty), self.marks(ty));
        self.each(list, LoopKind::Read, 4 * OFFER_SIZE, &mut |lower, member| {
            let skip = lower.code.label();
            lower.bind_and_filter(selection, member, skip);
            lower.mark_new(&wanted, member, skip);
            lower.push(&members, member);
            lower.code.bind(skip);
        });
        let key_of = |lower: &mut Self, value: Item| {
            lower.scope.bind(selection.local, Value::One(value));
            spread.key.as_ref().map(|key| (lower.item(key), &key.ty))
        };
        self.each(&self.grown(&members), LoopKind::Read, usize::MAX, &mut |lower, first| {
            let taken = lower.code.label();
            lower.mark_new(&seen, first, taken);
            let (key, region) = (key_of(lower, first), lower.queue(ty));
            lower.push_reserved(&region, first);
            lower.flood(spread, &region, None, |lower, value, skip| {
                let is_wanted = lower.is_marked(&wanted, value);
                lower.code.jump_unless(is_wanted, skip);
                if let (Some((key, ty)), Some((own, _))) = (key, key_of(lower, value)) {
                    let is_alike = lower.are_same(key, own, ty);
                    lower.code.jump_unless(is_alike, skip);
                }
                lower.mark_new(&seen, value, skip);
            });
            let region = lower.finish(region);
            let region = lower.as_item(&region);
            lower.push(&regions, region);
            lower.code.bind(taken);
        });
        self.finish(regions).members
    }

    fn queue(&mut self, ty: &Type) -> Growing {
        let capacity = self.code.constant(FIRST_CAPACITY);
        self.growing(ty, capacity)
    }

    /// Adds to a queue each value that one in it leads to, unless `screen` jumps to its label. It
    /// writes each cell's depth into `steps`.
    fn flood(
        &mut self,
        spread: &Spread,
        queue: &Growing,
        steps: Option<&List>,
        screen: impl Fn(&mut Self, Item, Label),
    ) {
        let counts = Range::new(0, MAX_LIST as i64);
        let [done, depth, end] = [0, 0, 1].map(|is_len| {
            let first = self.code.mul(self.code.get(queue.len), is_len);
            self.code.reg(first, counts)
        });
        self.looped(u64::MAX, LoopKind::Read, |lower, exit| {
            let (index, len) = (lower.code.get(done), lower.code.get(queue.len));
            let is_done = lower.code.le(len, index);
            lower.code.jump_if(is_done, exit);
            let value = lower.member(&lower.grown(queue), index);
            let next = lower.code.add(index, 1);
            let next = lower.code.assume(next, counts);
            lower.code.set(done, next);
            if let Some(List { members: Members::Stored(steps, _), .. }) = steps {
                let is_deeper = lower.code.eq(index, lower.code.get(end));
                let (deeper, later) = (
                    lower.code.add(lower.code.get(depth), is_deeper),
                    lower.code.select(is_deeper, len, lower.code.get(end)),
                );
                let deeper = lower.code.assume(deeper, counts);
                lower.code.set(depth, deeper);
                lower.code.set(end, later);
                let rank = lower.find(&List { ty: Type::Cell, members: Members::Board }, value);
                let is_inside = lower.code.le(0, rank);
                lower.when(is_inside, |lower| lower.code.store(steps.start, WORDS, rank, deeper));
            }
            lower.scope.bind(spread.selection.local, Value::One(value));
            let onward = lower.list(&spread.next);
            lower.each(&onward, LoopKind::Read, OFFER_SIZE, &mut |lower, value| {
                let skip = lower.code.label();
                lower.meter.add_cost(2);
                screen(lower, value, skip);
                lower.push(queue, value);
                lower.code.bind(skip);
            });
        });
        self.code.release(done);
    }

    fn marks(&mut self, ty: &Type) -> Marks {
        let bits = (*ty == Type::Cell).then(|| {
            let words = self.code.constant(self.plan.grid.words() as i64);
            let bits = self.keep_words(words);
            self.count_up(words, LoopKind::Read, |lower, word| {
                lower.code.store(bits, WORDS, word, 0)
            });
            bits
        });
        let capacity = self.code.constant(if bits.is_some() { 0 } else { FIRST_CAPACITY });
        Marks { bits, others: self.growing(ty, capacity) }
    }

    /// Builds code for a value that has a bit, given its word and its mask, and for any other.
    fn by_mark(
        &mut self,
        marks: &Marks,
        value: Item,
        mut build: impl FnMut(&mut Self, Option<[Val; 3]>),
    ) {
        let Some(bits) = marks.bits else { return build(self, None) };
        let is_inside = self.is_inside(value);
        self.either(is_inside, |lower, is_inside| {
            let bit = is_inside
                .then(|| [bits, lower.code.shr(value.index, 6), lower.code.shl(1, value.index)]);
            build(lower, bit);
        });
    }

    fn is_marked(&mut self, marks: &Marks, value: Item) -> Val {
        let found = self.code.reg(0, Range::TRUTH);
        self.by_mark(marks, value, |lower, bit| {
            let is_marked = match bit {
                Some([bits, index, mask]) => {
                    let word = lower.code.load(bits, WORDS, index, Range::ANY);
                    let bit = lower.code.and(word, mask);
                    lower.code.ne(bit, 0)
                }
                None => lower.contains(&lower.grown(&marks.others), value, &[]),
            };
            lower.code.set(found, is_marked);
        });
        self.code.release(found)
    }

    /// Marks a value, or jumps to `skip` if it is marked already.
    fn mark_new(&mut self, marks: &Marks, value: Item, skip: Label) {
        let is_marked = self.is_marked(marks, value);
        self.code.jump_if(is_marked, skip);
        self.by_mark(marks, value, |lower, bit| {
            let Some([bits, index, mask]) = bit else { return lower.push(&marks.others, value) };
            let word = lower.code.load(bits, WORDS, index, Range::ANY);
            let word = lower.code.or(word, mask);
            lower.code.store(bits, WORDS, index, word);
        });
    }
}
