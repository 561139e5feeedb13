//! Standard output and standard error.
//!
//! Results are buffered, and the main thread flushes them many times a second, so they appear as
//! they come without costing a write each. A status line stays below them on a terminal.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crossterm::terminal::{Clear, ClearType};

use super::exit::Exit;
use super::render::ink::Ink;

const BUFFER_BYTES: usize = 1 << 16;
/// The width of output that is not for a terminal.
const DEFAULT_WIDTH: usize = 100;

static CONSOLE: Mutex<Console> = Mutex::new(Console { results: Vec::new(), has_status: false });

struct Console {
    results: Vec<u8>,
    has_status: bool,
}

/// Prints results. If they cannot be written, the program ends: quietly, for a closed pipe.
pub fn print(text: &str) {
    let mut console = lock();
    console.results.extend_from_slice(text.as_bytes());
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

/// Replaces the status line. Standard error must be a terminal.
pub fn set_status(text: &str) {
    let text: String = text.chars().take(terminal_width().saturating_sub(1)).collect();
    let mut console = lock();
    console.flush();
    console.has_status = true;
    write_error(&format!("\r{text}{}", Clear(ClearType::UntilNewLine)));
}

pub fn clear_status() {
    lock().clear_status();
}

pub fn flush() {
    lock().flush();
}

/// How results are coloured.
pub fn result_ink() -> Ink {
    Ink::new(is_live(&io::stdout()) && allows_color())
}

/// How messages are coloured.
pub fn message_ink() -> Ink {
    Ink::new(is_live(&io::stderr()) && allows_color())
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
    if io::stdout().is_terminal() {
        return terminal_width();
    }
    std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok()).unwrap_or(DEFAULT_WIDTH)
}

fn terminal_width() -> usize {
    match crossterm::terminal::size() {
        Ok((columns @ 1.., _)) => columns.into(),
        _ => DEFAULT_WIDTH,
    }
}

fn allows_color() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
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
        if std::mem::take(&mut self.has_status) {
            write_error(&format!("\r{}", Clear(ClearType::UntilNewLine)));
        }
    }
}
