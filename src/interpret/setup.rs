//! Makes a level ready to play: its params, its pieces, its vars, and then its `start`.

use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

use super::fault::{FaultKind, MAX_ENTRIES, MAX_LIST, MAX_PIECES};
use super::list::List;
use super::stage::{KindSetup, VarSetup, shape_of, turned};
use super::{
    Abort, Domain, Ending, Game, Ground, LARGE_BOARD, Machine, OutputFacts, PieceState, Prepared,
    Shape, Stage, Value, World,
};
use crate::diagnostic::{Diagnostic, Source};
use crate::geometry::Geometry;
use crate::ir::{
    Datum, DrawnPiece, Expr, Field, KindId, Lattice, Param, ParamId, Rules, Scalar, Text, Type,
};
use crate::level::{Board, Known, Level};
use crate::search::{Claim, Watch};

type Fields = SmallVec<[u64; 2]>;
/// The params that a level sets: numbers, and others.
type Given<'a> = (&'a [(ParamId, i64)], &'a [(ParamId, Datum)]);

/// A piece's glyph, its kind, and how many of that kind the glyph draws before it.
type Drawn = (Option<usize>, KindId, usize);

/// A level's fixed part and its first position. A batch of one puzzle's levels uses it again and again.
#[derive(Default)]
pub struct Opening {
    pub stage: Stage,
    pub world: World,
    /// The fields of drawn pieces, sorted.
    drawn_fields: Vec<(Drawn, Fields)>,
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
    let (board, Opening { stage, world, drawn_fields, knows_fields }) = (&level.board, opening);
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

/// About the memory that the tiles and the pieces of a board will take.
fn drawn_bytes(prepared: &Prepared, board: &Board) -> u64 {
    let cells = board.glyphs.len();
    let pieces = match cells >= LARGE_BOARD && board.glyphs[0] != Board::BLANK {
        true => board.cells_from_glyph(prepared.first_glyph_with_pieces).count(),
        false => 0,
    };
    (cells * size_of::<Ground>() + pieces * size_of::<PieceState>()) as u64
}

/// Works out a grid's side or a list's length, from what a case has given so far.
pub fn case_number(
    rules: &Rules,
    source: &Arc<Source>,
    size: &Expr,
    known: &Known,
) -> Result<i64, Diagnostic> {
    let &Known { params, data, sides: [layers, rows, cols] } = known;
    let prepared = Prepared::without_board(rules);
    let Opening { stage, world, .. } = &mut Opening::default();
    let mut setup = Setup::new(
        rules,
        &prepared,
        Geometry { rows, cols, layers: layers as u32, ..Geometry::default() },
        (stage, world),
        None,
    );
    let number = setup
        .params_without_board((params, data), std::slice::from_ref(size))
        .and_then(|()| setup.machine().number(size));
    number.map_err(|abort| abort.presume_fault().diagnostic(source))
}

/// Adds a judge's line for a level to `out`.
pub fn output_line(
    rules: &Rules,
    prepared: &Prepared,
    level: &Level,
    text: &Text,
    facts: &OutputFacts,
    out: &mut String,
) -> Result<(), Abort> {
    let geometry = level.board.geometry(rules.lattice);
    if rules.params.is_empty() && rules.sides.is_none() {
        let stage = &Stage { geometry, ..Stage::default() };
        static NOTHING: LazyLock<World> = LazyLock::new(World::default);
        return Machine::new(Game { rules, prepared, stage }, &NOTHING, None)
            .output_line(text, facts, out);
    }
    let Opening { stage, world, .. } = &mut Opening::default();
    let mut setup = Setup::new(rules, prepared, geometry, (stage, world), None);
    setup.lay_out(level)?;
    setup.machine().output_line(text, facts, out)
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

    /// Gives the level its board and its params.
    fn lay_out(&mut self, level: &Level) -> Result<(), Abort> {
        let given = (&level.params[..], &level.data[..]);
        self.draw(&level.board);
        if let Some(sides) = self.rules.sides.as_ref().filter(|_| level.board.glyphs.is_empty()) {
            self.params_without_board(given, sides)?;
            let mut size = [0; 3];
            for (number, side) in size.iter_mut().zip(sides) {
                *number = self.machine().number(side)?;
            }
            let geometry = Geometry::sized(self.rules.lattice, size);
            self.stage.geometry = geometry
                .ok_or_else(|| FaultKind::BadSides(size).at(sides[0].span.to(sides[2].span)))?;
            self.claim((self.stage.geometry.len() * size_of::<Ground>()) as u64)?;
            self.world.tiles = vec![Ground::default(); self.stage.geometry.len()].into();
        }
        self.params(given, level.goal.as_deref().or(self.prepared.goal.as_deref()), |_| true)
    }

    fn draw(&mut self, board: &Board) {
        self.stage.walls.clone_from(&board.walls);
        let (grounds, tiles) =
            (self.prepared.grounds.as_slice(), Arc::make_mut(&mut self.world.tiles));
        tiles.clear();
        // Only a blank board has cells with no glyph.
        if board.glyphs.first() == Some(&Board::BLANK) {
            return tiles.resize(self.stage.geometry.len(), Default::default());
        }
        let geometry = self.stage.geometry;
        match <&[_; 256]>::try_from(grounds) {
            _ if geometry.lattice == Lattice::Hex => tiles.extend(
                geometry.cells().map(|cell| grounds[usize::from(board.glyph(&geometry, cell))]),
            ),
            Ok(few) => {
                tiles.extend(board.glyphs.iter().map(|&glyph| few[usize::from(glyph as u8)]))
            }
            Err(_) => tiles.extend(board.glyphs.iter().map(|&glyph| grounds[usize::from(glyph)])),
        }
        let mut shapes = Vec::new();
        let mut in_shape = Default::default();
        for (index, glyph) in board.cells_from_glyph(self.prepared.first_glyph_with_pieces) {
            let drawn = &self.rules.glyphs[usize::from(glyph)].pieces;
            let cell = board.cell(&geometry, index);
            let is_shaped = |piece: &DrawnPiece| self.rules.kinds[piece.kind.0].shaped;
            let shape = drawn
                .iter()
                .any(is_shaped)
                .then(|| board.take_shape(&geometry, cell, &mut in_shape).map(shape_of))
                .flatten();
            for piece in drawn.iter().filter(|piece| !is_shaped(piece) || shape.is_some()) {
                let single = self.rules.kinds[piece.kind.0].single;
                let id =
                    if single { self.prepared.single(piece.kind) } else { self.world.pieces.len() };
                let (at, glyph) = (Some(cell), Some(glyph.into()));
                let new = PieceState {
                    kind: piece.kind,
                    at,
                    shape: 0,
                    value: piece.value,
                    fields: Default::default(),
                    glyph,
                    id,
                };
                if single {
                    self.world.pieces[id] = new
                } else {
                    self.world.pieces.push(new)
                }
                shapes.extend(
                    shape
                        .clone()
                        .filter(|shape| is_shaped(piece) && shape.len() > 1)
                        .map(|shape| (shape, id)),
                );
            }
        }
        let turns = if self.prepared.turns_shapes { geometry.lattice.sides() as usize } else { 1 };
        let all = shapes.iter().flat_map(|(shape, _): &(Shape, _)| {
            std::iter::successors(Some(shape.clone()), |shape| Some(turned(&geometry, shape)))
                .take(turns)
        });
        self.stage.shapes.extend(all);
        self.stage.shapes.sort_unstable();
        self.stage.shapes.dedup();
        for (shape, piece) in shapes {
            self.world.pieces[piece].shape =
                1 + self.stage.shapes.partition_point(|other| *other < shape);
        }
    }

    /// Works out the params that are `wanted`.
    fn params(
        &mut self,
        (numbers, data): Given,
        goal: Option<&Board>,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<(), Abort> {
        self.stage.params.clear();
        self.stage.data.clear();
        for (index, Param { default, .. }) in self.rules.params.iter().enumerate() {
            let number = numbers.iter().rfind(|(param, _)| param.0 == index);
            let value = match (number, data.iter().rfind(|(param, _)| param.0 == index)) {
                _ if !wanted(index) => Value::One(Scalar::default()),
                _ if self.rules.goal.is_some_and(|goal| goal.param.0 == index) => {
                    let (geometry, drawn) =
                        (self.stage.geometry, goal.filter(|goal| goal.fits(&self.stage.geometry)));
                    let goal = drawn.ok_or_else(|| FaultKind::GoalSize.at(default.span))?;
                    let code = |cell| match goal.glyph(&geometry, cell) {
                        Board::ANY => -1,
                        glyph => i64::from(glyph),
                    };
                    Value::Many(geometry.cells().map(|cell| Scalar::from(code(cell))).collect())
                }
                (Some(&(_, number)), _) => Value::One(number.into()),
                (_, Some((_, datum))) => datum.into(),
                (None, None) => self.machine().value(default)?,
            };
            if default.ty == Type::Number {
                self.stage.params.push(value.scalar().0);
                continue;
            }
            if let Value::Many(list) = &value {
                // Machine code needs it spelt out.
                let weight = list.weight();
                if weight > MAX_LIST {
                    return Err(FaultKind::ListTooLong.at(default.span));
                }
                self.claim((weight * size_of::<Scalar>()) as u64)?;
            }
            self.stage.params.push(0);
            self.stage.data.resize(index, Value::One(Scalar::default()));
            self.stage.data.push(value);
        }
        Ok(())
    }

    /// Works out only the params that some sizes need: there is no board yet.
    fn params_without_board(&mut self, given: Given, sizes: &[Expr]) -> Result<(), Abort> {
        let mut needed = vec![false; self.rules.params.len()];
        sizes.iter().for_each(|size| size.mark_params(&mut needed));
        for (index, param) in self.rules.params.iter().enumerate().rev() {
            let is_given = given.0.iter().any(|(set, _)| set.0 == index)
                || given.1.iter().any(|(set, _)| set.0 == index);
            if needed[index] && !is_given {
                param.default.mark_params(&mut needed);
            }
        }
        self.params(given, None, |index| needed[index])
    }

    /// One `at` may speak of a piece that another places, whichever is declared first.
    fn place_singles(&mut self) -> Result<(), Abort> {
        let undrawn = |&index: &usize| self.world.pieces[index].at.is_none();
        let mut waiting: Vec<_> = (0..self.prepared.singles.len()).filter(undrawn).collect();
        while let Some(&first) = waiting.first() {
            let count = waiting.len();
            for index in std::mem::take(&mut waiting) {
                match self.place_single(index) {
                    Ok(()) => {}
                    Err(stop @ Abort::Stop(_)) => return Err(stop),
                    Err(_) => waiting.push(index),
                }
            }
            if waiting.len() == count {
                return self.place_single(first);
            }
        }
        Ok(())
    }

    fn place_single(&mut self, index: usize) -> Result<(), Abort> {
        let kind = &self.rules.kinds[self.prepared.singles[index].0];
        let at = kind.at.as_ref().expect("a level draws every piece that has no `at`");
        let mut machine = self.machine();
        let cell = machine.scalar(at)?;
        let shown = machine.describe(cell, &Type::Cell);
        machine.put(index, cell, at.span).map_err(|abort| match abort {
            Abort::Stop(_) => abort,
            _ => FaultKind::BlockedAt { kind: kind.name.clone(), cell: shown }.at(at.span),
        })?;
        drop(machine);
        self.world.pieces[index].at = Some(cell);
        Ok(())
    }

    fn domain(&mut self, list: &Expr) -> Result<Domain, Abort> {
        let values = self.machine().list(list)?;
        if !matches!(values, List::Range(..) | List::Board(_)) {
            self.claim(values.len() as u64 * Domain::BYTES_PER_VALUE)?;
        }
        Ok(Domain::of(&values, matches!(list.ty.member(), Type::Vector | Type::Cell)))
    }

    fn kinds(&mut self) -> Result<(), Abort> {
        for (index, kind) in self.rules.kinds.iter().enumerate() {
            self.stage.kinds[index].most = self.most(KindId(index))?;
            if self.stage.kinds[index].defaults.len() == kind.fields.len() {
                continue;
            }
            self.stage.kinds[index].fields = kind
                .fields
                .iter()
                .map(|field| self.domain(&field.list))
                .collect::<Result<_, _>>()?;
            let default = |(place, field): (usize, &Field)| match field
                .first
                .as_ref()
                .map(|first| self.first_value(KindId(index), place, first, kind.values[0]))
            {
                Some(Err(Abort::Fault(fault))) => Ok(Some(Err(fault))),
                other => other.transpose().map(|place| place.map(Ok)),
            };
            self.stage.kinds[index].defaults =
                kind.fields.iter().enumerate().map(default).collect::<Result<_, _>>()?;
        }
        Ok(())
    }

    fn most(&self, id: KindId) -> Result<usize, Abort> {
        let kind = &self.rules.kinds[id.0];
        let drawn = if kind.single {
            1
        } else {
            self.world.pieces.iter().filter(|piece| piece.kind == id).count()
        };
        let Some(up_to) = &kind.up_to else {
            return Ok(if kind.placeless { MAX_PIECES } else { drawn });
        };
        match self.machine().number(up_to)? {
            most if most < drawn as i64 => {
                Err(FaultKind::BadUpTo { kind: kind.name.clone(), most, drawn }.at(up_to.span))
            }
            // No more of them than the board has cells can block each other.
            most if !kind.ghost => Ok(most.min(self.world.tiles.len() as i64) as usize),
            most if most > MAX_PIECES as i64 => {
                Err(FaultKind::TooManyPieces { kind: kind.name.clone() }.at(up_to.span))
            }
            most => Ok(most as usize),
        }
    }

    fn first_value(
        &self,
        kind: KindId,
        field: usize,
        first: &Expr,
        value: i64,
    ) -> Result<u64, Abort> {
        let mut machine = self.machine();
        machine.bind(Field::VALUE, Value::One(value.into()));
        machine.stored_field(first, kind, field, first.span)
    }

    /// Gives every piece its fields. Those of one glyph are worked out once.
    fn fields(&mut self, known: &mut Vec<(Drawn, Fields)>) -> Result<(), Abort> {
        if self.rules.kinds.iter().all(|kind| kind.fields.is_empty()) {
            return Ok(());
        }
        // An expression must not see some pieces with their fields and others without.
        let mut all = SmallVec::<[_; 8]>::new();
        let has_fields =
            |(_, piece): &(usize, &PieceState)| !self.rules.kinds[piece.kind.0].fields.is_empty();
        for (index, piece) in self.world.pieces.iter().enumerate().filter(has_fields) {
            // One glyph may draw several pieces of a kind. They were added one after another.
            let earlier =
                self.world.pieces[..index].iter().rev().take_while(|other| other.at == piece.at);
            let twins = earlier.filter(|other| other.kind == piece.kind).count();
            let source = (piece.glyph, piece.kind, twins);
            let place =
                known.binary_search_by_key(&source, |(source, _)| *source).or_else(|place| {
                    known.insert(place, (source, self.fields_of(piece, twins)?));
                    Ok(place)
                })?;
            all.push((index, Fields::from_slice(&known[place].1)));
        }
        all.into_iter().for_each(|(index, fields)| self.world.pieces[index].fields = fields);
        Ok(())
    }

    /// The fields of a piece, before which its glyph draws `twins` others of its kind.
    fn fields_of(&self, piece: &PieceState, twins: usize) -> Result<Fields, Abort> {
        let drawn = piece.glyph.and_then(|glyph| {
            self.rules.glyphs[glyph]
                .pieces
                .iter()
                .filter(|drawn| drawn.kind == piece.kind)
                .nth(twins)
        });
        let fields = self.rules.kinds[piece.kind.0].fields.iter().enumerate();
        fields
            .map(|(index, field)| {
                let first =
                    drawn.and_then(|drawn| drawn.fields[index].as_ref()).or(field.first.as_ref());
                self.first_value(
                    piece.kind,
                    index,
                    first.expect("a field with no default is always given"),
                    piece.value,
                )
            })
            .collect()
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
