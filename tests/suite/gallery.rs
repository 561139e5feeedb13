//! The built-in puzzles and the corners of the language give their known answers on each back end.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::support::{BACKENDS, read, root, run, section, snapshot, stems};

/// Tests the files of a folder by their names, on every core. `PUZZLE=NAME` picks one.
fn for_each(folder: &str, ending: &str, test: impl Fn(&str) + Sync) {
    let mut names = stems(folder, ending);
    if let Ok(only) = std::env::var("PUZZLE") {
        let specs = [stems("examples", "puzzle"), stems("tests/corners", "puzzle")];
        assert!(specs.concat().contains(&only), "no example or corner is called {only}");
        names.retain(|name| *name == only);
    }
    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(name) = names.get(next.fetch_add(1, Ordering::Relaxed)) {
                    test(name);
                }
            });
        }
    });
}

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
    for_each("tests/gallery", "in", |name| {
        for backend in BACKENDS {
            cases_are_answered(name, &format!("tests/gallery/{name}"), backend);
        }
    });
}

#[test]
fn every_example_meets_its_expects() {
    for_each("examples", "puzzle", back_ends_agree);
}

#[test]
fn corners_are_answered() {
    for_each("tests/corners", "puzzle", |name| {
        let (spec, cases) =
            (format!("tests/corners/{name}.puzzle"), format!("tests/corners/{name}"));
        if root().join(format!("{cases}.in")).exists() {
            BACKENDS.iter().for_each(|backend| cases_are_answered(&spec, &cases, backend));
        }
        if read(&spec).lines().any(|line| line.starts_with("level")) {
            back_ends_agree(&spec);
        }
    });
}

#[test]
fn every_example_is_shown_move_by_move() {
    for_each("examples", "puzzle", |name| {
        let spec = section(&format!("{name}.puzzle"), &read(format!("examples/{name}.puzzle")));
        snapshot("examples", name, &(spec + &run(&[name, "--show"]).transcript()));
    });
}
