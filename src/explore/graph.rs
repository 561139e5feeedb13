//! The states of a level and the moves between them, once the states' words are no longer needed.

use std::collections::BTreeMap;
use std::ops::Range;

/// How often the states are gone through in their order, before the edges are turned round.
const SWEEPS: usize = 4;

/// A state's number. The start is 0.
pub type Id = u32;

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// Where each move that neither wins nor loses leads, grouped by the state that it leaves.
    pub targets: Vec<Id>,
    /// One for each target, or none at all if every move costs 1.
    pub costs: Vec<u64>,
    pub wins: Vec<Win>,
}

pub struct Node {
    /// The least cost from the start.
    pub cost: u64,
    /// Its moves, as places in [`Graph::targets`].
    pub moves: Range<u32>,
}

/// A move that wins.
pub struct Win {
    pub from: Id,
    /// The least cost of a solution that ends with it.
    pub total: u64,
}

/// A move that neither wins nor loses.
#[derive(Clone, Copy)]
pub struct Edge {
    pub from: Id,
    pub to: Id,
    pub cost: u64,
}

impl Graph {
    pub fn edges(&self, from: Id) -> impl Iterator<Item = Edge> {
        self.nodes[from as usize].moves.clone().map(move |at| Edge {
            from,
            to: self.targets[at as usize],
            cost: self.costs.get(at as usize).copied().unwrap_or(1),
        })
    }

    /// Makes room for some moves and as many states, if the system and [`Id`] have it.
    pub fn reserve(&mut self, more: usize, has_costs: bool) -> Option<()> {
        Id::try_from(self.targets.len().max(self.nodes.len()) + more).ok()?;
        self.nodes.try_reserve(more).ok()?;
        self.targets.try_reserve(more).ok()?;
        self.costs.try_reserve(if has_costs { more } else { 0 }).ok()
    }

    pub fn least_cost(&self) -> Option<u64> {
        self.wins.iter().map(|win| win.total).min()
    }

    /// How many states lie at each cost.
    pub fn into_histogram(self) -> BTreeMap<u64, u64> {
        let mut histogram = BTreeMap::new();
        for run in self.nodes.chunk_by(|a, b| a.cost == b.cost) {
            *histogram.entry(run[0].cost).or_default() += run.len() as u64;
        }
        histogram
    }

    /// Whether an edge ends a cheapest way to its target.
    pub fn is_tight(&self, edge: Edge) -> bool {
        self.nodes[edge.from as usize].cost + edge.cost == self.nodes[edge.to as usize].cost
    }

    /// For each state, whether a win can be reached from it.
    pub fn winnable(&self) -> Vec<bool> {
        self.reaching(self.wins.iter(), u64::MAX, |_| true)
    }

    /// For each state, whether a cheapest solution passes through it.
    pub fn on_best_paths(&self) -> Vec<bool> {
        let least = self.least_cost().unwrap_or(0);
        let wins = self.wins.iter().filter(|win| win.total == least);
        self.reaching(wins, least, |edge| self.is_tight(edge))
    }

    /// For each state that costs up to `most`, whether edges that are `allowed` lead to one of `wins`.
    fn reaching<'w>(
        &self,
        wins: impl Iterator<Item = &'w Win>,
        most: u64,
        allowed: impl Fn(Edge) -> bool,
    ) -> Vec<bool> {
        let mut reaches = vec![false; self.nodes.len()];
        wins.for_each(|win| reaches[win.from as usize] = true);
        let is_open = |&id: &Id| !reaches[id as usize] && self.nodes[id as usize].cost <= most;
        let mut open: Vec<_> = (0..self.nodes.len() as Id).filter(is_open).collect();
        // Nearly all paths lead away from the start, or back to it and then away.
        for _ in 0..SWEEPS {
            let before = open.len();
            open.reverse();
            open.retain(|&id| {
                let found = self.edges(id).any(|edge| reaches[edge.to as usize] && allowed(edge));
                reaches[id as usize] = found;
                !found
            });
            if open.len() == before || open.is_empty() {
                return reaches;
            }
        }

        let edges = || open.iter().flat_map(|&from| self.edges(from)).filter(|&edge| allowed(edge));
        // A counting sort by target: each bound runs down from the end of its group to the start.
        let mut bounds = vec![0_u32; self.nodes.len() + 1];
        edges().for_each(|edge| bounds[edge.to as usize] += 1);
        (1..bounds.len()).for_each(|at| bounds[at] += bounds[at - 1]);
        let mut sources = vec![0; bounds[self.nodes.len()] as usize];
        for edge in edges() {
            bounds[edge.to as usize] -= 1;
            sources[bounds[edge.to as usize] as usize] = edge.from;
        }

        let mut pending: Vec<_> = (0..).zip(&reaches).filter(|it| *it.1).map(|it| it.0).collect();
        let mut is_new = |id: &Id| !std::mem::replace(&mut reaches[*id as usize], true);
        while let Some(id) = pending.pop() {
            let group = bounds[id as usize] as usize..bounds[id as usize + 1] as usize;
            pending.extend(sources[group].iter().copied().filter(&mut is_new));
        }
        reaches
    }

    /// The memory that it holds, and that working on it will take.
    pub fn bytes(&self) -> u64 {
        let nodes = self.nodes.len() as u64 * (size_of::<Node>() + 3 * size_of::<Id>()) as u64;
        let edges = 2 * size_of_val(&self.targets[..]) as u64 + size_of_val(&self.costs[..]) as u64;
        nodes + edges + size_of_val(&self.wins[..]) as u64
    }
}
