//! Random well-typed specs, on which every way of solving must agree.
//!
//! | variable | meaning |
//! | --- | --- |
//! | `RANDOM_SEED` | the first seed. A seed and a bound on states give one spec |
//! | `RANDOM_SPECS` | how many specs, for each test. With it, the run of free drafts goes on past failures, and writes each, shrunk, to `target/tmp/random/` |
//! | `RANDOM_STATES` | the most states that one search may store |
//! | `RANDOM_FILE` | a spec to check in place of random ones, such as one that failed. Give its seed too, which picks the optimisations |
//!
//! `RANDOM_SPECS=5000 cargo test --test suite random:: -- --nocapture` is a long run.

mod agreement;
mod dice;
mod grammar;
mod outcome;
mod picture;
mod reference;
mod rules;
mod shrink;
mod spec;
mod tally;
#[cfg(feature = "native")]
mod themes;

use std::path::Path;
use std::{env, fs};

use tally::Tally;

const QUICK_SPECS: u64 = 16;
const QUICK_STATES: u64 = 800;
const LONG_STATES: u64 = 3000;

#[test]
fn every_way_of_solving_agrees() {
    let seeds = seeds(QUICK_SPECS);
    let states = |default| setting("RANDOM_STATES").unwrap_or(default);
    if let Ok(file) = env::var("RANDOM_FILE") {
        let text = fs::read_to_string(file).expect("RANDOM_FILE can be read");
        agreement::check(&text, seeds.start, states(LONG_STATES))
            .unwrap_or_else(|failure| panic!("{failure}"));
    } else if setting("RANDOM_SPECS").is_some() {
        long_run(seeds, states(LONG_STATES));
    } else {
        quick_run(seeds, states(QUICK_STATES));
    }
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

fn quick_run(seeds: impl Iterator<Item = u64>, states: u64) {
    let mut tally = Tally::default();
    for seed in seeds {
        let text = spec::generate(seed, states);
        match agreement::check(&text, seed, states) {
            Ok(levels) => tally.add(&levels),
            Err(failure) => panic!("seed {seed}, with {states} states: {failure}\n\n{text}"),
        }
    }
    assert!(
        tally.is_telling(),
        "the random levels have become too dull to guard anything:\n{tally}"
    );
}

fn long_run(seeds: impl Iterator<Item = u64>, states: u64) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("random");
    fs::create_dir_all(&folder).expect("the target directory can be written");
    let save =
        |name: &str, text: String| fs::write(folder.join(name), text).expect("a spec can be saved");
    let mut tally = Tally::default();
    let mut failed = Vec::new();
    for seed in seeds {
        let text = spec::generate(seed, states);
        // Bad machine code can end the process, and then this file is the only trace.
        save("latest.puzzle", format!("// Seed {seed}.\n{text}"));
        match agreement::check(&text, seed, states) {
            Ok(levels) => tally.add(&levels),
            Err(failure) => {
                let (text, failure) = shrink::shrink(&text, failure, |text| {
                    agreement::check(text, seed, states).err()
                });
                println!("seed {seed}: {}", failure.claim);
                let notes: String =
                    failure.to_string().lines().map(|line| format!("// {line}\n")).collect();
                save(&format!("{seed}.puzzle"), format!("{text}\n// Seed {seed}.\n{notes}"));
                failed.push(seed);
            }
        }
    }
    println!("{tally}");
    assert!(failed.is_empty(), "seeds {failed:?} failed; their specs are in {}", folder.display());
}
