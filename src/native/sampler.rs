//! Decides which expansions the interpreter repeats: as many as fit in a fixed share of the time.
//!
//! Credit accrues with the clock, and a check spends what it takes. Checks are thus spread over a
//! search, and over the levels of a batch, as the time is.

use std::time::Duration;

use crate::search::Instant;

/// The share of the time that is spent on checks. Deciding on them takes a little more.
const SHARE: f64 = 0.02;
/// The most credit, in seconds, that is saved while nothing is searched.
const MAX_CREDIT: f64 = 1e-3;
/// How far into debt one check may run before it is given up.
const MAX_DEBT: f64 = 1e-3;
/// About the least that a check takes for each piece, in seconds. A check that is given up shows
/// nothing, so none is begun with less.
const TIME_PER_PIECE: f64 = 1e-6;
/// While there is no credit, the clock is read after at most this many states.
const MAX_GAP: u32 = 1024;

#[derive(Clone)]
pub struct Sampler {
    /// The words of states that pass before the next look at the clock.
    pub gap: usize,
    /// In seconds, as of `updated`.
    credit: f64,
    updated: Instant,
    /// The credit that the next check needs, going by the last.
    needed: f64,
    /// Keeps the gaps from falling into step with a batch of like levels. A browser's clock is too
    /// coarse to do that alone.
    noise: u32,
}

impl Default for Sampler {
    fn default() -> Self {
        Self { gap: 0, credit: 0.0, updated: Instant::now(), needed: 0.0, noise: 0 }
    }
}

impl Sampler {
    /// How long a check may take, if one is due. Otherwise it sets a new gap.
    pub fn allowance(&mut self, state_words: usize, pieces: usize) -> Option<Duration> {
        let passed = self.advance();
        let needed = self.needed.max(TIME_PER_PIECE * pieces as f64 - MAX_DEBT);
        self.credit = (self.credit + SHARE * passed.as_secs_f64()).min(MAX_CREDIT + needed);
        let is_due = self.credit >= needed;
        self.noise = (self.noise ^ passed.subsec_nanos()).wrapping_mul(0x9E37_79B1).wrapping_add(1);
        self.gap = if is_due { 0 } else { (1 + (self.noise >> 16) % MAX_GAP) as usize };
        self.gap *= state_words;
        is_due.then(|| Duration::from_secs_f64(self.credit + MAX_DEBT))
    }

    /// Charges the time since the allowance. After a check that was given up, it saves for a longer one.
    pub fn charge(&mut self, was_finished: bool) {
        let taken = self.advance().as_secs_f64();
        self.credit -= taken;
        self.needed = if was_finished { (taken - MAX_DEBT).max(0.0) } else { 2.0 * taken };
    }

    fn advance(&mut self) -> Duration {
        let last = std::mem::replace(&mut self.updated, Instant::now());
        self.updated - last
    }
}
