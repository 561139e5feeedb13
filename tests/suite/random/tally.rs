//! Measures how much the random levels test.

use std::collections::BTreeMap;
use std::fmt;

use puzzle_run::{FastPath, Verdict};

use super::agreement::Checked;
use super::outcome::Ending;

#[derive(Default)]
pub struct Tally {
    specs: usize,
    levels: usize,
    telling: usize,
    shares: BTreeMap<&'static str, usize>,
    states: Vec<u64>,
    moves: Vec<u64>,
    /// For each fast path, how many levels took it.
    fast_paths: BTreeMap<usize, usize>,
}

impl Tally {
    pub fn add(&mut self, levels: &[Checked]) {
        self.specs += 1;
        for Checked { outcome, confirmed, fast_paths } in levels {
            for (index, &path) in FastPath::ALL.iter().enumerate() {
                *self.fast_paths.entry(index).or_default() +=
                    usize::from(fast_paths.contains(path));
            }
            self.levels += 1;
            self.telling += usize::from(outcome.is_telling());
            *self.shares.entry("decided by the reference too").or_default() +=
                usize::from(*confirmed);
            let ending = match &outcome.ending {
                Ending::Fault { .. } => "fault",
                Ending::Verdict(Verdict::Solved(solution)) => {
                    self.moves.push(solution.moves);
                    "solved"
                }
                Ending::Verdict(Verdict::Unsolvable) => "unsolvable",
                Ending::Verdict(_) => "undecided",
            };
            *self.shares.entry(ending).or_default() += 1;
            self.states.extend(outcome.backend.map(|_| outcome.states));
        }
    }

    /// Whether most levels took some searching to decide.
    pub fn is_telling(&self) -> bool {
        2 * self.telling > self.levels
    }

    pub fn has_reached(&self, path: FastPath) -> bool {
        self.fast_paths.get(&(path as usize)).is_some_and(|&levels| levels > 0)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{} specs passed, with {} levels", self.specs, self.levels)?;
        for (name, count) in self.shares.iter().chain([(&"took some searching", &self.telling)]) {
            writeln!(f, "{:>4}% {name}", 100 * count / self.levels.max(1))?;
        }
        for (name, values) in [("states", &self.states), ("moves", &self.moves)] {
            let mut sorted = values.clone();
            sorted.sort_unstable();
            let percentiles =
                [10, 50, 90].map(|percent| sorted.get(sorted.len() * percent / 100).unwrap_or(&0));
            writeln!(f, "{name} at the 10th, 50th and 90th percentile: {percentiles:?}")?;
        }
        let taken = self
            .fast_paths
            .iter()
            .map(|(&index, levels)| format!("{:?} {levels}", FastPath::ALL[index]));
        writeln!(f, "levels on each fast path: {}", taken.collect::<Vec<_>>().join(", "))
    }
}
