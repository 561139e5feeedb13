//! Expands a whole layer at once, where the moves change only the place of one piece, the *walker*,
//! and all else that changes is the clock. The states of a layer then share a frame, so the layer
//! is a set of places: a bitboard over the grid.
//!
//! The code works out one word of the next layer at a time. It plays each move on the 64 walkers
//! that would end in that word, and each test clears the bits of those that do not pass.

mod predicate;

use super::{
    ClockFrames, ConstantStep, Context, Guarded, Item, LoopKind, Lower, Members, PieceRef,
    ProgramInfo, Value,
};
use crate::analysis::Part;
use crate::ir::{Expr, ExprKind, KindId, Lattice, Move, Node, Stmt, StmtKind, TileId};
use crate::layout::compact::{Layout, Packing};
use crate::native::runtime::{Header, Status};
use crate::native::scalar::{Array, Builder, Function, Range, Sharing, Val};
use crate::optimisations::FastPath;

/// The largest grid, the most moves from a position, and the most nodes in a turn, that are swept.
const MAX_GRID: usize = 1 << 16;
const MAX_CHOICES: usize = 32;
const MAX_NODES: usize = 400;
/// The most fuel that the moves of one walker may take, since nothing interrupts a layer.
const MAX_WORK: u64 = 2048;

#[derive(Clone, Copy)]
pub struct SweepInfo {
    pub walker: KindId,
    /// Across how many words of a bitboard a move can take the walker.
    pub reach: usize,
    /// With this, the code's frames are not rows, but bitboards of that kind's pieces.
    pub drifter: Option<KindId>,
}

/// The walkers that are on their way to one word of the next layer.
#[derive(Clone, Copy)]
pub struct Walkers {
    pub kind: KindId,
    pub drifter: Option<KindId>,
    pub word: Val,
    /// A bit for each that is still on its way.
    pub bits: Val,
    /// How far each is, and was before the move, from the index at which it will end.
    pub now: i64,
    pub past: i64,
}

/// A move with its arguments, and how far it takes the walker, in indexes.
struct Choice<'a> {
    chosen: &'a Move,
    arguments: Vec<Item>,
    distance: i64,
}

/// It gives none unless the spec is of that kind, and no turn of it can fault.
pub fn function(
    context @ Context { layout, .. }: Context,
    info: &mut ProgramInfo,
) -> Option<Function> {
    let kind = walker(layout)?;
    drifter(layout)
        .and_then(|drifter| build(context, info, kind, Some(drifter)))
        .or_else(|| build(context, info, kind, None))
}

/// The kind whose frames a sweep would have as bitboards.
pub fn drifter(layout: &Layout) -> Option<KindId> {
    layout.analysis.clock.as_ref()?.drifter.filter(|drifter| {
        let pool = &layout.plan.pools[drifter.0];
        FastPath::Drift.is_allowed(layout.analysis.optimisations)
            && pool.has_cover()
            && !pool.shaped
    })
}

fn build(
    context @ Context { layout, .. }: Context,
    info: &mut ProgramInfo,
    kind: KindId,
    drifter: Option<KindId>,
) -> Option<Function> {
    let (code, [workspace]) = Builder::new([Range::ANY]);
    let mut lower = Lower::new(context, info, code, workspace, false);
    if drifter.is_some() {
        lower.frames = ClockFrames::new(workspace, lower.plan.grid.words(), false);
    }
    lower.parent = lower.header(Header::Parent);
    lower.is_undoable = false;
    lower.unpack_parent();
    lower.registers.begin_move(&lower.code);
    lower.enter_first_frame();
    let mut choices = Vec::new();
    for chosen in &layout.game.rules.moves {
        lower.list_choices(kind, chosen, &mut Vec::new(), &mut choices)?;
    }
    let farthest = choices.iter().map(|choice| choice.distance.unsigned_abs()).max()?;

    let [first, end] = [Header::FirstWord, Header::EndWord].map(|field| lower.header(field));
    let (word, won) = (lower.code.reg(first, Range::ANY), lower.code.reg(0, Range::ANY));
    let mut built = None;
    lower.looped(u64::MAX, LoopKind::Play, |lower, exit| {
        let is_done = lower.code.le(end, lower.code.get(word));
        lower.code.jump_if(is_done, exit);
        let this = lower.code.assume(lower.code.get(word), Range::below(lower.plan.grid.words()));
        let arrivals: Vec<_> =
            choices.iter().map(|choice| lower.arrivals(kind, drifter, this, choice)).collect();
        let any = lower.code.any(arrivals.iter().map(|walkers| walkers.bits));
        let has_any = lower.code.ne(any, 0);
        lower.when(has_any, |lower| {
            built = lower.sweep_word(&choices, arrivals).map(|winners| {
                lower.code.or_into(won, winners);
            });
        });
        let next = lower.code.add(this, 1);
        lower.code.set(word, next);
    });
    built.filter(|()| {
        lower.exits.fault_checks() == 0
            && (drifter.is_none() || !lower.frames.was_read())
            && lower.meter.checks() == 0
            && lower.meter.static_cost() <= MAX_WORK
    })?;
    lower.clear_covers();
    let wins = lower.code.ne(lower.code.get(won), 0);
    lower.leave_if(wins, Status::Won);
    lower.code.finish_with(lower.code.get(lower.out));
    lower.info.sweep =
        Some(SweepInfo { walker: kind, reach: farthest.div_ceil(64) as usize, drifter });
    Some(lower.code.finish())
}

/// The first kind that the moves change, if it is a `piece` in a register. Should they change
/// anything else, that statement will be refused.
fn walker(layout: &Layout) -> Option<KindId> {
    let (rules, analysis, plan) = (layout.game.rules, layout.analysis, &layout.plan);
    let clock = analysis.clock.as_ref()?;
    let Part::Kind(kind) = *analysis.moves.iter().flat_map(|effects| &effects.writes).next()?
    else {
        return None;
    };
    let nodes = (rules.moves.iter().flat_map(Move::nodes))
        .chain(
            rules
                .each_turn
                .iter()
                .zip(&clock.runs)
                .filter(|(_, runs)| !**runs)
                .map(|(stmt, _)| Node::Stmt(stmt)),
        )
        .chain(rules.wins.iter().chain(&rules.losses).map(Node::Expr));
    let suits = analysis.optimisations.sweep
        && matches!(rules.lattice, Lattice::Square | Lattice::Hex)
        && rules.kinds[kind.0].single
        && !analysis.kinds[kind.0].removed
        && rules.reactions_of(&[kind]).next().is_none()
        && !rules.has_costs
        && matches!(plan.pools[kind.0].packing, Packing::Few { .. })
        && !plan.has_footprints
        && plan.grid.len <= MAX_GRID
        && nodes.map(Node::size).sum::<usize>() <= MAX_NODES;
    suits.then_some(kind)
}

impl<'a> Lower<'a> {
    /// Adds every way to complete `arguments`, if the lists of the selections are constants.
    fn list_choices(
        &mut self,
        kind: KindId,
        chosen: &'a Move,
        arguments: &mut Vec<Item>,
        choices: &mut Vec<Choice<'a>>,
    ) -> Option<()> {
        let Some(selection) = chosen.selections.get(arguments.len()) else {
            let distance = self.distance(kind, &chosen.body)?;
            choices.push(Choice { chosen, arguments: arguments.clone(), distance });
            return (choices.len() <= MAX_CHOICES).then_some(());
        };
        let list = Some(&selection.list).filter(|list| !self.reads(list, kind))?;
        let Members::Items(items) = self.list(list).members else { return None };
        for Guarded { item, is_there } in items {
            self.code.known(is_there).filter(|&is_there| is_there == 1)?;
            self.scope.bind(selection.local, Value::One(item));
            arguments.push(item);
            self.list_choices(kind, chosen, arguments, choices)?;
            arguments.pop();
        }
        Some(())
    }

    fn distance(&mut self, kind: KindId, body: &[Stmt]) -> Option<i64> {
        body.iter().try_fold(0, |distance, stmt| match &stmt.kind {
            StmtKind::Step { by, .. } => Some(distance + self.constant_step(kind, by)?.offset),
            StmtKind::Let(..) => self.steady_let(kind, stmt).map(|()| distance),
            StmtKind::Declare(..) => None,
            _ => Some(distance),
        })
    }

    fn constant_step(&mut self, kind: KindId, by: &Expr) -> Option<ConstantStep> {
        let by = Some(by).filter(|by| !self.reads(by, kind))?;
        let by = self.item(by);
        self.known_step(by)
    }

    /// Runs a `let` whose value is the same for every walker.
    fn steady_let(&mut self, kind: KindId, stmt: &Stmt) -> Option<()> {
        matches!(&stmt.kind, StmtKind::Let(_, value) if !self.reads(value, kind))
            .then(|| self.stmt(stmt))
    }

    /// The walkers of the layer that a choice would take to a word.
    fn arrivals(
        &mut self,
        kind: KindId,
        drifter: Option<KindId>,
        word: Val,
        choice: &Choice,
    ) -> Walkers {
        let (layer, offset) = (self.header(Header::Layer), -choice.distance);
        let array = Array::of_words(self.plan.grid.words(), Sharing::Table);
        Walkers {
            kind,
            drifter,
            word,
            bits: self.window(layer, array, word, offset),
            now: offset,
            past: offset,
        }
    }

    /// Writes a word of the next layer, and gives the walkers there that win.
    fn sweep_word(&mut self, choices: &[Choice], arrivals: Vec<Walkers>) -> Option<Val> {
        // A condition that does not ask where the walker came from is tested once for all moves.
        let [(shared_losses, losses), (shared_wins, wins)] = [&self.rules.losses, &self.rules.wins]
            .map(|conditions| {
                let is_shared = |condition: &&Expr| {
                    !self.analysis.effects(self.rules, [Node::Expr(condition)]).reads_past
                };
                conditions.iter().partition::<Vec<_>, _>(is_shared)
            });
        let (mut all, mut winners) = (None::<Walkers>, self.code.constant(0));
        for (choice, mut walkers) in choices.iter().zip(arrivals) {
            self.sweep_move(choice, &mut walkers)?;
            self.drop_where_any(&losses, &mut walkers);
            let more = self.where_any(&wins, walkers);
            winners = self.code.or(winners, more);
            let bits = all.map_or(walkers.bits, |all| self.code.or(all.bits, walkers.bits));
            all = Some(Walkers { bits, past: 0, ..walkers });
        }
        let mut all = all?;
        self.drop_where_any(&shared_losses, &mut all);
        let next = self.header(Header::NextLayer);
        self.code.store(next, Array::of_words(0, Sharing::Other), all.word, all.bits);
        let (winners, more) = (self.code.and(winners, all.bits), self.where_any(&shared_wins, all));
        Some(self.code.or(winners, more))
    }

    fn sweep_move(&mut self, choice: &Choice, walkers: &mut Walkers) -> Option<()> {
        self.frames.rewind();
        for (selection, &argument) in choice.chosen.selections.iter().zip(&choice.arguments) {
            self.scope.bind(selection.local, Value::One(argument));
            if let Some(filter) = &selection.filter {
                walkers.bits = self.where_holds(filter, *walkers);
            }
        }
        for stmt in &choice.chosen.body {
            match &stmt.kind {
                StmtKind::Step { piece, by, push: None } if matches!(piece.kind, ExprKind::Single(kind) if kind == walkers.kind) =>
                {
                    let by = self.constant_step(walkers.kind, by)?;
                    self.sweep_step(by, walkers);
                }
                _ => self.sweep_test(stmt, walkers)?,
            }
        }
        // The distance was worked out apart from the play, where a local could have had another value.
        (walkers.now == 0).then_some(())?;
        for (stmt, &runs) in self.rules.each_turn.iter().zip(&self.analysis.clock.as_ref()?.runs) {
            if runs {
                self.frames.advance(&mut self.code);
            } else {
                self.sweep_test(stmt, walkers)?;
            }
        }
        Some(())
    }

    fn sweep_step(&mut self, step: ConstantStep, walkers: &mut Walkers) {
        let (kind, rules) = (walkers.kind, self.rules);
        let meets_nobody = rules.kinds[kind.0].ghost || rules.solid_kinds() == [kind];
        let is_plain = meets_nobody && !self.plan.has_walls && !self.analysis.tiles.solids_change;
        let then = Walkers { now: walkers.now + step.offset, ..*walkers };
        let bits = if is_plain && step.is_to_adjacent_cell() {
            let open: Vec<_> = (0..rules.tiles.len())
                .filter(|&tile| !rules.tiles[tile].solid)
                .map(TileId)
                .collect();
            self.where_ground_is(&open, true, then)
        } else {
            self.where_each(*walkers, |lower| {
                let piece = PieceRef {
                    slot: lower.code.constant(lower.pool(kind).first as i64),
                    kinds: vec![kind],
                };
                let by = lower.vector(step.vector);
                let is_blocked = lower.is_blocked(&piece, by);
                lower.code.not(is_blocked)
            })
        };
        *walkers = Walkers { bits, ..then };
    }

    /// Runs a statement that changes nothing, and may only end the move.
    fn sweep_test(&mut self, stmt: &Stmt, walkers: &mut Walkers) -> Option<()> {
        walkers.bits = match &stmt.kind {
            StmtKind::Let(..) => return self.steady_let(walkers.kind, stmt),
            StmtKind::Require(test) => self.where_holds(test, *walkers),
            StmtKind::Lose => self.code.constant(0),
            StmtKind::If(test, then, otherwise) => {
                let passing = self.where_holds(test, *walkers);
                let mut left = Vec::new();
                for (block, bits) in
                    [(then, passing), (otherwise, self.code.xor(walkers.bits, passing))]
                {
                    let mut side = Walkers { bits, ..*walkers };
                    block.iter().try_for_each(|stmt| self.sweep_test(stmt, &mut side))?;
                    left.push(side.bits);
                }
                self.code.any(left)
            }
            _ => return None,
        };
        Some(())
    }

    fn where_any(&mut self, conditions: &[&Expr], walkers: Walkers) -> Val {
        let each: Vec<_> =
            conditions.iter().map(|condition| self.where_holds(condition, walkers)).collect();
        self.code.any(each)
    }

    fn drop_where_any(&mut self, conditions: &[&Expr], walkers: &mut Walkers) {
        let dropped = self.where_any(conditions, *walkers);
        walkers.bits = self.code.xor(walkers.bits, dropped);
    }
}
