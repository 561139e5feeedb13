//! Questions about whole lists: folds, membership and `on`.

use super::control::Passes;
use super::lists::{List, Members, Visit};
use super::{Item, Lower, Piece, Value};
use crate::ir::{Expr, ExprKind, Fold, KindId, Node, Selection, Type, Unary};
use crate::layout::compact::{Column, Grid};
use crate::native::scalar::{Bin, Label, Range, Val};
use crate::optimisations::FastPath;

/// A side of `on`: cells, or pieces as they stand now or stood before the move.
pub struct Place {
    pub list: List,
    pub in_past: bool,
}

/// About how many nodes a test of one cell is worth.
const TEST_SIZE: usize = 4;

impl Lower<'_> {
    /// Binds a selection's local to a member, and jumps to `skip` unless the filter keeps it.
    pub(super) fn admit(&mut self, selection: &Selection, member: Item, skip: Label) {
        self.spend(1);
        self.bind(selection.local, Value::One(member));
        if let Some(filter) = &selection.filter {
            let is_kept = self.truth(filter);
            self.code.jump_unless(is_kept, skip);
        }
    }

    pub(super) fn fold(&mut self, fold: Fold, selection: &Selection, term: Option<&Expr>) -> Item {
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
        let most = self.most_members(&list);
        let most = self.code.range(most).high;
        let mut outcome = self.outcome();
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
            lower.admit(selection, member, skip);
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
                Fold::First | Fold::Last => lower.set_outcome(&mut outcome, member),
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
        let body = (Passes::Read, size);
        self.scoped(|lower| {
            match fold {
                Fold::All | Fold::Any
                    if matches!(list.members, Members::Pieces { .. })
                        && lower.takes(FastPath::UnorderedFold, lower.is_lenient(selection)) =>
                {
                    lower.presuming_no_fault(selection, |lower| {
                        lower.each_in_any_order(&list, body, &mut visit)
                    });
                }
                Fold::All | Fold::Any | Fold::First | Fold::Last => {
                    lower.each(&list, body, &mut visit)
                }
                Fold::Count | Fold::Sum | Fold::Min | Fold::Max => {
                    lower.each_in_any_order(&list, body, &mut visit)
                }
            }
            match fold {
                Fold::All | Fold::Any => lower.code.set(total, first),
                Fold::First => lower.fault(),
                Fold::Last | Fold::Min | Fold::Max => lower.fault_unless(lower.code.get(is_found)),
                Fold::Count | Fold::Sum => {}
            }
            lower.code.bind(done);
        });
        let (total, member, terms) = (
            self.code.get(total),
            self.release_outcome(outcome),
            terms.unwrap_or(Range::exactly(0)),
        );
        let range = match fold {
            Fold::First | Fold::Last => return self.within(member, &list),
            Fold::All | Fold::Any => Range::TRUTH,
            Fold::Min | Fold::Max => terms,
            Fold::Count | Fold::Sum => Range::of(Bin::Mul, terms, Range::new(0, most)),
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
        let spelt = form.spell(member).into_iter().zip(&form.ranges);
        let values: Vec<_> = spelt.map(|(value, &range)| self.code.assume(value, range)).collect();
        self.item_from(&list.ty, &form, &values)
    }

    fn fold_without_loop(&mut self, fold: Fold, list: &List) -> Option<Item> {
        if fold == Fold::Count {
            return self.quick_count(list).map(|count| self.single(count));
        }
        if !matches!(fold, Fold::First | Fold::Last) || !self.is_indexable(list) {
            return None;
        }
        let len = self.most_members(list);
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
            Members::Pieces { kinds, .. }
                if kinds.iter().all(|kind| !self.analysis.kinds[kind.0].removed) =>
            {
                Some(self.most_members(list))
            }
            _ if self.is_indexable(list) => {
                let len = self.most_members(list);
                let may_overflow = self.code.eq(len, i64::MAX);
                self.fault_if(may_overflow);
                Some(len)
            }
            _ => None,
        }
    }

    pub(super) fn count(&mut self, list: &List) -> Val {
        self.quick_count(list).unwrap_or_else(|| {
            let count = self.code.reg(0, Range::ANY);
            self.each_in_any_order(list, (Passes::Read, 1), &mut |lower, _| {
                let more = lower.code.add(lower.code.get(count), 1);
                lower.code.set(count, more);
            });
            self.code.release(count)
        })
    }

    pub(super) fn is_empty(&mut self, expr: &Expr) -> Val {
        let list = self.list(expr);
        let count = if let Members::Range(..) = list.members {
            Some(self.most_members(&list))
        } else {
            self.quick_count(&list)
        };
        let count = count
            .unwrap_or_else(|| self.any_member(&list, 1, &mut |lower, _| lower.code.constant(1)));
        self.code.eq(count, 0)
    }

    /// Whether a member passes a test that cannot fault.
    pub(super) fn any_member(
        &mut self,
        list: &List,
        size: usize,
        test: &mut dyn FnMut(&mut Self, Item) -> Val,
    ) -> Val {
        let (any, done) = (self.code.reg(0, Range::TRUTH), self.code.label());
        let most = self.most_members(list);
        let is_short = self.code.range(most).high <= 8;
        self.scoped(|lower| {
            lower.each_in_any_order(list, (Passes::Read, size), &mut |lower, member| {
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
    pub(super) fn contains(&mut self, list: &List, item: Item, kinds: &[KindId]) -> Val {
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
            _ => self.any_member(list, 1, &mut |lower, member| {
                lower.are_equal(item, member, list.ty == Type::Cell)
            }),
        }
    }

    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        match &expr.kind {
            ExprKind::Was(operand) => return self.at_time(true, |lower| lower.place(operand)),
            ExprKind::Unary(Unary::Covered, pieces) => return self.place(pieces),
            _ => {}
        }
        let list = self.members(expr);
        let may_be_new = list.ty.kinds().iter().any(|kind| self.analysis.kinds[kind.0].added);
        if self.in_past
            && may_be_new
            && !matches!(list.members, Members::Pieces { in_past: true, .. })
        {
            self.each_in_any_order(&list, (Passes::Read, 1), &mut |lower, member| {
                let piece = lower.piece_in(member.a, list.ty.kinds());
                lower.expect_known(&piece);
            });
        }
        Place { list, in_past: self.in_past }
    }

    pub(super) fn share_a_cell(&mut self, left: &Expr, right: &Expr) -> Val {
        let (left, right) = (self.place(left), self.place(right));
        let (listed, asked) = if self.cost_to_list(&left) <= self.cost_to_list(&right) {
            (left, right)
        } else {
            (right, left)
        };
        let kinds = listed.list.ty.kinds();
        self.any_member(&listed.list, TEST_SIZE, &mut |lower, member| {
            if listed.list.ty == Type::Cell {
                return lower.is_on(member, &asked, None);
            }
            lower.at_time(listed.in_past, |lower| {
                let piece = lower.piece_in(member.a, kinds);
                let place = lower.read(&piece, Column::Place);
                let is_present = lower.code.ne(place, Grid::GONE);
                lower.and_then(is_present, |lower| {
                    lower.any_cell(&piece, place, |lower, cell| lower.is_on(cell, &asked, None))
                })
            })
        })
    }

    /// Sides that answer for one cell at once are better asked than listed.
    fn cost_to_list(&mut self, place: &Place) -> i64 {
        if let Members::Board | Members::Tiles { .. } = place.list.members {
            return i64::MAX;
        }
        let most = self.most_members(&place.list);
        self.code.range(most).high
    }

    /// Whether a cell is on a place, the piece `except` aside.
    pub(super) fn is_on(&mut self, cell: Item, place: &Place, except: Option<&Piece>) -> Val {
        let Type::Piece(kinds) = &place.list.ty else {
            return self.contains(&place.list, cell, &[]);
        };
        self.at_time(place.in_past, |lower| match place.list.members {
            Members::Pieces { in_past, .. } if in_past == place.in_past => {
                lower.find_at(kinds, cell, except).0
            }
            _ => lower.any_member(&place.list, TEST_SIZE, &mut |lower, member| {
                let piece = lower.piece_in(member.a, kinds);
                let covers = lower.covers(&piece, cell);
                except.map_or(covers, |except| {
                    let is_other = lower.code.ne(piece.slot, except.slot);
                    lower.code.and(covers, is_other)
                })
            }),
        })
    }

    /// Visits the cells that some pieces cover, in no particular order.
    pub(super) fn each_covered_cell(&mut self, pieces: &List, visit: Visit<Self, Item>) {
        self.each_in_any_order(pieces, (Passes::Read, TEST_SIZE), &mut |lower, member| {
            let piece = lower.piece_in(member.a, pieces.ty.kinds());
            let place = lower.read(&piece, Column::Place);
            let is_present = lower.code.ne(place, Grid::GONE);
            lower.when(is_present, |lower| {
                lower.each_cell(&piece, place, (true, Passes::Read), &mut *visit)
            });
        });
    }
}
