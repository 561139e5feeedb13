//! The options of `generate` that make a set of levels worth playing.

use std::fs;

use puzzle_run::{Expect, Level, Puzzle, Sketch, Symbol};
use serde_json::Value;

use super::snapshot;
use crate::support::{Folder, read};

const DRIFT: &str = "if high { for l in log where l on flat toward right { try step l right } }";
const SHAPE: &str = "--size 5x6 --place C=1 N=1 l=1 L=1 ~=6 O=2 #=6";

/// Tide with its main rule under a name, and without that rule.
fn tide() -> Folder {
    let spec = read("tests/desk/tide.puzzle");
    assert!(spec.contains(DRIFT));
    let named = format!("{}\nrule drift() {{ {DRIFT} }}", spec.replace(DRIFT, "drift()"));
    Folder::new().with("tide.puzzle", named).with("calm.puzzle", spec.replace(DRIFT, ""))
}

/// Writes the levels to `set`, and reads them back.
fn generate(folder: &Folder, options: &str) -> (Puzzle, Vec<Level>) {
    let text = run_in(folder, &format!("generate tide.puzzle {options}")).expect_code(0).stdout;
    fs::write(folder.path("set"), &text).unwrap();
    let puzzle = Puzzle::parse("tide", read(folder.path("tide.puzzle"))).unwrap();
    let levels = puzzle.read_levels("set", text.as_bytes()).map(Result::unwrap).collect();
    (puzzle, levels)
}

/// Here `~` is a glyph, and not a space.
fn run_in(folder: &Folder, line: &str) -> crate::support::Outcome {
    folder.run(&line.split(' ').collect::<Vec<_>>())
}

fn records(folder: &Folder, command: &str) -> Vec<Value> {
    run_in(folder, &format!("{command} --levels set --json")).records()
}

#[test]
fn a_ramp_rises_evenly_and_passes_every_filter() {
    let folder = tide();
    let options = format!("{SHAPE} --ramp 5..14 --count 4 --unique --differs-from calm.puzzle");
    let (_, levels) = generate(&folder, &options);
    let expects: Vec<_> = levels.iter().map(Level::expect).collect();
    assert_eq!(expects, [5, 8, 11, 14].map(|cost| Some(Expect::Cost(cost))));
    assert!(records(&folder, "tide.puzzle").iter().all(|it| it["expect_held"] == true));
    assert!(records(&folder, "calm.puzzle").iter().all(|it| it["expect_held"] == false));
    assert!(
        records(&folder, "explore tide.puzzle").iter().all(|it| it["shortest_solutions"] == "1")
    );
}

#[test]
fn a_ramp_takes_the_nearest_cost_where_its_own_cannot_be_had() {
    let spec = "param n = 1\nvar x in 0..20 = 0\nmove add cost 3 { require x < 20; x += 1 }\nwin when x == n";
    let lines = [
        "generate spec.puzzle --ramp 3..24 --count 3",
        "generate spec.puzzle --ramp 30..50 --count 3 --tries 2000",
        "generate spec.puzzle --ramp 3..24",
    ];
    snapshot("generate_ramp", Some(spec), &lines);
}

#[test]
fn a_needed_rule_is_one_that_explore_names() {
    let folder = tide();
    generate(&folder, &format!("{SHAPE} --needs drift --count 3"));
    let report = run_in(&folder, "explore tide.puzzle --levels set").expect_code(0).stdout;
    assert_eq!(report.matches("rule drift").count(), 3, "{report}");
    let refused = run_in(&folder, "generate tide.puzzle --needs drfit").expect_code(2).stderr;
    assert!(refused.contains("did you mean `drift`?"), "{refused}");
}

#[test]
fn nothing_more_can_go_from_a_minimal_level() {
    let folder = tide();
    let (puzzle, levels) = generate(&folder, &format!("{SHAPE} --minimal --min-cost 8 --count 4"));
    let paths = records(&folder, "tide.puzzle");
    for (level, record) in levels.iter().zip(paths) {
        let sketch = puzzle.sketch(level);
        assert_eq!((sketch.rows, sketch.cols, &record["expect_held"]), (5, 6, &true.into()));
        let things =
            (0..sketch.cells.len()).filter(|&at| !".CN".contains(&sketch.cells[at].to_string()));
        assert!(things.clone().count() < 12);
        for at in things {
            let mut barer = sketch.clone();
            barer.cells[at] = Symbol::Char('.');
            fs::write(folder.path("set"), puzzle.write_level(&barer, "Barer")).unwrap();
            assert_ne!(records(&folder, "tide.puzzle")[0]["path"], record["path"], "{barer:?}");
        }
    }
}

#[test]
fn kept_glyphs_stay_where_the_model_has_them() {
    let places = |sketch: &Sketch, glyphs: &str| -> Vec<_> {
        sketch
            .cells
            .iter()
            .map(|it| Some(it.to_string()).filter(|it| glyphs.contains(it)))
            .collect()
    };
    let (puzzle, levels) = generate(&tide(), "--like 1 --keep ~O --keep N --count 4 --minimal");
    let model = puzzle.sketch(&puzzle.levels()[0]);
    assert!(levels.iter().all(|it| places(&puzzle.sketch(it), "~ON") == places(&model, "~ON")));

    let cars = Puzzle::built_in("rush-hour").unwrap();
    let text =
        run_in(&tide(), "generate rush-hour --like 2 --keep A..B --count 8").expect_code(0).stdout;
    let model = places(&cars.sketch(&cars.levels()[1]), "AB");
    assert!(
        cars.read_levels("set", text.as_bytes())
            .all(|it| places(&cars.sketch(&it.unwrap()), "AB") == model)
    );
}

#[test]
fn levels_are_sorted_by_the_difficulty_that_explore_gives() {
    let folder = tide();
    let (_, levels) = generate(&folder, &format!("{SHAPE} --count 8 --sort difficulty"));
    let titled: Vec<_> =
        levels.iter().map(|it| it.name().unwrap().rsplit(", ").next().unwrap()).collect();
    let report = run_in(&folder, "explore tide.puzzle --levels set").expect_code(0).stdout;
    let explored =
        report.lines().filter_map(|it| it.strip_prefix("  difficulty")?.strip_suffix(" of luck"));
    assert_eq!(titled, explored.map(str::trim).collect::<Vec<_>>());
    let bits: Vec<f64> =
        titled.iter().map(|it| it.trim_end_matches(" bits").parse().unwrap()).collect();
    assert!(bits.is_sorted() && bits[0] < bits[7], "{bits:?}");
}
