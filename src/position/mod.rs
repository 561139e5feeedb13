//! Playing a level one move at a time.

mod error;
mod history;
mod output;
pub(crate) mod trace;
mod view;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::ControlFlow;
use std::sync::Arc;

pub use error::Error;

pub use view::{Piece, Tile};

use crate::diagnostic::Diagnostic;
use crate::interpret::{self, Abort, Choice, Ending, Game, MAX_LIST, Machine, Stage, Value, World};
use crate::ir::{Scalar, Type};
use crate::level::Level;
use crate::puzzle::Puzzle;
use crate::search::{Claim, Limits, Progress, Reason, Share, Watch};
use history::History;

/// About what a position takes beside its world, and what a move on offer takes.
const BYTES_PER_POSITION: u64 = 300;
const BYTES_PER_MOVE: u64 = 250;

/// A moment in the play of a level, with the moves that led to it.
///
/// Two positions of one level are equal when the solver would store them as one state, whatever
/// led to them.
///
/// ```
/// use puzzle_run::{Played, Position, Puzzle, Status};
///
/// let puzzle = Puzzle::built_in("sokoban").unwrap();
/// let start = Position::start(&puzzle, &puzzle.levels()[0])?;
/// let push = start.moves()?.into_iter().find(|offer| offer.label() == "R").unwrap();
/// let Played::Legal(next) = start.play(&push)? else { panic!() };
/// assert_eq!((next.status(), next.cost()), (Status::Won, 1));
/// # Ok::<(), puzzle_run::Error>(())
/// ```
#[derive(Clone)]
pub struct Position {
    puzzle: Puzzle,
    stage: Arc<Stage>,
    world: Arc<World>,
    status: Status,
    cost: u64,
    history: History,
    /// Its share of the limits, if it has any.
    share: Option<Arc<Share>>,
}

/// How the game stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    /// Play goes on.
    Playing,
    /// The last move won, or the level was won at its start.
    Won,
    /// The last move lost, or the level was lost at its start.
    Lost,
}

/// A move that a position offers. It may yet turn out to be illegal.
#[derive(Clone, Debug)]
pub struct Move {
    name: String,
    label: String,
    arguments: Vec<Argument>,
    choice: Choice,
    /// The world that offered it, since its arguments mean nothing in another.
    offered_in: Arc<World>,
}

/// The value chosen for one selection of a [`Move`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Argument {
    /// A whole number.
    Number(i64),
    /// `true` or `false`.
    Bool(bool),
    /// A value of an enum.
    Name(String),
    /// Rows down and columns to the right.
    Vector(i64, i64),
    /// A row and a column, as [`Position::tile`] takes them.
    Cell(i64, i64),
    /// The [`Piece::id`] of a piece.
    Piece(usize),
    /// A character.
    Char(char),
    /// A list, or text.
    List(Vec<Argument>),
}

/// What came of [`Position::play`].
#[derive(Clone, Debug)]
pub enum Played {
    /// The move leads here. It may have won or lost.
    Legal(Position),
    /// The move is illegal. This points at the statement that failed.
    Refused(Diagnostic),
}

impl Position {
    /// The first position of a level, after the puzzle's `start` has run.
    ///
    /// # Panics
    ///
    /// It may panic if the level was read for another puzzle.
    pub fn start(puzzle: &Puzzle, level: &Level) -> Result<Self, Error> {
        Self::set_up(puzzle, level, None)
    }

    /// As [`Self::start`], within [`Limits::time`] and [`Limits::memory`].
    ///
    /// They hold for the setting up, and for all that is done with this position and those that
    /// follow from it. The time counts from now, and the memory is that of the positions that are
    /// kept. `observer` is called now and then, and may break the work off. Work that is cut short
    /// gives an error with a [reason](Error::stopped), and so does all later work.
    pub fn start_within(
        puzzle: &Puzzle,
        level: &Level,
        limits: Limits,
        observer: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let share = Share::first(limits, Box::new(observer));
        let start = Self::set_up(puzzle, level, Some(&share.watch()))?;
        let share = Some(Arc::new(share.another(start.game().bytes(&start.world))));
        Ok(Self { share, ..start })
    }

    /// Fails if a limit that was given to [`Self::start_within`] has been reached, or the cost
    /// overflows.
    pub fn check_limits(&self) -> Result<(), Error> {
        match &self.share {
            Some(_) if self.cost == u64::MAX => Err(Error::stop(Reason::Cost)),
            Some(share) => share.check().map_err(Error::stop),
            None => Ok(()),
        }
    }

    pub(crate) fn set_up(
        puzzle: &Puzzle,
        level: &Level,
        watch: Option<&Watch>,
    ) -> Result<Self, Error> {
        let mut opening = interpret::Opening::default();
        let set_up =
            interpret::set_up(puzzle.rules(), puzzle.prepared(), level, watch, &mut opening);
        let ending = set_up.map_err(|abort| Error::in_set_up(puzzle, abort))?;
        let interpret::Opening { stage, world, .. } = opening;
        Ok(Self::first(puzzle, stage, world, Status::after(ending)))
    }

    pub(crate) fn first(puzzle: &Puzzle, stage: Stage, mut world: World, status: Status) -> Self {
        world.name_new_pieces(&[]);
        let (stage, world) = (Arc::new(stage), Arc::new(world));
        Self {
            puzzle: puzzle.clone(),
            stage,
            world,
            status,
            cost: 0,
            history: History::default(),
            share: None,
        }
    }

    /// How the game stands. It takes no account of the puzzle's `limit`.
    pub fn status(&self) -> Status {
        self.status
    }

    /// What the moves so far have cost. A move that loses costs nothing.
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// The labels of the moves so far.
    pub fn path(&self) -> Vec<String> {
        self.history.labels()
    }

    /// The most that a solution of this level may cost, if the puzzle has a `limit`.
    pub fn limit(&self) -> Option<i64> {
        self.stage.limit
    }

    /// Every move on offer, legal or not, in the order in which the solver tries them. The end of
    /// the game does not end the offer.
    pub fn moves(&self) -> Result<Vec<Move>, Error> {
        let mut moves = Vec::new();
        let watch = self.watch()?;
        let mut claim = watch.as_ref().map(Claim::empty);
        let offered = self.machine(watch.as_ref()).each_choice::<()>(&mut |machine, choice| {
            if let Some(claim) = &mut claim {
                claim.resize(moves.len() as u64 * BYTES_PER_MOVE).map_err(Abort::Stop)?;
            }
            moves.push(self.offer(machine, choice)?);
            Ok(ControlFlow::Continue(()))
        });
        offered.map(|_| moves).map_err(|abort| Error::in_play(self, abort, None))
    }

    /// One of the [`moves`](Self::moves), without labelling the others.
    pub(crate) fn nth_move(&self, place: usize) -> Result<Option<Move>, Error> {
        let (watch, mut places) = (self.watch()?, 0..);
        let found = self.machine(watch.as_ref()).each_choice(&mut |machine, choice| {
            Ok(match places.next() == Some(place) {
                true => ControlFlow::Break(self.offer(machine, choice)?),
                false => ControlFlow::Continue(()),
            })
        });
        found.map_err(|abort| Error::in_play(self, abort, None))
    }

    /// Plays one of this position's [`moves`](Self::moves). Any other move is refused.
    pub fn play(&self, offer: &Move) -> Result<Played, Error> {
        if !Arc::ptr_eq(&offer.offered_in, &self.world) {
            return Ok(Played::Refused(Diagnostic::error(format!(
                "`{}` is a move of another position",
                offer.label
            ))));
        }
        self.play_choice(&offer.choice, &offer.label)
    }

    /// Points at the `where` or the list that keeps a move with this label from being offered, if
    /// one does.
    pub fn why_not_offered(&self, label: &str) -> Option<Diagnostic> {
        if self.moves().ok()?.iter().any(|offer| offer.label == label) {
            return None;
        }
        let watch = self.watch().ok()?;
        let machine = || self.machine(watch.as_ref());
        let (span, remark) = match machine().filter_against(&|other| other == label) {
            Some(filter) => (filter, "this does not hold"),
            None => (machine().list_against(label)?, "this offers no such choice"),
        };
        let diagnostic = Diagnostic::error(format!("`{label}` is not on offer here"));
        Some(diagnostic.with_label(self.puzzle.source(), span, remark))
    }

    pub(crate) fn play_choice(&self, choice: &Choice, label: &str) -> Result<Played, Error> {
        let watch = self.watch()?;
        let mut machine = self.machine(watch.as_ref());
        let ending = machine
            .play(choice, false)
            .map_err(|abort| Error::in_play(self, abort, Some(label.into())))?;
        Ok(match ending {
            Ending::Illegal(span) => {
                let diagnostic = Diagnostic::error(format!("`{label}` is not legal here"));
                Played::Refused(diagnostic.with_label(self.puzzle.source(), span, "this fails"))
            }
            _ => Played::Legal(self.after(machine.tidy_world(), ending, label)),
        })
    }

    pub(crate) fn after(&self, mut world: World, ending: Ending, label: &str) -> Self {
        world.name_new_pieces(&self.world.pieces);
        let cost = if let Ending::Legal { cost, .. } = ending {
            self.cost.saturating_add(cost)
        } else {
            self.cost
        };
        let (puzzle, stage, history) =
            (self.puzzle.clone(), self.stage.clone(), self.history.then(label));
        let share = (self.share.as_ref()).map(|share| {
            Arc::new(share.another(BYTES_PER_POSITION + world.bytes_beside(&self.world)))
        });
        Self {
            puzzle,
            stage,
            world: Arc::new(world),
            status: Status::after(ending),
            cost,
            history,
            share,
        }
    }

    fn offer(&self, machine: &mut Machine, choice: &Choice) -> Result<Move, Abort> {
        let rules = self.puzzle.rules();
        let declared = &rules.moves[choice.index];
        let arguments =
            choice.shown_arguments(declared).map(|(ty, value)| self.argument(ty, value));
        let (name, label) = (declared.name.clone(), machine.label(choice)?);
        Ok(Move {
            name,
            label,
            arguments: arguments.collect(),
            choice: choice.clone(),
            offered_in: self.world.clone(),
        })
    }

    fn argument(&self, ty: &Type, value: &Value) -> Argument {
        let scalar @ Scalar(first, second) = match value {
            Value::One(scalar) => *scalar,
            Value::Many(list) => {
                return Argument::List(
                    list.values()
                        .take(MAX_LIST)
                        .map(|member| self.argument(ty.member(), &member))
                        .collect(),
                );
            }
        };
        match ty {
            Type::Number | Type::List(_) => Argument::Number(first),
            Type::Bool => Argument::Bool(first != 0),
            Type::Char => Argument::Char(interpret::character(first)),
            Type::Enum(id) => {
                Argument::Name(self.puzzle.rules().enums[id.0].values[first as usize].clone())
            }
            Type::Vector => Argument::Vector(first, second),
            Type::Cell if self.stage.geometry.contains(scalar) => {
                let (row, col) = self.stage.geometry.pictured(scalar);
                Argument::Cell(row as i64, col as i64)
            }
            Type::Cell => Argument::Cell(first, second),
            Type::Piece(_) => Argument::Piece(self.world.pieces[first as usize].id),
        }
    }

    pub(crate) fn game(&self) -> Game<'_> {
        Game { rules: self.puzzle.rules(), prepared: self.puzzle.prepared(), stage: &self.stage }
    }

    pub(crate) fn world(&self) -> &World {
        &self.world
    }

    /// A watch over one piece of work, if there are limits. It fails if they have been reached.
    fn watch(&self) -> Result<Option<Watch<'_>>, Error> {
        self.check_limits()?;
        Ok(self.share.as_deref().map(Share::watch))
    }

    /// Notes work that was cut short, since the limits hold for the whole line of play.
    fn note(&self, abort: &Abort) {
        if let (Some(share), &Abort::Stop(reason)) = (&self.share, abort) {
            share.stop(reason);
        }
    }

    fn machine<'a>(&'a self, watch: Option<&'a Watch<'a>>) -> Machine<'a> {
        Machine::new(self.game(), &self.world, watch)
    }
}

impl Status {
    pub(crate) fn after(ending: Ending) -> Self {
        match ending {
            Ending::Lost => Self::Lost,
            Ending::Legal { wins: true, .. } => Self::Won,
            _ => Self::Playing,
        }
    }
}

impl Move {
    pub(crate) fn choice(&self) -> &Choice {
        &self.choice
    }

    /// The name that the spec declares it under.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How it shows in a path.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// One value for each of its selections.
    pub fn arguments(&self) -> &[Argument] {
        &self.arguments
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        self.world.same_state(&other.world, self.puzzle.prepared())
    }
}

impl Eq for Position {}

impl Hash for Position {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.world.hash_state(self.puzzle.prepared(), hasher);
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Position")
            .field("path", &self.path())
            .field("status", &self.status)
            .finish_non_exhaustive()
    }
}
