//! Lists the arrangements of a pattern that a level may reach, and the moves between them.

use std::ops::Range;

use crate::guide::memo::{Effect, MAX_COSTS, Memo};
use crate::guide::model::{Arrangement, Model, Spot, Subject};
use crate::guide::pattern::{MAX_INDEXES, Numbering, Pattern};
use crate::guide::project::{Content, Projector};
use crate::guide::{Failure, Meter};

/// An edge is an index, and above it the place of its cost.
pub const COST_SHIFT: u32 = MAX_INDEXES.ilog2();
const _: () = assert!(MAX_COSTS << COST_SHIFT >> 1 <= 1 << 31);

/// The work for each arrangement, tree, edge and write, the search backwards included.
const STATE_WORK: u64 = 40;
const TREE_WORK: u64 = 6;
const EDGE_WORK: u64 = 24;
const WRITE_WORK: u64 = 4;
const STATES_PER_COUNT: usize = 1 << 10;

/// States are numbered in the order in which they were found.
#[derive(Default)]
pub struct Graph {
    /// A bit for each index.
    pub reached: Vec<u64>,
    pub indexes: Vec<u32>,
    /// Each state's tokens, end to end.
    pub spots: Vec<Spot>,
    /// Each state's edges, end to end, and where they end.
    pub edges: Vec<u32>,
    pub ends: Vec<u32>,
    pub costs: Vec<u64>,
    /// The states that may be wins.
    pub wins: Vec<u32>,
    pub is_reversible: bool,
    pub projecting: u64,
}

/// What it takes to show an arrangement to the projector, and to apply an effect to it.
struct Tokens {
    /// By token and spot, the registers that it sets, if it is a piece that blocks or a value.
    marks: Vec<Marks>,
    /// The groups with several tokens.
    classes: Vec<Range<usize>>,
    /// For each holder, a bit for each of its tokens.
    held: Vec<u32>,
    /// The first site of the array whose values are kept, and the register of site 0.
    first_site: usize,
    holders: usize,
}

struct Marks {
    token: usize,
    answer: u16,
    /// `width` for each spot.
    registers: Vec<u32>,
    width: usize,
}

impl Graph {
    pub fn explore<'a>(
        model: &'a Model,
        pattern: &'a Pattern,
        numbering: &Numbering,
        start: &Arrangement,
        mut meter: Meter<'a>,
    ) -> Result<(Self, Meter<'a>), Failure> {
        let spots: usize = numbering.weights.iter().map(Vec::len).sum();
        meter.spend(20_000 + (numbering.len / 2 + 40 * spots + model.steady.len()) as u64)?;
        meter.hold(2 * numbering.len)?;
        let mut projector = Projector::new(model, pattern, meter);
        let tokens = Tokens::new(model, pattern, &mut projector);
        let mut memo = Memo::new(projector, model.game.rules.moves.len());
        let mut graph = Self { reached: vec![0; numbering.len.div_ceil(64)], ..Self::default() };
        for view in pattern.views(start) {
            let index = numbering.index(&view);
            if index < MAX_INDEXES && graph.reach(index) {
                graph.spots.extend(view);
            }
        }
        graph.expand_all(&mut memo, &tokens, numbering)?;
        (graph.costs, graph.projecting) = (memo.costs, memo.projecting);
        Ok((graph, memo.projector.meter))
    }

    /// Tells whether an index is new.
    #[inline]
    fn reach(&mut self, index: u32) -> bool {
        let (word, bit) = (&mut self.reached[index as usize / 64], 1 << (index % 64));
        let is_new = *word & bit == 0;
        if is_new {
            *word |= bit;
            self.indexes.push(index);
        }
        is_new
    }

    fn expand_all(
        &mut self,
        memo: &mut Memo,
        tokens: &Tokens,
        numbering: &Numbering,
    ) -> Result<(), Failure> {
        let count = numbering.weights.len();
        let (mut spots, mut next, mut effects) = (vec![0; count], vec![0; count], Vec::new());
        let (mut state, mut imbalance, mut counted) = (0, 0_u64, 0);
        while let Some(&index) = self.indexes.get(state) {
            // One loop for both is quicker than two calls that copy a few bytes.
            let copies = spots.iter_mut().zip(&mut memo.projector.registers);
            copies
                .zip(&self.spots[state * count..])
                .for_each(|((spot, register), &it)| (*spot, *register) = (it, it));
            tokens.show(&spots, &mut memo.projector.registers);
            if memo.may_win()? {
                self.wins.push(state as u32);
            }
            let mut work = STATE_WORK + TREE_WORK * memo.list_effects(&mut effects)?;
            for &effect in &effects {
                let effect = &memo.effects[effect as usize];
                let is_plain = effect.writes.is_empty() && tokens.classes.is_empty();
                let target = if is_plain {
                    memo.token_moves[effect.token_moves.clone()].iter().fold(
                        index,
                        |index, &(token, spot)| {
                            let weights = &numbering.weights[token];
                            index - weights[usize::from(spots[token])] + weights[usize::from(spot)]
                        },
                    )
                } else {
                    work += EDGE_WORK / 2 + WRITE_WORK * effect.writes.len() as u64;
                    tokens.apply(memo, effect, &spots, &mut next)?;
                    numbering.index(&next)
                };
                if target >= MAX_INDEXES || target == index {
                    continue;
                }
                self.edges.push(effect.cost << COST_SHIFT | target);
                imbalance =
                    imbalance.wrapping_add(mixed(index, target)).wrapping_sub(mixed(target, index));
                if self.reach(target) {
                    let first = self.spots.len();
                    self.spots.extend_from_slice(if is_plain { &spots } else { &next });
                    for &(token, spot) in
                        memo.token_moves[effect.token_moves.clone()].iter().filter(|_| is_plain)
                    {
                        self.spots[first + token] = spot;
                    }
                }
            }
            tokens.hide(&spots, &mut memo.projector.registers);
            self.ends.push(u32::try_from(self.edges.len()).map_err(|_| Failure::TooLarge)?);
            memo.projector.meter.spend(work + EDGE_WORK * effects.len() as u64)?;
            state += 1;
            if state % STATES_PER_COUNT == 0
                || memo.projector.meter.spent > counted + Meter::WORK_PER_CHECK
            {
                let bytes = memo.bytes() + self.bytes();
                counted = memo.projector.meter.spent;
                memo.projector.meter.hold(bytes)?;
            }
        }
        self.is_reversible = imbalance == 0;
        Ok(())
    }

    /// Its memory, with what the search backwards and the table will add.
    fn bytes(&self) -> usize {
        8 * self.edges.len()
            + 20 * self.indexes.len()
            + 2 * self.spots.len()
            + 84 * self.reached.len()
    }
}

fn mixed(from: u32, to: u32) -> u64 {
    let product = (u64::from(from) << 32 | u64::from(to)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (product ^ product >> 29).wrapping_mul(0xD6E8_FEB8_6659_FD93)
}

impl Tokens {
    fn new(model: &Model, pattern: &Pattern, projector: &mut Projector) -> Self {
        let (stage, holders) = (model.game.stage, projector.holder_register(0));
        let mut tokens =
            Self { marks: Vec::new(), classes: Vec::new(), held: vec![0], first_site: 0, holders };
        // A removed piece marks a register that nothing reads.
        let unread = projector.registers.len();
        projector.registers.push(0);
        let mut first = 0;
        for (place, group) in pattern.groups.iter().enumerate() {
            let (item, own) = (&model.items[group.item], first..first + group.tokens);
            first = own.end;
            tokens.held.push(own.clone().map(|token| 1 << token).sum());
            tokens.classes.extend((group.tokens > 1).then(|| own.clone()));
            let (registers, width): (Vec<_>, _) = match &item.subject {
                Subject::Pieces(traits) if !stage.kinds[traits.kind.0].ghost => {
                    let width = stage.shape(traits.shape).len();
                    let of_spot = |spot| {
                        let cells = model.piece_on(traits, spot as Spot).cells(stage);
                        let cells = cells.filter_map(|cell| stage.geometry.index(cell));
                        cells
                            .map(|cell| projector.blocker_register(cell))
                            .chain(std::iter::repeat(unread))
                            .take(width)
                    };
                    ((0..item.spots).flat_map(of_spot).map(|it| it as u32).collect(), width)
                }
                Subject::Value { array, .. } => {
                    tokens.first_site = model.arrays[*array].sites.start;
                    (
                        model.arrays[*array]
                            .sites
                            .clone()
                            .map(|site| (holders + site) as u32)
                            .collect(),
                        1,
                    )
                }
                _ => continue,
            };
            let is_value = matches!(item.subject, Subject::Value { .. });
            tokens.marks.extend(own.map(|token| {
                let answer = 1 + if is_value { place } else { token } as u16;
                Marks { token, answer, registers: registers.clone(), width }
            }));
        }
        tokens
    }

    #[inline]
    fn show(&self, spots: &[Spot], registers: &mut [u16]) {
        self.marks.iter().for_each(|marks| marks.set(spots, registers, marks.answer));
    }

    #[inline]
    fn hide(&self, spots: &[Spot], registers: &mut [u16]) {
        self.marks.iter().for_each(|marks| marks.set(spots, registers, 0));
    }

    /// It fails if the number of sites that hold a kept value may change.
    fn apply(
        &self,
        memo: &Memo,
        effect: &Effect,
        spots: &[Spot],
        next: &mut [Spot],
    ) -> Result<(), Failure> {
        next.copy_from_slice(spots);
        memo.token_moves[effect.token_moves.clone()]
            .iter()
            .for_each(|&(token, spot)| next[token] = spot);
        let (writes, holders) =
            (&memo.writes[effect.writes.clone()], &memo.projector.registers[self.holders..]);
        let mut free = 0_u32;
        for &(site, _) in writes {
            let mut held = self.held[usize::from(holders[site])];
            while held != 0 {
                let token = held.trailing_zeros();
                free |= u32::from(usize::from(spots[token as usize]) == site - self.first_site)
                    << token;
                held &= held - 1;
            }
        }
        for &(site, content) in writes {
            let holder = match content {
                Content::Holder(holder) => holder,
                Content::Copy(source) => holders[source],
            };
            if holder != 0 {
                let token = (free & self.held[usize::from(holder)]).trailing_zeros();
                *next.get_mut(token as usize).ok_or(Failure::Unprojectable)? =
                    (site - self.first_site) as Spot;
                free ^= 1 << token;
            }
        }
        self.classes.iter().for_each(|class| next[class.clone()].sort_unstable());
        if free == 0 { Ok(()) } else { Err(Failure::Unprojectable) }
    }
}

impl Marks {
    #[inline(always)]
    fn set(&self, spots: &[Spot], registers: &mut [u16], answer: u16) {
        let spot = usize::from(spots[self.token]);
        if self.width == 1 {
            return registers[self.registers[spot] as usize] = answer;
        }
        self.registers[spot * self.width..][..self.width]
            .iter()
            .for_each(|&it| registers[it as usize] = answer);
    }
}
