//! Looks for some solution, by greedy search on the same tables.

use super::pilot::Pilot;
use super::{Cut, Guided};
use crate::guide::Model;
use crate::search::{Buffers, Ending, Greedy, Outcome, Space, Task, Verdict};
use crate::solve::{Engine, LevelSpace, Origin};

/// The first tables get the work of this many states.
const FIRST_STATES: u64 = 1 << 12;
/// A state takes a greedy search this many times the work that it takes any other.
const SLOWNESS: u64 = 12;

impl Engine {
    /// Also gives a cost that no solution is below.
    pub(in crate::solve) fn search_any(
        &self,
        origin: Origin,
        task: Task,
        space: &mut LevelSpace,
        buffers: &mut Buffers,
    ) -> (Guided, u64) {
        let model = Model::new(origin.game, origin.world)
            .map_err(|refusal| refusal.describe(self.puzzle.source()));
        if let Ok(mut pilot) = Pilot::new(self, &model, task, space) {
            let (result, at_least) = (pilot.greedily(space).transpose(), pilot.at_least);
            match result.map(|result| pilot.conclude(result)) {
                Some(Some(guided)) => return (guided, at_least),
                Some(None) => self.distrust_guidance(),
                None => {}
            }
        }
        task.watch.release_states();
        let guided = self.search_guided(origin, task, space, buffers);
        let least = |(outcome, _): &(Outcome, _)| {
            if let Verdict::Solved(it) = &outcome.verdict { it.cost } else { 0 }
        };
        let at_least = guided.as_ref().map_or(0, least);
        (guided, at_least)
    }
}

impl Pilot<'_> {
    /// It gives none if only a search by rising cost can tell whether a limit leaves any solution.
    fn greedily(&mut self, space: &mut LevelSpace) -> Result<Option<Ending<()>>, Cut> {
        let (mut search, words) = (Greedy::new(self.task, space)?, space.start().len());
        (self.is_useful, self.is_in_rounds) = (true, true);
        loop {
            let (guides, paid) = (self.guides, SLOWNESS * search.states().max(FIRST_STATES));
            let reviewed = self.review(paid, |most| search.sample(most), space);
            self.most_states = search.states();
            reviewed?;
            if self.is_hopeless() {
                return Ok(Some(Ok(Outcome { verdict: Verdict::Unsolvable, states: 0, bytes: 0 })));
            }
            if guides != self.guides {
                search.forget_estimates();
            }
            let estimate =
                |states: &[u64], estimates: &mut _| self.lookup.estimate(states, words, estimates);
            match search.advance(space, &estimate, self.next_pause(paid).div_ceil(SLOWNESS)) {
                Some(Ok(Outcome { verdict: Verdict::Unsolvable, .. })) if search.was_cut => {
                    return Ok(None);
                }
                Some(ending) => return Ok(Some(ending)),
                None => {}
            }
        }
    }
}
