//! The bounds that are derived from random specs are sound, and change no answer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use puzzle_run::{FastPath, Puzzle};

use super::dice::Dice;
use super::{Family, folder, seeds};
use crate::guidance::{Strength, check_bounds, check_searches};
use crate::support::BACKENDS;

const QUICK_SPECS: u64 = 240;
const POSITIONS: usize = 150;
const WORK: u64 = 2_000_000;
/// Only a guided search takes these.
pub const FAST_PATHS: [FastPath; 2] = [FastPath::OutwardTable, FastPath::Parts];

#[test]
fn bounds_are_sound() {
    let (mut strengths, mut failed, mut taken) = (Vec::new(), Vec::new(), Vec::new());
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
                taken.push(check_searches(&puzzle, level, backend, POSITIONS as u64, WORK));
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
    for path in FAST_PATHS {
        let levels = taken.iter().filter(|taken| taken.contains(path)).count();
        println!("{path:?}: {levels} levels");
        assert!(levels > 0 || strengths.len() < 100, "no spec reaches {path:?}");
    }
    assert!(failed.is_empty(), "see {} for the seeds {failed:?}", folder().display());
    assert!(
        strengths.len() < 100 || 20 * count(Strength::Costs) > strengths.len(),
        "too few bounds guard anything"
    );
}

/// Dials that turn both ways, but some of them only while another stands right, or at another cost.
fn dials(dice: &Dice) -> String {
    let (count, top) = (dice.within(3..=4), dice.within(2..=3));
    let mut text = format!("var dial[1..{count}] in 0..{top} = {}\n", dice.below(top + 1));
    let guard = |own: usize| {
        let (other, test) = (1 + (own + dice.below(count - 1)) % count, dice.pick(&["==", "!="]));
        format!("require dial[{other}] {test} {}; ", dice.below(top + 1))
    };
    for pair in 0..count + dice.below(4) {
        let (own, by) = (1 + pair % count, if pair < count { 1 } else { dice.within(1..=top) });
        let (mut needs, mut cost) = (String::new(), 1);
        for (name, by) in [("up", by), ("down", top + 1 - by)] {
            if dice.chance(if name == "up" { 0.4 } else { 0.1 }) {
                (needs, cost) = (guard(own), dice.pick(&[0, 1, 1, 1, 1, 1, 1, 2]));
            }
            let turn = format!("dial[{own}] = (dial[{own}] + {by}) % {}", top + 1);
            text += &format!("move {name}{pair} cost {cost} {{ {needs}{turn} }}\n");
        }
    }
    let goal = |own| format!("dial[{own}] {} {}", dice.pick(&["==", "==", "!="]), dice.below(top));
    text + &format!("win when {}\nlevel\n", Vec::from_iter((1..=count).map(goal)).join(" and "))
}

#[test]
fn bounds_are_sound_where_moves_only_seem_to_have_inverses() {
    let (mut specs, mut outward) = (0, 0);
    for seed in seeds(QUICK_SPECS / 4) {
        let text = dials(&Dice::new(seed));
        let puzzle = Puzzle::parse("dials.puzzle", &text).unwrap();
        let check = || {
            check_bounds(&puzzle, &puzzle.levels()[0], 256, WORK);
            check_searches(&puzzle, &puzzle.levels()[0], BACKENDS[0], 256, WORK)
        };
        let taken = catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|_| panic!("{text}"));
        (specs, outward) = (specs + 1, outward + u32::from(taken.contains(FastPath::OutwardTable)));
    }
    println!("{outward} of {specs} specs had a table that was filled outwards");
    assert!(specs < 50 || 4 * outward > specs);
}
