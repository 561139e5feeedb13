//! Builds the graph of a space, by noting every move out of its states, which it takes by rising cost.

use std::ops::Range;

use super::Explored;
use super::graph::{Graph, Id, Node, Win};
use crate::search::{
    Expanded, Expander, Faulted, Halt, Intake, Pipeline, Reason, Space, StateMap, Successors,
    Waiting, Watch,
};

/// The most words of states that are gathered to be expanded together.
const GATHERED_WORDS: usize = 1 << 17;
/// How many moves ahead each step of looking a state up starts to load.
const LOOKAHEAD: usize = 12;
/// The most that one move adds to the graph and the map, beside the words of its state.
const BYTES_PER_MOVE: u64 = 72;

/// How much of a space to visit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The states that cost no more than the cheapest win.
    ToFirstWin,
    /// The states that cost no more than this.
    Within(u64),
    /// Every state in which play goes on.
    Whole,
}

/// The space is asked for successors with costs, so that it does not stop at the first win. The
/// costs are kept only if `has_costs`.
pub fn survey<S: Space>(
    space: &mut S,
    has_costs: bool,
    extent: Extent,
    watch: &Watch,
) -> Result<Explored<Graph>, Faulted<S::Fault>> {
    let mut survey = match Survey::new(&space.start(), has_costs, extent, watch) {
        Ok(survey) => survey,
        Err(reason) => return Ok(Explored::Undecided { reason, states: 0 }),
    };
    match survey.run(space) {
        Ok(()) => Ok(Explored::Done(survey.graph)),
        Err((_, Halt::Stop(reason))) => {
            Ok(Explored::Undecided { reason, states: survey.graph.nodes.len() as u64 })
        }
        Err((id, Halt::Fault(fault))) => {
            let earlier = |&id: &Id| (id > 0).then(|| survey.links[id as usize].parent);
            let ids = Vec::from_iter(std::iter::successors(Some(id), earlier));
            let path = ids.iter().rev().map(|&id| survey.ids.state(id as usize).to_vec()).collect();
            Err(Faulted { fault, path })
        }
    }
}

struct Survey<'a> {
    has_costs: bool,
    extent: Extent,
    watch: &'a Watch<'a>,
    words: usize,
    ids: StateMap,
    graph: Graph,
    links: Vec<Link>,
    /// Its entries are ids alone.
    waiting: Waiting,
    /// The states that are being expanded, and their ids.
    parents: Vec<u64>,
    parent_ids: Vec<Id>,
    /// A state that costs more is not expanded.
    ceiling: u64,
}

/// How a state was first reached at its least cost.
#[derive(Clone, Copy)]
struct Link {
    parent: Id,
    moves: u32,
}

impl<'a> Survey<'a> {
    fn new(
        start: &[u64],
        has_costs: bool,
        extent: Extent,
        watch: &'a Watch,
    ) -> Result<Self, Reason> {
        let (mut ids, mut waiting) = (StateMap::new(start.len())?, Waiting::new());
        ids.insert(start, watch)?;
        waiting.push(0, 0, &[]);
        Ok(Self {
            has_costs,
            extent,
            watch,
            words: start.len(),
            ids,
            graph: Graph { nodes: vec![Node { cost: 0, moves: 0..0 }], ..Graph::default() },
            links: vec![Link { parent: 0, moves: 0 }],
            waiting,
            parents: Vec::new(),
            parent_ids: Vec::new(),
            ceiling: if let Extent::Within(most) = extent { most } else { u64::MAX },
        })
    }

    fn run<S: Space>(&mut self, space: &mut S) -> Result<(), (Id, Halt<S::Fault>)> {
        let mut successors = Successors::default();
        successors.configure(self.words, true, self.watch.limits.memory);
        Pipeline::new(&mut successors, self.watch).run(space, None, |it| self.expand_all(it))
    }

    fn expand_all<S: Space>(
        &mut self,
        expander: &mut Expander<S>,
    ) -> Result<(), (Id, Halt<S::Fault>)> {
        while let Some((cost, entries)) = self.waiting.take()
            && cost <= self.ceiling
        {
            for entries in entries.chunks(GATHERED_WORDS.div_ceil(self.words)) {
                self.parents.clear();
                self.parent_ids.clear();
                for &id in entries.iter().filter(|&&id| self.graph.nodes[id as usize].cost == cost)
                {
                    self.parents.extend(self.ids.state(id as usize).iter().copied());
                    self.parent_ids.push(id as Id);
                }
                expander.expand(self, 0..self.parent_ids.len())?;
            }
            self.waiting.give_back(entries);
        }
        Ok(())
    }

    /// Adds the moves out of some parents.
    fn record(&mut self, parents: Range<usize>, successors: &Successors) -> Result<(), Reason> {
        let _room =
            self.watch.claim(successors.bytes() + successors.len as u64 * BYTES_PER_MOVE)?;
        self.graph.reserve(successors.len, self.has_costs).ok_or(Reason::Memory)?;
        parents.enumerate().try_for_each(|(nth, place)| {
            self.record_one(self.parent_ids[place], successors, successors.of_parent(nth))
        })
    }

    fn record_one(
        &mut self,
        from: Id,
        successors: &Successors,
        own: Range<usize>,
    ) -> Result<(), Reason> {
        let Self { graph, links, ids, watch, .. } = self;
        let (first, known) = (graph.targets.len(), graph.nodes.len());
        let cost = graph.nodes[from as usize].cost;
        let link = Link { parent: from, moves: links[from as usize].moves + 1 };
        for index in own {
            if index + 2 * LOOKAHEAD < successors.len {
                ids.prefetch(successors.with_cost(index + 2 * LOOKAHEAD).state);
                ids.prefetch_match(successors.with_cost(index + LOOKAHEAD).state);
            }
            let next = successors.with_cost(index);
            let total = cost + next.cost;
            i64::try_from(total).map_err(|_| Reason::Cost)?;
            if next.wins {
                graph.wins.push(Win { from, total });
                if self.extent == Extent::ToFirstWin {
                    self.ceiling = self.ceiling.min(total);
                }
                continue;
            }
            let to = ids.insert(next.state, watch)?;
            if to == graph.nodes.len() {
                graph.nodes.push(Node { cost: total, moves: 0..0 });
                links.push(link);
                self.waiting.push(total, to, &[]);
            } else if self.has_costs && total < graph.nodes[to].cost {
                (graph.nodes[to].cost, links[to]) = (total, link);
                self.waiting.push(total, to, &[]);
            }
            graph.targets.push(to as Id);
            graph.costs.extend(self.has_costs.then_some(next.cost));
        }
        graph.nodes[from as usize].moves = first as u32..graph.targets.len() as u32;
        let exceeds = |limit: Option<u64>, count: u64| limit.is_some_and(|most| count > most);
        if exceeds(watch.limits.states, graph.nodes.len() as u64) {
            Err(Reason::States)
        } else if graph.nodes.len() > known && exceeds(watch.limits.moves, link.moves.into()) {
            Err(Reason::Moves)
        } else {
            Ok(())
        }
    }
}

impl<F> Intake<F> for Survey<'_> {
    /// With the state that was being expanded.
    type End = (Id, Halt<F>);

    fn parents(&self, places: Range<usize>) -> &[u64] {
        &self.parents[places.start * self.words..places.end * self.words]
    }

    fn accept(&mut self, batch: Expanded<F>) -> Result<(), Self::End> {
        let Expanded { first, done, successors, halt, space_bytes } = batch;
        let stop = |reason| (0, Halt::Stop(reason));
        self.record(first..first + done, successors).map_err(stop)?;
        if let Some(halt) = halt {
            return Err((self.parent_ids[first + done], halt));
        }
        let held = self.ids.bytes() + self.graph.bytes() + size_of_val(&self.links[..]) as u64;
        let (states, bytes) = (self.graph.nodes.len(), held + self.waiting.bytes() + space_bytes);
        self.watch.report(self.waiting.least(), states as u64, bytes).map_err(stop)
    }
}
