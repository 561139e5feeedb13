//! One level being played: its positions so far, and what the player is to be told.

use super::offer::Offer;
use super::pick::{Key, Picker};
use crate::workbench::render::answer::why_stopped;
use crate::workbench::render::words::cost_and_moves;
use crate::workbench::replay::{Deed, broken_limit};
use crate::{Error, Played, Position, Report, Status, Verdict};

/// How a notice is meant.
#[derive(Clone, Copy)]
pub enum Tone {
    Good,
    Bad,
    Plain,
}

pub struct Game {
    /// From the start to the present one.
    positions: Vec<Position>,
    /// The moves between them and, until the player moves, those that a change of rules has cut off.
    deeds: Vec<Deed>,
    pub picker: Picker,
    question: Option<Position>,
    /// What the search says of the present position, or after a win of the start.
    verdict: Option<Result<Verdict<Vec<String>>, Error>>,
    wants_hint: bool,
    /// The offer that a hint names.
    best_offer: Option<usize>,
    /// Why the last key did nothing.
    refusal: Option<String>,
    /// What came of the last change of rules, until the next key.
    news: Option<(Tone, String)>,
}

impl Game {
    pub fn new(start: Position) -> Result<Self, Error> {
        let picker = Picker::new(Offer::all(&start)?, (&start).into());
        Ok(Self {
            question: Some(start.clone()),
            positions: vec![start],
            deeds: Vec::new(),
            news: None,
            picker,
            verdict: None,
            wants_hint: false,
            best_offer: None,
            refusal: None,
        })
    }

    /// A game from another start, in which this one's moves are played for as long as they can be.
    pub fn replayed_from(&self, start: Position) -> Result<Self, Error> {
        let mut game = Self { deeds: self.deeds.clone(), ..Self::new(start)? };
        let mut news = (Tone::Good, "Reloaded.".to_owned());
        for (deed, number) in self.deeds.iter().zip(1..) {
            let Some(next) = deed.repeat(game.position())? else {
                news = (
                    Tone::Plain,
                    format!(
                        "Reloaded, up to move {number}, `{}`, which can no longer be played.",
                        deed.label
                    ),
                );
                break;
            };
            game.positions.push(next);
        }
        game.arrive()?;
        game.news = Some(news).filter(|_| game.position().status() == Status::Playing);
        Ok(game)
    }

    /// Says why the rules stay as they were.
    pub fn stay(&mut self, why: &str) {
        self.news = Some((Tone::Bad, format!("Not reloaded: {why}")));
    }

    pub fn position(&self) -> &Position {
        &self.positions[self.moves()]
    }

    /// The keys that the spec gives to moves, each with the move's name.
    pub fn keys(&self) -> &[(char, String)] {
        &self.position().game().rules.looks.keys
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
        let hinted = self.best_offer.filter(|_| self.wants_hint && matches!(key, Key::Enter));
        self.clear_notice();
        let Some(picked) = hinted.or_else(|| self.picker.press(key)) else { return Ok(()) };
        match self.picker.offers()[picked].outcome().clone()? {
            Played::Legal(next) => {
                self.deeds.truncate(self.moves());
                self.deeds.push(Deed::of(self.position(), &self.picker.offers()[picked].offered));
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
        self.deeds.truncate(moves);
        self.arrive()
    }

    /// Names the first move of a best solution, now or when one is found.
    pub fn hint(&mut self) {
        self.clear_notice();
        self.wants_hint = true;
    }

    /// The position to be solved for [`Self::hear`], once. Any earlier search is then of no use.
    pub fn take_question(&mut self) -> Option<Position> {
        self.question.take()
    }

    /// Takes in what a search with `Options::choices` says of the latest question.
    pub fn hear(&mut self, advice: Result<Report, Error>) {
        let first = advice.as_ref().ok().and_then(|report| report.choices.first().copied());
        self.best_offer = first.filter(|_| !self.is_won());
        self.verdict = Some(advice.map(|report| report.verdict));
    }

    pub fn notice(&self) -> Option<(Tone, String)> {
        const WAYS_OUT: &str = "Press u to undo, or r to restart.";
        let position = self.position();
        let bad = |text: &str| Some((Tone::Bad, format!("{text} {WAYS_OUT}")));
        let plain = |text: String| Some((Tone::Plain, text));
        match (position.status(), &self.refusal, &self.verdict) {
            _ if self.news.is_some() => self.news.clone(),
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
        (self.refusal, self.news, self.wants_hint) = (None, None, false);
    }

    fn arrive(&mut self) -> Result<(), Error> {
        (self.verdict, self.best_offer) = (None, None);
        self.clear_notice();
        // After a win, all that is left to learn is how good it was.
        self.question = Some(self.positions[if self.is_won() { 0 } else { self.moves() }].clone());
        self.picker.renew(Offer::all(self.position())?);
        Ok(())
    }
}
