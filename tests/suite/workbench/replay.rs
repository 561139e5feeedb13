use puzzle_run::{Puzzle, join_path};
use serde_json::json;

use super::{WALK, run_on, snapshot};
use crate::support;

#[test]
fn outcomes() {
    snapshot(
        "replay",
        None,
        &[
            "replay marble-escape RDL",
            "replay marble-escape --level 1 R~D~L --show",
            "replay marble-escape --level 1 RD --json",
            "replay marble-escape --level 1 RDLU",
            "replay marble-escape --level 1 RRRRRRRRRDL",
            "replay marble-escape --level 3 L",
            "replay marble-escape --level 3",
            "replay marble-escape --level 1 --level 2 R",
            "replay crucible --level 2",
        ],
    );
}

#[test]
fn an_illegal_move_is_traced_to_the_line_that_refuses_it() {
    snapshot(
        "replay_illegal",
        None,
        &[
            "replay keys-and-doors --level 1 rr",
            "replay sokoban --level 2 uR",
            "replay rush-hour --level 2 drive(A,right,3)",
            "replay guards --level 1 walk(rihgt)",
            "replay guards --level 1 wiat",
            "replay marble-escape --level 1 R,D",
        ],
    );
}

#[test]
fn a_label_that_the_spec_words_is_traced_to_its_lists() {
    let spec = format!(
        "{WALK}move go(d in horizontal, n in 1..room(hero, d)) as \"{{d.capital}}{{n}}\" {{ step hero n * d }}\nlevel \"\"\"\nS...\n\"\"\""
    );
    snapshot("replay_worded", Some(&spec), &["replay spec.puzzle R1L2", "replay spec.puzzle R1~X"]);
}

#[test]
fn every_printed_solution_wins_with_or_without_spaces() {
    for (name, _) in Puzzle::built_ins() {
        let solved = support::run(&[name, "--level", "2", "--level", "1", "--json"]).records();
        for (record, level) in
            solved.iter().zip(["1", "2"]).filter(|(it, _)| it["status"] == "solved")
        {
            let labels: Vec<String> = serde_json::from_value(record["path"].clone()).unwrap();
            for path in [join_path(&labels), labels.concat(), labels.join(" \n")] {
                let replayed = support::run(&["replay", name, &path, "--level", level, "--json"]);
                assert_eq!(
                    replayed.expect_code(0).records()[0]["cost"],
                    record["cost"],
                    "{name}: {path}"
                );
            }
        }
    }
}

/// The labels that a path is read as on a corridor of `length` steps, and whether it wins.
fn read(moves: &str, length: usize, path: &str) -> (serde_json::Value, bool) {
    let spec = format!("{WALK}{moves}\nlevel \"\"\"\nS{}\n\"\"\"", ".".repeat(length));
    let outcome = run_on(&spec, &format!("replay spec.puzzle --json -- {path}"));
    (outcome.records()[0]["path"].clone(), outcome.code == 0)
}

#[test]
fn labels_that_begin_alike_are_told_apart_by_what_wins() {
    let moves = "move go(n in [1, 2, 12]) as \"{n}\" { step hero n * right }";
    assert_eq!(read(moves, 12, "12"), (json!(["12"]), true));
    assert_eq!(read(moves, 3, "12"), (json!(["1", "2"]), true));
    assert_eq!(read(moves, 5, "212"), (json!(["2", "1", "2"]), true));
}

#[test]
fn a_word_that_is_a_label_is_not_split_to_make_it_legal() {
    let moves = "move go(n in [1, 2, 12]) as \"{n}\" { step hero n * right }";
    assert_eq!(read(moves, 4, "1~12"), (json!(["1"]), false));
}

#[test]
fn labels_may_hold_spaces_or_be_nothing_else() {
    let moves =
        "move a as \"go\" { step hero right }\nmove b as \"go far\" { step hero 3 * right }";
    assert_eq!(read(moves, 4, "go~far~go"), (json!(["go far", "go"]), true));
    let moves = "move a as \"-\" { require hero.col != 1; step hero right }\nmove b as \" \" { step hero right }";
    assert_eq!(read(moves, 3, "-~-"), (json!(["-", " ", "-"]), true));
    let moves = "move a as \"\" { step hero right }\nmove b as \"\" {}";
    assert_eq!(read(moves, 2, ""), (json!(["", ""]), true));
}

#[test]
fn a_shared_label_stands_for_whichever_move_leads_on() {
    let moves = "move back as \"x\" { step hero left }\nmove go(n in 1..2) as \"x\" { step hero n * right }";
    assert_eq!(read(moves, 79, &"x".repeat(40)), (json!(vec!["x"; 40]), true));
}

#[test]
fn a_fault_on_the_path_is_an_error() {
    let spec = format!(
        "{WALK}var n in 0..1 = 0\nmove add as \"a\" {{ n += 1 }}\nlevel \"\"\"\nS.\n\"\"\""
    );
    run_on(&spec, "replay spec.puzzle a").expect_code(1);
    assert!(
        run_on(&spec, "replay spec.puzzle aa").expect_code(2).stderr.contains("spec.puzzle:5:")
    );
}

#[test]
fn a_path_may_be_in_run_lengths() {
    let moves = "move a as \"r\" { step hero right }\nmove b as \"l\" { step hero left }";
    assert_eq!(read(moves, 3, "r2(rl)2~r"), (json!(["r", "r", "l", "r", "l", "r", "r"]), true));
    assert_eq!(read(moves, 12, "12r"), (json!(vec!["r"; 12]), true));
    assert_eq!(read(moves, 3, "2r3"), (json!([]), false));
    let labelled = format!("{moves}\nmove c as \"2r\" {{ step hero 3 * right }}");
    assert_eq!(read(&labelled, 3, "2r"), (json!(["2r"]), true));
    let refused = support::run(&["replay", "sokoban", "9999(9999(9999(lr)))"]).expect_code(2);
    assert!(refused.stderr.contains("limit"), "{}", refused.stderr);
}
