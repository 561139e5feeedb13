//! `puzzle-run SPEC`: its options, streams and exit codes, through the real binary.

use std::io::{BufRead, BufReader, Write};

use serde_json::json;

use crate::support::{BACKENDS, Folder, command, finish, read, run, run_with, section, snapshot};

/// Wins when `n` reaches `goal`, and otherwise counts on and on.
const COUNTER: &str = "param goal = 2
var n in 0..1000000000000 = 0
move add as \"+\" { n += 1 }
win when n == goal
input goal
";

fn counter(levels: &str) -> Folder {
    Folder::new().with("c.puzzle", format!("{COUNTER}{levels}"))
}

#[test]
fn answers_are_worded_for_people() {
    let levels = "level \"Right\" expect 2
level \"Wrong\" expect 3
level \"Not hopeless\" (goal = 1) expect unsolvable
level (goal = 0)
level \"Far\" (goal = 50) expect 50
level \"Further than thought\" (goal = 50) expect 4
";
    let outcome = counter(levels).run(&["c.puzzle", "--max-moves", "9"]);
    snapshot(
        "solving",
        "answers",
        &(section("spec", &format!("{COUNTER}{levels}")) + &outcome.transcript()),
    );
}

#[test]
fn json_has_the_promised_fields() {
    let folder = counter("level \"Two\"\nlevel (goal = -1)");
    let mut records = folder.run(&["c.puzzle", "--json", "--max-moves", "5"]).records();
    for record in &mut records {
        assert!(record.as_object_mut().unwrap().remove("states").unwrap().is_u64());
    }
    let solved =
        json!({"level": "Two", "status": "solved", "cost": 2, "moves": 2, "path": ["+", "+"]});
    let undecided =
        json!({"level": "2", "status": "undecided", "reason": "max-moves", "at_least": 6});
    assert_eq!(records, [solved, undecided]);
}

#[test]
fn an_error_outranks_a_failed_expect_which_outranks_undecided() {
    let code = |levels: &str| counter(levels).run(&["c.puzzle", "--max-states", "100"]).code;
    assert_eq!(code("level expect 2"), 0);
    assert_eq!(code("level (goal = -1)\nlevel"), 3);
    assert_eq!(code("level (goal = -1)\nlevel expect 1"), 1);
    assert_eq!(code("start { require goal != 7 }\nlevel expect 1\nlevel (goal = 7)"), 2);
}

#[test]
fn each_limit_gives_a_level_up_and_goes_on() {
    for (limit, value) in [("max-states", "100"), ("max-time", "0.05"), ("max-memory", "300K")] {
        let args = ["c.puzzle", "--json", &format!("--{limit}"), value];
        let outcome = counter("level (goal = -1)\nlevel (goal = 0)").run(&args).expect_code(3);
        assert_eq!(outcome.costs(), ["?", "0"]);
        assert_eq!(outcome.records()[0]["reason"], limit);
    }
}

#[test]
fn a_judge_gets_only_its_lines() {
    let folder = counter("output \"{case}:\\t{path}\" else \"no\" between \"\\n\"");
    let args = ["c.puzzle", "--judge", "--max-states", "100"];
    let outcome = finish(&mut folder.command(&args), b"1 -1 3").expect_code(3);
    assert_eq!(outcome.stdout, "1:\t+\n\n?\n\n3:\t+++\n");
    let why = "Case 2: undecided (reached --max-states); no solution costs less than 100\n";
    assert_eq!(outcome.stderr, why);
}

#[test]
fn levels_are_chosen_by_name_or_number() {
    let folder = counter("level \"a\" (goal = 1)\nlevel \"1\" (goal = 2)\nlevel \"90\" (goal = 3)");
    let costs = |chosen: &[&str]| folder.run(&[&["c.puzzle", "--json"], chosen].concat()).costs();
    assert_eq!(costs(&["--level", "3", "--level", "a"]), ["1", "3"]);
    assert_eq!(costs(&["--level", "1"]), ["1"]);
    assert_eq!(costs(&["--level", "90"]), ["3"]);
}

#[test]
fn a_param_is_set_over_what_levels_and_cases_say() {
    let folder = counter("level (goal = 1)");
    assert_eq!(folder.run(&["c.puzzle", "--json", "--param", "goal=4"]).costs(), ["4"]);
    let mut judge = folder.command(&["c.puzzle", "--judge", "--param", "goal=4"]);
    assert_eq!(finish(&mut judge, b"1 2").stdout, "4\n4\n");
}

#[test]
fn a_file_hides_a_built_in_of_the_same_name() {
    let folder = Folder::new().with("guards", format!("{COUNTER}level"));
    assert_eq!(folder.run(&["guards", "--json"]).costs(), ["2"]);
}

#[test]
fn stats_show_that_depth_first_searches_work_harder() {
    let states = |search| {
        let outcome = run(&["marble-escape", "--level", "Pinball", "--stats", "--search", search]);
        assert!(outcome.stdout.contains("9 moves"), "{outcome:?}");
        let number = outcome.stderr.split_whitespace().nth(1).unwrap();
        number.replace(',', "").parse::<u64>().unwrap()
    };
    let [bfs, backtrack, dfs] = ["bfs", "backtrack", "dfs"].map(states);
    assert!(bfs < backtrack && backtrack < dfs, "{bfs}, {backtrack}, {dfs}");
}

#[test]
fn stats_name_the_back_end_once_for_a_batch() {
    for backend in BACKENDS {
        let args = ["marble-escape", "--judge", "--stats", "--backend", backend];
        let stats = run_with(&args, "1 3 BRO\n1 3 RBO").expect_code(0).stderr;
        assert!(stats.starts_with("  2 cases: ") && stats.lines().count() == 1, "{stats}");
        assert!(stats.trim_end().ends_with(&format!("back end {backend}")), "{stats}");
    }
}

#[test]
fn a_fault_shows_the_way_to_it() {
    let spec = "tile floor '.'
piece hero 'S'
var fuel in 0..2 = 2
move walk(d in [right, down]) { step hero d; fuel -= 1 }
win when hero on last(cells)
level \"Desert\" \"\"\"
    S...
    ....
    \"\"\"
";
    let outcome = Folder::new().with("spec.puzzle", spec).run(&["spec.puzzle"]);
    snapshot("solving", "fault", &(section("spec.puzzle", spec) + &outcome.transcript()));
}

#[test]
fn boards_follow_the_winning_move_among_those_with_one_label() {
    let spec = "var n in 0..9 = 0\nmove add(k in 1..3) as \"+\" { n += k }\nwin when n == 6\nlevel";
    let shown = Folder::new().with("spec.puzzle", spec).run(&["spec.puzzle", "--show"]).stdout;
    assert!(shown.contains("n = 0   n = 3   n = 6"), "{shown}");
}

#[test]
fn bad_usage_says_what_to_do() {
    let mistakes: &[&[&str]] = &[
        &["sokobna"],
        &["marble"],
        &["examples/guards"],
        &["chekc", "guards"],
        &["nothing.puzzle"],
        &["guards", "input.txt"],
        &["guards", "--levels", "missing.txt"],
        &["guards", "--level", "Head of"],
        &["guards", "--level", "99"],
        &["guards", "--param", "k=1"],
        &["water-jugs", "--param", "gaol=1"],
        &["guards", "--max-memory", "lots"],
        &["guards", "--search", "dfs"],
        &["guards", "--watch"],
    ];
    let report = |args: &&[&str]| {
        let outcome = run(args).expect_code(2);
        assert_eq!(outcome.stdout, "");
        format!("$ puzzle-run {}\n{}\n\n", args.join(" "), outcome.stderr.trim_end())
    };
    snapshot("solving", "usage", &mistakes.iter().map(report).collect::<String>());
}

#[test]
#[cfg(not(feature = "native"))]
fn the_native_back_end_is_refused_where_it_is_not_built() {
    assert!(run(&["guards", "--backend", "native"]).expect_code(2).stderr.contains("no native"));
}

#[test]
#[cfg(unix)]
fn input_that_is_not_read_is_pointed_out() {
    let input =
        std::fs::File::open(crate::support::root().join("tests/gallery/guards.in")).unwrap();
    let output = command(&["guards"]).stdin(input).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("add `--judge`"));
}

#[test]
fn names_and_labels_stay_text() {
    let file = "; \x1b[2J\u{9b}\"\n#@$.#\n";
    for style in ["--show", "--json", "--stats"] {
        let outcome = run_with(&["sokoban", "--levels", "-", style], file).expect_code(0);
        assert!(!outcome.transcript().contains(['\x1b', '\u{9b}']), "{outcome:?}");
    }
    let records = run_with(&["sokoban", "--levels", "-", "--json"], file).records();
    assert_eq!(records[0]["level"], "\x1b[2J\u{9b}\"");
}

#[test]
fn a_json_line_holds_no_line_separator() {
    let outcome = counter("level \"a\u{2028}b\u{2029}c\"").run(&["c.puzzle", "--json"]);
    assert!(outcome.stdout.is_ascii(), "{outcome:?}");
    assert_eq!(outcome.records()[0]["level"], "a\u{2028}b\u{2029}c");
}

#[test]
fn the_order_of_answers_does_not_depend_on_threads() {
    let input = read("tests/gallery/marble-escape.in");
    let outcome = run_with(&["marble-escape", "--judge", "--threads", "5"], input);
    assert_eq!(outcome.stdout, read("tests/gallery/marble-escape.out"));
}

#[test]
fn an_answer_comes_before_the_input_ends_and_a_closed_pipe_ends_quietly() {
    let mut child = command(&["marble-escape", "--judge"]).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(b"1 3\nBRO\n").unwrap();
    let answer = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(answer, "-1");
    while input.write_all(b"1 3\nBRO\n").is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
#[cfg(unix)]
fn ctrl_c_ends_a_search_or_a_wait_for_input() {
    let folder = counter("level\nlevel (goal = -1)\nlevel");
    for args in [&["c.puzzle", "--json", "--threads", "1"][..], &["c.puzzle", "--json", "--judge"]]
    {
        let mut child = folder.command(args).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(b"2   \n").unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.next().unwrap().contains("solved"));
        crate::support::press_ctrl_c(&child);
        assert!(lines.all(|line| line.contains(r#""reason":"interrupted","at_least":"#)));
        crate::support::expect_end_by_ctrl_c(&mut child);
    }
}
