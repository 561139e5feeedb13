//! All the best solutions of a level, as the moves that lie on any of them.
//!
//! A path is among the cheapest just if each of its moves is a cheapest way to where it leads. So
//! each objective in turn keeps those of the moves that are left, and the result is exact.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use foldhash::{HashMap, HashSet};

use super::mismatch;
use super::walk::Map;
use crate::explore::graph::Id;
use crate::interpret::{Abort, Findings};
use crate::position::Error;
use crate::search::Claim;

/// Where every winning move leads.
const WIN: Id = Id::MAX;
/// About what a move takes, with the tables that are made of it.
const BYTES_PER_STEP: u64 = 160;

pub struct Best<'a> {
    /// By where they start, and then by their places.
    steps: Vec<Step>,
    _memory: Claim<'a>,
}

struct Step {
    from: Id,
    to: Id,
    /// Its place among the moves on offer.
    place: usize,
    /// What it adds to each objective but the first.
    amounts: Vec<u64>,
}

impl<'a> Best<'a> {
    /// `cost` is the least cost, which the search has found.
    pub fn of(map: &Map<'a>, cost: u64) -> Result<Self, Error> {
        if map.graph.least_cost() != Some(cost) {
            return Err(mismatch());
        }
        let is_best = map.graph.on_best_paths();
        let (mut steps, mut claim) = (Vec::new(), Claim::empty(map.inquiry.watch));
        map.walk(|turn| {
            if !turn
                .to
                .map_or(turn.total == cost, |to| is_best[to as usize] && turn.total == map.cost(to))
            {
                return Ok(false);
            }
            let amounts = map.inquiry.amounts(turn.before, turn.choice)?;
            steps.push(Step {
                from: turn.from,
                to: turn.to.unwrap_or(WIN),
                place: turn.place,
                amounts,
            });
            claim.resize(steps.len() as u64 * BYTES_PER_STEP).map(|()| true).map_err(Abort::Stop)
        })?;
        steps.sort_by_key(|step| step.from);
        let mut best = Self { steps, _memory: claim };
        for objective in 0..map.inquiry.stages.len() {
            map.inquiry.watch.check().map_err(Error::stop)?;
            best.keep_cheapest(objective);
            best.keep_winning();
        }
        Ok(best)
    }

    /// Notes each position but the start.
    pub fn note_positions(&self, map: &Map, findings: &mut [&mut Findings]) -> Result<(), Error> {
        map.walk(|turn| {
            let is_best =
                self.from(turn.from).binary_search_by_key(&turn.place, |step| step.place).is_ok();
            if is_best && turn.is_new {
                findings.iter_mut().try_for_each(|each| each.note(turn.after, turn.total))?;
            }
            Ok(is_best)
        })
    }

    /// The first of the solutions with the fewest moves, as the place of each among those on offer.
    pub fn first(&self) -> Vec<usize> {
        let (mut arrivals, mut queue) = (HashMap::<Id, &Step>::default(), VecDeque::from([0]));
        while let Some(id) = queue.pop_front() {
            for step in self.from(id).iter().filter(|step| step.to != 0) {
                arrivals.entry(step.to).or_insert_with(|| {
                    queue.push_back(step.to);
                    step
                });
            }
        }
        let backwards = std::iter::successors(arrivals.get(&WIN), |step| arrivals.get(&step.from));
        let mut places: Vec<_> = backwards.map(|step| step.place).collect();
        places.reverse();
        places
    }

    fn from(&self, id: Id) -> &[Step] {
        let later = &self.steps[self.steps.partition_point(|step| step.from < id)..];
        &later[..later.partition_point(|step| step.from == id)]
    }

    /// Keeps the moves that are a cheapest way to where they lead.
    fn keep_cheapest(&mut self, objective: usize) {
        let amount = |step: &Step| u128::from(step.amounts[objective]);
        let (mut least, mut waiting) = (HashMap::default(), BinaryHeap::from([Reverse((0, 0))]));
        while let Some(Reverse((total, id))) = waiting.pop() {
            least.entry(id).or_insert_with(|| {
                waiting.extend(
                    self.from(id).iter().map(|step| Reverse((total + amount(step), step.to))),
                );
                total
            });
        }
        self.steps.retain(|step| least[&step.from] + amount(step) == least[&step.to]);
    }

    /// Keeps the moves from which the rest still lead to a win.
    fn keep_winning(&mut self) {
        let mut backwards: Vec<_> = self.steps.iter().map(|step| (step.to, step.from)).collect();
        backwards.sort_unstable();
        let (mut winning, mut pending) = (HashSet::from_iter([WIN]), vec![WIN]);
        while let Some(id) = pending.pop() {
            let later = &backwards[backwards.partition_point(|&(to, _)| to < id)..];
            let sources = later.iter().take_while(|&&(to, _)| to == id).map(|&(_, from)| from);
            pending.extend(sources.filter(|&from| winning.insert(from)));
        }
        self.steps.retain(|step| winning.contains(&step.to));
    }
}
