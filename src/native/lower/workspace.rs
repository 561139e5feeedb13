//! The memory that a program works in: a header, tables, constants and scratch arrays.

use foldhash::HashMap;

use super::Lower;
use crate::ir::KindId;
use crate::layout::compact::{Column, Constant, Table};
use crate::native::runtime::Header;
use crate::native::scalar::{Array, Range, Sharing, Val};
use crate::optimisations::FastPath;

/// The most entries in a table that code takes for granted.
const MAX_GRANTED: usize = 256;

/// Code takes a level's constants for granted, and what given pieces and cells are like, until another
/// level shows that they vary.
#[derive(Clone, Default)]
pub struct Widening {
    /// Whether any level has shown that.
    pub has_begun: bool,
    /// The ranges that constants must at least have.
    pub ranges: HashMap<Constant, Range>,
    /// Whether to take no constant for granted.
    pub all: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scratch {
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
    /// The results of one fold: its number, and the words for them.
    Results(usize, usize),
}

/// Where things lie in the workspace, in words. Each gets its room when code first uses it.
#[derive(Default)]
pub struct WorkspaceLayout {
    words: usize,
    tables: HashMap<Table, usize>,
    granted: HashMap<Table, Vec<i64>>,
    constants: HashMap<Constant, ConstantSlot>,
    scratch: HashMap<Scratch, usize>,
    covers: Vec<std::ops::Range<usize>>,
    widening: Widening,
}

impl WorkspaceLayout {
    pub(super) fn new(widening: Widening) -> Self {
        Self { words: Header::WORDS, widening, ..Self::default() }
    }

    pub fn words(&self) -> usize {
        self.words
    }

    pub fn tables(&self) -> &HashMap<Table, usize> {
        &self.tables
    }

    /// The code is right only for levels whose tables have these entries.
    pub fn granted(&self) -> &HashMap<Table, Vec<i64>> {
        &self.granted
    }

    pub fn constants(&self) -> &HashMap<Constant, ConstantSlot> {
        &self.constants
    }

    /// They must be all zeros when the code is entered.
    pub fn covers(&self) -> &[std::ops::Range<usize>] {
        &self.covers
    }

    pub fn widening(&self) -> &Widening {
        &self.widening
    }
}

#[derive(Clone, Copy)]
pub struct ConstantSlot {
    pub offset: usize,
    /// The code is right for levels whose constant lies in this range.
    pub range: Range,
}

/// An array at some address.
#[derive(Clone, Copy, PartialEq)]
pub struct Region {
    pub base: Val,
    pub array: Array,
}

/// One word more than is asked for, since the trail saves whole words at any address.
fn allocate(words: &mut usize, bytes: usize) -> usize {
    std::mem::replace(words, *words + bytes.div_ceil(8) + 1)
}

/// A range around a value, wide enough that few levels fall outside it.
fn widened_range(value: i64) -> Range {
    let ranges =
        [Range::new(0, 63), Range::new(0, 1 << 12), Range::new(-1 << 24, 1 << 24), Range::ANY];
    ranges.into_iter().find(|range| range.contains(value)).unwrap_or(Range::ANY)
}

/// No code gains from knowing just how many so many pieces are.
fn is_crowd(constant: &Constant, value: i64) -> bool {
    matches!(constant, Constant::Count(_)) && value > 64
}

impl Lower<'_> {
    pub fn constant(&mut self, constant: Constant) -> Val {
        let WorkspaceLayout { words, constants, widening, .. } = &mut self.info.workspace;
        let ConstantSlot { offset, range } =
            *constants.entry(constant).or_insert_with_key(|constant| {
                let value = self.layout.constant(constant);
                let range = match widening.ranges.get(constant) {
                    Some(range) => range
                        .union(widened_range(range.low))
                        .union(widened_range(range.high))
                        .union(widened_range(value)),
                    None if widening.all || is_crowd(constant, value) => widened_range(value),
                    None => Range::exactly(value),
                };
                let (low, high) = self.layout.bounds(constant);
                let range = range.intersection(Range::new(low, high)).unwrap_or(range);
                ConstantSlot { offset: allocate(words, 0), range }
            });
        let array = Array { offset: 8 * offset, width: 8, len: 1, sharing: Sharing::Table };
        self.code.load(self.workspace, array, 0, range)
    }

    /// An entry of a table, which is known to lie in `range`.
    pub fn look_up(&mut self, table: Table, index: Val, range: Range) -> Val {
        if let Some(value) = range.value().or_else(|| self.granted_entry(&table, index, range)) {
            return self.code.constant(value);
        }
        let array = self.table(table);
        self.code.load(self.workspace, array, index, range)
    }

    fn granted_entry(&mut self, table: &Table, index: Val, range: Range) -> Option<i64> {
        let index = usize::try_from(self.code.known(index)?).ok()?;
        let suits = table.is_descriptive()
            && !self.info.workspace.widening.has_begun
            && self.layout.measure(table).1 <= MAX_GRANTED;
        self.takes(FastPath::GrantedTables, suits).then_some(())?;
        let granted = self.info.workspace.granted.entry(table.clone());
        let entries = granted.or_insert_with(|| self.layout.entries(table));
        entries.get(index).copied().filter(|&entry| range.contains(entry))
    }

    pub fn table(&mut self, table: Table) -> Array {
        let (width, len) = self.layout.measure(&table);
        let WorkspaceLayout { words, tables, .. } = &mut self.info.workspace;
        let offset = *tables.entry(table).or_insert_with(|| allocate(words, width * len));
        Array { offset: 8 * offset, width, len, sharing: Sharing::Table }
    }

    /// The one of `values` at an index.
    pub fn choose(&mut self, values: Vec<i64>, index: Val) -> Val {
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

    pub fn scratch(&mut self, scratch: Scratch) -> Array {
        let (width, len, sharing) = match scratch {
            Scratch::Column { .. } => (8, self.plan.slots.next_power_of_two(), Sharing::Private),
            Scratch::Cover(_) => (4, self.plan.grid.len, Sharing::Private),
            Scratch::Words => (8, self.plan.words, Sharing::Private),
            Scratch::Results(_, words) => (8, words, Sharing::Other),
            Scratch::Spill => (8, 2 * self.registers.all().len() + 5, Sharing::Other),
        };
        let WorkspaceLayout { words, scratch: known, covers, .. } = &mut self.info.workspace;
        let offset = *known.entry(scratch).or_insert_with(|| {
            let offset = allocate(words, width * len);
            covers.extend(matches!(scratch, Scratch::Cover(_)).then_some(offset..*words));
            offset
        });
        Array { offset: 8 * offset, width, len, sharing }
    }

    pub fn scratch_region(&mut self, scratch: Scratch) -> Region {
        Region { base: self.workspace, array: self.scratch(scratch) }
    }

    pub fn header(&mut self, field: Header) -> Val {
        self.code.load(self.workspace, field.array(), 0, Range::ANY)
    }

    pub fn set_header(&mut self, field: Header, value: Val) {
        self.code.store(self.workspace, field.array(), 0, value);
    }
}
