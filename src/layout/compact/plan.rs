//! All that machine code knows of a level.

use smallvec::SmallVec;

use super::RowPlan;
use crate::geometry::Grid;
use crate::interpret::{Ground, Stage};
use crate::ir::{FieldId, KindId, Scalar, VarId};

/// Lists of plain numbers are kept inline: comparing two empty `Vec`s of them is very slow on some
/// processors, and a batch compares a plan for each level.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Plan {
    pub grid: Grid,
    /// The ground code of every index that is off the board. Lower codes are tiles.
    pub outside: u16,
    pub has_walls: bool,
    /// Whether shapes are moved by [`Table::Footprints`](super::Table::Footprints).
    pub has_footprints: bool,
    pub shapes: Shapes,
    /// No word of a state has more bits.
    pub bits: u32,
    /// The words in a state.
    pub words: usize,
    pub in_registers: bool,
    /// One for each kind.
    pub pools: Vec<Pool>,
    /// The slots of all pools together. Those of the clock come first.
    pub slots: usize,
    /// Room for the classes of patterned pools.
    pub classes: usize,
    pub vars: Vec<VarPlan>,
    pub tiles: Option<TilesPlan>,
    /// Room for [`Table::Data`](super::Table::Data), in words.
    pub data: usize,
    /// The frame number, if there is a clock.
    pub frame: Option<Fields>,
    pub row: RowPlan,
}

impl Plan {
    /// The ground code of a cell whose tile is kept in the state.
    pub fn changing(&self) -> u16 {
        self.outside + 1
    }

    pub fn domain(&self, id: DomainId) -> &DomainPlan {
        match id {
            DomainId::Var(var) => &self.vars[var.0].domain,
            DomainId::Index(var, index) => &self.vars[var.0].indexes[index],
            DomainId::Field(kind, field) => &self.pools[kind.0].fields[field],
        }
    }
}

/// Room for the level's shapes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shapes {
    pub count: usize,
    /// The cells in the largest, rounded up unless it is small.
    pub largest: usize,
    /// The cells in all of them.
    pub cells: usize,
}

impl Shapes {
    /// If no shape is larger than this, each is padded to the largest by repeating a cell, so that
    /// the code needs no loop over cells.
    pub const MAX_PADDED: usize = 4;

    pub(super) fn of(stage: &Stage) -> Self {
        let sizes = || (0..stage.shape_count()).map(|shape| stage.shape(shape).len());
        let (count, largest) =
            (stage.shape_count().next_power_of_two().max(8), sizes().max().unwrap_or(1));
        if largest <= Self::MAX_PADDED {
            return Self { count, largest, cells: count * Self::MAX_PADDED };
        }
        Self {
            count,
            largest: largest.next_power_of_two(),
            cells: sizes().sum::<usize>().next_power_of_two(),
        }
    }

    pub fn are_padded(self) -> bool {
        self.largest <= Self::MAX_PADDED
    }
}

/// An array of bit fields, in the state or in a frame of the clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fields {
    pub offset: usize,
    pub width: u32,
    pub count: usize,
    pub in_clock: bool,
}

impl Fields {
    pub fn offset_of(self, index: usize) -> usize {
        self.offset + index * self.width as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VarPlan {
    pub entries: Fields,
    /// Room for the entries of a table that is no part of the state.
    pub data: Option<usize>,
    pub domain: DomainPlan,
    pub indexes: Vec<DomainPlan>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TilesPlan {
    /// For each cell that can change, a place in the palette.
    pub cells: Fields,
    /// Sorted by tile, and then by value.
    pub palette: Vec<Ground>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DomainId {
    Var(VarId),
    Index(VarId, usize),
    Field(KindId, usize),
}

/// How code gets from a value to its place in a list, and back.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DomainPlan {
    /// By adding and subtracting.
    Range,
    /// By comparing with each.
    Short(Vec<Scalar>),
    /// By tables over the grid: all its values are cells of the board.
    Board { capacity: usize },
    /// By a search.
    Long { capacity: usize },
}

/// The pieces of one kind. While a turn runs, each has a slot, which is how code names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pool {
    pub first: usize,
    pub capacity: usize,
    /// Whether any piece has more than one cell.
    pub shaped: bool,
    pub fields: Vec<DomainPlan>,
    pub field_widths: SmallVec<[u32; 2]>,
    pub packing: Packing,
    /// What the state holds of each piece, the most significant first, with its width.
    pub record: Vec<(Column, u32)>,
    /// Whether a place is packed as its rank among those that the kind can reach, not as its index.
    pub numbered: bool,
    /// Whether a class of a patterned pool has more than one piece.
    pub has_boards: bool,
}

/// One thing that is known of each piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Column {
    /// The index of its first cell, or [`Grid::GONE`].
    Place,
    /// The place of the field's value in its list.
    Field(FieldId),
    Shape,
    Value,
    /// Whether `stop` has ended its slide.
    Stopped,
}

/// A *class* is the pieces of a pool that are interchangeable for good.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    /// A few pieces of one cell, kept in registers. A piece's whole record is one field, and each
    /// class, of the sizes given, has its records sorted.
    Few { records: Fields, classes: SmallVec<[usize; 2]> },
    /// Pieces that differ from move to move only in their place. Each has a pattern of bits for
    /// each place, and the state is the XOR of them: a number for a class of one, and otherwise a
    /// bit on a board that the class shares.
    Patterned,
    /// Any pieces: in the order of lists, with an array for each column of the record.
    Sorted(Vec<Fields>),
    /// Pieces of the clock, which take no bits of the state.
    Clock,
}

impl Pool {
    /// Clock pools with no more slots than this have exactly as many pieces, and are not indexed.
    pub const MAX_SCANNED: usize = 4;

    pub fn slots(&self) -> std::ops::Range<usize> {
        self.first..self.first + self.capacity
    }

    /// Whether its pieces are found through a table over the grid, not by comparing with each.
    pub fn has_cover(&self) -> bool {
        match self.packing {
            Packing::Few { .. } => false,
            Packing::Clock => self.shaped || self.capacity > Self::MAX_SCANNED,
            Packing::Patterned | Packing::Sorted(_) => true,
        }
    }
}
