//! Prints each level's answer, in the style that was asked for.

use std::ops::ControlFlow;

use puzzle_run::workbench::render::answer;
use puzzle_run::workbench::render::ink::{FAINT, Ink, STRONG};
use puzzle_run::workbench::render::words::{count, level_name};
use puzzle_run::{Error, Level, Limits, Puzzle, Reason, Report, Verdict, printable};

use super::SolveArgs;
use super::stats::Totals;
use super::tally::Tally;
use crate::cli::exit::{Exit, Failure};
use crate::cli::progress::Meter;
use crate::cli::{console, interrupt, json, show};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Text,
    /// Text, and the board after each move.
    Boards,
    Json,
    /// The spec's own `output` lines.
    Judge,
}

pub struct Answers<'a> {
    puzzle: &'a Puzzle,
    args: &'a SolveArgs,
    limits: Limits,
    style: Style,
    ink: Ink,
    meter: Meter,
    tally: Tally,
    totals: Totals,
    /// How drawing the boards has gone.
    drawing: Exit,
    /// Reused for each judge's line.
    line: String,
}

impl<'a> Answers<'a> {
    pub fn new(puzzle: &'a Puzzle, args: &'a SolveArgs, limits: Limits, meter: Meter) -> Self {
        Self {
            puzzle,
            args,
            limits,
            style: args.style(),
            ink: console::result_ink(),
            meter,
            tally: Tally::default(),
            totals: Totals::default(),
            drawing: Exit::Success,
            line: String::new(),
        }
    }

    /// Prints one answer, and says whether more are wanted.
    pub fn print(&mut self, level: &Level, report: &Report) -> Result<ControlFlow<()>, Failure> {
        let printed = match self.style {
            Style::Text | Style::Boards => self.print_text(level, report),
            Style::Judge => self
                .print_judge(level, report)
                .map_err(|error| Failure::fault(self.puzzle, level, &error)),
            Style::Json => {
                console::print(&json::report(level, report));
                Ok(())
            }
        };
        match printed {
            Err(stopped @ Failure::Stopped { .. }) => self.drawing = stopped.report(),
            other => other?,
        }
        if let (Style::Judge, &Verdict::Undecided { reason, at_least, .. }) =
            (self.style, &report.verdict)
        {
            let remark = answer::undecided(reason, at_least);
            console::message(&format!("Case {}: {remark}\n", level.number()));
        }
        self.tally.add(level, report, self.puzzle);
        if self.args.stats {
            self.totals.add(report);
            if !self.args.judge {
                std::mem::take(&mut self.totals).print(&level_name(level));
            }
        }
        self.meter.show(|| format!("{} done", count(self.tally.total(), "level")));
        Ok(match report.verdict {
            Verdict::Undecided { reason: Reason::Interrupted, .. } => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        })
    }

    /// Sums up. `complete` says that no error cut the levels short.
    pub fn finish(self, complete: bool) -> Exit {
        let total = self.tally.total();
        let is_text = matches!(self.style, Style::Text | Style::Boards);
        if is_text && total > 1 && complete && !interrupt::requested() {
            console::print(&format!("\n{}\n", self.ink.paint(FAINT, &self.tally)));
        }
        if self.args.stats && self.args.judge && total > 0 {
            self.totals.print(&count(total, "case"));
        }
        self.tally.exit().max(self.drawing)
    }

    fn print_judge(&mut self, level: &Level, report: &Report) -> Result<(), Error> {
        self.line.clear();
        if self.tally.total() > 0 {
            self.line.push_str(self.puzzle.judge_separator());
        }
        self.puzzle.judge_report(level, report, &mut self.line)?;
        self.line.push('\n');
        if self.line.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
            console::print(&self.line);
            return Ok(());
        }
        // An `output` line may hold line ends and tabs, but no other control character.
        for part in self.line.split_inclusive(['\n', '\t']) {
            let text = part.trim_end_matches(['\n', '\t']);
            console::print(&format!("{}{}", printable(text), &part[text.len()..]));
        }
        Ok(())
    }

    fn print_text(&self, level: &Level, report: &Report) -> Result<(), Failure> {
        let fault = |error| Failure::fault(self.puzzle, level, &error);
        let shows_boards = self.style == Style::Boards;
        let answer = show::answer(self.puzzle, level, report, self.ink).map_err(fault)?;
        match self.puzzle.title() {
            Some(title) if self.tally.total() == 0 => {
                console::print(&format!("{}\n\n", self.ink.paint(STRONG, printable(title))));
            }
            _ if shows_boards && self.tally.total() > 0 => console::print("\n"),
            _ => {}
        }
        console::print(&answer);
        if shows_boards && !interrupt::requested() {
            let start = interrupt::start(self.puzzle, level, self.limits).map_err(fault)?;
            show::boards(self.puzzle, &start, &report.choices, self.limits).map_err(fault)?;
        }
        Ok(())
    }
}
