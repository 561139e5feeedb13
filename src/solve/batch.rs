//! Solves many levels on several threads, and reports them in order.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError, RwLock};
use std::thread;

use super::{Engine, Report, Worker};
use crate::level::Level;
use crate::position::Error;
use crate::search::{Algorithm, Crew};

/// The most results that may wait behind a slow level, and the most cells in their boards.
const MAX_WAITING: usize = 4096;
const MAX_WAITING_CELLS: u64 = 1 << 26;
/// The stack of a thread that solves levels. The IR may be deep, and it is walked recursively.
const STACK_BYTES: usize = 16 << 20;

type Answer = Result<Report, Error>;

struct Batch<'a, I, F> {
    engine: &'a Engine,
    crew: Crew,
    levels: Mutex<std::iter::Fuse<std::iter::Enumerate<I>>>,
    results: Mutex<Results<F>>,
    has_room: Condvar,
    /// Held for writing by a level that has the memory to itself.
    memory: RwLock<()>,
    is_over: AtomicBool,
}

struct Results<F> {
    each: F,
    next: usize,
    waiting: BTreeMap<usize, (Level, Answer)>,
    waiting_cells: usize,
    /// Whether a thread waits for all the levels that are under way.
    is_awaited: bool,
}

pub fn solve_all<I, F>(engine: &Engine, worker: &mut Worker, levels: I, mut each: F)
where
    I: Iterator<Item = Level> + Send,
    F: FnMut(&Level, Answer) -> ControlFlow<()> + Send,
{
    let crew = engine.options.crew();
    // A level that may fill the disk, or needs the other hosts, has the machine to itself.
    if crew.threads == 1 || engine.partitions.is_some() {
        let _ = levels.enumerate().try_for_each(|(index, level)| {
            if engine.settles_before(index) {
                engine.guidance.library.settle(true);
            }
            each(&level, engine.solve_level(worker, &level, &engine.level_watch(&crew)))
        });
        return;
    }
    let batch = Batch {
        engine,
        crew,
        levels: Mutex::new(levels.enumerate().fuse()),
        results: Mutex::new(Results {
            each,
            next: 0,
            waiting: BTreeMap::new(),
            waiting_cells: 0,
            is_awaited: false,
        }),
        has_room: Condvar::new(),
        memory: RwLock::new(()),
        is_over: AtomicBool::new(false),
    };
    thread::scope(|scope| batch.work(scope, worker, batch.crew.threads - 1));
}

impl Engine {
    /// Whether the level at this place waits for all before it, and then gains from their tables.
    /// So few do that threads seldom stand idle, and those that do can help within a level.
    fn settles_before(&self, index: usize) -> bool {
        let is_guided = self.options.any || self.options.algorithm == Algorithm::Auto;
        is_guided && (index == 0 || index > 1 && index.is_power_of_two())
    }
}

impl<I, F> Batch<'_, I, F>
where
    I: Iterator<Item = Level> + Send,
    F: FnMut(&Level, Answer) -> ControlFlow<()> + Send,
{
    /// Solves levels until none is left. A thread that finds one starts the next of `more` threads.
    fn work<'scope>(
        &'scope self,
        scope: &'scope thread::Scope<'scope, '_>,
        worker: &mut Worker,
        mut more: usize,
    ) {
        let _guard = EndOnPanic(self);
        while let Some((index, level)) = self.next_level() {
            if let Some(rest) = std::mem::take(&mut more).checked_sub(1) {
                // If the system refuses a thread, those that there are do all the work.
                let builder = thread::Builder::new().stack_size(STACK_BYTES);
                let _ = builder
                    .spawn_scoped(scope, move || self.work(scope, &mut Worker::default(), rest));
            }
            let answer = self.solve(worker, &level);
            self.deliver(index, level, answer);
        }
    }

    fn next_level(&self) -> Option<(usize, Level)> {
        let mut levels = lock(&self.levels);
        let (index, level) = if self.is_over.load(Relaxed) { None } else { levels.next() }?;
        if self.engine.settles_before(index) {
            let is_early =
                |results: &mut Results<F>| results.next < index && !self.is_over.load(Relaxed);
            let mut results = lock(&self.results);
            results.is_awaited = true;
            results =
                self.has_room.wait_while(results, is_early).unwrap_or_else(PoisonError::into_inner);
            results.is_awaited = false;
            self.engine.guidance.library.settle(true);
        }
        Some((index, level)).filter(|_| !self.is_over.load(Relaxed))
    }

    fn solve(&self, worker: &mut Worker, level: &Level) -> Answer {
        let mut attempt = || {
            let _seat = self.crew.sit();
            let watch = self.engine.level_watch(&self.crew).until(&self.is_over);
            (self.engine.solve_level(worker, level, &watch), watch.was_crowded())
        };
        let shared = self.memory.read();
        let (answer, was_crowded) = attempt();
        drop(shared);
        // Other levels must not be the reason why this one is undecided.
        if was_crowded && answer.as_ref().is_ok_and(Report::ran_out_of_memory) {
            let _alone = self.memory.write();
            return attempt().0;
        }
        answer
    }

    /// The boards that wait get an eighth of the memory at most, at two bytes a cell.
    fn is_full(&self, results: &Results<F>) -> bool {
        let memory = self.engine.options.limits.memory.unwrap_or(u64::MAX);
        results.waiting.len() >= MAX_WAITING
            || results.waiting_cells as u64 > (memory / 16).min(MAX_WAITING_CELLS)
    }

    fn deliver(&self, index: usize, level: Level, answer: Answer) {
        let mut results = lock(&self.results);
        if index != results.next {
            results.waiting_cells += level.0.board.glyphs.len();
            results.waiting.insert(index, (level, answer));
            while self.is_full(&results) && !self.is_over.load(Relaxed) {
                results = self.has_room.wait(results).unwrap_or_else(PoisonError::into_inner);
            }
            return;
        }
        let was_full = self.is_full(&results);
        let mut due = Some((level, answer));
        while let Some((level, answer)) = due {
            if !self.is_over.load(Relaxed) && (results.each)(&level, answer).is_break() {
                self.is_over.store(true, Relaxed);
            }
            results.next += 1;
            let next = results.next;
            due = results.waiting.remove(&next);
            results.waiting_cells -=
                due.as_ref().map_or(0, |(level, _)| level.0.board.glyphs.len());
        }
        if was_full || results.is_awaited {
            self.has_room.notify_all();
        }
    }
}

/// Keeps the other threads from waiting for a result that will never come.
struct EndOnPanic<'b, 'a, I, F>(&'b Batch<'a, I, F>);

impl<I, F> Drop for EndOnPanic<'_, '_, I, F> {
    fn drop(&mut self) {
        if thread::panicking() {
            let _results = lock(&self.0.results);
            self.0.is_over.store(true, Relaxed);
            self.0.has_room.notify_all();
        }
    }
}

/// A panic on another thread ends the batch, and is raised again when the threads are joined.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
