//! Lists the arrangements of a pattern that a level may reach, and the moves between them.
//!
//! It takes them in sweeps by rising index. Neighbouring indexes differ in few tokens, so their
//! moves take the same branches and lead to the same lines of the cache.

use super::moves::{Balance, Moves};
use crate::guide::Failure;
use crate::guide::memo::MAX_COSTS;
use crate::guide::pattern::MAX_INDEXES;

/// An edge is an index, and above it the place of its cost.
pub const COST_SHIFT: u32 = MAX_INDEXES.ilog2();
const _: () = assert!(MAX_COSTS << COST_SHIFT >> 1 <= 1 << 31);

#[derive(Default)]
pub struct Graph {
    /// A bit for each index.
    pub reached: Vec<u64>,
    /// The bits of those that wait to be expanded, and the words that the next sweep takes.
    waiting: Vec<u64>,
    next_sweep: Vec<u32>,
    /// The index of each state, in the order in which they were expanded.
    pub indexes: Vec<u32>,
    /// Each state's edges, end to end, and where they end.
    pub edges: Vec<u32>,
    pub ends: Vec<u32>,
    /// The indexes that may be wins.
    pub wins: Vec<u32>,
    pub balance: Balance,
}

impl Graph {
    /// There are `len` indexes.
    pub fn explore(moves: &mut Moves, len: usize, starts: &[u32]) -> Result<Self, Failure> {
        let (bits, mut sweep) = (|| vec![0; len.div_ceil(64)], Vec::new());
        let mut graph = Self { reached: bits(), waiting: bits(), ..Self::default() };
        starts.iter().for_each(|&index| graph.reach(index, None));
        while let Some(index) = graph.take(&mut sweep) {
            let may_win = moves.expand(index, |cost, target| {
                graph.edges.push(cost << COST_SHIFT | target);
                graph.balance.add(index, target);
                graph.reach(target, Some(index / 64));
            })?;
            graph.indexes.push(index);
            graph.ends.push(u32::try_from(graph.edges.len()).map_err(|_| Failure::TooLarge)?);
            if may_win {
                graph.wins.push(index);
            }
            moves.hold(|| graph.bytes())?;
        }
        Ok(graph)
    }

    /// Has an index wait, if it is new. The word that is being swept needs no further sweep.
    #[inline(always)]
    fn reach(&mut self, index: u32, swept: Option<u32>) {
        let word = index as usize / 64;
        let new = !self.reached[word] & 1 << (index % 64);
        if (self.waiting[word] == 0) & (swept != Some(index / 64)) & (new != 0) {
            self.next_sweep.push(index / 64);
        }
        self.reached[word] |= new;
        self.waiting[word] |= new;
    }

    /// Takes out the next index that waits. A sweep holds its words in falling order.
    #[inline(always)]
    fn take(&mut self, sweep: &mut Vec<u32>) -> Option<u32> {
        loop {
            if sweep.is_empty() {
                std::mem::swap(sweep, &mut self.next_sweep);
                sweep.sort_unstable_by_key(|&word| std::cmp::Reverse(word));
            }
            let word = *sweep.last()?;
            let bits = self.waiting[word as usize];
            if bits != 0 {
                self.waiting[word as usize] &= bits - 1;
                return Some(64 * word + bits.trailing_zeros());
            }
            sweep.pop();
        }
    }

    /// Its memory, with what the search backwards and the table will add.
    fn bytes(&self) -> usize {
        8 * self.edges.len() + 20 * self.indexes.len() + 100 * self.reached.len()
    }
}
