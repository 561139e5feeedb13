//! One level being played: its positions so far, and what the player is to be told.

use puzzle_run::{Error, Played, Position, Status, Verdict, join_path};

use super::adviser::Adviser;
use super::offer::Offer;
use super::pick::{Key, Picker};
use crate::cli::render::answer::why_stopped;
use crate::cli::render::words::cost_and_moves;
use crate::cli::replay::{broken_limit, path};

/// How a notice is meant.
pub enum Tone {
    Good,
    Bad,
    Plain,
}

pub struct Game<'a> {
    adviser: &'a Adviser,
    /// From the start to the present one.
    positions: Vec<Position>,
    pub picker: Picker,
    /// What the search says of the present position, or after a win of the start.
    verdict: Option<Result<Verdict<Vec<String>>, Error>>,
    wants_hint: bool,
    /// The offer that the hint names, while it is shown.
    hinted: Option<usize>,
    /// Why the last key did nothing.
    refusal: Option<String>,
}

impl<'a> Game<'a> {
    pub fn new(start: Position, adviser: &'a Adviser) -> Result<Self, Error> {
        adviser.ask(&start);
        let picker = Picker::new(Offer::all(&start)?, start.rows(), start.cols());
        Ok(Self {
            adviser,
            positions: vec![start],
            picker,
            verdict: None,
            wants_hint: false,
            hinted: None,
            refusal: None,
        })
    }

    pub fn position(&self) -> &Position {
        &self.positions[self.moves()]
    }

    pub fn moves(&self) -> usize {
        self.positions.len() - 1
    }

    /// The moves so far and their cost, in words. A move that loses has no cost.
    pub fn length(&self) -> String {
        let (position, moves) = (self.position(), self.moves() as u64);
        cost_and_moves(
            if position.status() == Status::Lost { moves } else { position.cost() },
            moves,
        )
    }

    pub fn is_won(&self) -> bool {
        self.position().status() == Status::Won && broken_limit(self.position()).is_none()
    }

    pub fn press(&mut self, key: Key) -> Result<(), Error> {
        let hinted = self.hinted.filter(|_| matches!(key, Key::Enter));
        self.clear_notice();
        let Some(picked) = hinted.or_else(|| self.picker.press(key)) else { return Ok(()) };
        match self.picker.offers()[picked].outcome().clone()? {
            Played::Legal(next) => {
                self.positions.push(next);
                return self.arrive();
            }
            Played::Refused(why) => self.refusal = Some(why.to_string()),
        }
        Ok(())
    }

    /// Takes moves back until at most this many are left.
    pub fn rewind(&mut self, moves: usize) -> Result<(), Error> {
        self.positions.truncate(moves + 1);
        self.arrive()
    }

    /// Names the first move of a best solution, now or when one is found.
    pub fn hint(&mut self) -> Result<(), Error> {
        (self.refusal, self.wants_hint) = (None, true);
        if let Some(Ok(Verdict::Solved(solution))) = &self.verdict {
            // Several moves may share the first label, and only the rest of the path tells which.
            let reading = path::follow(self.position(), &join_path(&solution.path))?;
            self.hinted = reading.choices.first().copied();
        }
        Ok(())
    }

    /// Takes in the search's verdict, and says whether it has just come.
    pub fn hear_advice(&mut self) -> Result<bool, Error> {
        let Some(advice) = self.adviser.answer() else { return Ok(false) };
        self.verdict = Some(advice.map(|report| report.verdict));
        if self.wants_hint {
            self.hint()?;
        }
        Ok(true)
    }

    pub fn notice(&self) -> Option<(Tone, String)> {
        const WAYS_OUT: &str = "Press u to undo, or r to restart.";
        let position = self.position();
        let bad = |text: &str| Some((Tone::Bad, format!("{text} {WAYS_OUT}")));
        let plain = |text: String| Some((Tone::Plain, text));
        match (position.status(), &self.refusal, &self.verdict) {
            _ if self.is_won() => {
                let rating = match &self.verdict {
                    Some(Ok(Verdict::Solved(best))) if best.cost < position.cost() => {
                        format!(" The best is {}.", cost_and_moves(best.cost, best.moves))
                    }
                    Some(Ok(Verdict::Solved(_))) => " That is the best there is.".into(),
                    _ => String::new(),
                };
                Some((Tone::Good, format!("Won: {}.{rating}", self.length())))
            }
            (Status::Won, ..) => bad("That is over the limit."),
            (Status::Lost, ..) => bad("Lost."),
            (_, Some(refusal), _) => plain(refusal.clone()),
            (.., Some(Ok(Verdict::Unsolvable))) if self.moves() == 0 => {
                Some((Tone::Bad, "This level cannot be won.".into()))
            }
            (.., Some(Ok(Verdict::Unsolvable))) => bad("This level can no longer be won."),
            (.., Some(Err(fault))) => Some((Tone::Bad, format!("A fault lies ahead: {fault}"))),
            _ if !self.wants_hint => None,
            (.., None) => plain("Looking for the best move…".into()),
            (.., Some(Ok(Verdict::Undecided { reason, .. }))) => {
                plain(format!("No hint: the search {}.", why_stopped(*reason)))
            }
            (.., Some(Ok(Verdict::Solved(rest)))) => {
                let (first, length) = (rest.path.first()?, cost_and_moves(rest.cost, rest.moves));
                plain(format!("Hint: {first}, with {length} to go. Enter plays it."))
            }
        }
    }

    fn clear_notice(&mut self) {
        (self.refusal, self.wants_hint, self.hinted) = (None, false, None);
    }

    fn arrive(&mut self) -> Result<(), Error> {
        self.verdict = None;
        self.clear_notice();
        // After a win, all that is left to learn is how good it was.
        self.adviser.ask(if self.is_won() { &self.positions[0] } else { self.position() });
        self.picker.renew(Offer::all(self.position())?);
        Ok(())
    }
}
