//! The function that expands states, and the one that advances the clock.

use super::budget::Budget;
use super::control::{FULL_TANK, Meter, Passes};
use super::needs::{Needs, Scratch};
use super::{Held, Lower};
use crate::analysis::Part;
use crate::ir::{Expr, ExprKind, Node, StmtKind, Unary};
use crate::layout::compact::{Column, Fields, Layout, Packing};
use crate::native::Mode;
use crate::native::runtime::{Header, Status};
use crate::native::scalar::{Array, Builder, Callee, Function, Op, Range, Reg, Sharing, Val};
use crate::optimisations::FastPath;
use crate::search::Successors;

/// How much fuel may be spent before the search is asked whether to stop.
const FUEL_PER_POLL: i64 = 1 << 22;
/// States of more words than this are copied in a loop.
const MOST_WORDS_UNROLLED: usize = 8;

const OUTPUT: Array = Array { offset: 0, width: 8, len: 0, sharing: Sharing::Output };

/// What the moves of one state share.
#[derive(Clone, Copy)]
pub struct Turn {
    mode: Mode,
    pub index: usize,
    /// The address for the next successor's tag, and how many choices were tried.
    tag: Reg,
    pub tried: Reg,
}

pub fn expand(context: (&Layout, &Budget), mode: Mode, needs: &mut Needs) -> Function {
    let (code, [workspace]) = Builder::new([Range::ANY]);
    let mut lower = Lower::new(context, needs, (code, workspace), false);
    let [first, end, out, tags] = [Header::Parent, Header::ParentsEnd, Header::Out, Header::Tags]
        .map(|field| lower.header(field));
    lower.code.set(lower.out, out);
    let [parent, tag, tried] = [first, tags, first].map(|first| lower.code.reg(first, Range::ANY));
    lower.looped(u64::MAX, Passes::Play, |lower, exit| {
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
                lower.choose_arguments(Turn { mode, index, tag, tried }, 0, 1);
            }
        }
        lower.is_undoable = false;
        lower.clear_covers();
        let next = lower.code.add(lower.parent, 8 * lower.plan.words as i64);
        lower.code.set(parent, next);
    });
    lower.code.finish_with(lower.code.get(lower.out));
    lower.code.finish()
}

/// Runs the clock's statements on the row after the one that the header names, which begins as a
/// copy of it.
pub fn tick(context @ (layout, _): (&Layout, &Budget), needs: &mut Needs) -> Function {
    let (code, [workspace]) = Builder::new([Range::ANY]);
    let mut lower = Lower::new(context, needs, (code, workspace), true);
    lower.frame_before = lower.header(Header::Frames);
    lower.frame_now = lower.code.add(lower.frame_before, 8 * lower.plan.row.words as i64);
    let runs = layout.analysis.clock.iter().flat_map(|clock| &clock.runs);
    layout
        .game
        .rules
        .each_turn
        .iter()
        .zip(runs)
        .filter(|(_, runs)| **runs)
        .for_each(|(stmt, _)| lower.stmt(stmt));
    lower.code.finish_with(lower.code.get(lower.out));
    // No clock fails or loses, but the call of a reaction cannot know that.
    for label in [lower.failed, lower.lost] {
        lower.code.bind(label);
        lower.fault();
    }
    lower.code.finish()
}

impl<'a> Lower<'a> {
    pub(super) fn new(
        (layout, budget): (&'a Layout, &'a Budget),
        needs: &'a mut Needs,
        (mut code, workspace): (Builder, Val),
        ticking: bool,
    ) -> Self {
        // The clock's part of a turn and the player's run apart, so each gets half.
        let tank = if layout.analysis.clock.is_some() { FULL_TANK / 2 } else { FULL_TANK };
        let (out, fuel, zero) =
            (code.reg(0, Range::ANY), code.reg(tank, Range::new(0, tank)), code.constant(0));
        let (nowhere, meter) = (
            code.label(),
            Meter { fuel, tank, passes: 1, tab: 0, in_counted_loop: false, loops_deep: 0 },
        );
        let mut lower = Self {
            rules: layout.game.rules,
            analysis: layout.analysis,
            layout,
            plan: &layout.plan,
            budget,
            needs,
            code,
            workspace,
            state: Vec::new(),
            held: Default::default(),
            before: Vec::new(),
            parent: zero,
            frame_before: zero,
            frame_now: zero,
            ticking,
            is_undoable: true,
            out,
            locals: Vec::new(),
            in_past: false,
            reactor: None,
            reactions_deep: 0,
            failed: nowhere,
            lost: nowhere,
            meter,
            copies: 1,
            fault_checks: 0,
            burners: 0,
            last_write: None,
            free_step: None,
        };
        lower.make_state();
        (lower.failed, lower.lost) = (lower.code.label(), lower.code.label());
        lower
    }

    fn make_state(&mut self) {
        let mut all = vec![
            (Held::Charged, Range::new(0, i64::MAX)),
            (Held::Top, Range::ANY),
            (Held::Version, Range::ANY),
        ];
        all.extend(self.plan.has_footprints.then_some((Held::Occupied, Range::ANY)));
        all.extend(
            (0..self.plan.words)
                .filter(|_| self.plan.in_registers)
                .map(|word| (Held::Word(word), Range::ANY)),
        );
        for kind in self.kinds() {
            let pool = self.pool(kind);
            match pool.packing {
                Packing::Sorted(_) => {
                    all.push((Held::Used(kind), Range::new(0, pool.capacity as i64)))
                }
                Packing::Few { .. } => {
                    for column in
                        pool.record.iter().map(|&(column, _)| column).chain([Column::Stopped])
                    {
                        let range = self.column_range(kind, column);
                        all.extend(pool.slots().map(|slot| (Held::Column(column, slot), range)));
                    }
                }
                Packing::Patterned | Packing::Clock => {}
            }
        }
        for (held, range) in all {
            self.held.insert(held, self.state.len());
            self.state.push(self.code.reg(if range.contains(0) { 0 } else { range.low }, range));
        }
        let arena = self.header(Header::Arena);
        self.code.set(self.reg(Held::Top), arena);
        self.before = self.state_values();
    }

    /// Copies a state's words from one place to another.
    fn copy_words(&mut self, mut copy: impl FnMut(&mut Self, Val)) {
        if self.plan.words > MOST_WORDS_UNROLLED {
            let (words, meter) = (self.code.constant(self.plan.words as i64), self.meter);
            self.count_up(words, Passes::Read, copy);
            self.meter = meter;
            return;
        }
        for word in 0..self.plan.words as i64 {
            let word = self.code.constant(word);
            copy(self, word);
        }
    }

    pub(super) fn unpack_parent(&mut self) {
        self.code.set(self.meter.fuel, self.meter.tank);
        let parent = Array { offset: 0, width: 8, len: 0, sharing: Sharing::Other };
        self.copy_words(|lower, word| {
            let value = lower.code.load(lower.parent, parent, word, Range::ANY);
            match lower.code.known(word).filter(|_| lower.plan.in_registers) {
                Some(word) => lower.code.set(lower.reg(Held::Word(word as usize)), value),
                None => {
                    let words = lower.scratch(Scratch::Words);
                    lower.code.store(lower.workspace, words, word, value);
                }
            }
        });
        self.unpack();
    }

    /// Unpacks the parent, and moves its frame number on.
    fn load_state(&mut self, mode: Mode) {
        self.unpack_parent();
        self.presume_playing(mode);
        self.code.set(self.meter.fuel, self.meter.tank);
        if let Some(field) = self.plan.frame {
            self.advance_frame(field);
        }
        self.before = self.state_values();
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
                let reg = self.reg(Held::Column(Column::Place, self.pool(kind).first));
                let place = self.cell_at(self.code.get(reg)).index;
                self.code.set(reg, place);
            }
        }
    }

    fn advance_frame(&mut self, field: Fields) {
        let frame = self.read_run(field, 0, 1);
        let [frames, loop_end, loop_start, faulty] =
            [Header::Frames, Header::LoopEnd, Header::LoopStart, Header::FaultyFrame]
                .map(|field| self.header(field));
        let offset = self.code.mul(frame, 8 * self.plan.row.words as i64);
        self.frame_before = self.code.add(frames, offset);
        self.frame_now = self.frame_before;
        let later = self.code.add(frame, 1);
        let loops = self.code.eq(later, loop_end);
        let next = self.code.select(loops, loop_start, later);
        self.write_run(field, 0, 1, next);
        // Should no move get as far as the clock, the interpreter will find no fault here.
        let faults = self.code.eq(frame, faulty);
        self.fault_if(faults);
    }

    pub(super) fn expect_room_for_successors(&mut self) {
        let end = self.header(Header::OutEnd);
        let is_full = self.code.below(end, self.code.get(self.out));
        self.leave_if(is_full, Status::OutputFull);
    }

    /// Adds up the fuel that counted loops have burnt, asks now and then whether to stop, and refuels.
    pub(super) fn poll_after_work(&mut self, earlier_burners: usize) {
        let burnt = self.code.sub(self.meter.tank, self.code.get(self.meter.fuel));
        if self.burners > earlier_burners && self.code.known(burnt) != Some(0) {
            let earlier = self.header(Header::Burnt);
            let total = self.code.add(earlier, burnt);
            self.set_header(Header::Burnt, total);
            let is_due = self.code.lt(FUEL_PER_POLL, total);
            self.when(is_due, |lower| {
                let stops =
                    lower.code.push(Op::Call(Callee::Poll, vec![lower.workspace]), Range::TRUTH);
                lower.leave_if(stops, Status::Fault);
            });
        }
        self.code.set(self.meter.fuel, self.meter.tank);
    }

    pub(super) fn play(&mut self, turn: Turn) {
        let (rules, analysis) = (self.rules, self.analysis);
        let (chosen, checkpoint, end) =
            (&rules.moves[turn.index], self.checkpoint(), self.code.label());
        let may_change = |part: &Part| {
            analysis.moves[turn.index].writes.contains(part)
                || analysis.each_turn.writes.contains(part)
        };
        let burners = self.burners;
        (self.failed, self.lost) = (end, end);
        self.block(&chosen.body);
        let mut wins = self.code.constant(0);
        self.in_new_frame(|lower| {
            lower.scoped(Self::each_turn);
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
        self.poll_after_work(burners);
        self.pack(|kind| may_change(&Part::Kind(kind)));
        self.write_successor(turn, wins);
        self.code.bind(end);
        self.roll_back(&checkpoint, true);
        self.poll_after_work(burners);
        self.frame_now = self.frame_before;
    }

    fn each_turn(&mut self) {
        for (index, stmt) in self.rules.each_turn.iter().enumerate() {
            if !self.analysis.clock.as_ref().is_some_and(|clock| clock.runs[index]) {
                self.stmt(stmt);
            } else {
                self.frame_now = self.code.add(self.frame_before, 8 * self.plan.row.words as i64);
            }
        }
    }

    /// No condition held in the parent, or it would not be expanded. So one is skipped if this move
    /// cannot change what it reads.
    fn any_holds(&mut self, conditions: &[Expr], may_change: &dyn Fn(&Part) -> bool) -> Val {
        conditions.iter().fold(self.code.constant(0), |earlier, condition| {
            let effects = self.analysis.effects(self.rules, [Node::Expr(condition)]);
            let is_unchanged = !effects.reads_past && !effects.reads.iter().any(may_change);
            if self.takes(FastPath::SkippedCondition, is_unchanged) {
                return earlier;
            }
            self.or_else(earlier, |lower| lower.truth(condition))
        })
    }

    /// A slide often moves nothing. That is tested for where such a move need not be listed.
    fn is_worth_listing(&mut self, turn: Turn) -> Val {
        let stmts = Node::stmts_within(self.rules.moves[turn.index].nodes());
        let is_tested = turn.mode.skips_idle_moves
            && self.plan.in_registers
            && self.plan.frame.is_none()
            && stmts.iter().any(|stmt| matches!(stmt, StmtKind::Slide { .. }));
        if !self.takes(FastPath::IdleMoves, is_tested) {
            return self.code.constant(1);
        }
        let differences: Vec<_> = (0..self.plan.words)
            .map(|word| {
                self.code
                    .xor(self.holding(Held::Word(word)), self.before[self.held[&Held::Word(word)]])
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
            let (tag, next) =
                (self.code.or(self.holding(Held::Charged), flag), self.code.add(address, 8));
            self.code.store(address, OUTPUT, 0, tag);
            self.code.set(turn.tag, next);
        }
        self.needs.unchecked_successors += 1;
    }
}
