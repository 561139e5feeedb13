//! Chooses what to keep, within a budget of work.
//!
//! Every pattern keeps the *core*: the few single pieces and vars that most moves change. The other
//! items fall into families, and a [`Scheme`] shares one family out among tables. All schemes grow
//! for a while, the cheapest first. Then the one whose bounds are highest on a sample of positions
//! gets the rest of the budget.

mod scheme;

use std::sync::Arc;

use super::Failure;
use super::bounds::{Guide, Sum, bound_of};
use super::library::{Library, Loan};
use super::model::{Arrangement, Model, Spot, Subject};
use super::pattern::{Charge, Group, Pattern};
use super::table::Table;
use crate::ir::Scalar;
use crate::optimisations::{FastPath, Optimisations};
use crate::search::{Claim, NEVER, Reason, Watch};
use scheme::{ORDERS, Scheme};

/// The most arrangements of the core, unless its first item has more.
const MAX_CORE: usize = 1 << 13;
/// The most work that goes on comparing schemes.
const MAX_TRIAL: u64 = 100_000_000;
/// A third way to share a family out gains little, so it is made only if this many are affordable.
const LATE_ORDER_PRICE: u64 = 8;
/// The most sums in a guide. Each must raise the bound by one over this share of the sample.
const MAX_SUMS: usize = 6;
const LEAST_SHARE: usize = 16;

pub struct Planner<'a> {
    model: &'a Model<'a>,
    watch: &'a Watch<'a>,
    loan: Loan<'a>,
    start: Arrangement,
    /// For each item, the spots on which it may lie in a position that can be reached and won.
    spots: Vec<Arc<[Spot]>>,
    /// For each item, its [`Group::goals`].
    goals: Vec<Option<Arc<[Spot]>>>,
    seeks_goals: bool,
    /// For each item, roughly where on the board or in its table it belongs.
    homes: Vec<Scalar>,
    core: Vec<usize>,
    /// The least budget with which the core is worth another try, until it is settled.
    core_needs: Option<u64>,
    core_table: Option<Arc<Table>>,
    schemes: Vec<Scheme>,
    spent: u64,
    claim: Claim<'a>,
    bytes: u64,
    /// Whether the rules did something that a pattern could not follow.
    pub(super) met_unprojectable: bool,
}

impl<'a> Planner<'a> {
    pub fn new(
        model: &'a Model,
        library: &'a Library,
        watch: &'a Watch,
        optimisations: Optimisations,
    ) -> Self {
        let start = model.arrangement(model.start);
        let mut planner = Self {
            model,
            watch,
            loan: library.open(model),
            spots: model.items.iter().map(|item| (0..item.spots as Spot).collect()).collect(),
            goals: vec![None; model.items.len()],
            seeks_goals: FastPath::OutwardTable.is_allowed(optimisations),
            homes: (0..model.items.len())
                .map(|item| place_of(model, item, start.0[item][0]))
                .collect(),
            start,
            core: core_of(model),
            core_needs: Some(0),
            core_table: None,
            schemes: Vec::new(),
            spent: 0,
            claim: Claim::empty(watch),
            bytes: 0,
            met_unprojectable: false,
        };
        planner.core_needs.take_if(|_| model.items.is_empty());
        planner
    }

    /// The states that earlier levels visited with these tables.
    pub fn credit(&self) -> u64 {
        self.loan.credit
    }

    /// Notes that a guide served a search of so many states, so that later levels may invest more.
    pub fn earn(&self, guide: &Guide, states: u64) {
        if guide.tables().all(|table| self.loan.can_share(table)) {
            self.loan.earn(states);
        }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Makes tables until the work so far would pass `allowed`.
    pub fn invest(&mut self, allowed: u64, sample: &[Arrangement]) -> Result<(), Reason> {
        self.settle_core(allowed)?;
        let trial = (self.spent + allowed.saturating_sub(self.spent) / 2).min(MAX_TRIAL);
        while let Some((work, cheapest)) =
            (0..self.schemes.len()).filter_map(|it| Some((self.next_work(it)?, it))).min()
        {
            // A scheme that has no table yet may go past the trial, or it could never be judged.
            let most = if self.schemes[cheapest].size == 0 { allowed } else { trial };
            if self.spent + work >= most {
                break;
            }
            self.grow(cheapest, most)?;
        }
        let scores = self.scores(sample);
        let best = (0..self.schemes.len())
            .rev()
            .filter(|&it| self.schemes[it].size > 0)
            .max_by_key(|&it| scores[it]);
        let Some(best) = best else { return Ok(()) };
        while self.next_work(best).is_some_and(|work| self.spent + work < allowed) {
            self.grow(best, allowed)?;
        }
        while let Scheme { orders: orders @ ..ORDERS, work, .. } = self.schemes[best]
            && self.spent + work * if orders < 2 { 1 } else { LATE_ORDER_PRICE } < allowed
        {
            self.widen(best, allowed)?;
        }
        Ok(())
    }

    /// A guide with every table that there is.
    pub fn everything(&self) -> Guide {
        let of_schemes = self.schemes.iter().flat_map(|scheme| scheme.sums.iter().rev().cloned());
        Guide { sums: of_schemes.chain(self.core_table.clone().map(|table| vec![table])).collect() }
    }

    /// A guide with the sums that tell most about a sample.
    pub fn choose(&self, sample: &[Arrangement]) -> Guide {
        let sums = self.everything().sums;
        let marks = marks(&sums, sample);
        let (mut guide, mut best) = (Guide::default(), vec![0; sample.len()]);
        while guide.sums.len() < MAX_SUMS {
            let gain = |marks: &[u64]| {
                marks.iter().zip(&best).map(|(mark, best)| mark.saturating_sub(*best)).sum::<u64>()
            };
            let next = marks
                .iter()
                .map(|marks| gain(marks))
                .enumerate()
                .rev()
                .max_by_key(|&(_, gain)| gain);
            let Some((next, _)) =
                next.filter(|&(_, gain)| gain as usize > sample.len() / LEAST_SHARE)
            else {
                break;
            };
            best.iter_mut().zip(&marks[next]).for_each(|(best, &mark)| *best = mark.max(*best));
            guide.sums.push(sums[next].clone());
        }
        guide
    }

    /// For each scheme, how high its bounds are.
    fn scores(&self, sample: &[Arrangement]) -> Vec<u64> {
        let sums: Vec<_> = self.schemes.iter().flat_map(|scheme| scheme.sums.clone()).collect();
        let mut marks = marks(&sums, sample).into_iter();
        let score = |scheme: &Scheme| {
            let own: Vec<_> = marks.by_ref().take(scheme.sums.len()).collect();
            (0..sample.len()).filter_map(|place| own.iter().map(|marks| marks[place]).max()).sum()
        };
        self.schemes.iter().map(score).collect()
    }

    fn settle_core(&mut self, allowed: u64) -> Result<(), Reason> {
        while let Some(needs) = self.core_needs.filter(|needs| self.spent + needs < allowed) {
            let (pattern, budget) = (self.pattern(&[], Charge::All), allowed - self.spent);
            if !self.core.is_empty() {
                match self.table(&pattern, allowed)? {
                    Ok(table) => {
                        self.learn(&table, 0);
                        self.core_table = Some(table);
                    }
                    Err(failure) => {
                        self.core_needs =
                            Some(if failure == Failure::OverBudget { 2 * budget } else { needs });
                        self.core.pop_if(|_| failure != Failure::OverBudget);
                        continue;
                    }
                }
            }
            (self.core_needs, self.schemes) = (None, Scheme::all(self.model, &self.core));
        }
        Ok(())
    }

    /// The core, with so many tokens of each of some other items.
    fn pattern(&self, share: &[(usize, usize)], charge: Charge) -> Pattern {
        let group = |item: usize, tokens, is_own| Group {
            item,
            tokens,
            spots: self.spots[item].clone(),
            goals: self.goals[item].clone(),
            is_own,
        };
        let core = self.core.iter().map(|&item| group(item, 1, false));
        Pattern {
            groups: core
                .chain(share.iter().map(|&(item, tokens)| group(item, tokens, true)))
                .collect(),
            charge,
        }
    }

    fn patterns(&self, scheme: usize, size: usize, order: usize) -> Vec<Pattern> {
        let scheme = &self.schemes[scheme];
        let shares = scheme.shares(self.model, &self.homes, size, order);
        shares
            .iter()
            .enumerate()
            .map(|(place, share)| self.pattern(share, scheme.charge(place)))
            .collect()
    }

    /// About the work of a scheme's next size, if it has one.
    fn next_work(&self, index: usize) -> Option<u64> {
        let scheme = &self.schemes[index];
        if scheme.is_over || self.is_lost() {
            return None;
        }
        if scheme.size == 0 {
            return Some(scheme.needs);
        }
        let ratio = total_size(&self.patterns(index, scheme.size + 1, 0))
            / total_size(&self.patterns(index, scheme.size, 0)).max(1.0);
        // The trees grow more slowly than the tables.
        let work = (scheme.work - scheme.projecting) as f64 * ratio
            + scheme.projecting as f64 * ratio.sqrt();
        Some((work as u64).max(scheme.needs).min(u64::MAX / 4))
    }

    /// Whether a table has found that the start is a dead end.
    fn is_lost(&self) -> bool {
        self.spots.iter().any(|spots| spots.is_empty())
    }

    fn grow(&mut self, index: usize, allowed: u64) -> Result<(), Reason> {
        let (size, budget) = (self.schemes[index].size + 1, allowed - self.spent);
        let patterns = self.patterns(index, size, 0);
        let is_new = size == 1 || patterns != self.patterns(index, size - 1, 0);
        if !self.schemes[index].is_worth(&patterns) || !is_new && size > scheme::MAX_SIZE {
            self.schemes[index].is_over = true;
            return Ok(());
        }
        if !is_new {
            self.schemes[index].size = size;
            return Ok(());
        }
        match self.tables(&patterns, allowed)? {
            Ok(tables) => {
                if size == 1 {
                    tables.iter().for_each(|table| self.learn(table, self.core.len()));
                }
                self.schemes[index].accept(size, tables);
            }
            Err(Failure::OverBudget) => self.schemes[index].needs = 2 * budget,
            Err(_) => self.schemes[index].is_over = true,
        }
        Ok(())
    }

    /// Shares a scheme's family out in another way, which then makes up for where the first is weak.
    fn widen(&mut self, index: usize, allowed: u64) -> Result<(), Reason> {
        let Scheme { size, orders, .. } = self.schemes[index];
        let patterns = self.patterns(index, size, orders);
        let is_alike = |other: Vec<Pattern>| {
            patterns.iter().all(|it| other.iter().any(|other| other.groups == it.groups))
        };
        if !(0..orders).any(|order| is_alike(self.patterns(index, size, order)))
            && let Ok(tables) = self.tables(&patterns, allowed)?
        {
            self.schemes[index].add(tables);
        }
        self.schemes[index].orders += 1;
        Ok(())
    }

    /// Those that can be made. A sum is sound without the others, unless the budget has run out.
    fn tables(
        &mut self,
        patterns: &[Pattern],
        allowed: u64,
    ) -> Result<Result<Sum, Failure>, Reason> {
        let (mut tables, mut skipped) = (Sum::new(), Failure::TooLarge);
        for pattern in patterns {
            match self.table(pattern, allowed)? {
                Ok(table) => tables.push(table),
                Err(Failure::Unprojectable) => skipped = Failure::Unprojectable,
                Err(failure) => return Ok(Err(failure)),
            }
        }
        Ok(if tables.is_empty() { Err(skipped) } else { Ok(tables) })
    }

    fn table(
        &mut self,
        pattern: &Pattern,
        allowed: u64,
    ) -> Result<Result<Arc<Table>, Failure>, Reason> {
        let most = self.watch.limits.memory.map_or(u64::MAX, |most| most / 4);
        if self.bytes.saturating_add(pattern.size()) > most {
            return Ok(Err(Failure::TooLarge));
        }
        let budget = allowed.saturating_sub(self.spent);
        let (result, work) = self.loan.table(self.model, pattern, &self.start, budget, self.watch);
        self.spent += work;
        self.met_unprojectable |= matches!(result, Err(Failure::Unprojectable));
        match &result {
            Ok(table) => self.bytes += table.bytes(),
            Err(Failure::Stopped(reason)) => return Err(*reason),
            Err(_) => {}
        }
        self.claim.resize(self.bytes).map(|()| result)
    }

    /// Narrows the spots of a table's groups from `first` on, and notes where they belong.
    fn learn(&mut self, table: &Table, first: usize) {
        for (group, survey) in table.pattern.groups.iter().zip(&table.surveys).skip(first) {
            self.spots[group.item] = survey.live.clone();
            let is_known = table.is_reversible && self.model.items[group.item].tokens == 1;
            self.goals[group.item] =
                (is_known && self.seeks_goals).then(|| survey.winning[..].into());
            if let [spot] = survey.winning[..] {
                self.homes[group.item] = place_of(self.model, group.item, spot);
            }
        }
    }
}

fn total_size(patterns: &[Pattern]) -> f64 {
    patterns.iter().map(|pattern| pattern.size() as f64).sum()
}

/// For each sum, its bound on each position. A dead end counts for more than any other.
fn marks(sums: &[Sum], sample: &[Arrangement]) -> Vec<Vec<u64>> {
    let of_sum = |sum: &Sum| sample.iter().map(|it| u64::from(bound_of(sum, it))).collect();
    let mut marks: Vec<Vec<_>> = sums.iter().map(of_sum).collect();
    let highest = marks.iter().flatten().copied().filter(|&mark| mark != u64::from(NEVER)).max();
    marks.iter_mut().flatten().for_each(|mark| *mark = (*mark).min(2 * highest.unwrap_or(0) + 8));
    marks
}

/// Single pieces and plain vars: first those that a win reads, and then those that most moves change.
fn core_of(model: &Model) -> Vec<usize> {
    let is_single = |&item: &usize| match &model.items[item].subject {
        Subject::Pieces(traits) => model.game.rules.kinds[traits.kind.0].single,
        Subject::Site { array, .. } => {
            model.game.rules.vars.get(*array).is_some_and(|var| var.indexes.is_empty())
        }
        Subject::Value { .. } => false,
    };
    let (mut core, winning) =
        (Vec::from_iter((0..model.items.len()).filter(is_single)), model.parts_that_win());
    core.sort_by_cached_key(|&item| {
        let part = model.part_of(item);
        let writers = model.analysis.moves.iter().filter(|effects| effects.writes.contains(&part));
        std::cmp::Reverse((winning.contains(&part), writers.count()))
    });
    let mut size = 1;
    core.retain(|&item| {
        let fits = size == 1 || size * model.items[item].spots <= MAX_CORE;
        size *= if fits { model.items[item].spots } else { 1 };
        fits
    });
    core
}

/// Where a spot lies: on the board, or along a row of entries.
fn place_of(model: &Model, item: usize, spot: Spot) -> Scalar {
    let site = match model.items[item].subject {
        Subject::Pieces(ref traits) => return model.piece_on(traits, spot).at.unwrap_or_default(),
        Subject::Site { site, .. } => site,
        Subject::Value { array, .. } => model.arrays[array].sites.start + usize::from(spot),
    };
    let cell = site.checked_sub(model.start.vars.len());
    cell.map_or(Scalar(0, site as i64), |cell| model.game.stage.geometry.cell(cell))
}
