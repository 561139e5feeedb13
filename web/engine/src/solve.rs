//! Searches for a level's answer, and for advice in play.

use std::ops::ControlFlow;

use puzzle_run::workbench::render::answer::{expect_held, finding};
use puzzle_run::workbench::render::words::count;
use puzzle_run::workbench::sample::Answer;
use puzzle_run::{
    Backend, Error, Optimisations, Options, Puzzle, Reason, Report, Solver, Verdict, join_path,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::play::SentAdvice;
use crate::spec::Spec;
use crate::{Failure, Reply, host};

/// The player has not asked for advice, so its search must end soon.
const SECONDS_FOR_ADVICE: f64 = 20.0;

/// A way to solve all the levels, for the tests that hold compiled rules against the interpreter.
#[derive(Deserialize)]
pub struct Trial {
    compiled: bool,
    optimisations: u32,
    states: u64,
}

/// It tells the page of its progress, and stops when the call's time is up.
pub fn solver(puzzle: &Puzzle, options: Options) -> Solver {
    let mut solver = Solver::new(puzzle, options);
    solver.on_progress(|progress| {
        if host::is_report_due() {
            host::report(progress);
        }
        host::flow()
    });
    warning(solver)
}

/// It tells the page if compiled rules are caught disagreeing with the interpreter.
pub fn warning(mut solver: Solver) -> Solver {
    solver.on_warning(|warning| host::tell(json!({ "warning": warning.message() })));
    solver
}

pub fn solve(spec: &mut Spec, index: usize, seconds: Option<f64>) -> Reply {
    let level = spec.level(index)?.clone();
    let report = match search(spec, seconds, |solver| solver.solve(&level))? {
        Ok(report) => report,
        Err(fault) => return Ok(faulted(spec, &fault)),
    };
    let (puzzle, answer) = (spec.puzzle()?, Answer::of(&report.verdict));
    let held = expect_held(&level, &report);
    let mended = answer.and_then(|answer| spec.document.expect(index, &answer.as_expected()));
    let solution = if let Verdict::Solved(found) = &report.verdict { Some(found) } else { None };
    Ok(json!({
        "status": answer.map_or("undecided", Answer::status),
        "summary": finding(puzzle, &report, || spec.start(puzzle, &level))?,
        "timedOut": matches!(report.verdict, Verdict::Undecided { reason: Reason::Time, .. }),
        "held": held,
        "mend": mended.filter(|_| held == Some(false)).map(|edit| spec.edit(&edit)),
        "output": report.output,
        "states": report.stats.states,
        "solution": solution.map(|it| json!({
            "cost": it.cost,
            "path": join_path(&it.path),
            "labels": it.path,
            "choices": report.choices,
        })),
    }))
}

fn faulted(spec: &Spec, fault: &Error) -> Value {
    let mut problem = spec.problem(fault.diagnostic());
    let path = fault.position().map(|it| it.path()).unwrap_or_default();
    let after = match path.len() {
        0 => String::new(),
        1..=60 => format!(", after {}", join_path(&path)),
        moves => format!(", after {}", count(moves as u64, "move")),
    };
    problem["message"] = format!("{}{after}", problem["message"].as_str().unwrap_or("")).into();
    json!({ "status": "fault", "summary": "a fault", "fault": problem })
}

pub fn advise(spec: &mut Spec, level: usize, choices: &[usize]) -> Reply {
    host::allow(Some(SECONDS_FOR_ADVICE));
    let position = spec.position(level, choices)?;
    let result = search(spec, Some(SECONDS_FOR_ADVICE), |solver| solver.solve_from(&position))?;
    Ok(serde_json::to_string(&SentAdvice(result.into()))?.into())
}

/// Runs the spec's own solver.
fn search(
    spec: &mut Spec,
    seconds: Option<f64>,
    work: impl FnOnce(&mut Solver) -> Result<Report, Error>,
) -> Result<Result<Report, Error>, Failure> {
    let (puzzle, mut options) = (spec.puzzle()?.clone(), spec.options);
    (options.choices, options.output) = (true, puzzle.shows_output());
    host::allow(seconds);
    let mut result = work(spec.solver.get_or_insert_with(|| solver(&puzzle, options)));
    host::allow(None);
    // Nothing but its time interrupts a search here: the page stops one by ending its worker.
    if let Ok(Report { verdict: Verdict::Undecided { reason, .. }, .. }) = &mut result
        && *reason == Reason::Interrupted
    {
        *reason = Reason::Time;
    }
    Ok(result)
}

pub fn trial(spec: &Spec, trial: &Trial) -> Reply {
    let (puzzle, mut options) = (spec.puzzle()?, spec.options);
    options.backend = if trial.compiled { Backend::Native } else { Backend::Interpreter };
    options.optimisations = Optimisations::from_bits(trial.optimisations);
    (options.checks.every_state, options.checks.passes) = (trial.compiled, trial.compiled);
    options.limits.states = Some(trial.states);
    let mut outcomes = Vec::new();
    warning(Solver::new(puzzle, options)).solve_all(
        puzzle.levels().iter().cloned(),
        |_, result| {
            outcomes.push(match result {
                Ok(Report { verdict, stats, .. }) => json!({
                    "ending": format!("{verdict:?} after {} states", stats.states),
                    "compiled": stats.backend == Backend::Native,
                }),
                Err(fault) => json!({ "ending": fault.to_string(), "compiled": null }),
            });
            ControlFlow::Continue(())
        },
    );
    Ok(outcomes.into())
}
