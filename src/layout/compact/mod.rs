//! The packed state that machine code works on, and the tables that it looks things up in.
//!
//! A [`Layout`] has two halves. Its [`Plan`] is all that the code depends on, so levels with equal
//! plans share their code. The rest is data, which reaches the code as tables and constants.

mod data;
mod digits;
mod pack;
mod plan;
mod pools;
mod rays;
mod regions;
mod row;
mod spots;
mod tables;
mod unpack;

pub use digits::Digit;
pub use plan::{
    Column, DomainId, DomainPlan, Fields, Packing, Plan, Pool, Shapes, TilesPlan, VarPlan,
};
pub use row::RowPlan;
pub use tables::{Constant, SlotFact, Table};

use std::time::Duration;

use wide::{i16x8, i32x8};

use super::bits::bits_for;
use crate::analysis::{Analysis, Part};
use crate::geometry::Grid;
use crate::interpret::{Domain, Game, Ground, World};
use crate::ir::{Expr, KindId, Lattice, Type, VarId};
use crate::optimisations::{FastPath, FastPaths};
use crate::search::{Claim, Watch};
use pools::Pools;

/// States of up to this many words are kept in registers.
const MAX_WORDS_IN_REGISTERS: usize = 4;
/// Lists of up to this many values are built into the code.
const MAX_BUILT_IN_VALUES: usize = 8;
/// A frame number gets this many bits, or fewer, but not fewer than the least, to save a word.
const FRAME_BITS: std::ops::RangeInclusive<usize> = 26..=32;
/// About how long laying a level out takes, for each cell and each index of its grid.
const NANOS_PER_PLACE: u64 = 20;
const NEGLIGIBLE_CELLS: usize = 1 << 10;
const NEGLIGIBLE_TIME: Duration = Duration::from_millis(10);

/// How one level is packed.
pub struct Layout<'a> {
    pub game: Game<'a>,
    pub analysis: &'a Analysis,
    pub plan: Box<Plan>,
    /// Whether that is the plan that the spare came with.
    pub kept_plan: bool,
    pub start: &'a World,
    /// For each index of the grid: its tile, or one of the two codes of [`Plan::outside`] and
    /// [`Plan::changing`].
    ground: Vec<u16>,
    /// The cells whose tile can change, by their place in reading order.
    changing: Vec<usize>,
    pools: Box<Pools>,
}

/// What a layout leaves for the next level of its puzzle, which often has the same plan.
#[derive(Default)]
pub struct Spare {
    plan: Box<Plan>,
    ground: Vec<u16>,
    pools: Box<Pools>,
}

/// Hands out the bits of a state, or of a clock's frame, from the lowest up.
#[derive(Clone, Copy, Default)]
struct Allocator {
    used: usize,
    in_clock: bool,
}

impl<'a> Layout<'a> {
    pub fn new(game: Game<'a>, analysis: &'a Analysis, start: &'a World, spare: Spare) -> Self {
        let mut spare = Some(spare);
        Self::with_last_plan(game, analysis, start, &mut spare).unwrap_or_else(|| {
            let mut layout = Self::begin(game, analysis, start, spare.unwrap_or_default());
            let mut outline = Vec::new();
            layout.tell_outline(|number| outline.push(number));
            (layout.pools.outline, layout.kept_plan) = (outline, false);
            layout.plan.grid = Grid::of(&game.stage.geometry);
            layout.plan.outside =
                game.rules.tiles.len().try_into().expect("a spec has fewer kinds");
            layout.lay_ground();
            layout.make_plan();
            layout
        })
    }

    /// It takes the spare only if the level can keep that one's plan.
    #[inline(always)]
    pub fn with_last_plan(
        game: Game<'a>,
        analysis: &'a Analysis,
        start: &'a World,
        spare: &mut Option<Spare>,
    ) -> Option<Self> {
        let mut layout =
            Self::begin(game, analysis, start, spare.take_if(|it| !it.pools.outline.is_empty())?);
        let (mut last, mut is_same) = (layout.pools.outline.iter(), true);
        layout.tell_outline(|number| is_same &= last.next() == Some(&number));
        if !is_same || last.len() > 0 {
            *spare = Some(layout.into_spare());
            return None;
        }
        layout.lay_ground();
        debug_assert!(layout.plan == Self::new(game, analysis, start, Spare::default()).plan);
        Some(layout)
    }

    #[inline(always)]
    fn begin(game: Game<'a>, analysis: &'a Analysis, start: &'a World, spare: Spare) -> Self {
        let (Spare { plan, ground, mut pools }, changing) = (spare, Vec::new());
        pools.members.resize_with(game.rules.kinds.len(), Default::default);
        let mut layout =
            Self { game, analysis, plan, kept_plan: true, start, ground, changing, pools };
        layout.list_members();
        layout
    }

    /// Claims the memory for laying a level out: its ground, and the regions of its pieces. That work
    /// cannot be cut short, so there must be the time for it too.
    pub fn claim<'w>(game: Game, watch: &'w Watch) -> Option<Claim<'w>> {
        let geometry = &game.stage.geometry;
        if geometry.len() < NEGLIGIBLE_CELLS {
            return Some(Claim::empty(watch));
        }
        let places = (Grid::of(geometry).len + geometry.len()) as u64;
        let expected = Duration::from_nanos(places * NANOS_PER_PLACE);
        if expected > NEGLIGIBLE_TIME
            && watch.limits.time.is_some_and(|most| watch.elapsed() + expected > most)
        {
            return None;
        }
        watch.claim(places * 2 * size_of::<u32>() as u64).ok()
    }

    pub fn into_spare(self) -> Spare {
        let Self { plan, ground, pools, .. } = self;
        Spare { plan, ground, pools }
    }

    /// The fast paths that follow from the plan alone.
    pub fn fast_paths(&self) -> FastPaths {
        let (plan, mut paths) = (&self.plan, FastPaths::default());
        paths.note(FastPath::Clock, plan.frame.is_some());
        paths.note(FastPath::StateInRegisters, plan.in_registers && plan.classes == 0);
        paths.note(FastPath::Footprints, plan.has_footprints);
        let has_steady_tiles = self.changing.len() < self.start.tiles.len();
        paths.note(FastPath::SteadyTiles, plan.tiles.is_some() && has_steady_tiles);
        for pool in &plan.pools {
            paths.note(FastPath::NumberedPlaces, pool.numbered);
            paths.note(FastPath::PiecesInRegisters, matches!(pool.packing, Packing::Few { .. }));
            paths.note(FastPath::Patterns, pool.packing == Packing::Patterned);
            paths.note(FastPath::PatternBoards, pool.has_boards);
        }
        paths
    }

    #[inline(always)]
    fn tell_outline(&self, mut tell: impl FnMut(u32)) {
        let (Game { prepared, stage, .. }, analysis) = (self.game, self.analysis);
        if !analysis.optimisations.shortcuts
            || !prepared.lists_are_fixed
            || analysis.tiles.any()
            || stage.shape_count() > 1
            || !stage.data.is_empty()
            || stage.geometry.lattice == Lattice::Layers
        {
            return;
        }
        let grid = Grid::of(&stage.geometry);
        [grid.shift, grid.len.ilog2(), stage.walls.is_empty().into()]
            .into_iter()
            .for_each(&mut tell);
        for (index, (members, kind)) in self.pools.members.iter().zip(&stage.kinds).enumerate() {
            tell(kind.most as u32);
            tell(members.pieces.len() as u32);
            if members.pieces.len() > 1 && !analysis.is_clocked(Part::Kind(KindId(index))) {
                self.by_traits(&members.pieces).for_each(|class| tell(class.len() as u32));
            }
        }
    }

    fn make_plan(&mut self) {
        let (stage, analysis) = (self.game.stage, self.analysis);
        *self.plan = Plan {
            grid: self.plan.grid,
            outside: self.plan.outside,
            has_walls: !stage.walls.is_empty(),
            shapes: Shapes::of(stage),
            data: self.data_words().next_power_of_two(),
            ..Plan::default()
        };

        // Pieces take the low bits, so vars and tiles are measured first and placed afterwards.
        let mut key = Allocator::default();
        let mut frame = Allocator { used: 0, in_clock: true };
        self.plan_values(&mut key, &mut frame);
        let value_bits = std::mem::take(&mut key.used);
        self.plan_pools(&mut key, value_bits);
        if value_bits > 0 {
            frame.used = 0;
            self.plan_values(&mut key, &mut frame);
        }
        self.plan_patterns(&mut key);
        self.plan.has_footprints = self.suits_footprints();

        if analysis.clock.is_some() {
            let room = 64 - key.used % 64;
            let width = if room < *FRAME_BITS.start() {
                *FRAME_BITS.end()
            } else {
                room.min(*FRAME_BITS.end())
            };
            self.plan.frame = Some(key.take(width as u32, 1));
            self.plan.row = RowPlan::new(self, frame.used.div_ceil(64));
        }
        self.plan.words = key.used.div_ceil(64).max(1);
        self.plan.bits = if self.pools.classes.is_empty() { key.used.min(64) as u32 } else { 64 };
        self.plan.in_registers = !self.pools.classes.is_empty()
            || analysis.optimisations.registers && self.plan.words <= MAX_WORDS_IN_REGISTERS;
    }

    fn suits_footprints(&self) -> bool {
        let mut solid =
            self.plan.pools.iter().zip(&self.game.rules.kinds).filter(|(_, kind)| !kind.ghost);
        let is_steady = !self.plan.has_walls && !self.analysis.tiles.solids_change;
        let is_small = self.plan.shapes.largest > 1 && self.start.tiles.len() <= 64;
        self.analysis.optimisations.motion
            && is_small
            && is_steady
            && solid.all(|(pool, _)| pool.packing != Packing::Clock)
    }

    fn lay_ground(&mut self) {
        let (grid, geometry) = (self.plan.grid, &self.game.stage.geometry);
        self.ground.resize(grid.len, 0);
        self.ground.as_chunks_mut::<64>().0.fill([self.plan.outside; 64]);
        let (cols, is_flat) =
            (geometry.cols, matches!(geometry.lattice, Lattice::Square | Lattice::Wraps { .. }));
        if is_flat {
            let has_runs = cols >= 8 && i16::try_from(self.plan.outside).is_ok();
            let rows = self.ground[grid.index(0, 0)..].chunks_exact_mut(1 << grid.shift);
            for (codes, tiles) in rows.zip(self.start.tiles.chunks_exact(cols.max(1))) {
                if !has_runs {
                    codes.iter_mut().zip(tiles).for_each(|(code, it)| *code = it.tile as u16);
                    continue;
                }
                let (codes, last) = (&mut codes[..cols], cols - 8);
                // The last run of a row may overlap the one before it.
                let mut lay = |first: usize| {
                    codes[first..][..8].copy_from_slice(&tiles_of(&tiles[first..][..8]))
                };
                lay(0);
                (1..cols / 8).for_each(|run| lay(8 * run));
                lay(last);
            }
        } else {
            for (cell, ground) in geometry.cells().zip(self.start.tiles.iter()) {
                self.ground[grid.place(Some(cell))] = ground.tile as u16;
            }
        }
        if self.analysis.tiles.any() {
            let can_change =
                |&cell: &usize| self.analysis.tiles.sources[self.start.tiles[cell].tile().0];
            self.changing = (0..self.start.tiles.len()).filter(can_change).collect();
            for &cell in &self.changing {
                self.ground[grid.place(Some(self.game.stage.geometry.cell(cell)))] =
                    self.plan.changing();
            }
        }
    }

    /// Gives bits to the vars and to the tiles that can change.
    fn plan_values(&mut self, key: &mut Allocator, frame: &mut Allocator) {
        let Game { rules, prepared, stage } = self.game;
        let mut take = |part, width, count| {
            if self.analysis.is_clocked(part) {
                frame.take(width, count)
            } else {
                key.take(width, count)
            }
        };
        self.plan.vars.clear();
        for (index, (var, setup)) in rules.vars.iter().zip(&stage.vars).enumerate() {
            self.plan.vars.push(VarPlan {
                entries: take(
                    Part::Var(VarId(index)),
                    bits_for(setup.domain.len()),
                    round_up(setup.entries),
                ),
                data: setup.data.as_ref().map(|entries| entries.len().next_power_of_two()),
                domain: self.plan_domain(&setup.domain, &var.list),
                indexes: setup
                    .indexes
                    .iter()
                    .zip(&var.indexes)
                    .map(|(domain, list)| self.plan_domain(domain, list))
                    .collect(),
            });
        }
        if self.analysis.tiles.any() {
            let mut occurs = self.analysis.tiles.targets.clone();
            self.changing.iter().for_each(|&cell| occurs[self.start.tiles[cell].tile().0] = true);
            let looks = |tile: usize| {
                let values =
                    if prepared.tile_values_are_state { rules.tiles[tile].values.len() } else { 1 };
                (0..values as u32).map(move |value| Ground { tile: tile as u32, value })
            };
            let palette: Vec<_> =
                (0..occurs.len()).filter(|&tile| occurs[tile]).flat_map(looks).collect();
            let cells =
                take(Part::Tiles, bits_for(palette.len() as u128), round_up(self.changing.len()));
            self.plan.tiles = Some(TilesPlan { cells, palette });
        }
    }

    fn plan_domain(&self, domain: &Domain, list: &Expr) -> DomainPlan {
        let values = match domain {
            Domain::Range { .. } => return DomainPlan::Range,
            Domain::Board(geometry) => {
                return DomainPlan::Board { capacity: geometry.len().next_power_of_two() };
            }
            Domain::Listed { values, .. } => values,
        };
        let capacity = values.len().next_power_of_two();
        if *list.ty.member() == Type::Cell
            && values.iter().all(|&cell| self.game.stage.geometry.contains(cell))
        {
            DomainPlan::Board { capacity }
        } else if values.len() <= MAX_BUILT_IN_VALUES {
            DomainPlan::Short(values.clone())
        } else {
            DomainPlan::Long { capacity }
        }
    }

    fn domain(&self, id: DomainId) -> &Domain {
        match id {
            DomainId::Var(var) => &self.game.stage.vars[var.0].domain,
            DomainId::Index(var, index) => &self.game.stage.vars[var.0].indexes[index],
            DomainId::Field(kind, field) => &self.game.stage.kinds[kind.0].fields[field],
        }
    }
}

impl Allocator {
    fn take(&mut self, width: u32, count: usize) -> Fields {
        let fields = Fields { offset: self.used, width, count, in_clock: self.in_clock };
        self.used += width as usize * count;
        fields
    }
}

/// The tiles of eight cells, if each fits in 15 bits.
#[inline(always)]
fn tiles_of(cells: &[Ground]) -> [u16; 8] {
    let [left, right]: [i32x8; 2] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(cells));
    let pairs: i32x8 = bytemuck::cast([left, right].map(i16x8::from_i32x8_saturate));
    bytemuck::cast(i16x8::from_i32x8_saturate(pairs & i32x8::splat(0xffff)))
}

/// Rounds a count up by at most an eighth, so that levels of much the same size share a plan.
fn round_up(count: usize) -> usize {
    count.next_multiple_of((count / 16).next_power_of_two())
}
