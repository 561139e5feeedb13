//! Finds what runs by itself: the parts of the state that `each turn` changes whatever the player
//! does. They are simulated once, and a state stores only how far they are.

use std::collections::{BTreeMap, BTreeSet};

use super::{Analysis, Effects, Part};
use crate::ir::{Flow, Local, Node, Read, Rules, can_fail};

pub struct Clock {
    /// What its statements write, and the constants that they read.
    pub parts: BTreeSet<Part>,
    /// For each statement of `each turn`, whether it is the clock's. No other that lies between
    /// two of these reads the clock's parts.
    pub runs: Vec<bool>,
}

struct Statement {
    effects: Effects,
    /// The `let`s before it whose names it uses.
    lets: Vec<usize>,
}

impl Clock {
    pub fn find(rules: &Rules, analysis: &Analysis) -> Option<Self> {
        let statements = statements(rules, analysis);
        let mut played: BTreeSet<Part> =
            analysis.moves.iter().flat_map(|effects| &effects.writes).copied().collect();
        let added = (0..rules.kinds.len()).filter(|&kind| analysis.kinds[kind].added);
        played.extend(added.map(|kind| Part::Kind(crate::ir::KindId(kind))));
        let mut runs: Vec<_> = (rules.each_turn.iter().zip(&statements))
            .map(|(stmt, Statement { effects, .. })| {
                let does_something =
                    !effects.writes.is_empty() || matches!(stmt.flow(), Flow::Bind(..));
                does_something && !effects.needs_turn && !can_fail(std::slice::from_ref(stmt))
            })
            .collect();

        // Statements are struck out until those that are left depend on nothing else.
        loop {
            let before = runs.clone();
            for (index, statement) in statements.iter().enumerate() {
                let touched = statement.effects.reads.union(&statement.effects.writes);
                runs[index] &= touched.into_iter().all(|part| !played.contains(part))
                    && statement.lets.iter().all(|&other| runs[other]);
                if !runs[index] {
                    played.extend(&statement.effects.writes);
                    statement.lets.iter().for_each(|&other| runs[other] = false);
                }
            }
            if runs != before {
                continue;
            }
            let ticking = || {
                statements
                    .iter()
                    .zip(&runs)
                    .filter(|(_, runs)| **runs)
                    .map(|(statement, _)| &statement.effects)
            };
            let written: BTreeSet<Part> =
                ticking().flat_map(|effects| &effects.writes).copied().collect();
            let parts =
                ticking().flat_map(|effects| &effects.reads).chain(&written).copied().collect();
            if written.is_empty() {
                return None;
            }
            if written.iter().any(|part| played.contains(part))
                || ticking().any(|effects| !effects.reads.is_disjoint(&played))
            {
                continue;
            }
            let (first, last) =
                (runs.iter().position(|&runs| runs)?, runs.iter().rposition(|&runs| runs)?);
            match (first..last).find(|&index| {
                !runs[index] && !statements[index].effects.reads.is_disjoint(&written)
            }) {
                Some(peeker) => runs[peeker..].fill(false),
                None => return Some(Self { parts, runs }),
            }
        }
    }
}

fn statements(rules: &Rules, analysis: &Analysis) -> Vec<Statement> {
    let mut binders: BTreeMap<Local, usize> = BTreeMap::new();
    let mut statements = Vec::new();
    for (index, stmt) in rules.each_turn.iter().enumerate() {
        let mut lets = Vec::new();
        free_locals(Node::Stmt(stmt), &mut Vec::new(), &mut |local| {
            lets.extend(binders.get(&local))
        });
        if let Flow::Bind(local, _) = stmt.flow() {
            binders.insert(local, index);
        }
        statements.push(Statement { effects: analysis.effects(rules, [Node::Stmt(stmt)]), lets });
    }
    statements
}

/// Reports the locals that a node reads and does not bind. A binder never takes the slot of a name
/// that is in scope, so a slot that is bound anywhere within the node is not read from outside it.
fn free_locals(node: Node, bound: &mut Vec<Local>, report: &mut impl FnMut(Local)) {
    node.walk(&mut |inner| {
        bound.extend(inner.binder());
        if let Node::Expr(expr) = inner
            && let Read::Local(local) = expr.read()
            && !bound.contains(&local)
        {
            report(local);
        }
    });
}
