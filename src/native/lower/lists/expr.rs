//! Expressions that give lists.

use super::records::{Packer, Records};
use super::{Form, List, Members};
use crate::geometry::Grid;
use crate::interpret::with_stack;
use crate::ir::{Binary, Expr, ExprKind, Fold, KindId, Type, Unary};
use crate::layout::compact::Column;
use crate::native::lower::{Guarded, Item, LoopKind, Lower, Occupant, Value};
use crate::native::scalar::{Range, Val};

/// Longer lists are joined when the code runs, or joining could double the code again and again.
const MAX_JOINED: usize = 64;

impl Lower<'_> {
    /// A list, or a single value as a list of one.
    pub fn members(&mut self, expr: &Expr) -> List {
        match self.value(expr) {
            Value::Many(list) => list,
            other => {
                List::one(expr.ty.clone(), self.named_item(other, &expr.ty), self.code.constant(1))
            }
        }
    }

    pub fn list(&mut self, expr: &Expr) -> List {
        let members = with_stack(|| self.list_members(expr));
        // The checker may have widened the type, to join it with another.
        let ty = if let Members::Pieces { kinds, .. } = &members {
            Type::Piece(kinds.clone())
        } else {
            expr.ty.member().clone()
        };
        List { ty, members }
    }

    fn list_members(&mut self, expr: &Expr) -> Members {
        let (always, in_past) = (self.code.constant(1), self.scope.in_past());
        match &expr.kind {
            ExprKind::Local(local) | ExprKind::Temporary(local) => match self.scope.local(*local) {
                Value::Many(list) => list.members,
                other => {
                    let item = self.named_item(other, &expr.ty);
                    self.as_list(item, expr.ty.member()).members
                }
            },
            ExprKind::Fold(Fold::Collect, selection, Some(term)) => self.collect(selection, term),
            ExprKind::Fold(Fold::Order, selection, Some(key)) => self.sorted(selection, key),
            ExprKind::Spread(spread) => self.spread(spread),
            ExprKind::Data(_)
            | ExprKind::Trap(_)
            | ExprKind::Fold(..)
            | ExprKind::Binary(Binary::Index, ..) => {
                let item = self.scoped(|lower| lower.compound_item(expr));
                self.as_list(item, expr.ty.member()).members
            }
            ExprKind::List(items) => {
                Members::Items(items.iter().map(|item| self.item(item).guarded(always)).collect())
            }
            ExprKind::Cells => Members::Board,
            ExprKind::Tiles(tiles) => Members::Tiles { tiles: tiles.clone(), in_past },
            ExprKind::Pieces(kinds) => Members::Pieces { kinds: kinds.clone(), in_past },
            ExprKind::PiecesAt(kinds, cell) => {
                let cell = self.item(cell);
                self.pieces_at(kinds, cell)
            }
            ExprKind::Unary(Unary::AsList, piece) => {
                let piece = self.piece(piece);
                self.expect_known(&piece);
                Members::Items(vec![self.single(piece.slot).guarded(self.is_present(&piece))])
            }
            ExprKind::Unary(Unary::Cells, operand) => {
                let piece = self.piece(operand);
                self.placed(&piece);
                let item = self.single(piece.slot);
                self.covered(&List::one(operand.ty.clone(), item, always))
            }
            ExprKind::Unary(Unary::Covered, pieces) => {
                let pieces = self.on_operand(pieces).list;
                self.covered(&pieces)
            }
            ExprKind::Unary(Unary::Neighbors, cell) => {
                let cell = self.item(cell);
                Members::Items(self.neighbors(cell))
            }
            ExprKind::Binary(Binary::Range, low, high) => {
                Members::Range(self.number(low), self.number(high))
            }
            ExprKind::Binary(Binary::Join, left, right) => {
                let (left, right) = (self.list(left), self.list(right));
                if let (Members::Items(left), Members::Items(right)) =
                    (&left.members, &right.members)
                    && left.len() + right.len() <= MAX_JOINED
                {
                    return Members::Items([&left[..], right].concat());
                }
                self.stored(&[&left, &right], Form::any(expr.ty.member())).members
            }
            ExprKind::Binary(Binary::Leaps, a, b) => {
                let (a, b) = (self.number(a), self.number(b));
                self.leaps(a, b)
            }
            ExprKind::If(test, then, otherwise) => self.either_list(test, [then, otherwise]),
            ExprKind::Let(local, value, body) => {
                let value = self.value(value);
                self.scope.bind(*local, value);
                self.list_members(body)
            }
            ExprKind::Was(operand) => self.at_time(true, |lower| lower.list(operand).members),
            other => unreachable!("{other:?} is no list"),
        }
    }

    fn pieces_at(&mut self, kinds: &[KindId], cell: Item) -> Members {
        if kinds.iter().all(|kind| !self.rules.kinds[kind.0].ghost) {
            let Occupant { is_taken, slot } = self.find_at(kinds, cell, None);
            return Members::Items(vec![self.single(slot).guarded(is_taken)]);
        }
        let mut keep = |lower: &mut Self, item: Item, skip| {
            let piece = lower.piece_in(item.a, kinds);
            let covers = lower.covers(&piece, cell);
            lower.code.jump_unless(covers, skip);
            Vec::new()
        };
        self.gathered(&List::pieces(kinds, self.scope.in_past()), &[], 4, &mut keep).members
    }

    /// The cells that some pieces cover, in reading order, each once.
    fn covered(&mut self, pieces: &List) -> Members {
        let kinds = pieces.ty.kinds();
        let (board, most) = (self.board_range(), self.max_len(pieces));
        if let (Members::Items(items), false, Some(1)) =
            (&pieces.members, self.are_shaped(kinds), self.code.known(most))
        {
            let place = self.code.reg(Grid::GONE, Range::ANY);
            self.when(items[0].is_there, |lower| {
                let piece = lower.piece_in(items[0].item.a, kinds);
                let read = lower.read(&piece, Column::Place);
                lower.code.set(place, read);
            });
            let place = self.code.release(place);
            let index = self.code.max(place, board.low);
            return Members::Items(vec![
                self.cell_at(index).guarded(self.code.ne(place, Grid::GONE)),
            ]);
        }
        let capacity = self.code.mul(most, self.plan.shapes.largest as i64);
        let all = self.begin_records(Packer::new(&[board]), capacity);
        self.each_covered_cell(pieces, &mut |lower, cell| lower.append(&all, &[cell.index]));
        let all = self.end_records(all);
        self.sort_records(&all);
        let distinct = self.begin_records(Packer::new(&[board]), all.len);
        let last = self.code.reg(Grid::GONE, Range::ANY);
        self.each_record(&all, LoopKind::Read, |lower, values| {
            let is_new = lower.code.ne(values[0], lower.code.get(last));
            lower.when(is_new, |lower| lower.append(&distinct, values));
            lower.code.set(last, values[0]);
        });
        Members::Stored(self.end_records(distinct), Form::on_board(board))
    }

    fn either_list(&mut self, test: &Expr, sides: [&Expr; 2]) -> Members {
        let test = self.truth(test);
        if let Some(holds) = self.code.known(test) {
            return self.list(sides[usize::from(holds == 0)]).members;
        }
        if sides.iter().all(|side| constants_in(side).is_some())
            && let [Members::Items(then), Members::Items(otherwise)] =
                sides.map(|side| self.list(side).members)
        {
            return self.either_items(test, then, otherwise);
        }
        let is_range =
            sides.iter().all(|side| matches!(side.kind, ExprKind::Binary(Binary::Range, ..)));
        let (form, mut item_regs) = (Form::any(sides[0].ty.member()), self.item_regs());
        self.either(test, |lower, holds| {
            let list = lower.list(sides[usize::from(!holds)]);
            let list = if is_range { list } else { lower.stored(&[&list], form.clone()) };
            let ends = match list.members {
                Members::Range(a, b) | Members::Stored(Records { start: a, len: b, .. }, _) => {
                    lower.pair(a, b)
                }
                _ => unreachable!("the list is a range, or was just stored"),
            };
            lower.set_item_regs(&mut item_regs, ends);
        });
        let Item { a, b, .. } = self.release_item_regs(item_regs);
        if is_range {
            Members::Range(a, b)
        } else {
            Members::Stored(Records { packer: Packer::new(&form.ranges), start: a, len: b }, form)
        }
    }

    fn either_items(&mut self, test: Val, then: Vec<Guarded>, otherwise: Vec<Guarded>) -> Members {
        if then.len() != otherwise.len() {
            let fails = self.code.not(test);
            let then = then.iter().map(|member| member.item.guarded(test));
            let otherwise = otherwise.iter().map(|member| member.item.guarded(fails));
            return Members::Items(then.chain(otherwise).collect());
        }
        let select = |(then, otherwise): (&Guarded, &Guarded)| {
            let (yes, no) = (then.item, otherwise.item);
            let [a, b, index] = [(yes.a, no.a), (yes.b, no.b), (yes.index, no.index)]
                .map(|(yes, no)| self.code.select(test, yes, no));
            Item { a, b, index, on_board: yes.on_board && no.on_board }.guarded(then.is_there)
        };
        Members::Items(then.iter().zip(&otherwise).map(select).collect())
    }
}

/// The length of a list that is written out, if all its members are constants.
pub fn constants_in(list: &Expr) -> Option<usize> {
    let ExprKind::List(items) = &list.kind else { return None };
    items.iter().all(|item| item.constant().is_some()).then_some(items.len())
}
