//! The ground of cells. Steady tiles come from a table, and those that can change from the state.

use crate::interpret::Ground;
use crate::ir::{Scalar, TileId, Type};
use crate::layout::compact::{Constant, Table, TilesPlan};
use crate::native::lower::{FUEL_PER_STEP, Item, List, LoopKind, Lower, Members, Packer};
use crate::native::scalar::{Range, Val};
use crate::optimisations::FastPath;

/// Tiles that take more words than this are counted cell by cell.
const MAX_WORDS_COUNTED: usize = 16;

/// Whether a cell's tile is in the state and, if so, its entry in the palette.
struct StoredTile {
    changes: Val,
    entry: Val,
}

impl<'a> Lower<'a> {
    fn ground(&mut self, cell: Item) -> Val {
        let highest =
            if self.plan.tiles.is_some() { self.plan.changing() } else { self.plan.outside };
        self.look_up(Table::Ground, cell.index, Range::new(0, highest.into()))
    }

    pub fn is_inside(&mut self, cell: Item) -> Val {
        if cell.on_board {
            return self.code.constant(1);
        }
        let ground = self.ground(cell);
        self.code.ne(ground, i64::from(self.plan.outside))
    }

    pub fn has_tile(&mut self, cell: Item, tiles: &[TileId]) -> Val {
        self.has_ground(cell, tiles, false)
    }

    /// Whether a cell is off the board or has a solid tile.
    pub fn is_solid(&mut self, cell: Item) -> Val {
        let solid: Vec<_> = (0..self.rules.tiles.len())
            .filter(|&tile| self.rules.tiles[tile].solid)
            .map(TileId)
            .collect();
        self.has_ground(cell, &solid, !cell.on_board)
    }

    fn has_ground(&mut self, cell: Item, tiles: &[TileId], or_outside: bool) -> Val {
        let is_member = |tile: u32| i64::from(tiles.binary_search(&TileId(tile as usize)).is_ok());
        let ground = self.ground(cell);
        let steady = self.choose(
            (0..self.plan.outside.into()).map(is_member).chain([or_outside.into(), 0]).collect(),
            ground,
        );
        let Some(plan) = self.changing_tiles(tiles) else { return steady };
        let StoredTile { changes, entry } = self.stored_tile(cell, plan);
        let now =
            self.choose(plan.palette.iter().map(|entry| is_member(entry.tile)).collect(), entry);
        self.code.select(changes, now, steady)
    }

    pub fn changing_tiles(&self, tiles: &[TileId]) -> Option<&'a TilesPlan> {
        self.plan
            .tiles
            .as_ref()
            .filter(|plan| plan.cells.count > 0 && self.analysis.tiles.touch(tiles))
    }

    fn stored_tile(&mut self, cell: Item, plan: &TilesPlan) -> StoredTile {
        let ground = self.ground(cell);
        let field = self.look_up(Table::TileFields, cell.index, Range::below(plan.cells.count));
        let changes = self.code.eq(ground, i64::from(self.plan.changing()));
        StoredTile { changes, entry: self.read_field(plan.cells, field) }
    }

    pub fn tile_value(&mut self, cell: Item) -> Val {
        let inside = self.is_inside(cell);
        self.fault_unless(inside);
        let tiles = &self.rules.tiles;
        let steady = self.look_up(
            Table::TileValues,
            cell.index,
            Range::spanning(tiles.iter().flat_map(|tile| tile.values.iter().copied())),
        );
        let Some(plan) = self.plan.tiles.as_ref().filter(|plan| plan.cells.count > 0) else {
            return steady;
        };
        let StoredTile { changes, entry } = self.stored_tile(cell, plan);
        let now = self.choose(
            plan.palette
                .iter()
                .map(|entry| tiles[entry.tile().0].values[entry.value as usize])
                .collect(),
            entry,
        );
        self.code.select(changes, now, steady)
    }

    pub fn set_tile(&mut self, cell: Item, tile: TileId, value: Option<Val>) {
        let inside = self.is_inside(cell);
        self.fault_unless(inside);
        let values: Vec<_> =
            self.rules.tiles[tile.0].values.iter().map(|&value| Scalar::from(value)).collect();
        let place = match value.map(|value| self.single(value)) {
            Some(value) => self.place_among(&values, value),
            None => self.code.constant(0),
        };
        let plan = self.plan.tiles.as_ref().expect("a spec that sets tiles has a plan for them");
        let first = plan.palette.partition_point(|entry: &Ground| entry.tile() < tile) as i64;
        let entry = if self.layout.game.prepared.tile_values_are_state {
            self.code.add(place, first)
        } else {
            self.code.constant(first)
        };
        if plan.cells.count > 0 {
            let field = self.look_up(Table::TileFields, cell.index, Range::below(plan.cells.count));
            self.write_field(plan.cells, field, entry);
        }
    }

    /// Every cell's tile is in the state, since any may move.
    pub fn cycle(&mut self, cells: &List, by: Val) {
        let plan = self.plan.tiles.as_ref().expect("a spec that moves tiles has a plan for them");
        let (ranges, capacity) = (
            [Range::below(plan.cells.count), Range::of_bits(plan.cells.width)],
            self.max_len(cells),
        );
        let read = |lower: &mut Self, cell: Item| {
            let is_inside = lower.is_inside(cell);
            lower.fault_unless(is_inside);
            let field = lower.look_up(Table::TileFields, cell.index, ranges[0]);
            [field, lower.read_field(plan.cells, field)]
        };
        if let (Members::Items(items), Some(by)) = (&cells.members, self.code.known(by))
            && items.iter().all(|member| self.code.known(member.is_there) == Some(1))
            && self.takes(FastPath::ListInRegisters, !self.is_large())
        {
            let old: Vec<_> = items.iter().map(|member| read(self, member.item)).collect();
            let shift = by.rem_euclid(old.len().max(1) as i64) as usize;
            for (&[field, _], &[_, entry]) in
                old.iter().zip(old.iter().cycle().skip(old.len() - shift))
            {
                self.meter.add_cost(FUEL_PER_STEP + 1);
                self.write_field(plan.cells, field, entry);
            }
            return;
        }
        let old = self.begin_records(Packer::new(&ranges), capacity);
        self.each(cells, LoopKind::Read, 2, &mut |lower, cell| {
            let values = read(lower, cell);
            lower.append(&old, &values);
        });
        let old = self.end_records(old);
        let len = self.code.max(old.len, 1);
        let (shift, last) = (self.remainder(by, len), self.code.sub(old.len, 1));
        let indexes =
            List { ty: Type::Number, members: Members::Range(self.code.constant(0), last) };
        self.each(&indexes, LoopKind::Write, 2, &mut |lower, Item { a: index, .. }| {
            lower.meter.add_cost(FUEL_PER_STEP);
            let (source, goes_round) = (lower.code.sub(index, shift), lower.code.lt(index, shift));
            let round = lower.code.select(goes_round, len, 0);
            let source = lower.code.add(source, round);
            let (field, entry) = (lower.record(&old, index)[0], lower.record(&old, source)[1]);
            lower.write_field(plan.cells, field, entry);
        });
    }

    /// How many cells have one of some tiles, where whole words can be counted at once.
    pub fn count_tiles(&mut self, tiles: &[TileId]) -> Option<Val> {
        let Some(plan) = self.changing_tiles(tiles) else {
            return Some(self.constant(Constant::Candidates(tiles.to_vec())));
        };
        let entries: Vec<_> = (0..)
            .zip(&plan.palette)
            .filter(|(_, entry)| tiles.contains(&entry.tile()))
            .map(|(place, _)| place)
            .collect();
        let width = plan.cells.width.max(1) as usize;
        let per_word = 64 / width;
        let is_short = plan.cells.count.div_ceil(per_word) * entries.len() <= MAX_WORDS_COUNTED;
        if !self.takes(FastPath::CountedTiles, is_short) {
            return None;
        }
        let mut count = self.constant(Constant::OtherCells(tiles.to_vec()));
        for first in (0..plan.cells.count).step_by(per_word) {
            let fields = per_word.min(plan.cells.count - first);
            let word = self.read_run(plan.cells, first, fields);
            let lowest_bits = (0..fields).fold(0u64, |bits, field| bits | 1 << (field * width));
            for &entry in &entries {
                let differences = self.code.xor(word, lowest_bits.wrapping_mul(entry) as i64);
                let shifted: Vec<_> =
                    (0..width as i64).map(|bit| self.code.shr(differences, bit)).collect();
                let folded = self.code.any(shifted);
                let others = self.code.and(folded, lowest_bits as i64);
                let others = self.code.count_ones(others);
                let matches = self.code.sub(fields as i64, others);
                count = self.code.add(count, matches);
            }
        }
        Some(count)
    }
}
