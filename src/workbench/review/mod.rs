//! What `test` keeps of a spec's answers: a snapshot beside it, and the `expect`s in it.

mod expects;
mod snapshot;

pub use expects::{Finding, expect_in_level_file, expect_in_spec};
pub use snapshot::{Change, SNAPSHOT_MARK, Snapshot, entry};
