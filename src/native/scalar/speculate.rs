//! Replaces short branches by selections. Whether a step is blocked is hard to predict, and doing a
//! few dozen instructions in vain costs less than guessing wrong.
//!
//! What is run in vain must leave no trace. A load has its index clamped, a return has its condition
//! narrowed, and a store is sent to the [sink](SINK_WORDS), or writes what was there.

use super::prune::drop_unused_values;
use super::{Access, Bin, Edge, End, Function, Op, Range, SINK_WORDS, Sharing, Val};

/// The most instructions that are run in vain to save one branch.
const MAX_SPECULATED: usize = 64;

/// How far into a value to look, to see that it is a truth.
const TRUTH_DEPTH: usize = 8;

/// Tells whether it replaced a branch.
pub fn speculate(function: &mut Function) -> bool {
    let before = count_branches(function);
    let mut arrivals = vec![0; function.blocks.len()];
    function
        .order
        .iter()
        .flat_map(|&index| function.blocks[index].end.edges())
        .for_each(|edge| arrivals[edge.to] += 1);
    let mut merger = Merger { clamped: vec![false; function.nodes.len()], function, arrivals };
    // Inner branches come later, and must go first.
    for block in merger.function.order.clone().into_iter().rev() {
        while merger.merge(block) {}
    }
    let Merger { arrivals, .. } = merger;
    function.order.retain(|&block| block == 0 || arrivals[block] > 0);
    drop_unused_values(function);
    count_branches(function) < before
}

fn count_branches(function: &Function) -> usize {
    function.order.iter().filter(|&&block| function.blocks[block].end.edges().len() > 1).count()
}

struct Merger<'a> {
    function: &'a mut Function,
    /// How many edges lead to each block.
    arrivals: Vec<usize>,
    /// The loads whose index is already kept within their array.
    clamped: Vec<bool>,
}

impl Merger<'_> {
    /// Takes a successor into a block, if one can be taken.
    fn merge(&mut self, block: usize) -> bool {
        match self.function.blocks[block].end.clone() {
            // A long block is left where it is, or a chain of them would be moved again and again.
            End::Jump(edge)
                if self.arrivals[edge.to] == 1
                    && self.function.blocks[edge.to].body.len() <= MAX_SPECULATED =>
            {
                self.function.blocks[block].end = self.take(block, &edge, None);
                true
            }
            End::Branch(condition, [yes, no]) if yes.to == no.to => {
                self.function.blocks[block].end = End::Jump(self.join(block, condition, &yes, &no));
                true
            }
            End::Branch(condition, edges) => {
                (0..2).any(|side| self.merge_side(block, condition, &edges, side))
            }
            _ => false,
        }
    }

    /// Takes in one side of a branch, if it soon meets the other.
    fn merge_side(&mut self, block: usize, condition: Val, edges: &[Edge; 2], side: usize) -> bool {
        let (edge, other) = (&edges[side], &edges[1 - side]);
        let Some(cost) = self.cost(edge) else { return false };
        let meets_at = |next: &Edge| match (&self.function.blocks[other.to].end, self.cost(other)) {
            _ if next.to == other.to => true,
            (End::Jump(later), Some(more)) => later.to == next.to && cost + more <= MAX_SPECULATED,
            _ => false,
        };
        let end = &self.function.blocks[edge.to].end;
        let meeting = match end {
            End::Jump(next) => meets_at(next).then_some(0),
            _ => end.edges().iter().position(|next| next.to == other.to),
        };
        let Some(meeting) = meeting else { return false };

        let taken = if side == 0 { condition } else { self.negate(block, condition) };
        self.function.blocks[block].end = match self.take(block, edge, Some(taken)) {
            End::Branch(inner, next) => {
                let onwards = if meeting == 1 { inner } else { self.negate(block, inner) };
                let both = self.push(block, Op::Binary(Bin::And, taken, onwards), Range::TRUTH);
                End::Branch(
                    both,
                    [next[1 - meeting].clone(), self.join(block, taken, &next[meeting], other)],
                )
            }
            end => End::Branch(taken, [end.edges()[0].clone(), other.clone()]),
        };
        true
    }

    /// The instructions in the block that an edge leads to, if they can be run in vain.
    fn cost(&self, edge: &Edge) -> Option<usize> {
        let body = &self.function.blocks[edge.to].body;
        let is_harmless = |&value: &Val| match self.function.op(value) {
            Op::Load(access) => access.array.len > 0,
            Op::Store(access, _) => self.fits_sink(access) || self.is_within_array(access),
            Op::Binary(Bin::Div, ..) | Op::UndoableStore(..) | Op::Undo { .. } | Op::Call(..) => {
                false
            }
            _ => true,
        };
        (self.arrivals[edge.to] == 1
            && body.len() <= MAX_SPECULATED
            && body.iter().all(is_harmless))
        .then_some(body.len())
    }

    fn fits_sink(&self, Access { array, index, .. }: &Access) -> bool {
        let Op::Const(index @ 0..) = *self.function.op(*index) else { return false };
        let end = (index as usize + 1).saturating_mul(array.width).saturating_add(array.offset);
        array.sharing == Sharing::Output && end <= 8 * SINK_WORDS
    }

    fn is_within_array(&self, Access { array, index, .. }: &Access) -> bool {
        matches!(*self.function.op(*index), Op::Const(index) if (index as usize) < array.len)
    }

    /// Moves a block's instructions to the end of `into`, and gives its end. With a `guard`, they
    /// are made harmless for when it does not hold.
    fn take(&mut self, into: usize, edge: &Edge, guard: Option<Val>) -> End {
        let taken = std::mem::take(&mut self.function.blocks[edge.to]);
        self.arrivals[edge.to] = 0;
        for (param, &arg) in taken.params.iter().zip(&edge.args) {
            self.function.nodes[param.0].op = Op::Same(arg);
        }
        for value in taken.body {
            match (self.function.op(value).clone(), guard) {
                (Op::ReturnIf(condition, result), Some(guard)) => {
                    let both =
                        self.push(into, Op::Binary(Bin::And, guard, condition), Range::TRUTH);
                    self.function.nodes[value.0].op = Op::ReturnIf(both, result);
                }
                (Op::Store(access, stored), Some(guard)) if self.is_within_array(&access) => {
                    let old = self.push(into, Op::Load(access), Range::ANY);
                    let new = self.push(into, Op::Select(guard, stored, old), Range::ANY);
                    self.function.nodes[value.0].op = Op::Store(access, new);
                }
                (Op::Store(access, stored), Some(guard)) => {
                    let workspace = self.function.blocks[0].params[0];
                    let (guard, base) = self
                        .narrowed(into, guard, access.base, workspace)
                        .unwrap_or((guard, access.base));
                    let base = self.push(into, Op::Select(guard, base, workspace), Range::ANY);
                    self.function.nodes[value.0].op = Op::Store(Access { base, ..access }, stored);
                }
                (Op::Load(access), Some(_))
                    if !self.is_within_array(&access)
                        && !std::mem::replace(&mut self.clamped[value.0], true) =>
                {
                    let index = self.clamp(into, access);
                    self.function.nodes[value.0].op = Op::Load(Access { index, ..access });
                }
                _ => {}
            }
            self.function.blocks[into].body.push(value);
        }
        taken.end
    }

    /// An index that lies within its array even where the guard of its load does not hold.
    fn clamp(&mut self, block: usize, Access { array, index, .. }: Access) -> Val {
        let last = array.len as i64 - 1;
        let bound = self.function.add(Op::Const(last), Range::exactly(last));
        if array.len.is_power_of_two() {
            return self.push(block, Op::Binary(Bin::And, index, bound), Range::ANY);
        }
        let fits = self.push(block, Op::Binary(Bin::Below, index, bound), Range::TRUTH);
        self.push(block, Op::Select(fits, index, bound), Range::ANY)
    }

    /// One edge in place of two that lead to one block.
    fn join(&mut self, block: usize, condition: Val, yes: &Edge, no: &Edge) -> Edge {
        self.arrivals[yes.to] -= 1;
        let select = |(&a, &b): (&Val, &Val)| self.select(block, condition, a, b);
        Edge { to: yes.to, args: yes.args.iter().zip(&no.args).map(select).collect() }
    }

    fn select(&mut self, block: usize, condition: Val, yes: Val, no: Val) -> Val {
        if self.is_same(yes, no) {
            return yes;
        }
        let is_truth = self.is_truth(yes, TRUTH_DEPTH) && self.is_truth(no, TRUTH_DEPTH);
        let op = match (self.op(condition), self.op(yes), self.op(no)) {
            (Op::Binary(Bin::Xor, inner, one), ..) if self.op(one) == Op::Const(1) => {
                return self.select(block, inner, no, yes);
            }
            (_, Op::Select(shared, a, b), Op::Select(other, c, d))
                if self.is_same(shared, other) && (self.is_same(a, c) || self.is_same(b, d)) =>
            {
                let [yes, no] =
                    [(a, c), (b, d)].map(|(yes, no)| self.select(block, condition, yes, no));
                Op::Select(shared, yes, no)
            }
            (_, Op::Const(1), Op::Const(0)) => return condition,
            (_, Op::Const(0), Op::Const(1)) => return self.negate(block, condition),
            (_, Op::Const(1), _) if is_truth => Op::Binary(Bin::Or, condition, no),
            (_, _, Op::Const(0)) if is_truth => Op::Binary(Bin::And, condition, yes),
            (_, _, Op::Const(1)) if is_truth => {
                Op::Binary(Bin::Or, self.negate(block, condition), yes)
            }
            (_, Op::Const(0), _) if is_truth => {
                Op::Binary(Bin::And, self.negate(block, condition), no)
            }
            _ => {
                let opposite = self.negate(block, condition);
                [(condition, yes, no), (opposite, no, yes)]
                    .into_iter()
                    .find_map(|(condition, yes, no)| {
                        let (both, yes) = self.narrowed(block, condition, yes, no)?;
                        Some(Op::Select(both, yes, no))
                    })
                    .unwrap_or(Op::Select(condition, yes, no))
            }
        };
        self.push(block, op, Range::ANY)
    }

    /// Where `yes` is itself a selection with `no` as one side: when the other side is taken, and that side.
    fn narrowed(&mut self, block: usize, condition: Val, yes: Val, no: Val) -> Option<(Val, Val)> {
        let (inner, side) = match self.op(yes) {
            Op::Select(inner, side, other) if self.is_same(other, no) => (inner, side),
            Op::Select(inner, other, side) if self.is_same(other, no) => {
                (self.negate(block, inner), side)
            }
            _ => return None,
        };
        Some((self.push(block, Op::Binary(Bin::And, condition, inner), Range::TRUTH), side))
    }

    fn op(&self, value: Val) -> Op {
        self.function.op(self.function.original(value)).clone()
    }

    fn is_same(&self, a: Val, b: Val) -> bool {
        self.function.original(a) == self.function.original(b)
    }

    /// Whether a value is 0 or 1 even where it is worked out in vain. Its range cannot tell: that
    /// holds only on its own side of a branch.
    fn is_truth(&self, value: Val, depth: usize) -> bool {
        match self.op(value) {
            Op::Const(0 | 1)
            | Op::Binary(Bin::Eq | Bin::Ne | Bin::Lt | Bin::Le | Bin::Below, ..) => true,
            Op::Binary(Bin::And, a, b) if depth > 0 => {
                self.is_truth(b, depth - 1) || self.is_truth(a, depth - 1)
            }
            Op::Binary(Bin::Or | Bin::Xor, a, b) if depth > 0 => {
                self.is_truth(a, depth - 1) && self.is_truth(b, depth - 1)
            }
            _ => false,
        }
    }

    fn negate(&mut self, block: usize, truth: Val) -> Val {
        let op = match self.op(truth) {
            Op::Binary(Bin::Xor, inner, one) if self.op(one) == Op::Const(1) => {
                return inner;
            }
            Op::Binary(Bin::Eq, a, b) => Op::Binary(Bin::Ne, a, b),
            Op::Binary(Bin::Ne, a, b) => Op::Binary(Bin::Eq, a, b),
            Op::Binary(Bin::Lt, a, b) => Op::Binary(Bin::Le, b, a),
            Op::Binary(Bin::Le, a, b) => Op::Binary(Bin::Lt, b, a),
            _ => Op::Binary(Bin::Xor, truth, self.function.add(Op::Const(1), Range::exactly(1))),
        };
        self.push(block, op, Range::TRUTH)
    }

    fn push(&mut self, block: usize, op: Op, range: Range) -> Val {
        let value = self.function.add(op, range);
        self.function.blocks[block].body.push(value);
        value
    }
}
