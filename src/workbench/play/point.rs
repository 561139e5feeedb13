//! Turns taps and drags into a choice among the moves on offer.
//!
//! A move that takes a piece or a cell is found by that. Any other is found by what it does: of the
//! moves at hand, those are meant that have most to do with the cell that is touched.

use super::Picker;
use super::offer::Offer;
use crate::Position;
use crate::workbench::grid::{Cell, Direction};
use crate::workbench::render::appearance::between;
use crate::workbench::render::stylist::Stylist;

/// The most moves that are played to see what they do.
const MAX_TRIED: usize = 200;

#[derive(Clone, Copy)]
pub enum Gesture {
    Tap(Cell),
    Drag { from: Cell, to: Cell, direction: Direction },
}

/// How much a move has to do with a cell. Earlier fields count for more.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Bearing {
    is_target: bool,
    /// The pieces that end there, that leave it, and that pass through it.
    arrivals: usize,
    departures: usize,
    passages: usize,
    looks_other: bool,
}

impl Picker {
    /// The offer that a gesture picks, if any.
    pub(super) fn point(&mut self, gesture: Gesture, stylist: &Stylist) -> Option<usize> {
        match gesture {
            Gesture::Tap(cell) => self.tap(cell, stylist),
            Gesture::Drag { from, to, direction } => self.drag(from, to, direction, stylist),
        }
    }

    fn tap(&mut self, cell: Cell, stylist: &Stylist) -> Option<usize> {
        let in_menu = self.menu.take().map(|menu| self.aimed(&menu.entries, cell, stylist));
        if let Some(aimed) = in_menu.filter(|aimed| !aimed.is_empty()) {
            return self.choose(aimed, None);
        }
        let own = self.legal(|offer| is_at(offer, cell));
        if let Some(offer) = own.first().map(|&first| &self.offers()[first]) {
            // A piece that can be steered is only taken up by the first tap.
            let is_meant = offer.direction.is_none() || offer.subject == self.held;
            self.take_up(offer.subject.clone()?);
            return if is_meant { self.choose(own, None) } else { None };
        }
        let at_hand = self.legal(|offer| offer.subject.is_none() || self.points_at(offer));
        let mut aimed = self.aimed(&at_hand, cell, stylist);
        // Of the moves of one piece in one direction, the first that gets there will do.
        aimed.dedup_by(|later, earlier| {
            let [later, earlier] = [*later, *earlier].map(|at| &self.offers()[at]);
            later.subject.is_some()
                && later.direction.is_some()
                && (&later.subject, later.direction) == (&earlier.subject, earlier.direction)
        });
        self.choose(aimed, None)
    }

    fn drag(&mut self, from: Cell, to: Cell, way: Direction, stylist: &Stylist) -> Option<usize> {
        self.menu = None;
        let steered = self.offers().iter().find(|it| is_at(it, from) && it.direction.is_some());
        match steered.and_then(|offer| offer.subject.clone()) {
            Some(subject) => self.take_up(subject),
            None if self.drives(None) => self.held = None,
            None => {}
        }
        if !self.drives(self.held.as_ref()) {
            return self.tap(from, stylist).or_else(|| self.tap(to, stylist));
        }
        let legal = self.legal(|it| it.subject == self.held && it.direction == Some(way));
        if legal.len() < 2 {
            return self.arrow(way);
        }
        let Some((piece, home)) = self.held.as_ref().and_then(|it| Some((it.piece?, it.cells[0])))
        else {
            let aimed = self.aimed(&legal, from, stylist);
            return self.choose(if aimed.is_empty() { legal } else { aimed }, None);
        };
        // The piece goes as nearly as it can as far as it was dragged.
        let miss = |offer: &Offer| {
            let routes = offer.position.routes(&offer.offered);
            let end = routes.get(&piece).and_then(|route| route.last()).unwrap_or(&home);
            let (went, meant) = (between(home, *end), between(from, to));
            went.0.abs_diff(meant.0) + went.1.abs_diff(meant.1)
        };
        let best = best_of(&legal, |at| std::cmp::Reverse(miss(&self.offers()[at])));
        self.choose(best, None)
    }

    /// Those of some offers that have most to do with a cell, if any has anything to do with it.
    fn aimed(&self, offers: &[usize], cell: Cell, stylist: &Stylist) -> Vec<usize> {
        let best = best_of(offers, |at| bearing(&self.offers()[at], cell, stylist));
        let matters = |&at: &usize| bearing(&self.offers()[at], cell, stylist) > Bearing::default();
        if best.first().is_some_and(matters) { best } else { Vec::new() }
    }
}

fn is_at(offer: &Offer, cell: Cell) -> bool {
    offer.subject.as_ref().is_some_and(|subject| subject.cells.contains(&cell))
}

/// All that share the highest merit.
fn best_of<T: Ord>(offers: &[usize], merit: impl Fn(usize) -> T) -> Vec<usize> {
    let merits: Vec<_> = offers.iter().take(MAX_TRIED).map(|&at| (merit(at), at)).collect();
    let highest = merits.iter().map(|(merit, _)| merit).max();
    merits.iter().filter(|(merit, _)| Some(merit) == highest).map(|&(_, at)| at).collect()
}

fn bearing(offer: &Offer, cell: Cell, stylist: &Stylist) -> Bearing {
    let (before, is_target) = (&offer.position, offer.target == Some(cell));
    let Some(after) = offer.after() else { return Bearing { is_target, ..Bearing::default() } };
    let standing = |position: &Position| -> Vec<usize> {
        let pieces = position.pieces().into_iter();
        pieces.filter(|piece| piece.cells.contains(&cell)).map(|piece| piece.id).collect()
    };
    let look = |position: &Position| {
        let mut appearance = stylist.describe(position);
        let index = appearance.index(cell);
        let bodies = appearance.bodies.into_iter().filter(|body| body.cells.contains(&cell));
        let marks: Vec<_> = bodies.map(|body| (body.mark, body.label)).collect();
        (appearance.grounds.swap_remove(index), marks)
    };
    let (old, new) = (standing(before), standing(after));
    Bearing {
        is_target,
        arrivals: new.iter().filter(|id| !old.contains(id)).count(),
        departures: old.iter().filter(|id| !new.contains(id)).count(),
        passages: before.routes(&offer.offered).values().filter(|it| it.contains(&cell)).count(),
        looks_other: look(before) != look(after),
    }
}
