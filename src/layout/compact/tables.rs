//! The data of a level that machine code reads.

use bytemuck::Pod;
use wide::u16x16;

use super::pools::Class;
use super::rays::MAX_GRID_FOR_BYTES;
use super::{Column, DomainId, DomainPlan, Layout, Shapes};
use crate::geometry::Grid;
use crate::interpret::Domain;
use crate::ir::{KindId, Kinds, ParamId, Scalar, Tiles, VarId};
use crate::layout::bits;

/// A number that is fixed for a level.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Rows,
    Cols,
    Layers,
    /// How many cells there are, and whether the first hexagon is in column 1.
    Cells,
    IsOdd,
    Param(ParamId),
    /// How many slots of a pool the first position fills.
    Count(KindId),
    /// The most pieces that may be on the board.
    Most(KindId),
    /// The least value of a range, and 0 for any other list.
    Low(DomainId),
    /// The greatest value of a range, and the last place of any other list.
    High(DomainId),
    /// What `add` stores in a field that it is not given, and whether that is a fault.
    Default(KindId, usize),
    DefaultFaults(KindId, usize),
    /// What to add to the state's fields that show one of these tiles, to count their cells.
    OtherCells(Tiles),
    /// The length of [`Table::Candidates`].
    Candidates(Tiles),
}

/// An array of numbers that is fixed for a level.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Table {
    /// By index of the grid: its ground code.
    Ground,
    /// A bit for each index that has one of these tiles for good or, with `or_changing`, any that can change.
    Bitboard {
        tiles: Tiles,
        or_changing: bool,
    },
    /// Four times as long as the grid. From its middle on, 64 entries have one bit each, and all others none.
    SingleBits,
    /// By index: as in `Board::walls`.
    Walls,
    /// By index: the value of the tile that it starts with.
    TileValues,
    /// By index: its place among the cells that can change.
    TileFields,
    /// In reading order, the index of each cell that has one of these tiles or may come to.
    Candidates(Tiles),
    /// By direction and index: how many steps a piece slides from there, if it meets no other and
    /// stops on these tiles.
    Rays(Tiles),
    /// By shape and index, on a board of up to 64 cells: a bit for each cell that the shape covers
    /// from there. With `if_open`, it is all ones unless the shape fits there.
    Footprints {
        if_open: bool,
    },
    /// By index: its number in a numbered pool.
    Numbers(KindId),
    /// By index: the bit with that number, if it has one, in a pool of up to 64 places.
    NumberBits(KindId),
    /// By number: the index.
    Places(KindId),
    /// By slot: a column of the piece that starts in it.
    Fixed(Column),
    /// By slot of a patterned pool.
    Slots(SlotFact),
    /// By class and index: one word of the pattern for a piece there.
    Patterns {
        word: usize,
    },
    /// One entry: the bits of a one-word state that some kinds' classes have.
    PieceBits(Kinds),
    /// By class and by the number or the bit in the state: the index.
    PatternPlaces,
    /// By shape: where its cells begin in `ShapeOffsets`, their number, its height and its width.
    ShapeStarts,
    ShapeSizes,
    ShapeHeights,
    ShapeWidths,
    /// For each cell of each shape, how far it is from the first: in indexes, or in rows or columns.
    ShapeOffsets,
    ShapeVectors {
        cols: bool,
    },
    /// By place in a list: the row or the column of the value there, or for cells their index.
    Values {
        domain: DomainId,
        cols: bool,
    },
    /// By index of the grid: its place in a list, from 1.
    PlacesIn(DomainId),
    Constants(Vec<i64>),
    /// By index: the cell's place in reading order, or -1.
    Ranks,
    /// By shape: what the least turn clockwise makes of it.
    TurnedShapes,
    /// The entries of a table that no turn writes.
    Entries(VarId),
    /// See [`data`](super::data).
    Data,
}

impl Table {
    /// Whether it is the same in every level.
    pub fn is_universal(&self) -> bool {
        matches!(self, Self::SingleBits | Self::Constants(_))
    }

    /// Whether code gains much from knowing its entries: it tells what the pieces or the cells are like.
    pub fn is_descriptive(&self) -> bool {
        use Table::*;
        matches!(self, Fixed(_) | Slots(_) | ShapeSizes | ShapeHeights | ShapeWidths | ShapeOffsets)
            || matches!(self, Ground | TileValues | TileFields | Candidates(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlotFact {
    /// Where its class's entries begin in the tables of patterns.
    Entries,
    /// The bits of its class in one word of the state.
    Mask { word: usize },
    /// The first of those bits, counted through the whole state.
    Offset,
    /// Whether its class has a bit for each place.
    IsBoard,
}

impl Layout<'_> {
    pub fn constant(&self, constant: &Constant) -> i64 {
        let stage = self.game.stage;
        let default = |kind: KindId, field: usize| {
            stage.kinds[kind.0].defaults[field].as_ref().and_then(|place| place.as_ref().ok())
        };
        match constant {
            Constant::Rows => stage.geometry.rows as i64,
            Constant::Cols => stage.geometry.cols as i64,
            Constant::Layers => stage.geometry.layers.into(),
            Constant::Cells => stage.geometry.len() as i64,
            Constant::IsOdd => stage.geometry.is_odd.into(),
            Constant::Param(param) => stage.params[param.0],
            Constant::Count(kind) => self.pools.members[kind.0].pieces.len() as i64,
            Constant::Most(kind) => stage.kinds[kind.0].most as i64,
            Constant::Low(domain) | Constant::High(domain) => {
                let (low, high) = match self.domain(*domain) {
                    Domain::Range { low, high } => (*low, *high),
                    listed => (0, listed.len() as i64 - 1),
                };
                if let Constant::Low(_) = constant { low } else { high }
            }
            Constant::Default(kind, field) => {
                default(*kind, *field).map_or(0, |&place| place as i64)
            }
            Constant::DefaultFaults(kind, field) => default(*kind, *field).is_none().into(),
            Constant::Candidates(tiles) => self.candidates(tiles).count() as i64,
            Constant::OtherCells(tiles) => {
                let steady = self
                    .ground
                    .iter()
                    .filter(|&&code| tiles.iter().any(|tile| tile.0 == code as usize))
                    .count();
                // The fields that only pad the array show the first of the palette.
                let padding =
                    self.plan.tiles.as_ref().filter(|plan| tiles.contains(&plan.palette[0].tile()));
                steady as i64
                    - padding.map_or(0, |plan| plan.cells.count - self.changing.len()) as i64
            }
        }
    }

    /// The least and the greatest that a constant can be, in any level with this plan.
    pub fn bounds(&self, constant: &Constant) -> (i64, i64) {
        let grid = self.plan.grid;
        match constant {
            Constant::Rows if grid.layer_shift > 0 => (0, (1 << grid.layer_shift) - 1),
            Constant::Layers => (1, ((grid.len >> grid.shift >> grid.layer_shift) as i64).max(1)),
            Constant::IsOdd => (0, 1),
            Constant::Rows => (0, ((grid.len >> grid.shift) - Grid::TOP - 1) as i64),
            Constant::Cols => (0, (1 << grid.shift) - 1),
            Constant::Count(kind) => (0, self.plan.pools[kind.0].capacity as i64),
            Constant::Candidates(_) | Constant::Cells => (0, grid.len as i64),
            _ => (i64::MIN, i64::MAX),
        }
    }

    fn candidates(&self, tiles: &Tiles) -> impl Iterator<Item = usize> {
        let may_change = self.analysis.tiles.touch(tiles);
        let is_candidate = move |code: u16| {
            tiles.iter().any(|tile| tile.0 == code as usize)
                || may_change && code == self.plan.changing()
        };
        (0..self.ground.len()).filter(move |&index| is_candidate(self.ground[index]))
    }

    /// The bytes in an entry of a table, and the number of its entries. Only entries of 8 bytes
    /// can be negative.
    #[inline(always)]
    pub fn measure(&self, table: &Table) -> (usize, usize) {
        let plan = &self.plan;
        match table {
            Table::Ground => (if plan.changing() < 256 { 1 } else { 4 }, plan.grid.len),
            Table::Rays(_) => (
                if plan.grid.len <= MAX_GRID_FOR_BYTES && plan.grid.shift < 8 { 1 } else { 4 },
                4 * plan.grid.len,
            ),
            Table::Footprints { .. } => (8, plan.shapes.count * plan.grid.len),
            Table::Bitboard { .. } => (8, plan.grid.words()),
            Table::SingleBits => (8, 4 * plan.grid.len),
            Table::PieceBits(_) => (8, 1),
            Table::Walls => (1, plan.grid.len),
            Table::Data => (8, plan.data),
            Table::Entries(var) => (8, plan.vars[var.0].data.unwrap_or(1)),
            Table::TurnedShapes => (4, plan.shapes.count),
            Table::TileValues => {
                let mut values = self.game.rules.tiles.iter().flat_map(|tile| &tile.values);
                (if values.all(|value| (0..256).contains(value)) { 1 } else { 8 }, plan.grid.len)
            }
            Table::Ranks | Table::NumberBits(_) => (8, plan.grid.len),
            Table::TileFields | Table::Candidates(_) | Table::Numbers(_) | Table::PlacesIn(_) => {
                (4, plan.grid.len)
            }
            Table::Places(kind) => (4, 1 << plan.pools[kind.0].record[0].1),
            Table::Fixed(_) | Table::Slots(_) => (8, plan.slots.next_power_of_two()),
            Table::Patterns { .. } => (8, plan.classes * plan.grid.len),
            Table::PatternPlaces => (4, plan.classes * plan.grid.len),
            Table::ShapeStarts | Table::ShapeSizes | Table::ShapeHeights | Table::ShapeWidths => {
                (4, plan.shapes.count)
            }
            Table::ShapeOffsets | Table::ShapeVectors { .. } => (8, plan.shapes.cells),
            Table::Values { domain, .. } => match plan.domain(*domain) {
                DomainPlan::Board { capacity } | DomainPlan::Long { capacity } => (8, *capacity),
                other => unreachable!("{other:?} needs no table"),
            },
            Table::Constants(values) => (8, values.len().next_power_of_two()),
        }
    }

    /// Writes the entries of a table that code can come to use. `words` begins with its room.
    pub fn fill(&self, table: &Table, words: &mut [u64]) {
        let (width, len) = self.measure(table);
        match width {
            1 if let Table::Rays(stops) = table
                && self.has_short_rows() =>
            {
                self.fill_rays_by_rows(stops, &mut bytemuck::cast_slice_mut(words)[..len])
            }
            1 => self.fill_entries(table, &mut bytemuck::cast_slice_mut(words)[..len], |value| {
                value as u8
            }),
            4 => self.fill_entries(table, &mut bytemuck::cast_slice_mut(words)[..len], |value| {
                value as u32
            }),
            _ => self.fill_entries(table, &mut words[..len], |value| value as u64),
        }
    }

    /// Those of a table that [is descriptive](Table::is_descriptive).
    pub fn entries(&self, table: &Table) -> Vec<i64> {
        let mut entries = vec![0; self.measure(table).1];
        self.fill_entries(table, &mut entries, |value| value);
        entries
    }

    fn fill_entries<T: Pod>(&self, table: &Table, out: &mut [T], entry: impl Fn(i64) -> T) {
        let (rules, stage, grid) = (self.game.rules, self.game.stage, self.plan.grid);
        let index_of = |cell: usize| grid.place(Some(stage.geometry.cell(cell)));
        let shapes = 0..stage.shape_count();
        let mut list = |values: &mut dyn Iterator<Item = i64>| {
            out.iter_mut().zip(values).for_each(|(out, value)| *out = entry(value))
        };
        match table {
            Table::Places(kind) => {
                list(&mut self.pools.members[kind.0].places.iter().map(|&place| place.into()))
            }
            Table::ShapeStarts => list(&mut shapes.scan(0, |next, shape| {
                Some(std::mem::replace(next, *next + stage.shape(shape).len() as i64))
            })),
            Table::ShapeSizes => list(&mut shapes.map(|shape| stage.shape(shape).len() as i64)),
            Table::ShapeHeights => list(&mut shapes.map(|shape| stage.extent(shape).0)),
            Table::ShapeWidths => list(&mut shapes.map(|shape| stage.extent(shape).1)),
            Table::ShapeOffsets | Table::ShapeVectors { .. } => {
                let len = |shape| {
                    if self.plan.shapes.are_padded() {
                        Shapes::MAX_PADDED
                    } else {
                        stage.shape(shape).len()
                    }
                };
                let cells = shapes.flat_map(|shape| {
                    stage
                        .shape(shape)
                        .iter()
                        .copied()
                        .chain(std::iter::repeat(Scalar(0, 0)))
                        .take(len(shape))
                });
                list(&mut cells.map(|cell| match table {
                    Table::ShapeVectors { cols } => {
                        if *cols {
                            cell.1
                        } else {
                            cell.0
                        }
                    }
                    _ => grid.offset(cell),
                }));
            }
            Table::Candidates(tiles) => list(&mut self.candidates(tiles).map(|index| index as i64)),
            Table::Values { domain, cols } => {
                let on_board = matches!(self.plan.domain(*domain), DomainPlan::Board { .. });
                let part = |value: Scalar| {
                    if on_board {
                        grid.place(Some(value)) as i64
                    } else if *cols {
                        value.1
                    } else {
                        value.0
                    }
                };
                list(&mut self.listed(*domain).map(part));
            }
            Table::Constants(values) => list(&mut values.iter().copied()),
            Table::PieceBits(kinds) => out[0] = entry(self.bits_of_kinds(kinds) as i64),
            Table::Data => list(&mut self.data().into_iter()),
            Table::Entries(var) => list(
                &mut stage.vars[var.0].entries_in(self.start).iter().map(|&entry| entry as i64),
            ),
            Table::TurnedShapes => list(&mut shapes.map(|shape| stage.turned(shape) as i64)),
            Table::Ranks => {
                out.fill(entry(-1));
                (0..stage.geometry.len()).for_each(|cell| out[index_of(cell)] = entry(cell as i64));
            }
            Table::Ground => {
                for (out, codes) in
                    out.as_chunks_mut::<16>().0.iter_mut().zip(self.ground.as_chunks::<16>().0)
                {
                    *out = std::array::from_fn(|nth| entry(codes[nth].into()));
                }
            }
            Table::Bitboard { tiles, or_changing } => {
                let changing =
                    (*or_changing && !self.changing.is_empty()).then(|| self.plan.changing());
                let used = self.ground.as_chunks::<64>().0;
                let used = &used[..self.plan.grid.end(&stage.geometry).div_ceil(64)];
                let words: &mut [u64] = bytemuck::cast_slice_mut(out);
                words.fill(0);
                for code in tiles.iter().map(|tile| tile.0 as u16).chain(changing) {
                    for (word, ground) in words.iter_mut().zip(used) {
                        let has_code = |run| u16x16::from_array(run).simd_eq(u16x16::splat(code));
                        let runs = ground.as_chunks().0.iter().map(|&run| has_code(run));
                        *word |=
                            runs.rfold(0, |bits, run| bits << 16 | u64::from(run.to_bitmask()));
                    }
                }
            }
            Table::SingleBits => (0..64).for_each(|bit| out[2 * grid.len + bit] = entry(1 << bit)),
            Table::Walls => stage
                .walls
                .iter()
                .enumerate()
                .for_each(|(cell, &walls)| out[index_of(cell)] = entry(walls.into())),
            Table::TileValues => {
                for (cell, ground) in self.start.tiles.iter().enumerate() {
                    out[index_of(cell)] =
                        entry(rules.tiles[ground.tile().0].values[ground.value as usize]);
                }
            }
            Table::TileFields => self
                .changing
                .iter()
                .enumerate()
                .for_each(|(field, &cell)| out[index_of(cell)] = entry(field as i64)),
            Table::Rays(stops) => self.fill_rays(stops, out, entry),
            Table::Footprints { if_open } => {
                for (shape, out) in shapes.zip(out.chunks_mut(grid.len)) {
                    out.fill(entry(-i64::from(*if_open)));
                    for at in stage.geometry.cells().filter(|&at| !if_open || self.fits(shape, at))
                    {
                        let cells = stage.shape(shape).iter().filter_map(|&offset| {
                            stage.geometry.index(stage.geometry.step(at, offset)?)
                        });
                        out[grid.place(Some(at))] =
                            entry(cells.fold(0, |bits, cell| bits | 1 << cell));
                    }
                }
            }
            Table::Numbers(kind) => {
                self.pools.members[kind.0]
                    .places
                    .iter()
                    .enumerate()
                    .for_each(|(number, &place)| out[place as usize] = entry(number as i64));
            }
            Table::NumberBits(kind) => {
                out.fill(entry(0));
                (0..)
                    .zip(&self.pools.members[kind.0].places)
                    .for_each(|(number, &place)| out[place as usize] = entry(1 << number));
            }
            Table::PlacesIn(domain) => {
                out.fill(entry(0));
                self.listed(*domain)
                    .zip(1..)
                    .for_each(|(cell, place)| out[grid.place(Some(cell))] = entry(place));
            }
            Table::Fixed(column) => {
                for (pool, members) in self.plan.pools.iter().zip(&self.pools.members) {
                    pool.slots().zip(&members.pieces).for_each(|(slot, &piece)| {
                        out[slot] = entry(self.column(&self.start.pieces[piece], *column))
                    });
                }
            }
            Table::Slots(_) | Table::Patterns { .. } | Table::PatternPlaces => {
                self.fill_for_classes(table, out, entry)
            }
        }
    }

    fn listed(&self, domain: DomainId) -> impl Iterator<Item = Scalar> {
        let domain = self.domain(domain);
        (0..domain.len() as u64).map(|place| domain.value(place))
    }

    /// How far each cell of a shape is from its first, as code visits them: padded, if shapes are.
    pub(super) fn shape_offsets(&self, shape: usize) -> impl Iterator<Item = i64> {
        let (cells, shapes) = (self.game.stage.shape(shape), self.plan.shapes);
        let count = if shapes.are_padded() { shapes.largest } else { cells.len() };
        cells
            .iter()
            .map(|&cell| self.plan.grid.offset(cell))
            .chain(std::iter::repeat(0))
            .take(count)
    }

    fn fill_for_classes<T: Copy>(&self, table: &Table, out: &mut [T], entry: impl Fn(i64) -> T) {
        let mut next_slot: Vec<_> = self.plan.pools.iter().map(|pool| pool.first).collect();
        let mut words = vec![0; self.plan.words];
        for (index, class @ Class { kind, region, bits }) in self.pools.classes.iter().enumerate() {
            let (entries, is_board) = (index * self.plan.grid.len, region.pieces.len() > 1);
            match *table {
                Table::Slots(fact) => {
                    words.fill(0);
                    (bits.offset..bits.offset_of(bits.count))
                        .for_each(|bit| bits::write(&mut words, bit, 1));
                    out[next_slot[kind.0]..][..region.pieces.len()].fill(entry(match fact {
                        SlotFact::Entries => entries as i64,
                        SlotFact::Mask { word } => words[word] as i64,
                        SlotFact::Offset => bits.offset as i64,
                        SlotFact::IsBoard => is_board.into(),
                    }));
                    next_slot[kind.0] += region.pieces.len();
                }
                Table::Patterns { word } => {
                    out[entries + Grid::GONE as usize] = entry(0);
                    for (rank, &place) in region.places.iter().enumerate() {
                        words.fill(0);
                        self.write_pattern(class, rank, &mut words);
                        out[entries + place as usize] = entry(words[word] as i64);
                    }
                }
                _ => {
                    // Entry 0 stands for no piece on a board of bits, and in a number that can say so.
                    let gone =
                        (is_board || self.analysis.kinds[kind.0].removed).then_some(Grid::GONE);
                    let places =
                        gone.into_iter().chain(region.places.iter().map(|&place| place.into()));
                    out[entries..]
                        .iter_mut()
                        .zip(places)
                        .for_each(|(out, place)| *out = entry(place));
                }
            }
        }
    }
}
