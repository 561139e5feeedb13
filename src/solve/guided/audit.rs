//! Checks a guide on a sample of the moves of a search.
//!
//! A bound is sound if no move lowers it by more than the move costs, and a win leaves it at zero.
//! The sample takes in states that the bound drops, since that is where a mistake would do harm.

use super::Cut;
use super::pilot::Pilot;
use crate::search::{Bound, NEVER, Successors};
use crate::solve::LevelSpace;

/// How many moves of one state are checked, and how many of those are followed one move further.
const MOVES: usize = 16;
const FOLLOWED: usize = 2;

impl Pilot<'_> {
    pub fn audit(&self, states: &[Vec<u64>], space: &mut LevelSpace) -> Result<(), Cut> {
        let mut successors = Successors::for_space(space, &self.task);
        for state in states {
            let mut children = self.check(state, space, &mut successors)?;
            children.sort_by_key(|&(bound, _)| std::cmp::Reverse(bound));
            for (_, child) in children.iter().take(FOLLOWED) {
                self.check(child, space, &mut successors)?;
            }
        }
        Ok(())
    }

    /// Checks how a state is read, and its moves. Gives the states that they lead to, with their bounds.
    fn check(
        &self,
        state: &[u64],
        space: &mut LevelSpace,
        successors: &mut Successors,
    ) -> Result<Vec<(u64, Vec<u64>)>, Cut> {
        self.task.watch.check()?;
        // Whatever halts this halts the search too, if it comes here.
        successors.fill(space, state);
        let (guide, from, mut quick) =
            (&self.lookup.guide, self.reader.arrangement(state), Vec::new());
        self.lookup.fill(state, state.len(), NEVER, &mut quick);
        let mut holds =
            space.unpack(state).is_none_or(|world| self.model.arrangement(&world) == from)
                && guide.bound(&from).unwrap_or(NEVER.into()) == u64::from(quick[0]);
        let mut children = Vec::new();
        for (place, next) in successors.iter().enumerate() {
            if next.wins {
                holds &= guide.allows(&from, next.cost, None);
            } else if place % successors.len.div_ceil(MOVES) == 0 {
                let to = self.reader.arrangement(next.state);
                holds &= guide.allows(&from, next.cost, Some(&to));
                children.push((guide.bound(&to).unwrap_or(u64::MAX), next.state.to_vec()));
            }
        }
        if holds { Ok(children) } else { Err(Cut::Unsound) }
    }
}
