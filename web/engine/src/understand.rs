//! A level's whole state space, and how each algorithm goes through it.

use puzzle_run::workbench::atlas::{Atlas, Tour};
use puzzle_run::workbench::render::answer::why_stopped;
use puzzle_run::workbench::render::exploration::{bars, facts};
use puzzle_run::workbench::render::words::{cost_and_moves, count};
use puzzle_run::{Algorithm, Explored, Verdict, printable};
use serde_json::{Value, json};

use crate::solve::solver;
use crate::spec::Spec;
use crate::{Failure, Reply, host};

/// The most positions in a state graph that is drawn.
const MAX_DRAWN: usize = 400;

pub fn explore(spec: &Spec, level: usize) -> Reply {
    host::allow(None);
    match solver(spec.puzzle()?, spec.options).explore(spec.level(level)?, false)? {
        Explored::Done(found) => Ok(json!({
            "facts": facts(&found),
            "bars": bars(&found.by_cost).iter().map(|(costs, states)| json!({
                "costs": [costs.start(), costs.end()],
                "states": states,
                "wins": found.cost.is_some_and(|cost| costs.contains(&cost)),
            })).collect::<Value>(),
        })),
        Explored::Undecided { reason, states, .. } => Err(Failure(format!(
            "undecided: the search {} after {}",
            why_stopped(reason),
            count(states, "position")
        ))),
    }
}

/// The algorithms look for a solution that costs at most `bound`.
pub fn atlas(spec: &Spec, level: usize, bound: u64) -> Reply {
    host::allow(None);
    let mut atlas = Atlas::new(spec.position(level, &[])?);
    let can_win = atlas.complete(MAX_DRAWN)?;
    let graph = can_win.map(|can_win| {
        let nodes = atlas.places.iter().enumerate().map(|(at, place)| {
            let ways =
                place.ways.iter().flatten().map(|way| json!([way.to, printable(&way.label)]));
            let kind = match () {
                () if atlas.is_won(at) => "win",
                () if can_win[at] => "open",
                () => "dead",
            };
            json!({ "kind": kind, "ways": ways.collect::<Value>() })
        });
        nodes.collect::<Value>()
    });
    let mut tours = Vec::new();
    for algorithm in [Algorithm::Bfs, Algorithm::Backtrack, Algorithm::Dfs] {
        let Tour { outcome, visits, distinct } = atlas.tour(algorithm, bound)?;
        let finding = match outcome.verdict {
            Verdict::Solved(found) => format!("finds {}", cost_and_moves(found.cost, found.moves)),
            Verdict::Unsolvable => format!("finds no solution within {bound}"),
            Verdict::Undecided { .. } => "given up before its end".into(),
        };
        let count = outcome.states;
        tours.push(
            json!({ "count": count, "distinct": distinct, "finding": finding, "visits": visits }),
        );
    }
    let origins: Vec<_> = atlas.places.iter().map(|place| place.origin).collect();
    Ok(json!({ "origins": origins, "graph": graph, "mostDrawn": MAX_DRAWN, "tours": tours }))
}
