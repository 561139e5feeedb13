//! Makes a level ready to play: its params, its pieces, its vars, and then its `start`.

use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

use super::fault::{FaultKind, MAX_ENTRIES, MAX_PIECES};
use super::list::List;
use super::stage::{KindSetup, VarSetup};
use super::{
    Abort, Domain, Ending, Game, Ground, LARGE_BOARD, Machine, OutputFacts, PieceState, Prepared,
    Shape, Stage, Value, World,
};
use crate::diagnostic::{Diagnostic, Source};
use crate::geometry::Geometry;
use crate::ir::{DrawnPiece, Expr, Field, KindId, ParamId, Rules, Scalar, Text, Type};
use crate::level::{Board, Level};
use crate::search::{Claim, Watch};

type Fields = SmallVec<[u64; 2]>;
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
    let mut setup = Setup::new(rules, prepared, board.geometry(), (stage, world), watch);
    setup.claim(drawn_bytes(prepared, board))?;
    setup.draw(board);
    setup.params(&level.params)?;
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

/// Works out a size in `grid(R, C)`, from what a case has given so far.
pub fn grid_size(
    rules: &Rules,
    source: &Arc<Source>,
    size: &Expr,
    params: &[(ParamId, i64)],
    rows: usize,
    cols: usize,
) -> Result<i64, Diagnostic> {
    let prepared = Prepared::without_board(rules);
    let Opening { stage, world, .. } = &mut Opening::default();
    let mut setup = Setup::new(rules, &prepared, Geometry { rows, cols }, (stage, world), None);
    let number =
        setup.params_without_board(params, size).and_then(|()| setup.machine().number(size));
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
    let geometry = level.board.geometry();
    if rules.params.is_empty() {
        let stage = &Stage { geometry, ..Stage::default() };
        static NOTHING: LazyLock<World> = LazyLock::new(World::default);
        return Machine::new(Game { rules, prepared, stage }, &NOTHING, None)
            .output_line(text, facts, out);
    }
    let Opening { stage, world, .. } = &mut Opening::default();
    let mut setup = Setup::new(rules, prepared, geometry, (stage, world), None);
    setup.draw(&level.board);
    setup.params(&level.params)?;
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

    fn draw(&mut self, board: &Board) {
        self.stage.walls.clone_from(&board.walls);
        let (grounds, tiles) =
            (self.prepared.grounds.as_slice(), Arc::make_mut(&mut self.world.tiles));
        tiles.clear();
        // Only a blank board has cells with no glyph.
        if board.glyphs.first() == Some(&Board::BLANK) {
            return tiles.resize(board.glyphs.len(), Default::default());
        }
        match <&[_; 256]>::try_from(grounds) {
            Ok(few) => {
                tiles.extend(board.glyphs.iter().map(|&glyph| few[usize::from(glyph as u8)]))
            }
            Err(_) => tiles.extend(board.glyphs.iter().map(|&glyph| grounds[usize::from(glyph)])),
        }
        let mut shapes = Vec::new();
        let mut in_shape = Vec::new();
        for (index, glyph) in board.cells_from_glyph(self.prepared.first_glyph_with_pieces) {
            let drawn = &self.rules.glyphs[usize::from(glyph)].pieces;
            let is_shaped = |piece: &DrawnPiece| self.rules.kinds[piece.kind.0].shaped;
            let shape = drawn
                .iter()
                .any(is_shaped)
                .then(|| self.take_shape(board, index, &mut in_shape))
                .flatten();
            for piece in drawn.iter().filter(|piece| !is_shaped(piece) || shape.is_some()) {
                let single = self.rules.kinds[piece.kind.0].single;
                let id =
                    if single { self.prepared.single(piece.kind) } else { self.world.pieces.len() };
                let (at, glyph) = (Some(self.stage.geometry.cell(index)), Some(glyph.into()));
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
        shapes.sort_unstable();
        for (shape, piece) in shapes {
            if self.stage.shapes.last() != Some(&shape) {
                self.stage.shapes.push(shape);
            }
            self.world.pieces[piece].shape = self.stage.shapes.len();
        }
    }

    /// The touching cells with one glyph that begin at `first`, unless an earlier shape took them.
    fn take_shape(&self, board: &Board, first: usize, taken: &mut Vec<bool>) -> Option<Shape> {
        taken.resize(board.glyphs.len(), false);
        if std::mem::replace(&mut taken[first], true) {
            return None;
        }
        let geometry = &self.stage.geometry;
        let (origin, mut cells, mut next) = (geometry.cell(first), vec![geometry.cell(first)], 0);
        while let Some(&cell) = cells.get(next) {
            for to in geometry.steps_to_neighbors().iter().filter_map(|&by| geometry.step(cell, by))
            {
                let is_new = |index: usize| {
                    board.glyphs[index] == board.glyphs[first]
                        && !std::mem::replace(&mut taken[index], true)
                };
                cells.extend(geometry.index(to).is_some_and(is_new).then_some(to));
            }
            next += 1;
        }
        let mut shape: Shape =
            cells.iter().map(|cell| Scalar(cell.0 - origin.0, cell.1 - origin.1)).collect();
        shape.sort_unstable();
        Some(shape)
    }

    fn params(&mut self, given: &[(ParamId, i64)]) -> Result<(), Abort> {
        for index in 0..self.rules.params.len() {
            let value = match given.iter().rfind(|(param, _)| param.0 == index) {
                Some(&(_, value)) => value,
                None => self.machine().number(&self.rules.params[index].default)?,
            };
            self.stage.params.push(value);
        }
        Ok(())
    }

    /// Works out only the params that `size` needs: the grid is not yet read.
    fn params_without_board(&mut self, given: &[(ParamId, i64)], size: &Expr) -> Result<(), Abort> {
        let mut needed = vec![false; self.rules.params.len()];
        size.mark_params(&mut needed);
        for (index, param) in self.rules.params.iter().enumerate().rev() {
            if needed[index] && given.iter().all(|(set, _)| set.0 != index) {
                param.default.mark_params(&mut needed);
            }
        }
        let unneeded =
            (0..needed.len()).filter(|&index| !needed[index]).map(|index| (ParamId(index), 0));
        let given: Vec<_> = unneeded.chain(given.iter().copied()).collect();
        self.params(&given)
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
        machine.put(index, cell, at.span).map_err(|abort| match abort {
            Abort::Stop(_) => abort,
            _ => FaultKind::BlockedAt { kind: kind.name.clone(), row: cell.0, col: cell.1 }
                .at(at.span),
        })?;
        drop(machine);
        self.world.pieces[index].at = Some(cell);
        Ok(())
    }

    fn domain(&mut self, list: &Expr) -> Result<Domain, Abort> {
        let values = self.machine().list(list)?;
        if !matches!(values, List::Range(..)) {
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
        let Some(up_to) = &kind.up_to else { return Ok(drawn) };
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
                indexes,
                domain,
            });
        }
        Ok(())
    }

    fn start(&mut self) -> Result<Ending, Abort> {
        if !self.rules.start.is_empty() {
            let mut machine = self.machine();
            let result = machine.block(&self.rules.start);
            let world = machine.tidy_world();
            drop(machine);
            *self.world = world;
            match result {
                Err(Abort::Fail(span)) => return Err(FaultKind::FailedInStart.at(span)),
                Err(Abort::Lose) => return Ok(Ending::Lost),
                other => other?,
            }
        }
        match self.machine().judge(false) {
            Err(Abort::Lose) => Ok(Ending::Lost),
            wins => Ok(Ending::Legal { cost: 0, wins: wins? }),
        }
    }
}
