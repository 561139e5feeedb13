use std::collections::HashSet;

use puzzle_run::{Level, Position, Puzzle};

use super::{WALK, run, run_in, run_on, snapshot};
use crate::support::{BACKENDS, Folder};

const MARBLES: &str = "generate marble-escape --size 7x7 --border # --place #=25% R=1 B=1 O=1";

/// Generates levels of a built-in puzzle, and reads them back.
fn generated(name: &str, options: &str) -> (Puzzle, Vec<Level>) {
    let puzzle = Puzzle::built_in(name).unwrap();
    let text = run(&format!("generate {name} {options}")).expect_code(0).stdout;
    let levels = puzzle.read_levels("out", text.as_bytes()).map(Result::unwrap).collect();
    (puzzle, levels)
}

#[test]
fn levels() {
    snapshot(
        "generate",
        None,
        &[
            &format!("{MARBLES} --seed 1 --count 2 --min-cost 6"),
            "generate guards --size 4x4 --place S=1 T=1 X=1..2 #=3 --count 2 --judge",
            "generate theseus --size 3x4 --place T=1 M=1 E=1 --walls 30% --min-cost 6 --unique",
            "generate rush-hour --size 5x5 --place A=1x2 B..E=2..3 --min-cost 4",
            "generate sokoban --like 2 --unsolvable --json",
            "generate sliding-tiles --size 2x3 --place 1..5=1 .=1 --max-cost 8",
            "generate water-jugs --vary a=2..9 --vary b=2..9 --count 2 --min-cost 6",
            "generate water-jugs --param goal=1 --count 2 --judge",
        ],
    );
}

#[test]
fn what_cannot_be_done_ends_with_a_message() {
    snapshot(
        "generate_refused",
        None,
        &[
            &format!("{MARBLES} --min-cost 11 --tries 300"),
            "generate sokoban --size 1x3 --place @=1 $=1 .=1 --count 3 --tries 100",
            "generate guards --size 3x3 --place T=1 --tries 100",
            "generate guards --size 3x4 --place S=1 T=1 --judge --tries 100",
            "generate guards --size 3x3 --border # --place S=1 T=1",
            "generate guards --size 3x3 --place Z=1",
            "generate guards --size 3x3 --walls 2",
            "generate guards --min-cost 5 --max-cost 4",
            "generate sliding-tiles --size 2x2 --place 1=1",
            "generate water-jugs --size 2x2",
        ],
    );
}

#[test]
fn the_models_are_not_counted_as_tried() {
    let message = run("generate marble-escape --min-cost 99 --tries 3").expect_code(3).stderr;
    assert!(message.contains("3 levels tried, 3 different"), "{message}");
}

#[test]
fn a_seed_gives_the_same_levels_however_they_are_solved() {
    for mode in ["--min-cost 5 --count 8", "--hardest --tries 200 --count 3"] {
        let output =
            |options: &str| run(&format!("{MARBLES} {mode} {options}")).expect_code(0).stdout;
        let expected = output("--seed 7 --threads 1");
        for backend in BACKENDS {
            assert_eq!(output(&format!("--seed 7 --threads 3 --backend {backend}")), expected);
        }
        assert_ne!(output("--seed 8"), expected);
    }
}

#[test]
fn every_example_with_a_board_reads_back_with_the_cost_that_it_expects() {
    let mut checked = 0;
    for (name, _) in Puzzle::built_ins() {
        let puzzle = Puzzle::built_in(name).unwrap();
        if puzzle.levels().iter().any(|level| puzzle.sketch(level).cells.is_empty()) {
            continue;
        }
        // Where few shuffles can be solved, as on a cube, it gives up.
        let line = format!("generate {name} --level 1 --count 2 --max-states 1000 --tries 100");
        let (levels, cases) = (run(&line), run(&format!("{line} --judge")));
        assert!(matches!(levels.code, 0 | 3), "{name}: {}", levels.stderr);
        let folder = Folder::new().with("levels", &levels.stdout).with("cases", &cases.stdout);
        for (file, printed) in [("levels", levels.stdout), ("cases --judge", cases.stdout)] {
            if printed.is_empty() {
                continue;
            }
            let solved = run_in(&folder, &format!("{name} --json --levels {file}")).expect_code(0);
            for record in solved.records() {
                assert!(file != "levels" || record["expect_held"] == true, "{name}: {record}");
                assert_eq!(record["status"], "solved", "{name}: {record}");
                checked += 1;
            }
        }
    }
    assert!(checked > 80, "{checked}");
}

#[test]
fn every_input_format_reads_back() {
    let formats = [
        "grid",
        "cases _ cols rows grid",
        "rows cols grid until zeros",
        "rows cols grid k",
        "n grid(n, 2 * n - 1)",
    ];
    for format in formats {
        let spec = format!(
            "{WALK}param n = 1\nparam k = 2\nmove go(d in orthogonal) {{ step hero d }}\ninput {format}"
        );
        let cases = run_on(&spec, "generate spec.puzzle --size 2x3 --place S=1 --count 5 --judge")
            .expect_code(0);
        let folder = Folder::new().with("spec.puzzle", spec).with("cases", cases.stdout);
        let mut costs = run_in(&folder, "spec.puzzle --judge --levels cases --json").costs();
        costs.sort();
        assert_eq!(costs, ["1", "1", "2", "2", "3"], "{format}");
    }
}

#[test]
fn like_keeps_shapes_and_never_repeats() {
    let (puzzle, levels) = generated("rush-hour", "--like 2 --count 40");
    let shapes = |level: &Level| {
        let position = Position::start(&puzzle, level).unwrap();
        let shapes = position.pieces().into_iter().map(|piece| {
            let (top, left) = piece.cells[0];
            (
                piece.glyph,
                piece.cells.iter().map(|(row, col)| (row - top, col - left)).collect::<Vec<_>>(),
            )
        });
        shapes.collect::<HashSet<_>>()
    };
    let model = &puzzle.levels()[1];
    assert!(levels.iter().all(|level| shapes(level) == shapes(model)));
    let sketches: HashSet<_> =
        levels.iter().chain([model]).map(|level| puzzle.sketch(level)).collect();
    assert_eq!(sketches.len(), 41);
}

#[test]
fn like_keeps_the_number_of_thin_walls() {
    let (puzzle, levels) = generated("theseus", "--like Lure~him~away --count 5");
    let model = puzzle.sketch(&puzzle.levels()[2]).walls;
    for walls in levels.iter().map(|level| puzzle.sketch(level).walls) {
        assert!(walls.len() == model.len() && walls != model);
    }
}

#[test]
fn like_keeps_a_ragged_border_and_what_lies_outside_it() {
    let folder = Folder::new().with("model", "  #####\n###   #\n#@ $ .#\n#   ###\n#####\n");
    let outline = |text: &str| {
        text.replace(|c| "@$.".contains(c), " ")
            .lines()
            .map(|line| line.trim_end().to_owned())
            .collect::<Vec<_>>()
    };
    for seed in 1..5 {
        let text = run_in(&folder, &format!("generate sokoban --levels model --seed {seed}"))
            .expect_code(0)
            .stdout;
        assert_eq!(outline(&text)[2..], ["  #####", "###   #", "#     #", "#   ###", "#####"]);
    }
}

#[test]
fn unique_levels_have_one_shortest_solution() {
    let levels = run(&format!("{MARBLES} --unique --min-cost 3 --count 10")).expect_code(0).stdout;
    let found = run_in(
        &Folder::new().with("levels", levels),
        "explore marble-escape --levels levels --json",
    )
    .records();
    assert_eq!(found.iter().filter(|record| record["shortest_solutions"] == "1").count(), 10);
}

#[test]
fn hardest_climbs_past_what_chance_gives() {
    let cost = |options: &str| {
        let line = format!("generate guards --size 6x6 --place S=1 T=1 #=12 --json {options}");
        run(&line).records().iter().filter_map(|record| record["cost"].as_u64()).max()
    };
    assert!(cost("--hardest --tries 2000") > cost("--count 1000"));
}

#[test]
fn layers_keep_their_goal_and_their_own_borders() {
    let spec = "board layers\ntile floor '.'\ntile rock '#' solid\npiece mole 'M'\n\
        move dig(d in directions) { step mole d }\nwin when matches goal\n\
        board goal \"\"\"\n??? | ???\n??? | ??M\n\"\"\"\nlevel \"\"\"\nM.. | ...\n... | ...\n\"\"\"";
    let lines = [
        "generate spec.puzzle --like 1 --max-cost 3 --count 2",
        "generate spec.puzzle --size 2x2x3 --place M=1 #=4 --min-cost 6",
        "generate sokoban --size 2x2x3",
    ];
    snapshot("generate_layers", Some(spec), &lines);
}

#[test]
fn a_computed_size_follows_the_params() {
    let spec = "param n = 2\nparam ways = [right]\nboard 1 by n\ntile floor '.'\n\
        piece hero at cell(0, 0)\nmove go(d in ways) { step hero d }\nwin when hero on last(cells)\nlevel";
    let text = run_on(spec, "generate spec.puzzle --min-cost 7 --max-cost 7").expect_code(0).stdout;
    assert!(text.contains("(n = 8)"), "{text}");
}

#[test]
fn hexagons_are_drawn_in_doubled_columns() {
    let lines = [
        "generate hexoban --like 1 --min-cost 2",
        "generate hexoban --size 5x11 --border # --place @=1 $=1 .=1 #=2 --min-cost 4 --minimal",
    ];
    snapshot("generate_hexagons", None, &lines);
}
