//! Lists. Most never exist when the code runs: they are unrolled, or become the bounds of a loop.
//! One that follows the state is *frozen*, into registers or the arena, before the state may change.

mod collect;
mod expr;
mod gather;
mod iterate;
mod kept;
mod order;
mod records;
mod sort;
mod spread;

pub use expr::constants_in;
pub use iterate::Visit;
pub use records::{Packer, Records, RecordsBuilder};
pub use sort::{MAX_IN_PLACE, sorting_network};

use super::{Guarded, Item, LoopKind, Lower};
use crate::ir::{KindId, Kinds, TileId, Tiles, Type};
use crate::layout::compact::{Constant, Table};
use crate::native::scalar::{Range, Val};

/// The most members that are sorted in registers.
pub const MAX_IN_NETWORK: usize = 6;

#[derive(Clone)]
pub struct List {
    /// The type of its members.
    pub ty: Type,
    pub members: Members,
}

#[derive(Clone)]
pub enum Members {
    Items(Vec<Guarded>),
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

/// How an item is encoded as values: a cell of the board as its index, any other cell as its row and
/// column, and the rest as their parts.
#[derive(Clone)]
pub struct Form {
    pub ranges: Vec<Range>,
    on_board: bool,
    /// Whether the list is [kept](kept).
    is_kept: bool,
}

impl List {
    pub fn pieces(kinds: &[KindId], in_past: bool) -> Self {
        Self {
            ty: Type::Piece(kinds.to_vec()),
            members: Members::Pieces { kinds: kinds.to_vec(), in_past },
        }
    }

    pub fn one(ty: Type, item: Item, is_there: Val) -> Self {
        Self { ty, members: Members::Items(vec![item.guarded(is_there)]) }
    }
}

impl Form {
    pub fn on_board(indexes: Range) -> Self {
        Self { ranges: vec![indexes], on_board: true, is_kept: false }
    }

    /// A form that fits every value of a type.
    pub fn any(ty: &Type) -> Self {
        let range = if *ty == Type::Bool { Range::TRUTH } else { Range::ANY };
        Self { ranges: vec![range; ty.words()], on_board: false, is_kept: false }
    }

    pub fn encode(&self, item: Item) -> Vec<Val> {
        if self.on_board {
            vec![item.index]
        } else {
            [item.a, item.b][..self.ranges.len()].to_vec()
        }
    }
}

impl Lower<'_> {
    /// The length of a list that is indexable, and otherwise a number that it does not pass. The
    /// length of a range stops at the greatest number.
    pub fn max_len(&mut self, list: &List) -> Val {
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
            Members::Board => self.cell_count(),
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

    /// Whether [`Self::max_len`] and [`Self::member`] give a list's length and its members.
    pub fn is_indexable(&self, list: &List) -> bool {
        match &list.members {
            Members::Items(items) => {
                items.iter().all(|member| self.code.known(member.is_there) == Some(1))
            }
            Members::Tiles { tiles, .. } => self.changing_tiles(tiles).is_none(),
            Members::Pieces { .. } => false,
            Members::Range(..) | Members::Board | Members::Stored(..) => true,
        }
    }

    pub fn indexable(&mut self, list: &List) -> List {
        let list = self.frozen(list);
        let is_long = match &list.members {
            Members::Items(items) => items.len() > MAX_IN_NETWORK && !self.are_constant(items),
            _ => false,
        };
        if self.is_indexable(&list) && !is_long {
            return list;
        }
        let form = self.form(&list);
        self.stored(&[&list], form)
    }

    fn are_constant(&self, items: &[Guarded]) -> bool {
        items.iter().all(|Guarded { item, .. }| {
            self.code.known(item.a).and(self.code.known(item.b)).is_some()
        })
    }

    /// The member of an indexable list at an index that it has.
    pub fn member(&mut self, list: &List, index: Val) -> Item {
        match &list.members {
            Members::Items(items) if items.is_empty() => self.vector(Default::default()),
            Members::Items(items) => {
                let form = self.form(list);
                let encoded: Vec<_> = items.iter().map(|member| form.encode(member.item)).collect();
                let parts = (0..form.ranges.len()).map(|part| {
                    let choices: Vec<_> = encoded.iter().map(|values| values[part]).collect();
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
                let tiles = match &list.members {
                    Members::Tiles { tiles, .. } => tiles.clone(),
                    _ => (0..self.rules.tiles.len()).map(TileId).collect(),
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

    pub fn form(&mut self, list: &List) -> Form {
        let plain = |ranges| Form { ranges, on_board: false, is_kept: false };
        match &list.members {
            Members::Stored(_, form) => Form { is_kept: false, ..form.clone() },
            _ if matches!(list.ty, Type::Piece(_)) => plain(vec![self.slot_range(list.ty.kinds())]),
            &Members::Range(low, high) => {
                plain(vec![self.code.range(low).union(self.code.range(high))])
            }
            Members::Items(items)
                if list.ty != Type::Cell
                    || items.iter().any(|Guarded { item, .. }| !item.on_board) =>
            {
                let range = |part: usize| {
                    items
                        .iter()
                        .map(|Guarded { item, .. }| self.code.range([item.a, item.b][part]))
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

    /// The item that the last of some values encode.
    pub fn item_from(&mut self, ty: &Type, form: &Form, values: &[Val]) -> Item {
        match values[values.len() - form.ranges.len()..] {
            [index] if form.on_board => self.cell_at(index),
            [a, b] if *ty == Type::Cell => self.cell(a, b),
            [a, b] => self.pair(a, b),
            _ => self.single(values[values.len() - 1]),
        }
    }

    /// Some lists, which all fit one form, joined in the arena.
    fn stored(&mut self, lists: &[&List], form: Form) -> List {
        let capacity = lists.iter().fold(self.code.constant(0), |sum, list| {
            let most = self.max_len(list);
            let most = self.code.min(most, 1 << 40);
            self.code.add(sum, most)
        });
        let records = self.begin_records(Packer::new(&form.ranges), capacity);
        for list in lists {
            let mut append = |lower: &mut Self, item| lower.append(&records, &form.encode(item));
            match &list.members {
                Members::Items(items) => items.iter().for_each(|&Guarded { item, is_there }| {
                    self.when(is_there, |lower| append(lower, item))
                }),
                _ => self.each(list, LoopKind::Read, 1, &mut append),
            }
        }
        List { ty: lists[0].ty.clone(), members: Members::Stored(self.end_records(records), form) }
    }

    /// A list in its order, which keeps its members whatever is done to the state.
    pub fn frozen(&mut self, list: &List) -> List {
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
