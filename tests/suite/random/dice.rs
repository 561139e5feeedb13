//! Seeded choices.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// Rolls through a shared reference, so that one choice may be an argument of another.
pub struct Dice(RefCell<ChaCha8Rng>);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(RefCell::new(ChaCha8Rng::seed_from_u64(seed)))
    }

    /// A number from 0 up to, but short of, 1.
    pub fn fraction(&self) -> f64 {
        f64::from(self.0.borrow_mut().next_u32()) / 2_f64.powi(32)
    }

    pub fn chance(&self, probability: f64) -> bool {
        self.fraction() < probability
    }

    pub fn below(&self, bound: usize) -> usize {
        (self.fraction() * bound as f64) as usize
    }

    pub fn within(&self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.below(range.end() - range.start() + 1)
    }

    pub fn pick<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn shuffle<T>(&self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
