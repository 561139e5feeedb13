//! Gives each value a local, by linear scan. Values share one where they can, since a host allows a
//! function only so many, and takes time for each at every branch.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::nesting::{Nesting, Scope};
use crate::native::scalar::{End, Function, Op, Val};

pub struct Locals {
    /// By value, counted from 0.
    pub numbers: Vec<u32>,
    pub count: u32,
}

impl Locals {
    pub fn of(function: &Function, nesting: &Nesting) -> Self {
        let (mut numbers, mut count) = (vec![0; function.nodes.len()], 0);
        let mut busy = BinaryHeap::new();
        for (value, first, last) in lifetimes(function, nesting) {
            numbers[value.0] = match busy.peek() {
                Some(&Reverse((free_after, number))) if free_after < first => {
                    busy.pop();
                    number
                }
                _ => {
                    count += 1;
                    count - 1
                }
            };
            busy.push(Reverse((last, numbers[value.0])));
        }
        Self { numbers, count }
    }
}

/// The place of a block, and how many of its instructions have been reached.
type Moment = (usize, usize);

/// Each value in order, with the first and the last moment at which it is needed.
fn lifetimes(function: &Function, nesting: &Nesting) -> Vec<(Val, Moment, Moment)> {
    let (mut defined, mut spans) = (Vec::new(), vec![((0, 0), (0, 0)); function.nodes.len()]);
    let mut loops = Vec::<Scope>::new();
    for (place, block) in function.order.iter().map(|&block| &function.blocks[block]).enumerate() {
        loops.retain(|scope| scope.end > place);
        loops.extend(nesting.opening[place].iter().filter(|scope| scope.is_loop));
        let params = block.params.iter().map(|&param| (param, 0));
        for (value, step) in params.chain(block.body.iter().copied().zip(1..)) {
            spans[value.0] = ((place, step), (place, step));
            let is_alias = matches!(function.op(value), Op::Same(_));
            defined.extend((!is_alias).then_some(value));
        }
        let mut used = |value: Val, step: usize| {
            let (first, last) = &mut spans[function.original(value).0];
            // What was made before a loop is needed again in its next pass.
            let around = loops.iter().find(|scope| scope.start > first.0);
            *last = around.map_or((place, step), |scope| (scope.end - 1, usize::MAX)).max(*last);
        };
        for (&value, step) in block.body.iter().zip(1..) {
            function.op(value).clone().operands_mut().for_each(|operand| used(*operand, step));
        }
        if let End::Branch(value, _) | End::Return(value) = block.end {
            used(value, usize::MAX);
        }
        block.end.edges().iter().flat_map(|edge| &edge.args).for_each(|&arg| used(arg, usize::MAX));
    }
    // The trail is reached through the workspace, which is no operand of what uses it.
    spans[function.blocks[0].params[0].0].1 = (usize::MAX, 0);
    defined.into_iter().map(|value| (value, spans[value.0].0, spans[value.0].1)).collect()
}
