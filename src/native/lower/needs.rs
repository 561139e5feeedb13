//! What a program needs in its workspace: tables, constants and room to work.

use foldhash::{HashMap, HashSet};

use super::Lower;
use crate::ir::{KindId, Selection};
use crate::layout::compact::{Column, Constant, Table};
use crate::native::runtime::Header;
use crate::native::scalar::{Array, Range, Sharing, Val};
use crate::optimisations::FastPaths;

/// Code takes a level's constants for granted, until another level shows that they vary.
#[derive(Clone, Default)]
pub struct Widening {
    /// The ranges that constants must at least have.
    pub ranges: HashMap<Constant, Range>,
    /// Whether to take no constant for granted.
    pub all: bool,
}

/// Offsets are in words.
#[derive(Default)]
pub struct Needs {
    pub words: usize,
    pub tables: HashMap<Table, usize>,
    /// The code is right for levels whose constants lie in these ranges.
    pub constants: HashMap<Constant, (usize, Range)>,
    /// The covers, which must be all zeros when the code is entered.
    pub covers: Vec<std::ops::Range<usize>>,
    /// The most successors that are written between two checks for room.
    pub unchecked_successors: usize,
    /// If there is a sweep: its walker, and across how many words of a bitboard a move can take it.
    pub sweep: Option<(KindId, usize)>,
    pub widening: Widening,
    pub fast_paths: FastPaths,
    /// The reactions that have a function, each with whether it runs for the clock.
    pub(super) reactions: Vec<(usize, bool)>,
    scratch: HashMap<Scratch, usize>,
    /// The addresses of the selections that must be run exactly as written.
    strict: HashSet<usize>,
    has_learnt: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scratch {
    Column {
        column: Column,
        past: bool,
    },
    /// As in `RowPlan::covers`.
    Cover(Option<KindId>),
    /// A state that is too wide for registers.
    Words,
    /// What passes between a reaction's function and its caller.
    Spill,
}

impl Needs {
    pub(super) fn new(widening: Widening) -> Self {
        Self { words: Header::WORDS, widening, ..Self::default() }
    }

    pub(super) fn for_another_try(&mut self) -> Option<Self> {
        self.has_learnt.then(|| Self {
            strict: std::mem::take(&mut self.strict),
            ..Self::new(self.widening.clone())
        })
    }

    /// One word more than is asked for, since the trail saves whole words at any address.
    fn allocate(words: &mut usize, bytes: usize) -> usize {
        std::mem::replace(words, *words + bytes.div_ceil(8) + 1)
    }
}

/// A range around a value, wide enough that few levels fall outside it.
fn generous(value: i64) -> Range {
    let ranges =
        [Range::new(0, 63), Range::new(0, 1 << 12), Range::new(-1 << 24, 1 << 24), Range::ANY];
    ranges.into_iter().find(|range| range.contains(value)).unwrap_or(Range::ANY)
}

impl Lower<'_> {
    pub(super) fn constant(&mut self, constant: Constant) -> Val {
        let Needs { words, constants, widening, .. } = &mut *self.needs;
        let (offset, range) = *constants.entry(constant).or_insert_with_key(|constant| {
            let value = self.layout.constant(constant);
            let range = match widening.ranges.get(constant) {
                Some(range) => range
                    .union(generous(range.low))
                    .union(generous(range.high))
                    .union(generous(value)),
                None if widening.all => generous(value),
                None => Range::exactly(value),
            };
            let (low, high) = self.layout.bounds(constant);
            (Needs::allocate(words, 0), range.intersection(Range::new(low, high)).unwrap_or(range))
        });
        self.code.load(
            self.workspace,
            Array { offset: 8 * offset, width: 8, len: 1, sharing: Sharing::Table },
            0,
            range,
        )
    }

    /// An entry of a table, which is known to lie in `range`.
    pub(super) fn look_up(&mut self, table: Table, index: Val, range: Range) -> Val {
        if let Some(value) = range.value() {
            return self.code.constant(value);
        }
        let array = self.table(table);
        self.code.load(self.workspace, array, index, range)
    }

    pub(super) fn table(&mut self, table: Table) -> Array {
        let (width, len) = self.layout.measure(&table);
        let Needs { words, tables, .. } = &mut *self.needs;
        let offset = *tables.entry(table).or_insert_with(|| Needs::allocate(words, width * len));
        Array { offset: 8 * offset, width, len, sharing: Sharing::Table }
    }

    /// The one of `values` at an index.
    pub(super) fn choose(&mut self, values: Vec<i64>, index: Val) -> Val {
        let range = Range::spanning(values.iter().copied());
        let mut ones = (0..).zip(&values).filter(|&(_, &value)| value == 1).map(|(place, _)| place);
        match (self.code.known(index), values.as_slice()) {
            (Some(index), _) => {
                self.code.constant(values.get(index as usize).copied().unwrap_or(0))
            }
            _ if range == Range::TRUTH && ones.clone().count() == 1 => {
                self.code.eq(index, ones.next().unwrap_or(0))
            }
            _ if range == Range::TRUTH && values.len() <= 64 => {
                let shifted =
                    self.code.shr(ones.fold(0, |mask, place| mask | 1i64 << place), index);
                self.code.and(shifted, 1)
            }
            (_, &[first, second]) => {
                let is_second = self.code.ne(index, 0);
                self.code.select(is_second, second, first)
            }
            _ => self.look_up(Table::Constants(values), index, range),
        }
    }

    pub(super) fn scratch(&mut self, scratch: Scratch) -> Array {
        let (width, len, sharing) = match scratch {
            Scratch::Column { .. } => (8, self.plan.slots.next_power_of_two(), Sharing::Private),
            Scratch::Cover(_) => (4, self.plan.grid.len, Sharing::Private),
            Scratch::Words => (8, self.plan.words, Sharing::Private),
            Scratch::Spill => (8, 2 * self.state.len() + 4, Sharing::Other),
        };
        let Needs { words, scratch: known, covers, .. } = &mut *self.needs;
        let offset = *known.entry(scratch).or_insert_with(|| {
            let offset = Needs::allocate(words, width * len);
            covers.extend(matches!(scratch, Scratch::Cover(_)).then_some(offset..*words));
            offset
        });
        Array { offset: 8 * offset, width, len, sharing }
    }

    pub(super) fn header(&mut self, field: Header) -> Val {
        self.code.load(self.workspace, field.array(), 0, Range::ANY)
    }

    pub(super) fn set_header(&mut self, field: Header, value: Val) {
        self.code.store(self.workspace, field.array(), 0, value);
    }

    /// Whether a selection may be run in a way that only its faults could tell from the true one.
    pub(super) fn is_lenient(&self, selection: &Selection) -> bool {
        !self.needs.strict.contains(&std::ptr::from_ref(selection).addr())
    }

    /// Builds part of a lenient selection, and has it made strict if that part can fault.
    pub(super) fn presuming_no_fault<T>(
        &mut self,
        selection: &Selection,
        build: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let checks = self.fault_checks;
        let result = build(self);
        if self.fault_checks != checks {
            self.needs.has_learnt |= self.needs.strict.insert(std::ptr::from_ref(selection).addr());
        }
        result
    }
}
