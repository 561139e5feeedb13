//! Splits what changes in a level into *items*, which a pattern may keep or forget.
//!
//! The entries of the vars and then the cells of the board are *sites*. Each var, and the board,
//! is an *array* of them, and a site holds a *code*: the place of its value among the array's.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::forms::{self, Refusal};
use super::pattern::choose;
use super::project::Value;
use crate::analysis::{Analysis, Part};
use crate::interpret::{Domain, Game, Ground, Machine, PieceState, World};
use crate::ir::{KindId, Node, Scalar, VarId};
use crate::layout::Fact;
use crate::optimisations::Optimisations;
use crate::search::Watch;

/// One of the ways in which a token of an item can lie.
pub type Spot = u16;

/// The most sites, pieces, and spots of one item.
const MAX_SPOTS: usize = 60_000;
/// The most memory of a level's lists and of the tables that no turn writes.
const MAX_DATA_BYTES: u64 = 1 << 22;
/// The most items of one sort, for each array.
const MAX_ITEMS: usize = 64;
/// A value that more sites than this hold is no item.
const MAX_HOLDERS: usize = 8;

pub struct Model<'a> {
    pub(super) game: Game<'a>,
    pub(super) start: &'a World,
    pub(super) analysis: Analysis,
    pub(super) items: Vec<Item>,
    /// One for each var, and last the board.
    pub(super) arrays: Vec<Array>,
    /// For each site, its code if no turn changes it.
    pub(super) steady: Vec<Option<u64>>,
    /// The board's values. Those that a changing cell can have come first.
    pub(super) palette: Vec<Ground>,
    /// The pieces of the kinds that no turn changes.
    pub(super) fixed: Vec<PieceState>,
    /// The params that are not numbers.
    pub(super) data: Vec<Value>,
    /// What a turn may change.
    pub(super) written: BTreeSet<Part>,
    /// What each reaction may change, with those that it sets off.
    pub(super) reaction_writes: Vec<BTreeSet<Part>>,
    /// For each kind, the places among its fields of those that change.
    changing_fields: Vec<Vec<usize>>,
    by_subject: HashMap<Subject, usize>,
}

pub struct Array {
    pub sites: Range<usize>,
    /// How many codes a changing site can hold.
    pub codes: u128,
}

/// Some interchangeable *tokens*, each of which lies on one spot.
#[derive(Hash)]
pub struct Item {
    pub subject: Subject,
    pub tokens: usize,
    pub spots: usize,
    /// Where a token lies that a state does not mention.
    pub absent: Spot,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    /// Pieces that are alike for good. A spot is a place, or none, and the fields that change.
    Pieces(Traits),
    /// One site. A spot is a code.
    Site { array: usize, site: usize },
    /// The changing sites that hold one value. A spot is a site, counted within its array.
    Value { array: usize, code: u64 },
}

/// What no turn changes about a piece.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Traits {
    pub kind: KindId,
    pub shape: usize,
    pub value: i64,
    /// With 0 for those that change.
    pub fields: SmallVec<[u64; 2]>,
}

/// A position, as the sorted spots of each item.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Arrangement(pub(super) Vec<SmallVec<[Spot; 16]>>);

impl<'a> Model<'a> {
    pub fn new(game: Game<'a>, start: &'a World) -> Result<Self, Refusal> {
        forms::check(game, start)?;
        if (start.vars.len() + start.tiles.len()).max(start.pieces.len()) > MAX_SPOTS
            || game.stage.bytes() > MAX_DATA_BYTES
        {
            return Err(Refusal::TooLarge);
        }
        let rules = game.rules;
        let analysis = Analysis::of(rules, Optimisations::ALL);
        let turn = analysis.moves.iter().chain([&analysis.each_turn]);
        let written = turn.flat_map(|effects| &effects.writes).copied().collect();
        let reaction_writes = (rules.reactions.iter())
            .map(|reaction| analysis.effects(rules, reaction.nodes()).writes)
            .collect();
        let changing_fields = (rules.kinds.iter().zip(&analysis.kinds))
            .map(|(kind, facts)| {
                let changes =
                    |&field: &usize| facts.changed_fields.contains(&kind.fields[field].id);
                (0..kind.fields.len()).filter(changes).collect()
            })
            .collect();
        let mut model = Self {
            game,
            start,
            analysis,
            items: Vec::new(),
            arrays: Vec::new(),
            steady: Vec::new(),
            palette: Vec::new(),
            fixed: Vec::new(),
            data: game.stage.data.iter().map(Value::of).collect(),
            written,
            reaction_writes,
            changing_fields,
            by_subject: HashMap::default(),
        };
        model.list_sites();
        model.list_pieces();
        (0..model.arrays.len()).for_each(|array| model.list_array(array));
        Ok(model)
    }

    fn list_sites(&mut self) {
        for (var, setup) in self.game.stage.vars.iter().enumerate() {
            let sites = setup.first_entry..setup.first_entry + setup.entries;
            self.arrays.push(Array { sites, codes: setup.domain.len() });
            let is_steady = !self.written.contains(&Part::Var(VarId(var)));
            let entries = &self.start.vars[setup.first_entry..][..setup.entries];
            self.steady.extend(entries.iter().map(|&code| is_steady.then_some(code)));
        }
        let (tiles, changes) = (&self.start.tiles, &self.analysis.tiles);
        let can_change = |ground: &Ground| changes.any() && changes.sources[ground.tile().0];
        let targets =
            self.game.rules.tiles.iter().enumerate().filter(|(tile, _)| changes.targets[*tile]);
        let targets = targets.flat_map(|(tile, kind)| {
            (0..kind.values.len() as u32).map(move |value| Ground { tile: tile as u32, value })
        });
        let sorted = |grounds: &mut dyn Iterator<Item = Ground>| {
            let keys: BTreeSet<_> =
                grounds.map(|it| self.plain(it)).map(|it| (it.tile, it.value)).collect();
            Vec::from_iter(keys.into_iter().map(|(tile, value)| Ground { tile, value }))
        };
        let changing = sorted(&mut tiles.iter().copied().filter(can_change).chain(targets));
        let steady = sorted(&mut tiles.iter().copied().filter(|ground| !can_change(ground)));
        let codes: Vec<_> = (tiles.iter())
            .map(|ground| {
                let place =
                    || Some(changing.len() as u64 + place_in(&steady, self.plain(*ground))?);
                (!can_change(ground)).then(place).flatten()
            })
            .collect();
        let sites = self.steady.len()..self.steady.len() + tiles.len();
        self.arrays.push(Array { sites, codes: changing.len() as u128 });
        self.steady.extend(codes);
        self.palette = [changing, steady].concat();
    }

    fn list_pieces(&mut self) {
        for piece in &self.start.pieces {
            let (part, stage) = (Part::Kind(piece.kind), self.game.stage);
            if !self.written.contains(&part) {
                self.fixed.push(piece.clone());
                continue;
            }
            let domains = self.changing_fields[piece.kind.0].iter();
            let combinations = domains.fold(1, |all: u128, &field| {
                all.saturating_mul(stage.kinds[piece.kind.0].fields[field].len())
            });
            let spots = combinations.saturating_mul(self.places(piece.kind) as u128 + 1);
            let is_added = self.analysis.kinds[piece.kind.0].added;
            if spots > MAX_SPOTS as u128 || is_added || self.analysis.is_clocked(part) {
                continue;
            }
            let subject = Subject::Pieces(self.traits(piece));
            match self.by_subject.get(&subject) {
                Some(&item) => self.items[item].tokens += 1,
                None if self.items.len() < MAX_ITEMS => {
                    let (spots, absent) = (spots as usize, (spots - combinations) as Spot);
                    self.add(Item { subject, tokens: 1, spots, absent });
                }
                None => {}
            }
        }
        // The pieces of a position come by their places, and two levels should agree if they can.
        self.items.sort_by_key(|item| match &item.subject {
            Subject::Pieces(it) => Some((it.kind, it.value, it.shape, it.fields.clone())),
            _ => None,
        });
        self.by_subject = self.items.iter().map(|item| item.subject.clone()).zip(0..).collect();
    }

    fn list_array(&mut self, array: usize) {
        let Array { sites, codes } = &self.arrays[array];
        if *codes > MAX_SPOTS as u128 || *codes < 2 || self.analysis.is_clocked(self.part(array)) {
            return;
        }
        let (spots, codes) = (sites.len(), *codes as usize);
        let changing: Vec<_> = sites.clone().filter(|&site| self.steady[site].is_none()).collect();
        let mut holders = vec![0; codes];
        for &site in &changing {
            self.code_in(self.start, site).into_iter().for_each(|code| holders[code as usize] += 1);
        }
        for &site in changing.iter().take(MAX_ITEMS) {
            self.add(Item {
                subject: Subject::Site { array, site },
                tokens: 1,
                spots: codes,
                absent: 0,
            });
        }
        let is_item = |&(_, tokens): &(u64, usize)| {
            (1..=MAX_HOLDERS).contains(&tokens)
                && tokens < changing.len()
                && spots * codes <= MAX_SPOTS
        };
        for (code, tokens) in (0..).zip(holders).filter(is_item).take(MAX_ITEMS) {
            self.add(Item { subject: Subject::Value { array, code }, tokens, spots, absent: 0 });
        }
    }

    fn add(&mut self, item: Item) {
        self.by_subject.insert(item.subject.clone(), self.items.len());
        self.items.push(item);
    }

    pub fn has_costs(&self) -> bool {
        self.game.rules.has_costs
    }

    /// The interpreter, at the first position.
    pub fn machine(&self, watch: &'a Watch<'a>) -> Machine<'a> {
        Machine::new(self.game, self.start, Some(watch))
    }

    pub(super) fn cells(&self) -> usize {
        self.start.tiles.len()
    }

    fn places(&self, kind: KindId) -> usize {
        if self.game.rules.kinds[kind.0].placeless { 1 } else { self.cells() }
    }

    /// The board's place among the arrays.
    pub(super) fn board(&self) -> usize {
        self.arrays.len() - 1
    }

    pub(super) fn site_of_cell(&self, cell: Scalar) -> Option<usize> {
        Some(self.start.vars.len() + self.game.stage.geometry.index(cell)?)
    }

    pub(super) fn part(&self, array: usize) -> Part {
        if array == self.board() { Part::Tiles } else { Part::Var(VarId(array)) }
    }

    pub(super) fn part_of(&self, item: usize) -> Part {
        match self.items[item].subject {
            Subject::Pieces(ref traits) => Part::Kind(traits.kind),
            Subject::Site { array, .. } | Subject::Value { array, .. } => self.part(array),
        }
    }

    /// What a `win` reads.
    pub(super) fn parts_that_win(&self) -> BTreeSet<Part> {
        self.analysis.effects(self.game.rules, self.game.rules.wins.iter().map(Node::Expr)).reads
    }

    /// A ground, less its value if no turn reads that.
    fn plain(&self, ground: Ground) -> Ground {
        if self.game.prepared.tile_values_are_state {
            ground
        } else {
            Ground { value: 0, ..ground }
        }
    }

    /// The code of a ground that a changing cell can have.
    pub(super) fn code_of(&self, ground: Ground) -> Option<u64> {
        place_in(&self.palette[..self.arrays[self.board()].codes as usize], self.plain(ground))
    }

    fn code_in(&self, world: &World, site: usize) -> Option<u64> {
        match site.checked_sub(world.vars.len()) {
            Some(cell) => self.code_of(world.tiles[cell]),
            None => Some(world.vars[site]),
        }
    }

    /// What reading a site with this code gives: a var's value, or a tile's.
    pub(super) fn value(&self, array: usize, code: u64) -> Scalar {
        match self.game.stage.vars.get(array) {
            Some(var) => var.domain.value(code),
            None => {
                let ground = self.palette[code as usize];
                self.game.rules.tiles[ground.tile().0].values[ground.value as usize].into()
            }
        }
    }

    fn traits(&self, piece: &PieceState) -> Traits {
        let mut fields = piece.fields.clone();
        self.changing_fields[piece.kind.0].iter().for_each(|&field| fields[field] = 0);
        let value = if self.game.prepared.value_is_state[piece.kind.0] { piece.value } else { 0 };
        Traits { kind: piece.kind, shape: piece.shape, value, fields }
    }

    /// The spot of a piece whose kind has items.
    pub(super) fn spot_of(&self, piece: &PieceState) -> Spot {
        let stage = self.game.stage;
        let is_placeless = self.game.rules.kinds[piece.kind.0].placeless;
        let place =
            piece.at.and_then(|at| if is_placeless { Some(0) } else { stage.geometry.index(at) });
        let place = place.unwrap_or(self.places(piece.kind));
        let fields = self.changing_fields[piece.kind.0].iter();
        fields.fold(place, |spot, &field| {
            spot * stage.kinds[piece.kind.0].fields[field].len() as usize
                + piece.fields[field] as usize
        }) as Spot
    }

    pub(super) fn piece_on(&self, traits: &Traits, spot: Spot) -> PieceState {
        let (Traits { kind, shape, value, mut fields }, stage) = (traits.clone(), self.game.stage);
        let mut place = usize::from(spot);
        for &field in self.changing_fields[kind.0].iter().rev() {
            let count = stage.kinds[kind.0].fields[field].len() as usize;
            (fields[field], place) = ((place % count) as u64, place / count);
        }
        let is_placeless = self.game.rules.kinds[kind.0].placeless;
        let at = (place < self.places(kind))
            .then(|| if is_placeless { Scalar::default() } else { stage.geometry.cell(place) });
        PieceState { kind, at, shape, value, fields, glyph: None, id: PieceState::NEW }
    }

    pub(super) fn changes_field(&self, kind: KindId, field: usize) -> bool {
        self.changing_fields[kind.0].contains(&field)
    }

    /// The tokens that one fact of a state is about, each as its item and its spot.
    pub(super) fn tokens_of(&self, fact: &Fact) -> SmallVec<[(usize, Spot); 2]> {
        let item = |subject| self.by_subject.get(&subject).copied();
        let (array, site, code) = match *fact {
            Fact::Piece(ref piece) => {
                let is_there = piece.at.is_some() || self.game.rules.kinds[piece.kind.0].single;
                let item = item(Subject::Pieces(self.traits(piece))).filter(|_| is_there);
                return item.map(|item| (item, self.spot_of(piece))).into_iter().collect();
            }
            Fact::Entry { var, entry, place } => (var.0, entry, Some(place)),
            Fact::Tile { cell, ground } => {
                (self.board(), self.start.vars.len() + cell, self.code_of(ground))
            }
        };
        let Some(code) = code.filter(|_| self.steady[site].is_none()) else {
            return SmallVec::new();
        };
        let offset = site - self.arrays[array].sites.start;
        let as_site = item(Subject::Site { array, site }).map(|item| (item, code as Spot));
        let as_value = item(Subject::Value { array, code }).map(|item| (item, offset as Spot));
        as_site.into_iter().chain(as_value).collect()
    }

    pub fn arrangement(&self, world: &World) -> Arrangement {
        let pieces = world.pieces.iter().cloned().map(Fact::Piece);
        let entries = (0..self.board()).flat_map(|var| {
            let fact =
                move |entry| Fact::Entry { var: VarId(var), entry, place: world.vars[entry] };
            self.arrays[var].sites.clone().map(fact)
        });
        let tiles = world.tiles.iter().enumerate().filter(|_| self.analysis.tiles.any());
        let tiles = tiles.map(|(cell, &ground)| Fact::Tile { cell, ground });
        let mut arrangement = Arrangement(vec![SmallVec::new(); self.items.len()]);
        for (item, spot) in
            pieces.chain(entries).chain(tiles).flat_map(|fact| self.tokens_of(&fact))
        {
            arrangement.0[item].push(spot);
        }
        (0..self.items.len()).for_each(|item| self.finish(item, &mut arrangement));
        arrangement
    }

    /// Sorts an item's spots, and adds those that were not mentioned.
    #[inline]
    pub(super) fn finish(&self, item: usize, arrangement: &mut Arrangement) {
        let (spots, item) = (&mut arrangement.0[item], &self.items[item]);
        if spots.len() != item.tokens {
            spots.resize(item.tokens, item.absent);
        }
        spots.sort_unstable();
    }

    /// All that projected moves depend on, beside the rules. Levels with equal keys share tables.
    pub(super) fn key(&self) -> Vec<u8> {
        let (stage, mut key) = (self.game.stage, Transcript(Vec::new()));
        (&stage.geometry, &stage.walls, &stage.params).hash(&mut key);
        (&self.items, &self.steady, &self.palette).hash(&mut key);
        Vec::from_iter((0..stage.shape_count()).map(|shape| stage.shape(shape))).hash(&mut key);
        Vec::from_iter(
            self.fixed.iter().map(|it| (it.at, it.kind, it.shape, it.value, &it.fields)),
        )
        .hash(&mut key);
        (0..stage.kinds.len()).for_each(|kind| self.count_of(KindId(kind)).hash(&mut key));
        let of_vars = stage.vars.iter().flat_map(|var| var.indexes.iter().chain([&var.domain]));
        for domain in of_vars.chain(stage.kinds.iter().flat_map(|kind| &kind.fields)) {
            match domain {
                Domain::Range { low, high } => (0_u8, low, high).hash(&mut key),
                Domain::Board(_) => 1_u8.hash(&mut key),
                Domain::Listed { values, .. } => (2_u8, values).hash(&mut key),
            }
        }
        stage.vars.iter().for_each(|var| var.data.hash(&mut key));
        self.data.hash(&mut key);
        key.0
    }

    /// No level of this sort has more positions. It is a loose bound, and may be infinite.
    pub fn most_positions(&self) -> f64 {
        let of_part = |&part: &Part| {
            let items = (0..self.items.len())
                .filter(|&item| self.part_of(item) == part)
                .map(|item| &self.items[item]);
            let items = items.filter(|item| !matches!(item.subject, Subject::Value { .. }));
            let wanted = match part {
                Part::Kind(kind) if !self.analysis.kinds[kind.0].added => self.count_of(kind),
                Part::Kind(_) => usize::MAX,
                _ => {
                    let array = (0..self.arrays.len()).find(|&array| self.part(array) == part);
                    array.map_or(0, |array| {
                        self.steady[self.arrays[array].sites.clone()]
                            .iter()
                            .filter(|it| it.is_none())
                            .count()
                    })
                }
            };
            let ways = items
                .clone()
                .map(|item| choose(item.spots + item.tokens - 1, item.tokens) as f64)
                .product();
            if items.map(|item| item.tokens).sum::<usize>() == wanted {
                ways
            } else {
                f64::INFINITY
            }
        };
        self.written.iter().map(of_part).product()
    }

    /// How many pieces of a kind there are at first.
    pub(super) fn count_of(&self, kind: KindId) -> usize {
        self.start.pieces.iter().filter(|piece| piece.kind == kind).count()
    }
}

fn place_in(sorted: &[Ground], ground: Ground) -> Option<u64> {
    let place = sorted.binary_search_by_key(&(ground.tile, ground.value), |it| (it.tile, it.value));
    place.ok().map(|place| place as u64)
}

/// Keeps all that it is given, so that equal results mean equal values.
struct Transcript(Vec<u8>);

impl Hasher for Transcript {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("a transcript is read whole")
    }
}
