//! The sides of `on`, and the lists of reactions.

use smallvec::SmallVec;

use super::list::List;
use super::{Abort, Machine};
use crate::ir::{Expr, ExprKind, KindId, Scalar, Type, Unary};

type Cells = SmallVec<[Scalar; 8]>;

/// A side of `on`, in a form that is quick to ask about one cell.
pub(super) enum CellSet<'e> {
    Tiles(&'e [crate::ir::TileId]),
    /// The pieces of some kinds, but for one.
    Kinds(&'e [KindId], Option<usize>),
    Pieces(SmallVec<[usize; 8]>),
    Cells(List),
}

impl Machine<'_> {
    pub(super) fn share_a_cell(&mut self, left: &Expr, right: &Expr) -> Result<bool, Abort> {
        if let Some(cell) = self.lone_cell(left) {
            let Some(other) = self.lone_cell(right) else {
                let right = self.place(right)?;
                return Ok(cell.is_some_and(|cell| self.is_on(cell, &right)));
            };
            return Ok(cell.is_some() && cell == other);
        }
        let (left, right) = (self.place(left)?, self.place(right)?);
        // Tiles are quick to ask about and slow to list.
        let (listed, asked) =
            if let CellSet::Tiles(_) = left { (right, left) } else { (left, right) };
        if let CellSet::Cells(cells) = &listed {
            self.afford::<Scalar>(cells.len() as usize)?;
        }
        let cells = self.cells_of(&listed);
        self.spend(cells.len())?;
        Ok(cells.iter().any(|&cell| self.is_on(cell, &asked)))
    }

    /// The cell, if any, of a side of `on` that just names a piece of one cell, as most do.
    #[inline]
    fn lone_cell(&self, mut expr: &Expr) -> Option<Option<Scalar>> {
        let mut world = self.world();
        let index = loop {
            match &expr.kind {
                ExprKind::Was(operand) => (expr, world) = (operand, self.before),
                ExprKind::Unary(Unary::Covered | Unary::AsList, operand) => expr = operand,
                ExprKind::Single(kind) => break self.game.prepared.single(*kind),
                ExprKind::Local(local) if matches!(expr.ty, Type::Piece(_)) => {
                    break self.local(*local).scalar().0 as usize;
                }
                _ => return None,
            }
        };
        world.pieces.get(index).filter(|piece| piece.shape == 0).map(|piece| piece.at)
    }

    pub(super) fn place<'e>(&mut self, expr: &'e Expr) -> Result<CellSet<'e>, Abort> {
        Ok(match (&expr.kind, expr.ty.member()) {
            (ExprKind::Tiles(tiles), _) => CellSet::Tiles(tiles),
            (ExprKind::Pieces(kinds), _) => {
                self.spend(self.world().pieces.len())?;
                CellSet::Kinds(kinds, None)
            }
            (_, Type::Piece(_)) => {
                let pieces: SmallVec<_> =
                    self.members(expr)?.iter().map(|piece| piece.0 as usize).collect();
                pieces.iter().try_for_each(|&piece| self.known(piece, expr.span).map(drop))?;
                CellSet::Pieces(pieces)
            }
            _ => CellSet::Cells(self.members(expr)?),
        })
    }

    pub(super) fn is_on(&self, cell: Scalar, place: &CellSet) -> bool {
        let (stage, world) = (self.game.stage, self.world());
        match place {
            CellSet::Tiles(tiles) => stage
                .geometry
                .index(cell)
                .is_some_and(|index| tiles.contains(&world.tiles[index].tile())),
            CellSet::Pieces(pieces) => {
                pieces.iter().any(|&piece| world.pieces[piece].covers(cell, stage))
            }
            CellSet::Kinds(kinds, except) => {
                (world.pieces.iter().enumerate()).any(|(index, piece)| {
                    piece.covers(cell, stage)
                        && kinds.contains(&piece.kind)
                        && Some(index) != *except
                })
            }
            CellSet::Cells(cells) => cells.contains(cell),
        }
    }

    pub(super) fn cells_of(&self, place: &CellSet) -> Cells {
        let (stage, world) = (self.game.stage, self.world());
        match place {
            CellSet::Tiles(tiles) => {
                let indexes = (0..world.tiles.len())
                    .filter(|&index| tiles.contains(&world.tiles[index].tile()));
                indexes.map(|index| stage.geometry.cell(index)).collect()
            }
            CellSet::Pieces(pieces) => {
                pieces.iter().flat_map(|&piece| world.pieces[piece].cells(stage)).collect()
            }
            CellSet::Kinds(kinds, _) => world
                .pieces
                .iter()
                .filter(|piece| kinds.contains(&piece.kind))
                .flat_map(|piece| piece.cells(stage))
                .collect(),
            CellSet::Cells(cells) => cells.iter().collect(),
        }
    }
}
