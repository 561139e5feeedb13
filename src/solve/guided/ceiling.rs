//! Chooses the ceiling of each round, so that the rounds about double in size.
//!
//! Then all the earlier ones together take no longer than the last. A ceiling that is too high
//! costs states, and changes no answer.

const GROWTH: f64 = 2.5;

#[derive(Default)]
pub struct Ceilings {
    /// The last round's ceiling, and its states if the next round's can be compared with them.
    last: Option<(u64, Option<u64>)>,
    stride: u64,
}

impl Ceilings {
    pub fn next(&self, at_least: u64) -> u64 {
        self.last.map_or(0, |(ceiling, _)| ceiling.saturating_add(self.stride)).max(at_least)
    }

    pub fn note(&mut self, ceiling: u64, states: Option<u64>) {
        if let (Some((lower, Some(fewer))), Some(states)) = (self.last, states) {
            let (rise, growth) = (ceiling - lower, states as f64 / fewer.max(1) as f64);
            // It goes by small steps, since a round that grows slowly may be about to grow fast.
            let times = (1..4).take_while(|&times| growth.powi(times + 1) <= GROWTH).count() as u64;
            self.stride = match times {
                0 if growth > GROWTH * GROWTH => rise / 2,
                0 => rise,
                _ => rise.saturating_mul(times.min(2) + 1),
            };
        }
        self.last = Some((ceiling, states));
    }
}
