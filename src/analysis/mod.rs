//! Facts about a spec that let machine code do less than the interpreter does.
//!
//! Each follows from the IR alone, and errs on the safe side. They read statements only through
//! [`Action`]s and [`Flow`](crate::ir::Flow)s, and must say what they make of every one.

#![deny(clippy::wildcard_enum_match_arm)]

mod clock;
mod effects;
mod motion;
pub mod opening;
mod order;
mod tiles;

pub use clock::Clock;
pub use effects::{Effects, Part};
pub use motion::{Vectors, vectors};
pub use order::CalmReactions;
pub use tiles::TileChanges;

use crate::ir::{Action, Expr, FieldId, KindId, Node, Rules, Trait};
use crate::optimisations::Optimisations;

/// What is known of a spec, for all its levels.
pub struct Analysis {
    pub optimisations: Optimisations,
    pub kinds: Vec<KindFacts>,
    pub tiles: TileChanges,
    /// Whether a reaction holds a `slide`, so that slides may nest.
    pub slides_nest: bool,
    /// Whether a turn can run a `settle`.
    pub settles: bool,
    /// What each move's body does, with the reactions that it sets off.
    pub moves: Vec<Effects>,
    pub each_turn: Effects,
    pub clock: Option<Clock>,
    /// What each reaction does by itself.
    reactions: Vec<Effects>,
}

/// What turns may do to the pieces of one kind.
#[derive(Clone, Default)]
pub struct KindFacts {
    pub removed: bool,
    pub added: bool,
    pub put: bool,
    pub stopped: bool,
    pub revalued: bool,
    pub turned: bool,
    pub changed_fields: Vec<FieldId>,
    /// How many moves change them.
    pub busy: usize,
}

impl Analysis {
    pub fn of(rules: &Rules, optimisations: Optimisations) -> Self {
        let mut analysis = Self {
            optimisations,
            kinds: kind_facts(rules),
            tiles: TileChanges::of(rules, optimisations.reach),
            slides_nest: false,
            settles: Node::actions_within(rules.turn_nodes())
                .iter()
                .any(|action| matches!(action, Action::Compare)),
            moves: Vec::new(),
            each_turn: Effects::default(),
            clock: None,
            reactions: Vec::new(),
        };
        analysis.reactions = rules
            .reactions
            .iter()
            .map(|reaction| analysis.own_effects(rules, reaction.nodes()))
            .collect();
        for reaction in &rules.reactions {
            for action in Node::actions_within(reaction.nodes()) {
                analysis.slides_nest |= matches!(action, Action::Step { repeats: true, .. });
                if let Action::Stop = action {
                    reaction.kinds.iter().for_each(|kind| analysis.kinds[kind.0].stopped = true);
                }
            }
        }
        analysis.moves =
            rules.moves.iter().map(|chosen| analysis.effects(rules, chosen.nodes())).collect();
        for (index, kind) in analysis.kinds.iter_mut().enumerate() {
            kind.busy = analysis
                .moves
                .iter()
                .filter(|effects| effects.writes.contains(&Part::Kind(KindId(index))))
                .count();
        }
        analysis.each_turn = analysis.effects(rules, rules.each_turn.iter().map(Node::Stmt));
        analysis.clock = optimisations.clock.then(|| Clock::find(rules, &analysis)).flatten();
        analysis
    }

    pub fn is_clocked(&self, part: Part) -> bool {
        self.clock.as_ref().is_some_and(|clock| clock.parts.contains(&part))
    }
}

fn kind_facts(rules: &Rules) -> Vec<KindFacts> {
    let mut facts = vec![KindFacts::default(); rules.kinds.len()];
    for action in Node::actions_within(rules.turn_nodes()) {
        let mut note = |pieces: &Expr, note: &dyn Fn(&mut KindFacts)| {
            pieces.ty.kinds().iter().for_each(|kind| note(&mut facts[kind.0]))
        };
        match action {
            Action::Remove(pieces) => note(pieces, &|facts| facts.removed = true),
            Action::Place(pieces) => note(pieces, &|facts| facts.put = true),
            Action::SetField(piece, field) => {
                note(piece, &|facts| facts.changed_fields.push(field))
            }
            Action::Add(kind) => facts[kind.0].added = true,
            Action::Alter(piece, Trait::Value) => note(piece, &|facts| facts.revalued = true),
            Action::Alter(piece, Trait::Shape) => note(piece, &|facts| facts.turned = true),
            Action::SetTemporary
            | Action::MoveTiles
            | Action::Step { .. }
            | Action::SetTile { .. }
            | Action::SetVar(_)
            | Action::Stop
            | Action::Charge
            | Action::Lose
            | Action::Compare => {}
        }
    }
    // A `piece` that `start` removes is missing from the first position on.
    for action in Node::actions_within(rules.start.iter().map(Node::Stmt)) {
        if let Action::Remove(pieces) = action {
            for kind in pieces.ty.kinds() {
                facts[kind.0].removed |= rules.kinds[kind.0].single;
            }
        }
    }
    facts
}
