//! The status line that long work shows on a terminal.

use std::io;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use puzzle_run::workbench::render::words::{bytes, grouped, rate, time};
use puzzle_run::{Progress, Solver};

use super::{console, interrupt};

/// Work that ends sooner than this shows nothing.
const DELAY: Duration = Duration::from_millis(400);
const INTERVAL: Duration = Duration::from_millis(100);

/// Clones share one line. It goes when anything else is printed, and when the program ends.
#[derive(Clone)]
pub struct Meter {
    /// When the line may next be drawn. There is none off a terminal.
    due: Option<Arc<Mutex<Instant>>>,
}

impl Meter {
    pub fn start() -> Self {
        let is_live = console::is_live(&io::stderr());
        Self { due: is_live.then(|| Arc::new(Mutex::new(Instant::now() + DELAY))) }
    }

    /// Shows the solver's searches, and lets Ctrl-C stop them.
    pub fn follow(&self, solver: &mut Solver) {
        let meter = self.clone();
        solver.on_progress(move |progress| meter.search(progress));
    }

    /// Shows a search, and says whether it should go on.
    pub fn search(&self, progress: &Progress) -> ControlFlow<()> {
        self.show(|| {
            format!(
                "depth {} · {} states · {} states/s · {} · {}",
                progress.cost,
                grouped(progress.states),
                rate(progress.states, progress.elapsed),
                bytes(progress.bytes),
                time(progress.elapsed),
            )
        });
        interrupt::flow()
    }

    /// Shows any text. It is cheap to call often: `text` runs only when the line is due.
    pub fn show(&self, text: impl FnOnce() -> String) {
        let Some(Ok(mut due)) = self.due.as_deref().map(Mutex::try_lock) else { return };
        let now = Instant::now();
        if now >= *due {
            *due = now + INTERVAL;
            console::set_status(text());
        }
    }
}
