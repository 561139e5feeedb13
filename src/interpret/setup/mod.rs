//! Makes a level ready to play: its params, its pieces, its vars, and then its `start`.

mod board;
mod cases;
mod pieces;

pub use cases::{case_number, output_line};

use smallvec::SmallVec;

use super::fault::{FaultKind, MAX_ENTRIES};
use super::list::List;
use super::stage::{KindSetup, VarSetup};
use super::{Abort, Domain, Ending, Game, Machine, PieceState, Prepared, Stage, World};
use crate::geometry::Geometry;
use crate::ir::{Expr, KindId, Rules, Type};
use crate::level::Level;
use crate::search::{Claim, Watch};
use board::drawn_bytes;

type Fields = SmallVec<[u64; 2]>;

/// The fields that a glyph gives its pieces, each with its kind and how many of that kind come before it.
type Drawn = SmallVec<[(KindId, usize, Fields); 1]>;

/// A level's fixed part and its first position. A batch of one puzzle's levels uses it again and again.
#[derive(Default)]
pub struct Opening {
    pub stage: Stage,
    pub world: World,
    /// The fields of the pieces with no glyph, and then of each glyph's, as far as they have been met.
    drawn_fields: Vec<Drawn>,
    /// Whether those, and the stage's lists and defaults for fields, hold for every level.
    knows_fields: bool,
}

/// Makes `opening` that of a level, and tells how the game stands there.
pub fn set_up(
    rules: &Rules,
    prepared: &Prepared,
    level: &Level,
    watch: Option<&Watch>,
    opening: &mut Opening,
) -> Result<Ending, Abort> {
    let (board, Opening { stage, world, drawn_fields, knows_fields }) = (&level.0.board, opening);
    if !*knows_fields {
        stage.kinds.clear();
        drawn_fields.clear();
    }
    let mut setup =
        Setup::new(rules, prepared, board.geometry(rules.lattice), (stage, world), watch);
    setup.claim(drawn_bytes(prepared, board))?;
    setup.lay_out(level)?;
    setup.place_singles()?;
    setup.kinds()?;
    setup.fields(drawn_fields)?;
    *knows_fields = prepared.lists_are_fixed;
    setup.vars()?;
    if let Some(limit) = &rules.limit {
        let limit = setup.machine().number(limit)?;
        setup.stage.limit = Some(limit);
    }
    setup.world.tidy(prepared);
    setup.start()
}

struct Setup<'a> {
    rules: &'a Rules,
    prepared: &'a Prepared,
    /// The memory of the stage and the world so far, if it is watched.
    claim: Option<Claim<'a>>,
    bytes: u64,
    stage: &'a mut Stage,
    world: &'a mut World,
}

impl<'a> Setup<'a> {
    /// It empties the stage and the world, but for the stage's kinds.
    fn new(
        rules: &'a Rules,
        prepared: &'a Prepared,
        geometry: Geometry,
        (stage, world): (&'a mut Stage, &'a mut World),
        watch: Option<&'a Watch<'a>>,
    ) -> Self {
        let kinds = rules.kinds.iter().map(|kind| KindSetup {
            ghost: kind.ghost,
            most: 1,
            ..KindSetup::default()
        });
        stage.kinds.extend(kinds.skip(stage.kinds.len()));
        (stage.geometry, stage.limit) = (geometry, None);
        stage.params.clear();
        stage.data.clear();
        stage.shapes.clear();
        stage.vars.clear();
        world.vars.clear();
        world.pieces.clear();
        world.pieces.extend(prepared.singles.iter().map(|&kind| PieceState {
            kind,
            at: None,
            shape: 0,
            value: rules.kinds[kind.0].values[0],
            fields: Default::default(),
            glyph: None,
            id: prepared.single(kind),
        }));
        Self { rules, prepared, claim: watch.map(Claim::empty), bytes: 0, stage, world }
    }

    /// Comes before adding something that may be large to the stage or the world.
    fn claim(&mut self, more: u64) -> Result<(), Abort> {
        self.bytes += more;
        self.claim.as_mut().map_or(Ok(()), |claim| claim.resize(self.bytes).map_err(Abort::Stop))
    }

    fn machine(&self) -> Machine<'_> {
        Machine::new(
            Game { rules: self.rules, prepared: self.prepared, stage: self.stage },
            self.world,
            self.claim.as_ref().map(Claim::watch),
        )
    }

    fn domain(&mut self, list: &Expr) -> Result<Domain, Abort> {
        let values = self.machine().list(list)?;
        if !matches!(values, List::Range(..) | List::Board(_)) {
            self.claim(values.len() as u64 * Domain::BYTES_PER_VALUE)?;
        }
        Ok(Domain::of(&values, matches!(list.ty.member(), Type::Vector | Type::Cell)))
    }

    fn vars(&mut self) -> Result<(), Abort> {
        for var in &self.rules.vars {
            let indexes: Vec<_> =
                var.indexes.iter().map(|list| self.domain(list)).collect::<Result<_, _>>()?;
            let entries =
                indexes.iter().fold(1, |entries: u128, index| entries.saturating_mul(index.len()));
            let first_entry = self.world.vars.len();
            if entries > u128::from(MAX_ENTRIES) - first_entry as u128 {
                return Err(FaultKind::TableTooLarge { name: var.name.clone() }.at(var.span));
            }
            let domain = self.domain(&var.list)?;
            let first =
                self.machine().stored(&var.first, &domain, &var.name, &var.list, var.first.span)?;
            self.claim(entries as u64 * size_of::<u64>() as u64)?;
            self.world.vars.resize(first_entry + entries as usize, first);
            self.stage.vars.push(VarSetup {
                first_entry,
                entries: entries as usize,
                data: None,
                indexes,
                domain,
            });
        }
        Ok(())
    }

    /// Moves the tables that no turn writes out of the state, and gives a placeless kind with no
    /// `up to` room for the pieces that it has.
    fn fix_what_start_made(&mut self) {
        let mut moved = 0;
        for (var, &is_data) in self.stage.vars.iter_mut().zip(&self.prepared.is_data) {
            var.first_entry -= moved;
            if is_data {
                let entries = std::mem::take(&mut var.entries);
                var.data = Some(
                    self.world.vars.drain(var.first_entry..var.first_entry + entries).collect(),
                );
                moved += entries;
            }
        }
        for (index, kind) in self.rules.kinds.iter().enumerate() {
            if kind.placeless && kind.up_to.is_none() {
                self.stage.kinds[index].most =
                    self.world.pieces.iter().filter(|piece| piece.kind.0 == index).count();
            }
        }
    }

    fn start(&mut self) -> Result<Ending, Abort> {
        let mut is_lost = false;
        if !self.rules.start.is_empty() {
            let mut machine = self.machine();
            let result = machine.block(&self.rules.start);
            let mut world = machine.now.world().clone();
            drop(machine);
            // Pieces that have no place are numbered in the order in which they were added.
            for (index, piece) in world.pieces.iter_mut().enumerate() {
                if self.rules.kinds[piece.kind.0].placeless {
                    piece.id = index;
                }
            }
            world.tidy(self.prepared);
            *self.world = world;
            match result {
                Err(Abort::Fail(span)) => return Err(FaultKind::FailedInStart.at(span)),
                Err(Abort::Lose) => is_lost = true,
                other => other?,
            }
        }
        self.fix_what_start_made();
        if is_lost {
            return Ok(Ending::Lost);
        }
        match self.machine().judge(false) {
            Err(Abort::Lose) => Ok(Ending::Lost),
            wins => Ok(Ending::Legal { cost: 0, wins: wins? }),
        }
    }
}
