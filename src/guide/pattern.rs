//! What a projection keeps, and how its arrangements are numbered.

use std::ops::Range;
use std::sync::Arc;

use super::model::{Arrangement, Model, Spot};

/// The most arrangements that a pattern can number, and the weight of a spot that it leaves out.
pub const MAX_INDEXES: u32 = 1 << 27;
/// So few weights cannot overflow when they are added up.
pub const MAX_TOKENS: usize = 30;
const MAX_GOALS: usize = 1 << 10;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pattern {
    /// At most one keeps fewer tokens than its item has. No array has both sites and values here,
    /// and only one has values.
    pub groups: Vec<Group>,
    pub charge: Charge,
}

/// Some tokens of one item. If it has more, these may be any of them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Group {
    pub item: usize,
    pub tokens: usize,
    /// Sorted. No position that the level can reach, and still win from, has a token elsewhere.
    pub spots: Arc<[Spot]>,
    /// Those of a lone token in the positions that may be wins, if its moves seem to have inverses.
    pub goals: Option<Arc<[Spot]>>,
    /// Whether it belongs to this table alone, among those that are added up.
    pub is_own: bool,
}

/// Which moves count in a table. The others are free.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Charge {
    All,
    /// Those that change an own group before they change anything forgotten of this sort. With
    /// `or_none`, also those that change neither. One table of a sum may have that.
    Own {
        sort: Sort,
        or_none: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort {
    Pieces,
    Vars,
    Tiles,
}

/// Numbers a pattern's arrangements. An index is the sum of a weight for each token, with each
/// group's tokens taken in the order of their spots.
pub struct Numbering {
    /// By token and spot.
    pub weights: Vec<Vec<u32>>,
    pub len: usize,
}

/// Finds the spots that an index stands for. It is quick if the last index was near.
pub struct Decoder {
    tokens: Vec<Token>,
    spots: Vec<Spot>,
}

struct Token {
    spots: Arc<[Spot]>,
    /// Those of the spots, which rise, and then one above all.
    weights: Vec<u32>,
    /// From the weight of its last spot up to that of the next.
    span: Range<u32>,
}

impl Pattern {
    pub fn tokens(&self) -> usize {
        self.groups.iter().map(|group| group.tokens).sum()
    }

    /// How many indexes it needs.
    pub fn size(&self) -> u64 {
        self.groups.iter().fold(1, |size, group| size.saturating_mul(group.size()))
    }

    pub fn numbering(&self, model: &Model) -> Option<Numbering> {
        if self.size() > MAX_INDEXES.into() || self.tokens() > MAX_TOKENS {
            return None;
        }
        let (mut weights, mut stride) = (Vec::new(), 1);
        for group in &self.groups {
            for token in 0..group.tokens {
                let mut by_spot = vec![MAX_INDEXES; model.items[group.item].spots];
                for (rank, &spot) in group.spots.iter().enumerate() {
                    by_spot[usize::from(spot)] = (choose(rank + token, token + 1) * stride) as u32;
                }
                weights.push(by_spot);
            }
            stride *= group.size();
        }
        Some(Numbering { weights, len: stride as usize })
    }

    /// Each way to put the tokens on their [goals](Group::goals), if those are known and few.
    pub fn goals(&self) -> Option<Vec<Vec<Spot>>> {
        self.groups.iter().try_fold(vec![Vec::new()], |ways, group| {
            let goals = group.goals.as_ref().filter(|it| it.len() * ways.len() <= MAX_GOALS)?;
            let longer =
                |way: &Vec<_>| Vec::from_iter(goals.iter().map(|&it| [way, &[it][..]].concat()));
            Some(ways.iter().flat_map(longer).collect())
        })
    }

    pub fn without_goals(&self) -> Self {
        let groups = self.groups.iter().map(|group| Group { goals: None, ..group.clone() });
        Self { groups: groups.collect(), charge: self.charge }
    }

    /// The spots of the tokens, for each way in which the pattern can see a position.
    pub fn views(&self, arrangement: &Arrangement) -> Vec<Vec<Spot>> {
        self.groups.iter().fold(vec![Vec::new()], |views, group| {
            let subsets = subsets(&arrangement.0[group.item], group.tokens);
            views
                .iter()
                .flat_map(|view| subsets.iter().map(move |more| [&view[..], more].concat()))
                .collect()
        })
    }
}

impl Group {
    fn size(&self) -> u64 {
        choose((self.spots.len() + self.tokens).saturating_sub(1), self.tokens)
    }
}

impl Numbering {
    /// It is at least [`MAX_INDEXES`] if a token is on a spot that was left out.
    #[inline]
    pub fn index(&self, spots: &[Spot]) -> u32 {
        self.weights.iter().zip(spots).map(|(weights, &spot)| weights[usize::from(spot)]).sum()
    }
}

impl Decoder {
    pub fn new(pattern: &Pattern, numbering: &Numbering) -> Self {
        let groups = pattern.groups.iter().flat_map(|it| std::iter::repeat_n(it, it.tokens));
        let tokens = groups.zip(&numbering.weights).map(|(group, by_spot)| {
            let weights = group.spots.iter().map(|&spot| by_spot[usize::from(spot)]);
            Token {
                spots: group.spots.clone(),
                weights: weights.chain([u32::MAX]).collect(),
                span: 0..0,
            }
        });
        Self { tokens: tokens.collect(), spots: vec![0; pattern.tokens()] }
    }

    /// Each token, from the last, takes the greatest weight that is left.
    #[inline(always)]
    pub fn spots(&mut self, mut index: u32) -> &[Spot] {
        for (token, spot) in self.tokens.iter_mut().zip(&mut self.spots).rev() {
            if !token.span.contains(&index) {
                let rank = token.weights.partition_point(|&weight| weight <= index) - 1;
                (*spot, token.span) =
                    (token.spots[rank], token.weights[rank]..token.weights[rank + 1]);
            }
            index -= token.span.start;
        }
        &self.spots
    }
}

/// The ways to choose `k` of `n`. It stops at the greatest number.
pub fn choose(n: usize, k: usize) -> u64 {
    if k > n {
        return 0;
    }
    let mut steps = 0..k.min(n - k) as u64;
    let ways = steps.try_fold(1_u64, |ways, i| Some(ways.checked_mul(n as u64 - i)? / (i + 1)));
    ways.unwrap_or(u64::MAX)
}

fn subsets(spots: &[Spot], size: usize) -> Vec<Vec<Spot>> {
    if size == 0 {
        return vec![Vec::new()];
    }
    let ending_at = |last: usize| {
        subsets(&spots[..last], size - 1)
            .into_iter()
            .map(move |first| [first, vec![spots[last]]].concat())
    };
    (size - 1..spots.len()).flat_map(ending_at).collect()
}
