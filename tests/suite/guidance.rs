//! Bounds that are derived from the rules: they are sound, they change no answer, and they pay.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use puzzle_run::{
    Algorithm, Backend, FastPath, FastPaths, Level, Options, Played, Position, Puzzle, Reason,
    Solver, Status, Verdict,
};

use crate::support::{BACKENDS, read, stems};

/// The most that a level's bounds tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Refused,
    Zero,
    /// They are above zero only where no win was found.
    DeadEnds,
    Costs,
}

/// Holds the bound of each of the first positions of a level against its cheapest win among them.
pub fn check_bounds(puzzle: &Puzzle, level: &Level, most: usize, work: u64) -> Strength {
    let Some(start) =
        Position::start(puzzle, level).ok().filter(|it| it.status() == Status::Playing)
    else {
        return Strength::Zero;
    };
    let (positions, costs) = cheapest_wins(start, most);
    let Some(bounds) = Solver::new(puzzle, Options::default()).bounds(&positions, work) else {
        return Strength::Refused;
    };
    let strengths = positions.iter().zip(costs).zip(bounds).map(|((position, cost), bound)| {
        let is_sound = cost.is_none_or(|cost| bound.is_some_and(|bound| bound <= cost));
        assert!(
            is_sound,
            "level {}, after {:?}: bound {bound:?}, cost {cost:?}",
            level.number(),
            position.path()
        );
        match (bound, cost) {
            (Some(0), _) => Strength::Zero,
            (_, None) => Strength::DeadEnds,
            _ => Strength::Costs,
        }
    });
    strengths.max().expect("there is the start")
}

/// The costs are exact if there are no more than `most` positions, and otherwise none is too low.
fn cheapest_wins(start: Position, most: usize) -> (Vec<Position>, Vec<Option<u64>>) {
    let mut numbers = HashMap::from([(start.clone(), 0)]);
    let (mut positions, mut costs, mut edges) = (vec![start], Vec::new(), Vec::new());
    while let Some(position) = positions.get(costs.len()).cloned() {
        let mut wins = Vec::new();
        for offer in position.moves().unwrap_or_default() {
            let Ok(Played::Legal(next)) = position.play(&offer) else { continue };
            let cost = next.cost() - position.cost();
            match next.status() {
                Status::Won => wins.push(cost),
                Status::Playing if positions.len() < most || numbers.contains_key(&next) => {
                    let number = *numbers.entry(next.clone()).or_insert(positions.len());
                    positions.extend((number == positions.len()).then_some(next));
                    edges.push((costs.len(), cost, number));
                }
                _ => {}
            }
        }
        costs.push(wins.into_iter().min());
    }
    loop {
        let before = costs.clone();
        for &(from, cost, to) in edges.iter().rev() {
            costs[from] = costs[from]
                .into_iter()
                .chain(costs[to].map(|rest| rest.saturating_add(cost)))
                .min();
        }
        if costs == before {
            return (positions, costs);
        }
    }
}

/// With guidance from the first state on, or weighed early, the answer is the blind search's, and
/// `any` agrees with it. It gives the fast paths of the first.
pub fn check_searches(
    puzzle: &Puzzle,
    level: &Level,
    backend: &str,
    states: u64,
    work: u64,
) -> FastPaths {
    let mut options = Options::default();
    (options.backend, options.algorithm, options.limits.states) =
        (Backend::Interpreter, Algorithm::Bfs, Some(states));
    let solve = |options| {
        let mut solver = Solver::new(puzzle, options);
        solver.on_warning(|warning| panic!("{}", warning.message()));
        solver.solve(level)
    };
    let blind = solve(options).map(|report| report.verdict);
    (options.algorithm, options.checks.forced_guidance) = (Algorithm::Auto, work);
    options.backend = if backend == "native" { Backend::Native } else { Backend::Interpreter };
    let guided = solve(options);
    let fast_paths = guided.as_ref().map(|report| report.stats.fast_paths).unwrap_or_default();
    let (guided, mut early) = (guided.map(|report| report.verdict), options);
    (early.checks.blind_states, early.optimisations.shortcuts) = (3, level.number() % 2 == 1);
    for guided in [&guided, &solve(early).map(|report| report.verdict)] {
        match (&blind, guided) {
            (Ok(Verdict::Solved(_) | Verdict::Unsolvable), _) => {
                assert_eq!(guided.as_ref().ok(), blind.as_ref().ok(), "level {}", level.number())
            }
            (Ok(Verdict::Undecided { at_least, .. }), Ok(Verdict::Solved(solution))) => {
                assert!(*at_least <= solution.cost)
            }
            _ => {}
        }
    }
    options.any = true;
    // It may meet a fault that lies beyond the cheapest win.
    let (Ok(any), Ok(guided)) = (solve(options), guided) else { return fast_paths };
    match (guided, any.verdict, any.found) {
        (Verdict::Solved(best), Verdict::Undecided { at_least, .. }, found) => {
            assert!(at_least <= best.cost && found.is_none_or(|found| best.cost <= found.cost));
        }
        (Verdict::Solved(best), Verdict::Solved(any), _) => {
            assert_eq!((best.cost, any.cost), (0, 0))
        }
        (Verdict::Solved(_), Verdict::Unsolvable, _) => panic!("`any` denies a solution"),
        (Verdict::Unsolvable, _, found) => assert_eq!(found, None),
        (Verdict::Undecided { .. }, ..) => {}
    }
    fast_paths
}

fn check_all(puzzle: &Puzzle, positions: usize) -> Option<Strength> {
    let strengths = puzzle.levels().iter().map(|level| {
        let backend = BACKENDS[level.number() % BACKENDS.len()];
        check_searches(puzzle, level, backend, 2 * positions as u64, 5_000_000);
        check_bounds(puzzle, level, positions, 10_000_000)
    });
    strengths.max()
}

#[test]
fn bounds_are_sound_on_every_built_in() {
    let positions = std::env::var("GUIDED_POSITIONS").map_or(400, |most| most.parse().unwrap());
    for (name, _) in Puzzle::built_ins() {
        println!("{name}");
        let strength = check_all(&Puzzle::built_in(name).unwrap(), positions);
        println!("  {strength:?}");
        if ["sliding-tiles", "sokoban", "ricochet", "pancakes", "loopover", "lights-out"]
            .contains(&name)
        {
            assert_eq!(strength, Some(Strength::Costs), "{name}");
        }
    }
}

#[test]
fn bounds_are_sound_on_every_corner() {
    for name in stems("tests/corners", "puzzle") {
        println!("{name}");
        check_all(
            &Puzzle::parse(&name, read(format!("tests/corners/{name}.puzzle"))).unwrap(),
            100,
        );
    }
}

/// In each, a part that is forgotten helps, one move changes the parts of two tables, or moves only
/// seem to have inverses.
const TRAPS: &[&str] = &[
    "tile floor '.'; tile cup 'U'; piece ball 'B'; pieces peg 1..2
     move roll(d in orthogonal) { slide ball d }
     move shift(p in peg, d in orthogonal) { require p.value > 0; step p d }
     win when ball on cup
     level \"\"\"\nB.U.\n...1\n2...\n\"\"\"",
    "tile floor '.'; piece dozer 'D'; pieces rock 1..3
     move heave(d in orthogonal) { step dozer d pushing all rock }
     win when all r in rock: r.col == r.value + 2
     level \"\"\"\nD123..\n......\n\"\"\"",
    "tile floor '.'; pieces ball 1..3
     move tilt(d in orthogonal) { slide ball d }
     move nudge(b in ball) cost 3 { step b right }
     win when all b in ball: b.row == 1 and b.col == 4 - b.value
     level \"\"\"\n1.2.\n.3..\n\"\"\"",
    "var at_[1..5] in 1..5 = 1
     start { for i in 1..5 { at_[i] = 6 - i } }
     move swap(i in 1..4) cost i { var old = at_[i]; at_[i] = at_[i + 1]; at_[i + 1] = old }
     win when all i in 1..5: at_[i] == i
     level",
    "var place[1..4] in 0..2 = 0
     def covered(n, p) = any m in 1..n - 1: place[m] == p
     move carry(n in 1..4, to in 0..2) cost 300 * n { require not covered(n, place[n]) and not covered(n, to); place[n] = to }
     win when all n in 1..4: place[n] == 2
     level",
    "tile floor '.'; tile plate '_'; tile exit 'E'; piece hero 'S'; pieces crate 'c'; var open = false
     move walk(d in orthogonal) { step hero d pushing crate }
     when crate enters plate { open = true }
     when hero enters exit { require open }
     win when hero on exit
     level \"\"\"\n.c._\nSc..\n...E\n\"\"\"",
    // Each entry alone can go both ways at one cost. Together they cannot.
    "var dial[1..4] in 0..3 = 3
     move up_(i in 1..4) { require dial[i] < 3; dial[i] += 1 }
     move down_(i in 1..4) { require dial[i] > 0 and dial[i % 4 + 1] != dial[i] - 1 or i == 1 and dial[i] > 0; dial[i] -= 1 }
     win when all i in 1..4: dial[i] == i % 2
     level",
    // Here the way back from the win is longer than the way to it.
    "var dial[1..4] in 0..4 = 4
     move turn_(i in 1..4, by in [-1, 1]) { require dial[i] + by in 0..4; dial[i] += by }
     move leap(i in 1..4, by in [-3, 3]) { require dial[i] + by in 0..4 and (by < 0 or dial[i % 4 + 1] == 4); dial[i] += by }
     win when all i in 1..4: dial[i] == 0
     level",
];

#[test]
fn what_is_forgotten_may_help_and_no_move_is_paid_for_twice() {
    for spec in TRAPS {
        println!("{spec}");
        assert_eq!(
            check_all(&Puzzle::parse("trap.puzzle", spec).unwrap(), 3000),
            Some(Strength::Costs)
        );
    }
}

#[test]
fn a_bound_that_is_too_high_is_caught() {
    let puzzle = Puzzle::built_in("sliding-tiles").unwrap();
    let mut options = Options::default();
    (options.checks.forced_guidance, options.checks.inflated_bounds) = (10_000_000, true);
    let (mut solver, warnings) = (Solver::new(&puzzle, options), Arc::new(AtomicUsize::new(0)));
    let counter = warnings.clone();
    solver.on_warning(move |_| _ = counter.fetch_add(1, Ordering::Relaxed));
    for level in puzzle.levels() {
        let blind = Solver::new(&puzzle, Options::default()).solve(level).unwrap();
        assert_eq!(solver.solve(level).unwrap().verdict, blind.verdict);
    }
    assert_eq!(warnings.load(Ordering::Relaxed), 1);
}

#[test]
fn a_form_that_cannot_be_projected_is_named() {
    let spec = "tile floor '.'; piece die 1..3\nmove roll { die.value = 3 }\nwin when die.value == 3\nlevel \"\"\"\n1\n\"\"\"";
    let (puzzle, mut options) = (Puzzle::parse("die.puzzle", spec).unwrap(), Options::default());
    options.checks.forced_guidance = 1_000_000;
    let report = Solver::new(&puzzle, options).solve(&puzzle.levels()[0]).unwrap();
    assert_eq!(
        report.guidance.unwrap(),
        "none, as no bound can be derived through `die.value = 3`"
    );
}

#[test]
fn a_trial_may_drop_the_start() {
    let spec = "var a in 0..99 = 0; var b in 0..99 = 0
        move east cost 2 { require a < 99; a += 1 }
        move south cost 3 { require b < 99; b += 1 }
        win when a == 6 and b == 2
        level";
    let puzzle = Puzzle::parse("costs.puzzle", spec).unwrap();
    for backend in BACKENDS {
        check_searches(&puzzle, &puzzle.levels()[0], backend, 1000, 1_000_000);
    }
}

/// Two positions that take a blind search tens of millions of states.
const TWELVE: &str = "3 4\n3214\n6BA8\n5.97\n3 4\n.B97\n6A38\n5124\n";

#[cfg(feature = "native")]
#[test]
fn a_large_level_is_guided_alike_on_any_number_of_threads() {
    let puzzle = Puzzle::built_in("sliding-tiles").unwrap();
    let solve = |threads| {
        let (mut options, mut reports) = (Options::default(), Vec::new());
        (options.threads, options.limits.states) = (threads, Some(2_000_000));
        let input = TWELVE.repeat(2);
        let levels = puzzle.read_cases("cases", input.as_bytes()).map(Result::unwrap).take(3);
        Solver::new(&puzzle, options).solve_all(levels, |_, report| {
            reports.push(
                report.map(|it| (it.verdict, it.stats.states, it.guidance.unwrap())).unwrap(),
            );
            std::ops::ControlFlow::Continue(())
        });
        reports
    };
    let reports = solve(1);
    // The C++ solver in `benches` answers 28.
    assert!(matches!(&reports[0].0, Verdict::Solved(solution) if solution.cost == 28));
    assert!(reports[0].2.contains("`gap` and "), "{}", reports[0].2);
    assert_eq!(reports[2].0, reports[0].0);
    assert_eq!(solve(3), reports);
}

#[test]
fn rounds_in_parts_give_the_path_of_whole_ones() {
    let puzzle = Puzzle::built_in("sliding-tiles").unwrap();
    let input = "4 4  9 14 . 1  10 7 2 3  11 5 6 12  15 8 13 4";
    let level = puzzle.read_cases("cases", input.as_bytes()).next().unwrap().unwrap();
    let [whole, parts] = [false, true].map(|shortcuts| {
        let mut options = Options::default();
        (options.checks.forced_guidance, options.checks.blind_states) = (1, 20_000);
        options.optimisations.shortcuts = shortcuts;
        Solver::new(&puzzle, options).solve(&level).unwrap()
    });
    for path in [FastPath::Parts, FastPath::OutwardTable] {
        assert!(parts.stats.fast_paths.contains(path) && !whole.stats.fast_paths.contains(path));
    }
    // The C++ solver in `benches` answers 50.
    assert!(matches!(&whole.verdict, Verdict::Solved(solution) if solution.cost == 50));
    assert_eq!(parts.verdict, whole.verdict);
}

#[test]
fn an_undecided_level_has_the_bound() {
    let (puzzle, mut options) = (Puzzle::built_in("sliding-tiles").unwrap(), Options::default());
    (options.checks.forced_guidance, options.limits.states) = (5_000_000, Some(5));
    let level = puzzle.read_cases("cases", TWELVE.as_bytes()).next().unwrap().unwrap();
    let verdict = Solver::new(&puzzle, options).solve(&level).unwrap().verdict;
    assert!(
        matches!(verdict, Verdict::Undecided { reason: Reason::States, at_least: 14..=28, .. }),
        "{verdict:?}"
    );
}

#[cfg(feature = "cli")]
#[test]
fn any_is_marked_as_unproved() {
    use crate::support::{run, run_with};

    let record =
        &run_with(&["sliding-tiles", "--judge", "--json", "--any", "--level", "1"], TWELVE)
            .expect_code(0)
            .records()[0];
    assert_eq!(record["status"], "found");
    assert!(record["at_least"].as_u64() <= Some(28) && record["cost"].as_u64() >= Some(28));
    assert_eq!(record["path"].as_array().unwrap().len() as u64, record["moves"]);
    let text = run(&["sokoban", "--any"]).expect_code(0).stdout;
    assert!(
        text.contains(
            "~ One push: found 1 move, not proved shortest; no solution costs less than 1\n  R\n"
        ),
        "{text}"
    );
    assert!(text.contains("Cornered: no solution"), "{text}");
}

#[test]
fn a_hopeless_level_has_its_full_count_unless_it_is_large() {
    let states = |top: u64| {
        let text = format!(
            "var x in 0..19 = 0; var y in 0..{top} = 0
            move across {{ require x < 18; x += 1 }}
            move along {{ require y < {top}; y += 1 }}
            win when x == 19
            level"
        );
        let puzzle = Puzzle::parse("hopeless.puzzle", text).unwrap();
        let mut options = Options::default();
        (options.checks.forced_guidance, options.checks.blind_states) = (10_000_000, 100);
        let report = Solver::new(&puzzle, options).solve(&puzzle.levels()[0]).unwrap();
        assert_eq!(report.verdict, Verdict::Unsolvable);
        report.stats.states
    };
    assert_eq!(states(29), 19 * 30);
    assert!((800..900).contains(&states(999)));
}
