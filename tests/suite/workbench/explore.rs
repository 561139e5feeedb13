use std::collections::{HashMap, HashSet};
use std::fs;

use puzzle_run::{Explored, Options, Played, Position, Puzzle, Solver, Status};
use serde_json::{Value, json};

use super::{MARKUP, WALK, run, run_in, run_on, snapshot};
use crate::support::{self, BACKENDS, Folder, section};

fn explored(spec: &str, options: &str) -> Value {
    let outcome = run_on(spec, format!("explore spec.puzzle --json {options}").trim_end());
    outcome.expect_code(0).records().remove(0)
}

#[test]
fn reports() {
    snapshot(
        "explore",
        None,
        &[
            "explore water-jugs --level 1 --level 3",
            "explore sokoban --level 2",
            "explore sokoban --level 2 --json",
            "explore klotski --level Huarong~Dao --max-states 100",
            "explore klotski --level Huarong~Dao --max-moves 3 --json",
        ],
    );
}

#[test]
fn known_sizes_hold_on_each_back_end() {
    let folder = Folder::new().with("eight.txt", "123\n456\n7.8\n");
    for backend in BACKENDS {
        let states = |what: &str| {
            let line = format!("explore {what} --ignore-win --json --backend {backend}");
            run_in(&folder, &line).expect_code(0).records()[0]["states"].clone()
        };
        assert_eq!(states("sliding-tiles --levels eight.txt"), 181_440);
        assert_eq!(states("klotski --level Huarong~Dao"), 25_955);
    }
}

#[test]
fn shortest_solutions_may_pass_64_bits() {
    let spec = "tile floor\npiece hero at cell(0, 0)\nmove go(d in orthogonal) { step hero d }
        win when hero on last(cells)\nlevel (rows = 41, cols = 41)";
    // 80 choose 40.
    assert_eq!(explored(spec, "")["shortest_solutions"], "107507208733336176461620");
}

#[test]
fn only_a_free_cycle_on_a_shortest_solution_makes_them_endless() {
    let count = |moves: &str| {
        let spec = format!("{WALK}var lamp = false\n{moves}\nlevel \"\"\"\nS..\n\"\"\"");
        let counts: HashSet<_> = (BACKENDS.iter())
            .map(|backend| {
                explored(&spec, &format!("--backend {backend}"))["shortest_solutions"].clone()
            })
            .collect();
        Vec::from_iter(counts)
    };
    let go = "move go { step hero right }\n";
    assert_eq!(count(&format!("{go}move wait cost 0 {{}}")), ["endless"]);
    assert_eq!(
        count(&format!("{go}move flip cost 0 {{ require hero.col == 1; lamp = not lamp }}")),
        ["endless"]
    );
    assert_eq!(count(&format!("{go}move light cost 0 {{ require not lamp; lamp = true }}")), ["3"]);
    assert_eq!(
        count(&format!("{go}move light {{ lamp = true }}\nmove wait cost 0 {{ require lamp }}")),
        ["1"]
    );
    assert_eq!(count(&format!("{go}move leap cost 2 {{ step hero 2 * right }}")), ["2"]);
}

#[test]
fn a_move_is_needed_only_if_no_longer_solution_avoids_it() {
    let spec = format!(
        "{WALK}var key = false\nlimit 2\nmove take {{ key = true }}
        move walk {{ require key; step hero right }}\nmove leap {{ require key; step hero 3 * right }}
        level \"\"\"\nS...\n\"\"\""
    );
    assert_eq!(explored(&spec, "")["needed_moves"], json!(["take"]));
}

#[test]
fn a_level_that_is_won_at_once_has_no_positions_unless_wins_are_ignored() {
    let spec = format!("{WALK}move go {{ step hero left }}\nlevel \"\"\"\n..S\n\"\"\"");
    let found = explored(&spec, "");
    assert_eq!(
        [&found["states"], &found["cost"], &found["shortest_solutions"]],
        [&json!(0), &json!(0), &json!("1")]
    );
    assert_eq!(explored(&spec, "--ignore-win")["by_cost"], json!([1, 1, 1]));
}

#[test]
fn huge_costs_are_keys_and_not_places_in_a_list() {
    let spec = format!(
        "{WALK}move go cost 1000000000000 {{ step hero right }}\nlevel \"\"\"\nS..\n\"\"\""
    );
    assert_eq!(explored(&spec, "")["by_cost"], json!({"0": 1, "1000000000000": 1}));
    run_on(&spec, "explore spec.puzzle").expect_code(0);
}

#[test]
fn a_fault_anywhere_is_reported_with_the_way_to_it() {
    let spec = format!(
        "{WALK}var n in 0..2 = 0\nmove go {{ step hero right }}\nmove add {{ n += 1 }}\nlevel \"\"\"\nS.\n\"\"\""
    );
    snapshot("explore_fault", Some(&spec), &["explore spec.puzzle"]);
}

/// The positions and the dead ends of a level, found in the plainest way, unless it is large.
fn by_brute_force(start: Position) -> Option<(u64, u64)> {
    (start.status() == Status::Playing).then_some(())?;
    let mut sources = HashMap::from([(start.clone(), Vec::new())]);
    let (mut pending, mut winnable) = (vec![start], Vec::new());
    while let Some(position) = pending.pop() {
        for offer in position.moves().unwrap() {
            let Played::Legal(next) = position.play(&offer).unwrap() else { continue };
            winnable.extend((next.status() == Status::Won).then(|| position.clone()));
            if next.status() == Status::Playing {
                pending.extend((!sources.contains_key(&next)).then(|| next.clone()));
                sources.entry(next).or_default().push(position.clone());
            }
        }
        if sources.len() > 2000 {
            return None;
        }
    }
    let states = sources.len() as u64;
    while let Some(position) = winnable.pop() {
        winnable.extend(sources.remove(&position).unwrap_or_default());
    }
    Some((states, sources.len() as u64))
}

#[test]
fn counts_agree_with_brute_force_on_the_examples() {
    let mut compared = 0;
    for (name, _) in Puzzle::built_ins() {
        let puzzle = Puzzle::built_in(name).unwrap();
        let mut options = Options::default();
        if cfg!(feature = "native") {
            options.backend = puzzle_run::Backend::Native;
        }
        let mut solver = Solver::new(&puzzle, options);
        for level in puzzle.levels() {
            let Some(expected) = by_brute_force(Position::start(&puzzle, level).unwrap()) else {
                continue;
            };
            let Ok(Explored::Done(found)) = solver.explore(level, false) else { panic!("{name}") };
            assert_eq!(
                (found.states, found.dead_ends),
                expected,
                "{name}, level {}",
                level.number()
            );
            assert_eq!(
                solver.count_shortest(level).unwrap(),
                Explored::Done(found.shortest_solutions)
            );
            compared += 1;
        }
    }
    assert!(compared > 40, "{compared}");
}

#[test]
fn graphs() {
    let folder = Folder::new().with("spec.puzzle", MARKUP);
    let mut text = section("spec.puzzle", MARKUP);
    for what in ["spec.puzzle", "marble-escape --level 1", "water-jugs --level 1 --dot-limit 3"] {
        let line = format!("explore {what} --dot graph.dot");
        let messages = run_in(&folder, &line).expect_code(0).stderr;
        text +=
            &section(&line, &(messages + &fs::read_to_string(folder.path("graph.dot")).unwrap()));
    }
    support::snapshot("workbench", "explore_dot", &text);
    run("explore water-jugs --dot no/such/folder.dot").expect_code(2);
}

#[test]
fn a_judges_cases_are_explored() {
    let outcome =
        support::run_with(&["explore", "water-jugs", "--judge", "--json"], "3 5 4\n2 4 3\n");
    assert_eq!(outcome.expect_code(0).costs(), ["6", "-1"]);
}
