//! For tests: evaluates a program as it was after each pass, and holds the results against each
//! other and against its machine code.

use super::runtime::{Entry, Header};
use super::scalar::{Function, Memory, Observed, Op, SINK_WORDS, Sharing, Unfinished, evaluate};

/// The functions of a program after one pass.
pub struct Snapshot {
    pub pass: Pass,
    pub functions: Vec<Function>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    Lower,
    Prune,
    Speculate,
}

/// What a run of machine code must do, if it is short enough to evaluate. The first of the memory's
/// regions is the workspace.
///
/// # Panics
///
/// If the code is invalid after some pass, or a pass changes what it does.
pub fn predict(snapshots: &[Snapshot], entry: Entry, memory: &Memory) -> Option<Observed> {
    let workspace = memory.0[0].as_ptr().addr();
    let mut before: Option<Observed> = None;
    for Snapshot { pass, functions } in snapshots {
        let mut entries = (0..functions.len()).filter(|&index| functions[index].is_entry());
        let index = entries.nth(entry.position()).expect("the program has this entry");
        let args = [workspace as i64];
        let mut after = match evaluate(functions, index, &args, memory, *pass != Pass::Speculate) {
            Ok(observed) => observed,
            Err(Unfinished::TooLong) => return None,
            Err(Unfinished::Invalid(problem)) => {
                panic!("the code is invalid after {pass:?}\n{problem}\n{}", listing(functions))
            }
        };
        // Nothing reads the sink, and only a real poll resets the count of work.
        for word in (0..SINK_WORDS).chain([Header::FuelUsed as usize]) {
            after.written.remove(&(workspace + 8 * word));
        }
        let effect = |run: &Observed| {
            let changed = run.written.iter().filter(|&(&at, &word)| memory.word(at) != Some(word));
            (run.result, Vec::from_iter(changed.map(|(&at, &word)| (at, word))))
        };
        if let Some(before) = before.filter(|before| effect(before) != effect(&after)) {
            let listing = listing(functions);
            panic!(
                "{pass:?} changes what the code does\nfrom {before:x?}\nto {after:x?}\n{listing}"
            );
        }
        before = Some(after);
    }
    before
}

/// # Panics
///
/// If machine code has not done what was predicted.
pub fn confirm(predicted: &Observed, result: usize, memory: &Memory) {
    let written = predicted.written.keys().filter_map(|&at| Some((at, memory.word(at)?))).collect();
    let observed = Observed { result: result as i64, written };
    assert!(
        observed == *predicted,
        "machine code differs from its scalar code\nfrom {predicted:x?}\nto {observed:x?}"
    );
}

/// Makes speculated code wrong, to test the guards: a store happens even where its branch is not taken.
pub fn unguard_stores(function: &mut Function) {
    let workspace = function.blocks[0].params[0];
    for index in 0..function.nodes.len() {
        while let Op::Store(mut access, value) = function.nodes[index].op
            && let Op::Select(_, base, sink) = *function.op(access.base)
            && (access.array.sharing, sink) == (Sharing::Output, workspace)
        {
            access.base = base;
            function.nodes[index].op = Op::Store(access, value);
        }
    }
}

fn listing(functions: &[Function]) -> String {
    let each = functions.iter().enumerate();
    each.map(|(index, function)| format!("\nfunction {index}\n{function}")).collect()
}
