//! Standard output and standard error.
//!
//! Results are buffered, and the main thread flushes them many times a second, so they appear as
//! they come without costing a write each. A status line stays below them on a terminal.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anstream::ColorChoice;
use indicatif::{ProgressBar, ProgressStyle};
use puzzle_run::workbench::render::ink::Ink;

use super::exit::Exit;

const BUFFER_BYTES: usize = 1 << 16;
/// The width of output that is not for a terminal.
const DEFAULT_WIDTH: usize = 100;

static CONSOLE: Mutex<Console> =
    Mutex::new(Console { results: Vec::new(), status: None, is_mute: false });

struct Console {
    results: Vec<u8>,
    status: Option<ProgressBar>,
    is_mute: bool,
}

/// Drops all results from now on.
#[cfg(feature = "cluster")]
pub fn mute() {
    lock().is_mute = true;
}

/// Prints results. If they cannot be written, the program ends: quietly, for a closed pipe.
pub fn print(text: &str) {
    print_bytes(text.as_bytes());
}

/// The same, for the text of a user's file in its own encoding.
pub fn print_bytes(bytes: &[u8]) {
    let mut console = lock();
    if !console.is_mute {
        console.results.extend_from_slice(bytes);
    }
    if console.results.len() >= BUFFER_BYTES {
        console.flush();
    }
}

/// Prints to standard error, after the results so far.
pub fn message(text: &str) {
    let mut console = lock();
    console.flush();
    console.clear_status();
    write_error(text);
}

/// Replaces the status line.
pub fn set_status(text: String) {
    let style = || ProgressStyle::with_template("{wide_msg}").expect("the template is sound");
    let mut console = lock();
    console.flush();
    console
        .status
        .get_or_insert_with(|| ProgressBar::no_length().with_style(style()))
        .set_message(text);
}

pub fn clear_status() {
    lock().clear_status();
}

pub fn flush() {
    lock().flush();
}

/// How results are coloured.
pub fn result_ink() -> Ink {
    Ink::new(anstream::stdout().current_choice() == ColorChoice::AlwaysAnsi)
}

/// How messages are coloured.
pub fn message_ink() -> Ink {
    Ink::new(anstream::stderr().current_choice() == ColorChoice::AlwaysAnsi)
}

/// Whether a stream goes to a terminal that understands escape sequences.
pub fn is_live(stream: &impl IsTerminal) -> bool {
    #[cfg(windows)]
    if !crossterm::ansi_support::supports_ansi() {
        return false;
    }
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// The columns that results may fill.
pub fn width() -> usize {
    let columns = match io::stdout().is_terminal() {
        true => crossterm::terminal::size().ok().map(|size| size.0.into()).filter(|&it| it > 0),
        false => std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok()),
    };
    columns.unwrap_or(DEFAULT_WIDTH)
}

fn lock() -> MutexGuard<'static, Console> {
    CONSOLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// There is nowhere to report that this failed.
fn write_error(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

impl Console {
    fn flush(&mut self) {
        if self.results.is_empty() {
            return;
        }
        self.clear_status();
        let mut out = io::stdout().lock();
        match out.write_all(&self.results).and_then(|()| out.flush()) {
            Ok(()) => self.results.clear(),
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Exit::Success.now(),
            Err(error) => {
                write_error(&format!("error: cannot write the results: {error}\n"));
                Exit::Error.now();
            }
        }
    }

    fn clear_status(&mut self) {
        if let Some(status) = self.status.take() {
            status.finish_and_clear();
        }
    }
}
