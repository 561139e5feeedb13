//! What stays fixed while a level is played.

use std::sync::Arc;

use super::{Domain, Ground, Value, World};
use crate::geometry::Geometry;
use crate::ir::{Action, KindId, Node, Output, Question, Read, Rules, Scalar, Trait};
use crate::level::Board;

/// What follows from a spec alone, worked out once for all its levels.
#[derive(Debug)]
pub struct Prepared {
    /// Whether a turn reads the value of any tile.
    pub tile_values_are_state: bool,
    /// For each kind, whether a turn reads its pieces' values.
    pub value_is_state: Vec<bool>,
    /// For each var, whether it is a table that no turn writes.
    pub(super) is_data: Vec<bool>,
    pub turns_shapes: bool,
    /// The goal of levels that have none.
    pub goal: Option<Arc<Board>>,
    /// The `piece` kinds. A world's pieces begin with theirs, in this order.
    pub singles: Vec<KindId>,
    /// For each kind, its place among those.
    single_places: Vec<Option<usize>>,
    /// Whether every level has the same lists for its vars and fields, none of them of cells, and
    /// the same first values for the fields that a glyph gives.
    pub lists_are_fixed: bool,
    /// For each glyph, the ground that it draws. It is padded to 256, so that a byte is always in range.
    pub(super) grounds: Vec<Ground>,
    pub first_glyph_with_pieces: u16,
}

impl Prepared {
    pub fn of(rules: &Rules) -> Self {
        let mut tile_values_are_state = false;
        let mut value_is_state = vec![false; rules.kinds.len()];
        // Positions that an output line can tell apart must not be merged either.
        let asked = rules.output.iter().flat_map(Output::questions).flat_map(Question::exprs);
        for read in Node::reads_within(rules.turn_nodes().chain(asked.map(Node::Expr))) {
            tile_values_are_state |= matches!(read, Read::TileValue);
            if let Read::PieceValue(kinds) = read {
                kinds.iter().for_each(|kind| value_is_state[kind.0] = true);
            }
        }
        let mut is_data: Vec<_> = rules.vars.iter().map(|var| !var.indexes.is_empty()).collect();
        for action in Node::actions_within(rules.turn_nodes()) {
            if let Action::SetVar(var) = action {
                is_data[var.0] = false;
            }
        }
        let actions =
            Node::actions_within(rules.turn_nodes().chain(rules.start.iter().map(Node::Stmt)));
        let grounds = rules.glyphs.iter().map(|glyph| {
            let ground = Ground::with_value(rules, glyph.tile, glyph.tile_value);
            ground.expect("a glyph's value is one of its tile's")
        });
        Self {
            tile_values_are_state,
            value_is_state,
            is_data,
            turns_shapes: actions
                .iter()
                .any(|action| matches!(action, Action::Alter(_, Trait::Shape))),
            lists_are_fixed: lists_are_fixed(rules),
            grounds: grounds
                .chain(std::iter::repeat(Ground::default()))
                .take(rules.glyphs.len().max(256))
                .collect(),
            first_glyph_with_pieces: rules.first_glyph_with_pieces(),
            ..Self::without_board(rules)
        }
    }

    /// Enough for expressions that are worked out before any board is read.
    pub(super) fn without_board(rules: &Rules) -> Self {
        let singles: Vec<_> =
            (0..rules.kinds.len()).filter(|&kind| rules.kinds[kind].single).map(KindId).collect();
        Self {
            tile_values_are_state: false,
            value_is_state: vec![false; rules.kinds.len()],
            goal: None,
            is_data: Vec::new(),
            turns_shapes: false,
            single_places: (0..rules.kinds.len())
                .map(|kind| singles.binary_search(&KindId(kind)).ok())
                .collect(),
            singles,
            lists_are_fixed: false,
            grounds: Vec::new(),
            first_glyph_with_pieces: 0,
        }
    }

    /// Gives a world the tiles of a board on which every entry is a cell and has a glyph.
    #[inline]
    pub fn draw_tiles(&self, board: &Board, world: &mut World) {
        let (tiles, glyphs) = (Arc::make_mut(&mut world.tiles), board.glyphs.iter());
        tiles.clear();
        match <&[_; 256]>::try_from(self.grounds.as_slice()) {
            Ok(few) => tiles.extend(glyphs.map(|&glyph| few[usize::from(glyph as u8)])),
            Err(_) => tiles.extend(glyphs.map(|&glyph| self.grounds[usize::from(glyph)])),
        }
    }

    /// The index in every world of the piece of a `piece` kind.
    pub fn single(&self, kind: KindId) -> usize {
        self.single_places[kind.0].expect("only a `piece` kind has one piece")
    }
}

fn lists_are_fixed(rules: &Rules) -> bool {
    let fields = rules.kinds.iter().flat_map(|kind| &kind.fields);
    let drawn = rules.glyphs.iter().flat_map(|glyph| &glyph.pieces).flat_map(|piece| &piece.fields);
    let mut roots = (fields.flat_map(|field| field.first.iter().chain([&field.list])))
        .chain(drawn.flatten())
        .chain(rules.vars.iter().flat_map(|var| var.indexes.iter().chain([&var.list])));
    !roots.any(|root| root.reads_level(true))
}

/// The cells of a piece as offsets from its first, in reading order.
pub type Shape = Vec<Scalar>;

/// The shape of some cells, wherever they lie.
pub(super) fn shape_of(mut cells: Vec<Scalar>) -> Shape {
    cells.sort_unstable();
    cells.iter().map(|cell| Scalar(cell.0 - cells[0].0, cell.1 - cells[0].1)).collect()
}

pub(super) fn turned(geometry: &Geometry, shape: &[Scalar]) -> Shape {
    shape_of(shape.iter().map(|&cell| geometry.turned(cell)).collect())
}

/// What follows from a spec and one level.
#[derive(Clone, Debug, Default)]
pub struct Stage {
    pub geometry: Geometry,
    /// As in `Board::walls`.
    pub walls: Vec<u8>,
    /// For each param, its value if it is a number.
    pub params: Vec<i64>,
    /// For each param, its value otherwise. It is empty if all are numbers.
    pub data: Vec<Value>,
    pub limit: Option<i64>,
    /// The shapes of more than one cell, sorted. Shape 0 is a single cell, and these follow it.
    pub(super) shapes: Vec<Shape>,
    pub vars: Vec<VarSetup>,
    pub kinds: Vec<KindSetup>,
}

#[derive(Clone, Debug)]
pub struct VarSetup {
    /// Where its entries begin in `World::vars`. The last index varies fastest.
    pub first_entry: usize,
    /// How many it has there.
    pub entries: usize,
    /// The entries of a table that no turn writes, which leave the world once `start` has run.
    pub data: Option<Arc<[u64]>>,
    pub indexes: Vec<Domain>,
    pub domain: Domain,
}

impl VarSetup {
    pub fn entries_in<'a>(&'a self, world: &'a World) -> &'a [u64] {
        self.data.as_deref().unwrap_or_else(|| &world.vars[self.first_entry..][..self.entries])
    }
}

#[derive(Clone, Debug, Default)]
pub struct KindSetup {
    pub ghost: bool,
    /// The most that may be on the board at once.
    pub most: usize,
    pub fields: Vec<Domain>,
    /// For each field, what `add` stores where it gives none, or the fault in working that out.
    pub defaults: Vec<Option<Result<u64, super::Fault>>>,
}

impl Stage {
    /// The memory of the parts that can be large.
    pub fn bytes(&self) -> u64 {
        let of_vars = self.vars.iter().flat_map(|var| var.indexes.iter().chain([&var.domain]));
        let domains = of_vars.chain(self.kinds.iter().flat_map(|kind| &kind.fields));
        let tables = self.vars.iter().filter_map(|var| var.data.as_deref()).map(size_of_val);
        let lists = self.data.iter().map(|value| {
            if let Value::Many(list) = value { list.weight() * size_of::<Scalar>() } else { 0 }
        });
        domains.map(Domain::bytes).sum::<u64>()
            + (tables.chain(lists).sum::<usize>() + self.walls.len()) as u64
    }

    /// A shape after the least turn clockwise.
    pub fn turned(&self, shape: usize) -> usize {
        self.shapes
            .binary_search(&turned(&self.geometry, self.shape(shape)))
            .map_or(0, |index| index + 1)
    }

    /// The cells next to one that are on the board, with no thin wall between.
    pub fn neighbors(&self, cell: Scalar) -> impl Iterator<Item = Scalar> {
        let open = self
            .geometry
            .lattice
            .steps_to_neighbors()
            .iter()
            .filter(move |&&by| !self.has_wall(cell, by));
        open.filter_map(move |&by| self.geometry.step(cell, by))
    }

    pub fn shape(&self, shape: usize) -> &[Scalar] {
        shape.checked_sub(1).map_or(&[Scalar(0, 0)], |index| &self.shapes[index])
    }

    pub fn shape_count(&self) -> usize {
        self.shapes.len() + 1
    }

    /// A shape's height and width.
    pub fn extent(&self, shape: usize) -> Scalar {
        let cells = self.shape(shape);
        let span = |of: fn(&Scalar) -> i64| {
            cells.iter().map(of).max().unwrap_or(0) - cells.iter().map(of).min().unwrap_or(0) + 1
        };
        Scalar(span(|cell| cell.0), span(|cell| cell.1))
    }

    /// Whether a thin wall stops a step by `by` from `cell`.
    pub fn has_wall(&self, cell: Scalar, by: Scalar) -> bool {
        !self.walls.is_empty()
            && (self.geometry.index(cell).zip(by.direction()))
                .is_some_and(|(index, side)| self.walls[index] >> side & 1 == 1)
    }
}
