//! Expressions that give lists.

use super::control::Passes;
use super::lists::{Form, List, Members};
use super::records::{Packer, Records};
use super::{Item, Lower, Value};
use crate::interpret::with_stack;
use crate::ir::{Binary, Expr, ExprKind, KindId, Scalar, Type, Unary};
use crate::layout::compact::{Column, Grid};
use crate::native::scalar::{Range, Val};

/// Longer lists are joined when the code runs, or joining could double the code again and again.
const MOST_JOINED: usize = 64;

impl Lower<'_> {
    /// A list, or a single value as a list of one.
    pub(super) fn members(&mut self, expr: &Expr) -> List {
        match self.value(expr) {
            Value::One(item) => List::one(expr.ty.clone(), item, self.code.constant(1)),
            Value::Many(list) => list,
        }
    }

    pub(super) fn list(&mut self, expr: &Expr) -> List {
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
        let (always, in_past) = (self.code.constant(1), self.in_past);
        match &expr.kind {
            ExprKind::Local(local) => {
                let Value::Many(list) = self.local(*local) else {
                    unreachable!("the checker gave this local another type")
                };
                list.members
            }
            ExprKind::List(items) => {
                Members::Items(items.iter().map(|item| (self.item(item), always)).collect())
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
                Members::Items(vec![(self.single(piece.slot), self.is_present(&piece))])
            }
            ExprKind::Unary(Unary::Cells, operand) => {
                let piece = self.piece(operand);
                self.placed(&piece);
                let item = self.single(piece.slot);
                self.covered(&List::one(operand.ty.clone(), item, always))
            }
            ExprKind::Unary(Unary::Covered, pieces) => {
                let pieces = self.place(pieces).list;
                self.covered(&pieces)
            }
            ExprKind::Unary(Unary::Neighbors, cell) => {
                let cell = self.item(cell);
                Members::Items(Scalar::READING_ORDER.map(|by| self.neighbor(cell, by)).into())
            }
            ExprKind::Binary(Binary::Range, low, high) => {
                Members::Range(self.number(low), self.number(high))
            }
            ExprKind::Binary(Binary::Join, left, right) => {
                match (self.list(left), self.list(right)) {
                    (
                        List { members: Members::Items(left), .. },
                        List { members: Members::Items(right), .. },
                    ) if left.len() + right.len() <= MOST_JOINED => {
                        Members::Items([left, right].concat())
                    }
                    (left, right) => {
                        self.stored(&[&left, &right], Form::any(expr.ty.member())).members
                    }
                }
            }
            ExprKind::Binary(Binary::Leaps, a, b) => {
                let (a, b) = (self.number(a), self.number(b));
                self.leaps(a, b)
            }
            ExprKind::If(test, then, otherwise) => self.either_list(test, [then, otherwise]),
            ExprKind::Let(local, value, body) => {
                let value = self.value(value);
                self.bind(*local, value);
                self.list_members(body)
            }
            ExprKind::Was(operand) => self.at_time(true, |lower| lower.list(operand).members),
            other => unreachable!("{other:?} is no list"),
        }
    }

    fn pieces_at(&mut self, kinds: &[KindId], cell: Item) -> Members {
        if kinds.iter().all(|kind| !self.rules.kinds[kind.0].ghost) {
            let (is_there, slot) = self.find_at(kinds, cell, None);
            return Members::Items(vec![(self.single(slot), is_there)]);
        }
        let mut keep = |lower: &mut Self, item: Item, skip| {
            let piece = lower.piece_in(item.a, kinds);
            let covers = lower.covers(&piece, cell);
            lower.code.jump_unless(covers, skip);
            Vec::new()
        };
        self.gathered(&List::pieces(kinds, self.in_past), &[], 4, &mut keep).members
    }

    /// The cells that some pieces cover, in reading order, each once.
    fn covered(&mut self, pieces: &List) -> Members {
        let kinds = pieces.ty.kinds();
        let (board, most) = (self.board_range(), self.most_members(pieces));
        if let (Members::Items(items), false, Some(1)) =
            (&pieces.members, self.are_shaped(kinds), self.code.known(most))
        {
            let place = self.code.reg(Grid::GONE, Range::ANY);
            self.when(items[0].1, |lower| {
                let piece = lower.piece_in(items[0].0.a, kinds);
                let read = lower.read(&piece, Column::Place);
                lower.code.set(place, read);
            });
            let place = self.code.release(place);
            let index = self.code.max(place, board.low);
            return Members::Items(vec![(self.cell_at(index), self.code.ne(place, Grid::GONE))]);
        }
        let capacity = self.code.mul(most, self.plan.shapes.largest as i64);
        let all = self.begin_records(Packer::new(&[board]), capacity);
        self.each_covered_cell(pieces, &mut |lower, cell| lower.append(&all, &[cell.index]));
        let all = self.end_records(all);
        self.sort_records(&all);
        let distinct = self.begin_records(Packer::new(&[board]), all.len);
        let last = self.code.reg(Grid::GONE, Range::ANY);
        self.each_record(&all, Passes::Read, |lower, values| {
            let is_new = lower.code.ne(values[0], lower.code.get(last));
            lower.when(is_new, |lower| lower.append(&distinct, values));
            lower.code.set(last, values[0]);
        });
        Members::Stored(self.end_records(distinct), Form::on_board(board))
    }

    fn neighbor(&mut self, cell: Item, by: Scalar) -> (Item, Val) {
        let by = self.vector(by);
        let next = self.shifted(cell, by);
        let (is_inside, from_inside, has_wall) =
            (self.is_inside(next), self.is_inside(cell), self.has_wall(cell, by));
        let is_parted = self.code.and(from_inside, has_wall);
        // Whoever uses it has checked that it is there.
        (Item { on_board: true, ..next }, self.code.and_not(is_inside, is_parted))
    }

    fn leaps(&mut self, a: Val, b: Val) -> Members {
        let (a, b) = (self.abs(a), self.abs(b));
        let (long, short) = (self.code.max(a, b), self.code.min(a, b));
        let (back, aside) = (self.code.sub(0, long), self.code.sub(0, short));
        let (always, moves, turns, differ) = (
            self.code.constant(1),
            self.code.ne(long, 0),
            self.code.ne(short, 0),
            self.code.ne(long, short),
        );
        let both = self.code.and(turns, differ);
        let vectors = [
            (back, aside, always),
            (back, short, turns),
            (aside, back, differ),
            (aside, long, differ),
            (short, back, both),
            (short, long, both),
            (long, aside, moves),
            (long, short, turns),
        ];
        let mut items: Vec<_> = vectors.map(|(a, b, is_new)| (self.pair(a, b), is_new)).into();
        items.retain(|&(_, is_new)| self.code.known(is_new) != Some(0));
        Members::Items(items)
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
        let (form, mut outcome) = (Form::any(sides[0].ty.member()), self.outcome());
        self.either(test, |lower, holds| {
            let list = lower.list(sides[usize::from(!holds)]);
            let ends = match if is_range {
                list.members
            } else {
                lower.stored(&[&list], form.clone()).members
            } {
                Members::Range(a, b) | Members::Stored(Records { start: a, len: b, .. }, _) => {
                    lower.pair(a, b)
                }
                _ => unreachable!("the list is a range, or was just stored"),
            };
            lower.set_outcome(&mut outcome, ends);
        });
        let Item { a, b, .. } = self.release_outcome(outcome);
        if is_range {
            Members::Range(a, b)
        } else {
            Members::Stored(Records { packer: Packer::new(&form.ranges), start: a, len: b }, form)
        }
    }

    fn either_items(
        &mut self,
        test: Val,
        then: Vec<(Item, Val)>,
        otherwise: Vec<(Item, Val)>,
    ) -> Members {
        if then.len() != otherwise.len() {
            let fails = self.code.not(test);
            return Members::Items(
                then.iter()
                    .map(|&(item, _)| (item, test))
                    .chain(otherwise.iter().map(|&(item, _)| (item, fails)))
                    .collect(),
            );
        }
        let select = |(&(yes, is_there), &(no, _)): (&(Item, Val), &(Item, Val))| {
            let [a, b, index] = [(yes.a, no.a), (yes.b, no.b), (yes.index, no.index)]
                .map(|(yes, no)| self.code.select(test, yes, no));
            (Item { a, b, index, on_board: yes.on_board && no.on_board }, is_there)
        };
        Members::Items(then.iter().zip(&otherwise).map(select).collect())
    }
}

/// The length of a list that is written out, if all its members are constants.
pub fn constants_in(list: &Expr) -> Option<usize> {
    let ExprKind::List(items) = &list.kind else { return None };
    items.iter().all(|item| item.constant().is_some()).then_some(items.len())
}
