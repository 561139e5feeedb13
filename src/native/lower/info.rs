//! What is known of the whole program, and the assumption that a selection does not fault.
//!
//! Visiting a selection in another order shows only in which fault comes first. So it is lowered
//! as if it had none and, if a check for one is built after all, the whole program is lowered again.

use foldhash::{HashMap, HashSet};

use super::{Lower, OutlinedReaction, SweepInfo, Widening, WorkspaceLayout};
use crate::ir::{Selection, SelectionId};
use crate::optimisations::FastPaths;

/// What lowering finds out about a program as a whole, across its functions.
#[derive(Default)]
pub struct ProgramInfo {
    pub workspace: WorkspaceLayout,
    /// The most successors that are written between two checks for room.
    pub unchecked_successors: usize,
    pub sweep: Option<SweepInfo>,
    pub has_judge: bool,
    /// The folds that are remembered, each with the number of its array.
    pub(super) remembered: HashMap<String, usize>,
    pub fast_paths: FastPaths,
    /// The reactions that have a function.
    pub(super) reactions: Vec<OutlinedReaction>,
    /// The selections that were found to fault.
    faulting: HashSet<SelectionId>,
    /// Whether any list is kept, so that a register must tell where those begin.
    pub(super) keeps_lists: bool,
    /// Whether code was built before one of those two things was known.
    is_invalidated: bool,
}

impl ProgramInfo {
    pub(super) fn new(widening: Widening) -> Self {
        Self { workspace: WorkspaceLayout::new(widening), ..Self::default() }
    }

    pub(super) fn need_kept_lists(&mut self) {
        self.is_invalidated |= !std::mem::replace(&mut self.keeps_lists, true);
    }

    pub(super) fn for_another_try(&mut self) -> Option<Self> {
        self.is_invalidated.then(|| Self {
            faulting: std::mem::take(&mut self.faulting),
            keeps_lists: self.keeps_lists,
            ..Self::new(self.workspace.widening().clone())
        })
    }
}

impl Lower<'_> {
    /// Whether a selection may be run in a way that only its faults could tell from the true one.
    pub fn may_assume_no_fault(&self, selection: &Selection) -> bool {
        !self.info.faulting.contains(&selection.id)
    }

    /// Builds part of such a selection. If that part can fault, the program is lowered again.
    pub fn assuming_no_fault<T>(
        &mut self,
        selection: &Selection,
        build: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let checks = self.exits.fault_checks();
        let result = build(self);
        if self.exits.fault_checks() != checks {
            self.info.is_invalidated |= self.info.faulting.insert(selection.id);
        }
        result
    }
}
