//! What must hold of every spec.

use std::fmt;
use std::ops::ControlFlow;
use std::panic;

use puzzle_run::{
    Backend, FastPaths, Level, Optimisations, Position, Puzzle, Severity, Solver, Verdict,
};

use super::dice::Dice;
use super::outcome::{Ending, Outcome, options};
use super::reference::{Answer, Reference};

/// The reference search merges nothing, so it may store this many states beyond thrice the solver's.
const SPARE_STATES: u64 = 1000;
/// The bound on states that marks a tiny spec.
pub const TINY_STATES: u64 = 60;

pub struct Failure {
    /// What went wrong, in words that stay the same while the spec is shrunk.
    pub claim: String,
    detail: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n{}", self.claim, self.detail)
    }
}

/// A level on which all agreed.
pub struct Checked {
    pub outcome: Outcome,
    /// Whether the reference search reached an answer of its own.
    pub confirmed: bool,
    /// Those that any way of solving it took.
    pub fast_paths: FastPaths,
}

/// A tiny spec is solved in fewer ways, since compiling is nearly all the time that it takes.
pub fn check(text: &str, seed: u64, states: u64) -> Result<Vec<Checked>, Failure> {
    panic::catch_unwind(|| check_spec(text, &Dice::new(seed), states)).unwrap_or_else(|payload| {
        let message = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref().copied());
        let detail = message.unwrap_or_default().to_owned();
        let first_line = detail.lines().next().unwrap_or_default().replace(char::is_numeric, "");
        Err(Failure { claim: format!("a panic: {first_line}"), detail })
    })
}

fn check_spec(text: &str, dice: &Dice, states: u64) -> Result<Vec<Checked>, Failure> {
    let puzzle = Puzzle::parse("random.puzzle", text).map_err(|error| {
        let errors =
            error.diagnostics().iter().filter(|problem| problem.severity() == Severity::Error);
        let claim = format!(
            "the spec is refused: {}",
            errors.clone().next().map_or("", |error| error.message())
        );
        Failure { claim, detail: errors.map(|error| error.render(false)).collect() }
    })?;
    let plain = Run {
        backend: Backend::Interpreter,
        optimisations: Optimisations::NONE,
        threads: 1,
        batch: false,
        is_checked: false,
        paths: true,
    };
    let expected = plain.solve(&puzzle, states);
    let reference = Reference::for_spec(text);
    let mut checked = Vec::new();
    for (level, outcome) in puzzle.levels().iter().zip(expected) {
        checked.push(check_reference(&puzzle, level, outcome, reference)?);
    }
    for run in Run::others(dice).into_iter().take(if states > TINY_STATES { usize::MAX } else { 2 })
    {
        for (index, (outcome, expected)) in
            run.solve(&puzzle, states).iter().zip(&mut checked).enumerate()
        {
            expected.fast_paths = expected.fast_paths.union(outcome.fast_paths);
            if let Some(difference) = run.difference(outcome, &expected.outcome) {
                return Err(Failure {
                    claim: format!("the {:?} back end {difference}", run.backend),
                    detail: format!(
                        "level {}, {run:?}\ngot      {outcome:?}\nexpected {:?}",
                        index + 1,
                        expected.outcome
                    ),
                });
            }
        }
    }
    Ok(checked)
}

/// Holds the plain interpreter's outcome against the reference search, and replays its path.
fn check_reference(
    puzzle: &Puzzle,
    level: &Level,
    outcome: Outcome,
    reference: Reference,
) -> Result<Checked, Failure> {
    let start = Position::start(puzzle, level);
    let answer = match &start {
        Ok(start) => reference.search(start.clone(), 3 * outcome.states + SPARE_STATES),
        Err(error) => Answer::Fault(error.clone()),
    };
    let failure = |claim: &str| Failure {
        claim: claim.to_owned(),
        detail: format!(
            "level {}\ninterpreter {outcome:?}\nreference   {answer:?}",
            level.number()
        ),
    };
    if !is_consistent(&answer, &outcome.ending) {
        return Err(failure("the interpreter and the reference search disagree"));
    }
    if let (Ending::Verdict(Verdict::Solved(solution)), Ok(start)) = (&outcome.ending, start)
        && !reference.replays(start, &solution.path, solution.cost)
    {
        return Err(failure("the path does not replay to a win at its cost"));
    }
    let confirmed = !matches!(answer, Answer::GaveUp { .. });
    Ok(Checked { confirmed, outcome, fast_paths: FastPaths::default() })
}

fn is_consistent(answer: &Answer, ending: &Ending) -> bool {
    let Ending::Verdict(verdict) = ending else {
        return match answer {
            Answer::Fault(error) => Ending::fault(error) == *ending,
            _ => matches!(answer, Answer::GaveUp { .. }),
        };
    };
    match (answer, verdict) {
        (Answer::Solved { cost, path }, Verdict::Solved(solution)) => {
            (*cost, path) == (solution.cost, &solution.path)
        }
        (Answer::Solved { cost, .. }, Verdict::Undecided { at_least, .. }) => at_least <= cost,
        (Answer::GaveUp { at_least }, Verdict::Solved(solution)) => *at_least <= solution.cost,
        (Answer::GaveUp { .. }, _)
        | (_, Verdict::Undecided { .. })
        | (Answer::Unsolvable, Verdict::Unsolvable) => true,
        _ => false,
    }
}

/// One way of solving all of a spec's levels, with one solver.
#[derive(Debug)]
struct Run {
    backend: Backend,
    optimisations: Optimisations,
    threads: usize,
    /// Whether the levels are handed over all at once, so that the threads share them out.
    batch: bool,
    /// Whether the interpreter repeats every expansion, and the passes are evaluated.
    is_checked: bool,
    /// Without paths, a level that follows a small one has a search of its own. So each is solved twice.
    paths: bool,
}

impl Run {
    fn others(dice: &Dice) -> Vec<Self> {
        let some = Optimisations::from_bits(dice.below(1 << 32) as u32);
        let run = |backend, optimisations, threads| Self {
            backend,
            optimisations,
            threads,
            batch: threads > 1 && dice.chance(0.3),
            is_checked: backend == Backend::Native && threads == 1,
            paths: true,
        };
        let (mut runs, either) = (Vec::new(), dice.pick(&[Optimisations::ALL, some]));
        if cfg!(feature = "native") {
            runs.extend([
                run(Backend::Native, Optimisations::ALL, 1),
                run(Backend::Native, some, dice.within(1..=2)),
                run(Backend::Native, Optimisations::NONE, dice.within(1..=2)),
                run(Backend::Native, Optimisations::ALL, 2),
                Self { is_checked: false, paths: false, ..run(Backend::Native, either, 1) },
            ]);
        }
        runs.push(run(dice.pick(&[Backend::Interpreter, Backend::Auto]), Optimisations::ALL, 2));
        runs
    }

    fn solve(&self, puzzle: &Puzzle, states: u64) -> Vec<Outcome> {
        let mut options = options(self.backend, self.optimisations, self.threads, states);
        (options.checks.every_state, options.checks.passes) = (self.is_checked, self.is_checked);
        (options.paths, options.checks.eager_threads) = (self.paths, self.threads > 1);
        let mut solver = Solver::new(puzzle, options);
        solver.on_warning(|warning| panic!("{}", warning.message()));
        if !self.batch {
            let solve = |level| {
                let _ = (!self.paths).then(|| solver.solve(level));
                Outcome::of(solver.solve(level))
            };
            return puzzle.levels().iter().map(solve).collect();
        }
        let mut outcomes = Vec::new();
        solver.solve_all(puzzle.levels().iter().cloned(), |_, result| {
            outcomes.push(Outcome::of(result));
            ControlFlow::Continue(())
        });
        assert_eq!(outcomes.len(), puzzle.levels().len(), "a batch answers every level");
        outcomes
    }

    fn difference(&self, outcome: &Outcome, expected: &Outcome) -> Option<&'static str> {
        let mut ending = expected.ending.clone();
        if let (Ending::Verdict(Verdict::Solved(solution)), false) = (&mut ending, self.paths) {
            solution.path.clear();
        }
        if outcome.ending != ending {
            Some("gives another answer")
        } else if outcome.states != expected.states {
            Some("counts other states")
        } else if self.backend != Backend::Auto
            && outcome.backend.is_some_and(|used| used != self.backend)
        {
            Some("was not the one used")
        } else {
            None
        }
    }
}
