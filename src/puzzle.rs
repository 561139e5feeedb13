//! A checked spec with its levels: where every use of the library starts.

use std::sync::Arc;

use crate::diagnostic::Source;
use crate::interpret::Prepared;
use crate::ir::Rules;

/// A puzzle's rules, checked. Cloning one is cheap.
#[derive(Clone, Debug)]
pub struct Puzzle {
    spec: Arc<Spec>,
}

#[derive(Debug)]
struct Spec {
    source: Arc<Source>,
    rules: Rules,
    /// `Prepared::of(&rules)`, for rules that have no errors.
    prepared: Prepared,
}

impl Puzzle {
    pub(crate) fn rules(&self) -> &Rules {
        &self.spec.rules
    }

    pub(crate) fn source(&self) -> &Arc<Source> {
        &self.spec.source
    }

    pub(crate) fn prepared(&self) -> &Prepared {
        &self.spec.prepared
    }
}
