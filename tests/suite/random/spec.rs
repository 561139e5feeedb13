//! Turns a seed into a spec with levels worth solving.
//!
//! Most random rules make a dull game: won at once, or with nowhere to go. So drafts and pictures
//! are tried out on the interpreter, and the dull ones are mostly thrown away.

use std::panic;

use puzzle_run::{Backend, Optimisations, Played, Position, Puzzle, Solver, Status, Verdict};

use super::dice::Dice;
use super::outcome::{Ending, Outcome, options};
use super::picture::Outline;
use super::rules::{self, Draft};

/// Levels with fewer states than this are less likely to be kept.
const GOOD_STATES: f64 = 400.0;
/// What `work_per_state` gives for eight moves and a few pieces on a small board.
const LIGHT_WORK: u64 = 100;
/// The moves of a random walk.
const WALK: usize = 50;

pub fn generate(seed: u64, states: u64, has_lists: bool) -> String {
    let dice = Dice::new(seed);
    loop {
        let draft = rules::draft(&dice, has_lists);
        let mut fitter = Fitter { draft: &draft, dice: &dice, states, outline: None };
        let Some(mut levels) = fitter.level(2) else { continue };
        levels.extend((0..dice.within(2..=4)).filter_map(|_| fitter.level(4)));
        return format!("{}{levels}", draft.text);
    }
}

struct Fitter<'a> {
    draft: &'a Draft,
    dice: &'a Dice,
    states: u64,
    /// That of the last level kept.
    outline: Option<Outline>,
}

impl Fitter<'_> {
    fn level(&mut self, tries: usize) -> Option<String> {
        (0..tries).find_map(|_| self.try_level())
    }

    fn try_level(&mut self) -> Option<String> {
        let (dice, scenery) = (self.dice, self.draft.scenery.as_ref());
        let outline = self
            .outline
            .clone()
            .filter(|_| dice.chance(0.45))
            .or_else(|| Some(scenery?.outline(dice)));
        let picture =
            scenery.zip(outline.as_ref()).map(|(scenery, outline)| scenery.draw(outline, dice));
        let mut params =
            Vec::from_iter(dice.chance(0.6).then(|| format!("k = {}", dice.within(1..=5))));
        if let Some(scenery) =
            scenery.filter(|scenery| scenery.casts.is_empty() && dice.chance(0.5))
        {
            params.push(scenery.outline(dice).size());
            return self.keep(params, "");
        }
        let level = self.keep(params, &picture.unwrap_or_default())?;
        self.outline = outline;
        Some(level)
    }

    /// The level's text, if it is worth keeping.
    fn keep(&self, mut params: Vec<String>, picture: &str) -> Option<String> {
        let written = |params: &[String]| match params {
            [] => format!("\nlevel {picture}\n"),
            _ => format!("\nlevel ({}) {picture}\n", params.join(", ")),
        };
        if let Some(score) = self.draft.score.as_ref().filter(|_| self.dice.chance(0.85)) {
            params.extend(
                self.distant_score(score, &written(&params))
                    .map(|value| format!("wanted = {value}")),
            );
        }
        let share = self.states / self.dice.pick(&[1, 1, 3]);
        // A spec that is refused or causes a panic is kept, for the check to report.
        let Some(outcome) = self.try_out(&written(&params), share) else {
            return Some(written(&params));
        };
        let size = (outcome.states as f64 / GOOD_STATES).clamp(0.25, 1.0);
        let appeal = match &outcome.ending {
            Ending::Fault { path, .. } if path.len() < 3 => 0.02,
            Ending::Fault { .. } => 0.7,
            Ending::Verdict(Verdict::Solved(_)) if outcome.is_telling() => (2.0 * size).min(1.0),
            Ending::Verdict(Verdict::Undecided { at_least, .. })
                if self.draft.limited && *at_least > 2 =>
            {
                params.push(format!("most = {}", at_least - 1));
                0.4
            }
            Ending::Verdict(Verdict::Undecided { .. }) if outcome.states == self.states => 0.3,
            Ending::Verdict(Verdict::Undecided { .. }) => 0.0,
            _ if outcome.is_telling() => 0.6 * size,
            _ => 0.015,
        };
        self.dice.chance(appeal).then(|| written(&params))
    }

    /// The last new value that the score takes on a random walk. It is read from a move's label.
    fn distant_score(&self, score: &str, level: &str) -> Option<String> {
        let text = format!("{}move probe as \"{{{score}}}\" {{}}{level}", self.draft.text);
        let puzzle = Puzzle::parse("random.puzzle", text).ok()?;
        let mut position = Position::start(&puzzle, puzzle.levels().first()?).ok()?;
        let mut scores = Vec::new();
        for _ in 0..WALK {
            let Ok(mut moves) = position.moves() else { break };
            let score = moves.pop()?.label().to_owned();
            if !scores.contains(&score) {
                scores.push(score);
            }
            self.dice.shuffle(&mut moves);
            let next = moves.iter().find_map(|offered| match position.play(offered) {
                Ok(Played::Legal(next)) if next.status() == Status::Playing && next != position => {
                    Some(next)
                }
                _ => None,
            });
            let Some(next) = next else { break };
            position = next;
        }
        scores.pop().filter(|_| !scores.is_empty())
    }

    /// Solves a level within a share of the states that shrinks as each state takes more work.
    fn try_out(&self, level: &str, share: u64) -> Option<Outcome> {
        let text = format!("{}{level}", self.draft.text);
        let solve = || {
            let puzzle = Puzzle::parse("random.puzzle", &text).ok()?;
            let level = puzzle.levels().first()?;
            let work = Position::start(&puzzle, level).map_or(0, |start| work_per_state(&start));
            let states = share * LIGHT_WORK / work.max(LIGHT_WORK);
            let mut solver =
                Solver::new(&puzzle, options(Backend::Interpreter, Optimisations::NONE, 1, states));
            Some(Outcome::of(solver.solve(level)))
        };
        panic::catch_unwind(solve).ok()?
    }
}

fn work_per_state(position: &Position) -> u64 {
    let moves = position.moves().map_or(0, |moves| moves.len());
    (moves * (4 + position.pieces().len() + position.rows() * position.cols() / 16)) as u64
}
