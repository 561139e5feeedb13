//! Ctrl-C. It only asks: long work looks at [`requested`], and ends by printing what it knows.
//! Pressed again, it ends the program at once.

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use puzzle_run::{Error, Level, Limits, Position, Puzzle};

use super::exit::Exit;

/// How long work may go on after Ctrl-C before the program ends without it.
const PATIENCE: Duration = Duration::from_secs(5);
/// The same while input is awaited, since Ctrl-C does not end a read.
const PATIENCE_FOR_INPUT: Duration = Duration::from_millis(250);
/// A signal may arrive twice, from the terminal and from a parent process that passes it on.
const ECHO: Duration = Duration::from_millis(100);

static PRESSED_AT: OnceLock<Instant> = OnceLock::new();
static CANCELLED: AtomicBool = AtomicBool::new(false);
static AWAITING_INPUT: AtomicBool = AtomicBool::new(false);

pub fn install() {
    // This fails, as it should, if the parent has left the signal ignored, as for a background job.
    // After any other failure, Ctrl-C still ends the program, in the system's own way.
    let _ = ctrlc::try_set_handler(|| {
        // Nothing else can end a program that is blocked on writing to a full pipe.
        if PRESSED_AT.get_or_init(Instant::now).elapsed() > ECHO {
            Exit::Interrupted.now();
        }
    });
}

/// After Ctrl-C, ends the program by that signal. A shell takes any other end to mean that the
/// program has dealt with it, and goes on with its loop or script.
pub fn raise_again() {
    // The first process of a container cannot be ended by its own signal.
    #[cfg(unix)]
    if by_user() && std::process::id() != 1 {
        let _ = signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGINT);
    }
}

/// Whether the work in hand should stop.
pub fn requested() -> bool {
    by_user() || CANCELLED.load(Relaxed)
}

/// [`requested`], as the library's callbacks say it.
pub fn flow() -> ControlFlow<()> {
    if requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// A [`flow`] that also breaks once some time has passed from now.
pub fn flow_for(time: Option<Duration>) -> impl Fn() -> ControlFlow<()> {
    let deadline = time.and_then(|time| Instant::now().checked_add(time));
    move || match deadline {
        Some(deadline) if Instant::now() >= deadline => ControlFlow::Break(()),
        _ => flow(),
    }
}

/// The first position of a level. Ctrl-C, and the limits counted from now, hold for all play from it.
pub fn start(puzzle: &Puzzle, level: &Level, limits: Limits) -> Result<Position, Error> {
    Position::start_within(puzzle, level, limits, |_| flow())
}

/// Whether Ctrl-C was pressed.
pub fn by_user() -> bool {
    PRESSED_AT.get().is_some()
}

/// Stops work whose result is no longer wanted, without ending the program.
pub fn cancel() {
    CANCELLED.store(true, Relaxed);
}

/// Allows work again, and says whether it was cancelled.
pub fn resume() -> bool {
    CANCELLED.swap(false, Relaxed)
}

pub fn is_overdue() -> bool {
    let patience = if AWAITING_INPUT.load(Relaxed) { PATIENCE_FOR_INPUT } else { PATIENCE };
    PRESSED_AT.get().is_some_and(|pressed| pressed.elapsed() > patience)
}

/// A reader that may block for ever, such as a terminal, and that Ctrl-C does not wait for.
pub struct Abandonable<R>(pub R);

impl<R: Read> Read for Abandonable<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        AWAITING_INPUT.store(true, Relaxed);
        let result = self.0.read(buffer);
        AWAITING_INPUT.store(false, Relaxed);
        result
    }
}
