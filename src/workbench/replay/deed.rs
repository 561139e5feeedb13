//! A move that was played, in a form that another level or another version of the spec may offer too.

use crate::{Argument, Error, Move, Played, Position, Status};

#[derive(Clone)]
pub struct Deed {
    pub label: String,
    name: String,
    /// A piece is given by its cell.
    arguments: Vec<Argument>,
}

impl Deed {
    pub fn of(position: &Position, offer: &Move) -> Self {
        let placed = |argument: &Argument| {
            let Argument::Piece(id) = *argument else { return None };
            let (row, col) = position.pieces().into_iter().find(|piece| piece.id == id)?.cells[0];
            Some(Argument::Cell(row as i64, col as i64))
        };
        let arguments = offer.arguments().iter().map(|it| placed(it).unwrap_or_else(|| it.clone()));
        Self {
            label: offer.label().into(),
            name: offer.name().into(),
            arguments: arguments.collect(),
        }
    }

    /// Plays the move with this name and these arguments or, if that cannot be, one with this label.
    /// It gives the choice that it has made, too.
    pub fn repeat(&self, position: &Position) -> Result<Option<(usize, Position)>, Error> {
        if position.status() != Status::Playing {
            return Ok(None);
        }
        let offers = position.moves()?;
        let offers = || offers.iter().enumerate();
        let named = offers().filter(|(_, offer)| offer.name() == self.name);
        let same = named.filter(|(_, offer)| Self::of(position, offer).arguments == self.arguments);
        for (choice, offer) in same.chain(offers().filter(|(_, it)| it.label() == self.label)) {
            if let Played::Legal(next) = position.play(offer)? {
                return Ok(Some((choice, next)));
            }
        }
        Ok(None)
    }
}
