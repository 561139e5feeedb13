//! Why a spec is as fast as it is: where the work of its turns goes, and how its states are packed.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use super::Solver;
use crate::interpret::{Abort, Ending, Machine, World};
use crate::level::Level;
use crate::position::{Error, Position};
use crate::search::{Crew, Watch};

/// The sample ends after so many positions, or so much work.
const MAX_POSITIONS: u64 = 2000;
const MAX_WORK: u64 = 5_000_000;
/// How many moves a walk makes before it goes back to the start.
const LONGEST_WALK: u64 = 100;

/// What [`Solver::profile`] finds.
#[derive(Default)]
pub struct Profile {
    /// How many positions had all their moves tried.
    pub positions: u64,
    /// The most work first.
    pub lines: Vec<Line>,
    /// Each part of a state, in the spec's words, with its bits.
    pub bits: Vec<(String, usize)>,
    /// The fast paths that do not apply, each with the reason.
    pub notes: Vec<String>,
}

pub struct Line {
    /// The file and the line's number.
    pub place: String,
    pub text: String,
    /// The statements, operations and members of lists that the interpreter went through.
    pub work: u64,
}

impl Solver {
    /// Has the interpreter walk about in a level, and asks how machine code would pack it.
    #[doc(hidden)]
    pub fn profile(&self, level: &Level) -> Result<Profile, Error> {
        let (puzzle, crew) = (&self.engine.puzzle, Crew::new(1));
        let watch = &Watch::new(self.engine.options.limits, &crew, None);
        let start = Position::set_up(puzzle, level, Some(watch))?;
        let (mut profile, mut tally) = (Profile::default(), BTreeMap::new());
        let mut world = start.world().clone();
        while profile.positions < MAX_POSITIONS && tally.values().sum::<u64>() < MAX_WORK {
            profile.positions += 1;
            let mut machine = Machine::new(start.game(), &world, Some(watch));
            machine.tally = Some(&mut tally);
            world = match any_successor(machine, profile.positions) {
                Err(Abort::Stop(_)) => break,
                Ok(Some(next)) if profile.positions % LONGEST_WALK != 0 => next,
                _ => start.world().clone(),
            };
        }

        let (source, mut lines) = (puzzle.source(), BTreeMap::<usize, u64>::new());
        for (offset, work) in tally {
            *lines
                .entry(source.text[..offset].rfind('\n').map_or(0, |end| end + 1))
                .or_default() += work;
        }
        let line = |(offset, work): (usize, u64)| {
            let text = source.text[offset..].lines().next().unwrap_or_default().trim().to_owned();
            Line { place: source.line_name(offset), text, work }
        };
        profile.lines = lines.into_iter().map(line).collect();
        profile.lines.sort_by_key(|line| std::cmp::Reverse(line.work));
        #[cfg(feature = "native")]
        {
            let optimisations = self.engine.options.optimisations;
            (profile.bits, profile.notes) =
                crate::native::explain(source, start.game(), start.world(), optimisations, watch);
        }
        Ok(profile)
    }
}

/// Plays every move, and picks one that keeps the game going, by a hash of `seed`.
fn any_successor(mut machine: Machine, seed: u64) -> Result<Option<World>, Abort> {
    let (mut next, mut count, mut hash) = (None, 0, seed);
    machine.each_choice::<()>(&mut |machine, choice| {
        if let Ending::Legal { wins: false, .. } = machine.play(choice, false)? {
            (count, hash) = (count + 1, (hash + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 8);
            if (hash >> 24) % count == 0 {
                next = Some(machine.tidy_world());
            }
        }
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(next)
}
