//! Works out what the looks say of one position.

use std::borrow::Cow;

use super::fault::Fault;
use super::{Abort, Game, Machine, Value, World};
use crate::ir::color::Rgb;
use crate::ir::look::{Look, Shape};
use crate::ir::{Scalar, Type};

/// The work that all the looks may take for one position, and what each cell and piece adds to that.
pub const MAX_WORK: u64 = 1_000_000;
pub const WORK_PER_THING: u64 = 200;
/// The work that it counts as to draw one thing, or one stop of a line.
const DRAWING: usize = 10;
/// The characters of a text that are drawn.
const MAX_TEXT: usize = 6;

/// What one look says of one thing.
pub struct Said<'a> {
    pub look: &'a Look,
    pub thing: Thing,
    pub color: Option<Rgb>,
    pub text: Option<String>,
    /// From 0 to 100.
    pub size: Option<u8>,
    pub toward: Option<Scalar>,
}

pub enum Thing {
    /// It is on the board.
    Cell(Scalar),
    /// Its id.
    Piece(usize),
    /// Its stops may be off the board.
    Line(Vec<Scalar>),
}

#[derive(Default)]
pub struct Trouble {
    /// The first fault. The thing at hand is left as it was.
    pub fault: Option<Fault>,
    /// The look in which the work ran out. It and those after it are left out from there on.
    pub exhausted: Option<usize>,
}

/// Tells `hear` what each of the looks says, in order.
pub fn apply<'a>(
    game: Game,
    world: &World,
    looks: &'a [Look],
    hear: &mut dyn FnMut(Said<'a>),
) -> Trouble {
    let world = in_order_of_adding(game, world);
    let mut machine = Machine::new(game, &world, None);
    let things = (game.stage.geometry.len() + world.pieces.len()) as u64;
    machine.work.allowance = Some(MAX_WORK + WORK_PER_THING * things);
    let mut trouble = Trouble::default();
    for (index, look) in looks.iter().enumerate() {
        let mut pass_over = |abort| match abort {
            Abort::Fault(fault) => {
                trouble.fault.get_or_insert(fault);
                Ok(())
            }
            other => Err(other),
        };
        let outcome = machine.list(&look.things.list).and_then(|things| {
            things.values().try_for_each(|thing| {
                machine.spend(DRAWING)?;
                machine
                    .say(look, thing)
                    .map(|said| said.map_or((), &mut *hear))
                    .or_else(&mut pass_over)
            })
        });
        if outcome.or_else(pass_over).is_err() {
            return Trouble { exhausted: Some(index), ..trouble };
        }
    }
    trouble
}

/// Pieces with no place are listed by their fields, and so would trade places in a picture. Lists
/// go by the place first, which for them nothing else reads.
fn in_order_of_adding<'w>(game: Game, world: &'w World) -> Cow<'w, World> {
    let mut ordered = Cow::Borrowed(world);
    for (index, piece) in world.pieces.iter().enumerate() {
        if game.rules.kinds[piece.kind.0].placeless {
            ordered.to_mut().pieces[index].at = piece.at.map(|_| Scalar(piece.id as i64, 0));
        }
    }
    ordered
}

impl Machine<'_> {
    fn say<'a>(&mut self, look: &'a Look, member: Value) -> Result<Option<Said<'a>>, Abort> {
        if !self.admits(&look.things, member.clone())? {
            return Ok(None);
        }
        self.bind(look.things.local, member.clone());
        let Some((thing, place)) = self.thing(member, look.things.list.ty.member())? else {
            return Ok(None);
        };
        let by = look.by.as_ref().map(|by| self.number(by)).transpose()?;
        // The colours of a sprite are those of its pixels, not of the values.
        let place = if matches!(look.shape, Some(Shape::Sprite(_))) { 0 } else { place as i64 };
        let color = match look.colors.len() as i64 {
            0 => by.map(Rgb::nth),
            count => Some(look.colors[by.unwrap_or(place).rem_euclid(count) as usize]),
        };
        let text = look.text.as_ref().map(|text| self.written(text)).transpose()?;
        let size = look.size.as_ref().map(|size| self.number(size)).transpose()?;
        Ok(Some(Said {
            look,
            thing,
            color,
            text: text.map(|text| text.chars().take(MAX_TEXT).collect()),
            size: size.map(|size| size.clamp(0, 100) as u8),
            toward: look.toward.as_ref().map(|vector| self.scalar(vector)).transpose()?,
        }))
    }

    /// What a value draws, if anything, with the place of its `.value` among those of its kind.
    fn thing(&mut self, member: Value, ty: &Type) -> Result<Option<(Thing, usize)>, Abort> {
        let (game, world) = (self.game, self.before);
        let piece = |index: Scalar| &world.pieces[index.0 as usize];
        Ok(match (member, ty) {
            (Value::Many(stops), _) => {
                self.spend(DRAWING * stops.len() as usize)?;
                let cell = |stop: Value| match ty.member() {
                    Type::Piece(_) => piece(stop.scalar()).at,
                    _ => Some(stop.scalar()),
                };
                Some((Thing::Line(stops.values().filter_map(cell).collect()), 0))
            }
            (Value::One(index), Type::Piece(_)) => {
                let piece = piece(index);
                let values = &game.rules.kinds[piece.kind.0].values;
                let place = values.iter().position(|&value| value == piece.value).unwrap_or(0);
                piece.at.map(|_| (Thing::Piece(piece.id), place))
            }
            (Value::One(cell), _) => (game.stage.geometry.index(cell))
                .map(|index| (Thing::Cell(cell), world.tiles[index].value as usize)),
        })
    }
}
