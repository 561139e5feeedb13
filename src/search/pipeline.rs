//! Expands one layer on several threads.
//!
//! Helpers expand batches in any order. The calling thread alone stores their successors, in the
//! order of the batches, so the result is exactly the serial one. It expands a batch itself
//! whenever it has nothing to store.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread;

use super::breadth_first::{End, Frontier};
use super::{Halt, Sieve, Space, Successors};

/// Enough to keep the helpers busy while the table grows.
pub const BATCHES_AHEAD_PER_THREAD: usize = 8;

struct Job<F> {
    /// The place in the queue of the first parent.
    first: usize,
    parents: Vec<u64>,
    successors: Successors,
    result: (usize, Option<Halt<F>>),
}

impl<F> Job<F> {
    fn run(mut self, space: &mut impl Space<Fault = F>, sieve: Option<&Sieve>, depth: u64) -> Self {
        self.result = match sieve {
            Some(sieve) => sieve.fill(space, &self.parents, depth, &mut self.successors),
            None => self.successors.fill(space, &self.parents),
        };
        self
    }
}

/// Expands the states of one layer that have these places in the queue.
pub fn expand<S: Space>(
    frontier: &mut Frontier,
    space: &mut S,
    forks: &mut [S],
    sieve: Option<&Sieve>,
    mut layer: Range<usize>,
    model: &Successors,
) -> Result<(), End<S::Fault>> {
    let (threads, depth) = (forks.len() + 1, frontier.depth);
    thread::scope(|scope| {
        let (to_do, waiting) = crossbeam_channel::unbounded::<Job<S::Fault>>();
        let (to_store, expanded) = crossbeam_channel::unbounded();
        for fork in forks {
            let (waiting, to_store) = (waiting.clone(), to_store.clone());
            // If the system refuses a thread, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                for job in waiting {
                    // A panic is handed on, or the calling thread would wait for this batch for ever.
                    if to_store
                        .send(catch_unwind(AssertUnwindSafe(|| job.run(fork, sieve, depth))))
                        .is_err()
                    {
                        break;
                    }
                }
            });
        }

        let new_job =
            |_| Job { first: 0, parents: Vec::new(), successors: model.like(), result: (0, None) };
        let mut idle: Vec<_> = (0..threads * BATCHES_AHEAD_PER_THREAD).map(new_job).collect();
        let mut ready = BTreeMap::new();
        let mut handed_out = layer.start;
        while layer.start < layer.end {
            while handed_out < layer.end
                && let Some(mut job) = idle.pop()
            {
                let end = layer.end.min(handed_out + frontier.shared_batch_size());
                job.first = handed_out;
                frontier.visited.queue().run(handed_out..end).clone_into(&mut job.parents);
                handed_out += job.parents.len() / model.words;
                to_do.send(job).expect("this thread holds a receiver");
            }
            let Some(mut job): Option<Job<_>> = ready.remove(&layer.start) else {
                let job = expanded
                    .try_recv()
                    .or_else(|_| waiting.try_recv().map(|job| Ok(job.run(space, sieve, depth))))
                    .or_else(|_| expanded.recv())
                    .expect("this thread holds a sender")
                    .unwrap_or_else(|panic| resume_unwind(panic));
                ready.insert(job.first, job);
                continue;
            };
            let (done, halt) = std::mem::take(&mut job.result);
            frontier.space_bytes = space.bytes() * threads as u64;
            frontier.accept(job.first, done, &mut job.successors, halt)?;
            layer.start += done;
            idle.push(job);
        }
        Ok(())
    })
}
