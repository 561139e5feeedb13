//! The bounds that are derived from random specs are sound, and change no answer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use puzzle_run::Puzzle;

use super::{Family, folder, seeds};
use crate::guidance::{Strength, check_bounds, check_searches};
use crate::support::BACKENDS;

const QUICK_SPECS: u64 = 240;
const POSITIONS: usize = 150;
const WORK: u64 = 2_000_000;

#[test]
fn bounds_are_sound() {
    let (mut strengths, mut failed) = (Vec::new(), Vec::new());
    for seed in seeds(QUICK_SPECS) {
        let text = Family::of(seed).generate(seed);
        // A spec that is refused is for the test of agreement to report.
        let Ok(puzzle) = Puzzle::parse("random.puzzle", &text) else { continue };
        // Compiling takes longer than all the rest.
        let backend = BACKENDS[if seed % 7 < 2 { BACKENDS.len() - 1 } else { 0 }];
        let check = || {
            let levels = puzzle.levels().iter().take(2);
            let strengths = levels.map(|level| {
                let strength = check_bounds(&puzzle, level, POSITIONS, WORK);
                check_searches(&puzzle, level, backend, POSITIONS as u64, WORK);
                strength
            });
            strengths.max().unwrap_or(Strength::Zero)
        };
        match catch_unwind(AssertUnwindSafe(check)) {
            Ok(strength) => strengths.push(strength),
            Err(_) => {
                failed.push(seed);
                std::fs::write(folder().join(format!("bounds-{seed}.puzzle")), text)
                    .expect("a spec can be saved");
            }
        }
    }
    let count = |least| strengths.iter().filter(|&&strength| strength >= least).count();
    println!(
        "{} specs: {} were projected, {} got a bound above zero, and {} of those on a position that can win",
        strengths.len(),
        count(Strength::Zero),
        count(Strength::DeadEnds),
        count(Strength::Costs),
    );
    assert!(failed.is_empty(), "see {} for the seeds {failed:?}", folder().display());
    assert!(
        strengths.len() < 100 || 20 * count(Strength::Costs) > strengths.len(),
        "too few bounds guard anything"
    );
}
