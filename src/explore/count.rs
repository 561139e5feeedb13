//! Counts the solutions of least cost.

use std::fmt;

use foldhash::HashMap;
use num_bigint::BigUint;

use super::graph::{Edge, Graph, Id};
use crate::search::{Reason, Watch};

/// How many words of counts are added between two questions to the watch.
const WORDS_PER_CHECK: u64 = 1 << 14;

/// A number of solutions. Two differ if they differ in any move, even by the same states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Count {
    /// So many, in decimal digits, since they may not fit any machine integer.
    Exactly(String),
    /// Moves that cost nothing can go round in a circle on the way.
    Endless,
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Exactly(digits) => digits,
            Self::Endless => "endless",
        })
    }
}

/// `useful` is as [`Graph::on_best_paths`] gives it.
pub fn shortest_solutions(graph: &Graph, useful: &[bool], watch: &Watch) -> Result<Count, Reason> {
    let least = graph.least_cost();
    let mut last_moves = HashMap::<Id, u64>::default();
    for win in graph.wins.iter().filter(|win| Some(win.total) == least) {
        *last_moves.entry(win.from).or_default() += 1;
    }
    // Every way from the start along these edges to a last move is a shortest solution.
    let onward =
        |from| graph.edges(from).filter(|&edge| useful[edge.to as usize] && graph.is_tight(edge));

    let mut uncounted = vec![0_u32; graph.nodes.len()];
    let mut pending = vec![0];
    while let Some(from) = pending.pop() {
        for edge in onward(from) {
            if edge.to == 0 {
                return Ok(Count::Endless);
            }
            uncounted[edge.to as usize] += 1;
            pending.extend((uncounted[edge.to as usize] == 1).then_some(edge.to));
        }
    }

    // A state passes its count on once every edge into it is counted, which never happens on a cycle.
    let mut total = BigUint::ZERO;
    let mut partial = HashMap::<Id, BigUint>::default();
    let mut complete = vec![(0, BigUint::from(1_u8))];
    let (mut claim, mut unwatched) = (watch.claim(0)?, 0);
    while let Some((from, ways)) = complete.pop() {
        let words = 1 + ways.bits() / 64;
        unwatched += words;
        if unwatched >= WORDS_PER_CHECK {
            unwatched = 0;
            // The counts that are under way are all about as long as this one.
            claim.resize(8 * words * (partial.len() + complete.len()) as u64)?;
            watch.check()?;
        }
        if let Some(&wins) = last_moves.get(&from) {
            total += &ways * wins;
        }
        for Edge { to, .. } in onward(from) {
            *partial.entry(to).or_default() += &ways;
            uncounted[to as usize] -= 1;
            if uncounted[to as usize] == 0 {
                complete.extend(partial.remove_entry(&to));
            }
        }
    }
    Ok(if partial.is_empty() { Count::Exactly(total.to_string()) } else { Count::Endless })
}
