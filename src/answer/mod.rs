//! What follows a search: breaking ties by further objectives, and writing the `output` line.
//!
//! The search settles the least cost. Whatever needs more than one path then has the graph of the
//! level made, on either back end and only as far as is needed, and the interpreter walks the part
//! that matters. If any of this is cut short, the level is undecided.

mod best;
mod walk;

use crate::diagnostic::Diagnostic;
use crate::interpret::{Abort, Choice, Ending, Findings, Game, Machine, Stage, World};
use crate::ir::{Line, Output, Positions, Question};
use crate::level::Level;
use crate::position::{Error, Played, Position, Status};
use crate::puzzle::Puzzle;
use crate::search::{Reason, Solution, Verdict, Watch};
use crate::solve::{Engine, Options, Origin, Report, Worker};
use best::Best;
use walk::Map;

/// The work on one level, once it has been searched.
struct Inquiry<'a> {
    engine: &'a Engine,
    origin: Origin<'a>,
    status: Status,
    case: usize,
    watch: &'a Watch<'a>,
    /// For each objective but the first, the stage on which moves cost what they add to it.
    stages: Vec<Stage>,
}

impl Options {
    /// These options, with what the puzzle's `output` needs of a search.
    pub(crate) fn for_output_of(mut self, puzzle: &Puzzle) -> Self {
        if let Some(output) = puzzle.rules().output.as_ref().filter(|_| self.output) {
            let follows_path =
                !output.solved.totals.is_empty() || output.questions().any(is_about_path);
            self.paths |= follows_path || puzzle.judge_needs_path();
            self.choices |= follows_path;
            // Its questions are about cheapest solutions.
            self.any &= !output.asks();
        }
        self
    }
}

impl Puzzle {
    /// As [`Self::judge_line`], but it takes [`Report::output`] or [`Report::found`] where there is one.
    pub fn judge_report(
        &self,
        level: &Level,
        report: &Report,
        out: &mut String,
    ) -> Result<(), Error> {
        match (&report.output, &report.found) {
            (Some(line), _) => out.push_str(line),
            (_, Some(found)) => self.judge_line(level, &Verdict::Solved(found.clone()), out)?,
            _ => self.judge_line(level, &report.verdict, out)?,
        }
        Ok(())
    }

    /// Whether the `output` belongs with a level's answer even where no judge asks for it.
    #[doc(hidden)]
    pub fn shows_output(&self) -> bool {
        self.rules().output.as_ref().is_some_and(Output::asks)
            || self.levels().iter().any(|level| level.0.expected_output.is_some())
            || self.has_only_output()
    }

    /// Whether there is nothing to win, so that the `output` is all of a level's answer.
    #[doc(hidden)]
    pub fn has_only_output(&self) -> bool {
        self.rules().output.is_some() && self.rules().wins.is_empty()
    }
}

fn is_about_path(question: &Question) -> bool {
    matches!(question.positions, Positions::Path | Positions::Final)
}

impl Engine {
    /// Solves a level that has been set up, and adds what the options ask for.
    pub(crate) fn answer(
        &self,
        worker: &mut Worker,
        (origin, status): (Origin, Status),
        case: usize,
        watch: &Watch,
    ) -> Result<Report, Error> {
        let Game { rules, stage, .. } = origin.game;
        let output = rules.output.as_ref().filter(|_| self.options.output);
        let objectives = rules.objectives.filter(|_| self.options.paths || output.is_some());
        // With nothing to win, a search would only go where the questions may not need to.
        let mut report = match output.is_some() && rules.wins.is_empty() {
            true => self.without_search(Verdict::Unsolvable, watch),
            false => self.solve(worker, origin, status, watch)?,
        };
        if output.is_none() && objectives.is_none() {
            return Ok(report);
        }
        let stages = objectives.iter().flat_map(|objectives| {
            (1..objectives.count).map(|place| {
                let mut stage = stage.clone();
                stage.params[objectives.param.0] = place as i64;
                stage
            })
        });
        let inquiry =
            Inquiry { engine: self, origin, status, case, watch, stages: stages.collect() };
        if let Err(error) = inquiry.complete(worker, &mut report) {
            let reason = error.stopped().ok_or(error)?;
            let at_least =
                if let Verdict::Solved(solution) = &report.verdict { solution.cost } else { 0 };
            report.verdict = Verdict::Undecided { reason, at_least };
            report.choices.clear();
        }
        Ok(report)
    }
}

impl Inquiry<'_> {
    fn complete(&self, worker: &mut Worker, report: &mut Report) -> Result<(), Error> {
        let Origin { game, world, .. } = self.origin;
        let output = game.rules.output.as_ref().filter(|_| self.engine.options.output);
        let line = output.and_then(|output| Some(output.line(self.case, &report.verdict)?.0));
        let questions = line.iter().flat_map(|line| &line.questions);
        let findings =
            questions.map(|question| Findings::new(question, (game, world), self.case, self.watch));
        let mut findings =
            findings.collect::<Result<Vec<_>, _>>().map_err(|abort| self.error(abort))?;
        if !findings.is_empty() || !self.stages.is_empty() {
            self.survey(worker, report, &mut findings)?;
            report.stats.search_time =
                self.watch.elapsed().saturating_sub(report.stats.compile_time);
        }
        let Some((line, facts)) = output.and_then(|output| output.line(self.case, &report.verdict))
        else {
            return Ok(());
        };
        let answered =
            line.asks().then(|| self.answered(line, findings, &report.choices)).transpose()?;
        let game = Game { stage: answered.as_ref().unwrap_or(game.stage), ..game };
        let (mut text, watch) = (String::with_capacity(64), self.watch.for_retracing());
        let written =
            Machine::new(game, world, Some(&watch)).output_line(&line.text, &facts, &mut text);
        written.map_err(|abort| self.error(abort))?;
        report.output = Some(text);
        Ok(())
    }

    /// Does all that needs the level's graph.
    #[inline(never)]
    fn survey(
        &self,
        worker: &mut Worker,
        report: &mut Report,
        findings: &mut [Findings],
    ) -> Result<(), Error> {
        let (mut reachable, mut best) = (Vec::new(), Vec::new());
        for each in findings {
            match each.question.positions {
                Positions::Reachable(_) if self.status != Status::Lost => reachable.push(each),
                Positions::Best => best.push(each),
                _ => {}
            }
        }
        for each in reachable.iter_mut().chain(&mut best) {
            each.note(self.origin.world, 0).map_err(|abort| self.error(abort))?;
        }
        let cost = match &report.verdict {
            Verdict::Solved(solution) if !best.is_empty() || !self.stages.is_empty() => {
                Some(solution.cost)
            }
            _ => None,
        };
        let bound = reachable.iter().filter_map(|each| u64::try_from(each.bound).ok()).max();
        let Some(most) = bound.max(cost).filter(|_| self.status == Status::Playing) else {
            return Ok(());
        };
        let map = Map::within(self, most, worker, &mut report.stats)?;
        if let Some(bound) = bound {
            map.note_reachable(bound, &mut reachable)?;
        }
        let Some(cost) = cost else { return Ok(()) };
        let solutions = Best::of(&map, cost)?;
        if !best.is_empty() {
            solutions.note_positions(&map, &mut best)?;
        }
        if !self.stages.is_empty() {
            report.choices = solutions.first();
            let path = self.replay(&report.choices, |_, _| Ok(()))?.path();
            report.verdict = Verdict::Solved(Solution { cost, moves: path.len() as u64, path });
        }
        Ok(())
    }

    /// The stage on which a line reads its answers. Those about the path are still to be found.
    #[inline(never)]
    fn answered(
        &self,
        line: &Line,
        mut findings: Vec<Findings>,
        choices: &[usize],
    ) -> Result<Stage, Error> {
        let mut stage = self.origin.game.stage.clone();
        if !line.totals.is_empty() || line.questions.iter().any(is_about_path) {
            let mut note = |world: &World, cost, is_last: bool| {
                findings.iter_mut().try_for_each(|each| match each.question.positions {
                    Positions::Path => each.note(world, cost),
                    Positions::Final if is_last => each.note(world, cost),
                    _ => Ok(()),
                })
            };
            let mut totals = vec![0; self.stages.len()];
            let last = self.replay(choices, |position, choice| {
                for (total, amount) in
                    totals.iter_mut().zip(self.amounts(position.world(), choice)?)
                {
                    *total = amount.saturating_add(*total);
                }
                note(position.world(), position.cost(), false)
            })?;
            note(last.world(), last.cost(), true)
                .map_err(|abort| Error::in_play(&last, abort, None))?;
            totals.insert(0, last.cost());
            for &(param, place) in &line.totals {
                stage.params[param.0] =
                    i64::try_from(totals[place]).map_err(|_| Error::stop(Reason::Cost))?;
            }
        }
        for each in findings {
            let param = each.question.answer;
            stage.data[param.0] = each.answer();
        }
        Ok(stage)
    }

    /// Plays the moves at these places among those on offer, and shows each to `visit` first.
    fn replay(
        &self,
        choices: &[usize],
        mut visit: impl FnMut(&Position, &Choice) -> Result<(), Abort>,
    ) -> Result<Position, Error> {
        choices.iter().try_fold(self.origin.position(&self.engine.puzzle), |position, &place| {
            self.watch.check().map_err(Error::stop)?;
            let offer = position.nth_move(place)?.ok_or_else(mismatch)?;
            visit(&position, offer.choice())
                .map_err(|abort| Error::in_play(&position, abort, None))?;
            match position.play(&offer)? {
                Played::Legal(next) => Ok(next),
                Played::Refused(_) => Err(mismatch()),
            }
        })
    }

    /// What a legal move adds to each objective but the first.
    fn amounts(&self, world: &World, choice: &Choice) -> Result<Vec<u64>, Abort> {
        let amount = |stage| {
            let game = Game { stage, ..self.origin.game };
            match Machine::new(game, world, Some(self.watch)).play(choice, false)? {
                Ending::Legal { cost, .. } => Ok(cost),
                other => {
                    unreachable!("only costs depend on the objective, but a move is {other:?}")
                }
            }
        };
        self.stages.iter().map(amount).collect()
    }

    fn error(&self, abort: Abort) -> Error {
        Error::in_set_up(&self.engine.puzzle, abort)
    }
}

fn mismatch() -> Error {
    Diagnostic::error("puzzle-run has a bug: its search disagrees with its interpreter")
        .with_help("try `--backend interpreter`, and please report this spec")
        .into()
}
