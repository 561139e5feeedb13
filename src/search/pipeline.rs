//! Expands a stretch of states in batches, on several threads if it is long.
//!
//! Helpers expand batches in any order. The calling thread alone takes in their successors, in the
//! order of the batches, so the result is exactly the serial one. It expands a batch itself
//! whenever it has nothing to take in.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread;

use super::repeats::Repeats;
use super::{Halt, Space, Successors, Watch};

/// The words of successors to aim for in one batch: few enough to stay in the first cache.
pub const BATCH_WORDS: usize = 2048;
/// The words of successors to aim for in a batch that goes to another thread.
const SHARED_BATCH_WORDS: usize = 16 * BATCH_WORDS;
const EAGER_BATCH_WORDS: usize = 8;
/// A stretch of fewer batches than this is not worth starting threads for.
const FEWEST_SHARED_BATCHES: usize = 3;
/// Enough to keep the helpers busy while the table grows.
const BATCHES_AHEAD_PER_THREAD: usize = 8;
/// A smaller batch that is not crowded says too little about the next to be worth a division.
const FEWEST_MEASURED: usize = 64;

/// As [`Successors::fill`] gives them: how many parents were finished, and why the next was not.
pub type Filled<F> = (usize, Option<Halt<F>>);

/// The parents from `first` on, as far as they were expanded.
pub struct Expanded<'a, F> {
    pub first: usize,
    pub done: usize,
    /// Of those parents, and of the one that halted.
    pub successors: &'a mut Successors,
    pub halt: Option<Halt<F>>,
    /// What the spaces and their buffers hold, on all threads.
    pub space_bytes: u64,
}

/// The part of a search that takes expanded batches, strictly in order.
pub trait Intake<F> {
    type End;

    /// As many of these states as lie end to end with the first of them.
    fn parents(&self, places: Range<usize>) -> &[u64];

    /// [`Visited::dense_bits`](super::Visited::dense_bits), if it ignores every successor but the
    /// first of each state, and has each batch expanded only once.
    fn dense_bits(&self) -> Option<u32> {
        None
    }

    /// It must end the search at a halt.
    fn accept(&mut self, batch: Expanded<F>) -> Result<(), Self::End>;
}

pub struct Pipeline<'a, S> {
    watch: &'a Watch<'a>,
    successors: &'a mut Successors,
    forks: Vec<(S, Repeats)>,
    /// The words of successors for each parent, in the last batch.
    branching: usize,
    shared_batch_words: usize,
    one_space_bytes: u64,
}

struct Job<F> {
    /// The places of the parents.
    places: Range<usize>,
    parents: Vec<u64>,
    successors: Successors,
    filled: Filled<F>,
}

impl<'a, S: Space> Pipeline<'a, S> {
    /// The buffer is configured for the space.
    pub fn new(space: &S, successors: &'a mut Successors, watch: &'a Watch<'a>) -> Self {
        let (branching, one_space_bytes) = (4 * successors.words, space.bytes());
        let shared_batch_words =
            if watch.crew.is_eager { EAGER_BATCH_WORDS } else { SHARED_BATCH_WORDS };
        let forks = Vec::new();
        Self { watch, successors, forks, branching, shared_batch_words, one_space_bytes }
    }

    pub fn successors(&mut self) -> &mut Successors {
        self.successors
    }

    /// Is called when the intake has forgotten states that it was given.
    pub fn forget(&mut self) {
        self.forks.iter_mut().for_each(|(_, repeats)| *repeats = Repeats::default());
    }

    /// Has `fill` expand the intake's states at some places.
    #[inline(always)]
    pub fn expand<I: Intake<S::Fault>>(
        &mut self,
        space: &mut S,
        intake: &mut I,
        mut places: Range<usize>,
        fill: impl Fn(&mut Successors, &mut S, &[u64]) -> Filled<S::Fault> + Sync,
    ) -> Result<(), I::End> {
        while !places.is_empty() {
            let helpers = self.helpers_for(places.len());
            let fork = |_| Some((space.fork()?, Repeats::default()));
            self.forks.extend((self.forks.len()..helpers).map_while(fork));
            if helpers > 0 && !self.forks.is_empty() {
                return self.share(space, intake, places, helpers, &fill);
            }
            let (first, successors) = (places.start, &mut *self.successors);
            let size = places.len().min(batch_size(BATCH_WORDS, self.branching));
            let (done, halt) = fill(successors, space, intake.parents(first..first + size));
            measure(&mut self.branching, done, successors);
            let space_bytes = space.bytes() + successors.bytes();
            intake.accept(Expanded { first, done, successors, halt, space_bytes })?;
            places.start += done;
        }
        Ok(())
    }

    fn helpers_for(&self, parents: usize) -> usize {
        let batches = parents.saturating_mul(self.branching) >> self.shared_batch_words.ilog2();
        if batches < FEWEST_SHARED_BATCHES {
            return 0;
        }
        // Each helper has a space and buffers of its own. Together they get a quarter of the memory.
        let buffers = 8 * BATCHES_AHEAD_PER_THREAD * self.branching.max(SHARED_BATCH_WORDS);
        let memory = self.watch.limits.memory.unwrap_or(u64::MAX);
        let affordable = (memory / 4 / (self.one_space_bytes + buffers as u64)).min(batches as u64);
        self.watch.crew.spare_threads().min(affordable as usize)
    }

    #[inline(never)]
    fn share<I: Intake<S::Fault>>(
        &mut self,
        space: &mut S,
        intake: &mut I,
        mut places: Range<usize>,
        helpers: usize,
        fill: &(impl Fn(&mut Successors, &mut S, &[u64]) -> Filled<S::Fault> + Sync),
    ) -> Result<(), I::End> {
        let Self { successors: model, forks, branching, shared_batch_words, watch, .. } = self;
        let threads = helpers.min(forks.len()) + 1;
        if let Some(bits) = intake.dense_bits() {
            forks.iter_mut().for_each(|(_, repeats)| repeats.expect(bits, *branching, watch));
        }
        let repeats_bytes: u64 = forks.iter().map(|(_, repeats)| repeats.bytes()).sum();
        let run = |mut job: Job<S::Fault>, space: &mut S| {
            job.filled = fill(&mut job.successors, space, &job.parents);
            job
        };
        thread::scope(|scope| {
            let (to_do, waiting) = crossbeam_channel::unbounded();
            let (to_take, expanded) = crossbeam_channel::unbounded();
            for (fork, repeats) in &mut forks[..threads - 1] {
                let (waiting, to_take) = (waiting.clone(), to_take.clone());
                // If the system refuses a thread, the others do its share.
                let _ = thread::Builder::new().spawn_scoped(scope, move || {
                    // A panic is handed on, or the calling thread would wait for its batch for ever.
                    waiting.iter().try_for_each(|job| {
                        let work = || {
                            let mut job = run(job, fork);
                            repeats.leave_out(&mut job.successors);
                            job
                        };
                        to_take.send(catch_unwind(AssertUnwindSafe(work))).ok()
                    })
                });
            }

            let new_job = |_| Job {
                places: 0..0,
                parents: Vec::new(),
                successors: model.like(),
                filled: (0, None),
            };
            let mut idle: Vec<_> = (0..threads * BATCHES_AHEAD_PER_THREAD).map(new_job).collect();
            let (mut ready, mut handed_out) = (BTreeMap::new(), places.start);
            while !places.is_empty() {
                while handed_out < places.end
                    && let Some(mut job) = idle.pop()
                {
                    let end = handed_out + batch_size(*shared_batch_words, *branching);
                    intake.parents(handed_out..end.min(places.end)).clone_into(&mut job.parents);
                    job.places = handed_out..handed_out + job.parents.len() / model.words;
                    handed_out = job.places.end;
                    to_do.send(job).expect("this thread holds a receiver");
                }
                let Some(mut job): Option<Job<_>> = ready.remove(&places.start) else {
                    let job = expanded
                        .try_recv()
                        .or_else(|_| waiting.try_recv().map(|job| Ok(run(job, space))))
                        .or_else(|_| expanded.recv())
                        .expect("this thread holds a sender")
                        .unwrap_or_else(|panic| resume_unwind(panic));
                    ready.insert(job.places.start, job);
                    continue;
                };
                let ((done, halt), first) = (std::mem::take(&mut job.filled), places.start);
                let (successors, space_bytes) =
                    (&mut job.successors, space.bytes() * threads as u64 + repeats_bytes);
                measure(branching, done, successors);
                intake.accept(Expanded { first, done, successors, halt, space_bytes })?;
                places.start += done;
                job.places.start += done;
                if job.places.is_empty() {
                    idle.push(job);
                } else {
                    job.parents.drain(..done * model.words);
                    to_do.send(job).expect("this thread holds a receiver");
                }
            }
            Ok(())
        })
    }
}

fn batch_size(words: usize, branching: usize) -> usize {
    (words >> branching.ilog2()).max(1)
}

fn measure(branching: &mut usize, done: usize, successors: &Successors) {
    let made = successors.len * successors.words + successors.hidden_work;
    if done > 0 && (done > FEWEST_MEASURED || made > BATCH_WORDS / 2) {
        *branching = made.div_ceil(done).max(successors.words);
    }
}
