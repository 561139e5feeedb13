//! Every kind of message about a spec. Each file under `tests/errors/` has a snapshot.

use puzzle_run::{Puzzle, Severity};

use crate::support::{Folder, Outcome, read, section, snapshot, stems};

/// Runs each spec of a folder under `tests/`, and compares what it prints with its snapshot.
fn snapshots(topic: &str, command: &[&str], mut check: impl FnMut(&str, &Outcome)) {
    for name in stems(&format!("tests/{topic}"), "puzzle") {
        let (file, spec) = (format!("{name}.puzzle"), read(format!("tests/{topic}/{name}.puzzle")));
        let outcome = Folder::new().with(&file, &spec).run(&[command, &[&file]].concat());
        let source: Vec<_> = spec.lines().map(puzzle_run::printable).collect();
        snapshot(topic, &name, &(section(&file, &source.join("\n")) + &outcome.transcript()));
        check(&spec, &outcome);
    }
}

fn is_refused(spec: &str, outcome: &Outcome) {
    assert_eq!(outcome.code, 2, "{spec}");
}

#[test]
fn messages_point_at_the_line_that_each_file_names() {
    snapshots("errors", &[], |spec, outcome| {
        is_refused(spec, outcome);
        let claim = spec.strip_prefix("// error on line ").expect("a first line that says where");
        let line: String = claim.chars().take_while(char::is_ascii_digit).collect();
        assert!(outcome.stderr.contains(&format!(".puzzle:{line}:")), "{}", outcome.stderr);
    });
}

#[test]
fn syntax_errors() {
    snapshots("errors/syntax", &["check"], is_refused);
}

#[test]
fn name_and_type_errors() {
    snapshots("errors/check", &["check"], is_refused);
}

#[test]
fn faults() {
    snapshots("errors/faults", &[], is_refused);
}

#[test]
fn warnings_do_not_stop_a_spec() {
    snapshots("errors/warnings", &["check"], |spec, outcome| {
        assert!(outcome.code == 0 && outcome.stderr.contains("warning:"), "{spec}");
    });
}

#[test]
fn each_mistake_of_a_newcomer_gets_one_message() {
    snapshots("errors/newcomer", &["check"], |spec, outcome| {
        let opens_message =
            |line: &&str| line.starts_with("error:") || line.starts_with("warning:");
        assert_eq!(outcome.stderr.lines().filter(opens_message).count(), 1, "{spec}");
    });
}

#[test]
fn built_in_specs_have_no_warnings() {
    for (name, spec) in Puzzle::built_ins() {
        let puzzle = Puzzle::parse(name, spec).unwrap();
        assert!(puzzle.warnings().is_empty(), "{}", puzzle.warnings()[0]);
    }
}

#[test]
fn places_count_characters_from_one() {
    let error = Puzzle::parse("a.puzzle", "param größe = 1\ndef größe = größ").unwrap_err();
    let twice = &error.diagnostics()[0];
    let places = twice.places().map(|place| (place.line, place.column, place.end_column));
    assert_eq!(places.collect::<Vec<_>>(), [(2, 5, 10), (1, 7, 12)]);
    assert_eq!(twice.severity(), Severity::Error);
    assert!(error.diagnostics()[1].render(false).contains("a.puzzle:2:13"));
}

#[test]
fn colour_is_used_only_when_asked_for() {
    let error = Puzzle::parse("\x1b[2J.puzzle", "def a = \x1b[2J").unwrap_err();
    let problem = &error.diagnostics()[0];
    assert!(!problem.render(false).contains('\x1b'));
    assert!(problem.render(true).contains('\x1b') && !problem.render(true).contains("\x1b[2J"));
}
