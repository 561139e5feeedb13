//! A level as a state space, run by machine code.

use std::sync::Arc;

use super::drift::Drift;
use super::frames::Frames;
use super::program::Finished;
use super::runtime::{Entry, Exit, Header, Poller, Status};
use super::sampler::Sampler;
use super::scalar::Memory;
use super::sweep::Boards;
use super::tabling::Tabling;
use super::{Compiler, Program, verify};
use crate::interpret::World;
use crate::layout::compact::Layout;
use crate::optimisations::{FastPath, FastPaths};
use crate::search::{Halt, Reason, Space, Successors, Watch};

/// The words that the trail and the arena begin with.
const FIRST_WORDS: usize = 1 << 10;
/// Neither grows past this many words, whatever the memory limit.
const MAX_WORDS: usize = 1 << 28;
/// How many runs for a level are evaluated, where tests ask for that.
const VERIFIED_RUNS: usize = 24;

/// The memory that machine code works in. It is kept from level to level.
#[derive(Clone, Default)]
pub struct Workspace {
    /// The program that the words are laid out for.
    program: Option<Arc<Program>>,
    words: Vec<u64>,
    trail: Vec<u64>,
    arena: Vec<u64>,
    /// The bytes of all the parents that it has been given.
    given: u64,
    pub(super) frames: Frames,
    pub(super) boards: Boards,
    pub(super) drift: Drift,
    pub(super) sampler: Sampler,
}

/// The states that a run expands, and where their successors go.
#[derive(Clone, Copy, Default)]
pub(super) struct Buffers<'b> {
    pub parents: &'b [u64],
    pub out: Option<&'b Successors>,
}

pub struct Compiled<'a> {
    pub layout: &'a Layout<'a>,
    pub(super) program: &'a Arc<Program>,
    finished: &'a Finished,
    pub(super) compiler: &'a Compiler,
    pub(super) watch: &'a Watch<'a>,
    pub(super) workspace: Box<Workspace>,
    runs_to_verify: usize,
    pub(super) has_swept: bool,
    pub(super) had_few: bool,
    pub(super) tabling: Tabling,
}

impl Workspace {
    /// Has the next expansion checked, as soon as there is time for it. The time counts from the
    /// workspace's making, so one that is made before compiling can check new code at once.
    pub fn expect_new_code(&mut self) {
        self.sampler.gap = 0;
    }

    /// Goes on where another has left off, so that together they keep to one share of the time.
    pub fn take_over_checks(&mut self, last: &Self) {
        self.sampler.clone_from(&last.sampler);
    }

    /// About how many bytes it holds, in use or not.
    pub fn capacity(&self) -> usize {
        let Self { words, trail, arena, frames, boards, drift, .. } = self;
        let all = [words, trail, arena, &frames.rows, &boards.seen, &drift.boards];
        all.iter().map(|words| 8 * words.capacity()).sum()
    }

    /// Gives `work` all the memory that code may use, with the workspace's own words first.
    fn with_memory<T>(
        &self,
        Buffers { parents, out }: Buffers,
        work: impl FnOnce(&Memory) -> T,
    ) -> T {
        let Self { words, arena, frames, boards, .. } = self;
        let [states, tags, ends] =
            out.map_or([&[][..]; 3], |out| [&out.states, &out.tags, &out.ends]);
        let (layer, next, ghosts) = (&boards.layer, &boards.next, &self.drift.boards);
        work(&Memory(&[
            words,
            arena,
            &frames.rows,
            layer,
            next,
            ghosts,
            parents,
            states,
            tags,
            ends,
        ]))
    }
}

impl<'a> Compiled<'a> {
    /// The program must [fit](Program::fits) the layout.
    pub fn new(
        layout: &'a Layout,
        compiler: &'a Compiler,
        program: &'a Arc<Program>,
        mut workspace: Box<Workspace>,
        watch: &'a Watch,
    ) -> Self {
        let words = program.info.workspace.words();
        let is_new = !workspace.program.as_ref().is_some_and(|last| Arc::ptr_eq(last, program));
        if is_new {
            (workspace.program, workspace.words) = (Some(program.clone()), vec![0; words]);
        }
        for (table, offset) in program.tables.iter().filter(|it| is_new || !it.0.is_universal()) {
            layout.fill(table, &mut workspace.words[*offset..]);
        }
        for (constant, slot) in
            program.constants.iter().filter(|(_, slot)| slot.range.value().is_none())
        {
            workspace.words[slot.offset] = layout.constant(constant) as u64;
        }
        if workspace.trail.is_empty() {
            (workspace.trail, workspace.arena) = (vec![0; FIRST_WORDS], vec![0; FIRST_WORDS]);
        }
        if layout.plan.frame.is_some() {
            workspace.frames.begin(layout);
        }
        let finished = program.finished();
        let runs_to_verify = if compiler.checks.passes { VERIFIED_RUNS } else { 0 };
        let tabling = Tabling::new(program.info.has_judge, compiler.checks.every_state);
        Self {
            layout,
            program,
            finished,
            compiler,
            watch,
            workspace,
            runs_to_verify,
            has_swept: false,
            had_few: false,
            tabling,
        }
    }

    pub fn fast_paths(&self) -> FastPaths {
        let mut paths = self.program.info.fast_paths.union(self.finished.fast_paths);
        paths.note(FastPath::KeptPlan, self.layout.kept_plan);
        paths.note(FastPath::Sweep, self.has_swept);
        paths.note(FastPath::FewStates, self.had_few);
        let drifts =
            self.has_swept && self.program.info.sweep.is_some_and(|it| it.drifter.is_some());
        paths.note(FastPath::Drift, drifts && self.workspace.drift.is_shifting());
        if let Tabling::Now(table) = &self.tabling {
            paths.note(FastPath::MoveTable, true);
            paths.note(FastPath::FixedFlips, table.has_fixed_flips());
        }
        paths
    }

    pub fn into_workspace(self) -> Box<Workspace> {
        self.workspace
    }

    pub fn holds(&self, state: &[u64], world: &World) -> bool {
        self.layout.holds(state, world)
    }

    #[inline(always)]
    pub(super) fn set<const N: usize>(&mut self, fields: [(Header, usize); N]) {
        let header = &mut self.workspace.words[..Header::WORDS];
        fields.into_iter().for_each(|(field, value)| header[field as usize] = value as u64);
    }

    fn get(&self, field: Header) -> usize {
        self.workspace.words[field as usize] as usize
    }

    /// Runs an entry of the program, whose part of the header is set and may point into `buffers`.
    /// If the trail or the arena was too small, it is larger afterwards.
    #[inline(always)]
    pub(super) fn run(&mut self, entry: Entry, buffers: Buffers) -> Result<Exit, Reason> {
        let Workspace { trail, arena, .. } = &mut *self.workspace;
        let (trail, arena) = (trail.as_mut_ptr_range(), arena.as_mut_ptr_range());
        let mut poller = Poller { watch: self.watch, stopped: None };
        self.set([
            (Header::TrailTop, trail.start.expose_provenance()),
            (Header::TrailEnd, trail.end.addr()),
            (Header::Arena, arena.start.expose_provenance()),
            (Header::ArenaEnd, arena.end.addr()),
            (Header::Depth, 0),
            (Header::Poller, (&raw mut poller).expose_provenance()),
        ]);
        let result = if self.runs_to_verify == 0 {
            self.call(entry)
        } else {
            self.call_verified(entry, buffers)
        };
        let exit = Exit::split(result);
        if exit.status != Status::Done {
            self.recover(exit.status)?;
        }
        poller.stopped.map_or(Ok(exit), Err)
    }

    #[inline(always)]
    fn call(&mut self, entry: Entry) -> usize {
        // SAFETY: The code was made for this layout's plan and constants, and the workspace holds
        // its tables. Every address in the header leads to memory that is borrowed for this call.
        // Each state that it is given was packed by this layout or by the code itself, so every
        // index that it derives from one is in range; and it checks for room before it writes.
        unsafe { self.finished.entry(entry)(self.workspace.words.as_mut_ptr()) }
    }

    #[cold]
    fn call_verified(&mut self, entry: Entry, buffers: Buffers) -> usize {
        self.runs_to_verify -= 1;
        let predict = |memory: &Memory| verify::predict(&self.finished.snapshots, entry, memory);
        let (predicted, result) = (self.workspace.with_memory(buffers, predict), self.call(entry));
        // The evaluator's trail has no end.
        if let Some(predicted) =
            predicted.filter(|_| Exit::split(result).status != Status::TrailFull)
        {
            self.workspace
                .with_memory(buffers, |memory| verify::confirm(&predicted, result, memory));
        }
        result
    }

    /// Makes the workspace ready again after code has left in the middle of a state.
    fn recover(&mut self, status: Status) -> Result<(), Reason> {
        for cover in self.program.info.workspace.covers() {
            self.workspace.words[cover.clone()].fill(0);
        }
        let outgrown = match status {
            Status::TrailFull => &mut self.workspace.trail,
            Status::ArenaFull => &mut self.workspace.arena,
            _ => return Ok(()),
        };
        let words = 4 * outgrown.len();
        if words > MAX_WORDS
            || self.watch.limits.memory.is_some_and(|most| 8 * words as u64 > most.max(1 << 20))
        {
            return Err(Reason::Memory);
        }
        *outgrown = vec![0; words];
        Ok(())
    }

    /// Simulates the clock until it knows the turn from a frame.
    pub(super) fn reach(&mut self, frame: usize) -> Result<(), Reason> {
        let plan = &self.layout.plan;
        while !self.workspace.frames.reaches(frame) {
            if plan.frame.is_some_and(|field| self.workspace.frames.len as u64 >> field.width != 0)
            {
                return Err(Reason::Memory);
            }
            if plan.row.words > FIRST_WORDS {
                self.watch.check()?;
                if self.watch.limits.memory.is_some_and(|most| self.bytes() > most) {
                    return Err(Reason::Memory);
                }
            }
            let last = self.workspace.frames.draft(&plan.row);
            match (self.tick(last)?, &mut self.workspace.frames) {
                (Status::Done, frames) => frames.accept(&plan.row),
                (Status::Fault, frames) => {
                    (frames.faulty, frames.len) = (Some(frames.len - 1), frames.len + 1)
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Runs the clock's statements on the [draft](Frames::draft) after a row.
    #[inline(always)]
    pub(super) fn tick(&mut self, last: usize) -> Result<Status, Reason> {
        let row = self.workspace.frames.rows.as_mut_ptr().wrapping_add(last);
        self.set([(Header::Frames, row.expose_provenance())]);
        Ok(self.run(Entry::Tick, Buffers::default())?.status)
    }

    /// Comes before some parents are expanded.
    #[inline(always)]
    pub(super) fn begin_epoch(&mut self, parents: &[u64]) {
        let Workspace { words, given, .. } = &mut *self.workspace;
        words[Header::Epoch as usize] = (*given + 1).wrapping_sub(parents.as_ptr().addr() as u64);
        *given += size_of_val(parents) as u64;
    }

    fn publish_frames(&mut self) {
        let frames = &self.workspace.frames;
        let (loop_end, loop_start) = frames.cycle.unwrap_or((usize::MAX, 0));
        let (rows, faulty) =
            (frames.rows.as_ptr().expose_provenance(), frames.faulty.unwrap_or(usize::MAX));
        self.set([
            (Header::Frames, rows),
            (Header::LoopEnd, loop_end),
            (Header::LoopStart, loop_start),
            (Header::FaultyFrame, faulty),
        ]);
    }

    /// Expands states from the one at `done` on, and moves `done` along.
    pub(super) fn expand_by_code(
        &mut self,
        states: &[u64],
        done: &mut usize,
        out: &mut Successors,
    ) -> Result<(), Halt<()>> {
        let (words, slack) = (self.layout.plan.words, self.program.info.unchecked_successors + 1);
        assert!(
            out.words == words && out.has_costs == self.program.mode.has_costs,
            "the buffer is configured for this space"
        );
        if let Some(frame) = self.layout.last_frame(states) {
            self.reach(frame).map_err(Halt::Stop)?;
            self.publish_frames();
        }
        let (parents, mut wanted) = (states.as_ptr_range(), 0);
        self.begin_epoch(states);
        loop {
            if !out.reserve(wanted + slack) {
                return Ok(());
            }
            let (first, room) = (out.states.as_mut_ptr().expose_provenance(), out.room());
            let (begun, ends) = (*done, out.ends.len());
            if out.has_costs {
                out.ends.resize(ends + states.len() / words - begun, 0);
            }
            self.set([
                (Header::Ends, out.ends.as_mut_ptr().wrapping_add(ends).expose_provenance()),
                (Header::Parent, parents.start.wrapping_add(*done * words).expose_provenance()),
                (Header::ParentsEnd, parents.end.addr()),
                (Header::Out, first + 8 * words * out.len),
                (Header::OutEnd, first + 8 * words * (room - slack)),
                (Header::Tags, out.tags.as_mut_ptr().wrapping_add(out.len).expose_provenance()),
            ]);
            let result = self.run(Entry::Expand, Buffers { parents: states, out: Some(out) });
            let count = |bytes: usize| if words == 1 { bytes / 8 } else { bytes / (8 * words) };
            *done = count(self.get(Header::Parent) - parents.start.addr());
            if out.has_costs {
                let tags = out.tags.as_ptr().addr() as u64;
                out.ends.truncate(ends + *done - begun);
                out.ends[ends..].iter_mut().for_each(|end| *end = (*end - tags) / 8);
            }
            // Unless the state was finished or ends the search, it is begun again.
            out.len = count(self.get(Header::Out) - first);
            match result.map_err(Halt::Stop)? {
                Exit {
                    status: status @ (Status::Done | Status::Won | Status::Fault),
                    out: end,
                } => {
                    (out.len, out.won) = (count(end - first), status == Status::Won);
                    return if status == Status::Fault { Err(Halt::Fault(())) } else { Ok(()) };
                }
                Exit { status: Status::OutputFull, .. } => wanted = 2 * room - out.len,
                _ => {}
            }
        }
    }
}

impl Space for Compiled<'_> {
    /// The interpreter finds out which.
    type Fault = ();

    fn start(&self) -> Vec<u64> {
        self.layout.start_state().into_vec()
    }

    fn expand(&mut self, state: &[u64], out: &mut Successors) -> Result<(), Halt<()>> {
        self.expand_all(state, out).1.map_or(Ok(()), Err)
    }

    fn expand_all(&mut self, states: &[u64], out: &mut Successors) -> (usize, Option<Halt<()>>) {
        let mut done = 0;
        let result = match self.workspace.sampler.gap.checked_sub(states.len()) {
            Some(gap) => {
                self.workspace.sampler.gap = gap;
                self.expand_from(states, &mut done, out)
            }
            None => self.expand_sampling(states, &mut done, out),
        };
        (done, result.err())
    }

    fn expand_each(&mut self, states: &[u64], out: &mut Successors) -> (usize, Option<Halt<()>>) {
        self.expand_all(states, out)
    }

    fn has_costs(&self) -> bool {
        self.program.mode.has_costs
    }

    fn fork(&self) -> Option<Self> {
        let workspace = Workspace { sampler: Sampler::default(), ..*self.workspace.clone() };
        Some(Self { workspace: Box::new(workspace), tabling: self.tabling.clone(), ..*self })
    }

    fn bytes(&self) -> u64 {
        let Workspace { words, trail, arena, frames, .. } = &*self.workspace;
        let clock =
            if self.layout.plan.frame.is_some() { frames.bytes(&self.layout.plan.row) } else { 0 };
        8 * (words.len() + trail.len() + arena.len()) as u64 + clock
    }
}
