//! Which bits of a one-word state hold a cell, or an entry of a var.

use super::{Fields, Layout, Packing};
use crate::interpret::World;
use crate::ir::{KindId, Scalar, VarId};

impl Layout<'_> {
    /// Whether the state is one word, in which any pieces have a bit for each of their places.
    pub fn has_spots(&self) -> bool {
        let (plan, mut pools) = (&self.plan, self.plan.pools.iter());
        plan.words == 1
            && plan.in_registers
            && plan.frame.is_none()
            && pools.all(|pool| {
                let is_board = pool.packing == Packing::Patterned && pool.has_boards;
                pool.capacity == 0 || is_board && !pool.shaped
            })
    }

    /// A world that has a piece of each class on each of its places, if all classes have boards.
    /// It is the level, and not the plan, that decides this.
    pub fn crowded(&self) -> Option<World> {
        self.pools.classes.iter().all(|class| class.region.pieces.len() > 1).then_some(())?;
        let kinds: Vec<_> = self.pools.classes.iter().map(|class| class.kind).collect();
        self.unpack(&[self.start_state()[0] | self.bits_of_kinds(&kinds)], &[])
    }

    pub(super) fn bits_of_kinds(&self, kinds: &[KindId]) -> u64 {
        let classes = self.pools.classes.iter().filter(|class| kinds.contains(&class.kind));
        let fields =
            classes.flat_map(|class| (0..class.bits.count).map(|nth| class.bits.mask(nth)));
        fields.fold(0, |all, bits| all | bits)
    }

    /// Those of its tile, and of the pieces that can be there.
    pub fn bits_of_cell(&self, cell: Scalar) -> u64 {
        let Some(index) = self.game.stage.geometry.index(cell) else { return 0 };
        let place = self.plan.grid.place(Some(cell)) as u32;
        let tile = self.plan.tiles.as_ref().zip(self.changing.binary_search(&index).ok());
        let pieces = self.pools.classes.iter().filter_map(|class| {
            Some(class.bits.mask(class.region.places.binary_search(&place).ok()?))
        });
        pieces.fold(tile.map_or(0, |(plan, nth)| plan.cells.mask(nth)), |all, bits| all | bits)
    }

    pub fn bits_of_entry(&self, var: VarId, entry: usize) -> u64 {
        self.plan.vars[var.0].entries.mask(entry)
    }
}

impl Fields {
    fn mask(self, index: usize) -> u64 {
        (((1_u128 << self.width) - 1) << self.offset_of(index)) as u64
    }
}
