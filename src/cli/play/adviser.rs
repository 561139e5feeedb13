//! Solves the player's position on another thread, so that no key waits for a search.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::{io, thread};

use puzzle_run::{Error, Options, Position, Puzzle, Report};

/// The most states for one position, unless `--max-states` is given. The player has not asked for
/// these searches, so they must not fill the machine.
const MAX_STATES: u64 = 20_000_000;
const STACK_BYTES: usize = 64 << 20;

pub type Advice = Result<Report, Error>;

pub struct Adviser {
    /// The number of the latest question. A search for any other gives up.
    latest: Arc<AtomicU64>,
    questions: mpsc::Sender<(u64, Position)>,
    answers: mpsc::Receiver<(u64, Advice)>,
}

impl Adviser {
    pub fn start(puzzle: &Puzzle, mut options: Options) -> io::Result<Self> {
        options.limits.states.get_or_insert(MAX_STATES);
        options.choices = true;
        let (questions, inbox) = mpsc::channel();
        let (outbox, answers) = mpsc::channel();
        let latest = Arc::new(AtomicU64::new(0));
        let (puzzle, wanted) = (puzzle.clone(), latest.clone());
        thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let mut solver = crate::cli::solver(&puzzle, options);
            let mut fresh = inbox.iter().filter(|(number, _)| *number == wanted.load(Relaxed));
            fresh.try_for_each(|(number, position)| {
                let wanted = wanted.clone();
                solver.on_progress(move |_| match wanted.load(Relaxed) == number {
                    true => ControlFlow::Continue(()),
                    false => ControlFlow::Break(()),
                });
                outbox.send((number, solver.solve_from(&position))).ok()
            })
        })?;
        Ok(Self { latest, questions, answers })
    }

    /// Asks about a position, in place of any earlier one.
    pub fn ask(&self, position: Position) {
        let number = self.latest.fetch_add(1, Relaxed) + 1;
        // If the thread is gone, the game can still be played without hints.
        let _ = self.questions.send((number, position));
    }

    /// The answer to the latest question, once.
    pub fn answer(&self) -> Option<Advice> {
        let latest = self.latest.load(Relaxed);
        self.answers.try_iter().find(|(number, _)| *number == latest).map(|(_, advice)| advice)
    }
}

impl Drop for Adviser {
    /// Ends the search in hand, as when the spec is reloaded.
    fn drop(&mut self) {
        self.latest.fetch_add(1, Relaxed);
    }
}
