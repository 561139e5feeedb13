//! `test`.

use std::fs;

use super::WALK;
use crate::support::{self, Folder, finish, read, section};

const MOVES: &str = "move walk(d in orthogonal) as \"{d.letter}\" { step hero d }\n";
const LEVELS: &str =
    "level \"Hall\" \"\"\"\nS..\n\"\"\"\nlevel \"Room\" expect 2 \"\"\"\nS.\n..\n\"\"\"\n";

fn spec() -> String {
    format!("{WALK}{MOVES}{LEVELS}")
}

/// A folder whose spec has been accepted.
fn accepted() -> Folder {
    let folder = Folder::new().with("walk.puzzle", spec());
    folder.run(&["test", "--update", "walk.puzzle"]).expect_code(0);
    folder
}

#[test]
fn from_no_snapshot_through_a_change_to_its_review() {
    let folder = Folder::new().with("walk.puzzle", spec());
    let mut text = section("walk.puzzle", &spec());
    let mut step = |folder: &Folder, option: &str, keys: &str, shown: &[&str]| {
        let args: Vec<_> =
            ["test", "walk.puzzle", option].into_iter().filter(|it| !it.is_empty()).collect();
        let outcome = finish(&mut folder.command(&args), keys.as_bytes());
        text += &format!("\n$ puzzle-run {}\n{}", args.join(" "), outcome.transcript());
        text.extend(shown.iter().map(|name| section(name, &read(folder.path(name)))));
    };
    step(&folder, "", "", &[]);
    step(&folder, "--update", "", &["walk.puzzle", "walk.snap"]);
    step(&folder, "", "", &[]);
    let changed = read(folder.path("walk.puzzle"))
        .replace("orthogonal", "[right, down]")
        .replace("Hall", "Lane");
    let folder = folder.with("walk.puzzle", changed);
    step(&folder, "--review", "n\nwhat\ny\n", &["walk.snap"]);
    step(&folder, "--review", "a\n", &[]);
    step(&folder, "", "", &[]);
    support::snapshot("workbench", "test", &text);
}

#[test]
fn an_expect_that_is_there_is_never_changed() {
    let wrong = spec().replace("expect 2", "expect 7");
    let folder = Folder::new().with("walk.puzzle", &wrong);
    let report = folder.run(&["test", "--update", "."]).expect_code(1).stdout;
    assert!(report.contains("Room: 2 moves, but expected 7"), "{report}");
    assert_eq!(read(folder.path("walk.puzzle")), wrong.replace("\"Hall\"", "\"Hall\" expect 2"));
}

#[test]
fn a_level_file_beside_the_spec_is_tested_and_line_ends_are_kept() {
    let crlf = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let levels = crlf("; One\nS...\n\nS.\nTitle: Two\nExpect: 1\n\nPart three: é\nS..");
    let folder = accepted().with("walk.puzzle", crlf(&spec())).with("walk.levels", levels);
    let kept = crlf(&read(folder.path("walk.snap")));
    let folder = folder.with("walk.snap", &kept);
    folder.run(&["test", "walk.puzzle"]).expect_code(1);
    folder.run(&["test", "--update", "walk.puzzle"]).expect_code(0);
    folder.run(&["test", "walk.puzzle"]).expect_code(0);
    let completed =
        "; One\nExpect: 3\nS...\n\nS.\nTitle: Two\nExpect: 1\n\nPart three: é\nExpect: 2\nS..";
    assert_eq!(read(folder.path("walk.levels")), crlf(completed));
    assert_eq!(
        read(folder.path("walk.puzzle")),
        crlf(&spec().replace("\"Hall\"", "\"Hall\" expect 2"))
    );
    assert!(read(folder.path("walk.levels.snap")).contains("== Part three: é\n"));

    let folder = folder.with("walk.puzzle", spec().replace("Hall", "Lane"));
    folder.run(&["test", "--update", "walk.puzzle"]).expect_code(0);
    assert_eq!(read(folder.path("walk.snap")), kept.replace("Hall", "Lane"));
}

#[test]
fn a_level_with_no_answer_keeps_its_entry() {
    let folder = accepted();
    let kept = read(folder.path("walk.snap"));
    folder.run(&["test", "--update", "walk.puzzle", "--max-moves", "1"]).expect_code(3);
    let folder = folder
        .with("walk.puzzle", spec().replace("step hero d", "step hero d; require 1 / 0 == 0"));
    folder.run(&["test", "--update", "walk.puzzle"]).expect_code(2);
    assert_eq!(read(folder.path("walk.snap")), kept);
}

#[test]
fn levels_that_share_a_name_are_told_apart() {
    let folder = accepted().with("pack.txt", "; A\nS.\n\n; A\nS..\n\n; A (2)\nS...\n");
    let test = |more: &[&str]| {
        folder.run(&[&["test", "walk.puzzle", "--levels", "pack.txt"], more].concat())
    };
    test(&["--update"]).expect_code(0);
    test(&[]).expect_code(0);
    assert_eq!(read(folder.path("walk.pack.txt.snap")).matches("\n== A").count(), 3);
}

#[test]
fn no_other_file_is_written_over() {
    let folder = Folder::new().with("walk.puzzle", spec()).with("walk.snap", "my notes");
    folder.run(&["test", "--update", "walk.puzzle"]).expect_code(2);
    assert_eq!(read(folder.path("walk.snap")), "my notes");

    let collection = "<SokobanLevels><LevelCollection>\n<Level Id=\"1\">\n<L>S.</L></Level></LevelCollection></SokobanLevels>";
    let folder = accepted().with("walk.levels", collection);
    assert!(folder.run(&["test", "--update", "."]).expect_code(0).stderr.contains("gets none"));
    assert_eq!(read(folder.path("walk.levels")), collection);
    fs::create_dir(folder.path("empty")).unwrap();
    folder.run(&["test", "empty"]).expect_code(2);
}

#[test]
fn an_output_is_in_the_snapshot_and_is_the_answer_where_nothing_can_be_won() {
    let spec = "param n = 2\nvar x in 0..n = 0\nmove up { require x < n; x += 1 }\n\
        output \"\\{\\\"{count(x over reachable)}\\\\\"\nlevel \"Two\"\n";
    let folder = Folder::new().with("count.puzzle", spec);
    folder.run(&["test", "--update", "."]).expect_code(0);
    let completed = spec.replace("\"Two\"", r#""Two" expect "\{\"3\\""#);
    assert_eq!(read(folder.path("count.puzzle")), completed);
    assert!(read(folder.path("count.snap")).contains("== Two\n  │ {\"3\\\n"));
    folder.run(&["test", "."]).expect_code(0);
    folder.with("count.puzzle", spec.replace("n = 2", "n = 3")).run(&["test", "."]).expect_code(1);
}
