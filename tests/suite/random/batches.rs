//! A judge's batch of levels that differ only in where things are, for which there are shorter ways
//! through reading, set-up and the search.

use puzzle_run::{Backend, FastPath, Optimisations, Puzzle, Solver};

use super::dice::Dice;
use super::outcome::{Outcome, options};
use super::{Family, seeds};

const CASES_PER_PICTURE: usize = 6;
const FAST_PATHS: [FastPath; 4] =
    [FastPath::RepeatedHeader, FastPath::Redrawn, FastPath::SmallLevel, FastPath::Shelf];

/// What keeps a level from being set up like the last, or from being in play, and some near misses.
const OPENINGS: [&str; 7] = [
    "var odd = count(goal) % 2 == 1; win when odd",
    "var wide = cols > 5; lose when wide",
    "param quota = count(fire); win when quota == 2",
    "param quota = 2; var stock in 0..3 = quota; lose when stock == 1",
    "var late = false; start { late = cell(0, 0) on floor }; lose when late",
    "piece mark ghost at cell(0, 0); lose when mark on goal",
    "win when cell(0, 1) on goal",
];
/// The last needs the interpreter.
const OUTPUTS: [&str; 4] = [
    "",
    "",
    "output \"#{case}: {moves} {cost}\" else \"#{case}\"",
    "output \"{cost + rows}\" else \"{cols}\"",
];

/// Each picture several times over, with its cells shuffled, and now and then one of them changed.
fn cases(spec: &str, dice: &Dice) -> String {
    // With few pieces a state is short, and its plan can be kept.
    let (mut cases, left_out) = (Vec::new(), dice.pick(&[&[][..], &['G', 'P'], &['G', 'P']]));
    for picture in spec.split("\"\"\"").skip(1).step_by(2) {
        let rows: Vec<_> = picture.split_whitespace().collect();
        let mut cells: Vec<_> = rows.concat().replace(left_out, ".").chars().collect();
        for _ in 0..CASES_PER_PICTURE {
            dice.shuffle(&mut cells);
            // Losing or doubling a `piece` is a mistake, which ends the batch.
            let is_harmless = !cells[..2].iter().any(|&cell| "SRB".contains(cell));
            if dice.chance(if is_harmless { 0.2 } else { 0.02 }) {
                cells[0] = dice.pick(&['.', '#', 'T', cells[1], cells[1]]);
            }
            let lines = cells.chunks(rows[0].len()).map(|row| String::from_iter(row) + "\n");
            cases.push(format!("{} {}\n{}", rows.len(), rows[0].len(), String::from_iter(lines)));
        }
    }
    if dice.chance(0.5) {
        dice.shuffle(&mut cases);
    }
    cases.concat()
}

#[test]
fn a_batch_agrees_with_its_levels_solved_one_by_one() {
    let (mut levels, mut taken) = (0, [0; FAST_PATHS.len()]);
    for seed in seeds(120) {
        let (dice, families) = (Dice::new(seed), [Family::Marbles, Family::Walker, Family::Tiny]);
        let spec = families[seed as usize % 3].generate(seed);
        if spec.contains("thin walls") {
            continue;
        }
        let opening = if seed % 2 == 0 { "" } else { OPENINGS[seed as usize / 2 % OPENINGS.len()] };
        let output = dice.pick(&OUTPUTS[..OUTPUTS.len() - usize::from(opening.is_empty())]);
        let text = format!("{spec}\n{opening}\ninput rows cols grid\n{output}\n");
        let (puzzle, input) =
            (Puzzle::parse("batch.puzzle", &text).expect(&text), cases(&spec, &dice));
        let [(plainly_read, _), (read, reading)] =
            [Optimisations::NONE, Optimisations::ALL].map(|switches| {
                let mut reader = puzzle.read_cases("input", input.as_bytes());
                reader.optimise(switches);
                (Vec::from_iter(&mut reader), reader.optimise(switches))
            });
        assert_eq!(format!("{read:?}"), format!("{plainly_read:?}"), "seed {seed}\n{input}");

        let some = Optimisations::from_bits(dice.below(1 << 32) as u32);
        let optimisations = dice.pick(&[Optimisations::ALL, Optimisations::ALL, some]);
        let is_swept = families[seed as usize % 3] == Family::Walker;
        let solver = |backend, optimisations| {
            let mut options = options(backend, optimisations, 1, 300);
            (options.paths, options.output) = (false, true);
            if is_swept {
                (options.limits.states, options.limits.moves) = (None, Some(8));
                options.exact_counts = false;
            }
            let mut solver = Solver::new(&puzzle, options);
            solver.on_warning(move |warning| panic!("seed {seed}: {}", warning.message()));
            solver
        };
        let mut batch = solver(Backend::Native, optimisations);
        // With pauses between its levels, a batch would check them all, and leave the short way for that.
        let results: Vec<_> = read.iter().flatten().map(|level| batch.solve(level)).collect();
        for (level, result) in read.iter().flatten().zip(results) {
            let alone = solver(Backend::Interpreter, Optimisations::NONE).solve(level);
            let [(line, expected), (got_line, got)] = [alone, result].map(|result| {
                (result.as_ref().ok().and_then(|it| it.output.clone()), Outcome::of(result))
            });
            let place = format!("seed {seed}, case {}\n\n{text}\n{input}", level.number());
            assert_eq!((&got.ending, got_line), (&expected.ending, line), "{place}");
            assert!(got.states == expected.states || is_swept, "{place}");
            levels += usize::from(opening.is_empty());
            for (count, path) in taken.iter_mut().zip(FAST_PATHS) {
                *count +=
                    usize::from(opening.is_empty() && got.fast_paths.union(reading).contains(path));
            }
        }
    }
    println!("of {levels} levels, {taken:?} took {FAST_PATHS:?}");
    assert!(taken.iter().all(|count| 30 * count > levels), "too few levels took the short ways");
}
