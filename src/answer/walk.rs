//! Has the interpreter play through the graph of a level, which holds no positions of its own.
//!
//! Every back end lists the legal moves of a position in one order. So the nth of them that does
//! not win is the nth edge of its node.

use std::collections::{BTreeMap, VecDeque};
use std::ops::ControlFlow;

use super::{Inquiry, mismatch};
use crate::explore::Explored;
use crate::explore::graph::{Graph, Id};
use crate::explore::survey::{Extent, survey};
use crate::interpret::{Abort, Choice, Ending, Findings, Machine, World};
use crate::layout::Plain;
use crate::position::Error;
use crate::search::Claim;
use crate::solve::{Purpose, Run, Stats, Worker};

/// About what a won position takes beside its words.
const BYTES_PER_WIN: u64 = 80;

/// All the positions of a level up to some cost, and the moves between them.
pub struct Map<'a> {
    pub inquiry: &'a Inquiry<'a>,
    pub graph: Graph,
    /// A position that costs more has not had its moves tried.
    ceiling: u64,
    _memory: Claim<'a>,
}

/// A legal move that a walk has played.
pub struct Turn<'a> {
    pub from: Id,
    /// None for a win.
    pub to: Option<Id>,
    /// Whether the walk has not been there yet. Every win is new.
    pub is_new: bool,
    /// Its place among the moves on offer.
    pub place: usize,
    pub choice: &'a Choice,
    /// The least cost of a path that ends with it.
    pub total: u64,
    pub before: &'a World,
    pub after: &'a World,
}

impl<'a> Map<'a> {
    pub fn within(
        inquiry: &'a Inquiry<'a>,
        most: u64,
        worker: &mut Worker,
        stats: &mut Stats,
    ) -> Result<Self, Error> {
        let Inquiry { engine, origin, watch, .. } = *inquiry;
        let has_costs = origin.game.rules.has_costs;
        let ceiling = most.saturating_sub((!has_costs).into());
        let work = |Run { space, watch, .. }: Run| {
            survey(space, has_costs, Extent::Within(ceiling), watch)
        };
        watch.release_states();
        let done = engine.run(
            worker,
            (origin, Purpose::Explore { ignore_wins: false }),
            watch,
            stats,
            work,
        )?;
        watch.release_states();
        match done {
            Ok(Explored::Done(graph)) => {
                stats.states = stats.states.max(graph.nodes.len() as u64);
                stats.bytes = stats.bytes.max(graph.bytes());
                let _memory = watch.claim(graph.bytes()).map_err(Error::stop)?;
                Ok(Self { inquiry, graph, ceiling, _memory })
            }
            Ok(Explored::Undecided { reason, .. }) | Err(reason) => Err(Error::stop(reason)),
        }
    }

    pub fn cost(&self, id: Id) -> u64 {
        self.graph.nodes[id as usize].cost
    }

    /// Notes each position but the start that costs up to `bound`, with its least cost.
    pub fn note_reachable(&self, bound: u64, findings: &mut [&mut Findings]) -> Result<(), Error> {
        let Inquiry { origin, watch, .. } = *self.inquiry;
        let mut note =
            |world: &World, cost| findings.iter_mut().try_for_each(|each| each.note(world, cost));
        let (plain, mut won, mut claim) =
            (Plain::new(origin.game, origin.world), BTreeMap::new(), Claim::empty(watch));
        self.walk(|turn| match turn.to {
            Some(to) if turn.is_new && self.cost(to) <= bound => {
                note(turn.after, self.cost(to)).map(|()| true)
            }
            Some(_) => Ok(false),
            None => {
                let state = plain.pack(turn.after);
                let bytes = won.len() as u64 * (BYTES_PER_WIN + size_of_val(&state[..]) as u64);
                let least = won.entry(state).or_insert(turn.total);
                *least = turn.total.min(*least);
                claim.resize(bytes).map(|()| false).map_err(Abort::Stop)
            }
        })?;
        let mut world = origin.world.clone();
        won.into_iter().try_for_each(|(state, cost)| {
            watch.check().map_err(Error::stop)?;
            plain.unpack(&state, &mut world);
            note(&world, cost).map_err(|abort| self.inquiry.error(abort))
        })
    }

    /// Plays the legal moves of the start, and of each position that `visit` says to go on to.
    pub fn walk(&self, mut visit: impl FnMut(&Turn) -> Result<bool, Abort>) -> Result<(), Error> {
        let Inquiry { origin, watch, .. } = *self.inquiry;
        let mut is_met = vec![false; self.graph.nodes.len()];
        is_met[0] = true;
        let (mut queue, mut claim) =
            (VecDeque::from([(0, origin.world.clone())]), Claim::empty(watch));
        while let Some((from, before)) = queue.pop_front() {
            if self.cost(from) > self.ceiling {
                continue;
            }
            let bytes = queue.len() as u64
                * (size_of::<World>() as u64 + before.bytes_beside(origin.world));
            claim.resize(bytes).and_then(|()| watch.check()).map_err(Error::stop)?;
            let (mut edges, mut offered) = (self.graph.edges(from), 0);
            let stray = Machine::new(origin.game, &before, Some(watch)).each_choice(
                &mut |machine, choice| {
                    offered += 1;
                    let Ending::Legal { cost, wins } = machine.play(choice, false)? else {
                        return Ok(ControlFlow::Continue(()));
                    };
                    let to = match (!wins).then(|| edges.next()) {
                        None => None,
                        Some(Some(edge)) if edge.cost == cost => Some(edge.to),
                        Some(_) => return Ok(ControlFlow::Break(())),
                    };
                    let (after, is_new) =
                        (machine.tidy_world(), to.is_none_or(|to| !is_met[to as usize]));
                    let (place, total) = (offered - 1, self.cost(from) + cost);
                    let goes_on = visit(&Turn {
                        from,
                        to,
                        is_new,
                        place,
                        choice,
                        total,
                        before: &before,
                        after: &after,
                    })?;
                    if let Some(to) = to.filter(|_| goes_on && is_new) {
                        is_met[to as usize] = true;
                        queue.push_back((to, after));
                    }
                    Ok(ControlFlow::Continue(()))
                },
            );
            if stray.map_err(|abort| self.inquiry.error(abort))?.is_some() || edges.next().is_some()
            {
                return Err(mismatch());
            }
        }
        Ok(())
    }
}
