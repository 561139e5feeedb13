//! A move on offer, and the parts of it that a player can point at.

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::workbench::grid::{Cell, Direction, direction_of};
use crate::{Argument, Error, Move, Played, Position, Status};

/// A piece, a cell or a list of them that a move takes. Subjects are ordered as the board is read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject {
    pub cells: Vec<Cell>,
    /// Its id, if it is a piece.
    pub piece: Option<usize>,
}

impl Subject {
    fn of(
        argument: &Argument,
        pieces: &HashMap<usize, Vec<Cell>>,
        position: &Position,
    ) -> Option<Self> {
        let within = |at: i64, side: usize| usize::try_from(at).ok().filter(|&at| at < side);
        match *argument {
            Argument::Piece(id) => Some(Self { cells: pieces.get(&id)?.clone(), piece: Some(id) }),
            Argument::Cell(row, col) => {
                let cell = (within(row, position.rows())?, within(col, position.cols())?);
                Some(Self { cells: vec![cell], piece: None })
            }
            Argument::List(ref members) => {
                let members = members.iter().filter_map(|it| Self::of(it, pieces, position));
                members.reduce(|mut all, next| {
                    all.cells.extend(next.cells);
                    all
                })
            }
            _ => None,
        }
    }
}

pub struct Offer {
    /// Its first argument that lies on the board.
    pub subject: Option<Subject>,
    /// Where its second such argument lies.
    pub target: Option<Cell>,
    /// Its first argument that points straight at a side of a cell.
    pub direction: Option<Direction>,
    pub offered: Move,
    pub position: Position,
    /// A move is played only when that matters, since a large board may offer millions.
    outcome: OnceCell<Result<Played, Error>>,
}

impl Offer {
    /// In the order of [`Position::moves`]. There are none once the game is over.
    pub fn all(position: &Position) -> Result<Vec<Self>, Error> {
        if position.status() != Status::Playing {
            return Ok(Vec::new());
        }
        let pieces: HashMap<_, _> =
            position.pieces().into_iter().map(|piece| (piece.id, piece.cells)).collect();
        let place = |argument: &Argument| Subject::of(argument, &pieces, position);
        let direction = |argument: &Argument| match *argument {
            Argument::Vector(rows, cols) => direction_of(position, rows, cols),
            _ => None,
        };
        let offers = position.moves()?.into_iter().map(|offered| Self {
            subject: offered.arguments().iter().find_map(place),
            target: offered
                .arguments()
                .iter()
                .filter_map(place)
                .nth(1)
                .map(|target| target.cells[0]),
            direction: offered.arguments().iter().find_map(direction),
            offered,
            position: position.clone(),
            outcome: OnceCell::new(),
        });
        Ok(offers.collect())
    }

    pub fn label(&self) -> &str {
        self.offered.label()
    }

    pub fn has_key(&self, key: char) -> bool {
        let keys = &self.position.game().rules.looks.keys;
        keys.iter().any(|(other, name)| *other == key && name == self.offered.name())
    }

    pub fn outcome(&self) -> &Result<Played, Error> {
        self.outcome.get_or_init(|| self.position.play(&self.offered))
    }

    /// Where it leads, if it is legal and does not fault.
    pub fn after(&self) -> Option<&Position> {
        if let Ok(Played::Legal(next)) = self.outcome() { Some(next) } else { None }
    }

    /// A move that faults counts, so that the player can meet the fault.
    pub fn is_legal(&self) -> bool {
        !matches!(self.outcome(), Ok(Played::Refused(_)))
    }
}
