//! A level as a state space, run by the interpreter.

use std::ops::ControlFlow;

use crate::interpret::{Abort, Ending, Game, Machine, World};
use crate::layout::Plain;
use crate::search::{Halt, Space, Successors, Watch};

const STATES_PER_CHECK: u32 = 4;

#[derive(Clone)]
pub struct Interpreted<'a> {
    game: Game<'a>,
    start: &'a World,
    pub(super) plain: Plain<'a>,
    ignore_wins: bool,
    watch: &'a Watch<'a>,
    /// The state that is being expanded.
    world: World,
    expanded: u32,
}

impl<'a> Interpreted<'a> {
    pub fn new(game: Game<'a>, start: &'a World, ignore_wins: bool, watch: &'a Watch<'a>) -> Self {
        Self {
            game,
            start,
            plain: Plain::new(game, start),
            ignore_wins,
            watch,
            world: start.clone(),
            expanded: 0,
        }
    }

    pub fn unpack(&self, state: &[u64]) -> Option<World> {
        let mut world = self.start.clone();
        self.plain.unpack(state, &mut world);
        Some(world)
    }

    pub fn holds(&self, state: &[u64], world: &World) -> bool {
        self.plain.pack(world) == state
    }
}

impl Space for Interpreted<'_> {
    /// The solver finds a fault again when it replays the path that leads to it.
    type Fault = ();

    fn start(&self) -> Vec<u64> {
        self.plain.pack(self.start)
    }

    fn expand(&mut self, state: &[u64], out: &mut Successors) -> Result<(), Halt<()>> {
        self.expanded = self.expanded.wrapping_add(1);
        if self.expanded.is_multiple_of(STATES_PER_CHECK) {
            self.watch.check().map_err(Halt::Stop)?;
        }
        let _copy = self.watch.claim(self.plain.working_bytes(self.start)).map_err(Halt::Stop)?;
        self.plain.unpack(state, &mut self.world);
        let mut machine = Machine::new(self.game, &self.world, Some(self.watch));
        let result = machine.each_choice(&mut |machine, choice| {
            if let Ending::Legal { cost, wins } = machine.play(choice, self.ignore_wins)? {
                let next = self.plain.pack(&machine.tidy_world());
                if wins { out.push_win(&next, cost) } else { out.push(&next, cost) }
            }
            Ok(if out.is_closed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        });
        match result {
            Ok(_) => Ok(()),
            Err(Abort::Stop(reason)) => Err(Halt::Stop(reason)),
            Err(_) => Err(Halt::Fault(())),
        }
    }

    fn has_costs(&self) -> bool {
        self.game.rules.has_costs
    }

    fn fork(&self) -> Option<Self> {
        Some(self.clone())
    }
}
