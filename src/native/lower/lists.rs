//! Lists. Most never exist when the code runs: they are unrolled, or become the bounds of a loop.

use super::control::Passes;
use super::records::{Packer, Records};
use super::{Item, Lower, Piece};
use crate::ir::{KindId, Kinds, Tiles, Type};
use crate::layout::compact::{Constant, Table};
use crate::native::scalar::{Range, Val};
use crate::optimisations::FastPath;

/// The most members that are sorted in registers.
pub const MOST_IN_NETWORK: usize = 6;

/// The most slots that a body of size 0, which runs once for each state, is unrolled for.
const MOST_UNPACKED_IN_LINE: i64 = 24;

#[derive(Clone)]
pub struct List {
    /// The type of its members.
    pub ty: Type,
    pub members: Members,
}

#[derive(Clone)]
pub enum Members {
    /// Each with whether it is there. One that is not may hold anything.
    Items(Vec<(Item, Val)>),
    Range(Val, Val),
    Board,
    /// These two follow the state, now or in the past, until they are frozen.
    Tiles {
        tiles: Tiles,
        in_past: bool,
    },
    Pieces {
        kinds: Kinds,
        in_past: bool,
    },
    /// A member is the last values of its record.
    Stored(Records, Form),
}

/// How an item is spelt as values: a cell of the board as its index, any other cell as its row and
/// column, and the rest as their parts.
#[derive(Clone)]
pub struct Form {
    pub ranges: Vec<Range>,
    on_board: bool,
}

/// What the passes of a loop do, and the size of its body in nodes.
pub type Body = (Passes, usize);
pub type Visit<'v, L, T> = &'v mut dyn FnMut(&mut L, T);

impl List {
    pub fn pieces(kinds: &[KindId], in_past: bool) -> Self {
        Self {
            ty: Type::Piece(kinds.to_vec()),
            members: Members::Pieces { kinds: kinds.to_vec(), in_past },
        }
    }

    pub fn one(ty: Type, item: Item, is_there: Val) -> Self {
        Self { ty, members: Members::Items(vec![(item, is_there)]) }
    }
}

impl Form {
    pub fn on_board(indexes: Range) -> Self {
        Self { ranges: vec![indexes], on_board: true }
    }

    /// A form that fits every value of a type.
    pub fn any(ty: &Type) -> Self {
        Self {
            ranges: vec![Range::ANY; if let Type::Vector | Type::Cell = ty { 2 } else { 1 }],
            on_board: false,
        }
    }

    pub fn spell(&self, item: Item) -> Vec<Val> {
        if self.on_board {
            vec![item.index]
        } else {
            [item.a, item.b][..self.ranges.len()].to_vec()
        }
    }
}

impl Lower<'_> {
    /// Visits the members in their order.
    pub(super) fn each(&mut self, list: &List, body: Body, visit: Visit<Self, Item>) {
        self.scoped(|lower| {
            let ordered =
                if let Members::Pieces { .. } = list.members { &lower.frozen(list) } else { list };
            lower.each_in_any_order(ordered, body, visit);
        });
    }

    /// Visits the members, in their order unless they are the pieces of some kinds.
    pub(super) fn each_in_any_order(
        &mut self,
        list: &List,
        (passes, size): Body,
        visit: Visit<Self, Item>,
    ) {
        match &list.members {
            Members::Items(items) => {
                let visit_all = |lower: &mut Self| {
                    items.iter().for_each(|&(item, is_there)| {
                        lower.when(is_there, |lower| lower.scoped(|lower| visit(lower, item)))
                    });
                };
                if !self.unrolled(items.len(), size, visit_all) {
                    self.scoped(|lower| {
                        let stored = lower.indexable(list);
                        lower.each_by_index(&stored, passes, visit);
                    });
                }
            }
            &Members::Pieces { in_past, .. } => {
                let outer = self.in_past;
                self.at_time(in_past, |lower| {
                    lower.each_slot(list.ty.kinds(), (passes, size), &mut |lower, piece| {
                        let (is_present, item) =
                            (lower.is_present(piece), lower.single(piece.slot));
                        lower.when(is_present, |lower| {
                            lower.at_time(outer, |lower| visit(lower, item))
                        });
                    });
                });
            }
            Members::Tiles { tiles, in_past } if self.changing_tiles(tiles).is_some() => {
                self.each_by_index(list, passes, &mut |lower, cell| {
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
                if count > MOST_IN_NETWORK || !self.unrolled(count, size, visit_all) {
                    self.each_by_index(list, passes, visit);
                }
            }
            Members::Board | Members::Tiles { .. } | Members::Stored(..) => {
                self.each_by_index(list, passes, visit)
            }
        }
    }

    fn each_by_index(&mut self, list: &List, passes: Passes, visit: Visit<Self, Item>) {
        let len = self.most_members(list);
        self.count_up(len, passes, |lower, index| {
            let item = lower.member(list, index);
            visit(lower, item);
        });
    }

    /// Visits each slot of some kinds that is in use, whether its piece is on the board or not.
    pub(super) fn each_slot(
        &mut self,
        kinds: &[KindId],
        (passes, size): Body,
        visit: &mut dyn FnMut(&mut Self, &Piece),
    ) {
        let copies = kinds
            .iter()
            .map(|&kind| self.pool(kind))
            .map(|pool| if pool.has_cover() { 1 } else { pool.capacity })
            .sum();
        let visit_pool =
            |lower: &mut Self, kind: KindId, visit: &mut dyn FnMut(&mut Self, &Piece)| {
                let (pool, used) = (lower.pool(kind), lower.used_slots(kind));
                let mut visit_nth = |lower: &mut Self, nth: Val| {
                    let slot = lower.code.add(nth, pool.first as i64);
                    let piece = lower.piece_in(slot, &[kind]);
                    lower.scoped(|lower| visit(lower, &piece));
                };
                let count = lower.code.known(used).filter(|&count| {
                    let is_short = size == 0 && count <= MOST_UNPACKED_IN_LINE;
                    !pool.has_cover() || lower.takes(FastPath::UnrolledUnpacking, is_short)
                });
                let Some(count) = count else {
                    return lower.count_up(used, passes, visit_nth);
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
                let capacity = lower.most_members(&List::pieces(kinds, lower.in_past));
                let slots = lower.begin_records(Packer::new(&[lower.slot_range(kinds)]), capacity);
                lower.each_slot(kinds, (Passes::Read, 1), &mut |lower, piece| {
                    lower.append(&slots, &[piece.slot])
                });
                let slots = lower.end_records(slots);
                lower.each_record(&slots, passes, |lower, values| {
                    let piece = lower.piece_in(values[0], kinds);
                    visit(lower, &piece);
                });
            });
        }
    }

    /// The length of a list that is indexable, and otherwise a number that it does not pass. The
    /// length of a range stops at the greatest number.
    pub(super) fn most_members(&mut self, list: &List) -> Val {
        match &list.members {
            Members::Items(items) => self.code.constant(items.len() as i64),
            &Members::Range(low, high) => {
                let (gap, is_empty) = (self.code.sub(high, low), self.code.lt(high, low));
                let (lows, highs) = (self.code.range(low), self.code.range(high));
                let widest = highs.high.saturating_sub(lows.low);
                let gap = if widest < i64::MAX {
                    gap
                } else {
                    let fits = self.code.below(gap, i64::MAX);
                    self.code.select(fits, gap, i64::MAX - 1)
                };
                let len = self.code.add(gap, 1);
                let len = self.code.select(is_empty, 0, len);
                self.code.assume(len, Range::new(0, widest.saturating_add(1).max(0)))
            }
            Members::Board => {
                let (rows, cols) = self.size();
                self.code.mul(rows, cols)
            }
            Members::Tiles { tiles, .. } => self.constant(Constant::Candidates(tiles.clone())),
            &Members::Pieces { in_past, .. } => {
                list.ty.kinds().iter().fold(self.code.constant(0), |sum, &kind| {
                    let used = self.at_time(in_past, |lower| lower.used_slots(kind));
                    self.code.add(sum, used)
                })
            }
            Members::Stored(records, _) => records.len,
        }
    }

    /// Whether [`Self::most_members`] and [`Self::member`] give a list's length and its members.
    pub(super) fn is_indexable(&self, list: &List) -> bool {
        match &list.members {
            Members::Items(items) => {
                items.iter().all(|&(_, is_there)| self.code.known(is_there) == Some(1))
            }
            Members::Tiles { tiles, .. } => self.changing_tiles(tiles).is_none(),
            Members::Pieces { .. } => false,
            Members::Range(..) | Members::Board | Members::Stored(..) => true,
        }
    }

    pub(super) fn indexable(&mut self, list: &List) -> List {
        let list = self.frozen(list);
        let is_long = matches!(&list.members, Members::Items(items) if items.len() > MOST_IN_NETWORK && !self.are_constant(items));
        if self.is_indexable(&list) && !is_long {
            return list;
        }
        let form = self.form(&list);
        self.stored(&[&list], form)
    }

    fn are_constant(&self, items: &[(Item, Val)]) -> bool {
        items.iter().all(|(item, _)| self.code.known(item.a).and(self.code.known(item.b)).is_some())
    }

    /// The member of an indexable list at an index that it has.
    pub(super) fn member(&mut self, list: &List, index: Val) -> Item {
        match &list.members {
            Members::Items(items) if items.is_empty() => self.vector(Default::default()),
            Members::Items(items) => {
                let form = self.form(list);
                let spelt: Vec<_> = items.iter().map(|&(item, _)| form.spell(item)).collect();
                let parts = (0..form.ranges.len()).map(|part| {
                    let choices: Vec<_> = spelt.iter().map(|values| values[part]).collect();
                    match choices.iter().map(|&choice| self.code.known(choice)).collect() {
                        Some(constants) => self.choose(constants, index),
                        None => self.code.pick(index, &choices),
                    }
                });
                let parts: Vec<_> = parts.collect();
                self.item_from(&list.ty, &form, &parts)
            }
            &Members::Range(low, high) => {
                let number = self.code.add(low, index);
                let number =
                    self.code.assume(number, self.code.range(low).union(self.code.range(high)));
                self.single(number)
            }
            Members::Board | Members::Tiles { .. } => {
                let all = || (0..self.rules.tiles.len()).map(crate::ir::TileId).collect();
                let tiles = if let Members::Tiles { tiles, .. } = &list.members {
                    tiles.clone()
                } else {
                    all()
                };
                let index = self.look_up(Table::Candidates(tiles), index, Range::of_bits(32));
                self.cell_at(index)
            }
            Members::Stored(records, form) => {
                let values = self.record(records, index);
                self.item_from(&list.ty, form, &values)
            }
            Members::Pieces { .. } => {
                unreachable!("a list of pieces is frozen before it is indexed")
            }
        }
    }

    pub(super) fn form(&mut self, list: &List) -> Form {
        let plain = |ranges| Form { ranges, on_board: false };
        match &list.members {
            Members::Stored(_, form) => form.clone(),
            _ if matches!(list.ty, Type::Piece(_)) => plain(vec![self.slot_range(list.ty.kinds())]),
            &Members::Range(low, high) => {
                plain(vec![self.code.range(low).union(self.code.range(high))])
            }
            Members::Items(items)
                if list.ty != Type::Cell || items.iter().any(|(item, _)| !item.on_board) =>
            {
                let range = |part: usize| {
                    items
                        .iter()
                        .map(|(item, _)| self.code.range([item.a, item.b][part]))
                        .reduce(Range::union)
                };
                plain(
                    (0..Form::any(&list.ty).ranges.len())
                        .map(|part| range(part).unwrap_or(Range::exactly(0)))
                        .collect(),
                )
            }
            _ => Form::on_board(self.board_range()),
        }
    }

    /// The item that the last of some values spell.
    pub(super) fn item_from(&mut self, ty: &Type, form: &Form, values: &[Val]) -> Item {
        match values[values.len() - form.ranges.len()..] {
            [index] if form.on_board => self.cell_at(index),
            [a, b] if *ty == Type::Cell => self.cell(a, b),
            [a, b] => self.pair(a, b),
            _ => self.single(values[values.len() - 1]),
        }
    }

    /// Some lists, which all fit one form, joined in the arena.
    pub(super) fn stored(&mut self, lists: &[&List], form: Form) -> List {
        let capacity = lists.iter().fold(self.code.constant(0), |sum, list| {
            let most = self.most_members(list);
            let most = self.code.min(most, 1 << 40);
            self.code.add(sum, most)
        });
        let records = self.begin_records(Packer::new(&form.ranges), capacity);
        for list in lists {
            let mut append = |lower: &mut Self, item| lower.append(&records, &form.spell(item));
            match &list.members {
                Members::Items(items) => items
                    .iter()
                    .for_each(|&(item, is_there)| self.when(is_there, |lower| append(lower, item))),
                _ => self.each(list, (Passes::Read, 1), &mut append),
            }
        }
        List { ty: lists[0].ty.clone(), members: Members::Stored(self.end_records(records), form) }
    }

    /// A list in its order, which keeps its members whatever is done to the state.
    pub(super) fn frozen(&mut self, list: &List) -> List {
        match &list.members {
            Members::Pieces { .. } => self.gathered(list, &[], 1, &mut |_, _, _| Vec::new()),
            Members::Tiles { tiles, in_past: false } if self.changing_tiles(tiles).is_some() => {
                let form = self.form(list);
                self.stored(&[list], form)
            }
            _ => list.clone(),
        }
    }
}
