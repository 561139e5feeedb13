//! Plays moves on what a pattern keeps. It is an abstract interpreter that mirrors `interpret`.
//!
//! One rule makes it sound: whatever a legal move does to what is kept, in any position that looks
//! like this one, is among the results, at no greater cost. So a test that reads what is forgotten
//! goes both ways, and a loop over what is forgotten runs any number of times. It may also give
//! results that no position has. A run that faults or loses is no legal move, and may be dropped.

mod eval;
mod exec;
mod lists;
mod motion;
mod pieces;
mod sites;
mod value;

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::model::{Model, Spot, Subject, Traits};
use super::pattern::{Charge, Pattern, Sort};
use super::{Failure, Meter};
use crate::analysis::Part;
use crate::ir::{KindId, Local};
pub use value::Value;

/// The work of one expression or statement, and of one member of a list.
const NODE_WORK: u64 = 25;
const MEMBER_WORK: u64 = 8;

type Done<T> = Result<T, Failure>;

/// A move, with values for some of its selections.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Choice {
    pub index: usize,
    pub arguments: Vec<Value>,
}

/// What comes of a choice.
pub enum Sequel {
    /// It has another selection.
    Choices(Vec<Choice>),
    Outcomes(Vec<Outcome>),
}

/// One way in which a move may end.
pub struct Outcome {
    pub cost: u64,
    pub moves: Vec<(usize, Spot)>,
    /// By site, within the array whose values are kept.
    pub writes: Vec<(usize, Content)>,
}

/// What a site of the array whose values are kept holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// The value of this group, from 1, or with 0 any that is forgotten.
    Holder(u16),
    /// Whatever this site held before the move.
    Copy(usize),
}

/// One way in which a move may have gone so far.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Path {
    changes: Changes,
    /// The least that it has been charged.
    cost: u64,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Changes {
    /// Both are sorted.
    moves: SmallVec<[(u16, Spot); 4]>,
    writes: Vec<(usize, Content)>,
    payer: Payer,
    /// A bit for each token that `stop` has ended the slide of.
    stopped: u32,
    /// Those in scope, each after the depth of its reaction and its local.
    temporaries: Vec<((usize, Local), Value)>,
}

type Paths = SmallVec<[Path; 1]>;

/// Whose thing a move has changed first. See [`Charge::Own`].
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Payer {
    #[default]
    Nobody,
    Own,
    /// It is enough that this may be so.
    Rival,
}

pub struct Projector<'a> {
    model: &'a Model<'a>,
    pattern: &'a Pattern,
    pub meter: Meter<'a>,
    /// The position: the spot of each token; for each cell, the token, from 1, that blocks there;
    /// and for each site, the group, from 1, whose value it holds.
    pub registers: Vec<u16>,
    /// The registers that the last run read, in order.
    pub reads: Vec<usize>,
    is_read: Vec<bool>,
    /// The group of each token.
    groups: Vec<usize>,
    /// The tokens that are pieces.
    pieces: Vec<(usize, &'a Traits)>,
    /// The token of each site that is kept.
    sites: HashMap<usize, usize>,
    /// The array whose values are kept, and the code of each group, from 1, that is one of them.
    tracked: Option<usize>,
    holders: Vec<(u16, u64)>,
    /// For each kind, whether any of its pieces may be forgotten.
    has_others: Vec<bool>,
    has_solid_others: bool,
    /// For each reaction, whether it may change anything that is kept.
    reaction_matters: Vec<bool>,
    locals: Vec<Value>,
    /// Whether some path has failed since the innermost `try` began.
    may_fail: bool,
    knows_past: bool,
    slide: Option<motion::Slide>,
    reactions_deep: usize,
}

impl<'a> Projector<'a> {
    pub fn new(model: &'a Model, pattern: &'a Pattern, meter: Meter<'a>) -> Self {
        let groups = pattern.groups.iter().enumerate();
        let groups: Vec<_> =
            groups.flat_map(|(index, group)| std::iter::repeat_n(index, group.tokens)).collect();
        let (mut pieces, mut sites, mut holders, mut tracked) =
            (Vec::new(), HashMap::default(), Vec::new(), None);
        for (token, &group) in groups.iter().enumerate() {
            match model.items[pattern.groups[group].item].subject {
                Subject::Pieces(ref traits) => pieces.push((token, traits)),
                Subject::Site { site, .. } => _ = sites.insert(site, token),
                Subject::Value { array, code } => {
                    tracked = Some(array);
                    holders.push((group as u16 + 1, code));
                }
            }
        }
        holders.dedup();
        let kinds = &model.game.rules.kinds;
        let has_others: Vec<_> = (0..kinds.len())
            .map(KindId)
            .map(|kind| {
                let kept = pieces.iter().filter(|(_, traits)| traits.kind == kind).count();
                model.written.contains(&Part::Kind(kind))
                    && (model.analysis.kinds[kind.0].added || kept < model.count_of(kind))
            })
            .collect();
        let is_kept =
            |part: &Part| pattern.groups.iter().any(|group| model.part_of(group.item) == *part);
        let len = groups.len() + model.cells() + model.steady.len();
        Self {
            model,
            pattern,
            meter,
            registers: vec![0; len],
            reads: Vec::new(),
            is_read: vec![false; len],
            groups,
            pieces,
            sites,
            tracked,
            holders,
            has_solid_others: has_others.iter().zip(kinds).any(|(&has, kind)| has && !kind.ghost),
            has_others,
            reaction_matters: model
                .reaction_writes
                .iter()
                .map(|parts| parts.iter().any(is_kept))
                .collect(),
            locals: Vec::new(),
            may_fail: false,
            knows_past: true,
            slide: None,
            reactions_deep: 0,
        }
    }

    pub fn blocker_register(&self, cell: usize) -> usize {
        self.groups.len() + cell
    }

    pub fn holder_register(&self, site: usize) -> usize {
        self.groups.len() + self.model.cells() + site
    }

    /// How many values a register can have.
    pub fn answers(&self, register: usize) -> usize {
        match self.groups.get(register) {
            Some(&group) => self.model.items[self.pattern.groups[group].item].spots,
            None => self.groups.len() + 1,
        }
    }

    /// Goes on with a choice. The result depends on no register but those in [`Self::reads`].
    pub fn play(&mut self, choice: &Choice) -> Done<Sequel> {
        self.begin(true)?;
        let (chosen, before) = (&self.model.game.rules.moves[choice.index], &Path::default());
        for (selection, argument) in chosen.selections.iter().zip(&choice.arguments) {
            self.bind(selection.local, argument.clone());
        }
        if let Some(last) = choice.arguments.len().checked_sub(1)
            && self.passes(&chosen.selections[last], before)? == Some(false)
        {
            return Ok(Sequel::Outcomes(Vec::new()));
        }
        if let Some(selection) = chosen.selections.get(choice.arguments.len()) {
            let list = self.unordered(&selection.list, before)?;
            let with = |member: &Value| Choice {
                index: choice.index,
                arguments: choice.arguments.iter().chain([member]).cloned().collect(),
            };
            return Ok(Sequel::Choices(list.candidates().map(with).collect()));
        }
        let paths = self.block(&chosen.body, smallvec![before.clone()])?;
        let base = match &chosen.cost {
            Some(cost) if !paths.is_empty() => self.least(cost, before)?,
            _ => 1,
        };
        let mut outcomes = Vec::new();
        for path in self.block(&self.model.game.rules.each_turn, paths)? {
            if self.any(&self.model.game.rules.losses, &path)? != Some(true) {
                outcomes.push(self.outcome(path, base));
            }
        }
        Ok(Sequel::Outcomes(outcomes))
    }

    /// Whether a move into this position may win, wherever it came from.
    pub fn may_win(&mut self) -> Done<bool> {
        self.begin(false)?;
        Ok(self.any(&self.model.game.rules.wins, &Path::default())? != Some(false))
    }

    fn begin(&mut self, knows_past: bool) -> Done<()> {
        self.reads.drain(..).for_each(|register| self.is_read[register] = false);
        self.knows_past = knows_past;
        self.meter.spend(12 * NODE_WORK)
    }

    fn outcome(&self, Path { changes, cost }: Path, base: u64) -> Outcome {
        let counts = match (self.pattern.charge, changes.payer) {
            (Charge::All, _) | (_, Payer::Own) => true,
            (Charge::Own { or_none, .. }, Payer::Nobody) => or_none,
            (_, Payer::Rival) => false,
        };
        let tidy = |&(token, spot): &(u16, Spot)| {
            let item = &self.model.items[self.pattern.groups[self.groups[usize::from(token)]].item];
            // A removed piece of a `pieces` kind has no fields once the move is over.
            let is_lost = matches!(&item.subject, Subject::Pieces(traits)
                if spot > item.absent && !self.model.game.rules.kinds[traits.kind.0].single);
            (token.into(), if is_lost { item.absent } else { spot })
        };
        Outcome {
            cost: if counts { cost.saturating_add(base) } else { 0 },
            moves: changes.moves.iter().map(tidy).collect(),
            writes: changes.writes,
        }
    }

    fn read(&mut self, register: usize) -> u16 {
        if !std::mem::replace(&mut self.is_read[register], true) {
            self.reads.push(register);
        }
        self.registers[register]
    }

    fn spot(&mut self, token: usize, path: &Path) -> Spot {
        path.moved(token).unwrap_or_else(|| self.read(token))
    }

    fn move_token(&self, token: usize, spot: Spot, path: &mut Path) {
        self.note_own(self.groups[token], path);
        set_sorted(&mut path.changes.moves, token as u16, spot);
    }

    fn note_own(&self, group: usize, path: &mut Path) {
        if self.pattern.groups[group].is_own && self.awaits_payer(path) {
            path.changes.payer = Payer::Own;
        }
    }

    /// Notes that something forgotten may have changed.
    fn note_rival(&self, changed: Sort, path: &mut Path) {
        if matches!(self.pattern.charge, Charge::Own { sort, .. } if sort == changed)
            && self.awaits_payer(path)
        {
            path.changes.payer = Payer::Rival;
        }
    }

    fn awaits_payer(&self, path: &Path) -> bool {
        self.pattern.charge != Charge::All && path.changes.payer == Payer::Nobody
    }

    fn bind(&mut self, local: Local, value: Value) {
        if self.locals.len() <= local.0 {
            self.locals.resize(local.0 + 1, Value::Unknown);
        }
        self.locals[local.0] = value;
    }

    fn spend_on(&mut self, members: usize) -> Done<()> {
        self.meter.spend(members as u64 * MEMBER_WORK)
    }
}

impl Path {
    fn moved(&self, token: usize) -> Option<Spot> {
        self.changes
            .moves
            .iter()
            .find(|(moved, _)| usize::from(*moved) == token)
            .map(|&(_, spot)| spot)
    }
}

fn set_sorted(moves: &mut SmallVec<[(u16, Spot); 4]>, token: u16, spot: Spot) {
    match moves.binary_search_by_key(&token, |&(token, _)| token) {
        Ok(place) => moves[place].1 = spot,
        Err(place) => moves.insert(place, (token, spot)),
    }
}
