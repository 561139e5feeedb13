//! The labels of the moves that led to a position.

use std::sync::Arc;

/// A list that positions share, so that a move costs the same however long the game is.
#[derive(Clone, Default)]
pub struct History(Option<Arc<(String, History)>>);

impl History {
    pub fn then(&self, label: &str) -> Self {
        Self(Some(Arc::new((label.into(), self.clone()))))
    }

    pub fn labels(&self) -> Vec<String> {
        let backwards =
            std::iter::successors(self.0.as_deref(), |(_, earlier)| earlier.0.as_deref());
        let mut labels: Vec<_> = backwards.map(|(label, _)| label.clone()).collect();
        labels.reverse();
        labels
    }
}

impl Drop for History {
    /// A loop, since the drop that the compiler writes would recurse once for each move.
    fn drop(&mut self) {
        while let Some((_, mut earlier)) = self.0.take().and_then(Arc::into_inner) {
            self.0 = earlier.0.take();
        }
    }
}
