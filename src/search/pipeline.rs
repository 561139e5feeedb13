//! Expands a stretch of states in batches, with [helpers](super::helpers) if it is long.

use std::ops::Range;
use std::thread::{self, Scope};

use super::helpers::{BATCHES_AHEAD_PER_THREAD, Helpers};
use super::repeats::Density;
use super::{Halt, Sieve, Space, Successors, Watch};

/// The words of successors to aim for in one batch: few enough to stay in the first cache.
pub const BATCH_WORDS: usize = 2048;
/// The least and the most of them in a batch that goes to another thread.
const SHARED_BATCH_WORDS: [usize; 2] = [BATCH_WORDS / 4, 4 * BATCH_WORDS];
/// Threads are started once a search has the work for so many words.
const WORDS_BEFORE_SHARING: usize = 48 * BATCH_WORDS;
const EAGER_BATCH_WORDS: usize = 8;
/// A stretch of fewer batches than this is not shared.
const FEWEST_SHARED_BATCHES: usize = 3;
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

    /// How many moves those are from the start, if a sieve is to know.
    fn depth(&self) -> u64 {
        0
    }

    /// Lets helpers leave repeats out. The intake must then ignore every successor but the first of
    /// each state, and have each batch expanded only once.
    fn density(&self) -> Option<Density> {
        None
    }

    /// It must end the search at a halt.
    fn accept(&mut self, batch: Expanded<F>) -> Result<(), Self::End>;
}

pub struct Pipeline<'a> {
    watch: &'a Watch<'a>,
    successors: &'a mut Successors,
    pace: Pace,
}

/// What sizes the batches.
pub(super) struct Pace {
    /// The words of successors for each parent, in the last batch.
    pub branching: usize,
    /// The words that were made so far.
    made: usize,
}

/// A pipeline at work. Its helpers wait from one stretch to the next.
pub struct Expander<'scope, 'env, S: Space> {
    watch: &'env Watch<'env>,
    successors: &'env mut Successors,
    pace: &'env mut Pace,
    space: &'env mut S,
    sieve: Option<&'env Sieve<'env>>,
    scope: &'scope Scope<'scope, 'env>,
    helpers: Option<Helpers<S::Fault>>,
}

impl<'a> Pipeline<'a> {
    /// The buffer is configured for the space.
    pub fn new(successors: &'a mut Successors, watch: &'a Watch<'a>) -> Self {
        Self { watch, pace: Pace { branching: 4 * successors.words, made: 0 }, successors }
    }

    pub fn successors(&mut self) -> &mut Successors {
        self.successors
    }

    /// Lets `work` expand stretches, until an intake ends. A sieve needs every move to cost 1.
    #[inline(always)]
    pub fn run<'env, S: Space, T>(
        &'env mut self,
        space: &'env mut S,
        sieve: Option<&'env Sieve>,
        work: impl for<'scope> FnOnce(&mut Expander<'scope, 'env, S>) -> T,
    ) -> T {
        let (watch, successors, pace) = (self.watch, &mut *self.successors, &mut self.pace);
        thread::scope(|scope| {
            work(&mut Expander { watch, successors, pace, space, sieve, scope, helpers: None })
        })
    }
}

impl<S: Space> Expander<'_, '_, S> {
    /// Expands the intake's states at some places.
    #[inline(always)]
    pub fn expand<I: Intake<S::Fault>>(
        &mut self,
        intake: &mut I,
        mut places: Range<usize>,
    ) -> Result<(), I::End> {
        while !places.is_empty() {
            if self.watch.crew.threads > 1
                && let Some(words) = self.staff(places.len())
                && let Some(helpers) = &mut self.helpers
            {
                return helpers.share((self.space, self.sieve), intake, places, words, self.pace);
            }
            let (first, successors) = (places.start, &mut *self.successors);
            let size = places.len().min(self.pace.parents_for(BATCH_WORDS));
            let parents = intake.parents(first..first + size);
            let (done, halt) = fill(successors, (self.space, self.sieve), parents, intake.depth());
            self.pace.measure(done, successors);
            let helpers_bytes = self.helpers.as_ref().map_or(0, |it| it.bytes(self.space));
            let space_bytes = self.space.bytes() + successors.bytes() + helpers_bytes;
            intake.accept(Expanded { first, done, successors, halt, space_bytes })?;
            places.start += done;
        }
        Ok(())
    }

    /// Finds helpers for a stretch that is worth sharing, and gives the words to aim for in a batch.
    fn staff(&mut self, parents: usize) -> Option<usize> {
        let Self { watch, pace: &mut Pace { branching, made }, .. } = *self;
        let ([least, most], earliest) = match watch.crew.is_eager {
            true => ([EAGER_BATCH_WORDS; 2], 0),
            false => (SHARED_BATCH_WORDS, WORDS_BEFORE_SHARING),
        };
        let words = parents.saturating_mul(branching);
        if words / least < FEWEST_SHARED_BATCHES || words.saturating_add(made) < earliest {
            return None;
        }
        // Each helper has a space and buffers of its own. Together they get a quarter of the memory.
        let buffers = 8 * BATCHES_AHEAD_PER_THREAD * branching.max(SHARED_BATCH_WORDS[1]);
        let memory = watch.limits.memory.unwrap_or(u64::MAX);
        let affordable = memory / 4 / (self.space.bytes() + buffers as u64);
        let allowed = affordable.min(watch.crew.spare_threads() as u64) as usize;
        self.helpers.take_if(|helpers| helpers.count() > allowed);
        let hired = self.helpers.as_ref().map_or(0, Helpers::count);
        let wanted = allowed.min(words / least / FEWEST_SHARED_BATCHES);
        for fork in (hired..wanted).map_while(|_| self.space.fork()) {
            let helpers = self.helpers.get_or_insert_with(|| Helpers::new(self.successors));
            helpers.hire(self.scope, (fork, self.sieve), watch);
        }
        let threads = self.helpers.as_ref()?.count() + 1;
        Some((words / threads / BATCHES_AHEAD_PER_THREAD).clamp(least, most))
    }
}

#[inline(always)]
pub(super) fn fill<S: Space>(
    out: &mut Successors,
    (space, sieve): (&mut S, Option<&Sieve>),
    parents: &[u64],
    depth: u64,
) -> Filled<S::Fault> {
    match sieve {
        Some(sieve) => sieve.fill(space, parents, depth, out),
        None => out.fill(space, parents),
    }
}

impl Pace {
    pub fn parents_for(&self, words: usize) -> usize {
        (words >> self.branching.ilog2()).max(1)
    }

    pub fn measure(&mut self, done: usize, successors: &Successors) {
        let made = successors.len * successors.words + successors.hidden_work;
        self.made = self.made.saturating_add(made);
        if done > 0 && (done > FEWEST_MEASURED || made > BATCH_WORDS / 2) {
            self.branching = made.div_ceil(done).max(successors.words);
        }
    }
}
