//! `diff --against`: compares a program with the spec.

use std::time::Duration;

use puzzle_run::printable;
use puzzle_run::workbench::diff::{Ending, Mismatch, Trial};
use puzzle_run::workbench::render::words::time;
use puzzle_run::workbench::sample::Hunt;
use serde::Serialize;

use super::{DiffArgs, command};
use crate::cli::exit::{Exit, Failure};
use crate::cli::progress::Meter;
use crate::cli::{console, interrupt, json, load, reporting_bugs};

/// Each may start a process.
const USUAL_TRIES: u64 = 1000;
/// The most lines of an output that are shown, and the most characters of each.
const MAX_LINES: usize = 20;
const MAX_COLUMNS: usize = 200;

pub fn run(args: &DiffArgs, line: &str) -> Result<Exit, Failure> {
    let puzzle = load::puzzle(&args.spec)?;
    let models = args.shape.models(&puzzle, &args.levels)?;
    let sampler = args.shape.sampler(&puzzle, &models, &args.spec.params)?;
    let mut options = args.engine.options(&args.limits);
    (options.paths, options.output) = (puzzle.judge_needs_path(), true);
    let flow = interrupt::flow_for(options.limits.time);
    let hunt = Hunt::new(&puzzle, true, sampler, args.tries, USUAL_TRIES, flow);

    let (flow, mut trouble) = (interrupt::flow_for(options.limits.time), None);
    let mut program = |input: &str| {
        let reply = command::run(line, input, args.timeout, || flow().is_break());
        trouble = match reply {
            Ok(Some(reply)) if command::never_started(&reply) => Some(reply.messages),
            Ok(reply) => return reply,
            Err(error) => Some(error.to_string()),
        };
        None
    };
    let solver = reporting_bugs(hunt.solver(&puzzle, options));
    let mut trial = Trial { puzzle: &puzzle, solver, hunt, program: &mut program, compared: 0 };
    let meter = Meter::start();
    let found = trial.smallest_mismatch(&models, &|text| meter.show(text));
    let Trial { hunt, compared, .. } = trial;

    match (found, trouble) {
        (Some(mismatch), _) if args.json => print_json(&mismatch),
        (Some(mismatch), _) => print_text(&mismatch, args.timeout, options.paths),
        (None, Some(why)) => {
            return Err(Failure::new(format!("cannot run `{line}`: {}", why.trim())));
        }
        (None, None) if hunt.tries() > 0 && hunt.different() == 0 && compared > 0 => {
            let problem = format!("only the given levels were compared: {}", hunt.summary());
            Failure::new(problem).report();
            return Ok(Exit::Undecided);
        }
        (None, None) => return args.print_agreement(&hunt, compared),
    }
    Ok(Exit::Mismatch)
}

fn print_text(Mismatch { input, expected, reply }: &Mismatch, timeout: Duration, has_paths: bool) {
    console::print(input);
    let ending = match reply.ending {
        Ending::Normal => String::new(),
        Ending::Failure(Some(code)) => format!("fails with exit code {code}, and "),
        Ending::Failure(None) => "is ended by a signal, and ".into(),
        Ending::TooSlow => format!("is still running after {}, and ", time(timeout)),
        Ending::TooMuchOutput => "does not stop printing, and ".into(),
    };
    let (expected, output) = (quoted(expected), quoted(&reply.output));
    console::message(&format!("\nThe spec prints{expected}The command {ending}prints{output}"));
    if !reply.messages.trim().is_empty() {
        console::message(&format!("On standard error it prints{}", quoted(&reply.messages)));
    }
    if has_paths && reply.ending == Ending::Normal {
        console::message(
            "Outputs are compared as text, so another path that is as good differs too.\n",
        );
    }
}

fn quoted(text: &str) -> String {
    if text.trim().is_empty() {
        return " nothing.\n".into();
    }
    let line = |line: &str| {
        let shown = &line[..line.floor_char_boundary(MAX_COLUMNS)];
        format!("  {}{}\n", printable(shown), if shown == line { "" } else { "…" })
    };
    let more = text.lines().nth(MAX_LINES).map(|_| "…");
    format!(":\n{}", text.lines().take(MAX_LINES).chain(more).map(line).collect::<String>())
}

fn print_json(Mismatch { input, expected, reply }: &Mismatch) {
    #[derive(Serialize)]
    struct Record<'a> {
        status: &'a str,
        text: &'a str,
        outputs: [&'a str; 2],
        ending: &'a str,
    }
    let ending = match reply.ending {
        Ending::Normal => "normal",
        Ending::Failure(_) => "failure",
        Ending::TooSlow => "timeout",
        Ending::TooMuchOutput => "too-much-output",
    };
    let outputs = [expected.as_str(), &reply.output];
    console::print(&json::line(Record { status: "different", text: input, outputs, ending }));
}
