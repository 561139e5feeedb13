//! Threads that expand batches for a search, in any order.
//!
//! The search's own thread alone takes in their successors, in the order of the batches, so the result
//! is exactly the serial one. It expands a batch itself whenever it has nothing to take in.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread::{self, Scope};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvError, Sender, unbounded};

use super::pipeline::{Expanded, Filled, Intake, Pace, fill};
use super::repeats::{Density, Repeats};
use super::{Instant, Sieve, Space, Successors, Watch};

/// Enough to keep the helpers busy while the table grows.
pub const BATCHES_AHEAD_PER_THREAD: usize = 16;
/// How long a thread waits for a batch before it sleeps. Waking it takes as long as a short batch.
const AWAKE: Duration = Duration::from_micros(100);

/// The threads end once this is dropped.
pub struct Helpers<F> {
    count: usize,
    to_do: Channel<Box<Job<F>>>,
    done: Channel<thread::Result<Box<Job<F>>>>,
    idle: Vec<Box<Job<F>>>,
    model: Successors,
    /// The most that a helper has held for its [`Repeats`].
    repeats_bytes: u64,
}

type Channel<T> = (Sender<T>, Receiver<T>);

struct Job<F> {
    /// The places of the parents.
    places: Range<usize>,
    parents: Vec<u64>,
    depth: u64,
    density: Option<Density>,
    successors: Successors,
    filled: Filled<F>,
    repeats_bytes: u64,
}

impl<F: Send> Helpers<F> {
    pub fn new(model: &Successors) -> Self {
        let (to_do, done, model) = (unbounded(), unbounded(), model.like());
        Self { count: 0, to_do, done, idle: Vec::new(), model, repeats_bytes: 0 }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// What they hold, if they work on forks of this space.
    pub fn bytes(&self, space: &impl Space) -> u64 {
        self.count as u64 * (space.bytes() + self.repeats_bytes)
    }

    /// If the system refuses the thread, the others do its share.
    pub fn hire<'scope, S: Space<Fault = F> + 'scope>(
        &mut self,
        scope: &'scope Scope<'scope, '_>,
        (mut space, sieve): (S, Option<&'scope Sieve>),
        watch: &'scope Watch,
    ) where
        F: 'scope,
    {
        let (to_do, done, mut repeats) =
            (self.to_do.1.clone(), self.done.0.clone(), Repeats::default());
        let mut work = move |job: Box<Job<F>>| {
            let mut job = job.run((&mut space, sieve));
            repeats.leave_out(&mut job.successors, job.places.len(), job.density, watch);
            job.repeats_bytes = repeats.bytes();
            job
        };
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            // A panic is handed on, or the search would wait for its batch for ever.
            while let Ok(job) = receive(&to_do)
                && done.send(catch_unwind(AssertUnwindSafe(|| work(job)))).is_ok()
            {}
        });
        self.count += 1;
        self.idle.resize_with((self.count + 1) * BATCHES_AHEAD_PER_THREAD, || {
            let (places, parents, depth, density, filled, repeats_bytes) = Default::default();
            let successors = self.model.like();
            Box::new(Job { places, parents, depth, density, successors, filled, repeats_bytes })
        });
    }

    /// Expands the intake's states at some places, in batches of about so many words of successors.
    /// Once the intake has ended, the helpers are of no more use.
    #[inline(never)]
    pub(super) fn share<S: Space<Fault = F>, I: Intake<F>>(
        &mut self,
        (space, sieve): (&mut S, Option<&Sieve>),
        intake: &mut I,
        mut places: Range<usize>,
        batch_words: usize,
        pace: &mut Pace,
    ) -> Result<(), I::End> {
        let (mut ready, mut handed_out, words) = (BTreeMap::new(), places.start, self.model.words);
        let send = |job| self.to_do.0.send(job).expect("this thread holds a receiver");
        while !places.is_empty() {
            while handed_out < places.end
                && let Some(mut job) = self.idle.pop()
            {
                let end = places.end.min(handed_out + pace.parents_for(batch_words));
                intake.parents(handed_out..end).clone_into(&mut job.parents);
                job.places = handed_out..handed_out + job.parents.len() / words;
                (job.depth, job.density) = (intake.depth(), intake.density());
                handed_out = job.places.end;
                send(job);
            }
            let Some(mut job): Option<Box<Job<F>>> = ready.remove(&places.start) else {
                let job = (self.done.1.try_recv())
                    .or_else(|_| self.to_do.1.try_recv().map(|job| Ok(job.run((space, sieve)))))
                    .or_else(|_| receive(&self.done.1))
                    .expect("this thread holds a sender")
                    .unwrap_or_else(|panic| resume_unwind(panic));
                ready.insert(job.places.start, job);
                continue;
            };
            let ((done, halt), first) = (std::mem::take(&mut job.filled), places.start);
            self.repeats_bytes = self.repeats_bytes.max(job.repeats_bytes);
            let (successors, space_bytes) =
                (&mut job.successors, space.bytes() + self.bytes(space));
            pace.measure(done, successors);
            intake.accept(Expanded { first, done, successors, halt, space_bytes })?;
            places.start += done;
            job.places.start += done;
            if job.places.is_empty() {
                self.idle.push(job);
            } else {
                job.parents.drain(..done * words);
                send(job);
            }
        }
        Ok(())
    }
}

impl<F> Job<F> {
    fn run<S: Space<Fault = F>>(mut self: Box<Self>, means: (&mut S, Option<&Sieve>)) -> Box<Self> {
        self.filled = fill(&mut self.successors, means, &self.parents, self.depth);
        self
    }
}

fn receive<T>(from: &Receiver<T>) -> Result<T, RecvError> {
    let began = Instant::now();
    while from.is_empty() && began.elapsed() < AWAKE {
        thread::yield_now();
    }
    from.recv()
}
