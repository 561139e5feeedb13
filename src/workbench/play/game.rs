//! One level being played: its positions so far, and what the player is to be told.

use super::offer::Offer;
use super::{Advice, Gesture, Key, Picker};
use crate::workbench::render::stylist::Stylist;
use crate::workbench::render::words::cost_and_moves;
use crate::workbench::replay::{Deed, Turn, broken_limit};
use crate::{Diagnostic, Error, Played, Position, Status};

/// How a notice is meant.
#[derive(Clone, Copy)]
pub enum Tone {
    Good,
    Bad,
    Plain,
}

pub struct Notice {
    pub tone: Tone,
    pub text: String,
    /// What a player who has only keys is to be told beside it. It may be empty.
    pub keys: &'static str,
}

pub struct Game {
    /// From the start to the present one.
    positions: Vec<Position>,
    choices: Vec<usize>,
    /// The moves between them and, until the player moves, those that a change of rules has cut off.
    deeds: Vec<Deed>,
    pub picker: Picker,
    question: Option<Position>,
    /// What the search says of the present position, or after a win of the start.
    advice: Option<Advice>,
    wants_hint: bool,
    /// Why the last key did nothing.
    refusal: Option<Diagnostic>,
    /// What came of the last change of rules, until the next key.
    news: Option<(Tone, String)>,
}

impl Game {
    pub fn new(start: Position) -> Result<Self, Error> {
        let picker = Picker::new(Offer::all(&start)?, (&start).into());
        Ok(Self {
            question: Some(start.clone()),
            positions: vec![start],
            choices: Vec::new(),
            deeds: Vec::new(),
            news: None,
            picker,
            advice: None,
            wants_hint: false,
            refusal: None,
        })
    }

    /// A game from another start, in which this one's moves are played for as long as they can be.
    pub fn replayed_from(&self, start: Position) -> Result<Self, Error> {
        let mut game = Self { deeds: self.deeds.clone(), ..Self::new(start)? };
        let mut news = (Tone::Good, "Reloaded.".to_owned());
        for (deed, number) in self.deeds.iter().zip(1..) {
            let Some((choice, next)) = deed.repeat(game.position())? else {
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
            game.choices.push(choice);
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

    /// It gives the move that it has played, if any.
    pub fn press(&mut self, key: Key) -> Result<Option<Turn>, Error> {
        let hinted = self.hinted().filter(|_| matches!(key, Key::Enter));
        let picked = hinted.or_else(|| self.picker.press(key));
        self.play(picked)
    }

    /// The same for a finger or a mouse, on a board that this stylist has drawn.
    pub fn point(&mut self, gesture: Gesture, stylist: &Stylist) -> Result<Option<Turn>, Error> {
        let picked = self.picker.point(gesture, stylist);
        self.play(picked)
    }

    fn play(&mut self, picked: Option<usize>) -> Result<Option<Turn>, Error> {
        self.clear_notice();
        let Some(choice) = picked else { return Ok(None) };
        let offer = &self.picker.offers()[choice];
        let turn = match offer.outcome().clone()? {
            Played::Legal(after) => {
                Turn { before: self.position().clone(), played: offer.offered.clone(), after }
            }
            Played::Refused(why) => {
                self.refusal = Some(why);
                return Ok(None);
            }
        };
        self.deeds.truncate(self.moves());
        self.deeds.push(Deed::of(&turn.before, &turn.played));
        self.positions.push(turn.after.clone());
        self.choices.push(choice);
        self.arrive().map(|()| Some(turn))
    }

    /// Takes moves back until at most this many are left.
    pub fn rewind(&mut self, moves: usize) -> Result<(), Error> {
        self.positions.truncate(moves + 1);
        self.choices.truncate(moves);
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

    /// The choices that lead to the latest question.
    pub fn way_to_question(&self) -> &[usize] {
        if self.is_won() { &[] } else { &self.choices }
    }

    /// Takes in what a search says of the latest question.
    pub fn hear(&mut self, advice: impl Into<Advice>) {
        self.advice = Some(advice.into());
    }

    /// The offer that the hint on show names.
    pub fn hinted(&self) -> Option<usize> {
        let Some(Advice::Best { first, .. }) = self.advice else { return None };
        first.filter(|&first| self.wants_hint && first < self.picker.offers().len())
    }

    /// Why the last key did nothing.
    pub fn refusal(&self) -> Option<&Diagnostic> {
        self.refusal.as_ref()
    }

    pub fn notice(&self) -> Option<Notice> {
        let position = self.position();
        let say = |tone, text: String| Some(Notice { tone, text, keys: "" });
        let dead_end = |text: &str| {
            let keys = " Press u to undo, or r to restart.";
            Some(Notice { tone: Tone::Bad, text: text.into(), keys })
        };
        match (position.status(), &self.refusal, &self.advice) {
            _ if self.news.is_some() => self.news.clone().and_then(|(tone, text)| say(tone, text)),
            _ if self.is_won() => {
                let rating = match self.advice {
                    Some(Advice::Best { cost, moves, .. }) if cost < position.cost() => {
                        format!(" The best is {}.", cost_and_moves(cost, moves))
                    }
                    Some(Advice::Best { .. }) => " That is the best there is.".into(),
                    _ => String::new(),
                };
                say(Tone::Good, format!("Won: {}.{rating}", self.length()))
            }
            (Status::Won, ..) => dead_end("That is over the limit."),
            (Status::Lost, ..) => dead_end("Lost."),
            (_, Some(refusal), _) => say(Tone::Plain, refusal.to_string()),
            (.., Some(Advice::Hopeless)) if self.moves() == 0 => {
                say(Tone::Bad, "This level cannot be won.".into())
            }
            (.., Some(Advice::Hopeless)) => dead_end("This level can no longer be won."),
            (.., Some(Advice::Fault(fault))) => {
                say(Tone::Bad, format!("A fault lies ahead: {fault}"))
            }
            _ if !self.wants_hint => None,
            (.., None) => say(Tone::Plain, "Looking for the best move…".into()),
            (.., Some(Advice::Unknown(why))) => {
                say(Tone::Plain, format!("No hint: the search {why}."))
            }
            (.., &Some(Advice::Best { cost, moves, .. })) => {
                let first = self.picker.offers()[self.hinted()?].label();
                let text = format!("Hint: {first}, with {} to go.", cost_and_moves(cost, moves));
                Some(Notice { tone: Tone::Plain, text, keys: " Enter plays it." })
            }
        }
    }

    /// Drops what was said of the last key, or of a change of rules.
    pub fn clear_notice(&mut self) {
        (self.refusal, self.news, self.wants_hint) = (None, None, false);
    }

    fn arrive(&mut self) -> Result<(), Error> {
        self.advice = None;
        self.clear_notice();
        // After a win, all that is left to learn is how good it was.
        self.question = Some(self.positions[if self.is_won() { 0 } else { self.moves() }].clone());
        // After a fault, the last position's offers must not stay.
        let offers = Offer::all(self.position()).inspect_err(|_| self.picker.renew(Vec::new()))?;
        self.picker.renew(offers);
        Ok(())
    }
}
