//! Remembers what projected moves did, as decision trees.
//!
//! A run of the projector depends only on the few registers that it read. A tree asks for those in
//! the same order, and its leaf has the result, so most positions need no run of their own.

use std::ops::Range;

use foldhash::HashMap;

use super::Failure;
use super::model::Spot;
use super::project::{Choice, Content, Outcome, Projector, Sequel};

/// A link is 0 for what was never met, this bit and the number of a leaf, or else a node's place.
const LEAF: u32 = 1 << 31;
/// The link at the root of the tree that tells whether a position may win.
const WINS: usize = 1;
/// Further costs are rounded down to one of the first this many.
pub const MAX_COSTS: usize = 32;

pub struct Memo<'a> {
    pub projector: Projector<'a>,
    /// A node is a register, and then a link for each of its values. A root is a lone link.
    links: Vec<u32>,
    leaves: Vec<Leaf>,
    /// Roots. Those of the moves come first.
    roots: Vec<u32>,
    moves: usize,
    root_of: HashMap<Choice, u32>,
    choice_at: HashMap<u32, Choice>,
    pub effects: Vec<Effect>,
    pub token_moves: Vec<(usize, Spot)>,
    pub writes: Vec<(usize, Content)>,
    pub costs: Vec<u64>,
    /// The part of the work that went on runs of the projector.
    pub projecting: u64,
    pending: Vec<u32>,
}

#[derive(Clone)]
struct Leaf {
    roots: Range<u32>,
    effects: Range<u32>,
}

/// An outcome, in ranges of the memo's lists.
pub struct Effect {
    pub cost: u32,
    pub token_moves: Range<usize>,
    pub writes: Range<usize>,
}

impl<'a> Memo<'a> {
    pub fn new(projector: Projector<'a>, moves: usize) -> Self {
        let mut memo = Self {
            projector,
            links: vec![0; WINS + 1],
            leaves: Vec::new(),
            roots: Vec::new(),
            moves,
            root_of: HashMap::default(),
            choice_at: HashMap::default(),
            effects: Vec::new(),
            token_moves: Vec::new(),
            writes: Vec::new(),
            costs: vec![0, 1],
            projecting: 0,
            pending: Vec::new(),
        };
        (0..moves).for_each(|index| memo.add_root(Choice { index, arguments: Vec::new() }));
        memo
    }

    /// Whether any move so far costs more than 1. If not, each cost is its own place.
    pub fn has_costs(&self) -> bool {
        self.costs.len() > 2
    }

    pub fn bytes(&self) -> usize {
        4 * (self.links.len() + self.roots.len())
            + size_of_val(&self.leaves[..])
            + size_of_val(&self.effects[..])
            + size_of_val(&self.token_moves[..])
            + size_of_val(&self.writes[..])
            + 256 * self.root_of.len()
    }

    /// Whether the position in the projector's registers may win.
    #[inline(always)]
    pub fn may_win(&mut self) -> Result<bool, Failure> {
        if let Some(leaf) = self.descend(WINS) {
            return Ok(leaf == 1);
        }
        let before = self.projector.meter.spent;
        let may_win = self.projector.may_win()?;
        self.graft(WINS, may_win.into(), before)?;
        Ok(may_win)
    }

    /// Lists the effects of that position's moves, and counts the trees that it took.
    #[inline(always)]
    pub fn list_effects(&mut self, effects: &mut Vec<u32>) -> Result<u64, Failure> {
        effects.clear();
        let (mut roots, mut trees) = (0..self.moves as u32, 0);
        loop {
            trees += roots.len() as u64;
            for place in roots {
                let root = self.roots[place as usize];
                let leaf = match self.descend(root as usize) {
                    Some(leaf) => leaf,
                    None => self.learn(root)?,
                };
                let Leaf { roots, effects: found } = &self.leaves[leaf as usize];
                found.clone().for_each(|effect| effects.push(effect));
                if !roots.is_empty() {
                    self.pending.push(leaf);
                }
            }
            let Some(leaf) = self.pending.pop() else { return Ok(trees) };
            roots = self.leaves[leaf as usize].roots.clone();
        }
    }

    #[inline(always)]
    fn descend(&self, root: usize) -> Option<u32> {
        let (links, registers) = (&self.links[..], &self.projector.registers[..]);
        let mut link = links[root];
        while (link as i32) > 0 {
            let node = link as usize;
            link = links[node + 1 + usize::from(registers[links[node] as usize])];
        }
        link.checked_sub(LEAF)
    }

    #[cold]
    fn learn(&mut self, root: u32) -> Result<u32, Failure> {
        let before = self.projector.meter.spent;
        let (roots, effects) = (self.roots.len() as u32, self.effects.len() as u32);
        match self.projector.play(&self.choice_at[&root])? {
            Sequel::Choices(choices) => {
                self.projector.meter.spend(100 * choices.len() as u64)?;
                choices.into_iter().for_each(|choice| self.add_root(choice));
            }
            Sequel::Outcomes(mut outcomes) => {
                outcomes.sort_by(|a, b| {
                    (&a.moves, &a.writes, a.cost).cmp(&(&b.moves, &b.writes, b.cost))
                });
                outcomes.dedup_by(|later, first| {
                    (&later.moves, &later.writes) == (&first.moves, &first.writes)
                });
                outcomes.into_iter().for_each(|outcome| self.add_effect(outcome));
            }
        }
        let (roots, effects) = (roots..self.roots.len() as u32, effects..self.effects.len() as u32);
        self.leaves.push(Leaf { roots, effects });
        let leaf = self.leaves.len() as u32 - 1;
        self.graft(root as usize, leaf, before)?;
        Ok(leaf)
    }

    fn add_root(&mut self, choice: Choice) {
        let root = *self.root_of.entry(choice).or_insert_with_key(|choice| {
            self.links.push(0);
            self.choice_at.insert(self.links.len() as u32 - 1, choice.clone());
            self.links.len() as u32 - 1
        });
        self.roots.push(root);
    }

    fn add_effect(&mut self, Outcome { cost, moves, writes }: Outcome) {
        if moves.is_empty() && writes.is_empty() {
            return;
        }
        if !self.costs.contains(&cost) && self.costs.len() < MAX_COSTS {
            self.costs.push(cost);
        }
        let cheaper = (0..).zip(&self.costs).filter(|(_, known)| **known <= cost);
        self.effects.push(Effect {
            cost: cheaper.max_by_key(|(_, known)| **known).map_or(0, |(place, _)| place),
            token_moves: self.token_moves.len()..self.token_moves.len() + moves.len(),
            writes: self.writes.len()..self.writes.len() + writes.len(),
        });
        self.token_moves.extend(moves);
        self.writes.extend(writes);
    }

    /// Adds the way to a leaf that the projector's last run took.
    fn graft(&mut self, mut place: usize, leaf: u32, spent_before: u64) -> Result<(), Failure> {
        let (projector, len) = (&mut self.projector, self.links.len());
        for &register in &projector.reads {
            if self.links[place] == 0 {
                self.links[place] = self.links.len() as u32;
                self.links.push(register as u32);
                self.links.resize(self.links.len() + projector.answers(register), 0);
            }
            let node = self.links[place] as usize;
            assert_eq!(
                self.links.get(node),
                Some(&(register as u32)),
                "a run depends only on what it reads"
            );
            place = node + 1 + usize::from(projector.registers[register]);
        }
        self.links[place] = LEAF | leaf;
        projector.meter.spend(2 * (self.links.len() - len) as u64)?;
        self.projecting += projector.meter.spent - spent_before;
        if self.links.len().max(self.effects.len()) >= LEAF as usize / 4 {
            Err(Failure::TooLarge)
        } else {
            Ok(())
        }
    }
}
