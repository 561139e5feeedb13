//! Editing a spec changes the answers as it should, with no change to the solver.

use crate::support::{BACKENDS, Folder, read};

/// The costs of `levels` under a built-in puzzle's rules, after replacing parts of them.
fn costs(name: &str, edits: &[(&str, &str)], levels: &str) -> Vec<String> {
    let spec = edits.iter().fold(read(format!("examples/{name}.puzzle")), |spec, (old, new)| {
        assert!(spec.contains(old), "{name} has no `{old}`");
        spec.replace(old, new)
    });
    let rules = spec.split("\nlevel ").next().unwrap();
    let folder = Folder::new().with("edited.puzzle", rules).with("levels.txt", levels);
    let mut answers = BACKENDS.iter().map(|backend| {
        let args = ["edited.puzzle", "--levels", "levels.txt", "--json", "--backend", backend];
        folder.run(&args).expect_code(0).costs()
    });
    let first = answers.next().unwrap();
    answers.for_each(|other| assert_eq!(other, first));
    first
}

#[test]
fn another_limit() {
    let ten_tilts = "######\n#B...#\n#R.#O#\n##...#\n######\n";
    assert_eq!(costs("marble-escape", &[], ten_tilts), ["10"]);
    assert_eq!(costs("marble-escape", &[("limit 10", "limit 9")], ten_tilts), ["-1"]);
}

#[test]
fn guards_who_walk_up_and_down() {
    let upright = [("facing in horizontal = right", "facing in vertical = down")];
    // A guard who patrols along a corridor cannot be passed. One who crosses it can.
    let (along_row, along_column) = ("S.X.T\n##.##\n", "S#\n.#\nX.\n.#\nT#\n");
    let levels = format!("{along_row}\n{along_column}");
    assert_eq!(costs("guards", &upright, &levels)[0], "5");
    assert_eq!(costs("guards", &[], &levels)[1], "5");
    assert_eq!(costs("guards", &upright, "S\n.\nX\n.\nT\n"), ["-1"]);
    assert_eq!(costs("guards", &[], "S.X.T\n"), ["-1"]);
    assert_eq!(costs("guards", &[], "S.T\n#.#\n#X#\n"), ["2"]);
    assert_eq!(costs("guards", &upright, "S.T\n#X#\n"), ["3"]);
}

#[test]
fn a_third_marble() {
    let harmless = ("group marble = red, blue", "piece green 'G'\ngroup marble = red, blue, green");
    let precious = ("lose when blue is gone", "lose when blue is gone or green is gone");
    let level = "#######\n#O.GR.#\n#####B#\n#######\n";
    assert_eq!(costs("marble-escape", &[harmless], level), ["1"]);
    assert_eq!(costs("marble-escape", &[harmless, precious], level), ["-1"]);
}
