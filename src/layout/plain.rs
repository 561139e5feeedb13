//! The interpreter's packed state. It rests on no analysis, so it checks those that do.

use std::sync::Arc;

use super::bits::{self, bits_for};
use crate::interpret::{Game, Ground, PieceState, World};
use crate::ir::{Action, KindId, Node};

/// Packs tidy worlds: every var, every tile if any can change, and then each kind's pieces in
/// order, with zeros for those that are missing. Interchangeable pieces thus pack alike.
#[derive(Clone)]
pub struct Plain<'a> {
    game: Game<'a>,
    /// The width of each entry of each var.
    var_bits: Vec<u32>,
    /// The widths of a tile and of its value, if any tile can change.
    tile_bits: Option<[u32; 2]>,
    kinds: Vec<Record>,
    words: usize,
}

/// How one piece of a kind is packed.
#[derive(Clone)]
struct Record {
    /// The widths of its place, its shape, its value and each of its fields.
    widths: Vec<u32>,
    least_value: i64,
}

impl<'a> Plain<'a> {
    pub fn new(game: Game<'a>, start: &World) -> Self {
        let Game { rules, prepared, stage } = game;
        let sets_tiles = Node::actions_within(rules.turn_nodes())
            .iter()
            .any(|action| matches!(action, Action::SetTile { .. } | Action::MoveTiles));
        let most_values = rules
            .tiles
            .iter()
            .map(|tile| tile.values.len())
            .max()
            .filter(|_| prepared.tile_values_are_state);
        let tile_bits = sets_tiles.then(|| {
            [rules.tiles.len(), most_values.unwrap_or(1)].map(|count| bits_for(count as u128))
        });

        let record = |(index, kind): (usize, &crate::ir::PieceKind)| {
            let shapes = start
                .pieces
                .iter()
                .filter(|piece| piece.kind.0 == index)
                .map(|piece| piece.shape)
                .max();
            let shapes =
                shapes.map(|most| if prepared.turns_shapes { stage.shape_count() } else { most });
            let (least_value, most_value) = kind.value_range();
            let spread =
                if prepared.value_is_state[index] { most_value.abs_diff(least_value) } else { 0 };
            let counts = [
                if kind.placeless { 2 } else { start.tiles.len() as u128 + 1 },
                shapes.unwrap_or(0) as u128 + 1,
                u128::from(spread) + 1,
            ];
            let fields = stage.kinds[index].fields.iter().map(|field| field.len());
            Record { widths: counts.into_iter().chain(fields).map(bits_for).collect(), least_value }
        };
        let kinds: Vec<_> = rules.kinds.iter().enumerate().map(record).collect();
        let var_bits: Vec<_> = stage.vars.iter().map(|var| bits_for(var.domain.len())).collect();

        let in_vars: usize =
            stage.vars.iter().zip(&var_bits).map(|(var, &bits)| var.entries * bits as usize).sum();
        let in_tiles =
            tile_bits.map_or(0, |[tile, value]| start.tiles.len() * (tile + value) as usize);
        let in_pieces: usize =
            stage.kinds.iter().zip(&kinds).map(|(kind, record)| kind.most * record.bits()).sum();
        Self {
            game,
            var_bits,
            tile_bits,
            kinds,
            words: (in_vars + in_tiles + in_pieces).div_ceil(64).max(1),
        }
    }

    /// The memory that unpacking into a copy of `world`, and packing one state, take.
    pub fn working_bytes(&self, world: &World) -> u64 {
        let copy = if self.tile_bits.is_some() { world.bytes() } else { world.bytes_beside(world) };
        copy + 8 * self.words as u64
    }

    pub fn pack(&self, world: &World) -> Vec<u64> {
        let stage = self.game.stage;
        let (mut state, mut offset) = (vec![0; self.words], 0);
        let mut put = |offset: &mut usize, value: u64, width: u32| {
            // What is given no bits is no part of the state.
            bits::write(&mut state, *offset, if width == 0 { 0 } else { value });
            *offset += width as usize;
        };
        for (kind, record) in self.kinds.iter().enumerate() {
            let end = offset + stage.kinds[kind].most * record.bits();
            for piece in world.pieces.iter().filter(|piece| piece.kind.0 == kind) {
                let place = piece.at.map_or(0, |at| {
                    if self.game.rules.kinds[kind].placeless {
                        1
                    } else {
                        stage.geometry.index(at).map_or(0, |index| index as u64 + 1)
                    }
                });
                let parts = [place, piece.shape as u64, piece.value.abs_diff(record.least_value)];
                parts
                    .iter()
                    .chain(&piece.fields)
                    .zip(&record.widths)
                    .for_each(|(&part, &width)| put(&mut offset, part, width));
            }
            offset = end;
        }
        for (var, &width) in stage.vars.iter().zip(&self.var_bits) {
            world.vars[var.first_entry..][..var.entries]
                .iter()
                .for_each(|&entry| put(&mut offset, entry, width));
        }
        if let Some([tile_width, value_width]) = self.tile_bits {
            for ground in world.tiles.iter() {
                put(&mut offset, ground.tile.into(), tile_width);
                put(&mut offset, ground.value.into(), value_width);
            }
        }
        state
    }

    /// Makes `world`, which is a world of this level, the one that `state` holds.
    pub fn unpack(&self, state: &[u64], world: &mut World) {
        let Game { rules, prepared, stage } = self.game;
        let mut offset = 0;
        let mut take = |width: u32| {
            offset += width as usize;
            bits::read(state, offset - width as usize, width)
        };
        world.pieces.truncate(prepared.singles.len());
        for (index, record) in self.kinds.iter().enumerate() {
            for _ in 0..stage.kinds[index].most {
                let [place, shape, value] = [0, 1, 2].map(|part| take(record.widths[part]));
                let piece = PieceState {
                    kind: KindId(index),
                    at: place.checked_sub(1).map(|place| {
                        if rules.kinds[index].placeless {
                            Default::default()
                        } else {
                            stage.geometry.cell(place as usize)
                        }
                    }),
                    shape: shape as usize,
                    value: record.least_value.wrapping_add_unsigned(value),
                    fields: record.widths[3..].iter().map(|&width| take(width)).collect(),
                    glyph: None,
                    id: PieceState::NEW,
                };
                if rules.kinds[index].single {
                    world.pieces[prepared.single(KindId(index))] = piece;
                } else if piece.at.is_some() {
                    world.pieces.push(piece);
                }
            }
        }
        for (var, &width) in stage.vars.iter().zip(&self.var_bits) {
            world.vars[var.first_entry..][..var.entries].fill_with(|| take(width));
        }
        if let Some([tile_width, value_width]) = self.tile_bits {
            Arc::make_mut(&mut world.tiles).fill_with(|| Ground {
                tile: take(tile_width) as u32,
                value: take(value_width) as u32,
            });
        }
        world.tidy(prepared);
    }
}

impl Record {
    fn bits(&self) -> usize {
        self.widths.iter().sum::<u32>() as usize
    }
}
