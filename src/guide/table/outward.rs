//! Fills a table in one pass, outwards from the wins, where each move can be undone at its cost.
//!
//! That it can is only a guess, so the pass checks all that makes its entries sound: each
//! arrangement that may win has zero, and no move lowers an entry by more than it costs. Every move
//! of an arrangement with an entry leads to another with one, so that holds along any path from it.

use super::moves::{Balance, Moves};
use super::{MAX_UNITS, UNREACHED};
use crate::guide::Failure;

const ZERO: u8 = UNREACHED + 1;

/// A check that fails makes the pattern [unprojectable](Failure::Unprojectable) in this way.
pub fn fill(moves: &mut Moves, goals: Vec<u32>, entries: &mut [u8]) -> Result<(), Failure> {
    let (mut layer, mut next, mut free) = (Vec::new(), goals, Vec::new());
    let (mut balance, mut holds, len) = (Balance::default(), true, entries.len());
    let mut among_wins = Vec::new();
    for entry in ZERO..=ZERO + MAX_UNITS as u8 {
        std::mem::swap(&mut layer, &mut next);
        next.clear();
        layer.sort_unstable();
        for &first in &layer {
            // A move that costs 1 leads here from the last layer.
            holds &= settle(&mut entries[first as usize], entry, 2, || free.push(first));
            while let Some(index) = free.pop() {
                let may_win = moves.expand(index, |cost, target| {
                    if cost == 0 {
                        let own = &mut entries[target as usize];
                        holds &= settle(own, entry, 0, || free.push(target));
                    } else {
                        next.push(target);
                    }
                    match entry {
                        ZERO => among_wins.push((index, target)),
                        _ => balance.add(index, target),
                    }
                })?;
                if !holds || may_win && entry != ZERO || moves.memo.has_costs() {
                    return Err(Failure::Unprojectable);
                }
                moves.hold(|| {
                    len + 4 * (layer.len() + next.len() + free.len() + 2 * among_wins.len())
                })?;
            }
        }
        // Moves among the wins need no inverses: those of a goal that no level reaches often have none.
        let leaving = among_wins.drain(..).filter(|&(_, to)| entries[to as usize] != ZERO);
        leaving.for_each(|(from, to)| balance.add(from, to));
        if next.is_empty() {
            return (holds && balance.is_even()).then_some(()).ok_or(Failure::Unprojectable);
        }
    }
    Err(Failure::Unprojectable)
}

/// Gives an arrangement its entry if it has none. Otherwise it tells whether the one that it has is
/// lower by at most `slack`.
#[inline(always)]
fn settle(own: &mut u8, entry: u8, slack: u8, if_new: impl FnOnce()) -> bool {
    if *own == UNREACHED {
        *own = entry;
        if_new();
    }
    entry - *own <= slack
}
