//! Draws a level's tiles and pieces, and works out its params.

use std::sync::Arc;

use super::Setup;
use crate::geometry::Geometry;
use crate::interpret::fault::{FaultKind, MAX_LIST};
use crate::interpret::stage::{shape_of, turned};
use crate::interpret::{Abort, Ground, LARGE_BOARD, PieceState, Prepared, Shape, Value};
use crate::ir::{Datum, DrawnPiece, Expr, Lattice, Param, ParamId, Scalar, Type};
use crate::level::{Board, Level};

/// The params that a level sets: numbers, and others.
type Given<'a> = (&'a [(ParamId, i64)], &'a [(ParamId, Datum)]);

/// About the memory that the tiles and the pieces of a board will take.
pub(super) fn drawn_bytes(prepared: &Prepared, board: &Board) -> u64 {
    let cells = board.glyphs.len();
    let pieces = match cells >= LARGE_BOARD && board.glyphs[0] != Board::BLANK {
        true => board.cells_from_glyph(prepared.first_glyph_with_pieces).count(),
        false => 0,
    };
    (cells * size_of::<Ground>() + pieces * size_of::<PieceState>()) as u64
}

impl Setup<'_> {
    /// Gives the level its board and its params.
    pub(super) fn lay_out(&mut self, level: &Level) -> Result<(), Abort> {
        let given = (&level.0.params[..], &level.0.data[..]);
        self.draw(&level.0.board);
        if let Some(sides) = self.rules.sides.as_ref().filter(|_| level.0.board.glyphs.is_empty()) {
            self.params_without_board(given, sides)?;
            let mut size = [0; 3];
            for (number, side) in size.iter_mut().zip(sides) {
                *number = self.machine().number(side)?;
            }
            let geometry = Geometry::sized(self.rules.lattice, size);
            self.stage.geometry = geometry
                .ok_or_else(|| FaultKind::BadSides(size).at(sides[0].span.to(sides[2].span)))?;
            self.claim((self.stage.geometry.len() * size_of::<Ground>()) as u64)?;
            self.world.tiles = vec![Ground::default(); self.stage.geometry.len()].into();
        }
        self.params(given, level.0.goal.as_deref().or(self.prepared.goal.as_deref()), |_| true)
    }

    fn draw(&mut self, board: &Board) {
        self.stage.walls.clone_from(&board.walls);
        let geometry = self.stage.geometry;
        // Only a blank board has cells with no glyph.
        if board.glyphs.first() == Some(&Board::BLANK) {
            return self.world.tiles = vec![Ground::default(); geometry.len()].into();
        }
        if geometry.lattice == Lattice::Hex {
            let ground = |cell| self.prepared.grounds[usize::from(board.glyph(&geometry, cell))];
            self.world.tiles = Arc::new(geometry.cells().map(ground).collect());
        } else {
            self.prepared.draw_tiles(board, self.world);
        }
        let mut shapes = Vec::new();
        let mut in_shape = Default::default();
        for (index, glyph) in board.cells_from_glyph(self.prepared.first_glyph_with_pieces) {
            let drawn = &self.rules.glyphs[usize::from(glyph)].pieces;
            let cell = board.cell(&geometry, index);
            let is_shaped = |piece: &DrawnPiece| self.rules.kinds[piece.kind.0].shaped;
            let shape = drawn
                .iter()
                .any(is_shaped)
                .then(|| board.take_shape(&geometry, cell, &mut in_shape).map(shape_of))
                .flatten();
            for piece in drawn.iter().filter(|piece| !is_shaped(piece) || shape.is_some()) {
                let single = self.rules.kinds[piece.kind.0].single;
                let id =
                    if single { self.prepared.single(piece.kind) } else { self.world.pieces.len() };
                let (at, glyph) = (Some(cell), Some(glyph.into()));
                let new = PieceState {
                    kind: piece.kind,
                    at,
                    shape: 0,
                    value: piece.value,
                    fields: Default::default(),
                    glyph,
                    id,
                };
                if single {
                    self.world.pieces[id] = new
                } else {
                    self.world.pieces.push(new)
                }
                shapes.extend(
                    shape
                        .clone()
                        .filter(|shape| is_shaped(piece) && shape.len() > 1)
                        .map(|shape| (shape, id)),
                );
            }
        }
        let turns = if self.prepared.turns_shapes { geometry.lattice.sides() as usize } else { 1 };
        let all = shapes.iter().flat_map(|(shape, _): &(Shape, _)| {
            std::iter::successors(Some(shape.clone()), |shape| Some(turned(&geometry, shape)))
                .take(turns)
        });
        self.stage.shapes.extend(all);
        self.stage.shapes.sort_unstable();
        self.stage.shapes.dedup();
        for (shape, piece) in shapes {
            self.world.pieces[piece].shape =
                1 + self.stage.shapes.partition_point(|other| *other < shape);
        }
    }

    /// Works out the params that are `wanted`.
    fn params(
        &mut self,
        (numbers, data): Given,
        goal: Option<&Board>,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<(), Abort> {
        self.stage.params.clear();
        self.stage.data.clear();
        for (index, Param { default, .. }) in self.rules.params.iter().enumerate() {
            let number = numbers.iter().rfind(|(param, _)| param.0 == index);
            let value = match (number, data.iter().rfind(|(param, _)| param.0 == index)) {
                _ if !wanted(index) => Value::One(Scalar::default()),
                _ if self.rules.goal.is_some_and(|goal| goal.param.0 == index) => {
                    let (geometry, drawn) =
                        (self.stage.geometry, goal.filter(|goal| goal.fits(&self.stage.geometry)));
                    let goal = drawn.ok_or_else(|| FaultKind::GoalSize.at(default.span))?;
                    let code = |cell| match goal.glyph(&geometry, cell) {
                        Board::ANY => -1,
                        glyph => i64::from(glyph),
                    };
                    Value::Many(geometry.cells().map(|cell| Scalar::from(code(cell))).collect())
                }
                (Some(&(_, number)), _) => Value::One(number.into()),
                (_, Some((_, datum))) => datum.into(),
                (None, None) => self.machine().value(default)?,
            };
            if default.ty == Type::Number {
                self.stage.params.push(value.scalar().0);
                continue;
            }
            if let Value::Many(list) = &value {
                // Machine code needs it spelt out.
                let weight = list.weight();
                if weight > MAX_LIST {
                    return Err(FaultKind::ListTooLong.at(default.span));
                }
                self.claim((weight * size_of::<Scalar>()) as u64)?;
            }
            self.stage.params.push(0);
            self.stage.data.resize(index, Value::One(Scalar::default()));
            self.stage.data.push(value);
        }
        Ok(())
    }

    /// Works out only the params that some sizes need: there is no board yet.
    pub(super) fn params_without_board(
        &mut self,
        given: Given,
        sizes: &[Expr],
    ) -> Result<(), Abort> {
        let mut needed = vec![false; self.rules.params.len()];
        sizes.iter().for_each(|size| size.mark_params(&mut needed));
        for (index, param) in self.rules.params.iter().enumerate().rev() {
            let is_given = given.0.iter().any(|(set, _)| set.0 == index)
                || given.1.iter().any(|(set, _)| set.0 == index);
            if needed[index] && !is_given {
                param.default.mark_params(&mut needed);
            }
        }
        self.params(given, None, |index| needed[index])
    }
}
