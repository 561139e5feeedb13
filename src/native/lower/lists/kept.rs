//! Lists that outlive the code that makes them: the members of nested lists, the values of
//! temporaries, and lists whose length is not known beforehand.
//!
//! They are *kept* at the far end of the arena, which grows towards the near one and is freed only
//! where no list can escape. A kept list has [`Form::any`], as have those of params. As an
//! [`Item`] it is the bytes from [`Table::Data`] to its members, and their number.

use super::records::{Packer, Records, WORDS};
use super::{Form, List, Members};
use crate::interpret::MAX_LIST;
use crate::ir::{ParamId, Type};
use crate::layout::compact::Table;
use crate::native::lower::{Item, LoopKind, Lower, StateReg};
use crate::native::runtime::{Header, Status};
use crate::native::scalar::{Range, Reg, Val};

const LENGTHS: Range = Range { low: 0, high: MAX_LIST as i64 };

/// A kept list that is being added to. It moves when it is full.
pub struct Growing {
    ty: Type,
    start: Reg,
    capacity: Reg,
    pub len: Reg,
}

impl Lower<'_> {
    /// The address at which the arena's near end must stop.
    pub fn arena_end(&mut self) -> Val {
        match self.kept {
            Some(kept) => self.code.get(kept),
            None => self.header(Header::ArenaEnd),
        }
    }

    /// Frees the lists that `build` keeps.
    pub fn freeing_kept<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.kept.map(|kept| (kept, self.code.get(kept)));
        let result = build(self);
        before.into_iter().for_each(|(kept, end)| self.code.set(kept, end));
        result
    }

    /// The address of some kept words, which hold anything.
    pub fn keep_words(&mut self, words: Val) -> Val {
        self.info.need_kept_lists();
        let (end, bytes) = (self.arena_end(), self.code.mul(words, 8));
        let start = self.code.sub(end, bytes);
        let is_full = self.code.lt(start, self.code.get(self.registers.reg(StateReg::ArenaTop)));
        self.leave_if(is_full, Status::ArenaFull);
        self.kept.into_iter().for_each(|kept| self.code.set(kept, start));
        start
    }

    pub fn growing(&mut self, ty: &Type, capacity: Val) -> Growing {
        let capacity = self.code.min(capacity, MAX_LIST as i64);
        let words = self.code.mul(capacity, ty.words() as i64);
        let start = self.keep_words(words);
        let start = self.code.reg(start, Range::ANY);
        Growing {
            ty: ty.clone(),
            start,
            capacity: self.code.reg(capacity, LENGTHS),
            len: self.code.reg(0, LENGTHS),
        }
    }

    /// Makes room for so many more members.
    pub fn reserve(&mut self, list: &Growing, more: Val) {
        let (len, more) = (self.code.get(list.len), self.code.min(more, MAX_LIST as i64 + 1));
        let needed = self.code.add(len, more);
        let is_full = self.code.lt(self.code.get(list.capacity), needed);
        self.when(is_full, |lower| {
            let is_too_long = lower.code.lt(MAX_LIST as i64, needed);
            lower.leave_if(is_too_long, Status::Fault);
            let doubled = lower.code.mul(needed, 2);
            let capacity = lower.code.min(doubled, MAX_LIST as i64);
            let [words, used] =
                [capacity, len].map(|count| lower.code.mul(count, list.ty.words() as i64));
            let (old, new) = (lower.code.get(list.start), lower.keep_words(words));
            lower.count_up(used, LoopKind::Read, |lower, index| {
                let word = lower.code.load(old, WORDS, index, Range::ANY);
                lower.code.store(new, WORDS, index, word);
            });
            lower.code.set(list.start, new);
            lower.code.set(list.capacity, capacity);
        });
    }

    /// There is room for the member.
    pub fn push_reserved(&mut self, list: &Growing, member: Item) {
        let (start, len) = (self.code.get(list.start), self.code.get(list.len));
        let first = self.code.mul(len, list.ty.words() as i64);
        for (nth, word) in (0..).zip(Form::any(&list.ty).encode(member)) {
            let index = self.code.add(first, nth);
            self.code.store(start, WORDS, index, word);
        }
        let longer = self.code.add(len, 1);
        let longer = self.code.assume(longer, LENGTHS);
        self.code.set(list.len, longer);
    }

    pub fn push(&mut self, list: &Growing, member: Item) {
        let one = self.code.constant(1);
        self.reserve(list, one);
        self.push_reserved(list, member);
    }

    pub fn push_all(&mut self, list: &Growing, more: &List) {
        let most = self.max_len(more);
        self.reserve(list, most);
        self.each(more, LoopKind::Read, 2, &mut |lower, member| lower.push_reserved(list, member));
    }

    /// The list as it is so far.
    pub fn grown(&self, list: &Growing) -> List {
        kept_list(&list.ty, self.code.get(list.start), self.code.get(list.len))
    }

    /// It ends every register that was made since the list was begun.
    pub fn finish(&mut self, list: Growing) -> List {
        let whole = self.grown(&list);
        self.code.release(list.start);
        whole
    }

    fn data_address(&mut self) -> Val {
        let offset = self.table(Table::Data).offset;
        self.code.add(self.workspace, offset as i64)
    }

    /// A list as a member of another. It is copied unless it is kept already.
    pub fn as_item(&mut self, list: &List) -> Item {
        let (start, len) = match &list.members {
            Members::Stored(records, form) if form.is_kept => (records.start, records.len),
            _ => {
                let most = self.max_len(list);
                let copy = self.growing(&list.ty, most);
                self.push_all(&copy, list);
                let len = self.code.get(copy.len);
                (self.code.release(copy.start), len)
            }
        };
        let base = self.data_address();
        let offset = self.code.sub(start, base);
        self.pair(offset, len)
    }

    /// The list, of members of some type, that an item stands for.
    pub fn as_list(&mut self, item: Item, ty: &Type) -> List {
        let base = self.data_address();
        kept_list(ty, self.code.add(base, item.a), self.code.assume(item.b, LENGTHS))
    }

    /// The value of a param that is no number.
    pub fn data(&mut self, param: ParamId, ty: &Type) -> Item {
        let words = (0..ty.words()).map(|nth| {
            let index = self.code.constant((2 * param.0 + nth) as i64);
            self.look_up(Table::Data, index, Range::ANY)
        });
        let words: Vec<_> = words.collect();
        self.item_from(ty, &Form::any(ty), &words)
    }
}

fn kept_list(ty: &Type, start: Val, len: Val) -> List {
    let form = Form { is_kept: true, ..Form::any(ty) };
    List {
        ty: ty.clone(),
        members: Members::Stored(Records { packer: Packer::new(&form.ranges), start, len }, form),
    }
}
