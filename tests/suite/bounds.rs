//! The limits on a search, and Ctrl-C, hold in every command and phase, and are not met falsely.

use crate::support::{BACKENDS, Folder, Outcome, read, run_with};

const LONG_TURN: &str = "var x in 0..1 = 0
move m { repeat 9000000 { x = 1 - x; x = 1 - x; x = 1 - x }; x = 1 }
win when x == 1
level";

const LARGE_BOARD: &str = "tile floor '.'
piece hero at cell(0, 0)
move walk(d in orthogonal) { step hero d }
win when hero on cell(1, 0)
level (rows = 2048, cols = 2048)";

const SLOW_START: &str = "var a in 0..999999 = 0
start { repeat 9000 { a = sum(i * a for i in 1..9000) % 999983 } }
move m { a = 1 }
win when a == 1
level";

const SLOW_TURNS: &str = "var a in 0..999999 = 0
move m(i in 0..9999) as \"m\" { repeat 4000000 { a = (a * 7 + i + 1) % 999983 } }
win when a == 999999
level";

fn run_on(spec: &str, line: &str) -> Outcome {
    Folder::new().with("spec", spec).run(&line.split(' ').collect::<Vec<_>>())
}

#[track_caller]
fn stops_at(limit: &str, spec: &str, line: &str) -> Outcome {
    let outcome = run_on(spec, &format!("{line} {limit}")).expect_code(3);
    let flag = limit.split(' ').next().unwrap();
    assert!(outcome.transcript().contains(flag), "{line}: {outcome:?}");
    outcome
}

#[test]
fn a_few_states_take_little_memory_whatever_their_bits() {
    for backend in BACKENDS {
        let jugs = run_with(&["water-jugs", "--judge", "--backend", backend], "300000 299999 1");
        assert_eq!(jugs.expect_code(0).stdout, "2\n");
        for (top, memory) in [(21, "200K"), (39, "200K"), (39, "5M"), (63, "5M"), (200, "200K")] {
            let spec = read("tests/corners/far-bit.puzzle").replace("39", &top.to_string());
            run_on(&spec, &format!("spec --backend {backend} --max-memory {memory}"))
                .expect_code(0);
        }
    }
}

#[test]
fn memory_counts_the_board_and_the_work_of_a_turn() {
    let with_move = |body: &str| {
        format!("var x in 0..1 = 0\nmove m {{ {body}; x = 1 }}\nwin when x == 1\nlevel")
    };
    let long_loop = with_move("for i in 1..5000000 { require i > x }");
    let long_list = with_move("let many = (1..5000000) + [0]; require 7 in many");
    for spec in [LONG_TURN, LARGE_BOARD, &long_loop, &long_list] {
        for line in ["spec", "spec --show", "explore spec", "replay spec", "replay spec m"] {
            stops_at("--max-memory 10M", spec, &format!("{line} --backend interpreter"));
        }
    }
    // Machine code needs no journal for this turn, but labelling its path does.
    stops_at("--max-memory 10M", LONG_TURN, "spec");
    stops_at("--max-memory 10M", LARGE_BOARD, "check spec");
    // There is room to solve this, but not to draw it.
    assert!(stops_at("--max-memory 100M", LARGE_BOARD, "spec --show").stdout.contains("1 move"));
}

#[test]
fn time_holds_while_a_level_is_set_up() {
    for line in
        ["spec", "spec --show", "check spec", "explore spec", "replay spec", "replay spec m"]
    {
        stops_at("--max-time 0.02", SLOW_START, line);
    }
}

#[test]
fn time_holds_while_a_path_is_read() {
    assert_eq!(stops_at("--max-time 0.05", SLOW_TURNS, "replay spec m").stdout, "");
}

#[test]
fn a_graph_stops_at_each_limit() {
    let counter = "var n in 0..999999999 = 0\nmove m { n += 1 }\nwin when n < 0\nlevel";
    for (limit, spec) in
        [("--max-time 0.05", SLOW_TURNS), ("--max-states 9", counter), ("--max-memory 4M", counter)]
    {
        let line = "explore spec --backend interpreter --dot graph --dot-limit 999999999";
        let message = stops_at(limit, spec, line).stderr;
        assert!(message.starts_with("The graph of") && message.contains("--max-"), "{message}");
    }
}

#[test]
fn a_cost_that_overflows_is_called_that() {
    let spec =
        "var x in 0..9 = 0\nmove m cost 4611686018427387904 { x += 1 }\nwin when x == 5\nlevel";
    for line in ["spec", "explore spec", "replay spec mmmmm"] {
        assert!(run_on(spec, line).expect_code(3).transcript().contains("overflows"), "{line}");
    }
    assert_eq!(run_on(spec, "spec --json").records()[0]["reason"], "overflow");
}

#[test]
#[cfg(unix)]
fn an_ignored_ctrl_c_stays_ignored() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::{Command, Stdio};

    let script = "trap '' INT; exec \"$0\" marble-escape --judge";
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_puzzle-run")]);
    let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for _ in 0..2 {
        input.write_all(b"1 3\nBRO\n").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), "-1");
        crate::support::press_ctrl_c(&child);
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}
