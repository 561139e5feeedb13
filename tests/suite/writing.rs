//! The commands around writing a spec: `list`, `new`, `check`, `--watch` and `completions`.

use std::fs;

use crate::support::{Folder, read, run, section, snapshot, stems};

const BROKEN: &str = "tile floor '.'
piece hero 'S'
move walk(d in orthogonal) { step heor d }
win when hero on last(cells)
level \"\"\"
    S.S
    \"\"\"
";

#[test]
fn list_has_a_line_for_every_example() {
    let records = run(&["list", "--json"]).expect_code(0).records();
    let names: Vec<_> = records.iter().map(|record| record["name"].as_str().unwrap()).collect();
    assert_eq!(names, stems("examples", "puzzle"));
    assert!(records.iter().all(|record| record["shows"] != ""));
    let listed = run(&["list"]).stdout;
    assert_eq!(listed.lines().filter(|line| line.starts_with("  ")).count(), names.len());
    assert!(
        records.iter().all(|record| (record["group"] == "contest") == record["source"].is_string())
    );
    snapshot("writing", "list", &listed);
}

#[test]
fn new_writes_a_spec_that_works() {
    let folder = Folder::new();
    let written = folder.run(&["new", "ice-maze"]).expect_code(0).stdout;
    let spec = fs::read_to_string(folder.path("ice-maze.puzzle")).unwrap();
    let solved = folder.run(&["ice-maze.puzzle"]).expect_code(0).transcript();
    snapshot("writing", "new", &format!("{written}{}{solved}", section("ice-maze.puzzle", &spec)));
}

#[test]
fn new_copies_a_built_in_and_never_overwrites() {
    let folder = Folder::new();
    folder.run(&["new", "mine.puzzle", "--from", "sokoban"]).expect_code(0);
    assert!(folder.run(&["new", "mine"]).expect_code(2).stderr.contains("already exists"));
    assert!(
        folder.run(&["new", "b", "--from", "sokban"]).expect_code(2).stderr.contains("`sokoban`?")
    );
    assert_eq!(read(folder.path("mine.puzzle")), read("examples/sokoban.puzzle"));
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn check_reports_on_every_spec() {
    let faulty =
        "param n = 1\nvar x in 0..3 = n\nmove m { x = 0 }\nwin when x == 0\nlevel (n = 4)\n";
    let folder = Folder::new().with("broken.puzzle", BROKEN).with("faulty.puzzle", faulty);
    let sources = section("broken.puzzle", BROKEN) + &section("faulty.puzzle", faulty);
    let outcome = folder.run(&["check", "broken.puzzle", "guards", "faulty.puzzle"]).expect_code(2);
    snapshot("writing", "check", &(sources + &outcome.transcript()));
    let outcome = folder.run(&["check", "broken.puzzle", "guards", "--json"]).expect_code(2);
    snapshot("writing", "check-json", &(section("broken.puzzle", BROKEN) + &outcome.transcript()));
}

#[test]
fn check_finds_every_bad_level_of_a_file() {
    let folder = Folder::new().with("pack.xsb", "#@$.k#\n\n#@$.#\n\n#$.#\n");
    let outcome =
        folder.run(&["check", "sokoban", "--levels", "pack.xsb", "--json"]).expect_code(2);
    assert_eq!(outcome.records().iter().map(|record| &record["line"]).collect::<Vec<_>>(), [1, 5]);
}

#[test]
fn no_example_has_a_warning() {
    for name in stems("examples", "puzzle") {
        assert_eq!(run(&["check", &name]).expect_code(0).stderr, "");
    }
}

#[test]
#[cfg(unix)]
fn watch_solves_again_after_each_kind_of_save() {
    use std::io::{BufRead, BufReader};

    let spec =
        |goal| format!("var n in 0..9 = 0\nmove add {{ n += 1 }}\nwin when n == {goal}\nlevel\n");
    let folder = Folder::new().with("spec.puzzle", spec("1"));
    let mut child = folder.command(&["spec.puzzle", "--json", "--watch"]).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(answers.next().unwrap().contains("\"cost\":1"));

    let folder = folder.with("spec.puzzle", spec("oops"));
    assert!(messages.any(|line| line.contains("oops")));

    let folder = folder.with("draft", spec("3"));
    fs::rename(folder.path("draft"), folder.path("spec.puzzle")).unwrap();
    assert!(answers.any(|line| line.contains("\"cost\":3")));

    crate::support::press_ctrl_c(&child);
    crate::support::expect_end_by_ctrl_c(&mut child);
}

#[test]
fn completions_and_help_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(run(&["completions", shell]).expect_code(0).stdout.contains("max-states"));
    }
    assert!(run(&["--help"]).expect_code(0).stdout.contains("Examples:"));
    assert!(run(&[]).expect_code(2).stderr.contains("Examples:"));
}
