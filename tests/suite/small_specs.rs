//! Every statement under every kind of selection, with 0 to 9 pieces. Machine code must give each
//! state the interpreter's successors. The guards that see to that are tested here too.

#![cfg(feature = "native")]

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use puzzle_run::{Backend, Checks, Explored, Options, Puzzle, Solver, Verdict};

use crate::support::read;

const STATES: u64 = 24;

/// Each runs `BODY` with a piece `p`. After `//` comes the vector that it offers, if it does.
const SELECTIONS: [&str; 16] = [
    "move m(p in item) { BODY }",
    "move m(p in item where p.col != 1) { BODY }",
    "move m(p in thing) { BODY }",
    "move m(p in item, e in horizontal) { BODY } // e",
    "move m(e in vertical, p in item) { BODY } // e",
    "move m(p in item, e in orthogonal, k in 1..room(p, e)) { BODY } // k * e",
    "move m(p in item, q in item where p != q) { BODY } // (q.cell - p.cell)",
    "move m(c in cells, p in item at c) { BODY }",
    "move m(c in goal + mud, p in thing where p.row == c.row) { BODY }",
    "move m(i in 0..count(item) - 1) { let p = item[i]; BODY }",
    "move m(e in horizontal) { require not item is gone; let p = last(item); BODY } // e",
    "move m(e in orthogonal) { for p in item { try { BODY } } } // e",
    "move m(e in orthogonal) { for p in thing toward e { try { BODY } } } // e",
    "move m { for p in item where p.row < 2 by -p.col { BODY } }",
    "move m(e in orthogonal) { step hero e }; each turn { for p in item { try { BODY } } }",
    "move m(q in item, e in vertical) { step q e }; when p in item enters goal + mud { BODY }",
];

/// After `//` comes a declaration that the statement needs.
const STATEMENTS: [&str; 33] = [
    "step p DIRECTION",
    "step p DIRECTION pushing item",
    "step p DIRECTION pushing all thing",
    "slide p DIRECTION",
    "slide item DIRECTION",
    "slide p DIRECTION // when item enters mud { stop }",
    "put p at p + DIRECTION",
    "add spare at p + DIRECTION; if count(spare) == 2 { remove spare }",
    "remove p",
    "set p to mud",
    "total = (total + p.col + 1) % 16",
    "seen[p.col] = not seen[p.col]",
    "p.n = (p.n + 1) % 3",
    "let c = p + DIRECTION; require free(c); total = c.col",
    "require p.col != total; total = p.col",
    "charge p.col; total = p.row",
    "if p on goal { lose }; total = p.col",
    "try step p DIRECTION else total = p.col",
    "if p.col % 2 == 0 { total = p.col } else { p.n = 1 }",
    "for c in neighbors(p) where c on floor { set c to goal }",
    "repeat p.row + 1 { total = (total + 1) % 16 }",
    "while total < p.col { total += 2 }",
    "settle { try step p DIRECTION }",
    "let body = regions(item)[0]; step body DIRECTION pushing all thing",
    "let bodies = regions(thing); step p DIRECTION pushing all bodies",
    "put item at [other + DIRECTION for other in item]",
    "turn p cw about hero + DIRECTION",
    "cycle [p, hero]",
    "cycle [p.cell, hero.cell, cell(0, 2)]",
    "set reach(near from p where free(near)) to mud",
    "var t = total; try { t += p.col; require t < 3 }; total = t",
    "var l = [p.col]; for other in item { l += [other.row] }; total = sum(distinct(l))",
    "if count(stack) < 3 { stack += [p.col] } // var stack in list of 0..4 up to 3 = []",
];

fn spec(selection: &str, statement: &str) -> String {
    let (selection, direction) = selection.split_once(" // ").unwrap_or((selection, "right"));
    let (statement, reaction) = statement.split_once(" // ").unwrap_or((statement, ""));
    let rules = selection.replace("BODY", &statement.replace("DIRECTION", direction));
    let level = |pieces: usize| {
        let picture = "0.1T2\n,3#,4\nS5T6.\n7.,.8";
        let drawn = |glyph: char| match glyph.to_digit(10) {
            Some(nth) if (nth as usize) < pieces => 'a',
            Some(_) => '.',
            None => glyph,
        };
        format!("level \"\"\"\n{}\n\"\"\"\n", picture.chars().map(drawn).collect::<String>())
    };
    format!(
        "tile floor '.'; tile wall '#' solid; tile goal 'T'; tile mud ','
        piece hero 'S' {{ n in 0..2 = 0 }}; pieces item 'a' {{ n in 0..2 = 0 }}; pieces spare up to 2
        group thing = hero, item
        var total in 0..15 = 0; var seen[0..4] = false
        {rules}
        {reaction}
        win when total == 13 or count(item) == 4 and all item on goal\n{}",
        (0..=9).map(level).collect::<String>()
    )
}

/// A solver, and the number of times that it has said that it has a bug.
fn solver(puzzle: &Puzzle, options: Options) -> (Solver, impl Fn() -> usize + use<>) {
    let (mut solver, warnings) = (Solver::new(puzzle, options), Arc::new(AtomicUsize::new(0)));
    let counter = warnings.clone();
    solver.on_warning(move |warning| {
        assert!(warning.message().contains("has a bug"));
        counter.fetch_add(1, Relaxed);
    });
    (solver, move || warnings.load(Relaxed))
}

fn options(backend: Backend, checks: Checks) -> Options {
    let mut options = Options::default();
    (options.backend, options.checks, options.limits.states) = (backend, checks, Some(STATES));
    options
}

/// Whether machine code gives the successors that the interpreter does, and so its answers.
fn agrees(text: &str, checks: Checks) -> bool {
    let puzzle =
        Puzzle::parse("small.puzzle", text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let (mut native, warnings) = solver(&puzzle, options(Backend::Native, checks));
    let mut plain = Solver::new(&puzzle, options(Backend::Interpreter, checks));
    for level in puzzle.levels() {
        let [got, expected] = [&mut native, &mut plain].map(|solver| {
            let result = solver.solve(level).map_err(|error| error.to_string());
            result.map(|report| (report.verdict, report.stats.states))
        });
        assert_eq!(got, expected, "level {} of\n{text}", level.number());
    }
    warnings() == 0
}

fn all_statements_agree(selections: &[&str]) {
    let checks = Checks { every_state: true, passes: true, ..Checks::default() };
    for selection in selections {
        for text in STATEMENTS.map(|statement| spec(selection, statement)) {
            assert!(agrees(&text, checks), "the successors differ in\n{text}");
        }
    }
}

#[test]
fn every_statement_agrees_under_a_choice_of_piece() {
    all_statements_agree(&SELECTIONS[..7]);
}

#[test]
fn every_statement_agrees_under_other_selections() {
    all_statements_agree(&SELECTIONS[7..]);
}

const SABOTAGE: Checks = Checks {
    eager_threads: false,
    every_state: false,
    passes: false,
    sabotage: true,
    forced_guidance: 0,
    blind_states: 0,
    inflated_bounds: false,
};

fn dials() -> Puzzle {
    Puzzle::parse("dials.puzzle", read("tests/corners/choice-of-two-dials.puzzle")).unwrap()
}

#[test]
#[should_panic(expected = "Speculate changes what the code does")]
fn evaluating_the_passes_catches_a_wrong_one() {
    let (puzzle, checks) = (dials(), Checks { passes: true, ..SABOTAGE });
    let _ = Solver::new(&puzzle, options(Backend::Native, checks)).solve(&puzzle.levels()[0]);
}

#[test]
fn the_small_specs_catch_a_wrong_translation() {
    let checks = Checks { every_state: true, ..SABOTAGE };
    assert!(STATEMENTS.iter().any(|statement| !agrees(&spec(SELECTIONS[0], statement), checks)));
}

/// A check is given up if the system takes the processor away for a millisecond, so a busy machine
/// gets a few tries.
#[track_caller]
fn is_caught_at_once(mut run: impl FnMut() -> bool) {
    assert!((0..4).any(|_| run()), "a wrong answer came before the warning");
}

#[test]
fn a_wrong_translation_is_caught_in_use() {
    let puzzle = dials();
    for (backend, threads) in [(Backend::Native, 1), (Backend::Native, 2), (Backend::Auto, 1)] {
        let mut options = options(backend, SABOTAGE);
        (options.threads, options.paths) = (threads, false);
        is_caught_at_once(|| {
            let (mut solver, warnings) = solver(&puzzle, options);
            let mut right = Vec::new();
            // Sooner or later `Auto` compiles.
            let levels = std::iter::repeat(puzzle.levels()[0].clone());
            solver.solve_all(levels.take(1_000_000), |_, report| {
                right.push(matches!(report.unwrap().verdict, Verdict::Solved(it) if it.cost == 4));
                if warnings() > 0 && right.len() > 50 {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            assert_eq!(warnings(), 1);
            !right.contains(&false)
        });
    }
}

#[test]
fn a_wrong_translation_is_caught_in_an_exploration() {
    let puzzle = dials();
    is_caught_at_once(|| {
        let (mut solver, warnings) = solver(&puzzle, options(Backend::Native, SABOTAGE));
        let Explored::Done(found) = solver.explore(&puzzle.levels()[0], true).unwrap() else {
            panic!()
        };
        // Two dials have four positions each.
        (found.states, found.cost, warnings()) == (16, Some(4), 1)
    });
}
