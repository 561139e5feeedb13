//! How unlikely a shortest solution is to be found by luck.

use std::fmt;

use super::graph::{Edge, Graph, Id};
use crate::search::{Reason, Watch};

/// About what the work takes for each state.
const BYTES_PER_STATE: u64 = 32;

/// How many coin tosses' worth of luck it takes to play a shortest solution blind.
///
/// Think of a player who never wastes a move, but cannot see the goal. At each turn they pick at
/// random among the moves that win at the least cost, or that reach a position by a cheapest way
/// for no more than that cost. If they win one game in 2<sup>*n*</sup>, the difficulty is *n* bits.
/// So a corridor has none, however long it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Difficulty {
    tenths: u64,
}

impl Difficulty {
    pub(super) const NONE: Self = Self { tenths: 0 };

    /// To one decimal place.
    pub fn bits(self) -> f64 {
        self.tenths as f64 / 10.0
    }

    /// The graph must reach as far as its first win. `useful` is as [`Graph::on_best_paths`] gives it.
    pub(super) fn of(
        graph: &Graph,
        useful: &[bool],
        watch: &Watch,
    ) -> Result<Option<Self>, Reason> {
        let Some(least) = graph.least_cost() else { return Ok(None) };
        let _room = watch.claim(BYTES_PER_STATE * graph.nodes.len() as u64)?;
        let cost = |id: Id| graph.nodes[id as usize].cost;
        let is_cheapest = |edge: &Edge| graph.is_tight(*edge) && cost(edge.to) <= least;
        // Off the best paths only depths matter, and those only to moves that cost nothing.
        let needs_depths = graph.costs.contains(&0);

        let (mut order, mut depths) = (vec![0], vec![u32::MAX; graph.nodes.len()]);
        depths[0] = 0;
        for next in 0.. {
            let Some(&from) = order.get(next) else { break };
            for Edge { to, .. } in graph.edges(from).filter(is_cheapest) {
                if (needs_depths || useful[to as usize]) && depths[to as usize] == u32::MAX {
                    depths[to as usize] = depths[from as usize] + 1;
                    order.push(to);
                }
            }
        }
        // A move that costs nothing is wasted unless it leads deeper, so no play goes in a circle.
        let rank = |id: Id| (cost(id), depths[id as usize]);
        order.sort_by_key(|&id| rank(id));
        watch.check()?;

        let mut wins = vec![0_u32; graph.nodes.len()];
        graph
            .wins
            .iter()
            .filter(|win| win.total == least)
            .for_each(|win| wins[win.from as usize] += 1);
        // Chances are kept as logarithms, since a long solution's is too small for a float.
        let (mut chances, mut won) =
            (vec![f64::NEG_INFINITY; graph.nodes.len()], f64::NEG_INFINITY);
        chances[0] = 0.0;
        for from in order {
            let onward =
                || graph.edges(from).filter(|it| is_cheapest(it) && rank(it.to) > rank(from));
            let wins = f64::from(wins[from as usize]);
            let each = chances[from as usize] - (wins + onward().count() as f64).log2();
            onward().for_each(|Edge { to, .. }| add(&mut chances[to as usize], each));
            if wins > 0.0 {
                add(&mut won, each + wins.log2());
            }
        }
        Ok(Some(Self { tenths: (-10.0 * won).round() as u64 }))
    }
}

/// Adds one chance to another, both as logarithms.
fn add(sum: &mut f64, chance: f64) {
    let (high, low) = (sum.max(chance), sum.min(chance));
    *sum = high + (1.0 + (low - high).exp2()).log2();
}

impl fmt::Display for Difficulty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} bits", self.bits())
    }
}
