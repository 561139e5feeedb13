//! Answers a judge's input or a level file, with the text that the command would print.

use std::ops::ControlFlow;
use std::sync::Mutex;

use puzzle_run::workbench::render::ink::Ink;
use puzzle_run::workbench::render::words::count;
use puzzle_run::workbench::render::{answer, fault};
use puzzle_run::{Algorithm, Error, Level, Report, Solver, Verdict, printable};
use serde::Deserialize;
use serde_json::json;

use crate::solve::warning;
use crate::spec::Spec;
use crate::{Reply, host};

/// The output that has not been sent yet.
static UNSENT: Mutex<String> = Mutex::new(String::new());

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// What messages call the file.
    name: String,
    /// Whether it is in the spec's `input` format.
    cases: bool,
    breadth_first: bool,
}

pub fn judge(spec: &Spec, input: &Input, file: &[u8]) -> Reply {
    host::allow(None);
    let (puzzle, mut options, ink) = (spec.puzzle()?, spec.options, Ink::new(false));
    options.paths = !input.cases || puzzle.judge_needs_path();
    options.output = input.cases || puzzle.shows_output();
    options.exact_counts = false;
    options.algorithm = if input.breadth_first { Algorithm::Bfs } else { Algorithm::Auto };
    let mut solver = warning(Solver::new(puzzle, options));
    solver.on_progress(|progress| {
        if host::is_report_due() {
            flush();
            host::report(progress);
        }
        ControlFlow::Continue(())
    });

    let mut reader = match input.cases {
        true => puzzle.read_cases(&input.name, file),
        false => puzzle.read_levels(&input.name, file),
    };
    let (mut mistake, mut faulted, mut answered) = (None, None, 0);
    let levels = std::iter::from_fn(|| {
        let level = reader.next();
        reader.warning().iter().for_each(|warning| remark(warning.render(false)));
        level?.map_err(|problem| mistake = Some(problem.render(false))).ok()
    });
    let (spec_limits, cases) = (spec.options.limits, input.cases);
    let write = |level: &Level, report: Report, is_first: bool| -> Result<String, Error> {
        if !cases {
            let start =
                || puzzle_run::Position::start_within(puzzle, level, spec_limits, |_| host::flow());
            return answer::text(puzzle, level, &report, ink, start);
        }
        if let Verdict::Undecided { reason, at_least, .. } = report.verdict {
            remark(format!("Case {}: {}", level.number(), answer::undecided(reason, at_least)));
        }
        let mut text = if is_first { "" } else { puzzle.judge_separator() }.to_owned();
        puzzle.judge_report(level, &report, &mut text)?;
        // An `output` line may hold line ends and tabs, but no other control character.
        let line =
            |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t") + "\n";
        Ok(text.split('\n').map(line).collect())
    };
    solver.solve_all(levels.fuse(), |level, result| {
        match result.and_then(|report| write(level, report, answered == 0)) {
            Ok(text) => unsent().push_str(&text),
            Err(error) => faulted = Some(fault::report(puzzle, level, &error, ink)),
        }
        answered += u64::from(faulted.is_none());
        if host::is_report_due() {
            flush();
        }
        if faulted.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    flush();
    let noun = if cases { "case" } else { "level" };
    Ok(json!({ "answered": count(answered, noun), "error": faulted.or(mistake) }))
}

fn unsent() -> std::sync::MutexGuard<'static, String> {
    UNSENT.lock().expect("a panic ends the instance")
}

fn flush() {
    let text = std::mem::take(&mut *unsent());
    if !text.is_empty() {
        host::tell(json!({ "output": text }));
    }
}

fn remark(text: String) {
    host::tell(json!({ "remark": text }));
}
