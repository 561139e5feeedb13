//! Formatting a random spec changes no answer, and gives one layout whatever its blanks were.

use puzzle_run::editor::{apply, format};
use puzzle_run::{Backend, Optimisations, Puzzle, Solver};

use super::dice::Dice;
use super::outcome::options;
use super::{Family, seeds};

const QUICK_SPECS: u64 = 120;
const STATES: u64 = 300;

#[test]
fn formatting_is_stable_and_changes_no_answer() {
    let mut changed = 0;
    for seed in seeds(QUICK_SPECS) {
        let spec = Family::of(seed).generate(seed);
        let once = formatted(&spec);
        assert_eq!(formatted(&once), once, "seed {seed}");
        assert_eq!(formatted(&loosened(&spec, &Dice::new(seed))), once, "seed {seed}");
        assert_eq!(answers(&once), answers(&spec), "seed {seed}");
        changed += usize::from(once != spec);
    }
    assert!(changed > 0);
}

fn formatted(spec: &str) -> String {
    let edits = format("spec", spec.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{spec}"));
    String::from_utf8(apply(spec.as_bytes(), &edits)).unwrap()
}

/// With more blanks in each line before its first quote or comment, pictures aside.
fn loosened(spec: &str, dice: &Dice) -> String {
    let mut is_in_picture = false;
    let lines = spec.split_inclusive('\n').map(|line| {
        let code =
            if is_in_picture { 0 } else { line.find(['"', '\'', '/']).unwrap_or(line.len()) };
        is_in_picture ^= line.contains("\"\"\"");
        line[..code].replace(' ', dice.pick(&[" ", "  ", " \t "])) + &line[code..]
    });
    lines.collect()
}

fn answers(spec: &str) -> Vec<String> {
    let puzzle = match Puzzle::parse("spec", spec) {
        Ok(puzzle) => puzzle,
        Err(error) => return error.diagnostics().iter().map(|it| it.message().into()).collect(),
    };
    let mut solver =
        Solver::new(&puzzle, options(Backend::Interpreter, Optimisations::NONE, 1, STATES));
    let answers = puzzle.levels().iter().map(|level| match solver.solve(level) {
        Ok(report) => format!("{:?}", report.verdict),
        Err(fault) => fault.diagnostic().message().to_owned(),
    });
    answers.collect()
}
