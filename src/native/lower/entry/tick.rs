//! The function that advances the clock.

use crate::native::lower::{Context, Lower, ProgramInfo};
use crate::native::scalar::{Builder, Function, Range};

/// Runs the clock's statements on the row after the one that the header names, which begins as a
/// copy of it. Only `was` reads the row that is named.
pub fn tick(context @ Context { layout, .. }: Context, info: &mut ProgramInfo) -> Function {
    let (code, [workspace]) = Builder::new([Range::ANY]);
    let mut lower = Lower::new(context, info, code, workspace, true);
    lower.enter_first_frame();
    lower.frames.advance(&mut lower.code);
    let runs = layout.analysis.clock.iter().flat_map(|clock| &clock.runs);
    for (stmt, _) in layout.game.rules.each_turn.iter().zip(runs).filter(|(_, runs)| **runs) {
        lower.stmt(stmt);
    }
    lower.code.finish_with(lower.code.get(lower.out));
    // No clock fails or loses, but the call of a reaction cannot know that.
    for label in [lower.exits.failed(), lower.exits.lost()] {
        lower.code.bind(label);
        lower.fault();
    }
    lower.code.finish()
}
