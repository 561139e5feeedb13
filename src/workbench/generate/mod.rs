//! Finds new levels that pass a filter.

mod climb;
mod filter;

use super::StatusLine;
use super::render::words::grouped;
use super::sample::{Answer, Hunt};
use crate::{Sketch, Solver};
pub use climb::hardest;
pub use filter::Filter;

/// Hands random levels to `each` as they pass the filter, at most `count` of them.
pub fn random<E>(
    hunt: &mut Hunt,
    solver: &mut Solver,
    filter: &Filter,
    count: u64,
    status: StatusLine,
    mut each: impl FnMut(Sketch, Answer) -> Result<(), E>,
) -> Result<(), E> {
    let mut found = 0;
    while found < count && hunt.goes_on() {
        status(&|| format!("{found} of {count} found · {} tried", grouped(hunt.tries())));
        let batch = hunt.batch();
        let answers = hunt.solve(solver, batch.iter().map(|it| it.level.clone()).collect());
        for (candidate, answer) in batch.into_iter().zip(answers) {
            let Some(answer) = answer.filter(|_| found < count) else { continue };
            match filter.accepts(&candidate.level, answer, solver) {
                Some(true) => each(candidate.draft.sketch, answer)?,
                Some(false) => continue,
                None => return Ok(()),
            }
            found += 1;
            hunt.note_find();
        }
    }
    Ok(())
}
