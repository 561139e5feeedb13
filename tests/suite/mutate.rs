//! Seeded damage to files, for the tests that no input may cause a panic.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// What is likely to matter to any reader of text.
const AWKWARD: &[&str] = &[
    "\n",
    "\n\n",
    "\r",
    " ",
    "\t",
    ",",
    ";",
    ":",
    "0",
    "1",
    "-1",
    "99999",
    "9223372036854775807",
    "-9223372036854775808",
    "\0",
    "\x1a",
    "\x1b[2J",
    "\u{a0}",
    "\u{feff}",
    "é",
    "壁",
    "🧱\u{fe0f}",
    "\u{2003}",
    "\"\"\"",
    "//",
];

pub struct Mutator {
    random: ChaCha8Rng,
    words: &'static [&'static str],
}

/// The number of cases to try: `quick`, unless `PUZZLE_FUZZ_RUNS` asks for a longer run.
pub fn runs(quick: u64) -> u64 {
    std::env::var("PUZZLE_FUZZ_RUNS").map_or(quick, |runs| runs.parse().expect("a number of runs"))
}

impl Mutator {
    /// `words` are those of the format under test. There is at least one.
    pub fn new(seed: u64, words: &'static [&'static str]) -> Self {
        Self { random: ChaCha8Rng::seed_from_u64(seed), words }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.random.next_u64() % bound as u64) as usize
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    /// A copy with one to four changes.
    pub fn mutate(&mut self, original: &[u8]) -> Vec<u8> {
        let mut bytes = original.to_vec();
        for _ in 0..=self.below(4) {
            self.change(&mut bytes);
        }
        bytes
    }

    fn change(&mut self, bytes: &mut Vec<u8>) {
        let at = self.below(bytes.len() + 1);
        let short = at..bytes.len().min(at + self.below(4));
        let (line, elsewhere) = (line_around(bytes, at), self.below(bytes.len() + 1));
        let (replaced, with) = match self.below(10) {
            0 | 1 => (short, self.pick(AWKWARD).as_bytes().to_vec()),
            2 | 3 => (short, self.pick(self.words).as_bytes().to_vec()),
            4 => (short, Vec::new()),
            5 => (short, vec![self.below(256) as u8]),
            6 => (short, bytes[elsewhere..].iter().take(1 + self.below(12)).copied().collect()),
            7 => (line, Vec::new()),
            8 => (line.start..line.start, bytes[line_around(bytes, elsewhere)].to_vec()),
            _ if self.below(2) == 0 => (at..bytes.len(), Vec::new()),
            _ => (at..at, bytes[short].repeat(self.below(300))),
        };
        bytes.splice(replaced, with);
    }
}

fn line_around(bytes: &[u8], at: usize) -> std::ops::Range<usize> {
    let start = memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |newline| newline + 1);
    start..memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |newline| at + newline + 1)
}
