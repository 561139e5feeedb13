//! Has machine code expand the layers of a search with [`Few`] states.

use super::Compiled;
use super::runtime::{Entry, Exit, Header, Status};
use super::space::Buffers;
use crate::optimisations::FastPath;
use crate::search::{Few, Outcome, Reason, Task};

impl Compiled<'_> {
    /// It gives none where the usual search must begin instead, which also tells any fault, and has
    /// the interpreter repeat an expansion if that is due.
    pub fn search_few(&mut self, task: &Task, few: &mut Few) -> Option<Outcome> {
        let (layout, mode, gap) = (self.layout, self.program.mode, self.workspace.sampler.gap);
        let suits = mode.skips_idle_moves
            && layout.plan.words == 1
            && layout.plan.frame.is_none()
            && FastPath::FewStates.is_allowed(layout.analysis.optimisations)
            && !self.compiler.checks.passes;
        suits.then_some(())?;
        let start = || {
            let mut state = [0];
            layout.pack_into(layout.start, &mut state);
            state[0]
        };
        let outcome = few.search(
            task,
            start,
            #[inline(always)]
            |layer, room| self.expand_into(layer, room),
        );
        match outcome {
            Some(_) => self.had_few = true,
            None => self.workspace.sampler.gap = gap,
        }
        outcome
    }

    #[inline(always)]
    fn expand_into(
        &mut self,
        layer: &[u64],
        room: &mut [u64],
    ) -> Option<Result<(usize, bool), Reason>> {
        match self.workspace.sampler.gap.checked_sub(layer.len()) {
            Some(gap) => self.workspace.sampler.gap = gap,
            None => self.allowance().is_none().then_some(())?,
        }
        let checked = room.len().checked_sub(self.program.info.unchecked_successors + 1)?;
        let (parents, first) = (layer.as_ptr_range(), room.as_mut_ptr().expose_provenance());
        self.begin_epoch(layer);
        self.set([
            (Header::Parent, parents.start.expose_provenance()),
            (Header::ParentsEnd, parents.end.addr()),
            (Header::Out, first),
            (Header::OutEnd, first + 8 * checked),
        ]);
        let expanded = |Exit { status, out }| {
            let wins = status == Status::Won;
            (wins || status == Status::Done).then(|| ((out - first) / 8, wins))
        };
        self.run(Entry::Expand, Buffers::default()).map(expanded).transpose()
    }
}
