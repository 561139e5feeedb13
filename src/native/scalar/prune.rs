//! Drops what cannot matter: values that nothing uses, and stores that nothing reads.

use foldhash::HashMap;

use super::{Access, Callee, Function, Op, Sharing, Val};

/// Prunes the functions of a program. With `stores`, it drops stores too. A function that is called
/// by another leaves all its stores for its caller to read. It tells whether it dropped a store.
pub fn prune(functions: &mut [Function], stores: bool) -> bool {
    functions.iter_mut().for_each(drop_unused_values);
    if !stores {
        return false;
    }
    // Each private array that is read gets a bit. Those past the last bit share it.
    let mut bits: HashMap<usize, u128> = HashMap::default();
    for op in functions.iter().flat_map(Function::ops) {
        if let Op::Load(Access { array, .. }) = op
            && array.sharing == Sharing::Private
        {
            let bit = 1 << bits.len().min(127);
            bits.entry(array.offset).or_insert(bit);
        }
    }
    let mut has_dropped = false;
    for function in functions {
        let before = function.ops().count();
        drop_unread_stores(function, &bits);
        has_dropped |= function.ops().count() < before;
        drop_unused_values(function);
    }
    has_dropped
}

fn drop_unread_stores(function: &mut Function, bits: &HashMap<usize, u128>) {
    let is_called = !function.is_entry();
    let Function { nodes, blocks, order } = function;
    let bit = |access: &Access| {
        bits.get(&access.array.offset).copied().filter(|_| access.array.sharing == Sharing::Private)
    };
    let is_unread = |access: &Access, read: u128| {
        access.array.sharing == Sharing::Private && bit(access).unwrap_or(0) & read == 0
    };
    // Which arrays may be read before every undoable store is taken back, from what is read after.
    let before = |op: &Op, after: u128| match op {
        Op::Load(access) => after | bit(access).unwrap_or(0),
        Op::Call(Callee::Function(_), _) => u128::MAX,
        Op::Undo { all: true, .. } => 0,
        _ => after,
    };
    let mut read_from = vec![if is_called { u128::MAX } else { 0 }; blocks.len()];
    let after = |block: &super::Block, read_from: &[u128]| {
        block
            .end
            .edges()
            .iter()
            .fold(if is_called { u128::MAX } else { 0 }, |read, edge| read | read_from[edge.to])
    };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &index in order.iter().rev() {
            let read = blocks[index]
                .body
                .iter()
                .rfold(after(&blocks[index], &read_from), |read, value| {
                    before(&nodes[value.0].op, read)
                });
            changed |= std::mem::replace(&mut read_from[index], read) != read;
        }
    }
    for &index in order.iter() {
        let mut read = after(&blocks[index], &read_from);
        let body = &mut blocks[index].body;
        body.reverse();
        body.retain(|value| {
            read = before(&nodes[value.0].op, read);
            match &nodes[value.0].op {
                Op::Store(access, _) => !is_unread(access, u128::MAX),
                Op::UndoableStore(access, _) => !is_unread(access, read),
                _ => true,
            }
        });
        body.reverse();
    }
    if !is_called {
        drop_idle_trail(function);
    }
}

/// A function that never undoes needs no trail, and one that puts nothing on it has nothing to undo.
fn drop_idle_trail(function: &mut Function) {
    if function.ops().any(|op| matches!(op, Op::Call(Callee::Function(_), _))) {
        return;
    }
    let (undoes, trails) = (
        function.ops().any(|op| matches!(op, Op::Undo { .. })),
        function.ops().any(|op| matches!(op, Op::UndoableStore(..))),
    );
    for node in &mut function.nodes {
        match node.op {
            Op::UndoableStore(access, value) if !undoes => node.op = Op::Store(access, value),
            Op::Undo { mark, .. } if !trails => node.op = Op::Same(mark),
            _ => {}
        }
    }
}

pub(super) fn drop_unused_values(function: &mut Function) {
    let incoming = forward_copies(function);
    let Function { nodes, blocks, order } = function;
    let mut pending: Vec<Val> = blocks[0].params.clone();
    for &index in order.iter() {
        pending.extend(blocks[index].body.iter().filter(|value| nodes[value.0].op.has_effect()));
        pending.extend(blocks[index].end.operand_mut().copied());
    }
    let mut used = vec![false; nodes.len()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut used[value.0], true) {
            pending.extend(nodes[value.0].op.operands_mut().map(|operand| *operand));
            pending.extend(&incoming[value.0]);
        }
    }
    for &index in order.iter() {
        let mut end = std::mem::take(&mut blocks[index].end);
        for edge in end.edges_mut() {
            let mut params = blocks[edge.to].params.iter();
            edge.args.retain(|_| params.next().is_some_and(|param| used[param.0]));
        }
        blocks[index].end = end;
    }
    for block in blocks {
        block.params.retain(|value| used[value.0]);
        block.body.retain(|value| used[value.0]);
    }
}

/// Replaces each copy, and each parameter that is only ever given one value, by that value. Gives
/// what each parameter that is left may be given.
fn forward_copies(function: &mut Function) -> Vec<Vec<Val>> {
    let Function { nodes, blocks, order } = function;
    let mut incoming = vec![Vec::new(); nodes.len()];
    for edge in order.iter().flat_map(|&index| blocks[index].end.edges()) {
        blocks[edge.to]
            .params
            .iter()
            .zip(&edge.args)
            .for_each(|(param, &arg)| incoming[param.0].push(arg));
    }
    let original = |nodes: &[super::Node], mut value: Val| {
        while let Op::Same(source) = nodes[value.0].op {
            value = source;
        }
        value
    };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &param in order.iter().flat_map(|&index| &blocks[index].params) {
            let mut sources = incoming[param.0]
                .iter()
                .map(|&arg| original(nodes, arg))
                .filter(|&source| source != param);
            if let Some(first) = sources.next()
                && sources.all(|source| source == first)
            {
                (nodes[param.0].op, changed) = (Op::Same(first), true);
                incoming[param.0].clear();
            }
        }
    }
    let originals: Vec<_> = (0..nodes.len()).map(|value| original(nodes, Val(value))).collect();
    let forward = |value: &mut Val| *value = originals[value.0];
    nodes.iter_mut().flat_map(|node| node.op.operands_mut()).for_each(forward);
    incoming.iter_mut().flatten().for_each(forward);
    for block in blocks {
        block.end.operand_mut().map(forward);
        block.end.edges_mut().iter_mut().flat_map(|edge| &mut edge.args).for_each(forward);
    }
    incoming
}
