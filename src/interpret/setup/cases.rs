//! What a judge's case needs worked out before and after its level is played.

use std::sync::{Arc, LazyLock};

use super::{Opening, Setup};
use crate::diagnostic::{Diagnostic, Source};
use crate::geometry::Geometry;
use crate::interpret::{Abort, Game, Machine, OutputFacts, Prepared, Stage, World};
use crate::ir::{Expr, Rules, Text};
use crate::level::{Known, Level};

/// Works out a grid's side or a list's length, from what a case has given so far.
pub fn case_number(
    rules: &Rules,
    source: &Arc<Source>,
    size: &Expr,
    known: &Known,
) -> Result<i64, Diagnostic> {
    let &Known { params, data, sides: [layers, rows, cols] } = known;
    let prepared = Prepared::without_board(rules);
    let Opening { stage, world, .. } = &mut Opening::default();
    let mut setup = Setup::new(
        rules,
        &prepared,
        Geometry { rows, cols, layers: layers as u32, ..Geometry::default() },
        (stage, world),
        None,
    );
    let number = setup
        .params_without_board((params, data), std::slice::from_ref(size))
        .and_then(|()| setup.machine().number(size));
    number.map_err(|abort| abort.presume_fault().diagnostic(source))
}

/// Adds a judge's line for a level to `out`.
pub fn output_line(
    rules: &Rules,
    prepared: &Prepared,
    level: &Level,
    text: &Text,
    facts: &OutputFacts,
    out: &mut String,
) -> Result<(), Abort> {
    let geometry = level.0.board.geometry(rules.lattice);
    if rules.params.is_empty() && rules.sides.is_none() {
        let stage = &Stage { geometry, ..Stage::default() };
        static NOTHING: LazyLock<World> = LazyLock::new(World::default);
        return Machine::new(Game { rules, prepared, stage }, &NOTHING, None)
            .output_line(text, facts, out);
    }
    let Opening { stage, world, .. } = &mut Opening::default();
    let mut setup = Setup::new(rules, prepared, geometry, (stage, world), None);
    setup.lay_out(level)?;
    setup.machine().output_line(text, facts, out)
}
