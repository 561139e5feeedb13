//! The game in play, and all that the page shows of it.

use puzzle_run::workbench::animation::{Board, Frame};
use puzzle_run::workbench::grid::{Direction, Grid};
use puzzle_run::workbench::play::{Advice, Game, Gesture, Key, Notice, Tone};
use puzzle_run::workbench::render::stylist::Stylist;
use puzzle_run::workbench::replay::Turn;
use puzzle_run::{Argument, Error, Move, printable};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::spec::Spec;
use crate::{Failure, Reply, picture};

/// The most moves that get a button at once.
const MAX_LISTED: usize = 120;
/// A drag that is shorter than this share of a cell is a tap.
const SHORTEST_DRAG: f32 = 0.4;

type Point = (f32, f32);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    Arrow(Direction),
    Enter,
    Cycle(bool),
    Entry(usize),
    Offer(usize),
    AllMoves,
    Cancel,
    Own(char),
    /// Where a pointer came down and where it left, in the picture's pixels.
    Point(Point, Point),
    Hint,
    Undo,
    Hear(String),
}

/// Advice passes through the page as text, in which no cost is rounded.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Advice")]
enum AdviceText {
    Best { cost: u64, moves: u64, first: Option<usize> },
    Hopeless,
    Unknown(String),
    Fault(String),
}

#[derive(Serialize, Deserialize)]
pub struct SentAdvice(#[serde(with = "AdviceText")] pub Advice);

pub struct Table {
    game: Game,
    stylist: Stylist,
    frame: Frame,
    /// Whether the board shows where a menu's move leads, as it does for a player who uses keys.
    previews: bool,
}

/// With `replay`, the moves of the last game are played again as far as they can be.
pub fn start(table: &mut Option<Table>, spec: &Spec, level: usize, replay: bool) -> Reply {
    let (last, start) = (table.take().filter(|_| replay), spec.position(level, &[])?);
    let replayed = last.and_then(|last| last.game.replayed_from(start.clone()).ok());
    let mut game = replayed.map_or_else(|| Game::new(start.clone()), Ok)?;
    if matches!(game.notice(), Some(Notice { tone: Tone::Good, .. })) {
        game.clear_notice();
    }
    let stylist = Stylist::new(spec.puzzle()?);
    table.insert(Table { game, stylist, frame: Frame::of(&start), previews: false }).view(Ok(None))
}

pub fn act(table: &mut Option<Table>, action: Action) -> Reply {
    let table = table.as_mut().ok_or(Failure("no level is in play".into()))?;
    let Table { game, stylist, frame, previews } = table;
    *previews = match action {
        Action::Hear(_) => *previews,
        Action::Point(..) | Action::AllMoves => false,
        _ => true,
    };
    let played = match action {
        Action::Arrow(direction) => game.press(Key::Arrow(direction)),
        Action::Enter => game.press(Key::Enter),
        Action::Cycle(forwards) => game.press(Key::Cycle(forwards)),
        Action::Entry(entry) => game.press(Key::Entry(entry)),
        Action::Offer(offer) => game.press(Key::Offer(offer)),
        Action::AllMoves => game.press(Key::AllMoves),
        Action::Cancel => game.press(Key::Cancel),
        Action::Own(key) => game.press(Key::Own(key)),
        Action::Point(from, to) => gesture(*frame, game.position().into(), from, to)
            .map_or(Ok(None), |gesture| game.point(gesture, stylist)),
        Action::Undo => game.rewind(game.moves().saturating_sub(1)).map(|()| None),
        Action::Hint => {
            game.hint();
            Ok(None)
        }
        Action::Hear(advice) => {
            game.hear(serde_json::from_str::<SentAdvice>(&advice)?.0);
            Ok(None)
        }
    };
    table.view(played)
}

fn gesture(frame: Frame, grid: Grid, from: Point, to: Point) -> Option<Gesture> {
    let (way, first) = ((to.0 - from.0, to.1 - from.1), frame.cell_at(grid, from)?);
    Some(if way.0.hypot(way.1) < SHORTEST_DRAG * frame.side {
        Gesture::Tap(first)
    } else {
        let direction = frame.direction_of(grid, way);
        Gesture::Drag { from: first, to: frame.cell_at(grid, to)?, direction }
    })
}

/// A label of one letter, or of none, says too little for a button.
fn caption(offered: &Move) -> String {
    let numbers = offered.arguments().iter().filter_map(|argument| match argument {
        Argument::Number(number) => Some(format!(" {number}")),
        _ => None,
    });
    match offered.label().trim() {
        "" => numbers.fold(offered.name().to_owned(), |name, number| name + &number),
        letter if letter.chars().count() == 1 => format!("{} {letter}", offered.name()),
        label => label.to_owned(),
    }
}

impl Table {
    fn view(&mut self, played: Result<Option<Turn>, Error>) -> Reply {
        let question = self.game.take_question().map(|_| self.game.way_to_question().to_vec());
        let (game, picker) = (&self.game, &self.game.picker);
        let (offers, position) = (picker.offers(), game.position());
        let chosen = picker.previewed().filter(|_| self.previews);
        let shown = chosen.and_then(|offer| offers[offer].after()).unwrap_or(position);
        let board = match &played {
            Ok(Some(turn)) => Board::of_turn(&self.stylist, turn)?,
            _ => Board::of(&self.stylist, shown)?,
        };
        self.frame = board.frame;

        let notice = match (&played, game.refusal()) {
            (Err(fault), _) => Some((Tone::Bad, Failure::from(fault.clone()).0)),
            (_, Some(refusal)) => Some((Tone::Plain, refusal.message().into())),
            _ => game.notice().map(|notice| (notice.tone, notice.text)),
        };
        let notice = notice.map(|(tone, text)| {
            json!({ "tone": (["good", "bad", "plain"][tone as usize]), "text": printable(&text) })
        });
        let (listed, (page, _)) = (picker.listed(), picker.page());
        let first = listed.iter().position(|&offer| Some(offer) == chosen).unwrap_or(0);
        let moves = listed.iter().skip(first / MAX_LISTED * MAX_LISTED).take(MAX_LISTED);
        let moves = moves.map(|&offer| {
            json!({
                "offer": offer,
                "label": printable(&caption(&offers[offer].offered)),
                "key": page.iter().position(|&other| other == offer).map(|at| at + 1),
                "chosen": Some(offer) == chosen,
            })
        });
        let hinted = game.hinted().and_then(|offer| offers[offer].subject.as_ref());
        let marks = hinted.map_or_else(|| picker.marked(shown), |subject| subject.cells.clone());
        let grid = Grid::from(shown);
        let cells = grid.cells().filter(|_| grid.area() <= picture::FEW_CELLS);
        let cells = cells.filter(|&(row, col)| shown.is_cell(row, col)).map(|cell| {
            json!({ "at": board.frame.middle(cell), "glyph": printable(&shown.glyph(cell.0, cell.1)) })
        });
        Ok(json!({
            "cells": cells.collect::<Value>(),
            "picture": picture::describe(&board, shown),
            "moved": matches!(played, Ok(Some(_))),
            "side": board.frame.side,
            "hexagons": position.has_hexagons(),
            "marks": marks.into_iter().map(|cell| board.frame.middle(cell)).collect::<Vec<_>>(),
            "played": game.moves(),
            "length": game.length(),
            "limit": position.limit().map(|limit| limit.to_string()),
            "won": game.is_won(),
            "notice": notice,
            "hint": game.hinted(),
            "moves": moves.collect::<Value>(),
            "more": listed.len().saturating_sub(MAX_LISTED),
            "menu": picker.previewed().is_some(),
            "steers": offers.iter().any(|offer| offer.direction.is_some()),
            "picks": picker.has_subjects(),
            "keys": game.keys(),
            "question": question,
        }))
    }
}
