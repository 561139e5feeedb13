//! Solves a document's levels on a thread of their own, until the next edit.

use std::ops::ControlFlow;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use crossbeam_channel::Sender;
use puzzle_run::{Error, Options, Puzzle, Report, Solver};

use crate::cli::memory;

/// Solving waits this long for the next key.
const DELAY: Duration = Duration::from_millis(200);
/// The author has not asked for these searches, so they must not take over the machine.
const MAX_TIME: Duration = Duration::from_secs(20);
const MAX_MEMORY: u64 = 1 << 30;
const STACK_BYTES: usize = 64 << 20;

/// The work goes on for as long as this lives.
#[derive(Default)]
pub struct Job(Arc<()>);

/// What came of a job's next level.
pub struct Answer {
    job: Weak<()>,
    pub result: Result<Report, Error>,
}

impl Job {
    pub fn start(puzzle: Puzzle, answers: Sender<Answer>) -> Self {
        let job = Self::default();
        let token = Arc::downgrade(&job.0);
        // Without the thread, all else still works.
        let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            thread::sleep(DELAY);
            solve(&puzzle, &token, &answers);
        });
        job
    }

    pub fn gave(&self, answer: &Answer) -> bool {
        Arc::as_ptr(&self.0) == answer.job.as_ptr()
    }
}

fn solve(puzzle: &Puzzle, job: &Weak<()>, answers: &Sender<Answer>) {
    if job.strong_count() == 0 {
        return;
    }
    let mut options = Options::default();
    options.output = puzzle.shows_output();
    options.limits.time = Some(MAX_TIME);
    options.limits.memory =
        Some(memory::default_limit().map_or(MAX_MEMORY, |it| it.min(MAX_MEMORY)));
    let (mut solver, token) = (Solver::new(puzzle, options), job.clone());
    solver.on_progress(move |_| match token.strong_count() {
        0 => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    let mut wanted = puzzle.levels().iter().take_while(|_| job.strong_count() > 0);
    let _ = wanted.try_for_each(|level| {
        answers.send(Answer { job: job.clone(), result: solver.solve(level) }).ok()
    });
}
