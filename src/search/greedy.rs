//! Greedy best-first search, for some win and not the cheapest.
//!
//! It mostly takes the state that seems nearest to a win. An estimate can be wrong about a whole
//! region, so every other time it takes one from a class of states, by estimate and depth, that is
//! drawn at random (Xie, Müller, Holte and Imai, 2014).

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;

use super::least_cost::TOO_COSTLY;
use super::stepwise::{Ending, spread};
use super::{Faulted, Halt, Outcome, Reason, Solution, Space, StateMap, Successors, Task, Verdict};

const STATES_PER_REPORT: usize = 256;
/// About what a state takes beside its place in the map.
const BYTES_PER_STATE: u64 = 64;

/// Adds an estimate for each of some states that lie end to end, or none for a dead end.
pub type Estimate<'a> = &'a dyn Fn(&[u64], &mut Vec<Option<u64>>);

/// A solution, with the states on its path.
type Found = Solution<Vec<Vec<u64>>>;

pub struct Greedy<'a> {
    task: Task<'a>,
    states: StateMap,
    nodes: Vec<Node>,
    /// Both hold each state that waits, and may still hold it once it is expanded.
    by_estimate: BTreeMap<u64, VecDeque<usize>>,
    classes: Vec<((u64, u64), Vec<usize>)>,
    class_places: HashMap<(u64, u64), usize>,
    /// The states from this one on are in neither yet.
    estimated: usize,
    dice: u64,
    successors: Successors,
    /// Whether a limit on the cost or the moves has cut off a path, which a better one might not be.
    pub was_cut: bool,
}

struct Node {
    parent: usize,
    cost: u64,
    moves: u32,
    is_expanded: bool,
}

impl<'a> Greedy<'a> {
    pub fn new(task: Task<'a>, space: &impl Space) -> Result<Self, Reason> {
        let start = space.start();
        let mut states = StateMap::new(start.len())?;
        states.insert(&start, task.watch)?;
        Ok(Self {
            task,
            states,
            nodes: vec![Node { parent: 0, cost: 0, moves: 0, is_expanded: false }],
            by_estimate: BTreeMap::new(),
            classes: Vec::new(),
            class_places: HashMap::default(),
            estimated: 0,
            dice: 0,
            successors: Successors::for_space(space, &task),
            was_cut: false,
        })
    }

    pub fn states(&self) -> u64 {
        self.nodes.len() as u64
    }

    /// Up to `most` of the states, evenly spread.
    pub fn sample(&self, most: usize) -> Vec<Vec<u64>> {
        spread(self.nodes.len(), most).map(|node| self.states.state(node).to_vec()).collect()
    }

    /// Has every state that waits estimated anew.
    pub fn forget_estimates(&mut self) {
        (self.by_estimate, self.classes, self.class_places, self.estimated) = Default::default();
    }

    /// Goes on to the end, or until it has visited `until` states.
    pub fn advance<S: Space>(
        &mut self,
        space: &mut S,
        estimate: Estimate,
        until: u64,
    ) -> Option<Ending<S::Fault>> {
        let verdict = match self.run(space, estimate, until) {
            Ok(verdict) => verdict?,
            Err((_, Halt::Stop(reason))) => Verdict::Undecided { reason, at_least: 0 },
            Err((node, Halt::Fault(fault))) => {
                return Some(Err(Faulted { fault, path: self.path_to(node) }));
            }
        };
        Some(Ok(Outcome {
            verdict,
            states: self.states().min(self.task.max_states()),
            bytes: self.bytes(),
        }))
    }

    #[expect(clippy::type_complexity, reason = "it is used once")]
    fn run<S: Space>(
        &mut self,
        space: &mut S,
        estimate: Estimate,
        until: u64,
    ) -> Result<Option<Verdict<Vec<Vec<u64>>>>, (usize, Halt<S::Fault>)> {
        let stop = |reason| (0, Halt::Stop(reason));
        for turn in 0_usize.. {
            self.file(estimate).map_err(stop)?;
            if self.states() > self.task.max_states() {
                return Err(stop(Reason::States));
            }
            if self.states() >= until {
                break;
            }
            if turn % STATES_PER_REPORT == 0 || self.successors.len > STATES_PER_REPORT {
                self.task
                    .watch
                    .report(0, self.states(), self.bytes() + space.bytes())
                    .map_err(stop)?;
            }
            let drawn = if turn % 2 == 1 { self.draw() } else { None };
            let Some(node) = drawn.or_else(|| self.best()) else {
                return Ok(Some(Verdict::Unsolvable));
            };
            if let Some(solution) = self.expand(space, node).map_err(|halt| (node, halt))? {
                return Ok(Some(Verdict::Solved(solution)));
            }
        }
        Ok(None)
    }

    fn file(&mut self, estimate: Estimate) -> Result<(), Reason> {
        while self.estimated < self.nodes.len() {
            let range = self.estimated..self.nodes.len().min(self.estimated + STATES_PER_REPORT);
            if range.len() == STATES_PER_REPORT {
                self.task.watch.check()?;
            }
            self.estimated = range.end;
            let waiting: Vec<_> = range.filter(|&node| !self.nodes[node].is_expanded).collect();
            let mut estimates = Vec::new();
            estimate(
                &Vec::from_iter(waiting.iter().flat_map(|&node| self.states.state(node)).copied()),
                &mut estimates,
            );
            for (node, estimate) in
                waiting.into_iter().zip(estimates).filter_map(|(node, it)| Some((node, it?)))
            {
                self.by_estimate.entry(estimate).or_default().push_back(node);
                let class = (estimate, self.nodes[node].moves.into());
                let place = *self.class_places.entry(class).or_insert(self.classes.len());
                self.classes.extend((place == self.classes.len()).then_some((class, Vec::new())));
                self.classes[place].1.push(node);
            }
        }
        Ok(())
    }

    fn best(&mut self) -> Option<usize> {
        loop {
            let mut bucket = self.by_estimate.first_entry()?;
            match bucket.get_mut().pop_front() {
                Some(node) if self.nodes[node].is_expanded => {}
                Some(node) => return Some(node),
                None => _ = bucket.remove(),
            }
        }
    }

    fn draw(&mut self) -> Option<usize> {
        while !self.classes.is_empty() {
            let place = self.below(self.classes.len());
            let member = self.below(self.classes[place].1.len());
            let node = self.classes[place].1.swap_remove(member);
            if self.classes[place].1.is_empty() {
                self.class_places.remove(&self.classes.swap_remove(place).0);
                self.class_places.extend(self.classes.get(place).map(|(class, _)| (*class, place)));
            }
            if !self.nodes[node].is_expanded {
                return Some(node);
            }
        }
        None
    }

    /// The same numbers come on every run.
    fn below(&mut self, count: usize) -> usize {
        self.dice = self
            .dice
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        ((u128::from(self.dice) * count as u128) >> 64) as usize
    }

    fn expand<S: Space>(
        &mut self,
        space: &mut S,
        node: usize,
    ) -> Result<Option<Found>, Halt<S::Fault>> {
        self.nodes[node].is_expanded = true;
        let (spent, moves) = (self.nodes[node].cost, self.nodes[node].moves.saturating_add(1));
        let (_, halt) = self.successors.fill(space, self.states.state(node));
        if let Some(stop @ Halt::Stop(_)) = halt {
            return Err(stop);
        }
        // A path of states stands for the cheapest moves between them.
        let mut successors: Vec<_> = self.successors.iter().collect();
        successors.sort_by_key(|next| (!next.wins, next.cost));
        successors.iter().for_each(|next| self.states.prefetch(next.state));
        for next in successors {
            let cost = spent + next.cost;
            if cost >= TOO_COSTLY
                || moves == u32::MAX
                || !self.task.allows_cost(cost)
                || !self.task.allows_moves(moves.into())
            {
                self.was_cut = true;
            } else if next.wins {
                self.task.afford_path(moves.into(), next.state.len()).map_err(Halt::Stop)?;
                let path = self.path_to(node).into_iter().chain([next.state.to_vec()]).collect();
                return Ok(Some(Solution { cost, moves: moves.into(), path }));
            } else if self.states.insert(next.state, self.task.watch).map_err(Halt::Stop)?
                == self.nodes.len()
            {
                self.nodes.push(Node { parent: node, cost, moves, is_expanded: false });
            }
        }
        halt.map_or(Ok(None), Err)
    }

    fn path_to(&self, node: usize) -> Vec<Vec<u64>> {
        let backwards =
            std::iter::successors(Some(node), |&node| (node > 0).then(|| self.nodes[node].parent));
        let mut path: Vec<_> = backwards.map(|node| self.states.state(node).to_vec()).collect();
        path.reverse();
        path
    }

    fn bytes(&self) -> u64 {
        self.states.bytes() + BYTES_PER_STATE * (self.nodes.len() + 2 * self.classes.len()) as u64
    }
}
