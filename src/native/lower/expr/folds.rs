//! Questions about whole lists: folds and membership.

use crate::ir::{Expr, Fold, KindId, Node, Selection};
use crate::layout::compact::Table;
use crate::native::lower::{Item, List, LoopKind, Lower, Members, StateReg, Value};
use crate::native::scalar::{Bin, Label, Range, Val};
use crate::optimisations::FastPath;

impl Lower<'_> {
    /// Binds a selection's local to a member, and jumps to `skip` unless the filter keeps it.
    pub fn bind_and_filter(&mut self, selection: &Selection, member: Item, skip: Label) {
        self.meter.add_cost(1);
        self.scope.bind(selection.local, Value::One(member));
        if let Some(filter) = &selection.filter {
            let is_kept = self.truth(filter);
            self.code.jump_unless(is_kept, skip);
        }
    }

    pub fn fold(&mut self, fold: Fold, selection: &Selection, term: Option<&Expr>) -> Item {
        let list = self.list(&selection.list);
        if selection.filter.is_none()
            && let Some(item) = self.fold_without_loop(fold, &list)
        {
            return item;
        }
        let size = 1 + selection
            .filter
            .iter()
            .chain(term)
            .map(|expr| Node::Expr(expr).size())
            .sum::<usize>();
        let most = self.max_len(&list);
        let most = self.code.range(most).high;
        let mut item_regs = self.item_regs();
        let first = match fold {
            Fold::All => 1,
            Fold::Min => i64::MAX,
            Fold::Max => i64::MIN,
            _ => 0,
        };
        let total = self
            .code
            .reg(first, if fold == Fold::Count { Range::new(0, most) } else { Range::ANY });
        let (is_found, done) = (self.code.reg(0, Range::TRUTH), self.code.label());
        let mut terms = None::<Range>;
        let mut visit = |lower: &mut Self, member: Item| {
            let skip = lower.code.label();
            lower.bind_and_filter(selection, member, skip);
            let value = match (term, fold) {
                (Some(term), Fold::All | Fold::Any) => lower.truth(term),
                (Some(term), _) => lower.number(term),
                (None, _) => lower.code.constant(1),
            };
            terms = Some(
                terms.map_or(lower.code.range(value), |range| range.union(lower.code.range(value))),
            );
            lower.code.set(is_found, 1);
            match fold {
                Fold::All | Fold::Any => {
                    let decides = lower.code.eq(value, i64::from(fold == Fold::Any));
                    lower.code.set(total, 1 - first);
                    lower.code.jump_if(decides, done);
                    lower.code.set(total, first);
                }
                Fold::First | Fold::Last => lower.set_item_regs(&mut item_regs, member),
                _ => {
                    let so_far = lower.accumulate(fold, lower.code.get(total), value);
                    lower.code.set(total, so_far);
                }
            }
            if fold == Fold::First {
                lower.code.jump(done);
            }
            lower.code.bind(skip);
        };

        self.scoped(|lower| {
            match fold {
                Fold::All | Fold::Any
                    if matches!(list.members, Members::Pieces { .. })
                        && lower.takes(
                            FastPath::UnorderedFold,
                            lower.may_assume_no_fault(selection),
                        ) =>
                {
                    lower.assuming_no_fault(selection, |lower| {
                        lower.each_in_any_order(&list, LoopKind::Read, size, &mut visit)
                    });
                }
                Fold::All | Fold::Any | Fold::First | Fold::Last => {
                    lower.each(&list, LoopKind::Read, size, &mut visit)
                }
                _ => lower.each_in_any_order(&list, LoopKind::Read, size, &mut visit),
            }
            match fold {
                Fold::All | Fold::Any => lower.code.set(total, first),
                Fold::First => lower.fault(),
                Fold::Last | Fold::Min | Fold::Max => lower.fault_unless(lower.code.get(is_found)),
                _ => {}
            }
            lower.code.bind(done);
        });
        let (total, member, terms) = (
            self.code.get(total),
            self.release_item_regs(item_regs),
            terms.unwrap_or(Range::exactly(0)),
        );
        let range = match fold {
            Fold::First | Fold::Last => return self.within(member, &list),
            Fold::All | Fold::Any => Range::TRUTH,
            Fold::Min | Fold::Max => terms,
            _ => Range::of(Bin::Mul, terms, Range::new(0, most)),
        };
        let total = self.code.assume(total, range);
        self.single(total)
    }

    fn accumulate(&mut self, fold: Fold, total: Val, value: Val) -> Val {
        match fold {
            Fold::Min => self.code.min(total, value),
            Fold::Max => self.code.max(total, value),
            Fold::Count => self.code.add(total, value),
            _ => self.checked(Bin::Add, total, value),
        }
    }

    /// A member of a list that has lost its ranges in a loop, with the list's.
    fn within(&mut self, member: Item, list: &List) -> Item {
        let form = self.form(list);
        let encoded = form.encode(member).into_iter().zip(&form.ranges);
        let values: Vec<_> =
            encoded.map(|(value, &range)| self.code.assume(value, range)).collect();
        self.item_from(&list.ty, &form, &values)
    }

    fn fold_without_loop(&mut self, fold: Fold, list: &List) -> Option<Item> {
        if fold == Fold::Count {
            return self.quick_count(list).map(|count| self.single(count));
        }
        if !matches!(fold, Fold::First | Fold::Last) || !self.is_indexable(list) {
            return None;
        }
        let len = self.max_len(list);
        let is_empty = self.code.eq(len, 0);
        self.fault_if(is_empty);
        Some(match (fold, &list.members) {
            (Fold::Last, &Members::Range(_, high)) => self.single(high),
            _ => {
                let index =
                    if fold == Fold::Last { self.code.sub(len, 1) } else { self.code.constant(0) };
                self.member(list, index)
            }
        })
    }

    /// The length of a list, if it is known without a loop.
    fn quick_count(&mut self, list: &List) -> Option<Val> {
        match &list.members {
            Members::Tiles { tiles, in_past } => {
                self.at_time(*in_past, |lower| lower.count_tiles(tiles))
            }
            Members::Pieces { kinds, .. } if self.is_packed => {
                let first = self.code.constant(0);
                let places = self.look_up(Table::PieceBits(kinds.clone()), first, Range::ANY);
                let pieces = self.code.and(self.read_register(StateReg::Word(0)), places);
                Some(self.code.count_ones(pieces))
            }
            Members::Pieces { kinds, .. }
                if kinds.iter().all(|kind| !self.analysis.kinds[kind.0].removed) =>
            {
                Some(self.max_len(list))
            }
            _ if self.is_indexable(list) => {
                let len = self.max_len(list);
                let may_overflow = self.code.eq(len, i64::MAX);
                self.fault_if(may_overflow);
                Some(len)
            }
            _ => None,
        }
    }

    pub fn count(&mut self, list: &List) -> Val {
        self.quick_count(list).unwrap_or_else(|| {
            let count = self.code.reg(0, Range::ANY);
            self.each_in_any_order(list, LoopKind::Read, 1, &mut |lower, _| {
                let more = lower.code.add(lower.code.get(count), 1);
                lower.code.set(count, more);
            });
            self.code.release(count)
        })
    }

    pub fn is_empty(&mut self, expr: &Expr) -> Val {
        let list = self.list(expr);
        let count = if let Members::Range(..) = list.members {
            Some(self.max_len(&list))
        } else {
            self.quick_count(&list)
        };
        let count = count
            .unwrap_or_else(|| self.any_member(&list, 1, &mut |lower, _| lower.code.constant(1)));
        self.code.eq(count, 0)
    }

    /// Whether a member passes a test that cannot fault.
    pub fn any_member(
        &mut self,
        list: &List,
        size: usize,
        test: &mut dyn FnMut(&mut Self, Item) -> Val,
    ) -> Val {
        let (any, done) = (self.code.reg(0, Range::TRUTH), self.code.label());
        let most = self.max_len(list);
        let is_short = self.code.range(most).high <= 8;
        self.scoped(|lower| {
            lower.each_in_any_order(list, LoopKind::Read, size, &mut |lower, member| {
                let passes = test(lower, member);
                let so_far =
                    if is_short { lower.code.or(lower.code.get(any), passes) } else { passes };
                lower.code.set(any, so_far);
                if !is_short {
                    lower.code.jump_if(passes, done);
                }
            });
            lower.code.bind(done);
        });
        self.code.release(any)
    }

    /// `kinds` are those of the item, if it is a piece.
    pub fn contains(&mut self, list: &List, item: Item, kinds: &[KindId]) -> Val {
        match &list.members {
            &Members::Range(low, high) => self.code.between(item.a, low, high),
            Members::Board => self.is_inside(item),
            Members::Tiles { tiles, in_past } => {
                self.at_time(*in_past, |lower| lower.has_tile(item, tiles))
            }
            Members::Pieces { kinds: listed, in_past } => self.at_time(*in_past, |lower| {
                let piece = lower.piece_in(item.a, kinds);
                let (is_of, is_newer) = (lower.is_of(&piece, listed), lower.is_newer(&piece));
                let may_be = lower.code.and_not(is_of, is_newer);
                lower.and_then(may_be, |lower| lower.is_present(&piece))
            }),
            _ => self
                .any_member(list, 1, &mut |lower, member| lower.are_same(item, member, &list.ty)),
        }
    }
}
