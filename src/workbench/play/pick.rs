//! Turns keys into a choice among the moves on offer, going by nothing but their arguments.
//!
//! A move's first piece or cell is its *subject*, which is picked on the board. Its first
//! straight vector is its *direction*, which an arrow key gives. Where that leaves several moves,
//! a menu steps through them, and the board shows where each would lead.

use super::offer::{Offer, Subject};
use crate::Position;
use crate::workbench::grid::{Cell, Direction, Grid};

/// The number keys, 1 to 9.
const ENTRY_KEYS: usize = 9;

#[derive(Clone, Copy, Debug)]
pub enum Key {
    Arrow(Direction),
    /// Takes up or puts down what is under the cursor, or plays the menu's move.
    Enter,
    /// Goes to the next subject or menu entry, or with `false` to the one before.
    Cycle(bool),
    /// Plays an entry of [`Picker::page`], counted from 0.
    Entry(usize),
    /// Plays one of [`Picker::offers`].
    Offer(usize),
    /// Opens a menu of every legal move.
    AllMoves,
    Cancel,
    /// One that a `look` gives to some moves.
    Own(char),
}

/// Moves to choose from, as indexes into the offers.
pub(super) struct Menu {
    pub entries: Vec<usize>,
    current: usize,
    /// The arrow that opened the menu, and goes on to its next entry.
    opened_by: Option<Direction>,
}

#[derive(Default)]
pub struct Picker {
    offers: Vec<Offer>,
    grid: Grid,
    cursor: Cell,
    /// The subject that the arrows drive.
    pub(super) held: Option<Subject>,
    pub(super) menu: Option<Menu>,
}

impl Picker {
    /// A picker for the start of a level, holding the first piece that arrows can drive.
    pub fn new(offers: Vec<Offer>, grid: Grid) -> Self {
        let mut picker = Self { offers, grid, ..Self::default() };
        let driven =
            picker.offers.iter().find(|offer| offer.direction.is_some() && offer.is_legal());
        let first = driven.or(picker.offers.first()).and_then(|offer| offer.subject.clone());
        if let Some(subject) = first.filter(|_| !picker.drives(None)) {
            picker.take_up(subject);
        }
        picker
    }

    /// Takes the offers of a new position. A piece that is held stays so, wherever it has gone.
    pub fn renew(&mut self, offers: Vec<Offer>) {
        self.offers = offers;
        self.menu = None;
        let held = self.held.take().and_then(|held| held.piece);
        let mut subjects = self.offers.iter().filter_map(|offer| offer.subject.as_ref());
        if let Some(subject) = subjects.find(|subject| held.is_some() && subject.piece == held) {
            self.take_up(subject.clone());
        }
    }

    /// The offer that the key picks, if any. It is illegal only if no legal one fits the key.
    pub fn press(&mut self, key: Key) -> Option<usize> {
        match (key, self.menu.is_some()) {
            (Key::Entry(entry), _) => return self.page().0.get(entry).copied(),
            (Key::Offer(offer), _) => return (offer < self.offers.len()).then_some(offer),
            (Key::Own(key), _) => return self.own(key),
            (Key::Enter, true) => return self.previewed(),
            (Key::Enter, false) => return self.enter(),
            (Key::Arrow(direction), false) => return self.arrow(direction),
            (Key::Arrow(direction), true) => self.steer_menu(direction),
            (Key::Cycle(forwards), true) => self.cycle_menu(forwards),
            (Key::Cycle(forwards), false) => self.cycle_subject(forwards),
            (Key::AllMoves, _) => self.open(self.legal(|_| true), None),
            (Key::Cancel, true) => self.menu = None,
            (Key::Cancel, false) => self.held = None,
        }
        None
    }

    pub fn offers(&self) -> &[Offer] {
        &self.offers
    }

    /// The move that the menu stands on.
    pub fn previewed(&self) -> Option<usize> {
        self.menu.as_ref().and_then(|menu| menu.entries.get(menu.current).copied())
    }

    pub fn held(&self) -> Option<&Subject> {
        self.held.as_ref()
    }

    /// The cursor, if the arrows move it.
    pub fn free_cursor(&self) -> Option<Cell> {
        let free = self.held.is_none() && !self.drives(None) && self.has_subjects();
        free.then_some(self.cursor)
    }

    /// The cells to draw attention to: where the chosen move aims, what is held, or the cursor.
    pub fn marked(&self, shown: &Position) -> Vec<Cell> {
        let chosen = self.previewed().map(|offer| &self.offers[offer]);
        if let Some(target) = chosen.and_then(|offer| offer.target) {
            return vec![target];
        }
        match chosen.map_or(self.held(), |offer| offer.subject.as_ref()) {
            Some(subject) => {
                let piece = shown.pieces().into_iter().find(|it| Some(it.id) == subject.piece);
                piece.map_or(subject.cells.clone(), |piece| piece.cells)
            }
            None => self.free_cursor().filter(|_| chosen.is_none()).into_iter().collect(),
        }
    }

    pub fn has_subjects(&self) -> bool {
        self.offers.iter().any(|offer| offer.subject.is_some())
    }

    /// The moves that have a number key, and how many more are listed after them.
    pub fn page(&self) -> (Vec<usize>, usize) {
        let first = self.menu.as_ref().map_or(0, |menu| menu.current / ENTRY_KEYS * ENTRY_KEYS);
        let mut page = self.listed().split_off(first);
        let more = page.split_off(page.len().min(ENTRY_KEYS)).len();
        (page, more)
    }

    /// The menu's moves, or else those at hand that no arrow plays.
    pub fn listed(&self) -> Vec<usize> {
        match &self.menu {
            Some(menu) => menu.entries.clone(),
            None => self.legal(|offer| {
                offer.direction.is_none() && (offer.subject.is_none() || self.points_at(offer))
            }),
        }
    }

    pub(super) fn arrow(&mut self, direction: Direction) -> Option<usize> {
        if let Some(cursor) = self.free_cursor() {
            self.cursor = self.grid.toward(cursor, direction).unwrap_or(cursor);
            return None;
        }
        if !self.drives(self.held.as_ref()) {
            self.open(self.listed(), None);
            return None;
        }
        let fits = |offer: &Offer| offer.subject == self.held && offer.direction == Some(direction);
        let (legal, any) = (self.legal(fits), self.offers.iter().position(fits));
        if legal.is_empty() { any } else { self.choose(legal, Some(direction)) }
    }

    /// Moves of what is pointed at come before others. Pressed again, it goes on through its menu.
    fn own(&mut self, key: char) -> Option<usize> {
        let mut legal = self.legal(|offer| offer.has_key(key) && self.points_at(offer));
        if legal.is_empty() {
            legal = self.legal(|offer| offer.has_key(key));
        }
        if legal.is_empty() {
            return self.offers.iter().position(|offer| offer.has_key(key));
        }
        if self.menu.as_ref().is_some_and(|menu| legal.len() > 1 && menu.entries == legal) {
            self.cycle_menu(true);
            return None;
        }
        self.choose(legal, None)
    }

    fn enter(&mut self) -> Option<usize> {
        let at_hand = self.legal(|offer| self.points_at(offer));
        let driven = at_hand.iter().map(|&at| &self.offers[at]).find(|it| it.direction.is_some());
        match (driven, &self.held) {
            (Some(_), Some(_)) => self.held = None,
            (Some(offer), None) => self.held = offer.subject.clone(),
            (None, _) if at_hand.is_empty() => {
                self.held = None;
                return self.choose(self.listed(), None);
            }
            (None, _) => return self.choose(at_hand, None),
        }
        None
    }

    /// Picks the only one of some moves, or opens a menu of several.
    pub(super) fn choose(
        &mut self,
        entries: Vec<usize>,
        opened_by: Option<Direction>,
    ) -> Option<usize> {
        if let [only] = entries[..] {
            return Some(only);
        }
        self.open(entries, opened_by);
        None
    }

    fn open(&mut self, entries: Vec<usize>, opened_by: Option<Direction>) {
        self.menu = (!entries.is_empty()).then_some(Menu { entries, current: 0, opened_by });
    }

    fn steer_menu(&mut self, direction: Direction) {
        let Some(menu) = &mut self.menu else { return };
        let targets: Option<Vec<_>> =
            menu.entries.iter().map(|&at| self.offers[at].target).collect();
        if menu.opened_by == Some(direction) {
            menu.current = (menu.current + 1).min(menu.entries.len() - 1);
        } else if menu.opened_by.is_some() && menu.current > 0 {
            menu.current -= 1;
        } else if menu.opened_by.is_some() {
            self.menu = None;
        } else if let Some(targets) = targets {
            menu.current = nearest(&targets, menu.current, direction).unwrap_or(menu.current);
        } else {
            self.cycle_menu(direction.0 + direction.1 > 0);
        }
    }

    fn cycle_menu(&mut self, forwards: bool) {
        if let Some(menu) = &mut self.menu {
            let count = menu.entries.len();
            menu.current = (menu.current + if forwards { 1 } else { count - 1 }) % count;
        }
    }

    /// Goes through the subjects that have a legal move. Where arrows also drive moves that have
    /// no subject, holding nothing is one stop on the way.
    fn cycle_subject(&mut self, forwards: bool) {
        let is_stop = |offer: &&Offer| offer.subject.is_some() || offer.direction.is_some();
        let mut stops: Vec<_> = self.offers.iter().filter(is_stop).collect();
        stops.sort_by_key(|&offer| &offer.subject);
        if !forwards {
            stops.reverse();
        }
        let is_here = |offer: &Offer| match self.free_cursor() {
            Some(_) => self.points_at(offer),
            None => offer.subject == self.held,
        };
        let here = stops.iter().find(|offer| is_here(offer)).map(|offer| &offer.subject);
        let passed = stops.iter().rposition(|offer| Some(&offer.subject) == here);
        stops.rotate_left(passed.map_or(0, |last| last + 1));
        let next = stops.into_iter().find(|offer| offer.subject.is_none() || offer.is_legal());
        match next.and_then(|offer| offer.subject.clone()) {
            Some(subject) => self.take_up(subject),
            None => self.held = None,
        }
    }

    /// Puts the cursor on a subject, and holds it unless the arrows are better left to the cursor.
    pub(super) fn take_up(&mut self, subject: Subject) {
        self.cursor = subject.cells.first().copied().unwrap_or(self.cursor);
        self.held = (self.drives(Some(&subject)) || self.drives(None)).then_some(subject);
    }

    /// Whether any move of this subject has a direction.
    pub fn drives(&self, subject: Option<&Subject>) -> bool {
        self.offers
            .iter()
            .any(|offer| offer.subject.as_ref() == subject && offer.direction.is_some())
    }

    /// Whether the offer's subject is held, or lies under the cursor.
    pub(super) fn points_at(&self, offer: &Offer) -> bool {
        offer.subject.as_ref().is_some_and(|subject| match self.free_cursor() {
            Some(cursor) => subject.cells.contains(&cursor),
            None => self.held.as_ref() == Some(subject),
        })
    }

    pub(super) fn legal(&self, fits: impl Fn(&Offer) -> bool) -> Vec<usize> {
        (0..self.offers.len())
            .filter(|&at| fits(&self.offers[at]) && self.offers[at].is_legal())
            .collect()
    }
}

/// The target that lies most nearly in `direction` from the current one.
fn nearest(targets: &[Cell], current: usize, direction: Direction) -> Option<usize> {
    let distance = |(row, col): Cell| {
        let down = row as isize - targets[current].0 as isize;
        let right = col as isize - targets[current].1 as isize;
        let ahead = down * direction.0 + right * direction.1;
        let aside = down * direction.1 + right * direction.0;
        (ahead > 0).then_some(ahead + 2 * aside.abs())
    };
    let ahead = targets.iter().enumerate().filter_map(|(at, &cell)| Some((distance(cell)?, at)));
    ahead.min().map(|(_, at)| at)
}
