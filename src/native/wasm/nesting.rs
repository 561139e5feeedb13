//! Finds the nested `block`s and `loop`s that a function's jumps need, since WebAssembly has no `goto`.
//!
//! The blocks of scalar code keep their order. A jump back needs a `loop` that begins at its target,
//! and may end as late as it likes. A jump ahead needs a `block` that ends at its target, and may
//! begin as early as it likes. So each is stretched until it overlaps no other in part.

use crate::native::scalar::Function;

/// A stretch of places in [`Function::order`].
#[derive(Clone, Copy)]
pub struct Scope {
    pub start: usize,
    pub end: usize,
    pub is_loop: bool,
}

pub struct Nesting {
    /// For each block, its place.
    pub places: Vec<usize>,
    /// For each place, the scopes that begin there, the innermost first.
    pub opening: Vec<Vec<Scope>>,
}

impl Scope {
    /// The place to which a branch to it leads.
    pub fn target(self) -> usize {
        if self.is_loop { self.start } else { self.end }
    }
}

impl Nesting {
    pub fn of(function: &Function) -> Result<Self, String> {
        let count = function.order.len();
        let mut places = vec![0; function.blocks.len()];
        function.order.iter().enumerate().for_each(|(place, &block)| places[block] = place);
        let (mut first_sources, mut loop_ends) = (vec![None; count], vec![None; count]);
        for (from, &block) in function.order.iter().enumerate() {
            for to in function.blocks[block].end.edges().iter().map(|edge| places[edge.to]) {
                if to > from {
                    first_sources[to].get_or_insert(from);
                } else {
                    loop_ends[to] = Some(from + 1);
                }
            }
        }

        let mut scopes = Vec::new();
        for start in (0..count).rev() {
            if let Some(own_end) = loop_ends[start] {
                let end = loop_ends[start..own_end].iter().flatten().copied().fold(0, usize::max);
                loop_ends[start] = Some(end);
                scopes.push(Scope { start, end, is_loop: true });
            }
            let end = start;
            scopes.extend(first_sources[end].map(|start| Scope { start, end, is_loop: false }));
        }
        scopes.sort_by_key(|scope| (scope.end, !scope.is_loop));

        let (mut opening, mut outermost) = (vec![Vec::new(); count], Vec::<Scope>::new());
        for mut scope in scopes {
            while let Some(inner) = outermost.pop_if(|inner| inner.end > scope.start) {
                if scope.is_loop && inner.start < scope.start {
                    return Err("a jump leads into a loop".into());
                }
                scope.start = scope.start.min(inner.start);
            }
            outermost.push(scope);
            opening[scope.start].push(scope);
        }
        Ok(Self { places, opening })
    }
}
