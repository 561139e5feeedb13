//! Builds the graph of a space, by noting every move that the least-cost search meets.

use super::Explored;
use super::graph::{Graph, Id, Node, Win};
use crate::search::{
    Buffers, Faulted, Halt, Reason, Space, StateMap, Successors, Verdict, Watch, exhaust,
};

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
    buffers: &mut Buffers,
) -> Result<Explored<Graph>, Faulted<S::Fault>> {
    let mut survey = match Survey::new(space, has_costs, extent, watch) {
        Ok(survey) => survey,
        Err(reason) => return Ok(Explored::Undecided { reason, states: 0 }),
    };
    match exhaust(&mut survey, watch, buffers).map(|outcome| outcome.verdict) {
        Ok(Verdict::Undecided { reason, .. }) => {
            Ok(Explored::Undecided { reason, states: survey.graph.nodes.len() as u64 })
        }
        Ok(_) => Ok(Explored::Done(survey.graph)),
        Err(Faulted { fault, path }) => {
            let path = path.iter().map(|id| survey.ids.state(id[0] as usize).to_vec()).collect();
            Err(Faulted { fault, path })
        }
    }
}

/// A space as the search sees it: each state is its [`Id`], no move wins, and a move is left out
/// unless it is the cheapest way so far to its state.
struct Survey<'a, S> {
    space: &'a mut S,
    has_costs: bool,
    extent: Extent,
    watch: &'a Watch<'a>,
    successors: Successors,
    ids: StateMap,
    graph: Graph,
    /// For each state, the number of moves by which it was first reached at its least cost.
    depths: Vec<u32>,
    /// A state that costs more is not expanded.
    ceiling: u64,
}

impl<S: Space> Space for Survey<'_, S> {
    type Fault = S::Fault;

    fn start(&self) -> Vec<u64> {
        vec![0]
    }

    fn expand(&mut self, id: &[u64], out: &mut Successors) -> Result<(), Halt<S::Fault>> {
        let from = id[0] as usize;
        if self.graph.nodes[from].cost > self.ceiling {
            return Ok(());
        }
        let (_, halt) = self.successors.fill(self.space, self.ids.state(from));
        out.hidden_work = (self.successors.len + 1) * self.successors.words;
        halt.map_or_else(|| self.record(from, out).map_err(Halt::Stop), Err)
    }

    fn bytes(&self) -> u64 {
        let held = self.ids.bytes() + self.graph.bytes() + size_of_val(&self.depths[..]) as u64;
        held + self.successors.bytes() + self.space.bytes()
    }
}

impl<'a, S: Space> Survey<'a, S> {
    fn new(
        space: &'a mut S,
        has_costs: bool,
        extent: Extent,
        watch: &'a Watch,
    ) -> Result<Self, Reason> {
        let start = space.start();
        let mut successors = Successors::default();
        successors.configure(start.len(), true, watch.limits.memory);
        let mut ids = StateMap::new(start.len())?;
        ids.insert(&start, watch)?;
        let graph = Graph { nodes: vec![Node { cost: 0, moves: 0..0 }], ..Graph::default() };
        let depths = vec![0];
        Ok(Self {
            space,
            has_costs,
            extent,
            watch,
            successors,
            ids,
            graph,
            depths,
            ceiling: if let Extent::Within(most) = extent { most } else { u64::MAX },
        })
    }

    /// Adds the moves out of one state.
    fn record(&mut self, from: usize, out: &mut Successors) -> Result<(), Reason> {
        let Self { graph, depths, successors, watch, .. } = self;
        let (first, known) = (graph.targets.len(), graph.nodes.len());
        let (cost, depth) = (graph.nodes[from].cost, depths[from] + 1);
        let has_costs = self.has_costs;
        let _room = watch.claim(successors.bytes() + successors.len as u64 * BYTES_PER_MOVE)?;
        graph.reserve(successors.len, has_costs).ok_or(Reason::Memory)?;
        successors.iter().for_each(|next| self.ids.prefetch(next.state));
        for next in successors.iter() {
            let total = cost + next.cost;
            i64::try_from(total).map_err(|_| Reason::Cost)?;
            if next.wins {
                graph.wins.push(Win { from: from as Id, total });
                if self.extent == Extent::ToFirstWin {
                    self.ceiling = self.ceiling.min(total);
                }
                continue;
            }
            let to = self.ids.insert(next.state, watch)?;
            if to == graph.nodes.len() {
                graph.nodes.push(Node { cost: u64::MAX, moves: 0..0 });
                depths.push(depth);
            }
            if total < graph.nodes[to].cost {
                (graph.nodes[to].cost, depths[to]) = (total, depth);
                out.push(&[to as u64], next.cost);
            }
            graph.targets.push(to as Id);
            graph.costs.extend(has_costs.then_some(next.cost));
        }
        graph.nodes[from].moves = first as u32..graph.targets.len() as u32;
        let exceeds = |limit: Option<u64>, count: u64| limit.is_some_and(|most| count > most);
        if exceeds(watch.limits.states, graph.nodes.len() as u64) {
            Err(Reason::States)
        } else if graph.nodes.len() > known && exceeds(watch.limits.moves, depth.into()) {
            Err(Reason::Moves)
        } else {
            Ok(())
        }
    }
}
