//! The function that looks for wins among the states that a move table gives.

use crate::ir::{Binary, Expr, ExprKind, Fold, Node, Read, Unary};
use crate::native::Mode;
use crate::native::lower::{Context, LoopKind, Lower, ProgramInfo, StateReg};
use crate::native::runtime::{Header, Status};
use crate::native::scalar::{Array, Builder, Function, Range, Sharing, Val};

/// A test of up to so many instructions takes less than the jump back, so one pass has several.
const MAX_REPEATED: usize = 32;
const STATES_PER_PASS: usize = 4;

/// It is done unless one of the parents may win, or fault in a `win`. It unpacks no pieces, so it
/// tests each condition only as far as that counts them at most.
pub fn judge(context: Context, mode: Mode, info: &mut ProgramInfo) -> Function {
    let (code, [workspace]) = Builder::new([Range::ANY]);
    let mut lower = Lower::new(context, info, code, workspace, false);
    (lower.is_packed, lower.is_undoable) = (true, false);
    let [first, end] = [Header::Parent, Header::ParentsEnd].map(|field| lower.header(field));
    let parent = lower.code.reg(first, Range::ANY);
    lower.looped(u64::MAX, LoopKind::Play, |lower, exit| {
        for _ in 0..STATES_PER_PASS {
            lower.parent = lower.code.get(parent);
            let is_done = lower.code.eq(lower.parent, end);
            lower.code.jump_if(is_done, exit);
            let size = lower.code.size();
            lower.judge_parent(mode);
            let next = lower.code.add(lower.parent, 8);
            lower.code.set(parent, next);
            if lower.code.size() > size + MAX_REPEATED {
                break;
            }
        }
    });
    lower.code.finish_with(lower.code.get(lower.out));
    lower.code.finish()
}

impl Lower<'_> {
    fn judge_parent(&mut self, mode: Mode) {
        let word = self.code.load(self.parent, Array::of_words(0, Sharing::Other), 0, Range::ANY);
        self.code.set(self.registers.reg(StateReg::Word(0)), word);
        self.refuel();
        let fuel_checks = self.meter.checks();
        for condition in self.rules.wins.iter().filter(|_| !mode.ignore_wins) {
            let may_win = self.may_hold(condition);
            self.leave_if(may_win, Status::Won);
        }
        self.poll_after_work(fuel_checks);
    }

    fn may_hold(&mut self, condition: &Expr) -> Val {
        match &condition.kind {
            _ if reads_only_words(condition) => self.truth(condition),
            ExprKind::Binary(Binary::And, first, _) => self.may_hold(first),
            _ => self.code.constant(1),
        }
    }
}

/// Whether [`judge`] can rule any state out by a condition.
pub fn is_judged(condition: &Expr) -> bool {
    match &condition.kind {
        ExprKind::Binary(Binary::And, first, _) => is_judged(first),
        _ => reads_only_words(condition),
    }
}

fn reads_only_words(expr: &Expr) -> bool {
    let is_pieces = |list: &Expr| matches!(list.kind, ExprKind::Pieces(_));
    match &expr.kind {
        ExprKind::Unary(Unary::IsEmpty, list) if is_pieces(list) => true,
        ExprKind::Fold(Fold::Count, all, _) if is_pieces(&all.list) && all.filter.is_none() => true,
        _ => {
            let is_plain = |node| matches!(node, Node::Expr(inner) if reads_only_words(inner));
            expr.ty.kinds().is_empty()
                && !matches!(expr.read(), Read::Obstacles(_) | Read::Past)
                && Node::Expr(expr).children().into_iter().all(is_plain)
        }
    }
}
