//! The functions that Rust calls. [`expand`] unpacks each parent, and then plays, writes out and
//! undoes each of its choices, in the interpreter's order.

mod choices;
mod judge;
mod screening;
mod tick;

pub use judge::{is_judged, judge};
pub use tick::tick;

use super::{Context, LoopKind, Lower, ProgramInfo, StateReg};
use crate::analysis::Part;
use crate::ir::{Action, Expr, ExprKind, Node, Unary};
use crate::layout::compact::{Column, Fields, Packing};
use crate::native::Mode;
use crate::native::runtime::{Header, Status};
use crate::native::scalar::{Array, Builder, Function, Range, Reg, Sharing, Val};
use crate::optimisations::FastPath;
use crate::search::Successors;

const OUTPUT: Array = Array::of_words(0, Sharing::Output);

/// What the moves of one state share.
#[derive(Clone, Copy)]
pub struct Turn {
    mode: Mode,
    pub index: usize,
    /// The address for the next successor's tag, and how many choices were tried.
    tag: Reg,
    pub tried: Reg,
}

pub fn expand(context: Context, mode: Mode, info: &mut ProgramInfo) -> Function {
    let (code, [workspace]) = Builder::new([Range::ANY]);
    let mut lower = Lower::new(context, info, code, workspace, false);
    let [first, end, out, tags] = [Header::Parent, Header::ParentsEnd, Header::Out, Header::Tags]
        .map(|field| lower.header(field));
    lower.code.set(lower.out, out);
    lower.expands = true;
    let ends = lower.header(Header::Ends);
    let [parent, tag, tried, ends] =
        [first, tags, first, ends].map(|first| lower.code.reg(first, Range::ANY));
    lower.looped(u64::MAX, LoopKind::Play, |lower, exit| {
        lower.parent = lower.code.get(parent);
        lower.set_header(Header::Parent, lower.parent);
        lower.set_header(Header::Out, lower.code.get(lower.out));
        let is_done = lower.code.eq(lower.parent, end);
        lower.code.jump_if(is_done, exit);
        lower.expect_room_for_successors();
        lower.is_undoable = false;
        lower.load_state(mode);
        lower.is_undoable = true;
        lower.code.set(tried, 0);
        for index in 0..lower.rules.moves.len() {
            if lower.is_within_budget() {
                lower.freeing_kept(|lower| {
                    lower.choose_arguments(Turn { mode, index, tag, tried }, 0, 1)
                });
            }
        }
        lower.is_undoable = false;
        lower.clear_covers();
        if mode.has_costs {
            lower.code.store(lower.code.get(ends), OUTPUT, 0, lower.code.get(tag));
            let next = lower.code.add(lower.code.get(ends), 8);
            lower.code.set(ends, next);
        }
        let next = lower.code.add(lower.parent, 8 * lower.plan.words as i64);
        lower.code.set(parent, next);
    });
    lower.code.finish_with(lower.code.get(lower.out));
    lower.code.finish()
}

impl Lower<'_> {
    /// Unpacks the parent, and moves its frame number on.
    fn load_state(&mut self, mode: Mode) {
        self.unpack_parent();
        self.presume_playing(mode);
        self.refuel();
        if let Some(field) = self.plan.frame {
            self.advance_frame(field);
        }
        self.registers.begin_move(&self.code);
    }

    /// A piece whose removal ends the game is on the board in every state that is expanded.
    fn presume_playing(&mut self, mode: Mode) {
        let wins = self.rules.wins.iter().filter(|_| !mode.ignore_wins);
        for condition in wins.chain(&self.rules.losses) {
            if let ExprKind::Unary(Unary::IsGone, piece) = &condition.kind
                && let ExprKind::Single(kind) = piece.kind
                && let Packing::Few { .. } = self.pool(kind).packing
                && self.takes(FastPath::PresumedPlaying, true)
            {
                let reg =
                    self.registers.reg(StateReg::Column(Column::Place, self.pool(kind).first));
                let place = self.cell_at(self.code.get(reg)).index;
                self.code.set(reg, place);
            }
        }
    }

    fn expect_room_for_successors(&mut self) {
        let end = self.header(Header::OutEnd);
        let is_full = self.code.below(end, self.code.get(self.out));
        self.leave_if(is_full, Status::OutputFull);
    }

    fn play(&mut self, turn: Turn) {
        let (rules, analysis) = (self.rules, self.analysis);
        let (chosen, checkpoint, end) =
            (&rules.moves[turn.index], self.checkpoint(), self.code.label());
        let may_change = |part: &Part| {
            analysis.moves[turn.index].writes.contains(part)
                || analysis.each_turn.writes.contains(part)
        };
        let fuel_checks = self.meter.checks();
        self.exits.redirect_all(end);
        self.block(&chosen.body);
        let mut wins = self.code.constant(0);
        self.in_new_scope(|lower| {
            lower.scoped(|lower| lower.with_temporaries(Self::each_turn));
            let loses = lower.any_holds(&rules.losses, &may_change);
            lower.code.jump_if(loses, end);
            wins =
                lower.any_holds(if turn.mode.ignore_wins { &[] } else { &rules.wins }, &may_change);
        });
        let cost = match &chosen.cost {
            Some(cost) => self.at_time(true, |lower| lower.number(cost)),
            None => self.code.constant(1),
        };
        self.charge(cost);
        if !turn.mode.has_costs {
            self.leave_if(wins, Status::Won);
        }
        self.poll_after_work(fuel_checks);
        self.pack(|kind| may_change(&Part::Kind(kind)));
        self.write_successor(turn, wins);
        self.code.bind(end);
        self.roll_back(&checkpoint, true);
        self.poll_after_work(fuel_checks);
        self.frames.rewind();
    }

    fn each_turn(&mut self) {
        for (index, stmt) in self.rules.each_turn.iter().enumerate() {
            if !self.analysis.clock.as_ref().is_some_and(|clock| clock.runs[index]) {
                self.stmt(stmt);
            } else {
                self.run_clock();
            }
        }
    }

    /// No condition held in the parent, or it would not be expanded. So one is skipped if this move
    /// cannot change what it reads.
    fn any_holds(&mut self, conditions: &[Expr], may_change: &dyn Fn(&Part) -> bool) -> Val {
        conditions.iter().fold(self.code.constant(0), |earlier, condition| {
            let effects = self.analysis.effects(self.rules, [Node::Expr(condition)]);
            let is_kept = |part: &Part| match *part {
                _ if !may_change(part) => true,
                Part::Kind(kind) => {
                    matches!(self.pool(kind).packing, Packing::Few { .. })
                        && self.is_as_in_parent(kind)
                }
                _ => false,
            };
            let is_unchanged = !effects.reads_past && effects.reads.iter().all(is_kept);
            if self.takes(FastPath::SkippedCondition, is_unchanged) {
                return earlier;
            }
            self.or_else(earlier, |lower| lower.truth(condition))
        })
    }

    /// A slide often moves nothing. That is tested for where such a move need not be listed.
    fn is_worth_listing(&mut self, turn: Turn) -> Val {
        let actions = Node::actions_within(self.rules.moves[turn.index].nodes());
        let is_tested = turn.mode.skips_idle_moves
            && self.plan.in_registers
            && self.plan.frame.is_none()
            && actions.iter().any(|action| matches!(action, Action::Step { repeats: true, .. }));
        if !self.takes(FastPath::IdleMoves, is_tested) {
            return self.code.constant(1);
        }
        let differences: Vec<_> = (0..self.plan.words)
            .map(|word| {
                self.code.xor(
                    self.read_register(StateReg::Word(word)),
                    self.registers.before(StateReg::Word(word)),
                )
            })
            .collect();
        let difference = self.code.any(differences);
        self.code.ne(difference, 0)
    }

    fn write_successor(&mut self, turn: Turn, wins: Val) {
        let out = self.code.get(self.out);
        self.copy_words(|lower, word| {
            let value = lower.read_word(Fields::default(), word);
            lower.code.store(out, OUTPUT, word, value);
        });
        let is_listed = self.is_worth_listing(turn);
        let bytes = self.code.mul(is_listed, 8 * self.plan.words as i64);
        let next = self.code.add(out, bytes);
        self.code.set(self.out, next);
        if turn.mode.has_costs {
            let (address, flag) =
                (self.code.get(turn.tag), self.code.shl(wins, i64::from(Successors::WINS.ilog2())));
            let (tag, next) = (
                self.code.or(self.read_register(StateReg::Charged), flag),
                self.code.add(address, 8),
            );
            self.code.store(address, OUTPUT, 0, tag);
            self.code.set(turn.tag, next);
        }
        self.info.unchecked_successors += 1;
    }
}
