//! Says in a spec's own words how a level is packed, and why it misses a fast path.

use super::windows::{Obstacle, Windows};
use crate::analysis::{Analysis, Part};
use crate::diagnostic::Source;
use crate::interpret::{Game, World};
use crate::ir::{KindId, Node, VarId, can_fail};
use crate::layout::compact::{Column, Fields, Layout, Packing, Spare};
use crate::optimisations::Optimisations;
use crate::search::Watch;

/// Gives the parts of a state with their bits, the largest first, and the remarks.
pub fn explain(
    source: &Source,
    game: Game,
    start: &World,
    optimisations: Optimisations,
    watch: &Watch,
) -> (Vec<(String, usize)>, Vec<String>) {
    let Some(_room) = Layout::claim(game, watch) else { return Default::default() };
    let analysis = Analysis::of(game.rules, optimisations);
    let layout = &Layout::new(game, &analysis, start, Spare::default());
    let plan = &layout.plan;
    let mut notes = Vec::new();
    if plan.words > 1 {
        notes
            .push(format!("A state takes {} words. One word is much faster to store.", plan.words));
    }
    if game.rules.has_costs {
        notes.push(
            "Moves have costs, so states wait in buckets, which is slower than layers.".into(),
        );
    }
    notes.extend((0..plan.pools.len()).flat_map(|kind| of_kind(layout, KindId(kind))).flatten());
    if plan.tiles.is_some() && !analysis.tiles.sources.contains(&false) {
        notes.push(
            "Every cell takes bits, since a `set` may meet any tile. If some never change, test \
             the cell's tile before each `set`."
                .into(),
        );
    }
    notes.extend(of_clock(layout, source));
    notes.extend(Windows::of(layout, watch).err().and_then(|obstacle| of_table(obstacle, source)));
    (parts(layout), notes)
}

fn parts(layout: &Layout) -> Vec<(String, usize)> {
    let (rules, plan) = (layout.game.rules, &layout.plan);
    let size =
        |fields: &Fields| if fields.in_clock { 0 } else { fields.count * fields.width as usize };
    let kinds = plan.pools.iter().zip(&rules.kinds).enumerate().map(|(kind, (pool, declared))| {
        let bits = match &pool.packing {
            Packing::Few { records, .. } => size(records),
            Packing::Sorted(columns) => columns.iter().map(size).sum(),
            Packing::Patterned => layout.pattern_bits(KindId(kind)),
            Packing::Clock => 0,
        };
        (format!("`{}`", declared.name), bits)
    });
    // The vars that hold a stored list are named after it.
    let vars = plan.vars.iter().zip(&rules.vars).map(|(var, declared)| {
        let name = declared.name.split(|c: char| !c.is_alphanumeric() && c != '_').next();
        (format!("`{}`", name.unwrap_or_default()), size(&var.entries))
    });
    let tiles = plan.tiles.iter().map(|tiles| ("the tiles that change".into(), size(&tiles.cells)));
    let frame = plan.frame.iter().map(|frame| ("the number of the turn".into(), size(frame)));
    let mut parts = Vec::<(String, usize)>::new();
    for (name, bits) in kinds.chain(vars).chain(tiles).chain(frame).filter(|part| part.1 > 0) {
        match parts.iter_mut().find(|part| part.0 == name) {
            Some(part) => part.1 += bits,
            None => parts.push((name, bits)),
        }
    }
    parts.sort_by_key(|part| std::cmp::Reverse(part.1));
    parts
}

fn of_kind(layout: &Layout, kind: KindId) -> [Option<String>; 2] {
    let (declared, facts) = (&layout.game.rules.kinds[kind.0], &layout.analysis.kinds[kind.0]);
    let name = &declared.name;
    let differ = layout.game.prepared.value_is_state[kind.0]
        && !declared.single
        && declared.values.len() > 1;
    let why_sorted = match () {
        () if facts.added => "a turn can `add` one",
        () if !facts.changed_fields.is_empty() => "they have a field that changes",
        () if layout.changes(kind, Column::Shape) => "they turn",
        () if layout.changes(kind, Column::Value) => "their `.value` changes",
        () => "they can share a cell, or have too many places",
    };
    let is_sorted = matches!(layout.plan.pools[kind.0].packing, Packing::Sorted(_));
    [
        differ.then(|| {
            format!("The pieces of `{name}` are told apart, since a rule reads their `.value`.")
        }),
        (is_sorted && !declared.single).then(|| {
            format!("The pieces of `{name}` are sorted after each move, since {why_sorted}.")
        }),
    ]
}

/// Names the first statement of `each turn` that changes something and is not simulated once.
fn of_clock(layout: &Layout, source: &Source) -> Option<String> {
    let (rules, analysis) = (layout.game.rules, layout.analysis);
    let is_played =
        |part: &&Part| analysis.moves.iter().any(|effects| effects.writes.contains(part));
    rules.each_turn.iter().enumerate().find_map(|(index, stmt)| {
        let effects = analysis.effects(rules, [Node::Stmt(stmt)]);
        if effects.writes.is_empty() || analysis.clock.as_ref().is_some_and(|it| it.runs[index]) {
            return None;
        }
        let played = |name: &str| format!("it depends on `{name}`, which a move changes");
        let why = match effects.reads.union(&effects.writes).find(is_played) {
            Some(Part::Kind(kind)) => played(&rules.kinds[kind.0].name),
            Some(&Part::Var(VarId(var))) => played(&rules.vars[var].name),
            Some(Part::Tiles) => "it depends on tiles that a move changes".into(),
            _ if can_fail(std::slice::from_ref(stmt)) => "it can fail".into(),
            _ if effects.needs_turn => {
                "it charges, loses, adds, settles, alters a piece or uses a temporary".into()
            }
            _ => "it shares something with a statement that must".into(),
        };
        let place = source.line_name(stmt.span.start);
        Some(format!("The `each turn` statement at {place} runs for every move, since {why}."))
    })
}

/// A spec that is far from having a table gets no remark.
fn of_table(obstacle: Obstacle, source: &Source) -> Option<String> {
    let why = match obstacle {
        Obstacle::State => return None,
        Obstacle::Turn => "there are costs, reactions, an `each turn` or a `lose when`".into(),
        Obstacle::Size => "there are too many choices, or they touch too much".into(),
        Obstacle::Form(span) => {
            format!("{} touches more than a few fixed places", source.line_name(span.start))
        }
    };
    Some(format!("Moves are not looked up in a table, since {why}."))
}
