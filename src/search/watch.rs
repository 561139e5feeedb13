//! Keeps a search within its time, its memory and its share of the threads.

use std::ops::ControlFlow;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::clock::Instant;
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
    /// At least 1, and no more in WebAssembly.
    pub threads: usize,
    /// Whether they share even the smallest layers, for tests.
    pub is_eager: bool,
    /// Whether helpers may leave [repeats](super::repeats) out, and whether any has been set to.
    pub may_drop_repeats: bool,
    pub drops_repeats: AtomicBool,
    seated: AtomicUsize,
    bytes: AtomicU64,
}

/// Counts one thread as busy with a search of its own, until it is dropped.
pub struct Seat<'a>(&'a Crew);

impl Crew {
    pub fn new(threads: usize) -> Self {
        let threads = if cfg!(target_family = "wasm") { 1 } else { threads.max(1) };
        let (drops_repeats, seated, bytes) = Default::default();
        Self { threads, is_eager: cfg!(test), may_drop_repeats: true, drops_repeats, seated, bytes }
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
    began: OnceLock<Instant>,
    /// In nanoseconds since `began`.
    next_report: AtomicU64,
    cost: AtomicU64,
    states: AtomicU64,
    bytes: AtomicU64,
    /// What this search's reports have added to the crew's count.
    shared_bytes: AtomicU64,
    /// All that it has added to that count, with its parts and their claims.
    own_bytes: AtomicU64,
    /// The search that this is a part of. Only the whole keeps `own_bytes` and `crowded`.
    whole: Option<&'a Watch<'a>>,
    /// Whether other searches have held memory meanwhile.
    crowded: AtomicBool,
    called_off: Option<&'a AtomicBool>,
}

impl<'a> Watch<'a> {
    pub fn new(limits: Limits, crew: &'a Crew, observer: Option<&'a Observer>) -> Self {
        Self::since(Instant::now().into(), limits, crew, observer)
    }

    /// Its time counts from [`Self::start`], or from the first look at it. Reading the clock is a good
    /// part of the work on a tiny level.
    pub fn unstarted(limits: Limits, crew: &'a Crew, observer: Option<&'a Observer>) -> Self {
        Self::since(OnceLock::new(), limits, crew, observer)
    }

    pub fn start(&self) -> Instant {
        *self.began.get_or_init(Instant::now)
    }

    /// The time so far, without starting it.
    #[cfg(feature = "native")]
    pub fn measured(&self) -> Duration {
        self.began.get().map_or(Duration::ZERO, |began| began.elapsed())
    }

    fn since(
        began: OnceLock<Instant>,
        limits: Limits,
        crew: &'a Crew,
        observer: Option<&'a Observer>,
    ) -> Self {
        Self {
            limits,
            crew,
            observer,
            began,
            next_report: AtomicU64::new(REPORT_EVERY.as_nanos() as u64),
            cost: AtomicU64::new(0),
            states: AtomicU64::new(0),
            bytes: AtomicU64::new(0),
            shared_bytes: AtomicU64::new(0),
            own_bytes: AtomicU64::new(0),
            whole: None,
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
    pub fn with_limits(&self, limits: Limits) -> Watch<'_> {
        let mut part = Watch::since(self.start().into(), limits, self.crew, self.observer);
        (part.whole, part.called_off) = (Some(self.whole()), self.called_off);
        part.note(self.cost.load(Relaxed), self.states.load(Relaxed), self.bytes.load(Relaxed));
        part
    }

    /// A watch over the retracing of what the search has found. The search's memory is free by
    /// then, and it has as much time again, so that an answer found just in time is still told.
    pub fn for_retracing(&self) -> Watch<'_> {
        self.release_states();
        let time = self.limits.time.map(|most| most.saturating_mul(2));
        self.with_limits(Limits { time, memory: self.limits.memory, ..Limits::default() })
    }

    /// Notes that the memory that was last reported has been freed.
    pub fn release_states(&self) {
        let reported = self.shared_bytes.load(Relaxed);
        if reported > 0 {
            self.shared_bytes.store(0, Relaxed);
            self.recount(reported, 0);
        }
    }

    /// Counts memory other than stored states towards the limit, if there is room for it.
    #[inline]
    pub fn claim(&self, bytes: u64) -> Result<Claim<'_>, Reason> {
        let mut claim = Claim::empty(self);
        claim.resize(bytes)?;
        Ok(claim)
    }

    fn whole(&self) -> &Self {
        self.whole.unwrap_or(self)
    }

    /// Changes one item of the crew's count.
    fn recount(&self, old: u64, new: u64) {
        self.crew.bytes.fetch_add(new.wrapping_sub(old), Relaxed);
        self.whole().own_bytes.fetch_add(new.wrapping_sub(old), Relaxed);
    }

    /// What the limit leaves for an item of the crew's count that now stands at `counted`.
    fn room_for(&self, counted: u64) -> u64 {
        let (all, whole) = (self.crew.bytes.load(Relaxed), self.whole());
        if all > whole.own_bytes.load(Relaxed) {
            whole.crowded.store(true, Relaxed);
        }
        self.limits.memory.unwrap_or(u64::MAX).saturating_sub(all.saturating_sub(counted))
    }

    pub fn was_crowded(&self) -> bool {
        self.crowded.load(Relaxed)
    }

    pub fn elapsed(&self) -> Duration {
        self.start().elapsed()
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
        if self.limits.memory.is_none() {
            return u64::MAX;
        }
        let mut mine = self.shared_bytes.load(Relaxed);
        if bytes.abs_diff(mine) >= SHARED_BYTES_STEP {
            self.recount(mine, bytes);
            self.shared_bytes.store(bytes, Relaxed);
            mine = bytes;
        }
        self.room_for(mine)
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
        self.release_states();
    }
}

/// Memory that counts towards a watch's limit until this is dropped.
pub struct Claim<'a> {
    watch: &'a Watch<'a>,
    bytes: u64,
}

impl<'a> Claim<'a> {
    pub fn empty(watch: &'a Watch<'a>) -> Self {
        Self { watch, bytes: 0 }
    }

    pub fn watch(&self) -> &'a Watch<'a> {
        self.watch
    }

    /// Makes it a claim on `bytes`, if there is room. A small change is not counted.
    #[inline]
    pub fn resize(&mut self, bytes: u64) -> Result<(), Reason> {
        if bytes.abs_diff(self.bytes) < SHARED_BYTES_STEP {
            return Ok(());
        }
        // It is counted first, so that two threads cannot both take the same room.
        let old = std::mem::replace(&mut self.bytes, bytes);
        self.watch.recount(old, bytes);
        if bytes > old.max(self.watch.room_for(bytes)) { Err(Reason::Memory) } else { Ok(()) }
    }
}

impl Drop for Claim<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.bytes > 0 {
            self.watch.recount(self.bytes, 0);
        }
    }
}

/// One value's share of limits that outlive any call, such as those of a line of play. Its bytes
/// count towards them until it is dropped.
pub struct Share {
    budget: Arc<Budget>,
    bytes: u64,
}

struct Budget {
    limits: Limits,
    crew: Crew,
    /// A panic in the observer leaves nothing here half changed.
    observer: AssertUnwindSafe<Box<Observer>>,
    began: Instant,
    stopped: OnceLock<Reason>,
}

impl Share {
    /// An empty share of new limits, whose time counts from now.
    pub fn first(limits: Limits, observer: Box<Observer>) -> Self {
        let (crew, observer) = (Crew::new(1), AssertUnwindSafe(observer));
        Self {
            budget: Arc::new(Budget {
                limits,
                crew,
                observer,
                began: Instant::now(),
                stopped: OnceLock::new(),
            }),
            bytes: 0,
        }
    }

    /// Another share of the same limits.
    pub fn another(&self, bytes: u64) -> Self {
        self.budget.crew.bytes.fetch_add(bytes, Relaxed);
        Self { budget: self.budget.clone(), bytes }
    }

    /// A watch over one piece of work within the limits.
    pub fn watch(&self) -> Watch<'_> {
        let Budget { limits, crew, observer, began, .. } = &*self.budget;
        Watch::since((*began).into(), *limits, crew, Some(&*observer.0))
    }

    /// Whether the limits still hold.
    pub fn check(&self) -> Result<(), Reason> {
        let Budget { limits, crew, stopped, .. } = &*self.budget;
        let most = limits.memory.unwrap_or(u64::MAX).max(SHARED_BYTES_STEP);
        match stopped.get() {
            Some(&reason) => Err(reason),
            None if crew.bytes.load(Relaxed) > most => Err(self.stop(Reason::Memory)),
            None => self.watch().check().map_err(|reason| self.stop(reason)),
        }
    }

    /// Makes every later check fail, and gives the first reason for that.
    pub fn stop(&self, reason: Reason) -> Reason {
        *self.budget.stopped.get_or_init(|| reason)
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.budget.crew.bytes.fetch_sub(self.bytes, Relaxed);
    }
}
