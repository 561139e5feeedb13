//! Evaluates a condition for 64 walkers at once. Each method gives the mask of those that pass.
//! What bit operations cannot answer is built as usual, in a loop over the mask's bits.

use super::Walkers;
use crate::analysis::Part;
use crate::ir::{Binary, Expr, ExprKind, Fold, KindId, Node, Selection, TileId, Type, Unary};
use crate::layout::compact::{Column, Table};
use crate::native::lower::{LoopKind, Lower, Members, StateReg, Value};
use crate::native::scalar::{Array, Range, Sharing, Val};

/// A list of more members than this is asked about each walker, and not the other way round.
const MAX_MEMBERS: i64 = 8;

impl Lower<'_> {
    pub fn reads(&self, expr: &Expr, kind: KindId) -> bool {
        self.analysis.effects(self.rules, [Node::Expr(expr)]).reads.contains(&Part::Kind(kind))
    }

    pub fn where_holds(&mut self, test: &Expr, walkers: Walkers) -> Val {
        if !self.reads(test, walkers.kind) {
            let holds = self.truth(test);
            return self.code.select(holds, walkers.bits, 0);
        }
        self.scoped(|lower| lower.by_parts(test, walkers))
            .unwrap_or_else(|| self.where_each(walkers, |lower| lower.truth(test)))
    }

    /// Takes a test apart, as far as its parts can be answered by bit operations.
    fn by_parts(&mut self, test: &Expr, walkers: Walkers) -> Option<Val> {
        Some(match &test.kind {
            ExprKind::Unary(Unary::Not, operand) => {
                let passing = self.where_holds(operand, walkers);
                self.code.xor(walkers.bits, passing)
            }
            ExprKind::Binary(Binary::And, left, right) => {
                let bits = self.where_holds(left, walkers);
                self.where_holds(right, Walkers { bits, ..walkers })
            }
            ExprKind::Binary(Binary::Or, left, right) => {
                let [left, right] = [left, right].map(|side| self.where_holds(side, walkers));
                self.code.or(left, right)
            }
            ExprKind::Binary(Binary::On, left, right) => {
                let (walker, other) =
                    if self.reads(left, walkers.kind) { (left, right) } else { (right, left) };
                let now = if is_in_past(walker)? { walkers.past } else { walkers.now };
                let other = Some(other).filter(|other| !self.reads(other, walkers.kind))?;
                self.where_on(other, Walkers { now, ..walkers })?
            }
            ExprKind::Fold(fold @ (Fold::All | Fold::Any), selection, Some(term)) => {
                self.where_fold(*fold, selection, term, walkers)?
            }
            _ => return None,
        })
    }

    fn where_fold(
        &mut self,
        fold: Fold,
        selection: &Selection,
        term: &Expr,
        walkers: Walkers,
    ) -> Option<Val> {
        let list = Some(&selection.list).filter(|list| !self.reads(list, walkers.kind))?;
        let list = self.list(list);
        let most = self.max_len(&list);
        (self.code.range(most).high <= MAX_MEMBERS).then_some(())?;
        let decided = self.code.reg(0, Range::ANY);
        self.each_in_any_order(
            &list,
            LoopKind::Read,
            Node::Expr(term).size(),
            &mut |lower, member| {
                lower.scope.bind(selection.local, Value::One(member));
                let bits = selection
                    .filter
                    .as_ref()
                    .map_or(walkers.bits, |filter| lower.where_holds(filter, walkers));
                let passing = lower.where_holds(term, Walkers { bits, ..walkers });
                let deciding =
                    if fold == Fold::Any { passing } else { lower.code.xor(bits, passing) };
                lower.code.or_into(decided, deciding);
            },
        );
        let decided = self.code.release(decided);
        Some(if fold == Fold::Any { decided } else { self.code.xor(walkers.bits, decided) })
    }

    fn where_on(&mut self, place: &Expr, walkers: Walkers) -> Option<Val> {
        let place = self.on_operand(place);
        let (list, kinds) = (&place.list, place.list.ty.kinds());
        if let Members::Tiles { tiles, .. } = &list.members {
            return (!self.analysis.tiles.touch(tiles))
                .then(|| self.where_ground_is(tiles, false, walkers));
        }
        if let Members::Pieces { kinds, in_past } = &list.members
            && kinds == walkers.drifter.as_slice()
        {
            let board = Array::of_words(self.plan.grid.words(), Sharing::Table);
            let frame = self.frames.addresses()[usize::from(!in_past)];
            let ghosts = self.window(frame, board, walkers.word, walkers.now);
            return Some(self.code.and(walkers.bits, ghosts));
        }
        let most = self.max_len(list);
        let len = self.plan.grid.len as i64;
        (self.code.range(most).high <= MAX_MEMBERS
            && !self.are_shaped(kinds)
            && walkers.now.abs() <= len)
            .then_some(())?;
        // The walkers' offset goes into the address, so one index serves all the moves.
        let table = self.table(Table::SingleBits);
        let offset = table.offset + 8 * (len - walkers.now) as usize;
        let bits = Array { offset, len: table.len / 2, ..table };
        let found = self.code.reg(0, Range::ANY);
        self.each_in_any_order(list, LoopKind::Read, 1, &mut |lower, member| {
            // No walker is off the board, where a removed piece is.
            let index = if list.ty == Type::Cell {
                member.index
            } else {
                let piece = lower.piece_in(member.a, kinds);
                lower.at_time(place.in_past, |lower| lower.read(&piece, Column::Place))
            };
            let first = lower.code.shl(walkers.word, 6);
            let origin = lower.code.sub(len, first);
            let entry = lower.code.add(index, origin);
            let bit = lower.code.load(lower.workspace, bits, entry, Range::ANY);
            lower.code.or_into(found, bit);
        });
        let found = self.code.release(found);
        Some(self.code.and(walkers.bits, found))
    }

    /// With `or_changing`, a cell whose tile can change passes too.
    pub fn where_ground_is(
        &mut self,
        tiles: &[TileId],
        or_changing: bool,
        walkers: Walkers,
    ) -> Val {
        let table = self.table(Table::Bitboard { tiles: tiles.to_vec(), or_changing });
        let ground = self.window(self.workspace, table, walkers.word, walkers.now);
        self.code.and(walkers.bits, ground)
    }

    /// The 64 bits of a bitboard from `offset` bits after the start of a word, round its end if need be.
    pub fn window(&mut self, base: Val, array: Array, word: Val, offset: i64) -> Val {
        let mut load = |further: i64| {
            let index = self.code.add(word, offset.div_euclid(64) + further);
            let index = self.code.and(index, array.len as i64 - 1);
            self.code.load(base, array, index, Range::ANY)
        };
        let (low, shift) = (load(0), offset.rem_euclid(64));
        if shift == 0 {
            return low;
        }
        let high = load(1);
        let (low, high) = (self.code.shr(low, shift), self.code.shl(high, 64 - shift));
        self.code.or(low, high)
    }

    /// Puts the walker in the place of each in turn, for a test that is built as usual.
    pub fn where_each(&mut self, walkers: Walkers, test: impl FnOnce(&mut Self) -> Val) -> Val {
        let which = StateReg::Column(Column::Place, self.pool(walkers.kind).first);
        let reg = self.registers.reg(which);
        let outer = (self.code.get(reg), self.registers.before(which));
        let (passing, rest) =
            (self.code.reg(0, Range::ANY), self.code.reg(walkers.bits, Range::ANY));
        self.looped(64, LoopKind::Play, |lower, exit| {
            let bits = lower.code.get(rest);
            let is_done = lower.code.eq(bits, 0);
            lower.code.jump_if(is_done, exit);
            let (nth, first) = (lower.code.trailing_zeros(bits), lower.code.shl(walkers.word, 6));
            let end = lower.code.add(first, nth);
            let [now, past] = [walkers.now, walkers.past].map(|offset| {
                let index = lower.code.add(end, offset);
                lower.cell_at_modulo_grid(index).index
            });
            lower.code.set(reg, now);
            lower.registers.set_before(which, past);
            let passes = test(lower);
            let (bit, lower_bits) = (lower.code.shl(passes, nth), lower.code.sub(bits, 1));
            let (so_far, later) =
                (lower.code.or(lower.code.get(passing), bit), lower.code.and(bits, lower_bits));
            lower.code.set(passing, so_far);
            lower.code.set(rest, later);
        });
        self.code.set(reg, outer.0);
        self.registers.set_before(which, outer.1);
        self.code.release(passing)
    }
}

/// If a side of `on` just names a `piece`, whether it does so under `was`.
fn is_in_past(side: &Expr) -> Option<bool> {
    match &side.kind {
        ExprKind::Single(_) => Some(false),
        ExprKind::Was(operand) => is_in_past(operand).map(|_| true),
        ExprKind::Unary(Unary::Covered | Unary::AsList | Unary::Cell, operand) => {
            is_in_past(operand)
        }
        _ => None,
    }
}
