//! Finds what runs by itself: the parts of the state that `each turn` changes whatever the player
//! does. They are simulated once, and a state stores only how far they are.

use std::collections::{BTreeMap, BTreeSet};

use super::{Analysis, Effects, Part};
use crate::ir::{Action, ExprKind, Flow, KindId, Local, Node, Read, Rules, can_fail};

pub struct Clock {
    /// What its statements write, and the constants that they read.
    pub parts: BTreeSet<Part>,
    /// For each statement of `each turn`, whether it is the clock's. No other that lies between
    /// two of these reads the clock's parts.
    pub runs: Vec<bool>,
    /// The kind of ghost whose pieces *drift*: they are all that it changes, and each goes its way
    /// whatever the others do, and without a look at the frame before.
    pub drifter: Option<KindId>,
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
        played.extend(added.map(|kind| Part::Kind(KindId(kind))));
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
                None => {
                    let drifter = drifter(rules, &runs, &written)
                        .filter(|_| ticking().all(|effects| !effects.reads_past));
                    return Some(Self { parts, drifter, runs });
                }
            }
        }
    }
}

fn drifter(rules: &Rules, runs: &[bool], written: &BTreeSet<Part>) -> Option<KindId> {
    let &[&Part::Kind(kind)] = Vec::from_iter(written).as_slice() else { return None };
    let is_own = |action: &Action| {
        matches!(action, Action::Step { pushed: [], .. } | Action::Place(_) | Action::SetField(..))
    };
    // A loop's list is its one way to name a piece of the kind, and it names one at a time.
    let is_for_each = |stmt| {
        let mut lists = 0;
        Node::Stmt(stmt).walk(&mut |node| {
            if let Node::Expr(expr) = node
                && let ExprKind::Pieces(kinds) | ExprKind::PiecesAt(kinds, _) = &expr.kind
            {
                lists += usize::from(kinds.contains(&kind));
            }
        });
        let Flow::Loop(Some(selection), _) = stmt.flow() else { return false };
        matches!(&selection.list.kind, ExprKind::Pieces(kinds) if *kinds == [kind])
            && lists == 1
            && Node::actions_within([Node::Stmt(stmt)]).iter().all(is_own)
    };
    let mut ticking = rules.each_turn.iter().zip(runs).filter(|(_, runs)| **runs);
    let is_alone = rules.kinds[kind.0].ghost && rules.reactions_of(&[kind]).next().is_none();
    (is_alone && ticking.all(|(stmt, _)| is_for_each(stmt))).then_some(kind)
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
