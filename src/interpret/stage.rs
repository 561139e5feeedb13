//! What stays fixed while a level is played.

use super::{Domain, Ground};
use crate::geometry::Geometry;
use crate::ir::{Expr, KindId, Node, Read, Rules, Scalar, Type};

/// What follows from a spec alone, worked out once for all its levels.
#[derive(Debug)]
pub struct Prepared {
    /// Whether a turn reads the value of any tile.
    pub tile_values_are_state: bool,
    /// For each kind, whether a turn reads its pieces' values.
    pub value_is_state: Vec<bool>,
    /// The `piece` kinds. A world's pieces begin with theirs, in this order.
    pub singles: Vec<KindId>,
    /// Whether every level has the same lists for its vars and fields, none of them of cells, and
    /// the same first values for the fields that a glyph gives.
    pub lists_are_fixed: bool,
    /// For each glyph, the ground that it draws. It is padded to 256, so that a byte is always in range.
    pub(super) grounds: Vec<Ground>,
    pub(super) first_glyph_with_pieces: u16,
}

impl Prepared {
    pub fn of(rules: &Rules) -> Self {
        let mut tile_values_are_state = false;
        let mut value_is_state = vec![false; rules.kinds.len()];
        for read in Node::reads_within(rules.turn_nodes()) {
            tile_values_are_state |= matches!(read, Read::TileValue);
            if let Read::PieceValue(kinds) = read {
                kinds.iter().for_each(|kind| value_is_state[kind.0] = true);
            }
        }
        let grounds = rules.glyphs.iter().map(|glyph| {
            let ground = Ground::with_value(rules, glyph.tile, glyph.tile_value);
            ground.expect("a glyph's value is one of its tile's")
        });
        Self {
            tile_values_are_state,
            value_is_state,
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
        let singles =
            (0..rules.kinds.len()).filter(|&kind| rules.kinds[kind].single).map(KindId).collect();
        Self {
            tile_values_are_state: false,
            value_is_state: vec![false; rules.kinds.len()],
            singles,
            lists_are_fixed: false,
            grounds: Vec::new(),
            first_glyph_with_pieces: 0,
        }
    }

    /// The index in every world of the piece of a `piece` kind.
    pub fn single(&self, kind: KindId) -> usize {
        self.singles.binary_search(&kind).expect("only a `piece` kind has one piece")
    }
}

fn lists_are_fixed(rules: &Rules) -> bool {
    let fields = rules.kinds.iter().flat_map(|kind| &kind.fields);
    let drawn = rules.glyphs.iter().flat_map(|glyph| &glyph.pieces).flat_map(|piece| &piece.fields);
    let roots = (fields.flat_map(|field| field.first.iter().chain([&field.list])))
        .chain(drawn.flatten())
        .chain(rules.vars.iter().flat_map(|var| var.indexes.iter().chain([&var.list])));
    // Whatever else reads a level does so through a cell or a piece.
    let reads_level = |expr: &Expr| {
        !matches!(expr.read(), Read::Nothing | Read::Local(_))
            || matches!(expr.ty.member(), Type::Cell | Type::Piece(_))
    };
    let mut are_fixed = true;
    for root in roots {
        Node::Expr(root)
            .walk(&mut |node| are_fixed &= !matches!(node, Node::Expr(expr) if reads_level(expr)));
    }
    are_fixed
}

/// The cells of a piece as offsets from its first, in reading order.
pub type Shape = Vec<Scalar>;

/// What follows from a spec and one level.
#[derive(Clone, Debug, Default)]
pub struct Stage {
    pub geometry: Geometry,
    /// As in `Board::walls`.
    pub walls: Vec<u8>,
    pub params: Vec<i64>,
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
    pub entries: usize,
    pub indexes: Vec<Domain>,
    pub domain: Domain,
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
        domains.map(Domain::bytes).sum::<u64>() + self.walls.len() as u64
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
