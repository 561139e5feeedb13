//! Shares a family of items out among tables. Those that belong near each other go together,
//! since they get in each other's way.

use crate::guide::bounds::Sum;
use crate::guide::model::{Model, Subject};
use crate::guide::pattern::{Charge, MAX_TOKENS, Pattern, Sort, choose};
use crate::ir::Scalar;

/// The ways to go through a family: by rows or by columns, from either end.
pub const ORDERS: usize = 4;
pub const MAX_SIZE: usize = MAX_TOKENS;
/// The most tables of one size and order, if they are added up and if not.
const MAX_ADDED: usize = 32;
const MAX_APART: usize = 8;
/// The most choices among interchangeable pieces that one look-up goes through.
const MAX_VIEWS: u64 = 256;

/// Items, each with how many of its tokens are kept.
pub type Share = Vec<(usize, usize)>;

#[derive(Default)]
pub struct Scheme {
    items: Vec<usize>,
    /// What its tables share the costs by. With none, each counts every move.
    sort: Option<Sort>,
    /// How many items, or pieces, a table has beside the core.
    pub size: usize,
    /// How many orders were tried at this size.
    pub orders: usize,
    /// The work of the first, and the part of that which went on projecting.
    pub work: u64,
    pub projecting: u64,
    /// The next size takes at least this work.
    pub needs: u64,
    pub is_over: bool,
    /// Those of this size and the last, and how many are of this one.
    pub sums: Vec<Sum>,
    current: usize,
}

impl Scheme {
    pub fn all(model: &Model, core: &[usize]) -> Vec<Self> {
        let mut families: Vec<(_, Vec<usize>)> = Vec::new();
        let sort = |array| if array == model.board() { Sort::Tiles } else { Sort::Vars };
        for item in (0..model.items.len()).filter(|item| !core.contains(item)) {
            let family = match model.items[item].subject {
                Subject::Pieces(_) => (Sort::Pieces, None),
                Subject::Site { array, .. } => (sort(array), None),
                Subject::Value { array, .. } => (sort(array), Some(array)),
            };
            match families.iter_mut().find(|(other, _)| *other == family) {
                Some((_, items)) => items.push(item),
                None => families.push((family, vec![item])),
            }
        }
        families.sort_by_key(|((sort, values), _)| (*sort != Sort::Pieces, values.is_none()));
        let of = |is_added: bool| {
            families.iter().map(move |((sort, _), items)| Self {
                items: items.clone(),
                sort: is_added.then_some(*sort),
                ..Self::default()
            })
        };
        of(true).chain(of(false)).collect()
    }

    /// The charge of the table at this place among those of one order.
    pub fn charge(&self, place: usize) -> Charge {
        self.sort.map_or(Charge::All, |sort| Charge::Own { sort, or_none: place == 0 })
    }

    /// A lone table does better to count every move.
    pub fn is_worth(&self, patterns: &[Pattern]) -> bool {
        patterns.len() > usize::from(self.sort.is_some())
    }

    /// No item is in two of them.
    pub fn shares(&self, model: &Model, homes: &[Scalar], size: usize, order: usize) -> Vec<Share> {
        let mut left = self.items.clone();
        left.sort_by_key(|&item| {
            if order.is_multiple_of(2) { homes[item] } else { Scalar(homes[item].1, homes[item].0) }
        });
        if order >= 2 {
            left.reverse();
        }
        let tokens = |item: usize| model.items[item].tokens;
        let room = |item: usize| {
            if let Subject::Pieces(_) = model.items[item].subject { tokens(item) } else { 1 }
        };
        let apart =
            |a: usize, b: usize| homes[a].0.abs_diff(homes[b].0) + homes[a].1.abs_diff(homes[b].1);
        let mut shares = Vec::new();
        while !left.is_empty()
            && shares.len() < if self.sort.is_some() { MAX_ADDED } else { MAX_APART }
        {
            let first = left.remove(0);
            let Some(mut free) = size.checked_sub(room(first)) else {
                let kept =
                    (1..=size).take_while(|&kept| choose(tokens(first), kept) <= MAX_VIEWS).last();
                shares.extend(kept.map(|kept| vec![(first, kept)]));
                continue;
            };
            let mut share = vec![(first, tokens(first))];
            let distance = |item, share: &Share| {
                share.iter().map(|&(other, _)| apart(item, other)).sum::<u64>()
            };
            while let Some(next) = (0..left.len())
                .filter(|&it| room(left[it]) <= free)
                .min_by_key(|&it| distance(left[it], &share))
            {
                let item = left.remove(next);
                free -= room(item);
                share.push((item, tokens(item)));
            }
            share.sort_unstable();
            shares.push(share);
        }
        shares
    }

    /// Takes the first tables of a new size.
    pub fn accept(&mut self, size: usize, tables: Sum) {
        (self.size, self.orders, self.needs) = (size, 1, 0);
        self.work = tables.iter().map(|table| table.work).sum();
        self.projecting = tables.iter().map(|table| table.projecting).sum();
        self.sums.drain(..self.sums.len() - std::mem::take(&mut self.current));
        self.add(tables);
    }

    pub fn add(&mut self, tables: Sum) {
        let sums = if self.sort.is_some() {
            vec![tables]
        } else {
            tables.into_iter().map(|table| vec![table]).collect()
        };
        self.current += sums.len();
        self.sums.extend(sums);
    }
}
