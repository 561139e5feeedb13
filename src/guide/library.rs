//! Keeps tables for later levels, with the credit that earlier ones have earned for larger tables.
//!
//! What a level does must not depend on how threads are timed. So a table is shared only where the
//! level would have made the very same, and is charged for as if it had; and credit counts only
//! from the next [`Library::settle`] on, at which no level is being solved.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Duration;

use foldhash::HashMap;

use super::model::{Arrangement, Model};
use super::pattern::Pattern;
use super::table::Table;
use super::{Failure, Meter};
use crate::search::Watch;

const POLL_EVERY: Duration = Duration::from_millis(1);
/// Credit is kept for at most this many sorts of level.
const MAX_ACCOUNTS: usize = 1 << 12;

#[derive(Default)]
pub struct Library(Mutex<Stock>);

#[derive(Default)]
struct Stock {
    shelves: Vec<Arc<Shelf>>,
    /// States visited, by the hash of a key.
    credit: HashMap<u64, u64>,
    unsettled: Vec<(u64, u64)>,
    is_in_batch: bool,
}

/// The tables of the levels with one [key](Model::key).
struct Shelf {
    key: Vec<u8>,
    tables: Mutex<HashMap<Pattern, Arc<Mutex<Option<Attempt>>>>>,
}

struct Attempt {
    result: Result<Arc<Table>, Failure>,
    budget: u64,
    spent: u64,
}

/// One level's use of a library.
pub struct Loan<'a> {
    library: &'a Library,
    shelf: Arc<Shelf>,
    account: u64,
    pub credit: u64,
    is_in_batch: bool,
}

impl Library {
    /// Lets the credit so far count. Until the next call, levels are solved one by one, or else in any order.
    pub fn settle(&self, is_in_batch: bool) {
        let Stock { credit, unsettled, is_in_batch: noted, .. } = &mut *lock(&self.0);
        *noted = is_in_batch;
        if credit.len() > MAX_ACCOUNTS {
            credit.clear();
        }
        unsettled
            .drain(..)
            .for_each(|(account, states)| *credit.entry(account).or_default() += states);
    }

    pub(super) fn open(&self, model: &Model) -> Loan<'_> {
        let (key, stock) = (model.key(), &mut *lock(&self.0));
        let account = foldhash::fast::FixedState::default().hash_one(&key);
        stock.shelves.retain(|shelf| shelf.key == key || Arc::strong_count(shelf) > 1);
        let shelf =
            stock.shelves.iter().find(|shelf| shelf.key == key).cloned().unwrap_or_else(|| {
                stock.shelves.push(Arc::new(Shelf { key, tables: Mutex::default() }));
                stock.shelves[stock.shelves.len() - 1].clone()
            });
        let credit = stock.credit.get(&account).copied().unwrap_or(0);
        Loan { library: self, shelf, account, credit, is_in_batch: stock.is_in_batch }
    }
}

impl Loan<'_> {
    /// Finds or makes a table, and tells the work that it counts as. One that is filled outwards is
    /// the same for every start, so it is kept apart from the one that takes its place where it fails.
    pub fn table(
        &self,
        model: &Model,
        pattern: &Pattern,
        start: &Arrangement,
        budget: u64,
        watch: &Watch,
    ) -> (Result<Arc<Table>, Failure>, u64) {
        let slot = lock(&self.shelf.tables).entry(pattern.clone()).or_default().clone();
        let mut attempt = loop {
            match (slot.try_lock(), watch.check()) {
                (_, Err(reason)) => return (Err(Failure::Stopped(reason)), 0),
                (Ok(attempt), _) => break attempt,
                (Err(TryLockError::Poisoned(poisoned)), _) => break poisoned.into_inner(),
                (Err(TryLockError::WouldBlock), _) => std::thread::sleep(POLL_EVERY),
            }
        };
        let serves = |known: &Attempt| match &known.result {
            Ok(table) => table.is_outward || self.can_share(table) && !table.gaps(start).0,
            Err(Failure::OverBudget) => budget <= known.budget,
            Err(Failure::Stopped(_)) => false,
            Err(_) => true,
        };
        let known = match &mut *attempt {
            Some(known) if serves(known) => known,
            stale => {
                *stale = None;
                let most_bytes = watch.limits.memory.map_or(u64::MAX, |most| most / 3);
                let spent = &std::cell::Cell::new(0);
                let result = watch.claim(0).map_err(Failure::Stopped).and_then(|claim| {
                    Table::new(model, pattern, start, Meter::new(budget, most_bytes, claim, spent))
                });
                stale.insert(Attempt { result: result.map(Arc::new), budget, spent: spent.get() })
            }
        };
        if known.spent > budget {
            return (Err(Failure::OverBudget), budget);
        }
        let (result, work) = (known.result.clone(), known.spent);
        drop(attempt);
        let goals_misled = match &result {
            Ok(table) => table.is_outward && table.gaps(start).0,
            Err(failure) => *failure == Failure::Unprojectable && pattern.goals().is_some(),
        };
        if !goals_misled {
            return (result, work);
        }
        let (result, more) =
            self.table(model, &pattern.without_goals(), start, budget - work, watch);
        (result, work + more)
    }

    /// Whether any level that finds its start in a table may use it.
    pub fn can_share(&self, table: &Table) -> bool {
        table.is_reversible || !self.is_in_batch
    }

    pub fn earn(&self, states: u64) {
        lock(&self.library.0).unsettled.push((self.account, states));
    }
}

/// A panic on another thread is raised again when it is joined.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
