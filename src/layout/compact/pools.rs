//! Chooses how the pieces of each kind are packed.

use super::regions::Region;
use super::{Allocator, Column, Fields, Layout, MAX_WORDS_IN_REGISTERS, Packing, Pool, round_up};
use crate::analysis::Part;
use crate::interpret::PieceState;
use crate::ir::KindId;
use crate::layout::bits::bits_for;

/// The most pieces of one kind, and of all kinds, that are kept in registers.
const MAX_FEW: usize = 8;
const MAX_IN_REGISTERS: usize = 20;
/// A state that fits in this many bits with plain indexes for places is not worth narrowing.
const NARROW_ENOUGH: usize = 22;
/// The tables that number the places of a larger grid miss the cache, so a state of up to so
/// many bits does without.
const MAX_NUMBERED_GRID: usize = 1 << 16;
const MAX_NUMBERED_BITS: usize = 26;
/// The most entries in the table of patterns.
const MAX_PATTERNS: usize = 1 << 18;
/// Slots for the pieces that one turn adds: a slot is never used twice within a turn.
const SPARE_SLOTS: usize = 1 << 14;

/// The data behind the plan's pools, and what decides the plan.
#[derive(Default)]
pub struct Pools {
    pub members: Vec<Members>,
    pub classes: Vec<Class>,
    /// All that the plan depends on, or nothing if that is not known. Planning clears it as soon as it
    /// asks where pieces can reach.
    pub outline: Vec<u32>,
}

#[derive(Default)]
pub struct Members {
    /// The piece of the first position in each slot. A class has consecutive slots.
    pub pieces: Vec<usize>,
    /// In a numbered pool, the index of the grid for each number.
    pub places: Vec<u32>,
}

/// A class of a patterned pool.
pub struct Class {
    pub kind: KindId,
    pub region: Region,
    /// A class of one has a number for its place, and a larger one a bit for each place.
    pub bits: Fields,
}

impl Layout<'_> {
    /// `value_bits` is what the vars and tiles will take.
    pub(super) fn plan_pools(&mut self, key: &mut Allocator, value_bits: usize) {
        let kinds = || (0..self.game.rules.kinds.len()).map(KindId);
        let (analysis, stage) = (self.analysis, self.game.stage);
        let is_clocked = |kind: KindId| analysis.is_clocked(Part::Kind(kind));
        self.plan.pools = kinds().map(|kind| self.plain_pool(kind)).collect();

        let bits_of = |layout: &Self, kind: KindId| {
            if is_clocked(kind) {
                0
            } else {
                layout.plan.pools[kind.0].record_bits() * stage.kinds[kind.0].most
            }
        };
        let total =
            |layout: &Self| value_bits + kinds().map(|kind| bits_of(layout, kind)).sum::<usize>();
        let is_wide = total(self) > NARROW_ENOUGH
            && (self.plan.grid.len <= MAX_NUMBERED_GRID || total(self) > MAX_NUMBERED_BITS);
        if analysis.optimisations.reach && is_wide {
            self.pools.outline.clear();
            kinds().filter(|&kind| !is_clocked(kind)).for_each(|kind| self.number_places(kind));
        }

        // The clock's slots come first, and the kind that moves most gets the lowest bits.
        let mut order: smallvec::SmallVec<[KindId; 8]> = kinds().collect();
        order.sort_by_key(|&kind| {
            (
                !is_clocked(kind),
                std::cmp::Reverse(analysis.kinds[kind.0].busy),
                stage.kinds[kind.0].most,
            )
        });
        let (mut in_registers, mut all_bits) = (0, total(self));
        for kind in order {
            let count = self.pools.members[kind.0].pieces.len();
            let (packing, capacity) = if is_clocked(kind) {
                (
                    Packing::Clock,
                    if count <= Pool::MAX_SCANNED {
                        count
                    } else {
                        count.next_multiple_of(count.next_power_of_two() / 4)
                    },
                )
            } else if let Some(few) = self.few(kind, MAX_IN_REGISTERS - in_registers, key) {
                in_registers += count;
                (few, count)
            } else if let Some(bits) =
                self.patterned(kind, all_bits - bits_of(self, kind), all_bits)
            {
                all_bits = bits;
                (Packing::Patterned, count.next_power_of_two())
            } else {
                let most = round_up(stage.kinds[kind.0].most);
                let columns =
                    self.plan.pools[kind.0].record.iter().map(|&(_, width)| key.take(width, most));
                (
                    Packing::Sorted(columns.collect()),
                    most + if analysis.kinds[kind.0].added { SPARE_SLOTS.max(most) } else { 0 },
                )
            };
            let pool = &mut self.plan.pools[kind.0];
            (pool.packing, pool.first, pool.capacity) = (packing, self.plan.slots, capacity);
            self.plan.slots += capacity;
        }
    }

    /// Begins the pools anew, each with its pieces.
    pub(super) fn list_members(&mut self) {
        let (all, Pools { members, classes, .. }) = (&self.start.pieces, &mut *self.pools);
        classes.clear();
        for Members { pieces, places } in members.iter_mut() {
            pieces.clear();
            places.clear();
        }
        all.iter().enumerate().for_each(|(index, piece)| members[piece.kind.0].pieces.push(index));
        for kind in 0..members.len() {
            let pieces = &mut self.pools.members[kind].pieces;
            if pieces.len() > 1 && !self.analysis.is_clocked(Part::Kind(KindId(kind))) {
                let mut pieces = std::mem::take(pieces);
                pieces.sort_by_cached_key(|&piece| self.traits(&all[piece]));
                self.pools.members[kind].pieces = pieces;
            }
        }
    }

    /// What tells a piece from others of its kind for good.
    pub(super) fn traits(&self, piece: &PieceState) -> smallvec::SmallVec<[i64; 4]> {
        let mut traits = smallvec::SmallVec::new();
        let fields = self.game.rules.kinds[piece.kind.0].fields.iter();
        for (field, &value) in fields.zip(&piece.fields) {
            if !self.changes(piece.kind, Column::Field(field.id)) {
                traits.push(value as i64);
            }
        }
        for column in [Column::Shape, Column::Value] {
            if !self.changes(piece.kind, column) {
                traits.push(self.column(piece, column));
            }
        }
        traits
    }

    /// Whether a turn can change a column of a piece that is on the board.
    #[inline(always)]
    pub fn changes(&self, kind: KindId, column: Column) -> bool {
        match column {
            Column::Place | Column::Stopped => true,
            Column::Field(field) => self.analysis.kinds[kind.0].changed_fields.contains(&field),
            Column::Shape => {
                self.analysis.kinds[kind.0].turned && self.game.stage.shape_count() > 1
            }
            Column::Value => {
                self.analysis.kinds[kind.0].revalued && self.game.prepared.value_is_state[kind.0]
            }
        }
    }

    /// A pool whose record holds all that may differ between its pieces.
    fn plain_pool(&self, kind: KindId) -> Pool {
        let (declared, setup) = (&self.game.rules.kinds[kind.0], &self.game.stage.kinds[kind.0]);
        let shaped = self.pools.members[kind.0]
            .pieces
            .iter()
            .any(|&piece| self.start.pieces[piece].shape > 0);
        let mut record = vec![(Column::Place, self.plan.grid.len.ilog2())];
        record.extend(
            declared
                .fields
                .iter()
                .zip(&setup.fields)
                .map(|(field, domain)| (Column::Field(field.id), bits_for(domain.len()))),
        );
        if shaped && (!declared.single || self.changes(kind, Column::Shape)) {
            record.push((Column::Shape, self.plan.shapes.count.ilog2()));
        }
        if self.game.prepared.value_is_state[kind.0]
            && (!declared.single || self.changes(kind, Column::Value))
        {
            let (least, most) = declared.value_range();
            record.push((Column::Value, bits_for(u128::from(most.abs_diff(least)) + 1)));
        }
        let fields = setup
            .fields
            .iter()
            .zip(&declared.fields)
            .map(|(domain, field)| self.plan_domain(domain, &field.list));
        Pool {
            first: 0,
            capacity: 0,
            shaped,
            fields: fields.collect(),
            field_widths: setup.fields.iter().map(|domain| bits_for(domain.len())).collect(),
            packing: Packing::Clock,
            record,
            numbered: false,
            has_boards: false,
        }
    }

    /// Numbers the places that a kind can reach, if that saves a bit.
    fn number_places(&mut self, kind: KindId) {
        if self.changes(kind, Column::Shape) {
            return;
        }
        let mut pieces = self.pools.members[kind.0].pieces.clone();
        let shape_of = |piece: &usize| self.start.pieces[*piece].shape;
        pieces.sort_by_key(shape_of);
        let mut regions: Vec<_> = pieces
            .chunk_by(|a, b| shape_of(a) == shape_of(b))
            .flat_map(|same| self.regions(kind, shape_of(&same[0]), same))
            .collect();
        let facts = &self.analysis.kinds[kind.0];
        if facts.added {
            regions.extend(self.regions(kind, 0, &[]));
        }
        let mut places: Vec<_> = regions.into_iter().flat_map(|region| region.places).collect();
        // Number 0 stands for no piece, wherever one can be missing.
        if facts.removed || !self.game.rules.kinds[kind.0].single {
            places.push(0);
        }
        places.sort_unstable();
        places.dedup();
        self.set_places(kind, places);
    }

    fn set_places(&mut self, kind: KindId, places: Vec<u32>) {
        let (pool, width) = (&mut self.plan.pools[kind.0], bits_for(places.len() as u128));
        if width < self.plan.grid.len.ilog2() {
            (pool.numbered, pool.record[0].1) = (true, width);
            self.pools.members[kind.0].places = places;
        }
    }

    fn few(&mut self, kind: KindId, most: usize, key: &mut Allocator) -> Option<Packing> {
        let (pool, facts) = (&self.plan.pools[kind.0], &self.analysis.kinds[kind.0]);
        let pieces = &self.pools.members[kind.0].pieces;
        let changing = pool.record.iter().filter(|&&(column, _)| self.changes(kind, column));
        let fits = changing.map(|&(_, width)| width).sum::<u32>() < 63
            && pieces.len() <= most.min(MAX_FEW);
        if !self.analysis.optimisations.registers || pool.shaped || facts.added || !fits {
            return None;
        }
        let count = pieces.len();
        let classes = if count > 1 {
            self.by_traits(pieces).map(<[_]>::len).collect()
        } else {
            Default::default()
        };
        if !facts.removed && self.pools.members[kind.0].places.first() == Some(&0) {
            let places = self.pools.members[kind.0].places.split_off(1);
            self.set_places(kind, places);
        }
        let mut record = std::mem::take(&mut self.plan.pools[kind.0].record);
        record.retain(|&(column, _)| self.changes(kind, column));
        self.plan.pools[kind.0].record = record;
        Some(Packing::Few {
            records: key.take(self.plan.pools[kind.0].record_bits() as u32, count),
            classes,
        })
    }

    pub(super) fn by_traits<'p>(&self, pieces: &'p [usize]) -> impl Iterator<Item = &'p [usize]> {
        pieces.chunk_by(|&a, &b| {
            self.traits(&self.start.pieces[a]) == self.traits(&self.start.pieces[b])
        })
    }

    /// Sorts a kind into classes with patterns, if that takes no more words than `sorted_bits` do.
    /// Gives the bits that the state then has, with the `other_bits` of everything else.
    fn patterned(&mut self, kind: KindId, other_bits: usize, sorted_bits: usize) -> Option<usize> {
        self.pools.outline.clear();
        let (facts, optimisations) = (&self.analysis.kinds[kind.0], self.analysis.optimisations);
        let pieces = &self.pools.members[kind.0].pieces;
        let is_small =
            (self.pools.classes.len() + pieces.len()) * self.plan.grid.len <= MAX_PATTERNS;
        if !optimisations.patterns
            || facts.added
            || !facts.changed_fields.is_empty()
            || self.changes(kind, Column::Shape)
            || self.changes(kind, Column::Value)
            || !is_small
            || pieces.is_empty()
        {
            return None;
        }
        let regions = self
            .by_traits(pieces)
            .flat_map(|same| self.regions(kind, self.start.pieces[same[0]].shape, same));
        let classes: Vec<_> = regions
            .map(|region| {
                let (width, count) = match region.pieces.len() {
                    1 => (bits_for(region.places.len() as u128 + u128::from(facts.removed)), 1),
                    _ => (1, region.places.len()),
                };
                Class { kind, region, bits: Fields { width, count, ..Fields::default() } }
            })
            .collect();
        let bits = other_bits
            + classes.iter().map(|class| class.bits.offset_of(class.bits.count)).sum::<usize>();
        let can_stack = self.game.rules.kinds[kind.0].ghost && classes.len() < pieces.len();
        if can_stack || bits.div_ceil(64) > sorted_bits.div_ceil(64).min(MAX_WORDS_IN_REGISTERS) {
            return None;
        }
        self.pools.members[kind.0].pieces =
            classes.iter().flat_map(|class| &class.region.pieces).copied().collect();
        self.plan.pools[kind.0].has_boards =
            classes.iter().any(|class| class.region.pieces.len() > 1);
        self.pools.classes.extend(classes);
        let pool = &mut self.plan.pools[kind.0];
        (pool.record, pool.numbered) = (Vec::new(), false);
        Some(bits)
    }

    pub fn pattern_bits(&self, kind: KindId) -> usize {
        let classes = self.pools.classes.iter().filter(|class| class.kind == kind);
        classes.map(|class| class.bits.count * class.bits.width as usize).sum()
    }

    /// Patterns take the last bits, since how many they take is no part of the plan.
    pub(super) fn plan_patterns(&mut self, key: &mut Allocator) {
        for class in &mut self.pools.classes {
            // A number lies within one word.
            if key.used % 64 + class.bits.width as usize > 64 {
                key.used = key.used.next_multiple_of(64);
            }
            class.bits = key.take(class.bits.width, class.bits.count);
        }
        if !self.pools.classes.is_empty() {
            self.plan.classes = self
                .pools
                .classes
                .len()
                .next_power_of_two()
                .max(32)
                .min(MAX_PATTERNS / self.plan.grid.len);
        }
    }
}

impl Pool {
    fn record_bits(&self) -> usize {
        self.record.iter().map(|&(_, width)| width as usize).sum()
    }
}
