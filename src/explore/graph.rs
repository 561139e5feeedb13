//! The states of a level and the moves between them, once the states' words are no longer needed.

use std::collections::BTreeMap;
use std::ops::Range;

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
        self.nodes.iter().for_each(|node| *histogram.entry(node.cost).or_default() += 1);
        histogram
    }

    /// For each state, whether one of `goals` can be reached from it by edges that are `allowed`.
    pub fn reaching(
        &self,
        goals: impl Iterator<Item = Id>,
        allowed: impl Fn(Edge) -> bool,
    ) -> Vec<bool> {
        let edges = || {
            (0..self.nodes.len() as Id)
                .flat_map(|from| self.edges(from))
                .filter(|&edge| allowed(edge))
        };
        // A counting sort by target: each bound runs down from the end of its group to the start.
        let mut bounds = vec![0_u32; self.nodes.len() + 1];
        edges().for_each(|edge| bounds[edge.to as usize] += 1);
        (1..bounds.len()).for_each(|at| bounds[at] += bounds[at - 1]);
        let mut sources = vec![0; bounds[self.nodes.len()] as usize];
        for edge in edges() {
            bounds[edge.to as usize] -= 1;
            sources[bounds[edge.to as usize] as usize] = edge.from;
        }

        let mut reaches = vec![false; self.nodes.len()];
        let mut is_new = |id: &Id| !std::mem::replace(&mut reaches[*id as usize], true);
        let mut pending: Vec<_> = goals.filter(&mut is_new).collect();
        while let Some(id) = pending.pop() {
            let group = bounds[id as usize] as usize..bounds[id as usize + 1] as usize;
            pending.extend(sources[group].iter().copied().filter(&mut is_new));
        }
        reaches
    }

    /// The memory that it holds, and that working on it will take.
    pub fn bytes(&self) -> u64 {
        let nodes = self.nodes.len() as u64 * (size_of::<Node>() + 2 * size_of::<Id>()) as u64;
        let edges = 2 * size_of_val(&self.targets[..]) as u64 + size_of_val(&self.costs[..]) as u64;
        nodes + edges + size_of_val(&self.wins[..]) as u64
    }
}
