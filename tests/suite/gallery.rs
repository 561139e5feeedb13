//! The built-in puzzles and the corners of the language give their known answers on each back end.

use crate::support::{BACKENDS, read, root, run, section, snapshot, stems};

fn cases_are_answered(spec: &str, cases: &str, backend: &str) {
    let input = format!("{cases}.in");
    let outcome = run(&[spec, "--judge", "--levels", &input, "--backend", backend]).expect_code(0);
    assert_eq!(outcome.stdout, read(format!("{cases}.out")), "{cases} on {backend}");
}

fn expects_hold(spec: &str, backend: &str) -> Vec<serde_json::Value> {
    let records = run(&[spec, "--json", "--backend", backend]).expect_code(0).records();
    assert!(records.iter().all(|record| record["expect_held"] == true), "{spec} on {backend}");
    records.into_iter().map(|mut record| record["path"].take()).collect()
}

fn back_ends_agree(spec: &str) {
    let paths: Vec<_> = BACKENDS.iter().map(|backend| expects_hold(spec, backend)).collect();
    assert!(paths.iter().all(|each| *each == paths[0]), "the paths of {spec} differ");
}

#[test]
fn gallery_cases_are_answered() {
    for name in stems("tests/gallery", "in") {
        for backend in BACKENDS {
            cases_are_answered(&name, &format!("tests/gallery/{name}"), backend);
        }
    }
}

#[test]
fn every_example_meets_its_expects() {
    stems("examples", "puzzle").iter().for_each(|name| back_ends_agree(name));
}

#[test]
fn corners_are_answered() {
    for name in stems("tests/corners", "puzzle") {
        let (spec, cases) =
            (format!("tests/corners/{name}.puzzle"), format!("tests/corners/{name}"));
        if root().join(format!("{cases}.in")).exists() {
            BACKENDS.iter().for_each(|backend| cases_are_answered(&spec, &cases, backend));
        }
        if read(&spec).lines().any(|line| line.starts_with("level")) {
            back_ends_agree(&spec);
        }
    }
}

#[test]
fn every_example_is_shown_move_by_move() {
    for name in stems("examples", "puzzle") {
        let spec = section(&format!("{name}.puzzle"), &read(format!("examples/{name}.puzzle")));
        snapshot("examples", &name, &(spec + &run(&[&name, "--show"]).transcript()));
    }
}
