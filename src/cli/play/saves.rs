//! Notices that the spec or the level file has been saved.

use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::PollWatcher;

use super::PlayArgs;
use crate::cli::exit::Failure;
use crate::cli::watch;

/// A save may take several steps, so it is over once the files have been at rest for this long.
const REST: Duration = Duration::from_millis(120);

pub struct Saves {
    _watcher: PollWatcher,
    changes: Receiver<Instant>,
    latest: Option<Instant>,
}

impl Saves {
    pub fn watch(args: &PlayArgs) -> Result<Self, Failure> {
        let (spec, levels) = (args.spec.spec.as_path(), args.levels.file.as_deref());
        let mut paths: Vec<&Path> = [spec].into_iter().chain(levels).collect();
        // What came through a pipe cannot be read again.
        let is_piped = |path: &&Path| {
            *path == Path::new("-") || (path.exists() && !path.is_file() && !path.is_dir())
        };
        let can_reload = !paths.iter().any(is_piped);
        paths.retain(|_| can_reload);
        let (sender, changes) = mpsc::channel();
        let watcher = watch::on_change(&paths, move || _ = sender.send(Instant::now()))?;
        Ok(Self { _watcher: watcher, changes, latest: None })
    }

    /// Whether a save has been completed since this was last true.
    pub fn take(&mut self) -> bool {
        self.latest = self.changes.try_iter().last().or(self.latest);
        self.latest.take_if(|at| at.elapsed() > REST).is_some()
    }
}
