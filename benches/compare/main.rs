//! Times `puzzle-run` beside hand-written C++ solvers, in turn, on the same inputs.
//!
//! `cargo bench` runs every workload, and `cargo bench -- sokoban maze` only those named. It needs
//! a C++17 compiler: `c++`, or the one that `CXX` names.

mod large;
mod measure;
mod workloads;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use measure::{Run, measure, median};

const ROUNDS: usize = 5;
const BINARY: &str = env!("CARGO_BIN_EXE_puzzle-run");

fn main() {
    let names: Vec<_> = env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let is_wanted = |name: &str| names.is_empty() || names.iter().any(|wanted| wanted == name);
    println!("| workload | CPU s | time / plain | time / tuned | memory / tuned | two threads |");
    println!("| --- | --: | --: | --: | --: | --: |");
    workloads::NAMES.into_iter().filter(|name| is_wanted(name)).for_each(compare);
    if is_wanted("fifteen") {
        compare_guided();
    }
    if is_wanted("maze") {
        compare_rates();
    }
    if is_wanted("large") {
        large::compare();
    }
}

/// Prints one row. Each ratio is the median of the ratios within a round.
fn compare(name: &str) {
    let (solver, cases) = (build_solver(name), write_cases(name));
    let ours = |threads| {
        measure(
            Command::new(BINARY).args([name, "--judge", "--search", "bfs", "--threads", threads]),
            &cases,
        )
    };
    let theirs = |mode| measure(Command::new(&solver).arg(mode), &cases);
    // It takes up to thirty times as long as the others, so it runs once.
    let plain = theirs("plain");
    let rounds: Vec<_> = (0..ROUNDS).map(|_| [ours("1"), ours("2"), theirs("tuned")]).collect();
    assert!(
        rounds.iter().flatten().all(|run| run.stdout == plain.stdout),
        "{name}: the answers differ"
    );

    let figure = |of: fn(&[Run; 3]) -> f64| median(rounds.iter().map(of));
    let cpu = figure(|[one, ..]| one.cpu);
    let figures = [
        cpu,
        cpu / plain.cpu,
        figure(|[one, _, tuned]| one.cpu / tuned.cpu),
        figure(|[one, _, tuned]| one.bytes / tuned.bytes),
        figure(|[one, two, _]| one.wall / two.wall),
    ];
    let figures = figures.map(|figure| format!("{figure:.2}"));
    println!("| {name} | {} |", figures.join(" | "));
}

/// Compares the default search with an IDA* that has pattern databases made for the 15-puzzle.
fn compare_guided() {
    let (solver, cases) = (build_solver("fifteen"), write_cases("fifteen"));
    let ours =
        measure(Command::new(BINARY).args(["sliding-tiles", "--judge", "--threads", "1"]), &cases);
    let tuned = measure(Command::new(&solver).arg("tuned"), &cases);
    assert!(ours.stdout == tuned.stdout, "fifteen: the answers differ");
    println!(
        "\nfifteen: {} positions in {:.1} s and {:.0} MiB, which is {:.2} times the tuned solver's time",
        workloads::FIFTEENS,
        ours.cpu,
        ours.bytes / f64::from(1 << 20),
        ours.cpu / tuned.cpu,
    );
}

/// Compares the states a second of a spec that has no C++ solver with those of Sokoban.
fn compare_rates() {
    let jobs =
        [(source("maze.puzzle"), write_cases("maze")), ("sokoban".into(), write_cases("sokoban"))];
    let rate = |(spec, cases): &(PathBuf, PathBuf)| {
        let run = measure(
            Command::new(BINARY).arg(spec).args([
                "--judge",
                "--json",
                "--search",
                "bfs",
                "--threads",
                "1",
            ]),
            cases,
        );
        let records =
            serde_json::Deserializer::from_str(&run.stdout).into_iter::<serde_json::Value>();
        let states: f64 = records.filter_map(|record| record.ok()?["states"].as_f64()).sum();
        (states / 1e6, states / 1e6 / run.cpu)
    };
    let rounds: Vec<_> = (0..ROUNDS).map(|_| jobs.each_ref().map(rate)).collect();
    println!(
        "\nmaze: {:.1} million states at {:.0} million a second, which is {:.2} times the rate of sokoban",
        rounds[0][0].0,
        median(rounds.iter().map(|[maze, _]| maze.1)),
        median(rounds.iter().map(|[maze, sokoban]| maze.1 / sokoban.1)),
    );
}

fn build_solver(name: &str) -> PathBuf {
    let (compiler, solver) = (env::var("CXX").unwrap_or_else(|_| "c++".into()), scratch(name));
    let code = source(&format!("baselines/{name}.cpp"));
    let status =
        Command::new(&compiler).args(["-std=c++17", "-O2", "-o"]).args([&solver, &code]).status();
    assert!(
        status.is_ok_and(|status| status.success()),
        "`{compiler}` could not build {}",
        code.display()
    );
    solver
}

fn write_cases(name: &str) -> PathBuf {
    let Some(text) = workloads::generate(name) else {
        return source(&format!("instances/{name}.in"));
    };
    let path = scratch(&format!("{name}.in"));
    fs::write(&path, text).expect("the target directory can be written");
    path
}

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches").join(name)
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}
