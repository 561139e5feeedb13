//! The moves of a pattern, from one index to others.

use std::ops::Range;

use crate::guide::memo::{Effect, Memo};
use crate::guide::model::{Model, Spot, Subject};
use crate::guide::pattern::{Decoder, MAX_INDEXES, Numbering, Pattern};
use crate::guide::project::{Content, Projector};
use crate::guide::{Failure, Meter};

/// The work for each arrangement, tree, edge and write, with finding the distances.
const STATE_WORK: u64 = 40;
const TREE_WORK: u64 = 6;
const EDGE_WORK: u64 = 24;
const WRITE_WORK: u64 = 4;
const STATES_PER_COUNT: u64 = 1 << 10;

pub struct Moves<'a> {
    pub memo: Memo<'a>,
    numbering: &'a Numbering,
    decoder: Decoder,
    tokens: Tokens,
    next: Vec<Spot>,
    effects: Vec<u32>,
    expanded: u64,
    /// The work that had been spent when the memory was last counted.
    counted: u64,
}

/// A sum over edges in which each cancels its inverse.
#[derive(Default)]
pub struct Balance(u64);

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
    /// A removed piece marks this register, which nothing reads.
    unread: usize,
}

struct Marks {
    token: usize,
    answer: u16,
    /// `width` for each spot.
    registers: Vec<u32>,
    width: usize,
}

impl<'a> Moves<'a> {
    pub fn new(
        model: &'a Model,
        pattern: &'a Pattern,
        numbering: &'a Numbering,
        mut meter: Meter<'a>,
    ) -> Result<Self, Failure> {
        let spots: usize = numbering.weights.iter().map(Vec::len).sum();
        meter.spend(20_000 + (numbering.len / 2 + 40 * spots + model.steady.len()) as u64)?;
        meter.hold(2 * numbering.len)?;
        let mut projector = Projector::new(model, pattern, meter);
        Ok(Self {
            tokens: Tokens::new(model, pattern, &mut projector),
            memo: Memo::new(projector, model.game.rules.moves.len()),
            numbering,
            decoder: Decoder::new(pattern, numbering),
            next: vec![0; pattern.tokens()],
            effects: Vec::new(),
            expanded: 0,
            counted: 0,
        })
    }

    /// Whether an arrangement may win, and has no two tokens where only one can be.
    pub fn is_goal(&mut self, spots: &[Spot]) -> Result<bool, Failure> {
        if self.tokens.collide(spots) {
            return Ok(false);
        }
        self.tokens.show(spots, &mut self.memo.projector.registers);
        let may_win = self.memo.may_win();
        self.tokens.hide(spots, &mut self.memo.projector.registers);
        may_win
    }

    /// Visits each move from an index, as the place of its cost in [`Memo::costs`] and the index that
    /// it leads to. Tells whether the first may win. It is quickest for indexes in rising order.
    #[inline(always)]
    pub fn expand(&mut self, index: u32, mut visit: impl FnMut(u32, u32)) -> Result<bool, Failure> {
        let Self { memo, numbering, decoder, tokens, next, effects, .. } = self;
        let spots = decoder.spots(index);
        tokens.show(spots, &mut memo.projector.registers);
        let may_win = memo.may_win()?;
        let mut work = STATE_WORK + TREE_WORK * memo.list_effects(effects)?;
        for &effect in &*effects {
            let effect = &memo.effects[effect as usize];
            let target = if effect.writes.is_empty() && tokens.classes.is_empty() {
                let moves = memo.token_moves[effect.token_moves.clone()].iter();
                moves.fold(index, |index, &(token, spot)| {
                    let weights = &numbering.weights[token];
                    index - weights[usize::from(spots[token])] + weights[usize::from(spot)]
                })
            } else {
                work += EDGE_WORK / 2 + WRITE_WORK * effect.writes.len() as u64;
                tokens.apply(memo, effect, spots, next)?;
                numbering.index(next)
            };
            if target < MAX_INDEXES && target != index {
                visit(effect.cost, target);
            }
        }
        tokens.hide(spots, &mut memo.projector.registers);
        memo.projector.meter.spend(work + EDGE_WORK * effects.len() as u64)?;
        self.expanded += 1;
        Ok(may_win)
    }

    /// Comes after each expansion. Now and then it counts the memory, with what the caller holds.
    #[inline(always)]
    pub fn hold(&mut self, bytes: impl FnOnce() -> usize) -> Result<(), Failure> {
        let spent = self.memo.projector.meter.spent;
        if self.expanded.is_multiple_of(STATES_PER_COUNT)
            || spent > self.counted + Meter::WORK_PER_CHECK
        {
            let bytes = self.memo.bytes() + bytes();
            self.counted = spent;
            self.memo.projector.meter.hold(bytes)?;
        }
        Ok(())
    }
}

impl Balance {
    #[inline(always)]
    pub fn add(&mut self, from: u32, to: u32) {
        let mixed = |from: u32, to: u32| {
            let product =
                (u64::from(from) << 32 | u64::from(to)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            (product ^ product >> 29).wrapping_mul(0xD6E8_FEB8_6659_FD93)
        };
        self.0 = self.0.wrapping_add(mixed(from, to)).wrapping_sub(mixed(to, from));
    }

    /// Whether each edge seems to have an inverse. No bound's soundness rests on that.
    pub fn is_even(&self) -> bool {
        self.0 == 0
    }
}

impl Tokens {
    fn new(model: &Model, pattern: &Pattern, projector: &mut Projector) -> Self {
        let (stage, holders) = (model.game.stage, projector.holder_register(0));
        let (unread, held) = (projector.registers.len(), vec![0]);
        let mut tokens =
            Self { marks: Vec::new(), classes: Vec::new(), held, first_site: 0, holders, unread };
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

    fn collide(&self, spots: &[Spot]) -> bool {
        let marked = self.marks.iter().flat_map(|marks| {
            &marks.registers[usize::from(spots[marks.token]) * marks.width..][..marks.width]
        });
        let mut seen = foldhash::HashSet::default();
        !marked.filter(|&&register| register as usize != self.unread).all(|it| seen.insert(it))
    }

    #[inline(always)]
    fn show(&self, spots: &[Spot], registers: &mut [u16]) {
        registers[..spots.len()].copy_from_slice(spots);
        self.marks.iter().for_each(|marks| marks.set(spots, registers, marks.answer));
    }

    #[inline(always)]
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
