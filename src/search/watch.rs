//! Keeps a search within its time, its memory and its share of the threads.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use super::{Limits, Reason};

/// How far a search has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The cost of the states that are being expanded.
    pub cost: u64,
    /// How many states were visited.
    pub states: u64,
    /// The memory that they take.
    pub bytes: u64,
    /// The time since the search began.
    pub elapsed: Duration,
}

/// Hears of a search's progress, and may end it.
pub type Observer = dyn Fn(&Progress) -> ControlFlow<()> + Send + Sync;

const REPORT_EVERY: Duration = Duration::from_millis(5);

/// Searches below this size leave the shared count of memory alone, so they do not contend for it.
const SHARED_BYTES_STEP: u64 = 1 << 20;

/// The threads and the memory that searches running side by side share.
pub struct Crew {
    threads: usize,
    seated: AtomicUsize,
    bytes: AtomicU64,
}

/// Counts one thread as busy with a search of its own, until it is dropped.
pub struct Seat<'a>(&'a Crew);

impl Crew {
    pub fn new(threads: usize) -> Self {
        Self { threads: threads.max(1), seated: AtomicUsize::new(0), bytes: AtomicU64::new(0) }
    }

    pub fn sit(&self) -> Seat<'_> {
        self.seated.fetch_add(1, Relaxed);
        Seat(self)
    }

    /// How many idle threads one search may borrow just now.
    pub fn spare_threads(&self) -> usize {
        let seated = self.seated.load(Relaxed).max(1);
        self.threads.saturating_sub(seated) / seated
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        self.0.seated.fetch_sub(1, Relaxed);
    }
}

/// The limits of one search. The search reports to it, and a slow space may ask it in between.
pub struct Watch<'a> {
    pub limits: Limits,
    pub crew: &'a Crew,
    observer: Option<&'a Observer>,
    began: Instant,
    /// In nanoseconds since `began`.
    next_report: AtomicU64,
    cost: AtomicU64,
    states: AtomicU64,
    bytes: AtomicU64,
    /// What this search has added to the crew's count.
    shared_bytes: AtomicU64,
    /// Whether other searches have held memory meanwhile.
    crowded: AtomicBool,
    called_off: Option<&'a AtomicBool>,
}

impl<'a> Watch<'a> {
    pub fn new(limits: Limits, crew: &'a Crew, observer: Option<&'a Observer>) -> Self {
        Self {
            limits,
            crew,
            observer,
            began: Instant::now(),
            next_report: AtomicU64::new(REPORT_EVERY.as_nanos() as u64),
            cost: AtomicU64::new(0),
            states: AtomicU64::new(0),
            bytes: AtomicU64::new(0),
            shared_bytes: AtomicU64::new(0),
            crowded: AtomicBool::new(false),
            called_off: None,
        }
    }

    /// The search is also interrupted once `called_off` is set.
    pub fn until(mut self, called_off: &'a AtomicBool) -> Self {
        self.called_off = Some(called_off);
        self
    }

    /// A watch over a part of this search, whose time counts from the same moment.
    pub fn with_limits(&self, limits: Limits) -> Self {
        let mut part = Self::new(limits, self.crew, self.observer);
        (part.began, part.called_off) = (self.began, self.called_off);
        part.note(self.cost.load(Relaxed), self.states.load(Relaxed), self.bytes.load(Relaxed));
        part
    }

    pub fn was_crowded(&self) -> bool {
        self.crowded.load(Relaxed)
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    /// Notes how far the search is, and tells whether it may go on.
    pub fn report(&self, cost: u64, states: u64, bytes: u64) -> Result<(), Reason> {
        self.note(cost, states, bytes);
        if bytes > self.memory_for_me(bytes) {
            return Err(Reason::Memory);
        }
        self.check()
    }

    fn note(&self, cost: u64, states: u64, bytes: u64) {
        self.cost.store(cost, Relaxed);
        self.states.store(states, Relaxed);
        self.bytes.store(bytes, Relaxed);
    }

    /// The most memory that this search may hold, given that it holds `bytes` now.
    pub fn memory_for_me(&self, bytes: u64) -> u64 {
        let Some(limit) = self.limits.memory else { return u64::MAX };
        let mut mine = self.shared_bytes.load(Relaxed);
        if bytes.abs_diff(mine) >= SHARED_BYTES_STEP {
            self.crew.bytes.fetch_add(bytes.wrapping_sub(mine), Relaxed);
            self.shared_bytes.store(bytes, Relaxed);
            mine = bytes;
        }
        let others = self.crew.bytes.load(Relaxed).saturating_sub(mine);
        if others > 0 {
            self.crowded.store(true, Relaxed);
        }
        limit.saturating_sub(others)
    }

    /// Whether the search may go on, as far as the time and the observer go.
    pub fn check(&self) -> Result<(), Reason> {
        let elapsed = self.elapsed();
        if self.limits.time.is_some_and(|most| elapsed >= most) {
            return Err(Reason::Time);
        }
        if self.called_off.is_some_and(|flag| flag.load(Relaxed)) {
            return Err(Reason::Interrupted);
        }
        let Some(observer) = self.observer else { return Ok(()) };
        if elapsed < Duration::from_nanos(self.next_report.load(Relaxed)) {
            return Ok(());
        }
        self.next_report.store((elapsed + REPORT_EVERY).as_nanos() as u64, Relaxed);
        let [cost, states, bytes] =
            [&self.cost, &self.states, &self.bytes].map(|n| n.load(Relaxed));
        match observer(&Progress { cost, states, bytes, elapsed }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Reason::Interrupted),
        }
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        let mine = *self.shared_bytes.get_mut();
        if mine > 0 {
            self.crew.bytes.fetch_sub(mine, Relaxed);
        }
    }
}
