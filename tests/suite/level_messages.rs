//! Each kind of mistake in a level has a message that says how to mend it.

use crate::support::{Folder, run_with, section, snapshot};

const BOARDLESS: &str = "move wait {}\nwin when true\n";
const MAZE: &str = "tile floor '.'\npiece hero 'S'\nmove walk { step hero right }\nwin when true\n";

/// A name, a built-in puzzle or some declarations, and the input.
type Sample = (&'static str, &'static str, &'static str);

const LEVEL_FILES: &[Sample] = &[
    ("typo-in-first-row", "sokoban", "##k##\n#@$.#\n#####\n"),
    ("typos-in-last-row", "sokoban", "#####\n#@$.#\n#kkk#\n"),
    ("row-or-title", "sokoban", "#kkk#\n#@$.#\n#####\n"),
    ("tab-in-row", "sokoban", "#####\n#@$.#\n#\t#\n"),
    ("wrong-case", "marble-escape", "RBo\n"),
    ("escape-in-row", "marble-escape", "RB\x1bO\n"),
    ("unknown-number", "sliding-tiles", "1 2\n16 .\n"),
    ("short-row", "marble-escape", "RB\n..O\n...\n"),
    ("second-piece", "sokoban", "#######\n#@$.+*#\n#######\n"),
    ("second-shape", "rush-hour", "AA.A\n...A\n"),
    ("missing-piece", "sokoban", "; Good\n#@$.#\n\n; Bad\n# $.#\n"),
    ("count-of-nothing", "sokoban", "5#|#@$.#|5\n"),
    ("unclosed-group", "sokoban", "5#|2(#@$.#|5#\n"),
    ("run-too-long", "sokoban", "5#|#@$.#|99999(99999#)\n"),
    ("second-piece-in-run-lengths", "sokoban", "5#|#@$.#|#@2-#|5#\n"),
    ("line-length", "sliding-tiles", "1 2 3 4 0 6 7 5\n1 2 3 4 0 6 7 5 8\n"),
    ("xml-cut-short", "sokoban", "<SokobanLevels>\n<Level>\n<L>#@$.#</L>\n"),
    (
        "xml-row-missing",
        "sokoban",
        "<SokobanLevels>\n<Level Height=\"2\">\n<L>#@$.#</L>\n</Level></SokobanLevels>",
    ),
    ("no-levels", "sokoban", "Only words\n"),
    ("not-text", "sokoban", "PK\x03\x04\0\0"),
    ("judge-input", "marble-escape", "1 3\nRBO\n"),
    ("judge-input-of-numbers", "monkey-knight", "1\n3 1\n0 0 0\n"),
    ("no-board", "water-jugs", "3 5 4\n"),
    ("thin-walls-missing", "ricochet", "R.T\n"),
    ("thin-wall-across", "ricochet", "+-+|+\n|R T|\n+-+-+\n"),
    ("thin-wall-upright", "ricochet", "+-+-+\n|R.T|\n+-+-+\n"),
    ("thin-row-short", "ricochet", "+-+-+-+\n|R T|\n+-+-+-+\n"),
    ("thin-row-long", "ricochet", "+-+-+\n|R T .|\n+-+-+\n"),
    ("thin-walls-unclosed", "ricochet", "+-+-+\n|R T|\n"),
];

const JUDGE_INPUTS: &[Sample] = &[
    ("empty", "marble-escape", "\n"),
    ("level-file", "marble-escape", "; One\nRBO\n"),
    ("not-a-number", "marble-escape", "1 x\nRBO\n"),
    ("zero-for-o", "marble-escape", "1 3\nRBO\n1 3\nRB0\n"),
    ("long-row", "marble-escape", "2 3\nRB.O\n...\n"),
    ("missing-last-row", "marble-escape", "3 3\nRBO\n...\n"),
    ("missing-row", "marble-escape", "2 3\nRBO\n1 3\nRBO\n"),
    ("extra-row", "marble-escape", "1 3\nRBO\n...\n"),
    ("ends-early", "water-jugs", "3 5 4\n3 5\n"),
    ("no-rows", "marble-escape", "0 3\n"),
    ("too-large", "marble-escape", "5000 5000\nRBO\n"),
    ("negative-count", "guards", "-1\n"),
    ("missing-case", "guards", "2\n2\nS.\n.T\n"),
    ("extra-last-row", "guards", "1\n2\nS.\n.T\n..\n"),
    ("size-after-grid", "input grid rows cols", "S.\n\n2 1\n"),
    ("fault-in-grid-size", "param n = 1\ninput n grid(1, 4 / n)", "0 S...\n"),
];

const DECLARED: &[(&str, &str)] = &[
    ("no-picture", "level \"Bare\""),
    ("size-disagrees", "level (rows = 2) \"\"\"\n  S.\n  \"\"\""),
    ("blank-board-lacks-piece", "level (rows = 2, cols = 2)"),
    ("left-of-quotes", "glyph ' ' = floor\nlevel \"\"\"\n  S.\n ..\n  \"\"\""),
];

fn check(name: &str, spec: &str, input: &str, flags: &[&str]) {
    let mut shown = section("input", &input.replace(['\x1b', '\x03', '\x04', '\0'], "␦"));
    let mut folder = Folder::new().with("input", input);
    let mut spec = spec;
    if spec.contains(' ') {
        let text = format!("{MAZE}{spec}\n");
        shown.insert_str(0, &section("spec.puzzle", &text));
        (folder, spec) = (folder.with("spec.puzzle", text), "spec.puzzle");
    }
    let args = [&[spec, "--levels", "input"], flags].concat();
    let transcript = folder.run(&args).expect_code(2).transcript();
    snapshot("levels", name, &format!("$ puzzle-run {}\n{shown}{transcript}", args.join(" ")));
}

#[test]
fn in_level_files() {
    for (name, spec, input) in LEVEL_FILES {
        check(&format!("file-{name}"), spec, input, &[]);
    }
}

#[test]
fn in_judge_input() {
    for (name, spec, input) in JUDGE_INPUTS {
        check(&format!("judge-{name}"), spec, input, &["--judge"]);
    }
}

#[test]
fn in_specs() {
    let with_tiles = DECLARED.iter().map(|(name, level)| (*name, format!("{MAZE}{level}\n")));
    let without = ("board-without-tiles", format!("{BOARDLESS}level (rows = 1, cols = 1)\n"));
    let no_levels = ("no-levels", BOARDLESS.to_owned());
    for (name, spec) in with_tiles.chain([without, no_levels]) {
        let outcome = Folder::new().with("spec.puzzle", &spec).run(&["spec.puzzle"]).expect_code(2);
        let shown = section("spec.puzzle", &spec) + &outcome.transcript();
        snapshot("levels", &format!("spec-{name}"), &shown);
    }
}

#[test]
fn cases_past_the_promised_number_get_a_warning() {
    let input = "1\n2\nS.\n.T\n2\nS.\n.T\n";
    let outcome = run_with(&["guards", "--judge"], input).expect_code(0);
    snapshot("levels", "judge-extra-case", &(section("input", input) + &outcome.transcript()));
}

#[test]
fn what_might_be_misread_gets_a_warning() {
    for (name, spec, input) in [
        ("long-row", "sliding-tiles", "1 2 3 4 5 6 . 7\n"),
        ("skipped-text", "sokoban", "WWWWW\nWSo.W\nWWWWW\n\n#@$.#\n"),
        ("commented-picture", "sokoban", "#@$.#\nComment:\n\n#@$ .#\nComment-End:\n"),
    ] {
        let outcome = run_with(&[spec, "--levels", "-"], input).expect_code(0);
        let shown = section("input", input) + &outcome.transcript();
        snapshot("levels", &format!("file-{name}"), &shown);
    }
}
