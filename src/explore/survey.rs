//! Builds the graph of a space by Dijkstra's search, keeping every move that it meets.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::Explored;
use super::graph::{Graph, Id, Node, Win};
use crate::search::{Faulted, Halt, Reason, Space, Successors, Watch};

/// How many words of states are handled between two reports to the watch.
const WORDS_PER_REPORT: usize = 4096;

/// About what a bucket of waiting states takes beside its entries.
const BYTES_PER_BUCKET: usize = 96;

/// How much of a space to visit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The states that cost no more than the cheapest win.
    ToFirstWin,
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
    let start = space.start();
    let mut survey = Survey::new(&start, has_costs);
    let mut successors = Successors::default();
    successors.configure(start.len(), true, watch.limits.memory);
    let mut unreported = 0;
    while let Some((cost, bucket)) = survey.waiting.pop_first() {
        if extent == Extent::ToFirstWin && survey.least_win.is_some_and(|least| least < cost) {
            break;
        }
        for id in bucket {
            if survey.graph.nodes[id as usize].cost < cost {
                continue;
            }
            let mut going = match successors.fill(space, survey.state(id)).1 {
                Some(Halt::Fault(fault)) => {
                    return Err(Faulted { fault, path: survey.path_to(id) });
                }
                Some(Halt::Stop(reason)) => Err(reason),
                None => survey.record(id, &successors, watch),
            };
            let states = survey.links.len() as u64;
            unreported += (successors.len + 1) * start.len();
            if unreported >= WORDS_PER_REPORT {
                unreported = 0;
                going =
                    going.and_then(|()| watch.report(cost, states, survey.bytes() + space.bytes()));
            }
            if let Err(reason) = going {
                return Ok(Explored::Undecided { reason, states });
            }
        }
    }
    Ok(Explored::Done(survey.graph))
}

/// How a state was first reached at its least cost.
#[derive(Clone, Copy)]
struct Link {
    parent: Id,
    moves: u32,
}

struct Survey {
    /// The words in a state.
    width: usize,
    has_costs: bool,
    graph: Graph,
    /// The states, end to end.
    words: Vec<u64>,
    ids: HashTable<Id>,
    links: Vec<Link>,
    /// States to expand, by cost. One that has since become cheaper is also in an earlier bucket.
    waiting: BTreeMap<u64, Vec<Id>>,
    least_win: Option<u64>,
}

impl Survey {
    fn new(start: &[u64], has_costs: bool) -> Self {
        let mut survey = Self {
            width: start.len(),
            has_costs,
            graph: Graph::default(),
            words: Vec::new(),
            ids: HashTable::new(),
            links: Vec::new(),
            waiting: BTreeMap::new(),
            least_win: None,
        };
        survey.reach(start, 0, Link { parent: 0, moves: 0 });
        survey
    }

    /// Adds the moves out of one state.
    fn record(&mut self, from: Id, successors: &Successors, watch: &Watch) -> Result<(), Reason> {
        let link = Link { parent: from, moves: self.links[from as usize].moves + 1 };
        let (first, known) = (self.graph.targets.len(), self.links.len());
        self.reserve(successors.len).ok_or(Reason::Memory)?;
        let cost = self.graph.nodes[from as usize].cost;
        for (count, next) in (1_usize..).zip(successors.iter()) {
            if count.is_multiple_of(WORDS_PER_REPORT) {
                watch.report(cost, self.links.len() as u64, self.bytes() + successors.bytes())?;
            }
            let total = cost + next.cost;
            if i64::try_from(total).is_err() {
                return Err(Reason::Cost);
            }
            if next.wins {
                self.graph.wins.push(Win { from, total });
                self.least_win = Some(self.least_win.map_or(total, |least| least.min(total)));
            } else {
                let to = self.reach(next.state, total, link);
                self.graph.targets.push(to);
                self.graph.costs.extend(self.has_costs.then_some(next.cost));
            }
        }
        self.graph.nodes[from as usize].moves = first as u32..self.graph.targets.len() as u32;
        let exceeds = |limit: Option<u64>, count: u64| limit.is_some_and(|most| count > most);
        if exceeds(watch.limits.states, self.links.len() as u64) {
            Err(Reason::States)
        } else if self.links.len() > known && exceeds(watch.limits.moves, link.moves.into()) {
            Err(Reason::Moves)
        } else {
            Ok(())
        }
    }

    /// Makes room for some moves and as many states, if the system and [`Id`] have it.
    fn reserve(&mut self, more: usize) -> Option<()> {
        Id::try_from(self.graph.targets.len().max(self.links.len()) + more).ok()?;
        self.ids.try_reserve(more, |&id| hash(state(&self.words, self.width, id))).ok()?;
        self.words.try_reserve(more * self.width).ok()?;
        self.links.try_reserve(more).ok()?;
        self.graph.nodes.try_reserve(more).ok()?;
        self.graph.targets.try_reserve(more).ok()?;
        self.graph.costs.try_reserve(if self.has_costs { more } else { 0 }).ok()
    }

    /// Numbers a state, and queues it if it is new or now cheaper.
    fn reach(&mut self, state: &[u64], cost: u64, link: Link) -> Id {
        let stored = |&id: &Id| self::state(&self.words, self.width, id);
        let entry = self.ids.entry(hash(state), |id| stored(id) == state, |id| hash(stored(id)));
        let id = *entry.or_insert(self.links.len() as Id).get();
        match self.graph.nodes.get_mut(id as usize) {
            Some(node) if node.cost <= cost => return id,
            Some(node) => (node.cost, self.links[id as usize]) = (cost, link),
            None => {
                self.words.extend(state);
                self.links.push(link);
                self.graph.nodes.push(Node { cost, moves: 0..0 });
            }
        }
        self.waiting.entry(cost).or_default().push(id);
        id
    }

    fn state(&self, id: Id) -> &[u64] {
        state(&self.words, self.width, id)
    }

    fn path_to(&self, id: Id) -> Vec<Vec<u64>> {
        let ids =
            std::iter::successors(Some(id), |&id| (id > 0).then(|| self.links[id as usize].parent));
        let mut path: Vec<_> = ids.map(|id| self.state(id).to_vec()).collect();
        path.reverse();
        path
    }

    /// The table counts three times, for the moment at which it doubles.
    fn bytes(&self) -> u64 {
        let own = size_of_val(&self.words[..])
            + size_of_val(&self.links[..])
            + BYTES_PER_BUCKET * self.waiting.len()
            + 3 * self.ids.allocation_size();
        own as u64 + self.graph.bytes()
    }
}

fn state(words: &[u64], width: usize, id: Id) -> &[u64] {
    &words[id as usize * width..][..width]
}

fn hash(state: &[u64]) -> u64 {
    FixedState::default().hash_one(state)
}
