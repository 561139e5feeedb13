//! One level's answer, for people.

use super::ink::{BAD, CAUTION, FAINT, GOOD, Ink, NOTE, STRONG};
use super::words::{cost_and_moves, level_name};
use crate::{
    Error, Expect, Level, Position, Puzzle, Reason, Report, Solution, Verdict, join_path, printable,
};

/// In WebAssembly there is no command line, whose options could be named.
const HAS_OPTIONS: bool = !cfg!(target_family = "wasm");
pub(super) const SPILL: &str = "--spill DIR lets a search use the disk";

/// The verdict, the path and any output. `start` is called if the `limit` is needed.
pub fn text(
    puzzle: &Puzzle,
    level: &Level,
    report: &Report,
    ink: Ink,
    start: impl FnOnce() -> Result<Position, Error>,
) -> Result<String, Error> {
    let (verdict, finding) = (&report.verdict, finding(puzzle, report, start)?);
    let (mark, remark) = match (expect_held(level, report), level.expect()) {
        (Some(true), _) => (ink.paint(GOOD, "✓"), ink.paint(FAINT, ", as expected")),
        (Some(false), expect) => {
            let expected = match expect {
                Some(Expect::Cost(cost)) => cost.to_string(),
                Some(Expect::Unsolvable) => "no solution".to_owned(),
                None => format!("{:?}", level.expected_output().unwrap_or_default()),
            };
            (ink.paint(BAD, "✗"), ink.paint(BAD, format!(", but expected {expected}")))
        }
        _ if report.found.is_some() => (ink.paint(CAUTION, "~"), String::new()),
        _ if matches!(verdict, Verdict::Undecided { .. }) => {
            (ink.paint(CAUTION, "?"), String::new())
        }
        _ => (ink.paint(FAINT, "•"), String::new()),
    };
    let mut text = format!("{mark} {}: {finding}{remark}\n", ink.paint(STRONG, level_name(level)));
    let solved = if let Verdict::Solved(solution) = verdict { Some(solution) } else { None };
    if let Some(solution) = solved.or(report.found.as_ref())
        && !solution.path.is_empty()
    {
        text += &format!("  {}\n", ink.paint(NOTE, printable(&join_path(&solution.path))));
    }
    for line in report.output.iter().flat_map(|output| output.trim_end().lines()) {
        text += &format!("  {} {}\n", ink.paint(FAINT, "│"), printable(line));
    }
    Ok(text)
}

/// The verdict in a few words. `start` is called if the `limit` is needed.
pub fn finding(
    puzzle: &Puzzle,
    report: &Report,
    start: impl FnOnce() -> Result<Position, Error>,
) -> Result<String, Error> {
    Ok(match report.verdict {
        Verdict::Solved(Solution { cost, moves, .. }) => cost_and_moves(cost, moves),
        _ if is_only_output(puzzle, report) => "answered".to_owned(),
        Verdict::Unsolvable => match start()?.limit() {
            None => "no solution".to_owned(),
            Some(limit) => format!("no solution within the limit of {limit}"),
        },
        Verdict::Undecided { reason, at_least, .. } => match &report.found {
            Some(Solution { cost, moves, .. }) => {
                format!("found {}, {}", cost_and_moves(*cost, *moves), undecided(reason, at_least))
            }
            None => undecided(reason, at_least),
        },
    })
}

/// Whether a report has an output that is all of its answer.
pub fn is_only_output(puzzle: &Puzzle, report: &Report) -> bool {
    report.output.is_some() && puzzle.has_only_output()
}

/// What is known of a level that was given up.
pub fn undecided(reason: Reason, at_least: u64) -> String {
    let state = match reason {
        Reason::Found => "not proved shortest".to_owned(),
        Reason::Memory if HAS_OPTIONS => format!("undecided ({}; {SPILL})", why_stopped(reason)),
        _ => format!("undecided ({})", why_stopped(reason)),
    };
    format!("{state}; no solution costs less than {at_least}")
}

pub fn why_stopped(reason: Reason) -> &'static str {
    match reason {
        Reason::States | Reason::Moves if !HAS_OPTIONS => "met too many positions",
        Reason::Time if !HAS_OPTIONS => "ran out of time",
        Reason::Memory if !HAS_OPTIONS => "ran short of memory",
        Reason::States => "reached --max-states",
        Reason::Moves => "reached --max-moves",
        Reason::Time => "reached --max-time",
        Reason::Memory => "reached the memory limit, --max-memory",
        Reason::Cost => "reached a cost that overflows",
        Reason::Disk => "reached --max-disk, or the disk is full",
        Reason::Damaged => "what was spilt to disk read back damaged",
        Reason::Hosts => "the hosts fell out of step",
        _ => "interrupted",
    }
}

/// Whether the level's `expect` held, if it has one and the verdict settles that.
pub fn expect_held(level: &Level, report: &Report) -> Option<bool> {
    if let Some(expected) = level.expected_output() {
        return report.output.as_ref().map(|output| output == expected);
    }
    match (&report.verdict, level.expect()?) {
        (Verdict::Solved(solution), expect) => Some(expect == Expect::Cost(solution.cost)),
        (Verdict::Unsolvable, expect) => Some(expect == Expect::Unsolvable),
        (Verdict::Undecided { at_least, .. }, Expect::Cost(cost)) if cost < *at_least => {
            Some(false)
        }
        (Verdict::Undecided { .. }, expect) => {
            let found = report.found.as_ref()?.cost;
            (!matches!(expect, Expect::Cost(cost) if cost <= found)).then_some(false)
        }
    }
}
