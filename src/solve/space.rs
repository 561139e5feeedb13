//! A level as a state space, on either back end.

use super::interpreted::Interpreted;
use crate::guide::{Model, Reader};
use crate::interpret::World;
use crate::search::{Buffers, Halt, Outcome, Reason, Space, Successors, Task};

/// Whether it lists every move with its cost, wins too, follows from the [`Successors`] that it is
/// given, which must be configured as its [`Purpose`](super::Purpose) says.
pub enum LevelSpace<'a> {
    Interpreted(Interpreted<'a>),
    #[cfg(feature = "native")]
    Compiled(crate::native::Compiled<'a>),
}

macro_rules! either {
    ($value:expr, $space:ident => $work:expr) => {
        match $value {
            LevelSpace::Interpreted($space) => $work,
            #[cfg(feature = "native")]
            LevelSpace::Compiled($space) => $work,
        }
    };
}

impl<'a> LevelSpace<'a> {
    /// Whether `world`, reached by as many moves as `state` was, is the position that it packs.
    pub fn holds(&self, state: &[u64], world: &World) -> bool {
        either!(self, space => space.holds(state, world))
    }

    /// Says that the interpreter cannot confirm what a search of this space found, and gives the
    /// reason to end that search with.
    pub fn report_mismatch(&self) -> Reason {
        match self {
            Self::Interpreted(_) => unreachable!("the interpreter agrees with itself"),
            #[cfg(feature = "native")]
            Self::Compiled(space) => space.report_mismatch(),
        }
    }

    /// The position that a state packs, unless that takes a frame of the clock that is not known yet.
    pub fn unpack(&self, state: &[u64]) -> Option<World> {
        either!(self, space => space.unpack(state))
    }

    pub fn reader<'m>(&self, model: &'m Model<'m>) -> Option<Reader<'m>>
    where
        'a: 'm,
    {
        match self {
            Self::Interpreted(space) => Some(Reader::of_plain(model, space.plain.clone())),
            #[cfg(feature = "native")]
            Self::Compiled(space) => Reader::of_compact(model, space.layout),
        }
    }

    /// Searches a whole layer at a time, if it can and may.
    #[cfg_attr(not(feature = "native"), expect(unused_variables))]
    pub fn sweep(&mut self, task: &Task) -> Option<Outcome> {
        match self {
            Self::Interpreted(_) => None,
            #[cfg(feature = "native")]
            Self::Compiled(space) => space.sweep(task),
        }
    }

    /// Searches in a single array, if the level turns out to have few states.
    #[cfg_attr(not(feature = "native"), expect(unused_variables))]
    pub fn search_few(&mut self, task: &Task, buffers: &mut Buffers) -> Option<Outcome> {
        match self {
            Self::Interpreted(_) => None,
            #[cfg(feature = "native")]
            Self::Compiled(space) => space.search_few(task, &mut buffers.few),
        }
    }
}

impl Space for LevelSpace<'_> {
    type Fault = ();

    fn start(&self) -> Vec<u64> {
        either!(self, space => space.start())
    }

    fn expand(&mut self, state: &[u64], out: &mut Successors) -> Result<(), Halt<()>> {
        either!(self, space => space.expand(state, out))
    }

    #[inline(always)]
    fn expand_all(&mut self, states: &[u64], out: &mut Successors) -> (usize, Option<Halt<()>>) {
        either!(self, space => space.expand_all(states, out))
    }

    fn expand_each(&mut self, states: &[u64], out: &mut Successors) -> (usize, Option<Halt<()>>) {
        either!(self, space => space.expand_each(states, out))
    }

    fn has_costs(&self) -> bool {
        either!(self, space => space.has_costs())
    }

    fn fork(&self) -> Option<Self> {
        match self {
            Self::Interpreted(space) => space.fork().map(Self::Interpreted),
            #[cfg(feature = "native")]
            Self::Compiled(space) => space.fork().map(Self::Compiled),
        }
    }

    fn bytes(&self) -> u64 {
        either!(self, space => space.bytes())
    }
}
