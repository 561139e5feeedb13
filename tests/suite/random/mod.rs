//! Random well-typed specs, on which every way of solving must agree.
//!
//! | variable | meaning |
//! | --- | --- |
//! | `RANDOM_SEED` | the first seed. A seed and a bound on states give one spec |
//! | `RANDOM_SPECS` | how many specs |
//! | `RANDOM_FAMILY` | only one family: 0 for free drafts, 4 for those with lists and other boards, 5 for local moves, 6 for tiny specs |
//! | `RANDOM_STATES` | the most states that one search of a free draft may store |
//! | `RANDOM_FILE` | a spec to check in place of random ones, such as one that failed. Give its seed too, which picks the optimisations |
//!
//! A spec that fails is written, shrunk, to `target/tmp/random/`. The others are left in `agreed/`
//! there, for `web/tests/engine.test.ts` to try as WebAssembly.
//! `RANDOM_SPECS=5000 cargo test --test suite random:: -- --nocapture` is a long run.

mod agreement;
#[cfg(feature = "native")]
mod batches;
mod dice;
mod formatting;
mod grammar;
mod guidance;
mod outcome;
mod partitioned;
mod picture;
mod reference;
mod rules;
mod shrink;
mod spec;
mod tally;
mod themes;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::{env, fs, thread};

use puzzle_run::FastPath;

use dice::Dice;
use tally::Tally;

const QUICK_SPECS: u64 = 640;
const DRAFT_STATES: u64 = 800;
const THEME_STATES: u64 = 300;

/// How a seed becomes a spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Family {
    Draft,
    Lists,
    Crowd,
    Marbles,
    Walker,
    Local,
    Tiny,
}

impl Family {
    /// The tiny specs take the least time, and so are the most.
    fn of(seed: u64) -> Self {
        let seed = setting("RANDOM_FAMILY").unwrap_or(seed);
        [Self::Draft, Self::Crowd, Self::Marbles, Self::Walker, Self::Lists, Self::Local]
            .get(seed as usize % 40)
            .copied()
            .unwrap_or(Self::Tiny)
    }

    fn states(self) -> u64 {
        match self {
            Self::Draft => setting("RANDOM_STATES").unwrap_or(DRAFT_STATES),
            Self::Lists | Self::Crowd | Self::Marbles | Self::Walker | Self::Local => THEME_STATES,
            Self::Tiny => agreement::TINY_STATES,
        }
    }

    fn generate(self, seed: u64) -> String {
        match self {
            Self::Draft | Self::Lists => spec::generate(seed, self.states(), self == Self::Lists),
            Self::Crowd => themes::crowd(&Dice::new(seed)),
            Self::Marbles => themes::marbles(&Dice::new(seed)),
            Self::Walker => themes::walker(&Dice::new(seed)),
            Self::Local => themes::local(&Dice::new(seed)),
            Self::Tiny => themes::tiny(&Dice::new(seed)),
        }
    }
}

#[test]
fn every_way_of_solving_agrees() {
    let seeds = seeds(QUICK_SPECS);
    if let Ok(file) = env::var("RANDOM_FILE") {
        let text = fs::read_to_string(file).expect("RANDOM_FILE can be read");
        let checked = agreement::check(&text, seeds.start, Family::of(seeds.start).states());
        return checked.map(drop).unwrap_or_else(|failure| panic!("{failure}"));
    }
    let is_whole = seeds.end - seeds.start >= QUICK_SPECS && setting("RANDOM_FAMILY").is_none();
    let (seeds, tallies, failed) = (Mutex::new(seeds), Mutex::default(), Mutex::new(Vec::new()));
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(seed) = { seeds.lock().unwrap().next() } {
                    if let Err(claim) = check_seed(seed, &tallies) {
                        failed.lock().unwrap().push(format!("seed {seed}: {claim}"));
                    }
                }
            });
        }
    });
    let (tallies, failed) = (tallies.into_inner().unwrap(), failed.into_inner().unwrap());
    tallies.iter().for_each(|(family, tally)| println!("{family:?}: {tally}"));
    assert!(failed.is_empty(), "see {}:\n{}", folder().display(), failed.join("\n"));
    if is_whole {
        assert!(tallies[&Family::Draft].is_telling(), "the drafts are too dull to guard anything");
        // A sweep, a batch and guidance need inputs or options of their own, and their tests see to their paths.
        let missed: Vec<_> = (FastPath::ALL.iter())
            .filter(|&&path| {
                cfg!(feature = "native")
                    && ![
                        FastPath::Sweep,
                        FastPath::Drift,
                        FastPath::RepeatedHeader,
                        FastPath::Shelf,
                    ]
                    .contains(&path)
                    && !guidance::FAST_PATHS.contains(&path)
            })
            .filter(|&&path| !tallies.values().any(|tally| tally.has_reached(path)))
            .collect();
        assert!(missed.is_empty(), "no random spec reaches {missed:?}");
    }
}

/// Of every family in turn.
pub fn varied_spec(seed: u64) -> String {
    Family::of(seed % 10).generate(seed)
}

fn check_seed(seed: u64, tallies: &Mutex<BTreeMap<Family, Tally>>) -> Result<(), String> {
    let family = Family::of(seed);
    let (text, file) = (family.generate(seed), folder().join(format!("{seed}.puzzle")));
    // Bad machine code can end the process, and then this file is the only trace.
    fs::write(&file, &text).expect("a spec can be saved");
    let check = |text: &str| agreement::check(text, seed, family.states());
    match check(&text) {
        Ok(levels) => {
            tallies.lock().unwrap().entry(family).or_default().add(&levels);
            let kept = folder().join(format!("agreed/{seed}.puzzle"));
            fs::rename(file, kept).map_err(|error| error.to_string())
        }
        Err(failure) => {
            let (text, failure) = shrink::shrink(&text, failure, |text| check(text).err());
            let notes: String =
                failure.to_string().lines().map(|line| format!("// {line}\n")).collect();
            fs::write(file, format!("{text}\n{notes}")).expect("a spec can be saved");
            Err(failure.claim)
        }
    }
}

fn folder() -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("random");
    fs::create_dir_all(folder.join("agreed")).expect("the target directory can be written");
    folder
}

fn seeds(quick_specs: u64) -> std::ops::Range<u64> {
    let first = setting("RANDOM_SEED").unwrap_or(0);
    first..first + setting("RANDOM_SPECS").unwrap_or(quick_specs)
}

fn setting(name: &str) -> Option<u64> {
    env::var(name)
        .ok()
        .map(|value| value.parse().unwrap_or_else(|_| panic!("{name} is not a whole number")))
}
