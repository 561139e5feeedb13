//! Runs the IR plainly. This is what a spec means: every faster path is tested against it.

mod domain;
mod eval;
mod exec;
mod fault;
mod gather;
mod journal;
mod list;
pub mod look;
mod motion;
mod place;
mod question;
mod setup;
mod stage;
mod terrain;
mod text;
pub mod trace;
mod turn;
mod unoffered;
mod world;

pub use domain::Domain;
pub use fault::{Abort, Fault, MAX_LIST, MAX_LOOKS, MAX_STEPS};
#[cfg(feature = "native")]
pub use fault::{BLOCKS_PER_REACTION, MAX_MOVES, MAX_NESTING};
pub use list::{List, Value, leaps};
pub use question::Findings;
pub use setup::{Opening, case_number, output_line, set_up};
pub use stage::{Prepared, Shape, Stage};
pub use text::{OutputFacts, character, join_path};
pub use turn::{Choice, Ending};
pub use world::{Ground, PieceState, World};

use std::collections::BTreeMap;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::diagnostic::Span;
use crate::ir::{Local, Rules, Scalar};
use crate::search::{Claim, Watch};
use fault::FaultKind;
use journal::Journal;

/// A level that is ready to play: everything about it that no move changes.
#[derive(Clone, Copy)]
pub struct Game<'a> {
    pub rules: &'a Rules,
    pub prepared: &'a Prepared,
    pub stage: &'a Stage,
}

impl Game<'_> {
    /// The memory that a level takes in one position.
    pub fn bytes(&self, world: &World) -> u64 {
        self.stage.bytes() + world.bytes()
    }
}

/// Plays moves from one position.
pub struct Machine<'a> {
    game: Game<'a>,
    before: &'a World,
    /// The position as the move has left it so far.
    now: Journal<'a>,
    /// Whether expressions read `before`, as they do under `was` and in a move's cost.
    in_past: bool,
    locals: SmallVec<[Value; 4]>,
    /// Where the innermost reaction's locals begin.
    frame: usize,
    /// Whether any has been a temporary, which `try` must then restore.
    has_temporaries: bool,
    work: Work,
    /// The memory that it holds, if it is watched.
    claim: Option<Claim<'a>>,
    trace: Option<Box<trace::Trace>>,
    /// If it is there, the work is counted in it, by the start of the text that causes it.
    pub tally: Option<&'a mut BTreeMap<usize, u64>>,
    /// The long lists that were in use when the watch was last asked, or were made since.
    long_lists: Vec<Arc<[Scalar]>>,
}

/// What a turn has used so far, for the limits that keep it from running for ever.
#[derive(Default)]
struct Work {
    steps: u64,
    looks: u64,
    reactions_deep: u64,
    blocks_deep: u64,
    /// The members of the `for` loops that are under way.
    loop_members: usize,
    /// Work of any kind since the watch was last asked.
    unwatched: usize,
    /// How much more of that there may be, where that is limited.
    allowance: Option<u64>,
}

const WORK_PER_CHECK: usize = 1 << 13;
/// A shorter list is not counted towards the memory limit.
const LONG_LIST: usize = 1 << 10;
/// What a smaller board leads to is not worth counting before it is made.
const LARGE_BOARD: usize = 1 << 14;
/// About the stack that each nested block or reaction takes.
const BYTES_PER_LEVEL: u64 = 1 << 10;

impl<'a> Machine<'a> {
    pub fn new(game: Game<'a>, before: &'a World, watch: Option<&'a Watch<'a>>) -> Self {
        let now = Journal::new(game.stage, before);
        Self {
            game,
            before,
            now,
            in_past: false,
            locals: SmallVec::new(),
            frame: 0,
            has_temporaries: false,
            work: Work::default(),
            claim: watch.map(Claim::empty),
            long_lists: Vec::new(),
            trace: None,
            tally: None,
        }
    }

    /// The position that expressions read.
    fn world(&self) -> &World {
        if self.in_past { self.before } else { self.now.world() }
    }

    fn local(&self, local: Local) -> &Value {
        &self.locals[self.frame + local.0]
    }

    pub fn bind(&mut self, local: Local, value: Value) {
        let slot = self.frame + local.0;
        if let Some(bound) = self.locals.get_mut(slot) {
            return *bound = value;
        }
        while self.locals.len() < slot {
            self.locals.push(Value::One(Scalar::default()));
        }
        self.locals.push(value);
    }

    #[inline]
    fn count_for(&mut self, span: Span, work: usize) {
        if let Some(tally) = &mut self.tally {
            add_to(tally, span, work);
        }
    }

    /// Counts a step or a pass of a loop.
    fn count_step(&mut self, span: Span) -> Result<(), Abort> {
        self.count_for(span, 1);
        self.work.steps += 1;
        if self.work.steps > MAX_STEPS {
            return Err(FaultKind::EndlessTurn.at(span));
        }
        self.spend_on_pieces()
    }

    /// Counts a member of a list that a selection looks at.
    fn count_look(&mut self, span: Span) -> Result<(), Abort> {
        self.count_for(span, 1);
        self.work.looks += 1;
        if self.work.looks > MAX_LOOKS {
            return Err(FaultKind::TooManyLooks.at(span));
        }
        self.spend_on_pieces()
    }

    /// Counts work that may scan the pieces.
    fn spend_on_pieces(&mut self) -> Result<(), Abort> {
        self.spend(1 + self.now.world().pieces.len() / 16)
    }

    /// Lets a limit or an interrupt end a long turn.
    #[inline]
    fn spend(&mut self, work: usize) -> Result<(), Abort> {
        self.work.unwatched += work;
        if self.work.unwatched < WORK_PER_CHECK { Ok(()) } else { self.check_limits(0) }
    }

    /// Comes before making something that may be large.
    fn afford<T>(&mut self, count: usize) -> Result<(), Abort> {
        if count < LONG_LIST { Ok(()) } else { self.check_limits((count * size_of::<T>()) as u64) }
    }

    /// Asks the watch whether the turn may go on, and take `more` bytes than it holds.
    #[cold]
    fn check_limits(&mut self, more: u64) -> Result<(), Abort> {
        self.long_lists.retain(|list| Arc::strong_count(list) > 1);
        if let Some(left) = &mut self.work.allowance {
            let used = self.work.unwatched as u64 + more / size_of::<Scalar>() as u64;
            *left = left.checked_sub(used).ok_or(Abort::Stop(crate::search::Reason::Time))?;
        }
        self.work.unwatched = 0;
        let Some(claim) = &mut self.claim else { return Ok(()) };
        let in_lists: usize = self.long_lists.iter().map(|list| size_of_val(&**list)).sum();
        let in_loops = self.work.loop_members * size_of::<exec::LoopMember>();
        let bytes = (in_lists + in_loops) as u64
            + (self.work.blocks_deep + self.work.reactions_deep) * BYTES_PER_LEVEL
            + self.now.bytes(self.before);
        (claim.resize(bytes + more))
            .and_then(|()| self.now.reserve())
            .and_then(|()| claim.watch().check())
            // Code that passes over an error is stopped again by its next work.
            .inspect_err(|_| self.work.unwatched = WORK_PER_CHECK)
            .map_err(Abort::Stop)
    }
}

#[cold]
fn add_to(tally: &mut BTreeMap<usize, u64>, span: Span, work: usize) {
    *tally.entry(span.start).or_default() += work as u64;
}

/// Runs `work` on a new piece of stack if this one is running out: reactions may nest 100,000 deep.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, work)
}
