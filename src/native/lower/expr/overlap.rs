//! `on`: the cells of the cheaper side are listed, and the other side is asked about each.

use crate::geometry::Grid;
use crate::ir::{Expr, ExprKind, Type, Unary};
use crate::layout::compact::Column;
use crate::native::lower::{Item, List, LoopKind, Lower, Members, PieceRef, Visit};
use crate::native::scalar::Val;

/// About how many nodes a test of one cell is worth.
const TEST_SIZE: usize = 4;

/// A side of `on`: cells, or pieces as they stand now or stood before the move.
pub struct OnOperand {
    pub list: List,
    pub in_past: bool,
}

impl Lower<'_> {
    pub fn on_operand(&mut self, expr: &Expr) -> OnOperand {
        match &expr.kind {
            ExprKind::Was(operand) => return self.at_time(true, |lower| lower.on_operand(operand)),
            ExprKind::Unary(Unary::Covered, pieces) => return self.on_operand(pieces),
            _ => {}
        }
        let list = self.members(expr);
        let may_be_new = list.ty.kinds().iter().any(|kind| self.analysis.kinds[kind.0].added);
        if self.scope.in_past()
            && may_be_new
            && !matches!(list.members, Members::Pieces { in_past: true, .. })
        {
            self.each_piece(&list, LoopKind::Read, 1, Self::expect_known);
        }
        OnOperand { list, in_past: self.scope.in_past() }
    }

    pub fn share_a_cell(&mut self, left: &Expr, right: &Expr) -> Val {
        let (left, right) = (self.on_operand(left), self.on_operand(right));
        let (listed, asked) = if self.cost_to_list(&left) <= self.cost_to_list(&right) {
            (left, right)
        } else {
            (right, left)
        };
        let kinds = listed.list.ty.kinds();
        self.any_member(&listed.list, TEST_SIZE, &mut |lower, member| {
            if listed.list.ty == Type::Cell {
                return lower.is_on(member, &asked, None);
            }
            lower.at_time(listed.in_past, |lower| {
                let piece = lower.piece_in(member.a, kinds);
                let place = lower.read(&piece, Column::Place);
                let is_present = lower.code.ne(place, Grid::GONE);
                lower.and_then(is_present, |lower| {
                    lower.any_cell(&piece, place, |lower, cell| lower.is_on(cell, &asked, None))
                })
            })
        })
    }

    /// Sides that answer for one cell at once are better asked than listed.
    fn cost_to_list(&mut self, place: &OnOperand) -> i64 {
        if let Members::Board | Members::Tiles { .. } = place.list.members {
            return i64::MAX;
        }
        let most = self.max_len(&place.list);
        self.code.range(most).high
    }

    /// Whether a cell is on a place, the piece `except` aside.
    pub fn is_on(&mut self, cell: Item, place: &OnOperand, except: Option<&PieceRef>) -> Val {
        let Type::Piece(kinds) = &place.list.ty else {
            return self.contains(&place.list, cell, &[]);
        };
        self.at_time(place.in_past, |lower| match place.list.members {
            Members::Pieces { in_past, .. } if in_past == place.in_past => {
                lower.find_at(kinds, cell, except).is_taken
            }
            _ => lower.any_member(&place.list, TEST_SIZE, &mut |lower, member| {
                let piece = lower.piece_in(member.a, kinds);
                let covers = lower.covers(&piece, cell);
                except.map_or(covers, |except| {
                    let is_other = lower.code.ne(piece.slot, except.slot);
                    lower.code.and(covers, is_other)
                })
            }),
        })
    }

    /// Visits the cells that some pieces cover, in no particular order.
    pub fn each_covered_cell(&mut self, pieces: &List, visit: Visit<Self, Item>) {
        self.each_piece(pieces, LoopKind::Read, TEST_SIZE, |lower, piece| {
            let place = lower.read(piece, Column::Place);
            let is_present = lower.code.ne(place, Grid::GONE);
            lower.when(is_present, |lower| {
                lower.each_cell(piece, place, true, LoopKind::Read, &mut *visit)
            });
        });
    }
}
