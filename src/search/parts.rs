//! Divides a breadth-first search at one of its layers, so that it can stop at an early win.
//!
//! Each part of that layer is searched to its end before the next begins, as if the others were dead
//! ends. A layer is in the order of the paths to it, so of all the wins at one cost, the first part
//! that has any gives the one that the whole search would. That is the answer only if no win is cheaper.

use std::ops::Range;

use super::{Reason, Visited, Watch};

/// With more, the states that several parts visit outweigh those that are saved.
const MAX_PARTS: usize = 16;
/// Each part stores the states of the stem again, so a search with more is not divided.
const MAX_STEM: usize = 1 << 14;

pub struct Parts {
    /// The states as far as the end of the divided layer.
    stem: Vec<u64>,
    /// That layer, and its depth.
    pub layer: Range<usize>,
    pub depth: u64,
    begun: usize,
    /// Of the parts that are over: the states beyond their stems, and all those of the largest.
    pub earlier: u64,
    pub largest: u64,
}

impl Parts {
    /// The layer is the last of those visited. It gives none if the stem is too long.
    pub fn new(visited: &Visited, layer: Range<usize>, depth: u64) -> Option<Self> {
        (layer.end <= MAX_STEM).then(|| {
            let stem = visited.queue().runs().flatten().copied().collect();
            Self { stem, layer, depth, begun: 0, earlier: 0, largest: 0 }
        })
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&self.stem[..]) as u64
    }

    /// The places of the next part's parents, if there is one. It leaves only the stem visited.
    pub fn next(
        &mut self,
        visited: &mut Visited,
        watch: &Watch,
    ) -> Result<Option<Range<usize>>, Reason> {
        let count = self.layer.len().min(MAX_PARTS);
        if self.begun == count {
            return Ok(None);
        }
        self.earlier += (visited.len() - self.layer.end) as u64;
        self.largest = self.largest.max(visited.len() as u64);
        self.begun += 1;
        visited.empty();
        visited.insert(&mut self.stem.clone(), watch, self.bytes())?;
        let end_of = |part| self.layer.start + self.layer.len() * part / count;
        Ok(Some(end_of(self.begun - 1)..end_of(self.begun)))
    }
}
