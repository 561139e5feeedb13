//! Tables, combined into one bound.

use std::sync::Arc;

use super::model::Arrangement;
use super::table::Table;
use crate::search::NEVER;

/// Tables whose costs are disjoint, so that their bounds add up. A lone table may count every move.
pub type Sum = Vec<Arc<Table>>;

/// Its bound is the greatest of those of its sums, which come with the most telling first.
#[derive(Clone, Default)]
pub struct Guide {
    pub(super) sums: Vec<Sum>,
}

pub fn bound_of(sum: &Sum, arrangement: &Arrangement) -> u32 {
    sum.iter().fold(0, |total, table| total.saturating_add(table.bound(arrangement)))
}

impl Guide {
    pub fn is_empty(&self) -> bool {
        self.sums.is_empty()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.tables().map(Arc::as_ptr).eq(other.tables().map(Arc::as_ptr))
    }

    pub fn has_outward_table(&self) -> bool {
        self.tables().any(|table| table.is_outward)
    }

    pub(super) fn tables(&self) -> impl Iterator<Item = &Arc<Table>> {
        self.sums.iter().flatten()
    }

    /// No win from a position costs less. It is none if there is no win.
    pub fn bound(&self, arrangement: &Arrangement) -> Option<u64> {
        let bound = self.sums.iter().map(|sum| bound_of(sum, arrangement)).max().unwrap_or(0);
        (bound != NEVER).then_some(bound.into())
    }

    /// A number that falls as any part of a position comes nearer to a win. It bounds nothing.
    pub fn estimate(&self, arrangement: &Arrangement) -> Option<u64> {
        self.tables().try_fold(0, |estimate, table| {
            let (total, views) = table.total(arrangement);
            (total < u64::from(NEVER)).then(|| estimate + 16 * total / views)
        })
    }

    /// Whether the tables allow for a move, which wins if it leads to no position. If they do for
    /// every move, the bound is sound.
    pub fn allows(&self, from: &Arrangement, cost: u64, to: Option<&Arrangement>) -> bool {
        self.sums.iter().all(|sum| {
            // What follows a position that a table left out as dead is not in that table.
            if sum.iter().any(|table| table.gaps(from) != (false, false)) {
                return true;
            }
            let (before, after) = (bound_of(sum, from), to.map_or(0, |to| bound_of(sum, to)));
            let rounding: u64 = sum.iter().map(|table| u64::from(table.unit) - 1).sum();
            let is_known = to.is_none_or(|to| sum.iter().all(|table| !table.gaps(to).0));
            let is_gradual = before != NEVER
                && u64::from(before) <= cost.saturating_add(u64::from(after) + rounding);
            is_known && (after == NEVER || is_gradual)
        })
    }

    /// The same tables, each counted twice, to show that such a mistake is caught.
    pub fn sabotaged(mut self) -> Self {
        self.sums.iter_mut().for_each(|sum| sum.extend_from_within(..));
        self
    }
}
