//! Fills a table in one pass, outwards from the wins, where each move can be undone at its cost.
//!
//! That they can is only a guess, so the pass checks all that makes its entries sound: each
//! arrangement that may win has zero, and no move lowers an entry by more than it costs. Every move
//! of an arrangement with an entry leads to another with one, so that holds along any path from it.

use super::moves::{Balance, Moves};
use super::{MAX_UNITS, UNREACHED};
use crate::guide::Failure;

const ZERO: u8 = UNREACHED + 1;

/// Tells whether the entries are sound. If not, some have been written.
pub fn fill(moves: &mut Moves, goals: Vec<u32>, entries: &mut [u8]) -> Result<bool, Failure> {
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
                    match cost {
                        0 => {
                            holds &= settle(&mut entries[target as usize], entry, 0, || {
                                free.push(target)
                            })
                        }
                        _ => next.push(target),
                    }
                    match entry {
                        ZERO => among_wins.push((index, target)),
                        _ => balance.add(index, target),
                    }
                })?;
                if !holds || may_win && entry != ZERO || moves.memo.has_costs() {
                    return Ok(false);
                }
                moves.hold(|| {
                    len + 4 * (layer.len() + next.len() + free.len() + 2 * among_wins.len())
                })?;
            }
        }
        // A goal that no level can reach may have moves to others that cannot be undone.
        let leaving = among_wins.drain(..).filter(|&(_, to)| entries[to as usize] != ZERO);
        leaving.for_each(|(from, to)| balance.add(from, to));
        if next.is_empty() {
            return Ok(holds && balance.is_even());
        }
    }
    Ok(false)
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
